"""Counts in an overlap, in each form of an inventory, and the rules on the fields that size saves and reads."""

import pytest

from tests.support.examples import evaluate
from workbook.errors import WorkbookError
from workbook.inventory.changes import input_changes
from workbook.inventory.merge import Merge
from workbook.inventory.read import inventory_from_data, read_inventory
from workbook.inventory.records import marks_in
from workbook.inventory.write import inventory_bytes

SAVES = {"checkpoint_size": "1 TB", "checkpoint_interval": "5 min", "checkpoint_pause": "9 s", "retained": 1}


def plan(overlap, names=("a", "b"), **sections):
    jobs = [{"name": name, "instances": 4, "read_rate": "1 GB/s"} for name in names]
    return {"jobs": jobs, "schedule": {"enforced_by": "Partitions", "overlaps": {"mix": overlap}}, **sections}


def marks(inventory):
    return marks_in(inventory.tables["overlaps"][0]["jobs"].value)


@pytest.mark.parametrize(
    "typed",
    [
        {"A": 2, "b": "yes"},
        {"jobs": {"a": 2.0, "b": "all"}, "notes": "A note"},
        {"value": {"a": 2, "b": True}, "status": "policy"},
        [{"a": 2}, "b"],
        "a: 2, b",
        "{a:2; b: yes}",
        '{"a": 2, "b": "yes"}',
    ],
)
def test_each_spelling_gives_the_same_marks(typed):
    assert marks(inventory_from_data(plan(typed))) == {"a": 2, "b": "yes"}


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".xlsx"])
@pytest.mark.parametrize("names", [("a", "b"), ("value", "notes"), ("x: 1", "y, z"), ("jobs", "007")])
def test_counts_are_written_as_they_are_read(tmp_path, names, suffix):
    inventory = inventory_from_data(plan([{names[0]: 0}, {names[1]: 3}], names))
    (path := tmp_path / f"plan{suffix}").write_bytes(inventory_bytes(inventory, suffix))
    assert marks(read_inventory(path)) == {names[0]: 0, names[1]: 3}


def test_a_changed_count_is_a_change_of_input():
    one, other, listed = (inventory_from_data(plan(each)) for each in ({"a": 2}, {"a": 3}, ["a"]))
    assert one != other and one != listed and one == inventory_from_data(plan("a: 2"))
    assert len({each.fingerprint for each in (one, other, listed)}) == 3
    assert [str(change.address) for change in input_changes(one, other)] == ["overlaps.mix.jobs"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (plan({"a": 5}), "count of 5 is above its instances, which are 4"),
        *((plan({"a": count}), "is no count of the instances of") for count in (-1, 1.5, "many", None)),
        (plan({"c": 1}), "there is no job called"),
        (plan("a: 1, a: 2"), "listed twice"),
        (plan(["a"], recovery=[{"name": "r", "jobs": {"a": 1}}]), "a scenario restores every instance"),
        ({"jobs": [{"name": "a", **SAVES, "durable_interval": "1 h"}]}, "only tiered saves"),
        *(
            (
                {"jobs": [{"name": "a", **SAVES, "checkpoint_mode": "tiered", "durable_interval": time}]},
                "whole multiple",
            )
            for time in ("12 min", "1 min")
        ),
        ({"jobs": [{"name": "a", **SAVES, "save_timing": "independent", "instances": 10**9}]}, "at most 100,000"),
        ({"jobs": [{"name": "a", "samples_per_second": 5, "read_bytes": "1 TB"}]}, "both state the job's reads"),
        ({"jobs": [{"name": "a", "samples_per_second": 5, "read_rate": "1 GB/s"}]}, "stands beside read_rate"),
    ],
)
def test_what_is_refused(data, words):
    with pytest.raises(WorkbookError, match=words):
        inventory_from_data(data)


def test_a_merge_joins_counts_job_by_job_and_two_counts_of_one_job_conflict():
    def merged(*overlaps):
        base, *copies = (inventory_from_data(plan(each)) for each in ("a: 2, b: 2", *overlaps))
        return Merge(base, {str(number): copy for number, copy in enumerate(copies)})

    agreed = merged("a: 0, b: 2", "a: 2, b", "a: 2, b: 2")
    assert (agreed.conflicts, marks(agreed.inventory({}))) == ([], {"a": 0, "b": "yes"})
    assert list(map(str, merged("a: 1, b: 2", "a: 3, b: 2").conflicts)) == ["overlaps.mix.jobs"]


def test_a_job_that_is_left_out_may_keep_its_counts():
    data = plan({"a": 4, "b": 1})
    data["jobs"][0]["instances"] = 0
    assert evaluate(data).site("read_cold").value == 1


def test_samples_without_a_size_are_not_computed():
    evaluation = evaluate({"jobs": [{"name": "a", "samples_per_second": 5}]})
    assert evaluation.site("read_cold").reason == "needs sample_size (a)"
    assert "Add sample_size" in str(evaluation.inventory.warnings[0])
