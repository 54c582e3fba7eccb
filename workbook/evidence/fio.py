"""fio's JSON. Each group gives a reading for each direction; groups are never added together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from ..errors import Problem, WorkbookError
from .documents import JsonObject, json_documents
from .reading import EvidenceReading, FailedRun, cautions, over_runs

DIRECTIONS = ("read", "write")
FAILURE = re.compile(r"fio: (terminating on signal|pid=\d+, (err|got signal)|failed to connect).*")
_ONE_WAY = {"read": "read", "randread": "read", "write": "write", "randwrite": "write"}
_ALIASES = {"readwrite": "rw", "wait_for_previous": "stonewall"}
_OFF = ("0", "none")
_TIMER = 0.01  # seconds by which fio's two timers of a process may differ
_OVERLAP = 0.9  # the share of a run for which the other direction must run too

# fio counts a block for each operation of these engines, though no data reaches a file.
_NO_DATA = re.compile(r"null|(file|dir)(create|stat|delete)|falloc|ftruncate|net|netsplice|rdma")


@dataclass(frozen=True)
class Job:
    """One entry of the JSON: a process or, with `group_reporting`, a whole group."""

    entry: dict[str, Any]
    options: dict[str, str]
    inherited: dict[str, str]  # those of [global]
    doubtful: frozenset[str]  # options that several [global] sections set differently
    options_listed: bool  # old versions list none, and a client run loses those of later groups

    @property
    def name(self) -> str:
        return str(self.entry["jobname"])

    @property
    def host(self) -> str:
        return str(self.entry.get("hostname", ""))

    @property
    def server(self) -> tuple[str, object]:
        return self.host, self.entry.get("port")

    @property
    def group(self) -> int:
        return int(self.entry.get("groupid", 0))

    @property
    def waits(self) -> tuple[str | None, str | None]:
        return self.options.get("wait_for"), self.options.get("startdelay")

    @property
    def pattern(self) -> str | None:
        """The one direction that the job's own options ask for, if they ask for one."""
        return _ONE_WAY.get(self.options.get("rw", "").split(":")[0])

    @property
    def copies(self) -> int:
        stated = self.options.get("numjobs", "1")
        return int(stated) if stated.isdecimal() else 1

    @property
    def members(self) -> int:
        """At least this many processes stand behind the entry: `job_runtime` sums their times."""
        longest = max(map(self.seconds, DIRECTIONS))
        return max(1, round(self.entry.get("job_runtime", 0) / 1000 / longest)) if longest >= 0.1 else 1

    @property
    def merged(self) -> bool:
        """Whether `group_reporting` put several jobs in this entry, which lists the options of only one."""
        if self.options.get("group_reporting", "0") in _OFF:
            return False
        times = [self.seconds(direction) for direction in DIRECTIONS]
        one_copy = sum(times) if self.verifies("read") else max(times)
        return bool(self.entry.get("job_runtime", 0) / 1000 > self.copies * (one_copy * 1.01 + _TIMER))

    def seconds(self, direction: str) -> float:
        return float(self.entry[direction]["runtime"]) / 1000

    def bytes(self, direction: str) -> float:
        stats = self.entry[direction]
        # `io_bytes` was KiB until 2.21, which added `io_kbytes`.
        return float(stats["io_bytes"]) * (1 if "io_kbytes" in stats else 1024)

    def rate(self, direction: str) -> float:
        stats = self.entry[direction]
        return float(stats["bw_bytes"]) if "bw_bytes" in stats else float(stats["bw"]) * 1024

    def verifies(self, direction: str) -> bool:
        """Whether these are the reads with which a writing job checks its data afterwards."""
        return direction == "read" and self.pattern == "write" and self.options.get("verify", "0") not in _OFF

    def flag(self, direction: str, *names: str, default: bool = False) -> bool | None:
        """Whether any of these options is on for this direction's I/O."""
        # A group's entry lists the options of one job alone, which may be the one going the other way.
        own = self.options_listed and (self.pattern in (None, direction) or self.verifies(direction))
        options = self.options if own else self.inherited
        stated = [options[name] not in _OFF for name in names if name in options]
        if any(stated):
            of_all = any(self.inherited.get(name, "0") not in _OFF for name in names)
            return True if of_all or not self.merged else None
        if self.doubtful & set(names):
            return None
        if not own:
            return None
        return default and not stated

    def latency(self, direction: str) -> dict[float, float]:
        stats = self.entry[direction]
        for key, per_second in (("lat_ns", 1e9), ("clat_ns", 1e9), ("lat", 1e6), ("clat", 1e6)):
            listed = stats.get(key, {}).get("percentile", {})
            if found := {float(rank): time / per_second for rank, time in listed.items() if float(rank) and time}:
                return found
        return {}


