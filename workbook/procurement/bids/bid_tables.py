"""The tables of a comparison: inputs and formulas, which the reports read and the comparison workbook shows.

Formulas are in the model's language: spreadsheet text over names. A bare name is a column of the same row.
`offer.name` is in the row or rows that this one links to as `offer`, and `all.name` is the whole column.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...calculation.compiled import compiled
from ...formats.formula import Node, Ref, map_refs, parse, refs, unparse
from ...formats.kinds import Kind
from ...formats.xlsx.engine import Value
from ...formats.xlsx.styles import AMOUNT
from ...sheets.blueprint import BlueprintCell, Sheet, Target, formula, text
from ...sheets.file_format import LABEL, WORDS

_OWN_ROW = "row"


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
    private: bool = False  # a price, the budget or a note, which must stand on no hidden sheet

    def formula_for(self, variant: str) -> str:
        return self.formula if isinstance(self.formula, str) else self.formula.get(variant, "")


@cache
def _tree(source: str) -> Node:
    """The formula, with every name in the form `link.column`."""
    return map_refs(parse(source), lambda name: Ref(name if "." in name else f"{_OWN_ROW}.{name}"))


@cache
def _function(source: str) -> tuple[list[list[str]], Callable[..., Any]]:
    """The link and the column of each operand, and the function that takes their values."""
    operands, function = compiled(_tree(source), _OWN_ROW)
    return [operand.id.split(".") for operand in operands], function


@cache
def _pattern(source: str) -> tuple[list[list[str]], str]:
    """The link and the column of each operand, and the formula's text with numbered blanks for them."""
    names = refs(_tree(source))
    numbered = map_refs(_tree(source), lambda name: Ref(f"{{{names.index(name)}}}"))
    return [name.split(".") for name in names], unparse(numbered)


class BidRow(dict[str, Value]):
    """One row's values by column; an empty cell is "". A formula is worked out when it is first read.

    A link is to one row, to consecutive rows, or to nothing. Through a link to nothing, every column is empty.
    """

    def __init__(self, table: "BidTable", variant: str, values: Mapping[str, Value]) -> None:
        super().__init__({name: value for name, value in values.items() if value is not None})
        self.table, self.variant, self.line = table, variant, f"row{len(table.rows) + 1}"
        self.links: dict[str, BidRow | list[BidRow] | None] = {_OWN_ROW: self, "all": table.rows}
        self.every_digit = False  # for amounts such as an availability of 99.999

    def __missing__(self, name: str) -> Value:
        value: Value = ""
        if source := self.table.columns[name].formula_for(self.variant):
            operands, function = _function(source)
            value = function(*[self._read(link, column) for link, column in operands])
        self[name] = value = value + 0.0 if isinstance(value, float) else value  # never -0
        return value

    def _read(self, link: str, name: str) -> Value | list[Value]:
        linked = self.links[link]
        if linked is None:
            return ""
        return [row[name] for row in linked] if isinstance(linked, list) else linked[name]

    def number(self, name: str) -> float | None:
        value = self[name]
        return value if isinstance(value, float) else None

    def text(self, name: str) -> str:
        return str(self[name]).strip()

    def target(self, name: str) -> Target:
        return Target(self.table.key, name, self.line)

    def digits(self, name: str) -> str:
        """The cell's number format. Counts and operation rates have no use for decimals."""
        digits = self.table.columns[name].digits
        if digits == AMOUNT and self.every_digit:
            return "General"
        return "#,##0" if digits == AMOUNT and self.get("unit") in ("", Kind.OPERATIONS.unit) else digits

    def cell(self, column: Column) -> BlueprintCell:
        if source := column.formula_for(self.variant):
            operands, pattern = _pattern(source)
            return formula(pattern.format(*[self._placeholder(link, name) for link, name in operands]), "label")
        if not column.fixed and self.variant in (column.only or (self.variant,)):
            return BlueprintCell("input", column.name, "input")
        number = self.number(column.name)
        return text(self.text(column.name)) if number is None else BlueprintCell("number", number, "label")

    def _placeholder(self, link: str, name: str) -> Target | str:
        linked = self.links[link]
        if isinstance(linked, list):
            return Target(linked[0].table.key, name, f"{linked[0].line}..{linked[-1].line}")
        return '""' if linked is None else linked.target(name)


class BidTable:
    """One sheet. A table with few rows and many columns lies `across`: each of its rows is a column of the sheet."""

    def __init__(self, title: str, about: str, columns: Sequence[Column], *, across: bool = False) -> None:
        self.key, self.title, self.about, self.across = title.lower(), title, about, across
        self.columns = {column.name: column for column in columns}
        self.rows: list[BidRow] = []

    def add(self, values: Mapping[str, Value], variant: str = "", **links: BidRow | list[BidRow] | None) -> BidRow:
        row = BidRow(self, variant, values)
        row.links |= links
        self.rows.append(row)
        return row

    def sheet(self) -> Sheet:
        """Its part of the blueprint: a line for each row, one of labels and one of explanations."""
        columns = self.columns.items()
        cells = {
            LABEL: {name: text(column.label, "label" if self.across else "header") for name, column in columns},
            **{row.line: {name: row.cell(column) for name, column in columns} for row in self.rows},
        }
        words = {name: text(column.words, "words" if self.across else "column-words") for name, column in columns}
        cells = cells | {WORDS: words} if self.across else {WORDS: words} | cells
        widths = {name: column.width + 2 for name, column in columns}
        return Sheet(self.key, self.title, self.about, "working", widths, list(cells), cells, across=self.across)
