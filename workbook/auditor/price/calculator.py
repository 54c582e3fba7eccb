"""A workbook in the formula engine. A formula that the engine cannot be trusted with keeps its stored value."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

from ...formats.formula import Call, FormulaError, Node, Ref, map_refs, refs, unparse, walk
from ...formats.xlsx.addresses import Area, parse_area
from ...formats.xlsx.book import EPOCH, Written
from ...formats.xlsx.engine import CellError, Engine, Value
from ...formats.xlsx.engine_process import CellValue
from ...formats.xlsx.references import error_in
from ..books.graph import Run
from ..books.results import is_result
from ..books.shapes import Shape, shape_of, stretches
from ..books.version import Names, Version
from ..compare.findings import CIRCULAR, Content, Fault, Position
from ..compare.meaning import read_formula, within
from .as_calculated import as_calculated
from .tested_functions import OF_DATES, untested
from .trial import Opinion, opinions

MOVING_NAME = "it uses a name that moves with the cell, or names that refer to each other"
_MAY_BE_RESPELLED = re.compile(r"[-&{]|LET\(|CONCAT")
_ARITHMETIC = ("+", "-", "*", "/", "^")
_LOCAL_NUMBER = re.compile(r"(?!-?\d+$).*\d.*")  # any text with a digit, but for a plain whole number
_UNREADABLE = "the formula cannot be read, or is beyond a spreadsheet's limits"


class Calculator:
    """`instead` holds cells and names that stand in for the workbook's own.

    `is_ours` tells the cells whose formula this tool wrote. Tests hold those to LibreOffice, whatever their functions.
    """

    def __init__(
        self, version: Version, instead: Fault | None = None, is_ours: Callable[[Position], bool] = lambda _: False
    ) -> None:
        self._version, self._engine, self._is_ours = version, Engine(version.pages), is_ours
        self._verdicts: dict[object, str] = {}
        self._engine_shapes: dict[Shape, Shape] = {}
        self.frozen: dict[Position, str] = {}  # the formulas that keep their stored values, each with the reason
        instead = instead or Fault()
        names = version.names.with_definitions(instead.names)
        for title, page in version.pages.items():
            for column, values in page.values.items():
                for rows in stretches(sorted(values.keys() - page.formulas[column].keys())):
                    self._put_values(title, rows[0], column, [values[row] for row in rows])
        for run in version.runs:
            self._put_run(run, names)
        for at, content in instead.cells.items():
            if content != version.content(at):
                self.put(at, content, names, None)

    def _put_run(self, run: Run, names: Names) -> None:
        shape = names.inlined(run.shape, run.start)
        if not self._is_ours(run.start):
            if reason := self._distrust(shape, run.start, names):
                self.frozen |= dict.fromkeys(run.cells(), reason)
                self._put_values(*run.start, [self._version.stored(at) for at in run.cells()])
                return
            shape = self._for_engine(shape, run.start)
        self._engine.put_formulas(*run.start, [shape.text(row, run.column) for row in range(run.top, run.bottom + 1)])

    def _for_engine(self, shape: Shape, at: Position) -> Shape:
        if shape not in self._engine_shapes:
            self._engine_shapes[shape] = shape
            if _MAY_BE_RESPELLED.search(shape.skeleton) and not error_in(text := shape.text(*at[1:])):
                tree = read_formula(text)
                if (calculated := as_calculated(tree)) != tree:
                    self._engine_shapes[shape] = shape_of(f"={unparse(calculated)}", at, self._version.titles)
        return self._engine_shapes[shape]

    def _put_values(self, title: str, top: int, column: int, values: Sequence[Value]) -> None:
        self._engine.put_values(title, top, column, values)
        for row, value in enumerate(values, top):
            if isinstance(value, CellError):
                self._engine.put_formulas(title, row, column, [f"={error_in(value.code) or '#VALUE!'}"])

    def _distrust(self, shape: Shape, at: Position, names: Names) -> str:
        areas = [link.at(at) for link in shape.links]
        if is_result(shape):
            return "a spill or a pivot table fills it"
        if self._version.book.epoch != EPOCH and not shape.words.isdisjoint(map(str.lower, OF_DATES)):
            return "the workbook counts its dates from 1904"
        if any(area.sheet not in self._version.pages for area in areas):
            return "it reads another file"
        if names.is_left_in(shape):
            return MOVING_NAME
        if any(within(Area.cell(*at), area) for area in areas):
            return CIRCULAR
        key = shape.pieces, *((area.bottom - area.top, area.right - area.left) for area in areas)
        if key not in self._verdicts:
            self._verdicts[key] = _untested(shape.text(*at[1:]), at[0])
        return self._verdicts[key]

    def _inlined(self, formula: Written, at: Position, names: Names) -> Shape:
        return names.inlined(self._version.shape_of(formula, at), at)

    def put(self, at: Position, content: Content, names: Names, stored: Value) -> None:
        """Sets one cell. `stored` stands in for a formula that cannot be trusted."""
        if not isinstance(content, Written):
            self.frozen.pop(at, None)
            self._put_values(*at, [content])
            return
        shape = self._inlined(content, at, names)
        if not (self._is_ours(at) and content == self._version.content(at)):
            if reason := self._distrust(shape, at, names):
                self.freeze(at, stored, reason)
                return
            shape = self._for_engine(shape, at)
        self.frozen.pop(at, None)
        self._engine.put_formulas(*at, [shape.text(*at[1:])])

    def freeze(self, at: Position, stored: Value, reason: str) -> None:
        """Gives a cell a stored value in place of its formula."""
        self.frozen[at] = reason
        self._put_values(*at, [stored])

    def calculate(self) -> None:
        self._engine.calculate()

    def values(self, cells: Iterable[Position]) -> dict[Position, Value]:
        found: dict[Position, Value] = {}
        for (title, column), group in groupby(sorted(cells, key=_by_column), lambda at: (at[0], at[2])):
            for rows in stretches([at[1] for at in group]):
                values = self._engine.get(title, rows[0], column, len(rows))
                found.update(zip(((title, row, column) for row in rows), values, strict=True))
        return found

    def opinions(self, formulas: Mapping[Position, Written], names: Names) -> dict[Position, Opinion]:
        """Whether each formula can be trusted, on the values that the cells have now."""
        plain = {title: f"sheet_{number}" for number, title in enumerate(self._version.pages)}
        trees, areas, found = {}, set[Area](), {}
        for at, formula in formulas.items():
            shape = self._inlined(formula, at, names)
            if reason := self._distrust(shape, at, names):
                found[at] = Opinion(reason)
            elif not error_in(text := shape.text(*at[1:])):
                tree = as_calculated(read_formula(text))
                read = {reference: area for reference in refs(tree) if (area := parse_area(reference, at[0]))}
                renamed = {key: Ref(area._replace(sheet=plain[area.sheet]).address("$")) for key, area in read.items()}
                if self._calculates_with_text(tree, read):
                    found[at] = Opinion("spreadsheet programs differ on which texts are numbers")
                    continue
                trees[at] = map_refs(tree, renamed.__getitem__)
                areas.update(read.values())
        values = self.values({cell for area in areas for cell in self._version.filled(area)})
        cells: list[CellValue] = [
            (plain[title], row, column, value)
            for (title, row, column), value in values.items()
            if isinstance(value, float | str | bool)
        ]
        return found | dict(zip(trees, opinions(list(trees.values()), cells, list(plain.values())), strict=True))

    def _calculates_with_text(self, tree: Node, areas: Mapping[str, Area]) -> bool:
        """Whether arithmetic reads a text such as `5,661` or `1 May`. That is a number in some languages only."""
        operands = (
            arg for node in walk(tree) if isinstance(node, Call) and node.name in _ARITHMETIC for arg in node.args
        )
        read = (areas.get(operand.name) for operand in operands if isinstance(operand, Ref))
        values = self.values({area[:3] for area in read if area and area.is_cell}).values()
        return any(isinstance(value, str) and _LOCAL_NUMBER.fullmatch(value) for value in values)


def _untested(text: str, sheet: str) -> str:
    if "_xlfn.single" in text.lower():
        return "it uses @, which is outside the tested list"
    try:
        return untested(read_formula(text), lambda reference: parse_area(reference, sheet))
    except (FormulaError, RecursionError):
        return _UNREADABLE


def _by_column(at: Position) -> tuple[str, int, int]:
    return at[0], at[2], at[1]
