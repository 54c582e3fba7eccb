"""Files that give reason to doubt a combined result, an exporter's habits, and usual output that was once refused."""

import json
from pathlib import Path

import pytest
from pytest import approx

from tests.evidence.test_fio import document, job
from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError
from workbook.evidence import FailedRun
from workbook.evidence.report import evidence_blocks
from workbook.evidence.source import read_source
from workbook.formats.report.render import as_text

MISREAD = Path(__file__).parents[1] / "cases" / "misread"
FIO_TEXT = (MISREAD / "fio-text.txt").read_text()


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "out").write_text(text)
        return read_evidence(tmp_path / "out")

    return read


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("iperf3-bidir.json", {"send": 9, "receive": 2}),
        ("mdtest-summary.txt", {"create": 64_000, "stat": 40_000, "delete": 80_000}),
        ("sadf-two-hosts.csv", {"read": 2.048}),
        ("clocks-forward.csv", {"read": 1}),
        ("fio-text.txt", {"read": 0.0234}),
        ("grafana-columns.csv", {"read": 3.5, "write": 0.35}),
        ("io500-summary.txt", {"write": 107.374}),
    ],
)
def test_the_right_means(name, expected):
    assert {r.operation: r.mean for r in read_evidence(MISREAD / name)} == approx(expected, rel=1e-5)


def test_a_summary_that_contradicts_its_runs_is_told():
    create, stat, _ = read_evidence(MISREAD / "mdtest-summary.txt")
    assert (create.warnings, stat.highest, stat.duration) == ((), 40_000, 8)
    assert "it says 120,000 ops/s" in stat.warnings[-1]


def test_a_summary_of_ior_that_contradicts_its_runs(read):
    text = "IOR-4.0.0: MPI Coordinated\naccess bw(MiB/s) total(s)\nwrite 100 1\nOperation Max(MiB) Mean(MiB) reps\n"
    assert "it says 900 MiB/s" in read(text + "write 900 900 1\n")[0].warnings[-1]
    assert "summary" not in str(read(text + "write 100 100 1\n")[0].warnings)


def test_runs_with_one_name_are_told_apart():
    readings = read_evidence(MISREAD / "two-runs.txt")
    assert [(r.repeat, r.mean) for r in readings] == [(1, 800), (2, 700)]
    text = " ".join(as_text(evidence_blocks(readings)).split())
    assert "10 tasks (run 2) create ops/s 600 700" in text
    assert "10 tasks (run 2): started 2026-01-05 10:00:00; ./mdtest '-F' '-u'" in text


def test_a_warning_names_its_own_run(read):
    synced, buffered = ({"rw": "write", "end_fsync": flag} for flag in "10")
    readings = read(document(job(write=(1, 1), options=synced), job(group=1, write=(1, 1), options=buffered)))
    assert "- a (run 2), write: The writes were not synced" in as_text(evidence_blocks(readings))


def test_one_jobs_options_do_not_speak_for_its_group(read):
    text = (MISREAD / "fio-half-synced.json").read_text()
    assert read(text)[0].durable is None
    assert read(text.replace('"rate" : "20m"', '"end_fsync" : "1"'))[0].durable is True
    assert read(text.replace('"rate" : "20m"', '"numjobs" : "2"'))[0].durable is True  # copies of one job


def test_one_jobs_direct_reads_do_not_speak_for_its_group(read):
    options = {"rw": "read", "direct": "1", "group_reporting": "1"}
    assert read(document(job(read=(1, 10), options=options, job_runtime=13_000)))[0].cached is None
    assert read(document(job(read=(1, 10), options=options, job_runtime=10_000)))[0].cached is False


@pytest.mark.parametrize("waits", [{"wait_for": "a"}, {"startdelay": "10"}])
def test_a_reported_group_whose_jobs_took_turns_is_refused(read, waits):
    with pytest.raises(WorkbookError, match="did not start together"):
        read(document(job(write=(200, 10), options={"group_reporting": "1", **waits}, job_runtime=20_000)))


def test_jobs_that_started_one_after_another_are_not_added(read):
    def means(later):
        jobs = job(write=(100, 10), job_start=1000), job("b", write=(100, 10), job_start=later)
        return [reading.mean for reading in read(document(*jobs))]

    assert (means(11_050), means(1200)) == ([0.01, 0.01], [0.02])


def test_global_options_of_one_client_do_not_speak_for_all(read):
    text = document(job(write=(1, 1), options={"rw": "write"}))[:-1]
    assert read(text + ', "global options": {"bs": "1m"}, "global options": {"end_fsync": "1"}}')[0].durable is None


def test_a_figure_that_stands_twice_is_refused(read):
    with pytest.raises(WorkbookError, match="bw_bytes stands twice"):
        read(document(job(write=(1, 1))).replace('"bw_bytes": 1000000.0', '"bw_bytes": 1, "bw_bytes": 2'))


def test_udp_both_ways_in_older_versions(read):
    start = {"version": "iperf 3.9", "test_start": {"num_streams": 1}}
    sums = [{"bits_per_second": rate, "bytes": 1, "seconds": 1, "lost_percent": 50} for rate in (8e9, 2e9)]
    end = ", ".join(f'"sum": {json.dumps(each)}' for each in sums)
    assert [r.mean for r in read(f'{{"start": {json.dumps(start)}, "end": {{{end}}}}}')] == [4, 1]


