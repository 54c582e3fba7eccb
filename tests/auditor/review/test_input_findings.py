"""Findings on the input sheets, and what the inputs are then taken to be."""

import pytest

from tests.support.reviewing import Reviewer, audited, changes, found, inspected, plan
from tests.support.xml_edit import MAIN, Package, edited
from workbook.auditor.copies.not_carried import left_by_any_copy
from workbook.inventory.records import Stated


@pytest.fixture
def reviewer():
    return Reviewer()


def typed(*edits):
    return audited(edited(plan()[1], *[edit for edit in edits if edit != ("unprotect",)], ("drop_stored_values",)))


def read(*edits):
    return inspected(edited(plan()[1], *[edit for edit in edits if edit != ("unprotect",)]))


def codes(audit):
    return [code for code, _ in found(audit)]


def as_issued(audit):
    return audit.inventory.fingerprint == plan()[0].inventory.fingerprint


def test_a_job_below_the_end_marker_is_not_counted(reviewer):
    jobs = reviewer.sheets["jobs"]
    jobs.lines += [None, None]
    reviewer.add("jobs", jobs.end + 2, "late", read_rate=5.0)
    audit = typed(*reviewer.edits)
    reviewer.assert_found(audit, [("row-not-counted", jobs.cell(("late",), "name"))])
    intended, actual = audit.findings[0].impact.figures["read_warm"]
    assert intended - actual == pytest.approx(5)


@pytest.mark.parametrize("name", [" ", "DELTA"])
def test_a_row_that_lost_its_name_or_took_another_is_kept(reviewer, name):
    audit = read(("set_value", cell := reviewer.cell("jobs", "beta", "name"), name))
    assert found(audit) == [("row-not-counted", cell)]
    assert audit.inventory.names("jobs")[3] == ("DELTA (2)" if name == "DELTA" else "beta")
    assert len(audit.inventory.names("jobs")) == 5


def test_numbers_in_a_spare_row_need_a_name(reviewer):
    jobs = reviewer.sheets["jobs"]
    audit = read(("set_value", jobs.cell(jobs.spare[0], "read_rate"), 4))
    assert found(audit) == [("row-not-counted", jobs.cell(jobs.spare[0], "name"))]
    assert audit.inventory.tables["jobs"][-1]["read_rate"].value == 4


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("retained", [None, 3, 2, 5, 4, None]),
        ("retained", [2, 5, 4, None, None, None]),
        ("hit_rate", [0.2, 0.5, 0.75, 0.9]),
        ("name", [None, "delta", "alpha", "gamma", "beta", "eval"]),
        ("name", ["alpha", "delta", "gamma", "beta", "eval", None]),
    ],
    ids=["down", "up", "sorted", "names down", "names swapped"],
)
def test_shifted_cells_are_put_back(reviewer, field, values):
    jobs = reviewer.sheets["jobs"]
    audit = read(*(("set_value", jobs.cell(line, field), value) for line, value in enumerate(values, jobs.rows[0])))
    assert (codes(audit), changes(audit), as_issued(audit)) == (["rows-misaligned"], [], True)


def test_a_sort_of_part_of_a_table_or_of_its_end_marker_is_put_back(libreoffice, reviewer):
    jobs, data = reviewer.sheets["jobs"], reviewer.sheets["data"]
    reviewer.do("sort", jobs.cell(jobs.rows[0], "name", jobs.rows[-1], "hit_rate"), 1)
    reviewer.do("sort", data.cell(data.rows[0], "name", data.end, "notes"), 1)
    audit = audited(libreoffice.save(plan()[1], reviewer.edits))
    assert (codes(audit), changes(audit), as_issued(audit)) == (["rows-misaligned"] * 2, [], True)
    assert audit.actual.figures != audit.intended.figures == audit.issued.figures


def test_marks_of_a_deleted_overlap_are_listed_as_left_behind(libreoffice, reviewer):
    reviewer.delete("schedule", "lines", reviewer.sheets["schedule"].line(("night",)))
    audit = inspected(libreoffice.save(plan()[1], reviewer.edits))
    marks = reviewer.sheets["jobs"].cell(("gamma",), "overlap_1", ("eval",))
    assert (found(audit), changes(audit)) == ([], [("removed", "overlaps.night.name")])
    assert list(left_by_any_copy(audit)) == [f"{marks}: marks that no overlap or scenario uses"]


