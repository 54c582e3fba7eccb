"""Sheets, rows and columns that are gone. One of many like it is an input change; logic of its own is drift."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...formats.xlsx.addresses import Area
from ..align.by_content.alignment import Alignment, SheetPair
from ..books.labels import Labels
from ..books.shapes import AXES, LINE_WORDS, Shape, ends, line_of, stretches, with_ends
from ..compare.findings import (
    CANNOT_PUT_BACK,
    CellChange,
    Edit,
    Fault,
    Finding,
    InputChange,
    Label,
    Position,
    and_more,
    around,
)
from ..compare.values import spelled
from .following import is_in_fill, is_read_by_position, own_cells


@dataclass
class _Deletion:
    """A sheet, or lines next to each other."""

    sheet: str
    axis: int | None  # None for a whole sheet
    lines: dict[int, list[Position]]  # with their old cells
    broken: list[Position] = field(default_factory=list)  # formulas that read it, and now hold #REF!


class RemovedLines:
    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._old, self._labels = alignment, alignment.old, Labels(alignment.old)
        self._deletions: list[_Deletion] = []
        self._cleared: list[Edit] = []
        self.cells: set[Position] = set()  # the old cells of the lines that were cleared whole
        self.notes: list[str] = []
        for title, page in self._old.pages.items():
            if pair := alignment.sheets.get(title):
                for axis in AXES:
                    self._sort_out(pair, axis)
            else:
                self._deletions.append(_Deletion(title, None, {0: [(title, *cell) for cell in page.filled()]}))
        self._by_line = {(each.sheet, each.axis, line): each for each in self._deletions for line in each.lines}

    def _sort_out(self, pair: SheetPair, axis: int) -> None:
        lines = pair.lines[axis]
        held = {line: cells for line in sorted(lines.removed) if (cells := own_cells(self._old, pair.old, axis, line))}
        for run in stretches([line for line in held if line not in lines.to]):
            self._deletions.append(_Deletion(pair.old, axis, {line: held[line] for line in run}))
        for run in stretches([line for line in held if line in lines.to and self._is_one_of_many(held[line], axis)]):
            cells = [was for line in run for was in held[line]]
            places = list(filter(None, map(self._alignment.to_new, cells)))
            change = self._removal([held[line] for line in run], axis, around(places))
            self._cleared.append(Edit(change, Fault(dict.fromkeys(places)), cells))
            self.cells.update(cells)

    def _is_one_of_many(self, cells: list[Position], axis: int) -> bool:
        """Whether a line had constants, and only its neighbours' formulas, and nothing needs it by itself."""
        formulas = [was for was in cells if self._old.shape(was)]
        return 0 < len(formulas) < len(cells) and not self._logic_in(cells, axis) and not self._is_needed(cells, axis)

    def _logic_in(self, cells: list[Position], axis: int | None) -> list[Position]:
        """The formulas that no neighbouring line repeats."""
        return [was for was in cells if self._old.shape(was) and (axis is None or not is_in_fill(self._old, was, axis))]

    def _is_needed(self, cells: list[Position], axis: int) -> bool:
        """Whether a formula of another line reads one of these cells by itself."""
        return any(
            Area.cell(*was) in (link.at(reader) for link in shape.links)
            for was in cells
            for reader, shape in self._old.graph.readers(was)
            if (reader[0], line_of(reader, axis)) != (was[0], line_of(was, axis))
        )

    def takes_the_blame(self, shape: Shape, was: Position, at: Position) -> bool:
        """Whether a deletion broke this formula. If so, the deletion's finding takes it in."""
        for area in (link.at(was) for link in shape.links if self._alignment.place(link.at(was)) is None):
            keys = (area.sheet, None, 0), *((area.sheet, axis, ends(area, axis)[0]) for axis in AXES)
            if deletion := next(filter(None, map(self._by_line.get, keys)), None):
                deletion.broken.append(at)
                return True
        return False

    def edits(self) -> Iterator[Edit]:
        yield from self._cleared
        for deletion in self._deletions:
            cells = [was for line in deletion.lines.values() for was in line if was not in self._alignment.moved_cells]
            if (logic := self._logic_in(cells, deletion.axis)) or deletion.broken:
                yield self._finding(deletion, cells, logic)
            elif deletion.axis is None or not any(self._counts(was) for was in cells):
                self.notes.append(f"Deleted, with no formula that depends on it: {self._words(deletion)}.")
            else:
                removed = () if is_read_by_position(self._old, cells, deletion.axis) else cells
                change = self._removal(list(deletion.lines.values()), deletion.axis, None)
                yield Edit(change, self._readers(cells), removed)

    def _counts(self, was: Position) -> bool:
        return not isinstance(self._old.content(was), str) or any(
            not shape.words <= {"sum"} for _, shape in self._old.graph.readers(was)
        )

    def _readers(self, cells: list[Position]) -> Fault:
        """The formulas that read these old cells, as they are now. The effect starts from them."""
        readers = {reader for was in cells for reader, _ in self._old.graph.readers(was)}
        return Fault({at: self._alignment.new.content(at) for at in filter(None, map(self._alignment.to_new, readers))})

    def _label(self, cells: list[Position], axis: int) -> str:
        words = self._labels.heading(cells[-1]) if axis else self._labels.row_label(cells[-1])
        return words or spelled(self._old.content(cells[0]))

    def _removal(self, lines: list[list[Position]], axis: int, area: Area | None) -> InputChange[CellChange]:
        label = Label(f"{LINE_WORDS[axis]} removed", lines[0][0][0])
        which = self._label(lines[0], axis) + and_more(lines, LINE_WORDS[axis])
        return InputChange(CellChange("removed", label, which, None), area, unverified=CANNOT_PUT_BACK)

    def _words(self, deletion: _Deletion) -> str:
        if deletion.axis is None:
            return f"the sheet {deletion.sheet}"
        word, first = LINE_WORDS[deletion.axis], next(iter(deletion.lines.values()))
        return f"the {word} {self._label(first, deletion.axis)}{and_more(deletion.lines, word)} of {deletion.sheet}"

    def _finding(self, deletion: _Deletion, cells: list[Position], logic: list[Position]) -> Edit:
        area, broken = None, sorted(deletion.broken)
        if broken:
            area = Area.cell(*broken[0])
        elif deletion.axis is not None:
            pair, axis = self._alignment.sheets[deletion.sheet], deletion.axis
            line, across = pair.lines[axis].near(min(deletion.lines)), line_of(logic[0], 1 - axis)
            across = pair.lines[1 - axis].place(across) or pair.lines[1 - axis].near(across)
            area = with_ends(Area.cell(pair.new, across, across), axis, line, line)
        message = f"Deleted: {self._words(deletion)}"
        if broken:
            message += f". {Area.cell(*broken[0]).address()}{and_more(broken, 'formula')} read it, and now cannot"
        expected = self._old.content(logic[0]) if logic else None
        finding = Finding(
            "formula-cleared" if logic else "broken-formula",
            area,
            message,
            expected=spelled(expected),
            deleted=not broken,
            unverified=CANNOT_PUT_BACK,
        )
        return Edit(finding, self._readers(cells))
