"""A number with its unit, as people type it. The arithmetic is exact until the last step."""

import re
import unicodedata
from fractions import Fraction
from itertools import pairwise

from .cells import Unreadable, quoted, without_invisibles
from .conventions import NUMBER, Conventions
from .kinds import Kind
from .units import example_of, unit_worth

_CLOCK = re.compile(r"([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9])(?:[.,]([0-9]{1,9}))?)?")
_DAYS_AND_CLOCK = re.compile(r"([0-9]{1,6})(?:-| ?d | days?,? )([0-9]{1,2}:[0-9]{2}:[0-9.,]+)")  # Slurm, pandas
_ISO_DURATION = re.compile(r"P(?:([0-9.]+)W)?(?:([0-9.]+)D)?(?:T(?:([0-9.]+)H)?(?:([0-9.]+)M)?(?:([0-9.]+)S)?)?")
_DURATION_PART = re.compile(rf"({NUMBER.pattern}) ?([^\W\d]+)\.?(?:,? and |, | )?")
_CLOCK_HEADINGS = {"h:mm": 3600, "hh:mm": 3600, "m:ss": 60, "mm:ss": 60, "h:mm:ss": 0, "hh:mm:ss": 0}  # for 1:30
_SYMBOLS = {"$": "USD CAD AUD NZD SGD HKD TWD MXN", "€": "EUR", "£": "GBP", "¥": "JPY CNY", "₹": "INR", "₩": "KRW"}
_CODES = " ".join(_SYMBOLS.values()) + " CHF SEK NOK DKK PLN CZK AED SAR ILS BRL ZAR"
_MAX_LENGTH = 200


def parse_quantity(
    text: str,
    kind: Kind,
    *,
    unit: str = "",
    conventions: Conventions | None = None,
    exact: bool = False,
    currency: str = "",
) -> float:
    """The value in the kind's own unit, or `Unreadable`. It may be negative: bounds are the caller's.

    `unit` is that of the column, for a number that has none. `exact` is as in `Cell`. If `currency` is given, a price
    in another is refused.
    """
    conventions = conventions or Conventions()
    typed, unit = _tidy(text), _tidy(unit)
    if kind.money:
        typed, unit = _without_currency(typed, currency), _without_currency(unit, currency)
    sign = -1 if typed.startswith("-") else 1
    typed = typed[1:].lstrip() if typed.startswith(("-", "+")) else typed
    if len(typed) > _MAX_LENGTH:
        raise _not_a_quantity(text, kind)
    if kind is Kind.DURATION:
        seconds = _clock(typed, unit) if ":" in typed else _compound(typed, conventions)
        if seconds is not None:
            return float(sign * seconds)
        unit = "" if unit.lower() in _CLOCK_HEADINGS else unit
    found = NUMBER.match(typed)
    own_unit = typed[found.end() :].strip() if found else ""
    if not found or re.match(r"[-–.,] ?[0-9]|[0-9]", own_unit):
        raise _not_a_quantity(text, kind)
    is_count = kind is Kind.COUNT and not unit
    number = conventions.number(found[0], exact=exact, bare=not own_unit, whole=is_count, money=kind.money)
    if number == 0 and not own_unit:
        return 0.0  # nothing is nothing in any unit
    worth = unit_worth(own_unit or unit, kind)
    if kind is Kind.FRACTION and not own_unit:
        _refuse_unclear_share(found[0], number, in_percent=worth != 1)
    return float(sign * number * worth)


def number_and_unit(
    text: str, conventions: Conventions, *, exact: bool = False, asked_in: str = ""
) -> tuple[float, str]:
    """A number of at least 0 and the unit after it, whatever that measures. `asked_in` is the unit that is expected."""
    typed = _tidy(text)
    found = NUMBER.match(typed) if len(typed) <= _MAX_LENGTH else None
    unit = typed[found.end() :].strip() if found else ""
    if not found or re.match(r"[-–.,:] ?[0-9]|[0-9]", unit):
        raise Unreadable(f"{quoted(text)} is not one number", "Give a number of at least 0, and its unit")
    units = f"{unit} {asked_in}".strip()
    is_money = _without_currency(units, "") != units
    return float(conventions.number(found[0], exact=exact, bare=not unit, money=is_money)), unit


