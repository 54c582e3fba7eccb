"""Measures findings and input changes on the rig."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...excel.blueprint import Blueprint
from ...excel.calculation import Calculation
from ...excel.engine import CellError, Value
from ...excel.sheets import lay_out, ledger_sizes, table_sizes
from ...inventory.records import Address, Inventory
from ...model.declare import DASH, PAIRS
from ...model.ledgers import HEADLINES
from ..findings import Finding, Impact, InputChange, Reading, Written, spelled
from .rig import Rig, read_site

NO_IMPACT = Impact({}, {})
_CIRCULAR = "#CIRC!"


def same(one: Value, other: Value) -> bool:
    if type(one) is float and type(other) is float:
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(one, str) and isinstance(other, str) and one.startswith(DASH):
        return other.startswith(DASH)  # not computed either way, whichever input is named first
    return one == other


def impact_between(before: Reading, after: Reading) -> Impact:
    figures, checks = (
        {name: (old[name], value) for name, value in new.items() if name in old and not same(old[name], value)}
        for old, new in zip(before, after, strict=True)
    )
    return Impact(figures, checks)


def weight(finding: Finding) -> tuple[bool, float, float, int]:
    """For ordering: drift first, then by the largest relative change in what is bought, then in any figure."""

    def change(before: Value, after: Value) -> float:
        if type(before) is float and type(after) is float:
            return abs(after - before) / (abs(before) or abs(after))
        return math.inf

    if finding.impact is None:
        return finding.severity == "error", math.inf, math.inf, 0
    changes = {name: change(*pair) for name, pair in finding.impact.figures.items()}
    bought = max((changes[name] for name in changes if name in HEADLINES), default=0)
    return finding.severity == "error", bought, max(changes.values(), default=0), len(finding.impact.checks)


def compare_in_place(finding: Finding, rig: Rig) -> None:
    """Set what the cell should show. A pasted value that is right for now needs no trial. The rig must be sound."""
    cells = finding.fault.cells
    if finding.code in ("pasted-value", "formula-cleared") and cells:
        sound = {position: rig.value(position) for position in cells}
        if len(cells) == 1:
            finding.should_show = spelled(next(iter(sound.values())))
        pairs = ((sound[position], found) for position, found in cells.items())
        if all(same(value, "" if found is None else found) for value, found in pairs if not isinstance(found, Written)):
            finding.latent = not any(isinstance(found, Written) for found in cells.values())
            finding.impact = NO_IMPACT if finding.latent else None


def measure(finding: Finding, rig: Rig) -> None:
    """What this finding alone does."""
    cells = finding.fault.cells
    with rig.trying([finding.fault]):
        finding.impact = impact_between(rig.sound, rig.read())
        results = [rig.value(position) for position, content in cells.items() if isinstance(content, Written)]
    errors = [result.code for result in results if isinstance(result, CellError)]
    if _CIRCULAR in errors:
        finding.impact, finding.unverified = (
            None,
            "it depends on itself, and spreadsheet programs differ on what that gives",
        )
    if errors and finding.code == "formula-changed":
        finding.code = "broken-formula"
        finding.message += "; it now depends on itself" if _CIRCULAR in errors else f"; it now gives {errors[0]}"


def measure_change(change: InputChange, rig: Rig) -> None:
    """From the figures with this one change taken back, to today's."""
    if change.undo is None:
        change.unverified = "there is no spare row in which to try the row again"
    elif not change.undo.cells:
        change.impact = NO_IMPACT
    else:
        with rig.trying([change.undo]):
            change.impact = impact_between(rig.read(), rig.sound)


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
