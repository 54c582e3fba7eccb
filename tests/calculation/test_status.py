"""A figure's status follows the inputs that it really rests on."""

from math import isnan

import pytest

from tests.support.examples import EXAMPLES, evaluate, example_evaluation, random_evaluation
from tests.support.figures import figure_readings, same
from tests.support.oracle import Oracle, stated_values
from workbook.formats.kinds import Kind

FULL = {"owner": "Storage", "collected": "2026-11-01", "window": "a week", "boundary": "the mount"}


def with_status(value, status):
    return {"value": value, "status": status}


def statuses(evaluation, *names):
    return [evaluation.status(evaluation.site(name)) for name in names]


def rests_on(evaluation, name):
    return {
        str(evaluation.dependencies.address(value_key))
        for value_key in evaluation.dependencies.inputs(evaluation.site(name).key)
    }


@pytest.fixture(scope="module")
def plan():
    trainer = {"name": "a", "read_bytes": "1 TB", "read_window": "100 s", "hit_rate": with_status("50%", "assumed")}
    trainer |= {"checkpoint_size": "1 TB", "parameters": with_status("70B", "assumed"), "retained": 2}
    trainer |= {
        "checkpoint_interval": with_status("1000 s", "policy"),
        "checkpoint_pause": with_status("50 s", "quoted"),
    }
    elsewhere = {"name": "b", "read_from": "remote", "read_rate": with_status("9 GB/s", "assumed")}
    data = [
        {"name": "hot", "size": "10 TB"},
        {"name": "cold", "size": "9 TB", "tier": "archive", "provenance": {"status": "policy"}},
        {"name": "guess", "size": with_status("5 TB", "assumed"), "tier": with_status("nearline", "policy")},
    ]
    return evaluate({"provenance": {"status": "measured", **FULL}, "jobs": [trainer, elsewhere], "data": data})


def test_the_weakest_input_wins_and_policy_weakens_nothing(plan):
    assert statuses(plan, "read_warm", "write_burst", "write_average") == ["assumed", "quoted", "measured"]


def test_inputs_of_branches_not_taken_do_not_count(plan):
    """Neither the warm hit rate, the remote job's rate, the parameter count nor another tier's data."""
    assert statuses(plan, "read_cold", "shared_live") == ["measured", "measured"]
    assert rests_on(plan, "read_cold") == {"jobs.a.read_bytes", "jobs.a.read_window", "jobs.b.read_from"}


def test_a_default_that_is_a_judgement_is_an_assumption_and_is_listed(plan):
    assert statuses(plan, "shared_usable", "write_drain", "network_write_average_nominal") == ["assumed"] * 3
    assert plan.status(plan.site("network_write_average_payload")) == "measured"
    [(address, reading)] = plan.assumptions([plan.site("shared_usable")])
    assert (str(address), reading.value, reading.is_default) == ("tiers.shared.free_fraction", 0.2, True)


def test_policy_alone_is_policy_and_nothing_at_all_has_no_status(plan):
    assert plan.status(plan.row("data", "cold", "planned_size")) == "policy"
    assert statuses(plan, "replication_cost", "shared_raw") == [None, None]
    assert (plan.site("replication_cost").value, plan.site("shared_raw").value) == (0, None)


def test_a_measurement_without_its_window_counts_as_assumed():
    job = {"name": "a", "read_rate": "1 GB/s", "provenance": {"status": "measured", **FULL, "window": None}}
    evaluation = evaluate({"jobs": [job]})
    assert statuses(evaluation, "read_warm") == ["assumed"] and evaluation.inventory.warnings


def test_the_highest_overlap_rests_on_the_others_too_since_any_could_overtake_it():
    jobs = [{"name": "big", "read_rate": "9 GB/s"}, {"name": "small", "read_rate": with_status("1 GB/s", "assumed")}]
    schedule = {"enforced_by": "Partitions", "overlaps": {"day": ["big"], "night": ["small"]}}
    evaluation = evaluate({"provenance": {"status": "measured", **FULL}, "jobs": jobs, "schedule": schedule})
    assert evaluation.status(evaluation.row("overlaps", "day", "read_warm")) == "measured"
    assert (statuses(evaluation, "read_warm"), evaluation.site("read_warm").driver) == (["assumed"], "day")


def other_values(field, value):
    if field.kind is Kind.PROTECTION:
        return ["7+1"]
    if field.kind.numeric:
        return [value * 0.99 if value else 0.01]
    return [choice for choice in field.choices if choice != value]


def is_in_the_oracle(figure):
    return not (figure.startswith("timeline_") or figure.endswith("_calculated"))


def assert_no_input_is_overlooked(evaluation):
    """Whatever moves a figure, when it is changed in the oracle, must be among that figure's inputs."""
    given = stated_values(evaluation.inventory)
    readings = {key: each for key, each in figure_readings(evaluation).items() if is_in_the_oracle(key[2])}
    overlooked, moved = [], 0
    for address, stated in evaluation.inventory.values():
        if address.name == "scope" and evaluation.row("recovery", address.row, "restore_rate_required").value is None:
            continue  # the demand is then the stated rate, and rests on that alone
        value_key, section = evaluation.key_at(address), given[address.section]
        row = section[value_key.row - 1] if value_key.row else section
        for value in other_values(address.field, stated.value):
            row[address.name] = value
            oracle = Oracle(given)
            for (table, name, figure), reading in readings.items():
                after = getattr(getattr(oracle, table)[name] if name else oracle.site, figure)
                if reading.value is not None and not isnan(after) and not same(after, reading.value):
                    moved += 1
                    if value_key not in evaluation.dependencies.inputs(reading.key):
                        overlooked.append((str(address), table, name, figure))
        row[address.name] = stated.value
    assert moved and overlooked == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_input_is_overlooked_in_the_examples(name):
    assert_no_input_is_overlooked(example_evaluation(name))


@pytest.mark.seeds(4)
def test_no_input_is_overlooked_in_random_inventories(seed):
    assert_no_input_is_overlooked(random_evaluation(seed))


def test_the_timeline_rests_on_all_that_shapes_the_queue():
    expected = {f"jobs.continue-70b.{name}" for name in ("checkpoint_offset", "checkpoint_interval", "parameters")}
    expected |= {"site.write_service", "jobs.ingest.write_rate", "schedule.enforced_by"}
    evaluation = example_evaluation("cluster-512")
    assert expected <= rests_on(evaluation, "timeline_peak")
    assert expected | {"jobs.continue-70b.drain_window"} <= rests_on(evaluation, "timeline_overdue")
    assert rests_on(evaluation, "timeline_overdue") <= rests_on(evaluation, "timeline_late")


def test_a_default_drain_window_rests_on_the_mode_that_leaves_the_snapshot_pause_blank():
    job = {
        "name": "A",
        "nodes": 2,
        "checkpoint_size": "1 TB",
        "checkpoint_interval": "300 s",
        "retained": 1,
        "checkpoint_mode": "async",
    }
    assert_no_input_is_overlooked(evaluate({"jobs": [job], "site": {"node_nvme_write_rate": "10 GB/s"}}))
