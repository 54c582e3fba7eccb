"""Reads the inputs in steps. Each step mends what the next one needs, and reports each mend as a finding."""

from collections.abc import Iterator
from dataclasses import replace

from ....errors import Problem
from ....formats.kinds import Kind
from ....formats.xlsx.book import Written
from ....inventory.changes import renamed_rows
from ....inventory.options import carried_over
from ....inventory.records import Address, Inventory, Scalar
from ....inventory.rules import check_inventory
from ....inventory.table_rows import MAY_BE_A_SUM, RENAME_A_SUM, may_be_a_sum
from ....model.fields import FIELDS, SINGLES, TABLES, Field
from ....sheets.file_format import is_mark, mark_key
from ...align.by_key.workbook_map import WorkbookMap
from ...compare.findings import Finding
from .assembly import assemble
from .cell_contents import sound_contents
from .cell_value import BadValue, TypedUnit, as_issued, typed
from .issued import IssuedRows
from .misalignment import misaligned_marker, misaligned_overlaps, misaligned_rows, misaligned_singles
from .not_rows import totals_and_remarks
from .provenance import ProvenanceSheet
from .tables import Entry, read_tables
from .uncounted_rows import uncounted_rows
from .validity import InvalidRow, bad_table, errors_among, mend_counts, mend_row, mended_input
from .worked_out import WorkedOutInputs

_DAY = 86_400  # seconds
_OVERLAP_MARKS = mark_key("overlaps", 0).removesuffix("0")  # how the key of each such column starts


def _same(value: Scalar | None, other: Scalar | None) -> bool:
    return value is other or (value is not None and other is not None and as_issued(value, other) == other)