def test_single_values_sorted_without_their_labels_are_put_back(reviewer):
    values = {"network_efficiency": 0.1, "network_margin": 0.7, "service_margin": 0.25}
    audit = read(*(("set_value", reviewer.cell("site", "", field), value) for field, value in values.items()))
    assert (codes(audit), as_issued(audit)) == (["rows-misaligned"], True)


def test_overlaps_sorted_without_their_numbers_are_put_back(reviewer):
    night, day = (reviewer.cell("overlaps", name, "name") for name in ("night", "day"))
    audit = read(("set_value", night, "day"), ("set_value", day, "night"))
    assert (codes(audit), as_issued(audit)) == (["rows-misaligned"], True)


@pytest.mark.parametrize(
    "edits",
    [
        [("delta", "retained", 5.0), ("beta", "retained", 3.0)],
        [("delta", "hit_rate", None), ("gamma", "hit_rate", 0.75)],
        [("delta", "retained", 4.0), ("gamma", "retained", 4.0)],
        [("eval", "class", None), ("beta", "class", "evaluation")],
    ],
    ids=["others' values", "one value moved", "all alike", "one choice moved"],
)
def test_honest_edits_are_no_misalignment(reviewer, edits):
    for edit in edits:
        reviewer.type("jobs", *edit)
    reviewer.assert_found(read(*reviewer.edits))


def test_a_job_moved_to_another_overlap_is_no_misalignment(reviewer):
    for overlap, leaves, joins in (("day", "delta", "gamma"), ("night", "gamma", "delta")):
        reviewer.mark("overlaps", overlap, leaves, None)
        reviewer.mark("overlaps", overlap, joins)
    reviewer.assert_found(read(*reviewer.edits))


@pytest.mark.parametrize(
    ("address", "method", "content", "words"),
    [
        (("jobs", "delta", "hit_rate"), "set_value", "0.75", "is text, not a number"),
        (("jobs", "delta", "read_bytes"), "set_value", "1200 GB", "is text, not a number"),
        (("jobs", "delta", "retained"), "set_value", None, "required"),
        (("jobs", "delta", "hit_rate"), "set_value", 75, "has no meaning"),
        (("jobs", "delta", "hit_rate"), "set_formula", "=read_required/100", "from other cells"),
        (("jobs", "eval", "hit_rate"), "set_value", 0.5, "would count twice"),
        (("jobs", "delta", "checkpoint_interval"), "set_value", 60, "beside checkpoint_pause"),
        (("jobs", "delta", "class"), "set_value", "cooking", "not one of the choices"),
        (("site", "", "uplinks"), "set_formula", "=RAND()", "not fixed"),
        (("shared", "", "protection"), "set_value", 46236, "not a protection scheme"),
    ],
)
def test_a_bad_input_is_taken_as_issued_or_as_meant(reviewer, address, method, content, words):
    audit = read((method, cell := reviewer.cell(*address), content))
    assert (found(audit), as_issued(audit)) == ([("bad-input", cell)], True)
    assert words in audit.findings[0].message


def test_every_bad_value_of_a_row_is_found(reviewer):
    fields = ("nodes", "gpus", "readers", "writers", "read_bytes", "hit_rate", "retained")
    cells = [reviewer.cell("jobs", "delta", field) for field in fields]
    audit = read(*(("set_value", cell, -1) for cell in cells))
    assert (sorted(found(audit)), as_issued(audit)) == (sorted(("bad-input", cell) for cell in cells), True)


def test_a_space_is_no_blank(reviewer):
    """Any text in this cell switches the schedule on."""
    audit = read(("set_value", cell := reviewer.cell("schedule", "", "enforced_by"), " "))
    assert (found(audit), changes(audit)) == ([("bad-input", cell)], [("value", "schedule.enforced_by")])


def test_a_row_that_no_one_edit_mends_keeps_what_it_can(reviewer):
    values = {"checkpoint_size": 1, "checkpoint_interval": 600, "checkpoint_pause": 30, "nodes": 8}
    audit = read(*(("set_value", reviewer.cell("jobs", "eval", key), value) for key, value in values.items()))
    assert found(audit) == [("bad-input", reviewer.cell("jobs", "eval", "retained"))]
    kept = reviewer.row("jobs", "eval") | {"nodes": Stated(8.0), "checkpoint_pause": Stated(30.0)}
    assert audit.as_typed.tables["jobs"][-1] == kept
    assert "checkpoint_size, checkpoint_interval are left out" in next(left_by_any_copy(audit))


