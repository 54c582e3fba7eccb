"""What suppliers get holds only what they need to bid, and what comes back is known under the plan's own names."""

import copy
import io
import json
import re
import zipfile

import pytest
from click.testing import CliRunner

from tests.procurement.acceptance.simulated import run_simulated
from tests.procurement.test_tender import answered
from tests.support.bids import save_table
from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation
from workbook.cli import main
from workbook.formats.kinds import Kind
from workbook.formats.xlsx.book import book_in
from workbook.formats.xlsx.own_copy import own_copy_bytes, own_copy_page
from workbook.model.fields import FIELDS
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.report import comparison_json
from workbook.procurement.requirements import requirements
from workbook.procurement.tender import Tender, tender_fingerprint

# The texts that are written for suppliers. Every other text of a plan is private.
PRINTED = {
    *(f"{section}.{name}" for section in ("boundaries", "environment") for name in FIELDS[section] if name != "notes"),
    *("recovery.event", "recovery.topology"),
}
NAMES = {"plan.title", "jobs.name", "overlaps.name", "recovery.name"}  # the data of an adjusted tier is not listed
# Each private number has digits of its own, which no other figure has.
PRIVATE = {
    "jobs": {"parameters": "417.3B", "trainable_parameters": "417.3B", "bytes_per_parameter": 13.37,
             "weights_size": "861.9 GB", "mtbi": "173.9 s"},
    "site": {"write_service": "77.31 GB/s", "read_service": "88.43 GB/s", "client_rate": "19.57 GB/s",
             "cut_capacity": "9137 Gb/s", "gpu_mtbi": "291.7 s", "gpu_hour_price": 7.319, "budget": 7654321,
             "egress_price": "61.73 /TB", "read_price": "213.7 /GB/s", "write_price": "431.9 /GB/s"},
    "shared": {"price": "43.21 /TB-month", "purchase_price": "457.3 /TB", "support": "14.71%",
               "price_decline": "9.371%"},
    "recovery": {"share": "37.19%"},
}  # fmt: skip
# Reads of (6.17 + 2) × 1.1 GB/s and a capacity of (811.3 + 8) ÷ 0.8 TB are calculated, and then raised.
BEHIND_ADJUSTMENTS = ["8.987", "8.17", "1,024", "819.3", "811.3", "23.57"]


def marker(place):
    return "zq" + re.sub("[^a-z]", "", place) + "qz"


def marked(section):
    texts = [name for name, field in FIELDS[section].items() if field.kind is Kind.TEXT and name != "currency"]
    return {name: marker(f"{section}.{name}") for name in texts} | PRIVATE.get(section, {})


def marked_plan():
    """A marker in every text, and in every private number."""
    saves = {"checkpoint_size": "2 TB", "checkpoint_interval": "1 h", "checkpoint_pause": "100 s", "retained": 3}
    job = marked("jobs") | saves | {"class": "training", "nodes": 4, "gpus": 32, "read_rate": "6.17 GB/s"}
    approval = {"reason": marker("reason"), "approved_by": marker("approver"), "date": "2026-12-01"}
    return marked("plan") | {
        "provenance": {name: marker(name) for name in ("owner", "source", "window", "boundary")},
        **{section: marked(section) for section in ("boundaries", "environment")},
        "jobs": [job],
        "data": [marked("data") | {"size": "811.3 TB"}],
        "site": marked("site") | {"planning_years": 2, "service_margin": "10%"},
        "tiers": {"shared": marked("shared")},
        "schedule": marked("schedule") | {"overlaps": [marked("overlaps") | {"jobs": [job["name"]]}]},
        "recovery": [marked("recovery") | {"rto": "1 h", "restore_rate": "2 GB/s"}],
        "adjustments": [
            {"figure": "read_required", "value": "15 GB/s", **approval},
            {"figure": "shared_usable", "uplift": "23.57%", **approval},
        ],
        "options": {marker("option"): {"site.budget": "1"}},
    }


