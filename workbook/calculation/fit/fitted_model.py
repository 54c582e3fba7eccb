"""What is left of the model for one plan, and what has become of the rest."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ...formats.formula import Call, Node, Ref, call, map_refs, refs, unparse, walk
from ...formats.kinds import DASH, Kind
from ...model.declare import PAIRS, YEAR_COUNT, YEARS, Constant, Figure, rows_of, scope_of
from ...model.fields import TIERS
from ...model.ledgers.checks import INPUT_CHECKS
from ...model.ledgers.constants import NAMED_NUMBERS
from ...model.model import Model, Quantity
from ..evaluation import Evaluation
from .algebra import is_constant
from .folding import Folding
from .outcomes import NO_VALUE, is_gap
from .usage import Usage, usage_of

_CHARTED = ("steps.level", "steps.finish")
_BY_YEAR = tuple(f"{YEARS}.{tier}_usable" for tier in TIERS)  # shown even without prices
_INLINED = {"steps.due"}  # one formula reads it, and its column would take 240 cells
_LONGEST_REPEAT = 100  # characters of a part that a check may hold twice


@dataclass(frozen=True)
class FittedModel:
    whole: Model
    usage: Usage
    quantities: dict[str, Quantity]  # those that have a formula or a number of their own, in the model's order
    formulas: dict[str, Node]  # of plain functions, with no guard that the plan does not need
    constants: dict[str, float | str]  # the figures that no live input can move
    same_as: dict[str, str]  # the figures that another's cell holds
    idle: frozenset[str]  # live, but never more than 0 or not computed
    may_lack: frozenset[str]  # live, and may be not computed
    totals: dict[str, list[str]]  # the columns whose products each total sums

    @cached_property
    def read_whole(self) -> frozenset[str]:
        """The columns that a formula of another table reads, spare rows and all."""
        return frozenset(
            other
            for id, formula in self.formulas.items()
            for other in refs(formula)
            if rows_of(scope_of(other)) not in ("site", rows_of(scope_of(id)))
        )


def fit_model(evaluation: Evaluation, *, full: bool = False) -> FittedModel:
    """`full` keeps every input live."""
    return _Fitting(evaluation, usage_of(evaluation, full=full)).finish()


class _Fitting:
    def __init__(self, evaluation: Evaluation, usage: Usage) -> None:
        self._model, self._usage = evaluation.model, usage
        self._has_years = usage.full or evaluation.calculation.count(YEARS) > 0
        self._folding = folding = Folding(evaluation, self._usage)
        self._quantities = dict(self._model.quantities)
        self._shown = list(self._wanted())
        self._formulas = {id: folding.formula(id) for id in self._shown}
        self._same_as: dict[str, str] = {}
        for step, formula in folding.columns.steps.values():
            self._add(step, formula)
        self._formulas = {
            id: self._formulas[id] if id in self._formulas else folding.formula(id)
            for id in self._reached(self._formulas)
        }

    def _has_rows(self, quantity: Quantity) -> bool:
        return self._usage.count(PAIRS.get(quantity.scope, quantity.scope)) != 0

    def _wanted(self) -> Iterator[str]:
        """The listed figures, the checks, and the lines of the main ledgers that are there only to be read."""
        model = self._model
        read = model.operands_of_any
        main = {ledger.key for ledger in model.main_ledgers}
        for id, quantity in model.quantities.items():
            checked = quantity.ledger == "checks" and quantity.name.removeprefix("check_") not in INPUT_CHECKS
            displayed = quantity.ledger in main and id not in read
            displayed |= self._has_years and id in (*_BY_YEAR, YEAR_COUNT)
            if id.endswith("_driver"):  # with one overlap or scenario, nothing else could drive the figure
                figure = model[id.removesuffix("_driver")].figure
                table = "recovery" if figure and figure.driver_is == "scenario" else "overlaps"
                displayed = (self._usage.count(table) or 0) > 1
            if (quantity.public or checked or displayed or id in _CHARTED) and self._has_rows(quantity):
                yield id

    def _add(self, quantity: Quantity, formula: Node) -> None:
        self._quantities[quantity.id], self._formulas[quantity.id] = quantity, formula

    def _reached(self, roots: Iterable[str]) -> list[str]:
        found = list(roots)
        seen = set(found)
        for id in found:
            formula = self._formulas[id] if id in self._formulas else self._folding.formula(id)
            found += (new := [other for other in values_read(formula) if other not in seen])
            seen.update(new)
        return found

    def finish(self) -> FittedModel:
        outcomes = {id: self._folding.outcomes.of(formula) for id, formula in self._formulas.items()}
        may_lack = {id for id, found in outcomes.items() if any(map(is_gap, found))}
        may_fail = may_lack | {id for id, found in outcomes.items() if NO_VALUE in found}
        idle = {id for id in may_fail if all(is_gap(each) or each in (0, "n/a", NO_VALUE) for each in outcomes[id])}
        totals = dict(self._folding.columns.totals)
        if not self._usage.scheduled:
            self._merge_overlap()
        self._drop_copies()
        self._inline(_INLINED)
        self._split_repeats()
        self._formulas = {id: self._worded(formula) for id, formula in self._formulas.items()}
        dull = {id for id in self._shown if is_constant(self._formulas.get(id, Ref(id))) and not self._is_charted(id)}
        figures = [self._holder(id) for id in self._shown if id not in dull and not id.endswith("_driver")]
        dull |= self._drop_drivers_but_of(set(self._reached(figures)) - dull - idle)
        roots = [self._holder(id) for id in self._shown if id not in dull]
        live = set(self._reached(roots))
        constants = {
            id: formula
            for id, formula in self._folding.known().items()
            if id not in live and isinstance(formula, float | str)
        }
        same_as = {
            id: formula.name
            for id in self._folding.known()
            if isinstance(formula := self._folding.operand(id), Ref) and formula.name != id
        }
        same_as = {id: self._holder(other) for id, other in (same_as | self._same_as).items() if id not in live}
        return FittedModel(
            self._model,
            self._usage,
            {id: quantity for id, quantity in self._quantities.items() if id in live},
            {id: formula for id, formula in self._formulas.items() if id in live and formula != Ref(id)},
            {id: self._worded(value) for id, value in constants.items()},  # type: ignore[misc]
            {id: other for id, other in same_as.items() if other in live},
            frozenset(map(self._holder, idle)),
            frozenset(map(self._holder, may_lack)),
            {self._holder(id): list(map(self._holder, columns)) for id, columns in totals.items()},
        )

    def _drop_drivers_but_of(self, figures: set[str]) -> set[str]:
        """A driver stands on its figure's line. Without that line, its formula goes to whatever reads it."""
        drivers = {id for id in self._formulas if id.endswith("_driver") and id.removesuffix("_driver") not in figures}
        self._inline(drivers)
        return drivers

    def _inline(self, ids: set[str]) -> None:
        """Puts these formulas in place of their names."""

        def inlined(id: str) -> Node:
            return map_refs(self._formulas[id], inlined) if id in ids else Ref(id)

        self._formulas = {id: map_refs(formula, inlined) for id, formula in self._formulas.items()}

    def _is_charted(self, id: str) -> bool:
        """The recovery chart needs a line for every stage."""
        return id.startswith("site.tightest_") and self._usage.count("recovery") != 0

    def _holder(self, id: str) -> str:
        return self._holder(self._same_as[id]) if id in self._same_as else id

    def _rename(self) -> None:
        self._formulas = {
            id: map_refs(formula, lambda other: Ref(self._holder(other)))
            for id, formula in self._formulas.items()
            if id not in self._same_as
        }

    def _merge_overlap(self) -> None:
        """Without a schedule the one overlap is the site, and its figures become the site's."""

        def direct(node: Node) -> Node:
            if not isinstance(node, Call):
                return node
            if node.name == "INDEX" and isinstance(node.args[0], Ref) and scope_of(node.args[0].name) == "overlaps":
                return node.args[0]
            return Call(node.name, tuple(map(direct, node.args)))

        self._formulas = {id: direct(formula) for id, formula in self._formulas.items()}
        for id in [
            id for id, formula in self._formulas.items() if scope_of(id) == "overlaps" and not is_constant(formula)
        ]:
            quantity = self._quantities[id]
            figure = Figure(f"all_{quantity.name}", quantity.label, quantity.kind, quantity.words, "step", working=True)
            merged = replace(quantity, scope="site", name=figure.name, ledger="", source=figure)
            self._add(merged, self._formulas[id])
            self._same_as[id] = merged.id
        self._rename()

    def _drop_copies(self) -> None:
        """Where a listed figure or a check only passes a step on, it takes that step's formula and the step goes."""
        for id, quantity in self._quantities.items():
            formula = self._formulas.get(id)
            if not isinstance(formula, Ref) or formula.name in (id, *self._same_as):
                continue
            step = self._quantities[formula.name]
            is_step = step.scope == quantity.scope and step.id not in self._shown and not step.field and step.formula
            if id in self._shown and is_step:
                self._formulas[id], self._same_as[step.id] = self._formulas[step.id], id
            elif id not in self._shown and step.scope == quantity.scope == "site":
                self._same_as[id] = step.id
        self._rename()

    def _split_repeats(self) -> None:
        """A long part that a check holds twice gets a cell of its own."""
        for id in [id for id in self._formulas if self._quantities[id].ledger == "checks"]:
            parts = [node for node in walk(self._formulas[id]) if isinstance(node, Call)]
            repeated = (part for part in parts if parts.count(part) > 1 and len(unparse(part)) > _LONGEST_REPEAT)
            if part := next(repeated, None):
                check = self._quantities[id]
                step = Quantity(
                    "site",
                    f"{check.name.removeprefix('check_')}_count",
                    f"{check.label}: count",
                    Kind.COUNT,
                    check.words,
                    "step",
                    "checks",
                )
                self._add(step, part)
                self._formulas[id] = _replaced(self._formulas[id], part, Ref(step.id))

    def _worded(self, node: Node, parent: str = "") -> Node:
        """With labels in its messages, and names for its unit factors."""
        if isinstance(node, str):
            return with_labels(node, self._model) if node.startswith(DASH) else node
        if parent in ("*", "/", "+") and node in NAMED_NUMBERS and (parent != "+" or isinstance(node, Call)):
            return Ref(self.number(NAMED_NUMBERS[node]))
        return (
            Call(node.name, tuple(self._worded(arg, node.name) for arg in node.args))
            if isinstance(node, Call)
            else node
        )

    def number(self, constant: Constant) -> str:
        quantity = Quantity(
            "site", constant.name, constant.label, constant.kind, constant.words, "", "constants", constant
        )
        self._quantities[quantity.id] = quantity
        self._folding.known()[quantity.id] = Ref(quantity.id)
        return quantity.id


def with_labels(message: str, model: Model) -> str:
    """A reason why something is not computed, with each input's label in place of its name."""
    labels = {each.name: each.label for each in model.quantities.values() if each.field and each.field.traced}
    start, needs, rest = message.partition("needs ")
    if rest.startswith(("a ", "the ")):
        return message
    return (
        start
        + needs
        + re.sub(
            r"(?:shared |nearline |archive )?\w+", lambda word: labels.get(word[0].replace(" ", "_"), word[0]), rest
        )
    )


def values_read(node: Node) -> list[str]:
    """The quantities whose cells a formula reads. GIVEN and TYPED read what is typed."""
    if isinstance(node, Call):
        return [] if node.name in ("GIVEN", "TYPED") else [id for arg in node.args for id in values_read(arg)]
    return refs(node)


def _replaced(node: Node, part: Node, by: Node) -> Node:
    if node == part or not isinstance(node, Call):
        return by if node == part else node
    return call(node.name, *(_replaced(arg, part, by) for arg in node.args))
