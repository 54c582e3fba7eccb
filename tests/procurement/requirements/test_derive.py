import copy
import random

import pytest

from tests.support.examples import evaluate, example_evaluation
from tests.support.generate import random_inventory
from workbook.procurement.requirements import Direction, Topic, requirements, requirements_and_gaps

SAVES = {"checkpoint_size": "1 TB", "checkpoint_interval": "1000 s", "checkpoint_pause": "100 s", "retained": 2}
APPROVAL = {"reason": "Minute 1", "approved_by": "Board", "date": "2026-12-01"}


def derived(evaluation):
    found, gaps = requirements_and_gaps(evaluation)
    return {each.id: each for each in found}, {gap.id: gap.reason for gap in gaps}


def test_the_worked_example_by_hand():
    found, gaps = derived(example_evaluation("worked"))
    assert {id: each.limit for id, each in found.items()} == {
        "R01": "at least 33 GB/s",  # 23 cold + 10 restoring
        "R02": "at least 25 GB/s",
        "R04": "33 GB/s of reads and 25 GB/s of committed writes at once",
        "R05": "at least 8 GB/s",
        "R06": "at least 3.34 GB/s",
        "R09": "at least 472 Gb/s",  # 33 × 8 ÷ 0.7 × 1.25 = 471.4
        "R10": "at least 358 Gb/s",
        "R12": "at least 338 TB",
        "R17-full_restart": "at least 10 GB/s",
        "R18-full_restart": "at most 900 s",
        "R19-a": "at most 120 s",
        "R19-b": "at most 120 s",
    }
    assert set(gaps) == {"R03", "R07", "R08", "R11"}
    assert "nodes" in gaps["R07"]
    assert "uplink_speed" in gaps["R11"]


def test_counts_are_those_of_the_jobs_that_drive_a_requirement():
    found, gaps = derived(example_evaluation("cluster-512"))
    assert not gaps
    reads, writes, metadata = found["R01"], found["R02"], found["R03"]
    assert (reads.overlap, reads.scenario) == ("weekends", "Rack lost")
    assert reads.load.jobs == ("continue-70b", "ingest", "multimodal-8b", "pretrain-405b")  # not the remote reader
    assert (reads.load.clients.total, reads.load.readers.total, reads.load.writers.total) == (48 + 8 + 8 + 2, None, 0)
    assert writes.load.writers.total is None
    assert "66 clients running at least 384 writers" in writes.shall
    assert metadata.load.clients.total == 48 + 8 + 2
    assert metadata.mix == pytest.approx({"open": 40040 / 85040, "stat": 40000 / 85040, "create": 5000 / 85040})
    assert [part.threshold for part in found["R04"].parts] == [each.threshold for each in (reads, writes, metadata)]
    assert (found["R17-rack_lost"].load.clients.total, found["R17-node_replaced"].load.clients.total) == (56, 1)
    assert (found["R07"].threshold, found["R07"].scenario) == (8, "Node replaced")
    assert found["R19-adapters"].load.clients.total == 1  # one of its eight instances
    assert (found["R20-pretrain-405b"].threshold, found["R20-pretrain-405b"].load.writers.total) == (600, 384)
    assert found["R18-rack_lost"].status == "policy"


def test_instances_multiply_counts_and_a_client_is_counted_once():
    job = {"name": "j", "instances": 3, "nodes": 4, "readers": 16, "writers": 8, "read_rate": "1 GB/s", **SAVES}
    mixed = derived(evaluate({"jobs": [job]}))[0]["R04"]
    assert (mixed.load.clients.total, mixed.load.readers.total, mixed.load.writers.total) == (12, 48, 24)
    assert "at least 3 GB/s of reads and at least 30 GB/s of committed writes at the same time" in mixed.shall


def test_a_job_without_nodes_makes_the_total_unknown_not_smaller():
    jobs = [{"name": "a", "nodes": 4, "read_rate": "1 GB/s"}, {"name": "b", "read_rate": "1 GB/s"}]
    found, gaps = derived(evaluate({"jobs": jobs}))
    assert found["R01"].load.clients.total is None
    assert found["R01"].load.clients.silent == ("b",)
    assert "at least 4 clients" in found["R01"].shall
    assert "“b”" in gaps["R07"]


def test_what_does_not_apply_is_absent():
    found, gaps = derived(
        evaluate(
            {
                "jobs": [{"name": "j", "nodes": 1, "read_rate": "1 GB/s", "open_rate": 0, "write_rate": 0}],
                "data": [{"name": "d", "size": 0}],
            }
        )
    )
    assert set(found) == {"R01", "R05", "R07", "R09"}
    assert set(gaps) == {"R11"}


def test_one_restored_node_is_that_of_the_largest_shard():
    jobs = [
        {"name": "wide", "nodes": 100, "readers": 100, **SAVES, "checkpoint_size": "10 TB"},
        {"name": "dense", "nodes": 2, "readers": 16, **SAVES},
    ]
    found, _ = derived(evaluate({"jobs": jobs, "recovery": [{"name": "n", "scope": "node", "rto": "100 s"}]}))
    for id in ("R01", "R17-n"):
        assert (found[id].threshold, found[id].load.jobs) == (5, ("dense",))
        assert (found[id].load.clients.total, found[id].load.readers.total) == (1, 8)
    assert found["R01"].driver == "scenario “n”"


