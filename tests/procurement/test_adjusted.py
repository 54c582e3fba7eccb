"""An approved adjustment is what suppliers are held to. Unadjusted, the plan reads at 10 GB/s and needs 300 TB."""

import csv
import json

import openpyxl
from click.testing import CliRunner

from tests.support.bids import PLAN
from workbook.cli import main

APPROVAL = {"reason": "Board minute 14", "approved_by": "Finance", "date": "2026-12-01"}
ADJUSTMENTS = [
    {"figure": "read_required", "value": "15 GB/s", **APPROVAL},
    {"figure": "shared_usable", "uplift": "20%", **APPROVAL},
]


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_an_adjustment_reaches_the_kit_and_the_comparison(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.json").write_text(json.dumps(PLAN | {"adjustments": ADJUSTMENTS}))
    assert run("kit plan.json -o kit").exit_code == 0
    assert "at least 15 GB/s" in (tmp_path / "kit/README.md").read_text(encoding="utf-8")
    with open("kit/observations.csv", encoding="utf-8-sig") as file:
        assert {row["requirement"]: row["required"] for row in csv.DictReader(file)}["R12"] == "at least 360 TB"

    book = openpyxl.load_workbook("kit/response.xlsx")
    rows = {row[0].value: row for row in book.active.iter_rows()}
    assert [rows[id][2].value for id in ("R01", "R12")] == ["at least 15 GB/s", "at least 360 TB"]
    for name, (rate, size) in {"short": (14, 350), "enough": (15, 360)}.items():
        for id, value in {
            "supplier": name,
            "R01": rate,
            "R12": size,
            "R12.basis": "usable",
            "R12.reduction": 1,
        }.items():
            rows[id][3].value = value
        book.save(f"{name}.xlsx")
    bids = json.loads(run("compare plan.json short.xlsx enough.xlsx --format json").stdout)["bids"]
    assert {bid["supplier"]: [bid["answers"][id]["result"] for id in ("R01", "R12")] for bid in bids} == {
        "short": ["fail", "fail"],
        "enough": ["pass", "pass"],
    }
