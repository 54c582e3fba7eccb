"""A trace in any of its forms: a table of traffic or timings, or the series that a monitoring system exported."""

import re
from dataclasses import replace
from pathlib import Path

from ..errors import Problem, WorkbookError
from ..formats.numbers import some
from .exported_series import demands_of_series
from .exported_table import holds_series, table_series
from .options import TraceOptions
from .prometheus import PROMETHEUS, prometheus_series
from .timings import Events, read_timings
from .trace_table import HEADINGS, TraceTable, find_heading_row, without_heading_mark
from .traffic import Demand, read_traffic


def read_trace(file: str, text: str, options: TraceOptions, notes: list[Problem]) -> tuple[list[Demand], list[Events]]:
    demands, events = _read(file, text, options, notes)
    if not options.job:
        return demands, events
    names = list(dict.fromkeys([*(each.job for each in demands), *(each.name for each in events)]))
    kept = [name for name in names if len(names) == 1 or name.casefold() == options.job.casefold()]
    if names and not kept:
        message = f"it holds several jobs, and none is {options.job}: {some(names)}"
        raise WorkbookError(Problem(file, message, f"Drop {options.job}=, or export that job alone"))
    return (
        [replace(each, job=options.job) for each in demands if each.job in kept],
        [replace(each, name=options.job) for each in events if each.name in kept],
    )


def _read(file: str, text: str, options: TraceOptions, notes: list[Problem]) -> tuple[list[Demand], list[Events]]:
    options = replace(options, job=options.job or Path(file).stem)
    if re.search(PROMETHEUS, text[:2000]):
        return demands_of_series(file, prometheus_series(file, text, notes), options, notes), []
    text = without_heading_mark(text, file, notes)
    start, index = find_heading_row(text, file)
    if holds_series(start, index, options):
        return demands_of_series(file, table_series(text, start, index, notes), options, notes), []
    table = TraceTable(text, start, index, HEADINGS, notes, kept=("job", "event"))
    table.refuse_unless_trace()
    return ([], read_timings(table)) if "event" in table.columns else (read_traffic(table), [])
