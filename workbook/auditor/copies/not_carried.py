"""Lists what is left behind when a reviewed workbook is rebuilt, or its inputs are extracted."""

from collections.abc import Iterator
from itertools import groupby

from ...formats.xlsx.addresses import Area
from ...model.declare import JOB_SETS
from ...sheets.file_format import is_mark, mark_key
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Finding
from ..result import Audit
from ..sizing.inputs import Inputs

_SHOWN = 5
_LONGEST = 300
# Names that spreadsheet programs define for themselves.
_PROGRAMS_NAMES = (
    "_xl",
    "_filterdatabase",
    "print_area",
    "print_titles",
    "sheet_title",
    "excel_builtin",
    "__anonymous",
)


def not_carried(audit: Audit) -> Iterator[str]:
    """What an inventory cannot hold."""
    assert audit.inspection
    remarks = audit.remarks
    yield from left_by_any_copy(audit)
    for title, run in groupby(remarks.notes, key=lambda note: note.cell.sheet):
        notes = list(run)
        yield from (f"{cell.address()}: the note {_quoted(text)}" for cell, text in notes[:_SHOWN])
        if notes[_SHOWN:]:
            yield f"{len(notes) - _SHOWN:,} more cells of notes on {title}"
    yield from (f"The added sheet {page.title}" for page in remarks.sheets)
    yield from (f"The comments on {title}" for title in dict.fromkeys(each.cell.sheet for each in remarks.comments))
    if remarks.sign_off:
        yield "The sign-off"
    if names := sorted({name for _, name in added_names(audit.inspection.book_map)}):
        yield f"The defined {'names' if names[1:] else 'name'} {', '.join(names)}"


def added_names(book_map: WorkbookMap) -> list[tuple[str, str]]:
    """The reviewers' own, each with its sheet if it has one."""
    names = (key for key in book_map.book.names if key[1] not in book_map.blueprint.names)
    return [key for key in names if not key[1].startswith(_PROGRAMS_NAMES)]


def left_by_any_copy(audit: Audit) -> Iterator[str]:
    """What neither an inventory nor a rebuilt workbook holds."""
    assert audit.inspection
    inputs = audit.inspection.inputs
    yield from filter(None, map(_undone, audit.inspection.findings))
    yield from _unsound_values(inputs)
    yield from _stray_marks(inputs)
    yield from inputs.provenance.unused()
    for position, formula in inputs.worked_out.formulas.items():
        yield f"{Area.cell(*position).address()}: the formula {_quoted(formula)}; its value is kept"


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[: _LONGEST - 3]}..."'


def _undone(finding: Finding) -> str:
    """What a repair replaces because of this finding; empty if nothing that was typed is lost."""
    where = finding.area.address() if finding.area else ""
    if finding.mended_as:
        return f"{where}: {_quoted(finding.found) if finding.found else 'a blank'} could not stay; {finding.mended_as}"
    if finding.code == "rows-misaligned":
        return f"{where}: what was out of line is back where it was issued"
    if finding.fault.cells:
        is_typed_over = not finding.latent and finding.code != "bad-input"
    else:
        is_typed_over = finding.code in ("wording-changed", "label-changed") and finding.found != "nothing"
    if is_typed_over and finding.found:
        return f"{where}: {_quoted(finding.found)} is replaced by what was built there"
    return ""


def _unsound_values(inputs: Inputs) -> Iterator[str]:
    for entry, (why, kept) in inputs.unsound.items():
        keys = [key for key in entry.values | kept if not is_mark(key) and entry.values.get(key) != kept.get(key)]
        yield f"{entry.name or entry.table.section}: the edits to {', '.join(keys)} are left out ({why})"


def _stray_marks(inputs: Inputs) -> Iterator[str]:
    """Marks for an overlap or scenario that is gone, or for a scenario that says it restores all jobs."""
    owners = (entry for table in JOB_SETS for entry in inputs.tables[table].entries)
    counted = {mark_key(owner.table.section, owner.marks) for owner in owners if owner.values.get("jobs") != "all"}
    jobs = inputs.tables["jobs"]
    for key in jobs.columns:
        if is_mark(key) and key not in counted:
            marked = [job for job in jobs.entries if key in job.values]
            if marked and (first := marked[0].area(key)) and (last := marked[-1].area(key)):
                yield f"{first._replace(bottom=last.bottom).address()}: marks that no overlap or scenario uses"
