"""Inputs as people type them: sums, units, times and stray spaces."""

import pytest

from tests.support.reviewing import Reviewer, changes, found, inspected, plan
from tests.support.xml_edit import MAIN, Package, edited


def typed(*edits):
    return inspected(edited(plan()[1], *edits))


def past_the_end(method, content):
    data = Reviewer().sheets["data"]
    name, kind, size = (data.cell(data.end + 1, key) for key in ("name", "kind", "size"))
    return typed(("set_value", name, "late"), ("set_value", kind, "other"), (method, size, content)), name


@pytest.mark.parametrize("size", [("set_formula", "=250*2"), ("set_value", "500 TB")], ids=["formula", "text"])
def test_a_row_past_the_end_marker_is_one_however_its_number_is_given(size):
    audit, name = past_the_end(*size)
    assert ("row-not-counted", name) in found(audit)
    assert audit.inventory.tables["data"][-1]["size"].value == 500


@pytest.mark.parametrize("size", [("set_formula", "=SUM(C8:C9)"), ("set_value", "ask Ops")], ids=["formula", "text"])
def test_a_total_or_a_note_past_the_end_marker_is_harmless(size):
    assert past_the_end(*size)[0].verdict == "clean"


def test_a_bad_status_lists_the_choices():
    cell = Reviewer().sheets["provenance"].cell(("jobs", "alpha", "hit_rate"), "status")
    message = typed(("set_value", cell, "guessed")).findings[0].message
    assert all(choice in message for choice in ("measured", "quoted", "assumed"))


def with_time_format(number, format_id):
    package = Package(plan()[1])
    styles = package.xml("xl/styles.xml")
    codes, formats = styles.find(f"{MAIN}numFmts"), styles.find(f"{MAIN}cellXfs")
    codes.append(codes.makeelement(f"{MAIN}numFmt", numFmtId="300", formatCode="[hh]:mm:ss"))
    formats.append(formats.makeelement(f"{MAIN}xf", numFmtId=format_id))
    package.set_value(cell := Reviewer().cell("recovery", "rack", "rto"), number)
    package.cell(cell).set("s", str(len(formats) - 1))
    return inspected(package.save()), cell


@pytest.mark.parametrize("format_id", ["21", "300"], ids=["built in", "spelled out"])
def test_a_duration_typed_as_a_time_is_taken_as_it_shows(format_id):
    audit, cell = with_time_format(20 / 24 / 60, format_id)
    assert (found(audit), changes(audit)) == ([("bad-input", cell)], [("value", "recovery.rack.rto")])
    assert audit.inventory.tables["recovery"][0]["rto"].value == 1200


def test_a_time_format_alone_is_harmless():
    assert with_time_format(900, "21")[0].verdict == "clean"
