"""The parts of a formula that have no cell, such as its tests, worked out by the workbook's own engine."""

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Evaluation
from ...formats.formula import Call, Node, Ref, refs, unparse
from ...formats.xlsx.addresses import letters
from ...formats.xlsx.engine import Engine, Value
from ...model.declare import PAIRS, QUEUE_STEPS
from ...model.guards import is_column

_COLUMNS, _FORMULA = "Columns", "Formula"


class Scratch:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._model, self._dependencies = evaluation, evaluation.model, evaluation.dependencies
        self._engine = Engine([_COLUMNS, _FORMULA])
        self._ranges: dict[tuple[ValueKey, ...], Ref] = {}
        self._results: dict[str, Value] = {}

    def value(self, node: Node, key: ValueKey) -> Value:
        """What this part of the value's formula comes to."""
        filled = self._filled(node, key)
        if not isinstance(filled, Call | Ref):
            return filled
        formula = unparse(filled)
        if formula not in self._results:
            self._engine.put_formulas(_FORMULA, 1, 1, [f"={formula}"])
            self._engine.calculate()
            self._results[formula] = self._engine.get(_FORMULA, 1, 1)[0]
        return self._results[formula]

    def named(self, id: str, key: ValueKey) -> list[ValueKey]:
        """The one value, or the whole column, that a name means in the value's formula."""
        scope = self._model[id].scope
        if not is_column(scope, self._model[key.id].scope):
            return [self._dependencies.locate(id, key)]
        rows = range(1, QUEUE_STEPS + 1) if scope == "steps" else self._dependencies.rows(scope)
        slot = key.row if scope in PAIRS else 0
        return [ValueKey(id, row, slot) for row in rows]

    def each(self, node: Node, key: ValueKey) -> list[ValueKey]:
        """Where the argument of EACH is worked out: in the job's row, once for each overlap or scenario."""
        pair = next(id for id in refs(node) if self._model[id].scope in PAIRS)
        return [ValueKey(pair, key.row, slot) for slot in self._dependencies.rows(PAIRS[self._model[pair].scope])]

    def _filled(self, node: Node, key: ValueKey) -> Node:
        if isinstance(node, Ref):
            keys = self.named(node.name, key)
            if is_column(self._model[node.name].scope, self._model[key.id].scope):
                return self._range(tuple(keys))
            value = self._dependencies.value(keys[0])
            return value if isinstance(value, float | str) else ""
        if not isinstance(node, Call):
            return node
        if node.name == "GIVEN":
            return self._dependencies.stated(self._dependencies.locate(refs(node)[0], key)) is not None
        args: list[Node] = []
        for arg in node.args:
            if isinstance(arg, Call) and arg.name == "EACH":
                args += [self._filled(arg.args[0], pair) for pair in self.each(arg, key)] or [0.0]
            else:
                args.append(self._filled(arg, key))
        return Call(node.name, tuple(args))

    def _range(self, keys: tuple[ValueKey, ...]) -> Ref:
        if keys not in self._ranges:
            column = len(self._ranges) + 1
            self._engine.put_values(_COLUMNS, 1, column, [self._dependencies.value(key) for key in keys] or [""])
            self._ranges[keys] = Ref(f"{_COLUMNS}!{letters(column)}1:{letters(column)}{len(keys) or 1}")
        return self._ranges[keys]
