"""The buyer's own requirements, judged by what a witness observed."""

from collections.abc import Sequence
from typing import NamedTuple

from ...inventory.records import OwnRequirement
from ..kit.forms import OBSERVATIONS
from .observations import Observation
from .verdict import FAIL, NOT_COMPARABLE, NOT_TESTED, PASS, Verdict


class OwnVerdict(NamedTuple):
    requirement: OwnRequirement
    result: str
    reasons: tuple[str, ...] = ()
    worst: str = ""  # the observation that comes nearest to failing
    observations: Sequence[Observation] = ()


def own_verdict(requirement: OwnRequirement, observations: Sequence[Observation]) -> OwnVerdict:
    """The verdict by the worst observation. A miss fails even with no method. Yes is 1, and no is 0."""
    own = [each for each in observations if each.requirement == requirement.id]
    if not own:
        return OwnVerdict(requirement, NOT_TESTED, (f"record it in {OBSERVATIONS}",))
    sign = -1 if requirement.direction == "at most" else 1
    worst = min((each.value for each in own), key=lambda value: sign * value)
    shown = observed_words(requirement, worst)
    if sign * (worst - (1 if requirement.threshold is None else requirement.threshold)) < 0:
        return OwnVerdict(requirement, FAIL, (f"observed: {shown}, where {requirement.limit} is needed",), shown, own)
    if not any(each.how for each in own):
        return OwnVerdict(requirement, NOT_COMPARABLE, ("the observation does not say how it was made",), "", own)
    return OwnVerdict(requirement, PASS, (), shown, own)


def observed_words(requirement: OwnRequirement, value: float) -> str:
    if requirement.threshold is not None:
        return requirement.amount(value)
    return "yes" if value else "no"


def verdict_by_rate(requirement: OwnRequirement, rate: Verdict) -> OwnVerdict:
    """The verdict on a should that is about a rate, by the worst run of that rate's test."""
    if rate.worst is None or rate.result == NOT_COMPARABLE:
        return OwnVerdict(requirement, rate.result, (f"it follows from {requirement.about}",))
    shown = observed_words(requirement, round(rate.worst.worst, 3))
    if rate.result == FAIL or rate.worst.worst < (requirement.threshold or 0):
        return OwnVerdict(
            requirement, FAIL, (f"{requirement.about} gave {shown}, where {requirement.limit} is needed",), shown
        )
    return OwnVerdict(requirement, PASS, (), shown)
