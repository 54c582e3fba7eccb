"""Numbers, amounts and short lists in words."""

import math
from collections.abc import Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

from .kinds import DASH, Kind
from .units import unit_worth

EVERY_DIGIT = 12  # shows all of a number that is already rounded, and none of a float's noise

# The units that a person might type. Smallest first.
_TYPED_UNITS = {
    Kind.SIZE: ("B", "kB", "MB", "GB", "TB", "PB", "KiB", "MiB", "GiB", "TiB", "PiB"),
    Kind.DURATION: ("ms", "s", "min", "h", "d"),
    Kind.RATE: ("kB/s", "MB/s", "GB/s", "TB/s", "MiB/s", "GiB/s"),
    Kind.LINK: ("Gb/s",),
    Kind.OPERATIONS: ("/s",),
    Kind.FRACTION: ("%",),
    Kind.PARAMETERS: ("", "M", "B", "T"),
    Kind.YEARS: ("years",),
    Kind.TRANSFER_PRICE: ("/TB",),
    Kind.STORAGE_PRICE: ("/TB-month",),
    Kind.PURCHASE_PRICE: ("/TB",),
    Kind.RATE_PRICE: ("/GB/s",),
    Kind.YEARLY_SIZE: ("TB/year",),
}
_WIDE = Context(prec=60)
_RESCALED = (Kind.SIZE, Kind.DURATION, Kind.RATE, Kind.PARAMETERS)
# The units for a figure in a document: the value from which each is used, and what it is worth in the Kind's own.
_SCALES = {
    Kind.SIZE: ((1, "TB", 1), (1e-3, "GB", 1e-3), (1e-6, "MB", 1e-6), (0, "kB", 1e-9)),
    Kind.DURATION: ((172_800, "days", 86_400), (7_200, "h", 3_600), (1, "s", 1), (0, "ms", 1e-3)),
    Kind.PARAMETERS: ((1e9, "billion", 1e9), (1e6, "million", 1e6)),
}


@lru_cache(maxsize=4096)  # a long table repeats its numbers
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


def scaled(value: object, kind: Kind, currency: str = "") -> str:
    """An amount in a unit that suits its size: `400 kB`, `3 h`."""
    if isinstance(value, float) and value:
        for least, unit, worth in _SCALES.get(kind, ()):
            if abs(value) >= least:
                return f"{number(value / worth)} {unit}"
    return amount(value, kind, currency)


def byte_size(size: float) -> str:
    """The same for a number of bytes. A test's data can be far larger than any figure, so this goes up to PB."""
    return f"{number(size / 1e15)} PB" if size >= 1e15 else scaled(size / 1e12, Kind.SIZE)


def in_unit(value: float, kind: Kind, unit: str) -> str | None:
    """The number in that unit, if up to 17 digits give it exactly."""
    worth = unit_worth(unit, kind)
    ratio = Fraction(repr(value)) / worth
    digits = _WIDE.divide(Decimal(ratio.numerator), Decimal(ratio.denominator))
    if len(digits.normalize(_WIDE).as_tuple().digits) > 17:
        digits = Context(prec=12).plus(digits)  # a binary unit's own digits, if a float cut them off
        if "iB" not in unit or float(Fraction(digits) * worth) != value:
            return None
    return f"{digits.normalize(_WIDE):f}"


@lru_cache(maxsize=4096)
def natural(value: float, kind: Kind) -> tuple[str, str]:
    """The number and the unit that say the value most briefly: 15 and min, not 900 and s."""
    units = _TYPED_UNITS.get(kind, ("",))
    if value == 0:
        return "0", kind.unit if kind.unit in units else units[0]
    options = [(digits, unit) for unit in units if (digits := in_unit(value, kind, unit))]
    return min(
        options, key=lambda option: (float(option[0]) < 1, len(option[0].replace(".", "")) + ("iB" in option[1]))
    )


def _natural_unit(value: float, kind: Kind) -> str:
    return natural(abs(value), kind)[1]


def unit_size(value: float, kind: Kind) -> float:
    """The size, in the kind's own unit, of the unit that a person would type the value in: 60 for 900 s (15 min)."""
    return float(unit_worth(_natural_unit(value, kind), kind)) if kind in _RESCALED else 1.0


def as_typed(value: object, kind: Kind, currency: str = "", digits: int = 6, like: float | None = None) -> str:
    """An input in the unit that a person would give it in, or would give `like` in: 15 min, 400 kB, 405B."""
    if isinstance(value, tuple):
        return some(value) or "none"
    if not isinstance(value, float) or kind not in _RESCALED:
        return amount(value, kind, currency, digits)
    unit = _natural_unit(like or value, kind)
    if 0 < abs(value) < unit_worth(unit, kind):
        unit = _natural_unit(float(f"{value:.{digits}g}"), kind)
    count = number(value / float(unit_worth(unit, kind)), digits)
    return f"{count}{unit}" if kind is Kind.PARAMETERS else f"{count} {unit}"


def money(value: float | None) -> str:
    """Whole units of a currency, without its name."""
    return DASH if value is None else f"{value:,.0f}"


def percent(share: float) -> str:
    return f"{number(share * 100, 3 if abs(share) >= 0.01 else 2)}%"


def signed(change: float, size: str) -> str:
    return f"{'-' if change < 0 else '+'}{size}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.15g} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 6, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    if len(names) <= most + 1:
        return separator.join(names)
    return f"{separator.join(names[:most])} and {len(names) - most:,} more"


def listed(items: Sequence[str]) -> str:
    """`a, b and c`"""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
