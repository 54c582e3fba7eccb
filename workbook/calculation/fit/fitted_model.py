"""What is left of the model for one plan."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from ...formats.formula import Call, Node, Ref, is_call, map_refs, refs, walk
from ...formats.kinds import DASH
from ...model.declare import NOT_APPLICABLE, PAIRS, Constant, Figure, rows_of, scope_of
from ...model.ledgers.constants import NAMED_NUMBERS
from ...model.model import Model, Quantity
from ..evaluation import Evaluation
from .algebra import is_constant
from .folding import Folding
from .outcomes import NO_VALUE, Outcome, is_gap
from .pruning import failing_on_text
from .selection import wanted
from .splitting import part_to_move, replaced
from .usage import Usage, usage_of

# Steps that go into the formula that reads them, if only one does. Each would be one more hop, or one more column.
_INLINED = (
    *("steps.due", "steps.finish", "recovery.restore_needed"),
    *("jobs.running_gpus", "jobs.most_running", "jobs.without_share", "jobs.save_average"),
    *("members.burst_met", "restores.weighted_outage", "jobs.full_scenarios", "jobs.overlaps_named"),
    *("jobs.nearline_generations", "jobs.archive_generations", "overlap_restores.restored_nodes"),
    "jobs.share_sum",
)
_INLINED_FOR_ONE_SCENARIO = ("recovery.burst_demand", "recovery.shared_demand")
_TESTS_OF_TEXT = ("ISTEXT", "ISNUMBER")
PART = "part_"  # starts the name of a step that was split off a long formula


@dataclass(frozen=True)
class FittedModel:
    whole: Model
    usage: Usage
    quantities: dict[str, Quantity]  # those that have a formula or a number of their own, in the model's order
    formulas: dict[str, Node]  # of plain functions, with no guard that the plan does not need
    constants: dict[str, float | str]  # the figures that no live input can move
    same_as: dict[str, str]  # the figures that another's cell holds
    may_lack: frozenset[str]  # the figures that can say why they are not computed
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
    """`full` keeps every input live, and every figure."""
    return _Fitting(evaluation, usage_of(evaluation, full=full)).finish()


class _Fitting:
    def __init__(self, evaluation: Evaluation, usage: Usage) -> None:
        self._model, self._calculation, self._usage = evaluation.model, evaluation.calculation, usage
        self._folding = folding = Folding(evaluation, usage)
        self._quantities = dict(self._model.quantities)
        self._shown = list(wanted(evaluation, usage))
        self._formulas = {id: folding.formula(id) for id in self._shown}
        self._same_as: dict[str, str] = {}
        for step, formula in folding.columns.steps.values():
            self._add(step, formula)
        self._formulas = {id: self._formula(id) for id in self._reached(self._formulas)}

    def _formula(self, id: str) -> Node:
        return self._formulas[id] if id in self._formulas else self._folding.formula(id)

    def _add(self, quantity: Quantity, formula: Node) -> None:
        self._quantities[quantity.id], self._formulas[quantity.id] = quantity, formula

    def _reached(self, roots: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(roots))
        seen = set(found)
        for id in found:
            new = [other for other in dict.fromkeys(values_read(self._formula(id))) if other not in seen]
            found += new
            seen.update(new)
        return found

    def finish(self) -> FittedModel:
        outcomes = {id: self._folding.outcomes.of(formula) for id, formula in self._formulas.items()}
        may_lack = {id for id, found in outcomes.items() if any(map(is_gap, found))}
        dull = {id for id in self._shown if self._is_dull(id, outcomes[id])}
        if not self._usage.scheduled:
            self._merge_overlap()
        self._drop_copies()
        if not self._usage.full:
            self._inline_steps(dull)
        figures = [self._holder(id) for id in self._shown if id not in dull and not id.endswith("_driver")]
        dull |= self._drop_drivers_but_of(set(self._reached(figures)))
        roots = [self._holder(id) for id in self._shown if id not in dull]
        may_lack = set(map(self._holder, may_lack))
        for id in self._reached(roots):
            self._finish_formula(id, may_lack=id in may_lack)
        live = set(self._reached(roots))
        known = self._folding.known()
        constants = {id: value for id, value in known.items() if id not in live and isinstance(value, float | str)}
        passed_on = {id: each.name for id in known if isinstance(each := self._folding.operand(id), Ref)}
        same_as = {id: self._holder(other) for id, other in (passed_on | self._same_as).items() if id not in live}
        totals = self._folding.columns.totals
        return FittedModel(
            self._model,
            self._usage,
            {id: quantity for id, quantity in self._quantities.items() if id in live},
            {id: formula for id, formula in self._formulas.items() if id in live and formula != Ref(id)},
            constants,
            {id: other for id, other in same_as.items() if other in live},
            frozenset(may_lack),
            {self._holder(id): list(map(self._holder, columns)) for id, columns in totals.items()},
        )

    def _is_dull(self, id: str, outcomes: frozenset[Outcome]) -> bool:
        """Whether no live input can give it a number of its own."""
        quantity, formula = self._model[id], self._formulas[id]
        if id.startswith("site.tightest_") and self._usage.count("recovery"):
            return False  # the recovery chart needs a line for every stage
        if self._usage.full and quantity.public:
            return False
        is_never_judged = all(each == NOT_APPLICABLE or is_gap(each) for each in outcomes)
        as_built = str(self._calculation.column(id)[0]) if quantity.ledger == "checks" else ""
        if is_never_judged and as_built.startswith(DASH):
            self._folding.known()[id] = as_built
            return True
        is_never_computed = all(each in (0, NO_VALUE) or is_gap(each) for each in outcomes)
        return is_constant(formula) or (quantity.kind.numeric and is_never_computed)

    def _inline_steps(self, dull: set[str]) -> None:
        ids = set(_INLINED)
        if self._usage.count("recovery") == 1:
            self._read_only_row_directly("recovery")
            ids.update(_INLINED_FOR_ONE_SCENARIO)
        ids = {id for id in ids if id in self._formulas and not is_constant(self._formulas[id])}
        # With one overlap or scenario, a job's formula no longer says which one a step of a pair belongs to.
        ids = {id for id in ids if scope_of(id) not in PAIRS or self._usage.count(PAIRS[scope_of(id)]) != 1}
        ids = {id for id in ids if scope_of(id) == "steps" or self._has_one_reader_in_its_row(id)}
        self._inline(ids)
        dull |= ids

    def _has_one_reader_in_its_row(self, id: str) -> bool:
        """A formula that reads a whole column would need to be an array formula to work each row out itself."""
        scope = scope_of(id)
        readers = [scope_of(other) for other, formula in self._formulas.items() if id in refs(formula)]
        return len(readers) == 1 and (self._usage.is_single(scope) or rows_of(scope) == rows_of(readers[0]))

    def _finish_formula(self, id: str, *, may_lack: bool) -> None:
        """Words it, makes it fail on a line that shows a dash, and splits it if it is long."""
        quantity = self._quantities[id]
        formula = self._worded(self._formula(id))
        is_a_line = self._usage.is_single(quantity.scope)
        tested = {node.args[0] for node in walk(formula) if isinstance(node, Call) and node.name in _TESTS_OF_TEXT}
        for operand in map(Ref, dict.fromkeys(values_read(formula))):
            if operand not in tested and self._may_show_a_dash(self._quantities[operand.name]):
                formula = failing_on_text(formula, operand, passes_on=is_a_line or may_lack)
        parts = 0
        while is_a_line and (part := part_to_move(formula, quantity)) is not None:
            parts += 1
            step = self._part_of(quantity, parts)
            self._add(step, part.formula)
            formula = replaced(formula, part.node, Ref(step.id))
            if quantity.kind.numeric:
                formula = failing_on_text(formula, Ref(step.id), passes_on=True)
        self._formulas[id] = formula

    def _may_show_a_dash(self, quantity: Quantity) -> bool:
        """A line of a site ledger shows one in place of an error, and an input's own cell may say `unknown`."""
        if not (
            self._usage.is_single(quantity.scope) and quantity.kind.numeric and (quantity.formula or quantity.field)
        ):
            return False
        is_read_as_typed = quantity.scope == "site" and is_call(self._formula(quantity.id), "TYPED")
        return is_read_as_typed or not quantity.field

    @staticmethod
    def _part_of(whole: Quantity, number: int) -> Quantity:
        name, words = f"{PART}{whole.name}_{number}", f"A part of the formula of {whole.label.lower()}"
        figure = Figure(name, f"{whole.label}: part {number}", whole.kind, words, "step", working=True)
        return Quantity(whole.scope, name, figure.label, whole.kind, words, "step", whole.ledger, figure)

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

    def _holder(self, id: str) -> str:
        return self._holder(self._same_as[id]) if id in self._same_as else id

    def _rename(self) -> None:
        self._formulas = {
            id: map_refs(formula, lambda other: Ref(self._holder(other)))
            for id, formula in self._formulas.items()
            if id not in self._same_as
        }

    def _read_only_row_directly(self, table: str) -> None:
        """A table with one row needs no INDEX to pick it."""

        def direct(node: Node) -> Node:
            if not isinstance(node, Call):
                return node
            if node.name == "INDEX" and isinstance(node.args[0], Ref) and scope_of(node.args[0].name) == table:
                return node.args[0]
            return Call(node.name, tuple(map(direct, node.args)))

        self._formulas = {id: direct(formula) for id, formula in self._formulas.items()}

    def _merge_overlap(self) -> None:
        """Without a schedule the one overlap is the site, and its figures become the site's."""
        self._read_only_row_directly("overlaps")
        for id, formula in list(self._formulas.items()):
            if scope_of(id) == "overlaps" and (self._model[id].public or not is_constant(formula)):
                quantity = self._quantities[id]
                name = f"all_{quantity.name}"
                figure = Figure(name, quantity.label, quantity.kind, quantity.words, "step", working=True)
                merged = replace(quantity, scope="site", name=name, ledger="", source=figure)
                self._add(merged, formula)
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

    def _worded(self, node: Node, parent: str = "") -> Node:
        """With labels in its messages, and names for its unit factors."""
        if isinstance(node, str):
            return with_labels(node, self._model) if node.startswith(DASH) else node
        if parent in ("*", "/", "+") and node in NAMED_NUMBERS and (parent != "+" or isinstance(node, Call)):
            return Ref(self._number(NAMED_NUMBERS[node]))
        if isinstance(node, Call):
            return Call(node.name, tuple(self._worded(arg, node.name) for arg in node.args))
        return node

    def _number(self, constant: Constant) -> str:
        name, label, kind, words = constant.name, constant.label, constant.kind, constant.words
        quantity = Quantity("site", name, label, kind, words, "", "constants", constant)
        self._add(quantity, Ref(quantity.id))
        return quantity.id


def with_labels(message: str, model: Model) -> str:
    """A reason why something is not computed, with each input's label in place of its name."""
    labels = {each.name: each.label for each in model.quantities.values() if each.field and each.field.traced}

    def label(name: re.Match[str]) -> str:
        return labels.get(name[0].replace(" ", "_"), name[0])

    start, needs, rest = message.partition("needs ")
    if rest.startswith(("a ", "the ")):
        return message
    return start + needs + re.sub(r"(?:shared |nearline |archive )?\w+", label, rest)


def values_read(node: Node) -> list[str]:
    """The quantities whose cells a formula reads. GIVEN and TYPED read what is typed."""
    if isinstance(node, Call):
        return [] if node.name in ("GIVEN", "TYPED") else [id for arg in node.args for id in values_read(arg)]
    return refs(node)
