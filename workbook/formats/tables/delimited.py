"""Text tables, with commas, semicolons, tabs or bars between their cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ...errors import Problem, WorkbookError
from ..cells import Cell, is_blank
from .grid import MAX_CELLS, TITLE_ROWS, Grid

_DELIMITERS = (",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)  # Excel's way to name the delimiter
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def find_delimiter(text: str, is_heading: Callable[[str], bool], usual: str = ",") -> str:
    """The delimiter under which some early row has the most headings that are known."""
    if declared := _DECLARED.match(text):
        return declared[1]

    def headings(delimiter: str) -> tuple[int, int]:
        best = (0, 0)
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text[:200_000], newline=""), delimiter=delimiter, skipinitialspace=True)
            for row in islice(filter(any, rows), TITLE_ROWS):
                best = max(best, (sum(map(is_heading, row[:1000])), len(row)))
        return best

    return max(dict.fromkeys((usual, *_DELIMITERS)), key=headings)


def delimited_grid(text: str, file: str, is_heading: Callable[[str], bool]) -> Grid:
    delimiter = find_delimiter(text, is_heading, "\t" if file.lower().endswith(".tsv") else ",")
    try:
        return _grid(text, file, delimiter)
    except WorkbookError:
        # Columns lined up by hand have spaces after their closing quotes.
        return _grid(re.sub(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)', '"', text), file, delimiter)


def _grid(text: str, file: str, delimiter: str) -> Grid:
    grid = Grid(file, delimiter=delimiter)
    count = 0
    for line, texts in _rows(text, file, delimiter):
        place = f"line {line}"
        row = {at: Cell(_unguarded(text), file, place) for at, raw in enumerate(texts) if (text := raw.strip())}
        grid.add(row, len(texts))
        if grid.too_long:
            break
        if (count := count + len(row)) > MAX_CELLS:
            raise WorkbookError(Problem(file, f"the table has over {MAX_CELLS:,} values", "Remove rows or columns"))
    return grid


def _rows(text: str, file: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        message = (
            "a cell is too long, or its quote is not closed" if "limit" in str(error) else "a quote is out of place"
        )
        mend = 'Put a cell that holds quotes between quotes, and double those inside it: "a ""b"" c"'
        raise WorkbookError(Problem(file, message, mend, f"line {line}")) from None


def _is_risky(text: str) -> bool:
    """Whether a spreadsheet would run the text. Dashes alone run nothing, and mean a blank."""
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) and not is_blank(bare)


def _unguarded(text: str) -> str:
    return text[1:] if text[0] == "'" and _is_risky(text) else text


def delimited_bytes(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    """A table that Excel opens with its accents whole, and in which no text runs as a formula."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter)
    for row in rows:
        writer.writerow([f"'{text}" if _is_risky(text) else text for text in row])
    return out.getvalue().encode("utf-8-sig")
