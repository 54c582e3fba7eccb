"""In which rows a formula's test holds.

No arithmetic is done here. A test is decided only where it compares values that the engine has worked out.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from ..formats.formula import Call, Node, Ref
from ..inventory.records import Row, Stated
from ..model.declare import PAIRS, ROW_NAMES, YEARS, is_column, rows_of
from ..model.model import Model
from .evaluate import Calculation
from .rowsets import RowSet, rows_where

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Within(NamedTuple):
    """Where a formula stands: its scope and, for a pair, the overlap's or scenario's number."""

    scope: str
    slot: int = 0


class Decision(NamedTuple):
    """A row is in neither where the test cannot be decided."""

    holds: RowSet = 0
    fails: RowSet = 0


class Branches:
    def __init__(self, model: Model, calculation: Calculation) -> None:
        self._model, self._calculation = model, calculation
        self._decisions: dict[tuple[Node, Within], Decision] = {}
        counts = {table: sum(map(bool, calculation.column(name))) for table, name in ROW_NAMES.items()}
        counts[YEARS] = calculation.count(YEARS)
        # Every step rests on the same inputs, so the first stands for all.
        self._rows = {"site": range(1), "steps": range(1, 2)} | {table: range(1, n + 1) for table, n in counts.items()}

    def rows(self, scope: str) -> range:
        """The numbers of the ledger rows in use. The site's one row is 0."""
        return self._rows[rows_of(scope)]

    def every(self, scope: str) -> RowSet:
        rows = self.rows(scope)
        return (1 << rows.stop) - (1 << rows.start)

    def _stated_rows(self, id: str) -> Sequence[Row]:
        """The inventory's rows for an input, in step with `rows`."""
        quantity, inventory = self._model[id], self._calculation.inventory
        if quantity.scope == "site":
            return [inventory.singles[quantity.section]]
        count = len(self.rows(quantity.scope))
        return [*inventory.tables[quantity.section], {}][:count]  # the overlap of all jobs may have no row

    def stated(self, id: str) -> list[Stated | None]:
        field = self._model[id].field
        return [row.get(field.name) for row in self._stated_rows(id)] if field else []

    def fixed_row(self, id: str, within: Within) -> int | None:
        """The one row that a name means in every row of a formula; None if it means each row's own."""
        scope = self._model[id].scope
        if scope == "site":
            return 0
        return within.slot if scope == PAIRS.get(within.scope) else None

    def slot_of(self, id: str, within: Within) -> int:
        return within.slot if self._model[id].scope in PAIRS else 0

    def _for_each_row(self, id: str, column: Sequence[object], within: Within) -> Sequence[object]:
        count, row = len(self.rows(within.scope)), self.fixed_row(id, within)
        if row is None:
            return column[:count]
        value = column[max(row - 1, 0)] if row <= len(column) else None
        return [value] * count

    def _values(self, node: Node, within: Within) -> Sequence[object] | None:
        """An operand's value in each row; None if that would take arithmetic."""
        if not isinstance(node, Ref | Call):
            return [node] * len(self.rows(within.scope))
        if isinstance(node, Call) or node.name not in self._model.quantities:
            return None
        scope = self._model[node.name].scope
        if scope == "steps" or is_column(scope, within.scope):
            return None
        return self._for_each_row(
            node.name, self._calculation.column(node.name, self.slot_of(node.name, within)), within
        )

    def decide(self, test: Node, within: Within) -> Decision:
        if (test, within) not in self._decisions:
            self._decisions[test, within] = self._decide(test, within) if isinstance(test, Call) else Decision()
        return self._decisions[test, within]

    def _decide(self, test: Call, within: Within) -> Decision:
        if test.name in ("AND", "OR"):
            holds, fails = zip(*(self.decide(arg, within) for arg in test.args), strict=True)
            if test.name == "AND":
                return Decision(reduce(operator.and_, holds), reduce(operator.or_, fails))
            return Decision(reduce(operator.or_, holds), reduce(operator.and_, fails))
        answers, first = self._answers(test, within), self.rows(within.scope).start
        return Decision(rows_where(answers, first), rows_where([answer is False for answer in answers], first))

    def _answers(self, test: Call, within: Within) -> list[bool | None]:
        subject = test.args[0] if test.args else None
        if test.name == "GIVEN" and isinstance(subject, Ref):
            return [found is not None for found in self._for_each_row(subject.name, self.stated(subject.name), within)]
        if test.name not in (*_COMPARE, "ISNUMBER"):
            return []
        left, right = self._values(test.args[0], within), self._values(test.args[-1], within)
        if left is None or right is None:
            return []
        if test.name == "ISNUMBER":
            return [type(value) is float for value in left]
        compare = _COMPARE[test.name]
        pairs = zip(left, right, strict=True)
        return [compare(a, b) if type(a) is type(b) and isinstance(a, float | str) else None for a, b in pairs]
