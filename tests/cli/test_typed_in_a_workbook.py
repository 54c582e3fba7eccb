"""What a rebuild makes of totals, remarks and numbers that a reviewer types."""

import json
import shlex
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import workbook
from tests.support.examples import built, example_bytes, example_evaluation, workbook_bytes
from tests.support.xml_edit import edited
from workbook.calculation.evaluation import Evaluation
from workbook.cli import main
from workbook.formats.xlsx.addresses import letters
from workbook.formats.xlsx.book import read_book
from workbook.formats.xlsx.comments import read_comments
from workbook.inventory.read import read_inventory
from workbook.sheets.blueprint import Target

MEASURED = """
provenance: {status: measured, owner: Storage, collected: 2026-11-02, window: a week, boundary: client, source: trace}
jobs: [{name: a, read_rate: 20 GB/s, write_rate: 3 GB/s}]
"""


def run(line):
    done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert done.exit_code in (0, 1), done.output
    return done


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def typed_in_five_years(gap, name, with_sum):
    """After the last row of Data, and that many blank ones."""
    data = built(example_evaluation("five-years")).placement.places["data"]
    row, size = data.body[3 + gap], letters(data.columns["size"])
    edits = [("set_value", f"Data!A{row}", name), ("drop_stored_values",)]
    if with_sum:
        edits.append(("set_formula", f"Data!{size}{row}", f"=SUM({size}{data.body[0]}:{size}{data.body[2]})"))
    Path("typed.xlsx").write_bytes(edited(example_bytes("five-years"), *edits))


NO_DATA_SETS = [(0, "Total", True), (1, "TOTAL:", True), (0, "Ask Ops about the crawl", False), (2, "# Ask Ops", False)]
# (500 TB × 1.3^5 + 100 TB + 5 × 200 TB + 4 × 3 TB of checkpoints) ÷ 0.8
USABLE = 3710.58125


def assert_not_counted(done, name):
    result = json.loads(done.stdout)
    assert list(result["data"]) == ["Corpus", "Experiments", "Raw crawl"]
    assert result["figures"]["shared_usable"]["value"] == pytest.approx(USABLE)
    assert name in done.stderr


@pytest.mark.parametrize(("gap", "name", "with_sum"), NO_DATA_SETS)
def test_a_total_or_a_remark_is_no_data_set_in_a_workbook_or_in_a_form(gap, name, with_sum):
    typed_in_five_years(gap, name, with_sum)
    assert_not_counted(run("show typed.xlsx --format json"), name)
    run("init form.xlsx --example five-years")
    form = openpyxl.load_workbook("form.xlsx")
    size = next(cell.column for row in form["Data"].rows for cell in row if cell.value == "size\n(TB)")
    row = next(cell.row for cell in form["Data"]["A"] if cell.value == "Raw crawl") + 1 + gap
    form["Data"].cell(row, 1, name)
    if with_sum:
        form["Data"].cell(row, size, 2600)
    form.save("form.xlsx")
    assert_not_counted(run("show form.xlsx --format json"), name)


def test_a_rebuild_keeps_a_remark_from_suppliers_and_as_a_comment():
    typed_in_five_years(0, "Ask Ops", with_sum=False)
    assert "Data!A11 holds a remark" in " ".join(run("audit typed.xlsx").stdout.split())
    assert_not_counted(run("build typed.xlsx -o again --format json --named"), "Ask Ops")
    assert "Ask Ops" not in Path("again/typed-rfp.md").read_text(encoding="utf-8")
    with read_book(Path("again/typed.xlsx")).package() as package:
        assert [comment.text[:7] for comment in read_comments(package)] == ["Ask Ops"]


@pytest.mark.parametrize("name", ["Subtotal", None])
def test_a_repair_does_not_count_a_total_by_any_name(name):
    typed_in_five_years(0, name, with_sum=True)
    repaired = json.loads(run("audit typed.xlsx --repair repaired.xlsx --format json").stdout)["repaired"]
    assert repaired["shared_usable"] == pytest.approx(USABLE)


def test_a_last_row_with_only_a_name_survives_a_form():
    Path("plan.yaml").write_text("jobs: [{name: a, read_rate: 1 GB/s}]\ndata: [{name: x, size: 1 TB}, {name: unsized}]")
    run("build plan.yaml -o .")
    run("extract plan.xlsx -o form.xlsx")
    assert list(workbook.evaluate("form.xlsx").to_dict()["data"]) == ["x", "unsized"]


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    (path := tmp_path_factory.mktemp("measured") / "plan.yaml").write_text(MEASURED)
    return Evaluation(read_inventory(path))


def typed_over_the_read_rate(measured, copy, **provenance):
    """Beside the copy stand the plan and its workbook."""
    Path("plan.yaml").write_text(MEASURED)
    Path("plan.xlsx").write_bytes(data := workbook_bytes(measured))
    cells = {Target("jobs", "read_rate", "1"): 1}
    cells |= {Target("provenance", key, "1"): part for key, part in provenance.items()}
    edits = (("set_value", built(measured).placement.area(cell).address(), value) for cell, value in cells.items())
    Path(copy).write_bytes(edited(data, *edits, ("drop_stored_values",)))


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("build ops.xlsx -o again", "again/ops.xlsx"),
        ("extract ops.xlsx -o next.yaml", "next.yaml"),
        ("audit ops.xlsx --repair next.xlsx", "next.xlsx"),
        ("audit ops.xlsx --against ops.xlsx --repair next.xlsx", "next.xlsx"),
        ("merge plan.yaml ops.xlsx plan.xlsx -o next.xlsx", "next.xlsx"),
        ("merge ops.xlsx ops.xlsx -o next.yaml", "next.yaml"),
    ],
)
def test_a_typed_number_is_assumed(measured, command, result):
    typed_over_the_read_rate(measured, "ops.xlsx")
    run(command)
    shown = workbook.evaluate(result).to_dict()
    typed, untouched = (shown["jobs"]["a"][name]["provenance"] for name in ("read_rate", "write_rate"))
    assert (typed["status"], typed["source"], untouched["status"]) == ("assumed", "ops.xlsx", "measured")
    assert [shown["figures"]["read_required"][key] for key in ("value", "status")] == [1, "assumed"]


def test_a_typed_number_with_new_evidence_stays_measured_and_agrees_with_one_without(measured):
    typed_over_the_read_rate(measured, "ops.xlsx", collected="2026-12-01")
    typed_over_the_read_rate(measured, "finance.xlsx")
    assert run("merge plan.xlsx finance.xlsx ops.xlsx -o next.yaml").exit_code == 0
    assert workbook.evaluate("next.yaml").to_dict()["jobs"]["a"]["read_rate"]["status"] == "measured"
