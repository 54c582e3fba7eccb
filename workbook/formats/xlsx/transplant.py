"""Copies sheets into another workbook, with their values, formulas, formats, tables, charts and pictures."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from lxml import etree

from .addresses import letters
from .book import EPOCH, Book, Page
from .engine import CellError, Value
from .package import Package
from .sheet_xml import numbered_cells, numbered_rows
from .style_table import StyleTable
from .texts import escaped
from .xml import MAIN, Element, adopted, children, parse_xml, serialized

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_CONTENT_TYPES = "[Content_Types].xml"
_TYPES = {float: "n", bool: "b", str: "str", CellError: "e"}
# The parts of a sheet that are copied, in the order that the file format gives them.
_KEPT = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetProtection", "autoFilter"),
    *("mergeCells", "conditionalFormatting", "dataValidations", "hyperlinks", "printOptions", "pageMargins"),
    *("pageSetup", "headerFooter", "rowBreaks", "colBreaks", "drawing", "picture", "tableParts"),
)
_LEFT_BEHIND = {
    ".//{*}oleObject": "embedded objects",
    ".//{*}control": "controls",
    ".//{*}c[@vm]": "pictures inside cells",
    "{*}extLst//{*}sparkline": "sparklines",
    "{*}extLst//{*}conditionalFormatting": "newer conditional formats",
    "{*}extLst//{*}dataValidation": "validations that read another sheet",
}
_FONT = "b i strike condense extend outline shadow u vertAlign sz color name family charset scheme"
_LITERALS = {"numRef": "numLit", "strRef": "strLit"}  # a chart's cells, and its own values in place of them


class Rewrites(NamedTuple):
    """Each gives a text as it reads in the other workbook, or None if it cannot. Formulas start with `=`."""

    cell: Callable[[str], str | None] = str  # a cell's formula
    rule: Callable[[str], str | None] = str  # any other formula
    series: Callable[[str], str | None] = str  # the cells that a chart plots


class Host:
    """A workbook that takes in sheets. Its other parts stay byte for byte, but for those that `xml` has given."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._parts = {name: package.read(name) for name in package.archive.namelist()}
        self._roots: dict[str, Element] = {}
        self.sheets = {title: part for title, (_, _, part) in package.sheets().items()}
        self.book = self.xml(package.book_part)
        self.styles = StyleTable(self.xml(package.part_of_kind("styles") or ""))

    def xml(self, part: str) -> Element:
        """A part, to be changed in place."""
        if part not in self._roots:
            self._roots[part] = parse_xml(self._parts[part])
        return self._roots[part]

    def parts(self) -> dict[str, bytes]:
        return self._parts | {name: serialized(root) for name, root in self._roots.items()}

    def take(
        self, book: Book, title: str, new_title: str, rewrites: Rewrites, position: int | None = None
    ) -> list[str]:
        """Copies in a sheet of that book, and says what it loses. Its own formulas get no stored values.

        An empty sheet that has the new title gives it its place and its comments. Otherwise it goes to `position`,
        which counts from 0, or last.
        """
        with book.package() as source:
            _, kind, old_part = source.sheets()[title]
            sheet = _usual(source.read(old_part))
            lost = [f"its {words}" for path, words in _LEFT_BEHIND.items() if sheet.find(path) is not None]
            if "pivotTable" in dict(source.relations(old_part).values()):
                lost.append("its pivot tables, though their cells are kept")
            _strip(sheet)
            lost += _rewrite_rules(sheet, rewrites.rule)
            if page := next((page for page in book.pages if page.title == title), None):
                styles = _styles(source.read(name)) if (name := source.part_of_kind("styles")) else self.styles.root
                _rewrite_cells(sheet, page, partial(self.styles.copied, styles), rewrites.cell)
                if book.epoch != EPOCH:
                    lost.append("its 1904 date system, so that any dates are four years early")
            if part := self.sheets.get(new_title):
                comments = children(self.xml(part), "legacyDrawing")
            else:
                comments = []
                part = self.new_part(f"xl/{kind}s/sheet.xml", _content_type(source, old_part))
                self._list_sheet(new_title, kind, part, len(self.sheets) if position is None else position)
            lost += _Attachments(self, source, rewrites).of_sheet(sheet, old_part, part)
        sheet.extend([*comments, *children(sheet, "picture"), *children(sheet, "tableParts")])  # in the format's order
        self._roots[part] = adopted(sheet, self.book)
        return list(dict.fromkeys(lost))

    def new_part(self, like: str, content_type: str, data: bytes = b"") -> str:
        """Adds a part with a free name, in the folder and with the extension of that one."""
        stem, extension = posixpath.splitext(like)
        taken = {name.casefold() for name in self._parts}
        names = (f"{stem.rstrip('0123456789')}{number}{extension}" for number in count(1))
        part = next(name for name in names if name.casefold() not in taken)
        self.put(part, data)
        types = self.xml(self._package.stored_name(_CONTENT_TYPES))
        add_child(types, "Override", PartName=f"/{part}", ContentType=content_type)
        return part

    def put(self, part: str, data: bytes) -> None:
        self._parts[part] = data

    def relations(self, part: str) -> Element:
        """The list of what a part refers to."""
        name = self._package.relations_part(part)
        self._parts.setdefault(name, f'<Relationships xmlns="{_RELATIONS}"/>'.encode())
        return self.xml(name)

    def _list_sheet(self, title: str, kind: str, part: str, position: int) -> None:
        relations, sheets = self.relations(self._package.book_part), children(self.book, "sheets")[0]
        worksheet = next(found for each in relations if (found := each.get("Type", "")).endswith("/worksheet"))
        number = max(int(sheet.get("sheetId", "0")) for sheet in sheets) + 1
        id = f"sheet{number}"
        add_child(relations, "Relationship", Id=id, Type=worksheet.replace("worksheet", kind), Target=f"/{part}")
        id_attribute = next(str(key) for key in sheets[0].attrib if str(key).endswith("}id"))
        sheets.insert(position, add_child(sheets, "sheet", name=title, sheetId=str(number), **{id_attribute: id}))
        # A name that belongs to a sheet knows it by its position.
        for name in children(self.book, "definedNames/definedName[@localSheetId]"):
            if (scope := int(name.get("localSheetId", ""))) >= position:
                name.set("localSheetId", str(scope + 1))
        listed = list(self.sheets.items())
        self.sheets = dict([*listed[:position], (title, part), *listed[position:]])


