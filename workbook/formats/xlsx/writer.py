"""Writes every .xlsx file of this tool. The same calls give the same bytes.

Cells go through a `SheetWriter`, whose rows and columns count from 1. Text stays text, and one that is too long for a
cell is refused. For everything else, such as panes, outlines, charts and names, use the XlsxWriter objects
`BookWriter.workbook` and `SheetWriter.worksheet`, which count from 0.
"""

import io
import zipfile
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any

import xlsxwriter
from openpyxl.utils.datetime import to_excel
from xlsxwriter.utility import xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

from ...errors import Problem, WorkbookError
from ..cells import MAX_TEXT, CellConstant
from .addresses import Area
from .engine import CellError, Value
from .heights import needed_heights
from .styles import BASE, cell_format
from .texts import TitledText, stored_length

Look = Mapping[str, Any]  # XlsxWriter's format properties
LEFT: Look = {"align": "left", "indent": 1}
RIGHT: Look = {"align": "right", "indent": 1}

_A4 = 9
_NO_DATE = (1980, 1, 1, 0, 0, 0)  # the earliest that a zip file can hold
_TITLE_LIMIT, _MESSAGE_LIMIT = 32, 255  # of a cell's help; beyond these, Excel offers to repair the file
_MOST_LINKS = 65_530  # on a sheet
_AROUND_A_NUMBER = 3  # characters, for the indent and a margin
_SURELY_FITS = MAX_TEXT // 7  # characters, even if each needs an escape
_SMALL_PRINT = {"font_size": 9, "font_color": "#333333"}


def packed(parts: Mapping[str, bytes]) -> bytes:
    """The parts as a zip file that is the same on any day and any operating system."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            entry = zipfile.ZipInfo(name, _NO_DATE)
            entry.create_system = 0
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return out.getvalue()


class _Worksheet(Worksheet):  # type: ignore[misc]
    """XlsxWriter's sheet, but for three things that its options do not reach."""

    def __init__(self) -> None:
        super().__init__()
        self.fitted_rows: set[int] = set()  # whose height a spreadsheet program may work out again

    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        """Our formulas use no newer function, so the search for those is spared."""
        return formula.removeprefix("=")

    def _write_cell(self, row: int, column: int, cell: Any) -> None:
        """A formula's text is stored as text, even if it is empty or reads like an error code."""
        if not isinstance(value := getattr(cell, "value", None), str | CellError):
            super()._write_cell(row, column, cell)
            return
        address, kind = xl_rowcol_to_cell_fast(row, column), "str" if isinstance(value, str) else "e"
        attributes = [("r", address), ("s", str(cell.format._get_xf_index())), ("t", kind)]
        formula, text = map(self._escape_control_characters, (cell.formula, str(value)))
        self._xml_formula_element(formula, text, attributes)

    def _xml_start_tag_unencoded(self, tag: str, attributes: Sequence[tuple[str, object]] = ()) -> None:
        """A row that we fitted to its text can still grow with it."""
        if tag == "row" and dict(attributes)["r"] in self.fitted_rows:
            attributes = [each for each in attributes if each[0] != "customHeight"]
        super()._xml_start_tag_unencoded(tag, attributes)


class BookWriter:
    """`source` is the file that an error blames."""

    def __init__(self, source: str, title: str = "") -> None:
        self.source, self._file = source, io.BytesIO()
        self.workbook: Any = xlsxwriter.Workbook(self._file, {"in_memory": True, "default_format_properties": BASE})
        self.workbook.set_properties({"title": title, "created": datetime(*_NO_DATE)})
        self._styles: dict[tuple[object, ...], tuple[Any, Look]] = {}
        self._sheets: list[SheetWriter] = []

    def style(self, name: str, changes: Look) -> tuple[Any, Look]:
        """XlsxWriter's format for a style of `styles.py` with these changes, and its look."""
        key = name, *changes.items()
        if key not in self._styles:
            look = {**cell_format(name), **changes}
            self._styles[key] = self.workbook.add_format(look), look
        return self._styles[key]

    def add_sheet(self, title: str, widths: Mapping[int, int]) -> "SheetWriter":
        self._sheets.append(SheetWriter(self, title, widths))
        return self._sheets[-1]

    def add_page(self, title: str, heading: str, widths: Sequence[int], pages_wide: int = 1) -> "SheetWriter":
        """A sheet with a heading, which prints in landscape."""
        sheet = self.add_sheet(title, dict(enumerate(widths, 1)))
        sheet.worksheet.set_landscape()
        sheet.worksheet.set_margins(0.4, 0.4, 0.5, 0.65)
        sheet.worksheet.fit_to_pages(pages_wide, 0)
        sheet.worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_height(1, 26)
        sheet.put(1, 1, heading, "title")
        return sheet

    def close(self) -> dict[str, bytes]:
        """The file's parts, by name. `packed` makes the file of them."""
        for sheet in self._sheets:
            sheet.finish()
        self.workbook.close()
        with zipfile.ZipFile(self._file) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


