"""openpyxl moves cells and renames sheets without updating what refers to them."""

import io

import openpyxl
import pytest

from tests.support.drift import job, listed
from tests.support.examples import example_bytes


def scripted(edit):
    book, saved = openpyxl.load_workbook(io.BytesIO(example_bytes("worked"))), io.BytesIO()
    edit(book)
    book.save(saved)
    return saved.getvalue()


def rename(title):
    return lambda book: setattr(book[title], "title", "Renamed")


@pytest.mark.parametrize(
    ("edit", "code", "sheet"),
    [
        (lambda book: book["Jobs"].insert_rows(9), "range-shortened", "Jobs"),
        (rename("Jobs"), "name-changed", "Renamed"),
        (rename("Reads by job"), "broken-formula", "Reads"),
    ],
)
def test_all_that_was_left_behind_is_one_finding(audited, edit, code, sheet):
    audit = audited(data=scripted(edit))
    assert [(finding.code, finding.area.sheet) for finding in audit.drift] == [(code, sheet)]
    assert "point where their cells were built" in audit.findings[0].message
    assert (audit.input_changes, audit.intended.figures["read_required"]) == ([], 33)


def test_a_removed_sheet_is_not_reported_again_in_what_read_it(audited):
    audit = audited(data=scripted(lambda book: book.remove(book["Reads by job"])))
    assert listed(audit) == [("formula-cleared", "'Reads by job'!A1")]


def test_another_drift_beside_it_keeps_its_own_finding(audited):
    audit = audited(("set_value", job("A", "write_average"), 9), data=scripted(rename("Reads")))
    assert sorted(code for code, _ in listed(audit)) == ["name-changed", "pasted-value"]
