"""Benchmark output and traces, recognised by their content and read into one form."""

from .reading import FailedRun, Reading

__all__ = ["FailedRun", "Reading"]
