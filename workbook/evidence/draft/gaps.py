"""What a draft still lacks, and how to get it."""

import shlex
from typing import NamedTuple

from ...formats.numbers import listed
from ...inventory.records import Row, row_name
from ..propose_demand import saves_checkpoints
from . import checkpoints, sacct
from .propose import Draft

_PROMETHEUS = (
    "curl -G PROMETHEUS/api/v1/query_range --data-urlencode 'query=COUNTER_OF_BYTES_READ' "
    "-d start=UNIX_TIME -d end=UNIX_TIME -d step=60 > traffic.json"
)
_READS = ("read_rate", "read_bytes", "samples_per_second")
_EXAMPLES = {"checkpoint_pause": "60s", "checkpoint_interval": "30min", "retained": "3"}
_COMPANIONS = {
    "checkpoint_pause": "How long a save may stop the job. It is a policy, so decide it; or set checkpoint_mode",
    "checkpoint_interval": "The time from one save to the next",
    "retained": "How many generations are kept",
}
ENFORCED_BY = (
    "The overlaps are what happened, not a rule, so the plan is sized for every job at its peak at once. "
    "If a scheduler policy keeps them apart, name it in schedule.enforced_by: the plan is then sized for the worst "
    "overlap alone, which can lower its throughput and network figures"
)


class MissingInput(NamedTuple):
    section: str
    field: str  # empty for a whole section
    jobs: list[str]  # those that lack it
    what: str
    command: str  # which collects it, or supplies it


def gaps_of(draft: Draft) -> list[MissingInput]:
    """In the order in which to close them."""
    inventory = draft.inventory
    jobs, site = inventory.tables["jobs"], inventory.singles["site"]

    def lacking(*fields: str) -> list[str]:
        return [row_name(job) for job in jobs if job.keys().isdisjoint(fields)]

    gaps = []
    for field, what in _COMPANIONS.items():
        if names := [job for job, waiting in draft.waiting.items() if field in waiting.needs]:
            setting = shlex.quote(f"jobs.{names[0]}.{field}={_EXAMPLES[field]}")
            gaps.append(
                MissingInput("jobs", field, names, what, f"workbook draft THE_SAME_SOURCES --set {setting} -o NEW.yaml")
            )
    unsaved = [row_name(job) for job in jobs if _shows_no_saves(job, draft)]
    of_jobs = [
        MissingInput("jobs", "read_rate", lacking(*_READS), "Reads at shared storage, while the job runs", _PROMETHEUS),
        MissingInput("jobs", "checkpoint_size", unsaved, "Its checkpoints, if it saves any", checkpoints.COMMAND),
        MissingInput("jobs", "nodes", lacking("nodes"), "Its nodes, GPUs and instances", sacct.COMMAND),
    ]
    gaps += [gap for gap in of_jobs if gap.jobs]
    if not inventory.tables["data"]:
        gaps.append(
            MissingInput("data", "", [], "The size of each data set", "du -s --apparent-size --block-size=GB DIR")
        )
    if "gpu_mtbi" not in site:
        gaps.append(
            MissingInput("site", "gpu_mtbi", [], "GPU-hours for each interruption, from a long history", sacct.COMMAND)
        )
    if "cluster_nodes" not in site:
        gaps.append(MissingInput("site", "cluster_nodes", [], "The cluster's GPU nodes", "sinfo -h -p PARTITION -o %D"))
    if not inventory.tables["recovery"]:
        what = "The failures to recover from, and the time allowed for each. `workbook init` shows the fields"
        gaps.append(MissingInput("recovery", "", [], what, ""))
    return gaps


def waiting_for(needs: list[str]) -> str:
    return f"{listed(needs)} {'is' if len(needs) == 1 else 'are'} given"


def _shows_no_saves(job: Row, draft: Draft) -> bool:
    return not saves_checkpoints(job) and row_name(job) not in draft.waiting
