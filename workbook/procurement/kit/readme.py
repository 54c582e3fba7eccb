"""The page that tells a supplier what to run, and what the sizes rest on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...calculation.evaluation import Evaluation
from ...formats.numbers import byte_size, some
from ...formats.report.escape import markdown
from ..requirements import Gap, Requirement, Topic
from . import plan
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
        tests=[(test, _what(test, kit)) for test in tests.values()],
        requirements=[(each, _shown_by(each, tests.get(each.id))) for each in requirements],
        gaps=gaps,
        assumptions=list(_assumptions(kit.full)),
        crowding=crowding(evaluation, kit),
        markdown=markdown,
        size=byte_size,
    )


def crowding(evaluation: Evaluation, kit: Scripts) -> str:
    """A warning, if a system of just the required size could not hold the data set."""
    clients = max((test.clients for test in kit.full if test.part("read")), default=0)
    data, usable = (kit.data_per_client or 0) * clients, (evaluation.site("shared_usable").number or 0) * plan.TB
    if kit.smoke or not 0 < usable < data:
        return ""
    return (
        f"The data set of the read tests takes {byte_size(data)}, more than the {byte_size(usable)} of usable "
        "capacity that is required. Agree to start the clients with less memory for the tests, and have the kit made "
        "and judged with --set site.node_memory"
    )


def _shown_by(requirement: Requirement, test: Benchmark | None) -> str:
    ways = [f"test `{test.id}`"] if test and test.decides else []
    if requirement.topic.observed:
        ways.append("a row in `observations.csv`")
    elif requirement.pause:
        ways.append(f"`drain` rows in `timings.csv`, and `checkpoint` rows of at most {requirement.pause:g} s")
    elif not ways:
        ways.append(f"`{requirement.topic.event_in_form}` rows in `timings.csv`")
    support = f"; test `{test.id}` supports it" if test and not test.decides else ""
    return " and ".join(ways) + support


def _what(test: Benchmark, kit: Scripts) -> str:
    volume, lasting = byte_size(test.volume), f"for {test.seconds:,} s"
    match test.method:
        case "read":
            return f"fio: reads of {kit.request_of(test) // 2**10:,} KiB all over the data set {lasting}"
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
            return f"{tools}: the loads of {', '.join(part.id for part in test.parts)} together {lasting}"


def _assumptions(tests: Sequence[Benchmark]) -> Iterator[tuple[str, str, str]]:
    """A field, the jobs that lack it, and what stands in for it."""
    lacking: dict[str, set[str]] = defaultdict(set)
    for test in tests:
        for field, jobs in test.assumed:
            lacking[field].update(jobs)
    for field, instead in _IN_PLACE_OF.items():
        if names := sorted(lacking[field]):
            yield field, some(names, _NAMES_SHOWN), instead
