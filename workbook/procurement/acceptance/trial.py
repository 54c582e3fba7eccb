"""A trial is one test of a requirement: what was run, what it measured, and any reason why it does not count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...evidence import EvidenceReading
from ...evidence.kit_tag import Tag
from ...formats.kinds import Kind
from ...formats.numbers import number
from ..kit.plan import Benchmark
from ..requirements import Direction, Requirement, Topic
from .benchmark_runs import BenchmarkRun

SLACK = 0.99  # tools round their sizes and times


class Measure(NamedTuple):
    """One quantity over the runs of a trial, against its threshold."""

    what: str
    kind: Kind
    worst: float
    threshold: float
    direction: Direction = Direction.AT_LEAST
    runs: tuple[float, ...] = ()  # empty where the file holds only their summary
    detail: str = ""

    @property
    def margin(self) -> float:
        """By what share it beats the threshold; below 0 if it does not."""
        excess = round(self.worst / self.threshold - 1, 12)  # so that float noise decides nothing
        return excess if self.direction is Direction.AT_LEAST else -excess

    @property
    def met(self) -> bool:
        return self.margin >= 0


@dataclass(frozen=True)
class Trial:
    files: tuple[str, ...]
    tool: str
    measures: tuple[Measure, ...]
    count: int = 1  # of runs
    tag: Tag | None = None
    clients: int | None = None
    shortfalls: tuple[str, ...] = ()  # why it is not comparable
    latency: float | None = None  # seconds, the 99th percentile of a request
    source: str = ""  # how an observation was made

    @property
    def counts(self) -> bool:
        return not self.shortfalls

    @property
    def met(self) -> bool:
        return all(measure.met for measure in self.measures)


def measure_of(requirement: Requirement, what: str, worst: float, runs: Iterable[float] = ()) -> Measure:
    assert requirement.threshold is not None  # only the mixed requirement has none, and it is measured by its parts
    return Measure(what, requirement.kind, worst, requirement.threshold, requirement.direction, tuple(runs))


def files_of(results: Iterable[BenchmarkRun]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.reading.file for result in results))


def client_shortfalls(clients: int | None, benchmark: Benchmark) -> Iterator[str]:
    # Where a job's own links may be what limits it, more clients would flatter the storage.
    capped = benchmark.exact and (benchmark.clients == 1 or benchmark.requirement.topic is Topic.RESTORE_RATE)
    if clients is None:
        yield "the file does not say how many clients ran"
    elif clients < benchmark.clients:
        yield f"too few clients: {clients:,} of {benchmark.clients:,}"
    elif capped and clients > benchmark.clients:
        yield f"too many clients: {clients:,} in place of {benchmark.clients:,}"


def length_shortfalls(reading: EvidenceReading, seconds: int) -> Iterator[str]:
    if reading.duration is None:
        yield "the file does not say how long it ran"
    elif reading.duration < seconds * SLACK:
        yield f"too short: {number(reading.duration)} s of {seconds:,} s"
