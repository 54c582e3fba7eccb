"""Row heights that show wrapped text whole. Not every program works them out on opening a file."""

import textwrap
from collections.abc import Iterable, Mapping
from functools import cache

from .styles import BASE, cell_format

_TALLEST = 409  # points; a spreadsheet's limit
_LEADING, _PADDING = 1.25, 3


class RowHeights:
    def __init__(self, widths: Mapping[int, int]) -> None:
        self._widths = widths
        self.fixed: dict[int, float] = {}
        self.merged: dict[tuple[int, int], int] = {}  # the width of a merged cell, by its row and column
        self.fitted: dict[int, float] = {}  # these still grow and shrink as people type

    def fit(self, row: int, column: int, style: str, items: Iterable[object]) -> None:
        """Make room for these cells, from that one downwards."""
        size, letters = _room(style, self.merged.get((row, column), self._widths[column]))
        if not letters:
            return
        for number, item in enumerate(items, row):
            if isinstance(item, str) and (len(item) > letters or "\n" in item):
                height = min(_TALLEST, _lines(item, letters) * size * _LEADING + _PADDING)
                self.fitted[number] = max(height, self.fitted.get(number, 0))


@cache
def _room(style: str, width: int) -> tuple[float, int]:
    """The font's size, and how many letters fit on a line; 0 if the style does not wrap."""
    look = cell_format(style)
    letters = (width - 1.5 * look.get("indent", 0)) * BASE["font_size"] / look["font_size"]
    return look["font_size"], int(letters * (1.05 if look.get("bold") else 1.12)) if look.get("text_wrap") else 0


@cache
def _lines(text: str, letters: int) -> int:
    return sum(len(textwrap.wrap(line, letters)) or 1 for line in text.split("\n"))
