"""What only a fitted workbook has: inputs that it was not fitted for, and inputs in a handier unit."""

import json
import random
from functools import cache

import pytest
from click.testing import CliRunner
from pytest import approx

from tests.support.cells import Cells
from tests.support.drift import area, job, only, site
from tests.support.examples import evaluate, example_bytes, workbook_bytes
from tests.support.reviewing import Reviewer, audited, changes, found, plan
from tests.support.subsets import is_valid, random_edit, subset_evaluation
from tests.support.xml_edit import edited
from workbook.auditor.compare.impact import impact_between
from workbook.auditor.compare.values import is_not_computed
from workbook.auditor.sizing.unexplained import unexplained_figures
from workbook.cli import main
from workbook.model.names import input_id
from workbook.sheets.handy_units import HANDY_UNITS
from workbook.sources import audit_file

DAY = 86_400


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_an_unused_input_is_a_change_with_the_whole_model_s_effect_and_build_takes_it_in(libreoffice, tmp_path):
    path = tmp_path / "reviewed.xlsx"
    path.write_bytes(libreoffice.save(example_bytes("worked"), [("set_value", job("A", "expansion"), 2)]))
    result = run("audit", path, "--format", "json")
    report = json.loads(result.stdout)
    (change,) = report["input_changes"]
    assert (result.exit_code, report["verdict"], report["findings"]) == (0, "inputs-changed", [])
    assert (change["cell"], change["impact"]["read_required"]) == (job("A", "expansion"), {"from": 33, "to": 33 - 5})
    assert report["figures"]["read_required"] == {"issued": 33, "intended": 28, "actual": None}
    assert report["withheld"].startswith(job("A", "expansion")) and "rebuild to take this in" in report["withheld"]
    assert "The workbook withholds its figures" in run("audit", path).stdout

    assert run("build", path, "-o", tmp_path / "again").exit_code == 0
    again = audit_file(tmp_path / "again/reviewed.xlsx")
    assert (again.verdict, again.withheld, again.actual.figures["read_required"]) == ("clean", "", 28)


def worked_with(*edits):
    return audited(edited(example_bytes("worked"), *edits, ("drop_stored_values",)))


def test_a_choice_that_it_was_not_fitted_for_is_a_change():
    audit = worked_with(("set_value", job("C", "read_from"), "remote"))
    assert (audit.findings, bool(audit.withheld)) == ([], True)
    assert audit.input_changes[0].impact.figures["read_cold"] == (23, 20)


def test_drift_has_no_effect_to_give_while_the_figures_are_withheld():
    audit = worked_with(("set_value", job("A", "expansion"), 2), ("set_value", site("read_cold"), 20))
    (finding,) = audit.findings
    assert (finding.code, finding.impact, "withholds its figures" in finding.unverified) == ("pasted-value", None, True)
    assert audit.input_changes[0].impact.figures["read_required"] == (33, 28)


def test_a_spoiled_input_is_drift_that_withholds_the_figures():
    audit = worked_with(("set_value", job("A", "read_window"), "120 s"))
    assert (found(audit), audit.withheld) == ([("bad-input", job("A", "read_window"))], "")
    assert audit.findings[0].impact.figures["read_required"] == (33, "– withheld")


def test_rows_beyond_the_ledgers_wait_for_a_rebuild(libreoffice):
    reviewer = Reviewer()
    jobs = reviewer.sheets["jobs"]
    reviewer.insert("jobs", "lines", jobs.end, 10)
    reviewer.add("jobs", jobs.end - 1, "far", read_rate=5.0)
    audit = audited(libreoffice.save(plan()[1], reviewer.edits))
    reviewer.assert_found(audit)
    assert audit.findings == []
    assert "rebuild to take this in" in audit.withheld
    before, after = audit.input_changes[0].impact.figures["read_warm"]
    assert after - before == approx(5)


def test_a_repair_keeps_the_layout(tmp_path):
    path = tmp_path / "reviewed.xlsx"
    path.write_bytes(edited(example_bytes("worked"), ("set_value", site("read_cold"), 20)))
    run("audit", path, "--repair", tmp_path / "sound.xlsx")
    assert Cells((tmp_path / "sound.xlsx").read_bytes()).formulas == Cells(example_bytes("worked")).formulas


