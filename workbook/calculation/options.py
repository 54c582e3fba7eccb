"""The plan itself and each of its options, with what a decision between them turns on."""

from collections.abc import Iterator
from typing import NamedTuple

from ..formats.kinds import Kind
from ..formats.numbers import amount
from ..inventory.options import BASE, apply_option
from ..model.declare import FAIL
from ..model.ledgers import HEADLINES
from ..model.ledgers.adjustments import calculated_name
from .adjustments import held_figures
from .evaluation import Evaluation

TOTAL_COSTS = ("cost_upfront", "cost_phased")


class ComparedFigure(NamedTuple):
    """One line of the comparison. Its value is None for an option in which it is not computed."""

    name: str
    label: str
    kind: Kind
    values: list[float | None]


class OptionSet:
    def __init__(self, evaluation: Evaluation) -> None:
        inventory = evaluation.inventory
        self.base = evaluation
        self.evaluations = {BASE: evaluation} | {
            name: Evaluation(apply_option(inventory, name), evaluation.model) for name in inventory.options
        }

    def changes(self, name: str) -> dict[str, str]:
        return dict(self.base.inventory.options.get(name, ()))

    def failed_checks(self, name: str) -> list[str]:
        evaluation = self.evaluations[name]
        return [check for check in evaluation.model.checks if evaluation.check(check).result == FAIL]

    def held(self, name: str) -> Iterator[str]:
        """Where an approved value hides what the option does to a figure, and to the costs that follow from it."""
        evaluation = self.evaluations[name]
        for figure in held_figures(evaluation):
            base, own = (each.site(calculated_name(figure)) for each in (self.base, evaluation))
            if own.number is not None and own.number != base.number:
                calculated = amount(own.number, own.quantity.kind)
                yield f"{HEADLINES[figure]} is held at its approved value, and is calculated as {calculated}"

    def measures(self) -> list[ComparedFigure]:
        """Requirements, stalls, lost work and total cost."""
        model, each = self.base.model, self.evaluations.values()

        def of_site(name: str, label: str = "") -> ComparedFigure:
            quantity = model[f"site.{name}"]
            return ComparedFigure(name, label or quantity.label, quantity.kind, [one.site(name).number for one in each])

        def of_longest(name: str, label: str) -> ComparedFigure:
            return ComparedFigure(name, label, Kind.DURATION, [_longest(one, name) for one in each])

        return [
            *(of_site(name, label) for name, label in HEADLINES.items()),
            ComparedFigure("stall_cost", "Cost of stalls", Kind.DAILY_COST, list(map(_stall_cost, each))),
            of_site("served_stall_cost"),
            of_longest("lost_work_mean", "Work lost in a failure, mean"),
            of_longest("lost_work_worst", "Work lost in a failure, worst"),
            *map(of_site, (*TOTAL_COSTS, "total_cash")),
        ]

    def telling_measures(self) -> list[ComparedFigure]:
        """Without those that are 0 or not computed in every option."""
        return [measure for measure in self.measures() if any(measure.values)]


def _longest(evaluation: Evaluation, name: str) -> float | None:
    """Over the jobs that save."""
    saving = [job for job in evaluation.jobs if evaluation.row("jobs", job, "saves").number]
    values = [evaluation.row("jobs", job, name).number for job in saving]
    return None if None in values else max(filter(None, values), default=None)


def _stall_cost(evaluation: Evaluation) -> float | None:
    """Each job's cost at its permitted pause × its instances, in the overlap or the mix where the sum is highest."""
    highest = 0.0
    for overlap in evaluation.names("overlaps"):
        total = 0.0
        for job, count in evaluation.running(overlap, "stall_cost").items():
            cost = evaluation.row("jobs", job, "stall_cost").number
            if cost is None:
                return None
            total += cost * count
        highest = max(highest, total)
    return highest
