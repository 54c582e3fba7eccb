"""The cells of one sheet's XML, as plain records.

Spreadsheet programs all spell a cell in much the same way, which a pattern reads several times faster than a tree.
A sheet that holds any other spelling goes through the XML parser, and gives the same records.
"""

import re
from collections.abc import Iterable, Iterator
from string import ascii_letters
from typing import NamedTuple

from .addresses import column_number, letters
from .xml import TRUE, Element, children, parse_xml, plain_text

# Column letters, row, style, type, the formula's attributes, formula, value. What is absent is empty or None.
RawCell = tuple[str, str, str, str, str, str, str]

_CELL = re.compile(
    r'<c r="([A-Z]{1,3})(\d++)"(?: s="(\d++)")?+(?: t="(\w++)")?+>\s*+'
    r'(?:<f((?: \w++="[^"<>]*+")*+) ?(?:/>|>([^<]*+)</f>)\s*+)?+'
    r'(?:<(?:v|is>\s*+<t)(?: xml:space="preserve")?+ ?(?:/>|>([^<]*+)</[vt]>)(?:\s*+</is>)?+\s*+)?+</c>'
)
_ONLY_ROWS = re.compile(r'(?:\s++|<row r="\d++"(?: [\w:]++="[^"<>]*+")*+>|</row>)*+')
_ROW = re.compile(r'<row r="(\d+)"( [^>]*)>')
_EMPTY_CELL = re.compile(rb'<c r="[^>]*+(?:(?<=/)>|></c>)')
_EMPTY_ROW = re.compile(rb'<row r="[^>]*+(?:(?<=/)>|>\s*+</row>)')
_UNNUMBERED = re.compile(rb"<(?:c|row)(?:/?>|\s(?!r=))")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_CHARACTER = re.compile(r"&#(x?)(\w+);")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_CHUNK = 250_000  # bytes; more at a time only takes more memory
_FLAT = 2  # points; a lower row cannot be read


class UnusualSpelling(Exception):
    """This sheet is not spelled as the pattern expects."""


class Chunk(NamedTuple):
    """The cells of some rows."""

    cells: Iterable[RawCell]
    size: int
    hidden_rows: list[int]


def attributes(text: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(text))


def by_pattern(xml: bytes) -> tuple[Element, Iterator[Chunk]]:
    """The sheet without its cells, and the cells. Raises `UnusualSpelling`, at once or while the cells are read."""
    before, _, rest = xml.partition(b"<sheetData>")
    rows, found, after = rest.partition(b"</sheetData>")
    if not found or b"<!" in before or b"sheetData" in after:
        raise UnusualSpelling
    return parse_xml(before + after), _chunks(rows)


def _chunks(rows: bytes) -> Iterator[Chunk]:
    start, stride = 0, _CELL.groups + 1
    while start < len(rows):
        end = rows.find(b"<row ", start + _CHUNK)
        end = end if end > 0 else len(rows)
        try:
            pieces = _CELL.split(_without_blanks(rows[start:end]).decode())
        except UnicodeDecodeError:
            raise UnusualSpelling from None
        between = "".join(pieces[::stride])
        if not _ONLY_ROWS.fullmatch(between):
            raise UnusualSpelling
        *plain, formulas, values = (pieces[group::stride] for group in range(1, stride))
        hidden = [int(row) for row, rest in _ROW.findall(between) if _is_hidden(attributes(rest))]
        yield Chunk(zip(*plain, _decoded(formulas), _decoded(values), strict=True), len(values), hidden)
        start = end


def _without_blanks(xml: bytes) -> bytes:
    """A sheet may be formatted down to its last row. Empty cells and rows are removed, as parsing them is slow."""
    return _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", xml))


def _decoded(texts: list[str]) -> list[str]:
    """Replace XML's entities. The texts are joined, so that each replacement runs once."""
    joined = "\0".join([text or "" for text in texts])
    if "&" not in joined and "\r" not in joined:
        return texts
    joined = joined.replace("\r\n", "\n")
    if "&#" in joined:
        joined = _CHARACTER.sub(_character, joined)
    for entity, character in _ENTITIES.items():
        joined = joined.replace(entity, character)
    return joined.replace("&amp;", "&").split("\0")


def _character(found: re.Match[str]) -> str:
    return chr(int(found[2], 16 if found[1] else 10)).replace("&", "&amp;")


def _is_hidden(row: dict[str, str] | Element) -> bool:
    return row.get("hidden") in TRUE or float(row.get("ht", _FLAT)) < _FLAT


def by_parser(xml: bytes) -> tuple[Element, Iterator[Chunk]]:
    # Where a cell or a row gives no address, the empty ones before it count.
    root = parse_xml(xml if _UNNUMBERED.search(xml) else _without_blanks(xml))
    rows = numbered_rows(root)
    return root, (Chunk(_raw_cells(row, number), len(row), [number] * _is_hidden(row)) for number, row in rows)


def numbered_rows(sheet: Element) -> Iterator[tuple[int, Element]]:
    """A row without a number is where its cells say, or else after the row before it."""
    number = 0
    for row in children(sheet, "sheetData/row"):
        addresses = (cell.get("r", "").lstrip(ascii_letters) for cell in row)
        yield (number := int(row.get("r") or next(filter(None, addresses), number + 1))), row


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """A cell without an address follows the one before it."""
    number = 0
    for cell in row.iterchildren("{*}c"):
        address = cell.get("r")
        yield (number := column_number(address.rstrip("0123456789")) if address else number + 1), cell


def _raw_cells(row: Element, number: int) -> Iterator[RawCell]:
    for column, cell in numbered_cells(row):
        spelled = formula = value = ""
        for part in cell.iterchildren("{*}*"):
            tag = str(part.tag).rpartition("}")[2]
            if tag == "f":
                spelled, formula = "".join(f' {key!s}="{text!s}"' for key, text in part.items()), part.text or ""
            elif tag in ("v", "is"):
                value = plain_text(part) if tag == "is" else part.text or value
        yield letters(column), str(number), cell.get("s", ""), cell.get("t", ""), spelled, formula, value
