"""Cell addresses, alone and in the text of a formula."""

import re
from functools import cache
from typing import NamedTuple

GONE = "#REF!"
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_SHORTEST_SHEET = 65_536  # some programs end a whole column here

_BARE_TITLE = re.compile(r"(?![A-Za-z]{1,3}\d+$|[RrCc]$|[Rr]\d*[Cc]\d*$)[A-Za-z_]\w*", re.ASCII)
_SHEET = r"(?:'(?P<quoted>(?:[^']|'')+)'|(?P<bare>[^'!:\s]+))!"
_CORNER = r"\$?([A-Za-z]{1,3})?\$?(\d{1,7})?"
_ADDRESS = re.compile(rf"(?:{_SHEET})?{_CORNER}(?::{_CORNER})?")
_QUALIFIED = re.compile(rf"{_SHEET}(?P<name>.+)")
_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|\[[^\]]*\]"""
_MOVABLE = re.compile(
    rf"{_QUOTED}|(?<![\w.$])(?:(\$?[A-Z]{{1,3}})(\$?\d+)|(\$?[A-Z]{{1,3}}):(\$?[A-Z]{{1,3}})|(\$?\d+):(\$?\d+))(?![\w.(!])"
)
_STRING = re.compile(r'"(?:[^"]|"")*"')
_ERROR = re.compile(r"#(?:REF!|NAME\?|DIV/0!|VALUE!|N/A|NUM!|NULL!)", re.IGNORECASE)
_EXTERNAL = re.compile(r"\[[^\]]*\][^!\[\](),+*/&]*!|file:/", re.IGNORECASE)


@cache
def letters(column: int) -> str:
    return (letters((column - 1) // 26) if column > 26 else "") + chr(ord("A") + (column - 1) % 26)


def quoted(title: str) -> str:
    return title if _BARE_TITLE.fullmatch(title) else "'" + title.replace("'", "''") + "'"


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

    def local(self, fixed: str = "") -> str:
        first = f"{fixed}{letters(self.left)}{fixed}{self.top}"
        single = (self.top, self.left) == (self.bottom, self.right)
        return first if single else f"{first}:{fixed}{letters(self.right)}{fixed}{self.bottom}"

    def address(self, fixed: str = "") -> str:
        return f"{quoted(self.sheet)}!{self.local(fixed)}"


@cache
def column_number(name: str) -> int:
    number = 0
    for letter in name.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _title(found: re.Match[str]) -> str:
    return found["quoted"].replace("''", "'") if found["quoted"] else found["bare"] or ""


def parse_area(text: str, sheet: str) -> Area | None:
    """The cells that an address on this sheet means; None for a name or any other form."""
    found = _ADDRESS.fullmatch(text)
    if not found:
        return None
    left, top, right, bottom = found.groups()[2:]
    if right is None and bottom is None:
        right, bottom = (left, top) if left and top else (None, None)
    if (left is None) != (right is None) or (top is None) != (bottom is None) or not (left or top):
        return None
    columns = sorted((column_number(left), column_number(right))) if left and right else [1, LAST_COLUMN]
    rows = sorted((int(top), int(bottom))) if top and bottom else [1, LAST_ROW]
    if columns[1] > LAST_COLUMN or not 0 < rows[0] <= rows[1] <= LAST_ROW:
        return None
    last = LAST_ROW if rows == [1, _SHORTEST_SHEET] else rows[1]
    return Area(_title(found) or sheet, rows[0], columns[0], last, columns[1])


def split_name(text: str) -> tuple[str, str]:
    """`Sheet!name` as sheet and name; the sheet is empty for a bare name."""
    found = _QUALIFIED.fullmatch(text.removeprefix("[0]!"))
    return (_title(found), found["name"]) if found else ("", text.removeprefix("[0]!"))


def shifted(formula: str, rows: int, columns: int) -> str:
    """The formula as it would be if copied so far down and to the right."""

    def row(text: str) -> str:
        return text if text[0] == "$" else str(int(text) + rows) if int(text) + rows > 0 else GONE

    def column(text: str) -> str:
        moved = 0 if text[0] == "$" else column_number(text) + columns
        return text if text[0] == "$" else letters(moved) if moved > 0 else GONE

    def move(found: re.Match[str]) -> str:
        if found[1]:
            return column(found[1]) + row(found[2])
        if found[3]:
            return f"{column(found[3])}:{column(found[4])}"
        return f"{row(found[5])}:{row(found[6])}" if found[5] else found[0]

    return _MOVABLE.sub(move, formula)


def error_in(formula: str) -> str:
    """The error value that stands in a formula in place of a reference, if one does."""
    found = _ERROR.search(_STRING.sub("", formula))
    return found[0].upper() if found else ""


def links_out(formula: str) -> bool:
    return bool(_EXTERNAL.search(_STRING.sub("", formula).replace("[0]!", "")))


def nesting(formula: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[(){}]", _STRING.sub("", formula)):
        depth += 1 if bracket in "({" else -1
        deepest = max(deepest, depth)
    return deepest
