"""Copies a sheet into another workbook, with its values, formulas and formats."""

import copy
from collections.abc import Callable, Iterator

from lxml import etree

from .addresses import letters
from .book import Page
from .cell_xml import InlineTexts, constant_end, stored_value
from .engine import Value
from .sheet_xml import numbered_cells, numbered_rows
from .xml import Element, children, parse_xml

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_FIRST_OWN_FORMAT = 164  # lower numbers are Excel's own number formats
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


def parse_usual(xml: bytes) -> Element:
    """Strict Open XML is given the usual namespace."""
    return parse_xml(xml.replace(_STRICT, MAIN.encode()))


class StyleCopier:
    """Adds the styles of one workbook to those of another, each when it is first used."""

    def __init__(self, source: Element, target: Element) -> None:
        self._source, self._target = source, target
        self._numbers: dict[tuple[str, str], str] = {}

    def number(self, kind: str, old: str) -> str:
        """The new number of an entry in a list of styles, such as `cellXfs`."""
        if (kind, old) not in self._numbers:
            entry = children(self._source, f"{kind}/*")[int(old) : int(old) + 1]
            if not entry:
                return "0"
            made = copy.deepcopy(next(iter(children(entry[0], "Fallback/*")), entry[0]))
            if kind == "cellXfs":
                for key, within in (("fontId", "fonts"), ("fillId", "fills"), ("borderId", "borders")):
                    made.set(key, self.number(within, made.get(key, "0")))
                made.attrib.update({"xfId": "0", "numFmtId": self._number_format(made.get("numFmtId", "0"))})
            for own in children(made, "numFmt"):
                own.set("numFmtId", self._add_format(own.get("formatCode", "")))
            self._numbers[kind, old] = str(self._append(kind, made))
        return self._numbers[kind, old]

    def _append(self, kind: str, entry: Element) -> int:
        parent = children(self._target, kind)[0]
        parent.append(entry)
        parent.set("count", str(len(parent)))
        return len(parent) - 1

    def _number_format(self, old: str) -> str:
        own = (each for each in children(self._source, "numFmts/numFmt") if each.get("numFmtId") == old)
        return next((self._add_format(each.get("formatCode", "")) for each in own), old)

    def _add_format(self, code: str) -> str:
        known = {each.get("formatCode"): each.get("numFmtId", "0") for each in children(self._target, "numFmts/*")}
        if code not in known:
            known[code] = str(max([_FIRST_OWN_FORMAT, *map(int, known.values())]) + 1)
            self._append("numFmts", etree.Element(f"{{{MAIN}}}numFmt", numFmtId=known[code], formatCode=code))
        return known[code]


def transplant(sheet: Element, page: Page, styles: StyleCopier, rewrite: Rewrite) -> Iterator[str]:
    """Changes the sheet's XML to suit the other workbook, and says what it loses. Its formulas get no stored values."""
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
            each.set(key, styles.number(kind, each.get(key, "0")))
    yield from _rewrite_rules(sheet, rewrite)
    for row, cells in numbered_rows(sheet):
        cells.set("r", str(row))
        for column, cell in list(numbered_cells(cells)):
            address, old = f"{letters(column)}{row}", page.formulas[column].get(row)
            array = next((each.get("ref", address) for each in children(cell, "f") if each.get("t") == "array"), "")
            new = rewrite(old) if old and old != "=TABLE()" else None
            style = styles.number("cellXfs", cell.get("s", "0"))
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
        end = constant_end(value, InlineTexts())
    elif isinstance(value, bool):
        end = f' t="b"><v>{value:d}</v></c>'
    else:
        kind, content = stored_value(value)
        end = f"{kind}><v>{content}</v></c>"
    made = parse_xml(f'<c xmlns="{MAIN}"{end}'.encode())
    cell.attrib.update({str(key): str(text) for key, text in made.items()})
    cell.extend(made)
