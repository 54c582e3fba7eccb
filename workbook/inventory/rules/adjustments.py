"""The rules on one approved adjustment."""

from collections.abc import Iterator

from ...formats.cells import is_placeholder
from ...model.fields.adjustments import AMOUNTS, APPROVAL
from ..records import Row
from .violation import RowViolation


def adjustment_rules(row: Row) -> Iterator[RowViolation]:
    amounts = [name for name in AMOUNTS if name in row]
    if row and not amounts:
        yield RowViolation("value", "required", "the adjustment has no value and no uplift", "Give one, or remove it")
    if amounts[1:]:
        yield RowViolation("uplift", "conflict", "the adjustment has both a value and an uplift", "Keep one")
    for name in APPROVAL if amounts else ():
        if name not in row or is_placeholder(str(row[name].value)):
            mend = "Say why it is made, who approved it and when"
            yield RowViolation(name, "required", f"an adjustment needs its {name}", mend)
