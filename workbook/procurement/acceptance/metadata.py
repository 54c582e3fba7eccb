"""File operations by mdtest, weighed by the inventory's mix."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ...evidence import EvidenceReading
from ...formats.numbers import number
from ..kit.plan import METADATA, Benchmark
from .benchmark_runs import BenchmarkRun
from .trial import SLACK, Measure, Trial, client_shortfalls, files_of, measure_of


def metadata_trials(benchmark: Benchmark, results: Iterable[BenchmarkRun]) -> Iterator[Trial]:
    """A trial for each run of the kit. Launches without its label are grouped by size, as each may hold one phase."""
    groups = defaultdict(list)
    for result in results:
        if result.reading.tool == "mdtest":
            groups[result.tag, result.reading.clients, result.reading.processes].append(result)
    for (tag, clients, _), group in groups.items():
        shortfalls = metadata_shortfalls(benchmark, group)
        repeats = min(
            sum(each.reading.run_count or 1 for each in group if each.reading.operation == operation)
            for operation in benchmark.requirement.mix
        )
        measures = metadata_measures(benchmark, group)
        yield Trial(files_of(group), "mdtest", measures, 1 if tag else repeats, tag, clients, tuple(shortfalls))


def _lowest_rates(benchmark: Benchmark, results: Sequence[BenchmarkRun]) -> dict[str, float]:
    rates: dict[str, float] = {}
    for reading in (result.reading for result in results):
        if reading.operation in benchmark.requirement.mix:
            rates[reading.operation] = min(reading.lowest, rates.get(reading.operation, reading.lowest))
    return rates


def metadata_measures(benchmark: Benchmark, results: Sequence[BenchmarkRun]) -> tuple[Measure, ...]:
    """The rate of the mix. mdtest runs one operation at a time, so each counts for its share of the time."""
    mix, rates = benchmark.requirement.mix, _lowest_rates(benchmark, results)
    if rates.keys() != mix.keys():
        return ()
    rate = 1 / sum(share / rates[name] for name, share in mix.items()) if all(rates.values()) else 0
    each = ", ".join(f"{name} {number(rates[name])}" for name in mix)
    return (measure_of(benchmark.requirement, "metadata", rate)._replace(detail=each),)


def metadata_shortfalls(benchmark: Benchmark, results: Sequence[BenchmarkRun]) -> list[str]:
    mix = benchmark.requirement.mix
    measured = _lowest_rates(benchmark, results)
    shortfalls = [f"no rate for {name}, which is in the mix" for name in mix if name not in measured]
    launches = defaultdict(list)
    for reading in (result.reading for result in results):
        launches[reading.file, reading.started].append(reading)
        shortfalls += client_shortfalls(reading.clients, benchmark)
        if reading.operation in mix.keys() & {"stat", "open"} and reading.cached is not False:
            shortfalls.append(f"a client's cache could have served {reading.operation}")
    for phases in launches.values():
        is_in_mix = any(each.operation in mix for each in phases)
        if is_in_mix and not any(_is_long_enough(each, benchmark) for each in phases):
            shortfalls.append(f"too short: no phase is shown to last {METADATA} s")
    return list(dict.fromkeys(shortfalls))


def _is_long_enough(phase: EvidenceReading, benchmark: Benchmark) -> bool:
    """Whether it lasts as long as the kit's, or does as many operations as the threshold gives in that time."""
    if phase.duration is None:
        return False
    return phase.duration * max(1, phase.highest / benchmark.threshold) >= METADATA * SLACK
