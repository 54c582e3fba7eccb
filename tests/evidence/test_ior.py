from datetime import datetime

import pytest
from pytest import approx

from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError
from workbook.evidence import FailedRun

GB = 2**20 / 1e9  # in one MiB
BANNER = """IOR-4.0.0: MPI Coordinated Test of Parallel I/O
Began               : Tue Mar  3 10:00:00 2026
Command line        : ior -F -C -e -i 2 -o /mnt/test/data
"""
TEST = """TestID              : 0
StartTime           : Tue Mar  3 10:00:01 2026

Options:
api                 : POSIX
test filename       : /mnt/test/data
access              : file-per-process
ordering inter file : constant task offset
task offset         : 1
nodes               : 2
tasks               : 8
repetitions         : 2
aggregate filesize  : 8 GiB

Results:

access    bw(MiB/s)  IOPS       Latency(s)  block(KiB) xfer(KiB)  open(s)    wr/rd(s)   close(s)   total(s)   iter
------    ---------  ----       ----------  ---------- ---------  --------   --------   --------   --------   ----
write     1024.00    1025.00    0.007000    1048576    1024.00    0.001000   7.99       0.001000   8.00       0
read      2048.00    2049.00    0.003000    1048576    1024.00    0.001000   3.99       0.001000   4.00       0
write     4096       4097       0.001000    1048576    1024.00    0.001000   1.99       0.001000   2.00       1
read      2048.00    2049.00    0.003000    1048576    1024.00    0.001000   3.99       0.001000   4.00       1
remove    -          -          -           -          -          -          -          -          0.100000   1
Max Write: 4096.00 MiB/sec (4294.97 MB/sec)
"""
SUMMARY = """
Summary of all tests:
Operation   Max(MiB)   Min(MiB)  Mean(MiB)     StdDev Stonewall(s) Stonewall(MiB) Test# #Tasks tPN reps
write        4096.00    1024.00    2560.00    1536.00         1.00       99999.00     0      8   4    2
"""
VERSION_3_0 = """IOR-3.0.1: MPI Coordinated Test of Parallel I/O
Command line used: ior -w -B
Test 0 started: Tue Mar  3 10:00:01 2026
Summary:
\ttest filename      = data
\tclients            = 12 (4 per node)
access    bw(MiB/s)  block(KiB) xfer(KiB)  open(s)    wr/rd(s)   close(s)   total(s)   iter
write     500.00     1024.00    256.00     0.001      2.99       0.001      3.00       0
"""
# Keys repeat, and commas and brackets are out of place.
BROKEN_JSON = """{
  "Version": "3.2.1", "Began": "Tue Mar  3 10:00:00 2026", "Command line": "ior -f script",
  "tests": [ { "TestID": 0, "Used Inodes" : -nan
  "Parameters": {"testID": 0, "fsync": 1, "fsyncperwrite": 0, "nodes": 2, "blockSize": 1, "blockSize": 1}
  "Options": {"access": "single-shared-file", "tasks": 8, "repetitions": 2},
  "Results": [ [ {"access": "write", "bwMiB": 100.0, "totalTime": 3.0}, ] [
    {"access": "write", "bwMiB": 300.0, "totalTime": 1.0} ], "max": {"writeMiB": 300.0} }
  "summary": [{"operation": "write", "TestID": 0, "bwMaxMIB": 300.0}]
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "out").write_text(text, encoding="utf-8")
        return read_evidence(tmp_path / "out")

    return read


@pytest.mark.parametrize("summary", ["", SUMMARY])
def test_every_iteration_counts_and_never_the_headline_or_the_stonewall_rate(read, summary):
    writes, reads = read(BANNER + TEST + summary)
    assert (writes.lowest, writes.mean, writes.highest) == approx((1024 * GB, 2560 * GB, 4096 * GB))
    assert writes.runs == approx((1024 * GB, 4096 * GB))
    assert (writes.clients, writes.processes, writes.duration, writes.bytes_moved) == (2, 8, 2, 8 * 2**30)
    assert (writes.target, writes.started) == ("/mnt/test/data", datetime(2026, 3, 3, 10, 0, 1))
    assert (writes.durable, reads.cached, reads.mixed, reads.warnings) == (True, False, False, ())
    assert "4.0 times the worst" in writes.warnings[0]


def test_a_summary_alone_is_read_by_its_column_names(read):
    (writes,) = read(BANNER + SUMMARY)
    assert (writes.lowest, writes.runs, writes.run_count, writes.clients) == (approx(1024 * GB), (), 2, 2)


def test_runs_and_tests_in_one_file_stay_apart(read):
    second = TEST.replace("TestID              : 0", "TestID              : 1").replace("1024.00    1025", "512 1")
    readings = read(BANNER + TEST + second + SUMMARY + BANNER.replace(" -e", "") + TEST)
    writes = [(r.name, round(r.lowest / GB), r.durable) for r in readings if r.operation == "write"]
    assert writes == [("test 0", 1024, True), ("test 1", 512, True), ("test 0", 1024, False)]


def test_the_columns_of_version_3_0(read):
    (writes,) = read(VERSION_3_0)
    assert (writes.mean, writes.duration, writes.clients, writes.processes) == (approx(500 * GB), 3, 3, 12)
    assert (writes.direct, writes.durable) == (True, False)


def test_output_pasted_from_a_terminal_into_an_email(read):
    pasted = "".join(f"\x1b[32m{line}\x1b[0m\n" for line in (BANNER + TEST).replace(" ", "\u00a0").splitlines())
    assert read(pasted) == read(BANNER + TEST)


def test_invalid_json(read):
    (writes,) = read(BROKEN_JSON)
    assert (writes.runs, writes.durable, writes.clients) == (approx((100 * GB, 300 * GB)), True, 2)


@pytest.mark.parametrize(
    ("flag", "durable"),
    [("-Y", True), ("-ke", True), ("-O fsync=1", True), ("-O fsync=0", False), ("-E", False), ("-f script", None)],
)
def test_durability(read, flag, durable):
    assert read(BANNER.replace("-e", flag) + TEST)[0].durable is durable


def test_a_backend_that_cannot_sync(read):
    warning = "WARNING: fsync() not supported in selected backend. Using value of 0.\n"
    assert read(BANNER + warning + TEST)[0].durable is False


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("constant task offset", "no tasks offsets"),
        ("nodes               : 2", "nodes : 1"),
        ("set         : 1", "set : 2"),
    ],
)
def test_reads_that_return_to_their_writer_could_be_cached(read, old, new):
    assert read(BANNER + TEST.replace(old, new))[1].cached is True
    assert read(BANNER.replace("-e", "--posix.odirect") + TEST.replace(old, new))[1].cached is False


@pytest.mark.parametrize(("deadline", "wear_out", "cut"), [(7, 0, True), (7, 1, False), (300, 0, False)])
def test_stonewalling(read, deadline, wear_out, cut):
    options = f"stonewallingTime    : {deadline}\nstoneWallingWearOut : {wear_out}\nResults:"
    assert read(BANNER + TEST.replace("Results:", options))[0].stonewalled is cut


def test_a_file_cut_short_says_so(read):
    writes, _ = read(BANNER + TEST[: TEST.index("4097")])
    assert (writes.run_count, writes.warnings) == (1, ("Only 1 of 2 iterations are in the file",))


@pytest.mark.parametrize(
    "text",
    [
        TEST + "ERROR: write(3, 0x1, 1048576) failed, (aiori-POSIX.c:1)\n",
        TEST + "WARNING: Incorrect data on read (4 errors found).\n",
        TEST.replace("write     4096 ", "write     0 "),
        TEST[: TEST.index("write     1024")],
    ],
    ids=["error", "bad data", "no rate", "no result"],
)
def test_a_failed_run_is_no_reading(read, text):
    with pytest.raises(FailedRun):
        read(BANNER + text)


def test_a_dry_run_is_refused(read):
    with pytest.raises(WorkbookError, match="dry run"):
        read(BANNER + TEST.replace("Results:", "dryRun              : 1"))
