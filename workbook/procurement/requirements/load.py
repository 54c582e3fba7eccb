"""The clients and processes behind a requirement."""

import math
from collections.abc import Iterable, Mapping, Sequence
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
        """The count in words: `64 clients`, `at least 384 writers`, or nothing if no job says."""
        if not self.stated:
            return ""
        words = counted(self.stated, noun)
        return f"at least {words}" if self.silent else words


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
    """The load of these jobs. `running` has each job's instances in the overlap or mix that drives it.

    A job that both reads and writes has its clients counted once. `one_node_of` takes part with a single node.
    GPU jobs never have more clients than the cluster has nodes.
    """

    def of(job: str, name: str) -> float | None:
        return evaluation.row("jobs", job, name).number

    def processes(job: str, name: str) -> float | None:
        each, nodes = of(job, name), of(job, "nodes")
        if job == one_node_of:
            return each / nodes if each is not None and nodes else None
        return None if each is None else each * running[job]

    def clients(job: str) -> float | None:
        if job == one_node_of:
            return 1
        if (nodes := of(job, "nodes_taken")) is None:
            return None
        if job not in reading and job not in others:
            nodes = min(nodes, of(job, "writing_nodes") or nodes)
        return nodes * running[job]

    jobs = tuple(sorted({*reading, *writing, *others}))
    on_gpus = _headcount({job: clients(job) for job in jobs if of(job, "gpu_nodes")})
    elsewhere = _headcount({job: clients(job) for job in jobs if not of(job, "gpu_nodes")})
    in_cluster = int(min(on_gpus.stated, evaluation.site("planned_nodes").number or math.inf))
    return Load(
        jobs,
        Headcount(in_cluster + elsewhere.stated, tuple(sorted(on_gpus.silent + elsewhere.silent))),
        _headcount({job: processes(job, "readers") for job in reading}),
        _headcount({job: processes(job, "writers") for job in writing}),
    )


def _headcount(counts: Mapping[str, float | None]) -> Headcount:
    """The jobs' counts together. Parts of nodes and of instances add up before they are rounded up."""
    stated = math.fsum(count for count in counts.values() if count is not None)
    return Headcount(math.ceil(round(stated, 9)), tuple(sorted(job for job in counts if counts[job] is None)))


def in_tender_order(evaluation: Evaluation, jobs: Iterable[str]) -> list[str]:
    """The jobs in an order that is the same under either names, so that a tie ends the same in both."""
    return sorted(jobs, key=lambda job: (str(evaluation.row("jobs", job, "class").value), job))


def mixed_load(loads: Sequence[Load]) -> Load:
    """The load of several at once, on as many clients as the largest needs."""

    def largest(counts: Sequence[Headcount]) -> Headcount:
        silent = sorted({job for count in counts for job in count.silent})
        return Headcount(max(count.stated for count in counts), tuple(silent))

    jobs = tuple(sorted({job for load in loads for job in load.jobs}))
    return Load(jobs, *map(largest, zip(*((each.clients, each.readers, each.writers) for each in loads), strict=True)))
