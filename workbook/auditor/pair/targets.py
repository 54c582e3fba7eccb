"""OFFSET and INDIRECT as plain references, where no edit can have changed what they point at."""

from collections.abc import Collection
from functools import cache

from ...formats.formula import Call, FormulaError, Node, Ref, is_call, refs, unparse
from ...formats.xlsx.addresses import LAST_COLUMN, LAST_ROW, Area, parse_area
from ...formats.xlsx.engine import Value
from ...formats.xlsx.references import error_in
from ..books.version import OF_PLACE, SELF_CHANGING, Version
from ..compare.findings import Position
from ..compare.meaning import read_formula, within
from ..price.cell_formulas import CellFormulas, NotWorkedOut

_POINTERS = frozenset({"offset", "indirect"})


def with_fixed_targets(version: Version, edited: Collection[Position]) -> dict[Position, str]:
    """Each unedited formula that has such a function, with the cells that it points at in the function's place."""
    pointers = version.cells_using(_POINTERS)
    if not pointers:
        return {}
    moving = version.graph.reach([*edited, *pointers, *version.cells_using(SELF_CHANGING - OF_PLACE)])
    targets, found = _Targets(version, moving), {}
    for at in pointers:
        if at not in edited and (formula := targets.formula(at)):
            found[at] = formula
    return found


class _Targets:
    """`moving` has the cells that may hold something else than before an edit. No target may rest on them."""

    def __init__(self, version: Version, moving: set[Position]) -> None:
        self._version, self._moving = version, moving
        self._cells = CellFormulas(version.book, lambda _: not version.has_results)
        self._value_of = cache(self._worked_out)

    def formula(self, at: Position) -> str:
        """Empty if a target cannot be worked out."""
        shape = self._version.shape(at)
        assert shape
        text = self._version.names.inlined(shape, at).text(*at[1:])
        try:
            return "" if error_in(text) else f"={unparse(self._fixed(read_formula(text), at))}"
        except (NotWorkedOut, FormulaError, RecursionError):
            return ""

    def _fixed(self, node: Node, at: Position) -> Node:
        if not isinstance(node, Call):
            return node
        node = Call(node.name, tuple(self._fixed(arg, at) for arg in node.args))
        if node.name in ("ROW", "COLUMN"):
            area = _area(node.args[0], at) if node.args else Area.cell(*at)
            if not area.is_cell:
                raise NotWorkedOut
            return float(area.top if node.name == "ROW" else area.left)
        if node.name == "OFFSET":
            return Ref(self._offset(node, at).address())
        if node.name == "INDIRECT" and len(node.args) == 1:
            return self._indirect(node.args[0], at)
        if node.name == ":" and all(isinstance(arg, Ref) for arg in node.args):
            one, other = (_area(arg, at) for arg in node.args)
            corners = *map(min, one[1:3], other[1:3]), *map(max, one[3:], other[3:])
            return Ref(Area(one.sheet, *corners).address())
        return node

    def _offset(self, node: Call, at: Position) -> Area:
        if not 3 <= len(node.args) <= 5:
            raise NotWorkedOut
        start = _area(node.args[0], at)
        numbers = [0, 0, start.bottom - start.top + 1, start.right - start.left + 1]
        for place, arg in enumerate(node.args[1:]):
            if arg != Ref(""):
                numbers[place] = self._whole_number(arg, at)
        down, along, height, width = numbers
        top, left = start.top + down, start.left + along
        return _checked(Area(start.sheet, top, left, top + height - 1, left + width - 1))

    def _indirect(self, text: Node, at: Position) -> Ref:
        if isinstance(text, Call) and is_call(text, "ADDRESS") and len(text.args) in (2, 3):
            row, column = (self._whole_number(arg, at) for arg in text.args[:2])
            return Ref(_checked(Area.cell(at[0], row, column)).address())
        address = self._value_of(text, at[0])
        if not isinstance(address, str):
            raise NotWorkedOut
        is_name = ("", address.casefold()) in self._version.names.definitions
        return Ref(address if is_name else _area(Ref(address), at).address())

    def _whole_number(self, node: Node, at: Position) -> int:
        value = self._value_of(node, at[0])
        if type(value) is not float:
            raise NotWorkedOut
        return int(value)

    def _worked_out(self, node: Node, sheet: str) -> Value:
        if isinstance(node, float | str):
            return node
        for area in (_area(Ref(reference), (sheet, 1, 1)) for reference in refs(node) if reference):
            cells = [area[:3]] if area.is_cell else (at for at in self._moving if within(Area.cell(*at), area))
            if not self._moving.isdisjoint(cells):
                raise NotWorkedOut
        return self._cells.formula(unparse(node), sheet)


def _area(node: Node, at: Position) -> Area:
    area = parse_area(node.name, at[0]) if isinstance(node, Ref) else None
    if area is None:
        raise NotWorkedOut
    return area


def _checked(area: Area) -> Area:
    if not (1 <= area.top <= area.bottom <= LAST_ROW and 1 <= area.left <= area.right <= LAST_COLUMN):
        raise NotWorkedOut
    return area
