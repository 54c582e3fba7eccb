"""A text file's characters, whichever encoding it was saved in."""

import codecs

from ..errors import Problem, WorkbookError


def decode(data: bytes, file: str, notes: list[Problem] | None = None) -> str:
    """Text in UTF-8 or UTF-16, or else in Windows-1252 with a note."""
    from ftfy import guess_bytes  # slow to import, and an audit reads no text file

    try:
        text, encoding = guess_bytes(data)
    except UnicodeDecodeError:
        raise WorkbookError(Problem(file, "the text is cut short", "Save it again, as UTF-8 text")) from None
    if "\0" in text[:12]:
        message = "this is not text, as a workbook or an archive is not, or it is UTF-16 with no byte order mark"
        raise WorkbookError(Problem(file, message, "Save it as UTF-8 text, such as CSV, or unpack it"))
    if notes is not None and not encoding.startswith("utf"):
        message = f"not UTF-8, so read as {encoding.removeprefix('sloppy-').title()}"
        notes.append(Problem(file, message, "If letters look wrong, save it as UTF-8"))
    return text.lstrip("\ufeff")


def encode_like(text: str, original: bytes) -> bytes:
    """UTF-8, with a byte order mark if the original had one."""
    return text.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8")
