"""The first page: what it shows, what a reviewer can try on it, and how it says that it has changed."""

import base64
import io
import zipfile

import openpyxl
import pytest
from pytest import approx

from tests.support.cells import Cells
from tests.support.examples import built, evaluate, example_evaluation, workbook_bytes
from tests.support.fitted import Shown, cell, fitted_bytes, typing
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.settings import apply_settings
from workbook.model.ledgers import HEADLINES
from workbook.sheets.manifest import Locked, Manifest, key_of, key_of_inventory
from workbook.sheets.private_values import private_values

FIGURES = (*(name for name in HEADLINES if name != "monthly_cost"), "total_cash", "total_cost", "budget_headroom")
APPROVED = {"reason": "Minute 4", "approved_by": "Finance", "date": "2026-12-01"}


def adjusting(figure, field, typed, spelled):
    approval = [
        (f"site.{figure}_{key}", 0, value, f"adjustments.{figure}.{key}={value}") for key, value in APPROVED.items()
    ]
    return [(f"site.{figure}_{field}", 0, typed, f"adjustments.{figure}.{field}={spelled}"), *approval]


ASYNC = ("jobs.checkpoint_mode", 1, "async", "jobs.pretrain.checkpoint_mode=async")
SNAPSHOT = ("jobs.snapshot_pause", 1, 10, "jobs.pretrain.snapshot_pause=10 s")
# Each cell is an input's id, its row, what is typed there, and the same as a --set.
WHAT_IFS = {
    "instances": [("jobs.instances", 1, 2, "jobs.pretrain.instances=2")],
    "async saves": [ASYNC, SNAPSHOT],
    "a drain window": [ASYNC, SNAPSHOT, ("jobs.drain_window", 1, 600, "jobs.pretrain.drain_window=600 s")],
    "a longer pause": [("jobs.checkpoint_pause", 1, 300, "jobs.pretrain.checkpoint_pause=300 s")],
    "a purchase price": [("site.shared_purchase_price", 0, 400, "tiers.shared.purchase_price=400 /TB")],
    "a bought tier rented too": [("site.shared_price", 0, 9, "tiers.shared.price=9 /TB-month")],
    "a rented tier bought too": [("site.nearline_purchase_price", 0, 80, "tiers.nearline.purchase_price=80 /TB")],
    "protection": [("site.shared_protection", 0, "8+2", "tiers.shared.protection=8+2")],
    "a row's tier": [("data.tier", 2, "nearline", "data.Experiments.tier=nearline")],
    "an unused tier": [
        ("data.tier", 3, "archive", "data.Raw crawl.tier=archive"),
        ("site.archive_price", 0, 1, "tiers.archive.price=1 /TB-month"),
    ],
    "growth": [("data.annual_growth", 1, 0.2, "data.Corpus.annual_growth=20%")],
    "a shorter horizon": [("site.planning_years", 0, 3, "site.planning_years=3")],
    "a longer horizon": [("site.planning_years", 0, 10, "site.planning_years=10")],
    "the budget": [("site.budget", 0, 2_500_000, "site.budget=2500000")],
    "delivery": [("site.delivery", 0, "upfront", "site.delivery=upfront")],
    "the discount rate": [("site.discount_rate", 0, 0.03, "site.discount_rate=3%")],
    "an offered write rate": [("site.write_service", 0, 30, "site.write_service=30 GB/s")],
    "an offered read rate": [("site.read_service", 0, 5, "site.read_service=5 GB/s")],
    "an approved value": adjusting("write_required", "value", 40, "40 GB/s"),
    "an uplift": adjusting("shared_usable", "uplift", 0.1, "10%"),
}


def test_five_years_shows_the_cash_the_budget_and_the_risk():
    shown = Shown("five-years", fitted_bytes("five-years"))
    cash = [shown.summary(f"cash in year {year}") for year in range(1, 6)]
    assert sum(cash) == approx(shown.summary("total_cash")) == approx(2.98e6, abs=5000)
    assert shown.summary("total_cost") == approx(2618203.39)
    assert (shown.summary("budget"), shown.summary("budget_headroom")) == (3e6, approx(3e6 - sum(cash)))
    assert shown.summary("chance over budget") == approx(0.53, abs=0.03)
    assert shown.summary("sized for", "label") == "For the end of year 5, delivered year by year"
    assert not shown.summary("cash in year 6")


