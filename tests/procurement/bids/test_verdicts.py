import pytest

from tests.support.bids import EVIDENCE, MIXED, quoted

ALONE = {"R01": quoted(99), "R02": quoted(99), "R03": quoted(99_000)}


@pytest.mark.parametrize(
    ("id", "offered", "result", "reason"),
    [
        ("R01", 12.5, "pass", "25% to spare"),
        ("R01", 10, "pass", "nothing to spare"),
        ("R01", 9.9999, "fail", "0.1% short"),
        ("R01", 0, "fail", "100% short"),
        ("R01", {"offered": 72, "unit": "Gb/s"}, "fail", "10% short"),
        ("R01", {"offered": 9.5, "unit": "GiB/s"}, "pass", "2% to spare"),  # 10.2005 GB/s
        (
            "R01",
            {"offered": "42 GB/s", "unit": "Gb/s"},
            "not answered",
            '"42 GB/s" contradicts the unit "Gb/s" beside it',
        ),
        (
            "R01",
            {"offered": "42 GB/s", "unit": "MB/s"},
            "not answered",
            '"42 GB/s" contradicts the unit "MB/s" beside it',
        ),
        ("R09", "800 GB/s", "not answered", '"800 GB/s" contradicts the unit "Gb/s" beside it'),
        ("R01", "60 Gbps", "not answered", '"60 Gbps" contradicts the unit "GB/s" beside it'),
        ("R01", {"offered": "96 Gbps", "unit": "Gb/s"}, "pass", "20% to spare"),
        ("R01", "9.5 GiB/s", "pass", "2% to spare"),
        ("R01", "n/a", "not answered", "no figure given"),
        ("R01", "up to 40", "not answered", '"up to 40" is not one data rate'),
        ("R01", -12, "not answered", '"-12" must be at least 0'),
        ("R01", {"offered": 12, "unit": None}, "not answered", '"12": a data rate needs a unit'),
        ("R19-train", "1m30s", "pass", "10% to spare"),
        ("R19-train", {"offered": 2, "unit": "min"}, "fail", "20% over the limit"),
        ("R19-train", 0, "not answered", '"0" must be above 0'),
    ],
)
def test_an_offer_against_its_threshold(judge, id, offered, result, reason):
    answer = judge({id: offered})["answers"][id]
    assert (answer["result"], answer["reason"]) == (result, reason)


@pytest.mark.parametrize(
    ("changes", "column", "flags"),
    [
        ({}, "measured", None),
        ({"status": "Measured."}, "measured", None),
        ({"status": "quoted"}, "quoted", None),
        ({"status": None}, "quoted", None),
        ({"source": "TBD"}, "quoted", "Said to be measured, with no source: counts as quoted."),
        ({"window": "to be confirmed"}, "quoted", "Said to be measured, with no window: counts as quoted."),
        ({"source": "None"}, "quoted", "Said to be measured, with no source: counts as quoted."),
        ({"date": None, "window": "-"}, "quoted", "Said to be measured, with no date, no window: counts as quoted."),
        ({"date": "March 2026"}, "measured", None),
        ({"clients": 15}, "measured", "Shown with 15 of the 16 clients required."),
        ({"clients": 4, "status": "quoted"}, "quoted", "Shown with 4 of the 16 clients required."),
        ({"clients": None}, "measured", "No client count is given."),
        ({"clients": None, "status": "quoted"}, "quoted", "No client count is given."),
        (
            {"status": None, "date": None},
            "quoted",
            "Not said to be quoted or measured, with no date: counts as quoted.",
        ),
    ],
)
def test_evidence_decides_the_column_and_the_flags(judge, changes, column, flags):
    answer = judge({"R01": {"offered": 12, **EVIDENCE, **changes}})["answers"]["R01"]
    assert {name: answer[name] for name in ("quoted", "measured")} == {"quoted": None, "measured": None, column: 12}
    assert (answer["result"], answer["flags"]) == ("pass", flags)


def test_many_clients_do_not_show_the_rate_of_one(judge):
    answer = judge({"R07": {"offered": 12, **EVIDENCE}})["answers"]["R07"]
    assert answer["flags"] == "Shown with 16 clients, but required of a single one."


