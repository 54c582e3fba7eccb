"""What counts but cannot be seen."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ..excel.blueprint import Sheet
from ..excel.placement import Area
from .findings import Finding, around
from .survey import Survey


def hidden_findings(survey: Survey) -> Iterator[Finding]:
    for sheet in survey.sheets():
        page = survey.pages[sheet.key]
        if page.hidden:
            yield Finding("hidden-data", Area.cell(page.title, 1, 1), f"The sheet {page.title} is hidden")
            continue
        if page.hidden_rows or page.hidden_columns:
            cells = _cells_that_count(sheet, survey)
            hidden = [(row, column) for row, column in cells if row in page.hidden_rows]
            yield from _hidden_lines(page.title, hidden, 0, "hidden or filtered out")
            hidden = [(row, column) for row, column in cells if any(column in span for span in page.hidden_columns)]
            yield from _hidden_lines(page.title, hidden, 1, "hidden")
        concealed = [at for row, column in page.concealed if survey.site_at(at := (page.title, row, column))]
        if concealed and (site := survey.site_at(concealed[0])):
            more = f" and {len(concealed) - 1:,} more cells" if concealed[1:] else ""
            message = f"{survey.words(site)}{more}: a format hides the number"
            yield Finding("hidden-data", around(concealed), message, "" if more else survey.name(site))


def _cells_that_count(sheet: Sheet, survey: Survey) -> list[tuple[int, int]]:
    """Stated inputs, and figures outside spare rows. People hide empty columns and spare rows for good reason."""
    page, in_use = survey.pages[sheet.key], survey.row_names.get(sheet.table)
    cells = []
    for row, column in page.filled():
        site = survey.site_at((page.title, row, column))
        if site is None:
            continue
        cell = survey.cell(site)
        spare = site.number and sheet.part != "input" and in_use is not None and site.number not in in_use
        if cell.role == "input" or (cell.role in ("formula", "number") and cell.quantity and not spare):
            cells.append((row, column))
    return cells


def _hidden_lines(title: str, cells: Iterable[tuple[int, int]], axis: int, how: str) -> Iterator[Finding]:
    cells = sorted(cells, key=lambda cell: cell[axis])
    ranks = {line: line - rank for rank, line in enumerate(dict.fromkeys(cell[axis] for cell in cells))}
    for _, run in groupby(cells, key=lambda cell: ranks[cell[axis]]):
        area = around([(title, *cell) for cell in run])
        yield Finding("hidden-data", area, f"{('Rows', 'Columns')[axis]} of {title} that count are {how}")