def test_a_plug_in_an_inserted_row_counts_only_within_a_total_s_range(libreoffice):
    cell, figure = area("job_reads", "read_cold", number=2), area("reads", "value", "read_burst")
    edits = [("insert_rows", each.sheet, each.top, 1) for each in (cell, figure)]
    instances = area("job_reads", "instances", number=2)
    edits += [("set_value", each.address(), value) for each, value in ((cell, -4), (instances, 1), (figure, -4))]
    audit = audited(libreoffice.save(example_bytes("worked"), [("unprotect",), *edits]))
    row = instances._replace(right=cell.right).address()
    assert only(audit, "formula-changed", row).impact.figures["read_required"] == (33, 29)


def test_a_deleted_ledger_row_is_one_finding(libreoffice):
    cell = area("job_reads", "read_cold", number=3)
    edits = [("unprotect",), ("delete_rows", cell.sheet, cell.top, 1)]
    (finding,) = audited(libreoffice.save(example_bytes("worked"), edits)).findings
    assert (finding.code, finding.subject, finding.impact.figures["read_required"]) == (
        "formula-cleared",
        "C",
        (33, 30),
    )


@cache
def small_plan():
    """Its job saves 1 TB a day, and keeps each save for 4 days."""
    saves = {"checkpoint_size": "1 TB", "checkpoint_interval": "1 d", "checkpoint_pause": "100 s", "retained": 1}
    jobs = [{"name": "A", "gpus": 8, **saves, "shared_until": "4 d"}]
    return evaluate({"jobs": jobs, "site": {"gpu_mtbi": "50000 h"}})


def in_handy_units(*edits):
    """An edit's place is `typed` or `converted`: the two cells of that age limit."""
    jobs = Reviewer(small_plan()).sheets["jobs"]
    cells = {"typed": jobs.cell(("A",), "shared_until_days"), "converted": jobs.cell(("A",), "shared_until")}
    edits = [(method, cells[place], *rest) for method, place, *rest in edits]
    return audited(edited(workbook_bytes(small_plan()), *edits, ("drop_stored_values",))), cells


@pytest.mark.parametrize(
    "edit",
    [("set_value", "typed", 6), ("set_formula", "typed", "=3*2"), ("set_value", "converted", 6 * DAY)],
    ids=["typed", "as a product", "over the formula"],
)
def test_a_number_in_either_cell_is_an_input_change(edit):
    audit, cells = in_handy_units(edit)
    (listed,) = audit.input_changes
    assert (audit.findings, listed.area.address(), listed.change.after) == ([], cells[edit[1]], 6 * DAY)
    assert listed.impact.figures["shared_checkpoints"] == (4, 6)
    assert audit.actual == audit.intended


def test_the_same_number_over_the_formula_is_no_change():
    assert in_handy_units(("paste_values", "converted"))[0].verdict == "clean"


@pytest.mark.parametrize(
    ("edits", "effect"),
    [
        ([("paste_values", "converted"), ("set_value", "typed", 6)], (6, 4)),
        ([("paste_values", "converted"), ("clear", "typed")], (1, 4)),  # then only the last is kept
        ([("set_value", "converted", 8 * DAY), ("set_value", "typed", 6)], (6, 8)),
    ],
)
def test_an_edit_that_a_number_over_the_formula_overrides_is_found(edits, effect):
    audit, cells = in_handy_units(*edits)
    assert found(audit) == [("bad-input", cells["converted"])]
    assert audit.findings[0].impact.figures["shared_checkpoints"] == effect


@pytest.mark.parametrize("text", ["6", "144 h"])
def test_a_text_is_taken_in_the_handy_unit(text):
    audit, cells = in_handy_units(("set_value", "typed", text))
    assert (found(audit), audit.findings[0].mended_as) == ([("bad-input", cells["typed"])], "it is 6")
    assert audit.intended.figures["shared_checkpoints"] == 6


def test_another_formula_or_none_in_the_converting_cell_is_drift():
    audit, cells = in_handy_units(("clear", "converted"))
    assert (found(audit), changes(audit)) == ([("formula-cleared", cells["converted"])], [])
    audit, _ = in_handy_units(("set_formula", "converted", f"={cells['typed']}*43200"))
    assert (found(audit), changes(audit)) == ([("formula-changed", cells["converted"])], [])
    assert audit.findings[0].impact.figures["shared_checkpoints"] == (4, 2)


