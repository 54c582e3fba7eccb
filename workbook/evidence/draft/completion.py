"""Whether a generation is complete: by its framework's mark where that is known, or else by its neighbours."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from .generations import Generation

DCP, MEGATRON, DEEPSPEED, TRAINER, ORBAX = "PyTorch DCP", "Megatron", "DeepSpeed", "Hugging Face Trainer", "Orbax"
# For each, a pattern for a file of a generation. The first that fits stands, since some save through others.
_SIGNS = {
    TRAINER: r"(trainer_state\.json|training_args\.bin)$",
    MEGATRON: r"^iter_\d{7,}/",
    ORBAX: r"\.orbax-checkpoint-tmp|_CHECKPOINT_METADATA$",
    DEEPSPEED: r"_states\.pt$",
    DCP: r"\.distcp$",
}
_TEMPORARY = re.compile(r"^tmp[-_]|[-_.](tmp|temp|partial|incomplete|unfinished)(?![a-z])")
_TRACKERS = ("latest_checkpointed_iteration.txt", "latest")  # rewritten beside the generations, after each save
_ALIKE = 0.95


def framework_of(run: Sequence[Generation]) -> str | None:
    paths = "\n".join(file.path for generation in run for file in generation.files)
    return next((name for name, sign in _SIGNS.items() if re.search(sign, paths, re.MULTILINE)), None)


def unfinished_by_marks(run: Sequence[Generation], times: Mapping[str, float]) -> list[str]:
    """For each generation of a run, oldest first, why it is not complete; or nothing. `times` has every file's."""
    framework = framework_of(run)
    return [_lacks(each, run[:at], framework, times) for at, each in enumerate(run)]


def _lacks(
    generation: Generation, earlier: Sequence[Generation], framework: str | None, times: Mapping[str, float]
) -> str:
    names, parts = generation.names, _dcp_parts(generation)
    if not generation.size:
        return "its files are empty"
    if _TEMPORARY.search(generation.name):
        return "not renamed"
    if posixpath.join(generation.run, f"{generation.name.removesuffix('.ckpt')}-unfinished") in times:  # NeMo's
        return "marked as unfinished"
    if framework == TRAINER and "trainer_state.json" not in names:
        return "no trainer_state.json"
    if "commit_success.txt" not in names and any("commit_success.txt" in each.names for each in earlier):
        return "no commit_success.txt"
    if not all(parts.values()):
        return "no .metadata"
    if parts and "common.pt" in names and "metadata.json" not in names:
        return "no metadata.json"
    if not _has_own_mark(generation):
        for tracker in _TRACKERS:
            # DeepSpeed's rank 0 may write the file while other ranks finish, but never before the save has begun.
            if times.get(posixpath.join(generation.run, tracker), generation.began) < generation.began:
                return f"newer than {tracker}"
    return ""


def _has_own_mark(generation: Generation) -> bool:
    marks = ("trainer_state.json", "metadata.json", "_CHECKPOINT_METADATA")
    return bool(_dcp_parts(generation)) or not generation.names.isdisjoint(marks)


def _dcp_parts(generation: Generation) -> dict[str, bool]:
    """Each folder that DCP saved into, and whether it has the metadata that DCP writes last."""
    paths = {file.path for file in generation.files}
    marked: dict[str, bool] = {}
    for path in paths:
        if path.endswith(".distcp") and (found := re.fullmatch(r"(.*?)(__\d+)?(?:_\d+)?\.distcp", path)):
            folder = posixpath.dirname(path)
            # Ranks that save without talking to each other write one each.
            marks = {posixpath.join(folder, ".metadata"), f"{found[1]}{found[2]}.metadata"}
            marked[folder] = marked.get(folder, True) and not paths.isdisjoint(marks)
    return marked


def unlike_neighbours(run: Sequence[Generation]) -> list[str]:
    """The same for generations that no mark speaks against. One cut short is smaller than those beside it."""
    reasons = []
    for at, each in enumerate(run):
        beside = [*run[max(at - 1, 0) : at], *run[at + 1 : at + 2]]
        alike = any(_ALIKE * other.size <= each.size <= other.size / _ALIKE for other in beside)
        larger = [other for other in beside if each.size < _ALIKE * other.size]
        if alike or not larger:
            reasons.append("")
        elif _has_own_mark(each):  # which vouches only for the parts that are there
            lacks_part = each is run[-1] and len(_dcp_parts(each)) < len(_dcp_parts(larger[0]))
            reasons.append("a part is missing" if lacks_part else "")
        else:
            # One that is like others further off is of a size that the run saves, beside a larger export.
            usual = sum(_ALIKE * other.size <= each.size <= other.size / _ALIKE for other in run) > len(run) / 2
            reasons.append("" if usual else "smaller than its neighbours")
    return reasons
