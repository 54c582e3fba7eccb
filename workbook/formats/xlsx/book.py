"""A workbook as it is on disk: formulas and stored values together, in one pass over each sheet."""

import math
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from ...errors import Problem, WorkbookError
from .addresses import column_number, shifted
from .cell_xml import EPOCH
from .engine import CellError, Value
from .markup import unescaped
from .number_formats import concealing_styles, time_styles
from .package import DAMAGE, open_package
from .sheet_xml import Chunk, UnusualSpelling, attributes, by_parser, by_pattern
from .xml import BOOK_PART, TRUE, Element, children, parse_xml, plain_text, related_parts, sheet_parts

MAX_BYTES = 100_000_000

_THIN = 0.5  # characters; a narrower column cannot be read
_EPOCH_1904 = date(1904, 1, 1)


class Written(NamedTuple):
    """A formula as someone wrote it."""

    text: str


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
    times: list[tuple[int, int]] = field(default_factory=list)  # and of those that it shows as a time
    has_comments: bool = False

    def content(self, row: int, column: int) -> Value | Written:
        formula = self.formulas[column].get(row)
        return Written(formula) if formula else self.values[column].get(row)

    def filled(self) -> Iterator[tuple[int, int]]:
        for column in sorted(self.values.keys() | self.formulas.keys()):
            yield from ((row, column) for row in self.values[column].keys() | self.formulas[column].keys())

    def extent(self) -> tuple[int, int]:
        """The last row and the last column that hold anything."""
        columns = [(at, cells) for kind in (self.values, self.formulas) for at, cells in kind.items() if cells]
        return max((max(cells) for _, cells in columns), default=0), max((at for at, _ in columns), default=0)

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
    root = parse_xml(package.read(BOOK_PART))
    parts = related_parts(package, BOOK_PART)
    by_kind = dict(parts.values())
    strings = []
    if "sharedStrings" in by_kind:
        strings = [
            unescaped(plain_text(item)) for item in children(parse_xml(package.read(by_kind["sharedStrings"])), "si")
        ]
    styles = parse_xml(package.read(by_kind["styles"])) if "styles" in by_kind else None
    from_1904 = any(found.get("date1904") in TRUE for found in children(root, "workbookPr"))
    epoch = _EPOCH_1904 if from_1904 else EPOCH
    reader = _CellReader(strings, styles, epoch)
    pages, sheets = [], sheet_parts(root, parts)
    titles = list(sheets)
    for title, (sheet, kind, part) in sheets.items():
        if kind == "worksheet":
            page = reader.page(title, sheet.get("state", "visible") != "visible", package.read(part))
            page.has_comments = any(kind == "comments" for kind, _ in related_parts(package, part).values())
            pages.append(page)
    names = {}
    for name in children(root, "definedNames/definedName"):
        scope = name.get("localSheetId")
        names[titles[int(scope)] if scope else "", name.get("name", "").casefold()] = (name.text or "").strip()
    settings = {str(key): str(value) for found in children(root, "calcPr") for key, value in found.items()}
    return Book(path, pages, names, settings, epoch)


class _CellReader:
    """Puts each sheet's records in its page."""

    def __init__(self, strings: list[str], styles: Element | None, epoch: date) -> None:
        self._strings, self._epoch = strings, epoch
        self._concealing = {} if styles is None else concealing_styles(styles)
        self._times = set() if styles is None else time_styles(styles)
        # Ledgers repeat a few values and row numbers a million times: each is converted once, and held once.
        self._row = cache(int)
        self._value = cache(self._converted)

    def page(self, title: str, hidden: bool, xml: bytes) -> Page:
        try:
            return self._filled(Page(title, hidden), *by_pattern(xml))
        except UnusualSpelling:
            return self._filled(Page(title, hidden), *by_parser(xml))

    def _filled(self, page: Page, sheet: Element, chunks: Iterator[Chunk]) -> Page:
        for columns in children(sheet, "cols/col"):
            if columns.get("hidden") in TRUE or float(columns.get("width", _THIN)) < _THIN:
                page.hidden_columns.append(range(int(columns.get("min", "0")), int(columns.get("max", "0")) + 1))
        values, formulas, concealing, times = page.values, page.formulas, self._concealing, self._times
        special: list[tuple[int, int, dict[str, str]]] = []
        for chunk in chunks:
            page.hidden_rows.update(chunk.hidden_rows)
            for letters, digits, style, kind, spelled, formula, text in chunk.cells:
                row, column = self._row(digits), column_number(letters)
                if formula:
                    formulas[column][row] = "=" + formula
                if spelled and ("si=" in spelled or not formula):
                    special.append((row, column, attributes(spelled)))
                if text and (value := self._value(kind, text)) is not None:
                    values[column][row] = value
                    if concealing and type(value) is float and _is_concealed(value, concealing.get(style or "0")):
                        page.concealed.append((row, column))
                    if times and style in times:
                        page.times.append((row, column))
                elif concealing and formula and kind != "str" and _is_concealed(1, concealing.get(style or "0")):
                    page.concealed.append((row, column))  # no value is stored, and most figures are positive
        _spell_out(special, formulas)
        return page

    def _converted(self, kind: str | None, text: str) -> Value:
        if not kind or kind == "n":
            return number if math.isfinite(number := float(text)) else CellError("#NUM!")
        if kind == "s":
            return self._strings[int(text)] or None
        if kind == "d":
            return _serial(text, self._epoch)
        return text in TRUE if kind == "b" else CellError(text) if kind == "e" else unescaped(text)


def _is_concealed(number: float, hides: tuple[bool, bool] | None) -> bool:
    return bool(hides and number and hides[number < 0])


def _serial(text: str, epoch: date) -> Value:
    """A date that is stored as text. A time of day alone has no day, and stays text."""
    try:
        return float((datetime.fromisoformat(text).date() - epoch).days)
    except ValueError:
        return text


def _spell_out(cells: list[tuple[int, int, dict[str, str]]], formulas: dict[int, dict[int, str]]) -> None:
    """Of a shared formula, one cell holds the text and the others only its number. A data table holds none."""
    masters = {marks["si"]: (row, column) for row, column, marks in cells if "si" in marks and row in formulas[column]}
    for row, column, marks in cells:
        if marks.get("t") == "dataTable":
            formulas[column][row] = "=TABLE()"
        elif row not in formulas[column] and marks.get("si") in masters:
            top, left = masters[marks["si"]]
            formulas[column][row] = shifted(formulas[left][top], row - top, column - left)
