"""Which copies `merge` takes: repaired ones, those of other rounds, and those that were built with an option."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.editions import read_edition
from tests.support.xml_edit import edited
from workbook import audit
from workbook.cli import main

PLAN = "jobs: [{name: A, read_rate: {value: 2 GB/s, high: 8 GB/s}}]\noptions: {Fast: {jobs.A.read_rate: 5 GB/s}}\n"


def run(words, status=0):
    result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def merged(files):
    report = json.loads(run(f"merge {files} -o merged.yaml --force --format json").stdout)
    return [(each["from"], each["to"]) for each in report["changes"]]


def with_rate(source, target, rate, *, drift=False):
    book = read_edition(Path(source))
    edits = [("set_value", book.job(1, "read_rate"), rate), ("drop_stored_values",)]
    if drift:
        edits.append(("set_value", book.cell("reads", "read_required"), 40))
    Path(target).write_bytes(edited(book.data, *edits))


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("rounds")):
        Path("plan.yaml").write_text(PLAN)
        run("build plan.yaml -o sent")
    return folder


@pytest.fixture(autouse=True)
def plan(sent, tmp_path, monkeypatch):
    shutil.copytree(sent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_repaired_copy_is_merged_in_its_own_round_and_in_the_next():
    with_rate("sent/plan.xlsx", "drifted.xlsx", 3, drift=True)
    assert "--repair" in run("merge plan.yaml drifted.xlsx -o second.xlsx", 2).stderr
    run("audit drifted.xlsx --repair repaired.xlsx", 1)
    assert merged("sent/plan.xlsx repaired.xlsx") == [(2, 3)]

    run("merge plan.yaml repaired.xlsx -o second.xlsx")
    assert merged("second.xlsx repaired.xlsx") == []

    with_rate("second.xlsx", "undone.xlsx", 2)  # against the first round, this edit would look like none
    assert "another round" in run("merge plan.yaml undone.xlsx -o third.yaml", 2).stderr


def test_a_range_that_a_new_value_leaves_is_not_dropped_in_silence():
    with_rate("sent/plan.xlsx", "back.xlsx", 9)
    for words in (
        "merge plan.yaml back.xlsx -o taken.yaml",
        "merge plan.yaml sent/plan.xlsx -o set.yaml --set jobs.A.read_rate=9GB/s",
        "audit back.xlsx --repair repaired.xlsx",
    ):
        assert run(words).stderr.count("jobs.A.read_rate: its low and high are dropped") == 1, words


def test_a_workbook_that_was_built_with_an_option_is_held_to_it():
    run("build plan.yaml -o sent --option Fast")
    with_rate("sent/plan.xlsx", "back.xlsx", 6)
    assert "--option" in run("merge plan.yaml back.xlsx -o merged.yaml", 2).stderr
    assert merged("plan.yaml back.xlsx --option Fast") == [(5, 6)]
    verdicts = [audit("sent/plan.xlsx", against="plan.yaml", option=option).verdict for option in ("Fast", None)]
    assert verdicts == ["clean", "drift"]
    assert "only to the inventory" in run("audit back.xlsx --against sent/plan.xlsx --option Fast", 2).stderr
