"""The table in a grid: its headings found among titles, and its rows among blanks, totals and footnotes."""

import re
from pathlib import Path

from ...errors import Problem, WorkbookError
from ...files import read_bytes
from ..cells import Cell, Unreadable, is_blank, problem_at, quoted
from ..kinds import Kind
from ..problem_log import ProblemLog
from ..quantities import check_unit
from ..text import decode
from .delimited import delimited_grid
from .grid import MAX_TABLE_ROWS, TITLE_ROWS, Grid
from .headings import Headings, MatchedHeading

Record = dict[str, Cell]  # a row's filled cells by field, each with its column's unit
_Row = dict[int, Cell]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")  # the last three only to be refused by name
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt):?", re.IGNORECASE)
_QUANTITY = re.compile(r"[0-9][0-9.,:]* ?[^\s0-9]*|n/a|-")
_HAS_UNIT = re.compile(
    r"(^[\d.,]+ ?|[(\[])([kmgtp]i?b(it)?(/s|ps)?|s|secs?|mins?|h|hrs?|ops/s|%)[)\]]?$", re.IGNORECASE
)
_UNIT_ROW_NAMES = ("unit", "units", "text")


def read_grids(path: Path, headings: Headings, max_bytes: int) -> list[Grid]:
    """The one grid of a text table, or those of a workbook's sheets."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from ..xlsx.grids import sheet_grids

        return sheet_grids(path, max_bytes)
    notes: list[Problem] = []
    grid = delimited_grid(decode(read_bytes(path, max_bytes), str(path), notes), str(path), headings.knows)
    grid.notes += notes
    return [grid]


def find_headings(rows: list[_Row], headings: Headings, key: str) -> tuple[int, int]:
    """The index of the early row that has the `key` column and the most known headings, and how many; or 0 of them."""
    best = (0, 0)
    for index, row in enumerate(rows[: 2 * TITLE_ROWS]):
        known = [
            heading.name
            for cell in row.values()
            if headings.knows(cell.text) and (heading := headings.match(cell.text))
        ]
        if key in known and len(set(known)) > best[1]:
            best = (index, len(set(known)))
            if any(headings.fields[name].kind.numeric for name in known):
                break  # no title has such a heading, and a later table must not hide this one
    return best


def read_table(grid: Grid, headings: Headings, key: str, log: ProblemLog) -> list[Record]:
    """The rows under the headings. `key` is the column that names a row. Problems go to `log`."""
    if grid.too_long:
        message = f"the table has more rows than the limit of {MAX_TABLE_ROWS:,}"
        raise WorkbookError(Problem(grid.file, message, "Merge like rows, or split the table", grid.sheet))
    log.notes += grid.notes
    rows = grid.rows
    index, known = find_headings(rows, headings, key)
    if not known:
        message = f"no row of headings has a column called {key}" if rows else "the table is empty"
        mend = f"Put one row of headings, with {key} among them, above the values"
        log.errors.append(Problem(grid.file, message, mend, grid.sheet or "line 1"))
        return []
    sideways = known == 1 and len(rows[index]) > 1 and _has_fields_down_the_side(rows[index:], headings)
    if sideways:
        rows, index = _transposed(rows[index:]), 0
    header, body = rows[index], rows[index + 1 :]
    columns = _columns(header, body, headings, log)
    if grid.delimiter and not sideways:
        _check_widths(grid, index, {at: headings.fields[name].kind for at, (name, _) in columns.items()}, log)
    for row in rows[:index]:
        if _looks_like_values(row, columns, headings, key):
            message = "this row looks like values, but stands above the headings and is ignored"
            log.warnings.append(problem_at(row[min(row)], message, "Move it below them, or remove it"))
    if body and _take_units(body[0], columns, headings, key):
        body = body[1:]
    return _records(header, body, columns, key, log)


def _has_fields_down_the_side(rows: list[_Row], headings: Headings) -> bool:
    return sum(headings.knows(row[min(row)].text) for row in rows[:200] if row) > 1


def _transposed(rows: list[_Row]) -> list[_Row]:
    columns: dict[int, _Row] = {}
    for number, row in enumerate(rows):
        for at, cell in row.items():
            columns.setdefault(at, {})[number] = cell
    return [columns[at] for at in sorted(columns)]


def _check_widths(grid: Grid, index: int, kinds: dict[int, Kind], log: ProblemLog) -> None:
    """A delimiter inside a value moves every later value under the wrong heading."""
    width = grid.widths[index]
    body = [
        (row, cells)
        for row, cells in zip(grid.rows[index + 1 :], grid.widths[index + 1 :], strict=True)
        if len(row) > 1
    ]
    for row, cells in body:
        if cells > width and (max(row) >= width or (grid.delimiter == "," and _may_split_a_number(row, kinds))):
            mend = f"Put quotes around a value that holds {grid.delimiter!r}, and give every column a heading"
            log.error(row[min(row)], f"this row has {cells} cells, but there are {width} headings", mend)
    if len(body) > 1 and body[-1][1] < width <= min(cells for _, cells in body[:-1]):
        row, cells = body[-1]
        message = f"the last row has only {cells} of {width} cells"
        log.warnings.append(problem_at(row[min(row)], message, "Check that the file is not cut short"))


def _may_split_a_number(row: _Row, kinds: dict[int, Kind]) -> bool:
    return any(
        re.fullmatch(r"\d+,\d{3}\D*" if kind is Kind.COUNT else r"\d+,\d.*", f"{row[at].text},{row[at + 1].text}")
        for at, kind in kinds.items()
        if kind.numeric and at in row and at + 1 in row
    )


def _columns(header: _Row, body: list[_Row], headings: Headings, log: ProblemLog) -> dict[int, MatchedHeading]:
    filled: dict[int, Cell] = {}
    for row in body:
        filled |= {at: cell for at, cell in row.items() if at not in filled and not cell.blank}
    columns: dict[int, MatchedHeading] = {}
    for at, cell in header.items():
        try:
            if cell.fault:
                raise Unreadable(*cell.fault)
            heading = headings.match(cell.text)
            if heading is None and at in filled:
                headings.refuse_near_miss(cell.text)
                _ignore_column(cell, filled[at], log)
        except Unreadable as error:
            if at in filled:
                log.error(cell, error.message, error.mend, cell.text[:60])
            continue
        if heading and at in filled:
            if any(heading.name == other.name for other in columns.values()):
                log.error(cell, f"two columns mean {heading.name}", "Merge them, or remove one", heading.name)
            columns[at] = heading
    for at in sorted(filled.keys() - header.keys())[:5]:
        log.notes.append(
            problem_at(filled[at], f"the column with {quoted(filled[at].text)} has no heading, and is ignored")
        )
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


def _looks_like_values(row: _Row, columns: dict[int, MatchedHeading], headings: Headings, key: str) -> bool:
    filled = {heading.name: row[at].text for at, heading in columns.items() if at in row}
    numbers = [text for name, text in filled.items() if headings.fields[name].kind.numeric]
    return key in filled and len(row) > 2 and bool(numbers) and all(map(_QUANTITY.fullmatch, numbers))


def _take_units(row: _Row, columns: dict[int, MatchedHeading], headings: Headings, key: str) -> bool:
    """If the row under the headings holds nothing but units, give them to their columns."""
    units = {}
    for at, heading in columns.items():
        if at not in row or row[at].blank:
            continue
        unit, kind = row[at].text.strip("()[]"), headings.fields[heading.name].kind
        if heading.name == key and unit.lower() not in _UNIT_ROW_NAMES:
            return False
        if kind.numeric:
            try:
                check_unit(unit, kind)
            except Unreadable:
                return False
            if unit[:1].isdecimal() or heading.unit not in ("", unit):
                return False
            units[at] = heading._replace(unit=unit)
    columns.update(units)
    return bool(units)


def _records(
    header: _Row, body: list[_Row], columns: dict[int, MatchedHeading], key: str, log: ProblemLog
) -> list[Record]:
    records = []
    last_full = max((index for index, row in enumerate(body) if len(row) > 1), default=len(body))
    footer = next((index for index in range(last_full, len(body)) if not body[index]), len(body))
    titles = [cell.text for cell in header.values()]
    for index, row in enumerate(body):
        record = {
            heading.name: row[at]._replace(unit=heading.unit) if heading.unit else row[at]
            for at, heading in columns.items()
            if at in row
        }
        if all(cell.blank for cell in record.values()) or [cell.text for cell in row.values()] == titles:
            continue
        first = record.get(key) or next(iter(record.values()))
        if len(row) == 1 and (index > footer or first.text.startswith("#")):
            log.notes.append(problem_at(first, f"{quoted(first.text)} is taken for a remark, and is ignored"))
        elif key in record and _TOTAL.fullmatch(first.text):
            message = f"the row {quoted(first.text)} is taken for a sum of the others, and is ignored"
            log.notes.append(problem_at(first, message, "If it is not, give it another name"))
        else:
            if key in record and first.text.startswith("'") and needs_apostrophe(first.text):
                record[key] = first._replace(text=first.text[1:])
            records.append(record)
    return records


def needs_apostrophe(name: str) -> bool:
    """Whether a row with this name could be taken for a total, a remark, a blank, or a row of units or headings."""
    bare = name.lstrip("'")
    special = bare.startswith("#") or bare.lower() in (*_UNIT_ROW_NAMES, "name")
    return bool(bare) and (special or is_blank(bare) or bool(_TOTAL.fullmatch(bare)))
