"""A text file's characters, whichever encoding it was saved in."""

import codecs
import math
import re

from ..errors import Problem, WorkbookError

_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF", b"\x89PNG")
_NOT_IN_1252 = re.compile(rb"\xef\xbb\xbf|\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]")  # signs of UTF-8
_SAVE = "Save it as UTF-8 text"


def decode(data: bytes, file: str, notes: list[Problem] | None = None) -> str:
    """Text in UTF-8, UTF-16 or UTF-32, or else in Windows-1252 with a note."""
    if data.startswith(_NOT_TEXT):
        message = "this is a workbook, an archive or another file that is not text"
        raise WorkbookError(Problem(file, message, f"{_SAVE}, such as CSV, or unpack it"))
    # Valid UTF-8 is never left to a guess, which takes some short tables for Windows-1252.
    try:
        text = _guessed(data, file, "", notes) if b"\0" in data[:4] else data.decode()
    except UnicodeDecodeError as error:
        text = _guessed(data, file, f"line {data.count(10, 0, error.start) + 1}", notes)
    text = text.lstrip("\ufeff")
    # Text that was copied from a chat or a wiki may still have its code fence.
    return re.sub(r"\A```\w*|```\s*\Z", "", text) if text.startswith("```") else text


def encode_like(text: str, original: bytes) -> bytes:
    """UTF-8, with a byte order mark if the original had one."""
    return text.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8")


def _guessed(data: bytes, file: str, place: str, notes: list[Problem] | None) -> str:
    from charset_normalizer import from_bytes

    encodings = ["utf_16", "utf_32", *(["utf_16_le", "utf_16_be"] if b"\0" in data else ["cp1252"])]
    match = from_bytes(data, cp_isolation=encodings, threshold=math.inf).best()  # a table need not read like prose
    if match is None or (match.encoding == "cp1252" and _NOT_IN_1252.search(data)):
        message = "the text is cut short, mixes encodings, or is not UTF-8, UTF-16 or Windows-1252"
        raise WorkbookError(Problem(file, message, _SAVE, place))
    if match.encoding == "cp1252" and notes is not None:
        mend = "If letters look wrong, save it as UTF-8"
        notes.append(Problem(file, "not UTF-8, so read as Windows-1252", mend, place))
    return str(match)
