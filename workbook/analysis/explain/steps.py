"""Each value of an explanation, with the values that it leads to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import WORST_FIRST, Evaluation, Reading, read_outcome
from ...formats.formula import COMPARISONS, Call, Node, is_call, refs, walk
from ...formats.kinds import Kind
from ...formats.xlsx.engine import Value
from ...model.declare import NOT_APPLICABLE, PAIRS, is_column
from ...model.functions import worst_of
from ...model.guards import guards_of
from ...model.ledgers import checks
from ...model.model import Quantity
from ...sheets.build import BuiltWorkbook
from .expression import Expression, Operation, keys_in
from .working import Working, row_label

_BOOKKEEPING = (
    "index",
    "position",
    "name",
    "envelope",
    "read_basis",
    "overlaps_named",
    "restore_count",
    "without_share",
)
_OPPOSITES = {"<=": ">", "<": ">="}


@dataclass(frozen=True)
class Step:
    reading: Reading
    path: str  # as `explain` takes it
    subject: str  # its row's name
    expression: Expression | None = None  # for a check, the comparison as it turned out
    since: tuple[ValueKey, ...] = ()  # what chose the branch
    operands: tuple[ValueKey, ...] = ()  # every value that it leads to, the weightiest rows first
    rivals: frozenset[ValueKey] = frozenset()  # the operands that lost a highest-of or lowest-of
    beside: tuple[ValueKey, ...] = ()  # the operands that are stages off the longest chain
    sides: tuple[Value, ...] = ()  # what each side of a check's comparison comes to


def is_outcome(quantity: Quantity) -> bool:
    """A check's cell, for the site or for one row."""
    return quantity.ledger == "checks" or quantity.name.endswith("_outcome")


def is_bookkeeping(quantity: Quantity) -> bool:
    """Whether it only keeps the workbook's rows in order, and says nothing about the storage."""
    return quantity.kind is Kind.FLAG or quantity.name in _BOOKKEEPING or quantity.ledger == checks.STEPS.key


