"""Phrases that `explain`, `sensitivity` and `diff` share."""

from collections.abc import Sequence

from ..formats.kinds import Kind
from ..formats.numbers import amount, number
from ..formats.units import unit_worth
from ..inventory.spelling import natural

_RESCALED = (Kind.SIZE, Kind.DURATION, Kind.RATE, Kind.PARAMETERS)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 6, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    if len(names) <= most + 1:
        return separator.join(names)
    return f"{separator.join(names[:most])} and {len(names) - most:,} more"


def percent(share: float) -> str:
    return f"{number(share * 100, 3 if abs(share) >= 0.01 else 2)}%"


def signed(change: float, size: str) -> str:
    return f"{'-' if change < 0 else '+'}{size}"


def _natural_unit(value: float, kind: Kind) -> str:
    return natural(abs(value), kind)[1]


def unit_size(value: float, kind: Kind) -> float:
    """The worth of the unit that a person would give the value in."""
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
