"""The saves in a listing of files. Each is found by the step or time in its name, whatever framework wrote it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

_STEP = re.compile(r"(?i)(?:step|iter|iteration|update|(?<![a-z])ba)s?[-_=]?(\d+)")
_EPOCH = re.compile(r"(?i)(?:epoch|(?<![a-z])ep)[-_=]?(\d+)")
_NUMBERED = re.compile(r"(?i)(?:checkpoint|ckpt|chkpt|snapshot)s?[-_=.]?(\d+)(?![\dbmx])")
_TIME = re.compile(r"20\d\d-?\d\d-?\d\d[-_T ]?\d\d(?:[-_:]?\d\d){0,2}")
_BARE = re.compile(r"(?i)(?:[a-z]|(?:model|optim|optimizer|ema|state|weights)[-_.]|[-_=])?(\d+)(?:\.\D.*)?")
_LABEL = re.compile(r"(?i)(?<![a-z])(best|last|latest|final)(?![a-z])")
_WEIGHTS = re.compile(r"\.(pth?|ckpt|bin|safetensors|distcp|tar|nemo|pkl|h5|keras|msgpack|npz|data-\d+-of-\d+)$")
_OF_A_FRAMEWORK = re.compile(r"_CHECKPOINT_METADATA$|ocdbt|\.zarray$")
# A folder that holds one part of every save, as `model/step_100` beside `optimizer/step_100`.
_PART = re.compile(r"(?i)(^|/)(model|optim|optimizer|ema|actor|critic|weights|(?:rank|node|host)[-_]?\d+)$")
# A process's number. The group `model` is its place within one copy of the model.
_RANK = re.compile(
    r"mp_rank_(?P<model>\d+(?:_\d+)*)|rank[-_]?(?P<rank>\d+)|__(?P<dcp>\d+)_\d+\.distcp|process_(?P<host>\d+)"
)


class ListedFile(NamedTuple):
    path: str
    size: int
    time: float  # of its last change


class SaveName(NamedTuple):
    """What the name of a file or a folder says about the save that it belongs to."""

    step: int | None = None
    epoch: int | None = None
    time: str = ""
    label: str = ""  # best, last, latest or final
    certain: bool = False  # a word such as `step` says what the number is; a bare number or a time may name a run


@dataclass(frozen=True)
class Generation:
    run: str  # the folder that holds it
    name: str
    mark: SaveName
    files: list[ListedFile]  # with paths from the run's folder

    @cached_property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @cached_property
    def began(self) -> float:
        return min(file.time for file in self.files)

    @cached_property
    def ended(self) -> float:
        return max(file.time for file in self.files)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(posixpath.basename(file.path) for file in self.files)

    @cached_property
    def shards(self) -> list[float]:
        """The bytes that each process wrote, in order of rank. It is empty if the names do not say."""
        written: Counter[tuple[int, ...]] = Counter()
        unplaced = 0  # DeepSpeed names these files by layer or expert, and many ranks write them
        for file in self.files:
            if posixpath.basename(file.path).startswith("layer_"):
                unplaced += file.size
            else:
                written[_rank_of(file.path)] += file.size
        if not any(written):
            large = [file for file in self.files if file.size > self.size / 100]
            alone = len(large) == 1 or not self.names.isdisjoint(("trainer_state.json", "random_states_0.pkl"))
            return [self.size] if alone else []
        written[min(filter(None, written))] += written.pop((), 0)  # the first rank writes what has no number
        least = written.total() / len(written) / 100
        sizes = [size for _, size in sorted(written.items()) if size > least]
        return [size + unplaced / len(sizes) for size in sizes]


def _rank_of(path: str) -> tuple[int, ...]:
    """A process's place among the copies of the model, then within its copy. It is empty if the path names none."""
    matches = list(_RANK.finditer(path))
    if not matches:
        return ()
    copies = [int(found[found.lastindex or 0]) for found in matches if not found["model"]]
    within = [int(number) for found in matches if found["model"] for number in reversed(found["model"].split("_"))]
    while within and not within[-1]:
        within.pop()
    return (*(copies[-1:] or [0]), *within)