class _Attachments:
    """Copies the parts that a sheet refers to, and those that they refer to."""

    def __init__(self, host: Host, source: Package, rewrites: Rewrites) -> None:
        self._host, self._source, self._rewrites = host, source, rewrites
        self._copies: dict[str, str] = {}
        self._lost: list[str] = []

    def of_sheet(self, sheet: Element, old_part: str, part: str) -> list[str]:
        """Says what is lost. The ids change, since the sheet's comments may have taken them."""
        for number, user in enumerate(sheet.iterfind(f".//*[@{_ID}]"), 1):
            self._relate(old_part, user.get(_ID, ""), part, f"copied{number}")
            user.set(_ID, f"copied{number}")
        return self._lost

    def _relate(self, old_part: str, old_id: str, part: str, id: str) -> None:
        listed = _usual(self._source.read(self._source.relations_part(old_part)))
        by_id = {each.get("Id"): each for each in listed}
        attributes = {str(key): str(value) for key, value in by_id[old_id].items()} | {"Id": id}
        kind, target = self._source.relations(old_part)[old_id]
        if attributes.get("TargetMode") != "External" and kind != "hyperlink":
            attributes["Target"] = posixpath.relpath(f"/{self._copy(target, kind)}", f"/{posixpath.dirname(part)}")
        add_child(self._host.relations(part), "Relationship", **attributes)

    def _copy(self, old_part: str, kind: str) -> str:
        if old_part in self._copies:
            return self._copies[old_part]
        data, ids = self._source.read(old_part), list(self._source.relations(old_part))
        part = self._copies[old_part] = self._host.new_part(old_part, _content_type(self._source, old_part), data)
        if kind in ("drawing", "chart", "table"):
            root = _usual(data)
            if kind == "drawing":
                self._lost += _rewrite_drawing(root, self._rewrites)
                ids = [id for id in ids if root.xpath("//@*[. = $id]", id=id)]
            elif kind == "chart":
                self._lost += _rewrite_chart(root, self._rewrites)
            else:
                self._lost += _rewrite_table(root, self._rewrites, part)
                ids = []
            self._host.put(part, serialized(root))
        for id in ids:
            self._relate(old_part, id, part, id)
        return part


