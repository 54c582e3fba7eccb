"""Options, paths with *, ranges and growth as an amount, as people write them."""

import pytest

from tests.support.examples import example_path
from workbook.errors import WorkbookError
from workbook.inventory.options import apply_option, apply_what_ifs
from workbook.inventory.read import inventory_from_yaml, read_inventory
from workbook.inventory.records import Address, Range
from workbook.inventory.settings import apply_settings
from workbook.inventory.write import inventory_bytes

JOBS = """\
jobs:
  - {name: A, checkpoint_size: 1 TB, checkpoint_interval: 1 h, checkpoint_pause: 60 s, retained: 2, instances: 4}
  - {name: B, read_bytes: 9 TB, read_window: 1 h}
  - {name: C, read_rate: 2 GB/s}
"""
RICH = f"""{JOBS}\
  - {{name: D, read_rate: {{value: 1.125 GB/s, high: 2.125 GB/s, owner: Ops}}, nodes: {{value: 4, low: 2, high: 1200}}}}
schedule: {{enforced_by: Slurm, overlaps: {{Day: [A, B]}}}}
data:
  - {{name: Logs, size: 5 TB, annual_growth: {{value: 10 TB/month, low: 0.1 PB/year}}}}
site: {{planning_years: 3, network_margin: {{value: 20%, low: 0.5%, high: 30%}}, budget: {{value: 3M, high: 4M}}}}
tiers: {{nearline: {{purchase_price: {{value: 0.1 /GB, low: 80 /TB}}}}}}
options:
  Total: {{overlaps.Day.jobs: {{A: 2, C: yes}}, jobs.*.hit_rate: 50%, site.budget: }}
  "007": {{overlaps.Day: [C]}}
  As it is:
"""


def read(text):
    return inventory_from_yaml(text, "plan.yaml")


def stated(inventory, name):
    return {at.row or at.section: each.value for at, each in inventory.values() if at.name == name}


def test_ends_are_read_in_their_own_units_and_a_missing_one_is_the_value():
    assert read(RICH).ranges == {
        Address("jobs", "D", "read_rate"): Range(1.125, 2.125),
        Address("jobs", "D", "nodes"): Range(2, 1200),
        Address("data", "Logs", "annual_growth_amount"): Range(100, 120),
        Address("site", "", "network_margin"): Range(0.005, 0.3),
        Address("site", "", "budget"): Range(3e6, 4e6),
        Address("nearline", "", "purchase_price"): Range(80, 100),
    }


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".xlsx"])
def test_they_survive_each_format(suffix, tmp_path):
    plan, path = read(RICH), tmp_path / f"plan{suffix}"
    path.write_bytes(inventory_bytes(plan, suffix))
    again = read_inventory(path)
    assert (again.ranges, list(again.options.items())) == (plan.ranges, list(plan.options.items()))
    assert again == plan and len(plan.options) == 3