@lru_cache(maxsize=4096)
def mark_of(name: str) -> SaveName | None:
    def number(pattern: re.Pattern[str]) -> int | None:
        return int(found[1]) if (found := pattern.search(name)) else None

    label = found[1].lower() if (found := _LABEL.search(name)) else ""
    epoch, time = number(_EPOCH), _TIME.search(name)
    numbered = None if time else number(_NUMBERED)
    step = next((each for each in (number(_STEP), numbered, epoch) if each is not None), None)
    if step is not None:
        return SaveName(step, epoch, label=label, certain=True)
    if time:
        return SaveName(time=time[0], label=label)
    if bare := _BARE.fullmatch(name):
        return SaveName(int(bare[1]))
    return SaveName(label=label) if label else None


def generations_in(listed: Iterable[ListedFile]) -> list[Generation]:
    """A generation is everything under the topmost folder, or every file, whose name carries one step or time."""
    marked = [(file, _marked_parts(file.path)) for file in listed]
    runs = _runs_among([parts for _, parts in marked])
    saves: dict[tuple[str, SaveName], list[ListedFile]] = defaultdict(list)
    names: dict[tuple[str, SaveName], str] = {}
    for file, parts in marked:
        if own := next((part for part in parts if part.family not in runs), None):
            run = _PART.sub("", own.parent)
            saves[run, own.mark].append(file._replace(path=file.path.removeprefix(run).lstrip("/")))
            names.setdefault((run, own.mark), own.name)
    found = [Generation(run, names[run, mark], mark, files) for (run, mark), files in saves.items()]
    return [each for each in found if _holds_weights(each)]


def _holds_weights(generation: Generation) -> bool:
    """Folders of logs or of data may be named by a number or a time too."""
    return any(_WEIGHTS.search(file.path) or _OF_A_FRAMEWORK.search(file.path) for file in generation.files)


class _MarkedPart(NamedTuple):
    """A folder in a file's path, or the file itself, whose name could be that of a save."""

    parent: str
    name: str
    mark: SaveName

    @property
    def family(self) -> tuple[str, str]:
        """The same for `epoch_1` and `epoch_2` in one folder."""
        return self.parent, re.sub(r"\d+", "#", self.name)


def _marked_parts(path: str) -> list[_MarkedPart]:
    *folders, file = path.split("/")
    names = [*folders, file] if _WEIGHTS.search(file) else folders
    parts = [_MarkedPart("/".join(names[:at]), name, mark) for at, name in enumerate(names) if (mark := mark_of(name))]
    if not parts and folders and file.endswith((".distcp", ".metadata", "_states.pt")):  # a run that keeps one save
        return [_MarkedPart("/".join(folders[:-1]), folders[-1], SaveName(label=folders[-1]))]
    return parts


def _runs_among(paths: list[list[_MarkedPart]]) -> set[tuple[str, str]]:
    """The families of folders that are named like saves, but hold saves: `2026-03-03_10-00/step_100`."""
    inside: dict[_MarkedPart, set[SaveName]] = defaultdict(set)
    for parts in paths:
        for at, outer in enumerate(parts[:-1]):
            inside[outer].update(inner.mark for inner in parts[at + 1 :])
    return {outer.family for outer, marks in inside.items() if _holds_saves(outer.mark, marks)}


def _holds_saves(outer: SaveName, inner: set[SaveName]) -> bool:
    if outer.certain:
        numbers = {mark.step for mark in inner if mark.step is not None}
        spread_out = len(numbers) > 1 and 0 not in numbers and max(numbers) - min(numbers) > 2 * len(numbers)
        return len({mark.step for mark in inner if mark.certain}) > 1 or (spread_out and outer.step not in numbers)
    others = [mark for mark in inner if mark.step is None or mark.step != outer.step]
    are_ranks = {mark.step for mark in inner} == set(range(len(inner))) and not any(mark.certain for mark in inner)
    return bool(others) and not are_ranks
