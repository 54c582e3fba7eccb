"""Compares each cell with its earlier self, and tells changed logic from changed inputs."""

import math
from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from itertools import pairwise

from ...formats.numbers import counted, some
from ...formats.xlsx.addresses import GONE, Area, parse_area
from ...formats.xlsx.book import Written
from ...formats.xlsx.references import links_out
from ..align.by_content.alignment import Alignment
from ..align.by_content.lines import Lines
from ..books.labels import Labels
from ..books.results import is_array, is_result
from ..books.shapes import AXES, Shape, line_of
from ..books.version import READS_ANYWHERE, SELF_CHANGING
from ..compare.causes import CellDifference, code_of, finding_of, group_by_cause, in_neighbouring_groups
from ..compare.findings import (
    Content,
    Edit,
    Fault,
    Finding,
    FirstCell,
    Position,
    around,
)
from ..compare.values import folded, same, shows, spelled
from .added_lines import AddedLines
from .cell_changes import changes_by_block, refreshed_results, single_changes
from .following import FormulaComparer
from .removed_lines import RemovedLines
from .typed_text import TypedText

# The audit cannot work these out, and their values may change with no edit in the workbook.
_ONLY_STORED = frozenset(
    {"table", "query", "googlefinance", "importdata", "importfeed", "importhtml", "importrange", "importxml"}
)
_IN_A_NEW_LINE = {
    "pasted-value": "a new value stands where its neighbours have a formula",
    "formula-cleared": "the formula of its neighbours is missing",
    "formula-changed": "the new formula is not that of its neighbours",
}


