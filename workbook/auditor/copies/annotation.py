"""A copy of an audited workbook with the cells marked and a sheet of findings. All else in it stays byte for byte."""

import copy
import re
from itertools import count
from pathlib import Path

from lxml import etree

from ...errors import Problem, WorkbookError
from ...formats.report.blocks import Table
from ...formats.xlsx.addresses import Area, letters
from ...formats.xlsx.book import MAX_BYTES
from ...formats.xlsx.macros import as_format
from ...formats.xlsx.package import Package, open_package
from ...formats.xlsx.sheet_xml import numbered_cells, numbered_rows
from ...formats.xlsx.writer import LEFT, BookWriter, Look, SheetWriter, packed
from ...formats.xlsx.xml import Element, children, parse_xml
from ..compare.findings import Finding
from ..pair import report as pair_report
from ..pair.result import PairAudit
from ..report import (
    change_words,
    effect_words,
    figures_table,
    finding_details,
    fingerprint_words,
    remark_rows,
    verdict_line,
)
from ..result import Audit

_Row = tuple[Area | None, list[str]]

_FILLS = {"error": "FFFF9C94", "warning": "FFFFD966", "change": "FFA9D3F5"}
_COLUMNS = {"Cell": 26, "Finding": 19, "What": 46, "Expected": 46, "Found": 32, "Effect": 50, "Mend": 42}
_RESPONSE = {"Response": 40}
_LEGEND = "In this copy, drift is red, a warning yellow and a changed input blue. Click a cell's address to go there."
_WORKSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_SELECTED = re.compile(b'tabSelected="(1|true)"')
_FIRST_ROW = 5
_LONGEST = 1000  # characters of a finding that a cell shows
_NAMESPACE = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{etree.QName(parent).namespace}}}{tag}", attributes)


