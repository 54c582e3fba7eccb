"""Compares a formula with its earlier self. A reference that only followed its cells is no change."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...formats.xlsx.addresses import GONE, Area
from ..align.by_content.alignment import Alignment
from ..books.results import is_result
from ..books.shapes import AXES, HOLE, LAST_LINES, OWN_LINE, Link, Shape, ends, line_of, on_line, shape_of
from ..books.version import Version
from ..compare.findings import NameKey, Position
from ..compare.formulas import FormulaDifference, formula_difference
from ..compare.meaning import Meanings

_LOOKUPS = "hlookup", "vlookup"  # by axis: they take the number of a row or a column of their table
_LOOKUP_NUMBER = re.compile(r"^(\s*,\s*)(\d+)(?=\s*[,)])")
_COUNT_PLACES = frozenset({"index", "match", "rows", "columns", "countblank", "countif", "countifs", "offset"})
_NOWHERE = "", 1, 1


class FormulaComparer:
    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._old, self._new = alignment, alignment.old, alignment.new
        self._unchanged: set[tuple[object, ...]] = set()
        # The old names, as they should be now. Formulas are read with the new ones: a wrong name is one finding.
        self.sound_names: dict[NameKey, str] = {}
        for (scope, name), definition in self._old.names.definitions.items():
            if not scope or scope in alignment.sheets:
                key = scope and alignment.sheets[scope].new, name
                self.sound_names[key] = self._sound_name(definition, self._new.names.definitions.get(key, ""))
        self.meanings = Meanings(replace(self._new.book, names={**self.sound_names, **self._new.names.definitions}), {})

    def _sound_name(self, definition: str, found: str) -> str:
        old, new = shape_of(definition, _NOWHERE, self._old.titles), shape_of(found, _NOWHERE, self._new.titles)
        return self._rewritten(old, _NOWHERE, new, _NOWHERE)

    def is_unchanged(self, old: Shape, was: Position, new: Shape, at: Position) -> bool:
        """The quick test. Where it fails, the formulas may still mean the same."""
        key = old, new, was[0], was[2], at[2]
        if key in self._unchanged:
            return True
        if old.skeleton != new.skeleton or not all(
            self._follows(link, was, other, at) for link, other in zip(old.links, new.links, strict=True)
        ):
            return False
        if not old.words.isdisjoint(_LOOKUPS):
            areas = [link.at(at) for link in new.links]
            if self._with_lookup_numbers(old, was, areas) != list(old.pieces):
                return False
        own_or_fixed = (
            link.spans[0].is_fixed or (link.spans[0] == OWN_LINE and not link.sheet)
            for link in (*old.links, *new.links)
        )
        same_kinds = all(a.spans[0].is_fixed == b.spans[0].is_fixed for a, b in zip(old.links, new.links, strict=True))
        if all(own_or_fixed) and same_kinds and not self._alignment.moved_cells:  # then the row makes no difference
            self._unchanged.add(key)
        return True

    def _follows(self, link: Link, was: Position, other: Link, at: Position) -> bool:
        alignment, old, new = self._alignment, link.at(was), other.at(at)
        if alignment.moved_cells and (moved := alignment.moved_area(old)):
            return moved == new
        if (pair := alignment.sheets.get(old.sheet)) is None:
            return old == new and old.sheet not in self._old.pages
        if pair.new != new.sheet:
            return False
        for axis in AXES:
            before, now, lines = ends(old, axis), ends(new, axis), pair.lines[axis]
            if before[0] == before[1] and now[0] == now[1] == lines.to.get(before[0]):
                continue
            if before == now == (1, LAST_LINES[axis]) or self._is_refilled(link, was, other, at, axis):
                continue
            if not lines.covers_the_same(before, now):
                return False
        return True

    def _is_refilled(self, link: Link, was: Position, other: Link, at: Position, axis: int) -> bool:
        """In a fill, `the row above` is still the row above after a sort, or after a row is added and filled."""
        span, now = link.spans[axis], other.spans[axis]
        pair = self._alignment.sheets.get(link.sheet or was[0])
        if span.is_fixed or span[2:] != now[2:] or not (pair and was[0]):
            return False
        for old, new, fixed in zip(span[:2], now[:2], span[2:], strict=True):
            if old != new and not (fixed and pair.lines[axis].may_be(old, new)):
                return False
        if not (is_in_fill(self._old, was, axis) and is_in_fill(self._new, at, axis)):
            return False
        # A row with a label of its own must go on reading the same row of another sheet.
        return not link.sheet or not any(
            isinstance(self._new.content(on_line(at, 1 - axis, across)), str)
            for across in self._alignment.sheets_back[at[0]].lines[1 - axis].new_used[:3]
        )

    def expected(self, old: Shape, was: Position, at: Position) -> str:
        """The old formula as it should read at its new place."""
        return self._rewritten(old, was, self._new.shape(at), at)

    def _rewritten(self, old: Shape, was: Position, new: Shape | None, at: Position) -> str:
        areas = []
        for number, link in enumerate(old.links):
            others = (*new.links[number : number + 1], *new.links[:50]) if new else ()
            followed = (other.at(at) for other in others if self._follows(link, was, other, at))
            areas.append(next(followed, None) or self._alignment.place(link.at(was)))
        return old.with_areas(areas, at[0], self._with_lookup_numbers(old, was, areas))

    def _with_lookup_numbers(self, old: Shape, was: Position, areas: Sequence[Area | None]) -> list[str]:
        """No program updates VLOOKUP's column number when a column is inserted in its table. This does."""
        pieces = list(old.pieces)
        for axis in (axis for axis in AXES if _LOOKUPS[axis] in old.words):
            for number, (link, area) in enumerate(zip(old.links, areas, strict=True), 1):
                table, found = link.at(was), _LOOKUP_NUMBER.match(pieces[number])
                (first, last), pair = ends(table, axis), self._alignment.sheets.get(table.sheet)
                if found and area and pair and 0 < int(found[2]) <= last - first + 1 > 1:
                    line = pair.lines[axis].place(first + int(found[2]) - 1)
                    if line and not self._alignment.moved_area(table):
                        pieces[number] = f"{found[1]}{line - ends(area, axis)[0] + 1}{pieces[number][found.end() :]}"
        return pieces

    def difference(self, expected: str, found: str, at: Position) -> FormulaDifference:
        return formula_difference(expected, found, at, self.meanings)

    def only_sums_other_lines(self, expected: str, new: Shape, at: Position) -> bool:
        """Whether a total such as `=B2+B3+B4` only gained terms for added lines, or lost those of deleted ones."""
        old = shape_of(re.sub(rf"\+{GONE}|(?<==){GONE}\+", "", expected), at, self._new.titles)
        if not (is_plain_sum(old) and is_plain_sum(new)):
            return False
        before, now = (sorted(link.at(at) for link in shape.links) for shape in (old, new))
        return len(set(now)) == len(now) and before == [
            area
            for area in now
            if not (pair := self._alignment.sheets_back.get(area.sheet))
            or not any(ends(area, axis)[0] in pair.lines[axis].added for axis in AXES)
        ]


