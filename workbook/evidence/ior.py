"""IOR's text and JSON. Each test gives a reading for each direction, over all of its iterations."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import Problem, WorkbookError
from .reading import EvidenceReading, FailedRun, cautions, contradiction, local_time, over_runs

_MIB = 2**20
_BANNER = re.compile(r'(?=^IOR-\S+: MPI Coordinated|"Version"\s*:)', re.MULTILINE)
_FAILURE = re.compile(r"^(?:ior )?ERROR\b.*|^.*(?:FAILED in |MPI_ABORT|[Ii]ncorrect data on ).*", re.MULTILINE)
_NO_FSYNC = re.compile(r"WARNING: fsync\(\) (not supported|only available)")
_SETTING = re.compile(r"\s*([A-Za-z][\w ]*?)\s*[:=]\s*(.*?)\s*")
_PAIR = re.compile(r'"([^"\n]+)"\s*:\s*(?:"([^"\n]*)"|([^\s,\[\]{}"]+)(?=[\s,}]))')
_FLAGS = re.compile(r"-[BcCeEFgkKmrRuvwWxyYzZ]+")  # the options without a value, which may be run together


class _Iteration(NamedTuple):
    mib_per_second: float
    seconds: float


@dataclass
class _Test:
    settings: dict[str, str] = field(default_factory=dict)  # by lower-case name
    iterations: dict[str, list[_Iteration]] = field(default_factory=lambda: defaultdict(list))
    summaries: dict[str, dict[str, str]] = field(default_factory=dict)

    def setting(self, *names: str) -> str:
        return next((self.settings[name] for name in names if name in self.settings), "")

    def count(self, *names: str) -> int | None:
        found = re.match(r"\d+", self.setting(*names))
        return int(found[0]) if found else None


def read_ior(file: str, text: str) -> list[EvidenceReading]:
    if failed := _FAILURE.search(text):
        raise FailedRun(file, "IOR", failed[0])
    readings = []
    for run in _BANNER.split(text):
        tests = _json_tests(run) if run.startswith('"Version"') else _text_tests(run)
        for test in tests:
            if test.count("dryrun") or test.setting("api").upper() == "DUMMY":
                raise WorkbookError(Problem(file, "this is a dry run, which moves no data", "Run IOR on the storage"))
            if test.count("repetitions") and not (test.iterations or test.summaries):
                raise FailedRun(file, "IOR", "a test started and gave no result")
            for access in dict.fromkeys([*test.iterations, *test.summaries]):
                readings.append(_reading(file, test, access, fsync_refused=bool(_NO_FSYNC.search(run))))
    return readings


def _json_tests(run: str) -> list[_Test]:
    """Read as a stream of keys and values, since IOR repeats keys and some versions misplace commas and brackets."""
    tests = [_Test()]
    row: dict[str, str] = {}
    for key, quoted, bare in _PAIR.findall(run.partition('"summary"')[0]):
        value = quoted or bare
        if key == "TestID":
            tests.append(_Test(dict(tests[0].settings)))
        if key == "access" and value in ("write", "read"):
            row = {key: value}
        elif row:
            row[key] = value
            if key == "totalTime":
                tests[-1].iterations[row["access"]].append(_Iteration(float(row["bwMiB"]), float(value)))
                row = {}
        else:
            tests[-1].settings[key.lower()] = value
    return tests


def _text_tests(run: str) -> list[_Test]:
    tests = [_Test()]
    columns: list[str] = []
    for line in run.splitlines():
        cells = line.replace("Std Dev", "StdDev").replace(" (", "(").split()
        if len(cells) > 1 and (cells[1].startswith(("bw(MiB", "Max(MiB"))):
            columns = cells
        elif cells[:1] in (["write"], ["read"]) and columns and len(cells) >= len(columns):
            row = dict(zip(columns, cells, strict=False))
            if "bw(MiB/s)" in row:
                tests[-1].iterations[cells[0]].append(_Iteration(float(row["bw(MiB/s)"]), float(row["total(s)"])))
            else:
                _summarised(tests, row).summaries[cells[0]] = row
        elif setting := _SETTING.fullmatch(line):
            name, value = setting[1].lower(), setting[2]
            if started := re.fullmatch(r"test (\d+) started", name):
                tests.append(_Test(tests[0].settings | {"testid": started[1], "starttime": value}))
            elif setting[1] == "TestID":
                tests.append(_Test(tests[0].settings | {name: value}))
            else:
                tests[-1].settings[name] = value
    return tests


def _summarised(tests: list[_Test], row: dict[str, str]) -> _Test:
    """The test that a row of the summary is about."""
    number = row.get("Test#", tests[-1].setting("testid"))
    if not any(test.setting("testid") for test in tests):  # a quiet run does not announce its first test
        tests[0].settings["testid"] = number
    if not any(test.setting("testid") == number for test in tests):
        tests.append(_Test(tests[0].settings | {"testid": number}))
    return next(test for test in tests if test.setting("testid") == number)


def _switched_on(test: _Test, letters: str, *directives: str) -> bool | None:
    """Whether any of these options was on. The command line says so, unless it names a script."""
    listed = [test.count(name) for name in directives if name in test.settings]
    command = test.setting("command line", "command line used")
    words = command.replace('"', " ").replace("'", " ").split()
    if listed:
        return any(listed)
    if not words or any(word.startswith("-f") for word in words):
        return None
    given = dict(re.findall(r"([\w.]+)=(\d+)", re.sub(r"-O|--", " ", command).lower()))
    on = any(given.get(name, "0") != "0" or f"--{name}" in words for name in directives)
    return on or any(_FLAGS.fullmatch(word) and set(word) & set(letters) for word in words)


def _hosts(test: _Test, summary: dict[str, str]) -> tuple[int | None, int | None]:
    tasks = test.count("tasks", "clients") or int(summary.get("#Tasks", 0)) or None
    old_style = re.search(r"\((\d+) per node", test.setting("clients"))
    each = int(old_style[1]) if old_style else test.count("clients per node") or int(summary.get("tPN", 0))
    return test.count("nodes") or (math.ceil(tasks / each) if tasks and each else None), tasks


def _bytes_moved(test: _Test, moved: float) -> float:
    """The stated size, where rate × time, which are both rounded, agree with it."""
    size = re.fullmatch(r"([\d.]+) ([KMGTP])iB", test.setting("aggregate filesize"))
    stated = float(size[1]) * 1024.0 ** ("KMGTP".index(size[2]) + 1) if size else 0
    return stated if math.isclose(stated, moved, rel_tol=0.01) else moved


def _reading(file: str, test: _Test, access: str, fsync_refused: bool) -> EvidenceReading:
    iterations, summary = test.iterations.get(access, []), test.summaries.get(access, {})
    if iterations:
        figures = over_runs([each.mib_per_second * _MIB / 1e9 for each in iterations])
    else:
        columns = {"mean": "Mean(MiB)", "lowest": "Min(MiB)", "highest": "Max(MiB)"}
        figures = {name: float(summary[column]) * _MIB / 1e9 for name, column in columns.items()}
        figures["run_count"] = int(summary.get("reps", 0)) or test.count("repetitions")
    if not (figures["lowest"] > 0 and math.isfinite(figures["mean"])):
        raise FailedRun(file, "IOR", f"a {access} iteration has no rate")

    hosts, tasks = _hosts(test, summary)
    direct = _switched_on(test, "B", "posix.odirect", "useo_direct")
    durable = cached = None
    if access == "write":
        durable = False if fsync_refused else _switched_on(test, "eY", "fsync", "fsyncperwrite")
    elif direct:
        cached = False
    elif ordering := test.setting("ordering inter file"):
        # Reordered tasks read what another node wrote, which needs another node and an offset that reaches it.
        offset = test.count("task offset")
        cached = "no tasks" in ordering or hosts == 1 or bool(hosts and offset is not None and offset % hosts == 0)
    deadline = test.count("stonewallingtime", "deadlineforstonewall")
    reached = deadline and (not iterations or any(each.seconds >= deadline for each in iterations))
    stonewalled = bool(reached and not test.count("stonewallingwearout"))  # with wear-out, stragglers catch up

    warnings = cautions(writes=access == "write", durable=durable, cached=cached)
    if iterations and len(iterations) == int(summary.get("reps", 0)):
        rates = [each.mib_per_second for each in iterations]
        warnings += filter(None, [contradiction(float(summary["Mean(MiB)"]), rates, "MiB/s")])
    if stonewalled:
        warnings.append(f"A stonewall ended the run at {deadline} s, so the rate leaves stragglers out")
    if 0 < len(iterations) < (test.count("repetitions") or 0):
        warnings.append(f"Only {len(iterations)} of {test.count('repetitions')} iterations are in the file")
    if figures["highest"] > 2 * figures["lowest"]:
        ratio = figures["highest"] / figures["lowest"]
        warnings.append(f"The best iteration, which is IOR's headline, is {ratio:.1f} times the worst")
    moved = min((each.mib_per_second * _MIB * each.seconds for each in iterations), default=None)
    return EvidenceReading(
        file,
        "ior",
        access,
        "GB/s",
        **figures,
        name=f"test {test.setting('testid') or 0}",
        description=test.setting("command line", "command line used"),
        target=test.setting("test filename", "testfilename"),
        clients=hosts,
        processes=tasks,
        duration=min((each.seconds for each in iterations), default=None),
        bytes_moved=None if moved is None else _bytes_moved(test, moved),
        started=local_time(test.setting("starttime", "began", "run began"), "%a %b %d %H:%M:%S %Y"),
        durable=durable,
        cached=cached,
        direct=direct,
        mixed=False,
        stonewalled=stonewalled,
        warnings=tuple(warnings),
    )
