"""Rows that the ledgers do not count as rows of their own."""

from collections.abc import Iterator, Mapping
from itertools import count

from ....model.names import ROW_NOUNS
from ...compare.findings import Fault, Finding, and_more, around
from ...compare.values import spelled
from .misalignment import signature
from .tables import Entry, InputTable, Values


def uncounted_rows(table: InputTable, issued: Mapping[str, Values]) -> Iterator[Finding]:
    """This also gives a name of its own to each entry that lacks one."""
    noun, taken = ROW_NOUNS[table.section], set()
    present = {entry.name.casefold() for entry in table.entries}
    lost = {signature(was): name for name, was in issued.items() if name.casefold() not in present}
    # Of two rows with one name, the one that is as issued keeps it.
    for entry in sorted(table.entries, key=lambda entry: entry.values != issued.get(entry.name)):
        if not entry.name:
            name = lost.pop(signature(entry.values), "") or _unused(f"Unnamed {noun}", present, entry.slot)
            yield _renamed(entry, name, f"A row of {noun} values has no name, so no ledger counts it")
        elif entry.name.casefold() in taken:
            yield _renamed(entry, _unused(entry.name, present, 2), f"Two {noun} rows are called {entry.name}")
        present.add(entry.name.casefold())
        taken.add(entry.name.casefold())
    yield from _out_of_reach(table)


def _out_of_reach(table: InputTable) -> Iterator[Finding]:
    noun = ROW_NOUNS[table.section]
    for beyond, where in ((True, "past the end marker"), (False, "beyond the ledgers' last row")):
        missed = [entry for entry in table.entries if not entry.slot and entry.beyond == beyond]
        if positions := [position for entry in missed if (position := entry.position("name"))]:
            numbered = table.section in ("overlaps", "recovery") and not beyond
            more = and_more(missed)
            yield Finding(
                "row-not-counted",
                around(positions),
                f"The {noun} row {missed[0].name}{more}: {'it has no number of its own' if numbered else where}",
                "name",
                "" if more else missed[0].name,
                "a row that the ledgers reach",
                missed[0].name,
                missing_rows=tuple((table.section, entry.name) for entry in missed),
            )


def _unused(name: str, present: set[str], first: int) -> str:
    return next(new for number in count(first or 1) if (new := f"{name} ({number})").casefold() not in present)


def _renamed(entry: Entry, name: str, message: str) -> Finding:
    raw, position = entry.raw.get("name"), entry.position("name")
    entry.mend("name", name)
    fault = Fault({position: raw} if position else {})
    return Finding(
        "row-not-counted",
        entry.area("name"),
        message,
        "name",
        spelled(raw) or name,
        "a name of its own",
        spelled(raw),
        fault=fault,
        of_inputs=True,
        mended_as=f'the row is called "{name}"',
    )
