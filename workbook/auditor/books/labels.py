"""Names a cell as its author did: by a defined name, or by the labels of its row and its column."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

from ...formats.xlsx.addresses import Area, parse_area
from ..compare.findings import Label, Position
from ..compare.values import folded, spelled
from .shapes import ROWS
from .version import Version

_LONGEST = 60
_YEARS = range(1900, 2200)


class Labels:
    def __init__(self, version: Version, is_mistyped: Callable[[Position], bool] = lambda at: False) -> None:
        """`is_mistyped` tells text that stands in a number's place, which is no label."""
        self._version, self._is_mistyped = version, is_mistyped
        self._names = {
            area: version.name_spellings[name]
            for (_, name), definition in version.names.definitions.items()
            if (area := parse_area(definition, "")) and name in version.name_spellings
        }
        self._headings, self._columns = cache(self._headings_in), cache(self._columns_of)

    def of(self, position: Position) -> Label:
        if name := self._names.get(Area.cell(*position)):
            return Label(name, "")
        heading, row = self.heading(position), self.row_label(position)
        if heading and not self._is_below_a_table(position):
            return Label(heading, row)
        return Label(row or Area.cell(*position).address(), "")

    def _is_below_a_table(self, position: Position) -> bool:
        """Whether the row is only a label and its value, so that the heading of a wider table above is not its own."""
        sheet, row, column = position
        label, headings = (sheet, row, column - 1), self._headings(sheet, column)
        beside_heading = self._version.content((sheet, headings[bisect_left(headings, row) - 1], column + 1))
        if beside_heading is None or not _is_words(self._version.content(label)):
            return False
        return all(cell in (label, position) for cell in self._version.line(sheet, ROWS, row))

    def row_label(self, position: Position) -> str:
        """The first of the nearest texts to the left. Typed text goes before calculated text, then a row's number."""
        sheet, row, column = position
        version, columns = self._version, self._columns(sheet)
        left = [(sheet, row, at) for at in reversed(columns[: bisect_left(columns, column)])]
        for read in (version.content, version.stored):
            label = None
            for cell in left:
                if _is_words(text := read(cell)) and not self._is_mistyped(cell):
                    label = text
                elif label and not isinstance(version.stored(cell), str):
                    break
            if label:
                return _clipped(str(label))
        first = version.stored(left[-1]) if left else None
        if type(first) is float and first.is_integer() and (heading := self.heading(left[-1])):
            return f"{heading} {spelled(first)}"
        return ""

    def heading(self, position: Position) -> str:
        rows = self._headings(position[0], position[2])
        at = bisect_left(rows, position[1])
        return _clipped(spelled(self._version.stored((position[0], rows[at - 1], position[2])))) if at else ""

    def _columns_of(self, sheet: str) -> list[int]:
        return sorted(self._version.pages[sheet].values)

    def _headings_in(self, sheet: str, column: int) -> list[int]:
        """The rows of words or years that start a stretch of filled cells, or stand typed above numbers or formulas."""
        version, rows = self._version, list[int]()
        for row, value in sorted(version.pages[sheet].values.get(column, {}).items()):
            is_year = type(value) is float and value.is_integer() and int(value) in _YEARS
            if not (is_year or (_is_words(value) and not self._is_mistyped((sheet, row, column)))):
                continue
            above, below = (version.content((sheet, row + step, column)) for step in (-1, 1))
            is_typed = version.shape((sheet, row, column)) is None
            if above is None:
                is_heading = below is not None or (is_typed and not rows and column > 1)
            else:  # the last line of a heading of several
                is_heading = is_typed and not is_year and row - 1 in rows[-1:] and not isinstance(below, str | None)
            if is_heading:
                rows.append(row)
        return rows


def _is_words(content: object) -> bool:
    return isinstance(content, str) and any(map(str.isalpha, content))


def _clipped(text: str) -> str:
    text = folded(text.strip().partition("\n")[0]).rstrip(":")
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
