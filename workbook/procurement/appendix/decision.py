"""The decision section, for the board: total cost, options, the trade-off and the uncertainty. It is internal."""

from ...analysis.options.report import option_changes, options_table
from ...analysis.show.years import years_table
from ...analysis.tradeoff import report as tradeoff_report
from ...calculation.cautions import cautions
from ...calculation.evaluation import Evaluation
from ...calculation.options import OptionSet
from ...calculation.tradeoff import priced_tradeoff
from ...model.ledgers import years
from .decision_charts import options_chart, payments_chart, spread_chart, tradeoff_chart
from .tables import site_table


def decision(evaluation: Evaluation) -> dict[str, object] | None:
    """A part that the plan has no use for is None, and so is the whole if it has no use for any."""
    parts: dict[str, object] = {
        "cost": _cost(evaluation),
        "options": _options(evaluation),
        "tradeoff": _tradeoff(evaluation),
        "uncertainty": _uncertainty(evaluation),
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
        "budget": f"{budget.result}; {budget.message}" if evaluation.site("budget").value is not None else "",
        "cautions": [each.message for each in cautions(evaluation) if each.name == "budget_needs_phasing"],
    }


def _options(evaluation: Evaluation) -> dict[str, object] | None:
    if not evaluation.inventory.options:
        return None
    options = OptionSet(evaluation)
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


def _uncertainty(evaluation: Evaluation) -> dict[str, object] | None:
    if not evaluation.inventory.ranges:
        return None
    from ...analysis.uncertainty import report  # numpy takes a while to load
    from ...analysis.uncertainty.simulation import simulate

    simulation = simulate(evaluation)
    return {
        "method": report.method(simulation),
        "figures": report.figures_table(simulation),
        "chart": spread_chart(simulation),
        "drivers": report.drivers_table(simulation),
        "checks": report.checks_table(simulation),
        "ranges": report.ranges_table(simulation),
        "doubts": list(report.doubts(simulation)),
    }
