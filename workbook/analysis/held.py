"""The figures that an approved value holds still, whatever the other inputs are."""

from ..calculation.evaluation import Evaluation


def held_figures(evaluation: Evaluation) -> list[str]:
    inventory = evaluation.inventory
    return [name for name in inventory.adjusted if "value" in inventory.singles[name]]
