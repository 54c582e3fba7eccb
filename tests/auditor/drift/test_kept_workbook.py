"""A workbook that an earlier release built must go on auditing clean and extracting whole.

To build it anew, for a new MODEL_VERSION only: python -m tests.auditor.drift.test_kept_workbook
"""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.drift import listed
from tests.support.examples import built, example_bytes, example_evaluation, example_path
from workbook.auditor import baseline
from workbook.calculation.evaluation import Evaluation
from workbook.cli import main
from workbook.formats.kinds import Kind
from workbook.formats.xlsx.book import read_book
from workbook.inventory.changes import input_changes
from workbook.inventory.read import read_inventory
from workbook.inventory.write import to_data
from workbook.model import model as model_module
from workbook.model.declare import Figure
from workbook.model.versions import MODEL_VERSION
from workbook.sources import audit_file

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = Path(__file__).parents[2] / "release/0.1.0/files/cluster-512.xlsx"  # model 1
NEWEST = RELEASED if MODEL_VERSION == 1 else FIXTURES / f"model-{MODEL_VERSION}.xlsx"
KEPT = [RELEASED, *sorted(FIXTURES.glob("model-*.xlsx"))]


@pytest.fixture
def model_with(monkeypatch):
    """Change the entries of the Reads ledger, as a later release might."""

    def change(edit):
        reads, *others = model_module.MAIN_LEDGERS
        monkeypatch.setattr(model_module, "MAIN_LEDGERS", (replace(reads, entries=edit(reads.entries)), *others))
        model_module.current_model.cache_clear()

    yield change
    model_module.current_model.cache_clear()


def inputs_of(blueprint):
    cells = (cell for sheet in blueprint.sheets.values() for line in sheet.cells.values() for cell in line.values())
    return {cell.quantity for cell in cells if cell.role == "input"}


def assert_clean_and_whole(path, tmp_path):
    audit = audit_file(path)
    assert (audit.verdict, audit.findings) == ("clean", [])
    assert CliRunner().invoke(main, ["extract", str(path), "-o", str(tmp_path / "again.yaml")]).exit_code == 0
    extracted, source = read_inventory(tmp_path / "again.yaml"), read_inventory(path.with_suffix(".yaml"))
    assert input_changes(source, extracted) == []
    assert to_data(extracted) == to_data(source)
    return extracted


def test_a_new_field_or_a_changed_formula_needs_a_new_model_version():
    assert NEWEST.exists(), "Keep a workbook of this MODEL_VERSION too: this file's docstring says how."
    book = read_book(NEWEST)
    kept = baseline.read_manifest(book, baseline.manifest_page(book)).blueprint
    added = inputs_of(built(example_evaluation("cluster-512")).blueprint) - inputs_of(kept)
    assert not added, f"New fields: {added}. Raise MODEL_VERSION, or earlier releases will not know them."
    messages = [finding.message for finding in audit_file(NEWEST).findings if finding.code == "baseline-changed"]
    assert not messages, f"{messages[0]}. Raise MODEL_VERSION, or every workbook in circulation will audit as drift."


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_it_audits_clean_and_extracts_whole(path, tmp_path):
    assert_clean_and_whole(path, tmp_path)


def test_also_after_the_model_gains_a_figure(model_with, tmp_path):
    gained = Figure("read_spread", "Cold less warm reads", Kind.RATE, "Cold − warm", "read_cold - read_warm")
    model_with(lambda entries: (*entries[:2], gained, *entries[2:]))
    assert Evaluation(assert_clean_and_whole(NEWEST, tmp_path)).site("read_spread").value > 0
    audit = audit_file(NEWEST, NEWEST.with_suffix(".yaml"))
    assert audit.verdict == "clean"
    assert "which the workbook lacks" in audit.notes[0]


def test_a_changed_formula_is_drift_until_the_model_version_is_raised(model_with, monkeypatch):
    def halved(entry):
        return replace(entry, formula=f"({entry.formula}) / 2") if getattr(entry, "name", "") == "read_burst" else entry

    model_with(lambda entries: tuple(map(halved, entries)))
    assert ("baseline-changed", "Manifest!A1") in listed(audit_file(NEWEST))
    monkeypatch.setattr(baseline, "MODEL_VERSION", MODEL_VERSION + 1)
    audit = audit_file(NEWEST)
    assert (audit.verdict, audit.actual.figures) == ("clean", audit.issued.figures)
    assert "An earlier model" in audit.notes[0]


if __name__ == "__main__":
    NEWEST.parent.mkdir(exist_ok=True)
    NEWEST.write_bytes(example_bytes("cluster-512"))
    shutil.copy(example_path("cluster-512"), NEWEST.with_suffix(".yaml"))