def test_fio_text_says_what_it_cannot_show(read):
    (writes,) = read(FIO_TEXT.replace("read:", "write:").replace("READ", "WRITE"))
    assert (writes.name, writes.processes, writes.duration, writes.bytes_moved) == ("seq", 1, 0.358, 8_389_000)
    assert (writes.durable, writes.warnings) == (None, ("The file does not say whether the writes were synced",))


def test_fio_text_of_several_runs_and_of_interim_reports(read):
    report = FIO_TEXT[FIO_TEXT.index("seq: (groupid") :].replace("23.4MB/s", "50.0MB/s")
    assert [r.mean for r in read(FIO_TEXT + report)] == [0.05]
    assert [r.mean for r in read(FIO_TEXT + "fio-3.33\n" + report)] == approx([0.0234, 0.05])


def test_fio_text_of_version_2_is_refused(read):
    status = "  WRITE: io=1024.0MB, aggrb=102400KB/s, minb=102400KB/s, maxb=102400KB/s, mint=10240msec, maxt=10240msec"
    with pytest.raises(WorkbookError, match="fio 2, whose units are ambiguous"):
        read(f"Run status group 0 (all jobs):\n{status}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FIO_TEXT.replace("err= 0", "err=28 (No space left on device)"), "met error 28"),
        (FIO_TEXT.partition("Run status")[0], "ends before"),
        (FIO_TEXT.replace("psync", "null"), "moves no data"),
        (FIO_TEXT + "All clients: (groupid=0, jobs=2): err= 0: pid=0: x\n", "which client"),
        (FIO_TEXT.replace("   READ", "  MIXED"), "unified_rw_reporting"),
        ("[ior-easy-write]\nscore = 1\n", "result_summary.txt"),
        ("host,rate\nn1,5\n", 'no heading is a time, in "host", "rate"'),
    ],
)
def test_refusals_say_what_was_found(read, text, message):
    with pytest.raises(WorkbookError, match=message):
        read(text)


def test_each_phase_of_io500(read):
    lines = [
        "[RESULT]    mdtest-easy-write       12.500000 kIOPS : time 20.000 seconds [INVALID]",
        "[      ]            timestamp        0.000000 kIOPS : time 0.001 seconds",
        "[RESULT]                 find      900.000000 kIOPS : time 3.000 seconds",
        "[RESULT] BW   phase 3   ior_easy_read     2.449 GB/s : time  58.27 seconds",
        "[SCORE ] Bandwidth 9.0 GiB/s : IOPS 9.0 kiops : TOTAL 9.0",
    ]
    create, reads = read("\n".join(lines))
    assert (create.operation, create.mean, reads.operation, reads.mean) == ("create", 12_500, "read", 2.449)
    assert "invalid" in create.warnings[0]
    with pytest.raises(FailedRun):
        read("\n".join(["ERROR INVALID (main.c:391) DRY RUN MODE ACTIVATED", *lines]))


def counter(day, minutes):
    """1 GB/s, sampled every 15 minutes, at these minutes of the local clock."""
    rows = [f"{day} {minute // 60:02}:{minute % 60:02}:00,{900 * n}\n" for n, minute in enumerate(minutes)]
    return "time,read_bytes (GB)\n" + "".join(rows)


@pytest.mark.parametrize(
    ("day", "minutes"),
    [
        ("2026-03-08", [*range(0, 120, 15), *range(180, 300, 15)]),
        ("2026-10-25", [*range(0, 180, 15), *range(120, 300, 15)]),
    ],
)
def test_a_change_of_clocks_is_left_out(read, day, minutes):
    (reads,) = read(counter(day, minutes))
    assert (reads.lowest, reads.highest) == approx((1, 1))
    assert f"The clocks may have changed on {day}" in reads.warnings[0]


def test_an_hour_without_samples_on_another_day_is_no_change_of_clocks(read):
    (reads,) = read(counter("2026-03-25", [*range(0, 120, 15), *range(180, 300, 15)]))
    assert (reads.lowest, reads.warnings) == (approx(0.2), ())


def test_an_event_across_a_change_of_clocks_is_told(tmp_path):
    (tmp_path / "t.csv").write_text("job,event,start,end\nA,restore,2026-03-29 01:58,2026-03-29 03:02\n")
    assert "an hour out" in read_source(tmp_path / "t.csv").notes[0].message


@pytest.mark.parametrize("word", ["null", "undefined", "NaN", "No data", "None", "#N/A", "-"])
def test_an_exporters_word_for_no_sample(read, word):
    assert read(f"time,read_rate (GB/s)\n0,1\n10,{word}\n20,3\n")[0].mean == 2


def test_a_mark_before_the_headings_is_no_part_of_them(read):
    assert read("# time,read_bytes (GB)\n0,0\n10,20\n")[0].mean == approx(2)
    rows = "time,read_rate (GB/s)\nx,0,1\nx,10,1\n"
    assert (read(f"#job,{rows}")[0].name, read(f"##job,{rows}")[0].name) == ("x", "out")
