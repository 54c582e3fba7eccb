"""The reader of every .xlsx file: formulas and stored values together, in one pass over each sheet."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, time_to_days, to_excel

from ...files import read_bytes
from ..cells import Unreadable
from .addresses import Area, parse_area
from .engine import CellError, Value
from .number_formats import concealing_styles, format_codes, shows_time
from .package import Package, package_in
from .references import shifted
from .sheet_xml import numbered_cells, numbered_rows
from .texts import unescaped
from .xml import TRUE, Element, children, local_name, plain_text

MAX_BYTES = 100_000_000

_THIN = 0.5  # characters; a narrower column cannot be read
_FLAT = 2  # points; a lower row cannot be read
EPOCH = WINDOWS_EPOCH.date()  # day 0 of a spreadsheet, for every date since March 1900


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
    arrays: list[Area] = field(default_factory=list)  # the cells that each array formula fills
    data_tables: list[tuple[Area, str]] = field(default_factory=list)  # their cells, and the formula that Excel shows
    merged: list[Area] = field(default_factory=list)
    # By column, each row at which the number format of its filled cells changes, and the new format.
    format_changes: dict[int, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    settings: Element | None = field(default=None, compare=False)  # the sheet's XML, without its cells

    @property
    def times(self) -> list[tuple[int, int]]:
        """Row and column of the numbers that are shown as a time."""
        timed = {code for code in set(self.formats.values()) if shows_time(code)}
        return [cell for cell, code in self.formats.items() if code in timed] if timed else []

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


def read_book(path: Path, max_bytes: int = MAX_BYTES, *, max_cells: float = math.inf) -> Book:
    return book_in(read_bytes(path, max_bytes), path, max_cells)


def book_in(data: bytes, path: Path, max_cells: float = math.inf) -> Book:
    """The workbook that these bytes hold. `path` is the file that an error blames."""
    with package_in(data, path) as package:
        root, sheets = package.book, package.sheets()
        from_1904 = any(found.get("date1904") in TRUE for found in children(root, "workbookPr"))
        epoch = MAC_EPOCH.date() if from_1904 else EPOCH
        reader = _SheetReader(package, epoch, max_cells)
        pages = []
        for title, (sheet, kind, part) in sheets.items():
            if kind == "worksheet":
                pages.append(reader.page(title, sheet.get("state", "visible") != "visible", package.xml(part)))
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

    def __init__(self, package: Package, epoch: date, max_cells: float) -> None:
        self._epoch, self._cells_left = epoch, max_cells
        self._strings: list[str] = []
        self._concealing: dict[str, tuple[bool, bool]] = {}
        self._codes: dict[str, str] = {}
        if part := package.part_of_kind("sharedStrings"):
            self._strings = [unescaped(plain_text(item)) for item in children(package.xml(part), "si")]
        if part := package.part_of_kind("styles"):
            styles = package.xml(part)
            self._concealing = concealing_styles(styles)
            self._codes = format_codes(styles)

    def page(self, title: str, hidden: bool, sheet: Element) -> Page:
        page = Page(title, hidden, settings=sheet)
        for columns in children(sheet, "cols/col"):
            if columns.get("hidden") in TRUE or float(columns.get("width", _THIN)) < _THIN:
                page.hidden_columns.append(range(int(columns.get("min", "0")), int(columns.get("max", "0")) + 1))
        merged = (parse_area(each.get("ref", ""), title) for each in children(sheet, "mergeCells/mergeCell"))
        page.merged += filter(None, merged)
        shared: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for row, cells in numbered_rows(sheet):
            if cells.get("hidden") in TRUE or float(cells.get("ht", _FLAT)) < _FLAT:
                page.hidden_rows.add(row)
            for column, cell in numbered_cells(cells):
                if len(cell):
                    self._read_cell(page, row, column, cell, shared)
            cells.set("r", str(row))
            del cells[:]
        _spell_out_shared(shared.values(), page.formulas)
        return page

    def _read_cell(
        self, page: Page, row: int, column: int, cell: Element, shared: dict[str, list[tuple[int, int]]]
    ) -> None:
        """`shared` gains the cell if it has a shared formula."""
        self._cells_left -= 1
        if self._cells_left < 0:
            raise Unreadable("the workbook has too many cells", "Remove unused sheets")
        text, has_formula = "", False
        for part in cell:
            tag = local_name(part.tag)
            if tag == "v":
                text = part.text or text
            elif tag == "is":
                text = plain_text(part)
            elif tag == "f":
                has_formula = True
                _read_formula(page, row, column, part, shared)
        if not (text or has_formula):
            return
        kind, style = cell.get("t", "n"), cell.get("s", "0")
        code, changes = self._codes.get(style, ""), page.format_changes.get(column)
        if code != (changes[-1][1] if changes else ""):
            page.format_changes[column].append((row, code))
        value = self._converted(kind, text) if text else None
        if value is not None:
            page.values[column][row] = value
        elif not text and kind != "str":
            page.uncalculated.add((row, column))
            value = 1.0  # most results are positive
        if type(value) is float:
            if code:
                page.formats[row, column] = code
            if style in self._concealing and _is_concealed(value, self._concealing[style]):
                page.concealed.append((row, column))

    def _converted(self, kind: str, text: str) -> Value:
        match kind:
            case "n" | "":
                number = float(text)
                return number if math.isfinite(number) else CellError("#NUM!")
            case "s":
                return self._strings[int(text)] or None
            case "d":
                return _serial(text, self._epoch)
            case "b":
                return text in TRUE
            case "e":
                return CellError(text)
        return unescaped(text)


def _read_formula(
    page: Page, row: int, column: int, formula: Element, shared: dict[str, list[tuple[int, int]]]
) -> None:
    """A data table has no text, and a shared formula has it in one cell only."""
    kind = formula.get("t")
    if kind == "dataTable":
        page.formulas[column][row] = "=TABLE()"
    elif formula.text:
        page.formulas[column][row] = f"={formula.text}"
    if kind == "shared":
        shared[formula.get("si", "")].append((row, column))
    elif kind == "array" and (area := parse_area(formula.get("ref", ""), page.title)):
        page.arrays.append(area)
    elif kind == "dataTable" and (area := parse_area(formula.get("ref", ""), page.title)):
        page.data_tables.append((area, _data_table(formula)))


def _data_table(formula: Element) -> str:
    """Its formula names the input cell for the values across the top, then the one for those down the side."""
    cells = (parse_area(formula.get(key, ""), "") for key in ("r1", "r2"))
    first, second = (cell.local("$") if cell else "" for cell in cells)
    if formula.get("dt2D") in TRUE:
        return f"=TABLE({first},{second})"
    return f"=TABLE({first},)" if formula.get("dtr") in TRUE else f"=TABLE(,{first})"


def _is_concealed(number: float, hides: tuple[bool, bool]) -> bool:
    return bool(number) and hides[number < 0]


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
    if moment.date() == EPOCH:
        return float(time_to_days(moment.time()))
    return float(to_excel(moment, datetime.combine(epoch, time())))


def _spell_out_shared(groups: Iterable[list[tuple[int, int]]], formulas: dict[int, dict[int, str]]) -> None:
    """Gives each cell of a shared formula its own text."""
    for cells in groups:
        if master := next((cell for cell in cells if cell[0] in formulas[cell[1]]), None):
            top, left = master
            for row, column in cells:
                if row not in formulas[column]:
                    formulas[column][row] = shifted(formulas[left][top], row - top, column - left)
