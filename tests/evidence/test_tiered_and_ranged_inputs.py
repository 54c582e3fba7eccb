"""`evidence --into` on a job with a durable interval, and on a value with a range."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from workbook.cli import main
from workbook.inventory.read import read_inventory

START = 1772532000
PLAN = """\
jobs:
  - name: A
    checkpoint_mode: tiered
    checkpoint_size: {value: 1 TB, low: 0.5 TB, high: 2 TB}
    checkpoint_interval: 15 min
    durable_interval: 1 h
    retained: {value: 3, low: 2, high: 4}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plan.yaml").write_text(PLAN)


def into(*files, new="new.yaml"):
    arguments = ["evidence", *files, "--into", "plan.yaml", "-o", new, "--owner", "Ops", "--boundary", "client"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())


def timings(event, starts, size=""):
    rows = "".join(f"A,{event},{START + start},60,{size}\n" for start in starts)
    Path("saves.csv").write_text("job,event,start,duration (s),size (TB)\n" + rows)
    return "saves.csv"


def writes(hours, burst_at):
    """1 GB/s, but for one minute with a further 0.6 TB."""
    rows = "".join(f"{START + 60 * n},A,{11 if n == burst_at else 1}\n" for n in range(60 * hours + 2))
    Path("traffic.csv").write_text("time,job,write_rate (GB/s)\n" + rows)
    return "traffic.csv"


def job():
    return {name: stated.value for name, stated in read_inventory(Path("new.yaml")).tables["jobs"][0].items()}


def test_a_wait_of_one_durable_interval_hides_no_save():
    status, said = into(writes(2, burst_at=30), timings("drain", [0, 3600, 7200]))
    assert status == 0, said
    assert job()["write_rate"] == pytest.approx(1 + 10 / 118, rel=1e-5)  # the mean of 118 minutes without a drain
    assert "drained every" not in said


def test_a_wait_of_two_durable_intervals_may_hide_a_save():
    status, said = into(writes(2, burst_at=60), timings("drain", [0, 7200]))
    assert status == 2
    assert "or correct durable_interval" in said


def test_the_durable_interval_stays_a_multiple_of_the_measured_interval():
    status, said = into(timings("checkpoint", [0, 907, 1814]))
    assert status == 0, said
    assert (job()["checkpoint_interval"], job()["durable_interval"]) == (907, 4 * 907)
    assert "it stays at 4 × checkpoint_interval" in said


def test_drains_that_come_sooner_than_the_inventory_says_are_noted():
    _, said = into(timings("drain", [0, 900, 1800], size=1))
    assert "durable_interval: it was 60 min, but saves drained every 15 min" in said


@pytest.mark.parametrize("new", ["new.yaml", "new.json"])
@pytest.mark.parametrize("size", [1.5, 3])
def test_a_range_goes_with_the_value_that_it_stood_beside(new, size):
    _, said = into(timings("drain", [0], size), new=new)
    assert "checkpoint_size: its range, 0.5 TB to 2 TB, is dropped with the old value" in said
    assert [str(address) for address in read_inventory(Path(new)).ranges] == ["jobs.A.retained"]
