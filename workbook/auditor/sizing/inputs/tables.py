"""The rows of inputs, as they stand in the workbook."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

from ....formats.kinds import Kind
from ....formats.xlsx.addresses import Area
from ....formats.xlsx.book import Page, Written
from ....formats.xlsx.engine import Value
from ....inventory.records import Row, Scalar
from ....model.declare import JOB_SETS
from ....model.fields import FIELDS, SINGLES, Field
from ....model.fields.field import YES_NO
from ....model.names import SCENARIO_JOBS, input_id
from ....sheets.blueprint import BlueprintCell, Sheet
from ....sheets.file_format import END, NAME, NOTES, NUMBER, UNIT, is_mark
from ....sheets.placement import Place
from ...align.by_key.workbook_map import WorkbookMap
from ...compare.findings import Position, around
from ...compare.words import same_words
from .cell_value import BadValue, TypedUnit, is_typed, typed

Contents = dict[str, Value | Written]  # a row's cells by key
Values = dict[str, Scalar]  # what they mean

_SECTIONS = {input_id(section, name): section for section in SINGLES for name in FIELDS[section]}  # by an input's id
_FIELD_NAMES = {input_id(section, name): name for section in FIELDS for name in FIELDS[section]}
_MARK = Field("jobs", "Membership", Kind.CHOICE, "", choices=YES_NO)
_SCENARIO_JOBS = Field("jobs", "Jobs", Kind.CHOICE, "", choices=SCENARIO_JOBS)


@dataclass
class InputTable:
    """Where a section's inputs are. A key is a field's name, or a `mark_key`."""

    section: str
    place: Place | None = None
    columns: dict[str, int] = field(default_factory=dict)
    singles: dict[str, Position] = field(default_factory=dict)
    entries: list["Entry"] = field(default_factory=list)
    free: dict[int, int] = field(default_factory=dict)  # the empty lines, by the ledger line that each reaches
    handy_units: dict[str, TypedUnit] = field(default_factory=dict)
    converting: "InputTable | None" = None  # where the cells are that convert from those units
    mended_cells: dict[Position, Value] = field(default_factory=dict)
    stray_marker: "Entry | None" = None  # the end marker, if it stands among the rows

    def position(self, line: int, key: str) -> Position | None:
        if self.place is None or key not in self.columns:
            return self.singles.get(key)
        return self.place.title, *self.place.at(line, self.columns[key])

    def converting_position(self, line: int, key: str) -> Position | None:
        return self.converting.position(line, key) if self.converting else None

    def has(self, key: str) -> bool:
        return key in self.columns or key in self.singles

    def field_of(self, key: str) -> Field:
        if is_mark(key):
            return _MARK
        return _SCENARIO_JOBS if (self.section, key) == ("recovery", "jobs") else FIELDS[self.section][key]


@dataclass(eq=False)
class Entry:
    """One row of a table, or all the values of a section without rows."""

    table: InputTable = field(repr=False)
    line: int
    raw: Contents
    values: Values = field(default_factory=dict)  # as they are meant: typed, and mended where need be
    slot: int = 0  # the ledger line that it reaches; 0 if none
    beyond: bool = False  # past the end marker
    mended: set[str] = field(default_factory=set)  # keys that a finding already covers
    issued: Row = field(default_factory=dict)  # the same row in the baseline
    built: Values = field(default_factory=dict)  # and its cells, as they were built
    marks: int = 0  # the number of an overlap's or scenario's column of marks
    # The keys whose value stands in the converting cell, in place of its formula; each with what its own cell holds.
    typed_over: Contents = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.values.get("name", ""))

    @property
    def issued_name(self) -> str:
        return str(self.built.get("name", ""))

    def mend(self, key: str, value: Scalar | None) -> None:
        self.mended.add(key)
        self.values.pop(key, None)
        if value is not None:
            self.values[key] = value
        if position := self.position(key):
            self.table.mended_cells[position] = self.as_typed(key)

    def handy_unit(self, key: str) -> TypedUnit | None:
        return None if key in self.typed_over else self.table.handy_units.get(key)

    def as_typed(self, key: str) -> Value:
        """The value as its cell would hold it."""
        value, handy = self.values.get(key), self.handy_unit(key)
        if handy and isinstance(value, float):
            return value / handy.factor
        return str(value) if isinstance(value, date | tuple) else value

    def position(self, key: str) -> Position | None:
        if key in self.typed_over:
            return self.table.converting_position(self.line, key)
        return self.table.position(self.line, key)

    def area(self, *keys: str) -> Area | None:
        positions = [position for key in keys if (position := self.position(key))]
        return around(positions) if positions else None


def read_tables(book_map: WorkbookMap) -> dict[str, InputTable]:
    tables = {section: InputTable(section, converting=InputTable(section)) for section in FIELDS}
    for sheet in book_map.sheets():
        if sheet.part == "input" and sheet.table in tables:
            for column, cell in book_map.body_columns(sheet):
                table, key = _register(tables[sheet.table], cell, sheet.cells[UNIT].get(column))
                table.place = book_map.places[sheet.key]
                table.columns[key] = table.place.columns[column]
            _read_rows(tables[sheet.table], sheet, book_map)
        elif sheet.part == "input":
            for cell_key, cell in book_map.fixed_cells(sheet):
                if cell.quantity in _SECTIONS:
                    table, key = _register(tables[_SECTIONS[cell.quantity]], cell, sheet.cells[cell_key.line].get(UNIT))
                    table.singles[key] = book_map.position(cell_key)
    for table in map(tables.__getitem__, SINGLES):
        raw: Contents = {key: found for key, at in table.singles.items() if (found := book_map.content(at)) is not None}
        table.entries.append(_entry(table, 0, raw, book_map))
    return tables


def _register(table: InputTable, cell: BlueprintCell, unit: BlueprintCell | None) -> tuple[InputTable, str]:
    """Notes the cell's handy unit, if it has one. Gives the table that holds the cell's place, and its key there."""
    if cell.role == "formula" and table.converting:
        return table.converting, _FIELD_NAMES[cell.quantity]
    if cell.factor != 1 and unit:
        table.handy_units[str(cell.content)] = TypedUnit(str(unit.content), cell.factor)
    return table, str(cell.content)


def _entry(table: InputTable, line: int, raw: Contents, book_map: WorkbookMap, slot: int = 0) -> Entry:
    """Values that are typed in the line's converting cells count in place of the cells in the handy unit."""
    contents = {key: book_map.content(at) for key in table.handy_units if (at := table.converting_position(line, key))}
    over = {key: content for key, content in contents.items() if is_typed(content)}
    return Entry(table, line, raw | over, slot=slot, marks=slot, typed_over={key: raw.get(key) for key in over})


