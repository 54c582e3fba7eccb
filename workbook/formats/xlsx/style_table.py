"""A workbook's table of styles, to which more are added."""

import copy
from functools import cache
from typing import Any

from lxml import etree
from openpyxl.styles import PatternFill

from .xml import Element, adopted, children

_FIRST_OWN_FORMAT = 164  # lower numbers are Excel's own number formats
_LISTS = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs")  # in their order


class StyleTable:
    """Each method gives the number of the style that it adds."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.copied, self.filled = cache(self._copied), cache(self._filled)

    def _copied(self, source: Element, kind: str, old: str) -> str:
        """An entry of another workbook's table. `kind` names its list, such as `cellXfs`."""
        entry = children(source, f"{kind}/*")[int(old) : int(old) + 1]
        if not entry:
            return "0"
        made = copy.deepcopy(next(iter(children(entry[0], "Fallback/*")), entry[0]))
        if kind == "cellXfs":
            for key, within in (("fontId", "fonts"), ("fillId", "fills"), ("borderId", "borders")):
                made.set(key, self.copied(source, within, made.get(key, "0")))
            codes = {each.get("numFmtId"): each.get("formatCode", "") for each in children(source, "numFmts/numFmt")}
            number = made.get("numFmtId", "0")
            made.attrib.update({"xfId": "0", "numFmtId": self._format(codes[number]) if number in codes else number})
        for own in children(made, "numFmt"):
            own.set("numFmtId", self._format(own.get("formatCode", "")))
        return self._append(kind, made)

    def _filled(self, style: str, colour: str) -> str:
        """One of this table's own styles, in black on that colour."""
        made = copy.deepcopy(children(self.root, "cellXfs/*")[int(style)])
        font = copy.deepcopy(children(self.root, "fonts/*")[int(made.get("fontId", "0"))])
        etree.strip_elements(font, "{*}color")
        fill: Any = PatternFill("solid", fgColor=colour).to_tree()
        made.attrib.update({"fontId": self._append("fonts", font), "applyFont": "1"})
        made.attrib.update({"fillId": self._append("fills", fill), "applyFill": "1"})
        return self._append("cellXfs", made)

    def _format(self, code: str) -> str:
        known = {each.get("formatCode"): each.get("numFmtId", "0") for each in children(self.root, "numFmts/*")}
        if code not in known:
            known[code] = str(max([_FIRST_OWN_FORMAT, *map(int, known.values())]) + 1)
            self._append("numFmts", etree.Element("numFmt", numFmtId=known[code], formatCode=code))
        return known[code]

    def _append(self, kind: str, entry: Element) -> str:
        if not children(self.root, kind):
            earlier = sum(len(children(self.root, other)) for other in _LISTS[: _LISTS.index(kind)])
            self.root.insert(earlier, adopted(etree.Element(kind), self.root))
        parent = children(self.root, kind)[0]
        parent.append(adopted(entry, self.root))
        parent.set("count", str(len(parent)))
        return str(len(parent) - 1)
