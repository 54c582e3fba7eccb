"""The text of a written inventory: values, provenance and help. Reading a value's text gives exactly that value."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ..formats.cells import is_blank
from ..formats.kinds import Kind
from ..formats.numbers import natural
from ..formats.tables.records import needs_apostrophe
from ..model.fields import FIELDS, TABLES, Field
from .records import Inventory, Provenance, Range, Row, Scalar, plain_jobs, row_name, with_counts
from .table_rows import has_only_words
from .values import PROVENANCE_FIELDS, RANGE_ENDS, kept_as_text

NO_PROVENANCE = Provenance()
RowRanges = dict[str, dict[str, Range]]  # by the name of a row, then of a field


def spell(value: Scalar, field: Field, *, in_table: bool = False) -> str:
    """`in_table` writes 1.125 as 1.1250, which cannot be taken for 1125 where decimal commas are usual."""
    if isinstance(value, float | int):
        number, unit = natural(float(value), field.kind)
        if in_table and re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", number):
            number += "0"
        return f"{number}{unit}" if field.kind in (Kind.FRACTION, Kind.PARAMETERS) else f"{number} {unit}".strip()
    if isinstance(value, tuple):
        return _names(value)
    return str(value) if field.name == "name" else kept_as_text(str(value))


def _names(names: tuple[str, ...]) -> str:
    plain = ", ".join(with_counts(names))
    if is_blank(plain) or plain.casefold() in ("all", "none") or re.search(r"[,;:\r\n\[\]{}]", "".join(names)):
        return json.dumps(plain_jobs(names), ensure_ascii=False)
    return plain


def provenances(section: str, row: Row) -> list[Provenance]:
    return [stated.provenance for name, stated in row.items() if FIELDS[section][name].traced]


def shared_provenance(below: Iterable[Provenance], above: Provenance = NO_PROVENANCE) -> Provenance:
    """The provenance to write once for all these values: the most usual of each part.

    A part that some value lacks is not shared, since a blank could not override it.
    """
    columns = list(zip(*below, strict=True))
    if not columns:
        return above
    return Provenance._make(
        Counter(column).most_common(1)[0][0] if all(column) else inherited
        for column, inherited in zip(columns, above, strict=True)
    )


def differences(provenance: Provenance, above: Provenance = NO_PROVENANCE) -> dict[str, str]:
    """The text of each part that differs from the shared provenance."""
    return {
        name: spell(part, PROVENANCE_FIELDS[name])
        for name, part, inherited in zip(Provenance._fields, provenance, above, strict=True)
        if part and part != inherited
    }


def ranges_by_row(inventory: Inventory, *sections: str) -> RowRanges:
    """The ranges in these sections. A section without rows counts as a row of its own name."""
    found: RowRanges = {}
    for (section, row, name), ends in inventory.ranges.items():
        if section in sections:
            found.setdefault(row or section, {})[name] = ends
    return found


def spelled_ends(ends: Range, field: Field) -> dict[str, str]:
    return {end: spell(number, field, in_table=True) for end, number in ends._asdict().items()}


def spelled_rows(rows: list[Row], fields: Mapping[str, Field], ranges: RowRanges) -> list[dict[str, str]]:
    """Each row's text by column: its values, its provenance, and that of values which differ, as `hit_rate.owner`."""
    records = []
    for row in rows:
        traced = {name: stated.provenance for name, stated in row.items() if fields[name].traced}
        shared = shared_provenance(traced.values())
        record = {name: spell(stated.value, fields[name], in_table=True) for name, stated in row.items()}
        if has_only_words(record) and any(fields is FIELDS[table] for table in TABLES):
            record["name"] = f"'{record['name']}"  # or it would be taken for a remark
        if needs_apostrophe(record["name"]):
            record["name"] = f"'{record['name']}"
        record |= differences(shared)
        for name, provenance in traced.items():
            if provenance != shared:
                record |= {f"{name}.{part}": text for part, text in differences(provenance, shared).items()}
        for name, ends in ranges.get(row_name(row), {}).items():
            record |= {f"{name}.{end}": text for end, text in spelled_ends(ends, fields[name]).items()}
        records.append(record)
    return records


def column_names(records: list[dict[str, str]], fields: Mapping[str, Field], *, every_field: bool) -> list[str]:
    used = {column for record in records for column in record}
    plain = [name for name in (*fields, *PROVENANCE_FIELDS) if every_field or name in used]
    parts = (*RANGE_ENDS, *PROVENANCE_FIELDS)
    return plain + [column for name in fields for part in parts if (column := f"{name}.{part}") in used]


def help_text(field: Field, *, with_choices: bool = False) -> str:
    """What someone who fills in the field needs to know."""
    sentences = [field.about]
    if with_choices and field.choices:
        sentences.append(f"One of {', '.join(field.choices)}")
    if default := field.default_words:
        unit = f" {field.kind.unit}" if field.default and field.kind.unit in ("s", "bytes") else ""
        sentences.append(f"Default: {default}{unit}")
    return ". ".join(sentences) + "."
