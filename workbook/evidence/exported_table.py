"""A table with a time and a column for each series, as Grafana and `sadf -d` write it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from ..errors import Problem, WorkbookError
from ..formats.cells import Unreadable, is_blank
from ..formats.kinds import Kind
from ..formats.tables.arrays import Numbers, RowNumbers
from ..formats.tables.grid import Grid
from ..formats.tables.headings import Headings, MatchedHeading
from ..model.fields import Field
from .exported_series import ExportedSeries
from .options import TraceOptions
from .trace_table import HEADINGS, NO_SAMPLE, SADF, TRAFFIC_COLUMNS, TraceTable, is_heading
from .traffic import Samples

_DEVICES = ("DEV", "IFACE")
# sadf's columns of traffic, each with its operation and unit. Its kB is 1,024 bytes, and a block is half of that.
_SADF_COLUMNS = {
    "rkB/s": ("read", "KiB/s"),
    "wkB/s": ("write", "KiB/s"),
    "bread/s": ("read", "KiB/s"),
    "bwrtn/s": ("write", "KiB/s"),
    "rxkB/s": ("", "KiB/s"),
    "txkB/s": ("", "KiB/s"),
    "getatt/s": ("stat", "ops/s"),
}
_IN_BLOCKS = ("bread/s", "bwrtn/s")
_SADF_EVENT = re.compile(r"^[^;\n]*;-1;.*", re.MULTILINE)  # a restart or a comment
_LABEL = re.compile(r'(\w+)="([^"]*)"')


def _known(heading: str) -> MatchedHeading | None:
    with suppress(Unreadable):
        return HEADINGS.match(heading)
    return None


def holds_series(start: Grid, index: int, options: TraceOptions) -> bool:
    """Whether the other columns say the traffic, since none has a trace's own heading or `--series` names one."""
    below = next(filter(None, start.rows[index + 1 :]), {})
    names, others = set(), []
    for at, (heading, *_) in start.rows[index].items():
        name = known.name if (known := _known(heading)) else ""
        # `Opens` is a trace's running total, but not if Grafana wrote rates under it.
        of_rates = name.endswith("_ops") and at in below and below[at].text.endswith("/s")
        if is_heading(heading) and not of_rates:
            names.add(name)
        elif not heading.startswith("#"):
            others.append(heading)
    chosen = any(rule.words and rule.matches(heading) for rule in options.rules for heading in others)
    return bool(others) and "event" not in names and (chosen or names <= {"time", "job", "node"})


class _SeriesHeadings(Headings):
    """The time, the job, the node and the device keep their meaning. Any other heading is a series."""

    def __init__(self, series: Sequence[str]) -> None:
        fields = {name: Field(name, name, Kind.RATE, "") for name in series}
        super().__init__({**HEADINGS.fields, **fields, "device": Field("device", "device", Kind.TEXT, "")})
        self._series = series

    def match(self, text: str) -> MatchedHeading | None:
        if text in self._series or text in _DEVICES:
            return MatchedHeading("device" if text in _DEVICES else text)
        return HEADINGS.match(text)

    def refuse_near_miss(self, text: str, first_value: str) -> None:
        """No heading is misspelled, since each is the name of its series."""


def table_series(text: str, start: Grid, index: int, notes: list[Problem]) -> list[ExportedSeries]:
    headings = [cell.text for cell in start.rows[index].values()]
    sadf = ";".join(headings).startswith(SADF)
    if sadf:
        if f"# {SADF}" in text or headings[-1].endswith("[...]"):
            mend = "Export one activity without -h, as `sadf -d FILE -- -d` or `sadf -d FILE -- -n DEV`"
            raise WorkbookError(Problem(start.file, "this output of sadf has several tables, or repeats columns", mend))
        text = _SADF_EVENT.sub("", text)
    columns = [each for each in headings if not each.startswith("#") and each not in _DEVICES]
    columns = [each for each in columns if (known := _known(each)) is None or known.name in TRAFFIC_COLUMNS]
    table = TraceTable(text, start, index, _SeriesHeadings(columns), notes)
    columns = [each for each in columns if each in table.columns]
    if sadf and not _SADF_COLUMNS.keys().isdisjoint(columns):
        columns = [each for each in columns if each in _SADF_COLUMNS]
        notes.append(Problem(table.file, "sadf counts all of a device's traffic", "Check that it is shared storage's"))
    times, clock = table.times("time")
    groups = list(_groups(table))
    table.raise_errors()
    numbers = cache(table.numbers)

    def samples(column: str, rows: RowNumbers) -> Callable[[Kind, str], Samples]:
        def refuse(at: int, message: str, mend: str) -> None:
            table.refuse(rows[at], column, message, mend)
            table.raise_errors()

        def read(kind: Kind, unit: str) -> Samples:
            values: Numbers = numbers(column, kind, "" if kind is Kind.COUNT else unit)
            table.raise_errors()
            return Samples(times[rows], values[rows] / (2 if column in _IN_BLOCKS else 1), refuse, resampled=not sadf)

        return read

    found = []
    for column in columns:
        operation, unit = _SADF_COLUMNS.get(column) or ("", _unit(column, table))
        name, own = (column.partition("{")[0].strip(), dict(_LABEL.findall(column))) if "{" in column else (column, {})
        for job, labels, rows in groups:
            series = ExportedSeries(
                name if own else column, own | labels, clock, samples(column, rows), job, operation, unit
            )
            found.append(series)
    return found


def _groups(table: TraceTable) -> Iterator[tuple[str, dict[str, str], RowNumbers]]:
    """The rows of each job, node and device."""

    def by(column: str, rows: RowNumbers) -> dict[str, RowNumbers]:
        return table.groups(column, rows) if column in table.columns else {"": rows}

    for job, of_job in by("job", table.all_rows).items():
        for node, of_node in by("node", of_job).items():
            for device, rows in by("device", of_node).items():
                yield job, {label: value for label, value in (("node", node), ("device", device)) if value}, rows


def _unit(column: str, table: TraceTable) -> str:
    """The unit in the heading's brackets, or else in the first cell that has one."""
    if bracketed := re.search(r"[(\[]([^()\[\]]*(?:/s|ps|B))[)\]]$", column):
        return bracketed[1]
    cells = (cell for cell in table.columns[column][:2000] if cell not in NO_SAMPLE and not is_blank(cell))
    unit = next((found[1] for cell in cells if (found := re.fullmatch(r"[-\d.,\s]+([^\W\d_].*)", cell.strip()))), "")
    if unit and not re.fullmatch(r"[eE][-+]?\d+", unit):
        return unit
    known = _known(column)  # a trace's own heading
    return {Kind.SIZE: "B", Kind.COUNT: "count"}.get(TRAFFIC_COLUMNS[known.name].kind, "") if known else ""
