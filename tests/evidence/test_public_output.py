"""Other people's benchmark output, kept outside the repository, against its known readings."""

import pytest

from tests.support.evidence import read_evidence
from tests.support.public import public


def read(name):
    return read_evidence(public("evidence") / name)


def test_stonewalled_groups_of_fio_2_are_never_summed():
    readings = read("fio-2.1.4-stonewalled.json")
    assert [r.operation for r in readings] == ["write", "read", "write", "read", "read"]
    assert [round(r.mean, 6) for r in readings[:2]] == [0.069753, 0.132952]
    assert (readings[0].bytes_moved, readings[0].durable, readings[0].mixed) == (361984 * 1024, None, False)
    assert readings[0].latency[99] == 0.823296


def test_mixed_fio_3():
    reads, writes = read("fio-3.16-mixed.json")
    assert (round(reads.mean, 6), round(writes.mean, 6)) == (0.348744, 0.348450)
    assert (reads.mixed, writes.mixed, reads.processes, reads.cached, writes.durable) == (True, True, 4, False, False)
    assert reads.latency[99] == 0.002244608


def test_ior_4_with_five_iterations():
    writes, reads = read("ior-4.0-five-iterations.txt")
    figures = writes.mean, writes.lowest, writes.highest, reads.mean
    assert [round(figure, 3) for figure in figures] == [153.042, 15.654, 226.283, 138.518]
    assert (writes.clients, writes.processes, writes.durable, reads.cached) == (64, 256, True, False)


def test_ior_4_without_a_summary():
    (writes,) = read("ior-4.1-no-summary.txt")
    assert (round(writes.mean, 3), writes.direct, writes.stonewalled) == (609.186, True, False)


def test_ior_3_json():
    writes, reads = read("ior-3.3.json")
    assert [round(figure, 6) for figure in (writes.mean, writes.lowest, reads.mean)] == [1.751293, 0.908444, 4.514260]
    assert reads.cached  # one node reads back what it wrote


@pytest.mark.parametrize(
    ("name", "operation", "mean"),
    [
        ("mdtest-4.1-rate-and-time.txt", "create", 383436.104),
        ("mdtest-3.3-stat.txt", "stat", 1999570.884),
        ("iperf3-3.0.json", "send", 0.934268),
    ],
)
def test_files_with_one_reading(name, operation, mean):
    assert [(r.operation, r.mean) for r in read(name)] == [(operation, mean)]
