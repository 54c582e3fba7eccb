"""Rewrites the references that rest on other parts of the file as plain addresses, so that one comparison serves all.

These are references to tables, to a span of sheets and to other files.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ...formats.xlsx.addresses import Area, parse_area, quoted, unquoted
from ...formats.xlsx.book import Book
from ...formats.xlsx.package import Package
from ...formats.xlsx.references import map_references
from ...formats.xlsx.texts import unescaped
from ...formats.xlsx.xml import children
from .results import spell_out_results

_ITEM = r"(?:[^\[\]']|'.)*"
_OF_TABLE = re.compile(r"([\w.\\]+)\[(.*)\]")
_OF_FILE = re.compile(r"^('?)\[(\d+)\]")
_MAY_SPAN_SHEETS = re.compile(r":[^!(),]*!")
_Item = TypeVar("_Item")


class _ExcelTable(NamedTuple):
    area: Area
    headers: int
    totals: int
    columns: list[str]


def with_plain_references(book: Book) -> Book:
    """A copy of the book, with plain addresses in its formulas and names, and a formula in each cell of a result."""
    pages = [replace(page, values=_copied(page.values), formulas=_copied(page.formulas)) for page in book.pages]
    with book.package() as package:
        speller = _Speller(package)
        for page in pages:
            for formulas in page.formulas.values():
                for row, text in formulas.items():
                    if speller.may_change(text):
                        formulas[row] = speller.plain(text, row)
            spell_out_results(page, package, speller.table)
    names = {
        key: speller.plain(text, 1) for key, text in book.names.items() if not key[1].startswith(("_xl", "print_"))
    }
    return replace(book, pages=pages, names=names)


def _copied(columns: dict[int, dict[int, _Item]]) -> dict[int, dict[int, _Item]]:
    return defaultdict(dict, {column: dict(cells) for column, cells in columns.items()})


class _Speller:
    def __init__(self, package: Package) -> None:
        self._titles = list(package.sheets())
        self._tables: dict[str, _ExcelTable] = {}
        for title, (_, _, part) in package.sheets().items():
            for table in (package.xml(each.part) for each in package.relations(part).values() if each.kind == "table"):
                columns = [unescaped(each.get("name", "")).casefold() for each in children(table, "*/tableColumn")]
                counts = int(table.get("headerRowCount", "1")), int(table.get("totalsRowCount", "0"))
                if area := parse_area(table.get("ref", ""), title):
                    self._tables[table.get("displayName", "").casefold()] = _ExcelTable(area, *counts, columns)
        # Programs renumber the linked files and rewrite their folders, so a link goes by the file's own name.
        self._files: dict[str, str] = {}
        parts = package.relations(package.book_part)
        for number, link in enumerate(children(package.book, "externalReferences/externalReference"), 1):
            for part in (parts[str(id)].part for id in link.values() if id in parts):
                for target in package.relations(part).values():
                    name = re.split(r"[/\\]", target.part)[-1].replace("%20", " ")
                    self._files[str(number)] = re.sub(r"[^\w.]", "_", name)

    def may_change(self, text: str) -> bool:
        """A quick test, which most formulas fail."""
        if "[" in text or ("!" in text and _MAY_SPAN_SHEETS.search(text)):
            return True
        return any(name in text.casefold() for name in self._tables)

    def plain(self, text: str, row: int) -> str:
        return map_references(text, lambda reference: self._plain_reference(reference, row))

    def table(self, name: str) -> str:
        """The address of the table of that name, or else the name."""
        table = self._tables.get(name.casefold())
        return table.area.address("$") if table else name

    def _plain_reference(self, reference: str, row: int) -> str:
        if reference.casefold() in self._tables:  # a table's name alone stands for its data
            reference += "[]"
        if found := _OF_TABLE.fullmatch(reference):
            return self._table_cells(found, row)
        if (found := _OF_FILE.match(reference)) and found[2] in self._files:
            return f"{found[1]}[{self._files[found[2]]}]{reference[found.end() :]}"
        sheets, _, cells = reference.rpartition("!")
        first, _, last = unquoted(sheets).partition(":")
        if first in self._titles and last in self._titles:
            start, end = sorted(map(self._titles.index, (first, last)))
            return ",".join(f"{quoted(title)}!{cells}" for title in self._titles[start : end + 1])
        return reference

    def _table_cells(self, found: re.Match[str], row: int) -> str:
        if not (table := self._tables.get(found[1].casefold())):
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
