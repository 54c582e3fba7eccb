"""A plan's approved adjustments, in words."""

from ..formats.kinds import Kind
from ..formats.numbers import amount
from ..model.fields import ADJUSTABLE
from ..model.ledgers.adjustments import calculated_name
from .evaluation import Evaluation


def held_figures(evaluation: Evaluation) -> list[str]:
    """The figures that an approved value holds still, whatever the other inputs are."""
    inventory = evaluation.inventory
    return [name for name in inventory.adjusted if "value" in inventory.singles[name]]


def adjustment_words(evaluation: Evaluation, figure: str) -> str:
    """How the figure comes about, in place of its equation; empty if it is not adjusted."""
    if figure not in evaluation.inventory.adjusted:
        return ""
    stated, number = evaluation.inventory.singles[figure], evaluation.site(calculated_name(figure)).number
    calculated = "not computed" if number is None else amount(number, ADJUSTABLE[figure][1])
    if uplift := stated.get("uplift"):
        return f"The calculated {calculated}, plus an approved {amount(uplift.value, Kind.FRACTION)}"
    return f"An approved value; the calculated one is {calculated}"
