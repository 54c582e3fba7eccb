"""Finds where each sheet, row, column and cell of the earlier copy is now, by content."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from ....formats.xlsx.addresses import Area
from ....formats.xlsx.engine import Value
from ...books.results import is_result
from ...books.shapes import AXES, COLUMNS, LAST_LINES, ROWS, ends
from ...books.version import Version
from ...compare.findings import Position
from .computed_labels import ComputedLabels
from .lines import LineContents, Lines, Token

CellContents = dict[int, dict[int, Hashable]]  # by column and row: a constant, or a formula's skeleton

_SAME_TITLE = 0.3  # what it adds to the share of content that two sheets have in common
_ENOUGH = 0.3
_MOST_MOVES = 20  # blocks of cells


class SheetPair(NamedTuple):
    old: str
    new: str
    lines: tuple[Lines, Lines]  # rows, columns


class Alignment:
    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        self._typed = _typed(old), _typed(new)
        self._labels = ComputedLabels(old), ComputedLabels(new)
        self.sheets = {title: self._aligned(title, match) for title, match in _matched_sheets(*self._typed)}
        self.sheets_back = {pair.new: pair for pair in self.sheets.values()}
        self.moved_cells: dict[Position, Position] = {}  # cut and pasted, apart from their rows and columns
        self._moved_back: dict[Position, Position] = {}
        self._find_moved_cells()

    def _aligned(self, title: str, match: str) -> SheetPair:
        """Columns are long, so they can be told apart before the rows are matched."""

        def matched(axis: int, across: Lines | None) -> Lines:
            old_keys = {line: line for line in across.to} if across else None
            return Lines(
                _contents(self.old, title, self._typed[0][title], self._labels[0].on(title), axis, old_keys),
                _contents(
                    self.new,
                    match,
                    self._typed[1][match],
                    self._labels[1].on(match),
                    axis,
                    across.back if across else None,
                ),
            )

        columns = matched(COLUMNS, None)
        rows = matched(ROWS, columns)
        if columns.added or columns.removed:
            columns = matched(COLUMNS, rows)
        return SheetPair(title, match, (rows, columns))

    def to_new(self, position: Position) -> Position | None:
        if position in self.moved_cells:
            return self.moved_cells[position]
        if not (pair := self.sheets.get(position[0])):
            return None
        row, column = pair.lines[ROWS].to.get(position[1]), pair.lines[COLUMNS].to.get(position[2])
        return (pair.new, row, column) if row and column else None

    def to_old(self, position: Position) -> Position | None:
        if position in self._moved_back:
            return self._moved_back[position]
        if not (pair := self.sheets_back.get(position[0])):
            return None
        row, column = pair.lines[ROWS].back.get(position[1]), pair.lines[COLUMNS].back.get(position[2])
        return (pair.old, row, column) if row and column and (pair.old, row, column) not in self.moved_cells else None

    def was_number(self, position: Position) -> bool:
        was = self.to_old(position)
        return was is not None and type(self.old.content(was)) is float

    def stored_before(self, position: Position) -> Value:
        was = self.to_old(position)
        return was and self.old.stored(was)

    def place(self, area: Area) -> Area | None:
        """Where an old reference should point now. None if its cells were deleted."""
        if moved := self.moved_area(area):
            return moved
        if not (pair := self.sheets.get(area.sheet)):
            return None if area.sheet in self.old.pages else area
        rows, columns = (
            span if (span := ends(area, axis)) == (1, LAST_LINES[axis]) else pair.lines[axis].place_span(*span)
            for axis in AXES
        )
        if not (rows and columns):
            return None
        return Area(pair.new, rows[0], columns[0], min(rows[1], LAST_LINES[ROWS]), min(columns[1], LAST_LINES[COLUMNS]))

    def moved_area(self, area: Area) -> Area | None:
        if (first := self.moved_cells.get(area[:3])) and (last := self.moved_cells.get((area.sheet, *area[3:]))):
            return Area(*first, *last[1:])
        return None

    def _find_moved_cells(self) -> None:
        """Cells that left one place empty and appeared in another. The same shift for several is one block."""
        left = dict(self._unmatched(0))
        came = dict(self._unmatched(1)) if left else {}
        counts, places = Counter(left.values()) + Counter(came.values()), {what: at for at, what in came.items()}
        shifts = Counter(
            (at[0], there[0], there[1] - at[1], there[2] - at[2])
            for at, what in left.items()
            if counts[what] == 2 and (there := places.get(what))
        )
        for (title, to_title, down, along), _ in shifts.most_common(_MOST_MOVES):
            for at in [at for at in left if at[0] == title]:
                there, vacated = (to_title, at[1] + down, at[2] + along), self.to_new(at)
                # If formulas still read the empty cell, nothing was cut: one value was cleared and another typed.
                if there in came and came[there] == left[at] and not (vacated and self.new.graph.is_read(vacated)):
                    self.moved_cells[at], self._moved_back[there] = there, at
                    del left[at], came[there]

    def _unmatched(self, side: int) -> Iterator[tuple[Position, Hashable]]:
        """The cells of one side that are empty on the other. A row that is gone whole was deleted, not cut."""
        for title, columns in self._typed[side].items():
            pair = (self.sheets_back if side else self.sheets).get(title)
            rows: Mapping[int, int] = {}
            across: Mapping[int, int] = {}
            others: CellContents = {}
            if pair:
                rows, across = (lines.back if side else lines.to for lines in pair.lines)
                others = self._typed[1 - side][pair.old if side else pair.new]
            for column, cells in columns.items():
                other = others.get(across.get(column, 0), {})
                for row, what in cells.items():
                    if rows.get(row) not in other and (side or (row in rows and column in across)):
                        yield (title, row, column), what


def _typed(version: Version) -> dict[str, CellContents]:
    """Numbers have 15 digits, as some programs save no more."""
    sheets: dict[str, CellContents] = {}
    for title, page in version.pages.items():
        sheets[title] = columns = {}
        for column in sorted({*page.values, *page.formulas}):
            shapes = version.shapes[title].get(column, {})
            cells: dict[int, Hashable] = {row: shape.skeleton for row, shape in shapes.items()}
            for row in page.values[column].keys() - shapes.keys():
                value = page.values[column][row]
                cells[row] = float(f"{value:.15g}") if type(value) is float else value
            if cells:
                columns[column] = cells
    return sheets


def _matched_sheets(old: Mapping[str, CellContents], new: Mapping[str, CellContents]) -> Iterator[tuple[str, str]]:
    held, held_now = (
        {title: set().union(*(cells.values() for cells in columns.values())) for title, columns in side.items()}
        for side in (old, new)
    )
    for title in [title for title in held if held[title] == held_now.get(title)]:
        del held[title], held_now[title]
        yield title, title
    scores = []
    for number, (title, one) in enumerate(held.items()):
        for number_now, (match, other) in enumerate(held_now.items()):
            share = 2 * len(one & other) / (len(one) + len(other) or 1)
            if title == match:
                share += _SAME_TITLE
            scores.append((-share, abs(number - number_now), title, match))
    for score, _, title, match in sorted(scores):
        if -score >= _ENOUGH and title in held and match in held_now:
            del held[title], held_now[match]
            yield title, match


def _contents(
    version: Version,
    title: str,
    typed: CellContents,
    labels: Mapping[tuple[int, int], str],
    axis: int,
    keys: Mapping[int, int] | None,
) -> LineContents:
    """`keys` numbers the lines that cross these, alike in both workbooks. Without it, only the contents count."""
    lines: dict[int, list[Token]] = defaultdict(list)
    for column, cells in typed.items():
        if axis == COLUMNS:
            crossing = cells.items()
            lines[column] = [(keys and keys[row], what) for row, what in crossing if not keys or row in keys]
            continue
        key = keys.get(column) if keys else None
        for row, what in cells.items():
            lines[row] += [(key, what)] if key or not keys else ()
    for (row, column), text in labels.items():
        line, across = (column, row) if axis else (row, column)
        if not keys or across in keys:
            lines[line].append((("computed", keys[across] if keys else None), text))
    tokens = {line: frozenset(held) for line, held in lines.items()}

    def details(line: int) -> frozenset[Token]:
        found = set(tokens[line])
        cells = ((row, line) for row in typed[line]) if axis else ((line, at) for at in typed if line in typed[at])
        for row, column in cells:
            across = row if axis else column
            key, value = keys.get(across) if keys else None, version.stored((title, row, column))
            if key or not keys:
                found.add((key, str if isinstance(value, str) else float))
                if value is not None and not is_result(version.shape((title, row, column))):  # a spill has no rows
                    found.add((key, float(f"{value:.10g}") if type(value) is float else value))
        return frozenset(found)

    return LineContents(tokens, details)
