"""Writes every .xlsx file of this tool. The same calls give the same bytes.

Cells go through a `SheetWriter`, whose rows and columns count from 1. Text stays text, and one that is too long for a
cell is refused. For everything else, such as panes, outlines, charts and names, use the XlsxWriter objects
`BookWriter.workbook` and `SheetWriter.worksheet`, which count from 0. Cells written to those are dropped.
"""

import html
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

import xlsxwriter

from ...errors import Problem, WorkbookError
from .addresses import Area, letters
from .cell_xml import MAX_TEXT, Content, InlineTexts, SharedTexts, TextTooLong, TitledText, constant_end, stored_value
from .engine import Value
from .heights import needed_heights
from .styles import BASE, cell_format

Look = Mapping[str, Any]  # XlsxWriter's format properties
LEFT: Look = {"align": "left", "indent": 1}
RIGHT: Look = {"align": "right", "indent": 1}

_A4 = 9
_NO_DATE = (1980, 1, 1, 0, 0, 0)  # the earliest that a zip file can hold
_TITLE_LIMIT, _MESSAGE_LIMIT = 32, 255  # of a cell's help; beyond these, Excel offers to repair the file
_MOST_LINKS = 65_530  # on a sheet
_AROUND_A_NUMBER = 3  # characters, for the indent and a margin
_SHEET_DATA = re.compile(r"<sheetData>(.*)</sheetData>", re.DOTALL)
_ROW = re.compile(r'<row r="(\d+)"(?: spans="[^"]*")?([^>/]*)')
_DIMENSION = re.compile(r'(?<=<dimension ref=")[^"]*')


