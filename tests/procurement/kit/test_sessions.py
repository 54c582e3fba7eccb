"""A session at full size: the capacity that it fits in, its trials, and how it goes on after an error."""

import json

import pytest

from tests.procurement.acceptance.simulated import EVERYTHING, STAND_IN, after_the_trial, run_simulated
from tests.support.examples import evaluate, example_evaluation
from workbook.procurement.acceptance.judge import judge
from workbook.procurement.kit.plan import benchmarks
from workbook.procurement.requirements import requirements

FAST = {"read": 1e12, "write": 1e12, "network_each": 4e12}
LOGGED = f'echo "$@" >>calls; exec {STAND_IN} fio "$@"'


def verdicts(evaluation, folder):
    return {each.requirement.id: each for each in judge(evaluation, [folder / "results"]).verdicts}


def session_of(folder):
    (found,) = (folder / "results").iterdir()
    return found.name


def failing_at(call):
    """A fio that fails at this call after the trial."""
    return {"fio": after_the_trial(f'echo >>count; [ "$(wc -l <count)" != {call} ] || exit 1; {LOGGED}')}


def test_a_storage_of_exactly_the_required_size_passes(tmp_path):
    evaluation = example_evaluation("blackwell-300b")  # the tightest
    found = requirements(evaluation)
    tests = [test for test in benchmarks(evaluation, found).values() if test.method != "network"]  # it takes no space
    capacity = next(each.threshold for each in found if each.id == "R12") * 1e12
    memory = [] if evaluation.site("node_memory").number else ["--memory-gb", "2000"]
    clients, ids = max(test.clients for test in tests) + 1, [test.id for test in tests]
    storage = FAST | {"capacity": capacity} | ({"metadata": 10**6} if "R03" in ids else {})
    done = run_simulated(evaluation, tmp_path, storage, clients, *memory, *ids)
    assert done.returncode == 0, done.stderr
    judged = verdicts(evaluation, tmp_path)
    assert {test.id: judged[test.id].result for test in tests if test.decides} == {
        test.id: "pass" for test in tests if test.decides
    }


def test_a_fitted_data_set_counts_only_with_direct_io_and_at_its_full_size(tmp_path):
    evaluation = example_evaluation("blackwell-300b")
    run_simulated(evaluation, tmp_path, FAST, 8, "R01")
    runs = {path: path.read_text() for path in tmp_path.glob("results/*/R01.*.json")}
    files = json.loads(next(iter(runs.values())))["client_stats"][0]["job options"]["nrfiles"]
    for old, new, reason in (
        ('"direct" : "1"', '"direct" : "0"', "of 80 TB"),
        (f'"nrfiles" : "{files}"', f'"nrfiles" : "{int(files) // 2}"', "of 23.99 TB"),
    ):
        for path, text in runs.items():
            path.write_text(text.replace(old, new))
        verdict = verdicts(evaluation, tmp_path)["R01"]
        assert verdict.result == "not comparable" and verdict.reasons[-1].endswith(reason)


def test_timed_writes_of_an_old_fio_are_not_comparable(tmp_path):
    evaluation, tests = example_evaluation("blackwell-300b"), ["R04", "R06", "R08"]
    run_simulated(evaluation, tmp_path, FAST, 8, *tests)
    for path in tmp_path.glob("results/*/*.json"):
        path.write_text(path.read_text().replace("fio-3.33", "fio-3.28"))
    found = verdicts(evaluation, tmp_path)
    assert [found[id].result for id in tests] == ["not comparable", "not comparable", "pass"]
    assert "fio-3.28 may loop over one file" in found["R06"].reasons[0]


