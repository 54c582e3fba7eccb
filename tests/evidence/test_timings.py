import pytest
from pytest import approx

from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "timings.csv").write_text(text)
        return {(r.name, r.operation): r for r in read_evidence(tmp_path / "timings.csv")}

    return read


def test_percentiles_are_pauses_that_happened(read):
    rows = "".join(f"A,checkpoint,{900 * n},{n},{n / 10}\n" for n in reversed(range(1, 21)))
    found = read("job,event,start,duration (s),size (TB)\n" + rows)
    pauses = found["A", "pause"]
    assert (pauses.mean, pauses.percentiles, pauses.unit) == (10.5, {50: 10, 95: 19, 99: 20}, "s")
    assert pauses.runs == tuple(range(1, 21))
    assert (pauses.windows["p95"], pauses.windows["highest"]) == (
        "20 events in 4.756 h from 900 s",
        "20 s from 18000 s",
    )
    assert (found["A", "checkpoint_size"].highest, found["A", "checkpoint_interval"].mean) == (2, 900)


def test_saves_go_by_job_and_restores_by_scenario(read):
    found = read(
        "job,scenario,event,start,end,size\n"
        "A,,Checkpoint,2026-03-03T10:00:00Z,2026-03-03T10:01:30Z,\n"
        "A,Rack lost,restore,2026-03-03T11:00:00Z,2026-03-03T11:05:00Z,3 TB\n"
        "A,,restore,2026-03-03T12:00:00Z,2026-03-03T12:01:00Z,\n"
        ",Rack lost,recovery,2026-03-03T10:55:00Z,2026-03-03T11:10:00Z,\n"
    )
    assert {key: reading.mean for key, reading in found.items()} == {
        ("A", "pause"): 90,
        ("A", "restore"): 60,
        ("Rack lost", "restore"): 300,
        ("Rack lost", "restore_rate"): approx(10),
        ("Rack lost", "recovery"): 900,
    }


def test_durations_alone_are_enough(read):
    (pauses,) = read("job,event,duration\nA,checkpoint,1m30s\nA,checkpoint,30 s\n").values()
    assert (pauses.runs, pauses.started, pauses.windows["mean"]) == ((90, 30), None, "2 events")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("job,event,duration (s)\nA,chekpoint,5\n", "line 2: event: .*Did you mean checkpoint"),
        ("job,event,duration\nA,checkpoint,5\n", "needs a unit"),
        ("job,event,start\nA,checkpoint,5\n", "has no length"),
        ("job,event,start,end\nA,checkpoint,5,4\n", "ends before it starts"),
        ("job,event,start,end\nA,checkpoint,2026-03-03T10:00Z,2026-03-03T11:00\n", "Write both alike"),
        ("job,event,start,end\nA,checkpoint,0,9\nA,checkpoint,1,8\n", "line 3: start: .*one row for each save"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(WorkbookError, match=message):
        read(text)
