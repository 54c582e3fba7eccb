"""The model's formulas as Python functions. Only the model's own declarations are compiled, never a user's text."""

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Context, Decimal
from functools import cache
from typing import Any, Literal, NamedTuple

from ..formats.formula import Call, Node, Ref
from ..inventory.limits import MOST_INDEPENDENT
from ..model.declare import PAIRS, is_column, scope_of
from ..model.functions import pair_of

_OPERATORS = {
    "=": "==",
    "<>": "!=",
    "AND": "and",
    "OR": "or",
    **{sign: sign for sign in ["+", "-", "*", "/", "<", "<=", ">", ">="]},
}
_DIGITS = Context(prec=400)  # enough for the largest float


class Operand(NamedTuple):
    """What a compiled formula takes: a quantity's value, what is typed for an input, or the marks of a table."""

    how: Literal["value", "typed", "marks", "previous", "each", "all"]
    id: str


class Compiled(NamedTuple):
    operands: tuple[Operand, ...]
    function: Callable[..., Any]  # gives one row's value from that row's operands


@cache
def compiled(node: Node, scope: str) -> Compiled:
    source = _PythonWriter(scope)
    body = source.of(node)
    return Compiled(tuple(source.operands), eval(f"lambda {', '.join(source.operands.values())}: {body}", _FUNCTIONS))


class _PythonWriter:
    def __init__(self, scope: str) -> None:
        self._scope = scope
        self.operands: dict[Operand, str] = {}  # with the name of its argument
        self._looped: list[str] | None = None  # the arguments that the enclosing loop runs over
        self._pair = ""  # within EACH

    def of(self, node: Node) -> str:
        if isinstance(node, Ref):
            if self._pair and scope_of(node.name) == self._pair:
                return self._argument(Operand("each", node.name), is_list=True)
            return self._argument(Operand("value", node.name), is_list=is_column(scope_of(node.name), self._scope))
        if not isinstance(node, Call):
            return repr(node)
        name, args = node
        subject = args[0].name if args and isinstance(args[0], Ref) else ""
        match name:
            case "IF":
                return f"({self.of(args[1])} if {self.of(args[0])} else {self.of(args[2])})"
            case "ALIGNED":
                return self.of(args[0])
            case "GIVEN":
                return f"({self._argument(Operand('typed', subject))} is not None)"
            case "TYPED":
                return self._argument(Operand("typed", subject))
            case "PREVIOUS":
                return self._argument(Operand("previous", subject))
            case "ALL":
                return self._argument(Operand("all", subject), is_list=True)
            case "MARK" | "MARKS":
                return self._argument(Operand("marks", PAIRS.get(self._scope, self._scope)))
            case "EACH":
                self._pair = pair_of(node)
                return f"*{self._loop(args[0])}"
            case "SUMPRODUCT" if len(args) == 1:
                return f"sum({self._loop(args[0])}, 0.0)"
            case "INT":
                return f"({self.of(args[0])} // 1)"
        parts = [self.of(arg) for arg in args]
        if name in _OPERATORS:
            return f"(-{parts[0]})" if name == "-" and not args[1:] else f"({f' {_OPERATORS[name]} '.join(parts)})"
        return f"{({'&': 'JOIN', '^': 'POWER'}).get(name, name)}({', '.join(parts)})"

    def _argument(self, operand: Operand, *, is_list: bool = False) -> str:
        name = self.operands.setdefault(operand, f"a{len(self.operands)}")
        if not is_list or self._looped is None:
            return name
        self._looped.append(name)
        return f"{name}_item"

    def _loop(self, node: Node) -> str:
        self._looped = []
        body, lists = self.of(node), list(dict.fromkeys(self._looped))
        self._looped, self._pair = None, ""
        return f"[{body} for {''.join(f'{name}_item, ' for name in lists)} in zip({', '.join(lists)})]"


def _cells(args: Sequence[Any]) -> Iterator[Any]:
    for arg in args:
        yield from arg if type(arg) is list else (arg,)


def _numbers(args: Sequence[Any]) -> list[float]:
    """A spreadsheet passes over the text in a column, and passes an error on."""
    cells = list(_cells(args))
    numbers = [cell for cell in cells if type(cell) is float]
    if len(numbers) < len(cells) and any(isinstance(cell, tuple) for cell in cells):
        raise ArithmeticError
    return numbers


