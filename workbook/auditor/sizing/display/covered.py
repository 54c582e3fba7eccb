"""Figures that a reader cannot see: under a merged cell or a shape, or left off the printed page."""

import re
from collections.abc import Iterator

from ....formats.xlsx.addresses import Area, parse_area
from ....formats.xlsx.book import Page
from ....formats.xlsx.drawings import Drawn
from ....sheets.blueprint import Sheet
from ....sheets.file_format import CHECKS, RESULT, SUMMARY, UNIT, VALUE
from ...compare.findings import Finding
from ...compare.meaning import within
from ...compare.values import spelled
from .figures import Figures

_PART = re.compile(r"(?:'(?:[^']|'')*'|[^,'])+")  # one range of several
_PRINT_AREAS = ("_xlnm.print_area", "print_area")


def merge_findings(figures: Figures, page: Page) -> Iterator[Finding]:
    """A merged cell shows only its first cell. The others keep their contents, and formulas still read them."""
    for area in page.merged:
        first = page.title, area.top, area.left
        if hidden := [cell for cell in figures.within(area) if cell != first and cell not in figures.reported]:
            yield figures.finding(hidden, "a merged cell covers it", spelled(figures.value(first)), area)


def shape_findings(figures: Figures, drawn: list[Drawn]) -> Iterator[Finding]:
    for each in drawn:
        if each.covers and (hidden := list(figures.within(each.covers))):
            shown = f'a {each.noun} that says "{each.text}"' if each.text else f"a {each.noun}"
            yield figures.finding(hidden, f"a {each.noun} lies over it", shown)


def print_findings(figures: Figures, sheet: Sheet) -> Iterator[Finding]:
    """The summary and the checks are what gets signed. Anyone may print a part of another sheet."""
    book_map = figures.book_map
    title = book_map.pages[sheet.key].title
    definition = next(filter(None, (book_map.book.names.get((title, name)) for name in _PRINT_AREAS)), "")
    areas = [area for part in _PART.findall(definition) if (area := parse_area(part.strip(), title))]
    if sheet.key not in (SUMMARY, CHECKS) or not areas:
        return
    printed = sheet.lines[: sheet.lines.index(sheet.unprinted)] if sheet.unprinted else sheet.lines
    columns = (VALUE, UNIT) if sheet.key == SUMMARY else (RESULT,)
    cells = (
        book_map.position(key)
        for key, _ in book_map.fixed_cells(sheet)
        if key.line in printed and key.column in columns
    )
    lost = [
        cell for cell in cells if figures.matters(cell) and not any(within(Area.cell(*cell), area) for area in areas)
    ]
    if lost:
        shown = f"a printed page of only {', '.join(area.local() for area in areas)}"
        yield figures.finding(lost, "the print area leaves it out", shown)
