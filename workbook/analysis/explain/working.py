"""The arithmetic that gave one value. Every number in it is the engine's."""

from collections.abc import Sequence
from typing import Literal

from ...calculation.dependencies import Spot
from ...calculation.evaluation import Evaluation
from ...formats.formula import COMPARISONS, Call, Node, Ref, refs
from ...formats.kinds import Kind
from ...model.declare import PAIRS
from ...model.fields import STAGES
from ...model.guards import is_column
from ...model.model import Quantity, rows_of
from ...sheets.compiler import ROW_NAMES
from .expression import Expression, Operation, Tally, Term, Terms, spots_in
from .scratch import Scratch

_SHOWN = ("+", "-", "*", "/", "^", "SQRT", *COMPARISONS)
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
    """One value's expression. The working of a job's part in a scenario, and of earlier stages, is folded in."""

    def __init__(self, evaluation: Evaluation, scratch: Scratch, spot: Spot) -> None:
        self._evaluation, self._catalog, self._tracer = evaluation, evaluation.catalog, evaluation.tracer
        self._scratch = scratch
        self.folded = [spot]  # every value whose formula went into the expression
        self._overtaken: list[Spot] = []

    @property
    def beside(self) -> list[Spot]:
        """The ends of stages that run beside the longest chain."""
        return [spot for spot in dict.fromkeys(self._overtaken) if spot not in self.folded]

    def of(self, spot: Spot) -> Expression:
        taken = self._tracer.taken(spot)
        assert taken is not None
        return self.reduce(taken, spot)

    def reduce(self, node: Node, spot: Spot) -> Expression:
        if isinstance(node, Ref):
            return self._operand(self._tracer.locate(node.name, spot))
        if not isinstance(node, Call):
            return float(node)
        name, args = node
        if name == "IF":
            return self.reduce(args[1 if self._scratch.value(args[0], spot) else 2], spot)
        if name == "ROUND":  # only ever against float noise
            return self.reduce(args[0], spot)
        if name in ("ROUNDUP", "ROUNDDOWN"):
            return Operation(name, (self.reduce(args[0], spot),))
        if name in _SHOWN:
            return self._operation(name, tuple(self.reduce(arg, spot) for arg in args))
        if name in _CHOICES:
            return self._choice(node, spot)
        if name == "TOTAL":
            return self._total(refs(node), spot)
        if name == "PICK":
            values, flags = (self._scratch.named(id, spot) for id in refs(node))
            picked = next(value for value, flag in zip(values, flags, strict=True) if self._tracer.value(flag) == 1)
            return Terms("sum", (self._term(picked),))
        if name == "PREVIOUS":
            return Spot(refs(node)[0], spot.row - 1) if spot.row > 1 else 0.0
        scope = self._catalog[spot.id].scope
        single = [id for id in refs(node) if not is_column(self._catalog[id].scope, scope)]
        return Tally(self._number(node, spot), tuple(self._tracer.locate(id, spot) for id in single))

    def _number(self, node: Node, spot: Spot) -> float:
        value = self._scratch.value(node, spot)
        assert isinstance(value, float), f"{spot} has a part that is {value}"
        return value

    def _stored(self, spot: Spot) -> float:
        value = self._tracer.value(spot)
        assert isinstance(value, float), f"{spot} is {value}"
        return value

    def _operand(self, spot: Spot) -> Expression:
        quantity = self._catalog[spot.id]
        if quantity.name == "index":
            return Tally(float(spot.row))
        chained = is_moment(quantity) and self._catalog[self.folded[0].id].scope == "recovery"
        merely_passes_on = bool(quantity.figure and quantity.figure.working) and isinstance(
            self._tracer.taken(spot), Ref
        )
        if not (quantity.scope in PAIRS or chained or merely_passes_on):
            return spot
        self.folded.append(spot)
        expression = self.of(spot)
        return self._stages(expression) if chained else expression

    def _stages(self, expression: Expression) -> Terms:
        if isinstance(expression, Terms):
            return expression
        terms = [
            Term(self._label(Ref(spot.id)).removesuffix(" time"), spot, self._stored(spot))
            for spot in spots_in(expression)
        ]
        return Terms("stages", tuple(terms))

    def _operation(self, name: str, args: tuple[Expression, ...]) -> Expression:
        if name == "+" and isinstance(args[0], Terms) and args[0].how == "stages":
            return Terms("stages", args[0].terms + self._stages(args[1]).terms)
        return Operation(name, args)

    def _term(self, spot: Spot) -> Term:
        return Term(row_label(self._evaluation, spot), self._operand(spot), self._stored(spot))

    def _total(self, ids: Sequence[str], spot: Spot) -> Expression:
        terms = []
        for factors in zip(*(self._scratch.named(id, spot) for id in ids), strict=True):
            flags = [factor for factor in factors if self._catalog[factor.id].kind is Kind.FLAG]
            if not all(map(self._tracer.value, flags)) or self._left_out(factors[0]):
                continue
            label, expression, value = self._term(factors[0])
            for weight in (factor for factor in factors[1:] if factor not in flags and self._tracer.stated(factor)):
                expression, value = Operation("*", (expression, weight)), value * self._stored(weight)
            terms.append(Term(label, expression, value))
        return Terms("sum", tuple(sorted(terms, key=lambda term: -term.value)))

    def _left_out(self, spot: Spot) -> bool:
        """A row that a working column sets to 0, as a data row on another tier or a job outside a scenario."""
        figure = self._catalog[spot.id].figure
        return bool(figure and figure.working) and self._tracer.taken(spot) == 0

    def _choice(self, node: Call, spot: Spot) -> Expression:
        how, first = _CHOICES[node.name], node.args[0]
        if isinstance(first, Call) and first.name == "EACH":
            pairs = [pair for pair in self._scratch.each(first, spot) if not self._left_out(pair)]
            scenarios = self._evaluation.names(PAIRS[self._catalog[refs(first)[0]].scope])
            terms = [self._term(pair)._replace(label=scenarios[pair.slot - 1]) for pair in pairs]
        elif isinstance(first, Ref) and len(node.args) == 1:
            column = self._scratch.named(first.name, spot)
            if self._catalog[first.name].name == "index":
                return Tally(float(len(column)))
            if self._catalog[first.name].scope == "steps":
                column = [max(column, key=self._stored)]
            terms = [self._term(each) for each in column if not self._left_out(each)]
        elif isinstance(first, Ref) and is_moment(self._catalog[first.name]):
            ends = [self._tracer.locate(id, spot) for id in refs(node)]
            self._overtaken += ends
            return self._operand(max(reversed(ends), key=self._stored))
        else:
            terms = [Term(self._label(arg), self.reduce(arg, spot), self._number(arg, spot)) for arg in node.args]
        if len(terms) < 2:
            return Terms("sum", tuple(terms))
        # Among equals the first wins, whatever the float noise.
        terms.sort(key=lambda term: round(term.value, 9) * (-1 if how == "highest" else 1))
        return Terms(how, tuple(terms))

    def _label(self, node: Node) -> str:
        label = self._catalog[node.name].label if isinstance(node, Ref) else ""
        return label if label[:2].isupper() else label[:1].lower() + label[1:]


def row_label(evaluation: Evaluation, spot: Spot) -> str:
    """The name of the value's job, data row, overlap, scenario or step; empty for the site."""
    quantity = evaluation.catalog[spot.id]
    if quantity.scope == "site":
        return ""
    if quantity.scope == "steps":
        return f"step {spot.row}"
    if quantity.field:
        return evaluation.tracer.address(spot).row
    return str(evaluation.tracer.value(Spot(ROW_NAMES[rows_of(quantity.scope)], spot.row)))
