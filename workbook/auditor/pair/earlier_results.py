"""Holds today's results to those of the earlier copy. This finds new errors, and changes that no edit shows."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ...formats.xlsx.engine import CellError, Value
from ...sheets.file_format import WITHHELD
from ..align.by_content.alignment import Alignment
from ..books.labels import Labels
from ..compare.causes import in_neighbouring_groups
from ..compare.findings import Edit, Finding, Position, and_more, around
from ..compare.values import shows, spelled
from ..price.calculator import Calculator
from ..price.pricing import WORK_LIMIT, WORK_OF_A_TRY, Pricing

_FOLLOWS = "the error follows from other cells; the table of outputs has the total"
_NOT_EDITED = "no formula was edited, so none can be put back; the table of outputs has the total"


class EarlierResults:
    def __init__(self, alignment: Alignment, labels: Labels, as_built: Container[Position]) -> None:
        self._alignment, self._old, self._new = alignment, alignment.old, alignment.new
        self.label, self.stored_before, self._graph = labels.of, alignment.stored_before, alignment.new.graph
        self._as_built = as_built

    def is_ours(self, position: Position) -> bool:
        return position in self._as_built

    @cached_property
    def _calculator(self) -> Calculator:
        calculator = Calculator(self._old)
        calculator.calculate()
        return calculator

    def issued(self, cells: Iterable[Position], *, as_stored: bool = True) -> dict[Position, Value]:
        """What these cells showed in the earlier copy. Those that it lacked, or that cannot be known, are left out."""
        places = {was: at for at in cells if (was := self._alignment.to_old(at)) and self._old.content(was) is not None}
        values = {was: self._old.stored(was) for was in places}
        if places and not (as_stored and self._old.has_results):
            unknown = self._old.graph.reach(was for was in self._calculator.frozen if self._old.stored(was) is None)
            values = self._calculator.values(was for was in places if was not in unknown)
        return {places[was]: value for was, value in values.items()}

    def disputed_before(self, cells: Iterable[Position]) -> set[Position]:
        if not self._old.has_results:
            return set()
        places = {was: at for at in cells if (was := self._alignment.to_old(at)) and self._old.stored(was) is not None}
        values = self._calculator.values(places) if places else {}
        return {places[was] for was, value in values.items() if not shows(value, self._old.stored(was))}

    def findings(self, pricing: Pricing) -> tuple[list[Finding], list[Finding]]:
        """Those of formulas that read other cells than they did, and those of new errors."""
        stored = pricing.stored
        doubtful = self._graph.reach(stored.unknown)
        # Another program may store another value for a formula that is not worked out here.
        restated = [at for at in stored.frozen if not shows(self.stored_before(at), self._new.stored(at))]
        explained = (
            pricing.after_any | self._graph.reach([*stored.unsteady, *restated]) | doubtful | stored.frozen.keys()
        )
        explained = explained.union(*(cells for _, cells in pricing.stale))
        shifted = list(self._shifted({at: value for at, value in stored.computed.items() if at not in explained}))
        after_drift = pricing.after_drift | self._graph.reach(at for group in shifted for at in group)
        shown = {at: self._new.stored(at) if at in doubtful else value for at, value in stored.computed.items()}
        return [self._shift_finding(group, shown) for group in shifted], list(self._new_errors(shown, after_drift))

    def _shifted(self, computed: Mapping[Position, Value]) -> Iterator[list[Position]]:
        """Formulas that give something else with no edit behind them, as INDEX does when a row is inserted."""
        cells = [at for at in computed if self._new.shape(at)]
        for as_stored in (True, False):  # the earlier copy's own values may be stale, so it is calculated to make sure
            issued = self.issued(cells, as_stored=as_stored)
            cells = [at for at, value in issued.items() if not shows(computed[at], value)]
        return in_neighbouring_groups(self._graph.roots(set(cells)))

    def _shift_finding(self, group: list[Position], shown: Mapping[Position, Value]) -> Finding:
        first, label = group[0], self.label(group[0])
        message = f"{label}{and_more(group, 'cell')}: the formula reads other cells, as rows or columns have moved"
        values = spelled(self.issued([first]).get(first)), spelled(shown[first])
        return Finding(
            "formula-changed", around(group), message, label.name, label.subject, *values, unverified=_NOT_EDITED
        )

    def _new_errors(self, shown: Mapping[Position, Value], explained: set[Position]) -> Iterator[Finding]:
        errors = [at for at, value in shown.items() if isinstance(value, CellError) and at not in explained]
        before = self.issued(errors)
        fresh = {at for at in errors if self._new.shape(at) and not isinstance(before.get(at), CellError)}
        fresh = {
            at for at in fresh if at in before or (self._graph.is_read(at) and at[0] in self._alignment.sheets_back)
        }
        # Arithmetic on a figure that a sizing workbook withholds gives an error until the workbook is rebuilt.
        withheld = (at for at, value in shown.items() if value == WITHHELD) if fresh else ()
        waiting = {reader for at in withheld for reader, _ in self._graph.readers(at)}
        for group in in_neighbouring_groups(at for at in self._graph.roots(fresh) if at not in waiting):
            first, label = group[0], self.label(group[0])
            message = f"{label}{and_more(group, 'cell')}: the formula now gives {shown[first]}"
            values = spelled(before.get(first)), spelled(shown[first])
            yield Finding(
                "broken-formula", around(group), message, label.name, label.subject, *values, unverified=_FOLLOWS
            )

    def price_removals(self, edits: Iterable[Edit], pricing: Pricing, *, limited: bool) -> None:
        """A removed line has no place among today's cells, so it is emptied in the earlier copy."""
        left = WORK_LIMIT if limited else math.inf
        for edit in edits:
            if edit.removed and left >= 0 and not pricing.stored.blind:
                reach = self._old.graph.reach(edit.removed)
                left -= len(reach) + WORK_OF_A_TRY
                if (moved := self._without(edit.removed, reach)) is not None:
                    outputs = pricing.outputs.items()
                    edit.item.impact = pricing.impact({name: moved[at] for name, at in outputs if at in moved})
                    edit.item.unverified = ""

    def _without(self, removed: Sequence[Position], reach: set[Position]) -> dict[Position, tuple[Value, Value]] | None:
        """By today's place, what each cell gave with and without these old cells. None if that cannot be trusted."""
        old, calculator = self._old, self._calculator
        if not reach.isdisjoint(calculator.frozen) or (not old.has_results and calculator.frozen):
            return None
        calculator.calculate()
        before = calculator.values(reach)
        if old.has_results and not all(shows(value, old.stored(was)) for was, value in before.items()):
            return None
        for was in removed:
            calculator.put(was, None, old.names, None)
        calculator.calculate()
        after = calculator.values(reach.difference(removed))
        for was in removed:
            calculator.put(was, old.content(was), old.names, None)
        return {at: (before[was], after[was]) for was in after if (at := self._alignment.to_new(was))}