def test_ageing_alone_still_has_clients():
    job = {"name": "j", "nodes": 4, **SAVES, "archive_until": "1 d"}
    found, _ = derived(evaluate({"jobs": [job]}))
    assert (found["R01"].threshold, found["R01"].load.clients.total, found["R16"].threshold) == (1, 4, 1)


def test_latency_and_file_count_where_stated():
    job = {"name": "j", "read_rate": "1 GB/s", "batch_latency_p99": "12.39 ms", "file_count": 1_234_567}
    found, _ = derived(evaluate({"jobs": [job]}))
    assert found["R21-j"].limit == "at most 0.0123 s"
    assert found["R22-j"].limit == "at least 1,240,000"


def test_an_rto_that_no_rate_meets_leaves_a_gap():
    scenario = {"name": "s", "rto": "60 s", "allocation": "90 s"}
    found, gaps = derived(evaluate({"jobs": [{"name": "j", **SAVES}], "recovery": [scenario]}))
    assert {"R01", "R04", "R17-s"} <= set(gaps)
    assert "R18-s" in found


@pytest.mark.parametrize(("detection", "sound"), [("59 s", True), ("60 s", False), ("90 s", False)])
def test_a_stated_restore_rate_does_not_stand_beside_an_rto_that_no_rate_meets(detection, sound):
    scenario = {"name": "s", "rto": "60 s", "detection": detection, "restore_rate": "1 GB/s"}
    found, gaps = derived(evaluate({"jobs": [{"name": "j", **SAVES}], "recovery": [scenario]}))
    assert ("R17-s" in found, "no storage can meet this" not in found["R18-s"].shall) == (sound, sound)
    assert sound or "no rate can meet the RTO" in gaps["R17-s"]


def test_what_rests_on_the_buyers_own_nodes_is_for_information():
    job = {"name": "j", **SAVES, "checkpoint_mode": "async", "snapshot_pause": "15.19 s", "nodes": 2}
    scenarios = [{"name": "s", "rto": "1 h"}, {"name": "p", "rto": "1 h", "restore_from": "peer", "scope": "node"}]
    found, _ = derived(evaluate({"jobs": [job], "recovery": scenarios}))
    assert [id for id, each in found.items() if each.is_buyers] == ["R17-p", "R18-p", "R18-s"]
    assert found["R20-j"].shall.endswith("in at most 500 s.")
    assert (found["R20-j"].of_pause.limit, found["R20-j"].of_pause.is_buyers) == ("at most 15.1 s", True)


@pytest.mark.parametrize(
    ("change", "essential"),
    [
        ({}, []),
        ({"read_rate": "unknown"}, ["R01", "R05", "R09"]),
        ({"read_rate": None}, ["R01"]),
        ({"open_rate": "unknown"}, ["R03"]),
        ({"nodes": "unknown"}, ["R07", "R08"]),
        ({"file_count": "unknown"}, ["R22-j"]),
    ],
)
def test_no_bid_passes_a_figure_that_is_unknown_or_unstated(change, essential):
    job = {"name": "j", "read_rate": "1 GB/s", **SAVES} | change
    _, gaps = requirements_and_gaps(evaluate({"jobs": [{name: job[name] for name in job if job[name]}]}))
    assert [gap.id for gap in gaps if gap.essential] == essential


@pytest.mark.parametrize("adjustments", [[], [{"figure": "shared_usable", "value": "800 TB", **APPROVAL}]])
def test_a_phased_tier_is_asked_for_its_first_year_and_expanded(adjustments):
    plan = {"jobs": [{"name": "j"}], "data": [{"name": "d", "size": "40 TB", "annual_growth": "100%"}]}
    plan["adjustments"], times = adjustments, 2 if adjustments else 1
    upfront, phased = (
        derived(evaluate(plan | {"site": {"planning_years": 3, "delivery": way}}))[0]["R12"]
        for way in ("upfront", "phased")
    )
    assert (upfront.threshold, upfront.rider, phased.threshold) == (400 * times, "", 100 * times)
    assert phased.rider.endswith(f"to {200 * times} TB for year 2 and {400 * times} TB for year 3.")


@pytest.mark.seeds(8)
def test_thresholds_are_safe_and_row_order_changes_none(seed):
    data = random_inventory(seed)
    shuffled = copy.deepcopy(data)
    for section in ("jobs", "recovery", "data"):
        random.Random(seed).shuffle(shuffled.get(section, []))
    found = requirements(evaluate(data))
    assert [(each.id, each.threshold) for each in found] == [
        (each.id, each.threshold) for each in requirements(evaluate(shuffled))
    ]
    assert len({each.id for each in found}) == len(found)
    for each in found:
        assert " shall " in each.shall or each.is_buyers
        if each.topic is not Topic.MIXED:
            margin = each.threshold / each.exact - 1
            assert -1e-11 <= (margin if each.direction is Direction.AT_LEAST else -margin) <= 0.01
