import hashlib
import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner
from pytest import approx

from workbook.cli import main
from workbook.inventory.read import read_inventory
from workbook.inventory.records import Provenance

OUTPUT = Path(__file__).parents[1] / "evidence" / "output"
PLAN = """\
# The plan
provenance: {status: assumed, owner: Planning, collected: 2026-01-05, source: Workshop}
jobs:
  - name: A
    read_bytes: 1.2 TB  # a guess
    read_window: 120 s
    hit_rate: 75%
    checkpoint_size: 2 TB
    checkpoint_interval: 900 s
    checkpoint_pause: 20 s
    retained: 3
  - {name: C, read_rate: 3 GB/s}
  - {name: many, instances: 4}
  - {name: later, checkpoint_mode: async, checkpoint_size: 1 TB, checkpoint_interval: 900 s, retained: 2}
recovery:
  - {name: Rack lost, rto: 900 s, restore_rate: 10 GB/s}
"""
START = 1772532000  # 2026-03-03 10:00 UTC
TOLD = ("--owner", "ML platform", "--boundary", "storage client")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plan.yaml").write_text(PLAN)


def run(*arguments):
    return CliRunner().invoke(main, ["evidence", *map(str, arguments)], catch_exceptions=False)


def into(*arguments, plan="plan.yaml", new="new.yaml"):
    return run(*arguments, "--into", plan, "-o", new, *TOLD)


def traffic(job, values, column="read_rate (GB/s)", file="traffic.csv"):
    """A sample every 10 s; the first covers the 10 s from START."""
    rows = [f"{START + 10 * n},{job},{value}\n" for n, value in enumerate(values, 1)]
    Path(file).write_text(f"time,job,{column}\n" + "".join(rows))
    return file


def timings(*events):
    rows = [f"{name},{event},{START + start},{seconds},{size}\n" for name, event, start, seconds, size in events]
    Path("timings.csv").write_text("job,event,start,duration (s),size (TB)\n" + "".join(rows))
    return "timings.csv"


def written(name, file="new.yaml"):
    return next(row for section, row_name, row in read_inventory(Path(file)).rows() if name in (row_name, section))


def said(result):
    return " ".join(result.output.split())


def refused(result, message):
    assert (result.exit_code, Path("new.yaml").exists()) == (2, False)
    assert message in result.stderr


def test_json_has_a_result_for_each_reading_of_each_file():
    data = json.loads(run(OUTPUT / "fio-status-interval.json", traffic("C", [1, 3]), "--format", "json").stdout)
    benchmark, trace = data["results"]
    assert (data["version"], benchmark["tool"], benchmark["operation"], benchmark["unit"]) == (
        1,
        "fio",
        "write",
        "GB/s",
    )
    assert (benchmark["mean"], benchmark["durable"]) == (approx(0.004194, rel=0.01), False)
    assert "not synced" in benchmark["warnings"][0]
    assert [trace[key] for key in ("file", "mean", "highest", "percentiles")] == ["traffic.csv", 2, 3, {"p95": 3}]


def test_text_and_markdown_give_figures_windows_and_names_as_typed():
    files = traffic("<b>*x*", [1, 3, 8]), timings(("A", "checkpoint", 0, 17, "")), OUTPUT / "fio-groups.json"
    text = said(run(*files, "--sustained", "20s"))
    assert "<b>*x* read GB/s 4 8 8 2" in text
    assert "10 s from 2026-03-03 10:00:20 UTC" in text
    assert "A pause s 17 17 17 17 17 17" in text
    assert "not synced, mixed" in text
    assert r"| \<b\>\*x\* | read |" in run(*files, "--format", "markdown").stdout


def test_every_bad_file_is_told_at_once():
    result = run("missing.json", OUTPUT / "iperf3-refused.json", traffic("C", [1, 3]))
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 2)


def test_a_benchmark_is_read_without_pandas():
    code = "import sys, workbook.evidence.report, workbook.evidence.update; print('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_a_measured_rate_replaces_bytes_and_keeps_the_cold_demand():
    result = into(traffic("a", [2] * 18 + [4, 9]))
    job = written("A")
    digest = hashlib.sha256(Path("traffic.csv").read_bytes()).hexdigest()
    window, source = "3.333 min from 2026-03-03 10:00:00 UTC", f"95th percentile; traffic.csv, sha256:{digest}"
    assert job["read_rate"] == (
        4,
        Provenance("measured", "ML platform", date(2026, 3, 3), window, "storage client", source),
    )
    assert (job["cold_read_rate"].value, job["cold_read_rate"].provenance[:2]) == (10, ("assumed", "Planning"))
    assert not {"read_bytes", "read_window", "hit_rate"} & job.keys()
    assert "replaces read_bytes, read_window, hit_rate" in said(result)
    assert "+    # read_bytes: 1.2 TB\n+    # a guess\n" in result.stdout
    assert Path("plan.yaml").read_text() == PLAN


