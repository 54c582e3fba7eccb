"""fio's default output. It gives each group's rates, and none of the options that say how they were reached."""

import re
from typing import NamedTuple

from ..errors import Problem, WorkbookError
from .fio import FAILURE, refuse_engines
from .reading import EvidenceReading, FailedRun, cautions, over_runs, sections

_JSON = "Run fio with --output-format=json"
_JOB = re.compile(r"^(.*): \(groupid=(\d+), jobs=(\d+)\): err= *(\d+)(.*?): pid=(\d+)", re.MULTILINE)
_GROUP = re.compile(r"^Run status group (\d+).*((?:\s+(?:READ|WRITE|TRIM|MIXED):.*)*)", re.MULTILINE)
_AMOUNT = r"([\d.]+) ?([kKMGTP]?)(i?)(B|bit)"
# Each amount is in binary units, and then in decimal ones.
_STATUS = re.compile(r"(READ|WRITE): bw=\S+ \((?P<rate>.+?)\).*io=\S+ \((?P<size>.+?)\), run=\d+-(?P<ms>\d+)msec")


class _TextJob(NamedTuple):
    name: str
    group: str
    processes: int
    pid: str
    text: str


def read_fio_text(file: str, text: str) -> list[EvidenceReading]:
    if failed := FAILURE.search(text):
        raise FailedRun(file, "fio", failed[0])
    if re.search(r"^All clients:|^hostname=", text, re.MULTILINE):
        raise WorkbookError(Problem(file, "fio's text does not say which client a group's rate is of", _JSON))
    if re.search(r"^ *MIXED:", text, re.MULTILINE) and not re.search(r"^ *(READ|WRITE):", text, re.MULTILINE):
        raise WorkbookError(Problem(file, "reads and writes are added up", "Run fio without unified_rw_reporting"))
    refuse_engines(file, re.findall(r"ioengine=([^,\s]+)", text))
    return [reading for run in re.split(r"(?m)^fio-\d.*", text) for reading in _run(file, run)]


def _run(file: str, run: str) -> list[EvidenceReading]:
    """A report lists its jobs and then its groups. With `--status-interval`, a later one replaces an earlier."""
    final: dict[object, list[EvidenceReading]] = {}
    waiting: list[_TextJob] = []
    for number, part in enumerate(sections(run, rf"{_JOB.pattern}|^Run status group \d")):
        if job := _JOB.match(part):
            if int(job[4]):
                raise FailedRun(file, "fio", f"job {job[1]} met error {job[4]}{job[5]}")
            waiting.append(_TextJob(job[1], job[2], int(job[3]), job[6], part))
        elif group := _GROUP.match(part):
            jobs = [job for job in waiting if job.group == group[1]]
            waiting = [job for job in waiting if job.group != group[1]]
            final[tuple(job.pid for job in jobs) or number] = _group(file, group[1], group[2], jobs)
    if waiting:
        raise WorkbookError(Problem(file, "fio's output ends before its `Run status` lines", "Give the whole output"))
    return [reading for readings in final.values() for reading in readings]


def _group(file: str, number: str, status: str, jobs: list[_TextJob]) -> list[EvidenceReading]:
    if "aggrb=" in status:
        raise WorkbookError(Problem(file, "this is the text of fio 2, whose units are ambiguous", _JSON))
    lines = list(_STATUS.finditer(status))
    if not lines or len(lines) < len(re.findall("READ:|WRITE:", status)):
        raise WorkbookError(Problem(file, f"group {number} of fio's output has no rate for reads or writes", _JSON))
    readings = []
    for line in lines:
        direction = line[1].lower()
        own = [job for job in jobs if re.search(rf"^ *{direction} ?:", job.text, re.MULTILINE)]
        names = list(dict.fromkeys(job.name for job in own))
        warnings = cautions(writes=direction == "write", durable=None, cached=None)
        if direction == "read":
            warnings.append("The file does not say whether a client's cache could have served these reads")
        if len(names) > 1:
            warnings.append("fio added these jobs up, and its text does not show that they ran at the same time")
        reading = EvidenceReading(
            file,
            "fio",
            direction,
            "GB/s",
            **over_runs([_bytes(line["rate"]) / 1e9]),
            name=", ".join(names) or f"group {number}",
            description=next(iter(re.findall(r"Description +: \[(.*)\]", "".join(job.text for job in own))), ""),
            clients=1,
            processes=sum(job.processes for job in own) or None,
            duration=int(line["ms"]) / 1000,
            bytes_moved=_bytes(line["size"]),
            mixed=None if len(lines) > 1 else False,
            warnings=tuple(warnings),
        )
        readings.append(reading)
    return readings


def _bytes(text: str) -> float:
    [(count, prefix, binary, unit)] = re.findall(_AMOUNT, text)
    base = 1024.0 if binary else 1000.0
    return float(count) * base ** " KMGTP".index(prefix.upper() or " ") / (8 if unit == "bit" else 1)
