"""Prometheus, Grafana and sadf. The rates in the recorded replies are those that make_prometheus.py put in."""

import json
from pathlib import Path

import pytest
from pytest import approx

from tests.support.public import public
from workbook.errors import WorkbookError
from workbook.evidence.options import trace_options
from workbook.evidence.source import read_sources

RECORDED = Path(__file__).parent / "recorded"


def read(argument, *series, label=None):
    return read_sources([str(argument)], trace_options(None, series, label))[0]


def means(*arguments, **options):
    return {(r.name, r.operation): r.mean for r in read(*arguments, **options).readings}


@pytest.fixture
def reply(tmp_path):
    def reply(*metrics, values=("0", "1e10", "2e10")):
        samples = [[1_772_532_000 + 10 * n, value] for n, value in enumerate(values)]
        result = [{"metric": metric, "values": samples} for metric in metrics]
        (tmp_path / "A.json").write_text(json.dumps({"data": {"resultType": "matrix", "result": result}}))
        return tmp_path / "A.json"

    return reply


@pytest.fixture
def table(tmp_path):
    def table(headings, *cells):
        rows = [f"2026-01-05 10:0{minute}:00,{row}" for minute, row in enumerate(cells * (2 // len(cells)))]
        (tmp_path / "A.csv").write_text("\n".join([f'"Time",{headings}', *rows]))
        return tmp_path / "A.csv"

    return table


def test_counters_of_a_real_prometheus_add_up_over_nodes_and_across_a_reset():
    reads = read(RECORDED / "prometheus-counters.json").readings[0]
    assert (reads.name, reads.clients, reads.lowest, reads.highest) == ("pretrain", 2, approx(2), approx(2))
    assert "Counter resets: 1" in reads.warnings[0]
    assert means(RECORDED / "prometheus-counters.json") == approx(
        {("pretrain", "read"): 2, ("pretrain", "write"): 0.2, ("eval", "read"): 0.5, ("eval", "write"): 0}
    )


def test_a_rate_has_lost_its_name_so_an_option_says_what_it_is():
    path = RECORDED / "prometheus-rates.json"
    with pytest.raises(WorkbookError, match=r"\{slurm_job=eval\} \(no direction or unit\)"):
        read(path)
    assert means(path, "*=read B/s") == approx({("pretrain", "read"): 2, ("eval", "read"): 0.5}, rel=0.01)
    assert means(f"EVAL={path}", "*=read", "eval=kB/s", "pretrain=ignore") == approx({("EVAL", "read"): 500})


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        (RECORDED / "prometheus-error.json", "unclosed left parenthesis"),
        (RECORDED / "prometheus-instant.json", "for one moment"),
        (f"other={RECORDED / 'prometheus-counters.json'}", "none is other: pretrain, eval"),
        (RECORDED / "sadf-network.csv", r"rxkB/s\{node=vm,device=lo\} \(no direction\)"),
    ],
)
def test_refusals(argument, message):
    with pytest.raises(WorkbookError, match=message):
        read(argument)


@pytest.mark.parametrize(("name", "message"), [("empty", "no series"), ("gpus-hour", "state=allocated")])
def test_public_replies_that_are_no_traffic(name, message):
    with pytest.raises(WorkbookError, match=message):
        read(public("public/prometheus") / f"{name}.json")


def test_the_scrape_job_is_no_job(reply):
    path = reply({"__name__": "fs_read_bytes_total", "job": "node", "app": "x"})
    assert (means(path), means(path, label="app")) == (approx({("A", "read"): 1}), approx({("x", "read"): 1}))
    with pytest.raises(WorkbookError, match="They have job, app"):
        read(path, label="ap")


def test_series_that_are_not_nodes_are_added_only_when_chosen(reply):
    devices = ("ib0", "ib1", "ib10")
    path = reply(*({"__name__": "fs_read_bytes_total", "instance": "n1", "device": name} for name in devices))
    with pytest.raises(WorkbookError, match="several series could be the read traffic of A"):
        read(path)
    (reads,) = read(path, "ib0=read", "device=ib1=read").readings
    assert (reads.mean, reads.clients) == (approx(2), 1)


def test_choosing_a_devices_reads_does_not_add_its_writes():
    path = RECORDED / "sadf-disk.csv"
    assert means(path, "vda=read") == means(path)
    assert 'the words of --series "sdb"' in read(path, "sdb=ignore").notes[-1].message


def test_operations_by_label_and_samples_that_are_no_numbers(reply):
    metrics = ({"__name__": "lustre_job_stats_total", "operation": name} for name in ("getattr", "setxattr"))
    source = read(reply(*metrics, values=("0", "NaN", "+Inf", "600")))
    assert [(r.operation, r.mean, r.unit) for r in source.readings] == [("stat", 20, "ops/s")]
    assert "setxattr" in source.notes[0].message


def test_a_negative_sample_is_refused_with_its_time(reply):
    with pytest.raises(WorkbookError, match="2026-03-03 10:00:10"):
        read(reply({"__name__": "fs_read_bytes_total"}, values=("0", "-1")))


def test_grafana_scales_each_cell_by_itself(table):
    path = table(
        "Reads,Read latency,Writes (MB/s),Opens", "500 MB/s,3 ms,undefined,10 ops/s", "1.5 GB/s,4 ms,5,30 ops/s"
    )
    source = read(path)
    assert {r.operation: r.mean for r in source.readings} == approx({"read": 1, "open": 20})
    assert "Read latency" in source.notes[0].message


def test_grafana_with_labels_for_headings(table):
    headings = ",".join(f'"{{instance=""{node}""}}"' for node in ("n1", "n2", "total"))
    (reads,) = read(table(headings, "1e9,2e9,3e9"), "*=read B/s").readings
    assert (reads.mean, reads.clients) == (approx(3), 2)


def test_a_column_for_each_job(table):
    assert means(table("big,small", "4,1"), "*=write GB/s", "big=B:", "small=S:") == {
        ("B", "write"): 4,
        ("S", "write"): 1,
    }


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [
        ("Reads,Writes", "1 GB/s,7", r"Writes \(no unit\)"),
        ("rx,tx", "1 GB/s,1 GB/s", r"rx \(no direction\); tx"),
        ("Reads,Reads", "1 GB/s,2 GB/s", "two columns"),
        ("fs1 reads,fs2 reads", "1 GB/s,2 GB/s", "several series"),
        ("Reads", "-1 GB/s", "line 2: Reads: it is negative"),
    ],
)
def test_columns_that_are_not_plain(table, headings, cells, message):
    with pytest.raises(WorkbookError, match=message):
        read(table(headings, cells))


def test_sadf_counts_blocks_and_kibibytes_alike():
    rows = [line.split(";") for line in (RECORDED / "sadf-disk.csv").read_text().splitlines()]
    highest = max(float(row[5]) for row in rows if row[1] == "1") * 1024 / 1e9
    for name in ("sadf-io.csv", "sadf-disk.csv"):
        reads, writes = read(RECORDED / name).readings
        assert (reads.highest, reads.clients, writes.operation) == (approx(highest, rel=1e-4), 1, "write")


def test_sadf_of_a_network_takes_its_interface_from_an_option(tmp_path):
    text = (RECORDED / "sadf-network.csv").read_text()
    (tmp_path / "A").write_text(text.replace("eth0;0.00;0.00;0.00", "eth0;0.00;0.00;1000000.00"))
    assert means(tmp_path / "A", "eth0 rxkB/s=read") == approx({("A", "read"): 1.024})
    (tmp_path / "A").write_text((RECORDED / "sadf-io.csv").read_text() + text)
    with pytest.raises(WorkbookError, match="several tables"):
        read(tmp_path / "A")
