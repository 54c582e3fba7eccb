"""What each edit alone does to the outputs.

The workbook is first calculated with every finding taken back, which gives the sound values. With all findings in
place it gives the actual ones. Then each finding is applied alone, and each input change is taken back alone.
"""

import math
from collections import ChainMap, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property

from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import CellError, Value
from ..books.graph import Run
from ..books.shapes import Shape, shape_of
from ..books.version import Version
from ..compare.causes import LOST
from ..compare.findings import (
    BY_POSITION,
    CANNOT_PUT_BACK,
    CIRCULAR,
    CYCLE,
    LEFT_OUT,
    NO_IMPACT,
    CellChange,
    Content,
    Edit,
    Fault,
    Finding,
    Impact,
    InputChange,
    NameKey,
    Position,
)
from ..compare.meaning import NAME_DEPTH
from ..compare.values import relative_change, same, shows
from .calculator import Calculator
from .doubts import (
    Doubts,
    despite_errors,
    objection_to_names,
    objection_to_texts,
    products_of_resized_names,
    searches_after,
    spread,
)
from .stored_values import DISPUTED, Earlier, StoredValues

WORK_LIMIT = 300_000  # formulas worked out again; not seconds, so a file gives the same report on any machine
WORK_OF_A_TRY = 100
_TRIED = 5  # formulas of one finding, evenly spread; the rest are the same ones, filled

ValuesByCell = dict[Position, Value]


