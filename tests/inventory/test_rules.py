import math
from datetime import date

import pytest

from workbook.inventory.read import read_inventory
from workbook.inventory.records import Inventory, Provenance, Stated
from workbook.inventory.rules import check_inventory
from workbook.inventory.starter import examples

SAVES = {"checkpoint_size": 1.0, "checkpoint_interval": 900.0, "checkpoint_pause": 60.0, "retained": 3.0}
READS = {"read_bytes": 1.0, "read_window": 60.0}


def row(fields):
    return {name: value if isinstance(value, Stated) else Stated(value) for name, value in fields.items()}


def broken(**sections):
    inventory = Inventory()
    for section, fields in ({"jobs": {"read_rate": 0.0}} | sections).items():
        if section in inventory.tables:
            inventory.tables[section].append(row({"name": "A", **fields}))
        else:
            inventory.singles[section].update(row(fields))
    return [f"{v.severity} {v.code} {v.address.name}" for v in check_inventory(inventory)]


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (SAVES | READS, []),
        ({"nodes": 0.0}, ["error out-of-range nodes"]),
        ({"nodes": 1.5}, ["error not-whole nodes"]),
        ({"nodes": "8"}, ["error wrong-type nodes"]),
        ({"read_rate": math.nan}, ["error out-of-range read_rate"]),
        ({"read_rate": 1e300}, ["error out-of-range read_rate"]),
        ({"class": "mining"}, ["error bad-choice class"]),
        ({"notes": "x" * 32_767}, []),
        ({"notes": "😀" * 16_384}, ["error too-long notes"]),
        ({"parameters": 1e9}, [f"error required {n}" for n in ("checkpoint_interval", "retained", "checkpoint_pause")]),
        ({"parameters": 1e9, "checkpoint_interval": 9.0, "retained": 0.0, "checkpoint_mode": "async"}, []),
        (SAVES | {"parameters": 1e9, "trainable_parameters": 1e9}, []),
        (SAVES | {"parameters": 1e9, "trainable_parameters": 2e9}, ["error conflict trainable_parameters"]),
        (SAVES | {"parameters": 70.0}, ["warning suspect parameters"]),
        (SAVES | {"checkpoint_offset": 900.0}, ["error conflict checkpoint_offset"]),
        (SAVES | {"snapshot_pause": 900.0}, ["error conflict snapshot_pause"]),
        (SAVES | {"checkpoint_interval": 0.0}, ["error out-of-range checkpoint_interval"]),
        (SAVES | {"retained": 1.0}, []),
        (SAVES | {"retained": 1.0, "retained_includes_inflight": "yes"}, ["warning suspect retained"]),
        ({name: SAVES[name] for name in list(SAVES)[1:]}, ["warning missing-input checkpoint_size"]),
        ({"retained": 3.0, "best": 1.0}, ["warning unused retained"]),
        (READS | {"read_rate": 1.0}, ["error conflict read_bytes"]),
        ({"read_rate": 1.0, "cold_hit_rate": 0.5}, ["error conflict cold_hit_rate"]),
        ({"read_bytes": 1.0}, ["warning missing-input read_window"]),
        ({"hit_rate": 0.5}, ["warning missing-input read_bytes"]),
        ({"cold_read_rate": 1.0}, ["warning missing-input read_rate"]),
        (READS | {"hit_rate": 0.2, "cold_hit_rate": 0.5}, ["warning suspect cold_hit_rate"]),
        ({"read_rate": 2.0, "cold_read_rate": 1.0}, ["warning suspect cold_read_rate"]),
        ({"read_rate": 2.0, "expansion": 2.0}, ["warning unused expansion"]),
        (dict.fromkeys(["nodes", "gpus"], Stated(1.0, Provenance("measured"))), ["warning unproven nodes"]),
    ],
)
def test_rules_on_a_job(job, expected):
    assert broken(jobs={"write_rate": 1.0} | job) == expected


@pytest.mark.parametrize(
    ("section", "fields", "expected"),
    [
        ("site", {"node_memory": 1.0, "node_memory_in_use": 2.0}, ["error conflict node_memory_in_use"]),
        ("shared", {"protection": "0+2"}, ["error bad-choice protection"]),
        ("schedule", {"enforced_by": "None"}, ["error conflict enforced_by"]),
        ("data", {}, ["warning missing-input size"]),
        ("overlaps", {}, ["error required jobs"]),
        ("overlaps", {"jobs": ()}, ["warning no-jobs jobs"]),
        ("recovery", {}, []),
        ("recovery", {"jobs": ("A", "A", "B")}, ["error duplicate jobs", "error unknown-job jobs"]),
    ],
)
def test_rules_on_other_sections(section, fields, expected):
    assert broken(**{section: fields}) == expected


@pytest.mark.parametrize("name", examples())
def test_no_example_gives_a_warning_or_a_note(name):
    inventory = read_inventory(examples()[name])
    assert inventory.warnings + inventory.notes == ()


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ({"jobs": {}}, ["warning missing-input name"]),
        ({"jobs": {"nodes": 512.0}}, ["warning missing-input name"]),
        ({"jobs": {"nodes": 512.0, "read_rate": 0.0}}, []),
        ({"jobs": SAVES | {"shared_until": 360.0}}, ["warning suspect shared_until"]),
        ({"jobs": SAVES | {"run_length": 180.0}}, ["warning suspect run_length"]),
        ({"data": {"size": 1.0, "annual_growth": 0.5}}, ["warning unused annual_growth"]),
        ({"data": {"size": 1.0, "annual_growth": 0.5}, "site": {"planning_years": 0.0}}, []),
        ({"site": {"planning_years": 2029.0}}, ["error out-of-range planning_years"]),
        ({"schedule": {"enforced_by": "Not enforced yet."}}, ["error conflict enforced_by"]),
        ({"schedule": {"enforced_by": "Slurm partitions, planned for May"}}, ["warning conflict enforced_by"]),
        ({"schedule": {"enforced_by": "No two partitions run at once in Slurm"}}, []),
        ({"boundaries": {"cache_tier": "None", "commit_boundary": "TBD"}}, ["warning suspect commit_boundary"]),
    ],
)
def test_slips_that_would_undersize_the_storage_are_told(sections, expected):
    assert broken(**sections) == expected


def test_a_placeholder_does_not_make_a_value_measured():
    whole = Provenance("measured", "Data platform", date(2026, 10, 29), "7 days", "client")
    assert whole.counts_as == "measured"
    assert [whole._replace(window=text).counts_as for text in ("TBD", "?", "to be confirmed", "None")] == [
        "assumed"
    ] * 4