class _Styles:
    """The audited workbook's own table of styles, to which more are added."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._fonts, self._fills, self._formats = (children(root, tag)[0] for tag in ("fonts", "fills", "cellXfs"))
        self._marked: dict[tuple[str, str], str] = {}

    def _number(self, parent: Element) -> str:
        parent.set("count", str(len(parent)))
        return str(len(parent) - 1)

    def _fill(self, colour: str) -> str:
        _add(_add(_add(self._fills, "fill"), "patternFill", patternType="solid"), "fgColor", rgb=colour)
        return self._number(self._fills)

    def _in_black(self, font: str) -> str:
        """A heading's white or a note's grey could not be read on a mark."""
        self._fonts.append(made := copy.deepcopy(self._fonts[int(font)]))
        for colour in children(made, "color"):
            made.remove(colour)
        return self._number(self._fonts)

    def marked(self, style: str, mark: str) -> str:
        """That style, filled."""
        if (style, mark) not in self._marked:
            self._formats.append(made := copy.deepcopy(self._formats[int(style)]))
            made.attrib.update({"fontId": self._in_black(made.get("fontId", "0")), "applyFont": "1"})
            made.attrib.update({"fillId": self._fill(_FILLS[mark]), "applyFill": "1"})
            self._marked[style, mark] = self._number(self._formats)
        return self._marked[style, mark]

    def add(self, look: Look) -> int:
        """Add a style for the sheet of findings, and return its number."""
        font = _add(self._fonts, "font")
        for tag in (tag for key, tag in (("bold", "b"), ("underline", "u")) if look.get(key)):
            _add(font, tag)
        _add(font, "sz", val=str(look["font_size"]))
        _add(font, "color", rgb=look.get("font_color", "#000000").replace("#", "FF"))
        _add(font, "name", val=look["font_name"])
        fill = self._fill(look["bg_color"].replace("#", "FF")) if "bg_color" in look else "0"
        made = _add(self._formats, "xf", numFmtId="0", borderId="0", fontId=self._number(self._fonts), fillId=fill)
        made.attrib.update({"applyFont": "1", "applyFill": "1", "applyAlignment": "1"})
        wrap = str(int(look.get("text_wrap", False)))
        _add(made, "alignment", horizontal="left", indent="1", vertical="top", wrapText=wrap)
        return int(self._number(self._formats))


def annotated_bytes(audit: Audit | PairAudit, suffix: str = ".xlsx") -> bytes:
    """Macros are kept only if the suffix is .xlsm."""
    with open_package(Path(audit.file), MAX_BYTES) as package:
        parts = {name: package.read(name) for name in package.archive.namelist()}
    book, sheets, styles_part = package.book, package.sheets(), package.part_of_kind("styles")
    if styles_part is None:
        mend = "Open it in a spreadsheet program and save it again"
        raise WorkbookError(Problem(audit.file, "cannot annotate a workbook that has no styles", mend))
    styles = _Styles(parse_xml(parts[styles_part]))
    marks = [(listed.area, "change") for each in _parts_of(audit) for listed in each.input_changes]
    # What is deleted or hidden cannot show a colour, and a fill would undo white on white.
    findings = [finding for each in _parts_of(audit) for finding in each.findings]
    visible = [finding for finding in findings if not finding.deleted and finding.code != "hidden-data"]
    marks += [(finding.area, finding.severity) for finding in reversed(visible)]
    for title, (_, _, part) in sheets.items():
        areas = [(area, mark) for area, mark in marks if area and area.sheet == title]
        if areas or _SELECTED.search(parts.get(part, b""), endpos=5000):
            parts[part] = _serialized(_mark(parse_xml(parts[part]), areas, styles))
    part = next(name for n in count(1) if (name := f"xl/worksheets/findings{n}.xml") not in parts)
    parts[part] = _findings_sheet(audit, str(etree.QName(book).namespace), styles, set(sheets))
    parts[styles_part] = _serialized(styles.root)
    _register(parts, package, part, {title.casefold() for title in sheets})
    return packed(as_format(parts, package, suffix))


def _serialized(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _mark(sheet: Element, areas: list[tuple[Area, str]], styles: _Styles) -> Element:
    for view in children(sheet, "sheetViews/sheetView"):
        view.set("tabSelected", "0")
    rows = dict(numbered_rows(sheet))
    for area, mark in areas:
        for number in filter(rows.__contains__, range(area.top, area.bottom + 1)):
            cells = dict(numbered_cells(rows[number]))
            for column in range(area.left, area.right + 1):
                if column not in cells:  # cleared so thoroughly that the file has no such cell
                    cells[column] = _add(rows[number], "c", r=f"{letters(column)}{number}")
                    rows[number].insert(sorted(cells).index(column), cells[column])
                cells[column].set("s", styles.marked(cells[column].get("s", "0"), mark))
    return sheet


def _parts_of(audit: Audit | PairAudit) -> list[Audit | PairAudit]:
    return [audit, audit.of_added_sheets] if isinstance(audit, Audit) and audit.of_added_sheets else [audit]


def _finding_row(finding: Finding, labelled: list[tuple[str, str]]) -> _Row:
    details = dict(labelled)
    details["Expected"] = details.get("Expected") or details.get("True", "")
    details["Found"] = "\n".join(filter(None, map(details.get, ("Found", "Shown", "Differs"))))
    return finding.area, [finding.code, *(details.get(label, "") for label in list(_COLUMNS)[2:])]


def _rows(audit: Audit | PairAudit) -> list[_Row]:
    if isinstance(audit, PairAudit):
        rows = [_finding_row(finding, pair_report.finding_details(audit, finding)) for finding in audit.findings]
        return rows + [(area, ["input change", *words, ""]) for area, *words in pair_report.change_rows(audit)]
    rows = [_finding_row(finding, finding_details(audit, finding)) for finding in audit.findings]
    for listed in audit.input_changes:
        rows.append((listed.area, ["input change", *change_words(audit, listed), effect_words(audit, listed), ""]))
    rows += _rows(audit.of_added_sheets) if audit.of_added_sheets else []
    for cell, kind, author, text in remark_rows(audit):
        rows.append((cell, [kind, f"{author}: {text}" if author else text, "", "", "", ""]))
    return rows


def _findings_sheet(audit: Audit | PairAudit, namespace: str, styles: _Styles, titles: set[str]) -> bytes:
    book = BookWriter(audit.file, add_style=styles.add)
    sheet = book.add_page("Findings", "", list((_COLUMNS | _RESPONSE).values()))
    sheet.worksheet.freeze_panes(_FIRST_ROW - 1, 0)
    verdict = pair_report.verdict_line(audit) if isinstance(audit, PairAudit) else verdict_line(audit)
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
    if isinstance(audit, PairAudit):
        table, words = pair_report.outputs_table(audit)
        sheet.put(3, 1, words, "about")
        _add_figures(sheet, table, _FIRST_ROW + len(rows) + 1)
    elif audit.baseline and audit.inventory:
        sheet.put(3, 1, fingerprint_words(audit), "about")
        _add_figures(sheet, figures_table(audit), _FIRST_ROW + len(rows) + 1)
    return book.close()["xl/worksheets/sheet1.xml"].replace(_NAMESPACE, namespace.encode(), 1)


def _add_figures(sheet: SheetWriter, table: Table, top: int) -> None:
    for row, texts in enumerate([table.header, *table.rows], top):
        sheet.put(row, 1, texts[0], "header" if row == top else "plain", span=2, **LEFT)
        for column, text in enumerate(texts[1:], 3):
            sheet.put(row, column, text, "header" if row == top else "plain", **LEFT)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}… (the audit's JSON has the rest)"


def _register(parts: dict[str, bytes], package: Package, part: str, titles: set[str]) -> None:
    """The new sheet goes first, so each name that belongs to a sheet moves one along."""
    book, sheets = package.book, children(package.book, "sheets")[0]
    relations_part, types_part = package.relations_part(package.book_part), package.stored_name("[Content_Types].xml")
    relations, types = parse_xml(parts[relations_part]), parse_xml(parts[types_part])
    kind = next(kind for found in relations if (kind := found.get("Type", "")).endswith("/worksheet"))
    id = part.rpartition("/")[2].removesuffix(".xml")
    _add(relations, "Relationship", Id=id, Type=kind, Target=f"/{part}")
    _add(types, "Override", PartName=f"/{part}", ContentType=_WORKSHEET_TYPE)
    title = next(name for n in count(1) if (name := f"Findings {n}".removesuffix(" 1")).casefold() not in titles)
    id_attribute = next(str(key) for key in sheets[0].attrib if str(key).endswith("}id"))
    number = max(int(sheet.get("sheetId", "0")) for sheet in sheets) + 1
    sheets.insert(0, _add(sheets, "sheet", name=title, sheetId=str(number), **{id_attribute: id}))
    for defined in children(book, "definedNames/definedName"):
        if (scope := defined.get("localSheetId")) is not None:
            defined.set("localSheetId", str(int(scope) + 1))
    for view in children(book, "bookViews/workbookView"):
        view.attrib.update({"activeTab": "0", "firstSheet": "0"})
    parts |= {
        package.book_part: _serialized(book),
        relations_part: _serialized(relations),
        types_part: _serialized(types),
    }
