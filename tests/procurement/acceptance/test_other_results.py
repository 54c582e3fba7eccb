"""Results that no kit made: judged where the file shows them to be comparable, and only there."""

import json

import pytest

from tests.procurement.acceptance.tool_output import NOON, fio_entry, fio_json, ior_text, iperf3_json, mdtest_text
from tests.support.examples import evaluate, example_evaluation
from tests.support.public import public
from workbook.errors import WorkbookError
from workbook.procurement.acceptance.judge import judge

# Reads 10 GB/s over 5 × 4 × 100 GB = 2 TB; writes 1 TB / 100 s = 10 GB/s; 1,000 ops/s; 10 × 8 ÷ 0.8 = 100 Gb/s.
JOB = {
    "name": "train", "nodes": 4, "readers": 8, "writers": 8, "read_rate": "10 GB/s", "stat_rate": "750 /s",
    "create_rate": "250 /s", "checkpoint_size": "1 TB", "checkpoint_interval": "1 h", "checkpoint_pause": "100 s",
    "retained": 1,
}  # fmt: skip
SITE = {"node_memory": "100 GB", "network_efficiency": "80%", "network_margin": 0}
PLAN_DATA = [{"name": "corpus", "size": "10 TB"}]
PLAN = evaluate({"jobs": [JOB], "site": SITE, "data": PLAN_DATA})
IOR = "ior -a POSIX -F -e -C -l random -o /mnt/x"
READER = {"rw": "read", "direct": "1", "numjobs": "2", "size": "250000000000", "directory": "/mnt"}
WRITER = READER | {"rw": "write", "end_fsync": "1"}


@pytest.fixture
def verdict(tmp_path):
    def of(id, *texts, evaluation=PLAN):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.txt").write_text(text)
        found = next(each for each in judge(evaluation, [tmp_path]).verdicts if each.requirement.id == id)
        return ": ".join([found.result, *found.reasons])

    return of


def ior(command=IOR, nodes=4, tasks=8, size=1e12, writes=(11e9,) * 10, reads=()):
    return ior_text(command, nodes, tasks, size, writes, reads)


def fio(*jobs, rate=11e9, seconds=600, hosts=4, zone=0):
    """Three runs, an hour apart, of jobs that start together."""
    entries = [
        fio_entry(job["rw"], job, rate / hosts, seconds, host=f"node{host}") for host in range(hosts) for job in jobs
    ]
    return [fio_json(entries, {}, NOON + 3600 * run, zone) for run in range(3)]


def mdtest(create=2000, stat=2000, arguments=("-N", "1"), nodes=4, items=100_000, **more):
    return mdtest_text(arguments, nodes, 8, items, {"File creation": create, "File stat": stat}, **more)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "pass"),
        ({"writes": (50e9,) * 9 + (9.9e9,)}, "fail: write: 9.9 GB/s, where at least 10 GB/s is needed"),
        ({"writes": (9.9999e9,)}, "fail: write: 9.9999 GB/s, where at least 10 GB/s is needed"),
        ({"writes": (11e9,) * 9}, "not comparable: too few repeats: 9 of 10"),
        ({"command": IOR.replace(" -e", "")}, "not comparable: unsynced writes"),
        ({"command": "ior -f script -o /mnt/x"}, "not comparable: the file does not say that the writes were synced"),
        ({"command": f"{IOR} -D 30"}, "not comparable: stonewalled: the rate leaves stragglers out"),
        ({"command": f"{IOR} -O minTimeDuration=90"}, "not comparable: the file does not say how much distinct data"),
        ({"command": IOR.replace(" -l random", "")}, "not comparable: IOR wrote compressible data"),
        ({"command": IOR.replace("-l random", "--dataPacketType=incompressible")}, "pass"),
        ({"command": IOR.replace("random", "offset"), "writes": (9e9,)}, "fail: write: 9 GB/s"),
        ({"nodes": 2}, "not comparable: too few clients: 2 of 4"),
        ({"nodes": 2, "writes": (1e9,) * 10}, "not comparable: too few clients: 2 of 4"),
        ({"tasks": 4}, "not comparable: too few writers: 4 of 8"),
        ({"tasks": 64}, "not comparable: too many writers: 64 in place of 8"),
        ({"nodes": 12, "tasks": 12}, "pass"),
        ({"size": 1e11}, "not comparable: too little data: 100 GB of 1 TB"),
    ],
)
def test_writes(verdict, change, expected):
    assert verdict("R02", ior(**change)).startswith(expected)


def test_one_low_file_among_good_ones_fails(verdict):
    assert verdict("R02", ior(), ior(writes=(8e9,))).startswith("fail: write: 8 GB/s")


