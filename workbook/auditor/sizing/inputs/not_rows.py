"""Totals and remarks that reviewers type among a table's rows."""

from collections.abc import Mapping

from ....formats.formula import FormulaError, parse, refs
from ....formats.tables.layout import TOTAL
from ....formats.xlsx.addresses import parse_area
from ....formats.xlsx.book import Written
from ....inventory.table_rows import first_remark
from ....sheets.file_format import mark_key
from .tables import Entry, InputTable, Values


def totals_and_remarks(table: InputTable, issued: Mapping[str, Values], jobs: InputTable) -> list[Entry]:
    """The entries that are no rows of the plan. A row that was issued is one, whatever it is called."""
    found = [entry for entry in table.entries if _name(entry) not in issued and _is_total_or_remark(entry)]
    others = [entry for entry in table.entries if entry not in found]
    last = others[first_remark([_filled(entry, jobs) for entry in others]) :]
    return found + [entry for entry in last if _name(entry) not in issued]


def _name(entry: Entry) -> str:
    name = entry.raw.get("name")
    return name.strip() if isinstance(name, str) else ""


def _is_total_or_remark(entry: Entry) -> bool:
    if name := _name(entry):
        return bool(TOTAL.fullmatch(name)) or (name.startswith("#") and len(entry.raw) == 1)
    return bool(entry.raw) and all(_reads_own_column(entry, key) for key in entry.raw)


def _reads_own_column(entry: Entry, key: str) -> bool:
    """Whether the cell is a formula over several cells of its own column, as AutoSum writes."""
    content, position = entry.raw[key], entry.position(key)
    if not isinstance(content, Written) or position is None:
        return False
    title, _, column = position
    try:
        areas = [parse_area(name, title) for name in refs(parse(content.text))]
    except FormulaError:
        return False
    in_column = [area for area in areas if area and (area.sheet, area.left, area.right) == (title, column, column)]
    return len(in_column) == len(areas) and sum(area.bottom - area.top + 1 for area in in_column) > 1


def _filled(entry: Entry, jobs: InputTable) -> list[str]:
    """Its filled columns. The jobs of an overlap or scenario are marked in the job table."""
    marks = mark_key(entry.table.section, entry.marks)
    if not entry.raw or any(marks in job.raw for job in jobs.entries):
        return [*entry.raw, "jobs"]
    return list(entry.raw)