@pytest.mark.parametrize(
    ("job", "rate", "flags", "warm", "cold"),
    [
        ("C", 1, [], 1, 3),
        ("C", 5, [], 5, None),
        ("A", 12, [], 12, None),
        ("C", 7, ["--cold"], 3, 7),
        ("A", 7, ["--cold"], 2.5, 7),
    ],
)
def test_the_state_that_was_not_measured_is_never_lowered(job, rate, flags, warm, cold):
    into(traffic(job, [rate] * 12), *flags)
    values = {name: stated.value for name, stated in written(job).items()}
    assert (values["read_rate"], values.get("cold_read_rate")) == (warm, cold)


def test_a_stated_cold_rate_stays_unless_warm_reads_pass_it():
    Path("plan.yaml").write_text(PLAN.replace("3 GB/s", "3 GB/s, cold_read_rate: 6 GB/s"))
    into(traffic("C", [5, 5]))
    assert written("C")["cold_read_rate"].value == 6
    assert "cold reads rise from 6 GB/s" in said(into(traffic("C", [7, 7]), "--force"))
    assert "cold_read_rate" not in written("C")


@pytest.mark.parametrize(("flags", "rate"), [([], 1), (["--statistic", "peak"], 40), (["--statistic", "mean"], 1)])
def test_rare_bursts_never_leave_a_rate_below_its_mean(flags, rate):
    into(traffic("C", [0] * 39 + [40], "write_rate (GB/s)"), *flags)
    assert written("C")["write_rate"].value == rate


def test_rates_are_for_one_instance():
    refused(into(traffic("many", [800, 800], "open_rate")), "--covers")
    for covers, rate in (("one-instance", 800), ("all-instances", 200)):
        into("traffic.csv", "--covers", covers, "--force")
        assert written("many")["open_rate"].value == rate


def test_some_nodes_do_not_stand_for_the_job():
    Path("plan.yaml").write_text(PLAN.replace("name: C,", "name: C, nodes: 8,"))
    trace = traffic("C,n1", [0.5, 0.5], "node,read_rate (GB/s)")
    refused(into(trace, "--force"), "it holds 1 of 8 nodes for C")
    for others, rate in (("alike", 4), ("idle", 0.5)):
        into(trace, "--other-nodes", others, "--force")
        value, provenance = written("C")["read_rate"]
        assert value == rate and "1 of 8 nodes" in provenance.source


@pytest.mark.parametrize(
    ("column", "level", "message"),
    [("read_bytes", 4000, "never rises"), ("write_bytes", 4000, "never rises"), ("read_bytes", 0, "no read traffic")],
)
def test_a_counter_that_never_rises_is_no_measured_zero(column, level, message):
    refused(into(traffic("C", [level] * 3, column)), message)
    into("traffic.csv", "--allow-idle")
    assert written("C")[column.replace("bytes", "rate")].value == 0


def test_zeros_confirm_that_a_job_has_no_such_traffic():
    into(traffic("C", [0] * 3, "write_bytes"))
    assert written("C")["write_rate"].value == 0


def test_a_short_trace_does_not_replace_a_read_window():
    refused(into(traffic("A", [1] * 11)), "it holds 110 s of the reads of A, whose read_window is 2 min")
    into("traffic.csv", "--allow-short")
    assert written("A")["read_rate"].value == 1


def test_checkpoints_are_not_counted_again_as_steady_writes():
    writes = traffic("A", [90, 90, 1, 1, 1, 1, 90, 90, 1, 1, 1, 1, 90, 90], "write_rate (GB/s)")
    refused(into(writes), "would count twice")
    result = into(writes, timings(("A", "checkpoint", 0, 20, 1.8), ("A", "checkpoint", 60, 19, 1.7)))
    job = written("A")
    assert [job[name].value for name in ("write_rate", "checkpoint_size", "checkpoint_interval")] == [1, 1.8, 60]
    assert job["checkpoint_pause"].provenance.status == "assumed"
    assert "a policy, so not changed: it allows 20 s, and the longest pause took 20 s" in said(result)