def test_copies_of_a_run_are_not_repeats(verdict):
    assert verdict("R01", *[fio(READER)[0]] * 3) == "not comparable: too few repeats: 1 of 3"


@pytest.mark.parametrize(
    ("options", "change", "expected"),
    [
        ({}, {}, "pass"),
        ({}, {"rate": 10e9}, "pass"),
        ({}, {"rate": 9e9}, "fail: read: 9 GB/s"),
        ({}, {"seconds": 30}, "not comparable: too short: 30 s of 300 s"),
        ({}, {"seconds": 20, "rate": 100e9}, "pass"),  # it read all 2 TB
        ({"direct": "0", "invalidate": "0"}, {}, "not comparable: a cache could have served the reads"),
        ({"size": "1g"}, {}, "not comparable: too little data: 8.59 GB of 2 TB"),
        ({"filename": "one"}, {}, "not comparable: too little data: 1 TB of 2 TB"),
        ({"unique_filename": "0"}, {}, "not comparable: too little data: 500 GB of 2 TB"),
        ({"size": "50%"}, {}, "not comparable: the file does not say how much distinct data it used"),
    ],
)
def test_reads(verdict, options, change, expected):
    assert verdict("R01", *fio(READER | options, **change)).startswith(expected)


SAMPLES = evaluate({"jobs": [JOB | {"sample_size": "4 kB", "queue_depth": 4}], "site": SITE, "data": PLAN_DATA})


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "pass"),
        ({"bs": "4k,4m", "iodepth": "64", "ioengine": "psync"}, "pass"),
        ({"bs": "4m"}, "not comparable: too large requests: 4.194 MB on average, in place of 4.096 kB"),
        ({"bssplit": "4k/90:1m/"}, "not comparable: too large requests: 108.5 kB"),
        ({"bsrange": "4k-64k"}, "not comparable: too large requests"),
        ({"bs": "$pagesize*256"}, "not comparable: the file does not say how large"),
        ({"rw": "read"}, "not comparable: sequential reads"),
        ({"rw": "randread:512"}, "not comparable: sequential reads"),
        ({"percentage_random": "0"}, "not comparable: sequential reads"),
        ({"numjobs": "16"}, "not comparable: too many readers: 64 in place of 8"),
        ({"iodepth": "64"}, "not comparable: too deep a queue: 64 requests in place of 4"),
        ({"random_distribution": "zipf:1.2"}, "not comparable: it favoured a part of the data"),
        ({"ramp_time": "60s"}, "not comparable: its start is left out"),
    ],
)
def test_small_reads_pass_only_as_they_were_asked(verdict, options, expected):
    job = READER | {"rw": "randread", "ioengine": "libaio", "iodepth": "4"} | options
    assert verdict("R01", *fio(job), evaluation=SAMPLES).startswith(expected)


def test_bulk_reads_by_ior_do_not_show_small_ones(verdict):
    run = ior(size=2e12, reads=(11e9,) * 3).replace("aggregate filesize", "xfersize : 4 MiB\naggregate filesize")
    assert verdict("R01", run, evaluation=SAMPLES).startswith("not comparable: too large requests: 4.194 MB")


@pytest.mark.parametrize(
    ("options", "passes"),
    [
        ({"zero_buffers": "0"}, True),
        ({"scramble_buffers": "0", "refill_buffers": "1"}, True),
        ({"zero_buffers": ""}, False),
        ({"buffer_compress_percentage": "50"}, False),
        ({"dedupe_percentage": "50"}, False),
        ({"buffer_pattern": "0"}, False),
        ({"scramble_buffers": "0"}, False),
    ],
)
def test_writes_that_compress_or_deduplicate_pass_nothing(verdict, options, passes):
    found = verdict("R06", *fio(WRITER | options, seconds=3600))
    assert found.startswith("pass" if passes else "not comparable: the data can be compressed")


def test_writes_of_fio_without_the_kit_ask_for_the_job_file(verdict, tmp_path):
    assert verdict("R06", *fio(WRITER, seconds=3600)) == "pass"
    (notes,) = (each.notes for each in judge(PLAN, [tmp_path]).verdicts if each.requirement.id == "R06")
    assert "zero_buffers" in notes[0]


def test_reads_back_on_the_writers_own_node_may_be_cached(verdict):
    run = {"size": 2e12, "reads": (11e9,) * 3}
    assert verdict("R01", ior(**run)) == "pass"
    assert verdict("R01", ior(IOR.replace(" -C", ""), **run)) == "not comparable: a cache could have served the reads"


def test_reads_need_the_clients_memory(verdict):
    assert "the inventory needs node_memory" in verdict("R01", *fio(READER), evaluation=evaluate({"jobs": [JOB]}))


