"""A trace of counters or rates over time, as the demand of each job."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..formats.cells import quoted
from ..formats.kinds import Kind
from ..formats.numbers import listed
from ..formats.tables.arrays import Numbers, RowNumbers
from ..formats.tables.layout import TOTAL
from .clock import Clock, spoken
from .reading import TRACE, EvidenceReading
from .series import Sampled, Series, added, from_counter, from_rates, scrape_cycle
from .trace_table import TRAFFIC_COLUMNS, TraceTable, TrafficColumn
from .trace_times import clock_changes

_LOOKED_AT = 2000  # rows
_MOSTLY = 0.2  # a counter that falls in more of its steps than this is no running total


@dataclass(frozen=True)
class Demand:
    """One job's traffic of one operation."""

    file: str
    job: str
    measure: TrafficColumn
    series: Series
    clock: Clock
    nodes: int | None
    reporting: Numbers  # how many of them there are in each span
    warnings: tuple[str, ...]
    all_zero: bool  # every sample is 0, which a counter that stands at a total is not

    def reading(self, sustained: float) -> EvidenceReading:
        series, clock = self.series, self.clock
        peak, lowest, mean = series.peak(), series.lowest_sustained(sustained), series.mean()
        whole, seconds = clock.span(series.starts[0], series.ends[-1]), float(series.lengths.sum())
        return EvidenceReading(
            self.file,
            TRACE,
            self.measure.operation,
            self.measure.unit,
            mean,
            lowest.rate,
            peak.rate,
            name=self.job,
            clients=self.nodes,
            duration=seconds,
            bytes_moved=mean * seconds * 1e9 if self.measure.unit == Kind.RATE.unit else None,
            started=clock.moment(series.starts[0]),
            percentiles={95: series.percentile(95)},
            windows={
                "mean": whole,
                "p95": whole,
                "highest": clock.span(peak.start, peak.end),
                "lowest": clock.span(lowest.start, lowest.end),
            },
            warnings=self.warnings,
        )


class Samples(NamedTuple):
    """One counter or rate of one node, in the file's order."""

    times: Numbers
    values: Numbers  # in the unit of its kind; NaN where there is no sample
    refuse: Callable[[int, str, str], None]  # takes the index of a sample, what is wrong, and the mend
    resampled: bool = False  # the times may be those of a query's steps, not of the samples


def demand_of(
    file: str, job: str, measure: TrafficColumn, nodes: list[list[Samples]], clock: Clock, *, by_node: bool
) -> Demand | None:
    """The sum of each node's samples. `by_node` says whether the file names the nodes."""
    sampled = [[found for each in node if (found := _sampled(each, measure, clock))] for node in nodes]
    sums = list(filter(None, (added([each.series for each in node])[0] for node in sampled if node)))
    series, reporting = added(sums) if sums else (None, np.ones(0))
    if not series:
        return None
    warnings = tuple(_warnings(measure, [each for node in sampled for each in node], series))
    all_zero = not any((each.values > 0).any() for node in nodes for each in node)
    return Demand(file, job, measure, series, clock, len(sums) if by_node else None, reporting, warnings, all_zero)


def read_traffic(table: TraceTable) -> list[Demand]:
    measured = {name: TRAFFIC_COLUMNS[name] for name in table.columns if name in TRAFFIC_COLUMNS}
    for name, measure in measured.items():
        if twin := next((n for n, m in measured.items() if n < name and m.operation == measure.operation), None):
            table.refuse(None, name, f"it says the same as {twin}", "Keep one of the two columns")
    values = {name: table.numbers(name, measure.kind) for name, measure in measured.items()}
    times, clock = table.times("time")
    jobs = table.groups("job", table.all_rows)
    table.raise_errors()

    demands = []
    for job, rows in jobs.items():
        nodes = _of_each_node(table, rows)
        _refuse_interleaved(table, nodes[0][np.argsort(times[nodes[0]], kind="stable")])
        for name, measure in measured.items():
            samples = [[Samples(times[each], values[name][each], table.refusal(name, each))] for each in nodes]
            if demand := demand_of(table.file, job, measure, samples, clock, by_node="node" in table.columns):
                demands.append(demand)
            elif not np.isnan(values[name][rows]).all():
                table.note(name, f"{quoted(job)} has too few samples to give a rate")
    table.raise_errors()
    return demands


def is_sum(name: str) -> bool:
    return bool(TOTAL.fullmatch(name)) or name.casefold() == "all"


