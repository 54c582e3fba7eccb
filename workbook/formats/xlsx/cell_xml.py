"""Cells as the XML of an .xlsx file.

XlsxWriter makes the rest of the file. It would take ten times as long over the cells, and it cannot store a formula's
value when that is an empty text or reads like an error code.
"""

import html
import re
from datetime import date
from typing import NamedTuple

from .engine import CellError, Value

EPOCH = date(1899, 12, 30)  # day 0 of a spreadsheet, for every date since March 1900
MAX_TEXT = 32_767  # characters in a cell

# What XML cannot hold, and text that would be mistaken for the escape that stands for it.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class TitledText(NamedTuple):
    """A bold line with smaller text under it, in one cell."""

    title: str
    body: str

    def __str__(self) -> str:
        return f"{self.title}\n{self.body}"


Content = float | str | date | None


class TextTooLong(Exception):
    def __init__(self, text: str, length: int) -> None:
        self.text, self.length = text, length


def _escaped(text: str) -> str:
    """A cell's text as XML. Escapes count towards the limit: some programs cut a text before they undo them."""
    stored = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(stored) > MAX_TEXT // 2 and (length := len(stored.encode("utf-16-le")) // 2) > MAX_TEXT:
        raise TextTooLong(text, length)
    return html.escape(stored, quote=False)


def unescaped(text: str) -> str:
    """The text with each escape, such as `_x000D_`, turned back into its character."""
    if "_x" not in text:
        return text
    halves = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _text_xml(text: str | TitledText) -> str:
    if isinstance(text, str):
        return f'<t xml:space="preserve">{_escaped(text)}</t>'
    _escaped(str(text))  # the limit is on both parts together
    runs = (('<b/><sz val="10"/>', f"{text.title}\n"), ('<sz val="9"/><color rgb="FF333333"/>', text.body))
    return "".join(f'<r><rPr>{font}<rFont val="Calibri"/></rPr>{_text_xml(part)}</r>' for font, part in runs)


class InlineTexts:
    """Stores each text in its cell, so that a sheet can be moved into another workbook."""

    def cell_end(self, text: str | TitledText) -> str:
        return f' t="inlineStr"><is>{_text_xml(text)}</is></c>'


class SharedTexts(InlineTexts):
    """Stores each text once, in the workbook's table of strings."""

    def __init__(self) -> None:
        self._ends: dict[str | TitledText, str] = {}
        self._items: list[str] = []

    def cell_end(self, text: str | TitledText) -> str:
        if text not in self._ends:
            self._items.append(f"<si>{_text_xml(text)}</si>")
            self._ends[text] = f' t="s"><v>{len(self._ends)}</v></c>'
        return self._ends[text]

    def xml(self) -> str:
        return (
            '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
            '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
            f' uniqueCount="{len(self._items)}">{"".join(self._items)}</sst>'
        )


def constant_end(item: Content | TitledText, texts: InlineTexts) -> str:
    """The XML of a cell with no formula, after its address and style."""
    if item is None or item == "":
        return "/>"
    if isinstance(item, str | TitledText):
        return texts.cell_end(item)
    return f"><v>{(item - EPOCH).days if isinstance(item, date) else _spelled(item)}</v></c>"


def stored_value(value: Value) -> tuple[str, str]:
    """The type attribute and the content that store a formula's value."""
    if isinstance(value, CellError):
        return ' t="e"', value.code
    if isinstance(value, str) or value is None:
        return ' t="str"', _escaped(value or "")
    return "", _spelled(float(value))


def _spelled(number: float) -> str:
    return repr(number).removesuffix(".0")
