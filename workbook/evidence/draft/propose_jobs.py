"""What Slurm's history, checkpoints and a model's files show, as values of an inventory."""

import math
from collections.abc import Sequence
from functools import partial

from ...errors import Problem
from ...formats.numbers import counted, number
from ...inventory.limits import MAX_ROWS
from ...inventory.records import Address, Row, Scalar, job_list, row_name
from ..clock import Clock
from ..proposal import Proposal, address_in, cited
from ..propose_timings import keep_durable_multiple
from ..trace_times import HOUR
from .checkpoints import Checkpoints
from .job_classes import Cluster, JobClass
from .model_size import ModelSize
from .sacct import COMMAND, SlurmHistory

PEAK_OF = "Peak of "  # starts the name of each drafted overlap
_FEW_FAILURES = 20
_ALSO_KEPT = ("best", "milestones", "shared_until")  # generations that the model adds to the last K


def peak_mixes(classes: Sequence[JobClass]) -> list[JobClass]:
    """The classes whose peaks become overlaps. A mix that another contains can never set a figure."""
    kept: list[JobClass] = []
    for each in sorted(classes, key=lambda each: -sum(each.mix.values())):
        if not any(all(count <= other.mix.get(job, 0) for job, count in each.mix.items()) for other in kept):
            kept.append(each)
    return [each for each in classes if each in kept]


def propose_cluster(proposal: Proposal, cluster: Cluster, overlaps: Sequence[JobClass]) -> None:
    *others, last = cluster.histories

    def measure(address: Address, value: Scalar, method: str) -> None:
        when, method = last.clock.moment(cluster.end), "; ".join([method, *map(cited, others)])
        window = last.clock.span(cluster.start, cluster.end)
        proposal.measure(address, value, last, method=method, window=window, when=when, boundary="Slurm accounting")

    for each in cluster.classes:
        job, runs = partial(Address, "jobs", each.name), counted(each.runs, "run")
        measure(job("instances"), each.instances, f"Most at once, of {runs}")
        measure(job("nodes"), each.nodes, f"The usual size, by hours, of {runs}")
        if each.gpus:
            measure(job("gpus"), each.gpus, f"The usual size, by hours, of {runs}")
        if not each.uniform:
            proposal.note(job("instances"), "its runs differ in size, so they are counted in runs of the usual size")
    for each in overlaps:
        method = f"What ran at {last.clock.moment(each.peak_at):%Y-%m-%d %H:%M:%S %Z}".strip()
        measure(Address("overlaps", PEAK_OF + each.name, "jobs"), job_list(each.mix.items()), method)

    failures, hours, address = cluster.usage.node_failures, cluster.usage.gpu_hours, Address("site", "", "gpu_mtbi")
    if failures and hours:
        method = f"{number(hours)} GPU-hours ÷ {counted(failures, 'node failure')}"
        doubt = "" if cluster.has_requeues else ", from an export that may lack requeued runs"
        measure(address, hours * HOUR / failures, method + doubt)
        message = f"{method}. Other interruptions do not count in it, so jobs are interrupted more often"
        if failures < _FEW_FAILURES:
            low, high = (number(hours / count, 3) for count in reversed(_likely_counts(failures)))
            message += f". With so few, it could be from {low} to {high} h (95% confidence)"
        proposal.note(address, message)
    elif hours:
        proposal.note(address, f"not written: {number(hours)} GPU-hours show no node failure")


def _likely_counts(seen: int) -> tuple[float, float]:
    """The exact 95% interval for the mean of a Poisson count, found by halving."""

    def mean_where(count: int, chance: float) -> float:
        """The mean at which that count or fewer has that chance."""
        low, high = 0.0, 4.0 * (seen + 1)
        for _ in range(50):
            mean = (low + high) / 2
            at_most = math.exp(-mean) * sum(mean**n / math.factorial(n) for n in range(count + 1))
            low, high = (mean, high) if at_most > chance else (low, mean)
        return mean

    return mean_where(seen - 1, 0.975), mean_where(seen, 0.025)


