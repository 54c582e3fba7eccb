"""A date, as people type it."""

import re
from datetime import date

from dateutil.parser import parserinfo

from .cells import Unreadable, quoted, without_invisibles
from .conventions import NUMERIC_DATE, Conventions

_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(t|,? (at )?)[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?( ?[ap]m)?( ?(z|utc|gmt|[-+][0-9:]{2,5}))?$"
)
_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,2})[.日]?|([0-9]{2})([0-9]{2}))")
_WORDS = parserinfo()  # English names of months, and fillers such as "of"
_MEND = "Write it year first, as 2026-10-29"


def parse_date(text: str, conventions: Conventions | None = None, *, pattern: str = "") -> date:
    """The day, or `Unreadable`. A time of day is dropped. `pattern` is a heading's hint, such as `DD/MM/YYYY`."""
    conventions = conventions or Conventions()
    typed = _TIME.sub("", _WEEKDAY.sub("", " ".join(without_invisibles(text[:100]).lower().split())))
    if found := _YEAR_FIRST.fullmatch(typed):
        year, month, day = (part for part in found.groups() if part)
    elif found := NUMERIC_DATE.fullmatch(typed):
        year, month, day = _from_digits(found, conventions, pattern.lower())
    else:
        year, month, day = _from_words(typed, text)
    try:
        result = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except ValueError:
        raise Unreadable(f"{quoted(text)} is not a day in the calendar", _MEND) from None
    if not 1970 <= result.year < 2200:
        raise Unreadable(f"{quoted(text)} is in the year {result.year}", _MEND)
    if len(year) == 2:
        conventions.notes[f"{text.strip()} is read as {result.isoformat()}"] = None
    return result


def _from_digits(found: re.Match[str], conventions: Conventions, pattern: str) -> tuple[str, str, str]:
    first, separator, second, year = found.groups()
    if len(year) == 2 and (separator == "-" or pattern.startswith("y")):
        raise Unreadable(f"in {found[0]} the year could be first or last", _MEND)
    day_first: bool | None
    if int(first) > 12 or int(second) > 12 or int(first) == int(second):
        day_first = int(first) > 12
    elif hint := re.match(r"(d)d?\Wm|mm?\Wd", pattern):
        day_first = bool(hint[1])
    else:
        day_first = conventions.day_first(separator)
    if day_first is None:
        raise Unreadable(f"{found[0]} could be day first or month first, and nothing in the file settles it", _MEND)
    return (year, second, first) if day_first else (year, first, second)


def _from_words(typed: str, text: str) -> tuple[str, str, str]:
    words = [word for word in re.findall(r"[^\W\d_]+", typed) if not _WORDS.jump(word)]
    numbers = re.findall("[0-9]+", typed)
    if len(words) == 1 and len(numbers) == 2:
        month = _WORDS.month(words[0])
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        if month and len(day) <= 2 and len(year) in (2, 4):
            return year, str(month), day
    if re.fullmatch("[0-9]{5}", typed):
        raise Unreadable(f"{typed} is a spreadsheet's count of days", f"Format the cell as a date. Or: {_MEND.lower()}")
    raise Unreadable(f"{quoted(text)} is not a date", _MEND)
