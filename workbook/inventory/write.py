"""An inventory as the bytes of a file. Reading them gives an equal inventory."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from ..errors import Problem, WorkbookError
from ..formats.cells import key_of
from ..formats.kinds import Kind
from ..formats.tables.delimited import delimited_bytes
from ..model.fields import ADJUSTABLE, FIELDS, TIERS, Field
from .limits import VERSION
from .records import Inventory, OwnRequirement, Provenance, Range, Row, Scalar, plain_jobs, row_name
from .spelling import (
    NO_PROVENANCE,
    column_names,
    differences,
    provenances,
    ranges_by_row,
    shared_provenance,
    spell,
    spelled_rows,
)

YAML_SUFFIXES = (".yaml", ".yml")
DELIMITERS = {".csv": ",", ".tsv": "\t"}


def inventory_bytes(inventory: Inventory, suffix: str) -> bytes:
    """`suffix` picks the format. One that cannot hold all of this inventory raises `WorkbookError`."""
    suffix = suffix.lower()
    if suffix in YAML_SUFFIXES:
        return _yaml_bytes(inventory)
    if suffix == ".json":
        return (json.dumps(to_data(inventory), indent=2, ensure_ascii=False) + "\n").encode()
    if suffix in DELIMITERS:
        return job_table_bytes(inventory, DELIMITERS[suffix])
    if suffix == ".xlsx":
        from .form import form_bytes

        return form_bytes(inventory)
    message = f"an inventory cannot be written as {suffix}" if suffix else "the file's name does not say its format"
    raise WorkbookError(Problem("", message, "End the name in .yaml, .json, .xlsx, .csv or .tsv"))


class _Inline(dict[str, Any]):
    """A map that YAML writes on one line."""


class _Plain(str):
    """A number or a date, which YAML writes without quotes."""


def to_data(inventory: Inventory) -> dict[str, Any]:
    """Dicts and lists shaped like the YAML: the inverse of `inventory_from_data`."""
    shared = shared_provenance(item for section, _, row in inventory.rows() for item in provenances(section, row))

    def single(section: str) -> dict[str, Any]:
        return _row(section, inventory.singles[section], shared, ranges_by_row(inventory, section).get(section, {}))

    def table(section: str) -> list[dict[str, Any]]:
        ranges = ranges_by_row(inventory, section)
        return [_row(section, row, shared, ranges.get(row_name(row), {})) for row in inventory.tables[section]]

    schedule = _row("schedule", inventory.singles["schedule"], shared, {}, hoist=False)
    data = {
        "version": VERSION,
        **single("plan"),
        "provenance": _provenance(shared, NO_PROVENANCE),
        "boundaries": single("boundaries"),
        "environment": single("environment"),
        "jobs": table("jobs"),
        "schedule": _filled(schedule | {"overlaps": _overlaps(table("overlaps"))}),
        "data": table("data"),
        "site": single("site"),
        "tiers": _filled({tier: single(tier) for tier in TIERS}),
        "recovery": table("recovery"),
        "requirements": [_requirement(each) for each in inventory.requirements],
        "options": {name: dict(option) for name, option in inventory.options.items()},
        "adjustments": [{"figure": figure, **row} for figure in ADJUSTABLE if (row := single(figure))],
    }
    return _filled(data)


def job_table_bytes(inventory: Inventory, delimiter: str, *, every_field: bool = False) -> bytes:
    others = [section for section, _, row in inventory.rows() if row and section != "jobs"]
    if inventory.requirements:
        others.append("requirements")
    if inventory.options:
        others.append("options")
    if others:
        lost = dict.fromkeys(inventory.singles["plan"]) | dict.fromkeys(name for name in others if name != "plan")
        message = f"a CSV or TSV file holds only jobs, so it would lose: {', '.join(lost)}"
        raise WorkbookError(Problem(inventory.file, message, "Write it as .yaml, .json or .xlsx"))
    records = spelled_rows(inventory.tables["jobs"], FIELDS["jobs"], ranges_by_row(inventory, "jobs"))
    columns = column_names(records, FIELDS["jobs"], every_field=every_field)
    return delimited_bytes([columns, *([record.get(name, "") for name in columns] for record in records)], delimiter)


def _yaml_bytes(inventory: Inventory) -> bytes:
    parts = [
        yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)
        for key, value in to_data(inventory).items()
    ]
    return "".join(f"\n{part}" if part.count("\n") > 1 else part for part in parts).encode()


def _filled(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}


def _provenance(provenance: Provenance, above: Provenance) -> dict[str, Any]:
    parts = differences(provenance, above)
    return {name: _Plain(text) if name == "collected" else text for name, text in parts.items()}


def _row(
    section: str, row: Row, above: Provenance, ranges: Mapping[str, Range], *, hoist: bool = True
) -> dict[str, Any]:
    own = provenances(section, row)
    shared = shared_provenance(own, above) if hoist and len(own) > 1 else above
    data: dict[str, Any] = {}
    for name, field in FIELDS[section].items():
        if name not in row:
            continue
        value, provenance = row[name]
        written = _written(value, field)
        ends = {end: _written(each, field) for end, each in ranges[name]._asdict().items()} if name in ranges else {}
        if ends or (field.traced and provenance != shared):
            written = _Inline(value=written, **ends, **_provenance(provenance, shared))
        if section == "recovery" and name.endswith("_after"):
            data.setdefault("starts_after", {})[name.removesuffix("_after")] = written
        else:
            data[name] = written
    return data | _filled({"provenance": _provenance(shared, above)})


def _requirement(requirement: OwnRequirement) -> dict[str, Any]:
    stated = requirement.stated().items()
    return {name: int(value) if isinstance(value, float) and value.is_integer() else value for name, value in stated}


def _written(value: Scalar, field: Field) -> Any:
    if isinstance(value, tuple):
        return _jobs(value)
    text = spell(value, field)
    if field.kind.numeric and re.fullmatch("[0-9]{1,15}", text):
        return int(text)
    return _Plain(text) if field.kind.numeric or field.kind in (Kind.DATE, Kind.CHOICE) else text


def _jobs(jobs: tuple[str, ...]) -> Any:
    """Counts are written as a map. If a job's name could be read as a key, that map stands inside a list."""
    plain = plain_jobs(jobs)
    if isinstance(plain, list):
        return plain
    keys = (*FIELDS["overlaps"], *Provenance._fields, "provenance", "value")
    return [_Inline(plain)] if any(key_of(name) in keys for name in jobs) else _Inline(plain)


def _overlaps(rows: list[dict[str, Any]]) -> Any:
    """The short form `name: [jobs]`, unless it would lose something or a name would be read as a key."""
    if all(set(row) == {"name", "jobs"} and key_of(row["name"]) not in ("name", "provenance", "<<") for row in rows):
        return {row["name"]: row["jobs"] for row in rows}
    return rows


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_data(self, data: Any) -> Any:
        if isinstance(data, _Plain):
            return yaml.ScalarNode(self.resolve(yaml.ScalarNode, data, (True, False)), str(data))  # type: ignore[no-untyped-call]
        if isinstance(data, str):
            return yaml.ScalarNode("tag:yaml.org,2002:str", data, style=None if data.isprintable() else '"')
        if isinstance(data, _Inline):
            return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=True)
        if isinstance(data, list) and all(isinstance(item, str) for item in data):
            return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)
        return super().represent_data(data)

    def ignore_aliases(self, data: Any) -> bool:
        return True
