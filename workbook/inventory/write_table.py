"""An inventory's rows as a table, and its jobs as CSV or TSV."""

from collections.abc import Mapping

from ..errors import Problem, WorkbookError
from ..formats.tables.delimited import delimited_bytes
from ..formats.tables.records import needs_apostrophe
from ..model.fields import FIELDS, Field
from .records import Inventory, Row
from .spelling import differences, shared_provenance, spell
from .values import PROVENANCE_FIELDS


def spelled_rows(rows: list[Row], fields: Mapping[str, Field]) -> list[dict[str, str]]:
    """Each row's text by column: its values, its provenance, and that of values which differ, as `hit_rate.owner`."""
    records = []
    for row in rows:
        traced = {name: stated.provenance for name, stated in row.items() if fields[name].traced}
        shared = shared_provenance(traced.values())
        record = {name: spell(stated.value, fields[name], in_table=True) for name, stated in row.items()}
        if needs_apostrophe(record["name"]):
            record["name"] = f"'{record['name']}"
        record |= differences(shared)
        for name, provenance in traced.items():
            if provenance != shared:
                record |= {f"{name}.{part}": text for part, text in differences(provenance, shared).items()}
        records.append(record)
    return records


def column_names(records: list[dict[str, str]], fields: Mapping[str, Field], *, every_field: bool) -> list[str]:
    used = {column for record in records for column in record}
    plain = [name for name in (*fields, *PROVENANCE_FIELDS) if every_field or name in used]
    return plain + [column for name in fields for part in PROVENANCE_FIELDS if (column := f"{name}.{part}") in used]


def job_table_bytes(inventory: Inventory, delimiter: str, *, every_field: bool = False) -> bytes:
    others = [section for section, _, row in inventory.rows() if row and section != "jobs"]
    if others:
        lost = dict.fromkeys(inventory.singles["plan"]) | dict.fromkeys(name for name in others if name != "plan")
        message = f"a CSV or TSV file holds only jobs, so it would lose: {', '.join(lost)}"
        raise WorkbookError(Problem(inventory.file, message, "Write it as .yaml, .json or .xlsx"))
    records = spelled_rows(inventory.tables["jobs"], FIELDS["jobs"])
    columns = column_names(records, FIELDS["jobs"], every_field=every_field)
    return delimited_bytes([columns, *([record.get(name, "") for name in columns] for record in records)], delimiter)