@pytest.mark.parametrize("name", WHAT_IFS)
def test_a_what_if_typed_in_libreoffice_gives_the_figures_of_set(name, libreoffice):
    edits = [typing(cell("five-years", id, row), value) for id, row, value, _ in WHAT_IFS[name]]
    shown, issued = (
        Shown("five-years", libreoffice.save(fitted_bytes("five-years"), edits)),
        example_evaluation("five-years"),
    )
    fresh = Evaluation(apply_settings(issued.inventory, [setting for *_, setting in WHAT_IFS[name]]))
    lines = shown.workbook.blueprint.sheets["summary"].lines
    expected = {each: fresh.site(each).number for each in FIGURES if each in lines or fresh.site(each).number}
    found = {each: shown.summary(each) if each in lines else "no line" for each in expected}
    assert {each: None if str(value).startswith("–") else value for each, value in found.items()} == approx(expected)
    for check, line in shown.workbook.blueprint.sheets["checks"].cells.items():
        if check in fresh.model.checks and check != "provenance_complete" and "result" in line:
            assert shown.at("checks", "result", check) == fresh.check(check).result, check
    assert shown.notice.startswith("Changed since issue")
    assert shown.summary("total_cash", "issued") == approx(issued.site("total_cash").number)
    assert shown.summary("sign_off_approved_by", "status") == "Void: changed since issue"
    assert shown.summary("chance over budget") == "void"


CHANGES = {
    "a value cleared": [("clear", cell("five-years", "jobs.gpus", 1))],
    "a row renamed": [("set_value", cell("five-years", "data.name", 1), "Text")],
    "a row deleted": [("delete_rows", "Data", 9)],
    "a row added": [
        ("set_value", cell("five-years", f"data.{key}", 4), each) for key, each in (("name", "x"), ("size", 1))
    ],
}
NO_CHANGES = {
    "a signature": [("set_value", "sign_off_approved_by", "Head of storage")],
    "a sort": [("sort", "Data!A8:Z10", 1, False)],
    "a blank row": [("insert_rows", "Data", 9)],
    "a note": [("set_value", cell("five-years", "jobs.notes", 1), "Ask the team")],
}


@pytest.mark.parametrize("name", [*CHANGES, *NO_CHANGES])
def test_only_a_change_of_the_inputs_is_a_change_since_issue(name, libreoffice):
    edits, workbook = (CHANGES | NO_CHANGES)[name], built(example_evaluation("five-years"))
    if name == "a signature":
        line = workbook.placement.places["summary"].lines[edits[0][1]]
        edits = [("set_value", f"Summary!B{line}", edits[0][2])]
    shown = Shown("five-years", libreoffice.save(fitted_bytes("five-years"), edits))
    assert shown.notice.startswith("Changed since issue" if name in CHANGES else "As issued")
    assert bool(shown.summary("read_required", "issued")) == (name in CHANGES)


PRIVATE_PLAN = {
    "provenance": {"owner": "Zebra team", "collected": "2026-12-01"},
    "jobs": [{"name": "A", "read_rate": "1 GB/s", "notes": "Zebra note"}],
    "data": [{"name": "Corpus", "size": "10 TB"}],
    "site": {"planning_years": 3, "budget": 7654321},
    "tiers": {"shared": {"purchase_price": "456.78 /TB"}},
}


def test_the_only_hidden_sheet_cannot_be_read_once_any_private_value_is_cleared():
    evaluation = evaluate(PRIVATE_PLAN)
    data = workbook_bytes(evaluation)
    hidden = [sheet for sheet in openpyxl.load_workbook(io.BytesIO(data)) if sheet.sheet_state != "visible"]
    assert [sheet.title for sheet in hidden] == ["Manifest"]
    texts = [each.value for row in hidden[0].rows for each in row if each.value]
    packed = next(text for text in texts if text.startswith("part 1: ")).removeprefix("part 1: ")
    assert not base64.b64decode(packed[32:]).startswith(b"x\x9c")  # as what zlib packs does
    assert Manifest.from_cells(texts, "", [key_of_inventory(evaluation.inventory)]).inventory == evaluation.inventory
    values = [value for _, value in private_values(evaluation.inventory)]
    assert set(values) == {"Zebra team", "Zebra note", 7654321, 456.78}
    assert set(values) <= {value for (sheet, _), value in Cells(data).values.items() if sheet == "Checks"}
    for cleared in values:
        with pytest.raises(Locked):
            Manifest.from_cells(texts, "", [key_of(each for each in values if each != cleared)])


def test_no_part_but_the_cells_holds_a_private_text():
    with zipfile.ZipFile(io.BytesIO(workbook_bytes(evaluate(PRIVATE_PLAN)))) as package:
        assert [name for name in package.namelist() if b"Zebra" in package.read(name)] == ["xl/sharedStrings.xml"]


@pytest.mark.parametrize(
    "edit", [("data.tier", 3, "archive"), ("site.shared_purchase_price", 0, None), ("data.size", 1, None)]
)
def test_a_what_if_that_leaves_the_cost_without_an_input_shows_no_error_on_the_first_page(edit, libreoffice):
    id, row, value = edit
    shown = Shown(
        "five-years", libreoffice.save(fitted_bytes("five-years"), [typing(cell("five-years", id, row), value)])
    )
    assert [address for sheet, address in shown.cells.errors() if sheet == "Summary"] == []
    assert (shown.summary("total_cash"), shown.summary("cash in year 1") or "") == ("–", "")
