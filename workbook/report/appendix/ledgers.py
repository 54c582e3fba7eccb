"""The envelopes and the capacity accounting, for the templates."""

from ...model.fields import TIERS
from ...model.ledgers.network import FLOWS
from ...results.evaluation import Evaluation
from ..document import Table
from .tables import equations, job_table, lowered, row_table, shown, site_table

_READS = ("read_warm", "read_cold", "restore_demand", "read_burst", "service_margin", "read_required")
_WRITES = ("write_average", "write_drain", "write_sync", "write_burst", "write_required")
_SUMMED = ("read_warm", "read_cold", "write_average", "write_burst", "metadata_rate")
_LINE_RATES = ("payload", "nominal", "required")
_KEPT = ("retained", "retained_includes_inflight", "best", "milestones", "milestone_tier", "exports", "export_tier")
_AGES = (*(f"{tier}_until" for tier in TIERS), "run_length")


def envelopes(evaluation: Evaluation) -> dict[str, object]:
    site, overlaps = evaluation.site, evaluation.names("overlaps")
    several = len(overlaps) > 1

    def unless_zero(*names: str) -> list[str]:
        return [name for name in names if site(name).number != 0]

    writes = [*_WRITES, *unless_zero("nearline_write", "archive_write", "backlog_peak", "backlog_drain_time")]
    per_job = ("read_warm", "read_cold", "read_tiering", "write_average", "write_burst", "node_read", "node_write")
    by_job = row_table(evaluation, "jobs", per_job, evaluation.names("jobs"))
    flows = [[label, *(shown(site(f"network_{flow}_{step}")) for step in _LINE_RATES)] for flow, label in FLOWS.items()]
    reference = [
        [level.title(), *(shown(site(f"reference_{level}_{way}")) for way in ("read", "write"))]
        for level in ("standard", "enhanced")
    ]
    return {
        "reads": site_table(evaluation, _READS, drivers=several) if unless_zero("read_burst") else None,
        "writes": site_table(evaluation, writes, drivers=several) if unless_zero("write_burst") else None,
        "metadata": site_table(evaluation, ("metadata_rate", "metadata_required"), drivers=several)
        if site("metadata_rate").number
        else None,
        "by_overlap": row_table(evaluation, "overlaps", _SUMMED, overlaps) if several else None,
        "by_job": by_job,
        "job_equations": [
            each
            for each in equations(evaluation, "jobs", ("dataset_warm", "dataset_cold", *per_job))
            if by_job and (each["label"] in by_job.header or each["label"].startswith("Dataset"))
        ],
        "network": Table(["Flow", *map(str.title, _LINE_RATES)], flows, [1, 2, 3]),
        "nominal": lowered(site("network_read_burst_nominal").quantity.words),
        "required": lowered(site("network_read_burst_required").quantity.words),
        "network_efficiency": shown(site("network_efficiency")),
        "link_margin": shown(site("link_margin")),
        "reference": Table(["Level", "Reads", "Writes"], reference, [1, 2]) if site("cluster_nodes").number else None,
        "reference_source": site("unit_systems").quantity.words,
    }


def capacity(evaluation: Evaluation) -> dict[str, object]:
    jobs = evaluation.names("jobs")
    kept = [f"{tier}_checkpoints" for tier in TIERS]
    keeping = [job for job in jobs if any(evaluation.row("jobs", job, name).number != 0 for name in kept)]
    data = ("kind", "tier", "size", "annual_growth", "planned_size")
    return {
        "tiers": [
            {"name": tier, "table": site_table(evaluation, _accounts(evaluation, tier))}
            for tier in TIERS
            if evaluation.site(f"{tier}_usable").number != 0
        ],
        "data": row_table(evaluation, "data", data, evaluation.names("data")),
        "retention": job_table(evaluation, _KEPT),
        "ageing": job_table(evaluation, _AGES),
        "by_job": row_table(evaluation, "jobs", [*kept, "shared_inflight", "daily_growth"], keeping),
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
