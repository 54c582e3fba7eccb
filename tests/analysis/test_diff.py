import copy

import click
import pytest
import yaml

from tests.support.examples import evaluate, example_evaluation, example_path
from tests.support.generate import random_inventory
from workbook.analysis.diff.difference import difference
from workbook.analysis.diff.report import difference_blocks, difference_json
from workbook.calculation.evaluation import Evaluation
from workbook.formats.report.render import as_markdown, as_text
from workbook.inventory.settings import apply_settings


def text_of(old, new):
    return " ".join(click.unstyle(as_text(difference_blocks(difference(old, new)), 10_000)).split())


def after(*settings, example="worked"):
    old = example_evaluation(example)
    return old, Evaluation(apply_settings(old.inventory, settings))


def edited(example, old, new):
    return example_evaluation(example), evaluate(yaml.safe_load(example_path(example).read_text().replace(old, new)))


def test_an_input_and_what_it_did():
    pair = after("jobs.A.checkpoint_pause=80 s")
    text = text_of(*pair)
    assert "jobs.A.checkpoint_pause -40 s (120 s → 80 s)" in text
    # 2 TB in 80 s and 1 TB in 120 s.
    assert "write_required +8.333 GB/s (25 GB/s → 33.33 GB/s) +33.3%" in text
    assert text.index("write_required") < text.index("write_sync") < text.index("Figures by job")
    data = difference_json(difference(*pair))
    assert data["jobs"]["A"]["write_burst"]["to"]["value"] == 25
    assert "read_warm" not in data["figures"]
    assert (data["input_changes"][0]["from"], data["input_changes"][0]["to"]) == (120, 80)


def test_defaults_gaps_and_checks():
    text = text_of(*after("site.service_margin=10%", "tiers.shared.protection=8+2", "site.write_service=20 GB/s"))
    assert "+10 points (0% by default → 10%)" in text
    assert "shared_raw not computed (needs shared protection) → 421.9 TB" in text
    assert "pause_met unknown fail the burst exceeds the write service by 5 GB/s" in text


def test_a_small_change_gets_the_digits_that_show_it():
    assert "(23 GB/s → 23.00001 GB/s)" in text_of(*after("jobs.C.read_rate=3.00001 GB/s"))


def test_a_change_of_driver_and_of_status():
    assert "set by weekends → weekdays" in text_of(*after("jobs.adapters.instances=80", example="cluster-512"))
    text = text_of(*edited("worked", "status: assumed", "status: quoted"))
    assert "No figure moved" in text
    assert "assumed → quoted: write_required" in text


def test_a_changed_owner_of_the_file_is_one_line():
    text = text_of(*edited("cluster-512", "owner: ML platform", "owner: Infra"))
    assert text.count("owner ML platform → Infra") == 1


@pytest.mark.parametrize("name", ["multimodal-8b", "weekends", "Rack lost"])
def test_a_rename_moves_no_figure_driver_or_check(name):
    found = difference(*edited("cluster-512", name, "other"))
    assert [change.kind for change in found.inputs] == ["renamed"]
    assert (found.figures, found.checks) == ([], [])


def test_a_new_job_that_fails_a_check():
    job = "  - {name: D, checkpoint_size: 1 TB, checkpoint_interval: 1 h, checkpoint_pause: 9 s, retained: 1}\n"
    text = text_of(*edited("cluster-512", "  - name: ingest\n", job + "  - name: ingest\n"))
    assert "Added job: D" in text
    assert "recovery_declared D n/a fail" in text


@pytest.mark.seeds(3)
def test_reordered_jobs_are_no_change_and_any_two_inventories_compare(seed):
    data = random_inventory(seed)
    reordered = copy.deepcopy(data) | {"jobs": data["jobs"][::-1]}
    assert "No change" in text_of(evaluate(data), evaluate(reordered))
    found = difference(evaluate(data), evaluate(random_inventory(seed + 1000)))
    assert difference_json(found)["changed"]
    assert "## Inputs" in as_markdown(difference_blocks(found))