def test_a_background_save_writes_until_its_drain_ends():
    writes = traffic("later", [0, 50, 50, 2, 2, 2, 0, 50, 50], "write_rate (GB/s)")
    saves = [("later", "checkpoint", 0, 4, ""), ("later", "checkpoint", 60, 6, "")]
    into(writes, timings(*saves))
    assert ("write_rate" in written("later"), written("later")["snapshot_pause"].value) == (False, 6)
    into(writes, timings(*saves, ("later", "drain", 4, 26, ""), ("later", "drain", 66, 24, "")), "--force")
    assert (written("later")["write_rate"].value, "drain_window" in written("later")) == (2, False)


def test_a_restore_gives_its_slowest_rate_and_is_no_dataset_read():
    restores = [("Rack lost", "restore", 0, 20, 0.5), ("Rack lost", "restore", 500, 100, 0.8)]
    others = [("Rack lost", "detection", 400, 45, ""), ("Rack lost", "recovery", 400, 700, "")]
    into(traffic("A", [25, 25] + [3] * 12), timings(*restores, *others))
    assert [written("Rack lost")[name].value for name in ("restore_rate", "detection", "rto")] == [8, 45, 900]
    assert written("A")["read_rate"].value == 3


def test_measurements_that_break_a_rule_are_refused():
    refused(
        into(timings(("A", "checkpoint", 0, 5, ""), ("A", "checkpoint", 10, 5, ""))), "not below checkpoint_interval"
    )


@pytest.mark.parametrize("flags", [[], ["--as", "jobs.C.write_rate"], ["--as", "recovery.Rack lost.restore_rate"]])
def test_a_benchmark_never_becomes_demand(flags):
    refused(into(OUTPUT / "fio-two-servers.json", *flags), "never becomes a job's demand")


def test_a_synced_benchmark_is_supply():
    refused(into(OUTPUT / "fio-groups.json", "--as", "site.write_service"), "mixed-write does not show that its writes")
    into(OUTPUT / "fio-two-servers.json", "--as", "site.write_service")
    value, provenance = written("site")["write_service"]
    assert (value, provenance.counts_as) == (0.033757, "measured")


def test_elapsed_time_needs_a_date():
    Path("C.csv").write_text("time,stat_ops\n0,0\n10,50\n")
    refused(into("C.csv"), "Give --collected")
    into("C.csv", "--collected", "1 Feb 2026", "--window", "one epoch")
    assert written("C")["stat_rate"].provenance[2:4] == (date(2026, 2, 1), "one epoch")


def test_unknown_jobs_and_two_traces_of_one_value():
    refused(into(traffic("mony", [1, 1])), "Did you mean many?")
    refused(into(traffic("C", [1, 1]), traffic("C", [2, 2], file="other.csv")), "traffic.csv measures it too")


def test_nothing_is_written_over_without_force_and_an_input_never():
    trace = traffic("C", [4, 4])
    Path("new.yaml").write_text("mine")
    assert (into(trace).exit_code, Path("new.yaml").read_text()) == (2, "mine")
    assert into(trace, "--force", new="plan.yaml").exit_code == 2
    assert Path("plan.yaml").read_text() == PLAN


@pytest.mark.parametrize(
    ("plan", "new"), [("jobs.csv", "new.csv"), ("jobs.csv", "new.xlsx"), ("plan.yaml", "elsewhere/new.yaml")]
)
def test_a_table_of_jobs_is_written_afresh(plan, new):
    Path("jobs.csv").write_text("name,read_rate\nC,3 GB/s\n")
    Path("plan.yaml").write_text("jobs: jobs.csv\n")
    assert "written afresh" in said(into(traffic("C", [4, 4]), plan=plan, new=new))
    assert (written("C", new)["read_rate"].value, written("C", new)["read_rate"].provenance.counts_as) == (
        4,
        "measured",
    )


def test_a_file_of_decimal_commas_keeps_its_meaning():
    Path("plan.yaml").write_text("jobs:\n- name: C\n  read_rate: 1,250 GB/s\n  write_rate: 0,5 GB/s\n")
    data = json.loads(into(traffic("C", [2.5, 2.5], "open_rate"), "--format", "json").stdout)
    assert (written("C")["read_rate"].value, written("C")["open_rate"].value) == (1.25, 2.5)
    assert data["update"]["changes"] == [{"path": "jobs.C.open_rate", "unit": "ops/s", "from": None, "to": 2.5}]


