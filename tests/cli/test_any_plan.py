"""Every command takes any valid plan. It answers, or says in a message what the plan lacks."""

import json
import random
import shlex
from contextlib import chdir
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import workbook
from tests.support.generate import spelled
from tests.support.subsets import subset_evaluation
from workbook.cli import main
from workbook.inventory.write import inventory_bytes
from workbook.model.fields import ADJUSTABLE
from workbook.model.ledgers import HEADLINES
from workbook.procurement.requirements import requirements

ANSWER = [
    "build plan.json -o .",
    "audit plan.xlsx",
    "extract plan.xlsx -o again.yaml",
    "show plan.json --format html",
    "sensitivity plan.json",
    "diff again.yaml other.yaml",
    "options plan.json",
    "uncertainty plan.json --draws 20",
    "rfp plan.json --internal -o board.docx",
    "rfp plan.json --anonymous",
    "kit plan.json -o kit",
]
MAY_LACK_INPUTS = ["tradeoff plan.json", "compare plan.json a.csv b.csv --years 3 -o award.md"]


def plan_with_choices(evaluation, dice):
    data = json.loads(inventory_bytes(evaluation.inventory, ".json"))
    data["options"] = {"Larger": {"site.service_margin": "30%"}}
    data.setdefault("site", {})["service_margin"] = {"value": "10%", "low": "0%", "high": f"{dice.randint(11, 60)}%"}
    return json.dumps(data)


def bid(evaluation, dice):
    offers = [
        f"{each.id},{each.threshold * dice.choice((0.5, 1, 1, 2))},{each.unit}"
        for each in requirements(evaluation)
        if each.threshold
    ]
    return "\n".join(["ID,Offered,Unit", f"supplier,Supplier {dice.random()},", *offers])


@pytest.mark.seeds(2)
def test_every_command_takes_it(seed, tmp_path):
    evaluation, dice = subset_evaluation(seed), random.Random(seed)
    names = dice.sample([*HEADLINES, *evaluation.model.checks], 3)
    with chdir(tmp_path):
        Path("plan.json").write_text(plan_with_choices(evaluation, dice), encoding="utf-8")
        Path("other.yaml").write_bytes(inventory_bytes(subset_evaluation(seed + 1).inventory, ".yaml"))
        for name in "ab":
            Path(f"{name}.csv").write_text(bid(evaluation, dice), encoding="utf-8")
        for line in [*ANSWER, *(f"explain plan.json {name}" for name in names), *MAY_LACK_INPUTS]:
            done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
            assert done.exit_code == 0 or (line in MAY_LACK_INPUTS and done.output), (line, done.output)


@pytest.mark.parametrize("figure", ADJUSTABLE)
def test_an_approved_value_needs_no_demand(figure, tmp_path):
    approval = {"figure": figure, "reason": "Contingency", "approved_by": "Finance", "date": "2026-12-01"}
    demand = {"write_rate" if figure == "read_required" else "read_rate": "1 GB/s"}
    plan = {"jobs": [{"name": "a", **demand}], "adjustments": [approval | {"value": spelled(figure, "value", 500)}]}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    book, _ = workbook.build(tmp_path / "plan.json", tmp_path)
    report = workbook.audit(book).to_dict()
    assert (report["verdict"], report["figures"][figure]["actual"]) == ("clean", 500)
    summary = [row for row in openpyxl.load_workbook(book, data_only=True)["Summary"].values if 500 in row]
    assert figure in summary[0]