def _reach(sheet: Sheet, book_map: WorkbookMap) -> float:
    """How many rows count. A fitted workbook withholds its figures if it has more, and a rebuild takes them in."""
    if sheet.table in JOB_SETS:
        return sheet.size
    if book_map.is_fitted:
        return math.inf
    ledgers = (other for other in book_map.blueprint.sheets.values() if other.part != "input")
    return max(ledger.size for ledger in ledgers if ledger.table == sheet.table)


def _read_rows(table: InputTable, sheet: Sheet, book_map: WorkbookMap) -> None:
    place = table.place = book_map.places[sheet.key]
    rows, reach = _contents(table.columns, book_map.pages[sheet.key], place), _reach(sheet, book_map)
    first = place.body[0] if place.body else place.lines.get(END, max(place.lines.values(), default=0) + 1)
    end = first + len(place.body)
    _drop_marker(table, rows, str(sheet.cells[END][NAME].content), end)
    taken: set[int] = set()
    for line in place.body:
        raw = rows.get(line, {})
        number = raw.pop(NUMBER, None) if NUMBER in table.columns else float(line - first + 1)
        slot = int(number) if type(number) is float and number.is_integer() and 0 < number <= reach else 0
        slot = 0 if slot in taken else slot
        taken.add(slot)
        if (entry := _entry(table, line, raw, book_map, slot)).raw.keys() - {NOTES}:
            table.entries.append(entry)
        elif slot:
            table.free[slot] = line
    for line in sorted(line for line in rows if line >= end):
        raw = {key: content for key, content in rows[line].items() if key != NUMBER}
        # Past the end marker, a name with a number of its own is a row; anything less, or a total, is a note.
        has_number = any(_states_number(found, table.field_of(key), book_map.book.epoch) for key, found in raw.items())
        if "name" in raw and (has_number or line == end):
            table.entries.append(Entry(table, line, raw, beyond=True))


def _states_number(content: Value | Written, field: Field, epoch: date) -> bool:
    """Whether the cell gives a number: typed, as a formula of constants, or as a text such as `500 TB`."""
    if not field.kind.numeric:
        return False
    value = typed(content, None, field, epoch)
    return (value.meant if isinstance(value, BadValue) else value) is not None


def _contents(columns: dict[str, int], page: Page, place: Place) -> dict[int, Contents]:
    """What is filled in, by line and key."""
    rows: dict[int, Contents] = defaultdict(dict)
    keys = {at: key for key, at in columns.items()}
    for row, column in page.filled():
        line, at = place.at(row, column)
        if at in keys:
            rows[line][keys[at]] = page.content(row, column)
    return rows


def _is_marker(content: Value | Written, marker: str, in_its_place: bool) -> bool:
    return content == marker or (in_its_place and isinstance(content, str) and same_words(content, marker))


def _drop_marker(table: InputTable, rows: dict[int, Contents], marker: str, end: int) -> None:
    """The end marker is not a row's name, even if a sort has moved it among the rows."""
    if lines := [line for line, raw in rows.items() if _is_marker(raw.get("name"), marker, line == end)]:
        line = end if end in lines else max(lines)
        del rows[line]["name"]
        if line < end:
            table.stray_marker = Entry(table, line, {"name": marker})