def _of_each_node(table: TraceTable, rows: RowNumbers) -> list[RowNumbers]:
    nodes = table.groups("node", rows)
    sums = list(filter(is_sum, nodes))
    for name in sums if len(sums) < len(nodes) else ():
        table.note("node", f"{quoted(name)} is taken for a sum of the other nodes, and is ignored")
        del nodes[name]
    return list(nodes.values()) or [rows]


def _refuse_interleaved(table: TraceTable, rows: RowNumbers) -> None:
    """Rows that take turns between a few labels are several series. Read as one, they would be averaged, not added."""
    for heading, column in table.ignored.items():
        labels = column[rows[:_LOOKED_AT]]
        words = any(any(map(str.isalpha, label)) and not label[:1].isdigit() for label in labels)
        if words and len(set(labels)) <= len(labels) / 2 and np.mean(labels[1:] != labels[:-1]) > 0.75:
            mend = "If each is a part of the job's traffic, head the column `node`; if not, start its heading with #"
            table.refuse(None, heading[:60], "its values take turns, as those of several series do", mend)


def _sampled(samples: Samples, measure: TrafficColumn, clock: Clock) -> Sampled | None:
    times, values = samples.times, samples.values * (1000 if measure.kind is Kind.SIZE else 1)  # TB to GB
    changes = clock_changes(times) if clock is Clock.LOCAL else []
    known = ~np.isnan(values)
    for change in changes:
        known &= ~change.repeats(times)
    rows = np.flatnonzero(known)[np.argsort(times[known], kind="stable")]
    repeated = np.diff(times[rows], prepend=np.nan) == 0
    if (clash := repeated & (np.diff(values[rows], prepend=np.nan) != 0)).any():
        mend = "Add a node column if these are different clients, or a zone to the times if the clocks changed"
        samples.refuse(rows[np.argmax(clash)], "the job has another value at this same time", mend)
        return None
    rows = rows[~repeated]
    if len(rows) < 2:
        return None
    cycle = scrape_cycle(times[rows], values[rows]) if samples.resampled and measure.counts else 1
    rows = rows[::cycle]
    sampled = (from_counter if measure.counts else from_rates)(times[rows], values[rows])._replace(joined=cycle)
    if sampled.resets > max(1, _MOSTLY * (len(rows) - 1)):
        message = f"it falls in {sampled.resets:,} of {len(rows) - 1:,} steps, so it is not one running total"
        mend = f"Give {measure.operation}_rate for amounts in each interval, or a node column for several clients"
        samples.refuse(rows[1 + np.argmax(np.diff(values[rows]) < 0)], message, mend)
    if changes:
        starts, ends = np.sort(changes).T
        sampled = sampled._replace(series=sampled.series.outside(starts, ends), clock_changes=tuple(starts))
    return sampled if sampled.series else None


def _warnings(measure: TrafficColumn, samples: list[Sampled], series: Series) -> Iterator[str]:
    if resets := sum(sample.resets for sample in samples):
        yield f"Counter resets: {resets:,}. The step of each is left out"
    if days := sorted({f"{Clock.LOCAL.moment(at):%Y-%m-%d}" for sample in samples for at in sample.clock_changes}):
        yield (
            f"The clocks may have changed on {listed(days)}: the times are local, and jump by an hour. That time is "
            "left out. Give times in UTC to keep it"
        )
    if (joined := max(sample.joined for sample in samples)) > 1:
        yield (
            f"The query's step is out of line with the scrapes, so each {joined} steps are read as one. "
            "Query the samples themselves, as COUNTER[1d], to see shorter bursts"
        )
    gaps = np.concatenate([sample.gaps for sample in samples])
    if len(gaps):
        effect = "Each counts at its mean rate, which hides any peak in it" if measure.counts else "They are left out"
        yield f"Gaps between samples: {len(gaps):,}, the longest {spoken(gaps.max())}. {effect}"
    if measure.counts and any(_stutters(sample.series) for sample in samples):
        yield (
            "The counter stands still and jumps by turns. If it is refreshed less often than it is sampled, or was "
            "rounded, only the mean is right: use --statistic mean"
        )
    if measure.counts and not series.rates.any():
        yield "The counter never rises. If it holds the amount of each interval, give a rate instead"


def _stutters(series: Series) -> bool:
    """Whether many steps are 0, and either those or the others come one at a time."""
    moving = series.rates > 0
    halts, rarer = int(np.sum(moving[:-1] & ~moving[1:])), min(int(moving.sum()), int((~moving).sum()))
    return halts >= 5 and rarer > 0.05 * len(series) and rarer <= 1.25 * halts
