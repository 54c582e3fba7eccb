"""Which cells read which. It is kept by runs of formulas, so neither a long fill nor a long range makes it large."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..compare.findings import Position
from .shapes import COLUMNS, ROWS, Shape, Span

_BITS_A_LEVEL = 3


class Run(NamedTuple):
    """Formulas of one shape, one below the other."""

    sheet: str
    column: int
    top: int
    bottom: int
    shape: Shape

    @property
    def start(self) -> Position:
        return self.sheet, self.top, self.column

    def cells(self) -> Iterator[Position]:
        return ((self.sheet, row, self.column) for row in range(self.top, self.bottom + 1))


class _RangeRead(NamedTuple):
    """One reference of a run, and all the rows that it reads."""

    top: int
    bottom: int
    rows: Span
    run: Run

    def readers_of(self, row: int) -> tuple[int, int]:
        """The first and the last row of the run that read this row."""
        first, last, first_fixed, last_fixed = self.rows
        top, bottom = self.run.top, self.run.bottom
        if not (first_fixed or last_fixed):
            return max(top, row - max(first, last)), min(bottom, row - min(first, last))
        fixed, step = (first, last) if first_fixed else (last, first)
        if (first_fixed and last_fixed) or row == fixed:
            return top, bottom
        return (max(top, row - step), bottom) if row > fixed else (top, min(bottom, row - step))


class Graph:
    def __init__(self, widths: Mapping[str, int]) -> None:
        """`widths` holds the last column in use on each sheet."""
        self._widths = widths
        # By sheet and column, then by the size of a block of rows, then by block. A reading is in at most two blocks.
        self._readings: dict[tuple[str, int], dict[int, dict[int, list[_RangeRead]]]] = defaultdict(dict)

    def add(self, run: Run) -> None:
        """Its shape has no defined names."""
        for link in run.shape.links:
            sheet, rows, (left, right) = link.sheet or run.sheet, link.spans[ROWS], link.spans[COLUMNS].at(run.column)
            reading = _RangeRead(rows.at(run.top)[0], rows.at(run.bottom)[1], rows, run)
            bits = -(-(reading.bottom - reading.top).bit_length() // _BITS_A_LEVEL) * _BITS_A_LEVEL
            for column in range(left, max(left, min(right, self._widths.get(sheet, 0) + 1)) + 1):
                blocks = self._readings[sheet, column].setdefault(bits, {})
                for block in {reading.top >> bits, reading.bottom >> bits}:
                    blocks.setdefault(block, []).append(reading)

    def _readings_of(self, position: Position) -> Iterator[_RangeRead]:
        sheet, row, column = position
        for bits, blocks in self._readings.get((sheet, column), {}).items():
            for reading in blocks.get(row >> bits, ()):
                if reading.top <= row <= reading.bottom:
                    yield reading

    def is_read(self, position: Position) -> bool:
        return any(self._readings_of(position))

    def readers(self, position: Position) -> Iterator[tuple[Position, Shape]]:
        for reading in self._readings_of(position):
            first, last = reading.readers_of(position[1])
            run = reading.run
            yield from (((run.sheet, row, run.column), run.shape) for row in range(first, last + 1))

    def downstream(self, cells: Iterable[Position]) -> set[Position]:
        """All the formulas that read these cells, directly or not."""
        found: set[Position] = set()
        taken: dict[int, tuple[int, int]] = {}  # for each reading, rows of its run that are already found
        edge = list(cells)
        while edge:
            position = edge.pop()
            for reading in self._readings_of(position):
                first, last = reading.readers_of(position[1])
                rows: Iterable[int] = range(first, last + 1)
                if first < last:
                    top, bottom = taken.get(id(reading), (0, -1))
                    if first <= bottom and top <= last:
                        rows = (*range(first, top), *range(bottom + 1, last + 1))
                        first, last = min(first, top), max(last, bottom)
                    taken[id(reading)] = first, last
                sheet, column = reading.run[:2]
                for row in rows:
                    if (reader := (sheet, row, column)) not in found:
                        found.add(reader)
                        edge.append(reader)
        return found

    def reach(self, cells: Iterable[Position]) -> set[Position]:
        """These cells, and all that is downstream."""
        start = set(cells)
        return start | self.downstream(start)

    def roots(self, cells: set[Position]) -> list[Position]:
        """Those of the cells that are not downstream of another. In a cycle all are, so its first stands for it."""
        roots = cells - self.downstream(cells)
        reached = self.reach(roots)
        for cell in sorted(cells - reached):
            if cell not in reached:
                below = self.downstream([cell])
                roots = roots - below | {cell}
                reached |= below
        return sorted(roots)

    def unread(self, runs: Iterable[Run]) -> Iterator[Position]:
        for run in runs:
            row = run.top
            while row <= run.bottom:
                reading = next(self._readings_of((run.sheet, row, run.column)), None)
                if reading is None:
                    yield run.sheet, row, run.column
                row = reading.bottom + 1 if reading else row + 1
