"""A text file's characters, whichever encoding it was saved in."""

import codecs
import re

from ..errors import Problem, WorkbookError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAVE = "Save it as UTF-8 text"


def decode(data: bytes, file: str, notes: list[Problem] | None = None) -> str:
    """UTF-8 or UTF-16, with or without a mark; failing those Windows-1252, with a note."""
    text = _characters(data, file, notes)
    if text.startswith("```"):  # copied from a chat or a wiki, with the fence around it
        return re.sub(r"\A```\w*|```\s*\Z", "", text)
    return text


def _characters(data: bytes, file: str, notes: list[Problem] | None) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise WorkbookError(Problem(file, "this is a workbook or an archive, not text", f"{_SAVE}, or as .xlsx"))
    if data.startswith((b"\x1f\x8b", b"%PDF", b"\x89PNG")):
        raise WorkbookError(Problem(file, "this is not a text file", f"{_SAVE}, not compressed"))
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data[:2000])
    try:
        return data.decode(encoding or "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError as error:
        place = f"line {data.count(10, 0, error.start) + 1}"
    # A file with whole UTF-8 characters beside other bytes was pasted together from two encodings.
    if encoding or re.search(rb"\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]", data):
        raise WorkbookError(Problem(file, "the text is cut short or mixes encodings", _SAVE, place))
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        raise WorkbookError(Problem(file, "this is not UTF-8, UTF-16 or Windows-1252 text", _SAVE, place)) from None
    if notes is not None:
        notes.append(
            Problem(file, "not UTF-8, so read as Windows-1252", "If letters look wrong, save it as UTF-8", place)
        )
    return text


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) * 4 <= len(start):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"
