"""The envelopes and the capacity accounting, for the templates."""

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
_LINE_RATES = ("payload", "nominal", "required")
_KEPT = ("retained", "retained_includes_inflight", "best", "milestones", "milestone_tier", "exports", "export_tier")
_AGES = (*(f"{tier}_until" for tier in TIERS), "run_length")


def envelopes(evaluation: Evaluation, equations: Equations) -> dict[str, object]:
    site, overlaps = evaluation.site, evaluation.names("overlaps")
    several = len(overlaps) > 1

    def table(*names: str) -> Table:
        return equations.once(site_table(evaluation, names, drivers=several))

    def unless_zero(*names: str) -> list[str]:
        return [name for name in names if site(name).number != 0]

    reads = [*_READS, *unless_zero("read_iops")]
    writes = [*_WRITES, *unless_zero("nearline_write", "archive_write", "backlog_peak", "backlog_drain_time")]
    flows = [[label, *(shown(site(f"network_{flow}_{step}")) for step in _LINE_RATES)] for flow, label in FLOWS.items()]
    for row, flow in zip(flows, FLOWS, strict=True):
        row[0] += ", as adjusted" * (BURST_OF.get(flow) in evaluation.inventory.adjusted)
    reference = [
        [level.title(), *(shown(site(f"reference_{level}_{way}")) for way in ("read", "write"))]
        for level in ("standard", "enhanced")
    ]
    return {
        "reads": table(*reads) if unless_zero("read_required") else None,
        "writes": table(*writes) if unless_zero("write_required") else None,
        "metadata": table("metadata_rate", "metadata_required") if site("metadata_required").number else None,
        "chart": demand_chart(evaluation),
        "by_overlap": row_table(evaluation, "overlaps", _SUMMED, overlaps) if several else None,
        "by_job": [part for title, names in _BY_JOB.items() if (part := _by_job(evaluation, equations, title, names))],
        "network": Table(["Flow", *map(str.title, _LINE_RATES)], flows, [1, 2, 3]),
        "nominal": lowered(site("network_read_burst_nominal").quantity.words),
        "required": lowered(site("network_read_burst_required").quantity.words),
        "network_efficiency": shown(site("network_efficiency")),
        "link_margin": shown(site("link_margin")),
        "link_margin_words": lowered(site("link_margin").quantity.words),
        "reference": Table(["Level", "Reads", "Writes"], reference, [1, 2]) if site("cluster_nodes").number else None,
        "reference_source": site("unit_systems").quantity.words,
    }


def _by_job(evaluation: Evaluation, equations: Equations, title: str, names: Sequence[str]) -> dict[str, object] | None:
    if not _jobs_with(evaluation, ("read_tiering", "read_remote")):  # then these repeat the dataset reads
        names = [name for name in names if name not in ("read_warm", "read_cold")]
    table = row_table(evaluation, "jobs", names, _jobs_with(evaluation, names))
    own = [name for name in names if name not in _WRITES]  # the write envelopes give the equations of the others
    return {"title": title, "table": table, "equations": equations.under(table, own)} if table else None


def _jobs_with(evaluation: Evaluation, names: Sequence[str]) -> list[str]:
    return [job for job in evaluation.jobs if any(evaluation.row("jobs", job, name).number != 0 for name in names)]


def capacity(evaluation: Evaluation, equations: Equations) -> dict[str, object]:
    kept = [f"{tier}_checkpoints" for tier in TIERS] + ["shared_inflight"]
    places = [f"{what}_tier" for what in ("milestone", "export") if jobs_stating(evaluation, [f"{what}s"])]
    data = ("kind", "tier", "size", "annual_growth", "annual_growth_amount", "planned_size")
    return {
        "chart": capacity_chart(evaluation),
        "tiers": [
            {"name": tier, "table": equations.once(site_table(evaluation, _accounts(evaluation, tier)))}
            for tier in TIERS
            if evaluation.site(f"{tier}_usable").number != 0
        ],
        "data": row_table(evaluation, "data", data, evaluation.names("data"), keep=["tier"]),
        "by_year": years_table(evaluation, CAPACITIES),
        "retention": job_table(evaluation, _KEPT, keep=places),
        "copies": job_table(evaluation, ("local_retained", "replicas_per_day", "replicate")),
        "ageing": job_table(evaluation, _AGES),
        "by_job": row_table(evaluation, "jobs", kept, _jobs_with(evaluation, kept)),
    }


def _accounts(evaluation: Evaluation, tier: str) -> list[str]:
    """From what is stored to usable capacity; and on to raw, if the buyer has a protection scheme in mind."""
    names = ["data", "checkpoints", "inflight", "live", "landing", "free_fraction", "usable"]
    if tier != "shared":
        names = [name for name in names if name not in ("inflight", "landing")]
    stated = evaluation.inventory.singles[tier]
    if "protection" in stated:
        overheads = [name for name in ("spare_fraction", "format_overhead") if name in stated]
        names += ["protection", "protection_factor", *overheads, "raw"]
    return [f"{tier}_{name}" for name in names]
