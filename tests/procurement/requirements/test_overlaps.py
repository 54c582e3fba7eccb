"""A requirement counts the clients of its own overlap, and reads are asked for and tested in their mix of sizes."""

import re

import pytest

from tests.support.examples import evaluate, example_evaluation
from workbook.calculation.evaluation import Evaluation
from workbook.model.versions import model_of
from workbook.procurement.anonymous import Anonymous
from workbook.procurement.kit.package import make_kit
from workbook.procurement.kit.request_mix import request_percentages
from workbook.procurement.requirements import requirements

MIB = 2**20


def by_id(evaluation):
    return {each.id: each for each in requirements(evaluation)}


def test_no_requirement_of_the_large_example_names_more_clients_than_it_has():
    clients = {id: each.load.clients.stated for id, each in by_id(example_evaluation("cluster-1024")).items()}
    assert max(clients.values()) == 128
    assert [clients[id] for id in ("R01", "R02", "R03", "R04", "R17-power_loss")] == [128, 128, 16, 128, 128]


def test_the_mixed_load_takes_the_largest_count_where_the_first_model_took_their_union():
    jobs = [{"name": "r", "nodes": 6, "read_rate": "5 GB/s"}, {"name": "w", "nodes": 8, "write_rate": "2 GB/s"}]
    today = evaluate({"jobs": jobs, "schedule": {"enforced_by": "Partitions", "overlaps": {"a": ["r"], "b": ["w"]}}})
    mixed = [by_id(each)["R04"] for each in (today, Evaluation(today.inventory, model_of(1)))]
    assert [each.load.clients.total for each in mixed] == [8, 14]
    assert [part.threshold for part in mixed[0].parts] == [5, 2]


def test_r01_states_its_mix_and_the_kit_reads_in_it():
    evaluation = example_evaluation("cluster-1024")
    small = 2 * 43_000 / 3600 / 39.1222222  # two instances of vision, of the whole burst
    assert by_id(evaluation)["R01"].shall.endswith("61.1% in requests of 115 kB and 38.9% in bulk requests.")
    files = make_kit(evaluation, 1).files
    for id in ("R01", "R04"):
        split = re.search(r"^bssplit=(.*)", files[f"tests/{id}.fio"].decode(), re.MULTILINE)[1]
        (size, often), (bulk, seldom) = (map(int, each.split("/")) for each in split.split(":"))
        assert (size, often + seldom) == (116 * 1024, 100) and bulk <= 4 * MIB
        assert size * often / (size * often + bulk * seldom) == pytest.approx(small, abs=0.001)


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
def test_whole_percentages_of_requests_keep_each_share_of_the_bytes(shares):
    requests = request_percentages(shares, 4 * MIB)
    moved = [size * percent for size, percent in requests]
    assert sum(percent for _, percent in requests) == 100
    assert sorted(each / sum(moved) for each in moved) == pytest.approx(sorted(shares.values()), abs=0.01)


def test_many_sample_sizes_are_grouped():
    jobs = [{"name": str(n), "read_rate": "1 GB/s", "sample_size": f"{n * 10} kB"} for n in range(1, 11)]
    assert by_id(evaluate({"jobs": jobs}))["R01"].requests == pytest.approx({4096: 0.1, 16_384: 0.5, 65_536: 0.4})


def test_an_anonymous_tender_keeps_the_counts():
    named = example_evaluation("cluster-1024")
    assert Anonymous(named).evaluation.site("read_required").value == pytest.approx(39.1222222)
