"""Quick edits of an xlsx file's XML, as a script would make them: nothing is recalculated or moved along.

Places are spelled `Jobs!H7` or `'By overlap'!C4`. It shares no code with the product.
"""

import io
import posixpath
import re
import zipfile

from lxml import etree

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_BOOK = "xl/workbook.xml"


def edited(data, *edits):
    """The file after edits such as `("set_value", "Jobs!H7", 0.9)`. `libreoffice.save` takes most alike."""
    package = Package(data)
    for method, *arguments in edits:
        getattr(package, method)(*arguments)
    return package.save()


def split(place):
    """Sheet title and address."""
    title, _, address = place.rpartition("!")
    return title[1:-1].replace("''", "'") if title.startswith("'") else title, address


class Package:
    def __init__(self, data):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            self.parts = {name: package.read(name) for name in package.namelist()}
        self._trees, self._rows = {}, {}
        paths = {each.get("Id"): each.get("Target") for each in self.xml("xl/_rels/workbook.xml.rels")}
        self.sheets = {
            sheet.get("name"): posixpath.join("/xl", paths[sheet.get(_RELATION)])[1:]
            for sheet in self.xml(_BOOK).iter(f"{MAIN}sheet")
        }

    def xml(self, part):
        """A part's root element. Changes to it are saved."""
        if part not in self._trees:
            self._trees[part] = etree.fromstring(self.parts[part])
        return self._trees[part]

    def sheet(self, title):
        return self.xml(self.sheets[title])

    def cell(self, place):
        """Its `<c>` element, which is added if there is none."""
        title, address = split(place)
        rows = self.sheet(title).find(f"{MAIN}sheetData")
        if title not in self._rows:
            self._rows[title] = {row.get("r"): row for row in rows}
        number = re.sub(r"\D", "", address)
        if number not in self._rows[title]:
            self._rows[title][number] = _child(rows, "row", number)
        return _child(self._rows[title][number], "c", address)

    def set_value(self, place, value):
        """A number, a text, or None for a blank."""
        cell = self._emptied(place)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t").text = value
        elif value is not None:
            self.set_stored(place, value)

    def clear(self, place):
        self._emptied(place)

    def set_formula(self, place, formula):
        """It stores no value; `set_stored` adds one."""
        etree.SubElement(self._emptied(place), f"{MAIN}f").text = formula.removeprefix("=")

    def set_stored(self, place, value):
        """The value that is kept beside a formula."""
        cell = self.cell(place)
        etree.strip_elements(cell, f"{MAIN}v")
        cell.set("t", "str" if isinstance(value, str) else "b" if isinstance(value, bool) else "n")
        etree.SubElement(cell, f"{MAIN}v").text = str(int(value) if isinstance(value, bool) else value)

    def paste_values(self, place):
        """One cell keeps its stored value and loses its formula."""
        etree.strip_elements(self.cell(place), f"{MAIN}f")

    def drop_stored_values(self):
        """As openpyxl saves. After an edit that moves the figures, it keeps their old values from being stale."""
        for title in self.sheets:
            for formula in self.sheet(title).iter(f"{MAIN}f"):
                etree.strip_elements(formula.getparent(), f"{MAIN}v")
                formula.getparent().attrib.pop("t", None)

    def set_name(self, name, definition, sheet=None):
        """With a sheet, the name holds on that sheet only."""
        self.delete_name(name, sheet)
        element = etree.SubElement(self.xml(_BOOK).find(f"{MAIN}definedNames"), f"{MAIN}definedName", name=name)
        element.text = definition
        if sheet:
            element.set("localSheetId", self._scope(sheet))

    def delete_name(self, name, sheet=None):
        names = self.xml(_BOOK).find(f"{MAIN}definedNames")
        for element in list(names):
            if (element.get("name"), element.get("localSheetId")) == (name, self._scope(sheet)):
                names.remove(element)

    def calculation(self, attribute, value):
        """Set one of calcPr's attributes."""
        self.xml(_BOOK).find(f"{MAIN}calcPr").set(attribute, value)

    def manual_calculation(self):
        self.calculation("calcMode", "manual")

    def replace(self, part, old, new):
        """Change a part's bytes; `part` may be a sheet's title."""
        part = self.sheets.get(part, part)
        self._flush()
        assert old in self.parts[part], f"{part} does not hold {old!r}"
        self.parts[part] = self.parts[part].replace(old, new)

    def save(self):
        self._flush()
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
            for name, content in self.parts.items():
                package.writestr(name, content)
        return saved.getvalue()

    def _flush(self):
        for part, root in self._trees.items():
            self.parts[part] = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
        self._trees, self._rows = {}, {}

    def _scope(self, sheet):
        return str(list(self.sheets).index(sheet)) if sheet else None

    def _emptied(self, place):
        cell = self.cell(place)
        del cell[:]
        cell.attrib.pop("t", None)
        return cell


def _child(parent, tag, reference):
    """The row or cell with this `r`, added in its order if there is none."""
    later = next((each for each in parent if (len(each.get("r")), each.get("r")) >= (len(reference), reference)), None)
    if later is not None and later.get("r") == reference:
        return later
    child = etree.SubElement(parent, f"{MAIN}{tag}", r=reference)
    if later is not None:
        later.addprevious(child)
    return child
