"""The application's timings, and a witness's observations."""

import pytest

from tests.procurement.acceptance.simulated import EVERYTHING
from tests.support.examples import evaluate, example_evaluation
from workbook.errors import WorkbookError
from workbook.procurement.acceptance.judge import judge

TIMINGS = "job,scenario,event,duration (s),size (TB)\n"
OBSERVATIONS = "requirement,observed,unit,how\n"
SAVE = "A,,checkpoint,100,2\n"
RECOVERY = ",Full restart,recovery,500,\n"


@pytest.fixture
def judged(tmp_path):
    def of(text, example="worked", encoding="utf-8"):
        (tmp_path / "record.csv").write_text(text, encoding=encoding)
        return judge(example_evaluation(example), [tmp_path])

    return of


def outcome(acceptance, id):
    found = next(each for each in acceptance.verdicts if each.requirement.id == id)
    return ": ".join([found.result, *found.reasons])


@pytest.mark.parametrize(
    ("id", "rows", "expected"),
    [
        ("R19-a", SAVE * 9 + "A,,checkpoint,120,2\n", "pass"),
        ("R19-a", SAVE.lower() * 10, "pass"),
        ("R19-a", SAVE * 99 + "A,,checkpoint,120.5,2\n", "fail: pause: 120.5 s, where at most 120 s is needed"),
        ("R19-a", SAVE * 10 + "a,,checkpoint,121,2\n", "fail"),
        ("R19-a", "A,,checkpoint,300,\n", "fail"),
        ("R19-a", SAVE * 9, "not comparable: too few repeats: 9 of 10"),
        ("R19-a", "A,,checkpoint,10,0.2\n" * 10, "not comparable: a smaller checkpoint than the inventory's: 200 GB"),
        ("R19-a", SAVE * 9 + "A,,checkpoint,10,\n", "not comparable: the timings do not give the size"),
        ("R19-b", SAVE * 10, "not tested"),
        ("R18-full_restart", ",Full restart,recovery,899,\n", "pass"),
        ("R18-full_restart", ",Full restart,recovery,500,\n,Full restart,recovery,901,\n", "fail: recovery: 901 s"),
        ("R18-full_restart", "all,Full restart,recovery,899,\n", "pass"),
        ("R18-full_restart", "A,Full restart,recovery,500,\n", "not comparable: it times job “A” alone"),
        ("R18-full_restart", "A,Full restart,recovery,901,\n" + RECOVERY, "fail: recovery of A: 901 s"),
        (
            "R18-full_restart",
            "C,Full restart,recovery,50,\n",
            "not comparable: the recovery of “Full restart” names job",
        ),
        ("R18-full_restart", ",Full restart,recovery,0,\n", "not comparable: an event took no time"),
        ("R17-full_restart", ",Full restart,restore,400,3\n", "fail: restore: 7.5 GB/s"),
        ("R17-full_restart", ",Full restart,restore,1,0.001\n", "not comparable: a smaller checkpoint"),
        ("R17-full_restart", ",Full restart,restore,200,3\n" * 10, "not comparable: timings do not show that nothing"),
    ],
)
def test_timings(judged, id, rows, expected):
    assert outcome(judged(TIMINGS + rows), id).startswith(expected)


def test_a_real_checkpoint_may_be_as_much_smaller_as_the_estimate_allows(judged):
    rows = "multimodal-8b,,checkpoint,20,0.112\n" * 10  # 14 bytes × 8 billion, where 16 were planned
    assert outcome(judged(TIMINGS + rows, "cluster-512"), "R19-multimodal-8b") == "pass"


def test_an_unknown_name_might_hold_the_worst_run_of_its_kind(judged):
    acceptance = judged(TIMINGS + SAVE * 10 + RECOVERY + ",Full restart 2,recovery,3000,\n")
    assert outcome(acceptance, "R18-full_restart").startswith("not comparable: the recovery of “Full restart 2”")
    assert (outcome(acceptance, "R19-a"), len(acceptance.warnings)) == ("pass", 1)
    assert "pause of “AA”" in outcome(judged(TIMINGS + SAVE * 10 + "AA,,checkpoint,500,2\n"), "R19-a")


