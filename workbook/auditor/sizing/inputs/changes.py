"""Which inputs reviewers changed, and in which cells."""

from collections.abc import Iterator

from ....formats.xlsx.addresses import Area
from ....inventory.changes import Change, input_changes
from ....inventory.records import Address, marks_in
from ....inventory.typed_over import has_same_evidence
from ....sheets.file_format import is_mark, mark_key
from ...compare.findings import Finding, InputChange, Position, around
from .issued import listed_jobs
from .reading import Inputs


def changed_inputs(inputs: Inputs) -> list[InputChange[Change]]:
    changes = [] if inputs.inventory == inputs.baseline else input_changes(inputs.baseline, inputs.inventory)
    listed = [InputChange(change, _cells_of(change, inputs)) for change in changes]
    formulas = dict(inputs.worked_out.formulas)
    for each in listed:
        if each.area and each.change.kind == "value":
            each.formula = formulas.pop(each.area[:3], "")
    return listed + list(_only_linked(formulas, inputs))


def _only_linked(formulas: dict[Position, str], inputs: Inputs) -> Iterator[InputChange[Change]]:
    """Inputs that now follow other cells, though the value is as issued or the row is new."""
    for entry in inputs.entries() if formulas else ():
        for key, value in entry.values.items():
            if (position := entry.position(key)) in formulas and key not in entry.mended and not is_mark(key):
                change = Change("value", Address(entry.table.section, entry.name, key), entry.built.get(key), value)
                yield InputChange(change, entry.area(key), formula=formulas[position])


def _cells_of(change: Change, inputs: Inputs) -> Area | None:
    if change.kind == "removed":
        return None
    entry = inputs.entry_at(change.address)
    if change.kind == "provenance":
        return inputs.provenance.area(change.address, entry.issued_name)
    if (change.kind, change.address.name) == ("value", "jobs") and entry.marks:
        key, issued = mark_key(change.address.section, entry.marks), marks_in(listed_jobs(entry.issued))
        jobs = (job for job in inputs.tables["jobs"].entries if job.issued or not issued)
        remarked = (job for job in jobs if issued.get(job.issued_name) != job.values.get(key))
        if marks := [position for job in remarked if (position := job.position(key))]:
            return around(marks)
    return entry.area(change.address.name)


def stale_provenance(changes: list[InputChange[Change]], inputs: Inputs) -> Iterator[Finding]:
    """Changed values that still claim to be what was measured or quoted on the same day."""
    for listed in changes:
        kind, address, before, after = listed.change
        if kind != "value" or before in (None, after) or after is None or not address.field.traced:
            continue
        entry = inputs.entry_at(address)
        if address.name not in entry.issued:
            continue
        now, then = inputs.provenance.of(address, entry.issued_name), entry.issued[address.name].provenance
        if now.status in ("measured", "quoted") and (now.status, now.collected) == (then.status, then.collected):
            whose = f" of {address.row}" if address.row else ""
            when = f" on {now.collected}" if now.collected else ""
            message = f"{address.field.label}{whose} has changed, but is still said to be {now.status}{when}"
            if has_same_evidence(then, now):
                message += ". It now counts as assumed"
            yield Finding("stale-provenance", listed.area, message, address.name, address.row)
