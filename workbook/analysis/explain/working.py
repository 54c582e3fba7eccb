"""The arithmetic that gave one value. Every number in it is the engine's."""

from collections.abc import Sequence
from typing import Literal

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Evaluation
from ...formats.formula import COMPARISONS, Call, Node, Ref, is_call, refs
from ...formats.kinds import Kind
from ...model.declare import PAIRS, ROW_NAMES, YEARS, is_column, rows_of
from ...model.fields import STAGES
from ...model.functions import pair_of
from ...model.ledgers.constants import NUDGE
from ...model.model import Quantity
from .expression import Expression, Operation, Tally, Term, Terms, keys_in

_SHOWN = ("+", "-", "*", "/", "^", "SQRT", "CRITBINOM", *COMPARISONS)
_CHOICES: dict[str, Literal["highest", "lowest"]] = {
    "MAX": "highest",
    "HIGHEST": "highest",
    "MIN": "lowest",
    "LOWEST": "lowest",
}
_STAGE_MOMENTS = tuple(f"{stage}_{moment}" for stage in STAGES for moment in ("start", "end"))


def is_moment(quantity: Quantity) -> bool:
    """The start or end of a recovery stage."""
    return quantity.scope == "recovery" and quantity.name.endswith(_STAGE_MOMENTS)


