"""Makes a workbook's content fit its file name. Excel refuses an .xlsx file that is declared to hold macros."""

from collections.abc import Mapping

from lxml import etree

from .package import Package
from .xml import parse_xml

_BOOK_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}


def as_format(parts: Mapping[str, bytes], package: Package, suffix: str) -> dict[str, bytes]:
    """The parts of a copy of that package, for a file with this suffix. An .xlsx file loses the macros."""
    keeps_macros = suffix.lower() == ".xlsm"
    types_part, relations_part = package.stored_name("[Content_Types].xml"), package.relations_part(package.book_part)
    types, relations = parse_xml(parts[types_part]), parse_xml(parts[relations_part])
    for entry in types:
        kind = entry.get("ContentType", "")
        if kind in _BOOK_TYPES.values():
            entry.set("ContentType", _BOOK_TYPES[suffix.lower()])
        elif "vbaProject" in kind and not keeps_macros:
            types.remove(entry)
    for relation in relations:
        if relation.get("Type", "").endswith("/vbaProject") and not keeps_macros:
            relations.remove(relation)
    kept = {name: part for name, part in parts.items() if keeps_macros or "vbaproject" not in name.lower()}
    changed = {types_part: types, relations_part: relations}
    return kept | {name: etree.tostring(root, xml_declaration=True, encoding="UTF-8") for name, root in changed.items()}
