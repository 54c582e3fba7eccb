"""Tries other values in an evaluation's own calculation, and leaves it as it was."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from ...calculation.evaluation import Evaluation, read_outcome
from ...inventory.records import Address
from ...model.declare import FAIL, PASS
from ...model.guards import worst_of
from ...model.ledgers import HEADLINES
from ...sheets.contents import strips


class Verdict(NamedTuple):
    """A check, and the job or scenario that it is about; None for the site."""

    check: str
    subject: str | None


class State(NamedTuple):
    figures: dict[str, float | None]
    scenario: str  # the one that the recovery figures are of
    failing: dict[Verdict, str]  # with the message
    passing: set[Verdict]


class Bench:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._calculation = evaluation, evaluation.calculation
        values = evaluation.inventory.values()
        self._stated = {address: value for address, (value, _) in values if isinstance(value, float)}
        self._outcomes: list[tuple[str, str, list[str] | list[None]]] = []
        for name, check in evaluation.model.checks.items():
            if check.formula:
                by_row = worst_of(evaluation.model.tree(f"site.check_{name}"))
                self._outcomes += [(name, id, evaluation.names(evaluation.model[id].scope)) for id in by_row]
                self._outcomes += [] if by_row else [(name, f"site.check_{name}", [None])]

    def state(self) -> State:
        column = self._calculation.column
        values = {name: column(f"site.{name}")[0] for name in HEADLINES}
        failing: dict[Verdict, str] = {}
        passing = set()
        for check, id, subjects in self._outcomes:
            for subject, outcome in zip(subjects, column(id), strict=False):
                if outcome == PASS:
                    passing.add(Verdict(check, subject))
                elif str(outcome).startswith(FAIL):
                    failing.setdefault(Verdict(check, subject), read_outcome(outcome)[1])
        figures = {name: value if isinstance(value, float) else None for name, value in values.items()}
        return State(figures, str(column("site.recovery_time_driver")[0] or ""), failing, passing.difference(failing))

    def attempt(self, values: Mapping[Address, float]) -> State:
        """The state with these values. The calculation is stale afterwards, until the next attempt or `open` ends."""
        try:
            self._type(values)
            self._calculation.recalculate()
            return self.state()
        finally:
            self._type({address: self._stated.get(address) for address in values})

    def _type(self, values: Mapping[Address, float | None]) -> None:
        """One value, or one field in several rows. Those go in as a column: each change alone walks all its users."""
        first, *others = values
        if not others or first.section == "recovery":  # scenarios stand side by side
            for address, value in values.items():
                self._calculation.change(address, value)
            return
        column = [first._replace(row=row) for row in self._evaluation.inventory.names(first.section)]
        top = self._calculation.input_cell(column[0])
        typed = [values.get(address, self._stated.get(address)) for address in column]
        self._calculation.engine.put_values(top.sheet, top.top, top.left, typed)

    @contextmanager
    def open(self) -> Iterator[None]:
        """The drain queue's timeline takes most of a recalculation and feeds no requirement or check, so it rests."""
        calculation, engine = self._calculation, self._calculation.engine
        sheet = calculation.blueprint.sheets[self._evaluation.model["steps.level"].ledger]
        cells = strips(calculation.placement, sheet, calculation.inventory, with_names=False)
        formulas = [strip for strip in cells if strip.cell.role == "formula"]
        try:
            for row, column, _, items in formulas:
                engine.put_values(sheet.title, row, column, [0.0] * len(items))
            yield
        finally:
            for row, column, _, items in formulas:
                engine.put_formulas(sheet.title, row, column, items)
            calculation.recalculate()
