"""The sheet on which a rebuilt workbook lists what could not be carried into it."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...formats.cells import MAX_TEXT
from ...formats.xlsx.book import Book, Page, book_in
from ...formats.xlsx.writer import LEFT, BookWriter, packed
from ...sheets.file_format import BANNER_ROWS, MARKER
from ..compare.values import folded, spelled

LIST_TITLE = "Not carried over"
_ABOUT = "What the reviewed workbook had, and this one lacks. Addresses are those of the reviewed workbook."
_LONGEST = MAX_TEXT // 8  # characters, so that a line fits its cell even with escapes


def list_book(lines: Sequence[str]) -> Book:
    """A workbook of only that sheet."""
    lines = [folded(line)[:_LONGEST] for line in lines]
    writer = BookWriter(LIST_TITLE)
    sheet = writer.add_page(LIST_TITLE, LIST_TITLE, [130])
    sheet.worksheet.set_tab_color("#C00000")
    sheet.put(2, 1, _ABOUT, "about")
    sheet.put(BANNER_ROWS, 1, _marker([LIST_TITLE, _ABOUT, *lines]), "marker")
    for row, line in enumerate(lines, BANNER_ROWS + 1):
        sheet.put(row, 1, line, "plain", **LEFT, bottom=1, bottom_color="#D9D9D9")
    return book_in(packed(writer.close()), Path(LIST_TITLE))


def is_untouched_list(page: Page) -> bool:
    """Such a sheet is nobody's work, so the next rebuild drops it. Once someone types on it, it is theirs."""
    marker = page.content(BANNER_ROWS, 1)
    if not (isinstance(marker, str) and marker.startswith(MARKER)):
        return False
    return marker == _marker(spelled(page.content(*at)) for at in sorted(page.filled()) if at != (BANNER_ROWS, 1))


def _marker(texts: Iterable[str]) -> str:
    return f"{MARKER}not carried {zlib.crc32(folded(' '.join(texts)).encode()):08x}"
