"""A workbook as it is on disk: formulas and stored values together, in one pass over each sheet."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from lxml import etree

from ..errors import Problem, WorkbookError
from ..excel.cell_xml import EPOCH
from ..excel.engine import CellError, Value
from ..inventory.package import DAMAGE, open_package
from .concealment import concealing_styles
from .findings import Written
from .references import column_number, shifted
from .xml import Element, children, parse_xml, related_parts, sheet_parts, unescaped

MAX_BYTES = 100_000_000

# A sheet may be formatted down to its last row. Cells and rows that hold nothing go before they cost any parsing.
_EMPTY_CELL = re.compile(rb'<c r="[^>]*/>')
_EMPTY_ROW = re.compile(rb'<row r="[^>]*(?:/>|></row>)')
_DIGITS = "0123456789"
_TRUE = ("1", "true")


@dataclass
class Page:
    """One sheet. Its cells are by column, then row."""

    title: str
    hidden: bool
    values: dict[int, dict[int, Value]] = field(default_factory=lambda: defaultdict(dict))
    formulas: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    concealed: list[tuple[int, int]] = field(default_factory=list)  # row and column of numbers that a format hides
    has_comments: bool = False

    def content(self, row: int, column: int) -> Value | Written:
        formula = self.formulas[column].get(row)
        return Written(formula) if formula else self.values[column].get(row)

    def filled(self) -> Iterator[tuple[int, int]]:
        for column in sorted(self.values.keys() | self.formulas.keys()):
            yield from ((row, column) for row in self.values[column].keys() | self.formulas[column].keys())

    def texts(self) -> Iterator[tuple[int, int, str]]:
        """The text that is typed, not calculated."""
        for column, values in list(self.values.items()):
            formulas = self.formulas[column]
            for row in values.keys() - formulas.keys():
                if type(value := values[row]) is str:
                    yield row, column, value


@dataclass
class Book:
    path: Path
    pages: list[Page]
    names: dict[tuple[str, str], str]  # definitions, by sheet title ("" for all sheets) and name in lower case
    calculation: dict[str, str]  # the attributes of calcPr
    epoch: date


def read_book(path: Path) -> Book:
    with open_package(path, MAX_BYTES) as package:
        try:
            return _read(package, path)
        except (*DAMAGE, etree.XMLSyntaxError, LookupError, OverflowError):
            raise WorkbookError(Problem(str(path), "the workbook is damaged", "Get another copy of it")) from None


def _read(package: zipfile.ZipFile, path: Path) -> Book:
    root = parse_xml(package.read("xl/workbook.xml"))
    parts = related_parts(package, "xl/workbook.xml")
    by_kind = dict(parts.values())
    strings = []
    if "sharedStrings" in by_kind:
        strings = [_text(item) for item in children(parse_xml(package.read(by_kind["sharedStrings"])), "si")]
    concealing = concealing_styles(parse_xml(package.read(by_kind["styles"]))) if "styles" in by_kind else {}
    pages, sheets = [], sheet_parts(root, parts)
    titles = list(sheets)
    for title, (sheet, kind, part) in sheets.items():
        if kind == "worksheet":
            page = Page(title, sheet.get("state", "visible") != "visible")
            page.has_comments = any(kind == "comments" for kind, _ in related_parts(package, part).values())
            _read_cells(page, package.read(part), strings, concealing)
            pages.append(page)
    names = {}
    for name in children(root, "definedNames/definedName"):
        scope = name.get("localSheetId")
        names[titles[int(scope)] if scope else "", name.get("name", "").casefold()] = (name.text or "").strip()
    settings = {str(key): str(value) for found in children(root, "calcPr") for key, value in found.items()}
    from_1904 = any(found.get("date1904") in _TRUE for found in children(root, "workbookPr"))
    return Book(path, pages, names, settings, date(1904, 1, 1) if from_1904 else EPOCH)


def _text(item: Element) -> str:
    """Plain or formatted text, less any phonetic guide."""
    return unescaped("".join(part.text or "" for part in (*children(item, "t"), *children(item, "r/t"))))


def _read_cells(page: Page, xml: bytes, strings: list[str], concealing: dict[str, tuple[bool, bool]]) -> None:
    root = parse_xml(_EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", xml)))
    namespace = str(root.tag).removesuffix("worksheet")
    row_tag, cell_tag, formula_tag, value_tag, text_tag = (namespace + tag for tag in ("row", "c", "f", "v", "is"))
    for columns in children(root, "cols/col"):
        if columns.get("hidden") in _TRUE or float(columns.get("width", "9")) < 0.5:
            page.hidden_columns.append(range(int(columns.get("min", "0")), int(columns.get("max", "0")) + 1))
    values, formulas = page.values, page.formulas
    masters: dict[str, tuple[int, int, str]] = {}
    copies: list[tuple[int, int, str]] = []
    row = 0
    for line in root.iter(row_tag):
        row, column = int(line.get("r", row + 1)), 0
        if line.get("hidden") in _TRUE or float(line.get("ht", "15")) < 2:
            page.hidden_rows.add(row)
        for cell in line.iterchildren(cell_tag):
            address = cell.get("r")
            column = column_number(address.rstrip(_DIGITS)) if address else column + 1
            for part in cell:
                tag, text = part.tag, part.text
                if tag == formula_tag:
                    group = part.get("si")
                    if text:
                        formulas[column][row] = f"={text}"
                        if group:
                            masters[group] = row, column, f"={text}"
                    elif group:
                        copies.append((row, column, group))
                    elif part.get("t") == "dataTable":
                        formulas[column][row] = "=TABLE()"
                elif tag == value_tag and text:
                    kind = cell.get("t", "n")
                    if kind == "n":
                        values[column][row] = number = float(text)
                        if concealing and concealing.get(cell.get("s", "0"), (False, False))[number < 0] and number:
                            page.concealed.append((row, column))
                    elif (value := strings[int(text)] if kind == "s" else _other_value(kind, text)) != "":
                        values[column][row] = value
                elif tag == text_tag and (inline := _text(part)):
                    values[column][row] = inline
    for row, column, group in copies:
        if group in masters:
            top, left, formula = masters[group]
            formulas[column][row] = shifted(formula, row - top, column - left)


def _other_value(kind: str, text: str) -> Value:
    if kind == "d":
        return float((datetime.fromisoformat(text).date() - EPOCH).days)
    return text in _TRUE if kind == "b" else CellError(text) if kind == "e" else unescaped(text)