class SheetWriter:
    """A row grows to show its wrapped text, unless its height is set."""

    def __init__(self, book: BookWriter, title: str, widths: Mapping[int, int]) -> None:
        self.book, self.title, self.widths = book, title, dict(widths)
        self.worksheet: Any = book.workbook.add_worksheet(title, _Worksheet)
        self._heights: dict[int, float] = {}
        self._merged: dict[tuple[int, int], int] = {}  # the width of a merged cell, by its row and column
        self._kept_rows: set[int] = set()  # whose height a spreadsheet program must not work out again
        self._set_rows: set[int] = set()  # whose height is set
        self._row_options: dict[int, Look] = {}
        self._links = 0
        for column, width in sorted(widths.items()):
            self.set_width(column, width)
        self.worksheet.hide_gridlines(2)
        self.worksheet.set_paper(_A4)
        self.worksheet.set_footer("&L&8&A&R&8Page &P of &N")

    def set_width(self, column: int, width: int) -> None:
        self.widths[column] = width
        self.worksheet.set_column(column - 1, column - 1, width)

    def set_height(self, row: int, points: float) -> None:
        self._heights[row] = points
        self._set_rows.add(row)

    def group_row(self, row: int, options: Look) -> None:
        """Gives a row XlsxWriter's options for outlines."""
        self._row_options[row] = options

    def merge(self, row: int, first: int, last: int) -> None:
        """Do this before the cell is written, so that its row is not made too tall."""
        self.worksheet.merge_range(row - 1, first - 1, row - 1, last - 1, "")
        self._merged[row, first] = sum(self.widths[column] for column in range(first, last + 1))

    def link(self, row: int, column: int, target: Area) -> None:
        """A click on the cell leads to the target. The cell keeps its own content and style."""
        self._links += 1
        if self._links <= _MOST_LINKS:
            cells = self.worksheet.table[row - 1]
            own = cells.get(column - 1)
            self.worksheet.write_url(row - 1, column - 1, f"internal:{target.address()}")
            if own is not None:
                cells[column - 1] = own

    def validate(self, top: int, bottom: int, column: int, rule: Look, title: str = "", words: str = "") -> None:
        """Limit what can be typed by an XlsxWriter rule, and show help when a cell is selected."""
        prompt = {"input_title": title[:_TITLE_LIMIT], "input_message": words[:_MESSAGE_LIMIT]} if words else {}
        self.worksheet.data_validation(top - 1, column - 1, bottom - 1, column - 1, {**rule, **prompt})

    def constants(
        self, row: int, column: int, style: str, items: Sequence[CellConstant | TitledText], **look: Any
    ) -> None:
        """Write cells from that one downwards."""
        form = self._prepare(row, column, style, look, items)
        for number, item in enumerate(items, row - 1):
            at = number, column - 1
            if item is None or item == "":
                self.worksheet.write_blank(*at, None, form)
            elif isinstance(item, TitledText):
                bold, small = self.book.style("plain", {"bold": True})[0], self.book.style("plain", _SMALL_PRINT)[0]
                self.worksheet.write_rich_string(*at, bold, f"{item.title}\n", small, item.body or " ", form)
            elif isinstance(item, str):
                self.worksheet.write_string(*at, item, form)
            elif isinstance(item, date):
                self.worksheet.write_number(*at, to_excel(item), form)
            else:
                self.worksheet.write_number(*at, item, form)

    def formulas(
        self,
        row: int,
        column: int,
        style: str,
        formulas: Sequence[object],
        values: Sequence[Value],
        **look: Any,
    ) -> None:
        """Write formulas from that cell downwards, each with its value."""
        form = self._prepare(row, column, style, look, values)
        for number, (formula, value) in enumerate(zip(map(str, formulas), values, strict=True), row - 1):
            self.worksheet.write_formula(number, column - 1, formula, form, "" if value is None else value)

    def put(self, row: int, column: int, value: Any, style: str, formula: str = "", span: int = 1, **look: Any) -> None:
        """Write one cell, `span` columns wide. A number widens its column, or it would show as ###."""
        if span > 1:
            self.merge(row, column, column + span - 1)
            self._kept_rows.add(row)  # programs leave merged cells out when they fit a row
            for other in range(column + 1, column + span):
                self.constants(row, other, style, [None], **look)
        elif isinstance(value, float):
            digits = len(f"{value:,.2f}" if "." in look.get("num_format", ".") else f"{value:,.0f}")
            if digits + _AROUND_A_NUMBER > self.widths[column]:
                self.set_width(column, digits + _AROUND_A_NUMBER)
        if formula:
            self.formulas(row, column, style, [formula], [value], **look)
        else:
            self.constants(row, column, style, [value], **look)

    def _prepare(self, row: int, column: int, style: str, changes: Look, shown: Sequence[object]) -> Any:
        """Makes room for these cells, and gives their format."""
        form, look = self.book.style(style, changes)
        for number, item in enumerate(shown, row):
            if isinstance(item, str | TitledText) and len(text := str(item)) > _SURELY_FITS:
                self._refuse_if_too_long(text, Area.cell(self.title, number, column))
        if width := self._merged.get((row, column)) or self.widths.get(column):
            for place, height in needed_heights(shown, look, width).items():
                if row + place not in self._set_rows:
                    self._heights[row + place] = max(height, self._heights.get(row + place, 0))
        return form

    def _refuse_if_too_long(self, text: str, cell: Area) -> None:
        if (length := stored_length(text)) > MAX_TEXT:
            message = f"the text that starts {text[:60]!r} would take {length:,} characters in {cell.address()}"
            mend = f"Shorten the name or text that it comes from: a cell holds {MAX_TEXT:,}"
            raise WorkbookError(Problem(self.book.source, message, mend))

    def finish(self) -> None:
        """Sets the rows, now that all their cells are known."""
        for row in self._heights.keys() | self._row_options.keys():
            self.worksheet.set_row(row - 1, self._heights.get(row), None, dict(self._row_options.get(row, {})))
        self.worksheet.fitted_rows = self._heights.keys() - self._set_rows - self._kept_rows
