"""Issued values that stand under other rows, as a sort or a shift of part of a table leaves them.

Each check looks for the issued values in another order, which honest edits next to never give. It puts them
back in the entries, and gives one finding for the table.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...model.names import ROW_NOUNS
from ...sheets.file_format import is_mark, mark_key
from ..ambiguous_inputs import Tangled
from ..compare.findings import Fault, Finding, around
from .issued import Issued, listed_jobs
from .moved_marks import moved_marks
from .moved_names import names_by_likeness
from .moves import Move, Signature, comparable, differing, same_values, signature
from .tables import Entry, Table, Values

_KEYS_SHOWN = 6
_TANGLED = "; other cells have changed too, so the intended figures are a guess until the sort is undone"


def misaligned_rows(table: Table, issued: Mapping[str, Values]) -> Iterator[Finding]:
    """`issued` holds each row's cells as built, by name."""
    if all(entry.values == entry.built for entry in table.entries):
        return
    moves = _moved_names(table, issued) or _moved_columns(table) or moved_marks(table, issued)
    unexplained = _unexplained(table, moves)
    certain = not unexplained
    if unexplained and (renaming := names_by_likeness(table, issued)) and renaming.edits <= unexplained:
        moves, certain = renaming.moves, renaming.certain and not _moved_again(table, renaming.moves, issued)
    if moves:
        rows, noun = len({move.entry for move in moves}), ROW_NOUNS[table.section]
        message = f"{rows:,} rows of the {noun} table hold values that were issued for other rows"
        yield _put_back(moves, message) if certain else _put_back(moves, message + _TANGLED, Tangled)


def _unexplained(table: Table, moves: list[Move]) -> int:
    """How many changed cells these moves would leave. An added row counts only if marks were left beside it."""
    explained = {(entry, key) for entry, key, _ in moves}
    of_marks = any(is_mark(key) for _, key, _ in moves)
    return sum(
        (entry, key) not in explained
        for entry in table.entries
        if (entry, "name") not in explained
        for key in differing(entry.values, entry.built)
        if entry.built or not entry.name or (of_marks and is_mark(key))
    )


def _moved_again(table: Table, moves: list[Move], issued: Mapping[str, Values]) -> bool:
    """Whether, with the names put back, what remains is another sort and not edits."""
    built = {entry: issued.get(str(name), {}) for entry, _, name in moves}
    entries = [
        replace(entry, built=built[entry]) if entry in built else entry
        for entry in table.entries
        if built.get(entry, entry.built)
    ]
    trial = replace(table, entries=entries)
    return bool(_moved_columns(trial) or moved_marks(trial, issued))


def misaligned_marker(table: Table) -> Iterator[Finding]:
    """A sort took in the end marker, which the ledgers now count as a row."""
    if (marker := table.stray_marker) and table.place:
        message = f"The end marker of the {ROW_NOUNS[table.section]} table has been sorted or shifted in among its rows"
        finding = _put_back([Move(marker, "name", None)], message)
        if (first := marker.position("name")) and (last := table.position(table.place.body[-1] + 1, "name")):
            finding.area = around([first, last])
        finding.expected, finding.found = "the marker after the last row", str(marker.raw["name"])
        yield finding


def misaligned_overlaps(overlaps: Table, jobs: Table, issued: Issued) -> Iterator[Finding]:
    """Names that were sorted without their numbers, so that each now owns another's column of marks."""
    names = dict(enumerate(issued.rows["overlaps"], 1))
    moved = [entry for entry in overlaps.entries if entry.issued and names.get(entry.marks) != entry.issued_name]
    if not moved or not same_values((names.get(entry.marks) for entry in moved), (entry.name for entry in moved)):
        return
    keys = [mark_key("overlaps", entry.marks) for entry in moved]
    marks_stayed = all((key in job.values) == (key in job.built) for job in jobs.entries if job.issued for key in keys)
    if marks_stayed and len({frozenset(listed_jobs(entry.issued)) for entry in moved}) > 1:
        moves = [Move(entry, "name", names[entry.marks]) for entry in moved]
        yield _put_back(
            moves, f"{len(moves)} overlaps stand beside each other's numbers, and so have each other's jobs"
        )


