import json
from pathlib import Path

import pytest
from pytest import approx

from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError
from workbook.evidence import FailedRun

OUTPUT = Path(__file__).parent / "output"
MIB = 2**20


def side(megabytes=0, seconds=0):
    size = megabytes * 10**6
    return {
        "io_bytes": size,
        "io_kbytes": size // 1024,
        "bw_bytes": seconds and size / seconds,
        "runtime": seconds * 1e3,
    }


def job(name="a", group=0, read=(), write=(), options=None, **more):
    entry = {"jobname": name, "groupid": group, "error": 0, "read": side(*read), "write": side(*write), **more}
    return entry if options is None else entry | {"job options": options}


def document(*jobs, **more):
    return json.dumps({"fio version": "fio-3.33", "jobs": jobs, **more})


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "result").write_text(text)
        return read_evidence(tmp_path / "result")

    return read


def test_real_groups_stand_apart_with_what_their_options_say():
    save, load, reads, writes = read_evidence(OUTPUT / "fio-groups.json")
    assert (save.name, save.description, save.target) == ("save", "checkpoint save", "data")
    assert (save.bytes_moved, save.processes, save.clients, save.durable, save.mixed) == (8 * MIB, 2, 1, True, False)
    assert (load.direct, load.cached, load.mixed) == (True, False, False)
    assert (reads.mixed, reads.cached, writes.mixed, writes.durable) == (True, True, True, False)
    assert (reads.mean, writes.mean) == approx((8 * MIB / 1e9, 4 * MIB / 1e9), rel=0.01)  # the rates asked of fio
    assert set(reads.latency) == {50, 99}


@pytest.mark.parametrize(("name", "processes"), [("fio-status-interval", 1), ("fio-client-status-interval", 2)])
def test_only_the_last_status_report_counts(name, processes):
    (writes,) = read_evidence(OUTPUT / f"{name}.json")
    assert (writes.bytes_moved, writes.processes) == (processes * 10 * MIB, processes)


def test_all_clients_is_not_counted_again_and_text_may_come_first():
    writes, reads = read_evidence(OUTPUT / "fio-two-servers.json")
    assert (writes.bytes_moved, writes.processes, writes.clients, writes.durable) == (16 * MIB, 4, 1, True)
    assert writes.mean == approx(0.033756973)  # fio's own "All clients"
    assert (reads.mixed, reads.cached) == (False, None)  # fio lost this group's options


def test_hosts_are_counted_and_each_has_its_own_global_options(read):
    stats = [job(write=(100, 10), hostname=host, port=1, options={"rw": "write"}) for host in "xy"]
    shared = [{"hostname": "x", "port": 1, "end_fsync": "1"}, {"hostname": "y", "port": 1}]
    (writes,) = read(json.dumps({"fio version": "fio-3.38", "global options": shared, "client_stats": stats}))
    assert (writes.mean, writes.clients, writes.durable) == (0.02, 2, False)


def test_runs_appended_to_one_file_all_count(read):
    runs = [document(job(write=(size, 10), elapsed=11), timestamp_ms=at) for size, at in ((10, 10_000), (90, 20_500))]
    assert [reading.mean for reading in read("\n".join(runs))] == [0.001, 0.009]


def test_a_group_is_its_bytes_over_its_longest_runtime(read):
    (writes,) = read(document(job(write=(100, 1)), job(write=(100, 10))))
    assert (writes.mean, writes.duration) == (0.02, 10)


def test_a_job_that_waits_is_not_concurrent(read):
    second = job("b", write=(100, 1), options={"wait_for": "a"})
    assert [reading.mean for reading in read(document(job(write=(100, 1)), second))] == [0.1, 0.1]


def test_a_nan_in_a_figure_that_is_not_used(read):
    assert read(document(job(write=(1, 1), usr_cpu="x")).replace('"x"', "-nan"))[0].mean == 0.001


