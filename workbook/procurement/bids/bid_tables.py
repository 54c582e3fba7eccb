"""Tables of inputs and formulas, which the engine works out and the comparison workbook shows.

A formula is spreadsheet text over columns in braces: `{name}` in the same row, `{offers.name}` in the row that this
one links to as `offers`, and `{all.name}` for the whole column. Through a link to nothing, every column is empty.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from ...formats.kinds import Kind
from ...formats.xlsx.engine import Engine, Value
from ...formats.xlsx.styles import AMOUNT

HEADING_ROW = 3  # counted from 0, as XlsxWriter does
_REFERENCE = re.compile(r"\{(?:(\w+)\.)?(\w+)\}")


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    formula: str | Mapping[str, str] = ""  # one for all rows, or one for each variant of row; none for an input
    words: str = ""
    width: int = 12
    digits: str = ""  # the number format; empty for text
    choices: tuple[str, ...] = ()
    fixed: bool = False  # says which row this is, and is no input to change
    only: tuple[str, ...] = ()  # the variants of row in which it is an input, if not all
    printed: bool = True  # False for a step that only other formulas read


class Span(NamedTuple):
    """Consecutive rows of a table."""

    first: "Row"
    last: "Row"


@dataclass(eq=False)
class Row:
    table: "Table"
    index: int
    variant: str
    values: dict[str, Value]
    links: dict[str, "Row | Span | None"]

    def position(self, name: str) -> tuple[int, int]:
        """The cell's row and column, from 0."""
        place = self.table.places[name]
        if self.table.across:
            return HEADING_ROW + place, self.index + 1
        return HEADING_ROW + 1 + self.index, place

    def address(self, name: str, seen_from: "Table | None" = None) -> str:
        sheet = "" if seen_from is self.table else f"{self.table.title}!"
        return sheet + str(xl_rowcol_to_cell(*self.position(name)))

    def formula(self, name: str) -> str:
        """The cell's formula; empty if it has none."""
        declared = self.table.columns[name].formula
        text = declared if isinstance(declared, str) else declared.get(self.variant, "")
        return text and "=" + _REFERENCE.sub(self._resolve, re.sub(r"\s*\n\s*", "", text))

    def _resolve(self, reference: re.Match[str]) -> str:
        link, name = reference.groups()
        rows = self.table.rows
        target = self if not link else Span(rows[0], rows[-1]) if link == "all" else self.links[link]
        if target is None:
            return '""'
        if isinstance(target, Row):
            return target.address(name, self.table)
        return f"{target.first.address(name, self.table)}:{target.last.address(name, target.last.table)}"

    def is_input(self, name: str) -> bool:
        column = self.table.columns[name]
        return not (column.fixed or self.formula(name)) and self.variant in (column.only or (self.variant,))

    def digits(self, name: str) -> str:
        """The cell's number format. Counts and operation rates have no use for decimals."""
        digits = self.table.columns[name].digits
        return "#,##0" if digits == AMOUNT and self.values.get("unit") in ("", Kind.OPERATIONS.unit) else digits

    def number(self, name: str) -> float | None:
        value = self.values.get(name)
        return value if isinstance(value, float) else None

    def text(self, name: str) -> str:
        value = self.values.get(name)
        return "" if value is None else str(value).strip()


@dataclass(eq=False)
class Table:
    """One sheet. A table with few rows and many columns lies `across`: each of its rows is a column of the sheet."""

    title: str
    about: str
    declared: Sequence[Column]
    across: bool = False
    rows: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.columns = {column.name: column for column in self.declared}
        self.places = {name: place for place, name in enumerate(self.columns)}

    def add(self, values: Mapping[str, Value], variant: str = "", **links: Row | Span) -> Row:
        self.rows.append(Row(self, len(self.rows), variant, dict(values), dict(links)))
        return self.rows[-1]


def calculate(tables: Sequence[Table]) -> None:
    """Put the value of each formula among its row's values."""
    engine = Engine(table.title for table in tables)
    computed = []
    for row, name in ((row, name) for table in tables for row in table.rows for name in table.columns):
        down, along = row.position(name)
        cell = row.table.title, down + 1, along + 1
        if formula := row.formula(name):
            engine.put_formulas(*cell, [formula])
            computed.append((row, name, cell))
        elif row.values.get(name) not in (None, ""):
            engine.put_values(*cell, [row.values[name]])
    engine.calculate()
    for row, name, cell in computed:
        row.values[name] = engine.get(*cell)[0]
