"""Reads a cell as a field's value. The value is bad unless the workbook's own formulas read it the same way."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from ....formats.cells import Cell, Unreadable
from ....formats.formula import FormulaError, refs
from ....formats.kinds import Kind
from ....formats.xlsx.book import Written
from ....formats.xlsx.engine import CellError, Value
from ....formats.xlsx.references import error_in
from ....inventory.records import UNKNOWN_NUMBER, Scalar, marks_in
from ....inventory.values import parse_value
from ....model.fields import Field
from ...compare.meaning import read_formula
from ...compare.values import folded, spelled
from ...price.tested_functions import constant_value

_PROTECTION = re.compile(r"\d+ ?\+ ?\d+|\d+[xX]")
_CELL = re.compile(r"\b[A-Z]+\d+\b(?!\()")  # finding one spares parsing the formula
_TAKE_UNITS = (Kind.SIZE, Kind.DURATION, Kind.RATE, Kind.LINK, Kind.OPERATIONS)
LAST_DAY = 2_900_000


class BadValue(NamedTuple):
    why: str
    readable: bool = False  # what was meant is clear
    meant: Scalar | None = None


class TypedUnit(NamedTuple):
    """The unit in which an input is typed, where that is not its field's own."""

    name: str
    factor: float  # converts to the field's own


def is_typed(content: Value | Written) -> bool:
    """Whether the cell states a value by itself: as it is, or as a formula that reads no cell."""
    if not isinstance(content, Written):
        return content not in (None, "")
    try:
        return not (_CELL.search(content.text) or error_in(content.text) or refs(read_formula(content.text)))
    except FormulaError:
        return False


def typed(
    content: Value | Written, stored: Value, field: Field, epoch: date, handy: TypedUnit | None = None
) -> Scalar | BadValue | None:
    if isinstance(content, Written):
        try:
            tree = read_formula(content.text)
        except (FormulaError, RecursionError):
            return BadValue("is a formula that cannot be read")
        if refs(tree):
            return BadValue("takes its value from other cells")
        content = constant_value(tree, stored)
        if content is None:
            return BadValue("is a formula whose value is not fixed")
    if isinstance(content, CellError):
        return BadValue(f"is the error {content}")
    kind = field.kind
    if type(content) is float and kind.numeric:
        return float(f"{content * handy.factor:.15g}") if handy else content
    if type(content) is float and kind is Kind.DATE and 0 < content < LAST_DAY:
        return epoch + timedelta(days=int(content))
    text = spelled(content)
    if kind is Kind.TEXT:
        only_space = text and not text.strip() and field.name != "notes"
        return BadValue("looks blank, but holds a space", True) if only_space else text.strip() or None
    if not text:
        return BadValue("is a formula that gives an empty text", True)
    if kind is Kind.CHOICE and text.casefold() in field.choices:
        return text.casefold()
    if kind.numeric and text.casefold() == UNKNOWN_NUMBER:
        return UNKNOWN_NUMBER
    try:
        own_unit = kind.unit if kind in _TAKE_UNITS else ""
        meant = parse_value(Cell(text, unit=handy.name if handy else own_unit), field)
    except Unreadable as error:
        return BadValue(
            f"is text, not a number: {error.message}" if kind.numeric else f"cannot be read: {error.message}"
        )
    if kind is Kind.DATE or (kind is Kind.PROTECTION and _PROTECTION.fullmatch(text)):
        return meant
    return BadValue("is text, not a number" if kind.numeric else "is not spelled as the formulas expect", True, meant)


def as_issued(value: Scalar, issued: Scalar) -> Scalar:
    """The issued value, if this one differs from it only by what saving a file does."""
    if isinstance(value, float) and isinstance(issued, float):
        return issued if abs(value - issued) <= 1e-14 * abs(issued) else value
    if isinstance(value, str) and isinstance(issued, str):
        return issued if value == issued or folded(value) == folded(issued) else value
    if isinstance(value, tuple) and isinstance(issued, tuple):
        return issued if marks_in(value) == marks_in(issued) else value
    return value
