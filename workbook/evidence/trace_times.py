"""A trace's times as seconds: dates with a time of day, Unix time, or time elapsed."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser
from numpy.typing import NDArray

from ..formats.cells import Unreadable, is_blank, quoted
from ..formats.dates import parse_date
from ..formats.tables.arrays import ArrayTable, Numbers
from .clock import Clock

HOUR = 3600
_UNIX = (1e9, 7e9)  # the years 2001 to 2191
_SPREADSHEET_DAYS = (36_526, 73_051)  # the years 2000 to 2099
_MIDNIGHT = datetime(2000, 1, 1)
_MEND = "Write times as 2026-03-03T10:00:00Z"


class ClockChange(NamedTuple):
    """Two local times in a row, between which the clocks may have been put forward or back."""

    before: float
    after: float

    def repeats(self, times: Numbers) -> NDArray[np.bool_]:
        """Which times are in the hour that came twice."""
        return (self.after <= times) & (times <= self.before)


def on_night_of_change(times: Numbers) -> NDArray[np.bool_]:
    """Whether these local times are in a night on which some country changes its clocks: a Sunday's, in season."""
    moments = pd.DatetimeIndex(pd.to_datetime(times + 2 * HOUR, unit="s"))
    return np.array((moments.day_of_week == 6) & (moments.hour < 7) & moments.month.isin((3, 4, 9, 10, 11)))


def clock_changes(times: Numbers) -> list[ClockChange]:
    """The steps that are an hour longer or shorter than usual on such a night. The times are in the file's order."""
    if len(times) < 3:
        return []
    steps = np.diff(times)
    usual = float(np.median(steps))
    if usual < 0:
        return clock_changes(times[::-1])
    odd = np.flatnonzero(np.abs(np.abs(steps - usual) - HOUR) <= min(usual / 2, 60))
    if not len(odd) or np.mean(steps < 0) > 0.25:  # rows in no order say nothing
        return []
    return [ClockChange(times[at], times[at + 1]) for at in odd[on_night_of_change(times[odd])]]


def clock_of_numbers(seconds: Numbers, *, unit_given: bool) -> tuple[Numbers, Clock]:
    """Large numbers count from 1970, in seconds or, with no unit in the heading, in whichever finer unit fits."""
    known = seconds[~np.isnan(seconds)]
    if not len(known):
        return seconds, Clock.ELAPSED
    low, high = known.min(), known.max()
    for scale in (1,) if unit_given else (1, 1e3, 1e6, 1e9):
        if _UNIX[0] <= low / scale and high / scale < _UNIX[1]:
            return seconds / scale, Clock.UTC
    if max(high, -low) >= _UNIX[0]:
        raise Unreadable(f"times from {low:.15g} to {high:.15g} s are neither Unix time nor time elapsed", _MEND)
    if not unit_given and _SPREADSHEET_DAYS[0] <= low and high < _SPREADSHEET_DAYS[1]:
        raise Unreadable(f"{low:.15g} could be seconds or a spreadsheet's date", f"{_MEND}, or head them `time (s)`")
    return seconds, Clock.ELAPSED


def dated_times(table: ArrayTable, name: str) -> tuple[Numbers, Clock]:
    """In brackets, the column's heading may give UTC, or the pattern of its dates."""
    cells, heading, conventions = table.columns[name], table.units[name], table.conventions
    codes, texts = pd.factorize(cells)
    # Days and times of day repeat, so each is read once. The hour ends at the first colon.
    cuts = [colon - 2 if (colon := text.find(":")) > 2 else len(text) for text in texts]
    day_codes, days = pd.factorize(np.array([text[:cut] for text, cut in zip(texts, cuts, strict=True)], dtype=object))
    time_codes, times = pd.factorize(
        np.array([text[cut:] for text, cut in zip(texts, cuts, strict=True)], dtype=object)
    )
    day_codes, time_codes = day_codes[codes], time_codes[codes]
    for day in days:
        conventions.learn_date(day)

    def midnight(day: str) -> float:
        if is_blank(day):
            return np.nan
        parsed = parse_date(re.sub(r"(T|,? at|,)? *$", "", day), conventions, pattern=heading)
        return (parsed - date(1970, 1, 1)).total_seconds()

    def each(read: Callable[[str], Any], typed: Iterable[str], of_row: NDArray[Any]) -> Numbers | None:
        values = []
        for code, text in enumerate(typed):
            try:
                values.append(read(text))
            except Unreadable as error:
                table.refuse(np.argmax(of_row == code), name, error.message, error.mend)
                return None
        return np.array(values, dtype=np.float64).take(of_row, axis=0)

    midnights, clock_times = each(midnight, days, day_codes), each(_time_of_day, times, time_codes)
    if midnights is None or clock_times is None:
        return np.full(len(cells), np.nan), Clock.LOCAL
    zoned = (clock_times[:, 1] > 0) | (heading.upper() == "UTC")
    known = ~np.isnan(midnights)
    first_zoned = zoned[np.argmax(known)]
    if (odd := known & (zoned != first_zoned)).any():
        table.refuse(np.argmax(odd), name, "some times have a zone and some have none", _MEND)
    return midnights + clock_times[:, 0], Clock.UTC if first_zoned else Clock.LOCAL


def _time_of_day(text: str) -> tuple[float, bool]:
    """Seconds since midnight, in UTC if the text has a zone, and whether it has."""
    typed = text.strip().removeprefix("T") or "00:00"
    if re.search("[A-Za-z]{3}[-+]", typed):
        raise Unreadable(f"the zone of {quoted(typed)} could be east or west of UTC", _MEND)
    try:
        moment = datetime.combine(_MIDNIGHT, time.fromisoformat(typed))  # many times quicker than dateutil
    except ValueError:
        try:
            moment = parser.parse(typed, default=_MIDNIGHT, tzinfos=_zone)
        except (ValueError, OverflowError):
            raise Unreadable(f"{quoted(text.strip())} is not a time of day", _MEND) from None
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - _MIDNIGHT.replace(tzinfo=UTC)
    return since.total_seconds(), moment.tzinfo is not None


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """Only UTC or a plain offset, since a name such as CST means several zones."""
    if name and offset != 0:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
