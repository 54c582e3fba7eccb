"""Which inputs a figure really rests on: those of the branches that its formulas took.

Where a test cannot be decided, both of its branches count.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..formats.formula import Call, Node, Ref, call
from ..formats.xlsx.engine import Value
from ..inventory.records import STATUSES, Address, Row, Stated
from ..model.declare import PAIRS, QUEUE_STEPS, is_column, scope_of, slot_read
from ..model.fields import ADJUSTABLE
from ..model.functions import OF_PRESENCE, pair_of
from ..model.model import Model
from .branches import Branches, Within
from .evaluate import Calculation
from .rowsets import RowSet, has, only, row_numbers, rows_where


class ValueKey(NamedTuple):
    """One value: a quantity, its row's number and, for a pair, the overlap's or scenario's. Unused numbers are 0."""

    id: str
    row: int = 0
    slot: int = 0


class _Edge(NamedTuple):
    """These rows of a formula rest on a quantity: on those rows of it, or each on its own row."""

    sources: RowSet
    id: str
    slot: int = 0
    targets: RowSet | None = None


class Dependencies:
    def __init__(self, model: Model, calculation: Calculation) -> None:
        self._model, self._calculation = model, calculation
        self._branches = Branches(model, calculation)
        self._edges: dict[tuple[str, int], list[_Edge]] = {}
        self._own: dict[str, dict[str, RowSet]] = {}
        self._resting: dict[tuple[str, int], dict[str, RowSet]] = {}
        self._inputs: dict[ValueKey, frozenset[ValueKey]] = {}

    def rows(self, scope: str) -> range:
        """The numbers of the ledger rows in use."""
        return self._branches.rows(scope)

    def value(self, key: ValueKey) -> Value:
        return self._calculation.column(key.id, key.slot)[max(key.row - 1, 0)]

    def _stated_row(self, key: ValueKey) -> Row:
        section, inventory = self._model[key.id].section, self._calculation.inventory
        if not key.row:
            return inventory.singles[section]
        return inventory.tables[section][key.row - 1] if key.row <= len(inventory.tables[section]) else {}

    def stated(self, key: ValueKey) -> Stated | None:
        field = self._model[key.id].field
        return self._stated_row(key).get(field.name) if field else None

    def address(self, key: ValueKey) -> Address:
        """Which input this is."""
        quantity, name = self._model[key.id], self._stated_row(key).get("name")
        assert quantity.field
        return Address(quantity.section, str(name.value) if name else "", quantity.field.name)

    def _within(self, key: ValueKey) -> Within:
        return Within(self._model[key.id].scope, key.slot)

    def locate(self, id: str, within: ValueKey) -> ValueKey:
        """The one value that a name means in this value's formula."""
        row = self._branches.fixed_row(id, self._within(within))
        return ValueKey(id, within.row if row is None else row, self._branches.slot_of(id, self._within(within)))

    def named(self, id: str, within: ValueKey) -> list[ValueKey]:
        """The one value, or the whole column, that a name means in this value's formula."""
        scope = self._model[id].scope
        if not is_column(scope, self._model[within.id].scope):
            return [self.locate(id, within)]
        rows = range(1, QUEUE_STEPS + 1) if scope == "steps" else self.rows(scope)
        slot = slot_read(scope, scope_of(within.id), within.row, within.slot)
        return [ValueKey(id, row, slot) for row in rows]

    def part(self, node: Node, key: ValueKey) -> Value:
        """What this part of the value's formula comes to."""
        return self._calculation.value(node, self._model[key.id].scope, max(key.row, 1), key.slot)

    def taken(self, key: ValueKey) -> Node | None:
        """The branch of its formula that gave the value; None for a stated input, a constant or a blank."""
        if not self._model[key.id].formula or self.stated(key):
            return None
        return self._branch(self._model.tree(key.id), key)

    def _branch(self, node: Node, key: ValueKey) -> Node:
        if not isinstance(node, Call):
            return node
        if node.name == "IF":
            for rows, branch in zip(self._branches.decide(node.args[0], self._within(key)), node.args[1:], strict=True):
                if has(rows, key.row):
                    return self._branch(branch, key)
        return Call(node.name, tuple(self._branch(arg, key) for arg in node.args))

    def operands(self, key: ValueKey) -> tuple[ValueKey, ...]:
        """The values that it directly rests on, those that chose a branch included."""
        row = self._standing_for(key)
        found = (
            ValueKey(edge.id, target, edge.slot)
            for edge in self._edges_of(key.id, key.slot)
            if has(edge.sources, row)
            for target in ([key.row] if edge.targets is None else row_numbers(edge.targets))
        )
        return tuple(dict.fromkeys(found))

    def _standing_for(self, key: ValueKey) -> int:
        return 1 if self._model[key.id].scope == "steps" else key.row

    def status(self, key: ValueKey) -> str | None:
        """The weakest among the inputs that it rests on; None if there are none."""
        resting, row = self._resting_on(key.id, key.slot), self._standing_for(key)
        return next((status for status in STATUSES if has(resting[status], row)), None)

    def inputs(self, key: ValueKey) -> frozenset[ValueKey]:
        """The stated inputs, and the defaults that are judgements, at the bottom of it all."""
        if key not in self._inputs:
            found = self.inputs_by_status([key]).values()
            self._inputs[key] = frozenset(
                ValueKey(id, row) for each in found for id, rows in each.items() for row in row_numbers(rows)
            )
        return self._inputs[key]

    def inputs_by_status(self, keys: Iterable[ValueKey]) -> dict[str, dict[str, RowSet]]:
        """The same for several values together: by status, the rows of each input."""
        reached: dict[tuple[str, int], RowSet] = defaultdict(int)
        todo = [(key.id, key.slot, only(self._standing_for(key))) for key in keys]
        while todo:
            id, slot, rows = todo.pop()
            if rows := rows & ~reached[id, slot]:
                reached[id, slot] |= rows
                edges = (edge for edge in self._edges_of(id, slot) if edge.sources & rows)
                todo += [(e.id, e.slot, e.sources & rows if e.targets is None else e.targets) for e in edges]
        return {
            status: {id: found for (id, _), rows in reached.items() if (found := rows & self._own_status(id)[status])}
            for status in STATUSES
        }

    def _own_status(self, id: str) -> dict[str, RowSet]:
        """The rows in which an input itself has each status."""
        if id not in self._own:
            quantity, statuses = self._model[id], []
            if quantity.field and quantity.field.traced:
                blank = "assumed" if quantity.field.judgement else ""
                statuses = [stated.provenance.counts_as if stated else blank for stated in self._branches.stated(id)]
            elif quantity.section in ADJUSTABLE and quantity.kind.numeric:  # the buyer's own decision
                statuses = ["policy" if stated else "" for stated in self._branches.stated(id)]
            first = self.rows(quantity.scope).start
            self._own[id] = {status: rows_where([found == status for found in statuses], first) for status in STATUSES}
        return self._own[id]

    def _resting_on(self, id: str, slot: int) -> dict[str, RowSet]:
        """The rows in which a quantity rests on some input of each status."""
        if (id, slot) not in self._resting:
            resting = dict(self._own_status(id))
            for edge in self._edges_of(id, slot):
                for status, rows in self._resting_on(edge.id, edge.slot).items():
                    if edge.targets is None:
                        resting[status] |= edge.sources & rows
                    elif edge.targets & rows:
                        resting[status] |= edge.sources
            self._resting[id, slot] = resting
        return self._resting[id, slot]

    def _edges_of(self, id: str, slot: int) -> list[_Edge]:
        if (id, slot) not in self._edges:
            quantity = self._model[id]
            stated = rows_where(self._branches.stated(id), self.rows(quantity.scope).start)
            rows = self._branches.every(quantity.scope) & ~stated
            found = self._used(self._model.tree(id), rows, Within(quantity.scope, slot)) if quantity.formula else ()
            self._edges[id, slot] = list(found)
        return self._edges[id, slot]

    def _used(self, node: Node, rows: RowSet, within: Within) -> Iterator[_Edge]:
        if rows and isinstance(node, Ref):
            yield from self._named(node.name, rows, within)
        if isinstance(node, Call) and node.name == "ISNUMBER":
            yield from self._why_blank(node, rows, within)
        if not rows or not isinstance(node, Call) or node.name in OF_PRESENCE:  # being there says nothing of how good
            return
        ids = [arg.name for arg in node.args if isinstance(arg, Ref)]
        match node.name:
            case "MARK":
                yield _Edge(rows, f"{PAIRS[within.scope]}.jobs", targets=only(within.slot))
            case "MARKS":
                yield _Edge(rows, f"{within.scope}.jobs")
            case "ALL":
                yield _Edge(rows, ids[0], self._branches.slot_of(ids[0], within), self._branches.every(within.scope))
            case "TOTAL":
                yield from self._terms(ids, rows, within)
            case "PICK":
                yield from self._named(ids[1], rows, within)
                flagged = [row for row, flag in enumerate(self._calculation.column(ids[1]), 1) if flag == 1]
                for edge in self._named(ids[0], rows, within) if flagged else ():
                    yield edge._replace(targets=only(flagged[0]))
            case "EACH":
                pair = pair_of(node)
                for slot in self.rows(PAIRS[pair]):
                    yield from self._used(node.args[0], rows, Within(pair, slot))
            case _:
                for arg, counts in zip(node.args, self._where_each_counts(node, within), strict=True):
                    yield from self._used(arg, rows & counts, within)

    def _why_blank(self, test: Call, rows: RowSet, within: Within) -> Iterator[_Edge]:
        """An input that the model can derive is blank because of the choices that its formula reads."""
        (subject,) = test.args
        if isinstance(subject, Ref) and (field := self._model[subject.name].field) and field.derived:
            yield from self._used(subject, rows & self._branches.decide(test, within).fails, within)

    def _where_each_counts(self, node: Call, within: Within) -> list[RowSet]:
        """For each argument, the rows in which the result depends on it."""
        every, decide = self._branches.every(within.scope), self._branches.decide
        match node.name:
            case "IF":
                holds, fails = decide(node.args[0], within)
                return [every, ~fails, ~holds]
            case "AND":
                return _first_that_settles([decide(arg, within).fails for arg in node.args])
            case "OR":
                return _first_that_settles([decide(arg, within).holds for arg in node.args])
            case "*":
                return _first_that_settles([decide(call("=", arg, 0.0), within).holds for arg in node.args])
        return [every] * len(node.args)

    def _named(self, id: str, rows: RowSet, within: Within) -> Iterator[_Edge]:
        scope = self._model[id].scope
        if not is_column(scope, within.scope):
            row = self._branches.fixed_row(id, within)
            yield _Edge(rows, id, self._branches.slot_of(id, within), None if row is None else only(row))
        elif scope in PAIRS:  # each overlap or scenario reads its own column
            for row in row_numbers(rows):
                yield _Edge(
                    only(row), id, slot_read(scope, within.scope, row, within.slot), self._branches.every(scope)
                )
        else:
            yield _Edge(rows, id, targets=self._branches.every(scope))

    def _terms(self, ids: list[str], rows: RowSet, within: Within) -> Iterator[_Edge]:
        """A term that one factor makes 0 rests on that factor alone."""
        for row in row_numbers(rows):
            columns = [Within(scope, slot_read(scope, within.scope, row, within.slot)) for scope in map(scope_of, ids)]
            zeros = [
                self._branches.decide(call("=", Ref(id), 0.0), column).holds
                for id, column in zip(ids, columns, strict=True)
            ]
            for id, column, counts in zip(ids, columns, _first_that_settles(zeros), strict=True):
                yield _Edge(only(row), id, column.slot, counts & self._branches.every(column.scope))


def _first_that_settles(settling: list[RowSet]) -> list[RowSet]:
    """Where an argument settles the result, the first that does counts alone. Elsewhere they all count."""
    settled, alone = 0, []
    for rows in settling:
        alone.append(rows & ~settled)
        settled |= rows
    return [rows | ~settled for rows in alone]
