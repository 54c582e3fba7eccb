"""A workbook with the blueprint laid over it: what each cell is, in the model's words."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...formats.xlsx.book import Book
from ...model.fields import TABLES
from ...sheets.blueprint import Blueprint, BlueprintCell, Sheet
from ...sheets.file_format import BODY, CHECK, DRIVER_SUFFIX, LABEL, STEPS, VALUE
from ...sheets.placement import Placement
from ..compare.findings import Position
from .alignment import find_pages, find_place


class Site(NamedTuple):
    """One of the blueprint's cells. `number` counts a table's body lines from 1, and is 0 elsewhere."""

    sheet: str
    line: str
    column: str
    number: int = 0


class Survey:
    def __init__(self, book: Book, blueprint: Blueprint) -> None:
        self.book, self.blueprint = book, blueprint
        self.pages = find_pages(book, blueprint)
        places = {}
        for key, page in self.pages.items():
            names = {name: target for name, target in blueprint.names.items() if target.sheet == key}
            places[key] = find_place(blueprint.sheets[key], page, book, names)
        self.places = places
        self.placement = Placement(blueprint, places)
        self.keys = {page.title: key for key, page in self.pages.items()}
        self.row_names: dict[str, dict[int, str]] = {table: {} for table in TABLES}  # by ledger line number

    def sheets(self) -> Iterator[Sheet]:
        return (sheet for key, sheet in self.blueprint.sheets.items() if key in self.pages)

    def cell(self, site: Site) -> BlueprintCell:
        return self.blueprint.sheets[site.sheet].cells[site.line][site.column]

    def position(self, site: Site) -> Position:
        place = self.places[site.sheet]
        line = place.body[site.number - 1] if site.number else place.lines[site.line]
        return place.title, *place.at(line, place.columns[site.column])

    def fixed_sites(self, sheet: Sheet) -> Iterator[tuple[Site, BlueprintCell]]:
        """The cells outside a table's body that are still there."""
        place = self.places[sheet.key]
        for line in sheet.lines:
            if line in place.lines:
                for column, cell in sheet.cells[line].items():
                    if column in place.columns:
                        yield Site(sheet.key, line, column), cell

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

    def site_at(self, position: Position) -> Site | None:
        """Which of the blueprint's cells this is, if any."""
        title, row, column = position
        if (key := self.keys.get(title)) is None:
            return None
        lines, columns = self._keys_by_position[key]
        line_at, column_at = self.places[key].at(row, column)
        line, number = lines.get(line_at, ("", 0))
        known = columns.get(column_at, "") in self.blueprint.sheets[key].cells.get(line, {})
        return Site(key, line, columns[column_at], number) if known else None

    def name(self, site: Site) -> str:
        """The figure, field or check that a cell holds, or that its line or column does."""
        sheet = self.blueprint.sheets[site.sheet]
        own = sheet.body.get(site.column) if sheet.table else sheet.cells[site.line].get(VALUE)
        id = self.cell(site).quantity or (own.quantity if own else "")
        return short_name(id) if id else site.column if sheet.table else site.line

    def subject(self, site: Site) -> str:
        return self.row_names.get(self.blueprint.sheets[site.sheet].table, {}).get(site.number, "")

    def words(self, site: Site) -> str:
        """The cell as a reader would name it."""
        sheet = self.blueprint.sheets[site.sheet]
        label = sheet.cells[LABEL].get(site.column) if sheet.table else sheet.cells[site.line].get(LABEL)
        text = str(label.content) if label and label.role == "text" and label.content else self.name(site)
        if site.number and sheet.part != "input":
            unnamed = f"step {site.number}" if sheet.table == STEPS else f"spare row {site.number}"
            return f"{text} of {self.subject(site) or unnamed}"
        if self.cell(site).quantity.endswith(DRIVER_SUFFIX):
            return f"What drives {text}"
        return f"{text} on the summary" if sheet.part == "summary" else text


def short_name(id: str) -> str:
    """A figure's, field's or check's name, from its id."""
    return id.removeprefix(CHECK) if id.startswith(CHECK) else id.partition(".")[2]
