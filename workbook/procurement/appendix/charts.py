"""The appendix's charts. Each repeats a table beside it, and one with nothing to compare is None."""

from ...calculation.evaluation import Evaluation
from ...model.fields import STAGES, TIERS
from ...model.ledgers.recovery import duration_of
from ..documents.chart import Chart
from ..requirements.stages import is_suppliers

_RATES = {
    "Reads": ("read_warm", "read_cold", "read_burst", "read_required"),
    "Writes": ("write_average", "write_burst", "write_required"),
}


def demand_chart(evaluation: Evaluation) -> Chart | None:
    bars = [(way, each) for way, names in _RATES.items() for each in map(evaluation.site, names) if each.number]
    series = {way: [each.number or 0 if way == own else 0 for own, each in bars] for way, _ in bars}
    labels = [each.quantity.label for _, each in bars]
    return Chart("Demand on the shared storage", "GB/s", labels, series) if bars else None


def capacity_chart(evaluation: Evaluation) -> Chart | None:
    tiers = [tier for tier in TIERS if evaluation.site(f"{tier}_usable").number]
    data, live, usable = (
        [evaluation.site(f"{tier}_{name}").number or 0 for tier in tiers] for name in ("data", "live", "usable")
    )
    series = {
        "Data": data,
        "Checkpoints": [more - less for more, less in zip(live, data, strict=True)],
        "Kept free": [more - less for more, less in zip(usable, live, strict=True)],
    }
    return Chart("Usable capacity", "TB", [tier.title() for tier in tiers], series) if tiers else None


def timeline_chart(evaluation: Evaluation, scenario: str) -> Chart | None:
    def seconds(name: str) -> float:
        return evaluation.row("recovery", scenario, name).number or 0

    stages = [stage for stage in STAGES if seconds(duration_of(stage))]
    if len(stages) < 2 or not seconds("recovery_time"):
        return None
    theirs = [stage for stage in stages if is_suppliers(evaluation, scenario, stage)]
    series = {
        "": [seconds(f"{stage}_start") for stage in stages],
        "Buyer": [0 if stage in theirs else seconds(duration_of(stage)) for stage in stages],
        "Supplier": [seconds(duration_of(stage)) if stage in theirs else 0 for stage in stages],
    }
    labels = [f"{STAGES[stage]} (supplier)" if stage in theirs else STAGES[stage] for stage in stages]
    return Chart("From the failure to a validated step", "s", labels, series)