class Working:
    """Builds one value's expression. The formulas of earlier stages, and of a job's part in a scenario, go into it."""

    def __init__(self, evaluation: Evaluation, key: ValueKey) -> None:
        self._evaluation, self._model, self._dependencies = evaluation, evaluation.model, evaluation.dependencies
        self.folded = [key]  # every value whose formula went into the expression
        self._overtaken: list[ValueKey] = []

    @property
    def beside(self) -> list[ValueKey]:
        """The ends of stages that run beside the longest chain."""
        return [key for key in dict.fromkeys(self._overtaken) if key not in self.folded]

    def of(self, key: ValueKey) -> Expression:
        taken = self._dependencies.taken(key)
        assert taken is not None
        return self.reduce(taken, key)

    def reduce(self, node: Node, key: ValueKey) -> Expression:
        if isinstance(node, Ref):
            return self._operand(self._dependencies.locate(node.name, key))
        if not isinstance(node, Call):
            return float(node)
        name, args = node
        if name == "IF":
            return self.reduce(args[1 if self._dependencies.part(args[0], key) else 2], key)
        if name == "ROUND":  # only ever against float noise
            return self.reduce(args[0], key)
        if name == "+" and args[1] == NUDGE:  # so is this
            return self.reduce(args[0], key)
        if name in ("ROUNDUP", "ROUNDDOWN"):
            return Operation(name, (self.reduce(args[0], key),))
        if name in _SHOWN:
            return self._operation(name, tuple(self.reduce(arg, key) for arg in args))
        if name == "MIN" and is_call(args[0], "MARK"):  # a count in an overlap, which is never above the instances
            return Tally(self._number(node, key), (ValueKey("overlaps.jobs", key.slot),))
        if name in _CHOICES:
            return self._choice(node, key)
        if name == "TOTAL":
            return self._total(refs(node), key)
        if name == "PICK":
            values, flags = (self._dependencies.named(id, key) for id in refs(node))
            picked = values[[self._dependencies.value(flag) for flag in flags].index(1)]
            return Terms("sum", (self._term(picked),))
        if name == "CHOOSE":  # of a job's columns, that of one overlap
            return self._operand(ValueKey(refs(args[1])[0], key.row, int(self._number(args[0], key))))
        if name == "SUM" and isinstance(args[0], Call) and isinstance(args[0].args[0], Ref):
            return Terms("sum", tuple(self._each(args[0], key)))
        if name == "PREVIOUS":
            return ValueKey(refs(node)[0], key.row - 1) if key.row > 1 else 0.0
        scope = self._model[key.id].scope
        single = [id for id in refs(node) if not is_column(self._model[id].scope, scope)]
        return Tally(self._number(node, key), tuple(self._dependencies.locate(id, key) for id in single))

    def _number(self, node: Node, key: ValueKey) -> float:
        value = self._dependencies.part(node, key)
        assert isinstance(value, float), f"{key} has a part that is {value}"
        return value

    def _stored(self, key: ValueKey) -> float:
        value = self._dependencies.value(key)
        assert isinstance(value, float), f"{key} is {value}"
        return value

    def _operand(self, key: ValueKey) -> Expression:
        quantity = self._model[key.id]
        if quantity.name == "index":
            return Tally(float(key.row))
        chained = is_moment(quantity) and self._model[self.folded[0].id].scope == "recovery"
        merely_passes_on = self._is_working(key) and isinstance(self._dependencies.taken(key), Ref)
        if not (quantity.scope in PAIRS or chained or merely_passes_on):
            return key
        self.folded.append(key)
        expression = self.of(key)
        return self._stages(expression) if chained else expression

    def _stages(self, expression: Expression) -> Terms:
        if isinstance(expression, Terms):
            return expression
        terms = [
            Term(self._label(Ref(key.id)).removesuffix(" time"), key, self._stored(key)) for key in keys_in(expression)
        ]
        return Terms("stages", tuple(terms))

    def _operation(self, name: str, args: tuple[Expression, ...]) -> Expression:
        if name == "+" and isinstance(args[0], Terms) and args[0].how == "stages":
            return Terms("stages", args[0].terms + self._stages(args[1]).terms)
        return Operation(name, args)

    def _term(self, key: ValueKey) -> Term:
        return Term(row_label(self._evaluation, key), self._operand(key), self._stored(key))

    def _total(self, ids: Sequence[str], key: ValueKey) -> Expression:
        terms = []
        for factors in zip(*(self._dependencies.named(id, key) for id in ids), strict=True):
            flags = [factor for factor in factors if self._model[factor.id].kind is Kind.FLAG]
            if not all(map(self._dependencies.value, [*flags, *factors[1:]])) or self._left_out(factors[0]):
                continue
            first, *weights = [factor for factor in factors if factor not in flags]
            label, expression, value = self._term(first)
            for weight in weights:
                if not self._is_default(factor := self._operand(weight)):
                    expression, value = Operation("*", (expression, factor)), value * self._stored(weight)
            terms.append(Term(label, expression, value))
        return Terms("sum", tuple(sorted(terms, key=lambda term: -term.value)))

    def _is_default(self, expression: Expression) -> bool:
        return isinstance(expression, ValueKey) and self._evaluation.read(expression).is_default

    def _each(self, node: Call, key: ValueKey) -> list[Term]:
        """A pair figure's values in this row, each with the name of its overlap or scenario."""
        names = self._evaluation.names(PAIRS[pair_of(node)])
        pairs = [ValueKey(refs(node)[0], key.row, slot) for slot in range(1, len(names) + 1)]
        return [self._term(pair)._replace(label=names[pair.slot - 1]) for pair in pairs if not self._left_out(pair)]

    def _left_out(self, key: ValueKey) -> bool:
        """A row that a working column sets to 0, as a data row on another tier or a job outside a scenario."""
        return self._is_working(key) and self._dependencies.taken(key) == 0

    def _is_working(self, key: ValueKey) -> bool:
        figure = self._model[key.id].figure
        return bool(figure and figure.working)

    def _choice(self, node: Call, key: ValueKey) -> Expression:
        how, first = _CHOICES[node.name], node.args[0]
        if isinstance(first, Call) and first.name == "EACH":
            terms = self._each(first, key)
        elif isinstance(first, Ref) and len(node.args) == 1:
            column = self._dependencies.named(first.name, key)
            if self._model[first.name].name == "index":
                return Tally(float(len(column)))
            if self._model[first.name].scope == "steps":
                column = [max(column, key=self._stored)]
            terms = [self._term(each) for each in column if not self._left_out(each)]
        elif isinstance(first, Ref) and is_moment(self._model[first.name]):
            ends = [self._dependencies.locate(id, key) for id in refs(node)]
            self._overtaken += ends
            return self._operand(max(reversed(ends), key=self._stored))
        else:
            terms = [Term(self._label(arg), self.reduce(arg, key), self._number(arg, key)) for arg in node.args]
        if len(terms) < 2:
            return Terms("sum", tuple(terms))
        # Among equals the first wins, whatever the float noise.
        terms.sort(key=lambda term: round(term.value, 9) * (-1 if how == "highest" else 1))
        return Terms(how, tuple(terms))

    def _label(self, node: Node) -> str:
        label = self._model[node.name].label if isinstance(node, Ref) else ""
        return label if label[:2].isupper() else label[:1].lower() + label[1:]


def row_label(evaluation: Evaluation, key: ValueKey) -> str:
    """The name of the value's job, data row, overlap, scenario or step; empty for the site."""
    quantity = evaluation.model[key.id]
    if quantity.scope == "site":
        return ""
    if quantity.scope == "steps":
        return f"step {key.row}"
    if quantity.scope == YEARS:
        return f"year {key.row}"
    if quantity.field:
        return evaluation.dependencies.address(key).row
    return str(evaluation.dependencies.value(ValueKey(ROW_NAMES[rows_of(quantity.scope)], key.row)))