def test_an_edit_that_would_change_another_value_is_refused():
    # Only the value to be replaced shows that 1,250 has a decimal comma.
    Path("plan.yaml").write_text("jobs:\n- name: C\n  read_rate: 1,250 GB/s\n  write_rate: 0,5 GB/s\n")
    refused(into(traffic("C", [2, 2], "write_rate (GB/s)")), "only the measured values change")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--into", "plan.yaml", "-o", "new.yaml"], "--into needs --owner and --boundary"),
        (["--into", "plan.yaml", "-o", "new.yaml", "--owner", "n/a", "--boundary", "x"], "says nothing"),
        (["--into", "plan.yaml", "-o", "new.yaml", "--owner", "TBD", "--boundary", "client"], "says nothing"),
        (["--cold"], "--cold has no effect without --into"),
        (["--sustained", "60"], "needs a unit"),
    ],
)
def test_usage(flags, message):
    refused(run(traffic("C", [1, 1]), *flags), message)


def test_the_manuals_traces_go_into_the_worked_example():
    root = Path(__file__).parents[2]
    tables = re.findall(r"```csv\n(.*?)```", (root / "docs" / "evidence.md").read_text("utf-8"), re.DOTALL)
    for name, table in zip(("traffic.csv", "saves.csv"), tables, strict=True):
        Path(name).write_text(table)
    into("traffic.csv", "saves.csv", plan=root / "inventories" / "example-worked.yaml")
    figures = json.loads(CliRunner().invoke(main, ["show", "new.yaml", "--format", "json"]).stdout)["figures"]
    # A now reads 2.6 GB/s beside B's 2.5 and C's 3, and cold reads are what they were.
    assert (figures["read_warm"]["value"], figures["read_cold"]["value"]) == approx((8.1, 23))


def two_nodes(samples, heading="node"):
    """`samples` holds each node's seconds from START, and its rate in GB/s."""
    Path("plan.yaml").write_text(PLAN.replace("name: C,", "name: C, nodes: 2,"))
    rows = [f"{START + at},C,{node},{rate}\n" for node, (times, rate) in samples.items() for at in times]
    Path("traffic.csv").write_text(f"time,job,{heading},read_rate (GB/s)\n" + "".join(rows))
    return "traffic.csv"


EACH_MINUTE, A_LITTLE_LATER = range(0, 3600, 60), range(13, 3600, 60)


def test_hosts_that_are_scraped_in_turn_are_added_or_refused_and_never_averaged():
    hosts = {"n1": (EACH_MINUTE, 2), "n2": (A_LITTLE_LATER, 2)}
    refused(into(two_nodes(hosts, "mount")), "its values take turns")
    into(two_nodes(hosts, "instance"))
    assert written("C")["read_rate"].value == 4


def test_a_node_that_stops_reporting_is_missing_from_then_on():
    trace = two_nodes({"n1": (EACH_MINUTE, 2), "n2": (EACH_MINUTE[:6], 2)})
    refused(into(trace), "it holds 1.1 of 2 nodes on average")
    into(trace, "--other-nodes", "alike")
    assert written("C")["read_rate"].value == 4


def test_a_node_that_takes_over_from_another_is_not_one_too_many():
    into(two_nodes({"n1": (EACH_MINUTE, 2), "n2": (EACH_MINUTE[:30], 2), "n3": (EACH_MINUTE[30:], 2)}))
    assert written("C")["read_rate"].value == 4


def test_a_sum_of_the_nodes_is_not_added_to_them():
    nodes = {"n1": (EACH_MINUTE, 2), "n2": (EACH_MINUTE, 2)}
    refused(into(two_nodes(nodes | {"both": (EACH_MINUTE, 4)})), "it holds 3 nodes, and C has 2")
    into(two_nodes(nodes | {"Total": (EACH_MINUTE, 4)}))
    assert written("C")["read_rate"].value == 4


@pytest.mark.parametrize(("refreshed", "warned"), [(1, False), (4, True)])
def test_a_counter_that_is_refreshed_less_often_than_sampled_is_told(refreshed, warned):
    totals = [4e10 * (n - n % refreshed) for n in range(100)]
    assert ("stands still and jumps" in said(run(traffic("C", totals, "read_bytes")))) == warned


def test_a_save_that_the_timings_lack_does_not_become_steady_writes():
    trace = traffic("A", [100.1 if n % 90 < 2 else 0.1 for n in range(182)], "write_rate (GB/s)")
    saves = [("A", "checkpoint", start, 20, 2) for start in (0, 900, 1800)]
    refused(into(trace, timings(*saves[::2])), "a checkpoint's worth in a wait of 30 min")
    into(trace, timings(*saves))
    assert written("A")["write_rate"].value == approx(0.1)


def test_a_smoke_test_measures_no_site():
    refused(into(OUTPUT / "ior-kit.txt", "--as", "site.write_service"), "is a smoke test")