class Inputs:
    def __init__(self, book_map: WorkbookMap, baseline: Inventory, *, takes_counts: bool) -> None:
        """`takes_counts` says whether the workbook's formulas read a number as an overlap's mark."""
        self._takes_counts = takes_counts
        self.book_map, self.baseline, self.issued = book_map, baseline, IssuedRows(baseline)
        self.tables = read_tables(book_map)
        self.provenance = ProvenanceSheet(book_map, baseline)
        self.worked_out = WorkedOutInputs(book_map)
        self.findings: list[Finding] = []
        self.unsound: dict[Entry, InvalidRow] = {}
        for section in TABLES:
            if not self.tables[section].has("name"):  # reported as deleted
                self.tables[section] = self.issued.table(section)
        self.not_rows = self._set_aside_totals_and_remarks()
        unreadable = [(entry, key, bad) for entry in self.entries() for key, bad in self._type(entry)]
        self._match()
        self._realign()
        self._name_rows()
        for entry, key, bad in unreadable:
            if key not in entry.mended:
                meant = bad.meant if bad.readable else entry.built.get(key)
                self.findings.append(mended_input(entry, key, bad.why, meant))
        self._read_times()
        self.findings += (finding for entry in self.entries() for finding in self._overridden(entry))
        self.findings += (finding for job in self.tables["jobs"].entries for finding in mend_counts(job))
        self.inventory = self._enforce_rules()
        self._by_name = {(entry.table.section, entry.name): entry for entry in self.entries()}
        self.contents = sound_contents(book_map, self.tables.values())
        self.findings += self.provenance.findings
        for section in TABLES:
            book_map.row_names[section] = {
                entry.slot: entry.name for entry in self.tables[section].entries if entry.slot
            }

    def entries(self) -> Iterator[Entry]:
        return (entry for table in self.tables.values() for entry in table.entries)

    def entry_at(self, address: Address) -> Entry:
        return self._by_name[address.section, address.row]

    def sound_inventory(self) -> Inventory:
        """The inventory without the values that could not be mended, and with its ranges and options."""
        names = {(entry.table.section, entry.issued_name): entry.name for entry in self.entries() if entry.issued}
        if not self.unsound:
            return carried_over(self.baseline, self.inventory, names)
        kept = assemble(self.tables, self.provenance, {entry: row.values for entry, row in self.unsound.items()})
        return carried_over(self.baseline, replace(self.inventory, singles=kept.singles, tables=kept.tables), names)

    def _set_aside_totals_and_remarks(self) -> list[Entry]:
        found = []
        for section in TABLES:
            table = self.tables[section]
            found += totals_and_remarks(table, self.issued.cells[section], self.tables["jobs"])
            table.entries = [entry for entry in table.entries if entry not in found]
        return found

    def _type(self, entry: Entry) -> Iterator[tuple[str, BadValue]]:
        """Sets the entry's values, and gives the cells that formulas would not take as they were meant."""
        for key, content in entry.raw.items():
            field, handy = self._field_of(entry, key), entry.handy_unit(key)
            if type(content) is float and field.kind.numeric and not handy:
                entry.values[key] = content
            elif position := entry.position(key):
                worked, stored = self.worked_out.content(position, content), self.book_map.stored(position)
                epoch = self.book_map.book.epoch
                value = worked if isinstance(worked, BadValue) else typed(worked, stored, field, epoch, handy)
                if isinstance(value, BadValue):
                    yield key, value
                    value = value.meant
                if value is not None and not (value == "no" and is_mark(key)):
                    entry.values[key] = value

    def _field_of(self, entry: Entry, key: str) -> Field:
        """An overlap's mark is read as a count where its cell holds a number."""
        if self._takes_counts and key.startswith(_OVERLAP_MARKS) and (position := entry.position(key)):
            content = entry.raw[key]
            if type(self.book_map.stored(position) if isinstance(content, Written) else content) is float:
                return FIELDS["jobs"]["instances"]
        return entry.table.field_of(key)

    def _match(self, renames: dict[str, dict[str, str]] | None = None) -> None:
        for section, table in self.tables.items():
            self.issued.match(table, (renames or {}).get(section, {}))

    def _realign(self) -> None:
        self.findings += misaligned_singles([self.tables[section].entries[0] for section in SINGLES])
        self.findings += misaligned_overlaps(self.tables["overlaps"], self.tables["jobs"], self.issued)
        for section in TABLES:
            self.findings += misaligned_marker(self.tables[section])
        for section in ("jobs", "data", "recovery"):
            self.findings += misaligned_rows(self.tables[section], self.issued.cells[section])

    def _name_rows(self) -> None:
        """Afterwards every row has a name of its own, and is paired with its issued row under whatever name."""
        overlaps = self.tables["overlaps"]
        for slot, line in list(overlaps.free.items()):  # marks under a blank overlap are values without a name
            if any(mark_key("overlaps", slot) in job.values for job in self.tables["jobs"].entries):
                overlaps.entries.append(Entry(overlaps, line, {}, {"name": ""}, slot, marks=slot))
                del overlaps.free[slot]
        for section in TABLES:
            table = self.tables[section]
            table.entries = [entry for entry in table.entries if entry.values]
            self.findings += uncounted_rows(table, self.issued.cells[section])
        if self.findings:
            self._match()
        if any(not entry.issued for section in TABLES for entry in self.tables[section].entries):
            self._match(renamed_rows(self.baseline, assemble(self.tables)))

    def _read_times(self) -> None:
        """A spreadsheet stores `00:15:00` in days. A time format over the issued number is only a format."""
        times = {(page.title, *cell) for page in self.book_map.pages.values() for cell in page.times}
        for entry in self.entries() if times else ():
            for key, value in list(entry.values.items()):
                days, unit = entry.as_typed(key), entry.handy_unit(key) or TypedUnit("seconds", 1)
                is_new = key not in entry.mended and value != entry.built.get(key) and unit.factor != _DAY
                is_time = entry.table.field_of(key).kind is Kind.DURATION and entry.position(key) in times
                if is_new and is_time and isinstance(days, float):
                    why = f"is typed as a time, which is stored in days; the formulas take it as {unit.name}"
                    self.findings.append(mended_input(entry, key, why, round(days * _DAY, 3)))

    def _overridden(self, entry: Entry) -> Iterator[Finding]:
        """An edit in a handy unit that does not count, as after the converting cells were pasted as values."""
        for key, content in entry.typed_over.items():
            handy, counted, built = entry.table.handy_units[key], entry.values.get(key), entry.built.get(key)
            meant = typed(content, None, entry.table.field_of(key), self.book_map.book.epoch, handy)
            meant = meant.meant if isinstance(meant, BadValue) else meant
            edited = not _same(meant, built) and (meant is not None or _same(counted, built))
            if edited and key not in entry.mended and not _same(meant, counted):
                why = f"is typed over the formula that converts it, so the edit in {handy.name} does not count"
                yield mended_input(entry, key, why, meant)

    def _enforce_rules(self) -> Inventory:
        inventory = assemble(self.tables, self.provenance)
        violations = check_inventory(inventory)
        if broken := {error.address[:2] for error in errors_among(violations)}:
            for entry in self.entries():
                if (entry.table.section, entry.name) in broken:
                    self.findings += mend_row(entry, self.unsound)
            inventory = assemble(self.tables, self.provenance)
            violations = check_inventory(inventory)
            reported = {(entry.table.section, entry.name) for entry in self.unsound}
            left = (error for error in errors_among(violations) if error.address[:2] not in reported)
            self.findings += (bad_table(self.tables[error.address.section], error) for error in left)
        file = str(self.book_map.book.path)
        warnings = tuple(violation.problem(file) for violation in violations if violation.severity == "warning")
        warnings += tuple(
            Problem(file, f'the row "{entry.name}" {MAY_BE_A_SUM}', RENAME_A_SUM, field=entry.table.section)
            for entry in self.entries()
            if not entry.issued and may_be_a_sum(entry.name)
        )
        return replace(
            inventory, file=file, sources=(file,), warnings=warnings, requirements=self.baseline.requirements
        )
