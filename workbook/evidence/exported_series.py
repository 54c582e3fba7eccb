"""The series that a monitoring system exported, as the demand of jobs.

A series has a job, an operation and a unit. Each is taken from `--series`, or from the series' own name and labels
where those are plain. Nothing is guessed, and series are added up only if they are different nodes or the user says so.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable, quoted
from ..formats.kinds import Kind
from ..formats.numbers import some
from ..formats.units import unit_worth
from .clock import Clock
from .options import TraceOptions
from .trace_table import TrafficColumn
from .traffic import Demand, Samples, demand_of, is_sum

_NODE_LABELS = ("node", "host", "hostname", "client", "pod", "instance")
# Not `job`: in Prometheus that is the scrape job.
_JOB_LABELS = ("job_name", "jobname", "slurm_job_name", "slurm_job", "job_id", "jobid", "slurm_job_id", "slurmjobid")
_OPERATION_LABELS = ("operation", "op", "direction", "type", "mode", "rw")
_OPERATION_WORDS = {
    "read": "reads?",
    "write": "writes?|written",
    "open": "opens?",
    "stat": "stat|getattr",
    "create": "creates?",
    "rename": "renames?",
    "delete": "deletes?|unlinks?",
}
_SERVER = re.compile(r"(?i)(oss|mds|ost|mdt|nsd)[-_]?\d*\b")
_TARGET = re.compile(r"-(OST|MDT)[0-9a-f]{4}$")  # of Lustre
_OF_A_TARGET = ("target", "component")
_TRANSFERS = ("read", "write")
_HOW = "Say what each is, as --series 'WORDS=read MB/s' or --series 'WORDS=ignore'"


@dataclass(frozen=True)
class ExportedSeries:
    name: str  # a metric's name, or a column's heading
    labels: Mapping[str, str]
    clock: Clock
    samples: Callable[[Kind, str], Samples]  # takes what the values measure, and their unit
    job: str = ""
    operation: str = ""
    unit: str = ""
    chosen: bool = False  # by --series

    @property
    def title(self) -> str:
        labels = ",".join(f"{label}={value}" for label, value in self.labels.items())
        return f"{self.name}{{{labels}}}" if labels else self.name

    @property
    def of_server(self) -> bool:
        """Whether a storage server counted it. Servers together see all of a job's traffic, and are not its nodes."""
        component = self.labels.get("component", "")
        if component == "client" or re.search("client|llite|osc|mdc", self.name):
            return False
        return bool(
            _SERVER.match(component) or _SERVER.match(self.host) or _TARGET.search(self.labels.get("target", ""))
        )

    @property
    def host(self) -> str:
        """Without the exporter's port."""
        host = next((self.labels[label] for label in _NODE_LABELS if label in self.labels), "")
        return re.sub(r"^([^:]*|\[.*\]):\d+$", r"\1", host)

    @property
    def node(self) -> str:
        return self.labels.get("client", "") if self.of_server else self.host

    @property
    def part(self) -> tuple[str, ...]:
        """What tells it from other series, apart from its node or its server."""
        places = (*_NODE_LABELS, *_OF_A_TARGET) if self.of_server else _NODE_LABELS
        return (self.name, *(f"{label}={value}" for label, value in self.labels.items() if label not in places))

    @property
    def measure(self) -> TrafficColumn | None:
        """None unless the unit fits the operation. A size or a count is a running total."""
        if self.unit == "count":
            operation = f"{self.operation}_ops" if self.operation in _TRANSFERS else self.operation
            return TrafficColumn(operation, Kind.COUNT)
        for kind in (Kind.RATE, Kind.SIZE) if self.operation in _TRANSFERS else (Kind.OPERATIONS,):
            with suppress(Unreadable):
                unit_worth(self.unit, kind)
                return TrafficColumn(self.operation, kind) if self.unit else None
        return None


def demands_of_series(
    file: str, found: Sequence[ExportedSeries], options: TraceOptions, notes: list[Problem]
) -> list[Demand]:
    job_label = _job_label(file, found, options.job_label)
    for rule in options.rules:
        if not any(rule.matches(series.title) for series in found):
            notes.append(Problem(file, f"no series has the words of --series {quoted(' '.join(rule.words))}"))
    groups: dict[tuple[str, str], list[ExportedSeries]] = defaultdict(list)
    for series in _of_traffic(file, [_explained(each, options, job_label) for each in found], notes):
        assert series.measure
        groups[series.job, series.measure.operation].append(series)
    demands = []
    for (job, _), group in groups.items():
        parts = _to_add(file, group, notes)
        first, nodes = parts[0], defaultdict(list)
        assert first.measure
        for series, samples in _without_replicas(file, parts, first.measure.kind, notes):
            nodes[series.node].append(samples)
        if demand := demand_of(file, job, first.measure, list(nodes.values()), first.clock, by_node="" not in nodes):
            demands.append(demand)
        else:
            notes.append(Problem(file, f"{first.title} has too few samples to give a rate"))
    return demands


