"""A count in an overlap's column is an input like any other."""

from functools import cache

import pytest

from tests.support.examples import built, evaluate, workbook_bytes
from tests.support.reviewing import audited, changes
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.records import marks_in
from workbook.model.versions import model_of
from workbook.sheets.blueprint import Target
from workbook.sheets.build import BuiltWorkbook


@cache
def plan(counted=True):
    jobs = [{"name": "many", "instances": 4, "read_rate": "1 GB/s"}, {"name": "one", "read_rate": "10 GB/s"}]
    overlaps = {"mix": {"many": 3 if counted else "yes", "one": "yes"}}
    return evaluate({"jobs": jobs, "schedule": {"enforced_by": "Partitions", "overlaps": overlaps}})


def cell(workbook, column):
    return workbook.placement.area(Target("jobs", column, "1")).address()


def test_a_changed_count_is_listed_with_its_cell_and_effect(libreoffice):
    place = cell(built(plan()), "overlap_1")
    audit = audited(libreoffice.save(workbook_bytes(plan()), [("set_value", place, 1)]))
    assert (audit.verdict, changes(audit)) == ("inputs-changed", [("value", "overlaps.mix.jobs")])
    assert audit.input_changes[0].area.address() == place
    assert marks_in(audit.inventory.tables["overlaps"][0]["jobs"].value) == {"many": 1, "one": "yes"}
    assert [each.figures["read_cold"] for each in (audit.issued, audit.intended, audit.actual)] == [13, 11, 11]


@pytest.mark.parametrize(("column", "value"), [("overlap_1", 5), ("overlap_1", 1.5), ("instances", 2)])
def test_a_count_that_the_job_cannot_have_is_a_bad_input(libreoffice, column, value):
    place = cell(built(plan()), column)
    audit = audited(libreoffice.save(workbook_bytes(plan()), [("set_value", place, value)]))
    assert [(finding.code, finding.area.address()) for finding in audit.findings] == [("bad-input", place)]
    assert audit.intended.figures["read_cold"] == 13


def test_the_first_models_formulas_take_no_count(libreoffice):
    workbook = BuiltWorkbook(Evaluation(plan(counted=False).inventory, model_of(1)), full=True)
    audit = audited(libreoffice.save(workbook.bytes(), [("set_value", cell(workbook, "overlap_1"), 2)]))
    assert [finding.code for finding in audit.findings] == ["bad-input"]
