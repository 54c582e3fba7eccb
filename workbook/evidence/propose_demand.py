"""A trace of traffic as a job's rates, if it saw enough of the job. Bytes that count elsewhere are left out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import Problem
from ..formats.numbers import number
from ..inventory.records import STATUSES, Provenance, Row, Stated, row_name
from ..model.fields import CHECKPOINT_SIGNS, FIELDS
from .clock import spoken
from .options import SUSTAINED
from .proposal import Proposal, address_in
from .source import Source

if TYPE_CHECKING:
    from ..formats.tables.arrays import Numbers
    from .series import Series
    from .timings import Events
    from .traffic import Demand

_REQUESTS = ("read_bytes", "read_window", "hit_rate", "cold_hit_rate", "expansion")
_SERVERS = "If these are storage servers, export their sum instead"
_MOSTLY_THERE = 0.95  # nodes join and leave a job a little apart
_HIGHER = 1.001  # above this, two rates differ by more than their rounding
_NEARLY = 0.99  # samples seldom fall on a window's edges


def propose_demand(proposal: Proposal, source: Source, demand: "Demand", events: "Sequence[Events]") -> None:
    job = proposal.named("jobs", demand.job, source.file)
    if job is None:
        return
    operation = demand.measure.operation
    name = "cold_read_rate" if operation == "read" and proposal.context.cold else f"{operation}_rate"
    if name not in FIELDS["jobs"]:
        return
    shares = _shares(proposal, job, source)
    demand, of_nodes = _of_all_nodes(proposal, job, demand, shares)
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
    _refuse_if_idle(proposal, job, demand)
    if operation == "read":
        _refuse_if_short(proposal, job, demand, float(series.lengths.sum()))
    of_whom = f"{without}{of_nodes}" + (f", shared by {shares} instances" if shares > 1 else "")

    def measure(field: str, rate: float, method: str, start: float, end: float) -> None:
        window, when = demand.clock.span(start, end), demand.clock.moment(end)
        address = address_in("jobs", job, field)
        proposal.measure(address, rate / shares, source, method=method + of_whom, window=window, when=when)

    # The 95th percentile hides a cold start, and the mean spreads it over the warm hours.
    finds_cold = operation == "read" and proposal.context.statistic != "mean"
    usual = series.after_cold_start(SUSTAINED) if finds_cold and name == "read_rate" else series
    value, statistic = _statistic(usual, proposal.context.statistic)
    if usual is not series:
        statistic += ", after the cold start"
    measure(name, value, statistic, usual.starts[0], usual.ends[-1])
    if operation == "read":
        _settle_reads(proposal, job, name)
    if finds_cold:
        burst = series.highest_sustained(SUSTAINED)
        cold = address_in("jobs", job, "cold_read_rate")
        so_far = number_in(proposal.values.get(cold, job.get(cold.name))) or 0
        if burst.rate / shares > max(value / shares, so_far) * _HIGHER:
            proposal.notes[:] = [note for note in proposal.notes if note.field != str(cold)]
            measure(cold.name, burst.rate, "Highest sustained", burst.start, burst.end)


def saves_checkpoints(job: Row) -> bool:
    return any(sign in job for sign in CHECKPOINT_SIGNS)


def drains(job: Row) -> bool:
    return "checkpoint_mode" in job and job["checkpoint_mode"].value != "sync"


def shared_interval_field(job: Row) -> str:
    """The field that says how often a save of the job reaches shared storage."""
    return "durable_interval" if "durable_interval" in job else "checkpoint_interval"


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
        _refuse_untimed_saves(proposal, job, demand.file, series, (drained or pauses)[0].starts)
    else:
        event = "drain" if drains(job) else "checkpoint"
        proposal.note(
            address_in("jobs", job, "write_rate"),
            "not written: the trace's writes include checkpoints, which would count twice",
            f"Give a trace of one instance, with timings of two or more of its {event} events on the same clock",
        )
    return series


def _settle_reads(proposal: Proposal, job: Row, measured: str) -> None:
    """A measured rate replaces bytes and hit rates. If it is of warm caches, cold reads are kept, and the reverse."""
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
    if kept is None or (kept_rate := number_in(kept)) is None:
        return
    if kept_rate < rate:
        proposal.note(cold, f"cold reads rise from {kept.value:.6g} GB/s to the measured read_rate")
        if "cold_read_rate" in job:
            proposal.values[cold] = None
    elif "cold_read_rate" not in job and kept.value != rate:
        proposal.values[cold] = kept
        message = f"the trace is of warm caches, so cold reads are kept at {kept.value:.6g} GB/s"
        proposal.note(cold, message, "Measure them with --cold")


def _former(proposal: Proposal, job: Row, figure: str, hit_rate: str) -> Stated | None:
    """The job's warm or cold read rate before the measurement, with the provenance of its weakest input."""
    if "read_rate" in job:
        value, provenance = job["read_rate"]
        return Stated(value, _noted(provenance._replace(status="assumed"), "The former read_rate"))
    if number_in(job.get("read_bytes")) is None:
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


