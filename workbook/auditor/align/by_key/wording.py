"""The parts of a formula in the model's words: `read_warm[B]`, not `'Reads by job'!S9`."""

from ....formats.xlsx.addresses import Area, parse_area
from ....sheets.file_format import VALUE, WORDS
from .workbook_map import CellKey, WorkbookMap


def reference_in_words(reference: str, here: CellKey, book_map: WorkbookMap) -> str:
    area = parse_area(reference, book_map.places[here.sheet].title)
    return (area and _area_words(area, here, book_map)) or reference


def equation(cell_key: CellKey, book_map: WorkbookMap) -> str:
    """How the sheet itself says that the cell is worked out."""
    sheet = book_map.blueprint.sheets[cell_key.sheet]
    words = sheet.cells.get(WORDS, {}).get(cell_key.column) if cell_key.number else None
    if cell_key.column == VALUE and not sheet.table:
        words = sheet.cells[cell_key.line].get(WORDS)
    return str(words.content) if words else ""


def _area_words(area: Area, here: CellKey, book_map: WorkbookMap) -> str:
    """The name of the figure that these cells hold; empty if they do not all hold the same one."""
    first, last = book_map.key_at(area[:3]), book_map.key_at((area.sheet, area.bottom, area.right))
    if not (first and last and first[:3] == last[:3] and book_map.cell(first).quantity):
        return ""
    sheet = book_map.blueprint.sheets[first.sheet]
    if not first.number:
        return book_map.name(first)
    if first != last:
        whole = (first.number, last.number) == (1, sheet.size)
        return f"{first.column}[{'all' if whole else f'{_row(first, book_map)} to {_row(last, book_map)}'}]"
    own_row = (sheet.table, first.number) == (book_map.blueprint.sheets[here.sheet].table, here.number)
    return first.column if own_row else f"{first.column}[{_row(first, book_map)}]"


def _row(cell_key: CellKey, book_map: WorkbookMap) -> str:
    return book_map.subject(cell_key) or f"no. {cell_key.number}"