def test_a_job_in_an_inserted_row_and_a_site_input_are_read_in_their_handy_units(libreoffice):
    reviewer = Reviewer(small_plan())
    jobs, site_sheet = reviewer.sheets["jobs"], reviewer.sheets["site"]
    reviewer.insert("jobs", "lines", line := jobs.rows[0])
    values = {"name": "B", "read_rate": 5, "sample_size_kb": 150}
    reviewer.edits += [("set_value", jobs.cell(line, key), value) for key, value in values.items()]
    reviewer.do("set_value", site_sheet.cell("site_gpu_mtbi_hours", "value"), 10)
    audit = audited(libreoffice.save(workbook_bytes(small_plan()), reviewer.edits))
    assert (audit.findings, changes(audit)) == ([], [("added", "jobs.B.name"), ("value", "site.gpu_mtbi")])
    assert audit.inventory.singles["site"]["gpu_mtbi"].value == 36_000
    assert audit.inventory.tables["jobs"][0]["sample_size"].value == 1.5e-7


def with_unknown(field, **first):
    """The audit of two jobs that only read, after `unknown` is typed into a field of the first."""
    jobs = [{"name": "A", "read_rate": "1 GB/s", **first}, {"name": "B", "read_rate": "2 GB/s"}]
    evaluation = evaluate({"jobs": jobs})
    typed = ("set_value", Reviewer(evaluation).cell("jobs", "A", field), "unknown")
    return audited(edited(workbook_bytes(evaluation), typed, ("drop_stored_values",)))


def test_a_figure_that_no_value_of_the_unknown_would_move_is_no_drift():
    audit = with_unknown("instances", instances=2)
    assert (audit.verdict, audit.findings) == ("inputs-changed", [])
    assert is_not_computed(audit.intended.figures["archive_live"]) and audit.actual.figures["archive_live"] == 0


def test_a_figure_that_only_the_workbook_leaves_out_for_an_unknown_is_no_drift():
    audit = with_unknown("read_rate", instances=0)
    assert (audit.verdict, audit.findings) == ("inputs-changed", [])
    assert audit.intended.figures["read_warm"] == 2 and is_not_computed(audit.actual.figures["read_warm"])


def test_another_number_than_the_model_s_is_drift_also_beside_an_unknown():
    audit = with_unknown("read_rate", instances=0)
    actual = audit.actual._replace(figures=audit.actual.figures | {"read_warm": 3.0})
    (finding,) = unexplained_figures(audit.inspection.inputs, audit.input_changes, audit.intended, actual)
    assert (finding.code, finding.impact.figures) == ("formula-changed", {"read_warm": (2, 3)})


@pytest.mark.seeds(1)
def test_any_valid_edit_of_any_plan_is_read_back_and_nothing_else_is_found(seed, libreoffice):
    evaluation, dice = subset_evaluation(seed), random.Random(seed)
    edits, stated = {}, dict(evaluation.inventory.values())
    while len(edits) < 3:
        address, value = random_edit(evaluation.inventory, dice)
        if input_id(address.section, address.name) in HANDY_UNITS and (value is None or address not in stated):
            continue  # clearing the converting cell is drift, and an unused input has no such cell
        if is_valid(evaluation.calculation.changed(edits | {address: value}).inventory):
            edits[address] = value
    reviewer, meant = Reviewer(evaluation), evaluation.calculation.changed(edits).inventory
    typed = [("set_value", reviewer.cell(*address), value) for address, value in edits.items()]
    audit = audited(libreoffice.save(workbook_bytes(evaluation), typed))
    assert [finding.message for finding in audit.drift] == []
    assert {at: each.value for at, each in audit.inventory.values()} == {at: each.value for at, each in meant.values()}
    if not audit.withheld:
        figures, checks = impact_between(audit.intended, audit.actual)[:2]
        has_new_gap = any(value in (None, "unknown") for value in edits.values())
        assert [pair for pair in figures.values() if not (has_new_gap and any(map(is_not_computed, pair)))] == []
        assert [pair for pair in checks.values() if pair[1] != "unknown" and not has_new_gap] == []