def table_names(book: Book, title: str) -> list[str]:
    with book.package() as package:
        related = package.relations(package.sheets()[title][2]).values()
        return [package.xml(part).get("displayName", "") for kind, part in related if kind == "table"]


def add_child(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{etree.QName(parent).namespace}}}{tag}", attributes)


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _usual(xml: bytes) -> Element:
    """Strict Open XML is given the usual namespaces."""
    return parse_xml(_STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml))


def _styles(xml: bytes) -> Element:
    """A table of styles without extensions, and with each font's properties in the order that Microsoft asks for."""
    styles, places = _usual(xml), {name: place for place, name in enumerate(_FONT.split())}
    etree.strip_elements(styles, "{*}extLst")
    etree.strip_attributes(styles, "{*}formatCode16")
    for font in styles.iter("{*}font"):
        font[:] = sorted(font, key=lambda each: places.get(etree.QName(each).localname, len(places)))
    return styles


def _content_type(package: Package, part: str) -> str:
    entries = package.xml(_CONTENT_TYPES)
    types = {(each.get("PartName") or each.get("Extension", "")).casefold(): each for each in entries}
    entry = types.get(f"/{part}".casefold(), types.get(part.rpartition(".")[2].casefold()))
    return "application/octet-stream" if entry is None else entry.get("ContentType", "")


def _strip(sheet: Element) -> None:
    for part in list(sheet):
        if etree.QName(part).localname not in _KEPT:
            sheet.remove(part)
    for view in children(sheet, "sheetViews/sheetView"):
        view.set("tabSelected", "0")
    for setup in children(sheet, "pageSetup"):
        etree.strip_attributes(setup, "{*}id")


def _rewrite_cells(
    sheet: Element, page: Page, new_style: Callable[[str, str], str], rewrite: Callable[[str], str | None]
) -> None:
    """A formula that cannot be rewritten gives way to its value, or to #N/A if it has none stored."""
    for path, key, kind in (
        ("cols/col", "style", "cellXfs"),
        ("sheetData/row[@s]", "s", "cellXfs"),
        ("conditionalFormatting/cfRule[@dxfId]", "dxfId", "dxfs"),
        ("autoFilter/filterColumn/colorFilter[@dxfId]", "dxfId", "dxfs"),
    ):
        for each in children(sheet, path):
            each.set(key, new_style(kind, each.get(key, "0")))
    for row, cells in numbered_rows(sheet):
        cells.set("r", str(row))
        for column, cell in list(numbered_cells(cells)):
            address, old = f"{letters(column)}{row}", page.formulas[column].get(row)
            array = next((each.get("ref", address) for each in children(cell, "f") if each.get("t") == "array"), "")
            style = new_style("cellXfs", cell.get("s", "0"))
            cell.clear()
            cell.attrib.update({"r": address, "s": style})
            if new := old and rewrite(old):
                etree.SubElement(cell, f"{{{MAIN}}}f", {"t": "array", "ref": array} if array else {}).text = new[1:]
            elif (row, column) in page.uncalculated:
                add_child(cell, "f").text = "NA()"
                store(cell, CellError("#N/A"))
            else:
                store(cell, page.values[column].get(row))


