"""While an input is bad, the workbook says where, and no figure has a number."""

import random

import pytest

from tests.support.examples import example_evaluation
from tests.support.fitted import Calculated, Shown, cell, fitted_bytes, opened
from tests.support.xml_edit import edited
from workbook.formats.xlsx.addresses import parse_area
from workbook.model.names import input_id

FAULTS = {
    "text for a number": (("jobs.read_bytes", 1), "1.2 TB", "Must be a number"),
    "a share above 100%": (("jobs.hit_rate", 1), 75, "at most 100%"),
    "an error value": (("jobs.read_bytes", 1), "=1/0", "Must be a number"),
    "an empty text where a blank is 0": (("jobs.hit_rate", 2), '=""', "Must be a number"),
    "a pause beyond the interval": (("jobs.checkpoint_pause", 1), 9000, "Must be below"),
    "a total among the rows": (("data.name", 4), "TOTAL", "would count on top"),
    "a name cleared": (("jobs.name", 3), None, "must have a name"),
    "text for a margin": (("site.network_margin", 0), "some", "Must be a number"),
    "protection that is no scheme": (("site.shared_protection", 0), "RAID", "as 8+2"),
    "an unused column filled in": (("jobs.nodes", 1), 2, "rebuild to take this in"),
    "an unused site input": (("site.cluster_gpus", 0), 20, "rebuild to take this in"),
    "an unused scenario input": (("recovery.scope", 1), "node", "rebuild to take this in"),
    "a second scenario": (("recovery.name", 2), "Another", "rebuild to take this in"),
}


def assert_withheld(shown, place):
    assert shown.notice.startswith(f"Figures withheld. {place}")
    assert shown.named_numbers() == {}
    assert shown.summary("read_required") == "– withheld"
    assert shown.at("checks", "result", "ledgers_cover_jobs") == "fail"


@pytest.mark.parametrize("fault", FAULTS)
def test_the_summary_withholds_its_figures_and_names_the_cell(fault):
    path, value, words = FAULTS[fault]
    place = cell("worked", *path)
    shown = Calculated("worked", place, value)
    assert_withheld(shown, f"{place} ")
    assert words in shown.notice


# The worked example's jobs are in rows 8 to 10, with spare rows to 15 and the end marker in 16. F holds a number.
MISPLACED = {
    "a row past the end marker": [("set_value", "Jobs!A18", "low"), ("set_value", "Jobs!F18", 5)],
    "a row on the end marker": [("set_value", "Jobs!A16", "last"), ("set_value", "Jobs!F16", 5)],
    "a row beyond the ledgers": [("insert_rows", "Jobs", 8, 12)],
    "the heading deleted": [("delete_rows", "Jobs", 7)],
    "the end marker deleted": [("delete_rows", "Jobs", 16)],
    "every job deleted": [("delete_rows", "Jobs", 8, 3)],
    "the scenario deleted": [("delete_columns", "Scenarios", 4)],
}


@pytest.mark.parametrize("fault", MISPLACED)
def test_it_withholds_them_too_where_a_row_does_not_reach_the_ledgers(fault, libreoffice):
    shown = Shown("worked", libreoffice.save(fitted_bytes("worked"), MISPLACED[fault]))
    assert_withheld(shown, MISPLACED[fault][0][1].partition("!")[0])


def test_a_total_past_the_end_marker_withholds_nothing(libreoffice):
    edits = [("set_value", "Jobs!A18", "total"), ("set_formula", "Jobs!F18", "=SUM(F8:F15)")]
    shown = Shown("worked", libreoffice.save(fitted_bytes("worked"), edits))
    assert (shown.notice, shown.summary("read_required")) == ("As issued. All inputs are valid.", 33)


