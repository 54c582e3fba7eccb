import pytest

from workbook.errors import WorkbookError
from workbook.inventory.read import inventory_from_data
from workbook.inventory.records import Provenance
from workbook.inventory.settings import apply_settings, find_address

DATA = {
    "provenance": {"status": "quoted", "owner": "ML"},
    "jobs": [{"name": "A", "read_rate": "3 GB/s"}, {"name": "llama-3.1 lr=0.1", "read_bytes": "1 TB"}],
    "data": [{"name": "d", "size": "1 TB"}],
    "schedule": {"overlaps": {"day": ["A"]}},
    "recovery": [{"name": "r.1"}],
}


@pytest.fixture
def inventory():
    return inventory_from_data(DATA)


@pytest.mark.parametrize(
    ("setting", "path", "value"),
    [
        ("site.network_margin=30%", "site.network_margin", 0.3),
        ("Jobs.a.Read-Rate = 8 Gb/s", "jobs.A.read_rate", 1),
        ("jobs.llama-3.1 lr=0.1.notes=a=b", "jobs.llama-3.1 lr=0.1.notes", "a=b"),
        ("data.d.tier=Archive", "data.d.tier", "archive"),
        ("tiers.shared.protection=3X", "tiers.shared.protection", "3x"),
        ("boundaries.cache_tier=NVMe", "boundaries.cache_tier", "NVMe"),
        ("schedule.enforced_by=Slurm", "schedule.enforced_by", "Slurm"),
        ("overlaps.day.jobs=a, LLAMA-3.1 lr=0.1", "overlaps.day.jobs", ("A", "llama-3.1 lr=0.1")),
        ("schedule.overlaps.day=[]", "overlaps.day.jobs", ()),
        ("recovery.r.1.starts_after.validation=read", "recovery.r.1.validation_after", "read"),
        ("title=Spring", "title", "Spring"),
    ],
)
def test_a_setting_changes_one_value(inventory, setting, path, value):
    changed = set(apply_settings(inventory, [setting]).values()) - set(inventory.values())
    assert [(str(address), stated.value) for address, stated in changed] == [(path, value)]
    assert inventory == inventory_from_data(DATA)


def test_a_what_if_is_assumed_and_keeps_its_owner(inventory):
    stated = apply_settings(inventory, ["jobs.A.read_rate=1 GB/s"]).tables["jobs"][0]["read_rate"]
    assert stated.provenance == Provenance("assumed", "ML", source="what-if")


def test_an_empty_value_unsets_and_warnings_follow(inventory):
    assert [warning.field for warning in inventory.warnings] == ["jobs.llama-3.1 lr=0.1.read_window"]
    changed = apply_settings(inventory, ["jobs.llama-3.1 lr=0.1.read_window=1 min", "data.d.size="])
    assert "size" not in changed.tables["data"][0]
    assert [warning.field for warning in changed.warnings] == ["data.d.size"]


def test_every_bad_setting_is_told(inventory):
    says = {
        "jobs.A.nodes": "PATH=VALUE",
        "jobs.A.hit_rat=1": "Did you mean hit_rate?",
        "data.e.size=1 TB": 'no row "e"',
        "sight.uplinks=1": "Did you mean site?",
        "jobs.A.write_rate=3": "needs a unit",
        "jobs.A.name=B": "cannot rename",
        "jobs.A.hit_rate=90%": "count twice",
    }
    with pytest.raises(WorkbookError) as raised:
        apply_settings(inventory, list(says))
    for problem, words in zip(raised.value.problems, says.values(), strict=True):
        assert problem.file == "--set"
        assert words in str(problem)


def test_find_address(inventory):
    assert find_address(inventory, "tiers.archive.price") == ("archive", "", "price")
    with pytest.raises(WorkbookError, match="Did you mean archive"):
        find_address(inventory, "tiers.archiv.price")