def _without_replicas(
    file: str, group: list[ExportedSeries], kind: Kind, notes: list[Problem]
) -> Iterator[tuple[ExportedSeries, Samples]]:
    """Each series with its samples. Where two exporters report one node at the same time, only the first counts."""
    earlier: dict[tuple[str, ...], list[tuple[ExportedSeries, Samples]]] = defaultdict(list)
    replicas = []
    sampled = [(series, series.samples(kind, series.unit)) for series in group]
    for series, samples in sorted(sampled, key=lambda pair: pair[1].times.min()):
        of_node = earlier[series.host, *series.part] if series.host and not series.of_server else []
        for other, theirs in of_node:
            both = (theirs.times.min() <= samples.times) & (samples.times <= theirs.times.max())
            if both.sum() < 2 or series.labels.get("instance") == other.labels.get("instance"):
                continue
            at_same_times = np.interp(samples.times[both], theirs.times, theirs.values)
            if np.isclose(np.nanmean(samples.values[both]), np.nanmean(at_same_times), rtol=0.02, atol=0):
                replicas.append(series.title)
                later = samples.times > theirs.times.max()
                samples = samples._replace(times=samples.times[later], values=samples.values[later])
            elif not series.chosen:
                message = f"two exporters report {series.host}, and they differ: {other.title} and {series.title}"
                mend = f"Leave one out, with --series 'WORDS=ignore', or add them, with --series '*={series.operation}'"
                raise WorkbookError(Problem(file, message, mend))
        if len(samples.times):
            of_node.append((series, samples))
            yield series, samples
    if replicas:
        notes.append(Problem(file, f"these series repeat another exporter of their node: {some(replicas, 3)}"))


def _job_label(file: str, found: Sequence[ExportedSeries], stated: str) -> str:
    labels = list(dict.fromkeys(label for series in found for label in series.labels))
    if stated and labels and stated not in labels and not any(series.job for series in found):
        raise WorkbookError(Problem(file, f"no series has the label {quoted(stated)}", f"They have {some(labels)}"))
    return stated or next((label for label in _JOB_LABELS if label in labels), "")


def _explained(series: ExportedSeries, options: TraceOptions, job_label: str) -> ExportedSeries:
    """The series with its job, operation and unit, as far as they are known. A later rule wins over an earlier."""
    words = " ".join([series.name, *(series.labels.get(label, "") for label in _OPERATION_LABELS)]).lower()
    named = [name for name, spelled in _OPERATION_WORDS.items() if re.search(rf"(?<![a-z])({spelled})(?![a-z])", words)]
    series = replace(
        series,
        job=series.job or series.labels.get(job_label) or options.job,
        operation=series.operation or (named[0] if len(named) == 1 else ""),
        unit=series.unit or _unit_in_name(series.name),
    )
    own = series.operation
    for rule in options.rules:
        # `sda=read` chooses that disk's reads, and must not make reads of its writes.
        if rule.matches(series.title) and (not own or rule.operation in ("", own, "ignore")):
            stated = {part: getattr(rule, part) or getattr(series, part) for part in ("job", "operation", "unit")}
            series = replace(series, **stated, chosen=series.chosen or bool(rule.operation))
    return series


def _unit_in_name(name: str) -> str:
    """By Prometheus's conventions for the names of counters and of recording rules."""
    if re.search(r"bytes(_per_second$|\w*:i?rate\w*$)", name):
        return "B/s"
    if re.fullmatch(r"\w*bytes(_read|_written)?_total", name):
        return "B"
    return "count" if re.fullmatch(r"\w*(ops|operations|requests|stats)_total", name) else ""


def _of_traffic(file: str, found: list[ExportedSeries], notes: list[Problem]) -> list[ExportedSeries]:
    """Those that are plainly traffic. One that has an operation and no unit may be traffic too, so it is refused."""
    wanted = [series for series in found if series.operation != "ignore"]
    plain = [series for series in wanted if series.operation and series.measure]
    unclear = [series for series in wanted if not (series.operation and series.measure)]
    doubtful = [series for series in unclear if series.chosen or (series.operation and not series.unit)]
    if refused := doubtful if plain else unclear:
        raise WorkbookError(Problem(file, f"it is not plain what these series are: {_described(refused)}", _HOW))
    if not plain:
        raise WorkbookError(Problem(file, "it has no series to read", "Export one of reads or writes, with samples"))
    if unclear:
        notes.append(Problem(file, f"these series are left out: {_described(unclear)}", _HOW))
    return plain


def _described(unclear: list[ExportedSeries]) -> str:
    def lack(series: ExportedSeries) -> str:
        if series.operation and series.unit:
            return f"{quoted(series.unit)} is no unit for {series.operation} traffic"
        parts = {"direction": series.operation, "unit": series.unit}
        return "no " + " or ".join(name for name, known in parts.items() if not known)

    one_of_each = {series.part: series for series in reversed(unclear)}
    return some([f"{series.title} ({lack(series)})" for series in reversed(one_of_each.values())], separator="; ")


def _to_add(file: str, group: list[ExportedSeries], notes: list[Problem]) -> list[ExportedSeries]:
    """Of one job's series of one operation, those that make up its traffic."""
    kept = [series for series in group if series.chosen] or group
    kept = [each for each in kept if not any(map(is_sum, [*each.name.split(), *each.labels.values()]))] or kept
    if len(kept) < len(group):
        titles = {series.title for series in kept}
        others = some([series.title for series in group if series.title not in titles])
        notes.append(Problem(file, f"these series are left out, as sums or as not chosen by --series: {others}"))
    first, parts = kept[0], {series.part: series.title for series in kept}
    if len({series.measure for series in kept}) > 1:
        message = f"counters and rates cannot be added up: {some(list(parts.values()))}"
        raise WorkbookError(Problem(file, message, "Leave one sort out, with --series 'WORDS=ignore'"))
    if len(parts) > 1 and not first.chosen:
        message = f"several series could be the {first.operation} traffic of {first.job}: {some(list(parts.values()))}"
        mend = (
            f"Choose those to add up, with --series 'WORDS={first.operation}'. "
            "If they are of different jobs, give --job-label LABEL or --series 'WORDS=JOB:'"
        )
        raise WorkbookError(Problem(file, message, mend))
    if len(parts) > 1:
        notes.append(
            Problem(file, f"the {first.operation} traffic of {first.job} adds up {some(list(parts.values()))}")
        )
    return kept
