"""An inventory, from the rows of a workbook."""

from collections.abc import Mapping

from ....inventory.records import Address, Inventory, Row, Scalar, Stated, job_list
from ....model.declare import JOB_SETS
from ....model.fields import FIELDS, SINGLES, TABLES
from ....sheets.file_format import is_mark, mark_key
from .cell_value import as_issued
from .issued import listed_jobs, mark_of
from .provenance import ProvenanceSheet
from .tables import Entry, InputTable, Values


def assemble(
    tables: Mapping[str, InputTable], provenance: ProvenanceSheet | None = None, instead: Mapping[Entry, Values] = {}
) -> Inventory:
    """`instead` holds values that stand in for an entry's own."""

    def row(entry: Entry) -> Row:
        section, name, issued_name = entry.table.section, entry.name, entry.issued_name
        values = {key: value for key, value in instead.get(entry, entry.values).items() if not is_mark(key)}
        if section in JOB_SETS and (jobs := _jobs(entry, values.pop("jobs", ""), tables["jobs"])) is not None:
            values["jobs"] = jobs
        fields = FIELDS[section]
        return {
            key: Stated(value, provenance.of(Address(section, name, key), issued_name))
            if provenance and fields[key].traced
            else Stated(value)
            for key, value in values.items()
        }

    return Inventory(
        {section: row(tables[section].entries[0]) for section in SINGLES},
        {section: list(map(row, tables[section].entries)) for section in TABLES},
    )


def _jobs(owner: Entry, said: Scalar, jobs: InputTable) -> Scalar | None:
    """The jobs of an overlap or scenario. A scenario that restores them all lists none."""
    key = mark_key(owner.table.section, owner.marks)
    marked = job_list((job.name, mark_of(job.values[key])) for job in jobs.entries if key in job.values)
    if owner.table.section == "recovery" and (said == "all" or not (said or marked)):
        return None
    return as_issued(marked, listed_jobs(owner.issued))
