"""A formula once its branches are chosen and its columns are spelled out, and how a person would write it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from ...calculation.dependencies import ValueKey
from ...formats.formula import Call
from ...formats.numbers import number
from ...model.ledgers.constants import UNIT_FACTORS


class Operation(NamedTuple):
    """An operator or comparison as a spreadsheet writes it, SQRT, ROUNDUP or ROUNDDOWN, or CRITBINOM."""

    name: str
    args: tuple["Expression", ...]


class Term(NamedTuple):
    label: str  # a row's name, or what the value is
    expression: "Expression"
    value: float


class Terms(NamedTuple):
    """A sum, or a choice of which the first term is the winner. Rows come largest first, and stages in their order."""

    how: Literal["sum", "stages", "highest", "lowest"]
    terms: tuple[Term, ...]


class Tally(NamedTuple):
    """A number that has no cell of its own: a count of rows, or a part of a text such as 8+2."""

    value: float
    of: tuple[ValueKey, ...] = ()


Expression = float | ValueKey | Operation | Terms | Tally


def keys_in(expression: Expression | None, *, winners_only: bool = False) -> Iterator[ValueKey]:
    match expression:
        case ValueKey():
            yield expression
        case Tally(_, keys):
            yield from keys
        case Operation(_, args):
            for arg in args:
                yield from keys_in(arg, winners_only=winners_only)
        case Terms(how, terms):
            # Where a floor such as 0 wins, it is the loser that tells why.
            won = winners_only and how in ("highest", "lowest") and not isinstance(terms[0].expression, float)
            for term in terms[:1] if won else terms:
                yield from keys_in(term.expression, winners_only=winners_only)


DIGITS = 6  # enough for a reader to redo a subtraction

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷", "^": "^", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_FUNCTIONS = {"SQRT": "√", "ROUNDUP": "round up ", "ROUNDDOWN": "round down "}
_CONVERSIONS = {
    Operation(*factor) if isinstance(factor, Call) else factor: constant.words  # type: ignore[arg-type]
    for factor, constant in UNIT_FACTORS.items()
}


class Arithmetic:
    """Writes expressions as text. `shown` gives a value's text. A sum or a choice lists at most `most` rows."""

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
            case Operation("CRITBINOM", args):
                parts = (self.write(each, like) for each in args)
                return "binomial quantile of ({} [trials]; {} [chance]; {} [confidence])".format(*parts)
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
