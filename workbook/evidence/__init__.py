"""Benchmark output and traces, recognised by their content and read into one form."""

from .reading import EvidenceReading, FailedRun

__all__ = ["EvidenceReading", "FailedRun"]
