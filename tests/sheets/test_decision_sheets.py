"""The years stay live in a spreadsheet program, and the options and ranges come back from review."""

import io
import zipfile

import pytest
from click.testing import CliRunner
from pytest import approx

from tests.support.cells import Cells
from tests.support.examples import built, example_evaluation, workbook_bytes
from tests.support.xml_edit import edited
from workbook.cli import main
from workbook.inventory.merge import Merge
from workbook.inventory.records import Address
from workbook.sheets.blueprint import Target
from workbook.sources import audit_file, load_input

EVALUATION = example_evaluation("five-years")


def file_of(book):
    return workbook_bytes(EVALUATION, book.full)


def cell(book, table, row, name):
    return book.cell(EVALUATION.row(table, row, name) if row else EVALUATION.site(name))


def totals(book, saved):
    cells = Cells(saved)
    assert cells.errors() == {}
    return [cells[cell(book, "site", "", name)] for name in ("cost_upfront", "cost_phased")]


def test_libreoffice_gives_the_expected_totals(libreoffice):
    book = built(EVALUATION, False)
    assert totals(book, libreoffice.save(file_of(book))) == approx([3612115.38, 2618203.39])


def test_part_of_a_year_leaves_the_totals_out_and_withholds_nothing_else(libreoffice):
    book = built(EVALUATION, False)
    saved = libreoffice.save(file_of(book), [("set_value", cell(book, "site", "", "planning_years"), 2.5)])
    assert all("needs whole" in each for each in totals(book, saved))
    assert Cells(saved)["Summary!A4"].startswith("Changed since issue")


def test_only_a_plan_that_uses_them_has_the_sheets_and_their_charts():
    book, new = built(EVALUATION, False), {"years", "options"}
    assert new <= book.blueprint.sheets.keys()
    assert not new & built(example_evaluation("worked"), False).blueprint.sheets.keys()
    with zipfile.ZipFile(io.BytesIO(file_of(book))) as package:
        charts = b"".join(package.read(name) for name in package.namelist() if "charts/chart" in name).decode()
    assert all(title in charts for title in ("capacity by year", "Payments by year", "against write throughput"))


@pytest.mark.parametrize(
    "target", [("options", "longest_pause", "line write_required"), ("options", "value", "point 3")], ids=" ".join
)
def test_a_changed_figure_as_built_is_drift(target, tmp_path):
    book, path = built(EVALUATION, False), tmp_path / "reviewed.xlsx"
    address = book.placement.area(Target(*target)).address()
    path.write_bytes(edited(file_of(book), ("set_value", address, 1)))
    audit = audit_file(path)
    assert (audit.verdict, [finding.area.address() for finding in audit.findings]) == ("drift", [address])


def test_a_chart_of_the_years_that_plots_other_cells_is_drift(tmp_path):
    book, path = built(EVALUATION, False), tmp_path / "reviewed.xlsx"
    paid, rent = (book.placement.area(Target("years", key, "1..5")).local("$") for key in ("paid_phased", "rent"))
    with (
        zipfile.ZipFile(io.BytesIO(file_of(book))) as package,
        zipfile.ZipFile(path, "w") as copy,
    ):
        for name in package.namelist():
            data = package.read(name)
            copy.writestr(name, data.replace(paid.encode(), rent.encode()) if "charts/chart" in name else data)
    assert [finding.code for finding in audit_file(path).findings] == ["display-changed"]


def test_options_and_ranges_follow_a_renamed_job_and_a_range_that_no_longer_holds_is_dropped(libreoffice, tmp_path):
    book, path = built(EVALUATION, False), tmp_path / "reviewed.xlsx"
    path.write_bytes(file_of(book))
    assert load_input(path).inventory == EVALUATION.inventory
    assert "not carried" not in CliRunner().invoke(main, ["build", str(path), "-o", str(tmp_path / "again")]).output
    edits = [
        ("set_value", cell(book, "jobs", "pretrain", "name"), "llm"),
        ("set_value", cell(book, "data", "Corpus", "size"), 900),
    ]
    path.write_bytes(libreoffice.save(file_of(book), edits))
    reviewed = load_input(path).inventory
    assert reviewed.options["Five-minute pause"] == (("jobs.llm.checkpoint_pause", "5 min"),)
    assert reviewed.ranges[Address("jobs", "llm", "checkpoint_size")] == (2.5, 4.5)
    assert Address("data", "Corpus", "size") not in reviewed.ranges
    assert "data.Corpus.size" in [warning.field for warning in reviewed.warnings]
    merged = Merge(EVALUATION.inventory, {"copy": reviewed}).inventory({})
    assert (merged.options, merged.ranges) == (reviewed.options, reviewed.ranges)
