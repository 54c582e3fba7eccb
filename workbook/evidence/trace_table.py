"""A trace as a table: the columns that it may have, and their numbers and times."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable, is_blank
from ..formats.kinds import Kind
from ..formats.tables.arrays import MAX_ALIKE, ArrayTable, Numbers
from ..formats.tables.delimited import first_rows
from ..formats.tables.headings import Headings, MatchedHeading
from ..formats.tables.layout import find_headings
from ..inventory.values import parse_choice
from ..model.fields import OPERATIONS, Field
from .clock import Clock
from .trace_times import clock_of_numbers, dated_times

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


_HEADINGS = _TraceHeadings()


def _is_heading(text: str) -> bool:
    """Whether the text names a column of a trace, even with a unit that does not fit."""
    with suppress(Unreadable):
        return _HEADINGS.match(text) is not None
    return True


class TraceTable(ArrayTable):
    """A table of traffic, which has a time, or of timings, which has an event."""

    def __init__(self, file: str, text: str, notes: list[Problem]) -> None:
        start = first_rows(text, file, _is_heading)
        index, known = max((find_headings(start.rows, _HEADINGS, key) for key in ("time", "event")), key=lambda f: f[1])
        if not known or sum(_is_heading(cell.text) for cell in start.rows[index].values()) < 2:
            message = "this is not output of fio, IOR, mdtest or iperf3, or a trace"
            mend = "A trace has headings such as `time,job,read_bytes` or `job,event,start,duration (s)`"
            raise WorkbookError(Problem(file, message if text.strip() else "the file is empty", mend))
        super().__init__(text, start, index, _HEADINGS, notes, kept=("job", "event"))
        timings = "event" in self.columns
        for name in (name for name in self.columns if name not in (_OF_TIMINGS if timings else _OF_TRAFFIC)):
            message = f"it is no column of {'timings, which have an event' if timings else 'traffic'}"
            self.refuse(None, name, message, "Keep traffic and timings in separate files, or start its heading with #")
        if not timings and not ("time" in self.columns and self.columns.keys() & TRAFFIC_COLUMNS):
            mend = "Add one, as read_bytes or read_rate (GB/s)"
            self.refuse(None, "", "no counter or rate stands beside a time", mend)
        self.raise_errors()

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

    def numbers(self, name: str, kind: Kind) -> Numbers:
        """A column in its kind's unit, with NaN for blanks."""
        unit = self.units[name] or ("B" if name.endswith("_bytes") else "")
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
