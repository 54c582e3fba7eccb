"""The jobs in fio's JSON: which entries count, and what their options say."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .documents import JsonObject

DIRECTIONS = ("read", "write")
_ONE_WAY = {"read": "read", "randread": "read", "write": "write", "randwrite": "write"}
_ALIASES = {"readwrite": "rw", "wait_for_previous": "stonewall"}
_OFF = ("0", "none")


@dataclass(frozen=True)
class Job:
    """One entry: a process, or with `group_reporting` a whole group."""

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
        # A group's entry lists the options of its first job alone, which may be the one going the other way.
        own = self.options_listed and (self.pattern in (None, direction) or self.verifies(direction))
        options = self.options if own else self.inherited
        stated = [options[name] not in _OFF for name in names if name in options]
        if any(stated):
            return True
        if self.doubtful & set(names):
            return None
        return (False if stated else default) if own else None

    def latency(self, direction: str) -> dict[float, float]:
        stats = self.entry[direction]
        for key, per_second in (("lat_ns", 1e9), ("clat_ns", 1e9), ("lat", 1e6), ("clat", 1e6)):
            listed = stats.get(key, {}).get("percentile", {})
            if found := {float(rank): time / per_second for rank, time in listed.items() if float(rank) and time}:
                return found
        return {}


def jobs_of(document: JsonObject) -> list[Job]:
    remote = "client_stats" in document
    entries = document["client_stats"] if remote else document["jobs"]
    # "All clients" repeats the other entries, over groups that may have run one after another.
    jobs = [_job(entry, document, remote) for entry in entries if not (remote and entry["jobname"] == "All clients")]
    return _without_interim_reports(jobs) if remote else jobs


def _job(entry: dict[str, Any], document: JsonObject, remote: bool) -> Job:
    shared = document.get("global options", JsonObject([]))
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
    return False if False in seen else None if None in seen else True


def failure(jobs: Iterable[Job], messages: str) -> str | None:
    for job in jobs:
        if job.entry.get("error") or job.entry.get("total_err"):
            return f"job {job.name} met error {job.entry.get('error') or job.entry.get('first_error')}"
    said = re.search(r"fio: (terminating on signal|pid=\d+, (err|got signal)|failed to connect).*", messages)
    return said[0] if said else None
