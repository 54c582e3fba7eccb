"""The columns that a trace may have, and the row that heads them."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable
from ..formats.kinds import Kind
from ..formats.tables.delimited import find_delimiter
from ..formats.tables.grid import TITLE_ROWS
from ..formats.tables.headings import Headings, MatchedHeading
from ..model.fields import OPERATIONS, Field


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
OF_TRAFFIC = ("time", "job", "node", *TRAFFIC_COLUMNS)
OF_TIMINGS = ("event", "job", "scenario", "time", "start", "end", "duration", "size")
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


def _headings(times: Kind) -> Headings:
    kinds = {
        **dict.fromkeys((*OF_TRAFFIC, *OF_TIMINGS), Kind.TEXT),
        **dict.fromkeys(_TIMES, times),
        **{name: measure.kind for name, measure in TRAFFIC_COLUMNS.items()},
        "duration": Kind.DURATION,
        "size": Kind.SIZE,
    }
    return Headings({name: Field(name, name, kind, "") for name, kind in kinds.items()}, _ALIASES)


# A time's heading may give a zone or a date's pattern, as `time (UTC)`, or a unit, as `time_ms`.
_DATED, _ELAPSED = _headings(Kind.DATE), _headings(Kind.DURATION)
_OF_WORDS = Headings({name: field for name, field in _DATED.fields.items() if not field.kind.numeric})


def match(text: str) -> MatchedHeading | None:
    """None for a column to ignore. Raises `Unreadable` if its unit does not fit."""
    if text.lstrip().startswith("#"):
        return None
    if heading := _DATED.match(re.sub(r"(?i)[_ ]utc$", " (UTC)", text.strip())):
        return heading
    with suppress(Unreadable):
        return _ELAPSED.match(text)
    return None


def refuse_near_miss(text: str, cells: Iterable[str]) -> None:
    """A column of words, such as `status`, is no count of stats, however like it its heading is."""
    (_DATED if any(cell[:1].isdigit() for cell in cells) else _OF_WORDS).refuse_near_miss(text)


def _name(text: str) -> str | None:
    with suppress(Unreadable):
        return heading.name if (heading := match(text)) else None
    return "?"


class Header(NamedTuple):
    cells: list[str]
    delimiter: str
    line: int
    offset: int  # of the header in the text


def find_header(file: str, text: str) -> Header:
    """The first row that names a time or an event, and another column of a trace."""
    delimiter = find_delimiter(text, lambda cell: _name(cell) is not None)
    start = io.StringIO(text[:1_000_000])
    reader = csv.reader(iter(start.readline, ""), delimiter=delimiter, skipinitialspace=True)
    offset, line = 0, 1
    with suppress(csv.Error):
        for cells in islice(reader, 4 * TITLE_ROWS):
            names = {_name(cell) for cell in cells[:1000]} - {None}
            if len(names) > 1 and names & {"time", "event"}:
                return Header([cell.strip() for cell in cells], delimiter, line, offset)
            offset, line = start.tell(), reader.line_num + 1
    message = "this is not output of fio, IOR, mdtest or iperf3, or a trace" if text.strip() else "the file is empty"
    mend = "A trace has headings such as `time,job,read_bytes` or `job,event,start,duration (s)`"
    raise WorkbookError(Problem(file, message, mend))
