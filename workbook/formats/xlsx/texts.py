"""The text of a cell, and the escapes that stand in a file for what XML cannot hold."""

import re
from typing import NamedTuple

from openpyxl.utils.escape import unescape

# What XML cannot hold, and text that would be mistaken for an escape. openpyxl's own function misses most of these.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class TitledText(NamedTuple):
    """A bold line with smaller text under it, in one cell."""

    title: str
    body: str

    def __str__(self) -> str:
        return f"{self.title}\n{self.body}"


def escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def stored_length(text: str) -> int:
    """What counts towards a cell's limit. Some programs cut a text before they undo its escapes."""
    return len(escaped(text).encode("utf-16-le")) // 2


def unescaped(text: str) -> str:
    """The text with each escape, such as `_x000D_`, turned back into its character."""
    if "_x" not in text:
        return text
    return unescape(text).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
