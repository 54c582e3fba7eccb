"""A trace of traffic, as a job's rates. Bytes that the model counts elsewhere are left out."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import Problem
from ..inventory.records import STATUSES, Provenance, Row, Stated, row_name
from ..model.fields import CHECKPOINT_SIGNS, FIELDS
from .coverage import number_in, of_all_nodes, refuse_if_idle, refuse_if_short, refuse_untimed_saves
from .proposal import Proposal, address_in
from .source import Source

if TYPE_CHECKING:
    from .series import Series
    from .timings import Events
    from .traffic import Demand

_REQUESTS = ("read_bytes", "read_window", "hit_rate", "cold_hit_rate", "expansion")


def propose_demand(proposal: Proposal, source: Source, demand: "Demand", events: "Sequence[Events]") -> None:
    job = proposal.named("jobs", demand.job, source.file)
    if job is None:
        return
    operation = demand.measure.operation
    name = "cold_read_rate" if operation == "read" and proposal.context.cold else f"{operation}_rate"
    if name not in FIELDS["jobs"]:
        return
    shares = _shares(proposal, job, source)
    demand, of_nodes = of_all_nodes(proposal, job, demand, shares)
    own = [each for each in events if each.name.casefold() == demand.job.casefold()]
    series, without = demand.series, ""
    if operation == "write" and (saves_checkpoints(job) or any(each.operation == "pause" for each in own)):
        series, without = _between_saves(proposal, job, demand, own if shares == 1 else []), ", between checkpoints"
    elif operation == "read":
        for restores in _placed(demand, events, "restore", _restore_names(proposal, job)):
            series, without = series.outside(restores.starts, restores.ends), ", outside restores"
        if not series:
            proposal.note(address_in("jobs", job, name), "not written: the trace holds only restores")
    if not series:
        return
    refuse_if_idle(proposal, job, demand)
    if operation == "read":
        refuse_if_short(proposal, job, demand, float(series.lengths.sum()))
    value, statistic = _statistic(series, proposal.context.statistic)
    proposal.measure(
        address_in("jobs", job, name),
        value / shares,
        source,
        method=f"{statistic}{without}{of_nodes}{f', shared by {shares} instances' if shares > 1 else ''}",
        window=demand.clock.span(series.starts[0], series.ends[-1]),
        when=demand.clock.moment(series.ends[-1]),
    )
    if operation == "read":
        _settle_reads(proposal, job, name)


def saves_checkpoints(job: Row) -> bool:
    return any(sign in job for sign in CHECKPOINT_SIGNS)


def drains(job: Row) -> bool:
    return "checkpoint_mode" in job and job["checkpoint_mode"].value != "sync"


def _shares(proposal: Proposal, job: Row, source: Source) -> int:
    instances = int(number_in(job.get("instances")) or 1)
    if instances > 1 and proposal.context.covers is None:
        message = f"{row_name(job)} runs as {instances} instances, and an inventory's rates are for one"
        proposal.problems.append(Problem(source.file, message, "Give --covers one-instance or --covers all-instances"))
    return instances if proposal.context.covers == "all-instances" else 1


def _statistic(series: "Series", name: str) -> tuple[float, str]:
    if name == "peak":
        return series.peak().rate, "Peak"
    # Rare bursts can leave the 95th percentile below the mean, and storage that gave only that would fall behind.
    mean, p95 = series.mean(), series.percentile(95)
    return (p95, "95th percentile") if name == "p95" and p95 >= mean * (1 - 1e-9) else (mean, "Mean")


def _placed(demand: "Demand", events: "Sequence[Events]", operation: str, names: set[str]) -> "list[Events]":
    return [
        each
        for each in events
        if each.operation == operation and each.name.casefold() in names and each.placed and each.clock is demand.clock
    ]


def _restore_names(proposal: Proposal, job: Row) -> set[str]:
    """The job's name, and those of the scenarios that restore it."""
    names = {row_name(job)}
    for scenario in proposal.inventory.tables["recovery"]:
        listed = scenario["jobs"].value if "jobs" in scenario else None
        if saves_checkpoints(job) and (not isinstance(listed, tuple) or row_name(job) in listed):
            names.add(row_name(scenario))
    return {name.casefold() for name in names}