def test_a_table_has_ranges_in_columns_but_cannot_hold_options(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_text("name,read_rate (MB/s),read_rate.low,read_rate.high (GB/s)\nA,500,400,2\nB,100,,\n")
    plan = read_inventory(path)
    assert plan.ranges == {Address("jobs", "A", "read_rate"): Range(0.4, 2)}
    path.write_bytes(inventory_bytes(plan, ".csv"))
    assert read_inventory(path) == plan
    with pytest.raises(WorkbookError, match="would lose: options"):
        inventory_bytes(read(JOBS + "options: {X: {jobs.A.retained: 3}}"), ".csv")
    path.write_text("name,read_rate,read_rate.low\nA,,1 GB/s\n")
    with pytest.raises(WorkbookError, match=r"read_rate: there is no value here\. Give the value beside"):
        read_inventory(path)


def test_a_columns_heading_may_give_growth_the_unit_of_an_amount(tmp_path):
    (tmp_path / "data.csv").write_text(
        "name,size,annual_growth (TB/year),annual_growth.high\nA,1 PB,200,300\nB,1 PB,5%,\n"
    )
    (tmp_path / "plan.yaml").write_text(JOBS + "data: data.csv")
    plan = read_inventory(tmp_path / "plan.yaml")
    assert (stated(plan, "annual_growth_amount"), stated(plan, "annual_growth")) == ({"A": 200}, {"B": 0.05})
    assert list(plan.ranges.values()) == [Range(200, 300)]


def test_they_are_no_part_of_the_fingerprint():
    more = JOBS.replace("2 GB/s", "{value: 2 GB/s, high: 3 GB/s}") + "options: {X: {jobs.A.retained: 3}}"
    assert read(more).fingerprint == read(JOBS).fingerprint


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("site: {uplinks: {value: 4, low: 5}}", "line 5: site.uplinks.low: 5 is above the value"),
        ("site: {uplinks: {value: 4, high: 4.5}}", "site.uplinks.high: 4.5 is not a whole number"),
        ("site: {network_efficiency: {value: 70%, high: 110%}}", "110% has no meaning here"),
        ("site: {client_rate: {value: 4 GB/s, high: 5}}", "client_rate.high: a data rate needs a unit"),
        ("site: {shared_fabric: {value: no, high: yes}}", "only a number can have a low and a high"),
        ("options: [a, b]", "line 5: options: names with their values belong here"),
        ("options: {base: {}}", 'cannot be called "base"'),
        ("options: {X: {}, x: {}}", 'cannot be called "x"'),
        (
            "options:\n  X:\n    jobs.A.retained: 1\n    jobs.Z.nodes: 2",
            "line 8: options.X.jobs.Z.nodes: there is no row",
        ),
        ("options: {X: {jobs.A.checkpoint_pause: 2 h}}", "options.X.jobs.A.checkpoint_pause: 7200 s is not below"),
        ("options: {X: {jobs.A.nodes: [1, 2]}}", "one value belongs here"),
        ("options: {X: {data.*.size: 1 TB}}", "size applies to no row of data"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, said):
    with pytest.raises(WorkbookError, match=said):
        read(JOBS + text)


@pytest.mark.parametrize(
    ("setting", "rows"),
    [
        ("jobs.*.checkpoint_mode=async", "A"),
        ("jobs.*.hit_rate=50%", "B"),
        ("jobs.*.cold_read_rate=9 GB/s", "C"),
        ("jobs.*.nodes=2", "A B C"),
        ("tiers.*.support=5%", "shared nearline archive"),
    ],
)
def test_a_star_reaches_the_rows_that_the_field_applies_to(setting, rows):
    changed = apply_settings(read(JOBS), [setting])
    assert list(stated(changed, setting.partition("=")[0].rpartition(".")[2])) == rows.split()
    assert changed.warnings == ()


def test_each_option_equals_the_same_settings():
    plan = read_inventory(example_path("five-years"))
    typed = ["checkpoint_mode=async", "snapshot_pause=10 s", "drain_window=10 min"]
    assert apply_option(plan, "async saves") == apply_settings(plan, [f"jobs.pretrain.{each}" for each in typed])
    assert apply_option(plan, "Five-minute pause") == apply_settings(plan, ["jobs.pretrain.checkpoint_pause=300s"])
    assert apply_option(plan, "Base") == plan != apply_option(plan, "Async saves")
    with pytest.raises(WorkbookError, match="Did you mean Async saves"):
        apply_option(plan, "Async save")


def test_growth_as_a_share_and_as_an_amount_replace_each_other():
    share = apply_settings(read(RICH), ["data.Logs.annual_growth=10%"])
    amount = apply_settings(share, ["data.*.annual_growth=2 PB per year"])
    assert [stated(each, "annual_growth") for each in (share, amount)] == [{"Logs": 0.1}, {}]
    assert [stated(each, "annual_growth_amount") for each in (share, amount)] == [{}, {"Logs": 2000}]


def test_what_a_setting_leaves_no_room_for_is_dropped_and_said():
    nodes = Address("jobs", "D", "nodes")
    assert nodes in apply_what_ifs(read(RICH), ["jobs.D.nodes=9"]).ranges
    changed = apply_what_ifs(read(RICH), ["jobs.D.nodes=1", "jobs.A.instances=1"])
    assert nodes not in changed.ranges and [note.field for note in changed.notes] == [str(nodes)]
    assert list(changed.options) == ["007", "As it is"] and '"Total" no longer fits' in changed.warnings[-1].message
