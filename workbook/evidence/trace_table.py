"""A trace's cells as arrays. Plain numbers are read a column at a time, and any others as an inventory's are."""

import copy
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import Problem
from ..formats.cells import Unreadable, is_blank, key_of, quoted
from ..formats.conventions import Conventions
from ..formats.kinds import Kind
from ..formats.problem_log import ProblemLog
from ..formats.quantities import parse_quantity
from ..formats.units import unit_worth
from ..inventory.values import parse_choice
from .clock import Clock
from .series import Numbers
from .trace_columns import OF_TIMINGS, OF_TRAFFIC, TRAFFIC_COLUMNS, find_header, match, refuse_near_miss
from .trace_rows import split_rows
from .trace_times import clock_of_numbers, dated_times

Rows = NDArray[np.intp]
_SAMPLE = 2000  # cells of a column from which its way of writing numbers is learnt
_MAX_ALIKE = 5  # problems told for one column
_LARGEST = 1e24
_PADDING = " \t\u00a0\u200b\ufeff"


class TraceTable:
    """Rows are counted from 0, without the blank ones. Problems are gathered until `raise_errors`."""

    def __init__(self, file: str, text: str, notes: list[Problem]) -> None:
        self.file = file
        self._log = ProblemLog(notes=notes)
        self._header, cells, self._lines = split_rows(file, text, find_header(file, text))
        self._conventions = Conventions(point_by_default=self._header.delimiter != ";")
        self._units: dict[str, str] = {}
        self._distinct: dict[str, tuple[Rows, list[str]]] = {}
        self.columns: dict[str, NDArray[Any]] = {}
        self.ignored: dict[str, NDArray[Any]] = {}  # by heading
        self.all_rows = np.arange(len(cells))
        self._name_columns(cells)
        self.raise_errors()
        for name in self.columns.keys() - {"job", "node", "scenario", "event"}:
            column = self.columns[name]
            for cell in (*column[:_SAMPLE], *column[:: len(column) // _SAMPLE + 1]):
                if not re.search(r"\d[-/:]\d|\d\.\d+\.\d{4}", cell):  # a date says nothing of numbers
                    self._conventions.learn_number(cell)

    def refuse(self, row: int | np.integer | None, name: str, message: str, mend: str) -> None:
        if sum(problem.field == name for problem in self._log.errors) < _MAX_ALIKE:
            line = self._header.line if row is None else self._lines[row]
            self._log.errors.append(Problem(self.file, message, mend, f"line {line}", name))

    def refuse_rows(self, wrong: NDArray[np.bool_], name: str, message: str, mend: str) -> None:
        for row in np.flatnonzero(wrong)[:_MAX_ALIKE]:
            self.refuse(row, name, message, mend)

    def note(self, name: str, message: str) -> None:
        self._log.notes.append(Problem(self.file, message, field=name))

    def raise_errors(self) -> None:
        self._log.raise_errors()

    def _name_columns(self, cells: NDArray[Any]) -> None:
        for at, text in enumerate(self._header.cells):
            empty = not (cells[:, at] != "").any()
            if text.startswith("#") or (empty and key_of(text) not in ("job", "event")):
                continue
            try:
                if (heading := match(text)) is None:
                    refuse_near_miss(text, cells[:_SAMPLE, at])
                    self.ignored[text] = cells[:, at]
                    self.note("", f"the column {quoted(text)} is not one of a trace, and is ignored")
                elif heading.name in self.columns:
                    self.refuse(None, heading.name, f"two columns mean {heading.name}", "Keep one")
                else:
                    self.columns[heading.name], self._units[heading.name] = cells[:, at], heading.unit
            except Unreadable as error:
                self.refuse(None, text[:60], error.message, error.mend)
        self.raise_errors()
        timings = "event" in self.columns
        for name in (name for name in self.columns if name not in (OF_TIMINGS if timings else OF_TRAFFIC)):
            message = f"it is no column of {'timings, which have an event' if timings else 'traffic'}"
            self.refuse(None, name, message, "Keep traffic and timings in separate files, or start its heading with #")
        if not timings and not ("time" in self.columns and self.columns.keys() & TRAFFIC_COLUMNS):
            self.refuse(
                None, "", "no counter or rate stands beside a time", "Add one, as read_bytes or read_rate (GB/s)"
            )

    def _names(self, column: str) -> tuple[Rows, list[str]]:
        """For each row the index of its text, and the texts. Letter case does not part two names."""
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
        codes, names = self._names(column)
        return np.array(names, dtype=object)[codes]

    def groups(self, column: str, rows: Rows, otherwise: str = "") -> dict[str, Rows]:
        """These rows by the name in a column, or else in another. With neither column, the file's name stands in."""
        if column not in self.columns:
            return self.groups(otherwise, rows) if otherwise else {Path(self.file).stem: rows}
        codes, names = self._names(column)
        ordered = rows[np.argsort(codes[rows], kind="stable")]
        parts = np.split(ordered, np.flatnonzero(np.diff(codes[ordered])) + 1)
        groups = {names[codes[part[0]]]: part for part in parts}
        if "" in groups and otherwise in self.columns:
            for name, part in self.groups(otherwise, groups.pop("")).items():
                groups[name] = np.union1d(groups.get(name, part), part)
        elif "" in groups:
            self.refuse(groups.pop("")[0], column, f"this row has no {column}", "Fill it in on every row")
        return groups

    def choices(self, column: str, choices: Sequence[str]) -> list[str]:
        codes, typed = self._names(column)
        chosen = [""] * len(typed)
        for code, text in enumerate(typed):
            try:
                chosen[code] = parse_choice(text, choices)
            except Unreadable as error:
                self.refuse(np.argmax(codes == code), column, error.message, error.mend)
                if chosen[:code].count("") >= _MAX_ALIKE:
                    break
        return [chosen[code] for code in codes]

    def numbers(self, name: str, kind: Kind) -> Numbers:
        """A column in its kind's unit, with NaN for blanks."""
        unit = self._units[name] or ("B" if name.endswith("_bytes") else "")
        values = self._quantities(name, kind, unit)
        self.refuse_rows(values < 0, name, "it is negative", "Leave the cell empty if there was no sample")
        self.refuse_rows(values > _LARGEST, name, "it is out of range", "Check the number and its unit")
        return values

    def times(self, name: str, *, required: bool = True) -> tuple[Numbers, Clock]:
        """A column in seconds on its clock, to the microsecond."""
        cells, unit = self.columns[name], self._units[name]
        first = next((cell for cell in cells if not is_blank(cell)), "")
        clock = Clock.ELAPSED
        if re.search(r"\d[-/.] ?\d+[-/.] ?\d|\d{8}T|[^\W\d]{3}.* \d{4}|\d-[^\W\d]{3}-\d", first):
            seconds, clock = dated_times(cells, unit, self._conventions, self._refusal(name))
        else:
            unit = "" if unit.upper() == "UTC" else unit
            seconds = self._quantities(name, Kind.DURATION, unit or "s")
            try:
                seconds, clock = clock_of_numbers(seconds, unit_given=bool(unit))
            except Unreadable as error:
                self.refuse(None, name, error.message, error.mend)
        if required and not any(problem.field == name for problem in self._log.errors):
            self.refuse_rows(np.isnan(seconds), name, "this row has no time", "Fill it in, or remove the row")
        return seconds.round(6), clock

    def _refusal(self, name: str) -> Callable[[int, Unreadable], None]:
        return lambda row, error: self.refuse(row, name, error.message, error.mend)

    def _quantities(self, name: str, kind: Kind, unit: str) -> Numbers:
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
                    read[code] = parse_quantity(text, kind, unit=unit, conventions=self._conventions)
            except Unreadable as error:
                self.refuse(others[np.argmax(codes == code)], name, error.message, error.mend)
                if (failures := failures + 1) == _MAX_ALIKE:
                    break
        values[others] = read[codes]
        for remark in list(self._conventions.notes)[:1]:
            self.note(name, remark)
        self._conventions.notes.clear()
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
            return copy.deepcopy(self._conventions).number(f"1{mark}500") < 2
        return False
