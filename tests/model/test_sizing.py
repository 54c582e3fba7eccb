"""Restores, counts, independent saves and supply, on plans small enough to work out by hand."""

import random

import pytest

from tests.support.examples import evaluate, example_evaluation


def saver(name, size="1 TB", **values):
    saves = {"checkpoint_interval": "1000 s", "checkpoint_pause": "100 s", "retained": 1}
    return {"name": name, "checkpoint_size": size} | saves | values


def scheduled(jobs, overlaps, **sections):
    return evaluate({"jobs": jobs, "schedule": {"enforced_by": "Partitions", "overlaps": overlaps}, **sections})


def values(evaluation, table, row, *names):
    return [evaluation.row(table, row, name).value for name in names]


def test_a_restore_is_added_only_to_the_reads_of_its_own_overlap():
    jobs = [saver("big", "4 TB", nodes=8, read_rate="1 GB/s"), {"name": "reader", "read_rate": "15 GB/s"}]
    overlaps = {"day": ["big"], "night": ["reader"]}
    for rate, burst, overlap, restore, scenario in ((20, 21, "day", 20, "lost"), (10, 15, "night", 0, "")):
        evaluation = scheduled(jobs, overlaps, recovery=[{"name": "lost", "restore_rate": f"{rate} GB/s"}])
        found = evaluation.site("read_required"), evaluation.site("restore_demand")
        assert [(each.value, each.driver) for each in found] == [(burst, overlap), (restore, scenario)]


def test_a_scenario_restores_one_overlap_and_capacity_counts_every_instance():
    jobs = [saver("a", "3 TB", nodes=8), saver("b", nodes=1, instances=10)]
    recovery = [{"name": "all", "restore_rate": "12 GB/s"}]
    evaluation = scheduled(jobs, {"day": {"a": 1, "b": 2}, "night": {"b": 6}}, recovery=recovery)
    assert values(evaluation, "recovery", "all", "restore_size", "node_restore") == [6, 2]
    assert [evaluation.site(name).value for name in ("backlog_peak", "shared_checkpoints")] == [6, 13]


def test_a_count_of_0_names_the_job_so_that_it_runs_nowhere():
    jobs = [{"name": "a", "read_rate": "1 GB/s"}, {"name": "b", "read_rate": "10 GB/s"}]
    assert scheduled(jobs, {"day": {"a": 1, "b": 0}}).site("read_cold").value == 1
    assert scheduled(jobs, {"day": {"a": 1}}).site("read_cold").value == 11


