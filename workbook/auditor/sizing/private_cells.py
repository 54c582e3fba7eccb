"""The prices and remarks as issued. They unlock the manifest, and a buyer may clear them before forwarding a copy."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...formats.kinds import Kind
from ...formats.xlsx.book import Book
from ...sheets.blueprint import Blueprint, BlueprintCell, text
from ...sheets.file_format import PRIVATE, kind_in
from ...sheets.manifest import key_of
from ..align.by_key.explanations import is_as_issued
from ..align.by_key.workbook_map import CellKey, WorkbookMap


def keys_in(book: Book) -> Iterator[bytes]:
    """The keys to try on the manifest: one for each column that may hold the private values."""
    for page in book.pages:
        lines: dict[int, dict[str, int]] = defaultdict(dict)  # the row of each line's key, by the key's column
        for row, column, line in page.texts():
            if line.startswith(PRIVATE) and line.removeprefix(PRIVATE).isdecimal():
                lines[column][line] = row
        for rows, values in product(lines.values(), page.values.values()):
            yield key_of(values.get(row, "") for row in rows.values())


def without_cleared(blueprint: Blueprint, book: Book) -> Blueprint:
    """The blueprint, in which each private value that has been cleared was built empty."""
    book_map, sheets = WorkbookMap(book, blueprint), dict(blueprint.sheets)
    for sheet in book_map.sheets():
        cells = {line: dict(each) for line, each in sheet.cells.items()}
        for cell_key, cell in book_map.fixed_cells(sheet):
            if _is_private(cell_key, cell) and book_map.content(book_map.position(cell_key)) is None:
                cells[cell_key.line][cell_key.column] = text("", cell.style)
        sheets[sheet.key] = replace(sheet, cells=cells)
    return replace(blueprint, sheets=sheets)


def _is_private(cell_key: CellKey, cell: BlueprintCell) -> bool:
    """A price, a remark or a cost as issued, or a figure of an option. None of them feeds a figure."""
    if is_as_issued(*cell_key[:3]) and cell_key.line.startswith(PRIVATE):
        return True
    if cell.role != "number" or cell.quantity:
        return False
    kind = Kind.__members__.get(kind_in(cell.style))
    return not is_as_issued(*cell_key[:3]) or (kind is not None and kind.money)
