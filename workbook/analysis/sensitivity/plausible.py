"""What a plausible change of an input is."""

import math

from ...formats.kinds import Kind
from ...inventory.records import Address, Inventory, Row, Stated
from ...inventory.rules import check_inventory
from ...model.fields import SINGLES, STAGES

DOWN, UP = -1, 1
HIT_RATES = ("hit_rate", "cold_hit_rate")

# What stands in for the size of a value of 0, where no neighbour gives one. Other kinds take 1.
_YARDSTICKS = {Kind.FRACTION: 0.25, Kind.DURATION: 60.0, Kind.OPERATIONS: 1000.0}
_RULES = ("out-of-range", "conflict", "suspect")
_HALVINGS = 6


class PlausibleChanges:
    """Moves an input by a share of itself, to a value that the inventory could state; or to an end of its range."""

    def __init__(self, inventory: Inventory, change: float) -> None:
        self._change, self._ranges = change, inventory.ranges
        self._rows = {(section, name): row for section, name, row in inventory.rows()}
        self._largest: dict[tuple[str, str], float] = {}
        for (section, _, name), (value, _) in inventory.values():
            if isinstance(value, float):
                self._largest[section, name] = max(value, self._largest.get((section, name), 0))

    def moved(self, address: Address, value: float, direction: int) -> float | None:
        """None if it cannot go that way."""
        if ends := self._ranges.get(address):
            end = ends.high if direction == UP else ends.low
            return None if end == value else end
        field, row = address.field, self._rows[address.section, address.row]
        if address.name == "drain_window" and address.name not in row and direction == UP:
            return None  # the default is all the time there is
        whole = field.kind is Kind.COUNT
        step = self._change * self._scale(address, value, row)
        step = max(1, round(step)) if whole else step
        highest = math.inf if field.bounds.high is None else field.bounds.high
        step = min(step, highest - value if direction == UP else value - field.bounds.low)
        for _ in range(_HALVINGS):
            moved = float(f"{value + direction * step:.12g}")
            if step <= 0 or moved == value:
                break
            broken = broken_rules(address, row, moved)
            if not broken or broken <= broken_rules(address, row, value):
                return moved
            step = step // 2 if whole else step / 2
        return None

    def _scale(self, address: Address, value: float, row: Row) -> float:
        if address.name in HIT_RATES:
            return (1 - value) or _YARDSTICKS[Kind.FRACTION]
        if value:
            return value
        neighbours = [self._largest.get((address.section, address.name), 0)]
        if address.section == "recovery" and address.name in STAGES:
            neighbours = [budget for name, (budget, _) in row.items() if name in STAGES and isinstance(budget, float)]
        return max(neighbours, default=0) or _YARDSTICKS.get(address.field.kind, 1.0)


def broken_rules(address: Address, row: Row, value: float) -> set[tuple[str, str]]:
    """The errors in its row, and the doubts about the value itself."""
    changed, alone = row | {address.name: Stated(value)}, Inventory()
    if address.section in SINGLES:
        alone.singles[address.section].update(changed)
    else:
        alone.tables[address.section].append(changed)
    return {
        (violation.address.name, violation.code)
        for violation in check_inventory(alone)
        if violation.code in _RULES and (violation.severity == "error" or violation.address == address)
    }
