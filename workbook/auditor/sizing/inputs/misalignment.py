"""Finds tables of which only a part was sorted or shifted, so that issued values now stand in other rows.

Each check looks for the issued values in another order, which deliberate edits almost never produce. It gives one
finding for the table. If that order explains every change there, it also puts the values back in their entries.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ....inventory.records import Scalar
from ....model.names import ROW_NOUNS
from ....sheets.file_format import is_mark, mark_key
from ...compare.findings import Fault, Finding, around
from .issued import IssuedRows, listed_jobs
from .tables import Entry, InputTable, Values

_KEYS_SHOWN = 6
_MARKS_MOVED_BY_HAND = 4  # cells that change when someone moves two marks
_IN_DOUBT = "other cells of the table have changed too, so the intended figures are in doubt until the sort is undone"

_Signature = frozenset[tuple[str, Hashable]]


class _StrayValue(NamedTuple):
    entry: Entry
    key: str
    belongs: Scalar | None  # the value that belongs in that cell


def misaligned_rows(table: InputTable, issued: Mapping[str, Values]) -> Iterator[Finding]:
    """`issued` holds each row's cells as built, by name."""
    if all(entry.values == entry.built for entry in table.entries):
        return
    moves = _moved_names(table, issued) or _moved_columns(table) or _moved_marks(table, issued)
    is_exact = not _has_other_changes(table, moves)
    if not (moves or is_exact):
        moves = [_StrayValue(entry, "name", None) for entry in _under_another_name(table, issued)]
    if not moves:
        return
    rows, noun = len({move.entry for move in moves}), ROW_NOUNS[table.section]
    message = f"{rows:,} rows of the {noun} table hold values that were issued for other rows"
    if is_exact:
        yield _put_back(moves, message)
    else:
        yield replace(_finding(moves, message), ambiguous=True, unverified=_IN_DOUBT)


def _has_other_changes(table: InputTable, moves: list[_StrayValue]) -> bool:
    """Whether these moves leave a changed cell unexplained. An added row counts only if marks were left beside it."""
    explained = {(entry, key) for entry, key, _ in moves}
    of_marks = any(is_mark(key) for _, key, _ in moves)
    return any(
        (entry, key) not in explained
        for entry in table.entries
        if (entry, "name") not in explained
        for key in _differing(entry.values, entry.built)
        if entry.built or not entry.name or (of_marks and is_mark(key))
    )


def misaligned_marker(table: InputTable) -> Iterator[Finding]:
    """A sort took in the end marker, which the ledgers now count as a row."""
    if (marker := table.stray_marker) and table.place:
        message = f"The end marker of the {ROW_NOUNS[table.section]} table has been sorted or shifted in among its rows"
        finding = _put_back([_StrayValue(marker, "name", None)], message)
        if (first := marker.position("name")) and (last := table.position(table.place.body[-1] + 1, "name")):
            finding.area = around([first, last])
        finding.expected, finding.found = "the marker after the last row", str(marker.raw["name"])
        yield finding


def misaligned_overlaps(overlaps: InputTable, jobs: InputTable, issued: IssuedRows) -> Iterator[Finding]:
    """Names that were sorted without their numbers, so that each now owns another's column of marks."""
    names = dict(enumerate(issued.rows["overlaps"], 1))
    moved = [entry for entry in overlaps.entries if entry.issued and names.get(entry.marks) != entry.issued_name]
    if not moved or not _same_values((names.get(entry.marks) for entry in moved), (entry.name for entry in moved)):
        return
    keys = [mark_key("overlaps", entry.marks) for entry in moved]
    marks_stayed = all((key in job.values) == (key in job.built) for job in jobs.entries if job.issued for key in keys)
    if marks_stayed and len({frozenset(listed_jobs(entry.issued)) for entry in moved}) > 1:
        moves = [_StrayValue(entry, "name", names[entry.marks]) for entry in moved]
        yield _put_back(
            moves, f"{len(moves)} overlaps stand beside each other's numbers, and so have each other's jobs"
        )


