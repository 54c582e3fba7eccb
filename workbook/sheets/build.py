"""The workbook of an evaluation: its layout, its manifest and its file."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ..calculation.evaluation import Evaluation, Reading
from ..calculation.fit import FittedModel, fit_model
from ..formats.xlsx.addresses import Area
from ..model.names import marks_column
from ..resources import release
from .blueprint import Blueprint, Target
from .cell_values import CellValues
from .file_format import BODY, OWN, WHOLE, is_mark
from .layout import lay_out
from .manifest import Manifest, issued_figures
from .placement import Placement

if TYPE_CHECKING:
    from ..formats.xlsx.writer import BookWriter


class BuiltWorkbook:
    """Each part is made when it is first asked for. `full` keeps every input live, whatever the plan uses."""

    def __init__(self, evaluation: Evaluation, *, full: bool = False) -> None:
        self.evaluation, self.full = evaluation, full
        self._cell_values: CellValues | None = None

    @cached_property
    def fitted(self) -> FittedModel:
        return fit_model(self.evaluation, full=self.full)

    @cached_property
    def blueprint(self) -> Blueprint:
        return lay_out(self.evaluation, self.fitted)

    @cached_property
    def placement(self) -> Placement:
        return Placement(self.blueprint)

    @cached_property
    def manifest(self) -> Manifest:
        evaluation = self.evaluation
        issued = issued_figures(evaluation.calculation, self.blueprint)
        fit = self.fitted.usage.to_plain()
        return Manifest(evaluation.model.version, self.blueprint, evaluation.inventory, issued, fit, release=release())

    def start_calculating(self) -> CellValues:
        """The formula engine then works out the stored values beside whatever comes before `bytes`."""
        self._cell_values = self._cell_values or CellValues(self.placement, self.evaluation.inventory)
        return self._cell_values

    def area(self, id: str, row: int = 0) -> Area | None:
        """Where a figure is worked out, in the row of that number."""
        described = self.blueprint.quantities.get(id)
        return described and self.placement.area(described.home, row)

    @cached_property
    def _input_cells(self) -> dict[str, Target]:
        """The cell that holds each input in its own unit."""
        return {
            cell.quantity: Target(sheet.key, column, OWN if line == BODY else line)
            for sheet in self.blueprint.sheets.values()
            if sheet.part == "input"
            for line, cells in sheet.cells.items()
            for column, cell in cells.items()
            if cell.quantity and cell.factor == 1 and not (cell.role == "input" and is_mark(str(cell.content)))
        }

    def cell(self, reading: Reading) -> str | None:
        """Where an input is typed, or a figure worked out. The jobs of an overlap are a whole column.

        A step on the way to a figure has no cell if the plan has no use for it.
        """
        id, row, _ = reading.key
        if not reading.quantity.field:
            area = self.area(id, row)
        elif id == "overlaps.jobs":
            area = self.placement.area(Target("jobs", marks_column("overlaps", row), WHOLE))
        else:
            area = self.placement.area(self._input_cells[id], row) if id in self._input_cells else None
        return area and area.address()

    def bytes(self, add: "Callable[[BookWriter], None] | None" = None) -> bytes:
        """The file. Its stored values come from its own formulas. `add` may add to it before it is closed."""
        cell_values = self.start_calculating()
        self._cell_values = None  # it is large
        from .writer import write_workbook

        return write_workbook(cell_values, self.manifest, add)
