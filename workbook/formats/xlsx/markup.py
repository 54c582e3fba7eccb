"""What every reader and writer of .xlsx here must know of its XML."""

import re

ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")

_EMPTY_CELL = re.compile(rb'<c r="[^>]*+(?:(?<=/)>|></c>)')
_EMPTY_ROW = re.compile(rb'<row r="[^>]*+(?:(?<=/)>|>\s*+</row>)')
_UNNUMBERED = re.compile(rb"<(?:c|row)(?:/?>|\s(?!r=))")


def without_blanks(xml: bytes) -> bytes:
    """A sheet may be formatted down to its last row. Cells and rows that hold nothing go before they cost parsing."""
    return _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", xml))


def needs_its_blanks(xml: bytes) -> bool:
    """A cell or row that gives no address stands after the one before it."""
    return bool(_UNNUMBERED.search(xml))


def unescaped(text: str) -> str:
    """Characters that XML cannot hold are written as `_x000D_`."""
    if "_x" not in text:
        return text
    halves = ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
