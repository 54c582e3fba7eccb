"""What a witness recorded, for requirements that no benchmark shows."""

from collections.abc import Sequence
from typing import NamedTuple

from ...formats.cells import Cell, Unreadable, is_placeholder, problem_at, quoted
from ...formats.conventions import Conventions
from ...formats.kinds import Kind
from ...formats.problem_log import ProblemLog
from ...formats.quantities import parse_quantity
from ...formats.suggest import did_you_mean
from ...formats.tables.delimited import delimited_grid
from ...formats.tables.headings import Headings
from ...formats.tables.layout import find_headings
from ...formats.tables.records import Record, read_table
from ...inventory.records import OwnRequirement
from ...inventory.values import parse_choice
from ...model.fields import Field
from ...model.fields.field import YES_NO
from ..requirements import Requirement
from ..unit_column import check_units_agree, number_in

_COLUMNS = ("requirement", "title", "required", "observed", "unit", "how")
_HEADINGS = Headings({name: Field(name, name, Kind.TEXT, "") for name in _COLUMNS})
_FIRST_PART = 20_000


class Observation(NamedTuple):
    file: str
    requirement: str
    value: float  # in the requirement's unit
    how: str
    required: str  # as the form says


def holds_observations(text: str) -> bool:
    start = text[:_FIRST_PART].lower()
    return "requirement" in start and "observed" in start


def read_observations(
    file: str, text: str, requirements: Sequence[Requirement | OwnRequirement]
) -> list[Observation] | None:
    """A table's observations. None if the file is no such table after all."""
    grid, findings = delimited_grid(text, file, _HEADINGS.knows), ProblemLog()
    if find_headings(grid.rows, _HEADINGS, "requirement")[1] < 2:
        return None
    records = read_table(grid, _HEADINGS, "requirement", findings)
    filled = [record for record in records if "observed" in record and not record["observed"].blank]
    conventions = Conventions(grid.point_by_default)
    for record in filled:
        conventions.learn_number(record["observed"].text)
    known = {each.id.casefold(): each for each in requirements}
    observations = []
    for record in filled:
        try:
            observations.append(_observation(record, known, conventions))
        except Unreadable as error:
            findings.errors.append(problem_at(record["observed"], error.message, error.mend))
    findings.raise_errors()
    return observations


def _observation(
    record: Record, known: dict[str, Requirement | OwnRequirement], conventions: Conventions
) -> Observation:
    id, required, unit, how = (record.get(name, Cell("")) for name in ("requirement", "required", "unit", "how"))
    if (requirement := known.get(id.text.strip().casefold())) is None:
        mend = did_you_mean(id.text, [each.id for each in known.values()], "Use the ids of this inventory's kit")
        raise Unreadable(f"there is no requirement {quoted(id.text)}", mend)
    observed = record["observed"]._replace(unit="" if unit.blank else unit.text)
    method = "" if how.blank or is_placeholder(how.text) else how.text
    value = _value(requirement, observed, conventions)
    return Observation(observed.file, requirement.id, value, method, required.text.strip())


def _value(requirement: Requirement | OwnRequirement, observed: Cell, conventions: Conventions) -> float:
    if isinstance(requirement, OwnRequirement):
        if requirement.threshold is None:
            return float(parse_choice(observed.text, YES_NO) == "yes")
        return number_in(requirement.unit, observed, conventions)
    if not requirement.topic.observed:
        raise Unreadable(f"{requirement.id} is not met by an observation", "Give its test's results or timings")
    own_unit = "" if requirement.kind is Kind.COUNT else observed.unit
    check_units_agree(observed.text, own_unit, requirement.kind)
    value = parse_quantity(observed.text, requirement.kind, unit=own_unit, conventions=conventions)
    if value < 0 or (value == 0 and requirement.kind is Kind.DURATION):
        raise Unreadable(f"{quoted(observed.text)} cannot have been observed", "Leave it empty if unknown")
    return value
