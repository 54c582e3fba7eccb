"""The record at the foot of Checks: it voids a sign-off, it shows tampering, and a buyer may clear what is private."""

import json

import pytest
from click.testing import CliRunner

from tests.support.drift import listed
from tests.support.editions import Edition
from tests.support.examples import built, evaluate, workbook_bytes
from workbook.cli import main
from workbook.sheets.file_format import PRIVATE

OWNER, NOTE, PRICE, BUDGET = "Treasury", "Do not pay list price", 451, 3_456_789
PLAN = {
    "provenance": {"owner": OWNER, "collected": "2026-10-29"},
    "jobs": [{"name": "B", "read_rate": "10 GB/s", "notes": NOTE}, {"name": "private 9", "read_rate": "2 GB/s"}],
    "data": [{"name": "corpus", "size": "800 TB"}],
    "site": {"planning_years": 3, "delivery": "phased", "budget": BUDGET},
    "tiers": {"shared": {"purchase_price": f"{PRICE} USD/TB"}},
    "options": {"Larger": {"data.corpus.size": "900 TB"}},
}
UNCALCULATED = ("drop_stored_values",)


@pytest.fixture(scope="module")
def book():
    plan = evaluate(PLAN)
    return Edition(workbook_bytes(plan), built(plan).blueprint)


def issued(book, label):
    lines = book.blueprint.sheets["checks"].cells
    (line,) = (line for line, cells in lines.items() if "label" in cells and cells["label"].content == label)
    return book.cell("checks", line, "words")


def signed(book):
    return "set_value", book.cell("summary", "sign_off_approved_by"), "Finance"


def run(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)], catch_exceptions=False)


def test_a_sign_off_is_void_after_an_edit_of_an_input_or_a_formula(book, saved):
    def sign_off(*edits, options=()):
        path = saved(signed(book), *edits, UNCALCULATED, data=book.data)
        report = json.loads(run(path, *options, "--format", "json").stdout)
        assert report["sign_off"] == {"Approved by": "Finance"}
        return report["sign_off_void"]

    rate = "set_value", book.job(1, "read_rate"), 12
    assert not sign_off(("set_value", book.job(1, "notes"), "Agreed"))
    assert sign_off(("set_value", book.cell("summary", "total_cash"), 1))
    assert sign_off(rate)
    sent = saved(signed(book), rate, UNCALCULATED, data=book.data, name="sent.xlsx")
    assert "Approved by Finance. That sign-off is void" in run(sent).stdout
    assert sign_off(rate, options=["--against", sent])  # as its own first page says


def test_an_edit_that_is_covered_up_is_drift(book, audited):
    cover_ups = {
        issued(book, "jobs.B.read_rate"): ("formula-changed", 12),
        issued(book, "site.delivery"): ("label-changed", "upfront"),
        book.cell("checks", "issued total_cash", "words"): ("formula-changed", 1),
        book.cell("checks", "changed_since_issue"): ("pasted-value", 0),
        book.cell("summary", "inputs", "label"): ("pasted-value", "As issued. All inputs are valid."),
    }
    edits = [("set_value", book.job(1, "read_rate"), 12), ("set_value", book.cell("site", "site_delivery"), "upfront")]
    edits += [("set_value", place, value) for place, (_, value) in cover_ups.items()]
    audit = audited(*edits, UNCALCULATED, data=book.data)
    assert {place: code for code, place in listed(audit)} == {place: code for place, (code, _) in cover_ups.items()}
    assert len(audit.input_changes) == 2


def test_a_price_that_is_covered_up_needs_against_and_is_then_drift(book, saved):
    places = book.cell("site", "site_budget"), issued(book, "site.budget")
    path = saved(*(("set_value", place, 9e6) for place in places), UNCALCULATED, data=book.data)
    assert run(path).exit_code == 2
    report = json.loads(run(path, "--against", saved(data=book.data, name="sent.xlsx"), "--format", "json").stdout)
    assert [(each["cell"], each["expected"]) for each in report["findings"]] == [(places[1], str(BUDGET))]


def test_what_a_buyer_clears_stays_with_the_buyer(book, saved, libreoffice, tmp_path):
    lines = [line for line in book.blueprint.sheets["checks"].lines if line.startswith(PRIVATE)]
    places = [book.cell("checks", line, "words") for line in (*lines, "issued total_cash", "issued budget")]
    places += [book.cell("site", "site_budget"), book.cell("site", "shared_purchase_price"), book.job(1, "notes")]
    places.append(book.area("options", "write_service..longest_pause", "line cost_phased").address())
    places.append(book.area("provenance", "owner", "*").address())
    path = saved(data=libreoffice.save(book.data, [("unprotect",), *(("clear", place) for place in places)]))
    refusal = run(path)
    assert (refusal.exit_code, refusal.stdout, "--against" in refusal.stderr) == (2, "", True)
    said = refusal.stderr.replace(str(path), "").replace(",", "")
    assert [secret for secret in (OWNER, NOTE, PRICE, BUDGET) if str(secret) in said] == []

    (inventory := tmp_path / "plan.json").write_text(json.dumps(PLAN))
    sent = saved(data=book.data, name="sent.xlsx")
    bare = saved(*(("clear", f"Manifest!A{row}") for row in range(1, 9)), data=path.read_bytes(), name="bare.xlsx")
    for forwarded, own_copy in ((path, sent), (path, inventory), (bare, sent)):
        report = json.loads(run(forwarded, "--against", own_copy, "--format", "json").stdout)
        assert (report["verdict"], report["findings"]) == ("inputs-changed", [])
        assert {PRICE, BUDGET, NOTE} <= {each["from"] for each in report["input_changes"] if each["kind"] == "value"}


def test_saving_sorting_and_inserting_neither_lock_the_manifest_nor_raise_an_alarm(
    book, audited, libreoffice, gnumeric
):
    price = book.area("checks", "key", f"{PRIVATE}2")
    edits = [
        ("unprotect",),
        signed(book),
        ("sort", book.area("jobs", "name..notes", "1..2").address(), 1, False),
        ("insert_columns", "Checks", price.left, 1),
        ("set_value", price.address(), "Seen"),
        ("insert_rows", "Checks", price.top, 2),
        ("insert_rows", "Summary", book.area("summary", "value", "cash in year 2").top, 1),
        ("insert_columns", "Jobs", 3, 1),
    ]
    rearranged = libreoffice.save(book.data, edits)
    for data in (rearranged, gnumeric.save(rearranged)):
        audit = audited(data=data)
        assert (audit.verdict, listed(audit), audit.is_changed_since_issue) == ("clean", [], False)