def cluster_warnings(cluster: Cluster) -> list[Problem]:
    file = cluster.histories[0].file
    warnings = [warning for history in cluster.histories for warning in history.warnings]
    warnings += [_without_requeues(history) for history in cluster.histories if not history.has_requeues]
    if cluster.usage.gpu_runs is None:
        message = "no job in it has GPUs in AllocTRES, so GPUs are unknown, and jobs are classed by their nodes"
        warnings.append(Problem(file, message, "Export AllocTRES; Slurm needs gres/gpu in AccountingStorageTRES"))
    return warnings


def _without_requeues(history: SlurmHistory) -> Problem:
    message = (
        "no job in it has a second run, so sacct may have run without -D. "
        "It then shows only the last run of a requeued job, and the node failures before that are lost"
    )
    return Problem(history.file, message, f"Run: {COMMAND}")


def drafts_overlaps(proposal: Proposal, mixes: Sequence[JobClass]) -> bool:
    """Whether the overlaps are the draft's to write. Those of a policy, and any that people wrote, stay."""
    inventory, address = proposal.inventory, Address("schedule", "", "enforced_by")
    if proposal.old(address) or not all(name.startswith(PEAK_OF) for name in inventory.names("overlaps")):
        proposal.note(address, "the inventory has its own schedule, so its overlaps are not changed")
        return False
    if len(mixes) > MAX_ROWS["overlaps"]:
        message = f"no overlaps are written, since {len(mixes)} mixes are more than an inventory can hold"
        proposal.note(address, message, "Make fewer classes, with --by or JOB=PATH")
        return False
    return True


def propose_checkpoints(proposal: Proposal, source: Checkpoints, job: Row) -> None:
    complete, largest = source.complete, source.largest
    end = complete[-1].ended

    def measure(name: str, value: float, method: str) -> None:
        window, when = Clock.UTC.span(min(each.began for each in complete), end), Clock.UTC.moment(end)
        address = address_in("jobs", job, name)
        proposal.measure(address, value, source, method=method, window=window, when=when, boundary="Files as stored")

    generations = counted(len(complete), "complete generation")
    measure("checkpoint_size", largest.size / 1e12, f"Largest of {generations} of {largest.framework}")
    if kept_too := [name for name in _ALSO_KEPT if name in job and job[name].value]:
        message = f"not written: the folder's {generations} may include those of {kept_too[0]}"
        proposal.note(address_in("jobs", job, "retained"), message)
    else:
        measure("retained", source.kept, "Complete generations in the folder")
    if "checkpoint_mode" in job and job["checkpoint_mode"].value == "tiered":
        message = "not written: the folder of a tiered job may hold only some of its saves"
        proposal.note(address_in("jobs", job, "checkpoint_interval"), message)
    elif source.interval:
        measure("checkpoint_interval", source.interval, "Median between generations in a row")
        keep_durable_multiple(proposal, job)
    if shards := largest.shards:
        measure("writers", len(shards), "Processes that wrote a shard")
        # With fewer shards than nodes, some nodes write nothing. No node can write more than everything.
        nodes = float(str(job["nodes"].value)) if "nodes" in job else None
        imbalance = min(max(shards) / sum(shards) * max(len(shards), nodes or 1), nodes or math.inf)
        measure("shard_imbalance", max(1, imbalance), f"Largest of {counted(len(shards), 'shard')} ÷ an even share")
    writes = job.get("write_rate")
    if writes and writes.provenance.status == "measured" and "between checkpoints" not in writes.provenance.source:
        message = f"it was measured with the checkpoints of {row_name(job)} in it, so they may now count twice"
        proposal.note(address_in("jobs", job, "write_rate"), message, "Measure it again, with timings of the saves")


def propose_model(proposal: Proposal, source: ModelSize, job: Row) -> None:
    address = address_in("jobs", job, "parameters")
    if (earlier := proposal.values.get(address)) and earlier.value == source.parameters:
        return  # a model's two files agree
    told = {"window": "The model as published", "boundary": "The model's definition", "status": "quoted"}
    proposal.measure(address, source.parameters, source, method=source.method, when=source.changed, **told)
