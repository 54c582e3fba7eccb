"""The decision in detail: total cost, options, the trade-off and the uncertainty. It is internal."""

from functools import cached_property
from typing import TYPE_CHECKING

from ...analysis.options.report import option_changes, options_table
from ...analysis.show.years import years_table
from ...analysis.tradeoff import report as tradeoff_report
from ...calculation.evaluation import Evaluation
from ...calculation.options import OptionSet
from ...calculation.tradeoff import priced_tradeoff
from ...model.ledgers import years
from .decision_charts import options_chart, payments_chart, spread_chart, tradeoff_chart
from .tables import site_table

if TYPE_CHECKING:
    from ...analysis.uncertainty.simulation import Simulation


class Studies:
    """What the board's page and this section share. Each is None if the plan has no use for it."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation

    @cached_property
    def options(self) -> OptionSet | None:
        return OptionSet(self.evaluation) if self.evaluation.inventory.options else None

    @cached_property
    def simulation(self) -> "Simulation | None":
        if not self.evaluation.inventory.ranges:
            return None
        from ...analysis.uncertainty.simulation import simulate  # numpy takes a while to load

        return simulate(self.evaluation)


def decision(studies: Studies) -> dict[str, object] | None:
    """The section's parts. One that the plan has no use for is None, and so is the whole if all are."""
    evaluation = studies.evaluation
    parts: dict[str, object] = {
        "cost": _cost(evaluation),
        "options": _options(studies.options) if studies.options else None,
        "tradeoff": _tradeoff(evaluation),
        "uncertainty": _uncertainty(studies.simulation) if studies.simulation else None,
    }
    return parts if any(parts.values()) else None


def _cost(evaluation: Evaluation) -> dict[str, object] | None:
    if not evaluation.site("years_wanted").number:
        return None
    totals = [each.name for each in evaluation.model.listed("site") if each.ledger == years.SITE.key]
    budget = evaluation.check(years.WITHIN_BUDGET.name)
    return {
        "totals": site_table(evaluation, totals),
        "chart": payments_chart(evaluation),
        "years": years_table(evaluation),
        "budget": "; ".join(filter(None, [budget.result, budget.message]))
        if evaluation.site("budget").value is not None
        else "",
    }


def _options(options: OptionSet) -> dict[str, object]:
    return {"table": options_table(options), "changes": option_changes(options), "chart": options_chart(options)}


def _tradeoff(evaluation: Evaluation) -> dict[str, object] | None:
    if (tradeoff := priced_tradeoff(evaluation)) is None:
        return None
    return {
        "method": tradeoff_report.method(tradeoff),
        "table": tradeoff_report.tradeoff_table(tradeoff),
        "chart": tradeoff_chart(tradeoff),
        "conclusions": list(tradeoff_report.conclusions(tradeoff)),
    }


def _uncertainty(simulation: "Simulation") -> dict[str, object]:
    from ...analysis.uncertainty import report

    return {
        "method": report.method(simulation),
        "figures": report.figures_table(simulation),
        "chart": spread_chart(simulation),
        "drivers": report.drivers_table(simulation),
        "checks": report.checks_table(simulation),
        "ranges": report.ranges_table(simulation),
        "doubts": list(report.doubts(simulation)),
    }
