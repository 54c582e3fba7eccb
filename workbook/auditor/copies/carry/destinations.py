"""Where the cells of our sheets in a reviewed workbook are in the workbook that is built from it."""

from collections.abc import Iterator, Mapping
from itertools import count, takewhile
from typing import NamedTuple

from ....formats.xlsx.addresses import LAST_COLUMN, LAST_ROW, Area
from ....formats.xlsx.engine import Value
from ....inventory.records import Inventory
from ....model.names import marks_column
from ....sheets.blueprint import BlueprintCell, Sheet
from ....sheets.build import BuiltWorkbook
from ....sheets.file_format import (
    BANNER_ROWS,
    BODY,
    END,
    LABEL,
    NAME,
    OWN,
    PROVENANCE,
    PROVENANCE_KEYS,
    SITE,
    VALUE,
    data_line,
    is_mark,
)
from ....sheets.placement import Placement
from ...align.by_key.workbook_map import CellKey
from ...compare.findings import Position
from ...compare.meaning import within
from ...compare.values import spelled
from ...result import Audit

RowNames = Mapping[tuple[str, str], str]  # by table and name in the reviewed workbook, a row's new name
_ROW_LINES = (BODY, data_line(1))  # each stands for all the rows of a table
_SCENARIO = "recovery."  # starts the id of a scenario's figure, which is a line of a ledger if there is one scenario


class _Rows(NamedTuple):
    """The lines of a sheet that hold a table's rows: its body, or a ledger's line for each data row."""

    table: str
    line: str
    at: list[int]  # each one's row or column on the sheet


