"""The two tables that people fill in, for what no benchmark shows."""

from collections.abc import Iterable, Sequence

from ...formats.tables.delimited import delimited_bytes
from ...inventory.records import OwnRequirement
from ..requirements import Requirement

TIMINGS, OBSERVATIONS = "timings.csv", "observations.csv"


def timings_form() -> bytes:
    return delimited_bytes([["job", "scenario", "event", "duration (s)", "size (TB)"]])


def observations_form(requirements: Sequence[Requirement], own: Iterable[OwnRequirement]) -> bytes:
    ids = {each.id for each in requirements}
    rows = [[each.id, each.title, each.limit, "", each.unit, ""] for each in requirements if each.topic.observed]
    rows += [
        [each.id, f"{each.level.title()}: {each.text}", each.limit, "", each.unit, ""]
        for each in own
        if each.about not in ids
    ]
    return delimited_bytes([["requirement", "title", "required", "observed", "unit", "how"], *rows])
