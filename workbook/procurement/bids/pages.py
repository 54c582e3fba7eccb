"""What the response sheet and the comparison workbook share: their look, their pages and the same bytes each time."""

import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import xlsxwriter

from ...formats.xlsx.engine import Value
from ...formats.xlsx.heights import RowHeights
from ...formats.xlsx.markup import A4, not_rich
from ...formats.xlsx.styles import BASE, cell_format

LEFT: dict[str, Any] = {"align": "left", "indent": 1}
RIGHT: dict[str, Any] = {"align": "right", "indent": 1}
_JOINERS = "\u200c\u200d"  # unseen, but part of the spelling in some scripts
_AROUND_A_NUMBER = 3  # characters, for the indent and a margin
_LONGEST_TEXT = 2000


def plain(text: str) -> str:
    """Someone's text on one line, without control characters, and short enough for a cell and a formula's result."""
    line = " ".join("".join(char if char.isprintable() or char in _JOINERS else " " for char in text).split())
    return line if len(line) <= _LONGEST_TEXT else f"{line[:_LONGEST_TEXT]}..."


class Book:
    def __init__(self, title: str) -> None:
        self._out = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._out, {"in_memory": True, "default_format_properties": BASE})
        self._book.set_properties({"title": title, "created": datetime(2000, 1, 1)})
        self._formats: dict[str, Any] = {}

    def look(self, style: str, **changes: Any) -> Any:
        key = f"{style}{changes}"
        if key not in self._formats:
            self._formats[key] = self._book.add_format(cell_format(style) | changes)
        return self._formats[key]

    def ink(self, colour: str) -> Any:
        """For a conditional format, which may change nothing but the colour."""
        return self._book.add_format({"font_color": colour})

    def page(self, name: str, title: str, widths: Sequence[int], *, pages_wide: int = 1) -> "Page":
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.set_paper(A4)
        sheet.set_margins(0.4, 0.4, 0.5, 0.65)
        sheet.fit_to_pages(pages_wide, 0)
        sheet.set_footer("&L&8&A&R&8Page &P of &N")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_row(0, 26)
        for place, width in enumerate(widths):
            sheet.set_column(place, place, width)
        page = Page(self, sheet, widths)
        page.put(0, 0, title, "title")
        return page

    def close(self) -> bytes:
        self._book.close()
        return self._out.getvalue()


class Page:
    """A sheet on which text stays text, and each row is tall enough for it."""

    def __init__(self, book: Book, sheet: Any, widths: Sequence[int]) -> None:
        self.book, self.sheet, self._widths = book, sheet, list(widths)
        self._heights: dict[int, float] = {}

    def put(
        self, row: int, column: int, value: Value, style: str, *, formula: str = "", span: int = 1, **changes: Any
    ) -> None:
        look = self.book.look(style, **changes)
        if span > 1:
            self.sheet.merge_range(row, column, row, column + span - 1, "", look)
        if formula:
            self.sheet.write_formula(row, column, formula, look, value)
        elif isinstance(value, float):
            self.sheet.write_number(row, column, value, look)
        elif text := str(value or ""):
            self.sheet.write_string(row, column, not_rich(text), look)
        else:
            self.sheet.write_blank(row, column, None, look)
        if isinstance(value, float) and span == 1:  # a number does not wrap, but turns into ###
            digits = len(f"{value:,.2f}" if "." in changes.get("num_format", ".") else f"{value:,.0f}")
            if digits + _AROUND_A_NUMBER > self._widths[column]:
                self._widths[column] = digits + _AROUND_A_NUMBER
                self.sheet.set_column(column, column, self._widths[column])
        self.fit(row, sum(self._widths[column : column + span]) - changes.get("indent", 0), value, style)

    def fit(self, row: int, width: int, value: Value, style: str, extra: float = 0) -> None:
        heights = RowHeights({0: width})
        heights.fit(row, 0, style, [value])
        if row in heights.fitted and heights.fitted[row] + extra > self._heights.get(row, 0):
            self._heights[row] = heights.fitted[row] + extra
            self.sheet.set_row(row, self._heights[row])
