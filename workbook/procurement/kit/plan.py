"""The benchmark behind each requirement, at full scale. The kit runs it, and `accept` holds results to it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ...calculation.evaluation import Evaluation
from ..requirements import Headcount, Requirement, Topic
from ..requirements.capacity import on_delivery
from ..requirements.load import in_tender_order

GB, TB = 10**9, 10**12
PAGE = 4096  # direct I/O moves whole pages
BULK_REQUEST = 4 * 2**20
MEMORY_MULTIPLE = 5
OLDEST_FIO = "3.30"  # before it, a timed sequential job starts its first file again instead of going on to the next
FILL = 0.8  # the share of the required capacity that the tests may take
RUNS, CHECKPOINT_RUNS = 3, 10
# Seconds. A sustained window follows the jobs' own, within these two.
BURST, MIXED, NETWORK, METADATA, STEADY = 300, 600, 60, 30, 60
SHORTEST_WINDOW, LONGEST_WINDOW = 600, 3600
# What is assumed where the inventory is silent.
PROCESSES, QUEUE_DEPTH = 8, 8

Method = Literal["read", "write", "restore", "mixed", "metadata", "network", "checkpoint"]


class Processes(NamedTuple):
    """The processes of a test: at least `total` in all, and `each` on every client."""

    total: int = 0
    each: int = 1


_ONE_EACH = Processes()


@dataclass(frozen=True)
class Benchmark:
    requirement: Requirement
    method: Method
    runs: int
    clients: int  # the fewest that will do
    exact: bool  # the inventory counts every client, so no more are used
    seconds: int = 0  # of a run that is timed
    volume: int = 0  # bytes of a checkpoint, over all clients
    processes: Processes = _ONE_EACH
    depth: int = QUEUE_DEPTH
    is_depth_stated: bool = False
    shard: int = 0  # bytes of one file; 0 if the inventory does not say
    sample: int = 0  # bytes of one read; 0 for bulk requests
    parts: tuple["Benchmark", ...] = ()
    decides: bool = True  # False where only the application can meet the requirement
    assumed: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a field, and the jobs that lack it

    @property
    def threshold(self) -> float:
        """The requirement's threshold; 0 for the mixed load, whose parts have their own."""
        return self.requirement.threshold or 0

    @property
    def id(self) -> str:
        return self.requirement.id

    def part(self, method: Method) -> "Benchmark | None":
        """What it does of this method, alone or as part of a mixed load."""
        return next((each for each in (self, *self.parts) if each.method == method), None)


def benchmarks(evaluation: Evaluation, requirements: Iterable[Requirement]) -> dict[str, Benchmark]:
    """The benchmarks by requirement id. What no benchmark can show, such as a capacity, has none."""
    sizer = _Sizer(evaluation)
    return {each.id: found for each in requirements if (found := sizer.benchmark(each))}


def bytes_a_second(requirement: Requirement) -> float:
    """A rate's threshold in bytes a second."""
    gigabytes = requirement.threshold or 0
    return gigabytes * GB


def room_for_tests(evaluation: Evaluation) -> int | None:
    """The bytes that the tests may fill on a storage of just the required size. None if no size is required."""
    usable = on_delivery(evaluation, "shared").number
    return round(usable * FILL * TB) if usable else None