@pytest.mark.parametrize(
    ("answers", "result", "reason"),
    [
        (MIXED, "pass", "every rate is held"),
        ({}, "not answered", "separate maxima do not meet it"),
        ({"R04": "yes"}, "not answered", "separate maxima do not meet it"),
        (MIXED | {"R04": "no"}, "fail", "separate maxima do not meet it"),
        (MIXED | {"R04": None}, "not answered", "does not say"),
        (MIXED | {"R04.metadata": None}, "not answered", "a rate is missing"),
        (MIXED | {"R04.write": 19}, "fail", "falls short"),
        ({"R04.write": 19}, "fail", "falls short"),
    ],
)
def test_separate_maxima_do_not_meet_the_mixed_requirement(judge, answers, result, reason):
    answer = judge({"R01": 99, "R02": 99, "R03": 99000, **answers})["answers"]["R04"]
    assert (answer["result"], answer["flags"]) == (result, None)
    assert reason in answer["reason"]


def test_maxima_copied_into_the_mixed_rows_are_flagged(judge):
    bid = judge({"R01": 11, "R02": 21, "R03": 6000, **MIXED})
    assert "equals its separate maximum" in bid["answers"]["R04"]["flags"]


def test_a_mixed_rate_above_its_own_maximum_is_flagged(judge):
    answers = judge(ALONE | MIXED | {"R02": 20, "R04": quoted("yes")})["answers"]
    assert answers["R04.write"]["flags"] == "It is above the rate that is offered with no other load."
    assert [answers[id]["flags"] for id in ("R04.read", "R04.metadata")] == [None, None]


@pytest.mark.parametrize(
    ("rate", "pause", "flags"),
    [
        (25, 79, "At its own write burst rate, this save takes 80 s."),
        (25, 80, None),
        (None, 5, "No write burst rate is given to check it by."),
        (25, None, None),
    ],
)
def test_a_pause_that_its_own_write_rate_cannot_give_is_flagged(judge, rate, pause, flags):
    assert judge({"R02": rate, "R19-train": quoted(pause)})["answers"]["R19-train"]["flags"] == flags


def test_the_mixed_rates_share_one_run(judge):
    other_run = {"offered": 21, "source": "Report 2"}
    bid = judge(ALONE | MIXED | {"R04": {"offered": "yes", **EVIDENCE}, "R04.write": other_run})
    assert (bid["answers"]["R04.read"]["measured"], bid["answers"]["R04.read"]["flags"]) == (11, None)
    assert "is it one run?" in bid["answers"]["R04.write"]["flags"]
    assert (bid["passed"], bid["flagged"] - bid["not_answered"]) == (4, 1)  # the parts count as one requirement


@pytest.mark.parametrize("edit", [{"required": "at least 8 GB/s"}, {"question": "Read burst, from a warm cache"}])
def test_an_edited_sheet_is_judged_by_our_threshold(judge, edit):
    bid = judge({"R01": {"offered": 9, **edit}})
    assert bid["answers"]["R01"]["result"] == "fail"
    assert next(iter(edit.values())) in bid["answers"]["R01"]["flags"]
    assert bid["sheet"] == "edited: judged by our thresholds"
    assert "differs in R01." in bid["warnings"][0]


@pytest.mark.parametrize(("fingerprint", "said"), [("0000-1111-2222", "for another"), (None, "no fingerprint")])
def test_a_sheet_for_another_inventory_says_so(judge, fingerprint, said):
    bid = judge({"fingerprint": fingerprint, "R01": 9})
    assert bid["sheet"].startswith(said)
    assert bid["result"] == "fail"
    assert "judged by this inventory's thresholds" in bid["warnings"][0]


@pytest.mark.parametrize(("drain", "pause", "result"), [(400, 25, "pass"), (400, None, "pass"), (600, 10, "fail")])
def test_the_snapshot_pause_is_the_buyers_and_the_drain_the_suppliers(judge, drain, pause, result):
    bid = judge({"R20-train": drain, "R20-train.pause": pause}, drains=True)
    assert [bid["answers"][id]["result"] for id in ("R20-train", "R20-train.pause")] == [result, "not judged"]
    assert bid["failed"] == (result == "fail")


def test_a_pause_has_the_evidence_of_its_drain(judge):
    answers = judge({"R20-train": {"offered": 400, **EVIDENCE}, "R20-train.pause": 15}, drains=True)["answers"]
    assert (answers["R20-train.pause"]["quoted"], answers["R20-train.pause"]["measured"]) == (None, 15)
