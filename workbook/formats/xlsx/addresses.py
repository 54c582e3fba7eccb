"""Cell addresses."""

import re
from functools import lru_cache
from typing import NamedTuple

from openpyxl.utils.cell import get_column_letter, range_boundaries

GONE = "#REF!"
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_SHORTEST_SHEET = 65_536  # some programs end a whole column here

_BARE_TITLE = re.compile(r"(?![A-Za-z]{1,3}\d+$|[RrCc]$|[Rr]\d*[Cc]\d*$)[A-Za-z_]\w*", re.ASCII)


def letters(column: int) -> str:
    """A column's name, or #REF! for one that no sheet has."""
    return get_column_letter(column) if 0 < column <= LAST_COLUMN else GONE


def quoted(title: str) -> str:
    """A sheet's title as an address spells it."""
    return title if _BARE_TITLE.fullmatch(title) else "'" + title.replace("'", "''") + "'"


def unquoted(title: str) -> str:
    return title[1:-1].replace("''", "'") if title.startswith("'") else title


class Area(NamedTuple):
    """A cell or a range. Rows and columns count from 1."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def cell(cls, sheet: str, row: int, column: int) -> "Area":
        return cls(sheet, row, column, row, column)

    @property
    def is_cell(self) -> bool:
        return (self.top, self.left) == (self.bottom, self.right)

    def local(self, fixed: str = "") -> str:
        first = f"{fixed}{letters(self.left)}{fixed}{self.top}"
        return first if self.is_cell else f"{first}:{fixed}{letters(self.right)}{fixed}{self.bottom}"

    def address(self, fixed: str = "") -> str:
        return f"{quoted(self.sheet)}!{self.local(fixed)}"


def split_name(text: str) -> tuple[str, str]:
    """A reference as its sheet's title, and its name or cells. The title is empty if it names no sheet."""
    sheet, _, rest = text.removeprefix("[0]!").rpartition("!")
    first_sheet, _, first_corner = sheet.rpartition("!")
    if first_sheet and first_corner.endswith(f":{first_sheet}"):  # as in Data!A1:Data!B2
        return unquoted(first_sheet), first_corner.removesuffix(first_sheet) + rest
    is_one_title = sheet.startswith("'") and "'" not in sheet[1:-1].replace("''", "")
    if not is_one_title and re.search(r"['!:\s]", sheet):
        return "", text
    return unquoted(sheet), rest


@lru_cache(maxsize=50_000)
def parse_area(text: str, sheet: str) -> Area | None:
    """The cells that an address on this sheet means; None for a name or any other form."""
    title, cells = split_name(text)
    try:
        left, top, right, bottom = range_boundaries(cells)
    except ValueError:
        return None
    if ":" not in cells and not (left and top):
        return None
    left, right = sorted((left, right)) if left and right else (1, LAST_COLUMN)
    top, bottom = (1, LAST_ROW) if top is None or bottom is None else sorted((top, bottom))
    if right > LAST_COLUMN or top < 1 or bottom > LAST_ROW:
        return None
    if (top, bottom) == (1, _SHORTEST_SHEET):
        bottom = LAST_ROW
    return Area(title or sheet, top, left, bottom, right)
