"""The parts of a workbook that only explain. Changing or deleting them misstates no figure."""

import re

from ....sheets.blueprint import Blueprint, Sheet
from ....sheets.file_format import BAND, SUMMARY, WORDS

# The bands that head a help block or a context table. Workbooks in circulation hold these words.
_ASIDES = re.compile(rf"{BAND} (How to read this workbook|Contents|Context\b.*|.+, by (job|row)\b.*)")
_REMARKS = {(SUMMARY, "together")}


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


def is_prose(sheet: Sheet, line: str, column: str, asides: set[str]) -> bool:
    """Whether a fixed text is an explanation, and not a label, unit, heading or status."""
    if sheet.key == SUMMARY and line in asides:
        return True
    return (sheet.key, line) in _REMARKS or (
        WORDS in (line, column) and "header" not in sheet.cells[line][column].style
    )
