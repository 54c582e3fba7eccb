"""The rules that look past one row."""

from collections.abc import Iterator

from ...formats.cells import quoted
from ...formats.suggest import did_you_mean
from ...model.declare import JOB_SETS
from ...model.fields import TABLES
from ..limits import LARGEST, MAX_ROWS
from ..records import Address, Inventory, marks_in, row_name
from .violation import Violation

_MAX_SUGGESTIONS = 20  # each one searches every job's name


def too_many(section: str, count: int) -> Violation | None:
    if count <= MAX_ROWS[section]:
        return None
    mend = "Put like jobs in one row, with `instances`" if section == "jobs" else "Merge rows, or split the plan"
    message = f"there are more rows than the limit of {MAX_ROWS[section]:,}"
    return Violation(Address(section, "", "name"), message, mend, "error", "too-many")


def table_rules(inventory: Inventory) -> Iterator[Violation]:
    if not inventory.tables["jobs"]:
        yield Violation(Address("jobs", "", "name"), "there are no jobs", "List at least one job", "error", "required")
    for section in TABLES:
        if excess := too_many(section, len(inventory.tables[section])):
            yield excess
        seen = set()
        for name in inventory.names(section):
            if name.casefold() in seen:
                message = f"the name {quoted(name)} is used twice (letter case does not count)"
                yield Violation(Address(section, name, "name"), message, "Rename one of them", "error", "duplicate")
            seen.add(name.casefold())


def list_rules(inventory: Inventory) -> Iterator[Violation]:
    jobs = dict.fromkeys(inventory.names("jobs"))
    unknown = 0
    for section in JOB_SETS:
        for row in inventory.tables[section]:
            address = Address(section, row_name(row), "jobs")
            names = row["jobs"].value if "jobs" in row else ()
            seen = set()
            for name in names if isinstance(names, tuple) else ():
                if name in seen:
                    yield Violation(address, f"{quoted(name)} is listed twice", "List it once", "error", "duplicate")
                elif name not in jobs:
                    unknown += 1
                    mend = did_you_mean(name, jobs) if jobs and unknown <= _MAX_SUGGESTIONS else "Add it to the jobs"
                    yield Violation(address, f"there is no job called {quoted(name)}", mend, "error", "unknown-job")
                seen.add(name)


def count_fault(count: float, instances: float) -> str:
    """What is wrong with a job's count in an overlap, if anything. A job that is left out may keep its counts."""
    if not 0 <= count < LARGEST or count % 1:
        return f"{count:g} is no count of instances"
    return f"its count of {count:g} is above its instances, which are {instances:g}" if count > instances > 0 else ""


def count_rules(inventory: Inventory) -> Iterator[Violation]:
    instances = {
        row_name(row): row["instances"].value if "instances" in row else 1.0 for row in inventory.tables["jobs"]
    }
    for section in JOB_SETS:
        for row in inventory.tables[section]:
            address = Address(section, row_name(row), "jobs")
            for job, count in marks_in(row["jobs"].value if "jobs" in row else None).items():
                if isinstance(count, str) or not isinstance(most := instances.get(job), float):
                    continue
                if section == "recovery":
                    message = f"{quoted(job)} has a count, but a scenario restores every instance that runs"
                    yield Violation(address, message, "Put counts in an overlap", "error", "conflict")
                elif fault := count_fault(count, most):
                    mend = "Lower the count, or raise the job's instances"
                    yield Violation(address, f"for {quoted(job)}, {fault}", mend, "error", "conflict")


def growth_rule(inventory: Inventory) -> Iterator[Violation]:
    names = ("annual_growth", "annual_growth_amount")
    growing = [(row, name) for row in inventory.tables["data"] for name in names if name in row and row[name].value]
    if growing and "planning_years" not in inventory.singles["site"]:
        message = "it has no effect, since there is no planning horizon to grow over"
        address = Address("data", row_name(growing[0][0]), growing[0][1])
        yield Violation(address, message, "Add site.planning_years", "warning", "unused")
