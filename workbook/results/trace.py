"""Which inputs a figure really rests on: those of the branches that its formulas took.

No arithmetic is done here. A test is decided only where it compares values that the engine has worked out; any other
test counts both of its branches.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..excel.calculation import Calculation
from ..excel.compiler import ROW_NAMES
from ..excel.engine import Value
from ..inventory.records import Address, Row, Stated
from ..model.catalog import Catalog, Quantity, rows_of
from ..model.declare import PAIRS
from ..model.formula import Call, Node, Ref, refs
from ..model.guards import is_column

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PRESENCE = ("GIVEN", "ISNUMBER", "ISTEXT")  # that a value is there says nothing of how good it is


class Spot(NamedTuple):
    """One value: a quantity, its row's number and, for a pair, the overlap's or scenario's. Unused numbers are 0."""

    id: str
    row: int = 0
    slot: int = 0


class Tracer:
    def __init__(self, catalog: Catalog, calculation: Calculation) -> None:
        self._catalog, self._calculation, self._inventory = catalog, calculation, calculation.inventory
        self._operands: dict[Spot, tuple[Spot, ...]] = {}
        self._inputs: dict[Spot, frozenset[Spot]] = {}
        self._row_counts = {table: sum(map(bool, calculation.column(name))) for table, name in ROW_NAMES.items()} | {
            "steps": 1
        }  # every step rests on the same inputs, so the first stands for all

    def rows(self, scope: str) -> range:
        """The numbers of the ledger rows in use."""
        return range(1, self._row_counts[rows_of(scope)] + 1)

    def value(self, spot: Spot) -> Value:
        return self._calculation.column(spot.id, spot.slot)[max(spot.row - 1, 0)]

    def _stated_row(self, quantity: Quantity, row: int) -> Row:
        if not row:
            return self._inventory.singles[quantity.section]
        rows = self._inventory.tables[quantity.section]
        return rows[row - 1] if row <= len(rows) else {}

    def stated(self, spot: Spot) -> Stated | None:
        quantity = self._catalog[spot.id]
        return self._stated_row(quantity, spot.row).get(quantity.field.name) if quantity.field else None

    def address(self, spot: Spot) -> Address:
        """Which input this is."""
        quantity = self._catalog[spot.id]
        assert quantity.field
        name = self._stated_row(quantity, spot.row).get("name")
        return Address(quantity.section, str(name.value) if name else "", quantity.field.name)

    def locate(self, id: str, within: Spot) -> Spot:
        """The one value that a name means in this spot's formula."""
        scope, context = self._catalog[id].scope, self._catalog[within.id].scope
        if scope == "site":
            return Spot(id)
        if scope in PAIRS:
            return Spot(id, within.row, within.slot)
        return Spot(id, within.slot if scope == PAIRS.get(context) else within.row)

    def taken(self, spot: Spot) -> Node | None:
        """The branch of its formula that gave the value; None for a stated input, a constant or a blank."""
        if not self._catalog[spot.id].formula or self.stated(spot):
            return None
        return self._branch(self._catalog.tree(spot.id), spot)

    def _branch(self, node: Node, spot: Spot) -> Node:
        if not isinstance(node, Call):
            return node
        if node.name == "IF" and (holds := self._decide(node.args[0], spot)) is not None:
            return self._branch(node.args[1 if holds else 2], spot)
        return Call(node.name, tuple(self._branch(arg, spot) for arg in node.args))

    def operands(self, spot: Spot) -> tuple[Spot, ...]:
        """The values that it directly rests on, those that chose a branch included."""
        if spot not in self._operands:
            found: Iterator[Spot] = iter(())
            if self._catalog[spot.id].formula and not self.stated(spot):
                found = self._used(self._catalog.tree(spot.id), spot)
            self._operands[spot] = tuple(dict.fromkeys(found))
        return self._operands[spot]

    def inputs(self, spot: Spot) -> frozenset[Spot]:
        """The stated inputs, and the defaults that are judgements, at the bottom of it all."""
        if spot not in self._inputs:
            self._inputs[spot] = frozenset()
            field = self._catalog[spot.id].field
            own = [spot] if field and field.traced and (field.judgement or self.stated(spot)) else []
            below = [found for operand in self.operands(spot) if (found := self.inputs(operand))]
            self._inputs[spot] = below[0] if len(below) == 1 and not own else frozenset(own).union(*below)
        return self._inputs[spot]

    def _single(self, node: Node, spot: Spot) -> Spot | None:
        if not isinstance(node, Ref) or node.name not in self._calculation.blueprint.quantities:
            return None
        scope = self._catalog[node.name].scope
        if scope == "steps" or is_column(scope, self._catalog[spot.id].scope):
            return None
        return self.locate(node.name, spot)

    def _decide(self, test: Node, spot: Spot) -> bool | None:
        if not isinstance(test, Call):
            return None
        if test.name in ("AND", "OR"):
            parts = [self._decide(arg, spot) for arg in test.args]
            decisive = test.name == "OR"
            return decisive if decisive in parts else None if None in parts else not decisive
        if test.name == "GIVEN" and isinstance(test.args[0], Ref):
            return self.stated(self.locate(test.args[0].name, spot)) is not None
        values = [self.value(found) if (found := self._single(arg, spot)) else arg for arg in test.args]
        if test.name == "ISNUMBER" and not isinstance(values[0], Ref | Call):
            return isinstance(values[0], float)
        if test.name in _COMPARE and type(values[0]) is type(values[1]) and isinstance(values[0], float | str):
            return _COMPARE[test.name](*values)
        return None

    def _used(self, node: Node, spot: Spot) -> Iterator[Spot]:
        if isinstance(node, Ref):
            yield from self._named(node.name, spot)
        if not isinstance(node, Call) or node.name in (*_PRESENCE, "PREVIOUS"):
            return
        args = node.args
        match node.name:
            case "IF" if (holds := self._decide(args[0], spot)) is not None:
                args = (args[0], args[1 if holds else 2])
            case "AND" | "OR":
                args = next(((arg,) for arg in args if self._decide(arg, spot) is (node.name == "OR")), args)
            case "*":
                args = next(((arg,) for arg in args if self._is_zero(self._single(arg, spot))), args)
            case "MARK" | "MARKS":
                table = self._catalog[spot.id].scope
                yield Spot(f"{PAIRS.get(table, table)}.jobs", spot.slot or spot.row)
            case "TOTAL":
                yield from self._terms(args, spot)
                return
            case "PICK" if isinstance(args[0], Ref) and isinstance(args[1], Ref):
                flags = self._named(args[1].name, spot)
                yield from flags
                yield from [Spot(args[0].name, flag.row) for flag in flags if self.value(flag) == 1][:1]
                return
            case "EACH":
                yield from self._each(args[0], spot)
                return
        for arg in args:
            yield from self._used(arg, spot)

    def _is_zero(self, spot: Spot | None) -> bool:
        return spot is not None and self.value(spot) == 0

    def _named(self, id: str, spot: Spot) -> list[Spot]:
        if id.startswith("raw."):
            return []
        scope = self._catalog[id].scope
        if not is_column(scope, self._catalog[spot.id].scope):
            return [self.locate(id, spot)]
        return [Spot(id, row, spot.row if scope in PAIRS else 0) for row in self.rows(scope)]

    def _terms(self, columns: tuple[Node, ...], spot: Spot) -> Iterator[Spot]:
        """A term that one factor makes 0 rests on that factor alone."""
        named = [self._named(column.name, spot) for column in columns if isinstance(column, Ref)]
        for factors in zip(*named, strict=True):
            yield from next(([factor] for factor in factors if self._is_zero(factor)), factors)

    def _each(self, node: Node, spot: Spot) -> Iterator[Spot]:
        pair = next(id for id in refs(node) if self._catalog[id].scope in PAIRS)
        for slot in self.rows(PAIRS[self._catalog[pair].scope]):
            yield from self._used(node, Spot(pair, spot.row, slot))
