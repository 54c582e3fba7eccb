"""The rows under a trace's header, without blanks, remarks, units and totals."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import Problem, WorkbookError
from ..formats.cells import is_blank
from .trace_columns import Header

_TOO_WIDE = "this row has more cells than headings"


def split_rows(file: str, text: str, header: Header) -> tuple[Header, NDArray[Any], NDArray[np.intp]]:
    """The header with any row of units joined to it, the cells as text, and the line of each row."""
    width = len(header.cells)
    mend = f"Put quotes around a value that holds {header.delimiter!r}, or give its column a heading"
    try:
        cells = _cells(text, header)
    except pd.errors.ParserError as error:
        found = re.search(r"(?:in line|at row) (\d+)", str(error))  # pandas counts lines from 1, and rows from 0
        place = f"line {header.line + int(found[1]) - ('line' in found[0])}" if found else ""
        message = "a quote is not closed" if "EOF" in str(error) else _TOO_WIDE
        raise WorkbookError(Problem(file, message, mend, place)) from None
    lines = np.arange(len(cells)) + header.line
    rows = _data_rows(cells)
    if len(wide := rows[cells[rows, width] != ""]):
        raise WorkbookError(Problem(file, _TOO_WIDE, mend, f"line {lines[wide[0]]}"))
    if len(rows) and _holds_units(cells[rows[0]]):
        units = [cell.strip("()[] ") for cell in cells[rows[0], :width]]
        titles = [
            f"{title} ({unit})" if unit and unit not in title else title
            for title, unit in zip(header.cells, units, strict=True)
        ]
        header, rows = header._replace(cells=titles), rows[1:]
    if not len(rows):
        message = "there are no rows under the headings"
        raise WorkbookError(Problem(file, message, "Add the trace's rows", f"line {header.line}"))
    return header, cells[rows, :width], lines[rows]


def _cells(text: str, header: Header) -> NDArray[Any]:
    """The header and every row under it, with one more column to catch a delimiter too many."""
    frame = pd.read_csv(
        io.BytesIO(text[header.offset :].encode("utf-8", "replace")),
        sep=header.delimiter,
        header=None,
        names=range(len(header.cells) + 1),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return frame.to_numpy()


def _data_rows(cells: NDArray[Any]) -> NDArray[np.intp]:
    filled = cells != ""
    counts = filled.sum(axis=1)
    keep = (counts > 0) & (cells != cells[0]).any(axis=1)  # joined files repeat their header
    keep &= cells[:, 0].astype("U2") != "# "
    last = np.flatnonzero(counts > 1)[-1]
    for row in np.flatnonzero(keep & (counts == 1)):
        only = cells[row, np.argmax(filled[row])]
        if only.startswith("#") or is_blank(only) or (row > last and not only[0].isdigit()):
            keep[row] = False
    if cells[last, 0].strip(" :").lower() in ("total", "totals", "sum") and counts[last] < counts[0]:
        keep[last] = False
    return np.flatnonzero(keep)


def _holds_units(row: NDArray[Any]) -> bool:
    """A row of data has a digit, in its time or its duration."""
    return not re.search(r"\d", "".join(row)) and any(
        re.fullmatch(r"[(\[]?(m?s|\w*B|\w*/s)[)\]]?", cell) for cell in row
    )
