"""A folder of checkpoints, or a listing of one, as generations. Only names, sizes and times are read."""

import hashlib
import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from ...errors import Problem, WorkbookError
from ...formats.numbers import byte_size, counted, some
from ..reading import UnknownContent
from ..source import TextFile
from .frameworks import FRAMEWORKS, Generation, ListedFile, generations_in

COMMAND = r"find DIR -type f -printf '%s\t%T@\t%p\n' > checkpoints.txt"
_LINE = re.compile(r"(\d+)[\t ]+(\d{1,10}(?:[.,]\d+)?)[\t ]+(.+)")
_ALIKE = 0.9  # generations whose sizes are this close are of one sort


class _Pair(NamedTuple):
    """Two generations in a row."""

    steps: int | None  # between them, if both are at multiples of that, as regular saves are
    seconds: float
    idle: float  # from the last file of one to the first of the next


@dataclass(frozen=True)
class Checkpoints:
    file: str
    digest: str
    complete: list[Generation]  # oldest first
    unfinished: list[Generation]
    interval: float | None  # seconds
    kept: int  # by the run that keeps the most
    job: str
    notes: tuple[Problem, ...]

    @property
    def largest(self) -> Generation:
        return max(self.complete, key=lambda generation: generation.size)


def is_listing(start: str) -> bool:
    return bool(re.search(r"(?m)^\d+[\t ]+\d{9,10}([.,]\d+)?[\t ]+.*[^\d\s.,]", start[:2000]))


def read_listing(content: TextFile, job: str = "") -> Checkpoints:
    file, digest, text, notes = content
    listed = {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := _LINE.fullmatch(line.strip()):
            listed[found[3]] = ListedFile(found[3], int(found[1]), float(found[2].replace(",", ".")))
        elif line.strip() and (listed or line.startswith("find: ")):  # a prompt or a title may come first
            message = f"this line is no size, time and path, so the listing may lack files: {line[:100]}"
            raise WorkbookError(Problem(file, message, f"Run: {COMMAND}", f"line {number}"))
    return _checkpoints(file, digest, list(listed.values()), job, notes)


def read_folder(folder: Path, job: str = "") -> Checkpoints:
    """Its digest is that of its listing, in order of name."""
    try:
        listed = sorted(_files_in(folder))
    except OSError as error:
        problem = Problem(str(error.filename), f"it cannot be listed: {error.strerror}", "Check its permissions")
        raise WorkbookError(problem) from None
    listing = "".join(f"{size}\t{time}\t{path}\n" for path, size, time in listed)
    return _checkpoints(str(folder), hashlib.sha256(os.fsencode(listing)).hexdigest(), listed, job, [])


def _files_in(folder: Path) -> Iterator[ListedFile]:
    """As `find -type f` lists them: a link, such as `last`, is no second copy."""

    def stop(error: OSError) -> None:
        raise error

    top = folder.resolve()
    for parent, _, names in os.walk(top, onerror=stop):
        inside = Path(parent).relative_to(top.parent).as_posix()
        for name in names:
            if stat.S_ISREG((status := os.lstat(os.path.join(parent, name))).st_mode):
                yield ListedFile(f"{inside}/{name}", status.st_size, status.st_mtime)


def _checkpoints(file: str, digest: str, listed: list[ListedFile], job: str, notes: list[Problem]) -> Checkpoints:
    found = sorted(generations_in(listed), key=lambda generation: generation.ended)
    complete = [each for each in found if not each.lacks]
    unfinished = [each for each in found if each.lacks]
    reasons = some([f"{each.name} ({each.lacks})" for each in unfinished], 3, "; ")
    if not found:
        message = f"its {counted(len(listed), 'file')} show no checkpoint of {', '.join(FRAMEWORKS)}"
        raise UnknownContent(Problem(file, message, "Give the folder that holds a run's checkpoints"))
    if not complete:
        mend = "Give the whole folder of the run, with its hidden files, after a save has finished"
        raise WorkbookError(Problem(file, f"no generation in it is complete: {reasons}", mend))
    if unfinished:
        notes.append(Problem(file, f"unfinished, so not counted: {reasons}"))
    runs = defaultdict(list)
    for generation in complete:
        runs[generation.parent].append(generation)
    if len(runs) > 1:
        message = f"it holds {len(runs)} runs, which are taken for instances of one job"
        notes.append(Problem(file, message, "If they differ, give each run's folder as JOB=PATH"))
    sizes = sorted(each.size for each in complete)
    if sizes[0] < _ALIKE * sizes[-1]:
        message = f"its generations range from {byte_size(sizes[0])} to {byte_size(sizes[-1])}, and the largest is used"
        notes.append(Problem(file, message))
    interval = _interval(file, [pair for run in runs.values() for pair in _pairs(run)], notes)
    return Checkpoints(file, digest, complete, unfinished, interval, max(map(len, runs.values())), job, tuple(notes))


def _pairs(run: list[Generation]) -> Iterator[_Pair]:
    """Folders without a number, such as `best` and `last`, need not be of saves in a row."""
    numbered = [each for each in run if any(map(str.isdigit, each.name))]
    for earlier, later in pairwise(sorted(numbered, key=lambda each: (each.step or 0, each.ended))):
        steps = (later.step or 0) - (earlier.step or 0)
        regular = steps and (earlier.step or 0) % steps == 0
        yield _Pair(steps if regular else None, later.ended - earlier.ended, later.began - earlier.ended)


def _interval(file: str, pairs: list[_Pair], notes: list[Problem]) -> float | None:
    """The median time between neighbours. Older generations are often thinned out, so only the closest pairs count."""
    if not pairs:
        return None
    steps = Counter(pair.steps for pair in pairs if pair.steps)
    closest = min([count for count in steps if steps[count] > 1] or steps, default=None)
    close = [pair for pair in pairs if closest in (None, pair.steps)]
    seconds = median_low(pair.seconds for pair in close)
    if seconds < 1 or median_low(pair.idle for pair in close) < seconds / 10:
        message = "its generations were written with no pause between them, as by a copy, so they show no interval"
        notes.append(Problem(file, message, "List the folder in which the job saved them"))
        return None
    return seconds
