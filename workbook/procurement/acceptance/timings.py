"""The application's own saves and restarts: which job or scenario each is of, and what it shows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from ...calculation.evaluation import Evaluation
from ...errors import Problem
from ...formats.cells import is_blank
from ...formats.numbers import byte_size, listed
from ...formats.suggest import did_you_mean
from ..kit.plan import TB
from ..requirements import Direction, Requirement, Topic
from .benchmark_runs import BenchmarkRun
from .trial import SLACK, Measure, Trial, measure_of

if TYPE_CHECKING:
    from ...evidence.timings import Events

# An event, its table, and the figure that predicts it.
_PREDICTED = {
    "pause": ("jobs", "foreground_pause"),
    "drain": ("jobs", "drain_window"),
    "restore": ("recovery", "restore_read_time"),
    "recovery": ("recovery", "recovery_time"),
}
_ESTIMATE_SLACK = 0.85  # an estimate plans on 16 bytes a parameter where 14 are saved


class Timing(NamedTuple):
    """One kind of event's seconds, as measured and as the inventory predicts."""

    event: str
    subject: str
    predicted: float | None
    events: int
    median: float | None
    longest: float | None
    benchmark: float | None  # the slowest that a benchmark took to move the same bytes


class Unplaced(NamedTuple):
    """Events that cannot be tied to one job or scenario. They might hold the worst run of any of `subjects`."""

    operation: str
    subjects: Sequence[str]
    problem: Problem


def place(
    evaluation: Evaluation, found: Iterable["Events"]
) -> tuple[dict[tuple[str, str], list["Events"]], list[Unplaced]]:
    """The events by kind and subject, and those that fit none. A job's restart goes to its one scenario."""
    placed: dict[tuple[str, str], list[Events]] = defaultdict(list)
    unplaced = []
    for job, events in (part for each in found if each.operation in _PREDICTED for part in _by_job(each)):
        table = _PREDICTED[events.operation][0]
        names = evaluation.names(table)
        subjects = _named(events.name, names)
        jobs = [] if subjects else _named(events.name, evaluation.names("jobs"))
        if jobs:
            subjects = [name for name in names if jobs[0] in evaluation.members("recovery", name)]
        if len(subjects) == 1 and (not job or _named(job, evaluation.members("recovery", subjects[0]))):
            placed[events.operation, subjects[0]].append(replace(events, name=job or events.name))
            continue
        if len(subjects) == 1:
            why, mend = f"names job “{job}”, which it does not restore", "Leave the job empty for a whole scenario"
        elif subjects:
            why, mend = f"could be of {listed([f'“{name}”' for name in subjects])}", "Say which"
        elif jobs:
            why, mend = "is of a job that no scenario restores", "Name its scenario, or leave the row out"
        else:
            why = f"names no {'job' if table == 'jobs' else 'scenario or job'} of the inventory"
            mend = did_you_mean(events.name, names, "Use the inventory's name, or leave the row out")
        problem = Problem(events.file, f"the {events.operation} of “{events.name}” {why}", mend)
        unplaced.append(Unplaced(events.operation, subjects or names, problem))
    return placed, unplaced


def _by_job(events: "Events") -> Iterator[tuple[str, "Events"]]:
    """The events by the one job that they time. Those of a whole scenario have an empty name."""
    named = dict.fromkeys(events.jobs)
    for job in named:
        alone = job != events.name and not is_blank(job) and job.casefold() != "all"
        own = events.where(events.jobs == job) if len(named) > 1 else events
        yield job if alone else "", own


def _named(typed: str, names: Sequence[str]) -> list[str]:
    return [typed] if typed in names else [name for name in names if name.casefold() == typed.casefold()]


