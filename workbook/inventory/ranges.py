"""The `low` and `high` that may stand beside a number."""

from collections.abc import Mapping

from ..formats.numbers import as_typed
from ..model.fields import Field
from .records import Address, Inventory, Range, Scalar
from .rules.one_value import value_rule


def end_fault(field: Field, value: float, end: str, number: Scalar | None) -> tuple[str, str] | None:
    """What is wrong with a `low` or a `high`, and the mend."""
    if not isinstance(number, float):
        return f"{end} must be a number", "Give a number, or leave it out"
    if violation := value_rule(field, number):
        return violation.message, violation.mend
    if number > value if end == "low" else number < value:
        shown, own = (as_typed(each, field.kind).strip() for each in (number, value))
        side = "above" if end == "low" else "below"
        return f"{shown} is {side} the value, which is {own}", "Keep low ≤ value ≤ high"
    return None


def ranges_that_hold(inventory: Inventory, ranges: Mapping[Address, Range]) -> dict[Address, Range]:
    """Those whose value the inventory still states, between their ends."""
    rows = {(section, name): row for section, name, row in inventory.rows()}
    stated = {address: rows.get(address[:2], {}).get(address.name) for address in ranges}
    return {address: ranges[address] for address, each in stated.items() if each and ranges[address].holds(each.value)}


def lost_ranges(before: Mapping[Address, Range], after: Inventory) -> list[tuple[str, str]]:
    """The path of each range that the changed inventory has lost, and a message."""
    message = "its low and high are dropped, since the value is no longer between them"
    return [(str(address), message) for address in before if address not in after.ranges]
