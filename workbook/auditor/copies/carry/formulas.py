"""A reviewer's formulas, as they must read in the new workbook to mean what they did."""

import re
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ....formats.formula import unparse
from ....formats.xlsx.addresses import GONE, LAST_ROW, Area, letters, parse_area, quoted, split_name, unquoted
from ....formats.xlsx.engine import Value
from ....formats.xlsx.references import links_out, nesting, split_references
from ...compare.findings import Position
from ...price.cell_formulas import CellFormulas, NotWorkedOut
from .calls import Reference, WrittenCall, pieces
from .destinations import Destinations
from .lookups import Lookups, Lost

_CORNER = re.compile(r"(\$?)([A-Za-z]*)(\$?)(\d*)")
# These take single cells as well as ranges, and pass over text.
_TOTALS = ("SUM", "MAX", "MIN", "AVERAGE", "COUNT", "PRODUCT")
# A number may stand in place of a cell in these, and outside any function.
_OF_VALUES = ("", *_TOTALS, "IF", "IFERROR", "ISNUMBER", "N", "ABS", "ROUND", "ROUNDUP", "ROUNDDOWN", "CEILING", "TEXT")
# What these give depends on where our cells stand.
_BY_POSITION = ("OFFSET", "ROW", "COLUMN")
_MOST_CELLS = 100  # of a range that is spelled out cell by cell
_DEEPEST = 64  # brackets, as in Excel


class Rewritten(NamedTuple):
    text: str | None  # None if it cannot stay a formula
    numbers: tuple[str, ...] = ()  # the cells that it can no longer read, each of which is now a number in it


class Formulas:
    """The formulas of one reviewed workbook. Its sheets, tables and names are entered here as they are carried."""

    def __init__(self, to: Destinations) -> None:
        self.to, self._book = to, to.old.book
        self.titles: dict[str, str] = {}  # the new title of each of the reviewer's sheets
        self.tables: dict[str, str] = {}  # the new name of each of their tables, by the old in lower case
        self.names: set[tuple[str, str]] = set()  # those of their names that are carried over
        self._by_title = {page.title.casefold(): page.title for page in self._book.pages}
        self._rewritten: dict[tuple[str, str], Rewritten] = {}

    def of_cell(self, sheet: str, text: str) -> Rewritten:
        if (sheet, text) not in self._rewritten:
            self._rewritten[sheet, text] = Rewriting(self, sheet, text).result()
        return self._rewritten[sheet, text]

    def exactly(self, sheet: str, text: str) -> str | None:
        """The formula of a name or a rule; None unless it reads all that it did."""
        new, numbers = self.of_cell(sheet, text)
        return None if numbers else new

    def of_series(self, sheet: str, text: str) -> str | None:
        """A chart can plot cells that no longer stand together, if they are on one sheet."""
        ranges = []
        for reference in (split_references(text) or ())[1::2]:
            area = self.area(reference, sheet)
            if area is None:  # a name for a formula
                return text if self.name(reference, sheet) in self.names else None
            if new := self.moved(area):
                ranges.append(new.address("$"))
                continue
            cells = [self.to.cell(at) for at in _each_cell(area)]
            if not all(cells) or len({at[0] for at in cells if at}) != 1:
                return None
            ranges += [Area.cell(*at).address("$") for at in cells if at]
        if not ranges:
            return None
        return f"=({','.join(ranges)})" if ranges[1:] else f"={ranges[0]}"

    def name(self, reference: str, sheet: str) -> tuple[str, str] | None:
        """The key of the defined name that a reference means, if it is one."""
        title, name = split_name(reference)
        scope = self._by_title.get(title.casefold(), sheet)
        return next((key for key in ((scope, name.casefold()), ("", name.casefold())) if key in self._book.names), None)

    def area(self, reference: str, sheet: str) -> Area | None:
        """The cells that an address or a name means in the reviewed workbook."""
        key = self.name(reference, sheet)
        area = parse_area(self._book.names[key] if key else reference, sheet)
        return area and area._replace(sheet=self._by_title.get(area.sheet.casefold(), area.sheet))

    def moved(self, area: Area) -> Area | None:
        if area.sheet in self.titles:
            return area._replace(sheet=self.titles[area.sheet])
        return self.to.area(area) if area.sheet in self.to.old.keys else None

    @cached_property
    def calculator(self) -> CellFormulas:
        """It works out the reviewer's formulas, and any of ours for which the file stores no value."""
        unstored = {(page.title, *cell) for page in self._book.pages for cell in page.uncalculated}
        return CellFormulas(self._book, lambda position: position[0] in self.titles or position in unstored)

    @cached_property
    def nothing_moved(self) -> bool:
        """Whether every one of our cells has the address that it had."""
        areas = (Area(page.title, 1, 1, *page.extent()) for page in self.to.old.pages.values())
        return all(self.to.cell(at) == at for area in areas for at in self.to.cells_in(area))


