"""Drives one headless LibreOffice. The system's Python runs this, since only it has `uno`; office.py is its client.

Each line on stdin is a job, and each line on stdout its answer. An edit is the name of a method of `Editor`, followed
by that method's arguments.
"""

import json
import re
import subprocess
import sys
import time
import traceback
import uuid
from contextlib import suppress
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException, Locale
from com.sun.star.sheet.CellFlags import DATETIME, FORMULA, STRING, VALUE
from com.sun.star.table import TableSortField

FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".xls": "MS Excel 97", ".ods": "calc8", ".pdf": "calc_pdf_Export"}
FILTERS[".csv"] = "Text - txt - csv (StarCalc)"
AS_DISPLAYED = "44,34,76,1,,0,false,true,true"  # commas, quotes, UTF-8, and each cell as it is shown
EXCEL_A1 = 1  # com.sun.star.sheet.AddressConvention.XL_A1
START_SECONDS = 120
QUOTED_OR_COMMA = re.compile(r"""("[^"]*"|'[^']*')|,""")


def properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Editor:
    """What a reviewer can do. A place is `Jobs!H7` or `'By overlap'!A4:C9`; rows and columns count from 1."""

    def __init__(self, document):
        self._document, self._sheets = document, document.Sheets

    def set_value(self, place, value):
        """A number, a text that stays text, or None to clear the cell."""
        if value is None:
            self.clear(place)
        elif isinstance(value, str):
            self._cell(place).setString(value)
        else:
            self._cell(place).setValue(value)

    def set_formula(self, place, formula):
        """As Excel spells it, with its `=`."""
        cell = self._cell(place)
        cell.setTokens(self._tokens(formula, cell.CellAddress))

    def clear(self, place):
        self._range(place).clearContents(VALUE | DATETIME | STRING | FORMULA)

    def paste_values(self, place):
        cells = self._range(place)
        cells.setDataArray(cells.getDataArray())

    def copy_cells(self, place, to):
        cell = self._cell(to)
        cell.Spreadsheet.copyRange(cell.CellAddress, self._range(place).RangeAddress)

    def move_cells(self, place, to):
        """Cut and paste: references follow the cells."""
        cell = self._cell(to)
        cell.Spreadsheet.moveRange(cell.CellAddress, self._range(place).RangeAddress)

    def fill_down(self, place):
        self._range(place).fillAuto(uno.Enum("com.sun.star.sheet.FillDirection", "TO_BOTTOM"), 1)

    def sort(self, place, column, ascending=True):
        """By that column of the sheet. The range has no heading."""
        cells = self._range(place)
        key = TableSortField(Field=column - 1 - cells.RangeAddress.StartColumn, IsAscending=ascending)
        cells.sort(properties(SortFields=uno.Any("[]com.sun.star.table.TableSortField", (key,)), ContainsHeader=False))

    def insert_rows(self, sheet, before, count=1):
        self._unlocked(sheet).Rows.insertByIndex(before - 1, count)

    def delete_rows(self, sheet, first, count=1):
        self._unlocked(sheet).Rows.removeByIndex(first - 1, count)

    def insert_columns(self, sheet, before, count=1):
        self._unlocked(sheet).Columns.insertByIndex(before - 1, count)

    def delete_columns(self, sheet, first, count=1):
        self._unlocked(sheet).Columns.removeByIndex(first - 1, count)

    def hide_rows(self, place):
        self._range(place).Rows.IsVisible = False

    def hide_columns(self, place):
        self._range(place).Columns.IsVisible = False

    def column_width(self, place, millimetres):
        self._range(place).Columns.Width = round(millimetres * 100)

    def number_format(self, place, code):
        self._range(place).NumberFormat = self._format_key(code)

    def highlight(self, place, colour=0xFFFF00):
        cells = self._range(place)
        cells.CellBackColor, cells.CharWeight = colour, 150.0

    def comment(self, place, text):
        cell = self._cell(place)
        cell.Spreadsheet.Annotations.insertNew(cell.CellAddress, text)

    def merge_cells(self, place):
        """The covered cells keep their contents."""
        self._range(place).merge(True)

    def conditional_format(self, place, condition, code):
        """The number format applies while the formula holds."""
        style, name = self._document.createInstance("com.sun.star.style.CellStyle"), uuid.uuid4().hex
        self._document.StyleFamilies.getByName("CellStyles").insertByName(name, style)
        style.NumberFormat = self._format_key(code)
        cells = self._range(place)
        rules, holds = cells.ConditionalFormat, uno.Enum("com.sun.star.sheet.ConditionOperator", "FORMULA")
        rules.clear()
        origin = self._cell(place).CellAddress
        rules.addNew(properties(Operator=holds, Formula1=condition, StyleName=name, SourcePosition=origin))
        cells.ConditionalFormat = rules

    def shape(self, place, text="", filled=True):
        cells, shape = self._range(place), self._document.createInstance("com.sun.star.drawing.RectangleShape")
        cells.Spreadsheet.DrawPage.add(shape)
        shape.Position, shape.Size, shape.String = cells.Position, cells.Size, text
        shape.FillStyle = uno.Enum("com.sun.star.drawing.FillStyle", "SOLID" if filled else "NONE")

    def print_area(self, place):
        cells = self._range(place)
        cells.Spreadsheet.setPrintAreas((cells.RangeAddress,))

    def point_chart(self, sheet, place):
        """The sheet's first chart plots these cells: labels in their first column, and values in the second."""
        self._sheets.getByName(sheet).Charts.getByIndex(0).setRanges((self._range(place).RangeAddress,))

    def _format_key(self, code):
        formats, locale = self._document.NumberFormats, Locale()
        key = formats.queryKey(code, locale, False)
        return key if key >= 0 else formats.addNew(code, locale)

    def unprotect(self, sheet=None):
        """One sheet, or all. Any other edit of a locked sheet is refused, as it is for a person."""
        for name in [sheet] if sheet else self._sheets.ElementNames:
            self._sheets.getByName(name).unprotect("")

    def add_sheet(self, name, position=None):
        self._sheets.insertNewByName(name, self._sheets.Count if position is None else position - 1)

    def rename_sheet(self, sheet, name):
        self._sheets.getByName(sheet).Name = name

    def move_sheet(self, sheet, before):
        self._sheets.moveByName(sheet, before - 1)

    def copy_sheet(self, sheet, name):
        self._sheets.copyByName(sheet, name, self._sheets.Count)

    def delete_sheet(self, sheet):
        self._sheets.removeByName(sheet)

    def hide_sheet(self, sheet, hidden=True):
        self._sheets.getByName(sheet).IsVisible = not hidden

    def set_name(self, name, refers_to, sheet=None):
        """Add or re-point a defined name, as `Jobs!$H$4:$H$9`; with a sheet, one that is local to it."""
        names = (self._sheets.getByName(sheet) if sheet else self._document).NamedRanges
        origin = self._sheets.getByIndex(0).getCellByPosition(0, 0).CellAddress
        if not names.hasByName(name):
            names.addNewByName(name, "0", origin, 0)
        defined = names.getByName(name)
        defined.setTokens(self._tokens(refers_to, defined.ReferencePosition))

    def delete_name(self, name):
        self._document.NamedRanges.removeByName(name)

    def manual_calculation(self):
        """Figures stay as they are, unless the job ends with a forced recalculation."""
        self._document.enableAutomaticCalculation(False)

    def _unlocked(self, name):
        sheet = self._sheets.getByName(name)
        if sheet.isProtected():
            raise PermissionError(f"{name} is locked: start with ('unprotect',)")
        return sheet

    def _range(self, place):
        title, _, address = place.rpartition("!")
        sheet = self._sheets.getByName(title[1:-1].replace("''", "'") if title.startswith("'") else title)
        cells = sheet.getCellRangeByName(address)
        if cells.getCellByPosition(0, 0).CellProtection.IsLocked:
            self._unlocked(sheet.Name)  # UNO would ignore the edit without a word
        return cells

    def _cell(self, place):
        return self._range(place).getCellByPosition(0, 0)

    def _tokens(self, formula, position):
        parser = self._document.createInstance("com.sun.star.sheet.FormulaParser")
        parser.CompileEnglish, parser.FormulaConvention = True, EXCEL_A1
        # The parser takes Excel's references, but only its own separator.
        formula = QUOTED_OR_COMMA.sub(lambda found: found[1] or ";", formula.removeprefix("="))
        return parser.parseFormula(formula, position)


