"""What the checks for misaligned rows share: how values are compared, and how a cell is put back."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ...inventory.records import Scalar
from .tables import Entry, Values

Signature = frozenset[tuple[str, Hashable]]


class Move(NamedTuple):
    entry: Entry
    key: str
    belongs: Scalar | None  # in that cell


def comparable(value: object) -> Hashable:
    return (f"{value:.13g}",) if isinstance(value, float) else value


def same_values(found: Iterable[object], issued: Iterable[object]) -> bool:
    """In any order."""
    return Counter(map(comparable, found)) == Counter(map(comparable, issued))


def signature(values: Values) -> Signature:
    """What a row holds besides its name."""
    return frozenset((key, comparable(value)) for key, value in values.items() if key != "name")


def differing(one: Values, other: Values) -> set[str]:
    return {key for key, _ in signature(one) ^ signature(other)}
