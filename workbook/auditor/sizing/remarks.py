"""What reviewers wrote besides inputs: comments, notes in free cells, and sheets of their own."""

from collections.abc import Iterator
from datetime import timedelta

from ...formats.kinds import Kind
from ...formats.xlsx.addresses import Area
from ...formats.xlsx.comments import read_comments
from ...sheets.blueprint import Sheet
from ...sheets.file_format import LABEL, MARKER, PROVENANCE, SIGN_OFF, VALUE, kind_in
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Finding, Position
from ..compare.values import folded, spelled
from ..compare.words import words_of
from ..copies.list_sheet import is_untouched_list
from ..result import Note, Remarks
from .baseline import manifest_page
from .inputs import Inputs
from .inputs.cell_value import LAST_DAY


def read_remarks(book_map: WorkbookMap, inputs: Inputs, findings: list[Finding]) -> Remarks:
    with book_map.book.package() as package:
        comments = read_comments(package)
    manifest = manifest_page(book_map.book)
    sheets = [page for page in book_map.book.pages if page.title not in book_map.keys and page is not manifest]
    sheets = [page for page in sheets if not is_untouched_list(page)]
    reported = {position for finding in findings for position in finding.fault.cells}
    reported |= {finding.area[:3] for finding in findings if finding.area and finding.code.endswith("-changed")}
    notes = [note for sheet in book_map.sheets() for note in sorted(_notes(sheet, book_map, inputs))]
    signed = dict(_sign_off(book_map))
    notes = [note for note in notes if note.cell[:3] not in reported and note.cell[:3] not in signed]
    return Remarks(comments, notes, sheets, dict(signed.values()))


def _sign_off(book_map: WorkbookMap) -> Iterator[tuple[Position, tuple[str, str]]]:
    """Each cell of the sign-off that is filled in, with its label and its text."""
    for sheet in book_map.sheets():
        for cell_key, cell in book_map.fixed_cells(sheet):
            if cell_key.line.startswith(SIGN_OFF) and cell_key.column == VALUE:
                value = book_map.stored(position := book_map.position(cell_key))
                is_day = kind_in(cell.style) == Kind.DATE.name and type(value) is float and 0 < value < LAST_DAY
                said = (
                    book_map.book.epoch + timedelta(int(value))
                    if is_day and isinstance(value, float)
                    else spelled(value)
                )
                if text := folded(str(said)):
                    yield position, (str(sheet.cells[cell_key.line][LABEL].content), text)


def _notes(sheet: Sheet, book_map: WorkbookMap, inputs: Inputs) -> Iterator[Note]:
    """The cells that are neither as built nor read as inputs."""
    page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
    banner = {words_of(text) for text in (sheet.banner or sheet.title, sheet.about, MARKER + sheet.key)}
    known = set(place.body)
    if sheet.key == PROVENANCE:
        known = inputs.provenance.rows
    elif sheet.part == "input" and sheet.table:
        known = {entry.line for entry in inputs.tables[sheet.table].entries}
    lines, columns = (set(place.columns.values()), known) if sheet.across else (known, set(place.columns.values()))
    for column in {*page.values, *page.formulas}:
        for row in (page.values[column].keys() | page.formulas[column].keys()) - (
            lines if column in columns else set()
        ):
            if cell_key := book_map.key_at((page.title, row, column)):
                cell = book_map.cell(cell_key)
                is_free = cell.content == "" if cell.role == "text" else bool(cell_key.number) and cell.role == "input"
                if not is_free:
                    continue
            if (text := folded(spelled(page.content(row, column)))) and words_of(text) not in banner:
                yield Note(Area.cell(page.title, row, column), text)
