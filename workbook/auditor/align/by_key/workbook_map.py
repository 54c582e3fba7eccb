"""Maps a reviewed workbook to its blueprint: where each of the blueprint's cells is now, and what it is called."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ....formats.kinds import Kind
from ....formats.xlsx.addresses import Area
from ....formats.xlsx.book import EPOCH, Book, Written
from ....formats.xlsx.engine import Value
from ....model.declare import YEARS
from ....model.fields import TABLES
from ....sheets.blueprint import Blueprint, BlueprintCell, Sheet
from ....sheets.file_format import BODY, CHECK, DRIVER_SUFFIX, INPUT_FAULT, LABEL, STEPS, VALUE, kind_in
from ....sheets.placement import Placement
from ...compare.findings import Label, Position
from .explanations import aside_lines, is_prose
from .places import find_pages, find_place


class CellKey(NamedTuple):
    """One of the blueprint's cells. `number` counts a table's body lines from 1, and is 0 elsewhere."""

    sheet: str
    line: str
    column: str
    number: int = 0


class WorkbookMap:
    def __init__(self, book: Book, blueprint: Blueprint) -> None:
        self.book, self.blueprint = book, blueprint
        self.is_fitted = INPUT_FAULT in blueprint.names
        self.pages = find_pages(book, blueprint)
        places = {}
        for key, page in self.pages.items():
            names = {name: target for name, target in blueprint.names.items() if target.sheet == key}
            places[key] = find_place(blueprint.sheets[key], page, book, names)
        self.places = places
        self.placement = Placement(blueprint, places)
        self.keys = {page.title: key for key, page in self.pages.items()}
        self.row_names: dict[str, dict[int, str]] = {table: {} for table in TABLES}  # by ledger line number

    @cached_property
    def asides(self) -> dict[str, set[str]]:
        """By sheet, the lines of help blocks and context tables."""
        return aside_lines(self.blueprint)

    def is_prose(self, cell_key: CellKey) -> bool:
        sheet = self.blueprint.sheets[cell_key.sheet]
        is_text = self.cell(cell_key).role == "text"
        return is_text and is_prose(sheet, cell_key.line, cell_key.column, self.asides[sheet.key])

    def sheets(self) -> Iterator[Sheet]:
        return (sheet for key, sheet in self.blueprint.sheets.items() if key in self.pages)

    def cell(self, cell_key: CellKey) -> BlueprintCell:
        return self.blueprint.sheets[cell_key.sheet].cells[cell_key.line][cell_key.column]

    def position(self, cell_key: CellKey) -> Position:
        place = self.places[cell_key.sheet]
        line = place.body[cell_key.number - 1] if cell_key.number else place.lines[cell_key.line]
        return place.title, *place.at(line, place.columns[cell_key.column])

    def content(self, position: Position) -> Value | Written:
        return self.pages[self.keys[position[0]]].content(*position[1:])

    def stored(self, position: Position) -> Value:
        title, row, column = position
        return self.pages[self.keys[title]].values[column].get(row)

    def fixed_cells(self, sheet: Sheet) -> Iterator[tuple[CellKey, BlueprintCell]]:
        """The cells outside a table's body that are still there."""
        place = self.places[sheet.key]
        for line in sheet.lines:
            if line in place.lines:
                for column, cell in sheet.cells[line].items():
                    if column in place.columns:
                        yield CellKey(sheet.key, line, column), cell

    def body_columns(self, sheet: Sheet) -> Iterator[tuple[str, BlueprintCell]]:
        return ((key, cell) for key, cell in sheet.body.items() if key in self.places[sheet.key].columns)

    @cached_property
    def _keys_by_position(self) -> dict[str, tuple[dict[int, tuple[str, int]], dict[int, str]]]:
        return {
            key: (
                {at: (line, 0) for line, at in place.lines.items()}
                | {at: (BODY, number) for number, at in enumerate(place.body, 1)},
                {at: column for column, at in place.columns.items()},
            )
            for key, place in self.places.items()
        }

    def key_at(self, position: Position) -> CellKey | None:
        """Which of the blueprint's cells this is, if any."""
        title, row, column = position
        if (key := self.keys.get(title)) is None:
            return None
        lines, columns = self._keys_by_position[key]
        line_at, column_at = self.places[key].at(row, column)
        line, number = lines.get(line_at, ("", 0))
        known = columns.get(column_at, "") in self.blueprint.sheets[key].cells.get(line, {})
        return CellKey(key, line, columns[column_at], number) if known else None

    def is_ours(self, position: Position) -> bool:
        return self.key_at(position) is not None

    def stored_before(self, position: Position) -> Value:
        """A blueprint stores no values, and needs none: the engine is trusted with all of its formulas."""
        return None

    def disputed_before(self, cells: Iterable[Position]) -> set[Position]:
        return set()

    def label(self, position: Position) -> Label:
        if (cell_key := self.key_at(position)) is None:
            return Label("", words=Area.cell(*position).address())
        return Label(self.name(cell_key), self.subject(cell_key), self.words(cell_key))

    @cached_property
    def built(self) -> dict[str, dict[int, dict[int, str | float | Written]]]:
        """By sheet key, column and row: each formula, number and fixed text, as it should read at today's place."""
        built: dict[str, dict[int, dict[int, str | float | Written]]] = {}
        for sheet in self.sheets():
            place = self.places[sheet.key]
            cells = built[sheet.key] = defaultdict[int, dict[int, str | float | Written]](dict)
            for cell_key, cell in self.fixed_cells(sheet):
                _, row, column = self.position(cell_key)
                if cell.role == "formula":
                    cells[column][row] = Written(self.placement.formula(sheet.key, str(cell.content)))
                elif cell.role == "number" and kind_in(cell.style) == Kind.DATE.name:
                    cells[column][row] = float(cell.content) - (self.book.epoch - EPOCH).days
                elif cell.role != "input" and cell.content != "":
                    cells[column][row] = cell.content
            for key, cell in self.body_columns(sheet):
                contents: Iterable[float | Written] = map(float, range(1, len(place.body) + 1))
                if cell.role == "formula":
                    contents = map(Written, self.placement.column(sheet.key, str(cell.content)))
                elif sheet.part == "input":
                    continue
                for line, content in zip(place.body, contents, strict=True):
                    if line:
                        row, column = place.at(line, place.columns[key])
                        cells[column][row] = content
        return built

    def name(self, cell_key: CellKey) -> str:
        """The figure, field or check that a cell holds, or that its line or column does."""
        sheet = self.blueprint.sheets[cell_key.sheet]
        own = sheet.body.get(cell_key.column) if sheet.table else sheet.cells[cell_key.line].get(VALUE)
        id = self.cell(cell_key).quantity or (own.quantity if own else "")
        if id:
            return short_name(id)
        return cell_key.column if sheet.table else cell_key.line

    def subject(self, cell_key: CellKey) -> str:
        return self.row_names.get(self.blueprint.sheets[cell_key.sheet].table, {}).get(cell_key.number, "")

    def words(self, cell_key: CellKey) -> str:
        """The cell as a reader would name it."""
        sheet = self.blueprint.sheets[cell_key.sheet]
        label = sheet.cells[LABEL].get(cell_key.column) if sheet.table else sheet.cells[cell_key.line].get(LABEL)
        text = str(label.content) if label and label.role == "text" and label.content else self.name(cell_key)
        if cell_key.number and sheet.part != "input":
            noun = {STEPS: "step", YEARS: "year"}.get(sheet.table, "spare row")
            unnamed = f"{noun} {cell_key.number}"
            return f"{text} of {self.subject(cell_key) or unnamed}"
        if self.cell(cell_key).quantity.endswith(DRIVER_SUFFIX):
            return f"What drives {text}"
        return f"{text} on the summary" if sheet.part == "summary" else text


def short_name(id: str) -> str:
    """A figure's, field's or check's name, from its id."""
    return id.removeprefix(CHECK) if id.startswith(CHECK) else id.partition(".")[2]
