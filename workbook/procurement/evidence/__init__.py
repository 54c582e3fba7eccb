"""Benchmark output and traces, recognised by their content and read into one form."""

from pathlib import Path

from .reading import FailedRun, Reading
from .source import read_source

__all__ = ["FailedRun", "Reading", "read_evidence"]


def read_evidence(path: Path) -> list[Reading]:
    """Every reading in one file. Raises `FailedRun` if the tool reported a failure, else `WorkbookError`."""
    return read_source(path).readings
