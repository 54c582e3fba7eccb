"""The parts of a workbook that only explain. Changing or deleting them misstates no figure."""

import re

from ....sheets.blueprint import Sheet
from ....sheets.file_format import BAND, SUMMARY, WORDS
from .cell_graph import CellGraph

# The bands that head a help block or a context table. Workbooks in circulation hold these words.
_ASIDES = re.compile(rf"{BAND} (How to read this workbook|Contents|Context\b.*|.+, by (job|row)\b.*)")
_REMARKS = {(SUMMARY, "together")}


def aside_lines(sheet: Sheet, graph: CellGraph) -> set[str]:
    """The lines of help blocks and context tables, unless something outside them reads them."""
    lines, inside = set(), False
    for line in sheet.lines:
        inside = bool(_ASIDES.fullmatch(line)) if line.startswith(BAND) else inside
        if inside:
            lines.add(line)

    def is_read(line: str) -> bool:
        readers = graph.downstream((sheet.key, line, column) for column in sheet.cells[line])
        return any(key != sheet.key or other not in lines for key, other, _ in readers)

    return {line for line in lines if not is_read(line)}


def is_prose(sheet: Sheet, line: str, column: str, asides: set[str]) -> bool:
    """Whether a fixed text is an explanation, and not a label, unit, heading or status."""
    if sheet.key == SUMMARY and line in asides:
        return True
    return (sheet.key, line) in _REMARKS or (
        WORDS in (line, column) and "header" not in sheet.cells[line][column].style
    )
