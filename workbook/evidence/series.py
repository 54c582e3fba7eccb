"""A rate over time, and its statistics. Every statistic is weighted by time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formats.tables.arrays import Numbers

GAP = 5  # a step this many times the usual one is a gap


class RateInSpan(NamedTuple):
    """A rate, and the span over which it held."""

    rate: float
    start: float
    end: float


@dataclass(frozen=True)
class Series:
    """Spans in order, each with its mean rate. Nothing is known of the time between two spans."""

    starts: Numbers
    ends: Numbers
    rates: Numbers

    def __len__(self) -> int:
        return len(self.rates)

    @property
    def lengths(self) -> Numbers:
        return self.ends - self.starts

    def where(self, keep: NDArray[np.bool_]) -> "Series":
        return Series(self.starts[keep], self.ends[keep], self.rates[keep])

    def mean(self) -> float:
        return float(np.average(self.rates, weights=self.lengths))

    def percentile(self, rank: float) -> float:
        """The lowest rate that is not exceeded for this share of the time."""
        order = np.argsort(self.rates)
        elapsed = np.cumsum(self.lengths[order])
        return float(self.rates[order][np.searchsorted(elapsed, elapsed[-1] * (rank / 100 - 1e-9))])

    def peak(self) -> RateInSpan:
        at = int(np.argmax(self.rates >= self.rates.max() * (1 - 1e-9)))  # the first, whatever rounding did
        return RateInSpan(float(self.rates.max()), float(self.starts[at]), float(self.ends[at]))

    def lowest_sustained(self, window: float) -> RateInSpan:
        """The lowest mean over an unbroken window of this length, or of the longest length that there is."""
        stretch = np.concatenate(([0], np.cumsum(self.starts[1:] > self.ends[:-1])))
        first = np.flatnonzero(np.diff(stretch, prepend=-1))
        opens, closes = self.starts[first], self.ends[np.append(first[1:], len(self)) - 1]
        window = min(window, float(np.max(closes - opens)))
        # A sliding mean is lowest where one end of the window meets the edge of a span.
        starts = np.concatenate((self.starts, self.ends - window))
        within = np.concatenate((stretch, stretch))
        starts = starts[(starts >= opens[within] - 1e-6) & (starts + window <= closes[within] + 1e-6)]
        moved = np.concatenate(([0], np.cumsum(self.rates * self.lengths)))
        times = np.column_stack((self.starts, self.ends)).ravel()
        totals = np.column_stack((moved[:-1], moved[1:])).ravel()
        means = (np.interp(starts + window, times, totals) - np.interp(starts, times, totals)) / window
        start = float(np.min(starts[means <= np.min(means) + 1e-9 * np.max(self.rates)]))
        return RateInSpan(max(0.0, float(np.min(means))), start, start + window)

    def outside(self, starts: Numbers, ends: Numbers) -> "Series":
        """The spans that touch none of these periods."""
        begun = np.searchsorted(np.sort(starts), self.ends, side="left")
        over = np.searchsorted(np.sort(ends), self.starts, side="right")
        return self.where(begun <= over)


class Sampled(NamedTuple):
    """The series that one column of one node gives, and what was wrong with its samples."""

    series: Series
    resets: int
    gaps: Numbers  # their lengths
    clock_changes: tuple[float, ...] = ()


def _usual_step(steps: Numbers) -> float:
    return float(np.quantile(steps, 0.5, method="lower"))


def from_counter(times: Numbers, totals: Numbers) -> Sampled:
    """A step in which the counter fell is left out: nobody knows how far it rose before its reset."""
    steps, rises = np.diff(times), np.diff(totals)
    known = rises >= 0
    # A failed sample reads as 0, and the counter's return to its old level is no traffic.
    known[1:] &= ~((rises[:-1] < 0) & (totals[2:] >= totals[:-2]))
    series = Series(times[:-1], times[1:], rises / steps).where(known)
    return Sampled(series, int(np.sum(rises < 0)), steps[(steps > GAP * _usual_step(steps)) & known])


def from_rates(times: Numbers, rates: Numbers) -> Sampled:
    """A rate holds since the sample before it. The first, and one after a gap, hold for the usual step."""
    steps = np.diff(times)
    usual = _usual_step(steps)
    gaps = steps > GAP * usual
    starts = np.concatenate(([times[0] - usual], np.where(gaps, times[1:] - usual, times[:-1])))
    return Sampled(Series(starts, times, rates), 0, steps[gaps] - usual)


def added(nodes: Sequence[Series]) -> tuple[Series, Numbers]:
    """The sum over nodes, and how many are in each span. A span is left out if a node that runs then has a gap."""
    if len(nodes) == 1:
        return nodes[0], np.ones(len(nodes[0]))
    starts, ends, rates = (np.concatenate([getattr(n, part) for n in nodes]) for part in ("starts", "ends", "rates"))
    joins, leaves = np.array([node.starts[0] for node in nodes]), np.array([node.ends[-1] for node in nodes])
    # Nodes are sampled in turn, so the first and last step of the trace would see only some of them.
    step = _usual_step(ends - starts)
    joins[joins < joins.min() + step], leaves[leaves > leaves.max() - step] = joins.min(), leaves.max()
    edges = np.unique(np.concatenate((starts, ends)))

    def level(ups: Numbers, downs: Numbers, weights: Numbers | None = None) -> Numbers:
        up, down = (np.bincount(np.searchsorted(edges, at), weights, len(edges)) for at in (ups, downs))
        return np.cumsum(up - down, dtype=np.float64)[:-1]

    known, total = level(starts, ends), level(starts, ends, rates)
    total[total < 1e-9 * total.max()] = 0  # what rounding leaves of rates that have ended
    whole = (known > 0) & (known == level(joins, leaves))
    return Series(edges[:-1], edges[1:], total).where(whole), known[whole]
