"""The inputs that a reviewed workbook holds, and the inventory that they are meant to be."""

from collections.abc import Iterator
from dataclasses import replace

from ...excel.contents import typed_value
from ...inventory.records import Address, Inventory, Provenance, Row, Scalar, Stated, row_name
from ...inventory.rules import Violation, check_inventory
from ...model.declare import PAIRS
from ...model.fields import FIELDS, SINGLES, TABLES
from ...model.names import ROW_NOUNS
from ...results.changes import renamed_rows
from ..alignment import folded
from ..findings import Fault, Finding, spelled
from ..survey import Survey
from .entries import Entry, Table, read_tables
from .misalignment import Values, misaligned_rows, misaligned_singles
from .naming import uncounted_rows
from .provenance import ProvenanceSheet
from .typing import Bad, as_issued, typed

_MENDING_ROUNDS = 4  # a mend can uncover the next violation


class Inputs:
    """Reading mends what it must, and each mend is a finding."""

    def __init__(self, survey: Survey, baseline: Inventory) -> None:
        self.survey, self.baseline = survey, baseline
        self.tables = read_tables(survey)
        self.findings: list[Finding] = []
        self.unsound: dict[Entry, str] = {}  # new rows that no inventory could hold, and why
        self.provenance = ProvenanceSheet(survey, baseline)
        self._issued_cells = {table: self._as_built(table) for table in TABLES}
        bad = [(entry, key, why) for entry in self.entries() for key, why in self._type(entry)]
        self._restore_deleted()
        self._match_baseline()
        self.findings += misaligned_singles([self.tables[section] for section in SINGLES])
        for table in ("jobs", "data"):
            self.findings += misaligned_rows(self.tables[table], self._issued_cells[table])
        self._name_marked_overlaps()
        for table in TABLES:
            self.tables[table].entries = [entry for entry in self.tables[table].entries if entry.values]
            self.findings += uncounted_rows(self.tables[table], self._issued_cells[table])
        self._match_baseline(renamed_rows(baseline, self._assemble()))
        for entry, key, why in bad:
            if key not in entry.mended:
                self._reject(entry, key, why.why, why.meant if why.readable else self._issued_cell(entry, key))
        self.inventory = self._enforce_rules()
        self.findings += self.provenance.findings
        for table in TABLES:
            survey.row_names[table] = {entry.slot: entry.name for entry in self.tables[table].entries if entry.slot}

    def entries(self) -> Iterator[Entry]:
        return (entry for table in self.tables.values() for entry in table.entries)

    def issued_name(self, entry: Entry) -> str:
        return row_name(entry.issued) if "name" in entry.issued else ""

    def _as_built(self, table: str) -> dict[str, Values]:
        """Each issued row as its cells held it."""
        rows: dict[str, dict[str, Scalar]] = {
            row_name(row): {key: value for key in row if (value := typed_value(row, key)) is not None}
            for row in self.baseline.tables[table]
        }
        for owners in PAIRS.values() if table == "jobs" else ():
            for number, owner in enumerate(self.baseline.tables[owners], 1):
                for job in listed_jobs(owner):
                    rows[job][f"{owners}:{number}"] = "yes"
        for values in rows.values() if table == "overlaps" else ():
            values.pop("jobs", None)
        return dict(rows)

    def _issued_cell(self, entry: Entry, key: str) -> Scalar | None:
        section = entry.table.section
        if section in SINGLES:
            return typed_value(entry.issued, key)
        return self._issued_cells[section].get(self.issued_name(entry), {}).get(key)

    def _type(self, entry: Entry) -> Iterator[tuple[str, Bad]]:
        pages, epoch = self.survey.pages, self.survey.book.epoch
        for key, content in entry.raw.items():
            field = entry.table.field_of(key)
            if type(content) is float and field.kind.numeric:
                entry.values[key] = content
                continue
            position = entry.position(key)
            assert position
            stored = pages[self.survey.keys[position[0]]].values[position[2]].get(position[1])
            value = typed(content, stored, field, epoch)
            if isinstance(value, Bad):
                yield key, value
                value = value.meant
            if value is not None and (value != "no" or ":" not in key):
                entry.values[key] = value

    def _restore_deleted(self) -> None:
        """A deleted table, or its column of names, is taken to be as issued."""
        for section in TABLES:
            table = self.tables[section]
            if not table.has("name"):
                table = self.tables[section] = Table(section)
                rows = enumerate(self._issued_cells[section].values(), 1)
                table.entries = [Entry(table, 0, {}, dict(values), slot) for slot, values in rows]

    def _match_baseline(self, renames: dict[str, dict[str, str]] | None = None) -> None:
        """Pair each entry with its issued row, whose values stand where cells are gone or only saving altered them."""
        for section, table in self.tables.items():
            rows = {folded(row_name(row)): row for row in self.baseline.tables.get(section, ())}
            rows |= {folded(new): rows[folded(old)] for old, new in (renames or {}).get(section, {}).items()}
            exact = {row_name(row): row for row in self.baseline.tables.get(section, ())}
            for entry in table.entries:
                if section in SINGLES:
                    entry.issued = self.baseline.singles[section]
                    issued: Values = {key: stated.value for key, stated in entry.issued.items()}
                else:
                    entry.issued = exact.get(entry.name) or rows.get(folded(entry.name), {})
                    issued = self._issued_cells[section].get(self.issued_name(entry), {})
                if entry.values != issued:
                    for key, value in issued.items():
                        if key in entry.values:
                            entry.values[key] = as_issued(entry.values[key], value)
                        elif not table.has(key):
                            entry.values[key] = value

    def _name_marked_overlaps(self) -> None:
        """Marks under a nameless overlap make it a row with values and no name."""
        overlaps = self.tables["overlaps"]
        for slot, line in list(overlaps.free.items()):
            if any(f"overlaps:{slot}" in job.values for job in self.tables["jobs"].entries):
                overlaps.entries.append(Entry(overlaps, line, {}, {"name": ""}, slot))
                del overlaps.free[slot]

    def _reject(self, entry: Entry, key: str, why: str, meant: Scalar | None) -> None:
        field, position = entry.table.field_of(key), entry.position(key)
        entry.mend(key, meant)
        whose = f" of {entry.name}" if entry.name else ""
        self.findings.append(
            Finding(
                "bad-input",
                entry.area(key),
                f"{field.label}{whose} {why}",
                field.name,
                entry.name,
                f"one of {', '.join(field.choices)}" if field.choices else f"a {field.kind.noun}",
                spelled(entry.raw.get(key)),
                fault=Fault({position: entry.raw.get(key)} if position else {}),
                of_inputs=True,
                mended_as="it is blank"
                if meant is None
                else f"it is {spelled(meant if isinstance(meant, float) else str(meant))}",
            )
        )

    def _enforce_rules(self) -> Inventory:
        for _ in range(_MENDING_ROUNDS):
            inventory = self._assemble(with_provenance=True)
            violations = check_inventory(inventory)
            entries = {(entry.table.section, entry.name): entry for entry in self.entries()}
            first = {v.address[:2]: v for v in reversed(violations) if v.severity == "error"}
            todo = [(entries.get(where), violation) for where, violation in first.items()]
            if not any([self._mend(entry, violation) for entry, violation in todo]):  # noqa: C419 (every one is mended)
                break
        else:
            inventory = self._assemble(with_provenance=True)
        file = str(self.survey.book.path)
        warnings = tuple(violation.problem(file) for violation in violations if violation.severity == "warning")
        return replace(inventory, file=file, sources=(file,), warnings=warnings)

    def _mend(self, entry: Entry | None, violation: Violation) -> bool:
        """Take back the edit that broke the rule, if that is enough. Says whether anything changed."""
        why = f"is not valid: {violation.message}"
        if entry is None:
            sheet = self.tables[violation.address.section].place
            area = sheet.area(sheet.body[0], sheet.body[-1], 1, 1) if sheet and sheet.body else None
            message = f"The {ROW_NOUNS[violation.address.section]} table {why}"
            if not any(finding.message == message for finding in self.findings):
                self.findings.append(Finding("bad-input", area, message, of_inputs=True))
            return False
        if entry in self.unsound:
            return False
        key = violation.address.name
        edited = [
            other for other in FIELDS[entry.table.section] if entry.values.get(other) != self._issued_cell(entry, other)
        ]
        for other in sorted(edited, key=lambda other: other != key):
            if other != "name" and (entry.issued or other == key) and self._cures(entry, other, violation):
                why = why if other == key else f"is not valid beside {key}: {violation.message}"
                self._reject(entry, other, why, self._issued_cell(entry, other))
                return True
        self.unsound[entry] = f"{key}: {violation.message}"
        self._reject(entry, key, why, entry.values.get(key))
        self.findings[-1].mended_as = ""
        return False

    def _cures(self, entry: Entry, key: str, violation: Violation) -> bool:
        section, values = entry.table.section, entry.values | {key: self._issued_cell(entry, key)}
        row = {
            name: Stated(value)
            for name, value in values.items()
            if value is not None and ":" not in name and name != "jobs"
        }
        trial = Inventory()
        trial.singles[section].update(row) if section in SINGLES else trial.tables[section].append(row)
        return not any(
            found.address == violation.address and found.code == violation.code for found in check_inventory(trial)
        )

    def _assemble(self, *, with_provenance: bool = False, without: tuple[Entry, ...] = ()) -> Inventory:
        jobs = [entry for entry in self.tables["jobs"].entries if entry not in without]

        def row(entry: Entry) -> Row:
            section, name, issued_name = entry.table.section, entry.name, self.issued_name(entry)
            values = {key: value for key, value in entry.values.items() if ":" not in key}
            if section in PAIRS.values():
                marked = tuple(job.name for job in jobs if f"{section}:{entry.slot}" in job.values)
                said = values.pop("jobs", "")
                if (
                    (marked and said != "all")
                    or said == "marked"
                    or (section == "overlaps" and (not entry.issued or "jobs" in entry.issued))
                ):
                    values["jobs"] = as_issued(marked, listed_jobs(entry.issued))
            fields = FIELDS[section]
            return {
                key: Stated(
                    value,
                    self.provenance.of(Address(section, name, key), issued_name)
                    if with_provenance and fields[key].traced
                    else Provenance(),
                )
                for key, value in values.items()
            }

        return Inventory(
            {section: row(self.tables[section].entries[0]) for section in SINGLES},
            {
                section: [row(entry) for entry in self.tables[section].entries if entry not in without]
                for section in TABLES
            },
        )

    def sound_inventory(self) -> Inventory:
        """The inventory less the rows that cannot be mended."""
        if not self.unsound:
            return self.inventory
        kept = self._assemble(with_provenance=True, without=tuple(entry for entry in self.unsound if entry.name))
        return replace(self.inventory, singles=kept.singles, tables=kept.tables)


def listed_jobs(row: Row) -> tuple[str, ...]:
    listed = row.get("jobs")
    return listed.value if listed and isinstance(listed.value, tuple) else ()
