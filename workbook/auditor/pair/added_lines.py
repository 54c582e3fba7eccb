"""Rows and columns added to a table: whether they continue its formulas, and whether its totals count them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from ...formats.numbers import some
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ..align.by_content.alignment import Alignment
from ..books.labels import Labels
from ..books.shapes import AXES, LINE_WORDS, Shape, ends, line_of, on_line, shape_of, stretches, with_ends
from ..compare.findings import (
    BY_POSITION,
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
from .following import is_in_fill, is_plain_sum, is_read_by_position, own_cells

_ALIKE = 0.6  # the share of a neighbour's cells that a new line of the same table has too
_MOST_BLANKS = 2  # between the end of a range and a line that it should take in


class Line(NamedTuple):
    sheet: str
    axis: int
    number: int


class AddedLines:
    def __init__(self, alignment: Alignment, labels: Labels) -> None:
        self._alignment, self._new, self._labels = alignment, alignment.new, labels
        self._cells_of = cache(lambda line: own_cells(self._new, *line))
        self._models: dict[Line, int] = {}  # each added line of a table, and the neighbour that it is most like
        for title, pair in alignment.sheets_back.items():
            for line in (Line(title, axis, number) for axis in AXES for number in sorted(pair.lines[axis].added)):
                shares = [(self._likeness(line, other), other) for other in self._neighbours(line)]
                if shares and max(shares)[0] >= _ALIKE:
                    self._models[line] = max(shares)[1]
        self.cells = {at for line in self._models for at in self._cells_of(line)}

    def _neighbours(self, line: Line) -> list[int]:
        return self._alignment.sheets_back[line.sheet].lines[line.axis].neighbours(line.number)

    def _kind(self, at: Position) -> object:
        return shape.skeleton if (shape := self._new.shape(at)) else type(self._new.stored(at))

    def _likeness(self, line: Line, other: int) -> float:
        cells = self._cells_of(line._replace(number=other))
        alike = [at for at in cells if self._kind(at) == self._kind(on_line(at, line.axis, line.number))]
        is_heading = len(alike) < 2 and all(self._kind(at) is str for at in alike)
        is_moved = any(self._alignment.to_old(at) in self._alignment.moved_cells for at in self._cells_of(line))
        return 0 if is_heading or is_moved or not self._cells_of(line) else len(alike) / len(cells)

    def _new_lines(self, at: Position) -> Iterator[Line]:
        lines = self._alignment.sheets_back[at[0]].lines
        return (Line(at[0], axis, line_of(at, axis)) for axis in AXES if line_of(at, axis) in lines[axis].added)

    def is_new_line(self, at: Position) -> bool:
        return any(self._new_lines(at))

    def gaps(self) -> Iterator[Position]:
        """The empty cells of added lines, where the neighbour has a formula that counts for something."""
        for line, model in self._models.items():
            for cell in self._cells_of(line._replace(number=model)):
                at = on_line(cell, line.axis, line.number)
                if self._new.shape(cell) and self._new.content(at) is None and self._new.graph.is_read(cell):
                    yield at

    def continues(self, at: Position) -> bool:
        """Whether the cell's formula is that of a neighbour which was there before, filled."""
        lines, shape = self._alignment.sheets_back[at[0]].lines, self._new.shape(at)
        for axis in AXES:
            line = line_of(at, axis)
            for cell in (on_line(at, axis, each) for each in {line - 1, line + 1, *lines[axis].neighbours(line)}):
                was, other = self._alignment.to_old(cell), self._new.shape(cell)
                if shape and other and was and self._alignment.old.shape(was) and self._fills(shape, at, other, axis):
                    return True
        return False

    def _fills(self, shape: Shape, at: Position, other: Shape, axis: int) -> bool:
        """Each reference is as the neighbour's, or reads a line that was added to another sheet."""
        if shape.skeleton != other.skeleton:
            return False
        for link, model in zip(shape.links, other.links, strict=True):
            is_across = link.sheet == model.sheet != "" and link.spans[1 - axis] == model.spans[1 - axis]
            if link != model and not (is_across and Line(link.sheet, axis, ends(link.at(at), axis)[1]) in self._models):
                return False
        return True

    def broken_pattern(self, at: Position) -> str:
        """The formula that a cell of a new line should continue, if it does not."""
        for line in () if self.continues(at) else self._new_lines(at):
            for number in [self._models[line]] if line in self._models else self._neighbours(line):
                cell = on_line(at, line.axis, number)
                was, shape = self._alignment.to_old(cell), self._new.shape(cell)
                fits = shape and all(min(link.at(at)[1:]) > 0 for link in shape.links)
                if was and shape and fits and is_in_fill(self._alignment.old, was, line.axis):
                    return shape.text(*at[1:])
        return ""

    def edits(self) -> Iterator[Edit]:
        """One for each block of lines."""
        for (sheet, axis), lines in groupby(self._models, lambda line: line[:2]):
            for numbers in stretches([line.number for line in lines]):
                cells = [at for number in numbers for at in self._cells_of(Line(sheet, axis, number))]
                which = self._label(Line(sheet, axis, numbers[0])) + and_more(numbers, LINE_WORDS[axis])
                change = InputChange(
                    CellChange("added", Label(f"{LINE_WORDS[axis]} added"), None, which), around(cells)
                )
                if is_read_by_position(self._new, cells, axis):
                    change.unverified = BY_POSITION
                yield Edit(change, Fault(dict.fromkeys(cells)))

    def _label(self, line: Line) -> str:
        last = self._cells_of(line)[-1]
        return (self._labels.heading(last) if line.axis else self._labels.row_label(last)) or around([last]).local()

    def not_counted(self, changed: set[Position]) -> Iterator[Edit]:
        """One finding for each added line that totals or names stop short of. `changed` cells have their own."""
        faults: dict[Line, Fault] = defaultdict(Fault)
        for run in self._new.runs if self._models else ():
            if is_plain_sum(run.shape) or any(_is_range(link.at(run.start)) for link in run.shape.links):
                for at in (at for at in run.cells() if at not in changed):
                    if missed := self._widened(run.shape, at):
                        faults[missed[0]].cells[at] = Written(missed[1])
        for key, definition in self._new.names.definitions.items() if self._models else ():
            if missed := self._widened(shape_of(definition, ("", 1, 1), self._new.titles), ("", 1, 1)):
                faults[missed[0]].names[key] = missed[1]
        for line, fault in faults.items():
            readers = [self._new.name_spellings[name] for _, name in fault.names]
            readers += [f"{self._labels.of(at)} ({Area.cell(*at).address()})" for at in list(fault.cells)[:2]]
            more = and_more(list(fault.cells)[1:], "cell")
            label, area = self._label(line), around(self._cells_of(line))
            message = f"The new {LINE_WORDS[line.axis]} {label} is left out of {some(readers)}{more}"
            finding = Finding("row-not-counted", area, message, subject=label)
            for at, content in list(fault.cells.items())[:1]:
                finding.expected, finding.found = spelled(content), spelled(self._new.content(at))
            yield Edit(finding, fault)

    def _widened(self, shape: Shape, at: Position) -> tuple[Line, str] | None:
        """The first added line that a formula misses, and the formula as it would take in all such lines."""
        areas, missed = [link.at(at) for link in shape.links], []
        for axis in AXES:
            if is_plain_sum(shape) and (terms := self._missed_terms(areas, at, axis)):
                added = "".join(f"+{shape.links[0].spelled(Area.cell(*term), at[0])}" for term in terms)
                return Line(terms[0][0], axis, line_of(terms[0], axis)), shape.text(*at[1:]) + added
            for number, link in enumerate(shape.links):
                area, (first, last) = areas[number], ends(areas[number], axis)
                if first < last and (link.spans[axis].is_fixed or not (at[0] and is_in_fill(self._new, at, axis))):
                    lines = [line for step in (-1, 1) for line in self._beyond(area, axis, step, at)]
                    areas[number] = with_ends(area, axis, min(first, *lines, last), max(first, *lines, last))
                    missed += [Line(area.sheet, axis, line) for line in lines]
        return (min(missed), shape.with_areas(areas, at[0])) if missed else None

    def _missed_terms(self, areas: list[Area], at: Position, axis: int) -> list[Position]:
        """`=B2+B3+B4` is a total of a range too, if it leaves none of the earlier lines out."""
        whole = around([area[:3] for area in areas])
        (first, last), across = ends(whole, axis), ends(whole, 1 - axis)
        if across[0] != across[1] or any(area.sheet != whole.sheet or _is_range(area) for area in areas):
            return []
        if at[0] and is_in_fill(self._new, at, axis):
            return []
        inner = [cell for cell in self._new.filled(whole) if Area.cell(*cell) not in areas]
        if first == last or not all(Line(cell[0], axis, line_of(cell, axis)) in self._models for cell in inner):
            return []
        beyond = (line for step in (-1, 1) for line in self._beyond(whole, axis, step, at))
        return inner + [on_line(whole[:3], axis, line) for line in beyond]

    def _beyond(self, area: Area, axis: int, step: int, reader: Position) -> Iterator[int]:
        """The added lines that go on from one end of a range."""
        edge, blanks = ends(area, axis)[step > 0], 0
        pair, line = self._alignment.sheets_back.get(area.sheet), edge + step
        while pair and blanks <= _MOST_BLANKS and (area.sheet, line) != (reader[0], line_of(reader, axis)):
            if Line(area.sheet, axis, line) in self._models:
                cells = list(self._new.filled(with_ends(area, axis, line, line)))
                alike = [at for at in cells if self._is_like(at, on_line(at, axis, edge))]
                if not alike or self._has_its_own_total(alike[-1], area, axis, reader):
                    return
                yield line
            elif line in pair.lines[axis].back and line not in pair.lines[axis].added:
                return
            else:
                blanks += 1
            line += step

    def _is_like(self, at: Position, other: Position) -> bool:
        shown = (type(self._new.stored(cell)) for cell in (at, other) if self._new.content(cell) is not None)
        return self._kind(at) == self._kind(other) or list(shown) == [float, float]

    def _has_its_own_total(self, at: Position, area: Area, axis: int, reader: Position) -> bool:
        """Whether the line belongs to the next section, or the same formula reads it by another reference."""
        first, last = ends(area, axis)
        for other, shape in self._new.graph.readers(at):
            for read in (link.at(other) for link in shape.links):
                start, end = ends(read, axis)
                takes_it_in = read.sheet == area.sheet and start <= line_of(at, axis) <= end
                if takes_it_in and (end < first or start > last) and (start < end or other == reader):
                    return True
        return False


def _is_range(area: Area) -> bool:
    return area[1:3] != area[3:]
