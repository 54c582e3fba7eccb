"""What Slurm's history shows, as values of an inventory."""

import math
from functools import partial

from ...errors import Problem
from ...formats.numbers import counted, number, percent, some
from ...inventory.records import Address, row_name
from ..proposal import Proposal, cited
from ..propose_demand import number_in
from ..trace_times import HOUR
from .job_classes import Cluster
from .sacct import COMMAND, SHARDS_PER_GPU, SlurmHistory

_BOUNDARY = "Slurm accounting"
_CLUSTER_GPUS = Address("site", "", "cluster_gpus")
_FEW_FAILURES = 20
_DAY = 24 * HOUR
_FEWEST_DAYS = 7  # of a history that shows how many runs a year has
_SERVING = r"(?i)(?<![a-z])(serv(?:e|er|ing)|infer|vllm|sglang|tgi|triton|ollama|jupyter|notebook|interactive)"


def measure_from(
    proposal: Proposal, cluster: Cluster, address: Address, value: float, method: str, status: str = "measured"
) -> None:
    *others, last = cluster.histories
    when, window = last.clock.moment(cluster.end), last.clock.span(cluster.start, cluster.end)
    method = "; ".join([method, *map(cited, others)])
    proposal.measure(address, value, last, method=method, window=window, when=when, boundary=_BOUNDARY, status=status)


def propose_cluster(proposal: Proposal, cluster: Cluster) -> None:
    def measure(address: Address, value: float, *, sharded: bool = False) -> None:
        if sharded:
            measure_from(proposal, cluster, address, value, f"With {SHARDS_PER_GPU} shards to a GPU", "assumed")
        else:
            measure_from(proposal, cluster, address, value, "Job records")

    # An export has the jobs that ended in its period. Some began long before.
    days = (cluster.end - cluster.runs["end"].min()) / _DAY
    for each in cluster.classes:
        job = partial(Address, "jobs", each.name)
        measure(job("instances"), each.instances, sharded=each.sharded)
        measure(job("nodes"), each.nodes)
        if each.gpus:
            measure(job("gpus"), each.gpus)
        if days >= _FEWEST_DAYS:
            measure(job("runs_per_year"), float(f"{each.jobs * 365 / days:.3g}"), sharded=each.sharded)
        else:
            proposal.unknown(job("runs_per_year"), f"the history covers under {_FEWEST_DAYS} days", noted=False)
        if not each.uniform:
            proposal.note(job("instances"), "its runs differ in size, so they are counted in runs of the usual size")

    peak = cluster.usage.peak_gpus
    if peak and _sets_cluster_size(proposal, cluster, peak):
        measure(_CLUSTER_GPUS, peak, sharded=any(each.sharded for each in cluster.classes))
    _propose_failures(proposal, cluster)


def _sets_cluster_size(proposal: Proposal, cluster: Cluster, peak: int) -> bool:
    """The cluster's size limits every figure, so it is never lowered for a history that may show only a part of it."""
    old = proposal.old(_CLUSTER_GPUS)
    stated = number_in(old)
    if stated and stated < peak:
        return True
    classes = {each.name for each in cluster.classes}
    jobs = [row_name(job) for job in proposal.inventory.tables["jobs"] if number_in(job.get("gpus"))]
    if others := [name for name in jobs if name not in classes]:
        message = f"not written: the history shows {peak:,} GPUs at once, but lacks {some(others, 3)}"
        proposal.note(_CLUSTER_GPUS, message, "If they share one cluster, state its GPUs")
        return False
    if old and stated and old.provenance.boundary != _BOUNDARY:
        proposal.note(_CLUSTER_GPUS, f"not changed: the history shows at most {peak:,} GPUs at once")
        return False
    return True


def _propose_failures(proposal: Proposal, cluster: Cluster) -> None:
    failures, hours, address = cluster.usage.node_failures, cluster.usage.gpu_hours, Address("site", "", "gpu_mtbi")
    if not hours:
        return
    if not failures:
        proposal.unknown(address, f"{number(hours)} GPU-hours show no node failure")
        return
    method, each = f"{number(hours)} GPU-hours ÷ {counted(failures, 'node failure')}", float(f"{hours / failures:.3g}")
    if not cluster.has_requeues:
        proposal.unknown(address, f"the export may lack requeued runs; if it had -D, it shows {number(each)} h")
        return
    measure_from(proposal, cluster, address, each * HOUR, method)
    message = f"{method}. Other interruptions do not count in it, so jobs are interrupted more often"
    if failures < _FEW_FAILURES:
        low, high = (number(hours / count, 3) for count in reversed(_likely_counts(failures)))
        message += f". With so few, it could be from {low} to {high} h (95% confidence)"
    proposal.note(address, message)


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


def serving_advice(cluster: Cluster) -> Problem | None:
    """Serving and notebooks neither read nor save as training does, so they should not share its classes."""
    runs = cluster.runs
    for column in ("partition", "account", "name"):
        hours = runs.groupby(column)["hours"].sum()
        words = hours.index.astype(str).str.extract(_SERVING, expand=False)
        share = hours[words.notna()].sum() / hours.sum()
        if 0.01 <= share < 0.99:
            examples = ", ".join(words.dropna().str.lower().unique()[:3])
            message = f"by their {column} ({examples}), {percent(share)} of the GPU-hours are serving or notebooks"
            return Problem(cluster.histories[0].file, message, f"To keep them apart from training, give --by {column}")
    return None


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