class Rewriting:
    """The work on one formula. Its methods raise `Lost` for what the new workbook cannot give."""

    def __init__(self, formulas: Formulas, sheet: str, text: str) -> None:
        self._formulas, self.to, self._sheet, self._text = formulas, formulas.to, sheet, text
        self._numbers: list[str] = []
        self._own_heights: set[int] = set()

    def result(self) -> Rewritten:
        parts = split_references(self._text)
        if parts is None or nesting(self._text) > _DEEPEST or links_out(self._text) or self._text == "=TABLE()":
            return Rewritten(None)
        areas = filter(None, map(self.area, parts[1::2]))
        self._own_heights = {area.bottom - area.top for area in areas if not self.is_ours(area)} - {0, LAST_ROW - 1}
        try:
            return Rewritten(f"={self.text(self._text[1:])}", tuple(dict.fromkeys(self._numbers)))
        except Lost:
            return Rewritten(None)

    def area(self, reference: str) -> Area | None:
        return self._formulas.area(reference, self._sheet)

    def is_ours(self, area: Area) -> bool:
        return area.sheet in self.to.old.keys

    def moved(self, area: Area) -> Area | None:
        """A range of ours that pairs with one of the reviewer's must keep its rows as they were."""
        if self.is_ours(area) and area.bottom - area.top in self._own_heights:
            return self.to.shifted(area)
        return self._formulas.moved(area)

    def value(self, text: str) -> Value:
        """What a part of the formula gives in the reviewed workbook; None if that is not known."""
        with suppress(NotWorkedOut):
            return self._formulas.calculator.formula(f"={text}", self._sheet)
        return None

    def is_typed(self, text: str) -> bool:
        """Whether it reads no cell but those in which the reviewer typed a value."""
        pages = {page.title: page for page in self.to.old.book.pages if page.title in self._formulas.titles}
        areas = map(self.area, (split_references(text) or ())[1::2])
        return all(
            each and each.sheet in pages and each.top not in pages[each.sheet].formulas[each.left] for each in areas
        )

    def text(self, text: str, function: str = "") -> str:
        """The formula, or an argument of that function."""
        found = list(pieces(text)) if text else []
        is_whole = len([piece for piece in found if piece != ""]) == 1
        written = []
        for piece in found:
            if isinstance(piece, WrittenCall):
                written.append(Lookups(self).rewritten(piece) or self.call(piece))
            elif isinstance(piece, Reference):
                written.append(self._reference(piece.text, function if is_whole else ""))
            else:
                written.append(piece)
        return "".join(written)

    def call(self, call: WrittenCall) -> str:
        first = self.area(call.args[0])
        if call.name in _BY_POSITION and first and self.is_ours(first) and not self._formulas.nothing_moved:
            raise Lost
        if call.name == "INDIRECT" and not self._is_still_right(self.value(call.args[0])):
            raise Lost
        return call.with_args(*(self.text(arg, call.name) for arg in call.args))

    def _is_still_right(self, reference: Value) -> bool:
        """Whether a reference that a formula holds as text needs no change."""
        if not isinstance(reference, str):
            return self._formulas.nothing_moved
        return self.area(self._reference(reference, "INDIRECT")) == self.area(reference)

    def _reference(self, reference: str, function: str) -> str:
        formulas, (title, name) = self._formulas, split_name(reference)
        table, bracket, columns = reference.partition("[")
        if table.casefold() in formulas.tables:
            return formulas.tables[table.casefold()] + bracket + columns
        key = formulas.name(reference, self._sheet)
        if key and key in formulas.names:
            return f"{quoted(formulas.titles[key[0]])}!{name}" if key[0] and title else name
        if key and not key[0] and key[1] in self.to.new.blueprint.names and key[1] in self.to.old.blueprint.names:
            return name
        if area := self.area(reference):
            spelling = area.local("$") if key else name
            return self._cells(area, spelling, function) if key or title else reference
        if key or bracket or ("!" in reference and GONE not in reference and not self._spans_own_sheets(reference)):
            raise Lost
        return reference  # a name of LET, or cells that were deleted

    def _spans_own_sheets(self, reference: str) -> bool:
        """As in Jan:Dec!B2."""
        titles = unquoted(reference.rpartition("!")[0]).split(":")
        return all(self._formulas.titles.get(title) == title for title in titles)

    def _cells(self, area: Area, spelling: str, function: str) -> str:
        if new := self.moved(area):
            return _address(new, spelling)
        if not self.is_ours(area):
            raise Lost
        if area.is_cell and function in _OF_VALUES:
            return self.cell(area[:3])
        if function not in _TOTALS:
            raise Lost
        numbers = [at for at in _each_cell(area) if self._may_be_a_number(at)]
        if not numbers:
            raise Lost
        return ",".join(map(self.cell, numbers))

    def _may_be_a_number(self, position: Position) -> bool:
        """An empty input may be filled in later, unless it is of a spare row that is gone."""
        if (key := self.to.old.key_at(position)) and self.to.old.cell(key).role == "input" and self.to.cell(position):
            return True
        content = self.to.old.content(position)
        is_spare = self.to.cell(position) is None and self.to.old.stored(position) == ""
        return not (is_spare or isinstance(content, str | None))

    def cell(self, position: Position) -> str:
        """The new address of one of our cells. If it has none, its number stands in."""
        if new := self.to.cell(position):
            return Area.cell(*new).address("$")
        if type(number := self.to.value(position)) is not float:
            raise Lost
        self._numbers.append(f"{self.to.old.label(position).words} at {unparse(number)}")
        return unparse(number) if number >= 0 else f"({unparse(number)})"


def _each_cell(area: Area) -> list[Position]:
    """Empty if they are too many."""
    rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
    return [(area.sheet, *at) for at in product(rows, columns)] if len(rows) * len(columns) <= _MOST_CELLS else []


def _address(area: Area, spelling: str) -> str:
    """With the dollar signs of the old address. Whole columns and rows stay whole."""
    corners = []
    for text, (row, column) in zip(spelling.split(":"), (area[1:3], area[3:]), strict=False):
        fixed_column, has_column, fixed_row, has_row = _CORNER.findall(text)[0]
        column_name, row_number = letters(column) if has_column else "", row if has_row else ""
        corners.append(f"{fixed_column}{column_name}{fixed_row}{row_number}")
    return f"{quoted(area.sheet)}!{':'.join(corners)}"
