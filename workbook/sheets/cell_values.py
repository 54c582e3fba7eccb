"""A blueprint's formulas, worked out for an inventory."""

from ..formats.xlsx.addresses import Area
from ..formats.xlsx.engine import Engine, Value
from ..inventory.records import Address, Inventory
from ..model.names import defined_name
from .blueprint import Blueprint, Target
from .contents import strips
from .file_format import OWN, PROVENANCE, WHOLE
from .placement import Placement


class Calculation:
    def __init__(self, blueprint: Blueprint, inventory: Inventory) -> None:
        self.blueprint, self.inventory = blueprint, inventory
        self.placement = Placement(blueprint)
        self._numbers = {
            table: {name: n for n, name in enumerate(inventory.names(table), 1)} for table in inventory.tables
        }
        self._columns: dict[tuple[str, int], list[Value]] = {}
        sheets = [sheet for key, sheet in blueprint.sheets.items() if key != PROVENANCE]
        self.engine = Engine(sheet.title for sheet in sheets)
        for sheet in sheets:
            for row, column, cell, items in strips(self.placement, sheet, inventory, with_names=False):
                put = self.engine.put_formulas if cell.role == "formula" else self.engine.put_values
                put(sheet.title, row, column, items)
        self.engine.calculate()

    def column(self, id: str, slot: int = 0) -> list[Value]:
        """A quantity's value in each row of its ledger; a site quantity has one."""
        if (id, slot) not in self._columns:
            home = self.blueprint.quantities[id].home
            area = self.placement.area(home._replace(line=WHOLE) if home.line == OWN else home, slot)
            assert area
            self._columns[id, slot] = [
                value
                for column in range(area.left, area.right + 1)
                for value in self.engine.get(area.sheet, area.top, column, area.bottom - area.top + 1)
            ]
        return self._columns[id, slot]

    def site_values(self) -> dict[str, float | str]:
        """The site's listed figures and its checks, by id."""
        values = {id: self.column(id)[0] for id in self.blueprint.reported}
        return {id: value if isinstance(value, float) else str(value) for id, value in values.items()}

    def cell(self, id: str, number: int = 0) -> Area:
        """Where a figure is, in the row of that number."""
        return self._area(self.blueprint.quantities[id].home, number)

    def input_cell(self, address: Address) -> Area:
        """Where an input is typed. The jobs of an overlap are a whole column."""
        number = self._numbers[address.section][address.row] if address.row else 0
        if (address.section, address.name) == ("overlaps", "jobs"):
            return self._area(self.blueprint.names[defined_name("overlaps", str(number))]._replace(line=WHOLE), 0)
        target = self.blueprint.names[defined_name(address.section, address.name)]
        return self._area(target._replace(line=OWN) if number else target, number)

    def change(self, address: Address, value: float | str | None) -> None:
        """Type another value in an input's cell, as a reviewer would. `recalculate` brings the figures up to date."""
        area = self.input_cell(address)
        self.engine.put_values(area.sheet, area.top, area.left, [value])

    def recalculate(self) -> None:
        self.engine.calculate()
        self._columns.clear()

    def _area(self, target: Target, number: int) -> Area:
        area = self.placement.area(target, number)
        assert area
        return area
