"""The network: iperf3 from all clients at once."""

from collections.abc import Iterable, Iterator, Sequence

from ...formats.kinds import Kind
from ..kit.plan import Benchmark
from ..requirements import Topic
from .benchmark_runs import BenchmarkRun
from .trial import Measure, Trial, client_shortfalls, files_of, length_shortfalls

_OVERLAP = 0.9


def network_trials(benchmark: Benchmark, results: Iterable[BenchmarkRun], efficiency: float) -> Iterator[Trial]:
    """A trial for each run of iperf3. It counts payload, so it is held to the line rate × the efficiency."""
    requirement = benchmark.requirement
    operation = "receive" if requirement.topic is Topic.NETWORK_READ else "send"
    for group in _runs([result for result in results if result.reading.operation == operation]):
        tag, clients = group[0].tag, len({result.client for result in group})
        rate, share = _rate_together(group)
        shortfalls = list(client_shortfalls(clients, benchmark))
        shortfalls += length_shortfalls(
            min(group, key=lambda each: each.reading.duration or 0).reading, benchmark.seconds
        )
        if any(result.loopback for result in group):
            shortfalls.append("it ran within one host and crossed no network")
        if share < _OVERLAP:
            shortfalls.append("the clients did not run at the same time")
        measure = Measure("payload", Kind.LINK, rate, benchmark.threshold * efficiency, runs=(rate,))
        yield Trial(files_of(group), "iperf3", (measure,), 1, tag, clients, tuple(shortfalls))


def _runs(results: Sequence[BenchmarkRun]) -> list[list[BenchmarkRun]]:
    """The results that belong together: by the kit's label, or else because they overlap in time."""
    runs: list[list[BenchmarkRun]] = []
    for result in sorted(results, key=lambda each: (str(each.tag), str(each.span))):
        first = runs[-1][0] if runs else None
        if first and first.tag == result.tag and (first.tag or _overlap(first, result)):
            runs[-1].append(result)
        else:
            runs.append([result])
    return runs


def _overlap(first: BenchmarkRun, later: BenchmarkRun) -> bool:
    return bool(first.span and later.span and later.span[0] < first.span[0] + (first.span[1] - first.span[0]) / 2)


def _rate_together(group: Sequence[BenchmarkRun]) -> tuple[float, float]:
    """All bits over the time from the first start to the last end, and the share of it in which all ran."""
    spans = [result.span for result in group if result.span]
    if len(group) == 1 or len(spans) < len(group):
        return max(result.reading.mean for result in group), float(len(group) == 1)
    starts, ends = zip(*spans, strict=True)
    whole = max(ends) - min(starts)
    bits = sum(result.reading.mean * result.reading.duration for result in group if result.reading.duration)
    return bits / whole.total_seconds(), (min(ends) - max(starts)) / whole
