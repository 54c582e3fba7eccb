"""A trace as a table: the columns that it may have, and their numbers and times."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import Problem
from ..formats.cells import Unreadable, is_blank, quoted
from ..formats.kinds import Kind
from ..formats.numbers import some
from ..formats.tables.arrays import MAX_ALIKE, ArrayTable, Numbers, RowNumbers
from ..formats.tables.delimited import first_rows
from ..formats.tables.grid import Grid
from ..formats.tables.headings import Headings, MatchedHeading
from ..formats.tables.layout import find_headings
from ..inventory.values import parse_choice
from ..model.fields import OPERATIONS, Field
from .clock import Clock
from .reading import UnknownContent
from .trace_times import clock_of_numbers, dated_times

SADF = "hostname;interval;timestamp;"  # how its headings start
# What exporters write for no sample, beside the blanks that any table may have, such as null and n/a.
NO_SAMPLE = {
    spell(word)
    for word in ("undefined", "none", "nil", "no data", "no value", "nan", "-nan", "#n/a", "\\n")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
} | {"NaN"}
_LARGEST = 1e24


class TrafficColumn(NamedTuple):
    """What a column of traffic holds."""

    operation: str
    kind: Kind  # of its cells

    @property
    def counts(self) -> bool:
        return self.kind in (Kind.SIZE, Kind.COUNT)

    @property
    def unit(self) -> str:
        return (Kind.RATE if self.kind in (Kind.SIZE, Kind.RATE) else Kind.OPERATIONS).unit


_WAYS = ("read", "write")
TRAFFIC_COLUMNS = {
    **{f"{way}_bytes": TrafficColumn(way, Kind.SIZE) for way in _WAYS},
    **{f"{way}_rate": TrafficColumn(way, Kind.RATE) for way in _WAYS},
    **{f"{way}_ops": TrafficColumn(f"{way}_ops", Kind.COUNT) for way in _WAYS},
    **{f"{operation}_ops": TrafficColumn(operation, Kind.COUNT) for operation in OPERATIONS},
    **{f"{operation}_rate": TrafficColumn(operation, Kind.OPERATIONS) for operation in OPERATIONS},
}
_OF_TRAFFIC = ("time", "job", "node", *TRAFFIC_COLUMNS)
_OF_TIMINGS = ("event", "job", "scenario", "time", "start", "end", "duration", "size")
_TIMES = ("time", "start", "end")
_ALIASES = {
    **dict.fromkeys(("timestamp", "datetime", "date time", "elapsed"), "time"),
    **dict.fromkeys(("job name", "job id", "name"), "job"),
    **dict.fromkeys(("host", "hostname", "client", "instance", "pod"), "node"),
    **dict.fromkeys(("start time", "started"), "start"),
    **dict.fromkeys(("end time", "ended"), "end"),
    **{f"{name}_total": name for name, measure in TRAFFIC_COLUMNS.items() if measure.counts},
    **{f"{operation}s": f"{operation}_ops" for operation in OPERATIONS},
    "bytes read": "read_bytes",
    "bytes written": "write_bytes",
}


def _fields(times: Kind) -> dict[str, Field]:
    kinds = {
        **dict.fromkeys((*_OF_TRAFFIC, *_OF_TIMINGS), Kind.TEXT),
        **dict.fromkeys(_TIMES, times),
        **{name: measure.kind for name, measure in TRAFFIC_COLUMNS.items()},
        "duration": Kind.DURATION,
        "size": Kind.SIZE,
    }
    return {name: Field(name, name, kind, "") for name, kind in kinds.items()}


class _TraceHeadings(Headings):
    """A time's heading may give a zone or a date's pattern, as `time (UTC)`, or a unit, as `time_ms`."""

    def __init__(self) -> None:
        super().__init__(_fields(Kind.DATE), _ALIASES)
        self._elapsed = Headings(_fields(Kind.DURATION), _ALIASES)
        self._of_words = Headings({name: field for name, field in self.fields.items() if not field.kind.numeric})

    def match(self, text: str) -> MatchedHeading | None:
        if text.lstrip().startswith("#"):
            return None
        if heading := super().match(re.sub(r"(?i)[_ ]utc$", " (UTC)", text.strip())):
            return heading
        with suppress(Unreadable):
            return self._elapsed.match(text)
        return None

    def refuse_near_miss(self, text: str, first_value: str) -> None:
        """A column of words, such as `status`, is no count of stats, however like it its heading is."""
        if text.startswith("#"):
            return
        if first_value[:1].isdigit():
            super().refuse_near_miss(text, first_value)
        else:
            self._of_words.refuse_near_miss(text, first_value)


HEADINGS = _TraceHeadings()


def is_heading(text: str) -> bool:
    """Whether the text names a column of a trace, even with a unit that does not fit."""
    with suppress(Unreadable):
        return HEADINGS.match(text) is not None
    return True


def without_heading_mark(text: str, file: str, notes: list[Problem]) -> str:
    """Programs such as sadf start their line of headings with #, which is then no part of the first heading."""
    for marked in re.finditer(r"^# ?(([^#\n,;|\t]+)[,;|\t].*)$", text[:20_000], re.MULTILINE):
        cells = re.split(r"[,;|\t]", marked[1])
        if is_heading(cells[0]) and sum(map(is_heading, cells)) > 1:
            if not marked[1].startswith(SADF):
                message = f"the # before the headings is dropped, so the column {quoted(cells[0])} is read"
                notes.append(Problem(file, message, "To have it ignored, start its heading with ##"))
            return text.replace(marked[0], marked[1])
    return text


