"""A draft: which job each source is of, and the values that the sources, `--set` and the gaps give."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from ...errors import Problem, WorkbookError
from ...formats.numbers import some
from ...inventory.read import read_inventory
from ...inventory.records import Address, Inventory, Provenance, Stated
from ...inventory.rules import check_inventory
from ...inventory.settings import parse_setting, with_values
from ..options import EvidenceContext
from ..proposal import Proposal
from ..source import Source
from ..timings import SAVES
from ..update import propose_traces
from .checkpoints import Checkpoints
from .disk_usage import DiskUsage
from .gaps import UNKNOWN_DATA, closed_gaps, open_gaps
from .job_classes import Cluster, cluster_of
from .model_size import CONFIG, INDEX, ModelSize
from .propose_cluster import cluster_warnings, propose_cluster, serving_advice
from .propose_data import propose_data, readings_by_row
from .propose_jobs import propose_checkpoints, propose_model, refuse_unlike_runs
from .propose_replay import Replay, propose_replay
from .sacct import SlurmHistory
from .sources import DraftSource

_OWNER = "workbook draft"  # until --owner names who answers for the values
_NOT_RECORDED = "not recorded"  # a placeholder, so a value that has it does not count as measured

_Values = dict[Address, Stated | None]


@dataclass(frozen=True)
class Draft:
    sources: Sequence[DraftSource]
    original: Inventory  # empty without --into
    proposal: Proposal  # its inventory has the new rows, with only their names
    cluster: Cluster | None
    replay: Replay | None
    warnings: list[Problem]

    @property
    def inventory(self) -> Inventory:
        return with_values(self.proposal.inventory, self.proposal.values)


def make_draft(
    sources: Sequence[DraftSource],
    context: EvidenceContext,
    *,
    by: str,
    settings: Sequence[str],
    into: Path | None,
    tell: Callable[[str], None],
) -> Draft:
    """`tell` takes what is being done, for a display of progress."""
    original = read_inventory(into) if into else Inventory()
    context = replace(context, owner=context.owner or _OWNER, boundary=context.boundary or _NOT_RECORDED)
    proposal, jobs = Proposal(original, context), _Jobs(original.names("jobs"))
    histories = [source for source in sources if isinstance(source, SlurmHistory)]
    cluster = _respelled(cluster_of(histories, by), jobs) if histories else None
    sources = _tied(sources, jobs, proposal.notes)
    data = readings_by_row([source for source in sources if isinstance(source, DiskUsage)], proposal)
    added = [name for name in jobs.values() if not proposal.row("jobs", name)]
    if into and added:
        mend = "If one is a job that it has under another name, remove one of the two, or give JOB=PATH"
        proposal.notes.append(Problem(str(into), f"these jobs are added: {some(added)}", mend))
    proposal = _with_rows(proposal, "jobs", added)
    proposal = _with_rows(proposal, "data", list(data) if data or into else [UNKNOWN_DATA])

    if cluster:
        propose_cluster(proposal, cluster)
        if by == "gpus" and (advice := serving_advice(cluster)):
            proposal.notes.append(advice)
    propose_data(proposal, data)
    named, for_every_row = _settings(proposal, settings, added, sources)
    _propose_saves(_so_far(proposal, for_every_row | named), sources)
    for_every_row = _unless_measured(proposal, for_every_row)
    # Traffic depends on a job's nodes and instances, and on whether it saves checkpoints.
    propose_traces(_so_far(proposal, for_every_row | named), [each for each in sources if isinstance(each, Source)])
    proposal.values.update(_unless_measured(proposal, for_every_row) | named)
    if proposal.problems:
        raise WorkbookError(dict.fromkeys(proposal.problems))

    removed = {address for address, value in named.items() if value is None}
    proposal.values.update(open_gaps(_so_far(proposal).inventory, added))
    proposal.values.update(closed_gaps(_so_far(proposal).inventory, removed))
    for address in [at for at, value in proposal.values.items() if value is None and not proposal.old(at)]:
        del proposal.values[address]
    whole, replay = _so_far(proposal), None
    if cluster and not any(each.severity == "error" for each in check_inventory(whole.inventory)):
        replay = propose_replay(whole, cluster, tell)
    return Draft(sources, original, proposal, cluster, replay, _warnings(cluster, sources))


def _with_rows(proposal: Proposal, section: str, names: Iterable[str]) -> Proposal:
    inventory = proposal.inventory
    new = [{"name": Stated(name)} for name in names if not proposal.row(section, name)]
    tables = {**inventory.tables, section: [*inventory.tables[section], *new]}
    return replace(proposal, inventory=replace(inventory, tables=tables))


def _so_far(proposal: Proposal, stated: _Values | None = None) -> Proposal:
    """The same proposal, seeing the inventory with what has been proposed or set."""
    return replace(proposal, inventory=with_values(proposal.inventory, proposal.values | (stated or {})))


def _settings(
    proposal: Proposal, settings: Sequence[str], added: list[str], sources: Sequence[DraftSource]
) -> tuple[_Values, _Values]:
    """The values of `--set`: those for a named row, and those for `*`, which reaches the gaps too."""
    inventory = _so_far(proposal).inventory
    saving = [source.job for source in sources if isinstance(source, Checkpoints | ModelSize)]
    inventory = with_values(inventory, open_gaps(inventory, [*added, *saving]))
    owner, collected = proposal.context.owner, proposal.context.collected or date.today()
    assumed = Provenance("assumed", owner, collected, _NOT_RECORDED, _NOT_RECORDED, "--set")
    named: _Values = {}
    for_every_row: _Values = {}
    for setting in settings:
        values = for_every_row if ".*." in setting.partition("=")[0] else named
        for address, value in parse_setting(inventory, setting).items():
            provenance = assumed if address.field.traced else Provenance()
            values[address] = None if value is None else Stated(value, provenance)
        inventory = with_values(inventory, for_every_row | named)
    return named, for_every_row


def _unless_measured(proposal: Proposal, values: _Values) -> _Values:
    """A value for `*` is a guess for the rows that have nothing better."""
    kept = {}
    for address, value in values.items():
        present = proposal.values.get(address, proposal.old(address))
        if present and present.provenance.status == "measured":
            proposal.note(address, "it is measured, so --set with * leaves it", "To replace it, name the row")
        else:
            kept[address] = value
    return kept


def _propose_saves(proposal: Proposal, sources: Sequence[DraftSource]) -> None:
    folders = [source for source in sources if isinstance(source, Checkpoints)]
    for source in folders:
        job = proposal.row("jobs", source.job) or {}
        kinds = [each for each in folders if (each.file, each.job) == (source.file, source.job)]
        if len(kinds) > 1:
            refuse_unlike_runs(proposal, kinds, job)
        else:
            propose_checkpoints(proposal, source, job)
    for model in (source for source in sources if isinstance(source, ModelSize)):
        propose_model(proposal, model, proposal.row("jobs", model.job) or {})


class _Jobs(dict[str, str]):
    """The names of the jobs. Letter case makes no difference, and the first spelling stands."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__({name.casefold(): name for name in names})

    def add(self, name: str) -> str:
        return self.setdefault(name.casefold(), name)


def _respelled(cluster: Cluster, jobs: _Jobs) -> Cluster:
    return cluster._replace(classes=[each._replace(name=jobs.add(each.name)) for each in cluster.classes])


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
    return [] if isinstance(source, DiskUsage) or not source.job else [source.job]


def _own_name(source: Checkpoints | ModelSize) -> str:
    path = Path(os.path.abspath(source.file))
    if isinstance(source, Checkpoints) and source.kinds > 1:
        return source.runs[0].folder or path.stem
    if path.name in (CONFIG, INDEX):
        path = path.parent
    return (path.name if path.is_dir() else path.stem) or "job"


def _warnings(cluster: Cluster | None, sources: Sequence[DraftSource]) -> list[Problem]:
    traces = [reading for source in sources if isinstance(source, Source) for reading in source.readings]
    of_traces = [Problem(r.file, f"{r.name}, {r.operation}: {warning}") for r in traces for warning in r.warnings]
    return [*(cluster_warnings(cluster) if cluster else ()), *of_traces]
