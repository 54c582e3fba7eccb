"""What the user says about the evidence. Options are read as an inventory's values are."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable, is_blank, is_placeholder, quoted
from ..formats.dates import parse_date
from ..formats.kinds import Kind
from ..formats.quantities import parse_quantity
from ..model.fields import OPERATIONS

SUSTAINED = 60.0  # seconds


class SeriesRule(NamedTuple):
    """What `--series` says of the series that have all these words. An empty part is left as the file has it."""

    words: tuple[str, ...]
    job: str = ""
    operation: str = ""  # or ignore
    unit: str = ""

    def matches(self, title: str) -> bool:
        return all(re.search(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])", title) for word in self.words)


@dataclass(frozen=True)
class TraceOptions:
    sustained: float = SUSTAINED  # the window over which a trace's lowest rate is taken
    rules: tuple[SeriesRule, ...] = ()
    job_label: str = ""  # the label of a series that names its job
    job: str = ""  # the job that the file is tied to


@dataclass(frozen=True)
class EvidenceContext:
    """What the user says about the evidence, as its files cannot."""

    owner: str
    boundary: str
    collected: date | None = None
    window: str = ""
    statistic: str = "p95"  # or mean, or peak
    cold: bool = False  # the caches were cold
    covers: str | None = None  # one-instance or all-instances
    other_nodes: str | None = None  # what the nodes that a trace lacks did: alike or idle
    allow_idle: bool = False  # a trace without traffic is right
    allow_short: bool = False  # a trace shorter than the read window is typical of it
    supply: str | None = None  # the path of the field that a benchmark measured


def job_and_path(argument: str) -> tuple[str, Path]:
    """`JOB=PATH`, or a path alone. A path that exists may hold a `=` itself."""
    job, _, path = argument.partition("=")
    if not (job.strip() and path) or os.path.exists(argument):
        return "", Path(argument)
    return job.strip(), Path(os.path.expanduser(path))  # a shell may leave the ~ in JOB=~/file


def trace_options(sustained: str | None, series: Sequence[str], job_label: str | None) -> TraceOptions:
    return TraceOptions(_window(sustained), tuple(map(_rule, series)), job_label or "")


def _rule(typed: str) -> SeriesRule:
    words, _, meaning = typed.rpartition("=")
    job, _, meaning = meaning.rpartition(":")
    operation, _, unit = meaning.strip().partition(" ")
    if operation.lower() not in ("read", "write", "ignore", *OPERATIONS):
        operation, unit = "", meaning
    if not words.strip() or not (job + meaning).strip():
        mend = "Write WORDS=[JOB:][OPERATION] [UNIT], as 'ib0 rx=pretrain:read MB/s' or 'latency=ignore'"
        raise WorkbookError(Problem("--series", f"{quoted(typed)} does not say which series is what", mend))
    return SeriesRule(tuple(words.replace("*", " ").split()), job.strip(), operation.lower(), unit.strip())


def _window(typed: str | None) -> float:
    try:
        seconds = SUSTAINED if typed is None else parse_quantity(typed, Kind.DURATION)
    except Unreadable as error:
        raise WorkbookError(Problem("--sustained", error.message, "Write it as 90s or 10min")) from None
    if seconds < 0.001:
        raise WorkbookError(Problem("--sustained", "the window has no length", "Write it as 90s or 10min"))
    return seconds


def context_from(
    owner: str | None, boundary: str | None, window: str | None, collected: str | None, **others: Any
) -> EvidenceContext:
    texts = {"owner": owner, "boundary": boundary, "window": window}
    problems = [
        Problem(f"--{name}", f"{quoted(text)} says nothing", "A measured value needs a real one")
        for name, text in texts.items()
        if text is not None and (is_blank(text.lstrip("'")) or is_placeholder(text))
    ]
    day = None
    try:
        day = None if collected is None else parse_date(collected)
    except Unreadable as error:
        problems.append(Problem("--collected", error.message, error.mend))
    if problems:
        raise WorkbookError(problems)
    return EvidenceContext((owner or "").strip(), (boundary or "").strip(), day, (window or "").strip(), **others)
