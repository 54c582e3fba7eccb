"""What is what in a table: its headings among titles, a row of units, and its rows among remarks and totals."""

import re
from collections.abc import Mapping

from ...errors import Problem
from ..cells import Cell, Unreadable, problem_at, quoted
from ..kinds import Kind
from ..problem_log import ProblemLog
from ..quantities import check_unit
from .grid import HEADING_ROWS, GridRow
from .headings import Headings, MatchedHeading

HeadingsByColumn = dict[int, MatchedHeading]  # by column number

_TOTALS = ("total", "grand total", "subtotal", "sub-total")
TOTAL_NAMES = (*_TOTALS, *(f"{name}s" for name in _TOTALS), "sum", "summe", "gesamt")  # a colon may follow
TOTAL = re.compile(f"({'|'.join(TOTAL_NAMES)}) ?:?", re.IGNORECASE)
UNIT_ROW_NAMES = ("unit", "units", "text")
_UNIT_OF_TIME = re.compile(r"[mµun]?s|sec\w*|min\w*|h|hours?|utc", re.IGNORECASE)
_HAS_UNIT = re.compile(
    r"(^[\d.,]+ ?|[(\[])([kmgtp]i?b(it)?(/s|ps)?|s|secs?|mins?|h|hrs?|ops/s|%)[)\]]?$", re.IGNORECASE
)


def find_headings(rows: list[GridRow], headings: Headings, key: str) -> tuple[int, int]:
    """The index of the row that has the `key` column and the most known headings, and their number: 0 if none has."""
    best = (0, 0)
    for index, row in enumerate(rows[:HEADING_ROWS]):
        known = {heading.name for heading in known_columns(row, headings).values()}
        if key in known and len(known) > best[1]:
            best = (index, len(known))
            if any(headings.fields[name].kind.numeric for name in known):
                break  # no title has such a heading, and a later table must not hide this one
    return best


def known_columns(header: GridRow, headings: Headings) -> HeadingsByColumn:
    return {
        at: found for at, cell in header.items() if headings.knows(cell.text) and (found := headings.match(cell.text))
    }


def match_columns(
    header: GridRow, first_values: Mapping[int, Cell], headings: Headings, log: ProblemLog
) -> HeadingsByColumn:
    """The columns to read, of those that hold a value. The log is told of each of the others."""
    columns: HeadingsByColumn = {}
    for at, cell in header.items():
        if at not in first_values:
            continue
        try:
            if cell.fault:
                raise Unreadable(*cell.fault)
            if (heading := headings.match(cell.text)) is None:
                headings.refuse_near_miss(cell.text, first_values[at].text)
                _ignore_column(cell, first_values[at], log)
                continue
        except Unreadable as error:
            log.error(cell, error.message, error.mend, cell.text[:60])
            continue
        if any(heading.name == other.name for other in columns.values()):
            log.error(cell, f"two columns mean {heading.name}", "Merge them, or remove one", heading.name)
        columns[at] = heading
    for cell in [first_values[at] for at in sorted(first_values.keys() - header.keys())][:5]:
        log.notes.append(problem_at(cell, f"the column with {quoted(cell.text)} has no heading, and is ignored"))
    return columns


def _ignore_column(heading: Cell, first: Cell, log: ProblemLog) -> None:
    """A column of sizes, rates or times is most likely a field under another name."""
    if heading.text.startswith("#"):
        return
    message = f"the column {quoted(heading.text)} is no field, and is ignored"
    if _HAS_UNIT.search(heading.text) or _HAS_UNIT.search(first.text):
        mend = "If it is meant to count, give it a field's name; if not, start its heading with #"
        log.warnings.append(problem_at(heading, f"{message}, though it has a unit", mend))
    else:
        log.notes.append(problem_at(heading, message))


def take_units(row: GridRow, columns: HeadingsByColumn, headings: Headings, key: str = "") -> bool:
    """If this row holds nothing but units, give them to their columns. `key` is the column that names a row."""
    typed = {at: row[at].text.strip("()[]") for at in columns if at in row and not row[at].blank}
    kinds = {at: headings.fields[columns[at].name].kind for at in typed}
    if any(columns[at].name == key and text.lower() not in UNIT_ROW_NAMES for at, text in typed.items()):
        return False
    units = {at: text for at, text in typed.items() if kinds[at].numeric or kinds[at] is Kind.DATE}
    if not any(kinds[at].numeric or _UNIT_OF_TIME.fullmatch(unit) for at, unit in units.items()):
        return False
    if not all(_is_unit(unit, kinds[at]) and columns[at].unit in ("", unit) for at, unit in units.items()):
        return False
    columns.update({at: columns[at]._replace(unit=unit) for at, unit in units.items()})
    return True


def _is_unit(text: str, kind: Kind) -> bool:
    """In a column of dates, any text without a digit may be a unit, a zone or a pattern."""
    if kind is Kind.DATE:
        return not re.search(r"\d", text)
    try:
        check_unit(text, kind)
    except Unreadable:
        return False
    return not text[:1].isdecimal()


def is_left_out(row: GridRow, header: GridRow, log: ProblemLog, *, name: Cell | None, is_remark: bool) -> bool:
    """Whether a row is blank, repeats the headings, or is a remark or a total. `name` is the cell that names it."""
    cells = list(row.values())
    if all(cell.blank for cell in cells) or [cell.text for cell in cells] == [cell.text for cell in header.values()]:
        return True
    if is_remark or (len(cells) == 1 and cells[0].text.startswith("#")):
        log.notes.append(problem_at(cells[0], f"{quoted(cells[0].text)} is taken for a remark, and is ignored"))
        return True
    if name and TOTAL.fullmatch(name.text):
        message = f"the row {quoted(name.text)} is taken for a sum of the others, and is ignored"
        log.notes.append(problem_at(name, message, "If it is not, give it another name"))
        return True
    return False


def too_wide(file: str, place: str, cells: int, headings: int, delimiter: str) -> Problem:
    """A delimiter inside a value moves every later value under the wrong heading."""
    mend = f"Put quotes around a value that holds {delimiter!r}, and give every column a heading"
    return Problem(file, f"this row has {cells} cells, but there are {headings} headings", mend, place)
