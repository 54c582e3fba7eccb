"""A shared cluster: its limit and growth, nodes that jobs share, finished runs, and numbers that are unknown."""

import random

import pytest

from tests.support.examples import ROOT, evaluate
from tests.support.figures import figure_values, same
from tests.support.generate import any_inventory
from workbook.calculation.evaluation import Evaluation
from workbook.calculation.tradeoff import Tradeoff
from workbook.errors import WorkbookError
from workbook.inventory.read import inventory_from_data, read_inventory
from workbook.inventory.records import UNKNOWN_NUMBER, Stated
from workbook.inventory.settings import apply_settings, with_values

SAVES = {"checkpoint_interval": "1000 s", "checkpoint_pause": "100 s", "retained": 1}


def case(name, *settings):
    return Evaluation(apply_settings(read_inventory(ROOT / f"tests/cases/plans/{name}.yaml"), settings))


def changed(plan, *settings):
    return Evaluation(apply_settings(inventory_from_data(plan), settings))


def test_each_rate_has_its_own_worst_mix():
    evaluation = case("worst-mix")
    assert evaluation.site("read_required").number == pytest.approx(3 * 32 + 40 * 0.8 + 2)
    assert evaluation.site("write_required").number == pytest.approx(51.2 + 3)
    assert evaluation.running("All jobs", "read_cold") == {"vision": 3, "fine-tune": 40, "ingest": 1}
    assert evaluation.check("cluster_fits").result == "pass"


def test_the_last_job_of_a_mix_counts_in_part():
    assert case("worst-mix", "site.cluster_gpus=100").site("read_required").number == pytest.approx(100 * 0.5 + 2)


def test_a_larger_cluster_runs_more_of_each_job_with_gpus():
    """At 1.5 times: 2 pretrain, 5 vision and 96 fine-tunes want 768 GPUs. Vision takes 320, and fine-tunes 448."""
    evaluation = case("worst-mix", "site.planned_gpus=768")
    assert evaluation.site("read_required").number == pytest.approx(5 * 32 + 56 * 0.8 + 2)
    assert evaluation.site("planned_nodes").number == 96


def test_growth_needs_the_cluster_of_today():
    with pytest.raises(WorkbookError, match="cluster_gpus"):
        case("shared-nodes", "site.planned_gpus=64")


def test_a_full_restore_is_that_of_the_jobs_that_fit():
    jobs = [{"name": "A", "instances": 10, "gpus": 8, "gpu_checkpoint_size": "10 GB", **SAVES}]
    evaluation = evaluate({"jobs": jobs, "recovery": [{"name": "All"}], "site": {"cluster_gpus": 32}})
    assert evaluation.row("recovery", "All", "restore_size").number == pytest.approx(0.32)
    assert evaluation.site("backlog_peak").number == pytest.approx(0.32)
    assert evaluation.site("shared_checkpoints").number == pytest.approx(0.8)  # a waiting job keeps its checkpoints


def test_jobs_smaller_than_a_node_share_one():
    evaluation = case("shared-nodes")
    assert evaluation.row("jobs", "notebooks", "node_read").number == pytest.approx(8 * 0.1)
    assert evaluation.check("cluster_fits").result == "pass"


def test_a_job_writes_from_no_more_nodes_than_it_has_writers():
    evaluation = case("one-writer")
    assert evaluation.row("jobs", "ddp", "node_write").number == 8
    assert {evaluation.check(name).result for name in ("client_link_fits", "client_rate_fits")} == {"fail"}


def test_independent_saves_are_priced_at_their_mean_pause():
    """The pause and the cost are those of a fair-share simulation."""
    tradeoff = Tradeoff(case("independent-stalls"), [15, 20, 30, 40, 60, 80, 100])
    assert tradeoff.points[0].longest_pause == pytest.approx(8.9, rel=0.01)
    assert tradeoff.points[0].stall_cost == pytest.approx(179_000, rel=0.01)
    assert tradeoff.cheapest.write_service == 30


def test_finished_runs_leave_their_last_save():
    job = {"name": "A", "checkpoint_size": "100 GB", **SAVES, "runs_per_year": 5000, "final_kept_for": "73 d"}
    assert evaluate({"jobs": [job]}).site("shared_checkpoints").number == pytest.approx(0.1 + 5000 / 5 * 0.1)
    doubled = {"jobs": [job | {"gpus": 8}], "site": {"cluster_gpus": 8, "planned_gpus": 16}}
    assert evaluate(doubled).site("shared_checkpoints").number == pytest.approx(2 * (0.1 + 5000 / 5 * 0.1))


@pytest.mark.parametrize(
    ("share", "multiple", "expected"), [(0.3, 2, 30), (0.1, 4, 40), (0.01, 0.1, 10), (0.1, 50, 100)]
)
def test_a_replay_gives_the_larger_product_between_one_save_and_all(share, multiple, expected):
    """Ten saves of 10 GB/s, and 10 GB/s in the long run."""
    jobs = [{"name": "A", "instances": 10, "checkpoint_size": "1 TB", "write_rate": "0.1 GB/s", **SAVES}]
    site = {"replay_burst_share": share, "replay_average_multiple": multiple}
    assert evaluate({"jobs": jobs, "site": site}).site("write_required").number == pytest.approx(expected + 1)


def test_instances_that_no_overlap_runs_fail_a_check():
    schedule = {"enforced_by": "Partitions", "overlaps": [{"name": "day", "jobs": {"A": 2}}]}
    plan = {"jobs": [{"name": "A", "instances": 2, "read_rate": "1 GB/s"}], "schedule": schedule}
    assert evaluate(plan).check("instances_scheduled").result == "pass"
    assert changed(plan, "jobs.A.instances=5").check("instances_scheduled").message.startswith("instances that no")


def test_one_setting_fills_the_gaps_of_every_job_with_gpus():
    jobs = [{"name": "A", "gpus": 8, "read_rate": "unknown"}, {"name": "B", "gpus": 2}, {"name": "C"}]
    assert evaluate({"jobs": jobs}).site("read_required").value is None
    assert changed({"jobs": jobs}, "jobs.*.gpu_read_rate=0.16 GB/s").site("read_required").number == pytest.approx(1.6)


def test_a_requirement_of_0_counts_only_if_somebody_stated_it():
    names, plan = ("read_required", "write_required", "shared_usable"), {"jobs": [{"name": "A", "nodes": 1}]}
    assert [evaluate(plan).site(name).value for name in names] == [None, None, None]
    plan["data"] = [{"name": "None yet", "size": "0 TB"}]
    stated = changed(plan, "jobs.A.read_rate=0 GB/s", "jobs.A.write_rate=0 GB/s")
    assert [stated.site(name).value for name in names] == [0, 0, 0]


@pytest.mark.seeds(6)
def test_a_figure_that_an_unknown_number_could_move_is_not_computed(seed):
    inventory = inventory_from_data(any_inventory(seed))
    known = figure_values(Evaluation(inventory))
    numbers = [address for address, stated in inventory.values() if isinstance(stated.value, float)]
    # Where one of these is unknown, the next way to state the same thing is taken.
    numbers = [each for each in numbers if each.name not in ("read_rate", "checkpoint_size", "gpu_checkpoint_size")]
    for address in random.Random(seed).sample(numbers, 8):
        found = figure_values(Evaluation(with_values(inventory, {address: Stated(UNKNOWN_NUMBER)})))
        moved = {key: (known[key], value) for key, value in found.items() if not same(known[key], value)}
        assert {key: pair for key, pair in moved.items() if pair[1] is not None} == {}, address