def jobs_of(document: JsonObject) -> list[Job]:
    document.refuse_disputed("jobs", "client_stats")
    remote = "client_stats" in document
    entries = document["client_stats"] if remote else document["jobs"]
    # "All clients" repeats the other entries, over groups that may have run one after another.
    jobs = [_job(entry, document, remote) for entry in entries if not (remote and entry["jobname"] == "All clients")]
    return _without_interim_reports(jobs) if remote else jobs


def _job(entry: JsonObject, document: JsonObject, remote: bool) -> Job:
    entry.refuse_disputed("error", *DIRECTIONS)
    for direction in entry.keys() & DIRECTIONS:
        entry[direction].refuse_disputed("io_bytes", "bw", "bw_bytes", "runtime")
    shared = document.get("global options", JsonObject([]))
    if "global options" in document.disputed:  # one for each client, with nothing to say whose it is
        sections = document.every("global options")
        shared = JsonObject([(name, each.get(name, "0")) for name in set().union(*sections) for each in sections])
    if isinstance(shared, list):
        server = entry.get("hostname"), entry.get("port")
        shared = next((each for each in shared if (each.get("hostname"), each.get("port")) == server), JsonObject([]))
    own = _named(entry.get("job options", {}))
    doubtful = frozenset(_named(dict.fromkeys(shared.disputed, "")).keys() - own.keys())
    inherited = {name: value for name, value in _named(shared).items() if name not in doubtful}
    one_job = remote and len({each["jobname"] for each in document["client_stats"]} - {"All clients"}) == 1
    listed = "job options" in entry or ("global options" in document and (not remote or one_job))
    return Job(entry, inherited | own, inherited, doubtful, listed)


def _named(options: dict[str, Any]) -> dict[str, str]:
    named = {}
    for name, value in options.items():
        text = "1" if value in (None, "") else str(value).strip()  # a bare option is on
        if name == "buffered":
            named["direct"] = "1" if text in _OFF else "0"
        else:
            named[_ALIASES.get(name, name)] = text
    return named


def _without_interim_reports(jobs: list[Job]) -> list[Job]:
    """With `--status-interval` a client run lists each job again and again, with running totals."""
    reports = defaultdict(list)
    for job in jobs:
        reports[job.server, job.group, job.name, str(job.options)].append(job)
    final = []
    for listed in reports.values():
        last = listed[-1]
        final += listed[-(1 if last.members > 1 else last.copies) :]
    return final


def all_of(flags: Iterable[bool | None]) -> bool | None:
    seen = set(flags)
    if False in seen:
        return False
    return None if None in seen else True


def _refuse_failure(file: str, jobs: Iterable[Job], messages: str) -> None:
    for job in jobs:
        if job.entry.get("error") or job.entry.get("total_err"):
            error = job.entry.get("error") or job.entry.get("first_error")
            raise FailedRun(file, "fio", f"job {job.name} met error {error}")
    if said := FAILURE.search(messages):
        raise FailedRun(file, "fio", said[0])


def refuse_engines(file: str, engines: Iterable[str]) -> None:
    for engine in filter(_NO_DATA.fullmatch, engines):
        message = f"ioengine={engine} moves no data to storage"
        raise WorkbookError(Problem(file, message, "Run fio with an engine that does"))


def _adds_up_turns(job: Job) -> bool:
    """Whether an entry holds several jobs, of which one waited for another or for much of the run."""
    if not job.merged or job.waits == (job.inherited.get("wait_for"), job.inherited.get("startdelay")):
        return False
    other, delay = job.waits
    seconds = re.fullmatch(r"(\d+)s?", delay or "0")
    return bool(other) or not seconds or int(seconds[1]) > max(map(job.seconds, DIRECTIONS)) * (1 - _OVERLAP)


