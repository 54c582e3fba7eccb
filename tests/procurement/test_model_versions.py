"""A kit that an earlier model made: read_required has grown by a fifth since."""

import io
from dataclasses import replace
from functools import cache
from importlib.util import module_from_spec
from unittest.mock import patch

import openpyxl
import pytest

from tests.procurement.acceptance.simulated import EVERYTHING, kit_of, run_simulated
from tests.support.bids import plan
from tests.support.examples import ROOT, evaluate
from workbook.calculation.evaluation import Evaluation
from workbook.formats.report.render import as_markdown
from workbook.inventory.read import read_inventory
from workbook.model.fields import ADJUSTABLE
from workbook.model.ledgers import capacity, checkpoints, reads
from workbook.model.ledgers.adjustments import adjustable
from workbook.model.versions import MODEL_VERSION, REASONS, current_model
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.acceptance.report import acceptance_blocks, acceptance_json
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.report import comparison_json
from workbook.procurement.bids.response_sheet import response_sheet_bytes
from workbook.procurement.requirements import Editions

RELEASED = ROOT / "tests/release/0.1.0/files"
WHY = "reads need a fifth more"
EARLIER, EDITED = (f"{words}: judged by our thresholds" for words in ("of an earlier model", "edited"))


def declared_again(module):
    fresh = module_from_spec(module.__spec__)
    module.__spec__.loader.exec_module(fresh)
    return fresh.SITE


@cache
def next_model(**formulas):
    """Each formula is given by its figure's name, with {} for today's. It is changed before any adjustment applies."""

    def changed(entry):
        formula = formulas.get(getattr(entry, "name", ""))
        return replace(entry, formula=formula.format(entry.formula)) if formula else entry

    def with_the_others_changed(ledger):
        entries = (each if getattr(each, "name", "") in ADJUSTABLE else changed(each) for each in ledger.entries)
        return replace(ledger, entries=tuple(entries))

    with patch("workbook.model.ledgers.adjustments.adjustable", lambda figure: adjustable(changed(figure))):
        again = {ledger.key: ledger for ledger in map(declared_again, (reads, checkpoints, capacity))}
    model = current_model()
    ledgers = tuple(with_the_others_changed(again.get(ledger.key, ledger)) for ledger in model.main_ledgers)
    return replace(model, version=MODEL_VERSION + 1, main_ledgers=ledgers)


def later(evaluation, **formulas):
    return Evaluation(evaluation.inventory, next_model(**formulas or {"read_required": "({}) * 1.2"}))


@pytest.fixture(autouse=True)
def _reason(monkeypatch):
    monkeypatch.setitem(REASONS, MODEL_VERSION + 1, {"site.read_required": WHY})


@pytest.fixture
def returned(tmp_path):
    def compare(issued_by, judged_by, *edits):
        """Each edit is an id, a column's number and its new content."""
        book = openpyxl.load_workbook(io.BytesIO(response_sheet_bytes(issued_by)))
        rows = {row[0].value: row for row in book.active.iter_rows()}
        for id, column, value in (("supplier", 3, "A"), ("R01", 3, 11), *edits):
            rows[id][column].value = value
        book.save(tmp_path / "bid.xlsx")
        return comparison_json(Comparison(judged_by, [tmp_path / "bid.xlsx"]))["bids"][0]

    return compare


@pytest.mark.parametrize("edits", [[], [("model", 3, None)]], ids=["with its version", "without"])
def test_an_untouched_sheet_is_told_what_moved_and_why(returned, edits):
    bid = returned(plan(), later(plan()), *edits)
    assert (bid["sheet"], bid["answers"]["R01"]["result"]) == (EARLIER, "fail")
    first, mixed = bid["moved"]
    assert list(first.values()) == ["R01", MODEL_VERSION, "at least 10 GB/s", "at least 12 GB/s", WHY]
    assert (mixed["id"], mixed["why"]) == ("R04", WHY)
    for told in (bid["answers"]["R01"]["flags"], bid["warnings"][0]):
        assert f"from at least 10 GB/s to at least 12 GB/s: {WHY}" in told
    assert not any("differs" in warning for warning in bid["warnings"])


