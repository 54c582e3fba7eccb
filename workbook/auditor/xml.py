"""The XML parts of a workbook, in whichever namespace they are written."""

import posixpath
import re
import zipfile

from lxml import etree

Element = etree._Element

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


def parse_xml(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))


def children(parent: Element, path: str) -> list[Element]:
    return parent.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def related_parts(package: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and path of each part that this one refers to, by id."""
    if relations_part(part) not in package.namelist():
        return {}
    return {
        relation.get("Id", ""): (
            relation.get("Type", "").rpartition("/")[2],
            posixpath.normpath(posixpath.join(posixpath.dirname(part), relation.get("Target", ""))).lstrip("/"),
        )
        for relation in children(parse_xml(package.read(relations_part(part))), "Relationship")
    }


def sheet_parts(book: Element, related: dict[str, tuple[str, str]]) -> dict[str, tuple[Element, str, str]]:
    """Each sheet's entry in the workbook, its kind and its path, by title and in order."""
    sheets = {}
    for sheet in children(book, "sheets/sheet"):
        id = next((str(value) for key, value in sheet.items() if str(key).endswith("}id")), "")
        sheets[unescaped(sheet.get("name", ""))] = sheet, *related.get(id, ("", ""))
    return sheets


def unescaped(text: str) -> str:
    """Characters that XML cannot hold are written as `_x000D_`."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
