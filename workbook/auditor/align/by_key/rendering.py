"""The blueprint as a workbook at today's places: what the reviewed workbook would be without drift."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ....formats.xlsx.addresses import GONE, parse_area
from ....formats.xlsx.book import Page, Written
from ....formats.xlsx.engine import Value
from ....sheets.file_format import PROVENANCE
from ...books.version import Version
from ...compare.findings import NameKey, Position
from .workbook_map import WorkbookMap


def sound_version(book_map: WorkbookMap, inputs: Mapping[Position, Value], others: Iterable[Position] = ()) -> Version:
    """Its formulas store what the reviewed ones do. `others` are reviewers' cells, to take in as they are."""
    book = book_map.book
    pages = {page.title: Page(page.title, page.hidden) for page in book.pages}
    for key, columns in book_map.built.items():
        reviewed = book_map.pages[key]
        page = pages[reviewed.title]
        for column, cells in columns.items() if key != PROVENANCE else ():
            formulas, values, stored = page.formulas[column], page.values[column], reviewed.values[column]
            for row, content in cells.items():
                if isinstance(content, Written):
                    formulas[row] = content.text
                    if row in stored:
                        values[row] = stored[row]
                elif isinstance(content, str):
                    respelled = content.replace("\r\n", "\n")  # as LibreOffice saves it
                    values[row] = respelled if stored.get(row) == respelled else content
                else:
                    values[row] = float(content)
    contents = {page.title: page for page in book.pages}
    for title, row, column in others:
        _put(
            pages[title],
            row,
            column,
            contents[title].values[column].get(row),
            contents[title].formulas[column].get(row),
        )
    for (title, row, column), value in inputs.items():
        _put(pages[title], row, column, value, None)
    ours = {
        (scope, name)
        for scope, name in book.names
        if name in book_map.blueprint.names and scope in ("", *book_map.keys)
    }
    names = {key: text for key, text in book.names.items() if key not in ours}
    return Version(replace(book, pages=list(pages.values()), names=names | _definitions(book_map)))


def _put(page: Page, row: int, column: int, value: Value, formula: str | None) -> None:
    page.values[column].pop(row, None)
    page.formulas[column].pop(row, None)
    if value is not None:
        page.values[column][row] = value
    if formula:
        page.formulas[column][row] = formula


def _definitions(book_map: WorkbookMap) -> dict[NameKey, str]:
    """Where a name's cells are partly gone, the spreadsheet has shrunk it, and that is what the ledgers now read."""
    definitions = {}
    for name, target in book_map.blueprint.names.items():
        area = book_map.placement.area(target) or parse_area(book_map.book.names.get(("", name), ""), "")
        definitions["", name] = area.address("$") if area else GONE
    return definitions


def cells_of_reviewers(book_map: WorkbookMap) -> Iterator[Position]:
    """The filled cells that no formula of ours reads: on added sheets, in free cells, and on Provenance."""
    for page in book_map.book.pages:
        is_provenance = book_map.keys.get(page.title) == PROVENANCE
        for cell in page.filled():
            if is_provenance or not book_map.is_ours((page.title, *cell)):
                yield page.title, *cell
