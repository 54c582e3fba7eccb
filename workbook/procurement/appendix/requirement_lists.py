"""The requirements, for the templates."""

from collections.abc import Sequence
from itertools import groupby

from ...calculation.adjustments import adjustment_words
from ...calculation.evaluation import Evaluation
from ...formats.kinds import Kind
from ...formats.numbers import amount, listed, number
from ...formats.report.blocks import Table
from ...inventory.records import OwnRequirement
from ..requirements import MIXED_PARTS, TIER_OF, Gap, Requirement, Topic, requirement_id
from ..requirements.capacity import expansions, phased_years
from ..requirements.open_questions import OPEN_QUESTIONS
from ..requirements.stages import who_answers
from .equations import Equations
from .tables import lowered, some_of

_MOST_IN_SUMMARY = 8  # of one topic
_ROWS = {"jobs": "job", "overlaps": "overlap", "recovery": "scenario"}
_PRINTABLE = ("id", "shall", "limit", "driver", "status")


def _by_topic(requirements: Sequence[Requirement]) -> list[tuple[Topic, list[Requirement]]]:
    return [(topic, list(group)) for topic, group in groupby(requirements, lambda each: each.topic)]


def _at_a_glance(evaluation: Evaluation, requirement: Requirement) -> str:
    """A requirement's threshold, and the size to which a phased tier grows."""
    if requirement.topic in TIER_OF and (later := expansions(evaluation, TIER_OF[requirement.topic])):
        year = max(later)
        return f"{requirement.limit}, expanded to {amount(later[year], Kind.SIZE)} by year {year}"
    return requirement.limit


def summary(evaluation: Evaluation, requirements: Sequence[Requirement]) -> Table | None:
    rows = []
    for topic, group in _by_topic([each for each in requirements if not each.is_buyers]):
        if len(group) > _MOST_IN_SUMMARY:
            what = _ROWS[topic.table]
            statuses = ", ".join(sorted({each.status for each in group}))
            rows.append([requirement_id(topic), topic.title, f"one for each {what}", statuses])
        else:
            rows += [[each.id, topic.title, _at_a_glance(evaluation, each), each.status] for each in group]
    return Table(["Id", "Requirement", "Threshold", "Status"], rows) if rows else None


def topics(
    evaluation: Evaluation,
    requirements: Sequence[Requirement],
    gaps: Sequence[Gap],
    equations: Equations,
    internal: bool,
) -> list[dict[str, object]]:
    """The requirements by topic. Those of one topic share a heading and a test."""
    found: list[dict[str, object]] = []
    for topic, group in _by_topic(requirements):
        first = group[0]
        found.append(
            {
                "id": requirement_id(topic),
                "title": topic.title,
                "test": topic.test,
                "basis": _basis(evaluation, first, gaps, equations, internal),
                "table": _topic_table(evaluation, group) if first.subject else None,
                "requirements": [{name: getattr(each, name) for name in _PRINTABLE} for each in group],
            }
        )
    return found


def _topic_table(evaluation: Evaluation, group: Sequence[Requirement]) -> Table:
    if group[0].topic is not Topic.RTO:
        return Table(["Id", "Requirement"], [[each.id, each.shall] for each in group])
    rows = [[each.id, each.shall, who_answers(evaluation, each.subject)] for each in group]
    return Table(["Id", "Requirement", "Who answers for it"], rows)


def _basis(
    evaluation: Evaluation, requirement: Requirement, gaps: Sequence[Gap], equations: Equations, internal: bool
) -> str:
    if requirement.figure is None:
        later = "".join(f". {gap.id} joins them once it has a threshold" for gap in gaps if gap.topic in MIXED_PARTS)
        return f"the parts of {listed([part.id for part in requirement.parts])} that can occur together{later}"
    quantity = requirement.figure.quantity
    words = lowered(quantity.words)
    if quantity.field:
        return f"each {'job' if requirement.job else 'scenario'}'s {lowered(quantity.label)} in the buyer's plan"
    if requirement.subject:
        return words
    # A digit more than the tables have, so that 51.103 does not read as 51.1 beside a threshold of 51.2.
    exact = amount(requirement.exact, quantity.kind, digits=5)
    adjusted = adjustment_words(evaluation, quantity.name)
    if adjusted and not internal:
        return "the buyer's plan"
    if requirement.topic in TIER_OF and phased_years(evaluation):
        return f"the usable capacity that is needed by the end of the first year, which is {exact}"
    if adjusted:
        return f"{lowered(adjusted)}. This gives {exact}"
    if quantity.kind is Kind.LINK or equations.is_given(quantity.words):
        return f"“{quantity.label}” below, which is {exact}"
    return f"{words}. This gives {exact}"


def uncounted(requirements: Sequence[Requirement]) -> str:
    """Which counts the requirements lack: `clients and readers of “A”; writers of “B”`."""
    nouns: dict[tuple[str, ...], list[str]] = {}
    for noun in ("clients", "readers", "writers"):
        if silent := sorted({job for each in requirements for job in getattr(each.load, noun).silent}):
            nouns.setdefault(tuple(silent), []).append(noun)
    return "; ".join(f"{listed(names)} of {some_of(silent)}" for silent, names in nouns.items())


def gap_table(gaps: Sequence[Gap]) -> Table | None:
    rows = [[gap.id, gap.title, "yes" if gap.essential else "no", gap.for_suppliers] for gap in gaps]
    return (
        Table(["Id", "Requirement", "Must be set before the award", "Why no threshold is set"], rows) if rows else None
    )


def _own_limit(own: OwnRequirement) -> str:
    words = f"{own.limit}, as measured for {own.about}" if own.about else own.limit
    if own.best is None:
        return words
    return f"{words}. It earns nothing there, and its weight in full at {own.amount(own.best)}"


def own_table(evaluation: Evaluation) -> Table | None:
    rows = [
        [each.id, each.text, _own_limit(each), each.level, number(each.weight) if each.level == "should" else ""]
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
