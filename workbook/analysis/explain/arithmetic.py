"""An expression, written as a person would write it."""

import math
from collections.abc import Callable, Sequence

from ...calculation.dependencies import ValueKey
from ...formats.formula import Call
from ...formats.numbers import number
from ...model.ledgers.constants import UNIT_FACTORS
from .expression import Expression, Operation, Tally, Term, Terms

DIGITS = 6  # enough for a reader to redo a subtraction

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷", "^": "^", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_FUNCTIONS = {"SQRT": "√", "ROUNDUP": "round up ", "ROUNDDOWN": "round down "}
_CONVERSIONS = {
    Operation(*factor) if isinstance(factor, Call) else factor: constant.words  # type: ignore[arg-type]
    for factor, constant in UNIT_FACTORS.items()
}


class Arithmetic:
    """Writes expressions whose values `shown` spells. Beyond `most` rows, a sum or a choice gathers the rest."""

    def __init__(self, shown: Callable[[ValueKey], str], most: int | None = None) -> None:
        self._shown, self._most = shown, most

    def write(self, expression: Expression, like: Callable[[float], str], binding: int = 0) -> str:
        """`like` spells a number in the unit of the result."""
        if isinstance(expression, float | Operation) and expression in _CONVERSIONS:
            return _CONVERSIONS[expression]
        match expression:
            case ValueKey():
                text = self._shown(expression)
                return f"({text})" if binding and text.startswith("-") else text
            case Tally(value, _):
                return number(value, DIGITS)
            case Terms():
                return self._terms(expression, like, binding)
            case Operation(name, (only,)):
                return f"{_FUNCTIONS.get(name, '−')}({self.write(only, like)})"
            case Operation(name, (left, right)):
                own = _BINDING.get(name, 0)
                text = f"{self.write(left, like, own)} {SIGNS[name]} {self.write(right, like, own + bool(own))}"
                return f"({text})" if own < binding else text
        assert isinstance(expression, float)
        return number(expression, DIGITS)

    def _terms(self, expression: Terms, like: Callable[[float], str], binding: int) -> str:
        how, terms = expression
        most = len(terms) if how == "stages" or self._most is None else self._most
        parts = [self._term(term, like, 0 if terms[1:] else binding) for term in terms[:most]]
        if rest := terms[most:]:
            parts.append(self._rest(how, rest, like))
        if how in ("highest", "lowest"):
            return f"{how} of ({'; '.join(parts)})"
        text = " + ".join(parts) or "0"
        return f"({text})" if binding and parts[1:] else text

    def _term(self, term: Term, like: Callable[[float], str], binding: int) -> str:
        text = self.write(term.expression, like, binding)
        return f"{text} [{term.label}]" if term.label else text

    @staticmethod
    def _rest(how: str, rest: Sequence[Term], like: Callable[[float], str]) -> str:
        if how == "sum":
            return f"{like(math.fsum(term.value for term in rest))} [{len(rest):,} more]"
        return f"{like(rest[0].value)} [{how} of {len(rest):,} more]"
