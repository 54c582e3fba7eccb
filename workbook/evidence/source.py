"""One file of evidence, recognised by its content."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ..errors import Problem, WorkbookError
from ..files import read_bytes
from ..formats.text import decode
from .fio import read_fio
from .fio_text import read_fio_text
from .io500 import read_io500
from .ior import read_ior
from .iperf3 import read_iperf3
from .mdtest import read_mdtest
from .options import SUSTAINED, TraceOptions, job_and_path
from .reading import EvidenceReading

if TYPE_CHECKING:
    from .timings import Events
    from .traffic import Demand

MAX_BYTES = 500_000_000

_Read = TypeVar("_Read")
_Reader = Callable[[str, str], list[EvidenceReading]]
_FIO_JSON = r'"fio version"\s*:'


def _read_fio(file: str, text: str) -> list[EvidenceReading]:
    """fio can print both forms at once, and its JSON says more."""
    return (read_fio if re.search(_FIO_JSON, text) else read_fio_text)(file, text)


# For each tool: a pattern that only its output holds, near the start of the file, and its reader.
_BENCHMARKS: dict[str, tuple[str, _Reader]] = {
    "fio": (rf"{_FIO_JSON}|^Run status group \d|\(groupid=\d+, jobs=\d", _read_fio),
    "IOR": (r'IOR-\S+:\sMPI\sCoordinated|"Began"\s*:', read_ior),
    "mdtest": (r"mdtest-\S+\swas\slaunched", read_mdtest),
    "iperf3": (r'"connected"\s*:\s*\[|"version"\s*:\s*"iperf |"event"\s*:\s*"error"', read_iperf3),
    "IO500": (r"^\s*\[RESULT.*\b(ior|mdtest)[-_](easy|hard)", read_io500),
}
FIRST_PART = 2_000_000
_WRONG_FORM = {
    r"^fio-\d|^\d;fio-\d": ("fio", "Let fio finish, and run it with --output-format=json"),
    r"^\[ ID\] Interval|^iperf3: error": ("iperf3", "Run iperf3 with -J"),
    r"^access,bw\(MiB/s\)": ("IOR", "Give IOR's text or JSON, which say how it ran"),
    r"^\[(ior|mdtest)-(easy|hard)": ("IO500", "Give result_summary.txt, or the output of IOR or mdtest beside it"),
    r'"num_accelerators"\s*:': ("DLIO or MLPerf Storage", "State its rate yourself, as site.read_service"),
    r"^Linux \d.*\(\d+ CPU\)": ("sar or iostat", "Export it with `sadf -d FILE -- -d`"),
}


@dataclass(frozen=True)
class Source:
    file: str
    digest: str  # SHA-256 of the file's bytes
    readings: list[EvidenceReading]
    demands: "tuple[Demand, ...]" = ()
    events: "tuple[Events, ...]" = ()
    notes: tuple[Problem, ...] = ()


class TextFile(NamedTuple):
    file: str
    digest: str
    text: str  # its lines end in a line feed alone
    notes: list[Problem]


def read_text(path: Path) -> TextFile:
    data, notes = read_bytes(path, MAX_BYTES), list[Problem]()
    text = decode(data, str(path), notes).replace("\r\n", "\n").replace("\r", "\n")
    return TextFile(str(path), hashlib.sha256(data).hexdigest(), text, notes)


def read_source(path: Path, sustained: float = SUSTAINED) -> Source:
    return source_in(read_text(path), TraceOptions(sustained))


def read_each(
    arguments: Iterable[str], options: TraceOptions, read: Callable[[Path, TraceOptions], _Read]
) -> list[_Read]:
    """Read each PATH or JOB=PATH, so that every file's problems are told at once."""
    sources, problems = [], []
    for job, path in dict.fromkeys(map(job_and_path, arguments)):
        try:
            sources.append(read(path, replace(options, job=job)))
        except WorkbookError as error:
            problems += error.problems
    if problems:
        raise WorkbookError(problems)
    return sources


def read_sources(arguments: Iterable[str], options: TraceOptions) -> list[Source]:
    return read_each(arguments, options, lambda path, own: source_in(read_text(path), own))


def source_in(content: TextFile, options: TraceOptions) -> Source:
    file, digest, text, notes = content
    start = text[:FIRST_PART]
    if tools := [tool for tool, (sign, _) in _BENCHMARKS.items() if re.search(sign, start, re.MULTILINE)]:
        if len(tools) > 1:
            raise WorkbookError(Problem(file, f"it holds output of {' and '.join(tools)}", "Give each its own file"))
        if options.job:
            raise WorkbookError(Problem(file, "a benchmark is of the storage, not of a job", f"Drop {options.job}="))
        return Source(file, digest, _benchmark(file, tools[0], text), notes=tuple(notes))
    for sign, (tool, mend) in _WRONG_FORM.items():
        if re.search(sign, start, re.MULTILINE):
            raise WorkbookError(Problem(file, f"this is output of {tool} in a form that is not read", mend))

    from .traces import read_trace  # only a trace needs pandas, which is slow to import

    demands, events = read_trace(file, text, options, notes)
    readings = [demand.reading(options.sustained) for demand in demands]
    readings += [reading for each in events for reading in each.readings()]
    if not readings:
        raise WorkbookError(Problem(file, "the trace gives no rate", "Give at least two samples of a job"))
    return Source(file, digest, readings, tuple(demands), tuple(events), tuple(notes))


def _benchmark(file: str, tool: str, text: str) -> list[EvidenceReading]:
    mend = "Give the tool's whole output, unedited"
    text = re.sub(r"\x1b\[[0-9;]*m", "", text).replace("\u00a0", " ")  # as a terminal or an email leaves it
    try:
        readings = _BENCHMARKS[tool][1](file, text)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        message = f"this looks like output of {tool}, but a part is missing or damaged ({error})"
        raise WorkbookError(Problem(file, message, mend)) from None
    if not readings:
        raise WorkbookError(Problem(file, f"this output of {tool} has no result for reads, writes or files", mend))
    if not all(
        0 < r.lowest <= r.highest < math.inf and r.lowest * 0.99 <= r.mean <= r.highest * 1.01 for r in readings
    ):
        raise WorkbookError(Problem(file, f"this output of {tool} has a rate that cannot be", mend))
    return _numbered(readings)


def _numbered(readings: list[EvidenceReading]) -> list[EvidenceReading]:
    """Tell apart the runs that share a name. The readings of one run stand together, and have one start and command."""
    runs: dict[str, list[list[EvidenceReading]]] = defaultdict(list)
    numbers = []
    for reading in readings:
        own = runs[reading.name]
        if not own or any(_of_another_run(reading, other) for other in own[-1]):
            own.append([])
        own[-1].append(reading)
        numbers.append(len(own))
    return [replace(r, repeat=n) if len(runs[r.name]) > 1 else r for r, n in zip(readings, numbers, strict=True)]


def _of_another_run(one: EvidenceReading, other: EvidenceReading) -> bool:
    return one.operation == other.operation or (one.started, one.description) != (other.started, other.description)
