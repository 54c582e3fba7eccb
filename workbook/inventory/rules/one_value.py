"""The rules that a value must keep by itself."""

import math
from datetime import date

from ...formats.cells import MAX_TEXT, Unreadable, quoted
from ...formats.kinds import Kind
from ...formats.suggest import did_you_mean
from ...model.fields import Field
from ..limits import LARGEST, SMALLEST
from ..records import Scalar, is_unknown
from ..values import parse_protection
from .violation import RowViolation


def value_rule(field: Field, value: Scalar) -> RowViolation | None:
    kind, name = field.kind, field.name
    if is_unknown(value, field):
        return None
    if isinstance(value, float | int) and kind.numeric:
        return _number_rule(field, value)
    expected = {Kind.DATE: date, Kind.NAMES: tuple}.get(kind, str)
    if kind.numeric or not isinstance(value, expected):
        return RowViolation(name, "wrong-type", f"{quoted(str(value))} is no {kind.noun}", "Type the value again")
    if not isinstance(value, str):
        return None
    if kind is Kind.CHOICE and value not in field.choices:
        return RowViolation(
            name, "bad-choice", f"{quoted(value)} is not one of the choices", did_you_mean("", field.choices)
        )
    if kind is Kind.PROTECTION:
        try:
            parse_protection(value)
        except Unreadable as error:
            return RowViolation(name, "bad-choice", error.message, error.mend)
    if name == "name" and not value.strip():
        return RowViolation(name, "required", "this row has no name", "Give it a name")
    return text_rule(name, value)


def _number_rule(field: Field, value: float) -> RowViolation | None:
    kind, name = field.kind, field.name
    if not math.isfinite(value) or abs(value) > LARGEST or 0 < abs(value) < SMALLEST:
        return RowViolation(
            name, "out-of-range", f"{_shown(value, kind)} is out of range", "Check the number and its unit"
        )
    if value not in field.bounds:
        mend = f"Give a value that is {field.bounds.words(kind)}"
        return RowViolation(name, "out-of-range", f"{_shown(value, kind)} has no meaning here", mend)
    if kind is Kind.COUNT and value % 1:
        return RowViolation(name, "not-whole", f"{_shown(value, kind)} is not a whole number", "Give a whole number")
    return None


def text_rule(name: str, text: str) -> RowViolation | None:
    if text.isascii() and len(text) <= MAX_TEXT:
        return None
    try:
        length = len(text.encode("utf-16-le")) // 2  # as a spreadsheet counts
    except UnicodeEncodeError:
        return RowViolation(name, "bad-text", "the text holds half of a character", "Type it again")
    if length > MAX_TEXT:
        return RowViolation(name, "too-long", f"{length:,} characters do not fit a cell", f"Shorten it to {MAX_TEXT:,}")
    return None


def _shown(value: float, kind: Kind) -> str:
    if kind is Kind.FRACTION:
        return f"{value * 100:.12g}%"
    return f"{value:.12g} {kind.unit}" if kind in (Kind.SIZE, Kind.DURATION, Kind.RATE, Kind.LINK) else f"{value:.12g}"
