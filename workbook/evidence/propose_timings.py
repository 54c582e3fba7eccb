"""Timings of checkpoints and restores, as inputs. What the buyer permits is a policy, and is never overwritten."""

from statistics import median_low
from typing import TYPE_CHECKING

from ..errors import Problem
from ..inventory.records import Row, Stated
from ..model.fields import STAGES
from .clock import spoken
from .proposal import Proposal, address_in
from .propose_demand import drains, number_in, saves_checkpoints, shared_interval_field
from .reading import EvidenceReading
from .source import Source

if TYPE_CHECKING:
    from .timings import Events

_SOONER = 0.8  # drains that come within this share of their interval are more frequent than the inventory says


def propose_timings(proposal: Proposal, source: Source, events: "Events") -> None:
    of_job = events.operation in ("pause", "drain")
    section = "jobs" if of_job else "recovery"
    if not of_job and not proposal.row(section, events.name) and proposal.row("jobs", events.name):
        message = f"the {events.operation} times of {events.name} are not written: they belong to a recovery scenario"
        proposal.notes.append(Problem(source.file, message, "Name it in a scenario column"))
        return
    row = proposal.named(section, events.name, source.file)
    if row is None:
        return
    if of_job and not saves_checkpoints(row):
        mend = "Add its checkpoint_interval, checkpoint_pause and retained first"
        proposal.note(address_in(section, row, "checkpoint_size"), "not written: the job lists no checkpoints", mend)
        return

    when = events.clock.moment(events.ends.max()) if events.placed else None
    for reading in events.readings():
        if policy := _policy(reading, row):
            stated = number_in(row.get(policy))
            allows = f"it allows {stated:.6g} s, and " if stated else ""
            message = f"a policy, so not changed: {allows}the longest {reading.operation} took {reading.highest:.6g} s"
            proposal.note(address_in(section, row, policy), message)
        elif found := _input(reading):
            name, value, method = found
            address = address_in(section, row, name)
            earlier = proposal.values.get(address)
            if name == "checkpoint_size" and earlier and isinstance(earlier.value, float) and earlier.value >= value:
                continue  # a save's pause and its drain may both give its size
            proposal.measure(address, value, source, method=method, window=reading.windows["mean"], when=when)
            if name == "checkpoint_interval":
                keep_durable_multiple(proposal, row)
    if events.operation == "drain" and events.placed and len(events.starts) > 1:
        _note_frequent_drains(proposal, row, median_low(events.starts[1:] - events.starts[:-1]))


def keep_durable_multiple(proposal: Proposal, job: Row) -> None:
    """If every nth save went on to shared storage, every nth still does at the measured `checkpoint_interval`."""
    durable, before = (number_in(job.get(name)) for name in ("durable_interval", "checkpoint_interval"))
    now = number_in(proposal.values[address_in("jobs", job, "checkpoint_interval")])
    if durable and before and now and now != before:
        address, saves = address_in("jobs", job, "durable_interval"), round(durable / before)
        proposal.values[address] = Stated(float(f"{saves * now:.12g}"), job["durable_interval"].provenance)
        proposal.note(address, f"it stays at {saves} × checkpoint_interval")


def _note_frequent_drains(proposal: Proposal, job: Row, seconds: float) -> None:
    field = shared_interval_field(job)
    if seconds < _SOONER * (interval := number_in(job.get(field)) or 0):
        message = f"it was {spoken(interval)}, but saves drained every {spoken(seconds)}"
        proposal.note(address_in("jobs", job, field), message, "Check it: the long-run writes rest on it")


def _policy(reading: EvidenceReading, row: Row) -> str | None:
    if reading.operation == "pause" and not drains(row):
        return "checkpoint_pause"
    return {"drain": "drain_window", "recovery": "rto"}.get(reading.operation)


def _input(reading: EvidenceReading) -> tuple[str, float, str] | None:
    """The field, its value, and how that was chosen."""
    return {
        "pause": ("snapshot_pause", reading.percentiles[95], "95th percentile"),
        "checkpoint_size": ("checkpoint_size", reading.highest, "Largest"),
        "checkpoint_interval": ("checkpoint_interval", reading.percentiles[50], "Median"),
        "restore_rate": ("restore_rate", reading.lowest, "Slowest"),
        **{stage: (stage, reading.highest, "Longest") for stage in STAGES},
    }.get(reading.operation)