def test_a_changed_measurement_needs_new_provenance(reviewer):
    reviewer.type("jobs", "alpha", "hit_rate", 0.6)
    reviewer.type("jobs", "alpha", "read_bytes", 0.7)
    reviewer.vouch("jobs", "alpha", "read_bytes", status="assumed")
    audit = typed(*reviewer.edits)
    reviewer.assert_found(audit, [("stale-provenance", reviewer.cell("jobs", "alpha", "hit_rate"))])
    assert audit.verdict == "inputs-changed"


def test_provenance_that_cannot_be_read_stays_as_issued(reviewer):
    cell = reviewer.sheets["provenance"].cell(("jobs", "alpha", "hit_rate"), "status")
    audit = read(("set_value", cell, "guessed"))
    assert (found(audit), as_issued(audit)) == ([("bad-input", cell)], True)


def test_provenance_typed_loosely_for_a_new_value_is_read(reviewer):
    sheet = reviewer.sheets["provenance"]
    texts = {"section": "Jobs", "row": "Delta ", "field": "GPUs", "status": "Quoted", "owner": "Ops"}
    edits = [("set_value", sheet.cell(sheet.spare[0], key), text) for key, text in texts.items()]
    audit = read(("set_value", reviewer.cell("jobs", "delta", "gpus"), 8), *edits)
    assert (audit.findings, audit.inventory.tables["jobs"][0]["gpus"].provenance[:2]) == ([], ("quoted", "Ops"))
    assert "jobs.Delta .gpus, for which no value is stated" in next(left_by_any_copy(read(*edits)))


def test_what_counts_and_is_hidden_is_a_warning(libreoffice, reviewer):
    jobs, data = reviewer.sheets["jobs"], reviewer.sheets["data"]
    reviewer.do("hide_rows", jobs.cell(("beta",), "name"))
    reviewer.do("hide_rows", jobs.cell(jobs.spare[0], "name"))
    reviewer.do("hide_columns", data.cell(1, "size"))
    reviewer.do("hide_sheet", "Network")
    reviewer.do("number_format", margin := reviewer.cell("site", "", "network_margin"), ";;;")
    audit = audited(libreoffice.save(plan()[1], reviewer.edits))
    row, column = jobs.cell(("beta",), "name", last_column="overlap_1"), data.cell(("logs",), "size", ("corpus",))
    assert sorted(found(audit)) == sorted(("hidden-data", area) for area in (row, column, "Network!A1", margin))
    assert audit.verdict == "clean"


def test_white_on_white_hides_a_number(reviewer):
    package = Package(plan()[1])
    fonts, formats = (package.xml("xl/styles.xml").find(f"{MAIN}{tag}") for tag in ("fonts", "cellXfs"))
    fonts.append(font := fonts.makeelement(f"{MAIN}font"))
    font.append(fonts.makeelement(f"{MAIN}color", theme="0"))
    formats.append(formats.makeelement(f"{MAIN}xf", fontId=str(len(fonts) - 1), fillId="0"))
    package.cell(cell := reviewer.cell("data", "logs", "size")).set("s", str(len(formats) - 1))
    assert found(audited(package.save())) == [("hidden-data", cell)]


@pytest.mark.parametrize(
    "deletions",
    [
        [
            ("jobs", "columns", "hit_rate"),
            ("jobs", "columns", "overlap_1"),
            ("site", "lines", "site_network_margin"),
            ("jobs", "lines", "key"),
            ("data", "lines", "end"),
            ("schedule", "columns", "number"),
        ],
        [("jobs", "columns", "name"), ("recovery_inputs", "columns", "rto"), ("provenance", "columns", "owner")],
        [("jobs",), ("site",), ("provenance",), ("schedule",)],
    ],
    ids=["values and frames", "names", "sheets"],
)
def test_deleted_parts_are_drift_and_stay_as_issued(libreoffice, reviewer, deletions):
    for sheet, *line in deletions:
        if line:
            reviewer.delete(sheet, line[0], getattr(reviewer.sheets[sheet], line[0]).index(line[1]) + 1)
        else:
            reviewer.do("delete_sheet", reviewer.sheets[sheet].title)
    audit = audited(libreoffice.save(plan()[1], reviewer.edits))
    assert (audit.verdict, changes(audit), as_issued(audit)) == ("drift", [], True)
    assert len(audit.findings) == len(deletions), [finding.message for finding in audit.findings]
