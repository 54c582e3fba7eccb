"""The loads that can meet: the reads, writes and operations of each set of jobs that runs together."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ...calculation.evaluation import Evaluation
from .topics import Topic

# The figure of a job by which each part's worst mix is filled, the site's total, and what that mix is called.
WORST_MIXES = {
    Topic.READ_BURST: ("read_cold", "read_burst", "most reads"),
    Topic.WRITE_BURST: ("write_burst", "write_burst", "most writes"),
    Topic.METADATA: ("metadata_rate", "metadata_rate", "most operations"),
}


class Together(NamedTuple):
    """An overlap, or one mix of jobs that fills the cluster."""

    name: str
    overlap: str
    running: Mapping[str, float]
    shares: Mapping[Topic, float]  # of each part's own requirement


def loads_that_meet(evaluation: Evaluation, topics: list[Topic]) -> list[Together]:
    """The sets of jobs that have two or more of these parts, and that no other exceeds in everything."""
    overlaps = sorted(evaluation.names("overlaps"))
    if evaluation.is_limited:
        found = [_of_mix(evaluation, overlaps[0], topic, topics) for topic in topics]
    else:
        found = [_of_overlap(evaluation, overlap, topics) for overlap in overlaps]
    kept: list[Together] = []
    for each in found:
        if not any(_covers(other, each) for other in kept):
            kept = [*(other for other in kept if not _covers(each, other)), each]
    return [each for each in kept if sum(share > 0 for share in each.shares.values()) > 1]


def _covers(one: Together, other: Together) -> bool:
    return all(one.shares[topic] >= share for topic, share in other.shares.items())


def _share(own: float | None, highest: float | None) -> float:
    """A load's share of the highest. An approved value with no figure behind it holds for any jobs."""
    return 1.0 if own is None or not highest else min(1.0, round(own / highest, 12))


def _of_overlap(evaluation: Evaluation, overlap: str, topics: list[Topic]) -> Together:
    def share(total: str) -> float:
        return _share(evaluation.row("overlaps", overlap, total).number, evaluation.site(total).number)

    return Together(
        overlap, overlap, evaluation.running(overlap), {topic: share(WORST_MIXES[topic][1]) for topic in topics}
    )


def _of_mix(evaluation: Evaluation, overlap: str, worst_for: Topic, topics: list[Topic]) -> Together:
    figure, _, name = WORST_MIXES[worst_for]
    running, shares = evaluation.running(overlap, figure), {}
    for topic in topics:
        highest = _total(evaluation, topic, evaluation.running(overlap, WORST_MIXES[topic][0]))
        shares[topic] = _share(_total(evaluation, topic, running), highest)
    return Together(name, overlap, running, shares)


def _total(evaluation: Evaluation, topic: Topic, running: Mapping[str, float]) -> float:
    def of(job: str, name: str) -> float:
        return evaluation.row("jobs", job, name).number or 0

    if topic is Topic.WRITE_BURST:
        running = {job: min(count, of(job, "burst_instances")) for job, count in running.items()}
    total = math.fsum(of(job, WORST_MIXES[topic][0]) * count for job, count in running.items())
    if topic is Topic.READ_BURST:
        total += evaluation.site("restore_demand").number or 0
    return total
