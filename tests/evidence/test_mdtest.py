from datetime import datetime

import pytest

from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError
from workbook.evidence import FailedRun

LAUNCH = """-- started at 03/04/2026 10:00:00 --

mdtest-4.0.0 was launched with 8 total task(s) on 2 node(s)
Command line used: mdtest '-F' '-n' '1000' '-i' '2' '-N' '1' '-Y' '-d' '/mnt/test/md'
8 tasks, 8000 files
"""
RATES = """
SUMMARY rate (in ops/sec): (of 2 iterations)
   Operation                     Max            Min           Mean        Std Dev
   ---------                     ---            ---           ----        -------
   Directory creation            9.000          9.000          9.000          0.000
   File creation              4000.000       2000.000       3000.000       1414.214
   File stat                  8000.000       8000.000       8000.000          0.000
   File read                  7000.000       7000.000       7000.000          0.000
   File removal                  0.000          0.000          0.000          0.000
   File create (stonewall)          NA             NA       9999.000             NA
   Tree creation                 5.000          5.000          5.000          0.000
"""
TIMES = """
SUMMARY time (in ms/op): (of 2 iterations)
   File creation                 4.000          2.500          3.000          1.414
   File stat                     1.000          1.000          1.000          0.000
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "out").write_text(text)
        return read_evidence(tmp_path / "out")

    return read


def test_rates_are_not_times_and_a_zero_did_not_run(read):
    create, stat = read(LAUNCH + RATES + TIMES)
    assert (create.operation, create.lowest, create.mean, create.highest) == ("create", 2000, 3000, 4000)
    assert (create.unit, create.run_count, create.runs, create.duration) == ("ops/s", 2, (), 2.5)
    assert (create.clients, create.processes, create.target, create.durable) == (2, 8, "/mnt/test/md", True)
    assert (stat.operation, stat.mean, stat.cached, stat.started) == ("stat", 8000, False, datetime(2026, 3, 4, 10))


def test_without_times_the_shortest_run_follows_from_the_file_count(read):
    assert read(LAUNCH + RATES)[0].duration == 2


def test_verbose_output_gives_every_run(read):
    line = "V-1: Rank   0 Line  1435   File creation     :          2.000 sec,       {}.000 ops/sec\n"
    assert read(LAUNCH + line.format(4000) + line.format(2000) + RATES)[0].runs == (4000, 2000)


def test_columns_for_each_rank_are_passed_over(read):
    assert read(LAUNCH + RATES.replace("File creation ", "File creation  600.0 200.0 400.0"))[0].lowest == 2000


def test_several_launches_and_task_counts(read):
    stepped = LAUNCH.replace("8 tasks, 8000", "4 tasks, 4000") + RATES + "8 tasks, 8000 files\n" + RATES
    creates = [r for r in read(stepped + LAUNCH.replace("'-Y' ", "") + RATES) if r.operation == "create"]
    assert [(r.processes, r.clients, r.durable) for r in creates] == [(4, None, True), (8, 2, True), (8, 2, False)]


def test_looking_up_ones_own_files_could_be_cached(read):
    assert read(LAUNCH.replace("'-N' '1' ", "") + RATES)[1].cached is True


def test_times_alone_are_refused(read):
    with pytest.raises(WorkbookError, match="times and no rates"):
        read(LAUNCH + TIMES)


@pytest.mark.parametrize(
    "rest",
    ["", "WARNING: unable to create file x\n" + RATES, "03/04/2026 10:00:01: Process 1: FAILED in f, x\n" + RATES],
)
def test_a_failed_run_is_no_reading(read, rest):
    with pytest.raises(FailedRun):
        read(LAUNCH + rest)
