"""What a rebuild makes of totals, remarks and numbers that a reviewer types."""

import json
import shlex
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import workbook
from tests.support.examples import example_path
from workbook.cli import main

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


def typed_under_the_data(path, gap, name, with_sum):
    """In a workbook or an inventory's form, after the last row and that many blank ones."""
    book = openpyxl.load_workbook(path)
    cells = [cell for row in book["Data"].iter_rows() for cell in row]
    last = next(cell.row for cell in cells if cell.value == "Raw crawl")
    size = next(cell.column_letter for cell in cells if str(cell.value).split("\n")[0] == "size")
    book["Data"][f"A{last + 1 + gap}"] = name
    if with_sum:
        is_form = "Summary" not in book
        book["Data"][f"{size}{last + 1 + gap}"] = 2600 if is_form else f"=SUM({size}{last - 2}:{size}{last})"
    book.save("typed.xlsx")


@pytest.mark.parametrize("command", ["build plan.yaml -o .", "init plan.xlsx --example five-years"])
@pytest.mark.parametrize(
    ("gap", "name", "with_sum"),
    [(0, "Total", True), (1, "TOTAL:", True), (0, "Ask Ops about the crawl", False), (2, "# Ask Ops", False)],
)
def test_a_total_or_a_remark_is_no_data_set(command, gap, name, with_sum):
    Path("plan.yaml").write_bytes(example_path("five-years").read_bytes())
    run(command)
    typed_under_the_data("plan.xlsx", gap, name, with_sum)
    done = run("build typed.xlsx -o again --format json")
    result = json.loads(done.stdout)
    assert list(result["data"]) == ["Corpus", "Experiments", "Raw crawl"]
    # (500 TB × 1.3^5 + 100 TB + 5 × 200 TB + 4 × 3 TB of checkpoints) ÷ 0.8
    assert result["figures"]["shared_usable"]["value"] == pytest.approx(3710.58125)
    assert "Ask Ops" not in Path("again/typed-rfp.md").read_text(encoding="utf-8")
    assert name in done.stderr


@pytest.mark.parametrize("name", ["Subtotal", None])
def test_a_repair_does_not_count_a_total_by_any_name(name):
    Path("plan.yaml").write_bytes(example_path("five-years").read_bytes())
    run("build plan.yaml -o .")
    typed_under_the_data("plan.xlsx", 0, name, True)
    run("audit typed.xlsx --repair repaired.xlsx")
    assert workbook.evaluate("repaired.xlsx").figures == workbook.evaluate("plan.yaml").figures


def test_a_last_row_with_only_a_name_survives_a_form():
    Path("plan.yaml").write_text("jobs: [{name: a, read_rate: 1 GB/s}]\ndata: [{name: x, size: 1 TB}, {name: unsized}]")
    run("build plan.yaml -o .")
    run("extract plan.xlsx -o form.xlsx")
    assert list(workbook.evaluate("form.xlsx").to_dict()["data"]) == ["x", "unsized"]


def typed_over_the_read_rate(copy, **provenance):
    sheet, cell = workbook.evaluate("plan.yaml").to_dict()["jobs"]["a"]["read_rate"]["cell"].split("!")
    book = openpyxl.load_workbook("plan.xlsx")
    book[sheet][cell] = 1
    rows = list(book["Provenance"].iter_rows())
    keys = [cell.value for cell in next(row for row in rows if row[0].value == "section")]
    for key, part in provenance.items():
        next(row for row in rows if row[2].value == "read_rate")[keys.index(key)].value = part
    book.save(copy)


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
def test_a_typed_number_is_assumed(command, result):
    Path("plan.yaml").write_text(MEASURED)
    run("build plan.yaml -o .")
    typed_over_the_read_rate("ops.xlsx")
    run(command)
    shown = workbook.evaluate(result).to_dict()
    typed, untouched = (shown["jobs"]["a"][name]["provenance"] for name in ("read_rate", "write_rate"))
    assert (typed["status"], typed["source"], untouched["status"]) == ("assumed", "ops.xlsx", "measured")
    assert [shown["figures"]["read_required"][key] for key in ("value", "status")] == [1, "assumed"]


def test_a_typed_number_with_new_evidence_stays_measured_and_agrees_with_one_without():
    Path("plan.yaml").write_text(MEASURED)
    run("build plan.yaml -o .")
    typed_over_the_read_rate("ops.xlsx", collected="2026-12-01")
    typed_over_the_read_rate("finance.xlsx")
    assert run("merge plan.xlsx finance.xlsx ops.xlsx -o next.yaml").exit_code == 0
    assert workbook.evaluate("next.yaml").to_dict()["jobs"]["a"]["read_rate"]["status"] == "measured"
