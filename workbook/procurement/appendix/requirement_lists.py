"""The requirements, for the templates."""

from collections.abc import Sequence
from itertools import groupby

from ...calculation.adjustments import adjustment_words
from ...calculation.evaluation import Evaluation
from ...formats.kinds import Kind
from ...formats.numbers import amount, listed, number
from ...formats.report.blocks import Table
from ..requirements import MIXED_PARTS, Gap, Requirement, Topic, requirement_id
from ..requirements.open_questions import OPEN_QUESTIONS
from ..requirements.stages import who_answers
from .equations import Equations
from .tables import lowered, some_of

_MOST_IN_SUMMARY = 8  # of one topic
_PRINTABLE = ("id", "shall", "limit", "driver", "status")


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


def topics(
    evaluation: Evaluation, requirements: Sequence[Requirement], gaps: Sequence[Gap], equations: Equations
) -> list[dict[str, object]]:
    """Requirements of one topic share a heading and a test."""
    found: list[dict[str, object]] = []
    for topic, group in _by_topic(requirements):
        first = group[0]
        found.append(
            {
                "id": requirement_id(topic),
                "title": topic.title,
                "test": topic.test,
                "basis": _basis(evaluation, first, gaps, equations),
                "table": _topic_table(evaluation, group) if first.subject else None,
                "requirements": [{name: getattr(each, name) for name in _PRINTABLE} for each in group],
            }
        )
    return found


def _topic_table(evaluation: Evaluation, group: Sequence[Requirement]) -> Table:
    if group[0].topic is not Topic.RTO:
        return Table(["Id", "Requirement", "Status"], [[each.id, each.shall, each.status] for each in group])
    rows = [[each.id, each.shall, who_answers(evaluation, each.subject), each.status] for each in group]
    return Table(["Id", "Requirement", "Who answers for it", "Status"], rows)


def _basis(evaluation: Evaluation, requirement: Requirement, gaps: Sequence[Gap], equations: Equations) -> str:
    if requirement.figure is None:
        later = "".join(f". {gap.id} joins them once it has a threshold" for gap in gaps if gap.topic in MIXED_PARTS)
        return f"{listed([part.id for part in requirement.parts])}, each at its own threshold{later}"
    quantity = requirement.figure.quantity
    words = lowered(quantity.words)
    if quantity.field:
        return f"each {'job' if requirement.job else 'scenario'}'s {lowered(quantity.label)} in the buyer's plan"
    if requirement.subject:
        return words
    # A digit more than the tables have, so that 51.103 does not read as 51.1 beside a threshold of 51.2.
    exact = amount(requirement.exact, quantity.kind, digits=5)
    if adjusted := adjustment_words(evaluation, quantity.name):
        return f"{lowered(adjusted)}. This gives {exact}"
    if quantity.kind is Kind.LINK or equations.is_given(quantity.words):
        return f"“{quantity.label}” in section {6 if quantity.kind is Kind.SIZE else 5}, which is {exact}"
    return f"{words}. This gives {exact}"


def uncounted(requirements: Sequence[Requirement]) -> str:
    """Which counts the requirements lack: `clients and readers of “A”; writers of “B”`."""
    nouns: dict[tuple[str, ...], list[str]] = {}
    for noun in ("clients", "readers", "writers"):
        if silent := sorted({job for each in requirements for job in getattr(each.load, noun).silent}):
            nouns.setdefault(tuple(silent), []).append(noun)
    return "; ".join(f"{listed(names)} of {some_of(silent)}" for silent, names in nouns.items())


def gap_table(gaps: Sequence[Gap]) -> Table | None:
    rows = [[gap.id, gap.title, gap.for_suppliers] for gap in gaps]
    return Table(["Id", "Requirement", "Why no threshold is set"], rows) if rows else None


def own_table(evaluation: Evaluation) -> Table | None:
    rows = [
        [each.id, each.text, each.limit, each.level, number(each.weight) if each.level == "should" else ""]
        for each in evaluation.inventory.requirements
    ]
    return Table(["Id", "Requirement", "Required", "Level", "Weight"], rows, [4]) if rows else None


def question_table() -> Table:
    return Table(["Id", "Subject", "Question"], [[id, *words] for id, words in OPEN_QUESTIONS.items()])


def by_test_step(requirements: Sequence[Requirement]) -> dict[str, str]:
    """The ids that each step of the acceptance sequence tests."""
    ids: dict[str, list[str]] = {topic.step: [] for topic in Topic}
    for topic, _ in _by_topic(requirements):
        ids[topic.step].append(requirement_id(topic))
    return {step: listed(tested) for step, tested in ids.items()}
