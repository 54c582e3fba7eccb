"""Which job or scenario each timed event is of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ...calculation.evaluation import Evaluation
from ...errors import Problem
from ...formats.cells import is_blank
from ...formats.numbers import listed
from ...formats.suggest import did_you_mean

if TYPE_CHECKING:
    from ...evidence.timings import Events

_TABLE_OF = {"pause": "jobs", "drain": "jobs", "restore": "recovery", "recovery": "recovery"}


class Stray(NamedTuple):
    """Events that are of no one subject for certain. They might hold the worst run of any of these."""

    operation: str
    subjects: Sequence[str]
    problem: Problem


def place(
    evaluation: Evaluation, found: Iterable["Events"]
) -> tuple[dict[tuple[str, str], list["Events"]], list[Stray]]:
    """Events by their kind and subject, and the rest. A job's restart is of the one scenario that restores the job."""
    placed: dict[tuple[str, str], list[Events]] = defaultdict(list)
    strays = []
    for job, events in (part for each in found if each.operation in _TABLE_OF for part in _by_job(each)):
        table = _TABLE_OF[events.operation]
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
        strays.append(Stray(events.operation, subjects or names, problem))
    return placed, strays


def _by_job(events: "Events") -> Iterator[tuple[str, "Events"]]:
    """A scenario's row that names a job as well times that job alone."""
    named = dict.fromkeys(events.jobs)
    for job in named:
        alone = job != events.name and not is_blank(job) and job.casefold() != "all"
        yield job * alone, events.where(events.jobs == job) if len(named) > 1 else events


def _named(typed: str, names: Sequence[str]) -> list[str]:
    return [typed] if typed in names else [name for name in names if name.casefold() == typed.casefold()]
