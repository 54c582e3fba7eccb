"""A trace of checkpoints and restores, as the spread of their times for each job or scenario."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..formats.kinds import Kind
from ..formats.numbers import counted
from ..formats.tables.arrays import Numbers
from ..model.fields import STAGES
from .clock import Clock
from .reading import TRACE, EvidenceReading, over_runs
from .trace_table import TraceTable
from .trace_times import HOUR, on_night_of_change

SAVES = ("pause", "drain")  # the events of a job; the others are those of a recovery
OTHER_STAGES = tuple(stage for stage in STAGES if stage != "read")
# What the event column may say, and the operation that it means.
_EVENTS = {
    "checkpoint": "pause",
    "drain": "drain",
    "restore": "restore",
    "recovery": "recovery",
    "pause": "pause",
    "save": "pause",
    **{stage: stage for stage in OTHER_STAGES},
}
_RANKS = (50, 95, 99)


@dataclass(frozen=True)
class Events:
    """Every event of one kind for one job or scenario, in order. An unknown start or size is NaN."""

    file: str
    name: str
    operation: str
    starts: Numbers
    durations: Numbers
    sizes: Numbers
    clock: Clock
    jobs: NDArray[Any]  # the job that each row names, beside its scenario or in its place; else empty

    def where(self, keep: NDArray[np.bool_]) -> "Events":
        return replace(self, **{name: getattr(self, name)[keep] for name in ("starts", "durations", "sizes", "jobs")})

    def not_among(self, others: Sequence["Events"]) -> "Events":
        """The events that the others do not have, by start and duration.

        Without starts, a file whose rows are the first rows of another is taken for an earlier export of it.
        """
        keep = np.ones(len(self.durations), dtype=bool)
        for other in others:
            if self.placed and other.placed:
                keep &= ~np.isin(self.starts + 1j * self.durations, other.starts + 1j * other.durations)
            elif all(
                np.array_equal(own, theirs[: len(own)], equal_nan=True)
                for own, theirs in ((self.durations, other.durations), (self.sizes, other.sizes))
            ):
                keep[:] = False
        return self.where(keep)

    @property
    def ends(self) -> Numbers:
        return self.starts + self.durations

    @property
    def placed(self) -> bool:
        return not np.isnan(self.starts).any()

    def readings(self) -> Iterator[EvidenceReading]:
        every = np.arange(len(self.durations))
        yield self._reading(self.operation, Kind.DURATION, self.durations, every)
        sized = every[self.sizes > 0]
        if len(sized) and self.operation in SAVES:
            yield self._reading("checkpoint_size", Kind.SIZE, self.sizes[sized], sized)
        if len(timed := sized[self.durations[sized] > 0]) and self.operation == "restore":
            yield self._reading("restore_rate", Kind.RATE, self.sizes[timed] * 1000 / self.durations[timed], timed)
        if self.operation == "pause" and self.placed and len(every) > 1:
            yield self._reading("checkpoint_interval", Kind.DURATION, np.diff(self.starts), every[1:])

    def _reading(self, operation: str, kind: Kind, values: Numbers, rows: np.ndarray) -> EvidenceReading:
        whole = counted(len(values), "interval" if operation == "checkpoint_interval" else "event")
        if self.placed:
            whole += f" in {self.clock.span(self.starts[0], self.ends.max())}"

        def when(row: int) -> str:
            return self.clock.span(self.starts[row], self.ends[row]) if self.placed else f"event {row + 1:,}"

        return EvidenceReading(
            self.file,
            TRACE,
            operation,
            kind.unit,
            **over_runs(values.tolist()),
            name=self.name,
            started=self.clock.moment(self.starts[0]) if self.placed else None,
            # By nearest rank, so that each percentile is a value that really occurred.
            percentiles={rank: float(np.percentile(values, rank, method="inverted_cdf")) for rank in _RANKS},
            windows={
                **dict.fromkeys(["mean", *(f"p{rank}" for rank in _RANKS)], whole),
                "highest": when(rows[np.argmax(values)]),
                "lowest": when(rows[np.argmin(values)]),
            },
        )


def read_timings(table: TraceTable) -> list[Events]:
    starts, durations, clock = _periods(table)
    sizes = table.numbers("size", Kind.SIZE) if "size" in table.columns else np.full(len(starts), np.nan)
    operations = np.array([_EVENTS.get(event, "") for event in table.choices("event", tuple(_EVENTS))])
    table.raise_errors()

    found, jobs = [], table.texts("job")
    for operation in map(str, dict.fromkeys(operations)):
        rows = np.flatnonzero(operations == operation)
        # Where both columns stand, a save belongs to its job and a restore to its scenario, if it names one.
        order = ("job", "scenario") if operation in SAVES else ("scenario", "job")
        for name, each in table.groups(order[0], rows, otherwise=order[1]).items():
            each = each if np.isnan(starts[each]).any() else each[np.argsort(starts[each], kind="stable")]
            events = Events(table.file, name, operation, starts[each], durations[each], sizes[each], clock, jobs[each])
            if operation == "pause" and (clash := events.starts[1:] < events.ends[:-1] - 1e-6).any():
                mend = "Give one row for each save of one instance, from its first rank's start to its last rank's end"
                table.refuse(each[1 + np.argmax(clash)], "start", "this save starts before the last one ended", mend)
            found.append(events)
    table.raise_errors()
    return found


def _periods(table: TraceTable) -> tuple[Numbers, Numbers, Clock]:
    unknown = np.full(len(table.all_rows), np.nan)
    start = next((name for name in ("start", "time") if name in table.columns), None)
    starts, clock = table.times(start, required=False) if start else (unknown, Clock.ELAPSED)
    if start == "time":
        table.note("time", "it is taken for the start of each event. If it is the end, head it `end`")
    durations = table.numbers("duration", Kind.DURATION) if "duration" in table.columns else unknown
    if "end" in table.columns:
        ends, end_clock = table.times("end", required=False)
        if not start:
            starts, clock = ends - durations, end_clock
        elif clock is not end_clock and not np.isnan(ends).all():
            table.refuse(None, "end", f"it has {end_clock.value}, but {start} has {clock.value}", "Write both alike")
        # Times that are given to the minute may be a minute out.
        leeway = np.where((starts % 60 == 0) & (ends % 60 == 0), 60, 2) + 0.01 * durations
        contradicts = np.abs(ends - starts - durations) > leeway
        table.refuse_rows(
            contradicts, "duration", "it is not the time from start to end", "Check its unit, or give one"
        )
        long = np.flatnonzero(np.isnan(durations) & (ends - starts >= HOUR))
        if clock is Clock.LOCAL and on_night_of_change(starts[long]).any():
            table.note("end", "an event may be an hour out: its times are local, on a night when clocks may change")
        durations = np.where(np.isnan(durations), ends - starts, durations)
    table.raise_errors()
    table.refuse_rows(np.isnan(durations), "duration", "the event has no length", "Give a duration, or start and end")
    table.refuse_rows(durations < 0, "end", "the event ends before it starts", "Check the times and their zones")
    return starts, durations.round(6), clock
