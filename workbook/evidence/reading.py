"""What one benchmark or trace showed about one operation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from statistics import fmean
from typing import Any

from ..errors import Problem, WorkbookError

TRACE = "trace"


class FailedRun(WorkbookError):
    """The tool itself reported a failure, so nothing in its file is a reading."""

    def __init__(self, file: str, tool: str, said: str) -> None:
        message = f"{tool} reported a failure, so this file gives no reading: {said.strip().rstrip('.')}"
        super().__init__(Problem(file, message, "Mend the cause and run it again"))


@dataclass(frozen=True)
class EvidenceReading:
    """A field is None if the file does not say, or if it does not apply to this operation."""

    file: str
    tool: str  # fio, ior, mdtest, iperf3 or trace
    operation: str
    unit: str  # of mean, lowest, highest, runs and percentiles
    mean: float
    lowest: float
    highest: float
    runs: tuple[float, ...] = ()  # in order; empty where the file holds only their summary
    run_count: int | None = None
    name: str = ""  # the job, group, test or scenario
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


def local_time(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text.strip(), form)
    except ValueError:
        return None


def sections(text: str, opening: str) -> list[str]:
    """The parts of a text, each from one match of a pattern to the next."""
    starts = [found.start() for found in re.finditer(opening, text, re.MULTILINE)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]
