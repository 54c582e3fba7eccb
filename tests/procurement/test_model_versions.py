"""A kit that an earlier model made: read_required has grown by a fifth since."""

import io
from dataclasses import replace
from functools import cache
from importlib.util import module_from_spec
from unittest.mock import patch

import openpyxl
import pytest

from tests.procurement.acceptance.simulated import EVERYTHING, run_simulated
from tests.support.bids import plan, sheet_of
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

    with patch(
        "workbook.model.ledgers.adjustments.adjustable", lambda figure, *more: adjustable(changed(figure), *more)
    ):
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
        book = openpyxl.load_workbook(io.BytesIO(sheet_of(issued_by)))
        rows = {row[0].value: row for row in book.active.iter_rows()}
        for id, column, value in (("supplier", 3, "A"), ("R01", 3, 11), *edits):
            rows[id][column].value = value
        book.save(tmp_path / "bid.xlsx")
        return comparison_json(Comparison(judged_by, [tmp_path / "bid.xlsx"]))["bids"][0]

    return compare


@pytest.mark.parametrize("edits", [[], [("model", 3, None)]], ids=["with its version", "without"])
def test_an_older_sheet_gets_one_warning_and_is_judged_by_todays_thresholds(returned, edits):
    bid = returned(plan(), later(plan()), *edits)
    assert (bid["sheet"], bid["answers"]["R01"]["result"]) == (EARLIER, "fail")
    [warning] = bid["warnings"]
    assert "an earlier model made the sheet, and its threshold or wording differs in R01, R04" in warning
    assert "their sheet reads" in bid["answers"]["R01"]["flags"]


def test_a_sheet_of_the_release_is_not_called_edited():
    evaluation = later(Evaluation(read_inventory(RELEASED / "worked.yaml")))
    assert comparison_json(Comparison(evaluation, [RELEASED / "kit/response.xlsx"]))["bids"][0]["sheet"] == EARLIER


def test_a_threshold_put_back_to_the_earlier_models_is_an_edit(returned):
    assert returned(later(plan()), later(plan()), ("R01", 2, "at least 10 GB/s"))["sheet"] == EDITED


def test_a_model_that_moves_no_requirement_raises_no_alarm(returned):
    bid = returned(plan(), later(plan(), read_required="({}) * 1"))
    assert (bid["sheet"], bid["warnings"]) == ("as issued", [])


def test_a_sheet_of_a_later_model_says_so(returned):
    assert "later than this release's" in returned(later(plan()), plan())["warnings"][0]


def test_accept_says_that_an_earlier_model_made_the_kit(tmp_path):
    issued = evaluate(EVERYTHING)
    today = later(issued, read_required="({}) * 1.5")
    storage = {"read": 15e9, "write": 20e9, "metadata": 20_000}
    assert run_simulated(issued, tmp_path, storage, 4, "R01", "R04").returncode == 0
    acceptance = judge(today, [tmp_path / "results"])
    results = {each["id"]: each for each in acceptance_json(acceptance)["requirements"]}
    told = "an earlier model made" in as_markdown(acceptance_blocks(acceptance))
    assert (results["R01"]["result"], told) == ("fail", True)
    # The older kit offered no more than 12 × 1.2 GB/s in the mixed run, so it cannot show what the storage does.
    assert results["R04"]["result"] == "not comparable"
