import io
import zipfile

import openpyxl
import pytest

from tests.support.bids import PLAN, blank_sheet, plan, sheet_of
from tests.support.examples import EXAMPLES, evaluate, example_evaluation
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.report import comparison_json
from workbook.procurement.requirements import requirements
from workbook.procurement.tender import tender_fingerprint


def test_thresholds_and_the_fingerprint_are_on_the_sheet():
    rows = {row[0]: row for row in openpyxl.load_workbook(io.BytesIO(blank_sheet())).active.values}
    assert [rows[id][2] for id in ("R02", "R04.read", "R04.write", "R04.metadata", "R12", "R14", "R19-train")] == [
        *("at least 20 GB/s", "at least 10 GB/s", "at least 20 GB/s", "at least 5,000 ops/s"),
        *("at least 300 TB", "at least 100 TB", "at most 100 s"),
    ]
    assert rows["fingerprint"][3] == tender_fingerprint(plan().inventory)
    assert {"R12.price", "R14.price", "R14.protection"} <= rows.keys()


def test_nothing_of_the_buyers_own_is_in_the_file():
    with zipfile.ZipFile(io.BytesIO(blank_sheet())) as package:
        content = b"".join(map(package.read, package.namelist()))
    assert b"Write burst" in content
    assert b"47.31" not in content
    assert b"Storage architecture" not in content


def test_choices_have_lists_and_every_box_has_help():
    sheet = openpyxl.load_workbook(io.BytesIO(blank_sheet())).active
    rules = {str(rule.sqref): rule for rule in sheet.data_validations.dataValidation}
    assert rules.keys() == {cell.coordinate for row in sheet.iter_rows() for cell in row if not cell.protection.locked}
    assert all(0 < len(rule.prompt) <= 255 for rule in rules.values())
    row = next(row for row in sheet.iter_rows() if row[0].value == "R12.basis")
    assert rules[row[3].coordinate].formula1 == '"usable,raw"'


def test_the_same_inventory_gives_the_same_bytes():
    assert sheet_of(evaluate(PLAN)) == blank_sheet()


def check_returned_empty(evaluation, path, named):
    path.write_bytes(sheet_of(evaluation, named))
    bid = comparison_json(Comparison(evaluation, [path]))["bids"][0]
    assert bid["not_answered"] == sum(not each.is_buyers for each in requirements(evaluation))
    assert [answer["flags"] for answer in bid["answers"].values() if answer["flags"]] == bid["remarks"] == []
    assert (bid["sheet"], ["no supplier" in each for each in bid["warnings"]]) == ("as issued", [True])


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_empty_sheet_answers_nothing_and_raises_no_alarm(tmp_path, name):
    check_returned_empty(example_evaluation(name), tmp_path / "a.xlsx", named=False)


def test_odd_job_names_raise_no_alarm(tmp_path):
    names = ("=1+1", "<r>x</r>", "a-b", "a b", "訓練", "x\x07y\nz", "_x0041_")
    evaluation = evaluate({"jobs": [PLAN["jobs"][0] | {"name": name} for name in names]})
    check_returned_empty(evaluation, tmp_path / "a.xlsx", named=True)