def run(desktop, source, target, edits, recalculate):
    document = desktop.loadComponentFromURL(Path(source).as_uri(), "_blank", 0, properties(Hidden=True))
    if document is None:
        raise ValueError("LibreOffice cannot open the file")
    try:
        is_text = document.supportsService("com.sun.star.text.TextDocument")
        if not is_text:
            editor = Editor(document)
            for name, *arguments in edits:
                getattr(editor, name)(*arguments)
            if recalculate:
                document.calculateAll()
        form = "writer_pdf_Export" if is_text else FILTERS[Path(target).suffix]
        options = {"FilterOptions": AS_DISPLAYED} if target.endswith(".csv") else {}
        document.storeToURL(Path(target).as_uri(), properties(FilterName=form, **options))
    finally:
        document.close(True)


def connect(address, office):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        except NoConnectException:
            if office.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def main(soffice, profile):
    address = f"pipe,name=workbook-{uuid.uuid4().hex};urp;"
    flags = ["--headless", "--norestore", "--nologo", "--nodefault", f"--accept={address}"]
    command = [soffice, f"-env:UserInstallation={Path(profile).as_uri()}", *flags]
    office = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    desktop = connect(address, office)
    try:
        for line in sys.stdin:
            try:
                run(desktop, **json.loads(line))
                answer = ""
            except Exception:
                answer = traceback.format_exc()
            print(json.dumps(answer), flush=True)
    finally:
        with suppress(DisposedException):
            desktop.terminate()
        office.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
