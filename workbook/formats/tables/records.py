"""A short table, from a text file or a sheet, as a record for each row."""

import re
from pathlib import Path

from ...errors import Problem, WorkbookError
from ...files import read_bytes
from ..cells import Cell, is_blank, problem_at
from ..kinds import Kind
from ..problem_log import ProblemLog
from ..text import decode
from .delimited import delimited_grid
from .grid import MAX_TABLE_ROWS, Grid, GridRow
from .headings import Headings
from .layout import (
    TOTAL,
    UNIT_ROW_NAMES,
    HeadingsByColumn,
    find_headings,
    is_left_out,
    match_columns,
    take_units,
    too_wide,
)

Record = dict[str, Cell]  # a row's filled cells by field, each with its column's unit

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")  # the last three only to be refused by name
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
_QUANTITY = re.compile(r"[0-9][0-9.,:]* ?[^\s0-9]*|n/a|-")


def read_grids(path: Path, headings: Headings, max_bytes: int) -> list[Grid]:
    """The one grid of a text table, or those of a workbook's sheets."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from ..xlsx.grids import sheet_grids

        return sheet_grids(path, max_bytes)
    notes: list[Problem] = []
    grid = delimited_grid(decode(read_bytes(path, max_bytes), str(path), notes), str(path), headings.knows)
    grid.notes += notes
    return [grid]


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
    first_values = {at: cell for row in reversed(body) for at, cell in row.items() if not cell.blank}
    columns = match_columns(header, first_values, headings, log)
    if grid.delimiter and not sideways:
        _check_widths(grid, index, {at: headings.fields[name].kind for at, (name, _) in columns.items()}, log)
    for row in rows[:index]:
        if _looks_like_values(row, columns, headings, key):
            message = "this row looks like values, but stands above the headings and is ignored"
            log.warnings.append(problem_at(row[min(row)], message, "Move it below them, or remove it"))
    if body and take_units(body[0], columns, headings, key):
        body = body[1:]
    return _records(header, body, columns, key, log)


def _has_fields_down_the_side(rows: list[GridRow], headings: Headings) -> bool:
    return sum(headings.knows(row[min(row)].text) for row in rows[:200] if row) > 1


def _transposed(rows: list[GridRow]) -> list[GridRow]:
    columns: dict[int, GridRow] = {}
    for number, row in enumerate(rows):
        for at, cell in row.items():
            columns.setdefault(at, {})[number] = cell
    return [columns[at] for at in sorted(columns)]


def _check_widths(grid: Grid, index: int, kinds: dict[int, Kind], log: ProblemLog) -> None:
    width = grid.widths[index]
    body = [
        (row, cells)
        for row, cells in zip(grid.rows[index + 1 :], grid.widths[index + 1 :], strict=True)
        if len(row) > 1
    ]
    for row, cells in body:
        if cells > width and (max(row) >= width or (grid.delimiter == "," and _may_split_a_number(row, kinds))):
            log.errors.append(too_wide(grid.file, row[min(row)].place, cells, width, grid.delimiter))
    if len(body) > 1 and body[-1][1] < width <= min(cells for _, cells in body[:-1]):
        row, cells = body[-1]
        message = f"the last row has only {cells} of {width} cells"
        log.warnings.append(problem_at(row[min(row)], message, "Check that the file is not cut short"))


def _may_split_a_number(row: GridRow, kinds: dict[int, Kind]) -> bool:
    return any(
        re.fullmatch(r"\d+,\d{3}\D*" if kind is Kind.COUNT else r"\d+,\d.*", f"{row[at].text},{row[at + 1].text}")
        for at, kind in kinds.items()
        if kind.numeric and at in row and at + 1 in row
    )


def _looks_like_values(row: GridRow, columns: HeadingsByColumn, headings: Headings, key: str) -> bool:
    filled = {heading.name: row[at].text for at, heading in columns.items() if at in row}
    numbers = [text for name, text in filled.items() if headings.fields[name].kind.numeric]
    return key in filled and len(row) > 2 and bool(numbers) and all(map(_QUANTITY.fullmatch, numbers))


def _records(
    header: GridRow, body: list[GridRow], columns: HeadingsByColumn, key: str, log: ProblemLog
) -> list[Record]:
    records = []
    last_full = max((index for index, row in enumerate(body) if len(row) > 1), default=len(body))
    footer = next((index for index in range(last_full, len(body)) if not body[index]), len(body))
    for index, row in enumerate(body):
        record = {
            heading.name: row[at]._replace(unit=heading.unit) if heading.unit else row[at]
            for at, heading in columns.items()
            if at in row
        }
        name, is_remark = record.get(key), len(row) == 1 and index > footer
        if all(cell.blank for cell in record.values()) or is_left_out(row, header, log, name=name, is_remark=is_remark):
            continue
        if name and name.text.startswith("'") and needs_apostrophe(name.text):
            record[key] = name._replace(text=name.text[1:])
        records.append(record)
    return records


def needs_apostrophe(name: str) -> bool:
    """Whether a row with this name could be taken for a total, a remark, a blank, or a row of units or headings."""
    bare = name.lstrip("'")
    special = bare.startswith("#") or bare.lower() in (*UNIT_ROW_NAMES, "name")
    return bool(bare) and (special or is_blank(bare) or bool(TOTAL.fullmatch(bare)))