def test_many_clients_do_not_show_what_one_can_read(verdict):
    assert verdict("R07", *fio(READER)).startswith("not comparable: too many clients: 4 in place of 1")


def test_separate_reads_and_writes_are_not_mixed(verdict):
    found = verdict("R04", *fio(READER), *fio(WRITER), mdtest(items=500_000))
    assert found.startswith("not comparable") and "not mixed" in found


@pytest.mark.parametrize(
    ("zone", "starts", "expected"),
    [
        (0, (0, 205, 410), "pass"),
        (2, (7200, 7405, 7610), "pass"),  # mdtest prints local time
        (-5, (0, 205, 410), "not comparable: not mixed: no metadata operations"),
        (0, (0,), "not comparable: not mixed: mdtest ran for only 33% of the window"),
    ],
)
def test_metadata_must_run_in_the_mixed_window(verdict, zone, starts, expected):
    launches = [mdtest(items=200_000, at=NOON + 3600 * run + start) for run in range(3) for start in starts]
    assert verdict("R04", *fio(READER, WRITER, zone=zone), *launches).startswith(expected)


def test_a_launch_whose_later_phases_met_no_load_is_not_mixed(verdict):
    launches = [mdtest(items=1_200_000, at=NOON + 3600 * run) for run in range(3)]
    assert "lies within the window" in verdict("R04", *fio(READER, WRITER), *launches)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "pass"),
        ({"create": 400, "stat": 2000}, "pass"),  # 1 / (0.25 / 400 + 0.75 / 2000) = 1,000
        ({"create": 200, "stat": 1_000_000}, "fail: metadata: 799.5 ops/s"),  # a mean would be 750,050
        ({"arguments": ("-F",)}, "not comparable: a client's cache could have served stat"),
        ({"stat": float("inf")}, "not comparable: no rate for stat"),
        ({"items": 800}, "not comparable: too short"),
        ({"iterations": 2}, "not comparable: too few repeats: 2 of 3"),
    ],
)
def test_metadata(verdict, change, expected):
    text = mdtest(**{"iterations": 3} | change).replace(" inf", "0.000")
    assert verdict("R03", text).startswith(expected)


def iperf3(rate, apart=0, server="192.0.2.99"):
    return [
        iperf3_json(f"192.0.2.{client}", server, rate / 4, 60, at=NOON + 3600 * run + apart * client)
        for run in range(3)
        for client in range(4)
    ]


@pytest.mark.parametrize(
    ("runs", "links", "expected"),
    [
        (iperf3(100e9), "", "pass"),
        (iperf3(80e9), "100", "pass"),
        (iperf3(80e9), "", "not comparable: the payload suffices, but"),
        (iperf3(80e9), "90", "fail: observed: 90 Gb/s"),
        (iperf3(79e9), "400", "fail: payload: 79 Gb/s, where at least 80 Gb/s"),
        ([], "400", "not tested"),
        (iperf3(200e9, apart=70), "400", "not comparable: too few clients: 1 of 4"),
        (iperf3(200e9, apart=5), "400", "not comparable: the clients did not run at the same time"),
        (iperf3(200e9, server="127.0.0.1"), "400", "not comparable: it ran within one host"),
    ],
)
def test_network(verdict, runs, links, expected):
    assert verdict("R10", *runs, f"requirement,observed,unit,how\nR10,{links},Gb/s,parts list\n").startswith(expected)


def test_a_failed_run_of_the_same_tool_withholds_a_pass(verdict):
    failed = ior(writes=()) + "ior ERROR: write() failed, errno 5\n"
    assert verdict("R02", ior(), failed).startswith("not comparable: a run failed, and may have been one of these")


def test_an_engine_that_moves_no_data_is_refused(verdict):
    with pytest.raises(WorkbookError, match="ioengine=filestat moves no data"):
        verdict("R01", *fio(READER | {"ioengine": "filestat"}))


def test_every_unreadable_result_in_a_folder_stops_the_judging(verdict):
    with pytest.raises(WorkbookError) as error:
        verdict("R01", *fio(READER), fio(READER)[0][:500], json.dumps({"other": "tool"}))
    assert [problem.file[-5:] for problem in error.value.problems] == ["3.txt", "4.txt"]


def test_public_output_of_other_systems_passes_nothing():
    folder = public("evidence")
    acceptance = judge(example_evaluation("cluster-512"), [folder])
    assert {each.result for each in acceptance.verdicts} == {"not comparable", "not tested"}
    listed = {file for each in acceptance.verdicts for trial in each.trials for file in trial.files}
    assert listed == {str(path) for path in folder.iterdir() if path.suffix != ".md"}
