"""Finds two things in an xlsx file's formulas that Excel objects to and other programs let pass.

A cycle by range: Excel takes a formula to depend on every cell of each range that it names, even where INDEX or IF
picks another. A range where one value belongs: outside an array formula, Excel takes the one cell in the formula's own
row or column, or gives #VALUE!.

It shares no code with the product.
"""

import re
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from openpyxl.utils import range_boundaries

from tests.support.xml_edit import MAIN, Package, split

_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_OPERAND = re.compile(
    rf"""(?P<constant>"(?:[^"]|"")*"|(?:TRUE|FALSE)\b(?!\()|\w+\[[^]]*\])  # a column of a table passes for one
      | (?P<function>[\w.]+\()
      | (?P<area>(?:(?:'(?:[^']|'')+'|\w+)!)?(?:{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})\b)
      | (?P<number>[\d.]+(?:E[-+]?\d+)?)
      | (?P<name>[^\W\d][\w.]*)""",
    re.VERBOSE,
)
_SHAPE_TOKEN = re.compile(r"[\w.]+\(|\S")
# A formula's shape has these for its operands.
RANGE, ONE_VALUE, ZERO = "▭", "•", "∅"

# The arguments that take a range. Any other argument of any function takes one value.
_ALL, _ODD, _EVEN = range(255), range(1, 255, 2), range(0, 255, 2)
_TAKES_RANGES = {
    **dict.fromkeys(("SUM", "MAX", "MIN", "AVERAGE", "PRODUCT", "COUNT", "COUNTA", "COUNTBLANK", "AND", "OR"), _ALL),
    **dict.fromkeys(("ROWS", "COLUMNS", "SUMPRODUCT", "SUMSQ"), _ALL),
    **dict.fromkeys(("INDEX", "COUNTIF", "LARGE", "SMALL"), (0,)),
    **dict.fromkeys(("MATCH", "VLOOKUP", "HLOOKUP", "RANK"), (1,)),
    "SUMIF": (0, 2),
    "COUNTIFS": _EVEN,
    "SUMIFS": (0, *_ODD),
}
# SUMPRODUCT applies operators and functions to each cell of a range, but not these functions.
_NEVER_BY_CELL = ("IF", "IFERROR", "CHOOSE", "INDEX", "N", "T", "VLOOKUP", "HLOOKUP")


class Area(NamedTuple):
    sheet: str
    left: int
    top: int
    right: int
    bottom: int


def objections(data):
    """A line for each formula with a range where one value belongs, and one for the first cycle."""
    package = Package(data)
    titles = list(package.sheets)
    names = {
        (titles[int(scope)] if (scope := name.get("localSheetId")) else None, name.get("name").lower()): name.text
        for name in package.xml("xl/workbook.xml").iter(f"{MAIN}definedName")
    }
    found, places, reads = [], {}, {}
    for title in titles:
        for formula in package.sheet(title).iter(f"{MAIN}f"):
            address = formula.getparent().get("r")
            assert formula.text, f"{title}!{address} is a shared formula, which this does not read"
            cell, areas = _area(address, title), set()
            places[cell], reads[cell] = f"{title}!{address}", areas
            shape = _shape(formula.text, title, names, areas)
            if (formula.get("t"), formula.get("ref")) != ("array", address) and _misplaces_a_range(shape):
                found.append(f"a range where one value belongs: {places[cell]}")
    if cycle := _cycle(reads):
        found.append(f"a cycle: {', '.join(sorted({places[area] for area in cycle if area in places}))}")
    return found


@cache
def _area(reference, sheet):
    title, address = split(reference)
    left, top, right, bottom = range_boundaries(address)
    return Area(title or sheet, left or 1, top or 1, right or 16_384, bottom or 1_048_576)


def _shape(formula, sheet, names, areas):
    """The formula with its names spelled out and a sign for each operand. `areas` gains what it refers to."""

    def sign(match):
        text = match[0]
        if match.lastgroup == "name":
            return _shape(names.get((sheet, text.lower())) or names[None, text.lower()], sheet, names, areas)
        if match.lastgroup == "area":
            areas.add(area := _area(text, sheet))
            return ONE_VALUE if (area.left, area.top) == (area.right, area.bottom) else RANGE
        return text if match.lastgroup == "function" else ZERO if text == "0" else ONE_VALUE

    return _OPERAND.sub(sign, formula)


def _cycle(reads):
    """A cell depends on the areas that it names, and a range on the formulas in it."""
    by_column = defaultdict(list)
    for cell in reads:
        by_column[cell.sheet, cell.left].append(cell)
    graph = dict(reads)
    for area in set().union(*reads.values()) - reads.keys():
        cells = (
            cell for column in range(area.left, area.right + 1) for cell in by_column.get((area.sheet, column), ())
        )
        graph[area] = [cell for cell in cells if area.top <= cell.top <= area.bottom]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


@cache
def _misplaces_a_range(shape):
    assert ":" not in shape, "a range with a computed end, which this does not read"
    if shape in (f"ROW({RANGE})", f"COLUMN({RANGE})"):  # alone in a cell, these give the range's first row or column
        return False
    return _misplaced(_parse(iter(_SHAPE_TOKEN.findall(shape + ")")))[0], takes_range=False, by_cell=False)


def _parse(tokens):
    """The arguments up to the closing bracket. Each is a list of signs, operators and (function, arguments)."""
    arguments = [[]]
    while (token := next(tokens)) != ")":
        if token == ",":
            arguments.append([])
        else:
            arguments[-1].append((token[:-1], _parse(tokens)) if token.endswith("(") else token)
    return arguments


def _misplaced(expression, takes_range, by_cell):
    takes_range = takes_range and len(expression) == 1  # an operator takes one value
    for item in expression:
        function, arguments = item if isinstance(item, tuple) else (None, [])
        whole_line = function == "INDEX" and ([ZERO] in arguments or [] in arguments)
        if (item == RANGE or whole_line) and not (takes_range or by_cell):
            return True
        inner_by_cell = function == "SUMPRODUCT" or (by_cell and function not in _NEVER_BY_CELL)
        for number, argument in enumerate(arguments):
            passed_on = function == "" or (function in ("IF", "CHOOSE") and number > 0)  # brackets, or a branch
            allowed = takes_range if passed_on else number in _TAKES_RANGES.get(function, ())
            if _misplaced(argument, allowed, inner_by_cell):
                return True
    return False
