"""mdtest's text. Each summary of rates gives a reading for each file operation that ran."""

import re
from statistics import fmean
from typing import NamedTuple

from ..errors import Problem, WorkbookError
from .reading import EvidenceReading, FailedRun, contradiction, local_time, sections

_OPERATIONS = {"creation": "create", "stat": "stat", "removal": "delete"}
_FAILURE = re.compile(
    r"^ERROR\b.*|^.*(?:FAILED in |MPI_ABORT).*|^WARNING: unable to (?:\w+ file|stat) .*", re.MULTILINE
)
_TABLE = re.compile(r"^SUMMARY ?(rate|time)?.*\(of (\d+) iterations\)", re.MULTILINE)
_ROW = re.compile(r"^[ \t]*File (creation|stat|removal)[ \t:]+((?:[\d.]+[ \t]+){3,}\S+)[ \t]*$", re.MULTILINE)
_TASKS = re.compile(r"^(\d+) tasks, (\d+) ", re.MULTILINE)


class _RateRange(NamedTuple):
    highest: float
    lowest: float
    mean: float


def read_mdtest(file: str, text: str) -> list[EvidenceReading]:
    if failed := _FAILURE.search(text):
        raise FailedRun(file, "mdtest", failed[0])
    readings = []
    for run in sections(text, r"^(-- started at .*\s+)?mdtest-\S+ was launched"):
        if not _TABLE.search(run):
            raise FailedRun(file, "mdtest", "a run started and gave no summary")
        # One launch can step through several task counts.
        for step in sections(run, _TASKS.pattern) or [run]:
            readings += _step(file, run, step)
    return readings


def _tables(step: str) -> tuple[dict[str, dict[str, _RateRange]], int]:
    """The rate and time tables apart, since they share row names."""
    _, *parts = _TABLE.split(step)
    tables = {}
    for kind, body in zip(parts[::3], parts[2::3], strict=True):
        # The last four columns are for whole iterations; `--showRankStatistics` puts three more before them.
        tables[kind or "rate"] = {
            row: _RateRange(*map(float, cells.split()[-4:-1])) for row, cells in _ROW.findall(body)
        }
    return tables, int(parts[1]) if parts else 0


def _step(file: str, run: str, step: str) -> list[EvidenceReading]:
    tables, iterations = _tables(step)
    command = _found(r"^Command line used: (.*)", run)
    words = command.replace("'", " ").replace('"', " ").split()
    if tables and ("rate" not in tables or ("-Z" in words and "time" not in tables)):
        raise WorkbookError(Problem(file, "mdtest printed times and no rates", "Run it without -Z, or with -P"))
    launched = int(_found(r"launched with (\d+) total", run) or 0)
    nodes = int(_found(r" on (\d+) node", run) or 0) or None
    size = _TASKS.match(step)
    tasks = int(size[1]) if size else launched
    shifted = "Shifting ranks by" in run or _after(words, "-N") not in ("", "0")

    readings = []
    for row, rates in tables.get("rate", {}).items():
        if not rates.highest:  # the phase did not run
            continue
        # Version 4 heads its times "ms/op", but they are the seconds of each phase.
        times = tables.get("time", {}).get(row)
        counted = size and not {"-W", "-x"} & set(words)
        cached = (not shifted or nodes == 1) if row == "stat" else None
        warnings = ["Each node looked up its own files, which its cache may hold"] if cached else []
        runs = tuple(map(float, re.findall(rf"File {row}\s*:\s*[\d.]+ sec,\s*([\d.]+) ops/sec", step)))
        if len(runs) == iterations and (warning := contradiction(rates.mean, runs, "ops/s")):
            rates = _RateRange(max(runs), min(runs), fmean(runs))
            warnings.append(warning)
        if len(runs) != iterations:
            runs = (rates.mean,) if iterations == 1 else ()
        duration = int(size[2]) / rates.highest if size and counted else None
        reading = EvidenceReading(
            file,
            "mdtest",
            _OPERATIONS[row],
            "ops/s",
            rates.mean,
            rates.lowest,
            rates.highest,
            runs=runs,
            run_count=iterations,
            name=f"{tasks} tasks",
            description=command,
            target=_after(words, "-d") or _found(r"^Path\s*: (.*)", run),
            clients=nodes if tasks == launched else None,
            processes=tasks or None,
            duration=times.lowest if times else duration,
            started=local_time(_found(r"^-- started at (.*) --", run), "%m/%d/%Y %H:%M:%S"),
            durable=bool({"-y", "-Y"} & set(words)) if words and row == "creation" else None,
            cached=cached,
            mixed=False,
            stonewalled=False,  # after its stonewall mdtest lets every task catch up, and this row includes that
            warnings=tuple(warnings),
        )
        readings.append(reading)
    return readings


def _found(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1].strip() if found else ""


def _after(words: list[str], option: str) -> str:
    return _found(rf"(?:^| ){option}[ =]?(\S+)", " ".join(words))
