"""The clients and processes behind a requirement."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...calculation.evaluation import Evaluation
from ...formats.numbers import counted


@dataclass(frozen=True)
class Headcount:
    """A count over jobs, of which some may not say."""

    stated: int = 0  # summed over the jobs that say, × their instances that run
    silent: tuple[str, ...] = ()  # the jobs that do not

    @property
    def total(self) -> int | None:
        return None if self.silent else self.stated

    def words(self, noun: str) -> str:
        """`64 clients`, `at least 384 writers`, or nothing if no job says."""
        if not self.stated:
            return ""
        return f"{'at least ' * bool(self.silent)}{counted(self.stated, noun)}"


@dataclass(frozen=True)
class Load:
    """Who generates a requirement's load. A count that has no part in it, as writers in a read, is 0."""

    jobs: tuple[str, ...] = ()
    clients: Headcount = Headcount()
    readers: Headcount = Headcount()
    writers: Headcount = Headcount()

    @property
    def words(self) -> str:
        clients = self.clients.words("client") or "all clients involved"
        processes = " and ".join(filter(None, [self.readers.words("reader"), self.writers.words("writer")]))
        return f"{clients} running {processes}" if processes else clients


def load_of(
    evaluation: Evaluation,
    running: Mapping[str, float],
    *,
    reading: Sequence[str] = (),
    writing: Sequence[str] = (),
    others: Sequence[str] = (),
    one_node_of: str = "",
) -> Load:
    """`running` has each job's instances, as in the overlap that drives the requirement.

    A job that both reads and writes has its clients counted once. `one_node_of` takes part with a single node.
    """

    def count(jobs: Sequence[str], name: str) -> Headcount:
        stated, silent = 0, []
        for job in sorted(set(jobs)):
            each = evaluation.row("jobs", job, name).number
            if job == one_node_of:
                nodes = evaluation.row("jobs", job, "nodes").number
                each = 1 if name == "nodes" else math.ceil(each / nodes) if each is not None and nodes else None
            elif each is not None:
                each *= running[job]
            if each is None:
                silent.append(job)
            else:
                stated += int(each)
        return Headcount(stated, tuple(silent))

    jobs = tuple(sorted({*reading, *writing, *others}))
    return Load(jobs, count(jobs, "nodes"), count(reading, "readers"), count(writing, "writers"))


def mixed_load(loads: Sequence[Load]) -> Load:
    """Loads at once, on as many clients as the largest needs. They may come from overlaps that use the same nodes."""

    def largest(counts: Sequence[Headcount]) -> Headcount:
        silent = sorted({job for count in counts for job in count.silent})
        return Headcount(max(count.stated for count in counts), tuple(silent))

    jobs = tuple(sorted({job for load in loads for job in load.jobs}))
    return Load(jobs, *map(largest, zip(*((each.clients, each.readers, each.writers) for each in loads), strict=True)))
