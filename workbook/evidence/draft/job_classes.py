"""Slurm's runs as classes of jobs: each one's size, its peak, and what else ran at that peak."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...errors import Problem, WorkbookError
from ..trace_times import HOUR
from .sacct import COMMAND, SlurmHistory, distinct

MOST_NAMED = 30  # classes by name, account or partition; the runs of the others are classed by their size
_LONGEST_NAME = 60


class RunFigures(NamedTuple):
    """The figures of some runs. Those of GPUs are None if Slurm does not account for GPUs."""

    gpu_runs: int | None
    gpu_hours: float | None
    peak_gpus: int | None
    node_failures: int


class JobClass(NamedTuple):
    name: str
    nodes: int
    gpus: int | None
    runs: int
    hours: float  # of GPUs, or else of nodes
    uniform: bool  # every run has the same size
    peak_at: float
    mix: dict[str, int]  # the instances of each class at that moment

    @property
    def instances(self) -> int:
        return self.mix[self.name]


class Cluster(NamedTuple):
    """What all the exports of sacct show together."""

    histories: Sequence[SlurmHistory]
    usage: RunFigures
    classes: list[JobClass]
    start: float
    end: float

    @property
    def has_requeues(self) -> bool:
        return all(history.has_requeues for history in self.histories)


def cluster_of(histories: Sequence[SlurmHistory], by: str) -> Cluster:
    """`by` is gpus, name, account or partition."""
    runs = counted_runs(histories)
    if not runs["hours"].any():
        raise WorkbookError(Problem(histories[0].file, "no job in it ran for any time", f"Run: {COMMAND}"))
    classes = _job_classes(runs, by, frozenset().union(*(history.users for history in histories)))
    return Cluster(histories, usage_of(runs), classes, runs["start"].min(), runs["end"].max())


def counted_runs(histories: Sequence[SlurmHistory]) -> pd.DataFrame:
    """The runs that had GPUs, or all if none had. `size` is a run's GPUs, or else its nodes."""
    if len({history.clock for history in histories}) > 1:
        message = "some exports of sacct have local times and some Unix times, so their runs cannot be lined up"
        raise WorkbookError(Problem(histories[-1].file, message, f"Export them alike: {COMMAND}"))
    parts = [history.runs.assign(tied=history.job) for history in histories]
    runs = distinct(pd.concat(parts, ignore_index=True)) if len(parts) > 1 else parts[0]
    runs = runs.assign(size=runs["gpus" if runs["gpus"].any() else "nodes"])
    runs = runs[runs["size"] > 0]
    return runs.assign(hours=runs["size"] * (runs["end"] - runs["start"]) / HOUR)


def usage_of(runs: pd.DataFrame) -> RunFigures:
    failures = int(runs["failed"].sum())
    if not runs["gpus"].any():
        return RunFigures(None, None, None, failures)
    return RunFigures(len(runs), float(runs["hours"].sum()), int(_peak(runs)[1]), failures)


def _job_classes(runs: pd.DataFrame, by: str, users: frozenset[str]) -> list[JobClass]:
    """The classes, with the most used first."""
    runs = runs[runs["hours"] > 0]
    codes, names = _class_of_each(runs, by, users)
    groups = {int(str(code)): own for code, own in runs[["start", "end", "size", "nodes", "hours"]].groupby(codes)}
    # A class of mixed sizes is counted in runs of the size that used the most hours.
    sizes = np.array([_most_used(groups[code], "size") for code in range(len(names))])
    start, end, size = (runs[column].to_numpy() for column in ("start", "end", "size"))
    classes, has_gpus = [], bool(runs["gpus"].any())
    for code, own in groups.items():
        moment = _peak(own)[0]
        at_once = (start <= moment) & (moment < end)
        counts = np.floor(np.bincount(codes[at_once], size[at_once], len(names)) / sizes + 0.5)
        usual = own[own["size"] == sizes[code]]
        mix = {name: int(count) for name, count in zip(names, counts, strict=True) if count}
        nodes, gpus = _most_used(usual, "nodes"), int(sizes[code]) if has_gpus else None
        hours = float(own["hours"].sum())
        classes.append(JobClass(names[code], nodes, gpus, len(own), hours, len(usual) == len(own), moment, mix))
    classes.sort(key=lambda each: (-each.hours, each.name))
    order = [each.name for each in classes]
    return [each._replace(mix={name: each.mix[name] for name in order if name in each.mix}) for each in classes]


def _most_used(runs: pd.DataFrame, column: str) -> int:
    hours = runs.groupby(column)["hours"].sum()
    return int(hours.index[int(np.argmax(hours))])


def _peak(runs: pd.DataFrame) -> tuple[float, float]:
    """The first moment at which the runs' sizes add up to the most, and that sum. A run's end is no part of it."""
    moments, at = np.unique(np.concatenate((runs["start"], runs["end"])), return_inverse=True)
    level = np.cumsum(np.bincount(at, np.concatenate((runs["size"], -runs["size"]))))
    return float(moments[np.argmax(level)]), float(level.max())


def _class_of_each(runs: pd.DataFrame, by: str, users: frozenset[str]) -> tuple[Any, list[str]]:
    """For each run the index of its class, and the classes' names."""
    unit = "gpu" if runs["gpus"].any() else "nodes"
    names = runs["size"].map({size: f"{unit}-{size:.0f}" for size in runs["size"].unique()})
    if by != "gpus":
        if not (runs[by] != "").any():
            column = {"name": "JobName"}.get(by, by.title())
            raise WorkbookError(Problem("--by", f"the export of sacct has no {column}", f"Run: {COMMAND}"))
        used = runs[runs[by] != ""].groupby(by)["hours"].sum().nlargest(MOST_NAMED).index
        names = runs[by].map(_without_users(list(used), users)).fillna("other-" + names)
    codes, typed = pd.factorize(names.mask(runs["tied"] != "", runs["tied"]))
    # In an inventory, letter case makes no difference to a name.
    merged, _ = pd.factorize(np.array([name.casefold() for name in typed], dtype=object))
    return merged[codes], [typed[at] for at in np.unique(merged, return_index=True)[1]]


def _without_users(names: list[str], users: frozenset[str]) -> dict[str, str]:
    """Each name on one short line, with `user1` and so on in place of any user's name."""
    seen: dict[str, str] = {}
    anyone = "|".join(map(re.escape, sorted(users, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![a-z])({anyone})(?![a-z])", re.IGNORECASE)

    def shown(name: str) -> str:
        name = pattern.sub(lambda user: seen.setdefault(user[0].lower(), f"user{len(seen) + 1}"), name)
        return " ".join("".join(char if char.isprintable() else " " for char in name).split())[:_LONGEST_NAME].strip()

    return {name: shown(name) if any(map(str.isalnum, name[:_LONGEST_NAME])) else "unnamed" for name in names}
