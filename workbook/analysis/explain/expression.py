"""A formula once its branches are chosen and its columns are spelled out."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...calculation.dependencies import ValueKey


class Operation(NamedTuple):
    """An operator or comparison as a spreadsheet writes it, or SQRT, ROUNDUP or ROUNDDOWN of one argument."""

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
