"""The page that tells a supplier what to run, and what the sizes rest on."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...calculation.evaluation import Evaluation
from ...formats.numbers import byte_size, some
from ...formats.report.escape import markdown
from ..requirements import Gap, Requirement, Topic
from ..requirements.capacity import on_delivery
from . import plan
from .budget import bytes_written, seconds_taken
from .plan import Benchmark
from .scripts import PACE, SHARD, Scripts, template

_NAMES_SHOWN = 8
_IN_PLACE_OF = {
    "nodes": "The tests use every client that you name, and at least one for each such job",
    "readers": f"{plan.PROCESSES} readers run on each client, or more if the stated ones need it",
    "writers": f"{plan.PROCESSES} writers run on each client, or more if the stated ones need it",
    "queue_depth": f"Each process keeps {plan.QUEUE_DEPTH} requests in flight",
    "shard_size": f"Each writer has one file, and the data set's files have at least {SHARD // 2**30} GiB",
    "sample_size": f"Reads come in requests of {plan.BULK_REQUEST // 2**20} MiB",
}


def readme(evaluation: Evaluation, requirements: Sequence[Requirement], gaps: Sequence[Gap], kit: Scripts) -> str:
    tests = {test.id: test for test in kit.tests}
    return template("README.md").render(
        kit=kit,
        plan=plan,
        pace=PACE,
        title=evaluation.inventory.title,
        tests=[(test, _what(test, kit), seconds_taken(test, kit.write_rate), _space(test)) for test in tests.values()],
        requirements=[(each, _shown_by(each, tests.get(each.id))) for each in requirements],
        own=evaluation.inventory.requirements,
        tested=tests.keys(),
        gaps=gaps,
        assumptions=list(_assumptions(kit.full)),
        crowding=crowding(evaluation, kit),
        markdown=markdown,
        size=byte_size,
        duration=_duration,
    )


def crowding(evaluation: Evaluation, kit: Scripts) -> str:
    """A warning, if the required capacity is too small for sound tests."""
    terabytes = on_delivery(evaluation, "shared").number or 0
    usable = terabytes * plan.TB
    each, clients = kit.data_per_client or 0, kit.data_set.clients
    if kit.smoke or not usable:
        return ""
    if (peak := each * clients + max(map(bytes_written, kit.full), default=0)) > usable:
        return f"The tests take {byte_size(peak)}, more than the {byte_size(usable)} of capacity that is required"
    if clients and each < (kit.memory or 0):
        return (
            f"The required capacity leaves {byte_size(each * clients)} for the read tests, which is less than the "
            "clients' memory. The storage's own caches may hold much of it. The plan may lack some of its data"
        )
    return ""


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} h" if seconds >= 5400 else f"{math.ceil(seconds / 60)} min"


def _space(test: Benchmark) -> str:
    parts = ["the data set"] if test.part("read") else []
    if written := bytes_written(test):
        parts.append(byte_size(written))
    return " and ".join(parts) or ("empty files" if test.method == "metadata" else "none")


def _shown_by(requirement: Requirement, test: Benchmark | None) -> str:
    ways = [f"test `{test.id}`"] if test and test.decides else []
    if requirement.topic.observed:
        ways.append("a row in `observations.csv`")
    elif not ways:
        ways.append(f"`{requirement.topic.event_in_form}` rows in `timings.csv`")
    support = f"; test `{test.id}` supports it" if test and not test.decides else ""
    if requirement.is_buyers:
        support += "; the buyer answers for it"
    return " and ".join(ways) + support


def _request(size: int, percent: int) -> str:
    words = f"{size // 2**10:,} KiB"
    return words if percent == 100 else f"{words} ({percent}%)"


def _what(test: Benchmark, kit: Scripts) -> str:
    volume, lasting = byte_size(test.volume), f"for {test.seconds:,} s"
    match test.method:
        case "read":
            sizes = [_request(size, percent) for size, percent in kit.requests_of(test)]
            return f"fio: reads of {' and '.join(sizes)} all over the data set {lasting}"
        case "write":
            return (
                f"fio: synced writes over {volume} {lasting}" if test.seconds else f"fio: {volume} written and synced"
            )
        case "restore":
            return f"fio: {volume} read with nothing cached, each shard on a client that did not write it"
        case "checkpoint":
            return f"IOR: {volume} written, synced and read back in another order"
        case "metadata":
            return f"mdtest: creates {lasting}, then stats, opens and deletes, each from another client"
        case "network":
            way = "to" if test.requirement.topic is Topic.NETWORK_READ else "from"
            return f"iperf3: traffic {way} all clients at once {lasting}"
        case "mixed":
            tools = "fio and mdtest" if test.part("metadata") else "fio"
            return f"{tools}: {test.requirement.limit}, {lasting}"


def _assumptions(tests: Sequence[Benchmark]) -> Iterator[tuple[str, str, str]]:
    """A field, the jobs that lack it, and what stands in for it."""
    lacking: dict[str, set[str]] = defaultdict(set)
    for test in tests:
        for field, jobs in test.assumed:
            lacking[field].update(jobs)
    for field, instead in _IN_PLACE_OF.items():
        if names := sorted(lacking[field]):
            yield field, some(names, _NAMES_SHOWN), instead