@pytest.mark.parametrize(("instances", "pause", "risk"), [(40, 30, 0.001), (12, 600, 0.05), (200, 90, 0.01)])
def test_random_start_times_confirm_the_concurrent_saves(instances, pause, risk):
    job = saver("a", instances=instances, save_timing="independent", checkpoint_interval="1 h")
    evaluation = evaluate({"jobs": [job | {"checkpoint_pause": f"{pause} s"}], "site": {"coincidence_risk": risk}})
    sized_for, dice, met = evaluation.row("jobs", "a", "concurrent_saves").value, random.Random(instances), []
    for _ in range(100_000 // instances):
        starts = sorted(dice.uniform(0, 3600) for _ in range(instances))
        times, oldest = [start - 3600 for start in starts] + starts, 0  # with the saves of the hour before
        for place in range(instances, len(times)):
            while times[oldest] <= times[place] - pause:
                oldest += 1
            met.append(place - oldest + 1)
    more, as_many = (sum(count > limit for count in met) / len(met) for limit in (sized_for, sized_for - 1))
    assert more <= risk < as_many


def test_only_the_burst_gains_from_independent_saves_and_steady_writes_count_in_full():
    job = saver("a", "300 GB", instances=40, checkpoint_interval="1 h", checkpoint_pause="30 s", write_rate="1 GB/s")
    evaluation = scheduled([job | {"save_timing": "independent"}], {"all": ["a"], "few": {"a": 3}})
    assert values(evaluation, "overlaps", "all", "write_burst", "write_sync", "backlog_peak") == [80, 440, 12]
    assert values(evaluation, "overlaps", "few", "write_burst") == [33]


def test_a_job_that_always_drains_has_every_instance_writing():
    job = saver("a", instances=9, save_timing="independent", checkpoint_mode="async", drain_window="1000 s")
    assert values(evaluate({"jobs": [job]}), "jobs", "a", "concurrent_saves") == [9]


def test_the_durable_interval_is_for_shared_storage_and_stalls_keep_the_save_interval():
    job = saver("a", "3 TB", checkpoint_mode="tiered", checkpoint_interval="5 min", snapshot_pause="3 s")
    evaluation = evaluate({"jobs": [job | {"durable_interval": "50 min", "nearline_until": "5 h"}]})
    names = "write_average", "drain_window", "lost_work_worst", "nearline_checkpoints", "stall_fraction"
    assert values(evaluation, "jobs", "a", *names) == pytest.approx([1, 1500, 4503, 15, 0.01])


@pytest.mark.parametrize(
    ("site", "pause"),
    [
        ({"write_service": "5 GB/s"}, 220),
        ({"write_service": "1000 GB/s"}, 21),
        ({"write_service": "1000 GB/s", "client_rate": "25 GB/s"}, 40),
        ({"write_service": "1000 GB/s", "client_rate": "25 GB/s", "client_link": "100 Gb/s"}, 70),
        ({"write_service": "0.5 GB/s"}, 2020),
    ],
)
def test_the_pause_as_served_follows_the_service_until_the_client_limits_it(site, pause):
    site |= {"gpu_hour_price": 2, "network_efficiency": "80%"}
    evaluation = evaluate({"jobs": [saver("a", nodes=2, gpus=10, pause_overhead="20 s")], "site": site})
    cost = min(1, pause / 1000) * 10 * 2 * 24
    assert values(evaluation, "jobs", "a", "served_pause", "served_stall_cost") == pytest.approx([pause, cost])


def test_the_read_service_raises_no_requirement_and_may_leave_nothing_for_a_restore():
    def with_service(rate):
        recovery = [{"name": "lost", "restore_rate": "2 GB/s", "detection": "60 s"}]
        return evaluate(
            {"jobs": [saver("a", read_rate="5 GB/s")], "recovery": recovery, "site": {"read_service": rate}}
        )

    fast, slow = with_service("105 GB/s"), with_service("5 GB/s")
    assert fast.site("read_required").value == slow.site("read_required").value == 7
    assert values(fast, "recovery", "lost", "served_recovery_time") == [70]
    assert slow.row("recovery", "lost", "served_recovery_time").reason == "warm reads leave no rate for a restore"


@pytest.mark.parametrize(("shares", "recovery"), [(("30%", "10%"), 325), (("30%", None), 1000), (("0%", "0%"), 1000)])
def test_goodput_weighs_recoveries_only_if_each_has_a_share(shares, recovery):
    scenarios = [{"name": f"{rate}", "restore_rate": f"{rate} GB/s", "share": shares[rate == 1]} for rate in (10, 1)]
    evaluation = evaluate({"jobs": [saver("a", mtbi="100000 s")], "recovery": scenarios})
    assert values(evaluation, "jobs", "a", "goodput") == pytest.approx([0.9 - (600 + recovery) / 100_000])


def test_samples_a_second_give_reads_and_only_unsharded_ones_give_requests():
    loose = {"name": "loose", "samples_per_second": "10000 samples/s", "sample_size": "200 kB", "hit_rate": "75%"}
    jobs = [loose | {"cold_hit_rate": "10%"}, loose | {"name": "packed", "shard_size": "1 GB"}]
    evaluation = evaluate({"jobs": jobs})
    assert values(evaluation, "jobs", "loose", "read_warm", "read_cold") == pytest.approx([0.5, 1.8])
    assert evaluation.site("read_iops").value == pytest.approx(9000)


def test_the_large_example_fills_its_cluster_in_each_overlap():
    evaluation = example_evaluation("cluster-1024")
    assert [evaluation.row("overlaps", name, "nodes_needed").value for name in evaluation.names("overlaps")] == [
        128
    ] * 3
