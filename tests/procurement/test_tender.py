"""The buyer's own requirements from the appendix to acceptance, the issued appendix, and the anonymous tender."""

import io
import re
import zipfile
from collections import Counter

import openpyxl
import pytest
from click.testing import CliRunner

from tests.procurement.acceptance.simulated import kit_of, run_simulated
from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation
from workbook.cli import main
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.anonymous import Anonymous
from workbook.procurement.appendix import appendix_bytes
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.report import comparison_json
from tests.support.bids import sheet_of
from workbook.procurement.requirements import requirements

OWN = [
    {"id": "up", "text": "Availability", "threshold": "99.9%", "direction": "at least"},
    {"id": "call", "text": "Response", "threshold": "4 h", "direction": "at most", "level": "should"},
    {"id": "down", "text": "Downtime", "threshold": "0 min", "direction": "at most"},
    {"id": "keys", "text": "Encryption"},
]
PLAN = evaluate({"jobs": [{"name": "a", "read_rate": "1 GB/s"}], "requirements": OWN})


def answered(evaluation, folder, answers):
    """The path of a response sheet with these values under Offered."""
    book = openpyxl.load_workbook(io.BytesIO(sheet_of(evaluation)))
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
    asked = set(re.findall(r"^\| (R\d\d\S*|Q\d+|up|call|down|keys) \|", text, re.MULTILINE))
    rows = {row[0] for row in openpyxl.load_workbook(io.BytesIO(sheet_of(evaluation))).active.values}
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


def test_an_anonymous_tender_tells_no_name_and_no_parameter_count(tmp_path):
    source, named = str(ROOT / "inventories/example-cluster-512.yaml"), example_evaluation("cluster-512")
    for command in (["kit", "-o", tmp_path], *(["rfp", "-o", tmp_path / name] for name in ("a.md", "a.docx"))):
        assert CliRunner().invoke(main, [*map(str, command), source, "--anonymous"]).exit_code == 0
    text = ""
    for path in (each for each in tmp_path.rglob("*") if each.is_file()):
        text += path.name
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as package:
                text += "".join(package.read(name).decode() for name in package.namelist() if name.endswith(".xml"))
        else:
            text += path.read_text(encoding="utf-8")
    secrets = [*named.names("jobs"), *named.names("data"), "405b", "70b", "billion", named.inventory.title]
    text = text.replace("driver and adapters", "")  # Q5's own words
    assert "Job 1" in text and [each for each in secrets if re.search(rf"(?i)\b{each}\b", text)] == []


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_anonymous_tender_asks_the_same(example):
    named = example_evaluation(example)
    anonymous = Anonymous(named)
    asked = {anonymous.named_ids[each.id]: (each.limit, each.load.words) for each in requirements(anonymous.evaluation)}
    assert asked == {each.id: (each.limit, each.load.words) for each in requirements(named)}


def test_what_comes_back_from_an_anonymous_tender_is_known_under_the_real_names(tmp_path):
    job = {"name": "zebra", "nodes": 2, "checkpoint_size": "1 TB", "checkpoint_interval": "1 h", "retained": 2}
    jobs = [job | {"checkpoint_pause": "100 s", "file_count": 9}, job | {"name": "ant", "checkpoint_pause": "50 s"}]
    named = evaluate({"jobs": jobs, "recovery": [{"name": "zebra lost", "rto": "1 h", "restore_rate": "1 GB/s"}]})
    anonymous = Anonymous(named).evaluation
    path = answered(anonymous, tmp_path, {"supplier": "S", "R19-job_1": 70, "R19-job_2": 70})
    bid = comparison_json(Comparison(named, [path]))["bids"][0]
    assert [bid["answers"][id]["result"] for id in ("R19-ant", "R19-zebra")] == ["fail", "pass"]
    assert (bid["sheet"], bid["warnings"], bid["flagged"]) == ("as issued", [], 0)

    run_simulated(anonymous, tmp_path, {"read": 2e9}, 4, "R17-job_2_lost")
    (tmp_path / "results/t.csv").write_text("job,event,duration (s),size (TB)\nJob 1,checkpoint,70,1\n")
    (tmp_path / "results/o.csv").write_text("requirement,observed,how\nR22-job_2,9,counted\n")
    found = {each.requirement.id: (each.result, *each.notes) for each in judge(named, [tmp_path / "results"]).verdicts}
    assert [found[id] for id in ("R17-zebra_lost", "R19-ant", "R22-zebra")] == [("pass",), ("fail",), ("pass",)]
