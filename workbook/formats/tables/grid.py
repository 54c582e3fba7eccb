"""Rows of cells, from a text table or a sheet."""

from dataclasses import dataclass, field

from ...errors import Problem
from ..cells import Cell

GridRow = dict[int, Cell]  # the filled cells, by column number

HEADING_ROWS = 200  # how far down the headings may stand
MAX_TABLE_ROWS = 12_000  # blank rows and titles included
MAX_CELLS = 2_500_000  # filled cells of a table or a workbook


@dataclass
class Grid:
    """One empty row stands for any run of them."""

    file: str
    sheet: str = ""
    rows: list[GridRow] = field(default_factory=list)
    delimiter: str = ""  # empty for a sheet
    widths: list[int] = field(default_factory=list)  # of a text table's rows, empty cells included
    lines: list[int] = field(default_factory=list)  # on which they start
    notes: list[Problem] = field(default_factory=list)  # to be told if the grid is used

    @property
    def point_by_default(self) -> bool:
        """Whether decimal commas are unlikely, as they are only where commas separate the cells."""
        return self.delimiter == ","

    @property
    def too_long(self) -> bool:
        """Whether the reader stopped before the end. That is a problem only if the grid is used."""
        return len(self.rows) > MAX_TABLE_ROWS

    def add(self, row: GridRow, width: int = 0, line: int = 0) -> None:
        if row or (self.rows and self.rows[-1]):
            self.rows.append(row)
            self.widths.append(width)
            self.lines.append(line)
