"""A blueprint's formulas, worked out for an inventory by the formula engine."""

from ..formats.xlsx.engine import Engine
from ..inventory.records import Inventory
from .contents import strips
from .file_format import CHECKS, PROVENANCE
from .placement import Placement


class CellValues:
    def __init__(self, placement: Placement, inventory: Inventory) -> None:
        self.placement, self.blueprint, self.inventory = placement, placement.blueprint, inventory
        sheets = [sheet for key, sheet in self.blueprint.sheets.items() if key != PROVENANCE]
        self.engine = Engine(sheet.title for sheet in sheets)
        for sheet in sheets:
            for row, column, cell, items in strips(placement, sheet, inventory, with_names=False):
                if cell.role == "text" and not cell.quantity and sheet.part != "input" and sheet.key != CHECKS:
                    continue  # no formula reads it
                if items.count(None) == len(items):
                    continue
                put = self.engine.put_formulas if cell.role == "formula" else self.engine.put_values
                put(sheet.title, row, column, items)
        self.engine.calculate()
