"""The buyer's own requirements from the appendix to acceptance, and the issued appendix."""

import io
import re
import zipfile
from collections import Counter

import openpyxl
import pytest
from click.testing import CliRunner

from tests.procurement.acceptance.simulated import kit_of
from tests.procurement.acceptance.tool_output import ior_text
from tests.support.bids import sheet_of
from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation
from workbook.cli import main
from workbook.errors import WorkbookError
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.appendix import appendix_bytes
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.report import comparison_json

OWN = [
    {"id": "up", "text": "Availability", "threshold": "99.9%", "direction": "at least"},
    {"id": "call", "text": "Response", "threshold": "4 h", "direction": "at most", "level": "should"},
    {"id": "down", "text": "Downtime", "threshold": "0 min", "direction": "at most"},
    {"id": "keys", "text": "Encryption"},
]
PLAN = evaluate({"jobs": [{"name": "a", "read_rate": "1 GB/s"}], "requirements": OWN})


def answered(evaluation, folder, answers, named=True):
    """The path of a response sheet with these values under Offered."""
    book = openpyxl.load_workbook(io.BytesIO(sheet_of(evaluation, named)))
    for row in book.active.iter_rows():
        row[3].value = answers.get(row[0].value, row[3].value)
    book.save(folder / "bid.xlsx")
    return folder / "bid.xlsx"


@pytest.mark.parametrize(
    ("id", "typed", "result"),
    [
        ("up", 99.9, "pass"),
        ("up", "99.89%", "fail"),
        ("up", 0.9999, "not answered"),
        ("up", "yes", "not answered"),
        ("call", "240 min", "pass"),
        ("call", "1 d", "fail"),
        ("call", "2 business days", "not answered"),
        ("down", 0, "pass"),
        ("down", "1 s", "fail"),
        ("keys", "Yes", "pass"),
        ("keys", "no", "fail"),
        ("keys", "yes, next year", "not answered"),
    ],
)
def test_a_bid_is_judged_on_own_requirements(tmp_path, id, typed, result):
    bid = comparison_json(Comparison(PLAN, [answered(PLAN, tmp_path, {id: typed})]))["bids"][0]
    assert (bid["answers"][id]["result"], bid["sheet"]) == (result, "as issued")
    assert (bid["result"] == "fail") == (result == "fail" and id != "call")


def test_a_delivery_is_judged_on_own_requirements(tmp_path):
    form = kit_of(PLAN).files["observations.csv"].decode("utf-8-sig")
    form = form.replace(",,%,", ",99.95,%,the log").replace(",,h,", ",5,h,").replace(",,min,", ",0,min,")
    (tmp_path / "observations.csv").write_text(form, newline="")
    acceptance = judge(PLAN, [tmp_path])
    assert [each.result for each in acceptance.own] == ["pass", "fail", "not comparable", "not tested"]
    assert not acceptance.failed
    (tmp_path / "more.csv").write_text("requirement,observed,how\nkeys,yes,seen\nkeys,no,seen again\n")
    assert judge(PLAN, [tmp_path]).failed


@pytest.mark.parametrize("example", [*EXAMPLES, None])
def test_the_sheet_has_a_row_for_all_that_the_appendix_asks(example):
    evaluation = example_evaluation(example) if example else PLAN
    text = appendix_bytes(evaluation, ".md").decode()
    asked = set(re.findall(r"^\| (R\d\d\S*|Q\d+|up|call|down|keys) \|", text.partition("\n## Annex")[0], re.MULTILINE))
    asked = {id.replace("\\", "") for id in asked}
    rows = {row[0] for row in openpyxl.load_workbook(io.BytesIO(sheet_of(evaluation, named=False))).active.values}
    assert {"Q1", "Q17", *(each.id for each in evaluation.inventory.requirements)} <= asked <= rows


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_appendix_has_no_internal_wording_and_each_equation_once(example):
    text = appendix_bytes(example_evaluation(example), ".md").decode()
    assert re.findall(r"(?i)inventory|lack inputs|” needs|\*\*Missing", text) == []
    cells = (cell.strip(" .").lower() for line in text.splitlines() for cell in re.split(r"\||:\*\*", line))
    equations = Counter(cell for cell in cells if re.search(" [÷×+] ", cell) and not cell.startswith("add up"))
    assert len(equations) > 5 and [each for each, count in equations.items() if count > 1] == []


def test_the_appendix_is_issued_with_a_reference_contents_and_who_answers():
    options = ["--reference", "ITT-14", "--issue", "2", "--date", "2026-11-02"]
    text = CliRunner().invoke(main, ["rfp", str(ROOT / "docs/tender/plan.yaml"), *options]).stdout
    assert "| ITT-14 | 2 | 2026-11-02 |" in text
    assert re.findall(r"^- \[(.*)\]\(#", text, re.MULTILINE) == re.findall("^## (.*)", text, re.MULTILINE)
    assert "Every other stage is the buyer's, and they leave 510 s to read." in text


def test_the_word_appendix_draws_its_figures():
    with zipfile.ZipFile(io.BytesIO(appendix_bytes(example_evaluation("worked"), ".docx"))) as package:
        charts = [package.read(f"word/charts/chart{number}.xml").decode() for number in (1, 2, 3)]
    demand, capacity, timeline = ({float(v) for v in re.findall(r"<c:v>([\d.]+)<", chart)} for chart in charts)
    assert demand >= {8, 23, 33, 25} and capacity == {258, 12, 67.5} and timeline >= {180, 300, 660}


@pytest.mark.parametrize(("slowest", "result"), [(31e9, "pass"), (29e9, "fail")])
def test_a_should_about_a_rate_is_judged_by_that_rates_test(tmp_path, slowest, result):
    should = {"id": "fast", "text": "Writes", "level": "should", "about": "R02", "threshold": "30000 MB/s"}
    job = {"name": "j", "nodes": 4, "write_rate": "1 GB/s"}
    plan = evaluate({"jobs": [job], "requirements": [should | {"direction": "at least"}]})
    run = ior_text("ior -a POSIX -F -e -l random -o /mnt/x", 4, 8, 1e12, [40e9] * 9 + [slowest])
    (tmp_path / "ior.txt").write_text(run)
    assert judge(plan, [tmp_path]).own[0].result == result


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"level": "must"}, "only a should"),
        ({"best": "10 GB/s"}, "no better than the threshold"),
        ({"best": "1 TB/s"}, "different units"),
        ({"about": "R12"}, "not one of the choices"),
        ({"threshold": "20 TB", "best": "60 TB"}, "data rate"),
    ],
)
def test_a_scale_that_makes_no_sense_is_refused(change, said):
    should = {"id": "a", "text": "A", "level": "should", "about": "R02", "threshold": "20 GB/s", "best": "60 GB/s"}
    with pytest.raises(WorkbookError, match=said):
        evaluate({"jobs": [{"name": "j"}], "requirements": [should | {"direction": "at least"} | change]})
