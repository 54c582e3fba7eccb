"""Numbers as a reader wants them."""

import math
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext

from .kinds import DASH, Kind


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, with thousands separators and no exponent. Whole digits are never cut."""
    if value == 0 or not math.isfinite(value):
        return f"{value + 0:g}"
    places = min(15, max(0, digits - 1 - math.floor(math.log10(abs(value)))))
    with localcontext(rounding=ROUND_HALF_UP):  # as a spreadsheet does
        text = f"{Decimal(f'{value:.15g}'):,.{places}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def amount(value: object, kind: Kind, currency: str = "", digits: int = 4) -> str:
    """A value with its unit: `8 GB/s`, `75%`, `3`; a dash for None."""
    if value is None:
        return DASH
    if isinstance(value, tuple | list):
        return ", ".join(value) or "none"
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, int | float):
        return str(value)
    if kind is Kind.FRACTION:
        return f"{number(value * 100, digits)}%"
    bare = kind in (Kind.COUNT, Kind.RATIO, Kind.FLAG, Kind.PARAMETERS) or not kind.numeric
    return number(value, digits) if bare else f"{number(value, digits)} {kind.unit_in(currency)}"
