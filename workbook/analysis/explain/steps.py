"""Each value of an explanation, with the values that it leads to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ...calculation.dependencies import Spot
from ...calculation.evaluation import WORST_FIRST, Evaluation, Reading, read_outcome
from ...formats.formula import COMPARISONS, Call, Node, is_call, refs, walk
from ...formats.kinds import Kind
from ...formats.xlsx.engine import Value
from ...model.declare import NOT_APPLICABLE, PAIRS
from ...model.guards import Guards, is_column, worst_of
from ...model.model import Quantity
from .expression import Expression, Operation, spots_in
from .scratch import Scratch
from .working import Working, row_label

_BOOKKEEPING = ("index", "position", "name", "envelope", "read_basis", "overlaps_named")
_OPPOSITES = {"<=": ">", "<": ">="}


@dataclass(frozen=True)
class Step:
    reading: Reading
    path: str  # as `explain` takes it
    subject: str  # its row's name
    expression: Expression | None = None  # for a check, the comparison as it turned out
    since: tuple[Spot, ...] = ()  # what chose the branch
    operands: tuple[Spot, ...] = ()  # every value that it leads to, the weightiest rows first
    rivals: frozenset[Spot] = frozenset()  # the operands that lost a highest-of or lowest-of
    beside: tuple[Spot, ...] = ()  # the operands that are stages off the longest chain
    sides: tuple[Value, ...] = ()  # what each side of a check's comparison comes to


def is_outcome(quantity: Quantity) -> bool:
    """A check's cell, for the site or for one row."""
    return quantity.ledger == "checks" or quantity.name.endswith("_outcome")


def is_bookkeeping(quantity: Quantity) -> bool:
    """It keeps the workbook's rows in order, and says nothing about the storage."""
    return quantity.kind is Kind.FLAG or quantity.name in _BOOKKEEPING or quantity.ledger == "coverage"