def _sum_product(*columns: list[Any]) -> float:
    _numbers(columns)
    product = columns[0]
    for column in columns[1:]:
        product = [a * b if type(a) is float is type(b) else 0.0 for a, b in zip(product, column, strict=True)]
    return sum(product, 0.0)


def _matches(column: list[Any], wanted: float | str) -> list[bool]:
    if wanted == ">0":
        return [type(cell) is float and cell > 0 for cell in column]
    if isinstance(wanted, str) and wanted.endswith("*"):
        return [type(cell) is str and cell.startswith(wanted[:-1]) for cell in column]
    return [cell == wanted for cell in column]


def _count_matches(*args: Any) -> float:
    return float(sum(map(all, zip(*map(_matches, args[::2], args[1::2]), strict=True))))


def _rounding(mode: str) -> Callable[[float, float], float]:
    """Spreadsheets round the 15 digits that they show, so 0.3 rounds up to 0.3."""
    return lambda value, places: float(Decimal(f"{value:.15g}").quantize(Decimal(f"1e{-places:.0f}"), mode, _DIGITS))


def _round(value: float, places: float) -> float:
    """A half goes away from 0, as in a spreadsheet. Python's own `round` is quicker, but differs near a half."""
    shifted = value * 10.0**places
    far_from_a_half = abs(shifted) < 1e12 and abs(shifted % 1 - 0.5) > 0.01
    return round(value, int(places)) if far_from_a_half else _rounding(ROUND_HALF_UP)(value, places)


def _binomial_quantile(trials: float, chance: float, confidence: float) -> float:
    """The fewest successes that are not exceeded, with that confidence."""
    if not 0 < confidence < 1 or trials > MOST_INDEPENDENT:
        raise ArithmeticError
    count, total = int(trials), 0.0
    # Further below the mean, the chances add up to less than a float can show.
    first = max(0, int(count * chance - 10 * math.sqrt(count * chance * (1 - chance))))
    for hits in range(first, count):
        ways = math.lgamma(count + 1) - math.lgamma(hits + 1) - math.lgamma(count - hits + 1)
        total += math.exp(ways + hits * math.log(chance) + (count - hits) * math.log1p(-chance))
        if total >= confidence:
            return float(hits)
    return float(count)


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _number(text: str) -> float | None:
    return float(text) if text.strip().isdecimal() else None


_FUNCTIONS: dict[str, Any] = {
    "ISNUMBER": lambda value: type(value) is float,
    "ISTEXT": lambda value: type(value) is str,
    "N": lambda value: value if type(value) is float else 0.0,
    "NOT": lambda value: not value,
    "ROWS": lambda column: float(len(column)),
    "SUM": lambda *args: sum(_numbers(args), 0.0),
    "MAX": lambda *args: max(_numbers(args), default=0.0),
    "MIN": lambda *args: min(_numbers(args), default=0.0),
    "COUNT": lambda *args: float(len(_numbers(args))),
    "COUNTA": lambda *args: float(sum(cell is not None for cell in _cells(args))),
    "SUMPRODUCT": _sum_product,
    "COUNTIF": lambda column, wanted: float(sum(_matches(column, wanted))),
    "COUNTIFS": _count_matches,
    "MATCH": lambda wanted, column, _: _matches(column, wanted).index(True) + 1.0,
    "INDEX": lambda column, row: column[int(row) - 1],
    "CHOOSE": lambda number, *options: options[int(number) - 1],
    "ROUND": _round,
    "ROUNDUP": _rounding(ROUND_UP),
    "ROUNDDOWN": _rounding(ROUND_DOWN),
    "POWER": math.pow,
    "SQRT": math.sqrt,
    "CRITBINOM": _binomial_quantile,
    "JOIN": lambda left, right: _text(left) + _text(right),
    "FIND": lambda part, text: text.index(part) + 1.0 if part in text else None,
    "LEFT": lambda text, count: text[: int(count)],
    "MID": lambda text, start, count: text[int(start) - 1 :][: int(count)],
    "LEN": lambda text: float(len(text)),
    "LOWER": str.lower,
    "UPPER": str.upper,
    "TRIM": str.strip,
    "SUBSTITUTE": str.replace,
    "VALUE": _number,
}