def text_of(name, data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return name + data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = [package.read(part).decode() for part in package.namelist() if part.endswith(".xml")]
    if name.endswith(".xlsx"):
        parts.append(text_of("", own_copy_bytes(own_copy_page(book_in(data, ROOT)))))
    return re.sub(r"<[^>]*>|copy \d+: [^<]*", " ", "".join(parts))


def sent_to_suppliers(folder, *options):
    (folder / "plan.json").write_text(json.dumps(marked_plan()))
    for command, output in (("kit", "out/kit"), ("rfp", "out/a.docx"), ("build", "out")):
        done = CliRunner().invoke(main, [command, str(folder / "plan.json"), "-o", str(folder / output), *options])
        assert done.exit_code == 0, done.stderr
    (folder / "out/plan.xlsx").unlink()
    return "".join(text_of(path.name, path.read_bytes()) for path in (folder / "out").rglob("*") if path.is_file())


@pytest.mark.parametrize("options", [[], ["--named"]])
def test_no_private_marker_reaches_a_supplier(tmp_path, options):
    text = sent_to_suppliers(tmp_path, *options)
    allowed = PRINTED - {"environment.delivery_date"} | (NAMES if options else set())
    assert set(re.findall("zq[a-z]+?qz", text)) == set(map(marker, allowed))
    assert ("Training 1" in text) != bool(options)
    numbers = [re.match(r"[\d.]+", str(value))[0] for values in PRIVATE.values() for value in values.values()]
    numbers += ["7,654,321", "9,137", *BEHIND_ADJUSTMENTS]
    assert [each for each in numbers if re.search(rf"(?<![\w.,]){re.escape(each)}(?!\d)", text)] == []


def test_the_markers_do_show_in_an_internal_copy(tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(marked_plan()))
    text = CliRunner().invoke(main, ["rfp", str(tmp_path / "plan.json"), "--internal"]).stdout
    assert [
        each for each in (*BEHIND_ADJUSTMENTS, "417.3", "77.31", "291.7", marker("owner")) if each not in text
    ] == []


def test_a_name_in_a_text_for_suppliers_is_replaced_and_the_buyer_is_told(tmp_path):
    plan = {"jobs": [{"name": "zebra"}], "data": [{"name": "Data", "size": "1 TB"}]}
    plan["requirements"] = [{"id": "a", "text": "Data of zebra is encrypted."}]
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    done = CliRunner().invoke(main, ["rfp", str(tmp_path / "plan.json"), "--anonymous"])
    assert all("Data of Job 1 is encrypted." in text for text in (done.stdout, done.stderr))
    assert "zebra" not in done.stdout and "Job 1 is zebra" in done.stderr


def test_the_fingerprint_follows_what_is_asked_and_no_price():
    plan, other = marked_plan(), copy.deepcopy(marked_plan())
    other["site"] |= {"budget": 5, "gpu_hour_price": 1, "discount_rate": "3%", "notes": "Other"}
    other["tiers"] = {
        "shared": {"price": {"value": "9 /TB-month", "collected": "2026-01-01"}},
        "archive": {"support": "5%"},
    }
    first, second = (evaluate(each).inventory for each in (plan, other))
    assert tender_fingerprint(first) == tender_fingerprint(second) and first.fingerprint != second.fingerprint
    for section, change in (("environment", {"fabric": "Other"}), ("site", {"service_margin": "11%"})):
        changed = evaluate(plan | {section: plan[section] | change}).inventory
        assert tender_fingerprint(changed) != tender_fingerprint(first)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_tender_asks_the_same_under_either_names(example):
    tender = Tender(example_evaluation(example))
    ids = tender.anonymous.named_ids(tender.requirements)
    asked = {ids[each.id]: (each.limit, each.load.words) for each in requirements(tender.anonymous.evaluation)}
    assert asked == {each.id: (each.limit, each.load.words) for each in tender.requirements}


JOB = {"name": "zebra", "nodes": 2, "checkpoint_size": "1 TB", "checkpoint_interval": "1 h", "retained": 2}
TWO_JOBS = {
    "jobs": [
        JOB | {"class": "training", "checkpoint_pause": "100 s", "file_count": 9},
        JOB | {"name": "ant", "checkpoint_pause": "50 s"},
    ],
    "recovery": [{"name": "zebra lost", "rto": "1 h", "restore_rate": "1 GB/s"}],
}


def test_what_comes_back_is_known_under_the_plans_own_names(tmp_path):
    plan = evaluate(TWO_JOBS)
    path = answered(plan, tmp_path, {"supplier": "S", "R19-job_1": 70, "R19-training_2": 70}, named=False)
    bid = comparison_json(Comparison(plan, [path]))["bids"][0]
    assert [bid["answers"][id]["result"] for id in ("R19-ant", "R19-zebra")] == ["fail", "pass"]
    assert (bid["sheet"], bid["warnings"], bid["remarks"]) == ("as issued", [], [])

    run_simulated(plan, tmp_path, {"read": 2e9}, 4, "R17-scenario_1", named=False)
    (tmp_path / "results/t.csv").write_text("job,event,duration (s),size (TB)\nJob 1,checkpoint,70,1\n")
    (tmp_path / "results/o.csv").write_text("requirement,observed,how\nR22-training_2,9,counted\n")
    found = {each.requirement.id: (each.result, *each.notes) for each in judge(plan, [tmp_path / "results"]).verdicts}
    assert [found[id] for id in ("R17-zebra_lost", "R19-ant", "R22-zebra")] == [("pass",), ("fail",), ("pass",)]


@pytest.mark.parametrize(
    ("fingerprint", "ids"),
    [("7df7-2e42-40f4", ["R19-zebra", "R17-zebra_lost"]), ("aef5-0b15-c289", ["R19-job_2", "R17-job_2_lost"])],
    ids=["named", "anonymous"],
)
def test_a_sheet_that_release_0_2_0_issued_is_recognised(tmp_path, fingerprint, ids):
    rows = [["ID", "Offered"], ["supplier", "S"], ["fingerprint", fingerprint], [ids[0], "70 s"], [ids[1], "2 GB/s"]]
    bid = comparison_json(Comparison(evaluate(TWO_JOBS), [save_table(tmp_path / "a.csv", rows)]))["bids"][0]
    assert (bid["sheet"], bid["warnings"], bid["passed"]) == ("as issued", [], 2)


def test_one_mixed_load_on_an_earlier_sheet_answers_for_each_overlap(tmp_path):
    rows = [["ID", "Offered"], ["R04", "yes"], ["R04.read", "999 GB/s"], ["R04.write", "999 GB/s"]]
    rows.append(["R04.metadata", "999000 ops/s"])
    bid = comparison_json(Comparison(example_evaluation("cluster-1024"), [save_table(tmp_path / "a.csv", rows)]))[
        "bids"
    ][0]
    mixed = [answer["result"] for id, answer in bid["answers"].items() if id.startswith("R04-")]
    assert len(mixed) > 2 and set(mixed) == {"pass"}
    assert bid["remarks"] == []
