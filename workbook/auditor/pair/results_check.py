"""Holds what the formulas give to what the files store. This finds stale values, new errors and unseen changes."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from ...sheets.file_format import WITHHELD
from ..align.by_content.alignment import Alignment
from ..books.labels import Labels
from ..compare.causes import CellDifference, group_by_cause
from ..compare.findings import Finding, Position, and_more, around
from ..compare.values import agrees, spelled
from ..price.calculator import MOVING_NAME, Calculator
from .whole_book import is_rounded

_SELF_CHANGING = frozenset({"rand", "randbetween", "now", "today", "cell", "info", "row", "column"})
_READS_ANYWHERE = frozenset({"indirect", "offset", "table"})
_MOST_ASKED = 100  # formulas for the second engine
_DISPUTED = "the formula engine and the program that saved the file differ on it"
_FOLLOWS = "the error follows from other cells; the table of outputs has the total"


class ResultsCheck:
    """Make this before anything is put into the calculator."""

    def __init__(self, alignment: Alignment, labels: Labels, calculator: Calculator) -> None:
        self._alignment, self._old, self._new = alignment, alignment.old, alignment.new
        self._labels, self._calculator, self._graph = labels, calculator, alignment.new.graph
        frozen = calculator.frozen
        self.computed = calculator.values(at for run in self._new.runs for at in run.cells())
        # Where no value can be trusted, each with the reason. What is downstream of these cannot be trusted either.
        self.unknown = {at: reason for at, reason in frozen.items() if self._new.stored(at) is None}
        self.unknown_as_it_is: dict[Position, str] = {}  # only while drift feeds them an error value
        self.blind = {
            at: reason for at, reason in frozen.items() if self._uses(at, _READS_ANYWHERE) or reason == MOVING_NAME
        }
        self.stale: list[tuple[Finding, set[Position]]] = []  # each with the cells that show a wrong value

    def _uses(self, at: Position, functions: frozenset[str]) -> bool:
        shape = self._new.shape(at)
        return shape is not None and not self._new.names.inlined(shape, at).words.isdisjoint(functions)

    @cached_property
    def old_calculator(self) -> Calculator:
        return Calculator(self._old)

    def issued(self, cells: Iterable[Position], *, as_stored: bool = True) -> dict[Position, Value]:
        """What these cells showed in the earlier copy. Those that it lacked, or that cannot be known, are left out."""
        places = {was: at for at in cells if (was := self._alignment.to_old(at)) and self._old.content(was) is not None}
        values = {was: self._old.stored(was) for was in places}
        if missing := [was for was in places if not as_stored or not self._old.has_results]:
            calculator = self.old_calculator
            unknown = self._old.graph.reach(was for was in calculator.frozen if self._old.stored(was) is None)
            values = calculator.values(was for was in missing if was not in unknown)
        return {places[was]: value for was, value in values.items()}

    def findings(self, after_drift: set[Position], after_any: set[Position]) -> list[Finding]:
        """The arguments hold the cells that findings reach, and those that any edit reaches."""
        unsteady = [at for at in self._calculator.frozen if self._uses(at, _SELF_CHANGING)]
        after_any = after_any | self._graph.reach([*unsteady, *self.blind])
        self._find_stale(after_drift, after_any)
        doubtful = self._graph.reach(self.unknown)
        after_stale = set[Position]().union(*(cells for _, cells in self.stale))
        shifted = list(self._shifted(after_any | doubtful | after_stale))
        explained = after_drift | self._graph.reach(at for group in shifted for at in group)
        return [
            *(finding for finding, _ in self.stale),
            *map(self._shift_finding, shifted),
            *self._new_errors(explained, doubtful),
        ]

    def _roots(self, cells: set[Position]) -> list[Position]:
        """Those that are not downstream of another. In a cycle all are, so the first stands for them."""
        return sorted(cells - self._graph.downstream(cells)) or sorted(cells)[:1]

    def _grouped(self, cells: Iterable[Position]) -> Iterator[list[Position]]:
        """Cells next to each other have one cause."""
        by_sheet: dict[str, dict[tuple[int, int], CellDifference]] = {}
        for at in cells:
            by_sheet.setdefault(at[0], {})[at[1:]] = CellDifference("", at, "", "")
        for differences in by_sheet.values():
            yield from ([each.position for each in group] for group in group_by_cause(differences, has_formulas=True))

    def _find_stale(self, after_drift: set[Position], after_any: set[Position]) -> None:
        new, doubtful = self._new, self._graph.reach(self.unknown)
        differing = {
            at
            for at, value in self.computed.items()
            if (stored := new.stored(at)) != value and stored is not None and not shows(value, stored)
        } - doubtful
        roots = self._roots(differing)
        # A value that was the same in the earlier copy, with no edit behind it, is nothing new.
        suspects = [
            at
            for at in roots
            if (at in after_any or not shows(self._alignment.stored_before(at), new.stored(at)))
            and CellError not in (type(self.computed[at]), type(new.stored(at)))
            and not is_rounded(new.book.calculation)
        ]
        samples = dict(list({new.shape(at): at for at in suspects}.items())[:_MOST_ASKED])
        formulas = {at: content for at in samples.values() if isinstance(content := new.content(at), Written)}
        answers = self._calculator.second_opinions(formulas, new.names)
        objected = {new.shape(at) for at, opinion in answers.items() if opinion.objection}
        stale = [at for at in suspects if new.shape(at) not in objected]
        for at in set(roots) - set(stale):
            by_an_error = at in after_drift and CellError in (type(self.computed[at]), type(new.stored(at)))
            (self.unknown_as_it_is if by_an_error else self.unknown)[at] = _DISPUTED
        not_recalculated = [at for at in stale if at in after_any and at not in after_drift]
        for group in filter(None, [not_recalculated, *self._grouped(at for at in stale if at not in after_any)]):
            cells, first = self._graph.reach(group) & differing, group[0]
            label = self._labels.of(first)
            message = f"{label}{and_more(cells, 'cell')}: the stored value is not what the formula gives"
            area = around([at for at in group if at[0] == first[0]])
            values = spelled(self.computed[first]), spelled(new.stored(first))
            self.stale.append((Finding("stale-value", area, message, *label, *values), cells))

    def _shifted(self, explained: set[Position]) -> Iterator[list[Position]]:
        """Formulas that give something else with no edit behind them, as INDEX does when a row is inserted."""
        cells = [at for at in self.computed if at not in explained and at not in self._calculator.frozen]
        for as_stored in (True, False):  # the earlier copy's own values may be stale, so it is calculated to make sure
            issued = self.issued(cells, as_stored=as_stored)
            cells = [at for at, value in issued.items() if not shows(self.computed[at], value)]
        return self._grouped(self._roots(set(cells)))

    def _shift_finding(self, group: list[Position]) -> Finding:
        first, label = group[0], self._labels.of(group[0])
        message = f"{label}{and_more(group, 'cell')}: the formula reads other cells, as rows or columns have moved"
        values = spelled(self.issued([first]).get(first)), spelled(self.computed[first])
        reason = "no formula was edited, so none can be put back; the table of outputs has the total"
        return Finding("formula-changed", around(group), message, *label, *values, unverified=reason)

    def _new_errors(self, explained: set[Position], doubtful: set[Position]) -> Iterator[Finding]:
        shown = {at: self._new.stored(at) if at in doubtful else value for at, value in self.computed.items()}
        errors = [at for at, value in shown.items() if isinstance(value, CellError) and at not in explained]
        before = self.issued(errors)
        fresh = {at for at in errors if not isinstance(before.get(at), CellError)}
        fresh = {
            at for at in fresh if at in before or (self._graph.is_read(at) and at[0] in self._alignment.sheets_back)
        }
        # Arithmetic on a figure that a sizing workbook withholds gives an error until the workbook is rebuilt.
        withheld = (at for at, value in shown.items() if value == WITHHELD) if fresh else ()
        waiting = {reader for at in withheld for reader, _ in self._graph.readers(at)}
        for group in self._grouped(at for at in self._roots(fresh) if at not in waiting):
            first, label = group[0], self._labels.of(group[0])
            message = f"{label}{and_more(group, 'cell')}: the formula now gives {shown[first]}"
            values = spelled(before.get(first)), spelled(shown[first])
            yield Finding("broken-formula", around(group), message, *label, *values, unverified=_FOLLOWS)


def shows(computed: Value, stored: Value) -> bool:
    """Any error is as good as another, and a formula that reads a blank shows 0 or nothing."""
    if isinstance(computed, CellError) or isinstance(stored, CellError):
        return type(computed) is type(stored)
    return computed == stored or not (computed or stored) or (stored is not None and agrees(computed, stored))
