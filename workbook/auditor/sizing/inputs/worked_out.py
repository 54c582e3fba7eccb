"""Inputs that a reviewer works out from other inputs, or from cells of their own."""

from functools import cached_property

from ....formats.xlsx.addresses import Area
from ....formats.xlsx.book import Written
from ....formats.xlsx.engine import Value
from ....formats.xlsx.references import error_in, links_out
from ...align.by_key.workbook_map import WorkbookMap
from ...compare.findings import Position
from ...price.cell_formulas import CellFormulas, NotWorkedOut
from .cell_value import BadValue, is_typed


class WorkedOutInputs:
    def __init__(self, book_map: WorkbookMap) -> None:
        self._map = book_map
        self.formulas: dict[Position, str] = {}  # of the inputs that have been worked out

    @cached_property
    def _cells(self) -> CellFormulas:
        return CellFormulas(self._map.book, self._may_be_read)

    def _may_be_read(self, position: Position) -> bool:
        cell_key = self._map.key_at(position)
        in_a_ledger = cell_key and self._map.blueprint.sheets[cell_key.sheet].part != "input"
        if cell_key and in_a_ledger and self._map.cell(cell_key).role == "formula":
            raise NotWorkedOut(f"takes its value from other cells, and {Area.cell(*position).address()} is a result")
        return True

    def content(self, position: Position, content: Value | Written) -> Value | Written | BadValue:
        """The value of a formula that reads cells. Any other content is left as it is."""
        if not isinstance(content, Written) or is_typed(content):
            return content
        if error := error_in(content.text):
            return BadValue(f"is a formula that holds {error}")
        if links_out(content.text):
            return BadValue("takes its value from another file")
        try:
            value = self._cells.cell(position)
        except NotWorkedOut as why:
            return BadValue(str(why))
        self.formulas[position] = content.text
        return value