def check_unit(unit: str, kind: Kind) -> None:
    """Raise `Unreadable` unless a column of this kind can have this unit in its heading."""
    unit = _without_currency(_tidy(unit), "") if kind.money else _tidy(unit)
    if unit and not (kind is Kind.DURATION and unit.lower() in _CLOCK_HEADINGS):
        unit_worth(unit, kind)


def _tidy(text: str) -> str:
    if not text.isascii():
        # Wide digits and odd spaces become plain ones, but a superscript must not become a digit.
        text = "".join(
            char if unicodedata.category(char) == "No" else unicodedata.normalize("NFKC", char)
            for char in without_invisibles(text)
        ).replace("−", "-")
    return " ".join(text.split())


def _not_a_quantity(text: str, kind: Kind) -> Unreadable:
    return Unreadable(f"{quoted(text)} is not one {kind.noun}", f"Write a single value, such as {example_of(kind)}")


def _refuse_unclear_share(typed: str, number: Fraction, *, in_percent: bool) -> None:
    if not in_percent and number > 1:
        raise Unreadable(f"{typed} is over 1 and has no % sign", f"Write {typed}% if that is what it means")
    if in_percent and number < 1:
        large = f"{float(number * 100):g}%"
        raise Unreadable(
            f"{typed} in a column of percentages could be {typed}% or {large}", "Put the % sign in the cell"
        )


def _without_currency(text: str, currency: str) -> str:
    codes = [*_CODES.split(), *([currency] if currency else [])]
    pattern = "|".join([r"US\$", *map(re.escape, _SYMBOLS), *(rf"(?<![a-z/]){re.escape(c)}(?![a-z])" for c in codes)])
    plan = _SYMBOLS.get(currency, currency).upper().split()
    for mark in re.findall(pattern, text, re.IGNORECASE):
        meant = _SYMBOLS.get(mark, mark).upper().replace("US$", "USD").split()
        if plan and not set(meant) & set(plan):
            raise Unreadable(
                f"this price is in {mark}, but the currency is {currency}",
                f"Nothing is converted: give it in {currency}, or make the currency {meant[0]}",
            )
    return re.sub(pattern, "", text, flags=re.IGNORECASE).strip()


def _clock(typed: str, heading: str) -> Fraction | None:
    days = _DAYS_AND_CLOCK.fullmatch(typed)
    found = _CLOCK.fullmatch(days[2] if days else typed)
    if not found:
        return None
    first, second = int(found[1]), int(found[2])
    if found[3]:
        hours = first + (24 * int(days[1]) if days else 0)
        return hours * 3600 + second * 60 + Fraction(f"{found[3]}.{found[4] or 0}")
    # Under a heading in minutes, 1:30 may still be someone's hour and a half.
    if seconds := _CLOCK_HEADINGS.get(heading.lower(), 3600 if heading.lower() in ("h", "hours") else 0):
        return (first + Fraction(second, 60)) * seconds
    raise Unreadable(
        f"{typed} could be minutes and seconds, or hours and minutes", f"Write {first}m{second}s or {first}h{second}m"
    )


def _compound(typed: str, conventions: Conventions) -> Fraction | None:
    """`1h30m` or `PT90M`; None for anything else."""
    if iso := _ISO_DURATION.fullmatch(typed):
        parts = [(number, unit) for number, unit in zip(iso.groups(), "wdhms", strict=True) if number]
    else:
        parts = _DURATION_PART.findall(typed)
        if len(parts) < 2 or _DURATION_PART.sub("", typed):
            return None
    worths = [unit_worth(unit.lower(), Kind.DURATION) for _, unit in parts]
    if not parts or worths != sorted(set(worths), reverse=True):
        return None
    if any(unit.lower() == "m" and before[0] in "yY" for (_, before), (_, unit) in pairwise(parts)):
        raise Unreadable(f"in {quoted(typed)}, m could be minutes or months", "Give the time in days")
    numbers = [conventions.number(number, exact=bool(iso)) for number, _ in parts]
    return sum((number * worth for number, worth in zip(numbers, worths, strict=True)), Fraction(0))
