"""Workbooks in the layout that the running test is for. tests/auditor/conftest.py chooses it."""

from types import SimpleNamespace

from tests.support import examples

LAYOUTS = ("fitted", "full")
layout = SimpleNamespace(name="fitted")


def is_full():
    return layout.name == "full"


def built(evaluation):
    return examples.built(evaluation, is_full())


def workbook_bytes(evaluation):
    return examples.workbook_bytes(evaluation, is_full())


def example_bytes(name):
    return workbook_bytes(examples.example_evaluation(name))
