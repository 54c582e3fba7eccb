"""The boundary record, the jobs and their overlaps, for the templates."""

from ...calculation.evaluation import Evaluation
from ...formats.numbers import listed, number
from ...formats.report.blocks import Table
from ...model.fields import FIELDS, OPERATIONS
from ..requirements.mixed import WORST_MIXES
from ..tender import suppliers_see
from .equations import Equations
from .tables import is_replayed, job_table, jobs_stating, lowered, row_table, shown

_ENVIRONMENT = (
    "cluster_nodes",
    "cluster_gpus",
    "planned_gpus",
    "client_link",
    "uplink_speed",
    "shared_fabric",
    "node_memory",
    "node_nvme",
)
_CLIENTS = ("class", "instances", "nodes", "gpus", "readers", "writers", "queue_depth")
_READS = (
    "read_bytes",
    "read_window",
    "samples_per_second",
    "expansion",
    "hit_rate",
    "cold_hit_rate",
    "read_rate",
    "gpu_read_rate",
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
    rows = [[field.label, field.about, str(stated[field.name].value)] for field in fields if field.name in stated]
    return {
        "table": Table(["Boundary", "Meaning", "In this plan"], rows) if rows else None,
        "missing": listed([lowered(field.label) for field in fields if field.name not in stated]),
    }


def jobs(evaluation: Evaluation, equations: Equations, internal: bool) -> dict[str, object]:
    names, saving = evaluation.jobs, saving_jobs(evaluation)
    drains = any(evaluation.row("jobs", job, "checkpoint_mode").value != "sync" for job in saving)
    timing = ("checkpoint_mode", "staging", *(("snapshot_pause", "drain_window") if drains else ()))
    sizes = row_table(evaluation, "jobs", [name for name in _SIZES if internal or suppliers_see("jobs", name)], saving)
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
        "site": _site(evaluation, internal),
    }


def _site(evaluation: Evaluation, internal: bool) -> Table | None:
    """The site's stated inputs, but for those that `environment` has and for money."""
    rows = [
        [field.label, shown(reading), field.about, evaluation.status(reading) or ""]
        for name, field in FIELDS["site"].items()
        if field.traced and not field.kind.money and name not in _ENVIRONMENT
        if (internal or suppliers_see("site", name)) and (reading := evaluation.site(name)).provenance
    ]
    return Table(["Input", "Value", "Meaning", "Status"], rows, [1]) if rows else None


def environment(evaluation: Evaluation) -> Table | None:
    """The table of what suppliers ask first: the buyer's own words, then the cluster."""
    stated = evaluation.inventory.singles["environment"]
    fields = [field for name, field in FIELDS["environment"].items() if name in stated and name != "notes"]
    rows = [[field.label, str(stated[field.name].value)] for field in fields]
    rows += [
        [each.quantity.label, shown(each)] for each in map(evaluation.site, _ENVIRONMENT) if each.value is not None
    ]
    if evaluation.site("planned_gpus").provenance:
        nodes = evaluation.site("planned_nodes").number
        size = f", of {number(nodes)} nodes" if nodes else ""
        rows.append(["Sized for", f"The planned cluster{size}. Every threshold and client count is for that size"])
    return Table(["Subject", "At the buyer's site"], rows) if rows else None


def _running(evaluation: Evaluation, overlap: str) -> str:
    """An overlap's jobs, with a count where not all of a job's instances run."""
    totals = {job: evaluation.row("jobs", job, "planned_instances").number for job in evaluation.jobs}
    return ", ".join(
        job if count == totals[job] else f"{job} ({count:,.0f} of {totals[job]:,.0f})"
        for job, count in evaluation.running(overlap).items()
    )


def _mixes(evaluation: Evaluation) -> Table | None:
    """Each job's instances on the planned cluster, and in the worst mix for each kind of load."""
    (overlap, *_) = evaluation.names("overlaps")
    mixes = {
        f"In the mix with {name}": evaluation.running(overlap, figure)
        for figure, total, name in WORST_MIXES.values()
        if evaluation.site(total).number
    }
    rows = [
        [job, shown(evaluation.row("jobs", job, "planned_instances"))]
        + [number(mix.get(job, 0)) for mix in mixes.values()]
        for job in evaluation.jobs
    ]
    header = ["Job", "Instances at most", *mixes]
    return Table(header, rows, range(1, len(header))) if mixes else None


def _independent(evaluation: Evaluation) -> str:
    """The jobs that save independently, each with how many of its saves are taken to coincide."""
    jobs = [job for job in saving_jobs(evaluation) if evaluation.row("jobs", job, "save_timing").value == "independent"]
    counts = {
        job: [shown(evaluation.row("jobs", job, name)) for name in ("concurrent_saves", "planned_instances")]
        for job in jobs
    }
    return listed([f"{at_once} of {instances} for “{job}”" for job, (at_once, instances) in counts.items()])


def schedule(evaluation: Evaluation, internal: bool) -> dict[str, object]:
    """Which jobs run together. `overlaps` is None unless something enforces them."""
    enforced = evaluation.site("schedule_counts").number == 1
    rows = [[name, _running(evaluation, name)] for name in evaluation.names("overlaps")]
    return {
        "overlaps": Table(["Overlap", "Jobs that may run together"], rows) if enforced else None,
        "enforced_by": (evaluation.site("schedule_enforced_by").value or "") if internal else "",
        "is_limited": evaluation.is_limited,
        "is_replayed": is_replayed(evaluation),
        "mixes": _mixes(evaluation) if evaluation.is_limited else None,
    }
