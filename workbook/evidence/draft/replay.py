"""A cluster's history, played again with saves: each run saves at every interval from its own start."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...formats.tables.arrays import Numbers

_SAVES_AT_A_TIME = 500_000  # which bounds the memory

Progress = Callable[[float], None]  # takes the share that is done


@dataclass(frozen=True)
class SavingRuns:
    """Each array has a number for each run. Times are in seconds."""

    start: Numbers
    end: Numbers
    gpus: Numbers
    interval: Numbers
    window: Numbers  # in which a save is written
    rate: Numbers  # GB/s, while it is
    slack: Numbers  # how much longer a save may take before it stops the job

    @property
    def saves(self) -> Numbers:
        """How many each run makes. A save counts if it ends within its run."""
        return np.maximum(0, np.floor((self.end - self.start - self.window) / self.interval + 1e-9))


class WriteDemand(NamedTuple):
    """The writes that saves meet when they start, their own included."""

    rates: Numbers  # rising
    saves: Numbers  # how many meet no more than each

    def met_by(self, share: float) -> float:
        """The lowest rate that is enough for this share of the saves."""
        return float(self.rates[np.searchsorted(self.saves, self.saves[-1] * share - 1e-6)])


class _Period(NamedTuple):
    """A part of the history, with the saves that are written in it."""

    moments: Numbers  # from its start to its end, with each moment at which the demand changes
    demand: Numbers  # from each moment to the next
    starts: NDArray[np.intp]  # the moment of each save that starts in it
    ends: NDArray[np.intp]  # the moment of each save that ends in it
    ending_runs: NDArray[np.intp]  # the runs of those


def write_demand(runs: SavingRuns, progress: Progress) -> WriteDemand:
    """Some run must make a save."""
    met = [
        np.unique(period.demand[period.starts].astype(np.float32), return_counts=True)
        for period in _periods(runs, progress)
    ]
    rates, counts = (np.concatenate(parts) for parts in zip(*met, strict=True))
    order = np.argsort(rates)
    return WriteDemand(rates[order].astype(np.float64), np.cumsum(counts[order], dtype=np.float64))


def gpu_seconds_lost(runs: SavingRuns, write_rates: Sequence[float], progress: Progress) -> list[float]:
    """At each rate of the storage, the GPU time that is lost beyond the permitted pauses.

    What storage cannot take at once waits in a queue. A save is done when the queue that stood at the end of its window
    has been written. It costs its run at most one interval.
    """
    lost, queued = [0.0 for _ in write_rates], [0.0 for _ in write_rates]
    for period in _periods(runs, progress):
        lengths, own = np.diff(period.moments), period.ending_runs
        slack, interval, gpus = runs.slack[own], runs.interval[own], runs.gpus[own]
        for at, rate in enumerate(write_rates):
            balance = queued[at] + np.append(0, np.cumsum((period.demand[:-1] - rate) * lengths))
            queue = balance - np.minimum(0, np.minimum.accumulate(balance))
            lost[at] += float(np.sum(np.clip(queue[period.ends] / rate - slack, 0, interval) * gpus))
            queued[at] = float(queue[-1])
    return lost


def _periods(runs: SavingRuns, progress: Progress) -> Iterator[_Period]:
    saves, origin = runs.saves, runs.start.min()
    start, end = runs.start - origin, runs.end - origin
    count = math.ceil(saves.sum() / _SAVES_AT_A_TIME)
    edges = np.linspace(0, end.max() + 1, count + 1)
    for number in range(count):
        progress(number / count)
        opens, closes = edges[number : number + 2]
        # Each run's saves by their numbers, with one to spare at either end.
        first = np.maximum(1, np.floor((opens - runs.window - start) / runs.interval))
        last = np.minimum(saves, np.ceil((closes - start) / runs.interval))
        counts = np.maximum(0, last - first + 1).astype(np.intp)
        own = np.repeat(np.arange(len(counts)), counts)
        nth = first[own] + np.arange(len(own)) - np.repeat(np.cumsum(counts) - counts, counts)
        begins = (start[own] + nth * runs.interval[own]).round(3)
        ends = np.maximum((begins + runs.window[own]).round(3), begins + 0.001)

        times = np.concatenate((begins, ends, (opens, closes))).clip(opens, closes)
        moments, at = np.unique(times, return_inverse=True)
        at_begin, at_end = at[: len(own)], at[len(own) : -2]
        changes = np.bincount(at_begin, runs.rate[own], len(moments)) - np.bincount(
            at_end, runs.rate[own], len(moments)
        )
        begun, ended = ((opens <= each) & (each < closes) for each in (begins, ends))
        yield _Period(moments, np.cumsum(changes, dtype=np.float64), at_begin[begun], at_end[ended], own[ended])
