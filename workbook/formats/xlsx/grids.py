"""The sheets of a workbook as grids of text, so that they are read as any other table is."""

import re
from collections import defaultdict
from pathlib import Path

from ...errors import Problem
from ..cells import Cell
from ..tables.grid import MAX_CELLS, MAX_TABLE_ROWS, Grid
from .addresses import Area, letters
from .book import Book, Page, read_book
from .engine import CellError
from .number_formats import number_text
from .own_copy import is_only_own_copy
from .xml import TRUE

_NOT_STORED = (
    "this formula has no stored value",
    "Recalculate and save the file in a spreadsheet program, or type the value",
)
_MERGED = "this number is merged over several rows", "Unmerge the cells, and give each row its own value"
_NO_DATE = "this number is formatted as a date, but is no day in the calendar", "Format the cell as a number"


def sheet_grids(path: Path, max_bytes: int) -> list[Grid]:
    """A grid for each worksheet, in order."""
    book = read_book(path, max_bytes, max_cells=2 * MAX_CELLS)
    return [_grid(book, page) for page in book.pages if not is_only_own_copy(page)] or [Grid(str(path))]


def _grid(book: Book, page: Page) -> Grid:
    columns_of = defaultdict(list)
    for row, column in page.filled():
        columns_of[row].append(column)
    rows: dict[int, dict[int, Cell]] = {}
    for row in sorted(columns_of):
        cells = {column: _cell(book, page, row, column) for column in columns_of[row]}
        if filled := {column: cell for column, cell in cells.items() if cell.text or cell.fault}:
            rows[row] = filled
        if len(rows) > MAX_TABLE_ROWS:
            break
    for area in page.merged:
        _fill_down(rows, area)
    grid = Grid(str(book.path), page.title)
    for row, cells in rows.items():
        if row - 1 not in rows:
            grid.add({})
        grid.add(dict(sorted(cells.items())))
    if not page.hidden_rows.isdisjoint(rows):
        grid.notes.append(Problem(grid.file, "hidden and filtered rows count too", place=page.title))
    return grid


def _cell(book: Book, page: Page, row: int, column: int) -> Cell:
    value, file, place = page.values[column].get(row), str(book.path), f"{page.title}!{letters(column)}{row}"
    # A program that does not calculate asks for it on opening, and may store 0 for every formula.
    placeholder = value == 0 and row in page.formulas[column] and book.calculation.get("fullCalcOnLoad") in TRUE
    if placeholder or (row, column) in page.uncalculated:
        return Cell("", file, place, fault=_NOT_STORED)
    if isinstance(value, CellError):
        fault = f"the cell shows the error {value}", "Mend its formula, or type the value"
        return Cell(str(value), file, place, fault=fault)
    if not isinstance(value, float):
        return Cell("" if value is None else str(value).strip(), file, place)
    try:
        return Cell(number_text(value, page.formats.get((row, column), ""), book.epoch), file, place, exact=True)
    except OverflowError:
        return Cell(str(value), file, place, fault=_NO_DATE)


def _fill_down(rows: dict[int, dict[int, Cell]], merged: Area) -> None:
    """Text that is merged over several rows holds for each. A number might be each row's or their sum."""
    if cell := rows.get(merged.top, {}).get(merged.left):
        if re.match(r"[0-9.,]++(?!-)", cell.text):
            cell = cell._replace(fault=_MERGED)
        for row in range(merged.top + 1, min(merged.bottom, merged.top + MAX_TABLE_ROWS) + 1):
            if row in rows:
                rows[row][merged.left] = cell
