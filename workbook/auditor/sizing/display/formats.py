"""Number formats, plain or conditional, that make a cell say something else."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ....formats.kinds import Kind
from ....formats.xlsx.conditional_formats import ConditionalFormat
from ....formats.xlsx.number_formats import shows_every_digit, shows_time
from ....formats.xlsx.references import shifted
from ....formats.xlsx.shown_text import A_DATE, shown_text
from ....formats.xlsx.styles import FINER_FORMATS, cell_format
from ....sheets.blueprint import Sheet
from ....sheets.file_format import ARRAY, BODY
from ...compare.findings import Finding, Position
from ...price.cell_formulas import CellFormulas, NotWorkedOut
from .figures import Figures

_ANOTHER = 987_654_321.0


def format_findings(figures: Figures, sheet: Sheet, rules: list[ConditionalFormat]) -> Iterator[Finding]:
    """One finding for each format that misleads on the sheet."""
    page = figures.book_map.pages[sheet.key]
    concealed = set(page.concealed)  # these have their warning
    wrong: dict[tuple[str, str], dict[Position, str]] = defaultdict(dict)
    for what, code, position in (*_plain_formats(figures, sheet), *_conditional_formats(figures, rules)):
        if position in figures.reported or not figures.matters(position):
            continue
        shown = shown_text(figures.value(position), code)
        if _misleads(figures, position, shown, code):
            if shown:
                wrong["display-changed", f"{what} makes it say something else"][position] = shown
            elif position[1:] not in concealed:
                wrong["hidden-data", f"{what} hides it"][position] = shown
        elif shown and position[1:] in concealed and not _follows_its_number(figures, position, code):
            wrong["hidden-data", f"{what} hides some of its digits"][position] = shown
    for (finding_code, what), cells in wrong.items():
        yield replace(figures.finding(cells, what, cells[figures.first(list(cells))]), code=finding_code)


def _misleads(figures: Figures, position: Position, shown: str, code: str) -> bool:
    value, kind = figures.value(position), figures.kind(position)
    if shown == A_DATE:
        # Typing a time leaves its format on the cell, and nobody takes 21600:00:00 for the 900 s that replaces it.
        return not (kind is Kind.DATE or (kind is Kind.DURATION and shows_time(code) and _is_input(figures, position)))
    if not shown and type(value) is float and abs(value) < 0.5:  # many formats leave out a zero
        return False
    return not figures.is_said_by(position, shown)


def _follows_its_number(figures: Figures, position: Position, code: str) -> bool:
    """Whether a format that is right today would be right for another number too."""
    return shows_every_digit(code) or figures.is_said_by(position, shown_text(_ANOTHER, code), _ANOTHER)


def _is_input(figures: Figures, position: Position) -> bool:
    return figures.book_map.blueprint.sheets[figures.book_map.keys[position[0]]].part == "input"


@cache
def _built_codes(style: str) -> tuple[str, ...]:
    look = cell_format(style.removeprefix(ARRAY))
    return str(look.get("num_format", "")), *FINER_FORMATS


def _plain_formats(figures: Figures, sheet: Sheet) -> Iterator[tuple[str, str, Position]]:
    """The cells whose format is not the one that they were built with."""
    book_map = figures.book_map
    page = book_map.pages[sheet.key]
    for column, changes in page.format_changes.items():
        rows = sorted(page.values[column].keys() | page.formulas[column].keys())
        for (top, code), (end, _) in zip(changes, [*changes[1:], (max(rows, default=0) + 1, "")], strict=True):
            for row in rows[bisect_left(rows, top) : bisect_left(rows, end)] if code else ():
                cell_key = book_map.key_at((page.title, row, column))
                if cell_key and code not in _built_codes(book_map.cell(cell_key).style):
                    yield f"the number format {code}", code, (page.title, row, column)
                elif cell_key and cell_key.line == BODY and not sheet.across:
                    break  # the rest of the column is built alike


def _conditional_formats(figures: Figures, rules: list[ConditionalFormat]) -> Iterator[tuple[str, str, Position]]:
    """A rule whose condition cannot be worked out is taken to apply."""
    if not rules:
        return
    pages = {page.title: page for page in figures.book_map.book.pages}
    cells = CellFormulas(figures.book_map.book, lambda at: at[1] not in pages[at[0]].values[at[2]])
    for areas, condition, code in rules:
        for position in (position for area in areas for position in figures.within(area)):
            title, row, column = position
            try:
                here = shifted(condition, row - areas[0].top, column - areas[0].left)
                result = cells.formula(here, title) if condition else True
            except NotWorkedOut:
                result = True
            if isinstance(result, bool | float) and result:
                yield f"a conditional format with the number format {code}", code, position
