"""How each framework lays out a generation of a checkpoint, and how it marks one as complete."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

DCP, MEGATRON, DEEPSPEED, TRAINER, ORBAX = "PyTorch DCP", "Megatron", "DeepSpeed", "Hugging Face Trainer", "Orbax"
_TIME = r"20\d\d-?\d\d-?\d\d[-_T ]?\d\d"
# The name of a folder that holds the parts of one save, such as `model` and `optimizer`: it has a step or a time.
_OF_A_SAVE = rf"[-_=a-z]?\d+|[^/]*(?:(?:step|iter|iteration|epoch|checkpoint|ckpt)[-_=a-z]?\d|{_TIME})[^/]*"
_PART = r"(?![^/]*(?:best|last|latest|final))[^/\d]+(?:_0)?"  # those four name whole saves
# For each, a pattern for a file of a generation. Its group is the generation's folder. The first that fits stands,
# since Megatron and the Trainer may save through DCP or DeepSpeed.
FRAMEWORKS = {
    TRAINER: r"((?:.*/)?(?:tmp-)?checkpoint-\d+)/(?:.*/)?(?:trainer_state\.json|training_args\.bin|.*\.safetensors"
    r"|pytorch_model[^/]*\.bin|optimizer\.pt|rng_state[^/]*\.pth|.*_states\.pt|pytorch_model_fsdp_\d+/.*)",
    MEGATRON: r"((?:.*/)?iter_\d{7,})/(?:mp_rank_\d+[^/]*/[^/]+|[^/]+\.distcp|common\.pt|metadata\.json)",
    ORBAX: r"(.*?\.orbax-checkpoint-tmp[^/]*)/.*|(.*)/_CHECKPOINT_METADATA",
    DEEPSPEED: r"(.*)/[^/]*(?:model|optim)_states\.pt",
    DCP: rf"((?:.*/)?(?:{_OF_A_SAVE}))/{_PART}/[^/]+\.distcp|(.*)/[^/]+\.distcp",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in FRAMEWORKS.items()}
_TRACKERS = {MEGATRON: "latest_checkpointed_iteration.txt", DEEPSPEED: "latest"}
# The process that wrote a file, where its name says so.
_WRITER = re.compile(r"__(\d+)_\d+\.distcp$|ocdbt\.process_(\d+)/|(?:zero_pp_rank_(\d+)_)?mp_rank_(\d+(?:_\d+)*)")
_WHOLE = 0.95  # of the recent generations' size, which one must have if it has no mark of its own


class ListedFile(NamedTuple):
    path: str
    size: int
    time: float  # of its last change


@dataclass(frozen=True)
class Generation:
    folder: str
    framework: str
    files: list[ListedFile]  # with paths from the folder
    lacks: str = ""  # why it is not complete

    @property
    def name(self) -> str:
        return posixpath.basename(self.folder)

    @property
    def parent(self) -> str:
        return posixpath.dirname(self.folder)

    @property
    def step(self) -> int | None:
        others = [] if re.search(_TIME, self.name) else re.findall(r"\d+", self.name)
        numbers = re.findall(r"step\D?(\d+)", self.name) or others
        return int(numbers[-1]) if numbers else None

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def began(self) -> float:
        return min(file.time for file in self.files)

    @property
    def ended(self) -> float:
        return max(file.time for file in self.files)

    @property
    def shards(self) -> list[int]:
        """The bytes that each process wrote; none if the names do not say. The Trainer by itself saves from one."""
        written: Counter[tuple[str, ...]] = Counter()
        for file in self.files:
            if found := _WRITER.search(file.path):
                written[found.groups("0")] += file.size
        return [size for size in written.values() if size] or [self.size] * (self.framework == TRAINER)

    def has(self, path: str) -> bool:
        return any(file.path == path for file in self.files)


def generations_in(listed: list[ListedFile]) -> list[Generation]:
    frameworks: dict[str, str] = {}
    for name, pattern in _PATTERNS.items():
        for found in filter(None, (pattern.fullmatch(file.path) for file in listed)):
            frameworks.setdefault(found[found.lastindex or 0], name)
    files = defaultdict(list)
    for file in listed:
        # A generation may hold what looks like another, so the outermost folder takes the file.
        folders = (file.path[: slash.start()] for slash in re.finditer("/", file.path))
        if folder := next((each for each in folders if each in frameworks), None):
            files[folder].append(file._replace(path=file.path[len(folder) + 1 :]))
    runs = defaultdict(list)
    for folder, own in files.items():
        runs[posixpath.dirname(folder), frameworks[folder]].append(Generation(folder, frameworks[folder], own))
    times = {file.path: file.time for file in listed}
    return [replace(each, lacks=_lacks(each, run, times)) for run in runs.values() for each in run]


def _lacks(generation: Generation, run: list[Generation], times: dict[str, float]) -> str:
    if not generation.size:
        return "its files are empty"
    if generation.framework == TRAINER:  # it writes this file last; some versions rename the folder too
        renamed = not generation.name.startswith("tmp-")
        return "" if generation.has("trainer_state.json") and renamed else "no trainer_state.json, or not renamed"
    if generation.framework == ORBAX:  # it renames the folder or, on an object store, adds a file
        if ".orbax-checkpoint-tmp" in generation.name:
            return "not renamed"
        marked = any(each.has("commit_success.txt") and each.ended < generation.ended for each in run)
        return "no commit_success.txt" if marked and not generation.has("commit_success.txt") else ""
    if parts := _dcp_parts(generation):
        if not all(parts.values()):
            return "no .metadata"
        if generation.has("common.pt") and generation.framework == MEGATRON and not generation.has("metadata.json"):
            return "no metadata.json"
        before = max((each for each in run if each.ended < generation.ended), key=lambda e: e.ended, default=None)
        newest = all(each.ended <= generation.ended for each in run)
        return "a part is missing" if newest and before and parts.keys() < _dcp_parts(before).keys() else ""
    return "" if generation.has("metadata.json") else _unconfirmed(generation, run, times)


def _dcp_parts(generation: Generation) -> dict[str, bool]:
    """Each folder that DCP saved into, and whether it has the metadata that DCP writes last."""
    paths = {file.path for file in generation.files}
    marked: dict[str, bool] = {}
    for path in paths:
        if found := re.fullmatch(r"(.*?)(__\d+)?(?:_\d+)?\.distcp", path):
            folder = posixpath.dirname(path)
            # Ranks that save without talking to each other write one each.
            marks = {posixpath.join(folder, ".metadata"), f"{found[1]}{found[2]}.metadata"}
            marked[folder] = marked.get(folder, True) and not paths.isdisjoint(marks)
    return marked


def _unconfirmed(generation: Generation, run: list[Generation], times: dict[str, float]) -> str:
    """Megatron's older format and DeepSpeed mark only the newest save, by rewriting a file beside the generations."""
    tracker = _TRACKERS[generation.framework]
    written = times.get(posixpath.join(generation.parent, tracker))
    if written is None:
        return f"no {tracker} beside it"
    # DeepSpeed's rank 0 may write the file while other ranks finish, but never before the save has begun.
    confirmed = [each for each in run if each.began <= written]
    if generation.folder not in {each.folder for each in confirmed}:
        return f"newer than {tracker}"
    recent = max(each.size for each in sorted(confirmed, key=lambda each: each.ended)[-2:])
    return "smaller than the others" if generation.size < _WHOLE * recent else ""
