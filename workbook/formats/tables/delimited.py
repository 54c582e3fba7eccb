"""Text tables, with commas, semicolons, tabs or bars between their cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from ...errors import Problem, WorkbookError
from ..cells import Cell, is_blank
from .grid import HEADING_ROWS, MAX_CELLS, Grid

_DELIMITERS = (",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)  # Excel's way to name the delimiter
_TITLE_ROWS = 50  # filled rows from which the delimiter is judged
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _find_delimiter(text: str, file: str, is_heading: Callable[[str], bool]) -> str:
    """The delimiter under which some early row has the most headings that are known."""
    if declared := _DECLARED.match(text):
        return declared[1]

    def headings(delimiter: str) -> tuple[int, int]:
        rows = filter(any, (row for _, row in _rows(text[:200_000], file, delimiter, strict=False)))
        return max(((sum(map(is_heading, row[:1000])), len(row)) for row in islice(rows, _TITLE_ROWS)), default=(0, 0))

    usual = "\t" if file.lower().endswith(".tsv") else ","
    return max(dict.fromkeys((usual, *_DELIMITERS)), key=headings)


def first_rows(text: str, file: str, is_heading: Callable[[str], bool]) -> Grid:
    """Enough of a text to find its headings, if it is a table at all. Its lines must end in a line feed alone."""
    start = "\n".join(text[:1_000_000].split("\n")[:HEADING_ROWS])
    return _grid(start, file, _find_delimiter(start, file, is_heading), strict=False)


def delimited_grid(text: str, file: str, is_heading: Callable[[str], bool]) -> Grid:
    delimiter = _find_delimiter(text, file, is_heading)
    try:
        return _grid(text, file, delimiter)
    except WorkbookError:
        # Columns lined up by hand have spaces after their closing quotes.
        return _grid(re.sub(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)', '"', text), file, delimiter)


def _grid(text: str, file: str, delimiter: str, *, strict: bool = True) -> Grid:
    grid = Grid(file, delimiter=delimiter)
    count = 0
    for line, texts in _rows(text, file, delimiter, strict=strict):
        place = f"line {line}"
        row = {at: Cell(_unguarded(text), file, place) for at, raw in enumerate(texts) if (text := raw.strip())}
        grid.add(row, len(texts), line)
        if grid.too_long:
            break
        if (count := count + len(row)) > MAX_CELLS:
            raise WorkbookError(Problem(file, f"the table has over {MAX_CELLS:,} values", "Remove rows or columns"))
    return grid


def _rows(text: str, file: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row, and the line on which it starts. Only a `strict` reading raises an error for a misplaced quote."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if not strict:
            return
        message = (
            "a cell is too long, or its quote is not closed" if "limit" in str(error) else "a quote is out of place"
        )
        mend = 'Put a cell that holds quotes between quotes, and double those inside it: "a ""b"" c"'
        raise WorkbookError(Problem(file, message, mend, f"line {line}")) from None


def _is_risky(text: str) -> bool:
    """Whether a spreadsheet would run the text as a formula. Dashes alone mean a blank."""
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) and not is_blank(bare)


def _unguarded(text: str) -> str:
    return text[1:] if text[0] == "'" and _is_risky(text) else text


def delimited_bytes(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    """A table with the byte order mark that Excel needs, in which no text runs as a formula."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter)
    for row in rows:
        writer.writerow([f"'{text}" if _is_risky(text) else text for text in row])
    return out.getvalue().encode("utf-8-sig")
