"""`requirements:` is read, refused where it is wrong, and lost by no format."""

import json
import re

import pytest
from click.testing import CliRunner

from workbook.cli import main
from workbook.errors import WorkbookError
from workbook.inventory.read import inventory_from_yaml, read_inventory
from workbook.inventory.records import OwnRequirement
from workbook.inventory.starter import starter_bytes
from workbook.inventory.write import inventory_bytes

JOBS = "jobs: [{name: a, read_rate: 1 GB/s}]\n"
ROWS = """requirements:
  - {id: B1, text: "=Up, always", threshold: 99.999%, direction: ">="}
  - {id: down-time, text: "Zeit: 0", level: Should, weight: 2.5, threshold: 0, unit: min, direction: at_most}
  - {id: S3, text: "no", level: should, weight: 0}
"""
READ = (
    OwnRequirement("B1", "=Up, always", "must", 1, 99.999, "%", "at least"),
    OwnRequirement("down-time", "Zeit: 0", "should", 2.5, 0, "min", "at most"),
    OwnRequirement("S3", "no", "should", 0),
)


def read(text):
    return inventory_from_yaml(JOBS + text, "plan.yaml")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".xlsx"])
def test_every_format_keeps_them(tmp_path, suffix):
    (path := tmp_path / f"plan{suffix}").write_bytes(inventory_bytes(read(ROWS), suffix))
    assert (read_inventory(path).requirements, read_inventory(path).fingerprint) == (READ, read(ROWS).fingerprint)


def test_a_table_of_jobs_refuses_to_lose_them():
    with pytest.raises(WorkbookError, match="would lose: requirements"):
        inventory_bytes(read(ROWS), ".csv")


def test_they_may_be_a_map_or_a_table_of_their_own(tmp_path):
    assert read("requirements: {B1: Quotas, B2: {text: S3}}").requirements == (
        OwnRequirement("B1", "Quotas"),
        OwnRequirement("B2", "S3"),
    )
    (tmp_path / "ours.csv").write_text("ID;Requirement;Threshold;Unit;Direction\nB1;Up;99,9;%;min\n")
    (tmp_path / "plan.yaml").write_text(f"{JOBS}requirements: ours.csv")
    assert [each.limit for each in read_inventory(tmp_path / "plan.yaml").requirements] == ["at least 99.9%"]


def test_the_workbook_keeps_them_and_diff_shows_their_changes(tmp_path):
    (tmp_path / "plan.yaml").write_text(JOBS + ROWS)
    (tmp_path / "later.yaml").write_text(JOBS + ROWS.replace("2.5", "4").replace("S3", "S4"))
    assert run("build", tmp_path / "plan.yaml", "-o", tmp_path).exit_code == 0
    assert run("extract", tmp_path / "plan.xlsx", "-o", tmp_path / "back.yaml").exit_code == 0
    assert read_inventory(tmp_path / "back.yaml").requirements == READ
    sides = tmp_path / "plan.xlsx", tmp_path / "later.yaml"
    assert re.findall("^- (.*)", run("diff", *sides).stdout, re.MULTILINE) == [
        "down-time: weight 2.5 → 4",
        "Added S4 (should, yes): no",
        "Removed S3 (should, yes): no",
    ]
    assert json.loads(run("diff", *sides, "--format", "json").stdout)["changed"]


def test_they_are_part_of_the_fingerprint_only_where_there_are_some():
    assert read("requirements: []").fingerprint == read("").fingerprint != read(ROWS).fingerprint
    assert read(ROWS).fingerprint != read(ROWS.replace("99.999", "99.9")).fingerprint


def test_the_starters_rows_work_once_their_marks_are_removed(tmp_path):
    before, after = starter_bytes(tmp_path / "a.yaml").decode().split("# requirements:")
    rows = after.split("\n\n")[0]
    assert len(inventory_from_yaml(f"{before}requirements:{rows.replace('#', '')}", "a.yaml").requirements) == 11


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{text: x}", "has no id"),
        ("{id: B1}", "has no text"),
        ("{id: R01, text: x}", "its own use"),
        ("{id: q3, text: x}", "its own use"),
        ("{id: 1.10, text: x}", "is no id"),
        ("{id: B1, text: x}, {id: b1, text: y}", "two requirements have the id"),
        ("{id: B1, text: x, level: may}", "not one of the choices"),
        ("{id: B1, text: x, wieght: 2}", "weight"),
        ("{id: B1, text: x, weight: -2}", "not one number"),
        ("{id: B1, text: x, threshold: 4}", "has no direction"),
        ("{id: B1, text: x, unit: h}", "has no threshold"),
        ("{id: B1, text: x, threshold: 4 h, unit: min, direction: max}", "have different units"),
        ("Quotas", "not a requirement"),
    ],
)
def test_a_wrong_row_is_refused_with_its_place(row, message):
    with pytest.raises(WorkbookError, match=f"(?s)line 2.*{message}"):
        read(f"requirements: [{row}]")
