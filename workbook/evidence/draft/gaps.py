"""What a draft still lacks: the values that it writes as `unknown`, and how to get each."""

import shlex
from collections.abc import Collection
from typing import NamedTuple

from ...inventory.records import UNKNOWN_NUMBER, Address, Inventory, Row, Stated, row_name
from ...inventory.rules.rows import OF_CHECKPOINTS
from ..prometheus import QUERY
from ..proposal import address_in
from ..propose_demand import drains, saves_checkpoints
from . import checkpoints, disk_usage, sacct

UNKNOWN_DATA = "datasets"  # the data row of a draft that has no sizes
# The fields that give a job's reads, and its size of a save. A gap is one of the first two.
_READS = ("gpu_read_rate", "read_rate", "read_bytes", "samples_per_second")
_SIZES = ("gpu_checkpoint_size", "checkpoint_size", "parameters", "trainable_parameters")
# What a job that saves must also have: each field with an example, and what it is.
_COMPANIONS = {
    "checkpoint_interval": ("1h", "The time from one save to the next"),
    "checkpoint_pause": (
        "60s",
        "How long a save may stop the job. It is a policy, so decide it; or set checkpoint_mode",
    ),
    "retained": ("3", "How many generations are kept"),
}
_UNKNOWN = Stated(UNKNOWN_NUMBER)


class MissingInput(NamedTuple):
    section: str
    field: str  # empty for a whole section
    jobs: list[str]  # those that lack it
    what: str
    command: str  # which collects it, or supplies it


def _knows(row: Row, *fields: str) -> bool:
    return any(name in row and row[name].value != UNKNOWN_NUMBER for name in fields)


def open_gaps(inventory: Inventory, new_jobs: Collection[str]) -> dict[Address, Stated | None]:
    """`unknown` for a new job's reads and saves, for what any job's saves require, and for data without a size."""
    gaps = [address_in("data", row, "size") for row in inventory.tables["data"] if "size" not in row]
    for job in inventory.tables["jobs"]:
        is_new, lacking = row_name(job) in new_jobs, []
        for fields in (_READS, _SIZES):
            if is_new and job.keys().isdisjoint(fields):
                lacking.append(fields[0] if "gpus" in job else fields[1])
        if is_new or saves_checkpoints(job):
            lacking += [name for name in _COMPANIONS if name not in job]
        gaps += [address_in("jobs", job, name) for name in lacking]
    return dict.fromkeys(gaps, _UNKNOWN)


def closed_gaps(inventory: Inventory, removed: Collection[Address]) -> dict[Address, Stated | None]:
    """None for each `unknown` that another value has made needless. `removed` are the values that `--set` blanked."""
    closed = []
    for job in inventory.tables["jobs"]:
        needless = [name for fields in (_READS, _SIZES) if _knows(job, *fields) for name in fields[:2]]
        if drains(job):
            needless.append("checkpoint_pause")
        closed += [address_in("jobs", job, name) for name in needless if name in job and not _knows(job, name)]
        if not _knows(job, *_SIZES) and any(address_in("jobs", job, name) in removed for name in _SIZES):
            closed += [address_in("jobs", job, name) for name in job if name in OF_CHECKPOINTS]  # it saves none
    rows = inventory.tables["data"]
    for row in rows:
        if row_name(row) == UNKNOWN_DATA and len(row) == 2 and not _knows(row, "size") and len(rows) > 1:
            closed.append(address_in("data", row, "name"))
    return dict.fromkeys(closed)


def gaps_of(inventory: Inventory) -> list[MissingInput]:
    """In the order in which to close them."""
    jobs, site, data = inventory.tables["jobs"], inventory.singles["site"], inventory.tables["data"]
    saving = [job for job in jobs if saves_checkpoints(job)]
    sized = [job for job in saving if _knows(job, *_SIZES)]

    def of_jobs(rows: list[Row], field: str, what: str, command: str, *others: str) -> list[MissingInput]:
        names = [row_name(job) for job in rows if not _knows(job, field, *others)]
        return [MissingInput("jobs", field, names, what, command)] if names else []

    reads = f"{QUERY}\nor assume them: {_setting('gpu_read_rate', '0.16 GB/s')}"
    sizes = (
        f"{checkpoints.COMMAND}\nor assume them: {_setting('gpu_checkpoint_size', '14 GB')}\n"
        "for a job that saves none: --set jobs.NAME.gpu_checkpoint_size="
    )
    gaps = of_jobs(jobs, "read_rate", "Reads at shared storage, while the job runs", reads, *_READS)
    gaps += of_jobs(saving, "checkpoint_size", "Its checkpoints", sizes, *_SIZES)
    for field, (example, what) in _COMPANIONS.items():
        gaps += of_jobs([job for job in saving if field in job], field, what, _setting(field, example))
    gaps += of_jobs(jobs, "nodes", "Its nodes, GPUs and instances", sacct.COMMAND)
    what = "How long a finished run's last save is kept. Until it is stated, finished runs leave nothing"
    finishing = [job for job in sized if "runs_per_year" in job]
    gaps += of_jobs(finishing, "final_kept_for", what, _setting("final_kept_for", "30d"))
    if sized and "cluster_gpus" in site and "replay_burst_share" not in site:
        what = "A replay, once every job's saves are known. Without it, the plan is sized for all saves at once"
        gaps.append(MissingInput("site", "replay_burst_share", [], what, "workbook draft sacct.txt --into PLAN -o NEW"))
    if not data or not all(_knows(row, "size") for row in data):
        gaps.append(MissingInput("data", "", [], "The size of each data set", disk_usage.COMMAND))
    elif not any(_knows(row, "annual_growth", "annual_growth_amount") for row in data):
        what = "A second reading, four weeks later or more. Until then, the data does not grow"
        gaps.append(MissingInput("data", "annual_growth", [], what, disk_usage.COMMAND))
    if not _knows(site, "gpu_mtbi"):
        what = "GPU-hours for each interruption, from a long history"
        gaps.append(MissingInput("site", "gpu_mtbi", [], what, sacct.COMMAND))
    if not _knows(site, "cluster_nodes"):
        gaps.append(MissingInput("site", "cluster_nodes", [], "The cluster's GPU nodes", "sinfo -h -p PARTITION -o %D"))
    if not inventory.tables["recovery"]:
        what = "The failures to recover from, and the time allowed for each. `workbook init` shows the fields"
        gaps.append(MissingInput("recovery", "", [], what, ""))
    return gaps


def _setting(field: str, example: str) -> str:
    return f"--set {shlex.quote(f'jobs.*.{field}={example}')}"
