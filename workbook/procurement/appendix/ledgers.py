"""The demand and the capacity accounting, for the templates.

Suppliers get no workings of a figure that is adjusted, since those would give the calculated value away.
"""

from collections.abc import Sequence

from ...analysis.show.years import CAPACITIES, years_table
from ...calculation.evaluation import Evaluation
from ...formats.report.blocks import Table
from ...model.fields import TIERS
from ...model.ledgers.network import BURST_OF, FLOWS
from .charts import capacity_chart, demand_chart
from .equations import Equations
from .tables import job_table, jobs_stating, lowered, row_table, shown, site_table

_READS = ("read_warm", "read_cold", "restore_demand", "read_burst", "service_margin", "read_required")
_WRITES = ("write_average", "write_drain", "write_sync", "write_burst", "write_required")
_SUMMED = ("read_warm", "read_cold", "write_average", "write_burst", "metadata_rate")
_BY_JOB = {
    "Reads": ("dataset_warm", "dataset_cold", "read_tiering", "read_warm", "read_cold", "node_read"),
    "Writes": ("write_average", "write_drain", "write_sync", "write_burst", "node_write"),
}
_RATES_REQUIRED = ("read_required", "write_required", "metadata_required")
_LINE_RATES = ("payload", "nominal", "required")
_KEPT = ("retained", "retained_includes_inflight", "best", "milestones", "milestone_tier", "exports", "export_tier")
_FINAL = ("runs_per_year", "final_kept_for")
_AGES = (*(f"{tier}_until" for tier in TIERS), "run_length")


def envelopes(evaluation: Evaluation, equations: Equations, internal: bool) -> dict[str, object]:
    site, overlaps = evaluation.site, evaluation.names("overlaps")
    several = len(overlaps) > 1
    withheld = set() if internal else set(evaluation.inventory.adjusted) & set(_RATES_REQUIRED)

    def table(required: str, *names: str) -> Table | None:
        if required in withheld or not site(required).number:
            return None
        return equations.once(site_table(evaluation, [name for name in names if site(name).number], drivers=several))

    def by_job(title: str, required: str) -> dict[str, object] | None:
        return None if required in withheld else _by_job(evaluation, equations, title, _BY_JOB[title])

    backlog = ("backlog_peak", "backlog_drain_time") if internal else ("backlog_peak",)
    flows = [
        [label, *(shown(site(f"network_{flow}_{step}")) for step in _LINE_RATES)]
        for flow, label in FLOWS.items()
        if site(f"network_{flow}_required").number and (flow in BURST_OF or not withheld)
    ]
    reference = [
        [level.title(), *(shown(site(f"reference_{level}_{way}")) for way in ("read", "write"))]
        for level in ("standard", "enhanced")
    ]
    return {
        "reads": table("read_required", *_READS, "read_iops"),
        "writes": table("write_required", *_WRITES, "nearline_write", "archive_write", *backlog),
        "metadata": table("metadata_required", "metadata_rate", "metadata_required"),
        "overlap": _overlap_words(evaluation),
        "chart": None if withheld else demand_chart(evaluation),
        "by_overlap": row_table(evaluation, "overlaps", _SUMMED, overlaps) if several and not withheld else None,
        "by_job": list(filter(None, [by_job("Reads", "read_required"), by_job("Writes", "write_required")])),
        "network": Table(["Flow", *map(str.title, _LINE_RATES)], flows, [1, 2, 3]) if flows else None,
        "nominal": lowered(site("network_read_burst_nominal").quantity.words),
        "required": lowered(site("network_read_burst_required").quantity.words),
        "network_efficiency": shown(site("network_efficiency")),
        "link_margin": shown(site("link_margin")),
        "link_margin_words": lowered(site("link_margin").quantity.words),
        "reference": Table(["Level", "Reads", "Writes"], reference, [1, 2])
        if internal and site("cluster_nodes").number
        else None,
        "reference_source": site("unit_systems").quantity.words,
    }


def _overlap_words(evaluation: Evaluation) -> str:
    """What the equations mean by an overlap, in this plan."""
    if evaluation.is_limited:
        return "any mix of jobs that fits the cluster"
    return "one of the sets that the workload lists" if evaluation.site("schedule_counts").number else "all the jobs"


def _by_job(evaluation: Evaluation, equations: Equations, title: str, names: Sequence[str]) -> dict[str, object] | None:
    if not _jobs_with(evaluation, ("read_tiering", "read_remote")):  # then these repeat the dataset reads
        names = [name for name in names if name not in ("read_warm", "read_cold")]
    table = row_table(evaluation, "jobs", names, _jobs_with(evaluation, names))
    own = [name for name in names if name not in _WRITES]  # the table of writes gives the equations of the others
    return {"title": title, "table": table, "equations": equations.under(table, own)} if table else None


def _jobs_with(evaluation: Evaluation, names: Sequence[str]) -> list[str]:
    return [job for job in evaluation.jobs if any(evaluation.row("jobs", job, name).number != 0 for name in names)]


def capacity(evaluation: Evaluation, equations: Equations, internal: bool) -> dict[str, object]:
    withheld = [] if internal else [tier for tier in TIERS if f"{tier}_usable" in evaluation.inventory.adjusted]
    stored = [row for row in evaluation.names("data") if evaluation.row("data", row, "tier").value not in withheld]
    kept = [f"{tier}_checkpoints" for tier in TIERS] + ["shared_inflight"]
    places = [f"{what}_tier" for what in ("milestone", "export") if jobs_stating(evaluation, [f"{what}s"])]
    data = ("kind", "tier", "size", "annual_growth", "annual_growth_amount", "planned_size")
    return {
        "chart": None if withheld else capacity_chart(evaluation),
        "tiers": [
            {"name": tier, "table": equations.once(site_table(evaluation, _accounts(evaluation, tier, internal)))}
            for tier in TIERS
            if evaluation.site(f"{tier}_usable").number and tier not in withheld
        ],
        "data": row_table(evaluation, "data", data, stored, keep=["tier"]),
        "by_year": years_table(evaluation, CAPACITIES),
        "retention": job_table(evaluation, _KEPT, keep=places),
        "copies": job_table(evaluation, ("local_retained", "replicas_per_day", "replicate")),
        "finished": job_table(evaluation, _FINAL) if jobs_stating(evaluation, ["final_kept_for"]) else None,
        "ageing": job_table(evaluation, _AGES),
        "by_job": None if withheld else row_table(evaluation, "jobs", kept, _jobs_with(evaluation, kept)),
    }


def _accounts(evaluation: Evaluation, tier: str, internal: bool) -> list[str]:
    """A tier's figures, from what is stored to usable capacity, and on to raw if the buyer has a scheme in mind."""
    names = ["data", "checkpoints", "inflight", "live", "landing", "free_fraction", "usable"]
    if tier != "shared":
        names = [name for name in names if name not in ("inflight", "landing")]
    elif not evaluation.site("shared_landing").number:
        names.remove("landing")
    stated = evaluation.inventory.singles[tier]
    if internal and "protection" in stated:
        overheads = [name for name in ("spare_fraction", "format_overhead") if name in stated]
        names += ["protection", "protection_factor", *overheads, "raw"]
    return [f"{tier}_{name}" for name in names]
