"""Works the model's formulas out for an inventory, a whole column at a time, with no sheet."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from itertools import repeat
from typing import Any

from ..formats.formula import Node, Ref, call, refs
from ..formats.kinds import DASH
from ..formats.xlsx.engine import CellError, Value
from ..inventory.records import Address, Inventory, Row, Scalar, Stated, is_unknown, marks_in, row_name
from ..inventory.settings import with_values
from ..model.declare import (
    PAIRS,
    QUEUE_STEPS,
    ROW_NAMES,
    YEAR_COUNT,
    YEARS,
    Constant,
    is_column,
    rows_of,
    scope_of,
    slot_read,
)
from ..model.fields.field import Field
from ..model.functions import typed_or
from ..model.guards import guards_of
from ..model.model import Model
from ..model.names import input_id
from .compiled import Operand, compiled

Changes = Mapping[Address, Scalar | None]  # None clears an input; for a name, it removes the row
FAILURES = (ArithmeticError, TypeError, ValueError, LookupError)
_BEYOND = CellError("#NUM!")


def evaluate(
    model: Model, inventory: Inventory, changes: Changes | None = None, wanted: Iterable[str] = ()
) -> "Calculation":
    """The model's values for the inventory with those changes. The wanted are worked out now, others when asked for.

    To try many changes on one inventory, call `changed` on the result: it works out only what each one moves.
    """
    calculation = Calculation(model, _with(inventory, changes or {}))
    for id in wanted:
        calculation.column(id)
    return calculation


class Calculation:
    """Values by quantity. Do not change the lists that it gives."""

    def __init__(self, model: Model, inventory: Inventory) -> None:
        self.model, self.inventory = model, inventory
        self._columns: dict[tuple[str, int], list[Value]] = {}
        self._typed: dict[str, list[Value]] = {}
        self._before: Calculation | None = None  # the same without some changes
        self._changed: frozenset[str] = frozenset()  # the inputs that those set
        self._reached: frozenset[str] = frozenset()  # and every quantity that reads them, directly or not

    def changed(self, changes: Changes) -> "Calculation":
        """The values with other inputs. What the changes do not reach is shared, not worked out again."""
        after = Calculation(self.model, _with(self.inventory, changes))
        if not any(address.name == "name" for address in changes):
            after._before = self
            after._changed = frozenset(input_id(section, name) for section, _, name in changes)
            after._reached = downstream(self.model, after._changed)
        return after

    def count(self, scope: str) -> int:
        """How many rows a scope has. There is always an overlap: without a schedule, that of all jobs."""
        if scope == YEARS:
            years = self.column(YEAR_COUNT)[0] if YEAR_COUNT in self.model.quantities else None
            return int(years) if isinstance(years, float) else 0
        if scope in ("site", "steps"):
            return QUEUE_STEPS if scope == "steps" else 1
        return max(len(self.inventory.tables[rows_of(scope)]), int(rows_of(scope) == "overlaps"))

    def column(self, id: str, slot: int = 0) -> list[Value]:
        """A quantity's value in each of its rows. `slot` is the number of a pair's overlap or scenario."""
        if (id, slot) not in self._columns:
            if self._before and id not in self._reached:
                return self._before.column(id, slot)
            self._columns[id, slot] = self._work_out(id, slot)
        return self._columns[id, slot]

    def values(self, node: Node, scope: str, slot: int = 0) -> list[Value]:
        """What any formula comes to in each row of a scope."""
        operands, function = compiled(node, scope)
        return each_row(function, [self._operand(each, scope, slot) for each in operands], self.count(scope))

    def value(self, node: Node, scope: str, row: int, slot: int = 0) -> Value:
        """The same in the row of that number."""
        operands, function = compiled(node, scope)
        columns = (self._operand(each, scope, slot) for each in operands)
        return _one_row(function, [each[row - 1] if isinstance(each, list) else next(each) for each in columns])

    def _work_out(self, id: str, slot: int) -> list[Value]:
        quantity, before = self.model[id], self._before
        if isinstance(quantity.source, Constant):
            return [float(quantity.source.value)]
        if quantity.name == "index":
            return [float(number) for number in range(1, self.count(quantity.scope) + 1)]
        if before and id not in self._changed and self._has_same_operands(id, slot, before):
            return before.column(id, slot)
        if id in _recurring(self.model, quantity.scope):
            return self._row_by_row(quantity.scope)[id]
        column = self.values(_formula(self.model, id), quantity.scope, slot)
        return before.column(id, slot) if before and column == before.column(id, slot) else column

    def _has_same_operands(self, id: str, slot: int, before: "Calculation") -> bool:
        """A change that dies out on its way, as in the lower of two maxima, costs nothing further."""
        scope = scope_of(id)
        if scope == YEARS and self.count(YEARS) != before.count(YEARS):
            return False
        for operand in _operands(self.model, id):
            if _source(operand) in self._reached:
                if operand.how != "value" or id in _recurring(self.model, scope):
                    return False
                for number in self._slots_read(operand.id, id, slot):
                    if self.column(operand.id, number) is not before.column(operand.id, number):
                        return False
        return True

    def _slots_read(self, operand: str, reader: str, slot: int) -> Iterable[int]:
        """Which of a pair's columns a formula reads. Any other quantity has one column, with the number 0."""
        table = PAIRS.get(scope_of(operand))
        if not table:
            return [0]
        if table == PAIRS.get(scope_of(reader)):
            return [slot]
        return self._slots(table)

    def _row_by_row(self, scope: str) -> dict[str, list[Value]]:
        """The columns that read their own row above."""
        columns: dict[str, list[Value]] = {id: [] for id in _recurring(self.model, scope)}
        formulas = {id: compiled(_formula(self.model, id), scope) for id in columns}

        def operand(how: str, id: str, row: int) -> Value:
            column = columns[id] if id in columns else self.column(id)
            if how == "previous":
                return column[row - 1] if row else 0.0
            return column[row if scope_of(id) == scope else 0]

        for row in range(self.count(scope)):
            for id, (operands, function) in formulas.items():
                columns[id].append(self._cell(function, [operand(*each, row) for each in operands]))
        self._columns |= {(id, 0): column for id, column in columns.items()}
        return columns

    def _cell(self, function: Any, operands: Sequence[Any]) -> Value:
        return _one_row(function, operands)

    def _operand(self, operand: Operand, scope: str, slot: int) -> list[Any] | Iterator[Any]:
        """Its value for each row of the scope."""
        how, id = operand
        other = scope_of(id)
        if how == "marks":  # as on a sheet, a column of marks starts with its heading
            return self._marks(id, slot) if slot else [[id, *self._marks(id, n)] for n in self._slots(id)]
        if how == "each":
            columns = [self.column(id, number) for number in self._slots(PAIRS[other])]
            return list(zip(*columns, strict=True)) if columns else repeat(())
        if other in PAIRS and is_column(other, scope):
            return [self.column(id, slot_read(other, scope, row, slot)) for row in self._slots(scope)]
        own_slot = slot if other in PAIRS else 0
        column = self.typed(id) if how == "typed" else self.column(id, own_slot)
        if how == "previous":
            return [0.0, *column][:-1]
        if how == "all" or is_column(other, scope):
            return repeat(column)
        if other == PAIRS.get(scope):
            return repeat(column[slot - 1])
        return repeat(column[0]) if other == "site" else column

    def _slots(self, table: str) -> range:
        return range(1, self.count(table) + 1)

    def _rows(self, section: str) -> Sequence[Row]:
        if section in self.inventory.singles:
            return [self.inventory.singles[section]]
        return self.inventory.tables[section] or [{}] * self.count(section)

    def typed(self, id: str) -> list[Value]:
        """What an input's cell holds in each row; None where it is blank."""
        if self._before and id not in self._changed:
            return self._before.typed(id)
        if id not in self._typed:
            field = self.model[id].field
            assert field
            stated = (row.get(field.name) for row in self._rows(self.model[id].section))
            self._typed[id] = [each and _as_typed(each.value, field) for each in stated]
        return self._typed[id]

    def _marks(self, table: str, number: int) -> list[Value]:
        listed = self._rows(table)[number - 1].get("jobs")
        marks = marks_in(listed and listed.value)
        return [marks.get(row_name(job)) for job in self.inventory.tables["jobs"]]


