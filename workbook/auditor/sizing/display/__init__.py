"""What a reader sees. Whatever they would take for one of our figures must equal it."""

from collections.abc import Iterator

from ....formats.xlsx.conditional_formats import read_conditional_formats
from ....formats.xlsx.drawings import read_drawings
from ...compare.findings import Finding
from .charts import chart_findings
from .covered import merge_findings, print_findings, shape_findings
from .figures import Figures
from .formats import format_findings
from .imitations import imitation_findings


def display_findings(figures: Figures) -> Iterator[Finding]:
    book_map = figures.book_map
    rules, drawn = {}, {}
    with book_map.book.package() as package:
        styles = package.xml(part) if (part := package.part_of_kind("styles")) else None
        parts = package.sheets()
        for key, page in book_map.pages.items():
            assert page.settings is not None
            rules[key] = [] if styles is None else list(read_conditional_formats(page.settings, page.title, styles))
            drawn[key] = list(read_drawings(package, page.title, parts[page.title][2], page.settings))
    for sheet in book_map.sheets():
        yield from format_findings(figures, sheet, rules[sheet.key])
        yield from merge_findings(figures, book_map.pages[sheet.key])
        yield from shape_findings(figures, drawn[sheet.key])
        yield from chart_findings(figures, sheet, drawn[sheet.key])
        yield from print_findings(figures, sheet)
    yield from imitation_findings(figures)