class Destinations:
    """Each method takes a place in the reviewed workbook. It gives None where the new one has no such place."""

    def __init__(self, audit: Audit, new: BuiltWorkbook, renamed: RowNames) -> None:
        assert audit.inspection
        self.old, self._inputs, self.new = audit.inspection.book_map, audit.inspection.inputs, new
        self._notes = {note.cell[:3] for note in audit.remarks.notes}
        self._renamed, self._inventory = renamed, new.evaluation.inventory
        self._numbers = _row_numbers(self._inventory)
        self._old_rows, self._new_rows = _rows_by_sheet(self.old.placement), _rows_by_sheet(new.placement)
        # An input is known by its unit too.
        self._input_homes = {
            (cell.quantity, cell.factor): CellKey(sheet.key, line, column)
            for sheet in new.blueprint.sheets.values()
            for line, cells in sheet.cells.items()
            for column, cell in cells.items()
            if cell.quantity and sheet.part == "input"
        }

    def cell(self, position: Position) -> Position | None:
        title, row, column = position
        if (old := self._key_at(position)) is None:
            sheet = self.new.blueprint.sheets.get(self.old.keys.get(title, ""))
            is_banner = row <= BANNER_ROWS and column == 1 and position not in self._notes
            return (sheet.title, row, column) if sheet and is_banner else None
        if (new := self._key(old)) is None:
            return None
        place, rows = self.new.placement.places[new.sheet], self._new_rows[new.sheet].at
        if new.line not in _ROW_LINES:
            rows = [place.lines[new.line]]
        number = self._number(old) if old.number else 1
        if new.line == BODY and not old.number:  # the one scenario is now one of several
            number = self._row("recovery", self.old.row_names["recovery"].get(1, ""))
        if not 0 < number <= len(rows):
            return None
        return place.title, *place.at(rows[number - 1], place.columns[new.column])

    def _key_at(self, position: Position) -> CellKey | None:
        """A line for a data row is given as a row of a table."""
        if (key := self.old.key_at(position)) is None:
            return None
        rows = self._old_rows[key.sheet]
        if rows.line != BODY and position[1] in rows.at:
            return key._replace(line=rows.line, number=rows.at.index(position[1]) + 1)
        return key

    def top_of(self, title: str) -> Position:
        """The title of that sheet, or else of the first: the place for a comment whose cell is gone."""
        sheets = self.new.blueprint.sheets
        return sheets.get(self.old.keys.get(title, ""), next(iter(sheets.values()))).title, 1, 1

    def cells_in(self, area: Area) -> list[Position]:
        """Those of our cells in the reviewed workbook, row by row."""
        return sorted(at for at, _ in _cells_in(self.old.placement, area))

    def value(self, position: Position) -> Value:
        """What a cell stands for: a site figure's value on the new inputs, or else what the cell stored."""
        key = self.old.key_at(position)
        id = self.old.cell(key).quantity if key else ""
        quantity = self.new.evaluation.model.quantities.get(id)
        if quantity and id.startswith(SITE) and not quantity.field:
            return self.new.evaluation.site(quantity.name).number
        return self.old.stored(position)

    def _key(self, old: CellKey) -> CellKey | None:
        """A figure or an input is known by its id, and may be on another sheet now. Other cells go with their line."""
        cell, sheet = self.old.cell(old), self.old.blueprint.sheets[old.sheet]
        if cell.role == "input" and is_mark(str(cell.content)):
            return self._marks(old, str(cell.content))
        if self._has_stayed(old):
            return old
        if cell.quantity:
            home = self._home(cell, sheet)
            is_alike = home and (home.line in _ROW_LINES) == (old.line in _ROW_LINES)
            return home if is_alike or cell.quantity.startswith(_SCENARIO) else None
        figure = old._replace(line=BODY) if sheet.table else old._replace(column=VALUE)
        beside = sheet.cells[figure.line].get(figure.column)
        if not (beside and beside.quantity and (home := self._key(figure))):
            return None
        new = home._replace(line=old.line) if sheet.table else home._replace(column=old.column)
        is_alike = bool(sheet.table) == (home.line == BODY)
        return new if is_alike and self._has_same_role(old, new) else None

    def _has_same_role(self, old: CellKey, new: CellKey) -> bool:
        """A word may stand where a formula or a number did. It then says something else."""
        cell = self._new_cell(new)
        return cell is not None and (self.old.cell(old).role == "text" or cell.role != "text")

    def _has_stayed(self, key: CellKey) -> bool:
        """Whether the new workbook has the same thing under that key."""
        old, new = self.old.cell(key), self._new_cell(key)
        if new is None or (old.quantity, old.factor) != (new.quantity, new.factor):
            return False
        before, now = self.old.blueprint.sheets[key.sheet], self.new.blueprint.sheets[key.sheet]
        if old.quantity or before.table:
            return True
        return self._has_same_role(key, key) and _subject(before, key) == _subject(now, key)

    def _new_cell(self, key: CellKey) -> BlueprintCell | None:
        sheet = self.new.blueprint.sheets.get(key.sheet)
        return sheet.cells.get(key.line, {}).get(key.column) if sheet else None

    def _home(self, cell: BlueprintCell, sheet: Sheet) -> CellKey | None:
        if sheet.part == "input":
            return self._input_homes.get((cell.quantity, cell.factor))
        if (described := self.new.blueprint.quantities.get(cell.quantity)) is None:
            return None
        key, column, line = described.home
        home = CellKey(key, BODY if line == OWN else line.replace("#", "1"), column)
        # A ledger holds an input with its default applied, which the input's own cell does not.
        return home if self._new_cell(home) and self.new.blueprint.sheets[key].part != "input" else None

    def _marks(self, old: CellKey, mark: str) -> CellKey | None:
        """A column of marks follows its overlap or scenario, whose number may change."""
        table, _, number = mark.partition(":")
        name = next((each.name for each in self._inputs.tables[table].entries if str(each.marks) == number), "")
        is_spare = not name and int(number) > len(self._inventory.tables[table])
        new = old if is_spare else old._replace(column=marks_column(table, self._row(table, name)))
        return new if self._new_cell(new) else None

    def _row(self, table: str, name: str) -> int:
        return self._numbers.get((table, self._renamed.get((table, name), name)), 0)

    def _names(self, key: str) -> dict[int, str]:
        """The rows in use, by their number on the sheet of that key. Empty if its rows have no names."""
        sheet, (table, _, rows) = self.old.blueprint.sheets[key], self._old_rows[key]
        if table not in self._inventory.tables:
            return {}
        if sheet.part != "input":
            is_all_jobs = self.old.is_fitted and sheet.size == 1 and table == "overlaps"
            return {} if is_all_jobs else self.old.row_names[table]
        lines = {entry.line: entry.name for entry in self._inputs.tables[table].entries}
        return {number: lines[line] for number, line in enumerate(rows, 1) if line in lines}

    def _number(self, old: CellKey) -> int:
        """A row is known by its name. Spare rows follow those in use."""
        place, table = self.old.places[old.sheet], self._old_rows[old.sheet].table
        if old.sheet == PROVENANCE:
            cells = ((place.title, place.body[old.number - 1], place.columns.get(key, 0)) for key in PROVENANCE_KEYS)
            section, row, field = (spelled(self.old.stored(cell)) for cell in cells)
            return self._numbers.get((section, self._renamed.get((section, row), row), field), 0)
        if not (names := self._names(old.sheet)):
            return old.number
        if name := names.get(old.number):
            return self._row(table, name)
        return len(self._inventory.tables[table]) + sum(number not in names for number in range(1, old.number + 1))

    def area(self, area: Area) -> Area | None:
        """The range that holds what this one did. One over all rows of a table takes in its new rows too."""
        return self._whole_table(area) or self.shifted(area)

    def shifted(self, area: Area) -> Area | None:
        """The range of the same shape, if each cell has kept its place in it and nothing has come in."""
        if area.is_cell:
            return Area.cell(*found) if (found := self.cell(area[:3])) else None
        cells = dict(_cells_in(self.old.placement, area))
        moved = {at: to for at in cells if (to := self.cell(at))}
        steps = {(to[0], to[1] - at[1], to[2] - at[2]) for at, to in moved.items()}
        if len(steps) != 1 or any(_is_filled(cell) and at not in moved for at, cell in cells.items()):
            return None
        ((title, down, right),) = steps
        new = Area(title, area.top + down, area.left + right, area.bottom + down, area.right + right)
        arrived = {at for at, cell in _cells_in(self.new.placement, new) if _is_filled(cell)}
        return new if _fits(new) and arrived <= set(moved.values()) and not self._reads_notes(area) else None

    def _reads_notes(self, area: Area) -> bool:
        """Whether it holds a reviewer's own number, or their text in one of our rows. Those become comments."""
        notes = [at for at in self._notes if within(Area.cell(*at), area)]
        return any(
            not isinstance(self.old.content(at), str) or self.cells_in(Area(at[0], at[1], 1, at[1], LAST_COLUMN))
            for at in notes
        )

    def _whole_table(self, area: Area) -> Area | None:
        key = self.old.keys[area.sheet]
        place, rows = self.old.places[key], self._old_rows[key]
        (first, left), (last, right) = place.at(area.top, area.left), place.at(area.bottom, area.right)
        in_use = [rows.at[number - 1] for number in self._names(key) if number <= len(rows.at)] or rows.at
        if first == last or not in_use or min(in_use) < first or last < max(in_use) or self._reads_notes(area):
            return None
        steps = set()
        for column, at in place.columns.items():
            if left <= at <= right and column in self.old.blueprint.sheets[key].cells[rows.line]:
                if (new := self._key(CellKey(key, rows.line, column))) is None or new.line not in _ROW_LINES:
                    return None
                steps.add((new.sheet, self.new.placement.places[new.sheet].columns[new.column] - at))
        if len(steps) != 1:
            return None
        ((new_key, step),) = steps
        is_in_a_ledger = data_line(1) in (rows.line, self._new_rows[new_key].line)
        if is_in_a_ledger and (first < rows.at[0] or last > rows.at[-1]):  # other figures stand above and below
            return None
        to = self.new.placement.places[new_key]
        top, bottom = self._new_lines(key, new_key, first, last)
        moved = to.area(top, bottom, left + step, right + step)
        return moved if top and to.across == place.across and _fits(moved) else None

    def _new_lines(self, key: str, new_key: str, first: int, last: int) -> tuple[int, int]:
        """The ends of a range over a whole table. It keeps its length if it can, so that ranges still pair up."""
        old, (table, _, rows) = self._old_rows[key].at, self._new_rows[new_key]
        old_lines, new_lines = self.old.places[key].lines, self.new.placement.places[new_key].lines
        headings = sorted((at, line) for line, at in old_lines.items() if first <= at < min(filter(None, old)))
        top = new_lines.get(headings[0][1], 0) if headings else rows[0]
        if first == 1:
            top = 1
        bottom = top + last - first
        if last > max(old):
            return top, max(bottom, new_lines.get(END, rows[-1]))
        if last == max(old):
            return top, rows[-1]
        shortest = min(len(each.at) for each in self._new_rows.values() if each.table == table)
        in_use = max(1, len(self._inventory.tables.get(table, ())))
        return top, min(max(bottom, rows[0] + in_use - 1), rows[shortest - 1])

    def searched(self, keys: Area, found: Position) -> Area | None:
        """The column of keys in which a search still finds that cell, though other rows have come or gone."""
        if (to := self.cell(found)) is None:
            return None
        title, _, column = to
        rows = [at[1] for at in map(self.cell, self.cells_in(keys)) if at and (at[0], at[2]) == (title, column)]
        top, bottom = (1, LAST_ROW) if keys.bottom == LAST_ROW else (min(rows, default=1), max(rows, default=1))
        new = Area(title, top, column, bottom, column)
        cells = dict(_cells_in(self.new.placement, new))
        if to in cells and cells[to].role == "text":
            return new if min(at for at, cell in cells.items() if cell[:2] == cells[to][:2]) == to else None
        return new

    def reads_alike(self, position: Position) -> bool:
        """Whether a search for what the cell says would find it in its new place. A label or a name may change."""
        if (old := self._key_at(position)) is None or (new := self._key(old)) is None:
            return False
        if old.number and old.column in (NAME, LABEL):
            name = self._names(old.sheet).get(old.number, "")
            return self._renamed.get((self._old_rows[old.sheet].table, name), name) == name
        cell = self._new_cell(new)
        return cell is not None and (cell.role != "text" or cell.content == self.old.stored(position))


