"""A draft's reads and writes, against a replay that counts each second and against arithmetic by hand."""

import pytest
from pytest import approx

from tests.support import histories
from tests.support.histories import HOUR, Saves, as_sacct
from tests.support.public import public
from workbook.evidence.draft import replay

SETTINGS = [f"--set={each}" for each in Saves().settings]
# Ten runs start together, and an eleventh half an hour later. Each makes one save of 8 × 14 GB.
BATCH = as_sacct([(0, HOUR + 100, 8)] * 10 + [(HOUR // 2, HOUR + 100, 8)])
ONE_SAVE = 112 / 60


def check_against_replay(draft, runs, what_ifs):
    draft.plan(draft.file(as_sacct(runs)), *SETTINGS)
    assert draft.figure("read_required") == approx(histories.peak_reads(runs))
    assert 0.97 <= draft.figure("write_required") / histories.writes_needed(runs, Saves()) <= 1.15
    for what_if in what_ifs:
        assert draft.figure("write_required", *what_if.settings) >= 0.9 * histories.writes_needed(runs, what_if)


@pytest.mark.parametrize(("name", "writes"), [("02", 18.7), ("04", 42.9), ("05", 40.1), ("07", 38.3), ("09", 14.2)])
def test_public_histories(draft, name, writes):
    runs = histories.public_history(public("public/traces") / f"cluster{name}.csv")
    check_against_replay(draft, runs, [Saves(pause=240), Saves(interval=4 * HOUR)])
    assert draft.figure("write_required") == approx(writes, abs=0.05)


@pytest.mark.parametrize("name", ["sweeps", "large jobs", "both"])
def test_simulated_histories(draft, name):
    check_against_replay(draft, histories.simulated_history(name), histories.ONE_CHANGE)


def test_the_report_of_a_batch(draft):
    found = draft.report(draft.file(BATCH), *SETTINGS)["replay"]
    assert [found[key] for key in ("saves", "peak", "required", "largest_save", "together")] == approx(
        [11, 10 * ONE_SAVE, 10 * ONE_SAVE, ONE_SAVE, 11 * ONE_SAVE]
    )
    # At half the rate, the batch takes 120 s, so 80 GPUs wait 60 s more. All eleven would take 132 s.
    half, _, whole, *_ = found["at_rates"]
    assert list(half.values()) == approx([5 * ONE_SAVE, 80 / 60, 80 * 60 / (88 * 3700), 132], rel=1e-5)
    assert whole["gpu_hours_lost"] == approx(0, abs=1e-4)


def test_a_drain_is_written_over_its_window_and_may_run_late_for_free(draft):
    found = draft.report(draft.file(as_sacct([(0, 2 * HOUR, 8)] * 2)), *SETTINGS, "--set=jobs.*.checkpoint_mode=async")
    assert found["replay"]["required"] == approx(2 * 112 / 1800)
    assert found["replay"]["at_rates"][1]["gpu_hours_lost"] == 0


def test_the_result_does_not_depend_on_how_the_history_is_divided(draft, monkeypatch):
    file = draft.file(as_sacct(histories.simulated_history("both")[:600]))
    whole = draft.report(file, *SETTINGS, "--set=jobs.*.checkpoint_pause=20min")["replay"]
    monkeypatch.setattr(replay, "_SAVES_AT_A_TIME", 40)
    divided = draft.report(file, *SETTINGS, "--set=jobs.*.checkpoint_pause=20min")["replay"]
    assert divided["percentiles"] == approx(whole["percentiles"])
    assert divided["at_rates"] == [approx(each) for each in whole["at_rates"]]
    assert whole["at_rates"][0]["gpu_hours_lost"] > 0


def test_a_replay_through_into_is_measured_and_leaves_growth_to_the_plan(draft):
    file = draft.file(BATCH)
    assert "replay_burst_share" not in draft.plan(file, new="1.yaml")["site"]
    draft.plan(file, *SETTINGS, "--set=site.planned_gpus=176", "--into", "1.yaml", new="2.yaml")
    assert draft.figure("write_required") == approx(20 * ONE_SAVE, rel=1e-5)
    assert draft.inventory.singles["site"]["replay_burst_share"].provenance.counts_as == "measured"
    draft.plan(file, "--set=jobs.*.checkpoint_pause=100s", "--into", "2.yaml")
    assert draft.figure("write_required") == approx(12 * ONE_SAVE, rel=1e-5)


def test_a_job_that_is_not_in_the_history_always_counts(draft):
    saves = "checkpoint_size: 600 GB, checkpoint_interval: 1 h, checkpoint_pause: 60 s, retained: 1"
    old = draft.file(f"jobs: [{{name: other, write_rate: 1 GB/s, {saves}}}]\n", "old.yaml")
    draft.plan(draft.file(BATCH), *SETTINGS, "--into", old)
    assert draft.figure("write_required") == approx(10 * ONE_SAVE + 10 + 1, rel=1e-5)


def test_runs_too_short_to_save_give_no_replay(draft):
    assert "replay_burst_share" not in draft.plan(draft.file(as_sacct([(0, 600, 8)])), *SETTINGS)["site"]
    assert "long enough to save" in draft.said
