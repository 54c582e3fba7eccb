"""What the cells of the input sheets would hold if the workbook had no drift."""

from collections.abc import Iterable

from ....formats.xlsx.book import Written
from ....formats.xlsx.engine import Value
from ....sheets.file_format import PROVENANCE
from ...align.by_key.workbook_map import WorkbookMap
from ...compare.findings import Position
from .cell_value import is_typed
from .tables import InputTable


def sound_contents(book_map: WorkbookMap, tables: Iterable[InputTable]) -> dict[Position, Value]:
    """Each cell that reviewers may type in, as they left it, unless a finding mends it.

    Their notes are among them, because the workbook's checks notice what stands in or below a table.
    """
    values: dict[Position, Value] = {}
    for sheet in book_map.sheets():
        page = book_map.pages[sheet.key]
        for row, column in page.filled() if sheet.part == "input" and sheet.key != PROVENANCE else ():
            cell_key = book_map.key_at((page.title, row, column))
            if cell_key is None or book_map.cell(cell_key).role in ("input", "index"):
                values[page.title, row, column] = page.values[column].get(row)
    for table in tables:
        values |= _without_conversion(table, book_map)
        for entry in table.entries:
            for key, content in entry.raw.items():
                # A formula may have no stored value, and a row may have been typed over the end marker.
                if (isinstance(content, Written) or entry.beyond) and (position := entry.position(key)):
                    values[position] = entry.as_typed(key)
        values |= table.mended_cells
    return values


def _without_conversion(table: InputTable, book_map: WorkbookMap) -> dict[Position, Value]:
    """The converting cells that rightly hold no formula: a value is typed there, or no issued row needs one."""
    values: dict[Position, Value] = {}
    for key in table.handy_units:
        needed = {entry.line for entry in table.entries if key in entry.raw and (entry.issued or not table.place)}
        for line in table.place.body if table.place else [0]:
            if position := table.converting_position(line, key):
                content = book_map.content(position)
                if is_typed(content) or (content is None and line not in needed):
                    values[position] = book_map.stored(position)
    return values
