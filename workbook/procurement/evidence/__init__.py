"""Benchmark output and traces, recognised by their content and read into one form."""

import re
from collections.abc import Callable
from pathlib import Path

from ...errors import Problem, WorkbookError
from .fio import read_fio
from .ior import read_ior
from .iperf3 import read_iperf3
from .mdtest import read_mdtest
from .reading import FailedRun, Reading

__all__ = ["FailedRun", "Reading", "read_evidence"]

_BENCHMARKS: dict[str, tuple[str, Callable[[str, str], list[Reading]]]] = {
    "fio": (r'"fio version"\s*:', read_fio),
    "IOR": (r'^IOR-\S+: MPI Coordinated|"Began"\s*:', read_ior),
    "mdtest": (r"^mdtest-\S+ was launched", read_mdtest),
    "iperf3": (r'"version"\s*:\s*"iperf |"connected"\s*:\s*\[|"event"\s*:\s*"error"', read_iperf3),
}


def read_evidence(path: Path) -> list[Reading]:
    """Every reading in one file. Raises `FailedRun` if the tool reported a failure, else `WorkbookError`."""
    try:
        text = path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise WorkbookError(Problem(str(path), f"cannot be read: {error.strerror}")) from None
    for tool, (sign, reader) in _BENCHMARKS.items():
        if re.search(sign, text, re.MULTILINE):
            return _benchmark(str(path), tool, reader, text)
    raise WorkbookError(Problem(str(path), "is not the output of fio, IOR, mdtest or iperf3"))


def _benchmark(file: str, tool: str, reader: Callable[[str, str], list[Reading]], text: str) -> list[Reading]:
    mend = "Give the tool's whole output, unedited"
    try:
        readings = reader(file, text)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        message = f"looks like {tool} output, but a part is missing or damaged ({error})"
        raise WorkbookError(Problem(file, message, mend)) from None
    if not readings:
        raise WorkbookError(Problem(file, f"is {tool} output with no result for reads, writes or files", mend))
    return readings
