"""A copy of an audited workbook with the cells marked and a sheet of findings. Its cells stay as they are."""

import re
from itertools import count
from pathlib import Path

from ...errors import Problem, WorkbookError
from ...formats.report.blocks import Table
from ...formats.xlsx.addresses import Area, letters
from ...formats.xlsx.book import MAX_BYTES, Book, book_in
from ...formats.xlsx.macros import as_format
from ...formats.xlsx.package import open_package
from ...formats.xlsx.sheet_xml import numbered_cells, numbered_rows
from ...formats.xlsx.style_table import StyleTable
from ...formats.xlsx.transplant import Host, Rewrites, add_child
from ...formats.xlsx.writer import LEFT, BookWriter, SheetWriter, packed
from ...formats.xlsx.xml import Element, children
from ...sheets.manifest import Manifest
from ..compare.findings import Finding
from ..report import outputs_table, remark_rows, verdict_line
from ..result import Audit
from ..wording import change_words, effect_words, finding_details
from .hidden_sheets import add_private_values, lock_manifest, show_sheets

_Row = tuple[Area | None, list[str]]

_FILLS = {"error": "FFFF9C94", "warning": "FFFFD966", "change": "FFA9D3F5"}
_COLUMNS = {"Cell": 26, "Finding": 19, "What": 46, "Expected": 46, "Found": 32, "Effect": 50, "Mend": 42}
_RESPONSE = {"Response": 40}
_LEGEND = "In this copy, drift is red, a warning yellow and a changed input blue. Click a cell's address to go there."
_TITLE = "Findings"
_SELECTED = re.compile(b'tabSelected="(1|true)"')
_FIRST_ROW = 5
_LONGEST = 1000  # characters of a finding that a cell shows


def annotated_bytes(audit: Audit, suffix: str = ".xlsx") -> bytes:
    """Macros are kept only if the suffix is .xlsm."""
    with open_package(Path(audit.file), MAX_BYTES) as package:
        if package.part_of_kind("styles") is None:
            mend = "Open it in a spreadsheet program and save it again"
            raise WorkbookError(Problem(audit.file, "cannot annotate a workbook that has no styles", mend))
        host = Host(package)
    marks = [(listed.area, "change") for listed in audit.input_changes]
    # What is deleted or hidden cannot show a colour, and a fill would undo white on white.
    visible = [finding for finding in audit.findings if not finding.deleted and finding.code != "hidden-data"]
    marks += [(finding.area, finding.severity) for finding in reversed(visible)]
    parts = host.parts()
    for title, part in host.sheets.items():
        areas = [(area, mark) for area, mark in marks if area and area.sheet == title]
        if areas or _SELECTED.search(parts.get(part, b""), endpos=5000):
            _mark(host.xml(part), areas, host.styles)
    locked = None
    if audit.inspection:
        show_sheets(host, audit.inspection.book_map.book)
        locked = lock_manifest(host, audit.inspection.book_map.book)
    _put_first(host, book_in(_findings_book(audit, set(host.sheets), locked), Path(_TITLE)))
    return packed(as_format(host.parts(), package, suffix))


def _put_first(host: Host, findings: Book) -> None:
    """The copy opens on the findings."""
    taken = {title.casefold() for title in host.sheets}
    title = next(name for n in count(1) if (name := f"{_TITLE} {n}".removesuffix(" 1")).casefold() not in taken)
    host.take(findings, _TITLE, title, Rewrites(), position=0)
    for view in children(host.xml(host.sheets[title]), "sheetViews/sheetView"):
        view.set("tabSelected", "1")
    for view in children(host.book, "bookViews/workbookView"):
        view.attrib.update({"activeTab": "0", "firstSheet": "0"})


def _mark(sheet: Element, areas: list[tuple[Area, str]], styles: StyleTable) -> None:
    for view in children(sheet, "sheetViews/sheetView"):
        view.set("tabSelected", "0")
    rows = dict(numbered_rows(sheet))
    for area, mark in areas:
        for number in filter(rows.__contains__, range(area.top, area.bottom + 1)):
            cells = dict(numbered_cells(rows[number]))
            for column in range(area.left, area.right + 1):
                if column not in cells:  # cleared so thoroughly that the file has no such cell
                    cells[column] = add_child(rows[number], "c", r=f"{letters(column)}{number}")
                    rows[number].insert(sorted(cells).index(column), cells[column])
                cells[column].set("s", styles.filled(cells[column].get("s", "0"), _FILLS[mark]))


def _finding_row(finding: Finding, labelled: list[tuple[str, str]]) -> _Row:
    details = dict(labelled)
    details["Expected"] = details.get("Expected") or details.get("True", "")
    details["Found"] = "\n".join(filter(None, map(details.get, ("Found", "Shown", "Differs"))))
    return finding.area, [finding.code, *(details.get(label, "") for label in list(_COLUMNS)[2:])]


def _rows(audit: Audit) -> list[_Row]:
    rows = [_finding_row(finding, finding_details(audit, finding)) for finding in audit.findings]
    for listed in audit.input_changes:
        rows.append((listed.area, ["input change", *change_words(audit, listed), effect_words(audit, listed), ""]))
    for cell, kind, author, text in remark_rows(audit):
        rows.append((cell, [kind, f"{author}: {text}" if author else text, "", "", "", ""]))
    return rows


def _findings_book(audit: Audit, titles: set[str], locked: Manifest | None) -> bytes:
    book = BookWriter(audit.file)
    sheet = book.add_page(_TITLE, "", list((_COLUMNS | _RESPONSE).values()))
    sheet.worksheet.freeze_panes(_FIRST_ROW - 1, 0)
    verdict = verdict_line(audit)
    sheet.put(1, 1, _shortened(verdict.text), "title", font_size=12)
    sheet.put(2, 1, _LEGEND, "about")
    for column, heading in enumerate(_COLUMNS | _RESPONSE, 1):
        sheet.put(_FIRST_ROW - 1, column, heading, "header")
    rows = _rows(audit)
    for row, (area, texts) in enumerate(rows, _FIRST_ROW):
        sheet.put(row, len(_COLUMNS) + 1, None, "input")
        sheet.put(row, 1, area and area.address(), "link", text_wrap=True)
        if area and area.sheet in titles:
            sheet.link(row, 1, area)
        for column, text in enumerate(texts, 2):
            sheet.put(row, column, _shortened(text), "plain", **LEFT)
    below = _FIRST_ROW + len(rows) + 1
    if audit.outputs:
        table, words = outputs_table(audit)
        sheet.put(3, 1, words, "about")
        _add_figures(sheet, table, below)
        below += len(table.rows) + 2
    if locked:
        add_private_values(sheet, locked, below)
    return packed(book.close())


def _add_figures(sheet: SheetWriter, table: Table, top: int) -> None:
    for row, texts in enumerate([table.header, *table.rows], top):
        sheet.put(row, 1, texts[0], "header" if row == top else "plain", span=2, **LEFT)
        for column, text in enumerate(texts[1:], 3):
            sheet.put(row, column, text, "header" if row == top else "plain", **LEFT)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}… (the audit's JSON has the rest)"
