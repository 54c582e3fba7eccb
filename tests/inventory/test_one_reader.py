"""Every value of a file is read by that file's conventions, wherever it stands."""

import json

import openpyxl
import pytest
from click.testing import CliRunner

import workbook
from tests.support.examples import ROOT, example_path
from workbook.cli import main
from workbook.inventory.read import inventory_from_yaml

PLANS = ROOT / "tests/cases/plans"


@pytest.mark.parametrize("name", ["option-comma.yaml", "option-point.yaml"])
def test_an_option_is_read_as_the_rest_of_its_file(name):
    figures = workbook.evaluate(workbook.load(PLANS / name, option="Larger corpus")).figures
    assert (figures["shared_data"], figures["shared_usable"]) == (1500, 1875)


def test_an_option_takes_the_unit_beside_it():
    plan = workbook.load(PLANS / "option-unit.xlsx", option="Margin")
    assert workbook.evaluate(plan).figures["read_required"] == pytest.approx(10.1)


def test_an_adjustment_takes_the_unit_beside_it(tmp_path):
    book = openpyxl.load_workbook(PLANS / "option-unit.xlsx")
    sheet = book.create_sheet("Adjustments")
    sheet.append(["figure", "uplift", "unit", "reason", "approved_by", "date"])
    sheet.append(["read_required", 1, "%", "Rounding", "Finance", "2026-12-01"])
    book.save(tmp_path / "plan.xlsx")
    assert workbook.evaluate(tmp_path / "plan.xlsx").figures["read_required"] == pytest.approx(10.1)


def test_an_option_settles_a_value_and_a_value_settles_a_requirement():
    plan = inventory_from_yaml(
        """
jobs: [{name: a, read_rate: 1.200 GB/s}]
requirements: [{id: B2, text: Mass, threshold: 1.500 kg, direction: at most}]
options: {Slow: {jobs.a.read_rate: "2,5 GB/s"}}
""",
        "plan.yaml",
    )
    assert (plan.tables["jobs"][0]["read_rate"].value, plan.requirements[0].threshold) == (1200, 1500)


@pytest.mark.parametrize(("price", "reading"), [("1,200", 1200), ("1.125", 1.125), ("1.200", None), ("250.000", None)])
def test_a_round_price_is_never_taken_for_decimals(price, reading):
    text = f"jobs: [{{name: a, read_rate: 2.5 GB/s}}]\ntiers: {{shared: {{purchase_price: '{price} /TB'}}}}"
    if reading is None:
        with pytest.raises(workbook.WorkbookError, match=f"{price} could be"):
            inventory_from_yaml(text, "plan.yaml")
    else:
        assert inventory_from_yaml(text, "plan.yaml").singles["shared"]["purchase_price"].value == reading


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("checkpoint_pause: 5 min", "checkpoint_pause: 6 min", "jobs.pretrain.checkpoint_pause: 5 min → 6 min"),
        ("Async saves:", "Later saves:", "Removed option: Async saves"),
        ("high: 700 TB", "high: 900 TB", "data.Corpus.size: 400 TB to 700 TB → 400 TB to 900 TB"),
        ("options:", "requirements: [{id: B1, text: Snapshots}]\noptions:", "Added B1"),
        ("checkpoint_pause: 5 min", "checkpoint_pause: 300 s", "No change"),
    ],
)
def test_diff_lists_whatever_is_stated_differently(old, new, said, tmp_path):
    before, after = example_path("five-years"), tmp_path / "after.yaml"
    after.write_text(before.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    command, changed = ["diff", str(before), str(after), "--strict"], said != "No change"
    done = CliRunner().invoke(main, command)
    assert (said in done.stdout, done.exit_code) == (True, changed)
    assert json.loads(CliRunner().invoke(main, [*command, "--format", "json"]).stdout)["changed"] == changed
