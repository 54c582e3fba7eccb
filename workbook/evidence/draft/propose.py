"""A draft: which job each source is of, the values that they give, and those that must wait for a companion."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ...errors import Problem, WorkbookError
from ...formats.numbers import some
from ...inventory.read import read_inventory
from ...inventory.records import Address, Inventory, Provenance, Row, Scalar, Stated
from ...inventory.rules import check_inventory
from ...inventory.settings import parse_setting, with_values
from ...model.fields import CHECKPOINT_SIGNS
from ..options import EvidenceContext
from ..proposal import Proposal
from ..source import Source
from ..timings import SAVES
from ..update import propose_traces
from .checkpoints import Checkpoints
from .job_classes import Cluster, JobClass, cluster_of
from .model_size import CONFIG, INDEX, ModelSize
from .propose_jobs import (
    PEAK_OF,
    cluster_warnings,
    drafts_overlaps,
    peak_mixes,
    propose_checkpoints,
    propose_cluster,
    propose_model,
)
from .sacct import SlurmHistory
from .sources import DraftSource

_OWNER = "workbook draft"  # until --owner names who answers for the values
_NOT_RECORDED = "not recorded"  # a placeholder, so a value that has it does not count as measured
_OF_A_SAVE = (*CHECKPOINT_SIGNS, "retained", "shard_imbalance")


class Waiting(NamedTuple):
    """A job's values that an inventory cannot hold until it has these other fields."""

    values: dict[Address, Stated]
    needs: list[str]


@dataclass(frozen=True)
class Draft:
    sources: Sequence[DraftSource]
    original: Inventory  # empty without --into
    proposal: Proposal  # its inventory has the new rows, with only their names
    cluster: Cluster | None
    overlaps: list[JobClass]  # the classes whose peaks are written
    waiting: dict[str, Waiting]  # by job
    warnings: list[Problem]

    @property
    def inventory(self) -> Inventory:
        return with_values(self.proposal.inventory, self.proposal.values)


def make_draft(
    sources: Sequence[DraftSource], context: EvidenceContext, *, by: str, settings: Sequence[str], into: Path | None
) -> Draft:
    original = read_inventory(into) if into else Inventory()
    context = replace(context, owner=context.owner or _OWNER, boundary=context.boundary or _NOT_RECORDED)
    proposal, jobs = Proposal(original, context), _Jobs(original.names("jobs"))
    histories = [source for source in sources if isinstance(source, SlurmHistory)]
    cluster = _respelled(cluster_of(histories, by), jobs) if histories else None
    sources = _tied(sources, jobs, proposal.notes)
    mixes = peak_mixes(cluster.classes) if cluster else []
    overlaps = mixes if mixes and drafts_overlaps(proposal, mixes) else []
    added = [name for name in jobs.values() if not proposal.row("jobs", name)]
    if into and added:
        mend = "If one is a job that it has under another name, remove one of the two, or give JOB=PATH"
        proposal.notes.append(Problem(str(into), f"these jobs are added: {some(added)}", mend))
    tables = {**original.tables, "jobs": [*original.tables["jobs"], *map(_row, added)]}
    if overlaps:
        tables["overlaps"] = [_row(PEAK_OF + each.name) for each in overlaps]
    proposal = replace(proposal, inventory=replace(original, tables=tables))

    stated = dict(
        _stated(proposal, *each) for setting in settings for each in parse_setting(proposal.inventory, setting).items()
    )
    if cluster:
        propose_cluster(proposal, cluster, overlaps)
    rows = _so_far(proposal, stated)
    for source in sources:
        if isinstance(source, Checkpoints):
            propose_checkpoints(proposal, source, rows.row("jobs", source.job) or {})
        elif isinstance(source, ModelSize):
            propose_model(proposal, source, rows.row("jobs", source.job) or {})
    # Traffic depends on a job's nodes and instances, and on whether it saves checkpoints.
    propose_traces(_so_far(proposal, stated), [source for source in sources if isinstance(source, Source)])
    proposal.values.update(stated)
    if proposal.problems:
        raise WorkbookError(dict.fromkeys(proposal.problems))
    waiting = _hold_back(proposal)
    return Draft(sources, original, proposal, cluster, overlaps, waiting, _warnings(cluster, sources))