def _between_saves(proposal: Proposal, job: Row, demand: "Demand", events: "Sequence[Events]") -> "Series":
    """The writes that are known not to be checkpoints, which the model adds from their size."""
    names = {demand.job.casefold()}
    pauses, drained = (_placed(demand, events, operation, names) for operation in ("pause", "drain"))
    saves = [*pauses, *drained] if drained or not drains(job) else []
    series = demand.series
    # Before the first timed save and after the last, there may be saves that nobody timed.
    first = min((each.starts.min() for each in saves), default=math.inf)
    last = max((each.ends.max() for each in saves), default=math.inf)
    series = series.where((series.starts >= first) & (series.ends <= last))
    for each in saves:
        series = series.outside(each.starts, each.ends)
    if series:
        refuse_untimed_saves(proposal, job, demand.file, series, (drained or pauses)[0].starts)
    else:
        event = "drain" if drains(job) else "checkpoint"
        proposal.note(
            address_in("jobs", job, "write_rate"),
            "not written: the trace's writes include checkpoints, which would count twice",
            f"Give a trace of one instance, with timings of two or more of its {event} events on the same clock",
        )
    return series


def _settle_reads(proposal: Proposal, job: Row, measured: str) -> None:
    """A rate behind the cache replaces bytes and hit rates, and the state that was not measured keeps its demand."""
    rate = number_in(proposal.values[address_in("jobs", job, measured)]) or 0
    if removed := [name for name in _REQUESTS if name in job]:
        proposal.values.update({address_in("jobs", job, name): None for name in removed})
        message = f"it replaces {', '.join(removed)}, since a rate at shared storage already has the cache in it"
        proposal.note(address_in("jobs", job, measured), message)

    if measured == "cold_read_rate":
        warm = address_in("jobs", job, "read_rate")
        if "read_rate" not in job and (kept := _former(proposal, job, "dataset_warm", "hit_rate")):
            proposal.values[warm] = kept
            proposal.note(warm, "the trace is of cold caches, so warm reads are kept as they were")
        return

    cold = address_in("jobs", job, "cold_read_rate")
    kept = job.get("cold_read_rate") or _former(proposal, job, "dataset_cold", "cold_hit_rate")
    if kept is None:
        return
    if (number_in(kept) or 0) < rate:
        proposal.note(cold, f"cold reads rise from {kept.value:.6g} GB/s to the measured read_rate")
        if "cold_read_rate" in job:
            proposal.values[cold] = None
    elif "cold_read_rate" not in job and kept.value != rate:
        proposal.values[cold] = kept
        message = f"the trace is of warm caches, so cold reads are kept at {kept.value:.6g} GB/s"
        proposal.note(cold, message, "Measure them with --cold")


def _former(proposal: Proposal, job: Row, figure: str, hit_rate: str) -> Stated | None:
    """What the job read in one state of the caches, as firm as the weakest input behind it."""
    if "read_rate" in job:
        value, provenance = job["read_rate"]
        return Stated(value, _noted(provenance._replace(status="assumed"), "The former read_rate"))
    if "read_bytes" not in job:
        return None
    rate = proposal.evaluation.row("jobs", row_name(job), figure).number
    if rate is None:
        message = "read_bytes gives no rate, so the demand that the trace did not measure would be lost"
        path = str(address_in("jobs", job, "read_window"))
        proposal.problems.append(Problem(proposal.inventory.file, message, "Add read_window first", field=path))
        return None
    inputs = [name for name in ("read_bytes", "read_window", hit_rate, "expansion") if name in job]
    weakest = min((job[name].provenance for name in inputs), key=lambda each: STATUSES.index(each.counts_as))
    return Stated(float(f"{rate:.12g}"), _noted(weakest, f"From the former {', '.join(inputs)}"))


def _noted(provenance: Provenance, remark: str) -> Provenance:
    return provenance._replace(source="; ".join(filter(None, (remark, provenance.source))))