def misaligned_singles(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Single inputs whose values were sorted without their labels. Two that swap are taken as meant."""
    moves = [
        Move(entry, key, entry.built.get(key))
        for entry in entries
        for key in entry.table.singles
        if entry.values.get(key) != entry.built.get(key)
    ]
    found = [number for move in moves if type(number := move.entry.raw.get(move.key)) is float]
    if len(found) > 2 and same_values(found, (move.belongs for move in moves if type(move.belongs) is float)):
        yield _put_back(moves, "Single inputs stand beside each other's labels")


def _moved_names(table: Table, issued: Mapping[str, Values]) -> list[Move]:
    """Rows that are whole, but carry another issued row's name or have lost their own."""
    settled = {entry.name for entry in table.entries if entry.built and entry.values == entry.built}
    owners: dict[Signature, deque[str]] = defaultdict(deque)
    for name, values in issued.items():
        if name not in settled:
            owners[signature(values)].append(name)
    moves = []
    for entry in table.entries:
        if entry.values == entry.built or (entry.name and not entry.built):
            continue
        if names := owners[signature(entry.values)]:
            moves.append(Move(entry, "name", names.popleft()))
        elif not signature(entry.values):  # a name that has been pushed into a spare row
            moves.append(Move(entry, "name", None))
    return moves if len(moves) > 1 and _only_names_moved(table, moves) else []


def _only_names_moved(table: Table, moves: list[Move]) -> bool:
    restored, moved = {move.belongs for move in moves}, {move.entry for move in moves}
    displaced = [entry for entry in moved if entry.name]
    none_lost = all(entry.name in restored for entry in displaced)
    none_doubled = not any(entry.name in restored for entry in table.entries if entry not in moved)
    # Rows that differ in one value only may as well have swapped that value.
    keys = {key for entry in displaced for key in differing(entry.values, entry.built)}
    return none_lost and none_doubled and len(keys) > 1


def _moved_columns(table: Table) -> list[Move]:
    """Columns that hold their issued values, in another order or shifted up by one."""
    entries = [entry for entry in table.entries if entry.built or not entry.name]
    edited = [entry for entry in entries if entry.values != entry.built]
    moves = []
    for key in table.columns:
        changed = [entry for entry in edited if entry.values.get(key) != entry.built.get(key)]
        arrived = [entry.values[key] for entry in changed if key in entry.values]
        left = [entry.built[key] for entry in changed if key in entry.built]
        if key != "name" and arrived and (same_values(arrived, left) or _shifted_up(entries, changed, key)):
            moves += [Move(entry, key, entry.built.get(key)) for entry in changed]
    # One value typed in another job's row and cleared in its own is an ordinary edit, and so is moving marks.
    arrivals = [entry for entry, key, _ in moves if key in entry.values and not is_mark(key)]
    return moves if len(arrivals) > 1 or any(not entry.name for entry in arrivals) else []


def _shifted_up(entries: list[Entry], changed: list[Entry], key: str) -> bool:
    """A cell was deleted, and those below it moved up."""
    below = entries[entries.index(changed[0]) :]
    found = [comparable(entry.values.get(key)) for entry in below]
    issued = [comparable(entry.built.get(key)) for entry in below]
    return len(changed) > 2 and found == [*issued[1:], None]


def _put_back(moves: list[Move], message: str, kind: type[Finding] = Finding) -> Finding:
    cells = {position: entry.raw.get(key) for entry, key, _ in moves if (position := entry.position(key))}
    keys = list(dict.fromkeys(move.key for move in moves))
    for entry, key, belongs in moves:
        entry.mend(key, belongs)
    columns = dict.fromkeys("the marks" if is_mark(key) else key for key in keys)
    return kind(
        "rows-misaligned",
        around(list(cells)),
        message,
        "" if keys[1:] else keys[0],
        expected="each value in its own row",
        found=f"other rows' values under {', '.join(list(columns)[:_KEYS_SHOWN])}",
        fault=Fault(cells),
        of_inputs=True,
    )
