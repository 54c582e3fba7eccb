"""A folder of checkpoints, or a listing of one, as generations. Only names, sizes and times are read."""

import hashlib
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from ...errors import Problem, WorkbookError
from ...formats.numbers import byte_size, counted, some
from ..reading import UnknownContent
from ..source import TextFile
from .completion import TRAINER, framework_of, unfinished_by_marks, unlike_neighbours
from .generations import Generation, ListedFile, generations_in
from .save_interval import SaveInterval, interval_of

COMMAND = r"find DIR -type f -printf '%s\t%T@\t%p\n' > checkpoints.txt"
_LINE = re.compile(r"(\d+)[\t ]+(\d{1,10}(?:[.,]\d+)?)[\t ]+(.+)")
_NO_TITLE = re.compile(r"^find: |\t.*/|\d{9}")  # a prompt or a title may stand above the files
_ALIKE = 0.8  # runs whose sizes and intervals are this close are of one kind


class SavingRun(NamedTuple):
    """The generations in one folder."""

    folder: str
    framework: str | None
    complete: list[Generation]  # oldest first
    unfinished: int
    interval: SaveInterval

    @property
    def size(self) -> int:
        return max(each.size for each in self.complete)


@dataclass(frozen=True)
class Checkpoints:
    """The runs of one kind in a source. They are taken for instances of one job."""

    file: str
    digest: str
    runs: list[SavingRun]  # the largest first
    kinds: int  # how many kinds of run the source holds
    job: str
    notes: tuple[Problem, ...]

    @property
    def complete(self) -> list[Generation]:
        return [generation for run in self.runs for generation in run.complete]

    @property
    def largest(self) -> Generation:
        return max(self.complete, key=lambda generation: generation.size)

    @property
    def interval(self) -> SaveInterval:
        known = [run.interval.seconds for run in self.runs if run.interval.seconds]
        return SaveInterval(median_low(known)) if known else self.runs[0].interval


def is_listing(start: str) -> bool:
    return bool(re.search(r"(?m)^\d+[\t ]+\d{9,10}([.,]\d+)?[\t ]+.*[^\d\s.,]", start[:2000]))


def read_listing(content: TextFile, job: str = "") -> list[Checkpoints]:
    file, digest, text, notes = content
    listed = {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := _LINE.fullmatch(line.strip()):
            path = found[3].removeprefix("./")
            listed[path] = ListedFile(path, int(found[1]), float(found[2].replace(",", ".")))
        elif line.strip() and (listed or _NO_TITLE.search(line)):
            message = f"this line is no size, time and path, so the listing may lack files: {line[:100]}"
            raise WorkbookError(Problem(file, message, f"Run: {COMMAND}", f"line {number}"))
    return _checkpoints(file, digest, list(listed.values()), job, notes)


def read_folder(folder: Path, job: str = "") -> list[Checkpoints]:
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


def _checkpoints(file: str, digest: str, listed: list[ListedFile], job: str, notes: list[Problem]) -> list[Checkpoints]:
    found = sorted(generations_in(listed), key=lambda generation: (generation.ended, generation.mark.step or 0))
    if not found:
        message = f"its {counted(len(listed), 'file')} show no weights under a name with a step or a time, as step_100"
        raise UnknownContent(Problem(file, message, "Give the folder that holds a run's checkpoints"))
    runs = sorted(_runs(file, found, {each.path: each.time for each in listed}, notes), key=lambda run: -run.size)
    kinds: list[list[SavingRun]] = []
    for run in runs:
        if kind := next((kind for kind in kinds if all(_are_alike(run, other) for other in kind)), None):
            kind.append(run)
        else:
            kinds.append([run])
    for kind in kinds:
        sizes = [generation.size for run in kind for generation in run.complete]
        if len(kind) > 1:
            message = f"{len(kind)} runs are alike, and taken for one job: {some([run.folder for run in kind], 3)}"
            notes.append(Problem(file, message, "Check its instances"))
        if min(sizes) < _ALIKE * max(sizes):
            message = f"generations range from {byte_size(min(sizes))} to {byte_size(max(sizes))}; the largest is used"
            notes.append(Problem(file, message))
    return [Checkpoints(file, digest, kind, len(kinds), job, tuple(notes)) for kind in kinds]


def _are_alike(one: SavingRun, other: SavingRun) -> bool:
    pairs = ((one.size, other.size), (one.interval.seconds, other.interval.seconds))
    return all(_ALIKE <= first / second <= 1 / _ALIKE for first, second in pairs if first and second)


def _runs(file: str, found: list[Generation], times: dict[str, float], notes: list[Problem]) -> list[SavingRun]:
    """The runs that have a complete generation. `found` is oldest first."""
    by_folder = defaultdict(list)
    for generation in found:
        by_folder[generation.run].append(generation)
    largest = {folder: max(each.size for each in own) for folder, own in by_folder.items()}
    runs, unfinished, minor = [], [], 0
    for folder, own in by_folder.items():
        _refuse_if_shards(file, own)
        marked, lacking = _sorted_out(own, unfinished_by_marks(own, times))
        least = _least_size(folder, largest)
        whole = [each for each in marked if each.size >= least]
        complete, smaller = _sorted_out(whole, unlike_neighbours(whole))
        unfinished += lacking + smaller
        minor += len(marked) - len(whole)
        if complete:
            framework = framework_of(complete)
            interval = interval_of(complete, never_thinned=framework == TRAINER)
            runs.append(SavingRun(folder, framework, complete, len(lacking + smaller), interval))
    if not runs:
        mend = "Give the whole folder of the run, with its hidden files, after a save has finished"
        raise WorkbookError(Problem(file, f"no generation in it is complete: {some(unfinished, 3, '; ')}", mend))
    if unfinished:
        notes.append(Problem(file, f"unfinished, so not counted: {some(unfinished, 3, '; ')}"))
    if minor:
        notes.append(Problem(file, f"left out as too small to be the model's: {counted(minor, 'save')}"))
    return runs


def _refuse_if_shards(file: str, run: list[Generation]) -> None:
    """`model_0.pt` and `model_1.pt`, written within a minute, may be two parts of one save."""
    numbers = {each.mark.step for each in run if not each.mark.certain}
    if len(run) > 1 and numbers == set(range(len(run))) and run[-1].ended - run[0].ended < 60:
        message = f"{some([each.name for each in run], 3)} could be several saves, or the parts of one"
        raise WorkbookError(Problem(file, message, "List a folder whose saves are named by their step, as step_100"))


def _sorted_out(generations: list[Generation], reasons: list[str]) -> tuple[list[Generation], list[str]]:
    """Those with no reason against them, and the others' names with their reasons."""
    pairs = list(zip(generations, reasons, strict=True))
    return [each for each, why in pairs if not why], [f"{each.name} ({why})" for each, why in pairs if why]


def _least_size(folder: str, largest: dict[str, int]) -> float:
    """Below this, a save is a data loader's or the like: a hundredth of those in or above its folder, or under 1 MB."""
    above = [folder, "", *(folder[: slash.start()] for slash in re.finditer("/", folder))]
    return max(max(largest.get(each, 0) for each in above) / 100, min(1e6, max(largest.values()) / 1000))
