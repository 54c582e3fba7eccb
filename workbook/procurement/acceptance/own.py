"""The buyer's own requirements, judged by what a witness observed."""

from collections.abc import Sequence
from typing import NamedTuple

from ...inventory.records import OwnRequirement
from ..kit.forms import OBSERVATIONS
from .observations import Observation
from .verdict import FAIL, NOT_COMPARABLE, NOT_TESTED, PASS


class OwnVerdict(NamedTuple):
    requirement: OwnRequirement
    result: str
    reasons: tuple[str, ...] = ()
    worst: str = ""  # the observation that comes nearest to failing
    observations: Sequence[Observation] = ()


def own_verdict(requirement: OwnRequirement, observations: Sequence[Observation]) -> OwnVerdict:
    """A miss fails whether or not it says how it was seen. A yes is observed as 1, and a no as 0."""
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
    return requirement.amount(value) if requirement.threshold is not None else "yes" if value else "no"
