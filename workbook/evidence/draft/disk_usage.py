"""The output of `du` and of `lfs quota`, as the size of each data set on the day that it was read."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from ...errors import Problem, WorkbookError
from ...formats.cells import Unreadable, quoted
from ...formats.dates import parse_date
from ...formats.numbers import listed, some
from ..source import TextFile

COMMAND = "(date -I; du -s --apparent-size --block-size=GB DIR...) >> du.txt"
_SIZE = r"(\d+(?:[.,]\d+)?)([kKMGTPE]?)(i?B)?"
# With --time, a file's last change stands before the path. It is not the day of the reading.
_DU = re.compile(rf"{_SIZE}[\t ]+(?:\d{{4}}-\d\d-\d\d \d\d:\d\d\s+)?(\S[^\t]*)")
_NO_TITLE = re.compile(r"^du: |^\d|\t.*/")  # a prompt or a title may stand above the sizes
_QUOTA = re.compile(r"Disk quotas for (usr|user|grp|group|prj|project) (.+?) \(\w+ \d+\):")
_QUOTA_ROW = re.compile(rf"\s*Filesystem\s+(kbytes|used)\b.*\n\s*(\S+)\s+(\[?){_SIZE}[*\]]*\s")
_OWNERS = {"u": "users", "g": "group", "p": "project"}


class DataReading(NamedTuple):
    name: str
    size: float  # bytes
    day: date | None


@dataclass(frozen=True)
class DiskUsage:
    file: str
    digest: str
    tool: str
    readings: list[DataReading]
    changed: datetime  # when the file was
    notes: tuple[Problem, ...]


def is_disk_usage(start: str) -> bool:
    return bool(
        _QUOTA.search(start) or re.search(r"(?m)^(\d[\d.,]*[kKMGTPE]i?B?[\t ]+\S|\d+\t[^\d\s][^\t]*$)", start[:500])
    )


def read_disk_usage(content: TextFile) -> DiskUsage:
    file, digest, text, notes = content
    tool, read = ("lfs quota", _quotas) if _QUOTA.search(text) else ("du", _folders)
    readings = [
        DataReading(name, size, day)
        for day, first_line, lines in _by_day(file, text)
        for name, size in read(file, lines, first_line, notes).items()
    ]
    if not readings:
        raise WorkbookError(Problem(file, f"this output of {tool} has no size", f"Run: {COMMAND}"))
    changed = datetime.fromtimestamp(Path(file).stat().st_mtime)
    return DiskUsage(file, digest, tool, readings, changed, tuple(dict.fromkeys(notes)))


def _by_day(file: str, text: str) -> Iterator[tuple[date | None, int, list[str]]]:
    """Each day, with the number of its first line and its lines. A date line opens a day; else the file's name does."""
    named = re.search(r"20\d\d-?\d\d-?\d\d", Path(file).name)
    day, first, lines = _day_in(named[0]) if named else None, 1, list[str]()
    for number, line in enumerate(text.split("\n"), 1):
        if found := _day_in(line):
            yield day, first, lines
            day, first, lines = found, number + 1, []
        else:
            lines.append(line.strip())
    yield day, first, lines


def _day_in(line: str) -> date | None:
    """`date -I`, or `date`, whose time and zone stand before the year."""
    with suppress(Unreadable):
        if "\t" not in line.strip() and not re.search(r"(^|\s)/", line):
            return parse_date(re.sub(r" \d\d:\d\d:\d\d( [AP]M)? \S+( \d{4})$", r"\2", line.strip(" #")))
    return None


def _bytes(number: str, prefix: str, suffix: str | None) -> float:
    """du and lfs write 1G for 1,024³ bytes, and 1GB for 1,000³."""
    power = " KMGTPE".index(prefix.upper() or " ")
    return float(float(number.replace(",", ".")) * (1000 if suffix == "B" else 1024) ** power)


def _folders(file: str, lines: list[str], first_line: int, notes: list[Problem]) -> dict[str, float]:
    sizes: dict[str, float] = {}

    def refusal(number: int, message: str) -> WorkbookError:
        return WorkbookError(Problem(file, message, f"Run: {COMMAND}", f"line {number}"))

    with_units = any(found[2] for line in lines if (found := _DU.fullmatch(line)))
    for number, line in enumerate(lines, first_line):
        if not (found := _DU.fullmatch(line)):
            if line and (sizes or _NO_TITLE.search(line)):
                raise refusal(number, f"this line is no size and path, so the sizes may be too small: {quoted(line)}")
            continue
        if not (found[2] or (with_units and re.fullmatch(r"\d{1,3}|10[012]\d", found[1]))):  # -h leaves bytes bare
            raise refusal(number, f"{found[1]} has no unit, and du counts in bytes, KiB or blocks, by its options")
        if re.fullmatch(r"\d+[.,]\d{3}", found[1]):
            raise refusal(number, f"the mark in {found[1]} could be one of decimals or of thousands")
        path, size = posixpath.normpath(found[4]), _bytes(found[1], found[2], found[3])
        if sizes.setdefault(path, size) != size:
            raise refusal(number, f"{path} has two sizes, and no date stands between them")
    if len(sizes) > 1 and list(sizes)[-1].casefold() in ("total", "insgesamt"):  # du -c
        sizes.popitem()
    inner = [path for path in sizes if any(str(parent) in sizes for parent in Path(path).parents)]
    if inner:
        notes.append(Problem(file, f"these lie within another of its folders, and count there: {some(inner, 3)}"))
    return {path: sizes[path] for path in sorted(sizes.keys() - inner)}


def _quotas(file: str, lines: list[str], first_line: int, notes: list[Problem]) -> dict[str, float]:
    """A row for each group or project. Users are added up, so that no name of theirs is written."""
    _, *parts = _QUOTA.split("\n".join(lines) + "\n")
    used: dict[tuple[str, str, str], float] = {}
    for kind, owner, table in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        row = _QUOTA_ROW.match(table)
        if not row or row[3]:  # brackets mark a sum that lacks a server's part
            message = f"the quota of {kind} {owner} is cut short, or some servers did not answer"
            raise WorkbookError(Problem(file, message, "Run lfs quota again"))
        heading, system, _, number, prefix, suffix = row.groups()
        size = _bytes(number, "K" if heading == "kbytes" else prefix, suffix)
        if used.setdefault((system, _OWNERS[kind[0]], owner), size) != size:
            message = f"{kind} {owner} has two sizes, and no date stands between them"
            raise WorkbookError(Problem(file, message, "Run `date -I` before each reading"))
    sizes: dict[str, float] = defaultdict(float)
    for (system, kind, owner), size in used.items():
        sizes[f"{system}, users" if kind == "users" else f"{system}, {kind} {owner}"] += size
    for system in {system for system, _, _ in used}:
        if len(kinds := sorted({kind for own, kind, _ in used if own == system})) > 1:
            message = f"it has quotas by {listed(kinds)} on {system}, which count the same files"
            raise WorkbookError(Problem(file, message, "Give one sort: lfs quota with -p, -g or -u"))
    return sizes
