"""The two tables that people fill in, for what no benchmark shows."""

from collections.abc import Iterable

from ...formats.tables.delimited import delimited_bytes
from ..requirements import Requirement, Topic

TIMINGS, OBSERVATIONS = "timings.csv", "observations.csv"

# The event of a timing trace that decides a requirement.
TIMED = {
    Topic.RESTORE_RATE: "restore",
    Topic.RTO: "recovery",
    Topic.CHECKPOINT_PAUSE: "checkpoint",
    Topic.DRAIN_DEADLINE: "drain",
}
OBSERVED = (
    Topic.NETWORK_READ,
    Topic.NETWORK_WRITE,
    Topic.UPLINKS,
    Topic.SHARED_CAPACITY,
    Topic.NEARLINE_CAPACITY,
    Topic.ARCHIVE_CAPACITY,
    Topic.NEARLINE_WRITE,
    Topic.ARCHIVE_WRITE,
    Topic.BATCH_LATENCY,
    Topic.FILE_COUNT,
)


def timings_form() -> bytes:
    return delimited_bytes([["job", "scenario", "event", "duration (s)", "size (TB)"]])


def observations_form(requirements: Iterable[Requirement]) -> bytes:
    rows = [[each.id, each.title, each.limit, "", each.unit, ""] for each in requirements if each.topic in OBSERVED]
    return delimited_bytes([["requirement", "title", "required", "observed", "unit", "how"], *rows])