class _Sizer:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation

    def benchmark(self, requirement: Requirement) -> Benchmark | None:
        jobs, rate = requirement.load.jobs, bytes_a_second(requirement)
        match requirement.topic:
            case Topic.READ_BURST | Topic.CLIENT_READ:
                return self._reads(requirement, BURST)
            case Topic.READ_SUSTAINED:
                return self._reads(requirement, self._window(jobs, "read_window"))
            case Topic.BATCH_LATENCY if self.evaluation.row("jobs", requirement.job, "read_from").value == "shared":
                return replace(self._reads(requirement, BURST, always_samples=True), decides=False)
            case Topic.WRITE_BURST:
                saves, steady = (
                    self.evaluation.row("overlaps", requirement.overlap, name).number or 0
                    for name in ("backlog_peak", "steady_writes")
                )
                return self._transfer(
                    requirement, "write", CHECKPOINT_RUNS, saves * TB + self._fitted(steady * GB * STEADY, saves * TB)
                )
            case Topic.WRITE_SUSTAINED:
                window = self._window(jobs, "shared_interval")
                return replace(self._transfer(requirement, "write", RUNS, self._fitted(rate * window)), seconds=window)
            case Topic.CLIENT_WRITE:
                return self._transfer(requirement, "write", RUNS, self._fitted(rate * STEADY))
            case Topic.RESTORE_RATE if self._scenario(requirement, "restore_from") == "shared":
                size = float(self._scenario(requirement, "restore_size") or 0) * TB
                return self._transfer(requirement, "restore", CHECKPOINT_RUNS, size or rate * STEADY)
            case Topic.CHECKPOINT_PAUSE | Topic.DRAIN_DEADLINE:
                size = self._job(requirement.job, "generation_size") * TB
                return replace(self._transfer(requirement, "checkpoint", CHECKPOINT_RUNS, size), decides=False)
            case Topic.METADATA:
                return self._metadata(requirement)
            case Topic.MIXED:
                return self._mixed(requirement)
            case Topic.NETWORK_READ | Topic.NETWORK_WRITE:
                return replace(
                    self._on_clients(requirement, "network", RUNS), seconds=NETWORK, processes=Processes(0, PROCESSES)
                )
        return None

    def _fitted(self, volume: float, beside: float = 0) -> float:
        """A volume of steady writes, kept to half of the room: the inventory plans no capacity for them."""
        room = room_for_tests(self.evaluation)
        return volume if room is None else min(volume, max(room / 2 - beside, 0))

    def _job(self, job: str, name: str) -> float:
        return self.evaluation.row("jobs", job, name).number or 0

    def _scenario(self, requirement: Requirement, name: str) -> str | float | None:
        reading = self.evaluation.row("recovery", requirement.scenario, name)
        return reading.number if reading.quantity.kind.numeric else str(reading.value)

    def _window(self, jobs: Sequence[str], name: str) -> int:
        return math.ceil(min(LONGEST_WINDOW, max([SHORTEST_WINDOW, *(self._job(job, name) for job in jobs)])))

    def _leader(self, requirement: Requirement, figure: str) -> str:
        """The job that moves the most, whose sizes and queue depth the benchmark takes."""
        jobs = in_tender_order(self.evaluation, requirement.load.jobs)
        return max(jobs, key=lambda job: self._job(job, figure) * self._job(job, "instances"), default="")

    def _on_clients(self, requirement: Requirement, method: Method, runs: int) -> Benchmark:
        clients = requirement.load.clients
        fewest = max(1, clients.stated + len(clients.silent))  # a job has a client, whether it says so or not
        assumed = (("nodes", clients.silent),) if clients.silent else ()
        return Benchmark(requirement, method, runs, fewest, bool(clients.total), assumed=assumed)

    def _with_processes(self, benchmark: Benchmark, field: str, count: Headcount, leader: str) -> Benchmark:
        """The benchmark with its processes, and the leading job's shard size and queue depth."""
        depth, shard = (self._job(leader, name) if leader else 0 for name in ("queue_depth", "shard_size"))
        used = {} if benchmark.method == "checkpoint" else {"queue_depth": depth, "shard_size": shard}
        lacking = [(name, (leader,)) for name, value in used.items() if not value and leader]
        return replace(
            benchmark,
            processes=Processes(count.stated, 1 if count.total else PROCESSES),
            depth=int(depth) or QUEUE_DEPTH,
            is_depth_stated=bool(depth),
            shard=round(shard * TB),
            assumed=(*benchmark.assumed, *([(field, count.silent)] if count.silent else []), *lacking),
        )

    def _reads(self, requirement: Requirement, seconds: int, always_samples: bool = False) -> Benchmark:
        leader = self._leader(requirement, "dataset_cold")
        plain = self._on_clients(requirement, "read", RUNS)
        benchmark = self._with_processes(plain, "readers", requirement.load.readers, leader)
        sample = round(self._job(leader, "sample_size") * TB) if leader else 0
        if leader and not sample and (always_samples or not benchmark.shard):
            benchmark = replace(benchmark, assumed=(*benchmark.assumed, ("sample_size", (leader,))))
        # Samples that are packed into shards reach the storage in bulk.
        scattered = always_samples or not benchmark.shard
        return replace(benchmark, seconds=seconds, sample=sample if scattered else 0)

    def _transfer(self, requirement: Requirement, method: Method, runs: int, volume: float) -> Benchmark:
        load, reads = requirement.load, method == "restore"
        field, count = ("readers", load.readers) if reads else ("writers", load.writers)
        leader = self._leader(requirement, "generation_size" if reads else "write_burst")
        benchmark = self._with_processes(self._on_clients(requirement, method, runs), field, count, leader)
        return replace(benchmark, volume=max(1, round(volume)))

    def _metadata(self, requirement: Requirement) -> Benchmark:
        benchmark = self._on_clients(requirement, "metadata", RUNS)
        # One client creates a file, the next looks it up, and a third opens it: none has it cached.
        clients = max(benchmark.clients, 3 if "open" in requirement.mix else 2)
        return replace(benchmark, clients=clients, seconds=METADATA, processes=Processes(0, PROCESSES))

    def _mixed(self, requirement: Requirement) -> Benchmark:
        parts = tuple(part for each in requirement.parts if (part := self.benchmark(each)))
        benchmark = self._on_clients(requirement, "mixed", RUNS)
        clients = max(each.clients for each in (benchmark, *parts))
        return replace(benchmark, clients=clients, seconds=MIXED, parts=parts)
