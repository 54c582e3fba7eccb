"""Copies a sheet into another workbook, with its values, formulas and formats."""

from collections.abc import Callable, Iterator

from lxml import etree

from .addresses import letters
from .book import Page
from .engine import CellError, Value
from .sheet_xml import numbered_cells, numbered_rows
from .texts import escaped
from .xml import MAIN, Element, children

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_TYPES = {float: "n", bool: "b", str: "str", CellError: "e"}
_KEPT = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetProtection", "autoFilter"),
    *("mergeCells", "conditionalFormatting", "dataValidations", "hyperlinks", "printOptions", "pageMargins"),
    *("pageSetup", "headerFooter", "rowBreaks", "colBreaks"),
)
# What stands in other parts of the file, or in extensions, by the tag that shows it.
_LEFT_BEHIND = {
    "drawing": "charts, shapes and pictures",
    "tablePart": "tables, though their cells are kept",
    "oleObject": "embedded objects",
    "control": "controls",
    "sparkline": "sparklines",
    "conditionalFormattings": "newer conditional formats",
}

Rewrite = Callable[[str], str | None]  # gives a formula as it reads in the other workbook; None if it cannot


def transplant(sheet: Element, page: Page, new_style: Callable[[str, str], str], rewrite: Rewrite) -> Iterator[str]:
    """Changes the sheet's XML to suit the other workbook, and says what it loses. Its formulas get no stored values.

    `new_style` gives the other workbook's number for an entry in a list of styles.
    """
    yield from (f"its {words}" for tag, words in _LEFT_BEHIND.items() if sheet.find(f".//{{*}}{tag}") is not None)
    for part in list(sheet):
        if etree.QName(part).localname not in _KEPT:
            sheet.remove(part)
    for view in children(sheet, "sheetViews/sheetView"):
        view.set("tabSelected", "0")
    for setup in children(sheet, "pageSetup"):
        etree.strip_attributes(setup, "{*}id")
    for path, key, kind in (
        ("cols/col", "style", "cellXfs"),
        ("sheetData/row[@s]", "s", "cellXfs"),
        ("conditionalFormatting/cfRule[@dxfId]", "dxfId", "dxfs"),
    ):
        for each in children(sheet, path):
            each.set(key, new_style(kind, each.get(key, "0")))
    yield from _rewrite_rules(sheet, rewrite)
    for row, cells in numbered_rows(sheet):
        cells.set("r", str(row))
        for column, cell in list(numbered_cells(cells)):
            address, old = f"{letters(column)}{row}", page.formulas[column].get(row)
            array = next((each.get("ref", address) for each in children(cell, "f") if each.get("t") == "array"), "")
            new = rewrite(old) if old and old != "=TABLE()" else None
            style = new_style("cellXfs", cell.get("s", "0"))
            cell.clear()
            cell.attrib.update({"r": address, "s": style})
            if new:
                etree.SubElement(cell, f"{{{MAIN}}}f", {"t": "array", "ref": array} if array else {}).text = new[1:]
                continue
            store(cell, page.values[column].get(row))
            if old:
                yield f"the formula {old} in {address}, which reads what the new workbook lacks; its value is kept"


def _rewrite_rules(sheet: Element, rewrite: Rewrite) -> Iterator[str]:
    """Conditional formats, validations and links may refer to other sheets too."""
    for path, noun in (
        ("conditionalFormatting/cfRule", "a conditional format"),
        ("dataValidations/dataValidation", "a validation"),
        ("hyperlinks/hyperlink", "a link"),
    ):
        for rule in children(sheet, path):
            formulas = {
                each: rewrite(f"={each.text}") for each in rule.iter("{*}formula", "{*}formula1", "{*}formula2")
            }
            for each, text in formulas.items():
                each.text = (text or "=")[1:]
            leaves = any(str(key).endswith("}id") for key in rule.attrib)
            if target := rule.get("location") and rewrite(f"={rule.get('location')}"):
                rule.set("location", target[1:])
            if None in formulas.values() or leaves or (rule.get("location") and not target):
                parent = rule.getparent()
                assert parent is not None
                yield f"{noun} at {rule.get('sqref') or rule.get('ref') or parent.get('sqref')}"
                parent.remove(rule)
                etree.strip_attributes(parent, "count")
                if not len(parent):
                    sheet.remove(parent)


def store(cell: Element, value: Value) -> None:
    """Gives a cell its value, which stands beside its formula if it has one."""
    if value is None:
        return
    if isinstance(value, str) and not len(cell):
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, f"{{{MAIN}}}is"), f"{{{MAIN}}}t", {_XML_SPACE: "preserve"})
        text.text = escaped(value)
        return
    cell.set("t", _TYPES[type(value)])
    etree.SubElement(cell, f"{{{MAIN}}}v").text = escaped(str(int(value) if isinstance(value, bool) else value))
