"""The rows and cells of one sheet's XML, by number."""

from collections.abc import Iterator
from string import ascii_letters, digits

from openpyxl.utils.cell import column_index_from_string

from .xml import Element, children


def numbered_rows(sheet: Element) -> Iterator[tuple[int, Element]]:
    """A row without a number is where its cells say, or else after the row before it."""
    number = 0
    for row in children(sheet, "sheetData/row"):
        addresses = (cell.get("r", "").lstrip(ascii_letters) for cell in row)
        number = int(row.get("r") or next(filter(None, addresses), number + 1))
        yield number, row


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """A cell without an address follows the one before it."""
    number = 0
    for cell in row.iterchildren("{*}c"):
        address = cell.get("r")
        number = column_index_from_string(address.rstrip(digits)) if address else number + 1
        yield number, cell
