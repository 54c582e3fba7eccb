"""What a rebuild makes of totals, remarks and numbers that a reviewer types."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.examples import built, example_bytes, example_evaluation, workbook_bytes
from tests.support.xml_edit import edited
from workbook.calculation.evaluation import Evaluation
from workbook.cli import main
from workbook.formats.xlsx.addresses import letters
from workbook.formats.xlsx.book import read_book
from workbook.formats.xlsx.comments import read_comments
from workbook.inventory.read import read_inventory
from workbook.sheets.blueprint import Target
from workbook.sources import audit_file, load_input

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


NO_DATA_SETS = [(1, "TOTAL:", True), (0, "Ask Ops about the crawl", False), (2, "# Ask Ops", False)]
# (500 TB × 1.3^5 + 100 TB + 5 × 200 TB + 4 × 3 TB of checkpoints) ÷ 0.8
USABLE = 3710.58125


def assert_not_counted(file, name):
    inventory = load_input(Path(file)).inventory
    assert list(inventory.names("data")) == ["Corpus", "Experiments", "Raw crawl"]
    assert Evaluation(inventory).site("shared_usable").number == pytest.approx(USABLE)
    assert name in str([str(each) for each in (*inventory.warnings, *inventory.notes)])


@pytest.fixture(scope="module")
def form(tmp_path_factory):
    run(f"init {(path := tmp_path_factory.mktemp('form') / 'form.xlsx')} --example five-years")
    (data,) = (page for page in read_book(path).pages if page.title == "Data")
    cells = {text: (row, column) for row, column, text in data.texts()}
    return path.read_bytes(), cells["Raw crawl"][0], letters(cells["size\n(TB)"][1])


@pytest.mark.parametrize(("gap", "name", "with_sum"), NO_DATA_SETS)
def test_a_total_or_a_remark_is_no_data_set_in_a_workbook_or_in_a_form(form, gap, name, with_sum):
    typed_in_five_years(gap, name, with_sum)
    assert_not_counted("typed.xlsx", name)
    data, last, size = form
    edits = [("set_value", f"Data!A{last + 1 + gap}", name)]
    if with_sum:
        edits.append(("set_value", f"Data!{size}{last + 1 + gap}", 2600))
    Path("form.xlsx").write_bytes(edited(data, *edits))
    assert_not_counted("form.xlsx", name)


def test_a_rebuild_keeps_a_total_and_a_remark_from_suppliers_and_as_comments():
    typed_in_five_years(0, "Total", with_sum=True)
    Path("typed.xlsx").write_bytes(edited(Path("typed.xlsx").read_bytes(), ("set_value", "Data!A12", "Ask Ops")))
    built_again = json.loads(run("build typed.xlsx -o again --format json --named").stdout)
    assert built_again["figures"]["shared_usable"]["value"] == pytest.approx(USABLE)
    assert "Ask Ops" not in Path("again/typed-rfp.md").read_text(encoding="utf-8")
    with read_book(Path("again/typed.xlsx")).package() as package:
        said = " ".join(comment.text for comment in read_comments(package))
    assert "Total" in said and "Ask Ops" in said


@pytest.mark.parametrize("name", ["Subtotal", None])
def test_a_repair_does_not_count_a_total_by_any_name(name):
    typed_in_five_years(0, name, with_sum=True)
    assert list(audit_file(Path("typed.xlsx")).inventory.names("data")) == ["Corpus", "Experiments", "Raw crawl"]


def test_a_last_row_with_only_a_name_survives_a_form():
    Path("plan.yaml").write_text("jobs: [{name: a, read_rate: 1 GB/s}]\ndata: [{name: x, size: 1 TB}, {name: unsized}]")
    run("build plan.yaml -o .")
    run("extract plan.xlsx -o form.xlsx")
    assert list(read_inventory(Path("form.xlsx")).names("data")) == ["x", "unsized"]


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
        ("merge plan.yaml ops.xlsx plan.xlsx -o next.json", "next.json"),
        ("merge ops.xlsx ops.xlsx -o next.yaml", "next.yaml"),
    ],
)
def test_a_typed_number_is_assumed(measured, command, result):
    typed_over_the_read_rate(measured, "ops.xlsx")
    run(command)
    plan = Evaluation(load_input(Path(result)).inventory)
    typed, untouched = (plan.inventory.tables["jobs"][0][name].provenance for name in ("read_rate", "write_rate"))
    assert (typed.status, typed.source, untouched.status) == ("assumed", "ops.xlsx", "measured")
    assert (plan.site("read_required").number, plan.status(plan.site("read_required"))) == (1, "assumed")


def test_a_typed_number_with_new_evidence_stays_measured_and_agrees_with_one_without(measured):
    typed_over_the_read_rate(measured, "ops.xlsx", collected="2026-12-01")
    typed_over_the_read_rate(measured, "finance.xlsx")
    assert run("merge plan.xlsx finance.xlsx ops.xlsx -o next.yaml").exit_code == 0
    assert read_inventory(Path("next.yaml")).tables["jobs"][0]["read_rate"].provenance.status == "measured"
