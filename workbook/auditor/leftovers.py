"""What people added that no inventory holds, and that a repair or an extract therefore leaves behind."""

from collections.abc import Iterator

from ..excel.blueprint import MARKER, Sheet
from ..excel.placement import Area
from .alignment import folded
from .baseline import manifest_page
from .findings import Finding, Written, spelled
from .inputs import Inputs
from .survey import Survey

_SHOWN = 5
_LONGEST = 60


def leftovers(survey: Survey, inputs: Inputs, findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        where = finding.area.address() if finding.area else ""
        if finding.mended_as:
            yield f"{where}: {finding.found or 'a blank'} could not stay; {finding.mended_as}"
        elif finding.code == "rows-misaligned":
            yield f"{where}: the values are back in the rows that they were issued for"
        elif finding.fault.cells and finding.found and not finding.latent:
            yield f"{where}: {_short(finding.found)} is replaced by what was built there"
    for entry, why in inputs.unsound.items():
        yield f"The row {entry.name} is left out ({why})"
    yield from inputs.provenance.unused()
    manifest = manifest_page(survey.book)
    for page in survey.book.pages:
        if page.title not in survey.keys and page is not manifest:
            yield f"The sheet {page.title}, which this tool did not build"
        elif page.has_comments:
            yield f"The comments on {page.title}"
    for sheet in survey.sheets():
        yield from _free_cells(sheet, survey, inputs)
    ours = survey.blueprint.names
    if names := sorted(
        {
            name
            for _, name in survey.book.names
            if name not in ours and not name.startswith(("_xl", "print_", "sheet_title"))
        }
    ):
        yield f"The defined names {', '.join(names)}"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."


def _free_cells(sheet: Sheet, survey: Survey, inputs: Inputs) -> Iterator[str]:
    page, place = survey.pages[sheet.key], survey.places[sheet.key]
    banner = {folded(text) for text in (sheet.banner or sheet.title, sheet.about, MARKER + sheet.key)}
    table = inputs.tables.get(sheet.table) if sheet.part == "input" else None
    carried = {entry.line for entry in table.entries} if table else set(place.body)
    columns = set(place.columns.values())
    notes = []
    for row, column in page.filled():
        line, at = place.at(row, column)
        if line in carried and at in columns:
            continue
        site, content = survey.site_at((page.title, row, column)), page.content(row, column)
        cell = survey.cell(site) if site else None
        ours = cell and (
            cell.content != "" if cell.role == "text" else not (site and site.number and cell.role == "input")
        )
        if not ours and (isinstance(content, Written) or folded(spelled(content)) not in banner):
            notes.append((row, column, content))
    for row, column, content in sorted(notes, key=lambda note: note[:2])[:_SHOWN]:
        yield f"{Area.cell(page.title, row, column).address()}: the note {_short(spelled(content))}"
    if notes[_SHOWN:]:
        yield f"{len(notes) - _SHOWN:,} more cells of notes on {page.title}"
