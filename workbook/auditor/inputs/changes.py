"""What reviewers changed among the inputs, where, and how each change could be taken back."""

from collections.abc import Iterator
from datetime import date

from ...excel.contents import typed_value
from ...excel.engine import Value
from ...inventory.records import Row, Scalar, row_name
from ...model.declare import PAIRS
from ...results.changes import Change, input_changes
from ..findings import Fault, Finding, InputChange, Position, Written, around
from . import Inputs, listed_jobs
from .entries import Entry, Table

_Cells = dict[Position, Value | Written]


def for_engine(value: Scalar | None) -> Value:
    return str(value) if isinstance(value, date | tuple) else value


class Changes:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._entries = {(entry.table.section, entry.name): entry for entry in inputs.entries()}
        self.listed = [self._locate(change) for change in input_changes(inputs.baseline, inputs.inventory)]

    def _locate(self, change: Change) -> InputChange:
        section, name, key = change.address
        table = self._inputs.tables[section]
        if change.kind == "removed":
            issued = self._inputs.baseline.tables[section][self._inputs.baseline.names(section).index(name)]
            return InputChange(change, None, self._put_back(table, issued))
        entry = self._entries[section, name]
        if change.kind == "provenance":
            return InputChange(
                change, self._inputs.provenance.area(change.address, self._inputs.issued_name(entry)), Fault()
            )
        undo: _Cells = {}
        area = entry.area(key)
        if change.kind == "added":
            undo = self._cells(table, entry.line, dict.fromkeys(entry.values)) | self._marks(section, entry.slot, ())
        elif change.kind == "value":
            undo = self._cells(table, entry.line, {key: typed_value(entry.issued, key)})
            if key == "jobs":
                marks = self._marks(section, entry.slot, listed_jobs(entry.issued))
                undo, area = undo | marks, around(list(marks)) if marks else area
        return InputChange(change, area, Fault(undo))

    @staticmethod
    def _cells(table: Table, line: int, values: dict[str, Scalar | None]) -> _Cells:
        return {position: for_engine(value) for key, value in values.items() if (position := table.position(line, key))}

    def _marks(self, owners: str, slot: int, issued_jobs: tuple[str, ...]) -> _Cells:
        """The marks that must change for an overlap or scenario to hold these jobs. Added jobs keep theirs."""
        cells: _Cells = {}
        key, wanted = f"{owners}:{slot}", set(issued_jobs)
        for job in self._inputs.tables["jobs"].entries if owners in PAIRS.values() else ():
            marked = self._inputs.issued_name(job) in wanted
            if (job.issued or not wanted) and marked != (key in job.values) and (position := job.position(key)):
                cells[position] = "yes" if marked else None
        return cells

    def _put_back(self, table: Table, issued: Row) -> Fault | None:
        if not table.free:
            return None
        slot, line = min(table.free.items())
        values: dict[str, Scalar | None] = {key: typed_value(issued, key) for key in issued}
        for owners in PAIRS.values() if table.section == "jobs" else ():
            listing = (
                owner for owner in self._inputs.tables[owners].entries if row_name(issued) in listed_jobs(owner.issued)
            )
            values |= {f"{owners}:{owner.slot}": "yes" for owner in listing}
        return Fault(self._cells(table, line, values) | self._marks(table.section, slot, listed_jobs(issued)))

    def stale_provenance(self) -> Iterator[Finding]:
        stated = (
            {address: found.provenance for address, found in self._inputs.inventory.values()} if self.listed else {}
        )
        for listed in self.listed:
            address = listed.change.address
            entry: Entry | None = self._entries.get(address[:2])
            if listed.change.kind == "value" and entry and address in stated and address.name in entry.issued:
                now, before = stated[address], entry.issued[address.name].provenance
                if now.status in ("measured", "quoted") and (now.status, now.collected) == (
                    before.status,
                    before.collected,
                ):
                    whose, when = (
                        f" of {address.row}" if address.row else "",
                        f" on {now.collected}" if now.collected else "",
                    )
                    message = f"{address.field.label}{whose} has changed, but is still said to be {now.status}{when}"
                    yield Finding("stale-provenance", listed.area, message, address.name, address.row)
