"""What people do to the page that gets signed. Cells are found by the blueprint."""

import pytest

from tests.support.editions import Edition
from tests.support.examples import built, example_evaluation, workbook_bytes
from tests.support.reviewing import audited, found
from tests.support.xml_edit import edited
from workbook.auditor.compare.words import added_to, changes_the_amount
from workbook.formats.xlsx.addresses import Area
from workbook.sources import refuse_drift

COST = "total_cost"  # millions of dollars


@pytest.fixture(scope="module")
def book():
    plan = example_evaluation("five-years")
    return Edition(workbook_bytes(plan), built(plan).blueprint)


def cost():
    return example_evaluation("five-years").site(COST).number


def label(book):
    return book.blueprint.sheets["summary"].cells[COST]["label"].content


def on_a_cover(book, formula):
    cells = {"A1": label(book), "C1": "USD"}
    typed = (("set_value", f"Cover!{at}", text) for at, text in cells.items())
    return [("add_sheet", "Cover", 1), *typed, ("set_formula", "Cover!B1", formula)]


def test_millions_a_rounded_cover_and_a_draft_mark_raise_no_alarm(book, libreoffice):
    summary = book.blueprint.sheets["summary"]
    edits = [
        ("unprotect",),
        ("number_format", book.cell("summary", COST), '"$"0.00,,"m"'),
        ("set_value", "Summary!A1", f"DRAFT - {summary.banner or summary.title}"),
        *on_a_cover(book, f"=ROUND({COST},-4)"),
    ]
    audit = audited(libreoffice.save(book.data, edits))
    assert (found(audit), [note.cell.address() for note in audit.remarks.notes]) == ([], ["Summary!A1"])
    refuse_drift(audit)


def test_a_typed_column_in_place_of_ours_and_wrong_millions_are_drift(book, libreoffice):
    own = book.area("summary", "value", COST)
    edits = [
        ("unprotect",),
        ("insert_columns", "Summary", own.left, 1),
        ("set_value", own.address(), round(cost() - 700_000)),
        ("hide_columns", Area.cell("Summary", 1, own.left + 1).address()),
        *on_a_cover(book, f"=ROUND({COST},-4)-30000"),
    ]
    drift = {each.area.address(): each for each in audited(libreoffice.save(book.data, edits)).drift}
    assert {cell: each.code for cell, each in drift.items()} == dict.fromkeys(
        [own.address(), "Cover!A1:B1"], "display-changed"
    )
    assert drift[own.address()].expected == f"{cost():,.0f} USD"


def test_a_remark_beside_a_label_is_a_warning_that_gives_both_texts(book):
    cell = book.cell("summary", COST, "label")
    audit = audited(edited(book.data, ("set_value", cell, f"{label(book)} (NPV)")))
    assert (audit.verdict, found(audit)) == ("clean", [("wording-changed", cell)])


@pytest.mark.parametrize(
    "found", ["Total cost (EUR)", "Total cost per year", "Total cost, in thousands", "Total costs", "Cost"]
)
def test_other_labels_say_something_else(found):
    remark = added_to("Total cost", found)
    assert remark is None or changes_the_amount(remark)
