"""A blueprint's formulas, worked out for an inventory by the formula engine."""

from operator import attrgetter
from typing import NamedTuple

from ..formats.cells import CellConstant
from ..formats.xlsx.engine import Engine
from ..inventory.records import Inventory
from .contents import strips
from .file_format import CHECKS, PROVENANCE
from .placement import Placement


class _Run(NamedTuple):
    """Cells from a row downwards."""

    title: str
    row: int
    column: int
    items: list[CellConstant]


class CellValues:
    def __init__(self, placement: Placement, inventory: Inventory) -> None:
        self.placement, self.blueprint, self.inventory = placement, placement.blueprint, inventory
        sheets = [sheet for key, sheet in self.blueprint.sheets.items() if key != PROVENANCE]
        self.engine = Engine(sheet.title for sheet in sheets)
        values: list[_Run] = []
        formulas: list[_Run] = []
        for sheet in sheets:
            cells = sorted(strips(placement, sheet, inventory, with_names=False), key=attrgetter("column", "row"))
            for row, column, cell, items in cells:
                if cell.role == "text" and not cell.quantity and sheet.part != "input" and sheet.key != CHECKS:
                    continue  # no formula reads it
                if items.count(None) < len(items):
                    _extend(formulas if cell.role == "formula" else values, _Run(sheet.title, row, column, list(items)))
        # A value that comes after the formulas which read it takes the engine far longer.
        for run in values:
            self.engine.put_values(*run)
        for run in formulas:
            self.engine.put_formulas(*run)
        self.engine.calculate()


def _extend(runs: list[_Run], run: _Run) -> None:
    """Adds the cells to the last run if they stand just below it."""
    last = runs[-1] if runs else None
    if last and (last.title, last.row + len(last.items), last.column) == run[:3]:
        last.items.extend(run.items)
    else:
        runs.append(run)