def number_in(stated: Stated | None) -> float | None:
    return stated.value if stated and isinstance(stated.value, float) else None


def _of_all_nodes(proposal: Proposal, job: Row, demand: "Demand", instances: int) -> tuple["Demand", str]:
    """The traffic of all nodes of so many instances. If the trace lacks some, also a phrase that says so."""
    nodes = int(number_in(job.get("nodes")) or 0) * instances
    if demand.nodes is None or not nodes:
        return demand, ""
    series, name = demand.series, row_name(job)
    at_once = replace(series, rates=demand.reporting).mean()
    if at_once >= nodes + 0.5:
        mend = f"Remove rows that are sums or of other hosts, or correct the nodes of {name}. {_SERVERS}"
        proposal.problems.append(Problem(demand.file, f"it holds {at_once:,.0f} nodes, and {name} has {nodes:,}", mend))
    if demand.nodes >= nodes and at_once >= nodes * _MOSTLY_THERE:
        return demand, ""
    seen = f"{number(at_once, 3)} of {nodes:,} nodes"
    if round(at_once, 6) < demand.nodes:
        seen += " on average"
    if proposal.context.other_nodes == "alike":
        scaled = replace(series, rates=series.rates * nodes / demand.reporting)
        return replace(demand, series=scaled), f", scaled up from {seen}"
    if proposal.context.other_nodes is None:
        mend = f"Trace them all, or say what the others did: --other-nodes alike or --other-nodes idle. {_SERVERS}"
        proposal.problems.append(Problem(demand.file, f"it holds {seen} for {name}", mend))
    return demand, f", on {seen}, the others idle"


def _refuse_if_idle(proposal: Proposal, job: Row, demand: "Demand") -> None:
    """A column of zeros is believed only if the inventory expects no such traffic."""
    operation = demand.measure.operation
    fields = ("read_rate", "cold_read_rate", "read_bytes") if operation == "read" else (f"{operation}_rate",)
    expected = any(number_in(job.get(name)) for name in fields)
    if proposal.context.allow_idle or demand.series.rates.any() or (demand.all_zero and not expected):
        return
    if demand.all_zero:
        message, mend = f"{row_name(job)} shows no {operation} traffic at all", "Trace the job while it runs"
    else:
        message = f"the {operation} counter of {row_name(job)} never rises"
        mend = f"If it holds the amount of each interval, give {operation}_rate instead"
    proposal.problems.append(Problem(demand.file, message, f"{mend}. If 0 is right, give --allow-idle"))


def _refuse_if_short(proposal: Proposal, job: Row, demand: "Demand", seconds: float) -> None:
    """A trace of so many `seconds` must cover the job's read window, since it replaces the reads of a whole window."""
    window = number_in(job.get("read_window")) or 0
    if seconds < window * _NEARLY and not proposal.context.allow_short:
        message = f"it holds {spoken(seconds)} of the reads of {row_name(job)}, whose read_window is {spoken(window)}"
        mend = "Trace a whole window. If this part is typical of one, give --allow-short"
        proposal.problems.append(Problem(demand.file, message, mend))


def _refuse_untimed_saves(proposal: Proposal, job: Row, file: str, between: "Series", starts: "Numbers") -> None:
    """A long wait between timed saves, with a burst of writes in it, means that a save was not timed."""
    field = shared_interval_field(job)
    interval = number_in(job.get(field))
    late = (starts[1:] - starts[:-1] > 1.5 * interval).nonzero()[0] if interval else ()
    size = proposal.evaluation.row("jobs", row_name(job), "generation_size").number if len(late) else None
    usual = between.percentile(50)
    for at in late if size else ():
        wait = between.where((between.starts >= starts[at]) & (between.ends <= starts[at + 1]))
        if size and ((wait.rates - usual) * wait.lengths).sum() / 1000 >= size / 2:
            message = (
                f"{row_name(job)} wrote about a checkpoint's worth in a wait of {spoken(starts[at + 1] - starts[at])} "
                "between two timed saves, which would count as steady writes"
            )
            mend = f"Add the save that is missing from the timings, or correct {field}"
            proposal.problems.append(Problem(file, message, mend))
            return