def _as_typed(value: Scalar, field: Field) -> Value:
    if is_unknown(value, field):
        return DASH
    if isinstance(value, tuple):
        return "marked"
    return str(value) if isinstance(value, date) else value


def each_row(function: Any, operands: list[Any], count: int) -> list[Value]:
    """A compiled formula's values. Each operand is a list of its values, or repeats one."""
    operands = [each if isinstance(each, list) else repeat(next(each), count) for each in operands]
    if not operands:
        return [_one_row(function, ())] * count
    rows = list(zip(*operands, strict=True))
    try:
        values = [function(*row) for row in rows]
        if math.isfinite(sum([value for value in values if type(value) is float])):
            return [value or 0.0 if type(value) is float else value for value in values]  # never -0
    except FAILURES:
        pass
    return [_one_row(function, row) for row in rows]


def _one_row(function: Any, operands: Sequence[Any]) -> Value:
    try:
        value: Value = function(*operands)
    except FAILURES:
        return _BEYOND
    if type(value) is not float:
        return value
    return value + 0.0 if math.isfinite(value) else _BEYOND


@cache
def _formula(model: Model, id: str) -> Node:
    quantity = model[id]
    body: Node = DASH if quantity.kind.numeric else ""
    if quantity.formula:
        body = guards_of(model).plain(id)
    if quantity.field:
        body = typed_or(id, body)
    if rows_of(quantity.scope) == "overlaps" and quantity.figure and quantity.figure.unused_row == "blank":
        return call("IF", call("=", Ref(ROW_NAMES["overlaps"]), ""), "", body)  # declared, but not enforced
    return body


