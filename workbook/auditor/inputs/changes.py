"""What reviewers changed among the inputs, where, and how each change could be taken back."""

from collections.abc import Iterator
from datetime import date

from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...inventory.changes import Change, input_changes
from ...inventory.records import Row, Scalar, row_name
from ...model.declare import PAIRS
from ...sheets.contents import typed_value
from ...sheets.file_format import MARKED, mark_key
from ..compare.findings import Fault, Finding, Position, around
from ..result import InputChange
from .issued import listed_jobs
from .reading import Inputs
from .tables import InputTable

_Cells = dict[Position, Value | Written]


def for_engine(value: Scalar | None) -> Value:
    return str(value) if isinstance(value, date | tuple) else value


class Changes:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._entries = {(entry.table.section, entry.name): entry for entry in inputs.entries()}
        unchanged = inputs.inventory == inputs.baseline
        changes = [] if unchanged else input_changes(inputs.baseline, inputs.inventory)
        self.listed = [self._locate(change) for change in changes]

    def _locate(self, change: Change) -> InputChange:
        section, name, key = change.address
        table = self._inputs.tables[section]
        if change.kind == "removed":
            return InputChange(change, None, self._put_back(table, self._inputs.issued.rows[section][name]))
        entry = self._entries[section, name]
        if change.kind == "provenance":
            return InputChange(change, self._inputs.provenance.area(change.address, entry.issued_name), Fault())
        undo: _Cells = {}
        area = entry.area(key)
        if change.kind == "added":
            undo = self._cells(table, entry.line, dict.fromkeys(entry.values)) | self._marks(section, entry.slot, ())
        elif change.kind == "value":
            undo = self._cells(table, entry.line, {key: typed_value(entry.issued, key)})
            if key == "jobs" and entry.marks:
                marks = self._marks(section, entry.marks, listed_jobs(entry.issued))
                undo, area = undo | marks, around(list(marks)) if marks else area
        return InputChange(change, area, Fault(undo))

    @staticmethod
    def _cells(table: InputTable, line: int, values: dict[str, Scalar | None]) -> _Cells:
        return {position: for_engine(value) for key, value in values.items() if (position := table.position(line, key))}

    def _marks(self, owners: str, slot: int, issued_jobs: tuple[str, ...]) -> _Cells:
        """The marks that must change for an overlap or scenario to hold these jobs. Added jobs keep theirs."""
        cells: _Cells = {}
        key, wanted = mark_key(owners, slot), set(issued_jobs)
        for job in self._inputs.tables["jobs"].entries if owners in PAIRS.values() else ():
            marked = job.issued_name in wanted
            if (job.issued or not wanted) and marked != (key in job.values) and (position := job.position(key)):
                cells[position] = MARKED if marked else None
        return cells

    def _put_back(self, table: InputTable, issued: Row) -> Fault | None:
        if not table.free:
            return None
        slot, line = min(table.free.items())
        values: dict[str, Scalar | None] = {key: typed_value(issued, key) for key in issued}
        for owners in PAIRS.values() if table.section == "jobs" else ():
            listing = (
                owner for owner in self._inputs.tables[owners].entries if row_name(issued) in listed_jobs(owner.issued)
            )
            values |= {mark_key(owners, owner.marks): MARKED for owner in listing}
        return Fault(self._cells(table, line, values) | self._marks(table.section, slot, listed_jobs(issued)))

    def stale_provenance(self) -> Iterator[Finding]:
        """Changed values that still claim to be what was measured or quoted on the same day."""
        for listed in self.listed:
            kind, address, before, after = listed.change
            if kind != "value" or before is None or after is None or not address.field.traced:
                continue
            entry = self._entries[address.section, address.row]
            if address.name not in entry.issued:
                continue
            now, then = self._inputs.provenance.of(address, entry.issued_name), entry.issued[address.name].provenance
            if now.status in ("measured", "quoted") and (now.status, now.collected) == (then.status, then.collected):
                whose = f" of {address.row}" if address.row else ""
                when = f" on {now.collected}" if now.collected else ""
                message = f"{address.field.label}{whose} has changed, but is still said to be {now.status}{when}"
                yield Finding("stale-provenance", listed.area, message, address.name, address.row)