def find_heading_row(text: str, file: str) -> tuple[Grid, int]:
    """The first rows of a trace, and the index of the one that has its headings."""
    start = first_rows(text, file, is_heading)
    index, known = max((find_headings(start.rows, HEADINGS, key) for key in ("time", "event")), key=lambda f: f[1])
    if not known or len(start.rows[index]) < 2:
        message = "this is not output of fio, IOR, mdtest, IO500 or iperf3, or a trace"
        mend = "A trace has headings such as `time,job,read_bytes` or `job,event,start,duration (s)`"
        if first := next((list(row.values()) for row in start.rows if len(row) > 1), None):
            message += f": no heading is a time, in {some([quoted(cell.text) for cell in first], 3)}"
        raise UnknownContent(Problem(file, message if text.strip() else "the file is empty", mend))
    return start, index


class TraceTable(ArrayTable):
    """A long table with times, and numbers that cannot be negative."""

    def refuse_unless_trace(self) -> None:
        """A trace is of traffic, which has a time, or of timings, which has an event."""
        timings = "event" in self.columns
        for name in (name for name in self.columns if name not in (_OF_TIMINGS if timings else _OF_TRAFFIC)):
            message = f"it is no column of {'timings, which have an event' if timings else 'traffic'}"
            self.refuse(None, name, message, "Keep traffic and timings in separate files, or start its heading with #")
        if not timings and not ("time" in self.columns and self.columns.keys() & TRAFFIC_COLUMNS):
            mend = "Add one, as read_bytes or read_rate (GB/s)"
            self.refuse(None, "", "no counter or rate stands beside a time", mend)
        self.raise_errors()

    def refusal(self, name: str, rows: RowNumbers) -> Callable[[int, str, str], None]:
        """A way to refuse one of these rows by its place among them."""
        return lambda at, message, mend: self.refuse(rows[at], name, message, mend)

    def choices(self, column: str, choices: Sequence[str]) -> list[str]:
        codes, typed = self.names(column)
        chosen = [""] * len(typed)
        for code, text in enumerate(typed):
            try:
                chosen[code] = parse_choice(text, choices)
            except Unreadable as error:
                self.refuse(np.argmax(codes == code), column, error.message, error.mend)
                if chosen[:code].count("") >= MAX_ALIKE:
                    break
        return [chosen[code] for code in codes]

    def numbers(self, name: str, kind: Kind, unit: str = "") -> Numbers:
        """A column in its kind's unit, with NaN where there is no sample."""
        unit = unit or self.units[name] or ("B" if name.endswith("_bytes") else "")
        cells = self.columns[name]
        cells[pd.Series(cells, dtype=object).isin(NO_SAMPLE)] = ""
        values = self.quantities(name, kind, unit)
        self.refuse_rows(values < 0, name, "it is negative", "Leave the cell empty if there was no sample")
        self.refuse_rows(values > _LARGEST, name, "it is out of range", "Check the number and its unit")
        return values

    def times(self, name: str, *, required: bool = True) -> tuple[Numbers, Clock]:
        """A column in seconds on its clock, to the microsecond."""
        cells, unit = self.columns[name], self.units[name]
        first = next((cell for cell in cells if not is_blank(cell)), "")
        clock = Clock.ELAPSED
        if re.search(r"\d[-/.] ?\d+[-/.] ?\d|\d{8}T|[^\W\d]{3}.* \d{4}|\d-[^\W\d]{3}-\d", first):
            seconds, clock = dated_times(self, name)
        else:
            unit = "" if unit.upper() == "UTC" else unit
            seconds = self.quantities(name, Kind.DURATION, unit or "s")
            try:
                seconds, clock = clock_of_numbers(seconds, unit_given=bool(unit))
            except Unreadable as error:
                self.refuse(None, name, error.message, error.mend)
        if required and not self.errors_in(name):
            self.refuse_rows(np.isnan(seconds), name, "this row has no time", "Fill it in, or remove the row")
        return seconds.round(6), clock
