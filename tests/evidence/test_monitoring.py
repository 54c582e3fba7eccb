"""Traffic as monitoring systems distort it. Each true rate is the one that the samples were made from."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx

from tests.support.examples import ROOT
from workbook.cli import main
from workbook.inventory.read import read_inventory

RECORDS = ROOT / "tests/cases/records"
NAME = {"__name__": "fs_read_bytes_total"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plan.yaml").write_text("jobs: [{name: A}]\n")


def run(file):
    told = ["--into", "plan.yaml", "-o", "new.yaml", "--owner", "Platform", "--boundary", "storage client"]
    return CliRunner().invoke(main, ["evidence", f"A={file}", *told], catch_exceptions=False)


def warm_and_cold(file):
    result = run(file)
    assert result.exit_code == 0, result.output
    (job,) = read_inventory(Path("new.yaml")).tables["jobs"]
    return job["read_rate"].value, job.get("cold_read_rate", job["read_rate"]).value


def reply(*series, step=60, **others):
    """Each series is its labels, and its totals in GB; None is no sample."""
    result = [
        {
            "metric": NAME | labels,
            "values": [[1_780_000_000 + step * n, str(gb * 1e9)] for n, gb in enumerate(totals) if gb is not None],
        }
        for labels, totals in series
    ]
    Path("reply.json").write_text(json.dumps({"data": {"resultType": "matrix", "result": result}, **others}))
    return "reply.json"


def totals_of(rates):
    return [0, *(60 * float(total) for total in np.cumsum(rates))]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cold-start", (2, 50)),
        ("counter-reads-zero", (10, 10)),
        ("scraped-every-45s", (10, 10)),
        ("two-exporters", (1, 1)),
    ],
)
def test_records(name, expected):
    assert warm_and_cold(RECORDS / f"{name}.json") == approx(expected)


@pytest.mark.parametrize("nodes", [1, 16])
def test_servers_are_not_a_jobs_nodes(nodes):
    Path("plan.yaml").write_text(f"jobs: [{{name: A, nodes: {nodes}}}]\n")
    assert warm_and_cold(RECORDS / "lustre-servers.json") == approx((4, 4))


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([0, 0] + [50] * 20 + [2] * 80, (2, 50)),
        (([50] + [2] * 39) * 3, (3.2, 50)),  # a burst at each epoch belongs to the warm mean
    ],
    ids=["long cold start", "epochs"],
)
def test_only_an_opening_burst_is_left_out_of_warm_reads(rates, expected):
    assert warm_and_cold(reply(({}, totals_of(rates)))) == approx(expected)


@pytest.mark.parametrize(
    "lacking", [{0: 1, 1: 1}, dict.fromkeys(range(20, 25), 1), {20: 0.5, 21: 0.5, 22: 0.25, 23: 0.25, 24: 0.25}]
)
def test_failed_samples_are_no_traffic(lacking):
    totals = [(2e6 + 600 * n) * (1 - lacking.get(n, 0)) for n in range(100)]
    assert warm_and_cold(reply(({}, totals))) == approx((10, 10))


@pytest.mark.parametrize(("scrape", "step"), [(25, 60), (40, 60), (90, 60), (120, 60), (60, 15), (15, 14), (30, 60)])
def test_a_step_out_of_line_with_the_scrapes(scrape, step):
    chance = random.Random(1)
    scraped = np.cumsum([scrape * chance.uniform(9.8, 10.2) for _ in range(2000)])
    totals = [float(scraped[(7 + n * step) // scrape]) for n in range(300)]
    assert warm_and_cold(reply(({}, totals), step=step)) == approx((10, 10), rel=0.025)


def test_an_exporter_that_takes_over_continues_the_node():
    totals = totals_of([1] * 30)
    first, second = totals[:20], [None] * 10 + totals[10:]
    assert warm_and_cold(reply(({"instance": "n1:9100"}, first), ({"instance": "n1:9101"}, second))) == approx((1, 1))


def test_exporters_of_one_node_that_differ_are_a_question():
    series = [({"node": "n1", "instance": f"10.0.0.{rate}:80"}, totals_of([rate] * 9)) for rate in (1, 2)]
    assert "two exporters report n1" in run(reply(*series)).stderr


@pytest.mark.parametrize("said", [{"warnings": ["results truncated due to limit"]}, {"isPartial": True}])
def test_a_reply_that_is_not_whole_is_refused(said):
    result = run(reply(({}, totals_of([1] * 9)), **said))
    assert (result.exit_code, "is not whole" in result.stderr) == (2, True)


def test_a_summary_of_mlperf_storage_is_named():
    assert "MLPerf Storage" in run(RECORDS / "dlio-summary.json").stderr
