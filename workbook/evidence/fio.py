"""fio's JSON. Each group gives a reading for each direction; groups are never added together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from ..errors import Problem, WorkbookError
from .documents import JsonObject, json_documents
from .fio_jobs import DIRECTIONS, Job, all_of, failure, jobs_of
from .reading import EvidenceReading, FailedRun, cautions, over_runs

_OVERLAP = 0.9  # the share of a run for which the other direction must run too

# fio counts a block for each operation of these engines, though no data reaches a file.
_NO_DATA = re.compile(r"null|(file|dir)(create|stat|delete)|falloc|ftruncate|net|netsplice|rdma")


def read_fio(file: str, text: str) -> list[EvidenceReading]:
    documents, messages = json_documents(file, text)
    readings = []
    for document in _finished([document for document in documents if "fio version" in document]):
        jobs = jobs_of(document)
        if said := failure(jobs, messages):
            raise FailedRun(file, "fio", said)
        if any("read" not in job.entry for job in jobs):
            raise WorkbookError(Problem(file, "reads and writes are added up", "Run fio without unified_rw_reporting"))
        for engine in filter(_NO_DATA.fullmatch, (job.options.get("ioengine", "") for job in jobs)):
            message = f"ioengine={engine} moves no data to storage"
            raise WorkbookError(Problem(file, message, "Run fio with an engine that does"))
        for group in _groups(jobs):
            if not any(job.bytes(direction) for job in group for direction in DIRECTIONS):
                raise FailedRun(file, "fio", f"job {group[0].name} read and wrote nothing")
            readings += [
                _reading(file, document, jobs, group, direction)
                for direction in DIRECTIONS
                if any(job.bytes(direction) for job in group)
            ]
    return readings


def _finished(documents: list[JsonObject]) -> Iterator[JsonObject]:
    """The last document of each run: `--status-interval` writes running totals before it."""
    for document, following in zip(documents, [*documents[1:], None], strict=False):
        if following is None or not _continues(following, document):
            yield document


def _continues(later: JsonObject, earlier: JsonObject) -> bool:
    if [job.name for job in jobs_of(later)] != [job.name for job in jobs_of(earlier)]:
        return False
    began, printed = _began(later), _printed(earlier)
    if began is None or printed is None:
        return _total_bytes(later) >= _total_bytes(earlier)
    return began < printed or not _total_bytes(earlier)


def _total_bytes(document: JsonObject) -> float:
    return sum(job.bytes(direction) for job in jobs_of(document) for direction in DIRECTIONS if direction in job.entry)


def _printed(document: JsonObject) -> float | None:
    if "timestamp_ms" in document:
        return float(document["timestamp_ms"]) / 1000
    return float(document["timestamp"]) if "timestamp" in document else None


def _began(document: JsonObject) -> float | None:
    """The latest moment at which the run can have begun."""
    printed = _printed(document)
    if printed is None or "client_stats" in document:  # a client stamps its report as it starts
        return printed
    jobs = jobs_of(document)
    ran = [job.seconds(direction) for job in jobs for direction in DIRECTIONS if direction in job.entry]
    elapsed = [float(job.entry.get("elapsed", 0)) - 1 for job in jobs]  # fio rounds it up
    return printed - max(0, *ran, *elapsed)


def _groups(jobs: list[Job]) -> list[list[Job]]:
    """Jobs that started together. One that waits or is delayed stands apart, or its bytes would count as concurrent."""
    groups = defaultdict(list)
    for job in jobs:
        groups[job.group, job.options.get("wait_for"), job.options.get("startdelay")].append(job)
    return list(groups.values())


def _beside(group: list[Job], jobs: list[Job]) -> list[Job]:
    """The group, and the jobs of other groups that are known to have started with it."""
    first = group[0]
    if start := first.entry.get("job_start"):
        return [job for job in jobs if job in group or abs(job.entry.get("job_start", 0) - start) < _slack(first)]
    leaders = {job.group: job for job in reversed(jobs)}

    def phase(job: Job) -> tuple[object, ...]:
        number = job.group
        while number - 1 in leaders and _joins_previous(leaders[number]):
            number -= 1
        return number, job.options.get("wait_for"), job.options.get("startdelay")

    return [job for job in jobs if phase(job) == phase(first)]


def _slack(job: Job) -> float:
    return max(map(job.seconds, DIRECTIONS)) * 1000 * (1 - _OVERLAP)


def _joins_previous(job: Job) -> bool:
    return job.options.get("new_group", "0") != "0" and job.options.get("stonewall", "0") == "0"


def _processes(jobs: list[Job]) -> int | None:
    entries = Counter((job.server, job.name) for job in jobs)
    if not any(job.options_listed or "job_runtime" in job.entry for job in jobs):
        return None
    each = {(job.server, job.name): job for job in jobs}
    return sum(count if count > 1 else max(each[key].copies, each[key].members) for key, count in entries.items())


def _latency(jobs: list[Job], direction: str) -> dict[float, float]:
    worst: dict[float, float] = {}
    for job in jobs:
        for rank, seconds in job.latency(direction).items():
            worst[rank] = max(seconds, worst.get(rank, 0))
    return worst


def _reading(file: str, document: JsonObject, everyone: list[Job], group: list[Job], direction: str) -> EvidenceReading:
    jobs = [job for job in group if job.bytes(direction)]
    first, reads = jobs[0], direction == "read"
    # As fio sums a group: all bytes over the longest runtime. Adding the jobs' rates would flatter early finishers.
    seconds = max(job.seconds(direction) for job in jobs)
    if not seconds:
        raise WorkbookError(Problem(file, f"job {first.name} was too short for fio to time", "Run it on more data"))
    rate = sum(job.rate(direction) * job.seconds(direction) for job in jobs) / seconds

    other = "write" if reads else "read"
    against = [job.seconds(other) for job in _beside(group, everyone) if not job.verifies("read")]
    verifying = any(job.verifies(direction) for job in jobs)
    direct = all_of(job.flag(direction, "direct") for job in jobs)
    durable = None if reads else all_of(_synced(job) for job in jobs)
    uncached = all_of(_uncached(job) for job in jobs) if reads else None
    cached = None if uncached is None else not uncached
    hosts = len({job.host for job in jobs})

    warnings = cautions(durable=durable, cached=cached)
    if not reads and durable is None:
        warnings.append("The file does not say whether the writes were synced")
    if verifying:
        warnings.append("These reads verify the job's own writes")
    if hosts > 1 and first.group > min(job.group for job in everyone):
        warnings.append("fio does not hold clients together between groups, so they may not have run at the same time")
    began = first.entry["job_start"] / 1000 if first.entry.get("job_start") else _began(document)
    return EvidenceReading(
        file,
        "fio",
        direction,
        "GB/s",
        **over_runs([rate / 1e9]),
        name=", ".join(dict.fromkeys(job.name for job in jobs)),
        description=str(first.entry.get("desc") or first.options.get("description", "")),
        target=first.options.get("directory") or first.options.get("filename", ""),
        clients=hosts,
        processes=_processes(jobs),
        duration=seconds,
        bytes_moved=sum(job.bytes(direction) for job in jobs),
        started=None if began is None else datetime.fromtimestamp(round(began), UTC),
        durable=durable,
        cached=cached,
        direct=direct,
        mixed=not verifying and max(against, default=0) >= _OVERLAP * seconds,
        latency=_latency(jobs, direction),
        warnings=tuple(warnings),
    )


def _synced(job: Job) -> bool | None:
    """Direct I/O alone is no sync: the storage may still hold the data in memory."""
    writes = job.entry["write"].get("total_ios")
    periodic = [
        name
        for name in ("fsync", "fdatasync")
        if not (writes and job.options.get(name, "").isdecimal() and int(job.options[name]) > writes)
    ]
    return job.flag("write", "end_fsync", "fsync_on_close", "sync", *periodic)


def _uncached(job: Job) -> bool | None:
    """Direct, or read in order after the page cache was dropped, which fio does again before each pass."""
    direct = job.flag("read", "direct")
    if direct is not False:
        return direct
    if job.flag("read", "norandommap", "pre_read") or job.bytes("write"):
        return False
    if "filename" in job.options and job.copies > 1 and "offset_increment" not in job.options:
        return False  # the copies read the same bytes, and only the first goes to the storage
    return job.flag("read", "invalidate", default=True)