class Explainer:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self._model, self._dependencies = evaluation, evaluation.model, evaluation.dependencies
        self.workbook, self._guards = BuiltWorkbook(evaluation), guards_of(evaluation.model)
        self._steps: dict[ValueKey, Step] = {}

    def step(self, key: ValueKey) -> Step:
        if key not in self._steps:
            self._steps[key] = self._explain(key)
        return self._steps[key]

    def everything(self, roots: Iterable[ValueKey]) -> list[Step]:
        """Every step below these, each once."""
        found = list(roots)
        seen = set(found)
        for key in found:
            new = [operand for operand in self.step(key).operands if operand not in seen]
            seen.update(new)
            found += new
        return [self.step(key) for key in found]

    def _explain(self, key: ValueKey) -> Step:
        reading = self.evaluation.read(key)
        quantity, subject = reading.quantity, row_label(self.evaluation, key)
        path = ".".join([quantity.scope, subject, quantity.name]) if subject else quantity.name
        if quantity.field:
            path = str(self._dependencies.address(key))
        elif quantity.ledger == "checks":
            path = path.removeprefix("check_")
        fixed_default = quantity.field is not None and not quantity.field.derived
        if fixed_default or not quantity.formula or self._dependencies.stated(key) or is_bookkeeping(quantity):
            return Step(reading, path, subject)
        if is_outcome(quantity):
            return self._judged(Step(reading, path, subject))
        if reading.value is None:
            return Step(reading, path, subject, operands=self._lacking(key))
        if not quantity.kind.numeric:
            since = self._deciders([key], (), fixed=True)
            return Step(reading, path, subject, since=since, operands=since)
        working = Working(self.evaluation, key)
        expression = working.of(key)
        if quantity.scope == "steps":
            return Step(reading, path, subject, expression, operands=self._queue_basis(key))
        used = tuple(dict.fromkeys(keys_in(expression)))
        since = self._deciders(working.folded, used, fixed=isinstance(expression, float))
        operands = self._worth_showing([*used, *working.beside, *since, *self._membership(key)])
        rivals = frozenset(used).difference(keys_in(expression, winners_only=True))
        return Step(reading, path, subject, expression, since, operands, rivals, tuple(working.beside))

    def _worth_showing(self, keys: Iterable[ValueKey]) -> tuple[ValueKey, ...]:
        """Those of the keys that a reader would want to see, each once."""
        quantities = ((key, self._model[key.id]) for key in dict.fromkeys(keys))
        return tuple(key for key, each in quantities if not is_bookkeeping(each) and each.scope not in PAIRS)

    def _deciders(self, folded: list[ValueKey], used: tuple[ValueKey, ...], *, fixed: bool) -> tuple[ValueKey, ...]:
        """What chose the branch. A default, or the fact that a job saves, is worth saying only if nothing else is."""
        found, known = [], {*used, *folded}
        for key in folded:
            calls = [node for node in walk(self._model.tree(key.id)) if isinstance(node, Call)]
            tested = {id for name, args in calls if name == "IF" for id in refs(args[0])}
            for operand in self._dependencies.operands(key):
                quantity = self._model[operand.id]
                if operand.id not in tested or operand in known or is_column(quantity.scope, self._model[key.id].scope):
                    continue
                if quantity.scope in PAIRS:
                    continue
                if quantity.name == "saves":
                    telling = self._dependencies.value(operand) == 0
                elif quantity.name == "read_basis":
                    telling = fixed
                elif quantity.field:
                    chose = key == folded[0] or not quantity.kind.numeric
                    telling = fixed or (chose and bool(self._dependencies.inputs(operand)))
                else:
                    # A figure that only guards against 0 or a missed RTO is either an operand too, or of no interest.
                    telling = not is_bookkeeping(quantity) and (fixed or quantity.kind is Kind.COUNT)
                if telling:
                    found.append(operand)
        return tuple(dict.fromkeys(found))

    def _membership(self, key: ValueKey) -> Iterator[ValueKey]:
        """The values that decide which rows count towards this one."""
        for id in refs(self._model.tree(key.id)):
            quantity = self._model[id]
            if PAIRS.get(quantity.scope) == self._model[key.id].scope:
                lists = [ValueKey(f"{PAIRS[quantity.scope]}.jobs", key.row)]
                if quantity.scope == "members":
                    enforced = self.evaluation.site("schedule_counts").value == 1
                    lists = [*lists, ValueKey("site.schedule_enforced_by")] if enforced else []
                yield from filter(self._dependencies.stated, lists)
            elif id == "recovery.tightest" and len(self._dependencies.rows("recovery")) > 1:
                yield ValueKey("site.recovery_slack")

    def _queue_basis(self, key: ValueKey) -> tuple[ValueKey, ...]:
        """A step of the drain queue leads to what the queue is made from, not back through every earlier step."""
        ids = [key.id]
        for id in ids:
            if self._model[id].scope == "steps" and self._model[id].formula:
                ids += [ref for ref in refs(self._model.tree(id)) if ref not in ids]
        queued = [row for row, flag in enumerate(self.evaluation.calculation.column("jobs.queued"), 1) if flag == 1]
        queued.sort(key=lambda row: -(self.evaluation.read(ValueKey("jobs.queue_size", row)).number or 0))
        of_site, of_jobs = ([id for id in ids if self._model[id].scope == scope] for scope in ("site", "jobs"))
        return (*map(ValueKey, of_site), *(ValueKey(id, row) for row in queued for id in of_jobs))

    def _last_test(self, key: ValueKey) -> tuple[Node, bool]:
        """The test that settled a value which is not a number, and whether it held."""
        node: Node = self._guards.guarded(key.id)
        test: Node = True
        holds = True
        while isinstance(node, Call) and node.name == "IF":
            test, holds = node.args[0], bool(self._dependencies.part(node.args[0], key))
            node = node.args[1 if holds else 2]
        return test, holds

    def _tested(self, test: Node, key: ValueKey) -> tuple[ValueKey, ...]:
        """The values that a test looks at. Of a column, those of the scenario's own jobs, lowest first."""
        columns = [self._dependencies.named(id, key) for id in refs(test)]
        if "restores.covers" not in refs(test) or self._model[key.id].scope != "recovery":
            return self._worth_showing(each for column in columns for each in column)
        covered = {
            flag.row for flag in self._dependencies.named("restores.covers", key) if self._dependencies.value(flag)
        }
        keys = self._worth_showing(each for column in columns for each in column if each.row in covered)
        return tuple(sorted(keys, key=lambda each: self.evaluation.read(each).number or 0))

    def _lacking(self, key: ValueKey) -> tuple[ValueKey, ...]:
        """The operands that have no value or, if all have one, those that rule the figure out."""
        if self._model[key.id].scope == "steps":
            tested = candidates = self._queue_basis(key)
        else:
            tested = self._tested(self._last_test(key)[0], key)
            candidates = (*tested, *self._dependencies.operands(key))
        lacking: list[ValueKey] = []
        for each in dict.fromkeys(candidates):
            if self.evaluation.read(each).value is None:
                lacking += self._lacking(each) if self._model[each.id].scope in PAIRS else [each]
        return self._worth_showing(lacking) or tested

    def _judged(self, step: Step) -> Step:
        key = step.reading.key
        if ids := worst_of(self._model.tree(key.id)):
            rows = [each for id in ids for each in self._dependencies.named(id, key)]
            results = {each: read_outcome(self._dependencies.value(each))[0] for each in rows}
            judged = [each for each in rows if self._dependencies.value(each) != NOT_APPLICABLE]
            return replace(step, operands=tuple(sorted(judged, key=lambda each: WORST_FIRST.index(results[each]))))
        test, holds = self._last_test(key)
        choices = [each for each in self._dependencies.operands(key) if self._model[each.id].kind is Kind.CHOICE]
        if not (isinstance(test, Call) and test.name in COMPARISONS and is_call(test.args[0], "ROUND")):
            lacking = self._lacking(key) if is_call(test, "ISTEXT") else ()
            return replace(step, operands=self._worth_showing([*lacking, *self._tested(test, key), *choices]))
        # The model writes `need ≤ have` as `ROUND(need - have) <= 0`.
        sides = next(node.args for node in walk(test) if isinstance(node, Call) and node.name == "-")
        working = Working(self.evaluation, key)
        sign = test.name if holds else _OPPOSITES[test.name]
        comparison = Operation(sign, tuple(working.reduce(side, key) for side in sides))
        operands = self._worth_showing([*keys_in(comparison), *choices])
        values = tuple(self._dependencies.part(side, key) for side in sides)
        return replace(step, expression=comparison, operands=operands, sides=values)
