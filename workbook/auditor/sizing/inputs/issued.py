"""The rows as they were issued, and which of them each of today's rows is."""

from collections import defaultdict, deque
from collections.abc import Mapping

from ....inventory.records import Inventory, Mark, Row, Scalar, marks_in, row_name
from ....model.declare import JOB_SETS
from ....model.fields import SINGLES, TABLES
from ....sheets.contents import typed_value
from ....sheets.file_format import MARKED, NUMBER, mark_key
from ...compare.values import folded
from .cell_value import as_issued
from .tables import Entry, InputTable, Values


def listed_jobs(row: Row) -> tuple[str, ...]:
    listed = row.get("jobs")
    return listed.value if listed and isinstance(listed.value, tuple) else ()


def mark_of(value: Scalar) -> Mark:
    """What a filled cell of marks holds: a count of instances, or else that the job is marked."""
    return value if isinstance(value, float) else MARKED


def _as_built(row: Row) -> Values:
    return {key: value for key in row if (value := typed_value(row, key)) is not None}


class IssuedRows:
    """Rows and their cells as built, by section and name. A section of single values has one row, with no name."""

    def __init__(self, baseline: Inventory) -> None:
        self.rows = {section: {"": baseline.singles[section]} for section in SINGLES}
        self.rows |= {section: {row_name(row): row for row in baseline.tables[section]} for section in TABLES}
        self.cells = {
            section: {name: _as_built(row) for name, row in rows.items()} for section, rows in self.rows.items()
        }
        for owners in JOB_SETS:
            for number, owner in enumerate(baseline.tables[owners], 1):
                for job, mark in marks_in(listed_jobs(owner)).items():
                    self.cells["jobs"][job][mark_key(owners, number)] = mark_of(mark)
        for values in self.cells["overlaps"].values():
            values.pop("jobs", None)  # an overlap has its marks, and no such cell

    def table(self, section: str) -> InputTable:
        """The table as issued, to stand in for one that has been deleted."""
        table = InputTable(section)
        rows = enumerate(self.cells[section].values(), 1)
        table.entries = [Entry(table, 0, {}, dict(values), slot, marks=slot) for slot, values in rows]
        return table

    def match(self, table: InputTable, renames: Mapping[str, str]) -> None:
        """Pair each entry with its issued row. `renames` gives new names by the old."""
        rows, old_names = self.rows[table.section], {new: old for old, new in renames.items()}
        unclaimed = rows.keys() - renames.keys() - {entry.name for entry in table.entries}
        respelled: dict[str, deque[str]] = defaultdict(deque)  # saving may alter a name's white space
        for name in filter(unclaimed.__contains__, rows):
            respelled[folded(name)].append(name)
        for entry in table.entries:
            name = old_names.get(entry.name, entry.name)
            if name not in rows and (candidates := respelled.get(folded(name))):
                name = candidates.popleft()
            entry.issued, entry.built = rows.get(name, {}), self.cells[table.section].get(name, {})
            if entry.values != entry.built:
                _take_from_issued(entry)
        if table.section in JOB_SETS:
            self._find_marks(table)

    def _find_marks(self, table: InputTable) -> None:
        """An overlap or scenario that has lost its number keeps the column of marks that it was issued with."""
        numbers = {name: number for number, name in enumerate(self.rows[table.section], 1)}
        unnumbered = not table.has(NUMBER)
        for entry in table.entries:
            number = numbers.get(entry.issued_name, 0)
            if number and (unnumbered or not entry.marks):
                entry.marks = number


def _take_from_issued(entry: Entry) -> None:
    """Uses the issued value where its cell was deleted, or where only saving the file has altered it."""
    for key, value in entry.built.items():
        if key in entry.values:
            entry.values[key] = as_issued(entry.values[key], value)
        elif not entry.table.has(key):
            entry.values[key] = value
