"""A benchmark's readings, with the further facts in its output on which a verdict depends."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from ...evidence import EvidenceReading
from ...evidence.documents import JsonObject, json_documents
from ...evidence.fio import Job, jobs_of
from ...evidence.kit_tag import Tag, find_tag
from ...evidence.reading import local_time
from ..kit.plan import OLDEST_FIO
from .settings import RunSettings, fio_bytes, fio_settings, ior_settings

_LAUNCH = re.compile(r"^(?=-- started at )", re.MULTILINE)
_NO_SETTINGS = RunSettings()
_OTHER_PHASES = {"File read": "open", "Directory rename": "rename"}


@dataclass(frozen=True)
class BenchmarkRun:
    reading: EvidenceReading
    data_set: float | None = None  # bytes of distinct data that the run ranged over
    span: tuple[datetime, datetime] | None = None  # on the tool's own clock, without a zone
    client: str = ""  # iperf3's own address
    loopback: bool = False
    looping_fio: str = ""  # fio's version, if that may have kept this run to one file
    tag: Tag | None = None  # the kit's label
    settings: RunSettings = _NO_SETTINGS

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is the same for every copy of a run, whatever its file is called."""
        reading = self.reading
        return reading.tool, reading.operation, reading.started, reading.mean, reading.name, self.tag, self.client


def results_of(text: str, readings: Sequence[EvidenceReading]) -> list[BenchmarkRun]:
    runs = _by_tool(text, readings)
    return [replace(run, tag=find_tag(f"{run.reading.description} {run.reading.target}")) for run in runs]


def _by_tool(text: str, readings: Sequence[EvidenceReading]) -> list[BenchmarkRun]:
    match readings[0].tool:
        case "fio":
            return _fio(text, readings)
        case "mdtest":
            return list(_mdtest(text, readings))
        case "iperf3":
            return _iperf3(text, readings)
    # IOR passes over its files once, unless it is told to fill a time.
    loops = re.search(r"mintimeduration\W+[1-9]", text, re.IGNORECASE)
    return [
        BenchmarkRun(each, None if loops else each.bytes_moved, settings=ior_settings(text, each.operation))
        for each in readings
    ]


def _span(reading: EvidenceReading, offset: timedelta | None) -> tuple[datetime, datetime] | None:
    if reading.started is None or reading.duration is None or offset is None:
        return None
    start = reading.started.replace(tzinfo=None) + offset
    return start, start + timedelta(seconds=reading.duration)


def _fio(text: str, readings: Sequence[EvidenceReading]) -> list[BenchmarkRun]:
    file = readings[0].file
    documents = [each for each in json_documents(file, text)[0] if "fio version" in each]
    if not documents:  # fio's text lists no options
        return [BenchmarkRun(reading) for reading in readings]
    runs = [jobs_of(document) for document in documents]
    offset = _zone_offset(documents[-1])
    found = []
    for reading in readings:
        own = _jobs_behind(reading, runs)
        run = BenchmarkRun(
            reading,
            _smallest_data_set(own, reading.operation),
            _span(reading, offset),
            looping_fio=_looping(reading, documents),
            settings=fio_settings([job for jobs in own for job in jobs], reading.operation),
        )
        found.append(run)
    return found


def _jobs_behind(reading: EvidenceReading, runs: list[list[Job]]) -> list[list[Job]]:
    """A reading's jobs in each run of the file, since it does not say which run it is of."""
    names = reading.name.split(", ")
    return [[job for job in jobs if job.name in names and job.bytes(reading.operation)] for jobs in runs]


def _looping(reading: EvidenceReading, documents: list[JsonObject]) -> str:
    for document in documents:
        version = str(document["fio version"])
        if _numbers(version) < _numbers(OLDEST_FIO):
            jobs = (job for job in jobs_of(document) if job.name in reading.name.split(", "))
            if any(_is_timed_and_sequential(job, reading.operation) for job in jobs):
                return version
    return ""


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall("[0-9]+", version)[:2]]


def _is_timed_and_sequential(job: Job, direction: str) -> bool:
    options = job.options
    if options.get("time_based", "0") == "0" or options.get("rw", "").startswith("rand"):
        return False
    return direction == "write" or options.get("file_service_type") == "sequential"


