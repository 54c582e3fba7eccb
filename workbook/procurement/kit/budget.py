"""The space and the time that the tests take. `run.sh` sizes the data set by the same rule as `accept` judges it."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from ...calculation.evaluation import Evaluation
from ..requirements import Topic
from .plan import GB, MEMORY_MULTIPLE, TB, Benchmark, room_for_tests

_METADATA_PHASES = 4  # create, stat, open and delete


@dataclass(frozen=True)
class DataSet:
    """The files that the read tests range over: five times the clients' memory, or as much as the capacity holds."""

    memory: int | None  # bytes in one client
    limit: int | None  # bytes over all clients; None if no capacity is required
    clients: int  # of the widest read test

    def per_client(self, memory: int, clients: int = 0) -> int:
        """The bytes of each client. `clients` is how many ran, which may be more than the tests ask for."""
        wanted = MEMORY_MULTIPLE * memory
        return wanted if self.limit is None else min(wanted, self.limit // max(self.clients, clients, 1))


def data_set_of(evaluation: Evaluation, tests: Collection[Benchmark]) -> DataSet:
    """The data set for these tests. It stays while they run, so it leaves room for the largest."""
    memory, room = evaluation.site("node_memory").number, room_for_tests(evaluation)
    largest = max(map(bytes_written, tests), default=0)
    return DataSet(
        None if memory is None else round(memory * TB),
        None if room is None else max(room - largest, room // 4),
        max((test.clients for test in tests if test.part("read")), default=0),
    )


def bytes_written(test: Benchmark) -> int:
    """The most that the test holds on the storage at one time, apart from the data set."""
    return sum(each.volume for each in (test, *test.parts))


def write_rate(tests: Collection[Benchmark]) -> int:
    """Bytes a second that the storage must take; 0 if no rate is required."""
    bursts = (test.threshold for test in tests if test.requirement.topic is Topic.WRITE_BURST)
    return math.ceil(next(bursts, 0) * GB)


def seconds_taken(test: Benchmark, writes: int) -> int:
    """The time of all runs on a storage that just meets the requirements. `writes` is its `write_rate`."""
    if test.seconds:
        return test.runs * test.seconds * (_METADATA_PHASES if test.method == "metadata" else 1)
    threshold = test.requirement.threshold or 1
    if test.method == "checkpoint":  # the threshold is a save's time, and each save is read back
        return math.ceil(2 * test.runs * (test.volume / writes if writes else threshold))
    prepared = test.volume / (writes or threshold * GB) if test.method == "restore" else 0
    return math.ceil(prepared + test.runs * test.volume / (threshold * GB))
