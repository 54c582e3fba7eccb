"""A formula apart from its place, so that all the cells of a fill share one object and are examined once."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ...formats.xlsx.addresses import GONE, LAST_COLUMN, LAST_ROW, Area, letters, parse_area, quoted, split_name
from ...formats.xlsx.references import STRING, split_references
from ..compare.findings import Position

ROWS, COLUMNS = AXES = 0, 1
LINE_WORDS = "row", "column"
LAST_LINES = LAST_ROW, LAST_COLUMN
HOLE = "\0"  # stands for a reference in a skeleton

_SPELLING = re.compile(rf"({STRING.pattern})|_xl(?:fn|ws)\.|(?<!\0)\s+|\s+(?!\0)|([a-z])")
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
    """The shape of a formula at that place. `titles` gives each sheet's title by its lower case."""
    first, *rest = split_references(text) or [text]
    pieces, links = [first], []
    for reference, after in zip(rest[::2], rest[1::2], strict=True):
        if link := _link(reference, position, titles):
            links.append(link)
            pieces.append(after)
        else:
            pieces[-1] += reference + after
    return _shape(tuple(pieces), tuple(links))


def _link(reference: str, position: Position, titles: Mapping[str, str]) -> Link | None:
    """None for a name."""
    own, row, column = position
    if (area := parse_area(reference, own)) is None:
        return None
    rows_fixed, columns_fixed = _fixed_ends(reference)
    title = titles.get(area.sheet.casefold(), area.sheet)
    spans = _span(area, ROWS, rows_fixed, row), _span(area, COLUMNS, columns_fixed, column)
    return Link("" if title == own else title, spans)


@lru_cache(maxsize=50_000)
def _fixed_ends(reference: str) -> tuple[list[bool], list[bool]]:
    """Whether its first and last row have a dollar sign, and the same for its columns."""
    corners = split_name(reference)[1].split(":")
    rows = [bool(re.search(r"\$\d", corner)) for corner in (corners[0], corners[-1])]
    return rows, [corner.startswith("$") for corner in (corners[0], corners[-1])]


def ends(area: Area, axis: int) -> tuple[int, int]:
    return (area.left, area.right) if axis else (area.top, area.bottom)


def with_ends(area: Area, axis: int, first: int, last: int) -> Area:
    return area._replace(left=first, right=last) if axis else area._replace(top=first, bottom=last)


def line_of(position: Position, axis: int) -> int:
    return position[2] if axis else position[1]


def on_line(position: Position, axis: int, line: int) -> Position:
    """The cell of another row in the same column, or of another column in the same row."""
    return (position[0], position[1], line) if axis else (position[0], line, position[2])


def stretches(lines: Sequence[int]) -> Iterator[list[int]]:
    """Sorted rows or columns, split wherever one is missing."""
    for _, run in groupby(enumerate(lines), lambda item: item[1] - item[0]):
        yield [line for _, line in run]


def _span(area: Area, axis: int, fixed: Sequence[bool], own: int) -> Span:
    first, last = ends(area, axis)
    if (first, last) == (1, LAST_LINES[axis]):
        return _WHOLE[axis]
    return Span(first if fixed[0] else first - own, last if fixed[1] else last - own, fixed[0], fixed[1])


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
            if fixed:
                corner += f"${letters(line) if axis else line}"
            else:
                corner += "{}"
                slots.append((axis, line))
        corners.append(corner)
    sheet = f"{_escaped(quoted(link.sheet))}!" if link.sheet else ""
    return sheet + ":".join(corners), tuple(slots)


@lru_cache(maxsize=50_000)
def _skeleton(pieces: tuple[str, ...]) -> tuple[str, frozenset[str]]:
    """The formula without its references, spaces and letter case, and the names and functions in it."""
    skeleton = _SPELLING.sub(lambda found: found[1] or (found[2] or "").upper(), HOLE.join(pieces))
    return skeleton, frozenset(_WORD.findall(STRING.sub(" ", skeleton).casefold()))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _woven(pieces: Sequence[str], references: Sequence[str]) -> str:
    return "".join(piece + reference for piece, reference in zip(pieces, [*references, ""], strict=True))
