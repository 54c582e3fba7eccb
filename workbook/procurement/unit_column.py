"""A value with a unit of its own, beside a Unit column that we filled in and the other side may change."""

import re

from ..formats.cells import Unreadable, quoted
from ..formats.conventions import NUMBER
from ..formats.kinds import Kind
from ..formats.quantities import parse_quantity


def check_units_agree(text: str, column: str, kind: Kind) -> None:
    """The value's unit beats a column that is left as issued, unless one has bits where the other has bytes."""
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
