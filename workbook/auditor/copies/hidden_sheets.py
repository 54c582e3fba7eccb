"""Keeps prices and remarks off the hidden sheets of an annotated copy."""

import re
from pathlib import Path

from ...formats.xlsx.book import Book, book_in
from ...formats.xlsx.transplant import Host, Rewrites
from ...formats.xlsx.writer import LEFT, BookWriter, SheetWriter, packed
from ...formats.xlsx.xml import children
from ...sheets.file_format import PRIVATE
from ...sheets.manifest import MANIFEST_TITLE, Manifest
from ...sheets.private_values import private_values
from ..sizing.baseline import manifest_page, read_manifest

_UNLOCKED = ("format 1, ", "format 2, ")  # as releases 0.1.0 and 0.2.0 wrote it
_PART = re.compile(r"part \d+: \S+")
_HEADING = "Prices and remarks, as issued. To keep them to yourself, clear them here too"


def show_sheets(host: Host, book: Book) -> None:
    """All but the manifest."""
    manifest = manifest_page(book)
    for sheet in children(host.book, "sheets/sheet[@state]"):
        if manifest is None or sheet.get("name") != manifest.title:
            del sheet.attrib["state"]


def lock_manifest(host: Host, book: Book) -> Manifest | None:
    """Locks the manifest as today's are, if an earlier release left private values open in it. Gives it then."""
    page = manifest_page(book)
    if page is None or not any(text.startswith(_UNLOCKED) for *_, text in page.texts()):
        return None
    if (manifest := read_manifest(book, page)) is None or not any(private_values(manifest.inventory)):
        return None
    with book.package() as package:
        strings = package.part_of_kind("sharedStrings")
    for text in host.xml(strings).iter("{*}t") if strings else ():
        if _PART.fullmatch(text.text or ""):
            text.text = ""
    cells = [text for text in manifest.cells() if manifest.intact or not text.startswith("format ")]  # its digest
    writer = BookWriter(MANIFEST_TITLE)
    writer.add_sheet(MANIFEST_TITLE, {}).constants(1, 1, "about", cells)
    host.take(book_in(packed(writer.close()), Path(MANIFEST_TITLE)), MANIFEST_TITLE, page.title, Rewrites())
    return manifest


def add_private_values(sheet: SheetWriter, manifest: Manifest, top: int) -> None:
    """The values that unlock that manifest."""
    sheet.put(top, 1, _HEADING, "header", span=4, **LEFT)
    for number, (what, value) in enumerate(private_values(manifest.inventory), 1):
        sheet.put(top + number, 1, str(what), "plain", span=2, **LEFT)
        sheet.put(top + number, 3, value, "plain", **LEFT)
        sheet.put(top + number, 4, f"{PRIVATE}{number}", "key")
