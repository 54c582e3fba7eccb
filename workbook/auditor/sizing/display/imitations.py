"""A reviewer's own cells that pass for ours: a copy of the summary, a row with our label, a status in an empty cell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ....formats.xlsx.addresses import Area
from ....formats.xlsx.book import Page
from ....formats.xlsx.shown_text import shown_text
from ....inventory.records import STATUSES
from ....model.declare import FAIL, PASS, UNKNOWN
from ....sheets.blueprint import Sheet
from ....sheets.file_format import BAND, BASIS, CHECKS, LABEL, MARKER, RESULT, SIGN_OFF, STATUS, SUMMARY, UNIT, VALUE
from ...align.by_key.places import find_place
from ...align.by_key.workbook_map import CellKey
from ...compare.findings import Finding, Position, around
from ...compare.values import spelled
from ...compare.words import same_words, words_of
from .figures import Figures

_A_FIGURE = re.compile(rf"\W*(\d[\d.,E+]*\s*\S*|{PASS}|{FAIL}|{UNKNOWN})\W*", re.IGNORECASE)
# What passes for a statement of ours in a cell of each column, where we left that empty.
_STATEMENTS = {
    STATUS: re.compile(rf"\W*({'|'.join(STATUSES)}|{PASS}|{FAIL})\b.*", re.IGNORECASE | re.DOTALL),
    BASIS: re.compile(r"\d[\d,]* of \d[\d,]*"),
    VALUE: _A_FIGURE,
}
_LIKE_THE_SUMMARY = 0.5  # a sheet that has this share of the summary's lines is a copy of it

_Labels = dict[str, list[Position]]  # the cells that a label names, by its words


def imitation_findings(figures: Figures) -> Iterator[Finding]:
    book_map, labels = figures.book_map, _labels(figures)
    for sheet in book_map.sheets():
        if not sheet.table:
            page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
            top, ours = min(place.lines.values(), default=0), set(place.lines.values())
            free = (
                (row, column, text)
                for row, column, text in page.texts()
                if (row not in ours or column not in place.columns.values()) and (row > top or text != sheet.title)
            )
            yield from _under_our_labels(figures, page, free, labels, needs_unit=False)
            yield from _in_empty_cells(figures, sheet)
            yield from _in_place_of_ours(figures, sheet)
    for page in _front_pages(figures):
        copied = _as_a_copy(figures, page)
        yield from _under_our_labels(figures, page, page.texts(), labels, needs_unit=True) if copied is None else copied


def _labels(figures: Figures) -> _Labels:
    book_map, labels = figures.book_map, defaultdict(list)
    for sheet in (sheet for sheet in book_map.sheets() if not sheet.table):
        place, column = book_map.places[sheet.key], RESULT if sheet.key == CHECKS else VALUE
        for cell_key, cell in book_map.fixed_cells(sheet):
            label = sheet.cells[cell_key.line].get(LABEL)
            if cell_key.column == column and cell.role != "text" and label and label.role == "text":
                labels[words_of(str(label.content))].append(
                    (place.title, place.lines[cell_key.line], place.columns[column])
                )
    return labels


def _shown(page: Page, row: int, column: int) -> str:
    return shown_text(page.values[column].get(row), page.format_at(row, column))


def _agrees(figures: Figures, position: Position, shown: str) -> bool:
    """A live copy follows any drift in the original, and an earlier copy does not. Neither misleads by itself."""
    return figures.is_said_by(position, shown) or figures.is_said_by(position, shown, figures.calculated(position))


def _under_our_labels(
    figures: Figures, page: Page, texts: Iterable[tuple[int, int, str]], labels: _Labels, *, needs_unit: bool
) -> Iterator[Finding]:
    """On a sheet of their own, reviewers may list a price under our label. It passes for ours only with our unit."""
    for row, column, text in sorted(texts):
        if not (cells := labels.get(words_of(text))):
            continue
        after = sorted(at for at, values in page.values.items() if at > column and row in values)
        if (
            not after
            or figures.book_map.key_at((page.title, row, after[0]))
            or (page.title, row, after[0]) in figures.reported
        ):
            continue
        shown, beside = _shown(page, row, after[0]), spelled(page.values[after[0] + 1].get(row))
        unit = words_of(figures.unit(cells[0]))
        if needs_unit and not (unit == words_of(beside) or words_of(shown).endswith(unit)):
            continue
        # Their own sheet may also compare several values, as an annotated copy does. Then one must be ours.
        said = [_shown(page, row, at) for at in after] if needs_unit else [shown]
        if _A_FIGURE.fullmatch(shown) and not any(_agrees(figures, cell, each) for cell in cells for each in said):
            what = f'an added row on {page.title} bears the label "{text}", with another value'
            yield figures.finding(cells[:1], what, shown, Area(page.title, row, column, row, after[0]))


def _in_empty_cells(figures: Figures, sheet: Sheet) -> Iterator[Finding]:
    book_map = figures.book_map
    for cell_key, cell in book_map.fixed_cells(sheet):
        if cell.role == "text" and not cell.content and cell_key.column in _STATEMENTS:
            position = book_map.position(cell_key)
            shown = spelled(book_map.stored(position))
            if _STATEMENTS[cell_key.column].fullmatch(shown) and not cell_key.line.startswith((BAND, SIGN_OFF)):
                finding = figures.finding([position], f"its {cell_key.column} was empty, and has been typed in", shown)
                finding.expected = "nothing"
                yield finding


def _in_place_of_ours(figures: Figures, sheet: Sheet) -> Iterator[Finding]:
    """A reviewer's column that a reader takes for our values: ours is out of sight, or theirs has its heading."""
    book_map = figures.book_map
    page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
    key = RESULT if sheet.key == CHECKS else VALUE
    if sheet.across or not {LABEL, key} <= place.columns.keys():
        return
    label, own = place.columns[LABEL], place.columns[key]
    theirs = [at for at in sorted(page.values) if at > label and at not in place.columns.values()]
    theirs = [at for at in theirs if not _is_hidden(page, at)]
    if not theirs:
        return
    cells = [book_map.position(each) for each, cell in book_map.fixed_cells(sheet) if each.column == key]
    headings = {at for at in cells if isinstance(book_map.content(at), str)}
    nearer = [at for at in theirs if at < own]
    alike = [
        at for at in nearer if any(same_words(_shown(page, row, at), _shown(page, row, own)) for _, row, _ in headings)
    ]
    differing: dict[Position, Position] = {}
    for ours in (at for at in cells if at not in headings and at not in figures.reported and figures.matters(at)):
        row = ours[1]
        columns = alike
        if _is_hidden(page, own):
            columns = theirs
        elif ours[1:] in page.concealed:
            columns = nearer
        column = next((at for at in columns if _shown(page, row, at)), None)
        if column and _A_FIGURE.fullmatch(shown := _shown(page, row, column)) and not _agrees(figures, ours, shown):
            differing[ours] = page.title, row, column
    if differing:
        shown = _shown(page, *differing[figures.first(list(differing))][1:])
        what = "an added column stands in place of ours, with another value"
        yield figures.finding(differing, what, shown, around(list(differing.values())))