@pytest.mark.parametrize(("version", "status"), [("3.9", 2), ("3.30-12-gabc", 0), ("4.0", 0)])
def test_an_old_fio_is_refused(tmp_path, version, status):
    fio = {"fio": f'[ "$1" != --version ] || exec echo fio-{version}; {LOGGED}'}
    done = run_simulated(evaluate(EVERYTHING), tmp_path, FAST, 3, "--dry-run", "R02", programs=fio)
    assert (done.returncode, "need 3.30 or later" in done.stderr) == (status, bool(status))


@pytest.mark.parametrize("program", ["fio", "mpirun", "ssh"])
def test_a_fault_of_the_setup_stops_all_before_the_first_test_and_fails_nobody(tmp_path, program):
    done = run_simulated(evaluate(EVERYTHING), tmp_path, FAST, 3, "all", programs={program: "exit 1"})
    assert done.returncode == 2 and "no test was run" in done.stderr
    assert list(tmp_path.glob("results/*/R*")) == list((tmp_path / "storage").iterdir()) == []


def test_time_and_space_are_stated_first(tmp_path):
    done = run_simulated(example_evaluation("cluster-512"), tmp_path, FAST, 66, "--dry-run", "R01", "R02")
    assert done.stderr.splitlines()[1:5] == [
        "  R01: 0 h 15 min, 0 GB",
        "  R02: 0 h 54 min, 6911 GB",  # 10 × 6.911 TB ÷ 21.5 GB/s
        "  Writing the data set: 8 h 32 min, 660000 GB",  # 66 × 5 × 2 TB
        "  In all: 9 h 41 min, and 666911 GB at one time",
    ]


def test_thousands_of_clients_reach_mpi_in_a_host_file(tmp_path):
    evaluation = evaluate({"jobs": [{"name": "a", "nodes": 8000, "stat_rate": "1000 /s"}]})
    assert run_simulated(evaluation, tmp_path, {"metadata": 10**6}, 8000, "R03").returncode == 0
    verdict = verdicts(evaluation, tmp_path)["R03"]
    assert (verdict.result, verdict.trials[0].clients) == ("pass", 8000)


def test_a_session_resumes_in_the_middle_of_its_data_set(tmp_path):
    evaluation, storage = example_evaluation("blackwell-300b"), FAST | {"capacity": 36e12}
    stopped = run_simulated(evaluation, tmp_path, storage, 8, "R01", "R08", programs=failing_at(6))
    session = session_of(tmp_path)
    assert stopped.returncode == 1 and f"--resume {session}" in stopped.stderr
    assert "list of clients" in run_simulated(evaluation, tmp_path, storage, 9, "--resume", session, "R01").stderr

    done = run_simulated(evaluation, tmp_path, storage, 8, "--resume", session, "R01", "R08")
    assert done.returncode == 0, done.stderr
    assert [line[-6:] for line in done.stderr.splitlines() if ", pass " in line] == ["6 of 8", "7 of 8", "8 of 8"]
    acceptance = judge(evaluation, [tmp_path / "results"])
    assert [each.requirement.id for each in acceptance.verdicts if each.result == "pass"] == ["R01", "R08"]
    assert ["cut short" in note.message for note in acceptance.notes] == [True]
    assert list((tmp_path / "storage").iterdir()) == []


def test_resuming_never_repeats_a_failed_run_but_a_new_session_may_take_the_data(tmp_path):
    evaluation = example_evaluation("blackwell-300b")
    assert run_simulated(evaluation, tmp_path, FAST, 8, "R01", programs=failing_at(10)).returncode == 1
    session = session_of(tmp_path)
    again = run_simulated(evaluation, tmp_path, FAST, 8, "--resume", session, "R01")
    assert again.returncode == 1 and "R01: run" not in again.stderr
    assert verdicts(evaluation, tmp_path)["R01"].result == "fail"

    fresh = run_simulated(evaluation, tmp_path, FAST, 8, "--data-from", session, "R01")
    assert (fresh.returncode, ", pass " in fresh.stderr, fresh.stderr.count("R01: run")) == (0, False, 3)
    assert list((tmp_path / "storage").iterdir()) == []
