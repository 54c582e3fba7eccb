"""Sizes and measured values in a sentence."""

from ...formats.kinds import Kind
from ..requirements.requirement import with_unit

_SIZES = ((1e15, "PB"), (1e12, "TB"), (1e9, "GB"), (1e6, "MB"))


def rounded_words(value: float, kind: Kind = Kind.COUNT, digits: int = 4) -> str:
    """With its unit. Whole digits are never cut."""
    rounded = float(round(value)) if value >= 10**digits else float(f"{value:.{digits}g}")
    return with_unit(rounded, kind.unit)


def size_words(size: float) -> str:
    worth, unit = next((each for each in _SIZES if size >= each[0]), (1e3, "kB"))
    return f"{rounded_words(size / worth)} {unit}"
