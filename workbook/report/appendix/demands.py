"""The requirements, for the templates."""

from collections.abc import Sequence
from itertools import groupby

from ...model.fields import Kind
from ...procurement.requirements import Gap, Headcount, Requirement, Topic
from ...procurement.requirements.requirement import listed, requirement_id
from ..document import Table
from ..numbers import amount
from .tables import in_words, lowered

_MOST_IN_SUMMARY = 8  # of one topic
_MOST_NAMED = 4

_TEST_STEPS = {
    "materials": (Topic.UPLINKS, Topic.SHARED_CAPACITY, Topic.NEARLINE_CAPACITY, Topic.ARCHIVE_CAPACITY),
    "bulk": (
        Topic.READ_BURST,
        Topic.WRITE_BURST,
        Topic.CLIENT_READ,
        Topic.CLIENT_WRITE,
        Topic.NETWORK_READ,
        Topic.NETWORK_WRITE,
    ),
    "metadata": (Topic.METADATA, Topic.FILE_COUNT),
    "mixed": (Topic.MIXED, Topic.NEARLINE_WRITE, Topic.ARCHIVE_WRITE),
    "windows": (
        Topic.READ_SUSTAINED,
        Topic.WRITE_SUSTAINED,
        Topic.CHECKPOINT_PAUSE,
        Topic.DRAIN_DEADLINE,
        Topic.BATCH_LATENCY,
    ),
    "restore": (Topic.RESTORE_RATE, Topic.RTO),
}


def _by_topic(requirements: Sequence[Requirement]) -> list[tuple[Topic, list[Requirement]]]:
    return [(topic, list(group)) for topic, group in groupby(requirements, lambda each: each.topic)]


def summary(requirements: Sequence[Requirement]) -> Table | None:
    rows = []
    for topic, group in _by_topic(requirements):
        if len(group) > _MOST_IN_SUMMARY:
            what = "scenario" if group[0].scenario else "job"
            statuses = ", ".join(sorted({each.status for each in group}))
            rows.append([requirement_id(topic), topic.title, f"one for each {what}", f"its {what}", statuses])
        else:
            rows += [[each.id, topic.title, each.limit, each.driver, each.status] for each in group]
    return Table(["Id", "Requirement", "Threshold", "Driven by", "Status"], rows) if rows else None


def topics(requirements: Sequence[Requirement]) -> list[dict[str, object]]:
    """Requirements of one topic share a heading and a test."""
    found: list[dict[str, object]] = []
    for topic, group in _by_topic(requirements):
        first = group[0]
        rows = [[each.id, each.shall, each.status] for each in group]
        found.append(
            {
                "id": requirement_id(topic),
                "title": topic.title,
                "test": topic.test,
                "basis": _basis(first),
                "uncounted": _uncounted(group),
                "table": Table(["Id", "Requirement", "Status"], rows) if first.subject else None,
                "requirements": [
                    {
                        "id": each.id,
                        "shall": each.shall,
                        "limit": each.limit,
                        "driver": each.driver,
                        "status": each.status,
                    }
                    for each in group
                ],
            }
        )
    return found


def _basis(requirement: Requirement) -> str:
    if requirement.figure is None:
        return f"{listed([part.id for part in requirement.parts])}, which the workload needs at once"
    quantity = requirement.figure.quantity
    if quantity.field:
        return f"{lowered(quantity.label)}, from the buyer's plan"
    if requirement.subject:
        return lowered(quantity.words)
    exact = amount(requirement.exact, quantity.kind)
    if requirement.topic in (Topic.NETWORK_READ, Topic.NETWORK_WRITE):
        return f"{lowered(quantity.label)} line rate: {lowered(quantity.words)} = {exact}"
    return f"{lowered(quantity.words)}{':' if ',' in quantity.words or quantity.kind is Kind.COUNT else ' ='} {exact}"


def _uncounted(group: Sequence[Requirement]) -> str:
    """Which counts the inventory lacks: `clients and readers of “A”; writers of “B”`."""
    jobs = {job for each in group for job in each.load.jobs}
    nouns: dict[tuple[str, ...], list[str]] = {}
    for noun in ("clients", "readers", "writers"):
        counts: list[Headcount] = [getattr(each.load, noun) for each in group]
        if silent := tuple(sorted({job for count in counts for job in count.silent})):
            nouns.setdefault(silent, []).append(noun)
    return "; ".join(f"{listed(names)} of {_some_of(silent, jobs)}" for silent, names in nouns.items())


def _some_of(names: Sequence[str], jobs: set[str]) -> str:
    if len(names) > _MOST_NAMED:
        return "all its jobs" if len(names) == len(jobs) else "some of its jobs"
    return listed([f"“{name}”" for name in names])


def gap_table(gaps: Sequence[Gap]) -> Table | None:
    rows = [[gap.id, gap.title, in_words(gap.reason)] for gap in gaps]
    return Table(["Id", "Requirement", "Why it has no threshold"], rows) if rows else None


def by_test_step(requirements: Sequence[Requirement]) -> dict[str, str]:
    """The ids that each step of the acceptance sequence tests."""
    present = {each.topic for each in requirements}
    return {
        step: listed([requirement_id(topic) for topic in tested if topic in present])
        for step, tested in _TEST_STEPS.items()
    }
