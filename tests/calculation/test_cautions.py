"""Each caution is raised where it applies, says what to state instead, and goes once that is stated."""

import json

import pytest
from click.testing import CliRunner

from tests.support.cells import Cells
from tests.support.examples import built, evaluate, example_evaluation
from workbook.calculation.cautions import cautions
from workbook.cli import main

SAVES = {"name": "a", "checkpoint_size": "108 GB", "checkpoint_interval": "1 h", "retained": 1}
DRAINS = SAVES | {"checkpoint_mode": "async", "snapshot_pause": "10 s"}
MANY = SAVES | {"checkpoint_pause": "30 s", "instances": 40}
UNIT = {"cluster_nodes": 32}  # NVIDIA's guidance: reads of 40 and 125 GB/s, writes of 20 and 62
GROWS = {
    "data": [{"name": "d", "size": "80 TB", "annual_growth": "100%"}],
    "tiers": {"shared": {"price": "1 /TB-month"}},
}


def rates(read, write):
    return {"jobs": [{"name": "a", "read_rate": f"{read} GB/s", "write_rate": f"{write} GB/s"}], "site": UNIT}


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ({"jobs": [DRAINS]}, {}),
        ({"jobs": [DRAINS | {"runs_per_year": 5000}]}, {"finished_runs": "5,000 runs"}),
        ({"jobs": [DRAINS | {"runs_per_year": 5000, "final_kept_for": "0 s"}]}, {}),
        (rates(4, 62), {}),
        (rates(125, 2), {}),
        (rates(3.9, 63), {"read_below_guidance": "40 GB/s for 32 nodes", "write_above_guidance": "62 GB/s"}),
        (rates(126, 1.9), {"read_above_guidance": "125 GB/s", "write_below_guidance": "20 GB/s"}),
        ({"jobs": [MANY]}, {"saves_together": "replay Slurm's history"}),
        ({"jobs": [MANY | {"save_timing": "independent"}]}, {}),
        ({"jobs": [MANY | {"instances": 1}]}, {}),
        ({"jobs": [MANY, {"name": "b", "write_rate": "144 GB/s"}]}, {}),
        (rates(4, 2) | GROWS | {"site": {"planning_years": 2}}, {"last_year_cost": "today's data, 100"}),
        (rates(4, 2) | GROWS | {"site": {"planning_years": 0}}, {}),
    ],
)
def test_when_each_is_raised(plan, expected):
    found = {each.name: f"{each.message} {each.instead}" for each in cautions(evaluate(plan))}
    assert found.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in found[name]] == []


def test_the_summary_has_them_and_no_heading_without_any():
    def summary(evaluation):
        cells = built(evaluation).blueprint.sheets["summary"].cells
        return [str(cell.content) for line in cells.values() for cell in line.values()]

    assert any("replay Slurm's history" in text for text in summary(evaluate({"jobs": [MANY]})))
    assert not any("Caution" in text for text in summary(example_evaluation("minimal")))


def test_commands_print_them_and_even_strict_exits_0(tmp_path):
    plan = {"jobs": [{"name": "a", "read_rate": "1 GB/s"}], "site": UNIT}
    plan["provenance"] = {"owner": "Storage", "collected": "2026-11-01"}
    names = "authoritative_source cache_tier read_endpoint checkpoint_staging commit_boundary restore_boundary"
    (path := tmp_path / "plan.json").write_text(json.dumps(plan | {"boundaries": dict.fromkeys(names.split(), "Here")}))
    for command in (["show"], ["build", "-o", str(tmp_path)]):
        done = CliRunner().invoke(main, [*command, str(path), "--strict"])
        assert done.exit_code == 0 and "Caution: Reads of 1 GB/s are under a tenth" in done.stdout
    assert "Cautions, as built" in Cells((tmp_path / "plan.xlsx").read_bytes()).values.values()
    listed = json.loads(CliRunner().invoke(main, ["show", str(path), "--format", "json"]).stdout)["cautions"]
    assert [each["name"] for each in listed] == ["read_below_guidance"]
