"""A value with a unit of its own, beside a Unit column that we filled in and the other side may change."""

import re
from contextlib import suppress

from ..formats.cells import Cell, Unreadable, quoted
from ..formats.conventions import NUMBER, Conventions
from ..formats.kinds import Kind
from ..formats.quantities import number_and_unit, parse_quantity
from ..formats.units import unit_worth

_CONVERTIBLE = (Kind.DURATION, Kind.YEARS, Kind.SIZE, Kind.RATE, Kind.LINK, Kind.OPERATIONS)


def number_in(unit: str, cell: Cell, conventions: Conventions) -> float:
    """The cell's number in a unit of the buyer's choosing. Sizes, rates and times convert; other units must match."""
    if cell.fault:
        raise Unreadable(*cell.fault)
    number, own = number_and_unit(cell.text, conventions, exact=cell.exact, asked_in=unit)
    column = cell.unit.strip()
    if own and column not in ("", unit) and _factor(own, column) != 1:
        raise Unreadable(f"{quoted(cell.text)} contradicts the unit {quoted(column)} beside it", "Give one unit")
    if (factor := _factor(own or column or unit, unit)) is None:
        raise Unreadable(
            f"{quoted(own or column)} is not the unit that is asked for", f"Give it in {unit or 'no unit'}"
        )
    if unit == "%" and not own and 0 < number < 1:
        raise Unreadable(f"{quoted(cell.text)} could be a percentage or a share of 1", "Write it with its % sign")
    return float(f"{number * factor:.15g}")


def _factor(unit: str, wanted: str) -> float | None:
    for kind in _CONVERTIBLE if unit and wanted else ():
        with suppress(Unreadable):
            return float(unit_worth(unit, kind) / unit_worth(wanted, kind))
    return 1 if unit.casefold().removesuffix("s") == wanted.casefold().removesuffix("s") else None


def check_units_agree(text: str, column: str, kind: Kind) -> None:
    """Refuses a value whose unit contradicts the column. It may beat the issued one, but not as bits for bytes."""
    text, column = text.strip(), column.strip()
    number = NUMBER.match(text)
    own = text[number.end() :].strip() if number else ""
    if not (own and column) or kind not in (Kind.RATE, Kind.LINK, Kind.SIZE, Kind.DURATION):
        return
    if column == kind.unit and re.sub("ps$", "/s", own.casefold()) != column.casefold():
        return
    try:
        agree = parse_quantity(f"1 {own}", kind) == parse_quantity("1", kind, unit=column)
    except Unreadable:  # as for 1m30s, which has no one unit; reading the value tells what is wrong with it
        return
    if not agree:
        raise Unreadable(f"{quoted(text)} contradicts the unit {quoted(column)} beside it", "Give one unit")