class Explainer:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self._catalog, self._tracer = evaluation, evaluation.catalog, evaluation.tracer
        self._scratch, self._guards = Scratch(evaluation), Guards(evaluation.catalog)
        self._steps: dict[Spot, Step] = {}

    def step(self, spot: Spot) -> Step:
        if spot not in self._steps:
            self._steps[spot] = self._explain(spot)
        return self._steps[spot]

    def everything(self, roots: Iterable[Spot]) -> list[Step]:
        """Every step below these, each once."""
        found = list(roots)
        seen = set(found)
        for spot in found:
            new = [operand for operand in self.step(spot).operands if operand not in seen]
            seen.update(new)
            found += new
        return [self.step(spot) for spot in found]

    def _explain(self, spot: Spot) -> Step:
        reading = self.evaluation.read(spot)
        quantity, subject = reading.quantity, row_label(self.evaluation, spot)
        path = ".".join([quantity.scope, subject, quantity.name]) if subject else quantity.name
        if quantity.field:
            path = str(self._tracer.address(spot))
        elif quantity.ledger == "checks":
            path = path.removeprefix("check_")
        fixed_default = quantity.field is not None and not quantity.field.derived
        if fixed_default or not quantity.formula or self._tracer.stated(spot) or is_bookkeeping(quantity):
            return Step(reading, path, subject)
        if is_outcome(quantity):
            return self._judged(Step(reading, path, subject))
        if reading.value is None:
            return Step(reading, path, subject, operands=self._lacking(spot))
        if not quantity.kind.numeric:
            since = self._deciders([spot], (), fixed=True)
            return Step(reading, path, subject, since=since, operands=since)
        working = Working(self.evaluation, self._scratch, spot)
        expression = working.of(spot)
        if quantity.scope == "steps":
            return Step(reading, path, subject, expression, operands=self._queue_basis(spot))
        used = tuple(dict.fromkeys(spots_in(expression)))
        since = self._deciders(working.folded, used, fixed=isinstance(expression, float))
        operands = self._telling([*used, *working.beside, *since, *self._membership(spot)])
        rivals = frozenset(used).difference(spots_in(expression, winners_only=True))
        return Step(reading, path, subject, expression, since, operands, rivals, tuple(working.beside))

    def _telling(self, spots: Iterable[Spot]) -> tuple[Spot, ...]:
        quantities = ((spot, self._catalog[spot.id]) for spot in dict.fromkeys(spots))
        return tuple(spot for spot, each in quantities if not is_bookkeeping(each) and each.scope not in PAIRS)

    def _deciders(self, folded: list[Spot], used: tuple[Spot, ...], *, fixed: bool) -> tuple[Spot, ...]:
        """What chose the branch. A default, or the fact that a job saves, is worth saying only if nothing else is."""
        found, known = [], {*used, *folded}
        for spot in folded:
            tests = [
                node.args[0]
                for node in walk(self._catalog.tree(spot.id))
                if isinstance(node, Call) and node.name == "IF"
            ]
            tested = {id for test in tests for id in refs(test)}
            for operand in self._tracer.operands(spot):
                quantity = self._catalog[operand.id]
                if (
                    operand.id not in tested
                    or operand in known
                    or is_column(quantity.scope, self._catalog[spot.id].scope)
                ):
                    continue
                if quantity.name == "saves":
                    telling = self._tracer.value(operand) == 0
                elif quantity.name == "read_basis":
                    telling = fixed
                elif quantity.field:
                    chose = spot == folded[0] or not quantity.kind.numeric
                    telling = fixed or (chose and bool(self._tracer.inputs(operand)))
                else:
                    # A figure that only guards against 0 or a missed RTO is either an operand too, or of no interest.
                    telling = not is_bookkeeping(quantity) and (fixed or quantity.kind is Kind.COUNT)
                if telling:
                    found.append(operand)
        return tuple(dict.fromkeys(found))

    def _membership(self, spot: Spot) -> Iterator[Spot]:
        """What says which rows count."""
        for id in refs(self._catalog.tree(spot.id)):
            quantity = self._catalog[id]
            if PAIRS.get(quantity.scope) == self._catalog[spot.id].scope:
                lists = [Spot(f"{PAIRS[quantity.scope]}.jobs", spot.row)]
                if quantity.scope == "members":
                    enforced = self.evaluation.site("schedule_counts").value == 1
                    lists = [*lists, Spot("site.schedule_enforced_by")] if enforced else []
                yield from filter(self._tracer.stated, lists)
            elif id == "recovery.tightest" and len(self._tracer.rows("recovery")) > 1:
                yield Spot("site.recovery_slack")

    def _queue_basis(self, spot: Spot) -> tuple[Spot, ...]:
        """A step of the drain queue leads to what the queue is made from, not back through every earlier step."""
        ids = [spot.id]
        for id in ids:
            if self._catalog[id].scope == "steps" and self._catalog[id].formula:
                ids += [ref for ref in refs(self._catalog.tree(id)) if ref not in ids]
        queued = [row for row in self._tracer.rows("jobs") if self._tracer.value(Spot("jobs.queued", row)) == 1]
        queued.sort(key=lambda row: -(self.evaluation.read(Spot("jobs.queue_size", row)).number or 0))
        of_site, of_jobs = ([id for id in ids if self._catalog[id].scope == scope] for scope in ("site", "jobs"))
        return (*map(Spot, of_site), *(Spot(id, row) for row in queued for id in of_jobs))

    def _last_test(self, spot: Spot) -> tuple[Node, bool]:
        """The test that settled a value which is not a number, and whether it held."""
        node: Node = self._guards.guarded(spot.id)
        test: Node = True
        holds = True
        while isinstance(node, Call) and node.name == "IF":
            test, holds = node.args[0], bool(self._scratch.value(node.args[0], spot))
            node = node.args[1 if holds else 2]
        return test, holds

    def _tested(self, test: Node, spot: Spot) -> tuple[Spot, ...]:
        """The values that a test looks at. Of a column, those of the scenario's own jobs, lowest first."""
        columns = [self._scratch.named(id, spot) for id in refs(test)]
        if "restores.covers" not in refs(test) or self._catalog[spot.id].scope != "recovery":
            return self._telling(each for column in columns for each in column)
        covered = {flag.row for flag in self._scratch.named("restores.covers", spot) if self._tracer.value(flag)}
        spots = self._telling(each for column in columns for each in column if each.row in covered)
        return tuple(sorted(spots, key=lambda each: self.evaluation.read(each).number or 0))

    def _lacking(self, spot: Spot) -> tuple[Spot, ...]:
        """The operands that have no value or, if all have one, those that rule the figure out."""
        if self._catalog[spot.id].scope == "steps":
            tested = candidates = self._queue_basis(spot)
        else:
            tested = self._tested(self._last_test(spot)[0], spot)
            candidates = (*tested, *self._tracer.operands(spot))
        lacking: list[Spot] = []
        for each in dict.fromkeys(candidates):
            if self.evaluation.read(each).value is None:
                lacking += self._lacking(each) if self._catalog[each.id].scope in PAIRS else [each]
        return self._telling(lacking) or tested

    def _judged(self, step: Step) -> Step:
        spot = step.reading.spot
        if ids := worst_of(self._catalog.tree(spot.id)):
            rows = [each for id in ids for each in self._scratch.named(id, spot)]
            results = {each: read_outcome(self._tracer.value(each))[0] for each in rows}
            judged = [each for each in rows if self._tracer.value(each) != NOT_APPLICABLE]
            return replace(step, operands=tuple(sorted(judged, key=lambda each: WORST_FIRST.index(results[each]))))
        test, holds = self._last_test(spot)
        choices = [each for each in self._tracer.operands(spot) if self._catalog[each.id].kind is Kind.CHOICE]
        if not (isinstance(test, Call) and test.name in COMPARISONS and is_call(test.args[0], "ROUND")):
            lacking = self._lacking(spot) if is_call(test, "ISTEXT") else ()
            return replace(step, operands=self._telling([*lacking, *self._tested(test, spot), *choices]))
        # The model writes `need ≤ have` as `ROUND(need - have) <= 0`.
        sides = next(node.args for node in walk(test) if isinstance(node, Call) and node.name == "-")
        working = Working(self.evaluation, self._scratch, spot)
        sign = test.name if holds else _OPPOSITES[test.name]
        comparison = Operation(sign, tuple(working.reduce(side, spot) for side in sides))
        operands = self._telling([*spots_in(comparison), *choices])
        values = tuple(self._scratch.value(side, spot) for side in sides)
        return replace(step, expression=comparison, operands=operands, sides=values)
