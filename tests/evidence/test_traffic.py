from datetime import UTC, datetime

import pytest
from pytest import approx

from workbook.errors import WorkbookError
from workbook.evidence.source import read_source
from workbook.inventory.read import read_inventory

# 1, 1, 5 and 1 GB/s for 10, 10, 10 and 30 s.
COUNTER = "time,job,read_bytes (GB)\n0,A,100\n10,A,110\n20,A,120\n30,A,170\n60,A,200\n"


@pytest.fixture
def read(tmp_path):
    def read(text, sustained=60, encoding="utf-8"):
        (tmp_path / "trace.csv").write_bytes(text.encode(encoding))
        return read_source(tmp_path / "trace.csv", sustained).readings

    return read


def rates(values, step=10):
    return "time,job,read_rate (GB/s)\n" + "".join(f"{step * n},A,{value}\n" for n, value in enumerate(values, 1))


def test_a_counter_is_weighted_by_time_and_each_figure_has_its_window(read):
    (reads,) = read(COUNTER, sustained=20)
    assert (reads.tool, reads.name, reads.operation, reads.unit) == ("trace", "A", "read", "GB/s")
    assert (reads.mean, reads.highest, reads.lowest, reads.percentiles[95]) == approx((100 / 60, 5, 1, 5))
    assert (reads.duration, reads.bytes_moved, reads.warnings) == (60, approx(100e9), ())
    assert reads.windows == {
        "mean": "60 s from 0 s",
        "p95": "60 s from 0 s",
        "highest": "10 s from 20 s",
        "lowest": "20 s from 0 s",
    }


def test_rates_from_one_to_a_hundred(read):
    (reads,) = read(rates(range(1, 101)))
    assert (reads.mean, reads.percentiles[95], reads.highest, reads.lowest) == approx((50.5, 95, 100, 3.5))


def test_the_lowest_window_may_start_inside_a_sample(read):
    (reads,) = read(rates([9, 4, 0, 9]), sustained=15)
    assert (reads.lowest, reads.windows["lowest"]) == (approx(20 / 15), "15 s from 15 s")


def test_a_short_trace_says_how_long_its_window_really_was(read):
    (reads,) = read(rates([1, 3]), sustained=600)
    assert (reads.lowest, reads.windows["lowest"]) == (2, "20 s from 0 s")


def test_a_reset_is_neither_a_dip_nor_a_spike(read):
    (reads,) = read("time,job,read_bytes\n0,A,90e9\n10,A,110e9\n20,A,1e9\n30,A,21e9\n")
    assert (reads.mean, reads.lowest, reads.highest, reads.duration) == approx((2, 2, 2, 20))
    assert reads.warnings == ("Counter resets: 1. The step of each is left out",)


def test_a_failed_sample_is_no_spike(read):
    (reads,) = read("time,job,read_bytes (GB)\n0,A,500\n10,A,520\n20,A,0\n30,A,560\n40,A,580\n")
    assert (reads.mean, reads.highest) == approx((2, 2))


def test_a_gap_in_rates_is_left_out_and_no_window_spans_it(read):
    (reads,) = read("time,job,read_rate (GB/s)\n10,A,4\n20,A,0\n1020,A,0\n1030,A,8\n", sustained=20)
    assert (reads.mean, reads.lowest, reads.duration) == (3, 2, 40)
    assert "the longest 16.5 min" in reads.warnings[0]


def test_a_counter_knows_what_moved_in_a_gap(read):
    (reads,) = read("time,job,read_bytes (GB)\n0,A,0\n10,A,10\n20,A,20\n100,A,300\n")
    assert (reads.mean, reads.highest) == approx((3, 3.5))
    assert "hides any peak" in reads.warnings[0]


def test_jobs_and_operations_stay_apart_in_any_order(read):
    text = "job,time,write_bytes,open_ops,stat_rate\nB,10,5e9,,\nNA,0,0,0,7\nb,0,0,,\nNA,10,1e9,500,9\n"
    assert [(r.name, r.operation, r.mean, r.unit) for r in read(text)] == [
        ("B", "write", approx(0.5), "GB/s"),
        ("NA", "write", approx(0.1), "GB/s"),
        ("NA", "open", 50, "ops/s"),
        ("NA", "stat", 8, "ops/s"),
    ]


