import json
from pathlib import Path

import pytest
from pytest import approx

from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError
from workbook.evidence import FailedRun

OUTPUT = Path(__file__).parent / "output"


def recorded(name):
    return json.loads((OUTPUT / f"iperf3-{name}.json").read_text())


def read(tmp_path, *documents):
    (tmp_path / "out").write_text("\n".join(map(json.dumps, documents)))
    return read_evidence(tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "operations"),
    [("send", ["send"]), ("reverse", ["receive"]), ("bidir", ["send", "receive"]), ("udp", ["send"])],
)
def test_two_streams_of_50_megabits(name, operations):
    readings = read_evidence(OUTPUT / f"iperf3-{name}.json")
    assert [reading.operation for reading in readings] == operations
    for reading in readings:
        assert (reading.mean, reading.unit, reading.processes) == (approx(0.1, rel=0.01), "Gb/s", 2)
        assert (reading.name, reading.target, reading.mixed) == ("link", "127.0.0.1", name == "bidir")
        assert "loopback" in reading.warnings[0]


def test_each_direction_is_what_arrived(tmp_path):
    test = recorded("bidir")
    test["end"]["sum_received"]["bits_per_second"] = 3e9
    test["end"]["sum_received_bidir_reverse"]["bits_per_second"] = 5e9
    assert [reading.mean for reading in read(tmp_path, test)] == [3, 5]


def test_old_udp_leaves_out_what_was_lost(tmp_path):
    test = recorded("udp")
    test["end"] = {"sum": test["end"]["sum"] | {"bits_per_second": 8e9, "lost_percent": 25}}
    assert read(tmp_path, test)[0].mean == 6


def test_a_stream_of_events(tmp_path):
    test = recorded("reverse")
    (reading,) = read(tmp_path, *({"event": event, "data": test[event]} for event in ("start", "end")))
    assert (reading.operation, reading.mean) == ("receive", approx(0.1, rel=0.01))


def test_an_error_is_no_reading():
    with pytest.raises(FailedRun, match="Connection refused"):
        read_evidence(OUTPUT / "iperf3-refused.json")


def test_a_server_does_not_know_what_the_client_received():
    with pytest.raises(WorkbookError, match="client's output"):
        read_evidence(OUTPUT / "iperf3-server-reverse.json")
