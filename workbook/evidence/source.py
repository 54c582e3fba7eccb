"""One file of evidence, recognised by its content."""

import hashlib
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import Problem, WorkbookError
from ..files import read_bytes
from ..formats.text import decode
from .fio import read_fio
from .ior import read_ior
from .iperf3 import read_iperf3
from .mdtest import read_mdtest
from .reading import EvidenceReading

if TYPE_CHECKING:
    from .timings import Events
    from .traffic import Demand

MAX_BYTES = 500_000_000
SUSTAINED = 60.0  # seconds

_Reader = Callable[[str, str], list[EvidenceReading]]
# For each tool: a pattern that only its output holds, near the start of the file, and its reader.
_BENCHMARKS: dict[str, tuple[str, _Reader]] = {
    "fio": (r'"fio version"\s*:', read_fio),
    "IOR": (r'IOR-\S+:\sMPI\sCoordinated|"Began"\s*:', read_ior),
    "mdtest": (r"mdtest-\S+\swas\slaunched", read_mdtest),
    "iperf3": (r'"connected"\s*:\s*\[|"version"\s*:\s*"iperf |"event"\s*:\s*"error"', read_iperf3),
}
_FIRST_PART = 2_000_000
_WRONG_FORM = {
    r"^Run status group \d|^fio-\d|^\d;fio-\d": ("fio", "Run fio with --output-format=json"),
    r"^\[ ID\] Interval|^iperf3: error": ("iperf3", "Run iperf3 with -J"),
    r"^access,bw\(MiB/s\)": ("IOR", "Give IOR's text or JSON, which say how it ran"),
}


@dataclass(frozen=True)
class Source:
    file: str
    digest: str  # SHA-256 of the file's bytes
    readings: list[EvidenceReading]
    demands: "tuple[Demand, ...]" = ()
    events: "tuple[Events, ...]" = ()
    notes: tuple[Problem, ...] = ()


def read_source(path: Path, sustained: float = SUSTAINED) -> Source:
    """`sustained` is the length in seconds of the window over which a trace's lowest rate is taken."""
    file, data = str(path), read_bytes(path, MAX_BYTES)
    digest = hashlib.sha256(data).hexdigest()
    notes: list[Problem] = []
    text = decode(data, file, notes).replace("\r\n", "\n").replace("\r", "\n")
    start = text[:_FIRST_PART]
    if tools := [tool for tool, (sign, _) in _BENCHMARKS.items() if re.search(sign, start)]:
        if len(tools) > 1:
            raise WorkbookError(Problem(file, f"it holds output of {' and '.join(tools)}", "Give each its own file"))
        return Source(file, digest, _benchmark(file, tools[0], text), notes=tuple(notes))
    for sign, (tool, mend) in _WRONG_FORM.items():
        if re.search(sign, start, re.MULTILINE):
            raise WorkbookError(Problem(file, f"this is output of {tool} in a form that is not read", mend))

    # Only a trace needs pandas, which is slow to import.
    from .timings import read_timings
    from .trace_table import TraceTable
    from .traffic import read_traffic

    table = TraceTable(file, text, notes)
    events = read_timings(table) if "event" in table.columns else []
    demands = [] if "event" in table.columns else read_traffic(table)
    readings = [demand.reading(sustained) for demand in demands]
    readings += [reading for each in events for reading in each.readings()]
    if not readings:
        raise WorkbookError(Problem(file, "the trace gives no rate", "Give at least two samples of a job"))
    return Source(file, digest, readings, tuple(demands), tuple(events), tuple(notes))


def read_sources(paths: Iterable[Path], sustained: float = SUSTAINED) -> list[Source]:
    """Read them all, so that every file's problems are told at once."""
    sources, problems = [], []
    for path in dict.fromkeys(paths):
        try:
            sources.append(read_source(path, sustained))
        except WorkbookError as error:
            problems += error.problems
    if problems:
        raise WorkbookError(problems)
    return sources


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
    if not all(0 < reading.lowest <= reading.highest < math.inf for reading in readings):
        raise WorkbookError(Problem(file, f"this output of {tool} has a rate that cannot be", mend))
    return readings