class Pricing:
    """`outputs` has the cells to report on, by name. `touched` has the changed cells that belong to no edit.

    `checks` names the outputs that are checks. Without it, an output is a check unless it is a number.
    """

    def __init__(
        self,
        version: Version,
        earlier: Earlier,
        edits: Sequence[Edit],
        outputs: Mapping[str, Position],
        touched: Collection[Position] = (),
        checks: Collection[str] | None = None,
    ) -> None:
        self._version, self._earlier, self._edits = version, earlier, edits
        self.outputs, self._checks, self._touched = outputs, checks, touched
        self._drift = [(edit.item, edit) for edit in edits if isinstance(edit.item, Finding)]
        self._sound = _together(edit.earlier for _, edit in self._drift)
        self._sound_names = version.names.with_definitions(self._sound.names)
        self._cells = {id(edit): [*edit.earlier.cells, *self._users(edit.earlier.names)] for edit in edits}
        self._drift_cells = dict.fromkeys(at for _, edit in self._drift for at in self._cells[id(edit)])
        self._add_to_graph()
        self.after_drift = self._reach(self._drift_cells)

        self._calculator = Calculator(version, self._sound, earlier.is_ours)
        self._put_back(self._calculator.frozen.keys() & self._sound.cells.keys())
        self.sound = self._calculate()
        self._frozen_when_sound = dict(self._calculator.frozen)
        self._screen()
        self._apply_all_drift()
        self.stored = StoredValues(version, earlier, self._calculator, self._calculate() if self._drift else self.sound)
        self._frozen_by_drift = {at: why for at, why in self._calculator.frozen.items() if at in self._sound.cells}
        self._mark_latent()
        moving = [at for item, edit in self._drift if not item.latent for at in self._cells[id(edit)]]
        self.stale = list(self.stored.stale(self._reach(moving), lambda: self.after_any))
        self._put_back(self._drift_cells)

    @cached_property
    def after_any(self) -> set[Position]:
        """The cells that any edit reaches."""
        changed = (at for edit in self._edits if isinstance(edit.item, InputChange) for at in self._cells[id(edit)])
        return self.after_drift | self._reach([*changed, *self._touched])

    def cells_of(self, edit: Edit) -> list[Position]:
        """The cells that it changed, and those that use a name that it changed."""
        return self._cells[id(edit)]

    def _reach(self, cells: Collection[Position]) -> set[Position]:
        return self._version.graph.reach(cells) if cells else set()

    def _calculate(self) -> ValuesByCell:
        """The value of each formula, output and drifted cell."""
        self._calculator.calculate()
        formulas = (at for run in self._version.runs for at in run.cells())
        return self._calculator.values({*formulas, *self.outputs.values(), *self._sound.cells})

    def _users(self, keys: Collection[NameKey]) -> list[Position]:
        """The formulas that use these names, directly or through other names. Those that drift has replaced count."""
        if not keys:
            return []
        version, words = self._version, {name for _, name in keys}
        used = {name: shape_of(text, ("", 1, 1), {}).words for (_, name), text in version.names.definitions.items()}
        for _ in range(NAME_DEPTH):
            words |= {name for name, others in used.items() if not words.isdisjoint(others)}
        cells = [at for run in version.runs if not words.isdisjoint(run.shape.words) for at in run.cells()]
        for at, content in self._sound.cells.items():
            if isinstance(content, Written) and not words.isdisjoint(version.shape_of(content, at).words):
                cells.append(at)
        return list(dict.fromkeys(cells))

    def _sound_content(self, at: Position) -> Content:
        return self._sound.cells[at] if at in self._sound.cells else self._version.content(at)

    def _add_to_graph(self) -> None:
        """The graph must know what the cells read both with and without each edit."""
        for edit in self._edits:
            states = [edit.earlier, edit.item.fault] if isinstance(edit.item, Finding) else [edit.earlier]
            for state in states:
                names = self._sound_names.with_definitions(state.names)
                for at in self._cells[id(edit)]:
                    if isinstance(content := state.cells.get(at, self._sound_content(at)), Written):
                        shape = names.inlined(self._version.shape_of(content, at), at)
                        self._version.graph.add(Run(at[0], at[2], at[1], at[1], shape))

    def _put_back(self, cells: Iterable[Position]) -> None:
        for at in list(cells):
            stored = self._earlier.stored_before(at) if at in self._sound.cells else self._version.stored(at)
            self._calculator.put(at, self._sound_content(at), self._sound_names, stored)

    def _screen(self) -> None:
        """Sets `unverified` for each finding that the engine cannot be trusted with."""
        asked: dict[Position, Written] = {}
        for finding, _ in self._drift:
            formulas = [(at, found) for at, found in finding.fault.cells.items() if isinstance(found, Written)]
            if not finding.unverified:
                asked.update(formulas[:: len(formulas) // _TRIED + 1])
        answers = self._calculator.opinions(asked, self._sound_names)
        for finding, edit in self._drift:
            objections = [answers[at].objection for at in finding.fault.cells if at in answers]
            objections.append(objection_to_texts(finding.fault.cells, self._version))
            if finding.fault.names and any(map(self._earlier.is_ours, self._cells[id(edit)])):
                objections.append(objection_to_names(finding.fault.names, self._version))
            finding.unverified = finding.unverified or next(filter(None, objections), "")

    def _apply_all_drift(self) -> None:
        found = _together(finding.fault for finding, _ in self._drift)
        self._apply(self._drift_cells, found)
        for finding, edit in self._drift:
            for at in self._cells[id(edit)] if finding.unverified and not is_structural(finding) else ():
                if isinstance(found.cells.get(at, self._version.content(at)), Written):
                    self._calculator.freeze(at, self._version.stored(at), finding.unverified)

    def _apply(self, cells: Iterable[Position], state: Fault) -> None:
        names = self._sound_names.with_definitions(state.names)
        for at in cells:
            self._calculator.put(at, state.cells.get(at, self._sound_content(at)), names, self._version.stored(at))

    def _errors(self, values: ValuesByCell) -> list[Position]:
        """The cells that hold an error. One that our own formulas give without drift is for their input checks."""
        errors = (at for at, value in values.items() if isinstance(value, CellError))
        return [at for at in errors if not (self._earlier.is_ours(at) and isinstance(self.sound.get(at), CellError))]

    def _searches_over_errors(self, values: ValuesByCell) -> Doubts:
        """Of the cells that an edit reaches."""
        searches = searches_after(self._errors(values), self._version)
        return {at: why for at, why in searches.items() if at in self.after_any}

    @cached_property
    def _sound_errors(self) -> ValuesByCell:
        return {at: self.sound[at] for at in self._errors(self.sound)}

    @cached_property
    def _doubts(self) -> Doubts:
        """The cells whose sound value cannot be trusted."""
        unknown = {at: why for at, why in self.stored.unknown.items() if at not in self._drift_cells}
        unknown |= {at: why for at, why in self._frozen_when_sound.items() if self._is_stand_in_stale(at)}
        unknown |= self._searches_over_errors(self.sound) | dict.fromkeys(self._disputed_when_sound(), DISPUTED)
        return spread(unknown | {at: CIRCULAR for at, value in self.sound.items() if value == CYCLE}, self._version)

    def _disputed_when_sound(self) -> set[Position]:
        """The formulas that drift has replaced, where the engine does not give what the earlier copy stores."""
        stored = {at: self._earlier.stored_before(at) for at in self._sound.cells}
        differing = [at for at, value in stored.items() if value is not None and not shows(self.sound[at], value)]
        return self._earlier.disputed_before(differing)

    def _is_stand_in_stale(self, at: Position) -> bool:
        """Whether the stored value that stands in for a formula is missing, or has been reached by an edit."""
        if at in self._sound.cells:
            return self._earlier.stored_before(at) is None or self._has_changed_inputs(at)
        could_read_drift = at in self.after_drift or (at in self.stored.blind and bool(self._drift))
        return could_read_drift or self._version.stored(at) is None

    def _has_changed_inputs(self, at: Position) -> bool:
        content = self._sound_content(at)
        if not isinstance(content, Written):
            return False
        shape = self._sound_names.inlined(self._version.shape_of(content, at), at)
        return any(cell in self.after_any for link in shape.links for cell in self._version.filled(link.at(at)))

    def _mark_latent(self) -> None:
        """A pasted value that is right for now need not be tried."""
        in_doubt = self._reach([at for at in self._frozen_when_sound if self._is_stand_in_stale(at)])
        for finding, _ in self._drift:
            cells = finding.fault.cells.items()
            is_right = all(at not in in_doubt and _is_right(self.sound[at], found) for at, found in cells)
            if finding.code in LOST and is_right and not (finding.unverified or finding.fault.names):
                finding.latent, finding.impact = True, NO_IMPACT

    def _read(self, values: ValuesByCell, doubts: Container[Position] = ()) -> dict[str, Value]:
        return {name: values[at] for name, at in self.outputs.items() if at in values and at not in doubts}

    def intended(self) -> dict[str, Value]:
        """The outputs with all drift taken back, as far as they can be trusted."""
        unsound = self._reach([at for item, edit in self._drift if is_structural(item) for at in edit.earlier.cells])
        return self._read(self.sound, unsound | self._doubts.keys())

    def actual(self) -> dict[str, Value]:
        """The outputs of the workbook as it is, as far as they can be trusted."""
        unknown = self.stored.unknown | self.stored.unknown_as_it_is | self._frozen_by_drift
        for finding, edit in self._drift:
            unknown |= products_of_resized_names(edit, self._cells[id(edit)], self._version)
            if finding.unverified and finding.unverified != LEFT_OUT and not is_structural(finding):
                unknown |= dict.fromkeys(self._cells[id(edit)], finding.unverified)
        values, _ = self._trusted(self.stored.computed, spread(unknown, self._version), self.stored.computed)
        return {name: value for name, value in values.items() if value != CYCLE}

    def _trusted(
        self, values: ValuesByCell, doubts: Mapping[Position, str], everywhere: ValuesByCell
    ) -> tuple[dict[str, Value], dict[str, str]]:
        """The outputs among the values that can be trusted, and why each other one cannot."""
        results = self._read(values)
        searches = spread(self._searches_over_errors(everywhere), self._version)
        certain = despite_errors(self._read(self.sound) | results, self._checks or ()) if searches else set()
        reasons = {}
        for name in results:
            at = self.outputs[name]
            if at in doubts:
                reasons[name] = doubts[at]
            elif at in searches and name not in certain:
                reasons[name] = searches[at]
        return {name: value for name, value in results.items() if name not in reasons}, reasons

    def impact(self, pairs: Mapping[str, tuple[Value, Value]]) -> Impact:
        """The outputs that moved, from each one's value before and after."""
        impact = Impact({}, {})
        for name, pair in pairs.items():
            is_number = float in map(type, pair)
            if same(*pair) or (not is_number and shows(*pair)) or (self._checks is None and not any(pair)):
                continue
            is_check = not is_number if self._checks is None else name in self._checks
            (impact.checks if is_check else impact.figures)[name] = pair
        return impact

    def stale_findings(self, shown: Mapping[str, Position]) -> list[Finding]:
        """The findings of stale values. `shown` has more cells in which outputs can be seen."""
        for finding, cells in self.stale:
            places = [(name, at) for each in (shown, self.outputs) for name, at in each.items() if at in cells]
            finding.impact = self.impact(
                {name: (self.stored.computed[at], self._version.stored(at)) for name, at in places}
            )
        return [finding for finding, _ in self.stale]

    def price(self, edits: Sequence[Edit], *, limited: bool) -> None:
        """Sets the effect of these edits. If the work is limited, findings go first, and the largest of each kind."""
        for finding, _ in self._drift:
            if finding.unverified:  # it will not be tried, but the file shows whether it fails
                stored = (
                    self._version.stored(at) for at, found in finding.fault.cells.items() if isinstance(found, Written)
                )
                finding.take_errors([value for value in stored if isinstance(value, CellError)])
            if first := finding.first_cell:
                at, found = first.position, finding.fault.cells.get(first.position)
                first.sound = None if at in self._doubts else self.sound[at]
                first.found = self._version.stored(at) if isinstance(found, Written) else found
        left, outputs = WORK_LIMIT if limited else math.inf, set(self.outputs.values())
        to_try = [edit for edit in edits if not (edit.item.impact or edit.item.unverified)]
        for edit in sorted(to_try, key=self._size, reverse=True):
            cells = self._cells[id(edit)]
            is_own_formula = isinstance(edit.item, Finding) and left >= 0  # it may give an error
            if not (
                is_own_formula
                or self.stored.blind
                or any(at in outputs or self._version.graph.is_read(at) for at in cells)
            ):
                edit.item.impact = NO_IMPACT
            elif left < 0:
                edit.item.unverified = LEFT_OUT
            else:
                reach = self._reach([*cells, *self.stored.blind])
                left -= len(reach) + WORK_OF_A_TRY
                self._try(edit, cells, reach)

    def _size(self, edit: Edit) -> tuple[bool, float]:
        """Estimates an effect by how far the edit moves its own cells, as a share of their fill's total."""
        if not isinstance(edit.item, Finding):
            return False, min(
                1, relative_change(*(each if type(each) is float else None for each in edit.item.change[2:]))
            )
        if edit.earlier.names:
            return True, math.inf
        return True, sum(self._share(at) for at in edit.earlier.cells)

    def _share(self, at: Position) -> float:
        before, after = self.sound[at] or 0.0, self.stored.computed[at] or 0.0
        if type(before) is not float or type(after) is not float:
            return float(before != after)
        total = self._totals.get(self._version.shape(at), 0) or abs(before)
        return min(1, abs(after - before) / total) if total else float(after != before)

    @cached_property
    def _totals(self) -> dict[Shape | None, float]:
        totals: dict[Shape | None, float] = defaultdict(float)
        for run in self._version.runs:
            totals[run.shape] += sum(abs(value) for at in run.cells() if type(value := self.sound[at]) is float)
        return totals

    def _try(self, edit: Edit, cells: list[Position], reach: set[Position]) -> None:
        item, calculator = edit.item, self._calculator
        state = item.fault if isinstance(item, Finding) else edit.earlier
        self._apply(cells, state)
        frozen = {at: calculator.frozen[at] for at in reach & calculator.frozen.keys()}
        calculator.calculate()
        values = calculator.values(reach)
        self._put_back(cells)

        own = [at for at in state.cells if not isinstance(self.sound.get(at), CellError)]  # an old error is no news
        errors = [value for at in own if isinstance(value := values[at], CellError)]
        doubts = spread(frozen | products_of_resized_names(edit, cells, self._version), self._version)
        results, left_out = self._trusted(values, ChainMap(doubts, self._doubts), self._sound_errors | values)
        if isinstance(item, InputChange) and item.change.kind == "added":  # its own results go without saying
            results = {name: value for name, value in results.items() if self.outputs[name] not in state.cells}
        pairs = {name: (self.sound[self.outputs[name]], value) for name, value in results.items()}
        impact = self.impact(pairs if isinstance(item, Finding) else {name: pair[::-1] for name, pair in pairs.items()})
        beyond_trust = next((frozen[at] for at in state.cells if at in frozen), "")
        ends = (*state.cells, *self.outputs.values())
        if any(values.get(at) == CYCLE != self.sound.get(at) for at in ends):
            item.unverified = CIRCULAR
        elif beyond_trust:
            item.unverified = beyond_trust
        elif left_out and impact == NO_IMPACT and self._checks is None:
            item.unverified = next(iter(left_out.values()))
        else:
            item.impact = impact._replace(left_out=tuple(left_out))
        if isinstance(item, Finding):
            item.take_errors(errors)
            if item.first_cell and item.impact:
                item.first_cell.found = values[item.first_cell.position]


def is_structural(item: Finding | InputChange[CellChange]) -> bool:
    """Whether rows or columns came or went, so that the edit cannot be tried on today's cells."""
    return item.unverified in (CANNOT_PUT_BACK, BY_POSITION)


def _is_right(sound: Value, found: Content) -> bool:
    """Whether a cell that has lost its formula holds what that would give."""
    if isinstance(found, Written):
        return False
    return same(sound, found) or (sound in (None, "") and not found)


def _together(states: Iterable[Fault]) -> Fault:
    joined = Fault()
    for state in states:
        joined.cells |= state.cells
        joined.names |= state.names
    return joined
