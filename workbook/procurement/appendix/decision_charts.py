"""The decision section's charts. Each repeats a table beside it, and one with nothing to show is None."""

from typing import TYPE_CHECKING

from ...analysis.show.years import year_columns
from ...calculation.evaluation import Evaluation
from ...calculation.options import OptionSet
from ...calculation.tradeoff import Tradeoff
from ...formats.kinds import Kind
from ...formats.numbers import amount
from ...model.fields import TIERS
from ..documents.chart import Chart

if TYPE_CHECKING:
    from ...analysis.uncertainty.simulation import Simulation

_PAYMENTS = (*(f"{tier}_purchase" for tier in TIERS), "support", "rent")


def payments_chart(evaluation: Evaluation) -> Chart | None:
    columns = {each.label: values for each, values in year_columns(evaluation) if each.name in _PAYMENTS}
    if not evaluation.site("cash_phased").number:
        return None
    series = {label: [each or 0 for each in values] for label, values in columns.items() if any(values)}
    years = [f"Year {number}" for number, _ in enumerate(columns["Support"], 1)]
    return Chart("Payments by year, phased", evaluation.inventory.currency, years, series)


def options_chart(options: OptionSet) -> Chart | None:
    """A chart of each option's total cost or, where one lacks that, of the write throughput."""
    measures = {measure.name: measure for measure in options.measures()}
    for measure in (measures["cost_phased"], measures["write_required"]):
        if all(measure.values):
            unit, values = measure.kind.unit_in(options.base.inventory.currency), [v or 0 for v in measure.values]
            return Chart(measure.label, unit, list(options.evaluations), {measure.label: values})
    return None


def tradeoff_chart(tradeoff: Tradeoff) -> Chart:
    points = tradeoff.points
    labels = [amount(each.write_service, Kind.RATE) for each in points]
    if tradeoff.cheapest:
        labels[points.index(tradeoff.cheapest)] += " (cheapest)"
    series = {
        "Throughput": [each.throughput_cost or 0 for each in points],
        "Stalls": [each.stall_cost or 0 for each in points],
    }
    return Chart("Cost at each write speed", tradeoff.evaluation.inventory.currency, labels, series)


def spread_chart(simulation: "Simulation") -> Chart | None:
    """A chart of the first of these figures that the draws move: today, and at its percentiles."""
    for name in ("cost_phased", "write_required", "read_required", "shared_usable"):
        if (spread := simulation.figures.get(name)) and spread.value is not None and spread.p10 < spread.p90:
            reading, values = simulation.evaluation.site(name), [spread.value, spread.p10, spread.p50, spread.p90]
            title = f"{reading.quantity.label}, over the draws"
            return Chart(title, reading.unit, ["Today", "P10", "P50", "P90"], {reading.quantity.label: values})
    return None
