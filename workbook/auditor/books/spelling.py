"""Rewrites the references that rest on other parts of the file as plain addresses, so that one comparison serves all.

These are references to tables, to a span of sheets and to other files, and the cells that an array formula fills.
"""

import re
from typing import NamedTuple

from ...formats.xlsx.addresses import Area, letters, parse_area, quoted
from ...formats.xlsx.book import Page
from ...formats.xlsx.cell_xml import unescaped
from ...formats.xlsx.package import Package
from ...formats.xlsx.xml import children
from .shapes import STRING, unquoted

_ITEM = r"(?:[^\[\]']|'.)*"
_OF_TABLE = re.compile(rf"{STRING}|'(?:[^']|'')*'|([\w.\\]+)\[((?:\[{_ITEM}\]|[^\[\]']|'.)*)\]")
_OF_FILE = re.compile(rf"{STRING}|(?<![\w\]\[])\[(\d+)\]")
_OF_SHEETS = re.compile(rf"{STRING}|('(?:[^']|'')+'|(?<![!$\w])[\w.]+:[\w.]+)!([$A-Za-z\d:]+)")
_MAY_SPAN_SHEETS = re.compile(r":[^!(),]*!")
_ARRAY = re.compile(rb"<(?:\w+:)?f (?=[^>]*t=\"array\")[^>]*ref=\"(\w+:\w+)\"")


class _Table(NamedTuple):
    area: Area
    headers: int
    totals: int
    columns: list[str]


def spell_out(package: Package, pages: dict[str, Page]) -> None:
    """Rewrites the pages' formulas in place."""
    speller = Speller(package)
    for title, (_, _, part) in package.sheets().items():
        if page := pages.get(title):
            for formulas in page.formulas.values():
                for row, text in formulas.items():
                    if "[" in text or ("!" in text and _MAY_SPAN_SHEETS.search(text)):
                        formulas[row] = speller.plain(text, row)
            _fill_arrays(page, package.read(part))


def _fill_arrays(page: Page, xml: bytes) -> None:
    """The file holds an array's other cells as constants. They are results, so each gets a formula."""
    for cells in _ARRAY.findall(xml) if b't="array"' in xml else ():
        if area := parse_area(cells.decode(), page.title):
            for column in page.values.keys() & range(area.left, area.right + 1):
                for row in page.values[column]:
                    if area.top <= row <= area.bottom:
                        page.formulas[column].setdefault(row, f"=ARRAY_FROM({letters(area.left)}{area.top})")


class Speller:
    def __init__(self, package: Package) -> None:
        self._titles = list(package.sheets())
        self._tables: dict[str, _Table] = {}
        for title, (_, _, part) in package.sheets().items():
            for table in (package.xml(each.part) for each in package.relations(part).values() if each.kind == "table"):
                columns = [unescaped(each.get("name", "")).casefold() for each in children(table, "*/tableColumn")]
                counts = int(table.get("headerRowCount", "1")), int(table.get("totalsRowCount", "0"))
                if area := parse_area(table.get("ref", ""), title):
                    self._tables[table.get("displayName", "").casefold()] = _Table(area, *counts, columns)
        # Programs renumber the linked files and rewrite their folders, so a link goes by the file's own name.
        self._files: dict[str, str] = {}
        parts = package.relations(package.book_part)
        for number, link in enumerate(children(package.book, "externalReferences/externalReference"), 1):
            for part in (parts[str(id)].part for id in link.values() if id in parts):
                for target in package.relations(part).values():
                    name = re.split(r"[/\\]", target.part)[-1].replace("%20", " ")
                    self._files[str(number)] = re.sub(r"[^\w.]", "_", name)

    def plain(self, text: str, row: int) -> str:
        text = _OF_TABLE.sub(lambda found: self._table_cells(found, row), text)
        text = _OF_FILE.sub(lambda found: f"[{self._files[found[1]]}]" if found[1] in self._files else found[0], text)
        return _OF_SHEETS.sub(self._each_sheet, text)

    def _each_sheet(self, found: re.Match[str]) -> str:
        first, _, last = unquoted(found[1] or "").partition(":")
        if first not in self._titles or last not in self._titles:
            return found[0]
        start, end = sorted(map(self._titles.index, (first, last)))
        return ",".join(f"{quoted(title)}!{found[2]}" for title in self._titles[start : end + 1])

    def _table_cells(self, found: re.Match[str], row: int) -> str:
        if not (table := self._tables.get((found[1] or "").casefold())):
            return found[0]
        area, items = table.area, re.findall(rf"\[({_ITEM})\]", found[2]) or [found[2]]
        top, bottom = area.top + table.headers, area.bottom - table.totals
        parts = {
            "#all": (area.top, area.bottom),
            "#data": (top, bottom),
            "#headers": (area.top, area.top),
            "#totals": (area.bottom, area.bottom),
            "#this row": (row, row),
        }
        items = [item.casefold() for item in items if item]
        names = [re.sub("'(.)", r"\1", item) for item in items if item not in parts]
        if not set(names) <= set(table.columns):
            return found[0]
        rows = [line for item in items for line in parts.get(item, ())] or [top, bottom]
        columns = [area.left + table.columns.index(name) for name in names] or [area.left, area.right]
        address = Area(area.sheet, min(rows), min(columns), max(rows), max(columns)).address("$")
        return re.sub(r"\$(\d+)(?=$|:)", r"\1", address) if "#this row" in items else address
