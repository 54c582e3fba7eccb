"""A manifest that was damaged, edited or carefully forged."""

from dataclasses import replace

import pytest

from tests.support.cells import Cells
from tests.support.drift import area, listed, only, site
from tests.support.examples import built, example_bytes, example_evaluation, example_path, workbook_bytes
from workbook.calculation.evaluation import Evaluation
from workbook.errors import WorkbookError
from workbook.inventory.read import read_inventory
from workbook.inventory.records import Stated
from workbook.model.versions import MODEL_VERSION
from workbook.sheets.blueprint import text
from workbook.sheets.manifest import FORMAT_VERSION

MANIFEST = "Manifest!A1"


def summary():
    return area("summary", "value", "shared_usable").address()


@pytest.fixture
def manifest():
    return replace(built(example_evaluation("worked")).manifest)


def with_cell(manifest, sheet, line, column, cell):
    """None strikes the cell from it."""
    sheets = manifest.blueprint.sheets
    cells = {key: each for key, each in {**sheets[sheet].cells[line], column: cell}.items() if each}
    forged = replace(sheets[sheet], cells={**sheets[sheet].cells, line: cells})
    return replace(manifest, blueprint=replace(manifest.blueprint, sheets={**sheets, sheet: forged}))


@pytest.fixture(params=["inventory", "workbook"])
def own_copy(request, saved):
    return example_path("worked") if request.param == "inventory" else saved(name="sent.xlsx")


def manifest_places():
    return [f"Manifest!{address}" for title, address in Cells(example_bytes("worked")).values if title == "Manifest"]


def written(manifest):
    """The edits that put it in the workbook, with a digest to match."""
    return [("set_value", place, cell) for place, cell in zip(manifest_places(), manifest.cells(), strict=True)]


def test_a_manifest_that_does_not_match_its_digest(audited):
    audit = audited(("set_value", manifest_places()[2], f"format {FORMAT_VERSION}, sha256 {'0' * 64}"))
    assert "digest" in only(audit, "baseline-changed", MANIFEST).message


def test_an_unreadable_manifest_is_drift_and_against_stands_in(audited, saved):
    edits = ("set_value", manifest_places()[3], "part 1: eJxx"), ("set_value", summary(), 300)
    assert only(audited(*edits), "baseline-changed", MANIFEST).impact is None
    audit = audited(*edits, against=saved(name="sent.xlsx"))
    assert listed(audit) == [("baseline-changed", MANIFEST), ("pasted-value", summary())]


def test_no_manifest_is_never_clean(audited):
    with pytest.raises(WorkbookError, match="cannot audit"):
        audited(*(("clear", place) for place in manifest_places()))


def test_without_a_manifest_only_the_workbook_as_sent_will_do(audited, saved):
    cleared = [("clear", place) for place in manifest_places()]
    with pytest.raises(WorkbookError, match="the workbook as you sent it"):
        audited(*cleared, against=example_path("worked"))
    only(audited(*cleared, ("set_value", summary(), 300), against=saved(name="sent.xlsx")), "pasted-value", summary())


@pytest.mark.parametrize("version", [0, MODEL_VERSION])  # one that no release had, and its own
def test_a_formula_forged_in_the_manifest_too_is_not_its_model_s(audited, manifest, version):
    cell = manifest.blueprint.sheets["reads"].cells["read_burst"]["value"]
    manifest = with_cell(manifest, "reads", "read_burst", "value", cell._replace(content="{@read_cold}"))
    manifest.model_version = version
    audit = audited(*written(manifest), ("set_formula", site("read_burst"), "=read_cold"), ("drop_stored_values",))
    only(audit, "baseline-changed", MANIFEST)
    assert (audit.intended.figures["read_required"], audit.actual.figures["read_required"]) == (33, 23)


def test_a_figure_forged_in_the_manifest_is_not_its_model_s(audited, manifest):
    manifest.issued = manifest.issued | {"site.read_required": 23.0}
    audit = audited(*written(manifest))
    assert "read_required" in only(audit, "baseline-changed", MANIFEST).message
    assert audit.issued.figures["read_required"] == 33


def test_a_workbook_built_again_from_other_inputs_is_shown_by_against(audited, own_copy):
    forged = workbook_bytes(Evaluation(read_inventory(example_path("worked"), ["site.service_margin=50%"])))
    audit = audited(data=forged, against=own_copy)
    assert only(audit, "baseline-changed", MANIFEST).expected == example_evaluation("worked").inventory.fingerprint
    (listed_change,) = audit.input_changes
    assert listed_change.impact.figures["read_required"] == (33, 49.5)
    assert audit.issued.figures["read_required"] == 33


def test_a_formula_struck_from_the_manifest_is_shown_by_against(audited, manifest, own_copy):
    manifest = with_cell(manifest, "summary", "shared_usable", "value", None)
    audit = audited(*written(manifest), ("set_value", summary(), 300), against=own_copy)
    assert listed(audit) == [("baseline-changed", MANIFEST), ("pasted-value", summary())]


def test_a_status_restated_in_the_manifest_too_is_shown_by_against(audited, manifest):
    manifest = with_cell(manifest, "summary", "shared_usable", "status", text("measured"))
    place = area("summary", "status", "shared_usable").address()
    assert ("label-changed", place) in listed(
        audited(*written(manifest), ("set_value", place, "measured"), against=example_path("worked"))
    )


def test_an_untouched_workbook_with_ranges_and_options_is_clean_against_its_own_copy(audited, saved):
    data = example_bytes("five-years")
    for own_copy in (example_path("five-years"), saved(data=data, name="sent.xlsx")):
        audit = audited(data=data, against=own_copy)
        assert (audit.verdict, audit.findings, audit.notes) == ("clean", [], [])


def test_a_later_release_is_told_apart_even_if_it_states_a_new_field(audited, manifest):
    jobs = [row | {"prefetch_rate": Stated(1.0)} for row in manifest.inventory.tables["jobs"]]
    manifest.inventory = replace(manifest.inventory, tables={**manifest.inventory.tables, "jobs": jobs})
    manifest.model_version += 1
    with pytest.raises(WorkbookError, match="a later release built this workbook"):
        audited(*written(manifest))
