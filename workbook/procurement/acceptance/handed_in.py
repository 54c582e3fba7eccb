"""Everything in the files and folders that were handed in. Whatever is left out gets a note."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...errors import Problem, WorkbookError
from ...evidence import FailedRun
from ...evidence.kit_tag import Tag, find_tag
from ...evidence.source import MAX_BYTES, read_source
from ...files import read_bytes
from ...formats.text import decode
from ...inventory.records import OwnRequirement
from ..requirements import Requirement
from .benchmark_runs import BenchmarkRun, results_of
from .observations import Observation, holds_observations, read_observations

if TYPE_CHECKING:
    from ...evidence.timings import Events

_KIT_OWN = (".fio", ".stderr", ".sh", ".sha256")  # job files and logs
_MUST_BE_READ = (".json", ".txt", ".out", ".log", ".csv", ".tsv", ".failed")
_KIT_RESULT = re.compile(r"R\d\d[a-z0-9._-]*\.\d+\..*")


class RunWithoutResult(NamedTuple):
    file: str
    message: str
    tag: Tag | None
    tool: str = ""


@dataclass
class HandedIn:
    results: list[BenchmarkRun] = field(default_factory=list)
    events: list["Events"] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    failures: list[RunWithoutResult] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


def gather(paths: Iterable[Path], requirements: Sequence[Requirement | OwnRequirement]) -> HandedIn:
    """All that was handed in. A file that cannot be read stops the judging if it might hold the worst run."""
    found, problems = HandedIn(), list[Problem]()
    for path, named in _files(paths, problems):
        try:
            _read(path, requirements, found)
        except WorkbookError as error:
            if named or path.suffix.lower() in _MUST_BE_READ:
                problems += error.problems
            else:
                found.notes.append(Problem(str(path), f"left out: {error.problems[0].message}"))
    if problems:
        raise WorkbookError(problems)
    _drop_copies(found)
    return found


def _files(paths: Iterable[Path], problems: list[Problem]) -> Iterator[tuple[Path, bool]]:
    """Each file once, and whether it was named by itself."""
    seen = set()
    for path in paths:
        inside = sorted(_walk(path, problems, set())) if path.is_dir() else [path]
        if not inside:
            problems.append(Problem(str(path), "this folder holds no results", "Name the folder that run.sh wrote"))
        for file in inside:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield file, file == path and path.suffix not in _KIT_OWN


def _walk(folder: Path, problems: list[Problem], entered: set[str]) -> Iterator[Path]:
    entered.add(os.path.realpath(folder))
    try:
        entries = [each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX"))]
    except OSError as error:
        problems.append(Problem(str(folder), f"the folder cannot be read: {error.strerror}", "Check its permissions"))
        return
    for entry in entries:
        if not entry.is_dir():
            if entry.suffix not in _KIT_OWN and (entry.is_file() or not entry.exists()):
                yield entry
        elif os.path.realpath(entry) not in entered:
            yield from _walk(entry, problems, entered)


def _read(path: Path, requirements: Sequence[Requirement | OwnRequirement], found: HandedIn) -> None:
    file = str(path)
    text = decode(read_bytes(path, MAX_BYTES), file).replace("\r\n", "\n")
    lines = text.strip().split("\n", 2)
    tag = find_tag(text) or _tag_of_marker(path)
    if path.suffix == ".failed" and tag:
        found.failures.append(RunWithoutResult(file, lines[min(1, len(lines) - 1)], tag))
    elif path.suffix == ".resumed":
        found.notes.append(Problem(file, "this run was cut short, and was started again when the session resumed"))
    elif holds_observations(text) and (observations := read_observations(file, text, requirements)) is not None:
        found.observations += observations
    elif len(lines) == 1 and "event" in lines[0] and "{" not in lines[0]:
        found.notes.append(Problem(file, "this table of timings has no rows"))
    else:
        try:
            _read_evidence(path, text, found)
        except WorkbookError as error:
            if not (tag or isinstance(error, FailedRun)):
                raise
            message = error.problems[0].message
            tool = message.split()[0].lower() if isinstance(error, FailedRun) else ""
            found.failures.append(RunWithoutResult(file, message, tag, tool))


def _tag_of_marker(path: Path) -> Tag | None:
    """The label that run.sh leaves beside the output of a tool that failed, and may have printed none."""
    if not _KIT_RESULT.fullmatch(path.name):
        return None
    for marker in path.parent.glob("*.failed"):
        if path.name.startswith(f"{marker.stem}."):
            return find_tag(read_bytes(marker, MAX_BYTES).decode(errors="replace"))
    return None


def _read_evidence(path: Path, text: str, found: HandedIn) -> None:
    source = read_source(path)
    found.notes += source.notes
    if source.readings[0].is_benchmark:
        found.results += results_of(text, source.readings)
    elif source.events:
        found.events += source.events
    else:
        found.notes.append(Problem(source.file, "left out: a trace of traffic shows demand, not what was supplied"))


def _drop_copies(found: HandedIn) -> None:
    """Drops each run that was handed in before: a copy is no repeat."""
    results: dict[tuple[object, ...], BenchmarkRun] = {}
    copies = [each.reading.file for each in found.results if results.setdefault(each.identity, each) is not each]
    events: dict[tuple[str, str], list[Events]] = {}
    for each in sorted(found.events, key=lambda each: -len(each.durations)):
        earlier = events.setdefault((each.name.casefold(), each.operation), [])
        fresh = each.not_among(earlier)
        if len(fresh.durations) < len(each.durations):
            copies.append(each.file)
        if len(fresh.durations):
            earlier.append(fresh)
    found.results, found.events = list(results.values()), [each for group in events.values() for each in group]
    found.notes += [Problem(file, "it repeats a run that is counted already") for file in dict.fromkeys(copies)]
