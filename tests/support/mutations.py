"""Changes every distinct formula and defined name of an example in each way that applies, and holds the audit to it.

A table's column is one distinct formula. The changes are made to the formula's text, with no help from the product's
parser. Many that do not touch share a file, and each must come back as a finding of its own.
"""

import math
import random
import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

from tests.support.cells import Cells, ErrorValue
from tests.support.examples import built, example_bytes, example_evaluation
from tests.support.xml_edit import edited, split
from workbook.auditor.align.by_key.workbook_map import short_name
from workbook.auditor.sizing.baseline import find_baseline
from workbook.auditor.sizing.drift_effects import reported_cells
from workbook.auditor.sizing.inspection import inspect, read_inputs
from workbook.formats.xlsx.book import read_book
from workbook.formats.xlsx.engine import CellError
from workbook.sheets.blueprint import Target
from workbook.sheets.file_format import BELOW, BODY, OWN
from workbook.sources import audit_file

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"]|"")*")
      | (?P<reference>(?:(?:'[^']+'|\w+)!)?\$?[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?)
      | (?P<function>[A-Z]+(?=\())
      | (?P<name>[a-z]\w*)
      | (?P<number>\d+(?:\.\d+)?)
      | (?P<operator><>|<=|>=|[-+*/^&<>=])""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(\$?)([A-Z]+)(\$?)(\d+)")
_MAIN_FIGURE = re.compile(r"(Reads|Checkpoints|Network|Capacity)!B\d+")
_OPERATORS = {"+": "-", "-": "+", "*": "/", "/": "*", "^": "*", "&": "+", "=": "<>", "<>": "="}
_OPERATORS |= {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_MARGIN = "site_network_margin"  # a name that every workbook has
_PAIRS = ("MAX MIN", "SUM AVERAGE", "AND OR", "ROUNDUP ROUNDDOWN", "ISTEXT ISNUMBER", "COUNT COUNTA", "ROWS COLUMNS")
_FUNCTIONS = {one: other for pair in _PAIRS for one, other in (pair.split(), pair.split()[::-1])}
_FUNCTIONS |= {"ROUND": "ROUNDUP", "SUMPRODUCT": "SUM", "COUNTIF": "SUMIF", "INT": "ABS", "SQRT": "LN", "IF": "CHOOSE"}


class Mutation(NamedTuple):
    kind: str
    code: str  # of the finding that it must give
    cell: str
    edit: tuple
    batch: int  # those of one kind and batch are never neighbours


def _moved(reference, rows=0, columns=0):
    def move(corner):
        column = get_column_letter(column_index_from_string(corner[2]) + columns)
        return f"{corner[1]}{column}{corner[3]}{int(corner[4]) + rows}"

    sheet, mark, address = reference.rpartition("!")
    return sheet + mark + _CORNER.sub(move, address)


def _shortened(reference):
    """Without its last row, or its last column if it has one row; None for one cell."""
    first, _, last = reference.partition(":")
    if not last:
        return None
    (*_, top), (*_, bottom) = _CORNER.findall(reference.rpartition("!")[2])
    return f"{first}:{_moved(last, -1) if top != bottom else _moved(last, 0, -1)}"


# By kind: the finding's code, the sort of token that is changed, and how. None means that it does not apply.
_TOKEN_CHANGES = {
    "operator": ("formula-changed", ("operator",), _OPERATORS.get),
    "function": ("formula-changed", ("function",), _FUNCTIONS.get),
    "constant": ("formula-changed", ("number",), lambda number: f"{float(number) + 1:g}"),
    "text": ("formula-changed", ("text",), lambda text: f'"x{text[1:]}'),
    "other row": ("formula-changed", ("reference",), lambda reference: _moved(reference, 1)),
    "other column": ("formula-changed", ("reference",), lambda reference: _moved(reference, 0, 1)),
    "other name": ("formula-changed", ("name",), lambda name: "job_name" if name == _MARGIN else _MARGIN),
    "shortened range": ("range-shortened", ("reference",), _shortened),
    "#REF!": ("broken-formula", ("reference", "name"), lambda _: "#REF!"),
    "external link": ("broken-formula", ("reference", "name"), lambda _: "[1]Prices!$B$2"),
}
NAME_KINDS = ("name re-pointed", "name on the next row", "name shortened", "name deleted", "name shadowed")
KINDS = ("paste", "latent paste", "clear", "plug", "sign", "cycle", *_TOKEN_CHANGES, *NAME_KINDS)


def _covers(reference, place):
    sheet, address = split(place)
    corners = [(int(row), column_index_from_string(name)) for _, name, _, row in _CORNER.findall(split(reference)[1])]
    ((_, name, _, row),) = _CORNER.findall(address)
    (top, left), (bottom, right) = corners[0], corners[-1]
    inside = top <= int(row) <= bottom and left <= column_index_from_string(name) <= right
    return inside and split(reference)[0] in ("", sheet)


def _formula_changes(place, formula, stored, dice, converts):
    """A cell that `converts` an input may be typed over, and cleared if there is nothing to convert."""
    if not converts:
        yield "paste", "pasted-value", ("set_value", place, 1234.5)
        yield "latent paste", "pasted-value" if stored not in (None, "") else "formula-cleared", ("paste_values", place)
    if stored or not converts:
        yield "clear", "formula-cleared", ("clear", place)
    yield "plug", "formula-changed", ("set_formula", place, f"{formula}+7")
    yield "sign", "formula-changed", ("set_formula", place, f"-({formula})")
    yield "cycle", "broken-formula", ("set_formula", place, f"{split(place)[1]}+{formula}")
    tokens = list(_TOKEN.finditer(formula))
    for kind, (code, sorts, change) in _TOKEN_CHANGES.items():
        options = [(token, new) for token in tokens if token.lastgroup in sorts and (new := change(token[0]))]
        if kind in ("other row", "other column"):  # a reference that lands on its own cell is a cycle
            options = [(token, new) for token, new in options if not _covers(new, place)]
        if options:
            token, new = dice.choice(options)
            yield kind, code, ("set_formula", place, formula[: token.start()] + new + formula[token.end() :])


def _name_changes(name, definition, target, across):
    elsewhere = "Summary!$B$6" if target.line == BELOW else _moved(definition, int(across), int(not across))
    yield "name re-pointed", "name-changed", ("set_name", name, elsewhere)
    yield "name deleted", "name-changed", ("delete_name", name)
    yield "name shadowed", "name-changed", ("set_name", name, elsewhere, "Reads")
    if ":" not in definition:
        yield "name on the next row", "name-changed", ("set_name", name, _moved(definition, 1))
    elif target.line != BELOW:  # the empty cells past an end marker may shrink
        yield "name shortened", "range-shortened", ("set_name", name, _shortened(definition))


def distinct_formulas(example):
    """The place of each, its batch, and whether it converts an input. A table's alternate between its first rows."""
    calculation = built(example_evaluation(example))
    for key, sheet in calculation.blueprint.sheets.items():
        for down, line in enumerate(line for line in sheet.lines if not line.startswith("heading")):
            for along, column in enumerate(sheet.columns):
                if column in sheet.cells[line] and sheet.cells[line][column].role == "formula":
                    target = Target(key, column, OWN if line == BODY else line)
                    area = calculation.placement.area(target, min(1 + along // 2 % 2, sheet.size))
                    converts = sheet.part == "input" and bool(sheet.cells[line][column].quantity)
                    yield area.address(), (down + along) % 2, converts


def mutations(example):
    return _mutations(example, built(example_evaluation(example)))


@cache
def _mutations(example, calculation):
    cells, dice = Cells(example_bytes(example)), random.Random(0)
    found = [
        Mutation(kind, code, place, edit, batch)
        for place, batch, converts in distinct_formulas(example)
        for kind, code, edit in _formula_changes(place, cells.formulas[split(place)], cells[place], dice, converts)
    ]
    for name, target in calculation.blueprint.names.items():
        area = calculation.placement.area(target)
        changes = _name_changes(name, area.address("$"), target, calculation.blueprint.sheets[target.sheet].across)
        found += [
            Mutation(kind, code, area.address(), edit, (area.top + area.left) % 2) for kind, code, edit in changes
        ]
    return found


def batch(example, kind, number):
    return [mutation for mutation in mutations(example) if (mutation.kind, mutation.batch) == (kind, number)]


def missed_and_extra(example, planted, path):
    """Plant them all in one file. Gives those without their finding, and the findings that belong to none."""
    path.write_bytes(edited(example_bytes(example), *(mutation.edit for mutation in planted)))
    book = read_book(path)
    findings = inspect(read_inputs(book, find_baseline(book).manifest)).findings
    found = Counter((finding.code, finding.area.address()) for finding in findings)
    wanted = Counter((mutation.code, mutation.cell) for mutation in planted)
    missed = wanted - found
    return [mutation for mutation in planted if (mutation.code, mutation.cell) in missed], list(found - wanted)


def sample(example, seed, *, main_figure=False):
    """One mutation. The kinds take turns, less those that never have a number for an effect."""
    kinds = [kind for kind in KINDS if kind not in ("latent paste", "cycle", "external link")]
    kind = kinds[seed * 5 % len(kinds)]
    options = [mutation for mutation in mutations(example) if mutation.kind == kind]
    if main_figure:
        options = [mutation for mutation in options if _MAIN_FIGURE.fullmatch(mutation.cell)] or options
    return random.Random(seed).choice(options)


def audited_alone(example, mutation, path):
    """The whole audit of a file with this one change, its other stored values left as they were."""
    path.write_bytes(edited(example_bytes(example), mutation.edit))
    return audit_file(path)


def disagreements(example, audit, recalculated):
    """Where the one finding's effect, or the actual figures, are not what LibreOffice made of the same file."""
    (finding,) = audit.findings
    cells, placement = Cells(recalculated), built(example_evaluation(example)).placement
    intended, actual = audit.intended.figures | audit.intended.checks, audit.actual.figures | audit.actual.checks
    moved = finding.impact.figures | finding.impact.checks
    return {
        name: (ours, theirs)
        for id, target in reported_cells(placement).items()
        for name, theirs in [(short_name(id), cells[placement.area(target).address()])]
        if name not in finding.impact.left_out
        for ours in (moved[name][1] if name in moved else intended[name], actual[name])
        if not agree(ours, theirs)
    }


def agree(ours, theirs):
    """Programs differ in which error they show, and in which missing input a dash names first."""
    if isinstance(ours, CellError) or isinstance(theirs, ErrorValue):
        return isinstance(ours, CellError) and isinstance(theirs, ErrorValue)
    if isinstance(ours, float | bool) and isinstance(theirs, float | bool):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    if isinstance(ours, str) and isinstance(theirs, str) and ours.startswith("–"):
        return theirs.startswith("–")
    return ("" if ours is None else ours) == ("" if theirs is None else theirs)
