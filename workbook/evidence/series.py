"""A rate over time, and its statistics. Every statistic is weighted by time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formats.tables.arrays import Numbers

GAP = 5  # a step this many times the usual one is a gap
_BURST = 2  # a rate this many times the median is a burst
_LONGEST_SCRAPE = 150  # seconds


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
        starts, means, window = self._sliding_means(window)
        start = float(np.min(starts[means <= np.min(means) + 1e-9 * np.max(self.rates)]))
        return RateInSpan(max(0.0, float(np.min(means))), start, start + window)

    def highest_sustained(self, window: float) -> RateInSpan:
        """The highest such mean."""
        starts, means, window = self._sliding_means(window)
        start = float(np.min(starts[means >= np.max(means) - 1e-9 * np.max(self.rates)]))
        return RateInSpan(float(np.max(means)), start, start + window)

    def _sliding_means(self, window: float) -> tuple[Numbers, Numbers, float]:
        """The starts of the windows that may be the lowest or the highest, their means, and their length."""
        stretch = np.concatenate(([0], np.cumsum(self.starts[1:] > self.ends[:-1])))
        first = np.flatnonzero(np.diff(stretch, prepend=-1))
        opens, closes = self.starts[first], self.ends[np.append(first[1:], len(self)) - 1]
        window = min(window, float(np.max(closes - opens)))
        # A sliding mean turns where one end of the window meets the edge of a span.
        starts = np.concatenate((self.starts, self.ends - window))
        within = np.concatenate((stretch, stretch))
        starts = starts[(starts >= opens[within] - 1e-6) & (starts + window <= closes[within] + 1e-6)]
        moved = np.concatenate(([0], np.cumsum(self.rates * self.lengths)))
        times = np.column_stack((self.starts, self.ends)).ravel()
        totals = np.column_stack((moved[:-1], moved[1:])).ravel()
        means = (np.interp(starts + window, times, totals) - np.interp(starts, times, totals)) / window
        return starts, means, window

    def after_cold_start(self, window: float) -> "Series":
        """The rest of a trace that opens with a burst which never comes again. Any other trace is left whole."""
        usual = self.percentile(50)
        high = self.rates > _BURST * usual
        first = int(np.argmax(high))
        over = first + int(np.argmax(~high[first:]))
        if not usual or over == first or self.lengths[:first].sum() > self.lengths.sum() / 10:
            return self
        position = np.arange(len(self))
        start, rest = self.where((first <= position) & (position < over)), self.where(position >= over)
        comes_again = rest.highest_sustained(window).rate * _BURST > start.highest_sustained(window).rate
        return self if comes_again or start.lengths.sum() < window else rest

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
    joined: int = 1  # so many steps were made into each span


def _usual_step(steps: Numbers) -> float:
    return float(np.quantile(steps, 0.5, method="lower"))


def from_counter(times: Numbers, totals: Numbers) -> Sampled:
    """A step in which the counter fell is left out: nobody knows how far it rose before its reset."""
    steps, rises = np.diff(times), np.diff(totals)
    known = (rises >= 0) & ~_returns(totals, rises / steps)
    series = Series(times[:-1], times[1:], rises / steps).where(known)
    return Sampled(series, int(np.sum(rises < 0)), steps[(steps > GAP * _usual_step(steps)) & known])


def _returns(totals: Numbers, rates: Numbers) -> NDArray[np.bool_]:
    """The steps in which a counter comes back after failed samples, which read as 0 or lack a part of a sum."""
    before, after = totals[:-1], totals[1:]
    last_fall = np.maximum.accumulate(np.where(rates < 0, np.arange(len(rates)), 0))
    level = before[last_fall]
    comes_back = (before < level) & (after >= level)
    # The parts of a sum may come back one at a time, each in a jump far above the steps beside it.
    beside = np.maximum(np.append(rates[1:], 0), np.append(0, rates[:-1]))
    jumps = (before < np.maximum.accumulate(before)) & (beside > 0) & (rates > 10 * beside)
    # If the first samples failed, the counter has no level to come back to.
    highest = rates[before > 0].max(initial=0)
    appears = (before == 0) & (highest > 0) & (rates > 100 * highest)
    return np.array(comes_back | jumps | appears)


def scrape_cycle(times: Numbers, totals: Numbers) -> int:
    """After how many steps a range query and the scrapes behind it fall in line again; 1 if no such cycle shows.

    Prometheus repeats its newest sample at each step. If it scrapes every 45 s, steps of 60 s hold 1, 1 and 2 scrapes,
    and a steady rate seems to swing. The sign is a fixed pattern of two levels, which are n and n + 1 scrapes.
    """
    steps, rises = np.diff(times[:721]), np.diff(totals[:721])
    if np.ptp(steps) > 1e-3 or not (np.abs(np.diff(rises)) > 0.03 * np.abs(rises[1:])).any():
        return 1
    for cycle in range(2, min(30, len(rises) // 4) + 1):
        blocks = rises[: len(rises) // cycle * cycle].reshape(-1, cycle)
        busy = (blocks.min(axis=1) >= 0) & (blocks.max(axis=1) > 0)
        blocks = blocks[busy]
        if len(blocks) < 4 or np.sum(busy[:-1] & ~busy[1:]) > len(blocks) / 5:  # a whole cycle always holds a scrape
            continue
        shares = blocks / blocks.mean(axis=1, keepdims=True)
        pattern = np.median(shares, axis=0)
        low, high = pattern.min(), pattern.max()
        scrape = high - low  # as a share of a step
        if scrape < 0.03 or scrape * steps[0] > _LONGEST_SCRAPE:
            continue
        two_levels = np.minimum(pattern - low, high - pattern).max() < 0.15 * scrape
        whole_scrapes = abs(low / scrape - round(low / scrape)) < 0.2
        repeats = np.quantile(np.abs(shares - pattern).max(axis=1), 0.75) < scrape / 2
        if two_levels and whole_scrapes and repeats:
            return cycle
    return 1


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
