"""The parts of a formula that have no cell, such as its tests, worked out by the workbook's own engine."""

from ...calculation.dependencies import Spot
from ...calculation.evaluation import Evaluation
from ...formats.formula import Call, Node, Ref, refs, unparse
from ...formats.xlsx.addresses import letters
from ...formats.xlsx.engine import Engine, Value
from ...model.declare import PAIRS, QUEUE_STEPS
from ...model.guards import is_column

_COLUMNS, _FORMULA = "Columns", "Formula"


class Scratch:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._catalog, self._tracer = evaluation, evaluation.catalog, evaluation.tracer
        self._engine = Engine([_COLUMNS, _FORMULA])
        self._ranges: dict[tuple[Spot, ...], Ref] = {}
        self._results: dict[str, Value] = {}

    def value(self, node: Node, spot: Spot) -> Value:
        """What this part of the spot's formula comes to."""
        filled = self._filled(node, spot)
        if not isinstance(filled, Call | Ref):
            return filled
        formula = unparse(filled)
        if formula not in self._results:
            self._engine.put_formulas(_FORMULA, 1, 1, [f"={formula}"])
            self._engine.calculate()
            self._results[formula] = self._engine.get(_FORMULA, 1, 1)[0]
        return self._results[formula]

    def named(self, id: str, spot: Spot) -> list[Spot]:
        """The one value, or the whole column, that a name means in the spot's formula."""
        scope = self._catalog[id].scope
        if not is_column(scope, self._catalog[spot.id].scope):
            return [self._tracer.locate(id, spot)]
        rows = range(1, QUEUE_STEPS + 1) if scope == "steps" else self._tracer.rows(scope)
        slot = spot.row if scope in PAIRS else 0
        return [Spot(id, row, slot) for row in rows]

    def each(self, node: Node, spot: Spot) -> list[Spot]:
        """Where the argument of EACH is worked out: in the job's row, once for each overlap or scenario."""
        pair = next(id for id in refs(node) if self._catalog[id].scope in PAIRS)
        return [Spot(pair, spot.row, slot) for slot in self._tracer.rows(PAIRS[self._catalog[pair].scope])]

    def _filled(self, node: Node, spot: Spot) -> Node:
        if isinstance(node, Ref):
            spots = self.named(node.name, spot)
            if is_column(self._catalog[node.name].scope, self._catalog[spot.id].scope):
                return self._range(tuple(spots))
            value = self._tracer.value(spots[0])
            return value if isinstance(value, float | str) else ""
        if not isinstance(node, Call):
            return node
        if node.name == "GIVEN":
            return self._tracer.stated(self._tracer.locate(refs(node)[0], spot)) is not None
        args: list[Node] = []
        for arg in node.args:
            if isinstance(arg, Call) and arg.name == "EACH":
                args += [self._filled(arg.args[0], pair) for pair in self.each(arg, spot)] or [0.0]
            else:
                args.append(self._filled(arg, spot))
        return Call(node.name, tuple(args))

    def _range(self, spots: tuple[Spot, ...]) -> Ref:
        if spots not in self._ranges:
            column = len(self._ranges) + 1
            self._engine.put_values(_COLUMNS, 1, column, [self._tracer.value(spot) for spot in spots] or [""])
            self._ranges[spots] = Ref(f"{_COLUMNS}!{letters(column)}1:{letters(column)}{len(spots) or 1}")
        return self._ranges[spots]
