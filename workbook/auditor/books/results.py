"""Results that a file stores as if they were typed, and formulas that it stores in another form.

A spill, a data table and a pivot table fill cells that hold no formula. Each such cell gets one here, which reads the
cell or range that it comes from. An array formula gets braces, and a function of Google Sheets loses its wrapping.
"""

import re
from collections.abc import Callable, Iterator

from ...formats.formula import FormulaError, unparse
from ...formats.xlsx.addresses import LAST_ROW, Area, parse_area
from ...formats.xlsx.book import Page
from ...formats.xlsx.package import Package
from ...formats.xlsx.references import STRING, map_references
from ...formats.xlsx.xml import children
from ..compare.meaning import read_formula
from ..compare.values import RESULT_OF
from ..price.tested_functions import untested
from .shapes import Shape

_OF_GOOGLE = re.compile(rf"=IFERROR\(__xludf\.DUMMYFUNCTION\(((?:{STRING.pattern}&?)+)\),.*\)", re.DOTALL)
_SPILLED_BY_GOOGLE = '="COMPUTED_VALUE"'
_OPEN_RANGE = re.compile(r"\d:\$?[A-Z]{1,3}$")  # as in A2:A


def is_result(shape: Shape | None) -> bool:
    """Whether another cell's formula, or a pivot table, fills the cell."""
    return shape is not None and shape.skeleton.startswith(RESULT_OF)


def is_array(formula: str) -> bool:
    return formula.startswith("={") and formula.endswith("}")


def spell_out_results(page: Page, package: Package, plain: Callable[[str], str]) -> None:
    """`plain` gives the address of an Excel table."""
    _unwrap_google_functions(page)
    for area, formula in page.data_tables:
        _fill(page, area, formula)
    for area in page.arrays:
        formula = page.formulas[area.left].get(area.top, "")
        if not area.is_cell:
            _fill(page, area, _result_of(Area.cell(*area[:3])))
        if formula:
            page.formulas[area.left][area.top] = _as_array(formula, page.title)
    for area, source in _pivot_tables(package, page.title):
        _fill(page, area, f"{RESULT_OF}{plain(source)})")


def _result_of(cell: Area) -> str:
    return f"{RESULT_OF}{cell.address('$')})"


def _fill(page: Page, area: Area, formula: str) -> None:
    for column in page.values.keys() & range(area.left, area.right + 1):
        for row in page.values[column]:
            if area.top <= row <= area.bottom:
                page.formulas[column][row] = formula


def _as_array(formula: str, sheet: str) -> str:
    """Excel marks many formulas as arrays that mean the same without. Those get no braces."""
    try:
        tree = read_formula(formula)
        is_ordinary = not untested(tree, lambda reference: parse_area(reference, sheet))
        is_constant = is_array(f"={unparse(tree)}")
    except FormulaError:
        is_ordinary = is_constant = False
    return formula if is_ordinary or is_constant else f"={{{formula[1:]}}}"


def _unwrap_google_functions(page: Page) -> None:
    """Google stores a formula that Excel lacks as a text, with its value beside it. The cells of its spill follow."""
    spills: dict[tuple[int, int], str] = {}  # for each such cell, the formula of a result that goes on from it
    for column, formulas in sorted(page.formulas.items()):
        for row in sorted(row for row, text in formulas.items() if "DUMMYFUNCTION" in text):
            if not (found := _OF_GOOGLE.fullmatch(formulas[row])):
                continue
            formula = "=" + "".join(text[1:-1].replace('""', '"') for text in STRING.findall(found[1]))
            spill = spills.get((row - 1, column)) or spills.get((row, column - 1))
            if formula == _SPILLED_BY_GOOGLE and spill:
                formulas[row] = spills[row, column] = spill
            elif formula == _SPILLED_BY_GOOGLE:
                del formulas[row]  # its formula is gone, so it is only a value
            else:
                formulas[row] = map_references(formula, _with_last_row)
                spills[row, column] = _result_of(Area.cell(page.title, row, column))


def _with_last_row(reference: str) -> str:
    return f"{reference}${LAST_ROW}" if _OPEN_RANGE.search(reference) else reference


def _pivot_tables(package: Package, title: str) -> Iterator[tuple[Area, str]]:
    """The cells of each one, and the range, table or name that it sums up. That is empty for data from outside."""
    for kind, part in package.relations(package.sheets()[title][2]).values():
        if kind != "pivotTable":
            continue
        source = ""
        caches = (each.part for each in package.relations(part).values() if each.kind == "pivotCacheDefinition")
        for found in (each for cache in caches for each in children(package.xml(cache), "cacheSource/worksheetSource")):
            cells = parse_area(found.get("ref", ""), found.get("sheet", title))
            source = cells.address("$") if cells else found.get("name", "")
        for location in children(package.xml(part), "location"):
            if area := parse_area(location.get("ref", ""), title):
                yield area, source
