"""The JSON that `show` prints."""

from typing import TYPE_CHECKING, Any

from ...calculation.cautions import cautions
from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Reading
from ...formats.report import JSON_VERSION
from ...inventory.changes import Change
from ...inventory.records import Provenance, plain_value
from ...model.declare import YEARS
from ...model.fields import FIELDS, TABLES, TIERS
from ...model.names import input_id
from .years import year_columns

if TYPE_CHECKING:
    from ...sheets.build import BuiltWorkbook


def provenance_json(provenance: Provenance) -> dict[str, Any]:
    return {key: plain_value(part) or None for key, part in provenance._asdict().items()}


def change_json(change: Change, currency: str) -> dict[str, Any]:
    """An input change, as `audit` and `diff` both give it."""
    kind, address, *sides = change
    before, after = (provenance_json(side) if isinstance(side, Provenance) else plain_value(side) for side in sides)
    return {
        "kind": kind,
        "path": str(address if kind in ("value", "provenance") else address._replace(name="")),
        "name": address.name,
        "subject": address.row or None,
        "unit": address.field.kind.unit_in(currency) if kind == "value" else "",
        "from": before,
        "to": after,
    }


def reading_json(workbook: "BuiltWorkbook", reading: Reading) -> dict[str, Any]:
    entry = {
        "value": plain_value(reading.value),
        "unit": reading.unit,
        "status": workbook.evaluation.status(reading),
        "cell": workbook.cell(reading),
    }
    if reading.value is None:
        entry["reason"] = reading.reason
    if reading.quantity.field:
        stated = reading.provenance
        entry["provenance"] = provenance_json(stated) if stated else None
        entry["default"] = reading.is_default
    elif (figure := reading.quantity.figure) and figure.driver:
        entry[figure.driver_is] = reading.driver or None
    return entry


def _inputs(workbook: "BuiltWorkbook", section: str, row: int = 0) -> dict[str, Any]:
    readings = {name: workbook.evaluation.read(ValueKey(input_id(section, name), row)) for name in FIELDS[section]}
    return {name: reading_json(workbook, reading) for name, reading in readings.items()}


def _figures(workbook: "BuiltWorkbook", scope: str, row: int = 0) -> dict[str, Any]:
    readings = (workbook.evaluation.read(ValueKey(each.id, row)) for each in workbook.evaluation.model.listed(scope))
    return {reading.quantity.name: reading_json(workbook, reading) for reading in readings}


def _table(workbook: "BuiltWorkbook", table: str) -> dict[str, Any]:
    # The one overlap of all jobs, which stands in where no schedule is enforced, has no inputs of its own.
    declared = table != "overlaps" or workbook.evaluation.site("schedule_counts").value == 1
    return {
        name: (_inputs(workbook, table, row) if declared else {}) | _figures(workbook, table, row)
        for row, name in enumerate(workbook.evaluation.names(table), 1)
    }


def _years(workbook: "BuiltWorkbook") -> list[dict[str, Any]]:
    columns = year_columns(workbook.evaluation)
    return [
        {"year": row + 1} | {quantity.name: values[row] for quantity, values in columns}
        for row in range(workbook.evaluation.calculation.count(YEARS))
    ]


def figures_json(workbook: "BuiltWorkbook") -> dict[str, Any]:
    inventory = workbook.evaluation.inventory
    return {
        "version": JSON_VERSION,
        "title": inventory.title,
        "currency": inventory.currency,
        "fingerprint": inventory.fingerprint,
        "figures": _figures(workbook, "site"),
        **{section: _inputs(workbook, section) for section in ("site", "boundaries", "environment", "schedule")},
        "tiers": {tier: _inputs(workbook, tier) for tier in TIERS},
        "adjustments": {figure: _inputs(workbook, figure) for figure in inventory.adjusted},
        **{table: _table(workbook, table) for table in TABLES},
        "years": _years(workbook),
        "checks": [
            check._asdict() | {"message": check.message or workbook.evaluation.model.checks[check.name].words}
            for check in workbook.evaluation.checks
        ],
        "cautions": [caution._asdict() for caution in cautions(workbook.evaluation)],
        "warnings": [str(warning) for warning in inventory.warnings],
        "notes": [str(note) for note in inventory.notes],
    }