def _rows_by_sheet(placement: Placement) -> dict[str, _Rows]:
    found = {}
    for key, place in placement.places.items():
        sheet = placement.blueprint.sheets[key]
        found[key] = _Rows(sheet.table, BODY, place.body)
        if lines := list(takewhile(sheet.cells.__contains__, map(data_line, count(1)))):
            found[key] = _Rows("data", lines[0], [place.lines.get(line, 0) for line in lines])
    return found


def _subject(sheet: Sheet, key: CellKey) -> str | float:
    """What a list's line is about: its figure, or else its label. Some lines are only numbered."""
    value, label = (sheet.cells[key.line].get(column) for column in (VALUE, LABEL))
    if value and value.quantity:
        return value.quantity
    return label.content if label and label.role == "text" else ""


def _is_filled(cell: BlueprintCell) -> bool:
    return cell.role != "text" or bool(cell.content)


def _fits(area: Area) -> bool:
    return min(area.top, area.left) > 0 and area.bottom <= LAST_ROW and area.right <= LAST_COLUMN


def _cells_in(placement: Placement, area: Area) -> Iterator[tuple[Position, BlueprintCell]]:
    for key, place in placement.places.items():
        if place.title != area.sheet:
            continue
        (first, left), (last, right) = place.at(area.top, area.left), place.at(area.bottom, area.right)
        columns = {column: at for column, at in place.columns.items() if left <= at <= right}
        for line, at in (*place.lines.items(), *((BODY, at) for at in place.body)):
            if first <= at <= last:
                cells = placement.blueprint.sheets[key].cells.get(line, {})
                yield from (
                    ((place.title, *place.at(at, columns[each])), cells[each]) for each in columns if each in cells
                )


def _row_numbers(inventory: Inventory) -> dict[tuple[str, ...], int]:
    """Of each table's rows by table and name, and of the Provenance sheet's by address."""
    traced = (tuple(address) for address, _ in inventory.provenances())
    numbers = {address: number for number, address in enumerate(traced, 1)}
    for table in inventory.tables:
        numbers.update(((table, name), number) for number, name in enumerate(inventory.names(table), 1))
    return numbers
