"""A requirement counts the clients of its own overlap, and reads are asked for and tested in their mix of sizes."""

import re

import pytest

from tests.support.examples import ROOT, evaluate, example_evaluation
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import read_inventory
from workbook.procurement.kit.package import make_kit
from workbook.procurement.kit.request_mix import request_percentages
from workbook.procurement.requirements import requirements

MIB = 2**20


def by_id(evaluation):
    return {each.id: each for each in requirements(evaluation)}


def test_no_requirement_of_the_large_example_names_more_clients_than_it_has():
    clients = {id: each.load.clients.stated for id, each in by_id(example_evaluation("cluster-1024")).items()}
    assert max(clients.values()) == 128
    assert [clients[id] for id in ("R01", "R02", "R03", "R17-power_loss")] == [128, 128, 16, 128]


def case(name):
    return by_id(Evaluation(read_inventory(ROOT / f"tests/cases/plans/{name}.yaml")))


def mixed_loads(found):
    return {id: [part.threshold for part in each.parts] for id, each in found.items() if each.parts}


def test_peaks_that_never_meet_are_not_asked_at_once():
    assert mixed_loads(case("day-and-night")) == {}


def test_each_overlap_that_no_other_exceeds_has_its_mixed_load():
    rates = {"a": (10, 2), "b": (4, 8), "c": (4, 2), "d": (10, 2)}
    jobs = [
        {"name": name, "nodes": reads, "read_rate": f"{reads} GB/s", "write_rate": f"{writes} GB/s"}
        for name, (reads, writes) in rates.items()
    ]
    schedule = {"enforced_by": "Partitions", "overlaps": {name: [name] for name in rates}}
    found = by_id(evaluate({"jobs": jobs, "schedule": schedule, "site": {"service_margin": "50%"}}))
    assert mixed_loads(found) == {"R04-a": [15, 3], "R04-b": [6, 12]}
    assert [found[id].load.clients.total for id in ("R04-a", "R04-b")] == [10, 4]


def test_the_load_is_that_of_the_worst_mix_on_the_planned_cluster():
    reader = {"name": "r", "instances": 4, "gpus": 8, "nodes": 1, "read_rate": "4 GB/s", "write_rate": "1 GB/s"}
    writer = {"name": "w", "instances": 1, "gpus": 16, "nodes": 2, "read_rate": "1 GB/s", "write_rate": "10 GB/s"}
    site = {"cluster_gpus": 32, "cluster_nodes": 4}
    today, planned = (
        by_id(evaluate({"jobs": [reader, writer], "site": site | more})) for more in ({}, {"planned_gpus": 64})
    )
    # Four readers fill the cluster, and so do the writer and two readers.
    assert mixed_loads(today) == {"R04-most_reads": [16, 4], "R04-most_writes": [9, 12]}
    assert (today["R01"].load.jobs, today["R01"].load.clients.total, today["R02"].load.clients.total) == (("r",), 4, 4)
    assert (planned["R01"].threshold, planned["R01"].load.clients.total) == (32, 8)


def test_jobs_that_share_nodes_count_those_nodes():
    assert case("shared-nodes")["R01"].load.clients.total == 4


def test_gpu_jobs_never_count_more_clients_than_the_cluster_has_nodes():
    jobs = [{"name": "g", "instances": 3, "nodes": 2, "gpus": 16, "read_rate": "1 GB/s"}]
    jobs.append({"name": "cpu", "nodes": 1, "read_rate": "1 GB/s"})
    assert by_id(evaluate({"jobs": jobs, "site": {"cluster_nodes": 4}}))["R01"].load.clients.total == 4 + 1


def test_a_job_with_one_writer_writes_from_one_node():
    found = case("one-writer")
    assert (found["R08"].threshold, found["R02"].load.clients.total, found["R19-ddp"].load.clients.total) == (8, 1, 1)


def test_r01_states_its_mix_and_the_kit_reads_in_it():
    evaluation = example_evaluation("cluster-1024")
    small = 2 * 43_000 / 3600 / 39.1222222  # two instances of vision, of the whole burst
    assert by_id(evaluation)["R01"].shall.endswith("61.1% in requests of 115 kB and 38.9% in bulk requests.")
    files = make_kit(evaluation, 1).files
    split = re.search(r"^bssplit=(.*)", files["tests/R01.fio"].decode(), re.MULTILINE)[1]
    (size, often), (bulk, seldom) = (map(int, each.split("/")) for each in split.split(":"))
    assert (size, often + seldom) == (116 * 1024, 100) and bulk <= 4 * MIB
    assert size * often / (size * often + bulk * seldom) == pytest.approx(small, abs=0.005)


@pytest.mark.parametrize(
    "shares",
    [
        {0: 1},
        {400_000: 1},
        {4096: 0.5, 0: 0.5},
        {4096: 0.02, 131_072: 0.4, 3 * MIB: 0.2, 0: 0.38},
        {MIB: 0.01, 0: 0.99},
    ],
)
def test_whole_percentages_of_requests_keep_the_bytes_and_the_operations(shares):
    requests = request_percentages(shares, 4 * MIB)
    moved = [size * percent for size, percent in requests]
    assert sum(percent for _, percent in requests) == 100
    assert sorted(each / sum(moved) for each in moved) == pytest.approx(sorted(shares.values()), abs=0.01)
    assert 100 / sum(moved) == pytest.approx(sum(share / (size or 4 * MIB) for size, share in shares.items()), rel=0.05)


def test_many_sample_sizes_are_grouped_with_their_bytes_and_operations():
    sizes = [n * n * 10_000 for n in range(1, 11)]
    jobs = [{"name": str(size), "read_rate": "1 GB/s", "sample_size": f"{size // 1000} kB"} for size in sizes]
    shares = by_id(evaluate({"jobs": jobs}))["R01"].requests
    assert len(shares) == 6 and shares.keys() < set(sizes) and sum(shares.values()) == pytest.approx(1)
    assert sum(share * 10e9 / size for size, share in shares.items()) == pytest.approx(
        sum(1e9 / size for size in sizes)
    )
