"""A correct full-scale run of the kit can pass every requirement, and a weak storage cannot."""

import csv
import shutil

import pytest

from tests.procurement.acceptance.simulated import EVERYTHING, after_the_trial, run_simulated
from tests.support.examples import evaluate, example_evaluation
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.requirements import Topic

# 13 GB/s × 8 ÷ 0.7 × 1.25 is 186 Gb/s of line rate, which must carry 130.2 of payload.
JUST_ENOUGH = {"read": 12.01e9, "write": 13.01e9, "metadata": 10_010, "network_each": 43.5e9}
TIMINGS = (
    "big,,checkpoint,58,0.6\n" * 10
    + "small,,drain,99,0.3\nsmall,,checkpoint,4,0.3\n" * 10
    + ",peer,restore,49,0.3\n" * 10
    + ",all,recovery,590,\n,node,recovery,400,\n,peer,recovery,60,\n,all,restore,170,0.9\n"
)


def fill_in_forms(folder):
    """Each observation just meets its threshold."""
    with (folder / "kit/observations.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with (folder / "results/observations.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            row | {"observed": row["required"].split()[2].replace(",", ""), "how": "witnessed"} for row in rows
        )


def results_by_id(evaluation, *paths):
    return {each.requirement.id: (each.result, *each.reasons) for each in judge(evaluation, paths).verdicts}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder, evaluation = tmp_path_factory.mktemp("full"), evaluate(EVERYTHING)
    done = run_simulated(evaluation, folder, JUST_ENOUGH, 4, "all")
    assert done.returncode == 0, done.stderr
    fill_in_forms(folder)
    (folder / "results/timings.csv").write_bytes((folder / "kit/timings.csv").read_bytes() + TIMINGS.encode())
    return evaluation, folder


@pytest.fixture
def results(session, tmp_path):
    """A copy of the session's benchmark results, to spoil."""
    return shutil.copytree(next(path for path in (session[1] / "results").iterdir() if path.is_dir()), tmp_path / "r")


def test_a_storage_that_is_just_enough_passes_everything(session):
    evaluation, folder = session
    acceptance = judge(evaluation, [folder / "results"])
    assert {each.requirement.id: each.reasons for each in acceptance.verdicts if each.result != "pass"} == {}
    assert {each.requirement.topic for each in acceptance.verdicts} == set(Topic) - {Topic.ARCHIVE_WRITE}
    assert acceptance.complete and not acceptance.notes
    assert list((folder / "storage").iterdir()) == []


def test_each_mixed_load_of_a_phased_plan_is_tested_under_suppliers_names(tmp_path):
    jobs = [
        {"name": "day", "nodes": 2, "read_rate": "10 GB/s", "write_rate": "2 GB/s", "sample_size": "20 kB"},
        {"name": "night", "nodes": 3, "read_rate": "3 GB/s", "write_rate": "8 GB/s"},
    ]
    evaluation = evaluate(
        {
            "jobs": jobs,
            "schedule": {"enforced_by": "Reservations", "overlaps": {"day": ["day"], "night": ["night"]}},
            "data": [{"name": "d", "size": "4 TB", "annual_growth": "100%"}],
            "site": {"node_memory": "1 TB", "planning_years": 3, "delivery": "phased"},
        }
    )
    storage = {"read": 10.1e9, "write": 7.9e9, "capacity": 10e12}  # the first year's
    done = run_simulated(evaluation, tmp_path, storage, 3, "R04-overlap_1", "R04-overlap_2", named=False)
    assert done.returncode == 0, done.stderr
    found = results_by_id(evaluation, tmp_path / "results")
    assert found["R04-day"] == ("pass",)
    assert found["R04-night"] == ("fail", "write: 7.9 GB/s, where at least 8 GB/s is needed")


def test_times_stand_beside_their_predictions(session):
    times = {(each.event, each.subject): each for each in judge(session[0], [session[1] / "results"]).timings}
    assert times["pause", "big"][2:6] == (60, 10, 58, 58)
    assert times["pause", "big"].benchmark == pytest.approx(600 / 13.01, rel=0.001)
    assert times["pause", "small"][2:6] == (5, 10, 4, 4)
    assert times["restore", "all"][2:6] == pytest.approx((180, 1, 170, 170))
    assert times["restore", "all"].benchmark == pytest.approx(900 / 12.01, rel=0.01)


