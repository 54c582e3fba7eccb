"""The rows of inputs, as they stand in the workbook."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...excel.blueprint import BODY, END, HEADING, Sheet
from ...excel.engine import Value
from ...excel.placement import Area, Place
from ...excel.sheets.inputs import NUMBER
from ...inventory.records import Row, Scalar
from ...model.catalog import catalog
from ...model.fields import FIELDS, SINGLES, Field, Kind
from ...model.fields.field import YES_NO
from ...model.names import SCENARIO_JOBS
from ..findings import Position, Written, around
from ..survey import Survey

_MARK = Field("jobs", "Membership", Kind.CHOICE, "", choices=YES_NO)
_SCENARIO_JOBS = Field("jobs", "Jobs", Kind.CHOICE, "", choices=SCENARIO_JOBS)


@dataclass
class Table:
    """Where a section's inputs are. A key is a field's name, or `table:number` for a column of marks."""

    section: str
    place: Place | None = None
    columns: dict[str, int] = field(default_factory=dict)
    singles: dict[str, Position] = field(default_factory=dict)
    entries: list["Entry"] = field(default_factory=list)
    free: dict[int, int] = field(default_factory=dict)  # the empty lines, by the ledger line that each reaches

    def position(self, line: int, key: str) -> Position | None:
        if self.place is None or key not in self.columns:
            return self.singles.get(key)
        return self.place.title, *self.place.at(line, self.columns[key])

    def has(self, key: str) -> bool:
        return key in self.columns or key in self.singles

    def field_of(self, key: str) -> Field:
        if ":" in key:
            return _MARK
        return _SCENARIO_JOBS if (self.section, key) == ("recovery", "jobs") else FIELDS[self.section][key]


@dataclass(eq=False)
class Entry:
    table: Table = field(repr=False)
    line: int
    raw: dict[str, Value | Written]
    values: dict[str, Scalar] = field(default_factory=dict)  # as they are meant: typed, and mended where need be
    slot: int = 0  # the ledger line that it reaches; 0 if none
    beyond: bool = False  # past the end marker
    mended: set[str] = field(default_factory=set)  # keys that a finding already covers
    issued: Row = field(default_factory=dict)  # the same row in the baseline

    @property
    def name(self) -> str:
        return str(self.values.get("name", ""))

    def mend(self, key: str, value: Scalar | None) -> None:
        self.mended.add(key)
        self.values.pop(key, None)
        if value is not None:
            self.values[key] = value

    def position(self, key: str) -> Position | None:
        return self.table.position(self.line, key)

    def area(self, *keys: str) -> Area | None:
        positions = [position for key in keys if (position := self.position(key))]
        return around(positions) if positions else None


def read_tables(survey: Survey) -> dict[str, Table]:
    tables = {section: Table(section) for section in FIELDS}
    for sheet in survey.sheets():
        if sheet.part == "input" and sheet.table in tables:
            _read_rows(tables[sheet.table], sheet, survey)
        elif sheet.part == "input":
            for site, cell in survey.fixed_sites(sheet):
                if cell.role == "input":
                    tables[catalog()[cell.quantity].section].singles[str(cell.content)] = survey.position(site)
    pages = {page.title: page for page in survey.pages.values()}
    for section in SINGLES:
        table = tables[section]
        contents = {key: pages[title].content(row, column) for key, (title, row, column) in table.singles.items()}
        table.entries.append(Entry(table, 0, {key: found for key, found in contents.items() if found is not None}))
    return tables


def _read_rows(table: Table, sheet: Sheet, survey: Survey) -> None:
    place = table.place = survey.places[sheet.key]
    table.columns = {str(cell.content): place.columns[key] for key, cell in survey.body_columns(sheet)}
    rows = _contents(table, sheet, survey)
    marker = sheet.cells[END]["name"].content
    reach = max(
        other.size for other in survey.blueprint.sheets.values() if other.table == sheet.table and other.part != "input"
    )
    start, end = place.lines.get(HEADING, min(place.body, default=1) - 1), max(place.body, default=0) + 1
    taken: set[int] = set()
    for line in sorted({*place.body, *(line for line in rows if line >= end)}):
        raw = rows.get(line, {})
        number = raw.pop(NUMBER, None) if NUMBER in sheet.cells[BODY] else float(line - start)
        slot = int(number) if type(number) is float and number.is_integer() and 0 < number <= reach else 0
        if line >= end or slot in taken:
            slot = 0
        taken.add(slot)
        if raw.get("name") == marker:
            del raw["name"]
        if line >= end and not _looks_like_a_row(table, raw):
            continue
        if raw.keys() - {"notes"}:
            table.entries.append(Entry(table, line, raw, slot=slot, beyond=line >= end))
        elif slot:
            table.free[slot] = line


def _contents(table: Table, sheet: Sheet, survey: Survey) -> dict[int, dict[str, Value | Written]]:
    """What is filled in, by line and key."""
    page, place = survey.pages[sheet.key], survey.places[sheet.key]
    rows: dict[int, dict[str, Value | Written]] = {}
    for key, at in table.columns.items():
        for line in _filled_lines(at, place, survey, sheet):
            rows.setdefault(line, {})[key] = page.content(*place.at(line, at))
    return rows


def _filled_lines(column: int, place: Place, survey: Survey, sheet: Sheet) -> Iterator[int]:
    page = survey.pages[sheet.key]
    if place.across:
        yield from (line for row, line in page.filled() if row == column)
    else:
        yield from page.values[column].keys() | page.formulas[column].keys()


def _looks_like_a_row(table: Table, raw: dict[str, Value | Written]) -> bool:
    """Past the end marker, a name with a typed number is a row; anything less is a note."""
    return "name" in raw and any(
        type(found) is float and table.field_of(key).kind.numeric for key, found in raw.items()
    )