def misaligned_singles(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Single inputs whose values were sorted without their labels. Two that swap are taken as meant."""
    moves = [
        _StrayValue(entry, key, entry.built.get(key))
        for entry in entries
        for key in entry.table.singles
        if entry.values.get(key) != entry.built.get(key)
    ]
    found = [number for move in moves if type(number := move.entry.raw.get(move.key)) is float]
    if len(found) > 2 and _same_values(found, (move.belongs for move in moves if type(move.belongs) is float)):
        yield _put_back(moves, "Single inputs stand beside each other's labels")


def _moved_names(table: InputTable, issued: Mapping[str, Values]) -> list[_StrayValue]:
    """Rows that are whole, but carry another issued row's name or have lost their own."""
    settled = {entry.name for entry in table.entries if entry.built and entry.values == entry.built}
    owners: dict[_Signature, deque[str]] = defaultdict(deque)
    for name, values in issued.items():
        if name not in settled:
            owners[signature(values)].append(name)
    moves = []
    for entry in table.entries:
        if entry.values == entry.built or (entry.name and not entry.built):
            continue
        if names := owners[signature(entry.values)]:
            moves.append(_StrayValue(entry, "name", names.popleft()))
        elif not signature(entry.values):  # a name that has been pushed into a spare row
            moves.append(_StrayValue(entry, "name", None))
    return moves if len(moves) > 1 and _only_names_moved(table, moves) else []


def _only_names_moved(table: InputTable, moves: list[_StrayValue]) -> bool:
    restored, moved = {move.belongs for move in moves}, {move.entry for move in moves}
    displaced = [entry for entry in moved if entry.name]
    none_lost = all(entry.name in restored for entry in displaced)
    none_doubled = not any(entry.name in restored for entry in table.entries if entry not in moved)
    # Rows that differ in one value only may as well have swapped that value.
    keys = {key for entry in displaced for key in _differing(entry.values, entry.built)}
    return none_lost and none_doubled and len(keys) > 1


def _under_another_name(table: InputTable, issued: Mapping[str, Values]) -> list[Entry]:
    """Where the names are out of order: the rows that are more like another issued row than like their own."""
    if _in_issued_order(table, issued):
        return []
    rows = [entry for entry in table.entries if entry.built and entry.values != entry.built]
    others = {signature(entry.built) for entry in rows}
    strays = []
    for entry in rows:
        held = signature(entry.values)
        if any(len(held ^ other) < len(held ^ signature(entry.built)) for other in others):
            strays.append(entry)
    keys = {key for entry in strays for key in _differing(entry.values, entry.built)}
    return strays if len(strays) > 1 and len(keys) > 1 else []


def _in_issued_order(table: InputTable, issued: Mapping[str, Values]) -> bool:
    """Whether the issued names come first, and as they were built."""
    found = [entry.issued_name for entry in table.entries]
    present = set(found)
    kept = [name for name in issued if name in present]
    return found[: len(kept)] == kept


def _moved_columns(table: InputTable) -> list[_StrayValue]:
    """Columns that hold their issued values, in another order or shifted up by one."""
    entries = [entry for entry in table.entries if entry.built or not entry.name]
    edited = [entry for entry in entries if entry.values != entry.built]
    moves = []
    for key in table.columns:
        changed = [entry for entry in edited if entry.values.get(key) != entry.built.get(key)]
        arrived = [entry.values[key] for entry in changed if key in entry.values]
        left = [entry.built[key] for entry in changed if key in entry.built]
        if key != "name" and arrived and (_same_values(arrived, left) or _shifted_up(entries, changed, key)):
            moves += [_StrayValue(entry, key, entry.built.get(key)) for entry in changed]
    # One value typed in another job's row and cleared in its own is an ordinary edit, and so is moving marks.
    arrivals = [entry for entry, key, _ in moves if key in entry.values and not is_mark(key)]
    return moves if len(arrivals) > 1 or any(not entry.name for entry in arrivals) else []


def _shifted_up(entries: list[Entry], changed: list[Entry], key: str) -> bool:
    """A cell was deleted, and those below it moved up."""
    below = entries[entries.index(changed[0]) :]
    found = [_comparable(entry.values.get(key)) for entry in below]
    issued = [_comparable(entry.built.get(key)) for entry in below]
    return len(changed) > 2 and found == [*issued[1:], None]


def _moved_marks(table: InputTable, issued: Mapping[str, Values]) -> list[_StrayValue]:
    """Marks that a sort left behind, or that were shifted as a block. Marks look alike, so only a pattern tells."""
    keys = [key for key in table.columns if is_mark(key)]
    entries = [entry for entry in table.entries if entry.built or not entry.name]
    moves = [
        _StrayValue(entry, key, entry.built.get(key))
        for key in keys
        for entry in entries
        if entry.values.get(key) != entry.built.get(key)
    ]
    if not moves:
        return []
    # A sort that stops short leaves out every column from some point on. A few marks prove it only if it left all.
    left_out = keys[keys.index(moves[0].key) :] if len(moves) > _MARKS_MOVED_BY_HAND else keys
    return moves if _marks_stayed(table, issued, left_out) or _moved_alike(entries, moves) else []


def _marks(values: Values, keys: list[str]) -> tuple[str, ...]:
    return tuple(str(values.get(key, "")) for key in keys)


def _marks_stayed(table: InputTable, issued: Mapping[str, Values], keys: list[str]) -> bool:
    """The rows are in another order, and the marks stand where they were built."""
    numbers = {name: number for number, name in enumerate(issued)}
    order = [numbers[entry.issued_name] for entry in table.entries if entry.built]
    pairs = zip(table.entries, issued.values(), strict=False)
    return order != sorted(order) and all(_marks(entry.values, keys) == _marks(built, keys) for entry, built in pairs)


def _moved_alike(entries: list[Entry], moves: list[_StrayValue]) -> bool:
    """Two or more columns hold their issued rows of marks, in another order or shifted up by one."""
    keys, rows = list({move.key for move in moves}), {move.entry for move in moves}
    if len(keys) < 2 or len(rows) < 3 or len(moves) <= _MARKS_MOVED_BY_HAND:
        return False
    below = entries[next(number for number, entry in enumerate(entries) if entry in rows) :]
    found, built = [_marks(entry.values, keys) for entry in below], [_marks(entry.built, keys) for entry in below]
    return _same_values(found, built) or (any(map(any, found)) and found == [*built[1:], _marks({}, keys)])


def _finding(moves: list[_StrayValue], message: str) -> Finding:
    keys = list(dict.fromkeys(move.key for move in moves))
    columns = dict.fromkeys("the marks" if is_mark(key) else key for key in keys)
    return Finding(
        "rows-misaligned",
        around([position for entry, key, _ in moves if (position := entry.position(key))]),
        message,
        "" if keys[1:] else keys[0],
        expected="each value in its own row",
        found=f"other rows' values under {', '.join(list(columns)[:_KEYS_SHOWN])}",
        of_inputs=True,
    )


def _put_back(moves: list[_StrayValue], message: str) -> Finding:
    cells = {position: entry.raw.get(key) for entry, key, _ in moves if (position := entry.position(key))}
    for entry, key, belongs in moves:
        entry.mend(key, belongs)
    return replace(_finding(moves, message), fault=Fault(cells))


def _comparable(value: object) -> Hashable:
    return (f"{value:.13g}",) if isinstance(value, float) else value


def _same_values(found: Iterable[object], issued: Iterable[object]) -> bool:
    """In any order."""
    return Counter(map(_comparable, found)) == Counter(map(_comparable, issued))


def signature(values: Values) -> _Signature:
    """What a row holds besides its name."""
    return frozenset((key, _comparable(value)) for key, value in values.items() if key != "name")


def _differing(one: Values, other: Values) -> set[str]:
    return {key for key, _ in signature(one) ^ signature(other)}
