"""An .xlsx file as a package: a zip archive of XML parts that refer to each other."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from ...errors import Problem, WorkbookError
from ...files import read_bytes
from ..cells import Unreadable
from .texts import unescaped
from .xml import Element, children, parse_xml

MAX_UNPACKED = 1_000_000_000
# What zipfile raises for a part that is damaged, or packed in a way that it cannot undo.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)

_MAX_PARTS = 10_000
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SAVE_AS = "Open it in a spreadsheet program and save it as .xlsx"
_ANOTHER_COPY = "Get another copy of it"


class Relation(NamedTuple):
    kind: str  # such as worksheet or styles
    part: str


class Package:
    """A workbook's parts. As in Excel, a part's name may be in any letter case, and may be percent-encoded."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._names = {_name_key(name): name for name in archive.namelist()}
        self.book_part = dict(self.relations("").values()).get("officeDocument", self.stored_name("xl/workbook.xml"))
        if self.book_part.lower().endswith(".bin") or "xl/workbook.bin" in self._names:
            raise Unreadable("this is an .xlsb workbook", _SAVE_AS)
        if {"mimetype", "content.xml"} <= self._names.keys():
            raise Unreadable("this is an .ods or other OpenDocument file", _SAVE_AS)
        book = self.xml(self.book_part) if _name_key(self.book_part) in self._names else None
        if book is None or etree.QName(book).localname != "workbook":
            raise Unreadable("this is an archive or a document, not an .xlsx workbook", "Name the workbook itself")
        self.book = book
        self._of_book = self.relations(self.book_part)

    def stored_name(self, part: str) -> str:
        """The name as the archive spells it."""
        return self._names.get(_name_key(part), part)

    def read(self, part: str) -> bytes:
        return self.archive.read(self.stored_name(part))

    def xml(self, part: str) -> Element:
        return parse_xml(self.read(part))

    def relations_part(self, part: str) -> str:
        folder, name = posixpath.split(part.replace("\\", "/"))
        return self.stored_name(posixpath.join(folder, "_rels", f"{name}.rels"))

    def relations(self, part: str) -> dict[str, Relation]:
        """What a part refers to, by id. The empty name stands for the package itself."""
        listing, folder = self.relations_part(part), posixpath.dirname(part.replace("\\", "/"))
        if _name_key(listing) not in self._names:
            return {}
        return {
            each.get("Id", ""): Relation(
                each.get("Type", "").rpartition("/")[2],
                self.stored_name(posixpath.normpath(posixpath.join("/", folder, each.get("Target", "")))),
            )
            for each in children(self.xml(listing), "Relationship")
        }

    def part_of_kind(self, kind: str) -> str | None:
        """The workbook's part of this kind, such as `styles` or `sharedStrings`."""
        return dict(self._of_book.values()).get(kind)

    def sheets(self) -> dict[str, tuple[Element, str, str]]:
        """Each sheet's entry in the workbook, its kind and its part, by title and in order."""
        sheets = {}
        for sheet in children(self.book, "sheets/sheet"):
            id = next((str(value) for key, value in sheet.items() if str(key).endswith("}id")), "")
            sheets[unescaped(sheet.get("name", ""))] = sheet, *self._of_book.get(id, Relation("", ""))
        return sheets


def _name_key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").casefold()


def open_package(path: Path, max_bytes: int) -> AbstractContextManager[Package]:
    return package_in(read_bytes(path, max_bytes), path)


@contextmanager
def package_in(data: bytes, path: Path) -> Iterator[Package]:
    """Raises `WorkbookError` if the file is no workbook, or if a part that is read in the block is damaged."""
    try:
        with _archive(data) as archive:
            yield Package(archive)
    except Unreadable as error:
        raise WorkbookError(Problem(str(path), error.message, error.mend)) from None
    except (*DAMAGE, etree.XMLSyntaxError, LookupError, OverflowError):
        raise WorkbookError(Problem(str(path), "the workbook is cut short or damaged", _ANOTHER_COPY)) from None


def _archive(data: bytes) -> zipfile.ZipFile:
    """The zip archive, if it is safe to unpack. No part can unpack to more than its stated size."""
    if not data:
        raise Unreadable("the file is empty", _ANOTHER_COPY)
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable("the workbook is encrypted", "Save a copy without a password or a sensitivity label")
    if data.startswith(_OLE):
        raise Unreadable("this is an .xls workbook, or another old Office file", _SAVE_AS)
    if not data.startswith(b"PK"):
        raise Unreadable("this is not an .xlsx workbook", "Check the file, and that its name ends as its format does")
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    if any(part.flag_bits & 1 for part in parts):
        raise Unreadable("the file is encrypted", "Save a copy without a password")
    if sum(part.file_size for part in parts) > MAX_UNPACKED:
        raise Unreadable("the workbook unpacks to over 1 GB", "Delete the sheets and ranges that are not needed")
    if len(parts) > _MAX_PARTS:
        mend = "Delete the sheets and pictures that are not needed"
        raise Unreadable(f"the workbook has over {_MAX_PARTS:,} parts", mend)
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise Unreadable("the workbook is packed as no spreadsheet program packs it", _ANOTHER_COPY)
    return archive
