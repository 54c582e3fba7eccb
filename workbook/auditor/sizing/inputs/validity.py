"""Inputs that break a rule of inventories. Each is a finding, and is taken back where that mends its row."""

from collections.abc import Iterator
from typing import NamedTuple

from ....inventory.records import Inventory, Scalar, Stated
from ....inventory.rules import Violation, check_inventory
from ....inventory.rules.tables import count_fault
from ....model.fields import FIELDS, SINGLES
from ....model.names import ROW_NOUNS
from ....sheets.file_format import is_mark
from ...compare.findings import Fault, Finding
from ...compare.values import spelled
from .tables import Entry, InputTable, Values


class InvalidRow(NamedTuple):
    """A row that no one edit mends, such as a new job that saves checkpoints and does not say how many it keeps."""

    why: str
    values: Values  # as many of them as an inventory can hold


def bad_input(entry: Entry, key: str, why: str) -> Finding:
    field, position, content = entry.table.field_of(key), entry.position(key), entry.raw.get(key)
    whose = f" of {entry.name}" if entry.name and key != "name" else ""
    return Finding(
        "bad-input",
        entry.area(key),
        f"{field.label}{whose} {why}",
        field.name,
        entry.name,
        f"one of {', '.join(field.choices)}" if field.choices else f"a {field.kind.noun}",
        spelled(content),
        fault=Fault({position: content} if position else {}),
        of_inputs=True,
    )


def mended_input(entry: Entry, key: str, why: str, meant: Scalar | None) -> Finding:
    """The entry takes the value that was meant."""
    entry.mend(key, meant)
    finding = bad_input(entry, key, why)
    finding.mended_as = f"it is {'blank' if meant is None else spelled(entry.as_typed(key))}"
    return finding


def bad_table(table: InputTable, violation: Violation) -> Finding:
    """A rule that no one cell breaks: there are no jobs, say, or too many."""
    place, column = table.place, table.columns.get("name")
    area = place.area(place.body[0], place.body[-1], column, column) if place and place.body and column else None
    whose = violation.address.row or f"The {ROW_NOUNS.get(table.section, table.section)} table"
    return Finding("bad-input", area, f"{whose} is not valid: {violation.message}", of_inputs=True)


def mend_row(entry: Entry, unsound: dict[Entry, InvalidRow]) -> Iterator[Finding]:
    """Takes back one edit at a time. The entry joins `unsound` if its row is still not valid then."""
    while (errors := _errors(entry, entry.values)) and (cure := _cure(entry, errors)):
        key, error = cure
        beside = "" if key == error.address.name else f" beside {error.address.name}"
        yield mended_input(entry, key, f"is not valid{beside}: {error.message}", entry.built.get(key))
    yield from (bad_input(entry, error.address.name, f"is not valid: {error.message}") for error in errors)
    if errors:
        unsound[entry] = InvalidRow(f"{errors[0].address.name}: {errors[0].message}", _sound_part(entry))


def mend_counts(job: Entry) -> Iterator[Finding]:
    """A count in an overlap that the job cannot have. The count is taken back, or else the edit to its instances."""

    def fault(key: str) -> str:
        count, instances = job.values.get(key), job.values.get("instances", 1.0)
        return count_fault(count, instances) if isinstance(count, float) and isinstance(instances, float) else ""

    for key in filter(is_mark, list(job.values)):
        for edited in (key, "instances"):
            if (why := fault(key)) and job.values.get(edited) != job.built.get(edited):
                yield mended_input(job, edited, f"is not valid: in an overlap, {why}", job.built.get(edited))


def errors_among(violations: list[Violation]) -> Iterator[Violation]:
    return (violation for violation in violations if violation.severity == "error")


def _errors(entry: Entry, values: Values) -> list[Violation]:
    """The rules that a row with these values breaks by itself."""
    section, trial = entry.table.section, Inventory()
    row = {key: Stated(() if key == "jobs" else value) for key, value in values.items() if not is_mark(key)}
    if section in SINGLES:
        trial.singles[section].update(row)
    else:
        trial.tables[section].append(row | ({"jobs": Stated(())} if section == "overlaps" else {}))
    return [error for error in errors_among(check_inventory(trial)) if error.address[:2] == (section, entry.name)]


def _edited(entry: Entry) -> list[str]:
    fields = FIELDS[entry.table.section]
    return [key for key in fields if key != "name" and entry.values.get(key) != entry.built.get(key)]


def _with(values: Values, key: str, source: Values) -> Values:
    """The values, with that key's taken from the source, or left out if the source lacks it."""
    others = {other: value for other, value in values.items() if other != key}
    return others | {key: source[key]} if key in source else others


def _cure(entry: Entry, errors: list[Violation]) -> tuple[str, Violation] | None:
    """An edit whose undoing removes an error. It is that of the bad value itself or, in an issued row, any other."""
    edited = _edited(entry)
    candidates = [(error.address.name, error) for error in errors if error.address.name in edited]
    candidates += [(key, error) for error in errors for key in edited if entry.issued]
    for key, error in candidates:
        left = _errors(entry, _with(entry.values, key, entry.built))
        if not any((other.address, other.code) == (error.address, error.code) for other in left):
            return key, error
    return None


def _sound_part(entry: Entry) -> Values:
    """The row as issued, with each edit that leaves it valid."""
    values = entry.built | {key: value for key, value in entry.values.items() if key == "name"}
    for key in _edited(entry):
        if not _errors(entry, trial := _with(values, key, entry.values)):
            values = trial
    return values
