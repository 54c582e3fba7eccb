"""A workbook gives back the inventory that it was built from, and a repair keeps what the reviewer meant."""

import pytest

from tests.inventory.test_write import AWKWARD, awkward_inventory
from tests.support.examples import built, example_bytes, example_evaluation, random_evaluation, workbook_bytes
from tests.support.reviewing import Reviewer, audited, plan
from workbook.auditor.copies.not_carried import not_carried
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import read_inventory
from workbook.inventory.records import Stated
from workbook.inventory.write import inventory_bytes
from workbook.sources import is_built_workbook


def assert_comes_back(folder, inventory, data, suffixes=(".yaml", ".json", ".xlsx")):
    """Equal inventories hold the same values and provenance, and so give the same figures."""
    audit = audited(data)
    assert (audit.verdict, audit.findings, list(not_carried(audit))) == ("clean", [], [])
    for suffix in suffixes:
        (path := folder / f"extracted{suffix}").write_bytes(inventory_bytes(audit.inventory, suffix))
        assert not is_built_workbook(path)
        back = read_inventory(path)
        assert (back, back.fingerprint) == (inventory, inventory.fingerprint)
    return back


def test_an_example_comes_back(tmp_path):
    issued = example_evaluation("five-years").inventory
    back = assert_comes_back(tmp_path, issued, example_bytes("five-years"), [".yaml"])
    assert (back.ranges, back.options) == (issued.ranges, issued.options) and back.ranges and back.options


@pytest.mark.seeds(1)
def test_a_random_inventory_comes_back(tmp_path, seed):
    evaluation = random_evaluation(seed)
    assert_comes_back(tmp_path, evaluation.inventory, workbook_bytes(evaluation))


def test_awkward_text_comes_back(tmp_path, libreoffice):
    inventory = awkward_inventory()
    inventory.tables["overlaps"].append({"name": Stated("End"), "jobs": Stated(tuple(AWKWARD[::2]))})
    inventory.tables["recovery"].append({"name": Stated("End"), "jobs": Stated(())})
    data = workbook_bytes(Evaluation(inventory))
    assert_comes_back(tmp_path, inventory, data)
    assert_comes_back(tmp_path, inventory, libreoffice.save(data), [".yaml"])


def test_an_inventory_keeps_the_changes_and_the_rest_is_listed(libreoffice):
    reviewer = Reviewer()
    jobs, data, provenance = (reviewer.sheets[sheet] for sheet in ("jobs", "data", "provenance"))
    reviewer.type("jobs", "delta", "hit_rate", 0.5)
    reviewer.vouch("jobs", "gamma", "retained", status="policy", owner="Board")
    reviewer.insert("jobs", "lines", jobs.end, 8)
    for number, line in enumerate(jobs.spare):
        reviewer.add("jobs", line, f"new {number}", read_rate=number + 1.0)
    reviewer.do("set_value", figure := built(reviewer.evaluation).cell(reviewer.evaluation.site("read_burst")), 1)
    reviewer.do("set_value", size := reviewer.cell("data", "logs", "size"), "18 TB")
    reviewer.do("set_value", note := data.cell(data.end + 3, "name"), "Ask Ops")
    reviewer.do("set_value", remark := provenance.cell(provenance.spare[2], "section"), "To do")
    reviewer.edits += [("comment", size, "Sure?"), ("add_sheet", "Mine"), ("set_name", "my_cell", "Mine!$A$1")]
    audit = audited(libreoffice.save(plan()[1], reviewer.edits))
    assert "rebuild to take this in" in audit.withheld
    assert sorted(not_carried(audit)) == sorted(
        [
            f'{figure}: "1" is replaced by what was built there',
            f'{size}: "18 TB" could not stay; it is 18',
            f'{note}: the note "Ask Ops"',
            f'{remark}: the note "To do"',
            "The comments on Data",
            "The added sheet Mine",
            "The defined name my_cell",
        ]
    )
    values = [{at: each.value for at, each in side.inventory.values()} for side in (audit, reviewer)]
    assert values[0] == values[1] and audit.inventory.tables["jobs"][2]["retained"].provenance.owner == "Board"
