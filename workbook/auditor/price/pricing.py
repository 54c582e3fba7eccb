"""What each edit alone does to the outputs.

The workbook is first calculated as it is, which gives the actual figures. Then every finding is taken back, which gives
the intended ones. On that copy each finding is applied alone, and each input change is taken back alone.
"""

import math
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from ..align.by_content.alignment import Alignment
from ..books.graph import Run
from ..books.labels import Labels
from ..books.shapes import shape_of
from ..books.version import Content, NameKey, Names
from ..compare.causes import LOST
from ..compare.findings import CIRCULAR, CYCLE, LEFT_OUT, NO_IMPACT, Finding, Impact, Position
from ..compare.meaning import NAME_DEPTH
from ..compare.values import relative_change, same
from ..pair.result import BY_POSITION, CANNOT_PUT_BACK, READINGS, CellChange, Edit, Output
from ..pair.results_check import ResultsCheck, shows
from .calculator import Calculator

WORK_LIMIT = 150_000  # formulas worked out again; not seconds, so a file gives the same report on any machine
_WORK_OF_A_TRY = 100
_TRIED = 5  # formulas of one finding for the second engine, evenly spread
_SEARCHES = frozenset({"countif", "countifs", "sumif", "sumifs", "match", "vlookup"})

Values = dict[Position, Value]