def own_cells(version: Version, sheet: str, axis: int, line: int) -> list[Position]:
    """The filled cells of a row or a column, less the results that come and go with a spill or a pivot table."""
    return [at for at in version.line(sheet, axis, line) if not is_result(version.shape(at))]


def is_plain_sum(shape: Shape) -> bool:
    return bool(re.fullmatch(rf"=\+?{HOLE}(\+{HOLE})+", shape.skeleton))


def is_in_fill(version: Version, position: Position, axis: int) -> bool:
    """Whether the next formula up or down (or left or right) is the same one, filled. A blank line may lie between."""
    shape, line = version.shape(position), line_of(position, axis)
    others = (version.shape(on_line(position, axis, line + step)) for step in (-1, 1, -2, 2))
    return shape is not None and any(other and other.form == shape.form for other in others)


def is_read_by_position(version: Version, cells: Sequence[Position], axis: int) -> bool:
    """Whether emptying these lines is not the same as never having had them. To a total it is the same."""
    lines = {(at[0], line_of(at, axis)) for at in cells}
    for at in cells:
        for reader, shape in version.graph.readers(at):
            if (reader[0], line_of(reader, axis)) not in lines:
                is_total = is_plain_sum(shape) and not is_in_fill(version, reader, axis)
                is_direct = Area.cell(*at) in (link.at(reader) for link in shape.links) and not is_total
                if is_direct or not shape.words.isdisjoint(_COUNT_PLACES):
                    return True
    return False
