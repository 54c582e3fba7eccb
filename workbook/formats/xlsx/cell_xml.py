"""Cells as SpreadsheetML.

XlsxWriter makes the rest of the file. Its cells would take ten times as long, and it cannot store a formula's value
when that is an empty text or reads like an error code.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from .addresses import letters
from .engine import CellError, Value
from .heights import RowHeights

Content = float | str | date | None
EPOCH = date(1899, 12, 30)  # day 0 of a spreadsheet, for every date since March 1900

# What XML cannot hold, and text that would be mistaken for the escape that stands for it.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MARKUP = re.compile("[&<>]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def escaped(text: str) -> str:
    text = _MARKUP.sub(lambda found: _ENTITIES[found[0]], text)
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


class SharedStrings:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    def xml(self) -> str:
        items = "".join(f'<si><t xml:space="preserve">{escaped(text)}</t></si>' for text in self._numbers)
        return (
            '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
            '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
            f' uniqueCount="{len(self._numbers)}">{items}</sst>'
        )


class SheetData:
    """One sheet's cells. Add them from left to right."""

    def __init__(self, strings: SharedStrings) -> None:
        self._strings = strings
        self._rows: dict[int, list[str]] = defaultdict(list)

    def constants(self, row: int, column: int, style: int, items: Sequence[Content]) -> None:
        """Cells from that one downwards. Text stays text, whatever it starts with."""
        start, shared = f'<c r="{letters(column)}', self._strings.number
        for number, item in enumerate(items, row):
            if item is None or item == "":
                rest = "/>"
            elif isinstance(item, str):
                rest = f' t="s"><v>{shared(item)}</v></c>'
            else:
                rest = f"><v>{(item - EPOCH).days if isinstance(item, date) else _spelled(item)}</v></c>"
            self._rows[number].append(f'{start}{number}" s="{style}"{rest}')

    def formulas(self, row: int, column: int, style: int, formulas: Sequence[Content], values: Sequence[Value]) -> None:
        start = f'<c r="{letters(column)}'
        texts = "\n".join(str(formula)[1:] for formula in formulas)
        texts = texts.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        stored: dict[Value, tuple[str, str]] = {}
        for number, (formula, value) in enumerate(zip(texts.split("\n"), values, strict=True), row):
            kind, content = stored.get(value) or stored.setdefault(value, _stored(value))
            # Gnumeric applies INT to each cell of a range only in an array formula.
            array = f' t="array" ref="{letters(column)}{number}"' if "INT(" in formula else ""
            self._rows[number].append(f'{start}{number}" s="{style}"{kind}><f{array}>{formula}</f><v>{content}</v></c>')

    def xml(self, heights: RowHeights) -> str:
        def opening(row: int) -> str:
            if row in heights.fixed:
                return f'<row r="{row}" ht="{heights.fixed[row]:g}" customHeight="1">'
            return f'<row r="{row}" ht="{heights.fitted[row]:g}">' if row in heights.fitted else f'<row r="{row}">'

        rows = (f"{opening(row)}{''.join(self._rows[row])}</row>" for row in sorted(self._rows))
        return f"<sheetData>{''.join(rows)}</sheetData>"


def _spelled(number: float) -> str:
    return repr(number).removesuffix(".0")


def _stored(value: Value) -> tuple[str, str]:
    if isinstance(value, CellError):
        return ' t="e"', value.code
    if isinstance(value, str) or value is None:
        return ' t="str"', escaped(value or "")
    return "", _spelled(float(value))
