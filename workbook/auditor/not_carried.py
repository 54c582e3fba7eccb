"""Lists what a repair or an extract does not carry over: whatever reviewers added that an inventory cannot hold."""

from collections.abc import Iterator

from ..formats.xlsx.addresses import Area
from ..model.declare import PAIRS
from ..sheets.blueprint import Sheet
from ..sheets.file_format import MARKER, PROVENANCE, is_mark, mark_key
from .baseline import manifest_page
from .compare.findings import Finding
from .compare.values import folded, spelled
from .inputs import Inputs
from .layout.workbook_map import WorkbookMap

_SHOWN = 5
_LONGEST = 60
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


def not_carried(book_map: WorkbookMap, inputs: Inputs, findings: list[Finding]) -> Iterator[str]:
    yield from filter(None, map(_undone, findings))
    yield from _unsound_values(inputs)
    yield from _stray_marks(inputs)
    yield from inputs.provenance.unused()
    manifest = manifest_page(book_map.book)
    for page in book_map.book.pages:
        if page.title not in book_map.keys and page is not manifest:
            yield f"The added sheet {page.title}"
        elif page.has_comments:
            yield f"The comments on {page.title}"
    replaced = {position for finding in findings for position in finding.fault.cells}
    for sheet in book_map.sheets():
        title = book_map.pages[sheet.key].title
        notes = sorted(note for note in _notes(sheet, book_map, inputs) if (title, *note[:2]) not in replaced)
        for row, column, text in notes[:_SHOWN]:
            yield f"{Area.cell(title, row, column).address()}: the note {_quoted(text)}"
        if notes[_SHOWN:]:
            yield f"{len(notes) - _SHOWN:,} more cells of notes on {title}"
    added = {name for _, name in book_map.book.names} - book_map.blueprint.names.keys()
    if names := sorted(name for name in added if not name.startswith(_PROGRAMS_NAMES)):
        yield f"The defined name{'s' * (len(names) > 1)} {', '.join(names)}"


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[: _LONGEST - 3]}..."'


def _undone(finding: Finding) -> str:
    """What a repair replaces because of this finding; empty if nothing that was typed is lost."""
    where = finding.area.address() if finding.area else ""
    if finding.mended_as:
        return f"{where}: {_quoted(finding.found) if finding.found else 'a blank'} could not stay; {finding.mended_as}"
    if finding.code == "rows-misaligned":
        return f"{where}: what was out of line is back where it was issued"
    if finding.fault.cells and finding.found and not finding.latent and finding.code != "bad-input":
        return f"{where}: {_quoted(finding.found)} is replaced by what was built there"
    return ""


def _unsound_values(inputs: Inputs) -> Iterator[str]:
    for entry, (why, kept) in inputs.unsound.items():
        keys = [key for key in entry.values | kept if not is_mark(key) and entry.values.get(key) != kept.get(key)]
        yield f"{entry.name or entry.table.section}: the edits to {', '.join(keys)} are left out ({why})"


def _stray_marks(inputs: Inputs) -> Iterator[str]:
    """Marks for an overlap or scenario that is gone, or for a scenario that says it restores all jobs."""
    owners = (entry for table in PAIRS.values() for entry in inputs.tables[table].entries)
    counted = {mark_key(owner.table.section, owner.marks) for owner in owners if owner.values.get("jobs") != "all"}
    jobs = inputs.tables["jobs"]
    for key in jobs.columns:
        if is_mark(key) and key not in counted:
            marked = [job for job in jobs.entries if key in job.values]
            if marked and (first := marked[0].area(key)) and (last := marked[-1].area(key)):
                yield f"{first._replace(bottom=last.bottom).address()}: marks that no overlap or scenario uses"


def _notes(sheet: Sheet, book_map: WorkbookMap, inputs: Inputs) -> Iterator[tuple[int, int, str]]:
    """Row, column and content of the cells that are neither as built nor carried over as inputs."""
    page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
    banner = {folded(text) for text in (sheet.banner or sheet.title, sheet.about, MARKER + sheet.key)}
    carried = set(place.body)
    if sheet.key == PROVENANCE:
        carried = inputs.provenance.rows
    elif sheet.part == "input" and sheet.table:
        carried = {entry.line for entry in inputs.tables[sheet.table].entries}
    columns = set(place.columns.values())
    for row, column in page.filled():
        line, at = place.at(row, column)
        if line in carried and at in columns:
            continue
        if cell_key := book_map.key_at((page.title, row, column)):
            cell = book_map.cell(cell_key)
            is_free = cell.content == "" if cell.role == "text" else bool(cell_key.number) and cell.role == "input"
            if not is_free:
                continue
        if (text := folded(spelled(page.content(row, column)))) and text not in banner:
            yield row, column, text
