"""The boundary record, the jobs and their overlaps, for the templates."""

from collections.abc import Collection

from ...calculation.evaluation import Evaluation
from ...formats.numbers import listed
from ...formats.report.blocks import Table
from ...model.fields import FIELDS, OPERATIONS
from .equations import Equations
from .tables import job_table, jobs_stating, lowered, row_table, shown

_CLIENTS = ("class", "instances", "nodes", "gpus", "readers", "writers", "queue_depth")
_READS = (
    "read_bytes",
    "read_window",
    "samples_per_second",
    "expansion",
    "hit_rate",
    "cold_hit_rate",
    "read_rate",
    "cold_read_rate",
    "read_from",
)
_OPERATIONS = ("write_rate", *(f"{operation}_rate" for operation in OPERATIONS))
_FILES = ("sample_size", "shard_size", "file_count", "batch_latency_p99")
_SIZES = (
    "parameters",
    "trainable_parameters",
    "bytes_per_parameter",
    "generation_size",
    "weights_size",
    "shard_imbalance",
    "node_shard",
)
_SAVES = (
    "checkpoint_mode",
    "staging",
    "checkpoint_interval",
    "durable_interval",
    "save_timing",
    "checkpoint_pause",
    "pause_overhead",
    "snapshot_pause",
    "drain_window",
)


def saving_jobs(evaluation: Evaluation) -> list[str]:
    return [job for job in evaluation.jobs if evaluation.row("jobs", job, "saves").number]


def boundaries(evaluation: Evaluation) -> dict[str, object]:
    stated = evaluation.inventory.singles["boundaries"]
    fields = [field for field in FIELDS["boundaries"].values() if field.traced]
    rows = [
        [field.label, field.about, str(stated[field.name].value) if field.name in stated else "Not specified"]
        for field in fields
    ]
    return {
        "table": Table(["Boundary", "Meaning", "In this plan"], rows),
        "missing": listed([lowered(field.label) for field in fields if field.name not in stated]),
    }


def jobs(evaluation: Evaluation, equations: Equations, withheld: Collection[str]) -> dict[str, object]:
    names, saving = evaluation.jobs, saving_jobs(evaluation)
    inputs = [field for field in FIELDS["site"].values() if field.traced and not field.kind.money]
    inputs.remove(FIELDS["site"]["discount_rate"])  # it is the buyer's own business, as prices are
    site = [
        [field.label, shown(reading), field.about, evaluation.status(reading) or ""]
        for field in inputs
        if (reading := evaluation.site(field.name)).provenance
    ]
    drains = any(evaluation.row("jobs", job, "checkpoint_mode").value != "sync" for job in saving)
    timing = ("checkpoint_mode", "staging", *(("snapshot_pause", "drain_window") if drains else ()))
    sizes = row_table(evaluation, "jobs", [name for name in _SIZES if name not in withheld], saving)
    return {
        "jobs": names,
        "clients": row_table(evaluation, "jobs", _CLIENTS, names),
        "has_nodes": any("nodes" in row for row in evaluation.inventory.tables["jobs"]),
        "reads": job_table(evaluation, _READS),
        "operations": job_table(evaluation, _OPERATIONS),
        "files": job_table(evaluation, _FILES),
        "sizes": sizes,
        "size_equations": equations.under(sizes, _SIZES),
        "saves": row_table(evaluation, "jobs", _SAVES, saving, keep=timing),
        "independent": _independent(evaluation),
        "risk": shown(evaluation.site("coincidence_risk")),
        "by_samples": bool(jobs_stating(evaluation, ["samples_per_second"])),
        "has_durable": bool(jobs_stating(evaluation, ["durable_interval"])),
        "site": Table(["Input", "Value", "Meaning", "Status"], site, [1]) if site else None,
    }


def _running(evaluation: Evaluation, overlap: str) -> str:
    """An overlap's jobs, with a count where not all of a job's instances run."""
    totals = {job: evaluation.row("jobs", job, "instances").number for job in evaluation.jobs}
    return ", ".join(
        job if count == totals[job] else f"{job} ({count:,.0f} of {totals[job]:,.0f})"
        for job, count in evaluation.running(overlap).items()
    )


def _independent(evaluation: Evaluation) -> str:
    """The jobs that save independently, each with how many of its saves are taken to coincide."""
    jobs = [job for job in saving_jobs(evaluation) if evaluation.row("jobs", job, "save_timing").value == "independent"]
    counts = {
        job: [shown(evaluation.row("jobs", job, name)) for name in ("concurrent_saves", "instances")] for job in jobs
    }
    return listed([f"{at_once} of {instances} for “{job}”" for job, (at_once, instances) in counts.items()])


def schedule(evaluation: Evaluation) -> dict[str, object]:
    """`overlaps` is None unless something enforces them: without that, every job overlaps with every other."""
    enforced = evaluation.site("schedule_counts").number == 1
    rows = [[name, _running(evaluation, name)] for name in evaluation.names("overlaps")]
    return {
        "overlaps": Table(["Overlap", "Jobs that may run together"], rows) if enforced else None,
        "enforced_by": evaluation.site("schedule_enforced_by").value or "",
        "declared": bool(evaluation.inventory.tables["overlaps"]),
    }
