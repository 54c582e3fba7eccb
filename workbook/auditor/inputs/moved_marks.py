"""Marks that a sort left behind, or that were shifted as a block. One mark is like another, so it takes a pattern."""

from collections.abc import Mapping

from ...sheets.file_format import is_mark
from .moves import Move, same_values
from .tables import Entry, Table, Values

_BY_HAND = 4  # cells that change when two marks are moved


def moved_marks(table: Table, issued: Mapping[str, Values]) -> list[Move]:
    keys = [key for key in table.columns if is_mark(key)]
    entries = [entry for entry in table.entries if entry.built or not entry.name]
    moves = [
        Move(entry, key, entry.built.get(key))
        for key in keys
        for entry in entries
        if (key in entry.values) != (key in entry.built)
    ]
    if not moves:
        return []
    # A sort that stops short leaves out every column from some point on. A few marks prove it only if it left all.
    left_out = keys[keys.index(moves[0].key) :] if len(moves) > _BY_HAND else keys
    return moves if _left_behind(table, issued, left_out) or _moved_alike(entries, moves) else []


def _marks(values: Values, keys: list[str]) -> tuple[bool, ...]:
    return tuple(key in values for key in keys)


def _left_behind(table: Table, issued: Mapping[str, Values], keys: list[str]) -> bool:
    """The rows are in another order, and the marks stand where they were built."""
    numbers = {name: number for number, name in enumerate(issued)}
    order = [numbers[entry.issued_name] for entry in table.entries if entry.built]
    pairs = zip(table.entries, issued.values(), strict=False)
    return order != sorted(order) and all(_marks(entry.values, keys) == _marks(built, keys) for entry, built in pairs)


def _moved_alike(entries: list[Entry], moves: list[Move]) -> bool:
    """Two or more columns hold their issued rows of marks, in another order or shifted up by one."""
    keys, rows = list({move.key for move in moves}), {move.entry for move in moves}
    if len(keys) < 2 or len(rows) < 3 or len(moves) <= _BY_HAND:
        return False
    below = entries[next(number for number, entry in enumerate(entries) if entry in rows) :]
    found, built = [_marks(entry.values, keys) for entry in below], [_marks(entry.built, keys) for entry in below]
    return same_values(found, built) or (any(map(any, found)) and found == [*built[1:], _marks({}, keys)])
