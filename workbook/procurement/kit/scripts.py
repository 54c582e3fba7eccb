"""The scripts and job files. Only ids and numbers go into them, never a user's text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import jinja2

from ...resources import data_folder
from ..requirements import Topic
from . import budget, plan
from .budget import DataSet
from .plan import Benchmark, Processes
from .request_mix import request_percentages

PACE = 1.2  # a mixed run offers this much of each threshold, so that neither direction starves the other
SHARD = 2**30  # of the data set, where the inventory gives none
SMOKE_MEMORY = plan.TB  # where the inventory gives none
SMOKE_REQUEST, SMOKE_RUNS, SMOKE_PROCESSES = 64 * 2**10, 2, Processes(0, 2)

_WITH_JOB_FILES = ("read", "write", "restore", "mixed")
_NEEDS = {"restore": "fio spare", "metadata": "mdtest", "checkpoint": "ior", "network": "iperf3"}


def template(name: str) -> jinja2.Template:
    return _environment().get_template(f"{name}.j2")


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_folder("templates") / "kit"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        comment_start_string="{##",  # bash counts an array with ${#name}
    )


@dataclass(frozen=True)
class Scripts:
    """The benchmarks of one inventory, at one scale."""

    full: Sequence[Benchmark]
    fingerprint: str
    model: int  # its version
    data_set: DataSet
    scale: float

    @property
    def smoke(self) -> bool:
        return self.scale < 1

    @cached_property
    def tests(self) -> list[Benchmark]:
        return [self._shrunk(each) if self.smoke else each for each in self.full]

    @property
    def request(self) -> int:
        return SMOKE_REQUEST if self.smoke else plan.BULK_REQUEST

    @property
    def memory(self) -> int | None:
        return self.data_set.memory

    @property
    def data_per_client(self) -> int | None:
        """Each client's bytes of the data set, on the fewest clients. None if their memory is not stated."""
        memory = self.memory or (SMOKE_MEMORY if self.smoke else None)
        return None if memory is None else self._scaled(self.data_set.per_client(memory))

    @property
    def data_limit(self) -> int:
        """The most bytes that the data set may take; 0 for no limit."""
        return 0 if self.smoke else self.data_set.limit or 0

    @cached_property
    def write_rate(self) -> int:
        return budget.write_rate(self.full)

    @property
    def data_shard(self) -> int:
        return self._scaled(next((each.shard for each in self.full if each.method == "read"), 0) or SHARD)

    def _scaled(self, amount: int) -> int:
        return math.ceil(round(amount * self.scale, 6)) or min(amount, 1) if self.smoke else amount

    def _shrunk(self, benchmark: Benchmark) -> Benchmark:
        return replace(
            benchmark,
            runs=SMOKE_RUNS,
            seconds=self._scaled(benchmark.seconds),
            volume=self._scaled(benchmark.volume),
            shard=self._scaled(benchmark.shard),
            processes=SMOKE_PROCESSES,
            parts=tuple(map(self._shrunk, benchmark.parts)),
        )

    def requests_of(self, benchmark: Benchmark) -> list[tuple[int, int]]:
        """The sizes of a benchmark's reads, each with its percentage of the requests."""
        return request_percentages(benchmark.requirement.requests or {benchmark.sample: 1}, self.request)

    def paced(self, part: Benchmark) -> int:
        return math.ceil(round(part.threshold * plan.GB * PACE, 3))

    def operations(self, part: Benchmark) -> int:
        """The operations that the threshold gives in one metadata phase."""
        return self._scaled(math.ceil(part.threshold * plan.METADATA))

    def needs(self, benchmark: Benchmark) -> str:
        """The programs that run.sh must find, a `spare` client to write, and the `readers` of the data set."""
        words = [_NEEDS.get(each.method, "fio") for each in benchmark.parts or [benchmark]]
        if reads := benchmark.part("read"):
            words.append(f"readers:{reads.processes.total}:{reads.processes.each}")
        return " ".join(dict.fromkeys(words))

    def files(self) -> Iterator[tuple[str, str]]:
        shared = {"kit": self, "plan": plan, "budget": budget, "Topic": Topic}
        for name in ("run.sh", "lib.sh"):
            yield name, template(name).render(shared)
        yield "tests/prepare.fio", template("prepare.fio").render(shared)
        for test in self.tests:
            yield f"tests/{test.id}.sh", template(f"{test.method}.sh").render(shared, test=test)
            if test.method in _WITH_JOB_FILES:
                yield f"tests/{test.id}.fio", template(f"{test.method}.fio").render(shared, test=test)
