"""Reads, writes and metadata in one window."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from ..kit.budget import DataSet
from ..kit.plan import Benchmark
from .benchmark_runs import BenchmarkRun
from .metadata import metadata_measures, metadata_shortfalls
from .transfers import transfer_measure, transfer_shortfalls
from .trial import Measure, Trial, client_shortfalls, files_of, length_shortfalls

_COVERED = 0.75  # the share of the window in which mdtest must be running; it takes time to start again


def mixed_trials(benchmark: Benchmark, results: Sequence[BenchmarkRun], data_set: DataSet) -> Iterator[Trial]:
    """A trial for each run of fio. Directions from different runs are never put together."""
    directions = [part.method for part in benchmark.parts if part.method != "metadata"]
    windows = defaultdict(list)
    for result in results:
        reading = result.reading
        if reading.operation in directions:
            windows[reading.file, result.tag, None if reading.mixed else reading.name].append(result)
    launches = [result for result in results if result.reading.tool == "mdtest"]
    for group in windows.values():
        for window in _by_start(group):
            yield _trial(benchmark, window, launches, data_set)


def _by_start(results: Sequence[BenchmarkRun]) -> list[list[BenchmarkRun]]:
    """One file's results, grouped into the runs that started together."""
    windows: list[list[BenchmarkRun]] = []
    for result in results:
        if windows and _together(windows[-1][0], result):
            windows[-1].append(result)
        else:
            windows.append([result])
    return windows


def _together(first: BenchmarkRun, second: BenchmarkRun) -> bool:
    one, other = first.reading, second.reading
    if one.started is None or other.started is None:
        return one.operation != other.operation
    apart, duration = abs((one.started - other.started).total_seconds()), one.duration or 0
    return apart <= 0.1 * duration


def _trial(benchmark: Benchmark, window: list[BenchmarkRun], launches: list[BenchmarkRun], data_set: DataSet) -> Trial:
    first, used = window[0], list(window)
    measures: list[Measure] = []
    shortfalls: list[str] = []
    for part in benchmark.parts:
        if part.method == "metadata":
            beside = _beside(first, launches)
            used += beside
            measures += metadata_measures(part, beside)
            shortfalls += _coverage(first, beside) or metadata_shortfalls(part, beside)
        elif own := [each for each in window if each.reading.operation == part.method]:
            # Where groups of jobs went the same way, only the largest is sure to have been there throughout.
            result = max(own, key=lambda each: each.reading.bytes_moved or 0)
            measures.append(transfer_measure(part, result))
            shortfalls += transfer_shortfalls(part, result, data_set)
            shortfalls += length_shortfalls(result.reading, benchmark.seconds)
            if len(own) < len(window) and not result.reading.mixed:
                shortfalls.append("not mixed: the reads and writes did not run at the same time")
            if (result.reading.clients or 0) < part.clients:
                shortfalls += client_shortfalls(result.reading.clients, part)
        else:
            shortfalls.append(f"not mixed: no {part.method}s ran at the same time")
    clients = max(each.reading.clients or 0 for each in used) or None
    if not any(each.startswith("too few clients") for each in shortfalls):
        shortfalls += client_shortfalls(clients, benchmark)
    latency = next((each.reading.latency.get(99) for each in window if each.reading.operation == "read"), None)
    tool = " and ".join(dict.fromkeys(each.reading.tool for each in used))
    unique = tuple(dict.fromkeys(shortfalls))
    return Trial(files_of(used), tool, tuple(measures), 1, first.tag, clients, unique, latency)


def _beside(transfer: BenchmarkRun, launches: list[BenchmarkRun]) -> list[BenchmarkRun]:
    if transfer.tag:
        return [each for each in launches if each.tag == transfer.tag]
    if not (window := transfer.span):
        return []
    return [each for each in launches if each.span and each.span[0] < window[1] and window[0] < each.span[1]]


def _coverage(transfer: BenchmarkRun, launches: list[BenchmarkRun]) -> list[str]:
    spans = sorted({each.span for each in launches if each.span})
    if not transfer.span or not spans:
        return ["not mixed: no metadata operations are shown to have run at the same time"]
    start, end = transfer.span
    covered, reached = timedelta(), start
    for began, ended in spans:
        covered += max(timedelta(), min(ended, end) - max(began, reached))
        reached = max(reached, min(ended, end))
    if (share := covered / (end - start)) < _COVERED:
        return [f"not mixed: mdtest ran for only {share:.0%} of the window"]
    # A launch that runs on after the window may have met no load in some phase. The lowest rate then needs others.
    grace = (end - start) * 0.02
    inside = {
        e.reading.operation for e in launches if e.span and start - grace <= e.span[0] <= e.span[1] <= end + grace
    }
    if outside := sorted({each.reading.operation for each in launches} - inside):
        return [f"not mixed: no launch of mdtest with {', '.join(outside)} lies within the window"]
    return []