def _is_hidden(page: Page, column: int) -> bool:
    return any(column in span for span in page.hidden_columns)


def _front_pages(figures: Figures) -> Iterator[Page]:
    """The added sheets that a reader may take for the summary: those before it, and one that has its name."""
    book_map = figures.book_map
    if (summary := book_map.pages.get(SUMMARY)) is None:
        return
    title, before = book_map.blueprint.sheets[SUMMARY].title, True
    for page in book_map.book.pages:
        before = before and (page is not summary or summary.hidden)
        if page.title not in book_map.keys and not page.hidden and (before or same_words(page.title, title)):
            yield page


def _as_a_copy(figures: Figures, page: Page) -> list[Finding] | None:
    """What differs from the summary; None if the sheet is no copy of it."""
    book_map = figures.book_map
    sheet = book_map.blueprint.sheets[SUMMARY]
    marked = {text for *_, text in page.texts() if text.startswith(MARKER)}
    if marked and MARKER + SUMMARY not in marked:  # a backup of another sheet, whose inputs may rightly be older
        return []
    place = find_place(sheet, page, book_map.book, {})
    if len(place.lines) < _LIKE_THE_SUMMARY * len(sheet.lines) and not marked:
        return None
    differing: dict[Position, Position] = {}
    for (_, line, column, _), _ in book_map.fixed_cells(sheet):
        ours = book_map.position(CellKey(SUMMARY, line, column))
        if line in place.lines and column in place.columns and column in (VALUE, UNIT, STATUS, BASIS):
            at = place.lines[line], place.columns[column]
            shown = _shown(page, *at)
            if shown and not book_map.is_prose(CellKey(SUMMARY, line, column)) and not _agrees(figures, ours, shown):
                differing[ours] = (page.title, *at)
    if not differing:
        return []
    shown = _shown(page, *differing[figures.first(list(differing))][1:])
    what = f"the sheet {page.title} passes for the summary, and says something else"
    return [figures.finding(differing, what, shown, around(list(differing.values())))]
