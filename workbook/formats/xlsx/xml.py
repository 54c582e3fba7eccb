"""A workbook's XML, in any namespace. Strict Open XML differs from the usual form by its namespaces."""

from functools import lru_cache

from lxml import etree

from ..cells import Unreadable

Element = etree._Element

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
TRUE = ("1", "true")


def parse_xml(xml: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
    root = etree.fromstring(xml, parser)
    if root.getroottree().docinfo.internalDTD is not None:
        message = "it has an XML DOCTYPE or entities, which no spreadsheet program writes"
        raise Unreadable(message, "Get another copy of it")
    return root


@lru_cache(maxsize=100)
def local_name(tag: object) -> str:
    """A tag without its namespace."""
    return str(tag).rpartition("}")[2]


def children(parent: Element, path: str) -> list[Element]:
    return parent.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def plain_text(item: Element) -> str:
    """The characters of plain or formatted text, without any phonetic guide."""
    if len(item) == 1 and str(item[0].tag).endswith("}t"):
        return item[0].text or ""
    return "".join(part.text or "" for part in (*children(item, "t"), *children(item, "r/t")))


def adopted(element: Element, host: Element) -> Element:
    """The element, moved into the host's namespace with all that it holds."""
    namespace = etree.QName(host).namespace
    for each in element.iter("*"):
        if (name := etree.QName(each)).namespace in (None, MAIN):
            each.tag = f"{{{namespace}}}{name.localname}"
    return element


def serialized(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
