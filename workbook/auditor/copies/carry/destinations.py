"""Where a reviewed workbook's cells are in the workbook that is built from it."""

import re
from collections.abc import Mapping

from ....formats.xlsx.addresses import LAST_COLUMN, LAST_ROW, Area, letters, parse_area, quoted, split_name
from ....formats.xlsx.references import map_references, split_references
from ....inventory.records import Inventory
from ....sheets.blueprint import Sheet
from ....sheets.build import BuiltWorkbook
from ....sheets.file_format import BANNER_ROWS, BODY, PROVENANCE, PROVENANCE_KEYS, is_mark
from ...align.by_key.workbook_map import CellKey
from ...compare.findings import Position
from ...compare.values import spelled
from ...sizing.inspection import Inspection

_CORNER = re.compile(r"(\$?)([A-Za-z]*)(\$?)(\d*)")

RowNames = Mapping[tuple[str, str], str]  # by table and name in the reviewed workbook, a row's new name


class _Lost(Exception):
    """The new workbook has no such cell."""


class Destinations:
    """`titles` gives the new titles of the reviewer's own sheets."""

    def __init__(self, old: Inspection, new: BuiltWorkbook, titles: Mapping[str, str], renamed: RowNames) -> None:
        self._map, self._inputs, self._new, self.titles = old.book_map, old.inputs, new, titles
        self.names: set[tuple[str, str]] = set()  # those of the reviewer's names that are carried over
        self._renamed, self._inventory = renamed, new.evaluation.inventory
        self._rows = _row_numbers(self._inventory)
        self._by_title = {page.title.casefold(): page.title for page in self._map.book.pages}
        # A figure may stand on another sheet than before. An input is known by its unit too.
        self._homes = {
            (cell.quantity, cell.factor, sheet.part == "input"): CellKey(sheet.key, line, column)
            for sheet in new.blueprint.sheets.values()
            for line, cells in sheet.cells.items()
            for column, cell in cells.items()
            if cell.quantity and (sheet.part == "input" or self._is_home(cell.quantity, sheet, column))
        }

    def _is_home(self, id: str, sheet: Sheet, column: str) -> bool:
        described = self._new.blueprint.quantities.get(id)
        return described is not None and described.home[:2] == (sheet.key, column)

    def cell(self, position: Position) -> Position | None:
        title, row, column = position
        if title in self.titles:
            return self.titles[title], row, column
        if (old := self._map.key_at(position)) is None or (new := self._key(old)) is None:
            return None
        place = self._new.placement.places[new.sheet]
        number = self._number(old, len(place.body)) if new.line == BODY else 0
        if new.line == BODY and not 0 < number <= len(place.body):
            return None
        return place.title, *place.at(
            place.body[number - 1] if number else place.lines[new.line], place.columns[new.column]
        )

    def top_of(self, title: str) -> Position:
        """The title of that sheet, or else of the summary: the place for a comment whose cell is gone."""
        sheets = self._new.blueprint.sheets
        return sheets.get(self._map.keys.get(title, ""), next(iter(sheets.values()))).title, 1, 1

    def _key(self, old: CellKey) -> CellKey | None:
        cell, sheet = self._map.cell(old), self._new.blueprint.sheets.get(old.sheet)
        same = sheet.cells.get(old.line, {}).get(old.column) if sheet else None
        if same and (same.quantity, same.factor) == (cell.quantity, cell.factor):
            return old
        is_input = self._map.blueprint.sheets[old.sheet].part == "input"
        home = self._homes.get((cell.quantity, cell.factor, is_input))
        if not home or (home.line == BODY) != (old.line == BODY) or (is_input and is_mark(str(cell.content))):
            return None
        return home

    def _number(self, old: CellKey, size: int) -> int:
        """A row is known by its name. Spare rows follow those in use, and the last stays the last."""
        sheet, place = self._map.blueprint.sheets[old.sheet], self._map.places[old.sheet]
        if sheet.key == PROVENANCE:
            cells = ((place.title, place.body[old.number - 1], place.columns.get(key, 0)) for key in PROVENANCE_KEYS)
            section, row, field = (spelled(self._map.stored(cell)) for cell in cells)
            return self._rows.get((section, self._renamed.get((section, row), row), field), 0)
        if sheet.table not in self._inventory.tables:
            return old.number
        names = self._map.row_names[sheet.table]
        if sheet.part == "input":
            lines = {entry.line: entry.name for entry in self._inputs.tables[sheet.table].entries}
            names = {number: lines[line] for number, line in enumerate(place.body, 1) if line in lines}
        elif not names or (self._map.is_fitted and sheet.size == 1 and sheet.table == "overlaps"):
            return old.number
        if name := names.get(old.number):
            return self._rows.get((sheet.table, self._renamed.get((sheet.table, name), name)), 0)
        spare = len(self._inventory.tables[sheet.table]) + sum(n not in names for n in range(1, old.number + 1))
        return size if old.number == len(place.body) else min(spare, size)

    def area(self, area: Area) -> Area | None:
        """None unless the new range holds what the old one did. One over a whole table takes in its new rows too."""
        if area.sheet in self.titles:
            return area._replace(sheet=self.titles[area.sheet])
        if (key := self._map.keys.get(area.sheet)) is None:
            return None
        if area[1:3] == area[3:]:
            return Area.cell(*found) if (found := self.cell(area[:3])) else None
        sheet, place = self._map.blueprint.sheets[key], self._map.places[key]
        lines = [*place.lines.values(), *filter(None, place.body)]
        every = ((area.sheet, *place.at(line, column)) for line in lines for column in place.columns.values())
        inside = [at for at in every if area.top <= at[1] <= area.bottom and area.left <= at[2] <= area.right]
        moved = {at: self.cell(at) for at in inside if self._map.key_at(at)}
        kept = [at for at in moved.values() if at]
        lost = [at for at, to in moved.items() if not to and self._map.stored(at) not in (None, "")]
        if not kept or len({at[0] for at in kept}) > 1:
            return None
        rows, columns = [at[1] for at in kept], [at[2] for at in kept]
        new = Area(kept[0][0], min(rows), min(columns), max(rows), max(columns))
        # A lookup counts columns, so each must keep its distance from the first.
        if not sheet.across and {to[2] - new.left - (at[2] - area.left) for at, to in moved.items() if to} != {0}:
            return None
        covered = {place.at(*at[1:])[0] for at in inside}
        named = self._inputs.tables[sheet.table].entries if sheet.table in self._inputs.tables else []
        in_use = {
            entry.line if sheet.part == "input" else place.body[min(entry.slot, len(place.body)) - 1] for entry in named
        }
        if in_use and in_use <= covered and (to := self._new.placement.places.get(key)) and not sheet.across:
            last = to.body[min(len(self._inventory.tables[sheet.table]), len(to.body)) - 1]
            new = new._replace(top=min(new.top, to.body[0]), bottom=max(new.bottom, last))
        elif lost or len(set(rows)) < new.bottom - new.top + 1:
            return None
        if area.bottom == LAST_ROW:
            return new._replace(top=1 if area.top <= BANNER_ROWS else new.top, bottom=LAST_ROW)
        return None if area.right == LAST_COLUMN else new

    def formula(self, text: str, sheet: str) -> str | None:
        """The formula of a reviewer's sheet or name, as it reads in the new workbook; None if it cannot."""
        if split_references(text) is None:
            return None
        try:
            return map_references(text, lambda reference: self._reference(reference, sheet))
        except _Lost:
            return None

    def _reference(self, reference: str, sheet: str) -> str:
        if "[" in reference:  # a table, or another file
            raise _Lost
        title, name = split_name(reference)
        if area := parse_area(reference, sheet):
            return self._address(area, name) if title else reference
        scope = self._by_title.get(title.casefold(), sheet)
        key = next(
            (key for key in ((scope, name.casefold()), ("", name.casefold())) if key in self._map.book.names), None
        )
        if key is None:  # a name of LET, or cells that were deleted
            return reference
        if key in self.names:
            return f"{quoted(self.titles[key[0]])}!{name}" if key[0] and title else name
        if key[1] in self._new.blueprint.names and key[1] in self._map.blueprint.names:
            return name
        if area := parse_area(self._map.book.names[key], ""):
            return self._address(area, area.local("$"))
        raise _Lost

    def _address(self, area: Area, spelling: str) -> str:
        """The new address, with the dollar signs of the old."""
        area = area._replace(sheet=self._by_title.get(area.sheet.casefold(), ""))
        if (new := self.area(area)) is None:
            raise _Lost
        if area.sheet in self.titles:
            return f"{quoted(new.sheet)}!{spelling}"
        corners = []
        for text, (row, column) in zip(spelling.split(":"), (new[1:3], new[3:]), strict=False):
            fixed_column, has_column, fixed_row, has_row = (_CORNER.findall(text))[0]
            column_name, row_number = letters(column) if has_column else "", row if has_row else ""
            corners.append(f"{fixed_column}{column_name}{fixed_row}{row_number}")
        return f"{quoted(new.sheet)}!{':'.join(corners)}"


def _row_numbers(inventory: Inventory) -> dict[tuple[str, ...], int]:
    """Of each table's rows by table and name, and of the Provenance sheet's by address."""
    traced = (tuple(address) for address, _ in inventory.provenances())
    numbers = {address: number for number, address in enumerate(traced, 1)}
    for table in inventory.tables:
        numbers.update(((table, name), number) for number, name in enumerate(inventory.names(table), 1))
    return numbers
