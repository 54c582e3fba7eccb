"""A file's values while they are still text, each with its place, in lists and maps."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ..errors import Problem

MAX_TEXT = 32_767  # characters that a spreadsheet's cell can hold

CellConstant = float | str | date | None  # what is written in a cell that has no formula

_BLANKS = {"", "n/a", "n.a.", "n.a", "na", "null", "~", "not applicable"}
_NOT_DONE = r"(not (yet )?|un)(known|measured|tested|checked|recorded|done|available)( yet)?|not yet"
_PLACEHOLDER = re.compile(rf"\W*(tb[acd]|to ?do|to be \w+|{_NOT_DONE}|none|nobody|pending|xx+|n/?a)?\W*", re.IGNORECASE)
_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_SEPARATORS = re.compile(rf"[{_DASHES}\s_]+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_PLAIN = _INVISIBLE | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Unreadable(ValueError):
    """A value that has no meaning, or more than one."""

    def __init__(self, message: str, mend: str) -> None:
        super().__init__(message)
        self.message = message
        self.mend = mend


class Cell(NamedTuple):
    """One value as it was typed."""

    text: str
    file: str = ""
    place: str = ""
    unit: str = ""  # from the heading of its column
    exact: bool = False  # a program stored it as a number, so its point is a decimal point
    fault: tuple[str, str] | None = None  # why the file holds no usable value here, and the mend

    @property
    def blank(self) -> bool:
        return self.fault is None and is_blank(self.text)


@dataclass
class Items:
    nodes: list["Tree"]
    file: str = ""
    place: str = ""


@dataclass
class Pairs:
    """A map that keeps repeated keys, so that they can be reported."""

    pairs: list[tuple[Cell, "Tree"]]
    file: str = ""
    place: str = ""
    anchor_holders: set[str] = field(default_factory=set)  # keys that hold a YAML anchor which is used


Tree = Cell | Items | Pairs


def problem_at(node: Tree, message: str, mend: str = "", path: str = "") -> Problem:
    return Problem(node.file, message, mend, node.place, path)


def is_blank(text: str) -> bool:
    """Whether the text is empty, or one of the ways in which people write "nothing"."""
    return len(text := text.strip()) < 15 and text.strip(_DASHES).casefold() in _BLANKS


def without_invisibles(text: str) -> str:
    """The text without marks that have no width, and with plain letters and brackets for wide ones."""
    return text if text.isascii() else text.translate(_PLAIN)


@lru_cache(maxsize=1024)  # the same few owners and windows stand on every value
def is_placeholder(text: str) -> bool:
    """Whether the text says only that something is still to come, as `TBD` or `?` do. So do a blank and `none`."""
    return len(text) < 30 and bool(_PLACEHOLDER.fullmatch(text))


def key_of(text: str) -> str:
    """A name in any letter case, with spaces or hyphens, as the model spells it."""
    return _SEPARATORS.sub("_", without_invisibles(text).casefold()).strip("_")


def quoted(text: str) -> str:
    """A user's text in a message, cut if it is long."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'