def packed(parts: Mapping[str, bytes]) -> bytes:
    """The parts as a zip file that is the same on any day and any operating system."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            entry = zipfile.ZipInfo(name, _NO_DATE)
            entry.create_system = 0
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return out.getvalue()


class BookWriter:
    """`source` is the file that an error blames.

    To write a sheet for another workbook, give `add_style`, which adds a look to that workbook and returns its number.
    """

    def __init__(self, source: str, title: str = "", add_style: Callable[[Look], int] | None = None) -> None:
        self.source, self._shell = source, io.BytesIO()
        self.workbook: Any = xlsxwriter.Workbook(self._shell, {"in_memory": True, "default_format_properties": BASE})
        self.workbook.set_properties({"title": title, "created": datetime(*_NO_DATE)})
        self.texts = InlineTexts() if add_style else SharedTexts()
        self._add_style = add_style or (lambda look: self.workbook.add_format(look)._get_xf_index())
        self._styles: dict[tuple[object, ...], tuple[int, Look]] = {}
        self._sheets: list[SheetWriter] = []

    def style(self, name: str, changes: Look) -> tuple[int, Look]:
        """The number and the look of a style of `styles.py`, with these changes."""
        key = name, *changes.items()
        if key not in self._styles:
            look = {**cell_format(name), **changes}
            self._styles[key] = self._add_style(look), look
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
        self.workbook.close()
        with zipfile.ZipFile(self._shell) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        for number, sheet in enumerate(self._sheets, 1):
            name = f"xl/worksheets/sheet{number}.xml"
            parts[name] = sheet.xml(parts[name].decode()).encode()
        if isinstance(self.texts, SharedTexts):
            parts["xl/sharedStrings.xml"] = self.texts.xml().encode()
        return parts


class SheetWriter:
    """A row grows to show its wrapped text, unless its height is set."""

    def __init__(self, book: BookWriter, title: str, widths: Mapping[int, int]) -> None:
        self.book, self.title, self.widths = book, title, dict(widths)
        self.worksheet: Any = book.workbook.add_worksheet(title)
        self._cells: dict[int, dict[int, str]] = defaultdict(dict)
        self._heights: dict[int, float] = {}
        self._merged: dict[tuple[int, int], int] = {}  # the width of a merged cell, by its row and column
        self._kept_rows: set[int] = set()  # whose height a spreadsheet program must not work out again
        self._links = 0
        for column, width in sorted(widths.items()):
            self.set_width(column, width)
        self.worksheet.write_string(0, 0, title)  # without a text, the file would have no table of strings
        self.worksheet.hide_gridlines(2)
        self.worksheet.set_paper(_A4)
        self.worksheet.set_footer("&L&8&A&R&8Page &P of &N")

    def set_width(self, column: int, width: int) -> None:
        self.widths[column] = width
        self.worksheet.set_column(column - 1, column - 1, width)

    def set_height(self, row: int, points: float) -> None:
        self.worksheet.set_row(row - 1, points)

    def merge(self, row: int, first: int, last: int) -> None:
        """Do this before the cell is written, so that its row is not made too tall."""
        self.worksheet.merge_range(row - 1, first - 1, row - 1, last - 1, "")
        self._merged[row, first] = sum(self.widths[column] for column in range(first, last + 1))

    def link(self, row: int, column: int, target: Area) -> None:
        """A click on the cell leads to the target. The cell keeps its own content and style."""
        self._links += 1
        if self._links <= _MOST_LINKS:
            self.worksheet.write_url(row - 1, column - 1, f"internal:{target.address()}")

    def validate(self, top: int, bottom: int, column: int, rule: Look, title: str = "", words: str = "") -> None:
        """Limit what can be typed by an XlsxWriter rule, and show help when a cell is selected."""
        prompt = {"input_title": title[:_TITLE_LIMIT], "input_message": words[:_MESSAGE_LIMIT]} if words else {}
        self.worksheet.data_validation(top - 1, column - 1, bottom - 1, column - 1, {**rule, **prompt})

    def constants(self, row: int, column: int, style: str, items: Sequence[Content | TitledText], **look: Any) -> None:
        """Write cells from that one downwards."""
        start, styled = self._start(row, column, style, look, items)
        try:
            for number, item in enumerate(items, row):
                self._cells[number][column] = f"{start}{number}{styled}{constant_end(item, self.book.texts)}"
        except TextTooLong as error:
            raise self._refusal(error, number, column) from None

    def formulas(
        self,
        row: int,
        column: int,
        style: str,
        formulas: Sequence[Content],
        values: Sequence[Value],
        *,
        array: bool = False,
        **look: Any,
    ) -> None:
        """Write formulas from that cell downwards, each with its value. `array` makes each a one-cell array formula."""
        start, styled = self._start(row, column, style, look, values)
        texts = html.escape("\0".join(str(formula)[1:] for formula in formulas), quote=False).split("\0")
        stored: dict[Value, tuple[str, str]] = {}
        try:
            for number, (formula, value) in enumerate(zip(texts, values, strict=True), row):
                kind, content = stored.get(value) or stored.setdefault(value, stored_value(value))
                # Gnumeric applies INT to each cell of a range only in an array formula.
                form = f' t="array" ref="{letters(column)}{number}"' if array or "INT(" in formula else ""
                self._cells[number][column] = (
                    f"{start}{number}{styled}{kind}><f{form}>{formula}</f><v>{content}</v></c>"
                )
        except TextTooLong as error:
            raise self._refusal(error, number, column) from None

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

    def _start(self, row: int, column: int, style: str, changes: Look, shown: Sequence[object]) -> tuple[str, str]:
        """Make room for these cells. Returns their XML before and after the row's number."""
        number, look = self.book.style(style, changes)
        if width := self._merged.get((row, column)) or self.widths.get(column):
            for place, height in needed_heights(shown, look, width).items():
                self._heights[row + place] = max(height, self._heights.get(row + place, 0))
        return f'<c r="{letters(column)}', f'" s="{number}"'

    def _refusal(self, error: TextTooLong, row: int, column: int) -> WorkbookError:
        cell = Area.cell(self.title, row, column).address()
        message = f"the text that starts {error.text[:60]!r} would take {error.length:,} characters in {cell}"
        mend = f"Shorten the name or text that it comes from: a cell holds {MAX_TEXT:,}"
        return WorkbookError(Problem(self.book.source, message, mend))

    def xml(self, shell: str) -> str:
        """The sheet as XlsxWriter wrote it, with these cells in place of its own. Its rows keep their settings."""
        before, own_rows, after = _SHEET_DATA.split(shell)
        settings = {int(row): found for row, found in _ROW.findall(own_rows) if found}
        rows = []
        for row in sorted(self._cells.keys() | settings.keys()):
            attributes, cells = settings.get(row, ""), self._cells[row]
            if row in self._heights and " ht=" not in attributes:
                attributes += f' ht="{self._heights[row]:g}"' + ' customHeight="1"' * (row in self._kept_rows)
            rows.append(f'<row r="{row}"{attributes}>{"".join([cells[column] for column in sorted(cells)])}</row>')
        right = max((max(cells) for cells in self._cells.values() if cells), default=1)
        extent = Area(self.title, 1, 1, max(self._cells, default=1), right).local()
        return f"{_DIMENSION.sub(extent, before)}<sheetData>{''.join(rows)}</sheetData>{after}"
