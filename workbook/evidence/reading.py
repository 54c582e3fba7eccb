"""What one benchmark or trace showed about one operation."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from statistics import fmean
from typing import Any

from ..errors import Problem, WorkbookError
from ..formats.numbers import number

TRACE = "trace"


class FailedRun(WorkbookError):
    """The tool itself reported a failure, so nothing in its file is a reading."""

    def __init__(self, file: str, tool: str, said: str) -> None:
        message = f"{tool} reported a failure, so this file gives no reading: {said.strip().rstrip('.')}"
        super().__init__(Problem(file, message, "Mend the cause and run it again"))


class UnknownContent(WorkbookError):
    """No reader knows the file."""


@dataclass(frozen=True)
class EvidenceReading:
    """A field is None if the file does not say, or if it does not apply to this operation."""

    file: str
    tool: str  # fio, ior, mdtest, io500, iperf3 or trace
    operation: str
    unit: str  # of mean, lowest, highest, runs and percentiles
    mean: float
    lowest: float
    highest: float
    runs: tuple[float, ...] = ()  # in order; empty where the file holds only their summary
    run_count: int | None = None
    name: str = ""  # the job, group, test or scenario
    repeat: int | None = None  # which one this is, from 1, if the file has several runs of this name and operation
    description: str = ""
    target: str = ""  # the path or host under test
    clients: int | None = None  # hosts
    processes: int | None = None  # on all hosts together; for iperf3, streams
    duration: float | None = None  # seconds, of the shortest run
    bytes_moved: float | None = None  # in the smallest run
    started: datetime | None = None  # without a zone where the tool prints local time
    durable: bool | None = None  # writes were synced within the timed run
    cached: bool | None = None  # a client's cache could have served the reads
    direct: bool | None = None
    mixed: bool | None = None  # traffic ran the other way at the same time
    stonewalled: bool | None = None  # a deadline cut the run, so the rate leaves stragglers out
    latency: Mapping[float, float] = field(default_factory=dict)  # percentile: seconds, of the slowest process
    percentiles: Mapping[float, float] = field(default_factory=dict)  # of a trace's own values
    windows: Mapping[str, str] = field(default_factory=dict)  # a trace's statistic: when it was seen
    warnings: tuple[str, ...] = ()

    @property
    def test(self) -> str:
        """The name, and which run of that name this is."""
        return f"{self.name} (run {self.repeat})".strip() if self.repeat else self.name

    @property
    def is_benchmark(self) -> bool:
        """A benchmark shows what storage supplies; a trace shows what jobs demand."""
        return self.tool != TRACE


def over_runs(runs: Sequence[float]) -> dict[str, Any]:
    """The fields of an EvidenceReading that follow from its runs."""
    return {"mean": fmean(runs), "lowest": min(runs), "highest": max(runs), "runs": tuple(runs), "run_count": len(runs)}


def cautions(*, writes: bool, durable: bool | None, cached: bool | None) -> list[str]:
    """The warnings that every storage benchmark shares."""
    warnings = []
    if durable is False:
        warnings.append("The writes were not synced, so this shows nothing about durability")
    if writes and durable is None:
        warnings.append("The file does not say whether the writes were synced")
    if cached:
        warnings.append("A client's cache could have served these reads")
    return warnings


def contradiction(summary: float, runs: Sequence[float], unit: str) -> str:
    """A warning, if a tool's summary is not the mean of the runs that it lists."""
    if math.isclose(summary, fmean(runs), rel_tol=0.01, abs_tol=0.01):
        return ""
    return f"The summary differs from the iterations' own rates, which are used: it says {number(summary)} {unit}"


def local_time(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text.strip(), form)
    except ValueError:
        return None


def sections(text: str, opening: str) -> list[str]:
    """The parts of a text, each from one match of a pattern to the next."""
    starts = [found.start() for found in re.finditer(opening, text, re.MULTILINE)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]
