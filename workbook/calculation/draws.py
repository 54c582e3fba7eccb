"""The model's formulas over many sets of inputs at once.

A cell that the drawn inputs move holds one value for each draw. Every other cell is worked out once. The formulas are
the evaluator's own, so there is no second copy of the arithmetic.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

from ..formats.formula import Node
from ..formats.xlsx.engine import Value
from ..inventory.records import Address
from ..model.names import input_id
from .compiled import compiled
from .evaluate import Calculation, downstream, each_row


class _Varying:
    """A cell's value in each draw."""

    __slots__ = ("values",)

    def __init__(self, values: list[Any]) -> None:
        self.values = values


class Draws(Calculation):
    """`drawn` has each input's value in each draw. They must all give the ledger of years the same length."""

    def __init__(self, base: Calculation, drawn: Mapping[Address, list[float]], size: int) -> None:
        super().__init__(base.model, base.inventory)
        self._size, self._before = size, base
        self._changed = frozenset(input_id(section, name) for section, _, name in drawn)
        self._reached = downstream(self.model, self._changed)
        rows = {
            (table, name): row
            for table in base.inventory.tables
            for row, name in enumerate(base.inventory.names(table))
        }
        for (section, name, field), values in drawn.items():
            id = input_id(section, field)
            column: list[Any] = self._typed.setdefault(id, list(base.typed(id)))
            column[rows.get((section, name), 0)] = _Varying(values)

    def of_site(self, name: str) -> list[Value]:
        """A site figure's value, or a check's outcome, in each draw."""
        cell: Any = self.column(f"site.{name}")[0]
        return cell.values if isinstance(cell, _Varying) else [cell] * self._size

    def values(self, node: Node, scope: str, slot: int = 0) -> list[Value]:
        operands, function = compiled(node, scope)
        columns = [self._operand(each, scope, slot) for each in operands]
        return [self._cell(function, row[1:]) for row in zip(range(self.count(scope)), *columns, strict=False)]

    def _cell(self, function: Any, operands: Sequence[Any]) -> Any:
        if not any(map(_varies, operands)):
            return super()._cell(function, operands)
        values = each_row(function, [self._in_each_draw(each) for each in operands], self._size)
        return values[0] if values.count(values[0]) == self._size else _Varying(values)

    def _in_each_draw(self, operand: Any) -> Any:
        if isinstance(operand, _Varying):
            return operand.values
        if not _varies(operand):
            return repeat(operand)
        cells: Iterable[Iterable[Any]] = map(self._in_each_draw, operand)
        return list(map(list, zip(*cells, strict=False)))


def _varies(operand: Any) -> bool:
    """An operand is one cell, or a whole column of them."""
    return _Varying in map(type, operand) if type(operand) in (list, tuple) else isinstance(operand, _Varying)
