"""The workbook of an evaluation: its layout, its manifest and its file."""

from functools import cached_property

from ..calculation.evaluation import Evaluation, Reading
from ..formats.xlsx.addresses import Area
from ..model.names import defined_name
from .blueprint import Blueprint
from .cell_values import CellValues
from .file_format import OWN, WHOLE
from .layout import lay_out
from .manifest import Manifest
from .placement import Placement


class BuiltWorkbook:
    """Each part is made when it is first asked for. `full` lays out the whole model, whatever the plan uses."""

    def __init__(self, evaluation: Evaluation, *, full: bool = False) -> None:
        self.evaluation, self.full = evaluation, full

    @cached_property
    def blueprint(self) -> Blueprint:
        return lay_out(self.evaluation)

    @cached_property
    def placement(self) -> Placement:
        return Placement(self.blueprint)

    @cached_property
    def manifest(self) -> Manifest:
        evaluation = self.evaluation
        values = {id: evaluation.calculation.column(id)[0] for id in self.blueprint.reported}
        issued = {id: value if isinstance(value, float) else str(value) for id, value in values.items()}
        return Manifest(evaluation.model.version, self.blueprint, evaluation.inventory, issued)

    def area(self, id: str, row: int = 0) -> Area | None:
        """Where a figure is worked out, in the row of that number."""
        described = self.blueprint.quantities.get(id)
        return described and self.placement.area(described.home, row)

    def cell(self, reading: Reading) -> str | None:
        """Where an input is typed, or a figure worked out. The jobs of an overlap are a whole column."""
        (id, row, _), quantity = reading.key, reading.quantity
        if not quantity.field:
            area = self.area(id, row)
        elif id == "overlaps.jobs":
            area = self.placement.area(self.blueprint.names[defined_name("overlaps", str(row))]._replace(line=WHOLE))
        else:
            target = self.blueprint.names[defined_name(quantity.section, quantity.field.name)]
            area = self.placement.area(target._replace(line=OWN) if row else target, row)
        return area and area.address()

    def bytes(self) -> bytes:
        """The file. Its stored values come from its own formulas."""
        from .writer import write_workbook

        return write_workbook(CellValues(self.placement, self.evaluation.inventory), self.manifest)
