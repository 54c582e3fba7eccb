"""The replay of Slurm's history with the saves of an inventory, as two factors of the site that keep what-ifs live."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...calculation.evaluation import Evaluation
from ...formats.numbers import counted
from ...inventory.records import Address, Inventory, Stated
from ...inventory.settings import with_values
from ..proposal import Proposal
from ..trace_times import HOUR
from .job_classes import Cluster, held_spans
from .propose_cluster import measure_from
from .replay import SavingRuns, gpu_seconds_lost, write_demand

PERCENTILES = (50, 95, 99, 99.9)
_RATES_TRIED = (0.5, 0.75, 1, 1.5, 2)  # × the rate required
_SHARE, _MULTIPLE = (Address("site", "", name) for name in ("replay_burst_share", "replay_average_multiple"))


class AtWriteRate(NamedTuple):
    rate: float  # GB/s for saves
    gpu_hours_lost: float  # beyond the permitted pauses
    share_lost: float  # of all GPU time
    pause_if_all_save: float  # seconds


class Replay(NamedTuple):
    """Rates are in GB/s, of saves alone, and for the cluster as it was."""

    saves: int
    peak: float
    percentiles: dict[float, float]
    risk: float  # the share of saves that may meet more than is required
    largest_save: float
    other_jobs: float  # the saves of jobs that are not in the history, which always count
    required: float
    together: float  # if everything saved at once
    at_rates: list[AtWriteRate]


class _Saving(NamedTuple):
    """How one instance of a job saves."""

    interval: float
    window: float
    rate: float
    slack: float


def propose_replay(proposal: Proposal, cluster: Cluster, tell: Callable[[str], None]) -> Replay | None:
    """None unless every job's saves are known, and some run made one. `tell` takes what is being done."""
    plan = Evaluation(_as_it_ran(proposal.inventory, cluster))
    together, long_run, backlog, largest = (
        _highest(plan, name) for name in ("saves_together", "saves_long_run", "backlog_peak", "largest_save")
    )
    risk = plan.site("coincidence_risk").number
    if not (together and long_run and backlog and largest and risk):
        return None
    savings = {job: _saving_of(plan, job) for job in plan.jobs}
    runs = _saving_runs(cluster, savings)
    if not runs.saves.any():
        proposal.note(_SHARE, "not written: no run in the history lasts long enough to save")
        return None

    demand = write_demand(runs, lambda done: tell(f"Replaying the history, {done / 2:.0%}"))
    in_history = {each.name for each in cluster.classes}
    others = 0.0
    for job, saving in savings.items():
        at_once = plan.row("jobs", job, "concurrent_saves").number
        if saving and at_once and job not in in_history:
            others += saving.rate * at_once
    largest = max(largest, float(runs.rate[runs.saves > 0].max()))
    required = min(together, max(demand.met_by(1 - risk) + others, largest))
    count = int(runs.saves.sum())
    for address, whole in ((_SHARE, together), (_MULTIPLE, long_run)):
        measure_from(proposal, cluster, address, required / whole, f"Replay of {counted(count, 'save')}")

    rates = [required * factor for factor in _RATES_TRIED if required * factor > others]
    lost = gpu_seconds_lost(
        runs, [rate - others for rate in rates], lambda done: tell(f"Replaying the history, {(1 + done) / 2:.0%}")
    )
    hours = float(cluster.runs["hours"].sum())
    at_rates = [
        AtWriteRate(rate, seconds / HOUR, seconds / HOUR / hours, backlog * 1000 / rate)
        for rate, seconds in zip(rates, lost, strict=True)
    ]
    percentiles = {rank: demand.met_by(rank / 100) for rank in PERCENTILES}
    return Replay(count, demand.met_by(1), percentiles, risk, largest, others, required, together, at_rates)


def _as_it_ran(inventory: Inventory, cluster: Cluster) -> Inventory:
    """Without growth, and with the history's instances. A plan that has more of either scales the result up."""
    values: dict[Address, Stated | None] = {Address("site", "", "planned_gpus"): None}
    values |= {Address("jobs", each.name, "instances"): Stated(float(each.instances)) for each in cluster.classes}
    return with_values(inventory, values)


def _highest(plan: Evaluation, figure: str) -> float | None:
    """Of the overlaps; None if it is not computed in one."""
    numbers = [plan.row("overlaps", overlap, figure).number for overlap in plan.names("overlaps")]
    return None if None in numbers else max(filter(None, numbers), default=0)


def _saving_of(plan: Evaluation, job: str) -> _Saving | None:
    size, rate, interval = (
        plan.row("jobs", job, name).number for name in ("generation_size", "save_rate", "shared_interval")
    )
    if not (size and rate and interval):
        return None
    window = size * 1000 / rate
    if plan.row("jobs", job, "checkpoint_mode").value == "sync":
        return _Saving(interval, window, rate, 0)
    # A drain stops the job only if the next save has to wait for it.
    snapshot = plan.row("jobs", job, "snapshot_pause").number or 0
    return _Saving(interval, window, rate, max(0, interval - snapshot - window))


def _saving_runs(cluster: Cluster, savings: dict[str, _Saving | None]) -> SavingRuns:
    """A run writes in proportion to its GPUs, or to its nodes if GPUs are unknown."""
    spans = held_spans(cluster.runs)
    of_classes = np.array([savings.get(each.name) or (0, 0, 0, 0) for each in cluster.classes], dtype=np.float64)
    spans = spans[of_classes[spans["job_class"], 0] > 0]
    start, end, size, code = (spans[column].to_numpy() for column in ("start", "end", "size", "job_class"))
    interval, window, rate, slack = (column[code] for column in of_classes.T)
    usual = np.array([each.gpus or each.nodes for each in cluster.classes])[code]
    return SavingRuns(start, end, size, interval, window, rate * size / usual, slack)
