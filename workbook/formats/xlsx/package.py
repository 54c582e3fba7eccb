"""An .xlsx file, opened only if it is one and is safe to parse."""

import io
import re
import zipfile
import zlib
from pathlib import Path

from ...errors import Problem, WorkbookError
from ...files import read_bytes

MAX_UNPACKED = 1_000_000_000
_MAX_PARTS = 10_000
_MAX_PROLOG = 65_536
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SAVE_AS = "Open it in a spreadsheet program and save it as .xlsx"
_ANOTHER_COPY = "Get another copy of it"
_PROLOG = re.compile(rb"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_ENCODING = re.compile(
    rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf-?(8|16|32)|iso-8859|windows-|us-ascii)""", re.IGNORECASE
)

# What zipfile raises for a part that is damaged, or packed in a way that it cannot undo.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def open_package(path: Path, max_bytes: int) -> zipfile.ZipFile:
    """The workbook's parts, held in memory. Raises `WorkbookError` with a one-line reason otherwise.

    No part can unpack to more than its stated size. Damage deep inside one shows only when it is read: catch `DAMAGE`.
    """
    data = read_bytes(path, max_bytes)
    try:
        reason = _not_a_zip(data)
        if not reason:
            package = zipfile.ZipFile(io.BytesIO(data))
            reason = _not_a_workbook(package) or _unsafe(package)
    except DAMAGE:
        reason = "the workbook is cut short or damaged", _ANOTHER_COPY
    if reason:
        raise WorkbookError(Problem(str(path), *reason))
    return package


def _not_a_zip(data: bytes) -> tuple[str, str] | None:
    if not data:
        return "the file is empty", _ANOTHER_COPY
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return "the workbook is encrypted", "Save a copy without a password or a sensitivity label"
        return "this is an .xls workbook, or another old Office file", _SAVE_AS
    if not data.startswith(b"PK"):
        return "this is not an .xlsx workbook", "Check the file, and that its name ends as its format does"
    return None


def _not_a_workbook(package: zipfile.ZipFile) -> tuple[str, str] | None:
    names = set(package.namelist())
    if any(part.flag_bits & 1 for part in package.infolist()):
        return "the file is encrypted", "Save a copy without a password"
    if {"mimetype", "content.xml"} <= names:
        return "this is an .ods or other OpenDocument file", _SAVE_AS
    if "xl/workbook.bin" in names:
        return "this is an .xlsb workbook", _SAVE_AS
    if not {"[Content_Types].xml", "xl/workbook.xml"} <= names:
        return "this is an archive or a document, not an .xlsx workbook", "Name the workbook itself"
    return None


def _unsafe(package: zipfile.ZipFile) -> tuple[str, str] | None:
    parts = package.infolist()
    if sum(part.file_size for part in parts) > MAX_UNPACKED:
        return "the workbook unpacks to over 1 GB", "Delete the sheets and ranges that are not needed"
    if len(parts) > _MAX_PARTS:
        return f"the workbook has over {_MAX_PARTS:,} parts", "Delete the sheets and pictures that are not needed"
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        return "the workbook is packed as no spreadsheet program packs it", _ANOTHER_COPY
    for part in parts:
        with package.open(part) as file:
            start = file.read(_MAX_PROLOG)
        # Pictures in SVG often have a DOCTYPE, and are never parsed.
        if not part.filename.lower().endswith(".svg") and _declares_doctype(start):
            return f"{part.filename} has an XML DOCTYPE or entities, which no spreadsheet program writes", _ANOTHER_COPY
    return None


def _declares_doctype(start: bytes) -> bool:
    """Entities need a DOCTYPE, which must come before the first element. A prolog that hides its end counts too."""
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # UTF-16 and UTF-32 markup, as ASCII
    prolog = _PROLOG.match(text)
    rest = text[prolog.end() :] if prolog else text
    endless = len(start) == _MAX_PROLOG and bool(text) and len(rest) < 2
    return endless or rest.startswith((b"<!", b"<?")) or bool(_ENCODING.match(text))