class _Jobs(dict[str, str]):
    """The names of the jobs. Letter case makes no difference, and the first spelling stands."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__({name.casefold(): name for name in names})

    def add(self, name: str) -> str:
        return self.setdefault(name.casefold(), name)


def _row(name: str) -> Row:
    return {"name": Stated(name)}


def _respelled(cluster: Cluster, jobs: _Jobs) -> Cluster:
    named = [each._replace(name=jobs.add(each.name)) for each in cluster.classes]
    classes = [each._replace(mix={jobs.add(job): count for job, count in each.mix.items()}) for each in named]
    return cluster._replace(classes=classes)


def _tied(sources: Sequence[DraftSource], jobs: _Jobs, notes: list[Problem]) -> list[DraftSource]:
    """The sources, each with its job. One that names none is of the only job there is, or else a job of its own."""
    known = list(jobs.values())
    for source in sources:
        for name in _jobs_named(source):
            if known and name.casefold() not in jobs:
                message = f"there was no job {name}, so it is added"
                notes.append(Problem(source.file, message, f"If it is one of {some(known)}, give it as JOB=PATH"))
            jobs.add(name)
    untied = [source for source in sources if isinstance(source, Checkpoints | ModelSize) and not source.job]
    only = ""
    if untied and len(jobs) <= 1 and len({type(source) for source in untied}) == len(untied):
        only = next(iter(jobs.values()), _own_name(untied[0]))

    def with_job(source: DraftSource) -> DraftSource:
        if not isinstance(source, Checkpoints | ModelSize) or source.job:
            return source
        name = only or _own_name(source)
        message = f"it is taken to be of {'the' if name.casefold() in jobs else 'a new'} job {name}"
        notes.append(Problem(source.file, message, "To say otherwise, give it as JOB=PATH"))
        return replace(source, job=jobs.add(name))

    return list(map(with_job, sources))


def _jobs_named(source: DraftSource) -> list[str]:
    if isinstance(source, Source):
        saves = [each.name for each in source.events if each.operation in SAVES]
        return list(dict.fromkeys([*(demand.job for demand in source.demands), *saves]))
    return [source.job] if source.job else []


def _own_name(source: Checkpoints | ModelSize) -> str:
    path = Path(os.path.abspath(source.file))
    return (path.parent.name if path.name in (CONFIG, INDEX) else path.name if path.is_dir() else path.stem) or "job"


def _so_far(proposal: Proposal, stated: dict[Address, Stated | None]) -> Proposal:
    """The same proposal, seeing the inventory with what has been proposed or set."""
    return replace(proposal, inventory=with_values(proposal.inventory, proposal.values | stated))


def _stated(proposal: Proposal, address: Address, value: Scalar | None) -> tuple[Address, Stated | None]:
    if value is None or not address.field.traced:
        return address, None if value is None else Stated(value)
    owner, collected = proposal.context.owner, proposal.context.collected or date.today()
    return address, Stated(value, Provenance("assumed", owner, collected, _NOT_RECORDED, _NOT_RECORDED, "--set"))


def _hold_back(proposal: Proposal) -> dict[str, Waiting]:
    """Take out the checkpoint values of each job that lacks a field which they require."""
    needs = defaultdict(list)
    for violation in check_inventory(with_values(proposal.inventory, proposal.values)):
        if violation.code == "required" and violation.address.section == "jobs" and violation.address.row:
            needs[violation.address.row].append(violation.address.name)
    waiting = {}
    for job, names in needs.items():
        addresses = [at for at in proposal.values if at[:2] == ("jobs", job) and at.name in _OF_A_SAVE]
        waiting[job] = Waiting({at: value for at in addresses if (value := proposal.values.pop(at))}, names)
    return waiting


def _warnings(cluster: Cluster | None, sources: Sequence[DraftSource]) -> list[Problem]:
    traces = [reading for source in sources if isinstance(source, Source) for reading in source.readings]
    of_traces = [Problem(r.file, f"{r.name}, {r.operation}: {warning}") for r in traces for warning in r.warnings]
    return [*(cluster_warnings(cluster) if cluster else ()), *of_traces]
