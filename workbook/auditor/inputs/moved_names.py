"""Names that were sorted alone in a table that was edited too. A row is known by most of its values."""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple

from .moves import Move, Signature, differing, signature
from .tables import Entry, Table, Values

_MOST_PAIRS = 40_000  # of edited rows and names; beyond that, only whole rows are matched


class Renaming(NamedTuple):
    moves: list[Move]
    edits: int  # cells that still differ from the issued rows
    certain: bool


def names_by_likeness(table: Table, issued: Mapping[str, Values]) -> Renaming | None:
    rows = [entry for entry in table.entries if entry.values != entry.built]
    names = [entry.issued_name or entry.name for entry in rows]
    if len(set(names)) < len(names) or _in_issued_order(table, issued):
        return None
    owners = _owners(rows, {name: issued[name] for name in names if name in issued})
    # A row with a new name proves nothing: it may be a copy of the row that it resembles.
    strays = [entry for entry, name in owners.items() if entry.built and name != entry.issued_name]
    if len(strays) < 2 or len(set().union(*(differing(entry.built, issued[owners[entry]]) for entry in strays))) < 2:
        return None
    taken = set(owners.values())
    rows_left, names_left = [row for row in rows if row not in owners], [name for name in names if name not in taken]
    owners |= zip(rows_left, names_left, strict=True)
    moves = [Move(row, "name", owners[row] or None) for row in rows if owners[row] != (row.issued_name or row.name)]
    edits = {row: differing(row.values, issued[name]) for row, name in owners.items() if name in issued}
    # What looks like an edit may be a cell that was sorted along with the name.
    came_along = any(row.built and edits.get(row, set()) - differing(row.values, row.built) for row, _, _ in moves)
    return Renaming(moves, sum(map(len, edits.values())), len(rows_left) < 2 and not came_along)


def _in_issued_order(table: Table, issued: Mapping[str, Values]) -> bool:
    """Whether the issued names come first, and as they were built."""
    found = [entry.issued_name for entry in table.entries]
    present = set(found)
    kept = [name for name in issued if name in present]
    return found[: len(kept)] == kept


def _owners(rows: list[Entry], issued: Mapping[str, Values]) -> dict[Entry, str]:
    """The issued name of each row that is whole, or that shares half its values with one row above all others."""
    whole: dict[Signature, deque[str]] = defaultdict(deque)
    for name, values in issued.items():
        whole[signature(values)].append(name)
    owners = {row: names.popleft() for row in rows if (names := whole.get(signature(row.values)))}
    edited = {row: signature(row.values) for row in rows if row not in owners}
    free = {name: held for held, names in whole.items() for name in names}
    if not free or len(edited) * len(free) > _MOST_PAIRS:
        return owners
    likeness = {(row, name): _likeness(edited[row], free[name]) for row in edited for name in free}
    for row in edited:
        name = max(free, key=lambda name: likeness[row, name])
        rivals = [likeness[row, other] for other in free if other != name]
        rivals += [likeness[other, name] for other in edited if other is not row]
        if likeness[row, name] >= 0.5 and likeness[row, name] > max(rivals, default=0):
            owners[row] = name
    return owners


def _likeness(one: Signature, other: Signature) -> float:
    return len(one & other) / max(1, len({key for key, _ in one | other}))