class CellComparison:
    """`inputs` are the only constants of the old workbook that may change. None allows all."""

    def __init__(
        self, alignment: Alignment, labels: Labels, typed_text: TypedText, inputs: Container[Position] | None
    ) -> None:
        self._alignment, self._old, self._new = alignment, alignment.old, alignment.new
        self._labels, self._inputs, self._typed_text = labels, inputs, typed_text
        self.formulas = FormulaComparer(alignment)
        self.removed, self.added = RemovedLines(alignment), AddedLines(alignment, labels)
        self._differences: dict[str, dict[Position, CellDifference]] = defaultdict(dict)
        self._earlier: dict[Position, Content] = {}
        self._happened: dict[Position, str] = {}  # where the code's own words would mislead
        self._constants: dict[Position, tuple[Content, Content]] = {}  # before and after
        self._results: dict[Position, tuple[Content, Content]] = {}  # the stored values of those that differ
        self._remarks: list[Position] = []
        self.touched: set[Position] = set()  # they differ, though they are neither drift nor an input change

        for title, page in self._old.pages.items():
            for row, column in page.filled():
                self._compare((title, row, column))
        for at in self._appeared():
            self._take_in(at)
        # In a form of ours each box is an answer of its own.
        changes = changes_by_block if inputs is None else single_changes
        self.edits = [*self.removed.edits(), *self._findings(), *changes(self._constants, labels), *self.added.edits()]

    def unexplained_results(self, edited: Collection[Position]) -> Iterator[Edit]:
        """Results of a spill, a data table, a pivot table or an import that changed with no edit behind them."""
        if not self._results:
            return
        new = self._new
        unsteady = new.cells_using(SELF_CHANGING)
        if edited:
            unsteady += new.cells_using(READS_ANYWHERE | new.names.known)
        explained = new.graph.reach([*edited, *unsteady])
        left = {at: values for at, values in self._results.items() if self._source(at) not in explained}
        left = {at: values for at, values in left.items() if at not in explained}
        for block in in_neighbouring_groups(at for at in left if new.content(at) is None and self._is_of_array(at)):
            first = CellDifference("formula-cleared", block[0], spelled(left[block[0]][0]), None)
            group = [first._replace(position=at) for at in block]
            finding = finding_of(group, first, self._labels.of(block[0]), "an array formula no longer fills it")
            yield Edit(finding, Fault({at: left.pop(at)[0] for at in block}))
        yield from refreshed_results(left, self._labels)

    def _source(self, at: Position) -> Position | None:
        """The first cell that a result comes from, or came from before it was emptied."""
        was = self._alignment.to_old(at)
        shape = self._old.shape(was) if was else None
        if not (was and shape and is_result(shape) and shape.links):
            return None
        return self._alignment.to_new(shape.links[0].at(was)[:3])

    def _is_of_array(self, at: Position) -> bool:
        source = self._source(at)
        return source is not None and is_array(spelled(self._new.content(source)))

    @property
    def notes(self) -> list[str]:
        notes = list(self.removed.notes)
        if self._remarks:
            cells = some([Area.cell(*at).address() for at in sorted(self._remarks)])
            notes.append(f"New notes or workings, in {counted(len(self._remarks), 'cell')}: {cells}.")
        return notes

    def _compare(self, was: Position) -> None:
        at = self._alignment.to_new(was)
        if at is None or was in self.removed.cells:
            return
        old, new = self._old.shape(was), self._new.shape(at)
        if is_result(old):
            self._compare_result(was, at)
        elif is_result(new):  # what stood there was cleared, and a result has taken its place
            self._compare_cleared(was, at)
        elif old and new and self.formulas.is_unchanged(old, was, new, at):
            if not new.words.isdisjoint(_ONLY_STORED):
                self._compare_stored(was, at)
            elif any("[" in link.sheet for link in new.links):
                self._compare_linked_values(was, at)
        elif old and not _is_arithmetic(old):
            self._compare_formula(old, was, new, at)
        else:
            self._compare_constant(was, new, at)

    def _compare_result(self, was: Position, at: Position) -> None:
        """A result is no input and no drift, as long as its formula stands."""
        source = self._source(at)
        if source and self._has_lost_its_formula(source) and not self._new.shape(at):  # it joins that finding
            self._differs(
                "formula-cleared" if self._new.content(at) is None else "pasted-value", at, self._old.content(was)
            )
        elif self._new.content(at) is None or is_result(self._new.shape(at)):
            self._compare_stored(was, at)
        elif source and self._new.shape(source):  # it was typed where a spill no longer reaches
            self._take_in(at)
        else:
            self._differs("formula-changed" if self._new.shape(at) else "pasted-value", at, self._old.content(was))

    def _has_lost_its_formula(self, at: Position) -> bool:
        was = self._alignment.to_old(at)
        return bool(was and self._old.shape(was)) and not self._new.shape(at)

    def _compare_stored(self, was: Position, at: Position) -> None:
        before, after = self._old.stored(was), self._new.stored(at)
        if self._old.has_results and self._new.has_results and not shows(before, after):
            self._results[at] = before, after
            self.touched.add(at)

    def _compare_cleared(self, was: Position, at: Position) -> None:
        before, old = self._old.content(was), self._old.shape(was)
        if old and not _is_arithmetic(old):
            self._differs("formula-cleared", at, Written(self.formulas.expected(old, was, at)))
        else:
            self._constants[at] = before, self._new.stored(at)

    def _compare_linked_values(self, was: Position, at: Position) -> None:
        """What another file supplies is an input."""
        before, after = self._old.stored(was), self._new.stored(at)
        shape = self._new.shape(at)
        is_all_outside = shape and all("[" in link.sheet for link in shape.links)
        if is_all_outside and type(before) is type(after) is float and not same(before, after):
            self._input_change(at, before, after)

    def _compare_formula(self, old: Shape, was: Position, new: Shape | None, at: Position) -> None:
        expected, found = self.formulas.expected(old, was, at), self._new.content(at)
        if not (new and isinstance(found, Written)):
            self._differs("formula-cleared" if found is None else "pasted-value", at, Written(expected))
        elif self.formulas.only_sums_other_lines(expected, new, at):
            self.touched.add(at)
        elif not (GONE in found.text.upper() and self.removed.takes_the_blame(old, was, at)):
            code, differs = self.formulas.difference(expected, found.text, at)
            if code and is_array(expected) != is_array(found.text):
                self._differs(code, at, Written(expected))
                self._happened[at] = f"it is {'no longer' if is_array(expected) else 'now'} an array formula"
            elif code:
                self._differs(code, at, Written(expected), differs)
                if found == self._old.content(was):
                    self._happened[at] = "the formula did not follow the cells that it read, which have moved"

    def _compare_constant(self, was: Position, new: Shape | None, at: Position) -> None:
        before, after = self._old.content(was), self._new.content(at)
        if before == after or _differ_only_as_saved(before, after):
            return
        is_read = self._new.graph.is_read(at)
        if isinstance(before, str) and isinstance(after, str) and not is_read and folded(before) == folded(after):
            return
        if _is_broken(after):
            self._differs("broken-formula", at, before, self.formulas.difference("=0", spelled(after), at)[1])
        elif new and self._reads_a_result(new, at):
            self._differs("formula-changed", at, before)
            self._happened[at] = "a formula that reads results stands where a constant was"
        elif self._inputs is not None and was not in self._inputs:
            self._differs("label-changed", at, before)
            self._happened[at] = "a fixed text or number says something else"
        elif fault := self._typed_text.fault(at):
            self._differs("bad-input", at, before)
            self._happened[at] = fault
        else:
            self._input_change(at, before, after)

    def _reads_a_result(self, shape: Shape, at: Position) -> bool:
        cells = (cell for link in self._new.names.inlined(shape, at).links for cell in self._new.filled(link.at(at)))
        shapes = (self._new.shape(cell) for cell in cells if cell[0] in self._alignment.sheets_back)
        return any(each and not _is_arithmetic(each) for each in shapes)

    def _appeared(self) -> Iterator[Position]:
        """The cells that were empty, on the sheets that were there. An added row of a table counts whole."""
        for title in self._alignment.sheets_back:
            for row, column in self._new.pages[title].filled():
                was = self._alignment.to_old((title, row, column))
                if was is None or self._old.content(was) is None:
                    yield title, row, column
        yield from self.added.gaps()

    def _take_in(self, at: Position) -> None:
        content, shape = self._new.content(at), self._new.shape(at)
        is_formula = shape is not None and not _is_arithmetic(shape)
        if is_result(shape):
            self._results[at] = None, self._new.stored(at)
            self.touched.add(at)
        elif _is_broken(content) and not self.added.continues(at):
            self._differs("broken-formula", at, None, self.formulas.difference("=0", spelled(content), at)[1])
        elif fault := self._typed_text.fault(at):
            self._differs("bad-input", at, None)
            self._happened[at] = fault
        elif (at in self.added.cells or content is None) and (expected := self.added.broken_pattern(at)):
            code, differs = "formula-cleared" if content is None else "pasted-value", ""
            if isinstance(content, Written):
                code, differs = self.formulas.difference(expected, content.text, at)
            if code:
                self._differs(code, at, Written(expected), differs)
                self._happened[at] = _IN_A_NEW_LINE.get(code, "")
        elif content is None or (at in self.added.cells and (not is_formula or self.added.continues(at))):
            return  # it goes with its line
        elif is_formula and self.added.continues(at):
            self._input_change(at, None, content)
        elif is_formula and self._is_counted(at):
            self._differs("formula-changed", at, None)
            self._happened[at] = "a new formula stands among the cells that earlier formulas read"
        elif type(content) is float and self.added.broken_pattern(at) and self._is_counted(at):
            self._differs("pasted-value", at, None)
            self._happened[at] = _IN_A_NEW_LINE["pasted-value"]
        elif is_formula or (isinstance(content, str) and self.added.is_new_line(at) and not self._is_searched(at)):
            self._remarks.append(at)
            self.touched.add(at)
        else:
            self._input_change(at, None, content)

    def _earlier_readers(self, at: Position) -> Iterator[Shape]:
        for reader, shape in self._new.graph.readers(at):
            was = self._alignment.to_old(reader)
            if was and self._old.shape(was) and reader not in self._earlier:
                yield shape

    def _is_counted(self, at: Position) -> bool:
        return any(self._earlier_readers(at))

    def _is_searched(self, at: Position) -> bool:
        """Whether a text can matter here. A total passes over it."""
        return any(not shape.words <= {"sum", "average", "min", "max"} for shape in self._earlier_readers(at))

    def _input_change(self, at: Position, before: Content, after: Content) -> None:
        self._constants[at] = before, after

    def _differs(self, code: str, at: Position, earlier: Content, differs: str = "") -> None:
        self._earlier[at] = earlier
        self._differences[at[0]][at] = CellDifference(code, at, spelled(earlier), self._new.content(at), differs)

    def _findings(self) -> Iterator[Edit]:
        for title, differences in self._differences.items():
            pair = self._alignment.sheets_back.get(title)
            rows, columns = (
                _closed_up({line_of(at, axis) for at in differences}, pair and pair.lines[axis]) for axis in AXES
            )
            on_grid = {(rows[at[1]], columns[at[2]]): each for at, each in differences.items()}
            groups = group_by_cause(on_grid, has_formulas=any(self._new.shapes[title].values()))
            by_edit: dict[object, list[list[CellDifference]]] = defaultdict(list)
            for group in groups:
                by_edit[self._kind_of_edit(group[0])].append(group)
            yield from map(self._finding_in_places, by_edit.values())

    def _kind_of_edit(self, difference: CellDifference) -> object:
        """A value that is equal for cells which got the same edit, though they do not touch."""
        at, earlier, now = difference.position, self._earlier[difference.position], self._new.shape(difference.position)
        if not (now and isinstance(earlier, Written)):
            return at
        before, _, after = difference.differs.partition(" became ")
        if (before == GONE or parse_area(before, "")) and parse_area(after, ""):  # one reference, wherever it stood
            return difference.differs
        return difference.code, self._new.shape_of(earlier, at).form, now.form

    def _finding_in_places(self, groups: list[list[CellDifference]]) -> Edit:
        edit = self._finding([difference for group in groups for difference in group])
        if groups[1:] and isinstance(edit.item, Finding):
            places = (around([difference.position for difference in group]) for group in groups)
            edit.item.message += f", in {', '.join(area.local() for area in sorted(places))}"
        return edit

    def _finding(self, group: list[CellDifference]) -> Edit:
        code = code_of(group)
        first = next(difference for difference in group if difference.code == code)
        finding = finding_of(group, first, self._labels.of(first.position), self._happened.get(first.position, ""))
        finding.first_cell = FirstCell(first.position)
        if code == "bad-input":
            finding.unverified = "spreadsheet programs differ on when text counts as a number"
        elif any(GONE in difference.expected for difference in group):
            finding.unverified = "the earlier formula read cells that are gone"
        return Edit(finding, Fault({each.position: self._earlier[each.position] for each in group}))


def _is_broken(content: Content) -> bool:
    return isinstance(content, Written) and (links_out(content.text) or GONE in content.text)


def _is_arithmetic(shape: Shape) -> bool:
    """`=1.2*2` is a way to type a constant."""
    return not (shape.links or shape.words)


def _differ_only_as_saved(before: Content, after: Content) -> bool:
    if type(before) is float and type(after) is float:
        return math.isclose(before, after, rel_tol=1e-14)
    return isinstance(before, str) and isinstance(after, str) and before.splitlines() == after.splitlines()


def _closed_up(used: set[int], lines: Lines | None) -> dict[int, int]:
    """Numbers these lines so that two differ by 1 if they are neighbours now, or were before."""
    back, numbers = lines.back if lines else {}, {min(used): 0}
    for one, other in pairwise(sorted(used)):
        touch = other - one == 1 or back.get(other, -1) - back.get(one, -1) == 1
        numbers[other] = numbers[one] + (1 if touch else 2)
    return numbers
