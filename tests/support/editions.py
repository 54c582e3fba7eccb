"""The worked example as it is built today, and as the first release wrote it. Cells are found by key."""

from functools import cache

import pytest

from tests.support.examples import ROOT, built, example_evaluation, workbook_bytes
from workbook.auditor.sizing.baseline import manifest_page, read_manifest
from workbook.formats.xlsx.book import read_book
from workbook.sheets.blueprint import Target
from workbook.sheets.placement import Placement

RELEASED = ROOT / "tests/release/0.1.0/files/worked.xlsx"


def on_each_edition(test):
    editions = pytest.mark.parametrize("edition", ["fitted", "release"], ids="{} edition".format)
    return editions(test)


class Edition:
    def __init__(self, data, blueprint):
        self.data, self.blueprint, self.placement = data, blueprint, Placement(blueprint)

    def area(self, sheet, column, line, number=0):
        return self.placement.area(Target(sheet, column, line), number)

    def cell(self, sheet, line, column="value"):
        return self.area(sheet, column, line).address()

    def find(self, line):
        """The value of that line, on whichever sheet has it."""
        return self.cell(next(key for key, sheet in self.blueprint.sheets.items() if line in sheet.cells), line)

    def job(self, number, field):
        return self.area("jobs", field, "=", number).address()

    def lines(self, sheet, start):
        """The rows of the band whose heading starts so: the first, and how many there are."""
        lines = self.blueprint.sheets[sheet].lines
        first = next(at for at, line in enumerate(lines) if line.startswith("heading") and start in line)
        end = next((at for at in range(first + 1, len(lines)) if lines[at].startswith("heading")), len(lines))
        return self.placement.places[sheet].lines[lines[first]], end - first


def read_edition(path):
    book = read_book(path)
    return Edition(path.read_bytes(), read_manifest(book, manifest_page(book)).blueprint)


@cache
def edition_of(name):
    if name == "release":
        return read_edition(RELEASED)
    worked = example_evaluation("worked")
    return Edition(workbook_bytes(worked), built(worked).blueprint)


@cache
def stored_worked():
    """The worked example as release 0.2.0 wrote it, for tests that need its cells to stay where they are."""
    return read_edition(ROOT / "tests/release/0.2.0/files/worked.xlsx")