@cache
def _operands(model: Model, id: str) -> tuple[Operand, ...]:
    return compiled(_formula(model, id), model[id].scope).operands


def _source(operand: Operand) -> str:
    return f"{operand.id}.jobs" if operand.how == "marks" else operand.id


@cache
def _readers(model: Model) -> dict[str, set[str]]:
    readers: dict[str, set[str]] = {id: set() for id in model.quantities}
    for id in model.quantities:
        for operand in refs(_formula(model, id)):
            readers[operand].add(id)
        if "MARK" in model[id].formula:
            readers[f"{PAIRS.get(scope_of(id), scope_of(id))}.jobs"].add(id)
        if scope_of(id) == YEARS:
            readers[YEAR_COUNT].add(id)
    return readers


@cache
def downstream(model: Model, ids: frozenset[str]) -> frozenset[str]:
    """These quantities, and all that read them, directly or not."""
    found, todo = set(ids), list(ids)
    while todo:
        todo += (new := _readers(model).get(todo.pop(), set()) - found)
        found |= new
    return frozenset(found)


@cache
def _recurring(model: Model, scope: str) -> tuple[str, ...]:
    """The columns of the timeline or of the years that depend on themselves, by way of the row above."""
    ids = [quantity.id for quantity in model.in_scope(scope) if quantity.formula and scope in ("steps", YEARS)]
    reads = {id: {operand.id for operand in _operands(model, id)}.intersection(ids) for id in ids}
    for _ in ids:
        reads = {id: found.union(*(reads[other] for other in found)) for id, found in reads.items()}
    return tuple(id for id in ids if id in reads[id])


def _with(inventory: Inventory, changes: Changes) -> Inventory:
    stated = {address: None if value is None else Stated(value) for address, value in changes.items()}
    return with_values(inventory, stated)