@pytest.mark.parametrize(
    ("id", "rows", "expected"),
    [
        ("R18-full_restart", RECOVERY + "A,,recovery,3000,\n", "fail: recovery of A: 3,000 s"),
        ("R18-full_restart", RECOVERY + "a,,recovery,400,\n", "pass"),
        ("R18-full_restart", "A,,recovery,400,\n", "not comparable: it times job “A” alone"),
        ("R18-full_restart", RECOVERY + "C,,recovery,3000,\n", "not comparable: the recovery of “C” is of a job"),
        ("R17-full_restart", "B,,restore,600,1\n", "fail: restore at best, by the time of B: 5 GB/s"),  # 3 TB in all
        ("R17-full_restart", "B,,restore,200,1\n", "not comparable"),  # 5 GB/s, beside A's share
    ],
)
def test_a_jobs_restart_counts_for_its_only_scenario(judged, id, rows, expected):
    assert outcome(judged(TIMINGS + rows), id).startswith(expected)


def test_a_jobs_restart_is_in_doubt_among_its_scenarios(tmp_path):
    rows = ",all,recovery,50,\n,node,recovery,50,\nbig,,recovery,3000,\n"
    (tmp_path / "times.csv").write_text(TIMINGS + rows)
    acceptance = judge(evaluate(EVERYTHING), [tmp_path])
    for id in ("R18-all", "R18-node"):
        assert outcome(acceptance, id).startswith("not comparable: the recovery of “big” could be of “all”, “node”")


def test_no_delivery_fails_for_what_is_the_buyers(tmp_path):
    rows = "small,,drain,99,0.3\nsmall,,checkpoint,605,0.3\n" * 10 + ",all,recovery,9000,\n"
    (tmp_path / "times.csv").write_text(TIMINGS + rows)
    acceptance = judge(evaluate(EVERYTHING), [tmp_path])
    assert outcome(acceptance, "R20-small") == "pass" and outcome(acceptance, "R18-all").startswith("fail")
    assert not acceptance.failed


def test_an_observation_in_bytes_beside_a_column_of_bits_is_refused(judged):
    with pytest.raises(WorkbookError, match="contradicts the unit"):
        judged(OBSERVATIONS + "R09,100 GB/s,Gb/s,bill of materials\n")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("R12,338,TB,df\n", "pass"),
        ("r12,310 TiB,TB,df\n", "pass"),  # 340.8 TB
        ("R12,310,TB,df\n", "fail: observed: 310 TB, where at least 338 TB is needed"),
        ("R12,400,TB,datasheet\nR12,337.9,TB,df\n", "fail"),
        ("R12,400,TB,\n", "not comparable: the observation does not say how it was made"),
        ("R12,400,TB,TBD\n", "not comparable: the observation does not say how it was made"),
        ("R12,,TB,\n", "not tested"),
    ],
)
def test_observations(judged, rows, expected):
    assert outcome(judged(OBSERVATIONS + rows), "R12").startswith(expected)


def test_observations_as_a_european_excel_saves_them(judged):
    text = "Acceptance record\r\n\r\nRequirement;Observed;Unit;How\r\nR12;0,337;PB;df\r\n"
    assert outcome(judged(text, encoding="utf-16"), "R12").startswith("fail: observed: 337 TB")


def test_every_bad_observation_is_told_at_once(judged):
    with pytest.raises(WorkbookError) as error:
        judged(OBSERVATIONS + "R01,99,GB/s,datasheet\nR77,1,TB,df\nR12,plenty,TB,df\nR09,-5,Gb/s,list\n")
    assert [problem.place.split(",")[0] for problem in error.value.problems] == [f"line {n}" for n in range(2, 6)]
    assert "R01 is not met by an observation" in str(error.value)


@pytest.mark.parametrize("heading", ["start", "# start"])
def test_saves_that_a_later_export_repeats_count_once(judged, tmp_path, heading):
    rows = [
        f"job,event,{heading},duration (s),size (TB)\n",
        *(f"A,checkpoint,{900 * n},{100 + n},2\n" for n in range(6)),
    ]
    (tmp_path / "monday.csv").write_text("".join(rows[:-1]))
    acceptance = judged("".join(rows))
    assert outcome(acceptance, "R19-a") == "not comparable: too few repeats: 6 of 10"
    assert [note.file for note in acceptance.notes] == [str(tmp_path / "monday.csv")]


def test_a_duration_that_contradicts_its_start_and_end_is_refused(judged):
    row = (
        "scenario,event,start,end,duration (s),status\nFull restart,recovery,2026-03-13 10:00,2026-03-13 10:12,{},ok\n"
    )
    assert outcome(judged(row.format(741)), "R18-full_restart") == "pass"
    with pytest.raises(WorkbookError, match="not the time from start to end"):
        judged(row.format(12))


@pytest.mark.parametrize("how", ["not measured", "Not tested yet", "untested", "none"])
def test_saying_that_it_was_not_observed_is_no_method(judged, how):
    assert outcome(judged(f"{OBSERVATIONS}R12,400,TB,{how}\n"), "R12").startswith("not comparable")
