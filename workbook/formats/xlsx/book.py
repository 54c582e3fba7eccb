"""The reader of every .xlsx file: formulas and stored values together, in one pass over each sheet."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...files import read_bytes
from ..cells import Unreadable
from .addresses import Area, column_number, parse_area, shifted
from .cell_xml import EPOCH, unescaped
from .engine import CellError, Value
from .number_formats import concealing_styles, format_codes, shows_time
from .package import Package, package_in
from .sheet_xml import Chunk, UnusualSpelling, attributes, by_parser, by_pattern
from .xml import TRUE, Element, children, plain_text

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
    formats: dict[tuple[int, int], str] = field(default_factory=dict)  # number formats, by row and column
    uncalculated: set[tuple[int, int]] = field(default_factory=set)  # formulas with no stored value
    merged: list[Area] = field(default_factory=list)
    # By column, each row at which the number format of its filled cells changes, and the new format.
    format_changes: dict[int, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    settings: Element | None = field(default=None, compare=False)  # the sheet's XML, which may lack its cells

    @property
    def times(self) -> list[tuple[int, int]]:
        """Row and column of the numbers that are shown as a time."""
        return [cell for cell, code in self.formats.items() if shows_time(code)]

    def content(self, row: int, column: int) -> Value | Written:
        formula = self.formulas[column].get(row)
        return Written(formula) if formula else self.values[column].get(row)

    def format_at(self, row: int, column: int) -> str:
        """The number format of a filled cell; empty for the general one."""
        return next((code for top, code in reversed(self.format_changes.get(column, ())) if top <= row), "")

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
    data: bytes = field(repr=False)

    def package(self) -> AbstractContextManager[Package]:
        """The file as it was read, whatever has happened to it since."""
        return package_in(self.data, self.path)


def read_book(path: Path, max_bytes: int = MAX_BYTES, *, max_cells: float = math.inf, in_full: bool = False) -> Book:
    """For speed, pages list their uncalculated formulas and formats other than times only `in_full`."""
    data = read_bytes(path, max_bytes)
    with package_in(data, path) as package:
        root, sheets = package.book, package.sheets()
        from_1904 = any(found.get("date1904") in TRUE for found in children(root, "workbookPr"))
        epoch = _EPOCH_1904 if from_1904 else EPOCH
        reader = _SheetReader(package, epoch, max_cells, in_full)
        pages = []
        for title, (sheet, kind, part) in sheets.items():
            if kind == "worksheet":
                pages.append(reader.page(title, sheet.get("state", "visible") != "visible", package.read(part)))
        names, titles = {}, list(sheets)
        for name in children(root, "definedNames/definedName"):
            scope = name.get("localSheetId")
            key = titles[int(scope)] if scope else "", name.get("name", "").casefold()
            if not (key in names and key[1].startswith("_xlnm.")):  # LibreOffice repeats a print area as it once was
                names[key] = (name.text or "").strip()
        settings = {str(key): str(value) for found in children(root, "calcPr") for key, value in found.items()}
        return Book(path, pages, names, settings, epoch, data)


class _SheetReader:
    """Turns each sheet's XML into a page, with the strings and styles that the sheets share."""

    def __init__(self, package: Package, epoch: date, max_cells: float, in_full: bool) -> None:
        self._epoch, self._cells_left, self._in_full = epoch, max_cells, in_full
        self._strings: list[str] = []
        self._concealing: dict[str, tuple[bool, bool]] = {}
        self._codes: dict[str, str] = {}
        if part := package.part_of_kind("sharedStrings"):
            self._strings = [unescaped(plain_text(item)) for item in children(package.xml(part), "si")]
        if part := package.part_of_kind("styles"):
            styles = package.xml(part)
            self._concealing = concealing_styles(styles)
            self._codes = format_codes(styles)
        self._formats = {style: code for style, code in self._codes.items() if in_full or shows_time(code)}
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
        merged = (parse_area(each.get("ref", ""), page.title) for each in children(sheet, "mergeCells/mergeCell"))
        page.merged += filter(None, merged)
        page.settings = sheet
        last_styles: dict[int, str] = {}
        values, formulas, concealing, formats = page.values, page.formulas, self._concealing, self._formats
        row_number, converted, unusual = self._row, self._value, {*concealing, *formats}
        special: list[tuple[int, int, dict[str, str]]] = []
        for chunk in chunks:
            self._cells_left -= chunk.size
            if self._cells_left < 0:
                raise Unreadable("the workbook has too many cells", "Remove unused sheets")
            page.hidden_rows.update(chunk.hidden_rows)
            for letters, digits, style, kind, spelled, formula, text in chunk.cells:
                row, column = row_number(digits), column_number(letters)
                if last_styles.get(column, "none") != style and (text or formula or spelled):
                    last_styles[column], code = style, self._codes.get(style or "0")
                    if (code or "") != page.format_at(row, column):
                        page.format_changes[column].append((row, code or ""))
                if formula:
                    formulas[column][row] = "=" + formula
                if spelled and ("si=" in spelled or not formula):
                    special.append((row, column, attributes(spelled)))
                if text and (value := converted(kind, text)) is not None:
                    values[column][row] = value
                    if (style or "0") in unusual and type(value) is float:
                        if _is_concealed(value, concealing.get(style or "0")):
                            page.concealed.append((row, column))
                        if code := formats.get(style or "0"):
                            page.formats[row, column] = code
                elif not text and kind != "str" and (formula or spelled):
                    if self._in_full:
                        page.uncalculated.add((row, column))
                    if formula and concealing and _is_concealed(1, concealing.get(style or "0")):  # most are positive
                        page.concealed.append((row, column))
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
    """The count of days for a date or a time of day that is stored as text, as Strict Open XML does."""
    try:
        is_time = text.lstrip("T")[2:3] == ":"
        moment = datetime.fromisoformat(f"{epoch}T{text.lstrip('T')}" if is_time else text).replace(tzinfo=None)
    except ValueError:
        return text
    # Programs differ by a day before March 1900, where a duration of some days falls. It stays text, and is refused.
    if EPOCH < moment.date() < date(1900, 3, 1):
        return text
    start = EPOCH if moment.date() == EPOCH else epoch
    return (moment - datetime.combine(start, time())) / timedelta(days=1)


def _spell_out(cells: list[tuple[int, int, dict[str, str]]], formulas: dict[int, dict[int, str]]) -> None:
    """Give each cell of a shared formula its own text, which the file holds only once. A data table has no text."""
    masters = {marks["si"]: (row, column) for row, column, marks in cells if "si" in marks and row in formulas[column]}
    for row, column, marks in cells:
        if marks.get("t") == "dataTable":
            formulas[column][row] = "=TABLE()"
        elif row not in formulas[column] and marks.get("si") in masters:
            top, left = masters[marks["si"]]
            formulas[column][row] = shifted(formulas[left][top], row - top, column - left)
