"""Finds cells that count towards the figures, but are hidden."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Page
from ...formats.xlsx.number_formats import shows_every_digit
from ...formats.xlsx.shown_text import shown_text
from ...sheets.blueprint import Sheet
from ...sheets.file_format import ALL_CHECKS, NOTES, VALUE
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Finding, Position, and_more, around

_ROW, _COLUMN = 1, 2  # within a position
_MOST_RUNS = 3


def hidden_data_findings(book_map: WorkbookMap) -> Iterator[Finding]:
    for sheet in book_map.sheets():
        page = book_map.pages[sheet.key]
        if page.hidden:
            yield Finding("hidden-data", Area.cell(page.title, 1, 1), f"The sheet {page.title} is hidden")
            continue
        if page.hidden_rows:
            cells = that_count(sheet, book_map, (cell for cell in page.filled() if cell[0] in page.hidden_rows))
            yield from _runs(cells, _ROW, f"Rows of {page.title} that count are hidden or filtered out")
        if columns := {at for at in {*page.values, *page.formulas} if any(at in span for span in page.hidden_columns)}:
            cells = that_count(sheet, book_map, (cell for cell in page.filled() if cell[1] in columns))
            yield from _runs(cells, _COLUMN, f"Columns of {page.title} that count are hidden")
        # A format that shows something else, and not just nothing, is judged by what it shows.
        blank = (at for at in page.concealed if not _shows_other_text(page, *at))
        if (cells := that_count(sheet, book_map, blank)) and (cell_key := book_map.key_at(cells[0])):
            more = and_more(cells, "cell")
            message = f"{book_map.words(cell_key)}{more}: a format hides the number"
            yield Finding("hidden-data", around(cells), message, "" if more else book_map.name(cell_key))


def _shows_other_text(page: Page, row: int, column: int) -> bool:
    code = page.format_at(row, column)
    return not shows_every_digit(code) and bool(shown_text(page.values[column].get(row, 1.0), code))


def that_count(sheet: Sheet, book_map: WorkbookMap, cells: Iterable[tuple[int, int]]) -> list[Position]:
    """The stated inputs among these cells, and the figures outside spare rows. Hiding anything else is harmless."""
    title, in_use = book_map.pages[sheet.key].title, book_map.row_names.get(sheet.table)

    def counts(position: Position) -> bool:
        if (cell_key := book_map.key_at(position)) is None:
            return False
        cell = book_map.cell(cell_key)
        if (cell_key.column if sheet.table else cell_key.line) in sheet.collapsed:  # it was built hidden
            return False
        if cell.role == "input":
            return not str(cell.content).endswith(NOTES)
        if sheet.part == "summary" and cell.role == "formula" and not cell.quantity:  # a payment or a check, if in use
            shown = book_map.stored(position)
            is_figure = cell_key.column == VALUE and type(shown) is float
            return cell_key.line == ALL_CHECKS or is_figure or isinstance(shown, str)
        spare = bool(cell_key.number) and in_use is not None and cell_key.number not in in_use
        return cell.role in ("formula", "number") and bool(cell.quantity) and not spare

    return list(filter(counts, ((title, row, column) for row, column in cells)))


def _runs(cells: list[Position], axis: int, message: str) -> Iterator[Finding]:
    """One finding for each run of hidden lines. A filter can leave hundreds of runs, so many runs make one finding."""
    cells = sorted(cells, key=lambda cell: cell[axis])
    lines = dict.fromkeys(int(cell[axis]) for cell in cells)
    starts = {line: line - rank for rank, line in enumerate(lines)}
    runs = [list(run) for _, run in groupby(cells, key=lambda cell: starts[int(cell[axis])])]
    for run in [cells] if len(runs) > _MOST_RUNS else runs:
        yield Finding("hidden-data", around(run), message)
