import pytest

from tests.support.examples import built, evaluate, example_path
from tests.support.generate import random_inventory
from workbook.analysis.sensitivity.plausible import DOWN, UP, PlausibleChanges
from workbook.analysis.sensitivity.report import sensitivity_blocks, sensitivity_json
from workbook.analysis.sensitivity.study import study
from workbook.analysis.show.json_report import figures_json
from workbook.calculation.evaluation import Evaluation
from workbook.formats.report.render import as_text
from workbook.inventory.read import read_inventory
from workbook.inventory.records import Address
from workbook.inventory.settings import apply_settings
from workbook.inventory.spelling import spell

SAVER = {"name": "A", "checkpoint_size": "1 TB", "checkpoint_interval": "10 min", "checkpoint_pause": "100 s"}
SAVER |= {"retained": 3}


def by_path(found):
    return {factor.path: factor for factor in found.factors}


def failing(evaluation):
    return {(check.name, check.subject) for check in evaluation.checks if check.result == "fail"}


def assert_as_a_fresh_build(found, factors):
    evaluation = found.evaluation
    for factor in factors:
        for move in factor.moves:
            moves = zip(factor.assumptions, move.values, strict=True)
            settings = [f"{each.address}={spell(value, each.address.field)}" for each, value in moves]
            fresh = Evaluation(apply_settings(evaluation.inventory, settings))
            expected = {name: fresh.site(name).number for name in found.requirements}
            assert found.requirements | move.figures == pytest.approx(expected), settings
            newly = failing(fresh) - failing(evaluation) - {("provenance_complete", None)}
            assert set(move.fails) == newly, settings


def test_trials_agree_with_fresh_builds_and_leave_the_evaluation_as_it_was():
    evaluation = Evaluation(read_inventory(example_path("cluster-512")))
    before = figures_json(built(evaluation))
    found = study(evaluation)
    assert figures_json(built(evaluation)) == before
    assert_as_a_fresh_build(found, found.factors[::16])


@pytest.mark.seeds(2)
def test_random_inventories_agree_with_fresh_builds(seed):
    found = study(evaluate(random_inventory(seed, jobs=2)))
    assert_as_a_fresh_build(found, found.factors[::12])
    assert "what to measure first" in as_text(sensitivity_blocks(found))


def test_a_failed_check_outranks_a_larger_move():
    jobs = [SAVER, {"name": "B", "read_rate": "1 GB/s"}]
    site = {"write_service": "13 GB/s", "network_efficiency": {"value": "80%", "status": "policy"}}
    found = study(evaluate({"jobs": jobs, "site": site, "tiers": {"shared": {"free_fraction": "50%"}}}), 0.25)
    factors = by_path(found)
    assert "site.network_efficiency" not in factors
    # 1 TB in 75 s is 13.33 GB/s, and in 125 s is 8 GB/s.
    pause = factors["jobs.A.checkpoint_pause"]
    assert [move.figures["write_required"] for move in pause.moves] == pytest.approx([40 / 3, 8])
    assert list(pause.down.fails) == [("pause_met", None)]
    # A service of 9.75 GB/s moves no requirement, but is short of the 10 GB/s burst.
    assert list(factors)[:3] == ["jobs.A.checkpoint_pause", "site.write_service", "tiers.shared.free_fraction"]
    assert "site.write_service at 9.75 GB/s fails pause_met" in as_text(sensitivity_blocks(found))


def test_a_check_that_already_fails_for_one_job_can_newly_fail_for_another():
    jobs = [{"name": name, "read_rate": rate, "nodes": 1} for name, rate in (("A", "11 GB/s"), ("B", "9 GB/s"))]
    factors = by_path(study(evaluate({"jobs": jobs, "site": {"client_rate": "10 GB/s"}})))
    assert list(factors["jobs.B.read_rate"].up.fails) == [("client_rate_fits", "B")]
    assert factors["jobs.A.read_rate"].down.passes == (("client_rate_fits", "A"),)


@pytest.mark.parametrize(
    ("path", "stated", "value", "lower", "higher"),
    [
        ("jobs.A.hit_rate", "75%", 0.75, 0.7, 0.8),
        ("jobs.A.hit_rate", "0%", 0, None, 0.2),
        ("jobs.A.hit_rate", "100%", 1, 0.95, None),
        ("jobs.A.nodes", 1, 1, None, 2),
        ("jobs.A.nodes", 48, 48, 38, 58),
        ("jobs.A.shard_imbalance", 1.1, 1.1, 1, 1.32),
        ("jobs.A.pause_overhead", "90 s", 90, 72, 99),  # 108 s would be over the pause
        ("jobs.A.drain_window", None, 600, 480, None),
        ("recovery.R.validation", None, 0, None, 10),
        ("site..network_efficiency", "90%", 0.9, 0.72, 1),
        ("shared..free_fraction", "90%", 0.9, 0.72, 0.95),
    ],
)
def test_plausible_moves(path, stated, value, lower, higher):
    address = Address(*path.split("."))
    data = {
        "jobs": [SAVER | {"read_bytes": "1 TB", "read_window": "1 h"}],
        "recovery": [{"name": "R", "detection": "50 s"}],
    }
    inventory = apply_settings(evaluate(data).inventory, [] if stated is None else [f"{address}={stated}"])
    mover = PlausibleChanges(inventory, 0.2)
    assert [mover.moved(address, float(value), way) for way in (DOWN, UP)] == [lower, higher]


def test_many_assumptions_move_field_by_field_and_say_so(monkeypatch):
    monkeypatch.setattr("workbook.analysis.sensitivity.study.MOST_ALONE", 4)
    jobs = [{"name": f"j{n}", "write_rate": f"{n} GB/s"} for n in range(1, 5)]
    jobs[1]["write_rate"] = {"value": "2 GB/s", "status": "quoted"}
    evaluation = evaluate({"jobs": jobs})
    before = figures_json(built(evaluation))
    found = study(evaluation)
    assert by_path(found)["jobs.*.write_rate"].up.figures["write_required"] == pytest.approx(2 + 8 * 1.2)
    assert figures_json(built(evaluation)) == before
    assert "in all rows where it is assumed" in sensitivity_json(found)["method"]


def test_nothing_assumed():
    site = {"network_efficiency": "70%", "network_margin": "20%"}
    data = {"jobs": [{"name": "A"}], "site": site, "tiers": {"shared": {"free_fraction": "20%"}}}
    found = study(evaluate({"provenance": {"status": "policy"}, **data}))
    assert "No requirement or check rests on an assumed number" in as_text(sensitivity_blocks(found))


def test_overlaps_that_nothing_enforces_count_as_one():
    jobs = [{"name": name, "read_rate": "1 GB/s", "nodes": 10, "gpus": 80} for name in "AB"]
    schedule = {"overlaps": {"day": ["A"], "night": ["B"]}}
    found = study(evaluate({"jobs": jobs, "schedule": schedule, "site": {"cluster_nodes": 20}}))
    assert found.requirements["read_warm"] == 2
    assert [list(move.fails) for move in by_path(found)["jobs.A.nodes"].moves] == [[], [("cluster_fits", "All jobs")]]