def test_nodes_sampled_in_turn_are_added_at_each_moment(read):
    rows = [f"{t},A,x,{t}" for t in range(0, 50, 10)] + [f"{t + 3},A,y,{2 * t}" for t in range(0, 50, 10)]
    (reads,) = read("\n".join(["time,job,node,read_bytes (GB)", *rows]), sustained=1)
    assert (reads.lowest, reads.highest, reads.clients, reads.windows["mean"]) == (
        approx(3),
        approx(3),
        2,
        "37 s from 3 s",
    )


def test_the_reset_of_one_node_is_no_dip_and_a_new_node_takes_over(read):
    x, y = [0, 10, 20, 30, 40], [50, 60, 0, 10, 20]
    rows = [f"{10 * n},A,{node},{value}" for node, values in (("x", x), ("y", y)) for n, value in enumerate(values)]
    (reads,) = read("\n".join(["time,job,node,read_bytes (GB)", *rows, "40,A,z,0", "50,A,z,20"]), sustained=1)
    assert (reads.lowest, reads.highest, reads.duration) == approx((2, 2, 40))


def test_without_a_job_column_the_file_names_the_job(read):
    assert read("time,read_rate\n0,1 GB/s\n1,8 Gbit/s\n")[0].name == "trace"


@pytest.mark.parametrize(
    ("heading", "first", "second", "zoned"),
    [
        ("time", "2026-03-13T13:00:00Z", "2026-03-13T14:00:10+01:00", True),
        ("time", "2026-03-13T09:30:00-03:30", "2026-03-13 18:30:10 +0530", True),
        ("timestamp", "2026-03-13 13:00:00", "2026-03-13 13:00:10.000", False),
        ("time (UTC)", "2026/03/13 13:00", "2026/03/13 13:00:10", True),
        ("time", "13.03.2026 13:00:00", "13.03.2026 13:00:10", False),
        ("time", "3/13/2026 1:00:00 PM", "3/13/2026 1:00:10 PM", False),
        ("time", "13 Mar 2026 13:00:00 UTC", "13 Mar 2026 13:00:10 UTC", True),
        ("time", "1773406800", "1773406810", True),
        ("time", "1773406800000", "1773406810000", True),
        ("time_ms", "1773406800000", "1773406810000", True),
    ],
)
def test_spellings_of_time(read, heading, first, second, zoned):
    (reads,) = read(f"{heading},job,read_bytes\n{first},A,0\n{second},A,20000000000\n")
    assert (reads.mean, reads.started) == (approx(2), datetime(2026, 3, 13, 13, tzinfo=UTC if zoned else None))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Export\r\n\r\nTime;Job;Read rate (GB/s);Remark\r\n0;A;1,5;x\r\n;;;\r\n10;A;2,5;\r\n", "utf-8-sig"),
        ("time,job,read_rate\ns,,MB/s\n0,A,1500\n10,A,2500\nTotal,,4000\n", "utf-8"),
        ("time\tjob\tread-rate [MB/s]\n0\tA\t1,500.0\n10\tA\t2,500\n\nExported by hand\n", "utf-16"),
        ("time;job;read_rate (MB/s)\r0;é;1.500,0\r5;é;n/a\r10;é;2.500\r", "cp1252"),
        ("time, job, read_rate\n0, A, 1.5 GB/s,\n# later\ntime, job, read_rate\n1 min, A, 20 Gbps,\n", "utf-8"),
        ('time,job,read_rate (GB/s)\n0:00:00,"A, B","1,5"\n0:00:00,"A, B","1,5"\n0:00:10,"A, B","2,5"\n', "utf-8"),
    ],
)
def test_files_as_people_save_them(read, text, encoding):
    (reads,) = read(text, encoding=encoding)
    assert (reads.mean, reads.highest) == approx((2, 2.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("a,b\n1,2\n", "not output of fio"),
        ("Run status group 0 (all jobs):\n", "--output-format=json"),
        ("time,job\n0,A\n", "no counter or rate"),
        ("time,job,read_bytes\n", "no rows"),
        ("time,job,read_bytes\n0,A,1\n", "at least two samples"),
        ("time,job,read_rate\n0,A,1\n1,A,2\n", "line 2: read_rate: a data rate needs a unit"),
        ("time,job,read_rate (gb/s)\n0,A,1\n", "bits or bytes"),
        ("time,job,read_byts,write_bytes\n0,A,1,1\n", "Did you mean read_bytes"),
        ("Title\ntime,job,read_bytes\n0,A,1\n\n1,A,many\n", 'line 5: read_bytes: "many"'),
        ("time,job,read_bytes\n0,A,1\n1,A,inf\n", "line 3: read_bytes"),
        ("time,job,read_bytes\n0,A,1\n1,A,-1\n", "line 3: read_bytes: it is negative"),
        ("time,job,read_bytes\n0,A,1\n,A,2\n", "line 3: time: this row has no time"),
        ("time,job,read_bytes\n0,,1\n1,,2\n", "line 2: job"),
        ("time,job,read_bytes\n0,A,1\n1,,2\n", "line 3: job"),
        ("time,job,read_bytes\n0,A,1\n0,A,2\n", "line 3: .*Add a node column"),
        ("time,job,read_rate (GB/s)\n0,A,1,5\n", "line 2: this row has 4 cells, but there are 3"),
        ("Title\ntime,job,read_rate (GB/s)\n0,A,1\n0,A,1,5,5\n", "line 4: this row has 5 cells, but there are 3"),
        ('time,job,read_rate (GB/s)\n0,A,1\n0,"A,1\n', "line 3: a quote is not closed"),
        ("time;job;read_rate (GB/s)\n0;A;1.500\n1;A;2.500\n", "could be 1500 or 1.5"),
        ("time,job,read_bytes,read_rate (GB/s)\n0,A,1,1\n", "says the same"),
        ("time,job,read_bytes\n03/04/2026 10:00,A,1\n", "day first or month first"),
        ("time,job,read_bytes\n2026-03-03T10:00Z,A,1\n2026-03-03T10:01,A,2\n", "line 3: time: some times have a zone"),
        ("time,job,read_bytes\n46084.5,A,1\n46084.6,A,2\n", "a spreadsheet's date"),
        ("time,job,read_bytes\n20260303100000,A,1\n", "neither Unix time"),
        (rates([5, 3, 6, 2, 7, 1]).replace("read_rate (GB/s)", "read_bytes"), "not one running total"),
        ("time,job,read_bytes,event\n0,A,1,checkpoint\n", "separate files"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(WorkbookError, match=message):
        read(text)


@pytest.mark.parametrize("word", ["Total", "Grand total", "Subtotal:", "SUM", "Gesamt"])
def test_a_trace_and_an_inventory_leave_out_the_same_totals(tmp_path, word):
    (trace := tmp_path / "trace.csv").write_text(f"time,read_rate (GB/s)\n0,1\n{word},1\n10,3\n{word},4\n")
    (nodes := tmp_path / "nodes.csv").write_text(
        "time,node,read_rate (GB/s)\n" + "".join(f"{t},x,2\n{t},{word},2\n" for t in (0, 10))
    )
    (jobs := tmp_path / "jobs.csv").write_text(f"name,read_rate (GB/s)\nA,1\n{word},1\n")
    inventory, sources = read_inventory(jobs), [read_source(trace), read_source(nodes)]
    assert inventory.names("jobs") == ["A"]
    assert [source.readings[0].mean for source in sources] == [2, 2]
    assert all("taken for a sum" in each.notes[0].message for each in (inventory, *sources))


def test_a_job_that_is_called_total_has_times_and_stays(read):
    assert [(r.name, r.mean) for r in read("job,time,read_rate (GB/s)\nTotal,0,1\nTotal,10,3\n")] == [("Total", 2)]


def test_a_row_of_units_gives_the_unit_of_time(read):
    assert read("time,read_bytes\nms,GB\n0,0\n500,1\n")[0].mean == approx(2)
    assert read("time,read_bytes\ndays,GB\n0,0\n1,86400\n")[0].mean == approx(1)
    with pytest.raises(WorkbookError, match='"ticks" is not a unit'):
        read("time,read_bytes\nticks,GB\n0,0\n500,1\n")


def test_a_trace_pasted_from_markdown(read):
    assert read("| time | read_bytes (GB) |\n| --- | --- |\n| 0 | 0 |\n| 10 | 20 |\n")[0].mean == approx(2)