def application_trials(evaluation: Evaluation, requirement: Requirement, events: Iterable["Events"]) -> Iterator[Trial]:
    """A trial for each file of timings. `events` are of the requirement's own subject."""
    for each in events:
        seconds, sizes = each.durations.tolist(), each.sizes.tolist()
        # One job's time is the least that its whole scenario took: it can fail that, but never pass it.
        partial = each.name.casefold() != requirement.subject.casefold() and len(requirement.load.jobs) > 1
        values, what = seconds, f"{each.operation} of {each.name}" if partial else each.operation
        if requirement.topic is Topic.RESTORE_RATE:
            if partial and (whole := evaluation.row("recovery", requirement.subject, "restore_needed").number):
                sizes, what = [whole] * len(sizes), f"restore at best, by the time of {each.name}"
            values = [size * 1000 / took for size, took in zip(sizes, seconds, strict=True) if size > 0 and took > 0]
        measures = _measures(requirement, what, values)
        shortfalls = list(_shortfalls(evaluation, requirement, sizes, seconds))
        met = all(measure.met for measure in measures)
        if requirement.topic is not Topic.RESTORE_RATE:
            shortfalls = shortfalls if met else []  # a save that took too long has failed, whatever its size
        elif met and evaluation.row("recovery", requirement.subject, "restore_from").value == "shared":
            shortfalls.append("timings do not show that nothing was cached")
        if partial and met:
            shortfalls.append(f"it times job “{each.name}” alone, and the scenario restores others too")
        yield Trial((each.file,), "application", measures, len(seconds), shortfalls=tuple(shortfalls))


def _measures(requirement: Requirement, what: str, values: list[float]) -> tuple[Measure, ...]:
    if not values:
        return ()
    worst = (min if requirement.direction is Direction.AT_LEAST else max)(values)
    return (measure_of(requirement, what, worst, values),)


def _shortfalls(
    evaluation: Evaluation, requirement: Requirement, sizes: list[float], seconds: list[float]
) -> Iterator[str]:
    if not all(seconds):
        yield "an event took no time"
    if requirement.topic is Topic.RTO:
        return
    if requirement.topic is Topic.RESTORE_RATE:
        planned = evaluation.row("recovery", requirement.subject, "restore_needed").number
    else:
        planned = evaluation.row("jobs", requirement.subject, "generation_size").number
    stated = all(evaluation.row("jobs", job, "checkpoint_size").number for job in requirement.load.jobs)
    if any(map(math.isnan, sizes)):
        yield "the timings do not give the size of every checkpoint"
    elif planned and min(sizes) < planned * (SLACK if stated else _ESTIMATE_SLACK):
        yield f"a smaller checkpoint than the inventory's: {byte_size(min(sizes) * TB)} of {byte_size(planned * TB)}"


def timings(
    evaluation: Evaluation,
    requirements: Sequence[Requirement],
    events: dict[tuple[str, str], list["Events"]],
    results: dict[str, list[BenchmarkRun]],
) -> Iterator[Timing]:
    """Each required or measured time. `events` go by kind and subject, and the kit's `results` by test."""
    required = {(each.topic.event, each.subject): each.id for each in requirements if each.topic.event}
    pauses = {("pause", each.subject) for each in requirements if each.pause}
    for event, subject in sorted(
        {*required, *pauses, *events}, key=lambda key: (list(_PREDICTED).index(key[0]), key[1])
    ):
        table, figure = _PREDICTED[event]
        seconds = [took for each in events.get((event, subject), []) for took in each.durations.tolist()]
        operation = "read" if event == "restore" else "write"
        benchmark = [
            result.reading.bytes_moved / 1e9 / result.reading.lowest
            for result in results.get(required.get((event, subject), ""), [])
            if result.reading.operation == operation and result.reading.bytes_moved and result.tag
            if result.tag.scale == 1
        ]
        yield Timing(
            event,
            subject,
            evaluation.row(table, subject, figure).number,
            len(seconds),
            median(seconds) if seconds else None,
            max(seconds, default=None),
            max(benchmark, default=None),
        )
