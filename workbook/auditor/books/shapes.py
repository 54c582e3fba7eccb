"""A formula apart from its place, so that all the cells of a fill share one object and are examined once."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...formats.xlsx.addresses import GONE, LAST_COLUMN, LAST_ROW, Area, column_number, letters, quoted
from ..compare.findings import Position

ROWS, COLUMNS = AXES = 0, 1
LINE_WORDS = "row", "column"
LAST_LINES = LAST_ROW, LAST_COLUMN
STRING = r'"(?:[^"]|"")*"'
SHEET = r"'(?:[^']|'')+'|(?:\[[^\]]*\])?[\w.]+"
HOLE = "\0"  # stands for a reference in a skeleton

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?\d{1,7}"
_REFERENCE = re.compile(
    rf"{STRING}|(?<![\w.$!#\]])(?:(?P<sheet>{SHEET})!)?"
    rf"(?:({_COLUMN})({_ROW})(?::(?:(?P=sheet)!)?({_COLUMN})({_ROW}))?|({_COLUMN}):({_COLUMN})|({_ROW}):({_ROW}))"
    r"(?![\w.(!\[])|'(?:[^']|'')*'|\[[^\]]*\]"
)
_SPELLING = re.compile(rf"({STRING})|_xl(?:fn|ws)\.|(?<!\0)\s+|\s+(?!\0)|([a-z])")
_WORD = re.compile(r"[^\W\d][\w.]*|\\[\w.]+")


class Span(NamedTuple):
    """The rows, or the columns, of a reference. An end that is not fixed counts from the formula's own line."""

    first: int
    last: int
    first_fixed: bool
    last_fixed: bool

    def at(self, line: int) -> tuple[int, int]:
        first = self.first if self.first_fixed else self.first + line
        last = self.last if self.last_fixed else self.last + line
        return (first, last) if first <= last else (last, first)

    @property
    def is_fixed(self) -> bool:
        return self.first_fixed and self.last_fixed


OWN_LINE = Span(0, 0, False, False)
_WHOLE = tuple(Span(1, last, True, True) for last in LAST_LINES)


class Link(NamedTuple):
    """One reference of a formula."""

    sheet: str  # empty for the formula's own
    spans: tuple[Span, Span]

    def at(self, position: Position) -> Area:
        (top, bottom), (left, right) = self.spans[ROWS].at(position[1]), self.spans[COLUMNS].at(position[2])
        return Area(self.sheet or position[0], top, left, bottom, right)

    def spelled(self, area: Area | None, own_sheet: str) -> str:
        """Other cells, with this reference's dollar signs."""
        if area is None:
            return GONE
        rows, columns = (
            span._replace(first=first, last=last)
            for span, (first, last) in zip(self.spans, (ends(area, ROWS), ends(area, COLUMNS)), strict=True)
        )
        template, slots = _template(Link("" if area.sheet == own_sheet else area.sheet, (rows, columns)))
        return template.format(*(letters(line) if axis else line for axis, line in slots))


class Shape:
    """The text between a formula's references, and the references."""

    def __init__(self, pieces: tuple[str, ...], links: tuple[Link, ...]) -> None:
        self.pieces, self.links = pieces, links
        self.skeleton, self.words = _skeleton(pieces)
        self.form = self.skeleton, links  # equal for the cells of one fill
        templates = [_template(link) for link in links]
        self._template = _woven([_escaped(piece) for piece in pieces], [text for text, _ in templates])
        self._slots = [slot for _, slots in templates for slot in slots]

    def text(self, row: int, column: int) -> str:
        return self._template.format(*[letters(column + step) if axis else row + step for axis, step in self._slots])

    def with_areas(self, areas: Sequence[Area | None], sheet: str, pieces: Sequence[str] = ()) -> str:
        """The formula with other cells in place of its references."""
        references = [link.spelled(area, sheet) for link, area in zip(self.links, areas, strict=True)]
        return _woven(pieces or self.pieces, references)


_shape = lru_cache(maxsize=50_000)(Shape)


def shape_of(text: str, position: Position, titles: Mapping[str, str]) -> Shape:
    """`titles` gives each sheet's title by its lower case."""
    own, row, column = position
    pieces, links, start = [], [], 0
    for found in _REFERENCE.finditer(text):
        sheet, left, top, right, bottom, first_column, last_column, first_row, last_row = found.groups()
        if not (left or first_column or first_row):
            continue
        rows = _span(top or first_row, bottom or last_row, row, ROWS)
        columns = _span(left or first_column, right or last_column, column, COLUMNS)
        if columns.at(column)[1] > LAST_COLUMN or not rows.at(row)[0]:  # a name, such as `YTD2` or `A0`
            continue
        title = unquoted(sheet or own)
        title = titles.get(title.casefold(), title)
        pieces.append(text[start : found.start()])
        links.append(Link("" if title == own or not sheet else title, (rows, columns)))
        start = found.end()
    return _shape((*pieces, text[start:]), tuple(links))


def unquoted(title: str) -> str:
    return title[1:-1].replace("''", "'") if title.startswith("'") else title


def ends(area: Area, axis: int) -> tuple[int, int]:
    return (area.left, area.right) if axis else (area.top, area.bottom)


def with_ends(area: Area, axis: int, first: int, last: int) -> Area:
    return area._replace(left=first, right=last) if axis else area._replace(top=first, bottom=last)


def line_of(position: Position, axis: int) -> int:
    return position[2] if axis else position[1]


def on_line(position: Position, axis: int, line: int) -> Position:
    """The cell of another row in the same column, or of another column in the same row."""
    return (position[0], position[1], line) if axis else (position[0], line, position[2])


def _span(first: str | None, last: str | None, own: int, axis: int) -> Span:
    if first is None:
        return _WHOLE[axis]
    last, number = last or first, column_number if axis else int
    first_fixed, last_fixed = first[0] == "$", last[0] == "$"
    first_line, last_line = number(first.lstrip("$")), number(last.lstrip("$"))
    if (first_line, last_line) == (1, LAST_LINES[axis]):
        return _WHOLE[axis]
    return Span(first_line - own * (not first_fixed), last_line - own * (not last_fixed), first_fixed, last_fixed)


@lru_cache(maxsize=50_000)
def _template(link: Link) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The reference as a format string, with the axis and the step of each field."""
    axes = [axis for axis in (COLUMNS, ROWS) if link.spans[axis] != _WHOLE[axis]] or [ROWS]
    is_cell = len(axes) == 2 and all(span[::2] == span[1::2] for span in link.spans)
    corners, slots = [], []
    for end in (0,) if is_cell else (0, 1):
        corner = ""
        for axis in axes:
            line, fixed = link.spans[axis][end::2]
            corner += f"${letters(line) if axis else line}" if fixed else "{}"
            slots += [] if fixed else [(axis, line)]
        corners.append(corner)
    return (f"{_escaped(quoted(link.sheet))}!" if link.sheet else "") + ":".join(corners), tuple(slots)


@lru_cache(maxsize=50_000)
def _skeleton(pieces: tuple[str, ...]) -> tuple[str, frozenset[str]]:
    """The formula without its references, spaces and letter case, and the names and functions in it."""
    skeleton = _SPELLING.sub(lambda found: found[1] or (found[2] or "").upper(), HOLE.join(pieces))
    return skeleton, frozenset(_WORD.findall(re.sub(STRING, " ", skeleton).casefold()))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _woven(pieces: Sequence[str], references: Sequence[str]) -> str:
    return "".join(piece + reference for piece, reference in zip(pieces, [*references, ""], strict=True))