def test_old_versions_count_in_kibibytes(read):
    old = {"io_bytes": 2000, "bw": 1000, "runtime": 2000}
    (writes,) = read(document(job() | {"write": old}))
    assert (writes.mean, writes.bytes_moved) == (0.001024, 2_048_000)


@pytest.mark.parametrize(
    ("options", "durable"),
    [
        (None, None),
        ({"rw": "write"}, False),
        ({"direct": "1"}, False),
        ({"end_fsync": "0"}, False),
        ({"sync": "none"}, False),
        ({"fsync": "101"}, False),
        ({"fsync": "100"}, True),
        ({"end_fsync": ""}, True),
        ({"fsync_on_close": "1"}, True),
        ({"sync": "dsync"}, True),
    ],
)
def test_durability(read, options, durable):
    entry = job(write=(1, 1), options=options)
    entry["write"]["total_ios"] = 100
    (writes,) = read(document(entry))
    assert writes.durable is durable
    assert bool(writes.warnings) is not bool(durable)


@pytest.mark.parametrize(
    ("options", "cached"),
    [
        ({"rw": "read"}, False),
        ({"invalidate": "0"}, True),
        ({"invalidate": "0", "buffered": "0"}, False),
        ({"norandommap": "1"}, True),
        ({"filename": "one", "numjobs": "4"}, True),
    ],
)
def test_whether_a_cache_could_serve(read, options, cached):
    assert read(document(job(read=(1, 1), options=options)))[0].cached is cached


def test_global_sections_that_disagree_prove_nothing(read):
    text = document(job(write=(1, 1), options={"rw": "write"}))[:-1]
    assert read(text + ', "global options": {"end_fsync": "0", "end_fsync": "1"}}')[0].durable is None


def test_the_listed_job_of_a_reported_group_does_not_speak_for_the_other_direction(read):
    reads, writes = read(document(job(read=(1, 1), write=(1, 1), options={"rw": "write", "direct": "1"})))
    assert (reads.cached, reads.mixed, writes.direct) == (None, True, True)


@pytest.mark.parametrize(
    ("jobs", "mixed"),
    [
        ([job(read=(1, 60)), job("b", write=(1, 1))], [False, True]),
        ([job(read=(1, 9)), job("b", 1, write=(1, 9))], [False, False]),
        ([job(read=(1, 9)), job("b", 1, write=(1, 9), options={"new_group": "1"})], [True, True]),
        ([job(read=(1, 9), job_start=1000), job("b", 1, write=(1, 9), job_start=1010)], [True, True]),
        ([job(read=(1, 9), job_start=1000), job("b", 1, write=(1, 9), job_start=10_010)], [False, False]),
        ([job(read=(1, 9), write=(1, 9), options={"rw": "write", "verify": "crc32c"})], [False, False]),
    ],
)
def test_mixed_means_at_the_same_time_throughout(read, jobs, mixed):
    assert [reading.mixed for reading in read(document(*jobs))] == mixed


@pytest.mark.parametrize(
    "text",
    [
        (OUTPUT / "fio-failed.json").read_text(),
        document(job(write=(1, 1)), job("b", 1, write=(1, 1), error=28)),
        document(job(write=(1, 1), total_err=3, first_error=5)),
        "fio: terminating on signal 2\n" + document(job(write=(1, 1))),
    ],
    ids=["no I/O", "error", "continued after errors", "interrupted"],
)
def test_a_failed_run_is_no_reading(read, text):
    with pytest.raises(FailedRun):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (document(job(write=(1, 1)))[:-9], "cut short"),
        (document({"jobname": "a", "mixed": side(1, 1)}), "unified_rw_reporting"),
        (document(job(write=(1, 1), options={"ioengine": "null"})), "moves no data"),
        (document(job(write=(1, 0))), "too short"),
        (document(job(write=(1, 1)) | {"read": None}), "missing or damaged"),
        (document(), "no result"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(WorkbookError, match=message):
        read(text)