def test_a_sheet_of_the_release_is_not_called_edited():
    evaluation = later(Evaluation(read_inventory(RELEASED / "worked.yaml")))
    bid = comparison_json(Comparison(evaluation, [RELEASED / "kit/response.xlsx"]))["bids"][0]
    assert bid["sheet"] == EARLIER
    # The sheet names no model, and today's words this plan's requirements as the first did.
    assert list(bid["moved"][0].values())[:4] == ["R01", MODEL_VERSION, "at least 33 GB/s", "at least 39.6 GB/s"]


@pytest.mark.parametrize("id", ["R01", "R02"])
@pytest.mark.parametrize("edits", [[], [("model", 3, None)]], ids=["with its version", "without"])
def test_an_edit_of_an_older_sheet_is_still_caught(returned, id, edits):
    bid = returned(plan(), later(plan()), (id, 2, "at least 5 GB/s"), *edits)
    assert (bid["sheet"], bid["moved"][0]["id"]) == (EDITED, "R01")
    assert [key for key, answer in bid["answers"].items() if "their sheet reads" in (answer["flags"] or "")] == [id]


@pytest.mark.parametrize("edits", [[], [("model", 3, None)], [("model", 3, MODEL_VERSION)]])
def test_a_threshold_put_back_to_the_earlier_models_is_an_edit(returned, edits):
    assert returned(later(plan()), later(plan()), ("R01", 2, "at least 10 GB/s"), *edits)["sheet"] == EDITED


def test_a_model_that_moves_no_requirement_raises_no_alarm(returned):
    bid = returned(plan(), later(plan(), read_required="({}) * 1"))
    assert (bid["sheet"], bid["moved"], bid["warnings"]) == ("as issued", [], [])


def test_a_requirement_that_is_new_is_named(returned):
    bid = returned(plan(), later(plan(), archive_write="2"))
    assert (bid["sheet"], [(each["before"], each["after"]) for each in bid["moved"]]) == (
        EARLIER,
        [("no threshold", "at least 2 GB/s")],
    )


def test_a_sheet_of_a_later_model_says_so(returned):
    assert "later than this release's" in returned(later(plan()), plan())["warnings"][0]


def test_every_released_model_still_gives_requirements():
    editions = Editions(later(evaluate(EVERYTHING)))
    assert all(len(editions[version].requirements) > 20 for version in editions.versions)


@pytest.mark.parametrize("kit_is_older", [True, False])
@pytest.mark.in_campaign(but=["True"])
def test_accept_says_what_moved_since_the_kit_was_made(tmp_path, kit_is_older):
    issued = evaluate(EVERYTHING)
    today = later(issued, read_required="({}) * 1.5")
    storage = {"read": 15e9, "write": 20e9, "metadata": 20_000}
    assert run_simulated(issued if kit_is_older else today, tmp_path, storage, 4, "R01", "R04").returncode == 0
    acceptance = judge(today, [tmp_path / "results"])
    results = {each["id"]: each for each in acceptance_json(acceptance)["requirements"]}
    told = f"from at least 12 GB/s to at least 18 GB/s: {WHY}" in as_markdown(acceptance_blocks(acceptance))
    assert (results["R01"]["result"], told) == ("fail", kit_is_older)
    # The older kit offered no more than 12 × 1.2 GB/s in the mixed run, so it cannot show what the storage does.
    assert results["R04"]["result"] == ("not comparable" if kit_is_older else "fail")


def test_an_older_form_of_observations_is_known_by_its_thresholds(tmp_path):
    form = kit_of(plan()).files["observations.csv"].replace(b"at least 300 TB,,TB,", b"at least 300 TB,300,TB,df")
    (tmp_path / "observations.csv").write_bytes(form)
    found = acceptance_json(judge(later(plan(), shared_usable="({}) * 1.1"), [tmp_path]))
    assert [each["result"] for each in found["requirements"] if each["id"] == "R12"] == ["fail"]
    assert [(each["id"], each["after"]) for each in found["moved"]] == [("R12", "at least 330 TB")]
