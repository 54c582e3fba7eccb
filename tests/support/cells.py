"""An xlsx file's cells, read from its XML. It shares no code with the product, and is quicker than openpyxl."""

import io
import posixpath
import zipfile
from typing import NamedTuple

from lxml import etree

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


class ErrorValue(NamedTuple):
    code: str


class Cells:
    """Stored values and formulas, by (sheet, address). `cells["'By overlap'!C7"]` is one value, None if blank."""

    def __init__(self, data):
        self.values, self.formulas = {}, {}
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            strings = []
            if "xl/sharedStrings.xml" in package.namelist():
                strings = [_text(item) for item in etree.fromstring(package.read("xl/sharedStrings.xml"))]
            relations = etree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
            parts = {each.get("Id"): posixpath.join("/xl", each.get("Target"))[1:] for each in relations}
            for sheet in etree.fromstring(package.read("xl/workbook.xml")).iter(f"{_MAIN}sheet"):
                self._read(sheet.get("name"), etree.fromstring(package.read(parts[sheet.get(_RELATION)])), strings)

    def _read(self, title, root, strings):
        for cell in root.iter(f"{_MAIN}c"):
            if len(cell):
                key = title, cell.get("r")
                self.values[key] = _value(cell, strings)
                if cell[0].tag == f"{_MAIN}f":
                    self.formulas[key] = cell[0].text or ""

    def __getitem__(self, place):
        title, _, address = place.rpartition("!")
        return self.values.get((title[1:-1].replace("''", "'") if title.startswith("'") else title, address))

    def errors(self):
        return {key: value.code for key, value in self.values.items() if isinstance(value, ErrorValue)}


def _text(element):
    return "".join(part.text or "" for part in element.iter(f"{_MAIN}t"))


def _value(cell, strings):
    kind, stored = cell.get("t"), cell.findtext(f"{_MAIN}v")
    if kind == "inlineStr":
        return _text(cell)
    if kind == "str" or stored is None:
        return stored
    if kind == "s":
        return strings[int(stored)]
    if kind == "e":
        return ErrorValue(stored)
    return stored == "1" if kind == "b" else float(stored) if stored else None
