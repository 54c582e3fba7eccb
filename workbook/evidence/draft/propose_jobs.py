"""What checkpoints and a model's files show, as values of a job."""

import numpy as np

from ...formats.numbers import byte_size, counted
from ...inventory.records import Row, row_name
from ..clock import Clock
from ..proposal import Proposal, address_in
from ..propose_demand import number_in
from ..propose_timings import keep_durable_multiple
from .checkpoints import Checkpoints
from .model_size import ModelSize

_ALSO_KEPT = ("best", "milestones", "shared_until")  # generations that the model adds to the last K
_EVEN = 1.05  # shards that differ by less are even on any nodes


def propose_checkpoints(proposal: Proposal, source: Checkpoints, job: Row) -> None:
    complete, largest = source.complete, source.largest
    start, end = min(each.began for each in complete), max(each.ended for each in complete)
    generations = counted(len(complete), "complete generation")

    def measure(name: str, value: float) -> None:
        told = {"method": generations, "window": Clock.UTC.span(start, end), "boundary": "Files as stored"}
        proposal.measure(address_in("jobs", job, name), value, source, when=Clock.UTC.moment(end), **told)

    measure("checkpoint_size", float(f"{largest.size / 1e12:.4g}"))
    if kept_too := [name for name in _ALSO_KEPT if name in job and job[name].value]:
        message = f"not written: the folder's {generations} may include those of {kept_too[0]}"
        proposal.note(address_in("jobs", job, "retained"), message)
    else:
        measure("retained", max(len(run.complete) for run in source.runs))
    seconds, doubt = source.interval
    if "checkpoint_mode" in job and job["checkpoint_mode"].value == "tiered":
        seconds, doubt = None, "the folder of a tiered job may hold only some of its saves"
    if seconds:
        measure("checkpoint_interval", round(seconds / 60) * 60 if seconds > 1200 else round(seconds, 1))
        keep_durable_multiple(proposal, job)
    else:
        proposal.unknown(address_in("jobs", job, "checkpoint_interval"), doubt)
    if shards := largest.shards:
        measure("writers", len(shards))
        nodes = int(number_in(job.get("nodes")) or 0)
        imbalance = _imbalance(shards, nodes or len(shards))
        if nodes or imbalance < _EVEN:
            measure("shard_imbalance", round(imbalance, 2))
        else:
            doubt = "its processes write unlike amounts, and the job's nodes are not stated"
            proposal.unknown(address_in("jobs", job, "shard_imbalance"), doubt)
    writes = job.get("write_rate")
    if writes and writes.provenance.status == "measured" and "between checkpoints" not in writes.provenance.source:
        message = f"it was measured with the checkpoints of {row_name(job)} in it, so they may now count twice"
        proposal.note(address_in("jobs", job, "write_rate"), message, "Measure it again, with timings of the saves")


def _imbalance(shards: list[float], nodes: int) -> float:
    """The largest node's bytes ÷ an even share, among the nodes that write. Ranks fill the nodes in order."""
    of_nodes = [float(own.sum()) for own in np.array_split(np.array(shards), min(nodes, len(shards)))]
    return max(1, max(of_nodes) * len(of_nodes) / sum(of_nodes))


def refuse_unlike_runs(proposal: Proposal, kinds: list[Checkpoints], job: Row) -> None:
    """One job has one size and one interval, so runs of several kinds settle neither."""
    sizes = " and ".join(byte_size(each.largest.size) for each in kinds[:2])
    doubt = f"its source holds {len(kinds)} kinds of run, such as of {sizes}: give one run's folder as JOB=PATH"
    proposal.unknown(address_in("jobs", job, "checkpoint_size"), doubt)


def propose_model(proposal: Proposal, source: ModelSize, job: Row) -> None:
    address = address_in("jobs", job, "parameters")
    if (earlier := proposal.values.get(address)) and earlier.value == source.parameters:
        return  # a model's two files agree
    told = {"window": "The model as published", "boundary": "The model's definition", "status": "quoted"}
    proposal.measure(address, source.parameters, source, method=source.method, when=source.changed, **told)
