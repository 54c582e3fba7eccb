"""Slurm's runs as classes of jobs: each one's size, and the most that ran at once."""

import math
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
_ONE_FAILURE = 5  # seconds within which Slurm ends the jobs of a failed node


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
    instances: int  # the most at once
    jobs: float  # in the whole history, counted in jobs of this size
    hours: float  # of GPUs, or else of nodes
    uniform: bool  # every run has the same size
    sharded: bool  # some had shards, whose size is assumed


class Cluster(NamedTuple):
    """What all the exports of sacct show together."""

    histories: Sequence[SlurmHistory]
    usage: RunFigures
    classes: list[JobClass]
    runs: pd.DataFrame  # those that ran for some time; `job_class` is an index of the classes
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
    timed = runs[runs["hours"] > 0]
    codes, names = _class_of_each(timed, by, frozenset().union(*(history.users for history in histories)))
    figures = timed[["id", "start", "end", "held", "size", "nodes", "gpus", "hours", "sharded"]]
    classes = [_job_class(names[int(str(code))], own) for code, own in figures.groupby(codes)]
    order = sorted(range(len(classes)), key=lambda code: (-classes[code].hours, classes[code].name))
    timed = timed.assign(job_class=np.argsort(order)[codes])
    classes = [classes[code] for code in order]
    return Cluster(histories, usage_of(runs), classes, timed, runs["start"].min(), runs["end"].max())


def counted_runs(histories: Sequence[SlurmHistory]) -> pd.DataFrame:
    """The runs that had GPUs, or all if none had. `size` is a run's GPUs, or else its nodes."""
    if len({history.clock for history in histories}) > 1:
        message = "some exports of sacct have local times and some Unix times, so their runs cannot be lined up"
        raise WorkbookError(Problem(histories[-1].file, message, f"Export them alike: {COMMAND}"))
    parts = [history.runs.assign(tied=history.job) for history in histories]
    runs = distinct(pd.concat(parts, ignore_index=True)) if len(parts) > 1 else parts[0]
    runs = runs.assign(size=runs["gpus" if runs["gpus"].any() else "nodes"])
    runs = runs[runs["size"] > 0]
    return runs.assign(hours=runs["size"] * runs["held"] / HOUR)


def usage_of(runs: pd.DataFrame) -> RunFigures:
    ends = np.sort(runs["end"][runs["failed"]])
    failures = int(np.sum(np.diff(ends, prepend=-np.inf) > _ONE_FAILURE))
    if not runs["gpus"].any():
        return RunFigures(None, None, None, failures)
    return RunFigures(len(runs), float(runs["hours"].sum()), math.ceil(_peak(runs)), failures)


def held_spans(runs: pd.DataFrame) -> pd.DataFrame:
    """The times in which the runs held their GPUs. No record says when one was suspended, so its middle is taken."""
    runs = runs[runs.columns.intersection(["start", "end", "held", "size", "job_class"])]
    suspended = runs["end"] - runs["start"] - runs["held"] > 1
    parted = runs[suspended]
    before = parted.assign(end=parted["start"] + parted["held"] / 2)
    after = parted.assign(start=parted["end"] - parted["held"] / 2)
    return pd.concat([runs[~suspended], before, after], ignore_index=True)


def _job_class(name: str, runs: pd.DataFrame) -> JobClass:
    """Runs of mixed sizes are counted in runs of the size that used the most hours, and parts of GPUs in whole ones."""
    usual = _most_used(runs, "size")
    size, alike = math.ceil(usual), runs[runs["size"] == usual]
    at_once = _peak(runs) / size
    return JobClass(
        name,
        nodes=int(_most_used(alike, "nodes")),
        gpus=size if runs["gpus"].any() else None,
        instances=math.ceil(at_once) if usual < size else math.floor(at_once + 0.5),
        jobs=float(runs.drop_duplicates("id")["size"].sum()) / size,
        hours=float(runs["hours"].sum()),
        uniform=len(alike) == len(runs) and usual == size,
        sharded=bool(runs["sharded"].any()),
    )


def _most_used(runs: pd.DataFrame, column: str) -> float:
    hours = runs.groupby(column)["hours"].sum()
    return float(hours.index[int(np.argmax(hours))])


def _peak(runs: pd.DataFrame) -> float:
    """The most that the runs' sizes add up to at one moment. A run's end is no part of it."""
    spans = held_spans(runs)
    _, at = np.unique(np.concatenate((spans["start"], spans["end"])), return_inverse=True)
    return round(float(np.cumsum(np.bincount(at, np.concatenate((spans["size"], -spans["size"])))).max()), 6)


def _class_of_each(runs: pd.DataFrame, by: str, users: frozenset[str]) -> tuple[Any, list[str]]:
    """For each run the index of its class, and the classes' names."""
    unit = "gpu" if runs["gpus"].any() else "nodes"
    sizes = runs["size"].unique()
    names = runs["size"].map({size: f"{unit}-{'part' if size < 1 else math.ceil(size)}" for size in sizes})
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
