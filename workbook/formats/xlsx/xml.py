"""The XML parts of a workbook, in whichever namespace they are written."""

import posixpath
import zipfile
from urllib.parse import unquote

from lxml import etree

from .markup import unescaped

Element = etree._Element

BOOK_PART = "xl/workbook.xml"
TRUE = ("1", "true")


def parse_xml(xml: bytes) -> Element:
    return etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
    )


def children(parent: Element, path: str) -> list[Element]:
    return parent.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def related_parts(package: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and path of each part that this one refers to, by id."""
    if relations_part(part) not in package.namelist():
        return {}
    # A part's name takes no account of letter case, and may be percent-encoded on either side.
    stored = {unquote(name).casefold(): name for name in package.namelist()}

    def path(target: str) -> str:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")
        return stored.get(unquote(name).casefold(), name)

    return {
        relation.get("Id", ""): (relation.get("Type", "").rpartition("/")[2], path(relation.get("Target", "")))
        for relation in children(parse_xml(package.read(relations_part(part))), "Relationship")
    }


def sheet_parts(book: Element, related: dict[str, tuple[str, str]]) -> dict[str, tuple[Element, str, str]]:
    """Each sheet's entry in the workbook, its kind and its path, by title and in order."""
    sheets = {}
    for sheet in children(book, "sheets/sheet"):
        id = next((str(value) for key, value in sheet.items() if str(key).endswith("}id")), "")
        sheets[unescaped(sheet.get("name", ""))] = sheet, *related.get(id, ("", ""))
    return sheets


def plain_text(item: Element) -> str:
    """Plain or formatted text, less any phonetic guide."""
    if len(item) == 1 and str(item[0].tag).endswith("}t"):
        return item[0].text or ""
    return "".join(part.text or "" for part in (*children(item, "t"), *children(item, "r/t")))