def _zone_offset(document: JsonObject) -> timedelta | None:
    printed = local_time(str(document.get("time", "")), "%a %b %d %H:%M:%S %Y")
    if printed is None or "timestamp" not in document:
        return None
    return printed.replace(tzinfo=UTC) - datetime.fromtimestamp(document["timestamp"], UTC)


def _smallest_data_set(runs: list[list[Job]], direction: str) -> float | None:
    sizes = [_data_set(jobs, direction) for jobs in runs if jobs]
    return min(filter(None, sizes)) if sizes and all(sizes) else None


def _data_set(jobs: list[Job], direction: str) -> float | None:
    """The bytes of the jobs' files. Files that jobs or clients share count once."""
    by_files: dict[tuple[str, ...], float] = {}
    for job in jobs:
        options = job.options
        files = options.get("nrfiles", "1")
        count = int(files) if files.isdecimal() else 1
        stated = [fio_bytes(options.get("filesize", "")) * count, fio_bytes(options.get("size", ""))]
        if not (any(stated) and job.options_listed and job.pattern in (None, direction)):
            return None
        names = options.get("filename") or options.get("filename_format", "$jobname.$jobnum.$filenum")
        own_files = "$jobnum" in names or "offset_increment" in options
        prefixed = "directory" in options and options.get("unique_filename") != "0"
        key = (
            job.host if prefixed or "$clientuid" in names else "",
            options.get("directory", ""),
            names.replace("$jobname", job.name),
        )
        by_files[key] = max(by_files.get(key, 0), min(filter(None, stated)) * (job.copies if own_files else 1))
    return sum(by_files.values())


def _mdtest(text: str, readings: Sequence[EvidenceReading]) -> Iterator[BenchmarkRun]:
    launches = {_moment("started", launch): launch for launch in _LAUNCH.split(text) if launch}
    for started in dict.fromkeys(reading.started for reading in readings):
        own = [reading for reading in readings if reading.started == started]
        launch = launches.get(started, "")
        finished = _moment("finished", launch)
        if len({reading.name for reading in own}) == 1:
            own += _other_phases(launch, own)
        yield from (BenchmarkRun(each, span=(started, finished) if started and finished else None) for each in own)


def _moment(word: str, launch: str) -> datetime | None:
    found = re.search(rf"^-- {word} at (.*) --", launch, re.MULTILINE)
    return local_time(found[1], "%m/%d/%Y %H:%M:%S") if found else None


def _other_phases(launch: str, readings: Sequence[EvidenceReading]) -> list[EvidenceReading]:
    """Readings of opens and renames. A file read is at least an open, and mdtest renames only directories."""
    rates = next(iter(re.findall(r"^SUMMARY(?! time).*?(?=^SUMMARY|\Z)", launch, re.MULTILINE | re.DOTALL)), "")
    first, stat = readings[0], next((each for each in readings if each.operation == "stat"), None)
    phases = []
    for row, operation in _OTHER_PHASES.items():
        found = re.search(rf"^[ \t]*{row}[ \t:]+((?:[\d.]+[ \t]+){{3,}})\S+[ \t]*$", rates, re.MULTILINE)
        highest, lowest, mean = map(float, found[1].split()[-3:]) if found else (0.0, 0.0, 0.0)
        if highest:
            # Each phase moves on by one client, so with two, a file is opened where it was made.
            cached = None if stat is None else stat.cached or (first.clients or 0) < 3
            figures = replace(first, mean=mean, lowest=lowest, highest=highest, runs=(), duration=None)
            phases.append(replace(figures, operation=operation, cached=cached if operation == "open" else None))
    return phases


def _iperf3(text: str, readings: Sequence[EvidenceReading]) -> list[BenchmarkRun]:
    documents = json_documents(readings[0].file, text)[0]
    starts = [each.get("data" if each.get("event") == "start" else "start") or {} for each in documents]
    links = [start["connected"][0] for start in starts if start.get("connected")]
    # A file of several tests may come from several hosts, which is not taken on trust.
    client = str(links[0].get("local_host", "")) if links else ""
    loopback = any(_same_host(link.get("local_host"), link.get("remote_host")) for link in links)
    return [BenchmarkRun(each, span=_span(each, timedelta()), client=client, loopback=loopback) for each in readings]


def _same_host(local: str | None, remote: str | None) -> bool:
    try:
        return local == remote or ipaddress.ip_address(str(remote).removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False
