"""A text table of any length, as an array for each column.

Its layout is judged by the same rules as a short table's. For speed, pandas splits the rows, only rows that may hold
no values are looked at one by one, and plain numbers are read a column at a time.
"""

import copy
import io
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import Problem, WorkbookError
from ..cells import Cell, Unreadable, is_blank, key_of
from ..conventions import Conventions
from ..kinds import Kind
from ..problem_log import ProblemLog
from ..quantities import parse_quantity
from ..units import unit_worth
from .grid import Grid, GridRow
from .headings import Headings
from .layout import TOTAL, is_left_out, known_columns, match_columns, take_units, too_wide

RowNumbers = NDArray[np.intp]
Numbers = NDArray[np.float64]
MAX_ALIKE = 5  # problems told for one column
_SAMPLE = 2000  # cells of a column from which its way of writing numbers is learnt
_PADDING = " \t\u00a0\u200b\ufeff"


class ArrayTable:
    """Rows are counted from 0, without those that are left out. Problems are gathered until `raise_errors`."""

    def __init__(
        self, text: str, start: Grid, index: int, headings: Headings, notes: list[Problem], kept: Collection[str] = ()
    ) -> None:
        """`start` holds the first rows of `text`, and row `index` the headings. `kept` columns count even if empty."""
        self.file, self._header, self._headings = start.file, start.rows[index], headings
        self._log = ProblemLog(warnings=notes, notes=notes)
        self._line = start.lines[index]
        self._distinct: dict[str, tuple[RowNumbers, list[str]]] = {}
        width = start.widths[index]
        cells = self._split(text, start.delimiter, width)
        filled = cells != ""
        rows = self._rows_of_values(cells, filled)
        if len(wide := rows[filled[rows, width]]):
            raise WorkbookError(too_wide(self.file, self._place(wide[0]), width + 1, width, start.delimiter))
        first_values = {at: self._cell(cells, row, at) for at in range(width) for row in rows[filled[rows, at]][:1]}
        first_values |= {at: cell for at, cell in self._header.items() if key_of(cell.text) in kept}
        columns = match_columns(self._header, first_values, headings, self._log)
        self.raise_errors()
        if len(rows) and take_units(self._row(cells, rows[0]), columns, headings):
            rows = rows[1:]
        if not len(rows):
            raise WorkbookError(Problem(self.file, "there are no rows under the headings", "Add them", self._place(0)))
        self._rows, self.all_rows = rows, np.arange(len(rows))
        self.units = {heading.name: heading.unit for heading in columns.values()}
        self.columns = {heading.name: cells[rows, at] for at, heading in columns.items()}
        titles = {at: self._header[at].text if at in self._header else "" for at in first_values if at not in columns}
        self.ignored = {title: cells[rows, at] for at, title in titles.items() if not title.startswith("#")}
        # Programs write long tables, and those that put tabs or bars between cells write decimal points too.
        self.conventions = Conventions(point_by_default=start.delimiter != ";")
        self._learn_conventions()

    def _learn_conventions(self) -> None:
        for name, column in self.columns.items():
            if self._headings.fields[name].kind is not Kind.TEXT:
                for cell in (*column[:_SAMPLE], *column[:: len(column) // _SAMPLE + 1]):
                    if not re.search(r"\d[-/:]\d|\d\.\d+\.\d{4}", cell):  # a date says nothing of numbers
                        self.conventions.learn_number(cell)

    def _split(self, text: str, delimiter: str, width: int) -> NDArray[Any]:
        """The headings and every row under them, with one more column to catch a delimiter too many."""
        try:
            return pd.read_csv(
                io.BytesIO(text.split("\n", self._line - 1)[-1].encode("utf-8", "replace")),
                sep=delimiter,
                header=None,
                names=range(width + 1),
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            ).to_numpy()
        except pd.errors.ParserError as error:
            if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
                problem = too_wide(self.file, self._place(int(found[1]) - 1), int(found[2]), width, delimiter)
            else:
                place = self._place(int(found[1])) if (found := re.search(r"at row (\d+)", str(error))) else ""
                problem = Problem(self.file, "a quote is not closed", "Close it, or remove it", place)
            raise WorkbookError(problem) from None

    def _rows_of_values(self, cells: NDArray[Any], filled: NDArray[np.bool_]) -> RowNumbers:
        """The rows that are not left out. One that starts with a digit, as nearly all do, needs no second look."""
        counts = filled.sum(axis=1)
        first = cells[np.arange(len(cells)), filled.argmax(axis=1)]
        worded = np.flatnonzero((counts > 0) & ~np.char.isdigit(first.astype("U1")))
        codes, texts = pd.factorize(first[worded])
        odd = np.array([t == first[0] or t[0] == "#" or is_blank(t) or bool(TOTAL.match(t)) for t in texts], dtype=bool)
        keep, last, log = counts > 0, np.flatnonzero(counts > 1)[-1], ProblemLog()
        known = known_columns(self._header, self._headings)
        dates = [at for at, heading in known.items() if self._headings.fields[heading.name].kind is Kind.DATE]
        for number in worded[odd[codes] | (counts[worded] == 1)]:
            row = self._row(cells, number)
            # A row with a date is no total, whatever its first cell says.
            name = None if re.search(r"\d", "".join(cells[number, dates])) else next(iter(row.values()), None)
            is_remark = number > last or cells[number, 0].startswith("# ")
            keep[number] = not is_left_out(row, self._header, log, name=name, is_remark=is_remark)
        self._log.notes += log.notes[:MAX_ALIKE]
        return np.flatnonzero(keep[1:]) + 1

    def _place(self, number: int | np.integer) -> str:
        """The line of a row that is so far under the headings."""
        return f"line {self._line + number}"

    def _cell(self, cells: NDArray[Any], number: int | np.integer, at: int) -> Cell:
        return Cell(cells[number, at].strip(), self.file, self._place(number))

    def _row(self, cells: NDArray[Any], number: int | np.integer) -> GridRow:
        return {at: self._cell(cells, number, at) for at, text in enumerate(cells[number]) if text.strip()}

    def refuse(self, row: int | np.integer | None, name: str, message: str, mend: str) -> None:
        """Without a row, the problem is with the column's heading."""
        if self.errors_in(name) < MAX_ALIKE:
            place = self._place(0 if row is None else self._rows[row])
            self._log.errors.append(Problem(self.file, message, mend, place, name))

    def refuse_rows(self, wrong: NDArray[np.bool_], name: str, message: str, mend: str) -> None:
        for row in np.flatnonzero(wrong)[:MAX_ALIKE]:
            self.refuse(row, name, message, mend)

    def errors_in(self, name: str) -> int:
        return sum(problem.field == name for problem in self._log.errors)

    def note(self, name: str, message: str) -> None:
        self._log.notes.append(Problem(self.file, message, field=name))

    def raise_errors(self) -> None:
        self._log.raise_errors()

    def names(self, column: str) -> tuple[RowNumbers, list[str]]:
        """For each row the index of its text, and the distinct texts. Letter case makes no difference."""
        if column not in self._distinct:
            codes, typed = pd.factorize(self.columns[column])
            names = [unicodedata.normalize("NFC", text).strip(_PADDING) for text in typed]
            merged, _ = pd.factorize(np.array([name.casefold() for name in names], dtype=object))
            self._distinct[column] = merged[codes], [names[at] for at in np.unique(merged, return_index=True)[1]]
        return self._distinct[column]

    def texts(self, column: str) -> NDArray[Any]:
        """Each row's name in a column; empty without one."""
        if column not in self.columns:
            return np.full(len(self.all_rows), "", dtype=object)
        codes, names = self.names(column)
        return np.array(names, dtype=object)[codes]

    def groups(self, column: str, rows: RowNumbers, otherwise: str = "") -> dict[str, RowNumbers]:
        """These rows by the name in a column, or else in another. With neither column, the file's name stands in."""
        if column not in self.columns:
            return self.groups(otherwise, rows) if otherwise else {Path(self.file).stem: rows}
        codes, names = self.names(column)
        ordered = rows[np.argsort(codes[rows], kind="stable")]
        parts = np.split(ordered, np.flatnonzero(np.diff(codes[ordered])) + 1)
        groups = {names[codes[part[0]]]: part for part in parts}
        if "" in groups and otherwise in self.columns:
            for name, part in self.groups(otherwise, groups.pop("")).items():
                groups[name] = np.union1d(groups.get(name, part), part)
        elif "" in groups:
            self.refuse(groups.pop("")[0], column, f"this row has no {column}", "Fill it in on every row")
        return groups

    def quantities(self, name: str, kind: Kind, unit: str) -> Numbers:
        """A column in its kind's unit, with NaN for blanks. `unit` is that of a cell which gives none."""
        cells = self.columns[name]
        values = np.full(len(cells), np.nan)
        with suppress(Unreadable):  # without a unit for the column, each cell must have its own
            worth = float(unit_worth(unit, kind))
            values = self._plain_numbers(cells) * worth
        others = np.flatnonzero(~np.isfinite(values) & (cells != ""))
        codes, texts = pd.factorize(cells[others])
        read, failures = np.full(len(texts), np.nan), 0
        for code, text in enumerate(texts):
            try:
                if not is_blank(text) and text.strip().lower() != "nan":
                    read[code] = parse_quantity(text, kind, unit=unit, conventions=self.conventions)
            except Unreadable as error:
                self.refuse(others[np.argmax(codes == code)], name, error.message, error.mend)
                if (failures := failures + 1) == MAX_ALIKE:
                    break
        values[others] = read[codes]
        for remark in list(self.conventions.notes)[:1]:
            self.note(name, remark)
        self.conventions.notes.clear()
        return values

    def _plain_numbers(self, cells: NDArray[Any]) -> Numbers:
        """NaN for a cell that is more than digits with the file's own decimal mark."""
        marks = [mark for mark in ".," if self._is_decimal(mark)]
        if marks != ["."]:
            point = "." if marks else "?"
            cells = np.array([cell.replace(".", "?").replace(",", point) for cell in cells], dtype=object)
        with suppress(ValueError):
            return np.where(cells == "", "nan", cells).astype(np.float64)
        return np.array(pd.to_numeric(cells, errors="coerce"), dtype=np.float64)

    def _is_decimal(self, mark: str) -> bool:
        with suppress(Unreadable):
            return copy.deepcopy(self.conventions).number(f"1{mark}500") < 2
        return False
