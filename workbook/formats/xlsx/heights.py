"""Row heights that show wrapped text whole. Not every program works them out on opening a file."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from .styles import BASE
from .texts import TitledText

_TALLEST = 409  # points; a spreadsheet's limit
_MOST_LINES = 50  # more than the tallest row shows
_LEADING, _PADDING = 1.25, 3
_LETTERS_A_DIGIT = 1.12  # a column's width counts digits


def needed_heights(items: Iterable[object], look: Mapping[str, Any], width: float) -> dict[int, float]:
    """The height in points of each item that takes more than one line, by its place among the items."""
    if not look.get("text_wrap"):
        return {}
    size = look["font_size"]
    room = (width - 1.5 * look.get("indent", 0)) * BASE["font_size"] / size
    letters = max(1, int(room * (1.05 if look.get("bold") else _LETTERS_A_DIGIT)))
    return {
        place: min(_TALLEST, _lines(str(item), letters) * size * _LEADING + _PADDING)
        for place, item in enumerate(items)
        if (isinstance(item, str) and (len(item) > letters or "\n" in item)) or type(item) is TitledText
    }


@cache
def _lines(text: str, letters: int) -> int:
    """A word that is too long, such as a digest, starts a line and is then cut. Its digits are wider than letters."""
    paragraphs = text[: letters * _MOST_LINES].split("\n")
    lines = (line for each in paragraphs for line in textwrap.wrap(each, letters, break_long_words=False) or [""])
    return sum(math.ceil(len(line) * _LETTERS_A_DIGIT / letters) if len(line) > letters else 1 for line in lines)