def read_fio(file: str, text: str) -> list[EvidenceReading]:
    documents, messages = json_documents(file, text)
    readings = []
    for document in _finished([document for document in documents if "fio version" in document]):
        jobs = jobs_of(document)
        _refuse_failure(file, jobs, messages)
        if any("read" not in job.entry for job in jobs):
            raise WorkbookError(Problem(file, "reads and writes are added up", "Run fio without unified_rw_reporting"))
        refuse_engines(file, (job.options.get("ioengine", "") for job in jobs))
        for job in filter(_adds_up_turns, jobs):
            message = (
                f"group_reporting added up jobs of {job.name} that did not start together, so its rate is too high"
            )
            raise WorkbookError(Problem(file, message, "Part them with stonewall, or run fio without group_reporting"))
        for group in _groups(jobs):
            if not any(job.bytes(direction) for job in group for direction in DIRECTIONS):
                raise FailedRun(file, "fio", f"job {group[0].name} read and wrote nothing")
            readings += [
                _reading(file, document, jobs, group, direction)
                for direction in DIRECTIONS
                if any(job.bytes(direction) for job in group)
            ]
    return readings


def _finished(documents: list[JsonObject]) -> list[JsonObject]:
    """The last document of each run: `--status-interval` writes running totals before it."""
    return [earlier for earlier, later in pairwise(documents) if not _continues(later, earlier)] + documents[-1:]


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
    return document["timestamp_ms"] / 1000 if "timestamp_ms" in document else document.get("timestamp")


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
        groups[job.group, job.waits].append(job)
    return [turn for group in groups.values() for turn in _turns(group)]


def _turns(group: list[Job]) -> list[list[Job]]:
    """Newer versions say when each job started. A job that started when all before it were ending takes a new turn."""
    if not all(job.entry.get("job_start") for job in group) or len({job.host for job in group}) > 1:
        return [group]  # the clocks of several hosts may differ
    turns: list[list[Job]] = []
    ending = 0.0
    for job in sorted(group, key=lambda job: job.entry["job_start"]):
        start = job.entry["job_start"] / 1000
        if start > ending:
            turns.append([])
        turns[-1].append(job)
        ending = max(ending, start + _OVERLAP * max(map(job.seconds, DIRECTIONS)))
    return turns if len(turns) > 1 else [group]


def _beside(group: list[Job], jobs: list[Job]) -> list[Job]:
    """The group, and the jobs of other groups that are known to have started with it."""
    first = group[0]
    if start := first.entry.get("job_start"):
        slack = max(map(first.seconds, DIRECTIONS)) * 1000 * (1 - _OVERLAP)
        return [job for job in jobs if job in group or abs(job.entry.get("job_start", 0) - start) < slack]
    leaders = {job.group: job for job in reversed(jobs)}

    def phase(job: Job) -> tuple[object, ...]:
        number = job.group
        while number - 1 in leaders and _joins_previous(leaders[number]):
            number -= 1
        return number, job.waits

    return [job for job in jobs if phase(job) == phase(first)]


def _joins_previous(job: Job) -> bool:
    return job.options.get("new_group", "0") != "0" and job.options.get("stonewall", "0") == "0"


def _processes(jobs: list[Job]) -> int | None:
    entries = Counter((job.server, job.name) for job in jobs)
    if not any(job.options_listed or "job_runtime" in job.entry for job in jobs):
        return None
    each = {(job.server, job.name): job for job in jobs}
    return sum(count if count > 1 else max(each[key].copies, each[key].members) for key, count in entries.items())


def _worst_latency(jobs: list[Job], direction: str) -> dict[float, float]:
    each = [job.latency(direction) for job in jobs]
    return {rank: max(other.get(rank, 0) for other in each) for listed in each for rank in listed}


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

    warnings = cautions(writes=not reads, durable=durable, cached=cached)
    if (cached if reads else durable) is None and any(job.merged for job in jobs):
        warnings.append("This group has several jobs, and fio lists the options of one. Put them in [global]")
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
        latency=_worst_latency(jobs, direction),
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
    return job.flag("read", "invalidate", default=True) and (None if job.merged else True)
