"""A count in an overlap's column is an input like any other."""

from functools import cache

import pytest

from tests.support.editions import RELEASED, read_edition
from tests.support.examples import built, evaluate, workbook_bytes
from tests.support.reviewing import audited, changes
from tests.support.xml_edit import edited
from workbook.inventory.records import marks_in
from workbook.sheets.blueprint import Target


@cache
def plan():
    jobs = [{"name": "many", "instances": 4, "read_rate": "1 GB/s"}, {"name": "one", "read_rate": "10 GB/s"}]
    overlaps = {"mix": {"many": 3, "one": "yes"}}
    return evaluate({"jobs": jobs, "schedule": {"enforced_by": "Partitions", "overlaps": overlaps}})


def cell(workbook, column):
    return workbook.placement.area(Target("jobs", column, "1")).address()


def typed(data, place, value):
    return audited(edited(data, ("set_value", place, value), ("drop_stored_values",)))


def test_a_changed_count_is_listed_with_its_cell_and_effect():
    place = cell(built(plan()), "overlap_1")
    audit = typed(workbook_bytes(plan()), place, 1)
    assert (audit.verdict, changes(audit)) == ("inputs-changed", [("value", "overlaps.mix.jobs")])
    assert audit.input_changes[0].area.address() == place
    assert marks_in(audit.inventory.tables["overlaps"][0]["jobs"].value) == {"many": 1, "one": "yes"}
    assert [each.figures["read_cold"] for each in (audit.issued, audit.intended, audit.actual)] == [13, 11, 11]


@pytest.mark.parametrize(("column", "value"), [("overlap_1", 1.5), ("instances", 2)])
def test_a_count_that_the_job_cannot_have_is_a_bad_input(column, value):
    place = cell(built(plan()), column)
    audit = typed(workbook_bytes(plan()), place, value)
    assert [(finding.code, finding.area.address()) for finding in audit.findings] == [("bad-input", place)]
    assert audit.intended.figures["read_cold"] == 13


def test_the_first_models_formulas_take_no_count():
    book = read_edition(RELEASED.with_name("blackwell-300b.xlsx"))
    audit = typed(book.data, book.job(1, "overlap_1"), 1)
    assert [finding.code for finding in audit.findings] == ["bad-input"]
