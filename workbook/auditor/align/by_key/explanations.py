"""The parts of a workbook that only explain. Changing or deleting them misstates no figure."""

import re

from ....sheets.blueprint import Blueprint, Sheet
from ....sheets.file_format import BAND, CHECKS, PRIVATE, SUMMARY, WORDS

# The bands that head a help block or a context table. Workbooks in circulation hold these words.
_ASIDES = re.compile(rf"{BAND} (How to read this workbook|Contents|Context\b.*|.+, by (job|row)\b.*)")
_REMARKS = {(SUMMARY, "together")}
_AS_ISSUED = re.compile(rf"(issued|{PRIVATE.strip()}) (?!header$).*")  # the keys of the lines at the foot of Checks


def aside_lines(blueprint: Blueprint) -> dict[str, set[str]]:
    """By sheet, the lines of help blocks and context tables, unless a formula outside them reads them."""
    asides: dict[str, set[str]] = {}
    for key, sheet in blueprint.sheets.items():
        asides[key], inside = set(), False
        for line in sheet.lines:
            if line.startswith(BAND):
                inside = bool(_ASIDES.fullmatch(line))
            if inside:
                asides[key].add(line)
    read = {
        (target.sheet, target.line)
        for key, sheet in blueprint.sheets.items()
        for line in sheet.lines
        if line not in asides[key]
        for cell in sheet.cells[line].values()
        for target in blueprint.read_by(cell)
    }
    return {key: {line for line in lines if (key, line) not in read} for key, lines in asides.items()}


def is_as_issued(sheet: str, line: str, column: str) -> bool:
    """Whether the cell records an input or a figure as it was issued. These stand in the column of explanations."""
    return (sheet, column) == (CHECKS, WORDS) and bool(_AS_ISSUED.fullmatch(line))


def is_prose(sheet: Sheet, line: str, column: str, asides: set[str]) -> bool:
    """Whether a fixed text is an explanation, and not a label, unit, heading or status."""
    if sheet.key == SUMMARY and line in asides:
        return True
    if is_as_issued(sheet.key, line, column):
        return False
    return (sheet.key, line) in _REMARKS or (
        WORDS in (line, column) and "header" not in sheet.cells[line][column].style
    )
