"""A trace of counters or rates over time, as the demand of each job."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..formats.cells import quoted
from ..formats.kinds import Kind
from ..formats.tables.arrays import Numbers, Rows
from ..formats.tables.layout import TOTAL
from .clock import Clock, spoken
from .reading import TRACE, EvidenceReading
from .series import Sampled, Series, added, from_counter, from_rates
from .trace_table import TRAFFIC_COLUMNS, TraceTable, TrafficColumn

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
        nodes = [each[np.argsort(times[each], kind="stable")] for each in _of_each_node(table, rows)]
        _refuse_interleaved(table, nodes[0])
        for name, measure in measured.items():
            column = values[name] * (1000 if measure.kind is Kind.SIZE else 1)  # TB to GB
            samples = [found for each in nodes if (found := _sampled(table, name, each, times, column))]
            series, reporting = added([sample.series for sample in samples]) if samples else (None, np.ones(0))
            if series:
                count = len(samples) if "node" in table.columns else None
                warnings = tuple(_warnings(measure, samples, series))
                all_zero = not (column[rows] > 0).any()
                demands.append(Demand(table.file, job, measure, series, clock, count, reporting, warnings, all_zero))
            elif not np.isnan(column[rows]).all():
                table.note(name, f"{quoted(job)} has too few samples to give a rate")
    table.raise_errors()
    return demands


def _of_each_node(table: TraceTable, rows: Rows) -> list[Rows]:
    nodes = table.groups("node", rows)
    sums = [name for name in nodes if TOTAL.fullmatch(name) or name.casefold() == "all"]
    for name in sums if len(sums) < len(nodes) else ():
        table.note("node", f"{quoted(name)} is taken for a sum of the other nodes, and is ignored")
        del nodes[name]
    return list(nodes.values()) or [rows]


def _refuse_interleaved(table: TraceTable, rows: Rows) -> None:
    """Rows that take turns between a few labels are several series. Read as one, they would be averaged, not added."""
    for heading, column in table.ignored.items():
        labels = column[rows[:_LOOKED_AT]]
        words = any(any(map(str.isalpha, label)) and not label[:1].isdigit() for label in labels)
        if words and len(set(labels)) <= len(labels) / 2 and np.mean(labels[1:] != labels[:-1]) > 0.75:
            mend = "If each is a part of the job's traffic, head the column `node`; if not, start its heading with #"
            table.refuse(None, heading[:60], "its values take turns, as those of several series do", mend)


def _sampled(table: TraceTable, name: str, rows: np.ndarray, times: Numbers, column: Numbers) -> Sampled | None:
    """One node's samples, from its rows in order of time."""
    rows = rows[~np.isnan(column[rows])]
    repeated = np.diff(times[rows], prepend=np.nan) == 0
    if (clash := repeated & (np.diff(column[rows], prepend=np.nan) != 0)).any():
        mend = "Add a node column if these are different clients, or a zone to the times if the clocks changed"
        table.refuse(rows[np.argmax(clash)], name, "the job has another value at this same time", mend)
        return None
    rows = rows[~repeated]
    if len(rows) < 2:
        return None
    if not TRAFFIC_COLUMNS[name].counts:
        return from_rates(times[rows], column[rows])
    sampled = from_counter(times[rows], column[rows])
    if sampled.resets > max(1, _MOSTLY * (len(rows) - 1)):
        message = f"it falls in {sampled.resets:,} of {len(rows) - 1:,} steps, so it is not one running total"
        operation = TRAFFIC_COLUMNS[name].operation
        mend = f"Give {operation}_rate for amounts in each interval, or a node column for several clients"
        table.refuse(rows[1 + np.argmax(np.diff(column[rows]) < 0)], name, message, mend)
    return sampled if sampled.series else None


def _warnings(measure: TrafficColumn, samples: list[Sampled], series: Series) -> Iterator[str]:
    if resets := sum(sample.resets for sample in samples):
        yield f"Counter resets: {resets:,}. The step of each is left out"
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