class Effects:
    def __init__(
        self,
        alignment: Alignment,
        labels: Labels,
        calculator: Calculator,
        edits: Sequence[Edit],
        touched: set[Position],
    ) -> None:
        self._alignment, self._new, self._labels, self._edits = alignment, alignment.new, labels, edits
        self._graph, self._calculator = self._new.graph, calculator
        self._check = ResultsCheck(alignment, labels, self._calculator)
        self._drift = [edit for edit in edits if isinstance(edit.item, Finding)]
        self._sound_cells = {at: content for edit in self._drift for at, content in edit.earlier.cells.items()}
        self._sound_names = self._names_with(
            self._new.names, {key: text for edit in self._drift for key, text in edit.earlier.names.items()}
        )
        self._cells = {id(edit): [*edit.earlier.cells, *self._users(edit.earlier.names)] for edit in edits}
        self._add_earlier_formulas()
        self._after_drift = self._graph.reach(at for edit in self._drift for at in self._cells[id(edit)])
        changed = (at for edit in edits if isinstance(edit.item, CellChange) for at in self._cells[id(edit)])
        self._after_any = self._after_drift | self._graph.reach([*changed, *touched])
        errors = (at for at, value in self._check.computed.items() if isinstance(value, CellError))
        self._after_old_errors = self._graph.downstream(at for at in errors if at not in self._after_any)
        self.findings = self._check.findings(self._after_drift, self._after_any)

    def _names_with(self, names: Names, definitions: Mapping[NameKey, str]) -> Names:
        if not definitions:
            return names
        merged = {**names.definitions, **definitions}
        return Names({key: text for key, text in merged.items() if text}, self._new.titles)

    def _users(self, keys: Collection[NameKey]) -> list[Position]:
        """The formulas that use these names, directly or through other names. Those that drift has replaced count."""
        words = {name for _, name in keys}
        for _ in range(NAME_DEPTH if words else 0):
            words |= {
                name
                for (_, name), text in self._new.names.definitions.items()
                if not words.isdisjoint(shape_of(text, ("", 1, 1), {}).words)
            }
        if not words:
            return []
        cells = [at for run in self._new.runs if not words.isdisjoint(run.shape.words) for at in run.cells()]
        replaced = (
            at
            for at, content in self._sound_cells.items()
            if isinstance(content, Written) and not words.isdisjoint(self._new.shape_of(content, at).words)
        )
        return list(dict.fromkeys([*cells, *replaced]))

    def _sound(self, at: Position) -> Content:
        return self._sound_cells[at] if at in self._sound_cells else self._new.content(at)

    def _add_earlier_formulas(self) -> None:
        """The graph must also know what the formulas read once they are put back."""
        for edit in self._edits:
            for at in self._cells[id(edit)]:
                if isinstance(content := edit.earlier.cells.get(at, self._sound(at)), Written):
                    shape = self._sound_names.inlined(self._new.shape_of(content, at), at)
                    self._graph.add(Run(at[0], at[2], at[1], at[1], shape))

    def measure(self, outputs: Sequence[Position], edits: Sequence[Edit], *, limited: bool) -> dict[str, Output]:
        """Sets the effect of these edits, and gives the outputs by address. Call it once."""
        calculator, check = self._calculator, self._check
        self._outputs = set(outputs)
        actual, issued = calculator.values(outputs), check.issued(outputs)
        for finding, cells in check.stale:
            finding.impact = _impact({at: (actual[at], self._new.stored(at)) for at in cells & self._outputs})
        untrusted = {at: why for at, why in calculator.frozen.items() if at in self._sound_cells}

        untrusted |= self._searches_over_errors(self._after_any)
        self._take_drift_back()
        unsure = self._spread(check.unknown | check.unknown_as_it_is | untrusted | self._screen())
        actual = {at: value for at, value in actual.items() if at not in unsure and value != CYCLE}
        unsound = self._graph.reach(at for item, was, _ in self._drift if _is_structural(item) for at in was.cells)
        intended = {at: value for at, value in self._intended.items() if at not in self._doubts and at not in unsound}

        self._price(edits, limited)
        if len(self._edits) == 1 and _is_structural(item := self._edits[0].item):  # all that moved is its doing
            impact = _impact({at: (issued[at], actual[at]) for at in issued.keys() & actual.keys()})
            left_out = tuple(_address(at) for at in outputs if at not in actual and at in self._after_any)
            item.impact, item.unverified = impact._replace(left_out=left_out), ""
        issued |= {at: None for at in outputs if self._alignment.to_old(at) is None}
        readings = dict(zip(READINGS, (issued, intended, actual), strict=True))
        return {
            _address(at): Output(str(self._labels.of(at)), {key: v[at] for key, v in readings.items() if at in v})
            for at in outputs
        }

    def _take_drift_back(self) -> None:
        """Works out the intended figures, and which of them are in doubt."""
        calculator, cells = self._calculator, [at for edit in self._drift for at in self._cells[id(edit)]]
        self._put_back(cells)
        calculator.calculate()
        self._intended, sound = calculator.values(self._outputs), calculator.values(self._sound_cells)
        # A stored value that stands in for a formula is of no use once drift has reached it.
        reached = self._graph.downstream(cells) if calculator.frozen else set()
        unknown = self._check.unknown | {
            at: why
            for at, why in calculator.frozen.items()
            if at in reached
            or (at in self._check.blind and self._drift)
            or (at in self._sound_cells and (self._alignment.stored_before(at) is None or self._has_changed_inputs(at)))
        }
        unknown |= self._searches_over_errors(self._after_any)
        self._doubts = self._spread(unknown | {at: CIRCULAR for at, value in sound.items() if value == CYCLE})
        for edit in self._drift:
            if isinstance(edit.item, Finding) and (first := edit.item.first_cell):
                first.sound = None if first.position in self._doubts else sound[first.position]
                first.found = self._new.stored(first.position)
            self._mark_latent(edit, sound)

    def _searches_over_errors(self, cells: set[Position]) -> dict[Position, str]:
        """The engine's conditional sums, counts and lookups pass over an error value that other programs pass on."""
        errors = [at for at, value in self._calculator.values(cells).items() if isinstance(value, CellError)]
        shapes = ((at, self._new.shape(at)) for at in self._graph.downstream(errors) | (self._after_old_errors & cells))
        searches = (at for at, shape in shapes if shape and shape.words & _SEARCHES)
        return dict.fromkeys(searches, "spreadsheet programs differ on what it makes of an error value")

    def _has_changed_inputs(self, at: Position) -> bool:
        content = self._sound(at)
        shape = self._new.shape_of(content, at) if isinstance(content, Written) else None
        areas = [link.at(at) for link in self._sound_names.inlined(shape, at).links] if shape else []
        return any(cell in self._after_any for area in areas for cell in self._new.filled(area))

    def _put_back(self, cells: Iterable[Position]) -> None:
        for at in cells:
            stored = self._alignment.stored_before(at) if at in self._sound_cells else self._new.stored(at)
            self._calculator.put(at, self._sound(at), self._sound_names, stored)

    def _spread(self, reasons: Mapping[Position, str]) -> dict[Position, str]:
        """Each cell that rests on one of these, with why it cannot be trusted."""
        by_reason: dict[str, list[Position]] = {}
        for at, reason in sorted(reasons.items()):
            by_reason.setdefault(reason, []).append(at)
        spread: dict[Position, str] = {}
        for reason, cells in by_reason.items():
            if fresh := [at for at in cells if at not in spread]:
                words = f"it passes through {_address(fresh[0])}: {reason}"
                spread = dict.fromkeys(self._graph.reach(fresh), words) | spread
        return spread

    def _mark_latent(self, edit: Edit, sound: Values) -> None:
        """A pasted value that is right for now need not be tried."""
        item = edit.item
        if isinstance(item, Finding) and item.code in LOST and not item.unverified:
            found = {at: self._new.content(at) for at in edit.earlier.cells}
            if all(
                at not in self._doubts and not isinstance(value, Written) and same(sound[at] or "", value or "")
                for at, value in found.items()
            ):
                item.latent, item.impact = True, NO_IMPACT

    def _screen(self) -> dict[Position, str]:
        """Has the second engine try the edited formulas. Gives the cells that it objects to."""
        asked: dict[Position, Written] = {}
        for edit in self._drift:
            formulas = [(at, found) for at in edit.earlier.cells if isinstance(found := self._new.content(at), Written)]
            asked.update(formulas[:: len(formulas) // _TRIED + 1] if not edit.item.unverified else ())
        answers = self._calculator.second_opinions(asked, self._sound_names)
        objections: dict[Position, str] = {}
        for item, earlier, _ in self._drift:
            for at in (at for at in earlier.cells if at in answers and answers[at].objection):
                item.unverified = answers[at].objection
            if item.unverified and not _is_structural(item):
                objections |= dict.fromkeys(earlier.cells, item.unverified)
        return objections

    def _price(self, edits: Sequence[Edit], limited: bool) -> None:
        """Findings go first. Among input changes, the largest do."""
        left = WORK_LIMIT if limited else math.inf
        for edit in sorted(edits, key=lambda edit: -_size(edit.item)):
            if edit.removed and left >= 0:
                reach = self._alignment.old.graph.reach(edit.removed)
                left -= len(reach) + _WORK_OF_A_TRY
                self._try_on_earlier_copy(edit, reach)
            if edit.item.impact or edit.item.unverified:
                continue
            cells = self._cells[id(edit)]
            if not self._check.blind and not any(at in self._outputs or self._graph.is_read(at) for at in cells):
                edit.item.impact = NO_IMPACT
            elif left < 0:
                edit.item.unverified = LEFT_OUT
            else:
                reach = self._graph.reach([*cells, *self._check.blind])
                left -= len(reach) + _WORK_OF_A_TRY
                self._try(edit, cells, reach)

    def _try_on_earlier_copy(self, edit: Edit, reach: set[Position]) -> None:
        """A removed line has no place among today's cells, so it is emptied in the earlier copy."""
        old, calculator = self._alignment.old, self._check.old_calculator
        if self._check.blind or not reach.isdisjoint(calculator.frozen) or (not old.has_results and calculator.frozen):
            return
        calculator.calculate()
        before = calculator.values(reach)
        if old.has_results and not all(shows(value, old.stored(was)) for was, value in before.items()):
            return
        for was in edit.removed:
            calculator.put(was, None, old.names, None)
        calculator.calculate()
        after = calculator.values(reach.difference(edit.removed))
        for was in edit.removed:
            calculator.put(was, old.content(was), old.names, None)
        places = {was: at for was in after if (at := self._alignment.to_new(was)) and at in self._outputs}
        edit.item.impact = _impact({at: (before[was], after[was]) for was, at in places.items()})
        edit.item.unverified = ""

    def _try(self, edit: Edit, cells: list[Position], reach: set[Position]) -> None:
        item, calculator, is_drift = edit.item, self._calculator, isinstance(edit.item, Finding)
        own = {at: self._new.content(at) for at in edit.earlier.cells} if is_drift else edit.earlier.cells
        definitions = {key: self._new.names.definitions.get(key, "") for key in edit.earlier.names}
        names = self._names_with(self._sound_names, definitions if is_drift else edit.earlier.names)
        for at in cells:
            calculator.put(at, own[at] if at in own else self._sound(at), names, self._new.stored(at))
        beyond_trust = next((calculator.frozen[at] for at in own if at in calculator.frozen), "")
        frozen = {at: calculator.frozen[at] for at in reach & calculator.frozen.keys()}
        calculator.calculate()
        results, own_values = calculator.values(reach & self._outputs), calculator.values(own)
        frozen |= self._searches_over_errors(reach)
        self._put_back(cells)

        errors = [value for value in own_values.values() if isinstance(value, CellError)]
        doubts = ChainMap(self._spread(frozen), self._doubts)
        left_out = sorted(at for at in results if at in doubts)
        if isinstance(item, CellChange) and item.kind == "added":  # its own results go without saying
            results = {at: value for at, value in results.items() if at not in own}
        pairs = {at: (self._intended[at], value) for at, value in results.items() if at not in doubts}
        impact = _impact(pairs if is_drift else {at: pair[::-1] for at, pair in pairs.items()})
        if CYCLE in (*errors, *results.values()):
            item.unverified = CIRCULAR
        elif beyond_trust or (left_out and impact == NO_IMPACT):
            item.unverified = beyond_trust or doubts[left_out[0]]
        else:
            item.impact = impact._replace(left_out=tuple(map(_address, left_out)))
        if isinstance(item, Finding):
            item.take_errors(errors)
        if isinstance(item, Finding) and item.first_cell and item.impact:
            item.first_cell.found = own_values[item.first_cell.position]


def _is_structural(item: Finding | CellChange) -> bool:
    """Whether rows or columns came or went, so that the edit cannot be tried on today's cells."""
    return item.unverified in (CANNOT_PUT_BACK, BY_POSITION)


def _size(item: Finding | CellChange) -> float:
    if isinstance(item, Finding):
        return math.inf
    before, after = item.before, item.after
    return min(1, relative_change(before, after)) if type(before) is float and type(after) is float else 1


def _address(at: Position) -> str:
    return Area.cell(*at).address()


def _impact(pairs: Mapping[Position, tuple[Value, Value]]) -> Impact:
    """An output that is a number on either side is a figure. Any other, such as `pass`, is a check."""
    impact = Impact({}, {})
    for at, pair in sorted(pairs.items()):
        if not (same(*pair) or (float not in map(type, pair) and shows(*pair)) or not any(pair)):
            (impact.figures if float in map(type, pair) else impact.checks)[_address(at)] = pair
    return impact