@pytest.mark.parametrize("value", [None, "unknown"])
@pytest.mark.parametrize(
    ("path", "needs_it"),
    [
        (("jobs.read_window", 2), "read_warm"),
        (("data.size", 2), "shared_usable"),
        (("recovery.rto", 1), "recovery_slack"),
    ],
)
def test_a_gap_leaves_out_what_needs_it_and_no_more(path, needs_it, value):
    shown = Calculated("worked", cell("worked", *path), value)
    assert shown.summary(needs_it).startswith("–")
    assert shown.summary("write_required") == Shown("worked", fitted_bytes("worked")).summary("write_required") > 0


def test_a_buyer_who_clears_the_prices_keeps_the_other_figures():
    shown = Calculated("five-years", cell("five-years", "site.gpu_hour_price"), None)
    assert shown.summary("write_required") == 50


def spoiled(example, dice):
    """The cell of a stated number, and something that it cannot be."""
    evaluation = example_evaluation(example)
    address = dice.choice([at for at, stated in evaluation.inventory.values() if isinstance(stated.value, float)])
    place = cell(example, input_id(address.section, address.name), evaluation.key_at(address).row)
    is_whole = address.field.kind.name == "COUNT"
    return place, dice.choice((-1.5, "lots", "12 TB", 1e30, 2.5 if is_whole else -3.0))


@pytest.mark.seeds(2)
@pytest.mark.parametrize("program", ["libreoffice", "gnumeric"])
def test_any_spoiled_number_is_caught_in_a_file_that_another_program_saved(request, program, seed):
    example, office = ("five-years", "worked")[seed % 2], request.getfixturevalue(program)
    saved, dice = office.save(fitted_bytes(example)), random.Random(f"{program} {seed}")
    assert Shown(example, saved).notice == "As issued. All inputs are valid."
    for _ in range(2):
        place, value = spoiled(example, dice)
        assert_withheld(Shown(example, office.save(edited(saved, ("set_value", place, value)))), place.split("!")[0])


def test_jobs_can_be_added_deleted_and_sorted(libreoffice):
    def job(row, **values):
        return [("set_value", cell("worked", f"jobs.{name}", row), value) for name, value in values.items()]

    last, rate = (parse_area(cell("worked", f"jobs.{name}", 8), "") for name in ("notes", "read_rate"))
    edits = [
        *job(4, name="0 first", read_rate=4),
        ("insert_rows", "Jobs", last.top + 1),  # just above the end marker
        ("set_value", f"Jobs!A{last.top + 1}", "late"),
        ("set_value", rate._replace(top=last.top + 1, bottom=last.top + 1).address(), 2),
        ("delete_rows", "Jobs", 9),  # B
        ("sort", last._replace(top=8, left=1).address(), 1),
        ("delete_rows", "Data", 9),  # 18 TB
    ]
    shown = Shown("worked", libreoffice.save(fitted_bytes("worked"), edits))
    # Cold reads of 10 + 3 + 4 + 2, and a restore of 10. Of 240 TB and four generations of 2 TB, 20% stays free.
    assert (shown.summary("read_required"), shown.summary("shared_usable")) == (29, (240 + 4 * 2) / 0.8)


@pytest.mark.parametrize("typed", ["days", "seconds"])
def test_a_handy_unit_is_converted_and_can_be_typed_over(libreoffice, typed):
    jobs = opened("cluster-512")["Jobs"]
    keys = {each.value: each.column_letter for each in jobs[7]}
    assert (jobs[f"{keys['sample_size_kb']}10"].value, jobs[f"{keys['run_length_days']}8"].value) == (400, 60)
    converted = cell("cluster-512", "jobs.run_length", 1)
    edit = (f"Jobs!{keys['run_length_days']}8", 30) if typed == "days" else (converted, 30 * 86400)
    shown = Shown("cluster-512", libreoffice.save(fitted_bytes("cluster-512"), [("set_value", *edit)]))
    assert shown.cells[converted] == 30 * 86400
    assert shown.notice.startswith("Changed since issue")
    assert shown.summary("input note", "label").startswith("Note: Jobs") == (typed == "seconds")