def test_benchmarks_alone_never_pass_a_pause_or_a_restart(session, results):
    found = results_by_id(session[0], results)
    assert {found[id][0] for id in ("R18-all", "R19-big", "R20-small", "R21-big", "R17-peer")} == {"not tested"}
    assert found["R10"][0] == "not comparable" and "line rate must be recorded" in found["R10"][1]


def test_a_run_that_was_left_out_bars_a_pass(session, results):
    (results / "R02.7.json").unlink()
    shutil.copy(results / "R02.8.json", results / "R02.7.json")
    result, reason = results_by_id(session[0], results)["R02"]
    assert result == "not comparable" and "no comparable run 7 of 10" in reason


def test_a_run_that_was_cut_short_fails(session, results):
    (results / "R01.2.json").write_text((results / "R01.2.json").read_text()[:900])
    assert results_by_id(session[0], results)["R01"] == ("fail", f"a run failed: {results / 'R01.2.json'}")


def test_the_mixed_run_needs_its_own_metadata(session, results):
    for path in results.glob("R04.*.txt"):
        path.unlink()
    found = results_by_id(session[0], results)
    assert [found[id][0] for id in ("R01", "R02", "R03", "R04")] == ["pass", "pass", "pass", "not comparable"]


def test_separate_tests_do_not_meet_the_mixed_requirement(session, results):
    for path in results.glob("R04.*"):
        path.unlink()
    mixed = next(each for each in judge(session[0], [results]).verdicts if each.requirement.id == "R04")
    assert (mixed.result, mixed.notes) == ("not tested", ("separate tests of its parts do not meet it",))


def test_results_are_held_to_todays_inventory(session, results):
    verdicts = judge(evaluate(EVERYTHING | {"site": {"node_memory": "500 GB", "service_margin": "50%"}}), [results])
    found = {each.requirement.id: each for each in verdicts.verdicts}
    assert found["R01"].result == "fail" and "run from the kit of inventory" in found["R01"].notes[0]
    assert found["R04"].reasons == ("it was paced for another inventory's thresholds",)


def test_a_storage_that_is_just_short_fails(tmp_path):
    evaluation, tests = evaluate(EVERYTHING), ["R01", "R03", "R10"]
    storage = {"read": 11.99e9, "metadata": 9_990, "network_each": 43.3e9}
    run_simulated(evaluation, tmp_path, storage, 3, *tests)
    found = results_by_id(evaluation, tmp_path / "results")
    assert [found[id] for id in tests] == [
        ("fail", "read: 11.99 GB/s, where at least 12 GB/s is needed"),
        ("fail", "metadata: 9,990 ops/s, where at least 10,000 ops/s is needed"),
        ("fail", "payload: 129.9 Gb/s, where at least 130.2 Gb/s is needed"),
    ]


def test_a_far_faster_storage_is_not_too_quick_to_count(tmp_path):
    evaluation, tests = evaluate(EVERYTHING), ["R03", "R04", "R08"]
    run_simulated(evaluation, tmp_path, {name: rate * 20 for name, rate in JUST_ENOUGH.items()}, 3, *tests)
    found = results_by_id(evaluation, tmp_path / "results")
    assert [found[id] for id in tests] == [("pass",)] * 3


def test_an_inventory_without_clients_or_memory_can_pass_and_says_so(tmp_path):
    evaluation, storage = example_evaluation("worked"), {"read": 40e9, "write": 30e9, "when_mixed": 0.7}
    run_simulated(evaluation, tmp_path, storage, 3, "--memory-gb", "256", "R01", "R04")
    found = {each.requirement.id: each for each in judge(evaluation, [tmp_path / "results"]).verdicts}
    assert [found[id].result for id in ("R01", "R04")] == ["pass", "fail"]
    assert found["R01"].notes == (
        "some jobs give no nodes; it ran on 3 clients",
        "client memory is the operator's figure, 256 GB",
    )


@pytest.mark.parametrize("program", ["echo 'out of memory' >&2; exit 1", "exit 0"])
def test_a_tool_that_dies_without_output_is_a_failed_run(tmp_path, program):
    evaluation = evaluate(EVERYTHING)
    done = run_simulated(evaluation, tmp_path, {}, 3, "R08", programs={"fio": after_the_trial(program)})
    assert done.returncode == 1
    assert results_by_id(evaluation, tmp_path / "results")["R08"][0] == "fail"
    assert list((tmp_path / "storage").iterdir()) == []
