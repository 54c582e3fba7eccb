"""Finds the issued values under other rows, as a sort or a shift of part of a table leaves them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from ...inventory.records import Scalar
from ..findings import Fault, Finding, around
from .entries import Entry, Table

Values = Mapping[str, Scalar]
_Move = tuple[Entry, str, Scalar | None]  # a cell, and what belongs in it


def misaligned_rows(table: Table, issued: Mapping[str, Values]) -> Iterator[Finding]:
    """Puts the values back in the entries. `issued` holds each row's cells as built, by name."""
    if all(entry.values == issued.get(entry.name) for entry in table.entries):
        return
    moves = _moved_names(table, issued) or _moved_columns(table, issued)
    if moves:
        rows = len({entry.line for entry, _, _ in moves})
        yield _mend(moves, f"{rows} rows of the {table.section} table hold values that were issued for other rows")


def misaligned_singles(tables: Sequence[Table]) -> Iterator[Finding]:
    """The same for single inputs, whose values were sorted without their labels."""
    cells = [
        (entry, key, entry.raw.get(key), stated.value if (stated := entry.issued.get(key)) else None)
        for table in tables
        for entry in table.entries
        for key in table.singles
    ]
    changed = [cell for cell in cells if _same(cell[2]) != _same(cell[3]) and cell[0].values.get(cell[1]) != cell[3]]
    numbers = [
        [found for found in side if type(found) is float] for side in ([c[2] for c in changed], [c[3] for c in changed])
    ]
    if _is_permutation(*numbers) and len(numbers[0]) > 2:
        yield _mend(
            [(entry, key, issued) for entry, key, _, issued in changed],
            "Single inputs stand beside each other's labels",
        )


def _same(value: object) -> Hashable:
    return f"{value:.13g}" if isinstance(value, float) else value if isinstance(value, Hashable) else None


def _is_permutation(found: Sequence[object], issued: Sequence[object]) -> bool:
    return Counter(map(_same, found)) == Counter(map(_same, issued))


def _signature(values: Values) -> frozenset[tuple[str, Hashable]]:
    return frozenset((key, _same(value)) for key, value in values.items() if key != "name")


def _moved_names(table: Table, issued: Mapping[str, Values]) -> list[_Move]:
    """Rows that are whole, but carry another issued row's name, or have lost theirs to one."""
    strays = [
        entry for entry in table.entries if _signature(entry.values) != _signature(issued.get(entry.name, {"": ""}))
    ]
    settled = {entry.name for entry in table.entries} - {entry.name for entry in strays}
    owners: dict[frozenset[tuple[str, Hashable]], list[str]] = {}
    for name, values in issued.items():
        if name not in settled:
            owners.setdefault(_signature(values), []).append(name)
    moves: list[_Move] = []
    for entry in strays:
        if (entry.name in issued or not entry.name) and (names := owners.get(_signature(entry.values))):
            moves.append((entry, "name", names.pop(0)))
        elif entry.name in issued and not _signature(entry.values):
            moves.append((entry, "name", None))
    # Rows that differ in one value only may as well have swapped that value.
    displaced = [entry for entry, _, _ in moves if entry.name]
    differing = {key for entry in displaced for key, _ in _signature(entry.values) ^ _signature(issued[entry.name])}
    restored, moved = {name for _, _, name in moves}, {entry for entry, _, _ in moves}
    doubled = any(entry.name in restored for entry in table.entries if entry not in moved)
    complete = all(entry.name in restored for entry in displaced) and not doubled
    return moves if len(moves) > 1 and len(differing) > 1 and complete else []


def _moved_columns(table: Table, issued: Mapping[str, Values]) -> list[_Move]:
    known = [(entry, issued.get(entry.name, {})) for entry in table.entries if entry.name in issued or not entry.name]
    moves: list[_Move] = []
    marks: list[_Move] = []
    for key in table.columns:
        changed = [(entry, was.get(key)) for entry, was in known if _same(entry.values.get(key)) != _same(was.get(key))]
        arrived = [entry.values[key] for entry, _ in changed if key in entry.values]
        left = [value for _, value in changed if value is not None]
        if key != "name" and arrived and (_is_permutation(arrived, left) or _is_shift(known, key, len(changed))):
            (marks if ":" in key else moves).extend((entry, key, value) for entry, value in changed)
    # One value typed in another row and cleared in its own is an ordinary edit, and so is moving a mark.
    arrivals = [entry for entry, key, _ in moves if key in entry.values]
    return moves + marks if len(arrivals) > 1 or any(not entry.name for entry in arrivals) else []


def _is_shift(known: Sequence[tuple[Entry, Values]], key: str, changed: int) -> bool:
    """A cell was deleted, and those below it moved up."""
    found = [_same(entry.values.get(key)) for entry, _ in known]
    issued = [_same(was.get(key)) for _, was in known]
    first = next(n for n, pair in enumerate(zip(found, issued, strict=True)) if pair[0] != pair[1])
    moved = sum(value is not None and value != was for value, was in zip(found[first:], issued[first:], strict=True))
    return changed > 2 and moved > 1 and found[first:] == [*issued[first + 1 :], None]


def _mend(moves: list[_Move], message: str) -> Finding:
    cells = {position: entry.raw.get(key) for entry, key, _ in moves if (position := entry.position(key))}
    keys = list(dict.fromkeys(key for _, key, _ in moves))
    for entry, key, value in moves:
        entry.mend(key, value)
    return Finding(
        "rows-misaligned",
        around(list(cells)),
        message,
        "" if keys[1:] else keys[0],
        expected="each value in its own row",
        found=f"other rows' values under {', '.join(keys[:6])}",
        fault=Fault(cells),
        of_inputs=True,
    )
