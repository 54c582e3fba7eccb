"""Reads, writes and restores by fio and IOR."""

import math
from collections.abc import Iterable, Iterator

from ...formats.numbers import byte_size
from ..kit.budget import DataSet
from ..kit.plan import MEMORY_MULTIPLE, OLDEST_FIO, Benchmark
from ..kit.request_mix import request_percentages
from ..requirements import Topic
from .benchmark_runs import BenchmarkRun
from .settings import RunSettings
from .trial import SLACK, Measure, Trial, client_shortfalls, length_shortfalls, measure_of

_LARGER_REQUESTS = 1.1  # sizes are rounded to pages, and their shares to whole percentages


def transfer_trials(benchmark: Benchmark, results: Iterable[BenchmarkRun], data_set: DataSet) -> Iterator[Trial]:
    for result in results:
        reading = result.reading
        if reading.operation == ("write" if benchmark.method == "write" else "read"):
            shortfalls = [
                *client_shortfalls(reading.clients, benchmark),
                *transfer_shortfalls(benchmark, result, data_set),
                *_length(benchmark, result),
                *(["it shared the storage with traffic the other way"] if reading.mixed else []),
            ]
            yield Trial(
                (reading.file,),
                reading.tool,
                (transfer_measure(benchmark, result),),
                reading.run_count or 1,
                result.tag,
                reading.clients,
                tuple(dict.fromkeys(shortfalls)),
                reading.latency.get(99),
            )


def transfer_measure(benchmark: Benchmark, result: BenchmarkRun) -> Measure:
    return measure_of(benchmark.requirement, result.reading.operation, result.reading.lowest, result.reading.runs)


def transfer_shortfalls(benchmark: Benchmark, result: BenchmarkRun, data_set: DataSet) -> Iterator[str]:
    """Why the reads or the writes of a run do not count, whether they ran alone or in a mixed load."""
    reading, writes = result.reading, benchmark.method == "write"
    who = "writers" if writes else "readers"
    if benchmark.processes.total and reading.processes is None:
        yield f"the file does not say how many {who} ran"
    elif (reading.processes or 0) < benchmark.processes.total:
        yield f"too few {who}: {reading.processes:,} of {benchmark.processes.total:,}"
    if writes and not reading.durable:
        yield "unsynced writes" if reading.durable is False else "the file does not say that the writes were synced"
    if not writes and reading.cached is not False:
        yield "a cache could have served the reads" if reading.cached else "the file does not rule out cached reads"
    if result.looping_fio:
        yield f"{result.looping_fio} may loop over one file in a timed sequential run; it takes {OLDEST_FIO} or later"
    if reading.stonewalled:
        yield "stonewalled: the rate leaves stragglers out"
    yield from _data_shortfalls(benchmark, result, data_set)
    if transfer_measure(benchmark, result).met:  # a run that misses even with an advantage has failed
        yield from _advantages(benchmark, result.settings)
        if _has_too_many_processes(benchmark, result):
            yield f"too many {who}: {reading.processes:,} in place of {benchmark.processes.total:,}"


def _has_too_many_processes(benchmark: Benchmark, result: BenchmarkRun) -> bool:
    """Whether more ran than the jobs state, once that is rounded up to the same number on each client."""
    if result.tag and benchmark.method == "read":  # the kit's read tests share one data set, and so its readers
        return False
    load, clients = benchmark.requirement.load, result.reading.clients or 1
    stated = (load.writers if benchmark.method == "write" else load.readers).total
    if not stated:
        return False
    return (result.reading.processes or 0) > math.ceil(stated / clients) * clients


def _advantages(benchmark: Benchmark, settings: RunSettings) -> Iterator[str]:
    """The settings that differ from the requirement in the supplier's favour."""
    yield from settings.advantages
    if benchmark.is_depth_stated and settings.depth > benchmark.depth:
        yield f"too deep a queue: {settings.depth:,} requests in place of {benchmark.depth:,}"
    if not benchmark.requirement.requests:
        return
    asked = sum(size * percent for size, percent in request_percentages(benchmark.requirement.requests)) / 100
    if settings.request is None:
        yield "the file does not say how large its requests were"
    elif settings.request > asked * _LARGER_REQUESTS:
        yield f"too large requests: {byte_size(settings.request)} on average, in place of {byte_size(asked)}"
    if settings.sequential:
        yield "sequential reads, where samples are read at random"


def _data_shortfalls(benchmark: Benchmark, result: BenchmarkRun, data_set: DataSet) -> Iterator[str]:
    tag, needed = result.tag, benchmark.volume
    if benchmark.method == "read":
        if not (memory := data_set.memory or (tag.memory if tag else 0)):
            yield "the data set cannot be held against client memory: the inventory needs node_memory"
            return
        clients = max(benchmark.clients, result.reading.clients or 0)
        # Less than the full size will do only where no client's cache takes part.
        needed = clients * (data_set.per_client(memory, clients) if result.reading.direct else MEMORY_MULTIPLE * memory)
    if result.data_set is None:
        # With several clients, fio leaves out the options of a mixed run's writer. Those of the kit are known.
        if not (tag and result.reading.mixed and benchmark.method == "write"):
            yield "the file does not say how much distinct data it used"
    elif result.data_set < needed * SLACK:
        yield f"too little data: {byte_size(result.data_set)} of {byte_size(needed)}"


def _length(benchmark: Benchmark, result: BenchmarkRun) -> Iterator[str]:
    moved = result.reading.bytes_moved or 0
    if not benchmark.seconds:
        if moved < benchmark.volume * SLACK:
            yield f"too short: it moved {byte_size(moved)} of {byte_size(benchmark.volume)}"
        return
    burst = benchmark.requirement.topic in (Topic.READ_BURST, Topic.CLIENT_READ)
    # A burst may end early if it has read the whole data set.
    if not (burst and result.data_set and moved >= result.data_set * SLACK):
        yield from length_shortfalls(result.reading, benchmark.seconds)
