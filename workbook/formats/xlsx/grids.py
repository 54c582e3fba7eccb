"""The sheets of an .xlsx file as grids of text, with what Excel's number formats add to a cell's meaning."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries

from ...errors import Problem, WorkbookError
from ..cells import Cell
from ..tables.grid import MAX_CELLS, MAX_TABLE_ROWS, Grid
from .markup import needs_its_blanks, unescaped, without_blanks
from .package import open_package

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_HIDDEN_ROW = re.compile(rb'<row [^<>]*hidden="(?:1|true)"')
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')
_NOT_STORED = (
    "this formula has no stored value",
    "Recalculate and save the file in a spreadsheet program, or type the value",
)
_SHARED = "this number is merged over several rows", "Unmerge the cells, and give each row its own value"
_MAX_ROW = 1_048_576


def sheet_grids(path: Path, max_bytes: int) -> list[Grid]:
    """A grid for each worksheet, in order."""
    package = open_package(path, max_bytes)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of features that openpyxl would drop on saving
            return _Book(package, str(path)).grids()
    except WorkbookError:
        raise
    except Exception as error:  # openpyxl raises whatever a damaged part leads to
        mend = "Open it in a spreadsheet program and save it again as .xlsx"
        raise WorkbookError(Problem(str(path), "the workbook is damaged", mend)) from error


class _Book:
    def __init__(self, package: zipfile.ZipFile, file: str) -> None:
        self.file = file
        self.cells = 0
        self.parts = {name: _prepared(package.read(name)) for name in package.namelist() if "/media/" not in name}
        self.data = io.BytesIO()
        with zipfile.ZipFile(self.data, "w") as lean:
            for name, part in self.parts.items():
                lean.writestr(name, part)
        # A program that does not calculate asks for it on opening, and may store 0 for every formula.
        self.uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', self.parts["xl/workbook.xml"]))

    def _load(self, *, values: bool) -> Any:
        return openpyxl.load_workbook(self.data, read_only=True, data_only=values, keep_links=False)

    def grids(self) -> list[Grid]:
        return [self._grid(sheet) for sheet in self._load(values=True).worksheets] or [Grid(self.file)]

    def _grid(self, sheet: Any) -> Grid:
        xml = self.parts[sheet._worksheet_path]
        formulas = set()
        if _FORMULA.search(xml):
            source = self._load(values=False)[sheet.title]
            formulas = {(cell.row, cell.column) for cell in self._cells(source) if cell.data_type == "f"}
        rows: dict[int, dict[int, Cell]] = {}
        for cell in self._cells(sheet):
            if len(rows) > MAX_TABLE_ROWS:
                break
            text, exact, fault = _content(cell)
            unstored = (cell.value is None and cell.data_type != "str") or (self.uncalculated and cell.value == 0)
            if unstored and (cell.row, cell.column) in formulas:
                fault = _NOT_STORED
            if text or fault:
                place = f"{sheet.title}!{get_column_letter(cell.column)}{cell.row}"
                rows.setdefault(cell.row, {})[cell.column] = Cell(text, self.file, place, "", exact, fault)
        for merged in _MERGED.findall(xml):
            _fill_down(rows, merged.decode())
        grid = Grid(self.file, sheet.title)
        for number in sorted(rows):
            if number - 1 not in rows:
                grid.add({})
            grid.add(dict(sorted(rows[number].items())))
        if _HIDDEN_ROW.search(xml):
            grid.notes.append(Problem(self.file, "hidden and filtered rows count too", place=sheet.title))
        return grid

    def _cells(self, sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # the stated ones may be wrong, or the whole sheet
        for row in sheet.iter_rows(max_row=_MAX_ROW):
            self.cells += len(row)
            if self.cells > 2 * MAX_CELLS:
                raise WorkbookError(Problem(self.file, "the workbook has too many cells", "Remove unused sheets"))
            yield from (cell for cell in row if hasattr(cell, "row"))


def _prepared(part: bytes) -> bytes:
    if b"<sheetData" in part and not needs_its_blanks(part):
        part = without_blanks(part)
    return part.replace(b"_x005F_", b"_x005f_")  # openpyxl undoes this escape, but not the ones that it protects


def _fill_down(rows: dict[int, dict[int, Cell]], merged: str) -> None:
    """Text merged over several rows holds for each. A number might be each row's or their sum."""
    column, top, _, bottom = (bound or 0 for bound in range_boundaries(merged))
    if cell := rows.get(top, {}).get(column):
        if re.match(r"[0-9.,]++(?!-)", cell.text):
            cell = cell._replace(fault=_SHARED)
        for number in range(top + 1, min(bottom, top + 10_000) + 1):
            if number in rows:
                rows[number][column] = cell


def _content(cell: Any) -> tuple[str, bool, tuple[str, str] | None]:
    """A cell's text, whether it is exact, and its fault."""
    value = cell.value
    if value is None:
        return "", False, None
    if cell.data_type == "e":
        return str(value), False, (f"the cell shows the error {value}", "Mend its formula, or type the value")
    if isinstance(value, str | bool):
        return unescaped(str(value)).strip(), False, None
    form = cell.number_format.partition(";")[0]
    if isinstance(value, time | timedelta):
        return _duration(value, form.lower()), True, None
    if isinstance(value, date):
        return value.isoformat().replace("T00:00:00", ""), True, None
    return _number(value, form), True, None


def _duration(value: time | timedelta, form: str) -> str:
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    seconds = value.total_seconds()
    # Excel takes a typed 1:30 for hours and minutes, whatever was meant, so it stays as unclear as it was typed.
    if "s" not in form and "[" not in form and seconds % 60 == 0:
        return f"{seconds // 3600:.0f}:{seconds % 3600 // 60:02.0f}"
    return f"{seconds:.15g} s"


def _number(value: float, form: str) -> str:
    number = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits; the rest is float noise
    code = _LITERAL.sub("", form)
    if "%" in code:
        return f"{number.scaleb(2):f}%"
    if re.fullmatch("00+", form) and value == int(value):
        return f"{int(value):0{len(form)}}"
    # A format such as 0.0 "TB" shows a unit. After a comma, which scales by 1000, that unit is not the number's.
    shown = "".join(text or char for text, char in _LITERAL.findall(form)).strip(" ()-")
    symbol = re.search(r"\[\$([^-\]]+)", form)
    unit = "" if re.search("[0#],+(?![0#])", code) else shown
    return f"{symbol[1] if symbol else ''}{number:f} {unit}".strip()
