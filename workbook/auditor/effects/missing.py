"""The figures with every row counted, where the reviewed workbook's ledgers have lost some or cannot reach them."""

from collections.abc import Sequence
from dataclasses import replace

from ...inventory.records import Address, Inventory
from ...model.declare import PAIRS
from ...sheets.blueprint import Blueprint
from ...sheets.cell_values import Calculation
from ...sheets.layout import lay_out, ledger_sizes, table_sizes
from ..compare.findings import Finding, Reading
from .impact import impact_between
from .sound_copy import read_site


def as_built(blueprint: Blueprint, inventory: Inventory) -> Calculation:
    """The blueprint's formulas on an inventory of any length."""
    sizes = table_sizes(inventory)
    slots = {sheet.table: sheet.size for sheet in blueprint.sheets.values() if sheet.table in PAIRS.values()}
    if any(len(inventory.tables[table]) > size for table, size in slots.items()):
        return Calculation(lay_out(sizes, ""), inventory)
    sheets = {
        key: replace(sheet, size=(sizes if sheet.part == "input" else ledger_sizes(sizes))[sheet.table])
        if sheet.table in ("jobs", "data")
        else sheet
        for key, sheet in blueprint.sheets.items()
    }
    return Calculation(Blueprint(sheets, blueprint.names, blueprint.quantities), inventory)


def measure_missing(findings: Sequence[Finding], whole: Calculation) -> Reading:
    """What rows out of the ledgers' reach would add. Gives the figures with every row counted."""
    intended = read_site(whole.engine, whole.placement)
    for finding in findings:
        addresses = [Address(table, name, "name") for table, name in finding.missing_rows]
        for address in addresses:
            whole.change(address, None)
        whole.recalculate()
        finding.impact = impact_between(intended, read_site(whole.engine, whole.placement))
        for address in addresses:
            whole.change(address, address.row)
    return intended
