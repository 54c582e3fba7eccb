"""What the response sheet and the comparison workbook share: their look, their pages and the same bytes each time."""

import io
from datetime import datetime
from typing import Any

import xlsxwriter

from ...excel.styles import BASE, cell_format

_A4 = 9
_LONGEST_TEXT = 2000


def plain(text: str) -> str:
    """Someone's text on one line, without control characters, and short enough for a cell and a formula's result."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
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

    def page(self, name: str, title: str, *, pages_wide: int = 1) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.set_paper(_A4)
        sheet.set_margins(0.4, 0.4, 0.5, 0.65)
        sheet.fit_to_pages(pages_wide, 0)
        sheet.set_footer("&L&8&A&R&8Page &P of &N")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_row(0, 26)
        put_text(sheet, 0, 0, title, self.look("title"))
        return sheet

    def close(self) -> bytes:
        self._book.close()
        return self._out.getvalue()


def put_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    if not text:
        sheet.write_blank(row, column, None, look)
    else:
        # XlsxWriter takes text between <r> and </r> for its own markup.
        sheet.write_string(row, column, f"{text} " if text.endswith("</r>") else text, look)
