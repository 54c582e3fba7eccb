"""Places in the worked example, whose figures can be checked by hand, and what an audit of it found."""

from functools import cache

from tests.support.cells import Cells
from tests.support.examples import built, example_bytes, example_evaluation
from tests.support.xml_edit import split
from workbook.sheets.blueprint import Target
from workbook.sheets.file_format import OWN


def area(sheet, column, line=OWN, number=0):
    return built(example_evaluation("worked")).placement.area(Target(sheet, column, line), number)


def site(name):
    evaluation = example_evaluation("worked")
    return built(evaluation).cell(evaluation.site(name))


def job(row, name):
    evaluation = example_evaluation("worked")
    return built(evaluation).cell(evaluation.row("jobs", row, name))


_cells = cache(Cells)


def formula_at(place):
    return "=" + _cells(example_bytes("worked")).formulas[split(place)]


def listed(audit):
    return [(finding.code, finding.area and finding.area.address()) for finding in audit.findings]


def only(audit, code, place):
    assert listed(audit) == [(code, place)]
    return audit.findings[0]
