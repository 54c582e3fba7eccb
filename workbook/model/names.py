"""What inputs are called in the workbook."""

from .fields import SINGLES

_PREFIXES = {"jobs": "job", "overlaps": "overlap"}

ROW_NOUNS = {"jobs": "job", "data": "data", "overlaps": "overlap", "recovery": "scenario", "site": "site"}
# Any text in `enforced_by` switches the schedule on, which is not what these mean.
NOT_A_POLICY = ("no", "none", "false", "nothing", "not enforced", "tbd", "todo")
SCENARIO_JOBS = ("all", "marked")  # a scenario's own cell says which; its list of jobs is a column of the job table


def defined_name(section: str, field: str) -> str:
    return f"{_PREFIXES.get(section, section)}_{field}"


def marks_column(table: str, number: int | str) -> str:
    """The column of the job table that holds the jobs of an overlap or scenario."""
    return defined_name(table, str(number))


def input_id(section: str, field: str) -> str:
    """How a formula names the input."""
    if section in SINGLES:
        return f"site.{field}" if section == "site" else f"site.{section}_{field}"
    return f"{section}.{field}"