def _rewrite_rules(sheet: Element, rewrite: Callable[[str], str | None]) -> Iterator[str]:
    """Conditional formats, validations and links may refer to other sheets too."""
    for path, noun in (
        ("conditionalFormatting/cfRule", "a conditional format"),
        ("dataValidations/dataValidation", "a validation"),
        ("hyperlinks/hyperlink", "a link"),
    ):
        for rule in children(sheet, path):
            formulas = (each for each in rule.iter("{*}formula", "{*}formula1", "{*}formula2") if each.text)
            is_kept = all(_rewritten(each, rewrite) for each in formulas)
            if rule.get("location") and not rule.get(_ID):
                target = rewrite(f"={rule.get('location')}") or ""
                rule.set("location", target[1:])
                is_kept = bool(target)
            if not is_kept:
                parent = rule.getparent()
                assert parent is not None
                yield f"{noun} at {rule.get('sqref') or rule.get('ref') or parent.get('sqref')}"
                parent.remove(rule)
                etree.strip_attributes(parent, "count")
                if not len(parent):
                    sheet.remove(parent)


def _rewritten(formula: Element, rewrite: Callable[[str], str | None]) -> bool:
    """Rewrites the element's text, if that can be done."""
    if new := rewrite(f"={formula.text}"):
        formula.text = new[1:]
    return bool(new)


def _rewrite_drawing(drawing: Element, rewrites: Rewrites) -> Iterator[str]:
    """Controls, slicers and the newest kinds of chart stand in `AlternateContent`, and need parts that stay behind."""
    for anchor in list(drawing):
        if next(anchor.iter("{*}AlternateContent"), None) is not None:
            names = [each.get("name") for each in anchor.iter("{*}cNvPr") if each.get("name")]
            yield f'the object "{names[0]}"' if names else "an object of a newer kind"
            drawing.remove(anchor)
    etree.strip_attributes(drawing, "macro")
    for shape in drawing.iterfind(".//*[@textlink]"):
        if link := shape.get("textlink"):
            new = rewrites.rule(f"={link}") or ""
            shape.set("textlink", new[1:])
            if not new:
                yield f"the link of a text box to {link}"


def _rewrite_chart(chart: Element, rewrites: Rewrites) -> Iterator[str]:
    """A chart stores the values that it last plotted. They go, unless they are all that is left of its cells."""
    etree.strip_elements(chart, "{*}pivotSource")
    for formula in [each for each in chart.iter("{*}f") if "!" in (each.text or "")]:
        cells, holder = list(formula.iterancestors())[:2]
        stored = [*children(cells, "numCache"), *children(cells, "strCache")]
        if _rewritten(formula, rewrites.series):
            etree.strip_elements(cells, "{*}numCache", "{*}strCache", "{*}multiLvlStrCache")
            continue
        yield f"the link of a chart to {formula.text}, which the new workbook lacks"
        literal = _LITERALS.get(etree.QName(cells).localname)
        if literal and etree.QName(holder).localname != "tx":
            holder.remove(cells)
            add_child(holder, literal).extend([point for values in stored for point in values])
        else:
            _remove(holder)


def _rewrite_table(table: Element, rewrites: Rewrites, part: str) -> Iterator[str]:
    """A table's id must be unique, as the number of its part is. Its cells have their own formats."""
    name = (rewrites.rule(f"={table.get('displayName')}") or "")[1:]
    table.attrib.update({"id": "".join(filter(str.isdigit, part)), "name": name, "displayName": name})
    if table.get("tableType") == "queryTable":
        yield f"the query behind the table {name}"
    etree.strip_attributes(table, "tableType", "connectionId", "queryTableFieldId", "uniqueName")
    etree.strip_elements(table, "{*}sortState", "{*}filterColumn")
    for each in table.iter("*"):
        for key in [key for key in each.attrib if str(key).endswith(("DxfId", "CellStyle"))]:
            del each.attrib[key]
    for formula in list(table.iter("{*}calculatedColumnFormula", "{*}totalsRowFormula")):
        if not _rewritten(formula, rewrites.cell):
            _remove(formula)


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
