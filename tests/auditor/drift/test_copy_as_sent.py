"""What a buyer's own copy, and a summary that misleads, do to an audit."""

import io

import openpyxl
import pytest
from click.testing import CliRunner

import workbook
from tests.support.cells import Cells
from tests.support.drift import area, site
from tests.support.examples import built, example_bytes, example_evaluation
from tests.support.xml_edit import edited
from workbook.cli import main

WORKED = example_evaluation("worked")


def saved(path, data):
    path.write_bytes(data)
    return path


def test_inputs_changed_before_sending_are_the_issued_ones(tmp_path):
    corpus = built(WORKED).cell(WORKED.row("data", "Training corpus", "size"))
    original = saved(tmp_path / "built.xlsx", example_bytes("worked"))
    sent = saved(
        tmp_path / "sent.xlsx", edited(original.read_bytes(), ("set_value", corpus, 480), ("drop_stored_values",))
    )
    report = workbook.audit(original, against=sent).to_dict()
    assert [(change["from"], change["to"]) for change in report["input_changes"]] == [(480, 240)]
    assert report["figures"]["shared_live"] == {"issued": 510, "intended": 270, "actual": 270}
    assert workbook.audit(sent, against=sent).verdict == "clean"
    rebuilt, _ = workbook.build(sent, tmp_path / "again")
    assert workbook.audit(rebuilt, against=sent).verdict == "clean"


def test_a_copy_that_has_drifted_vouches_for_nothing(tmp_path):
    original = saved(tmp_path / "built.xlsx", example_bytes("worked"))
    sent = saved(tmp_path / "sent.xlsx", edited(original.read_bytes(), ("set_value", site("read_cold"), 1)))
    with pytest.raises(workbook.WorkbookError, match=r"sent\.xlsx.*drifted"):
        workbook.audit(original, against=sent)


def hide_the_checks(summary):
    (row,) = (cell.row for cell in summary["A"] if cell.value == "All checks")
    summary.row_dimensions[row].hidden = True


def show_thousands(summary):
    summary[area("summary", "value", "read_required").local()].number_format = "#,##0,"


@pytest.mark.parametrize(("edit", "code"), [(hide_the_checks, "hidden-data"), (show_thousands, "display-changed")])
def test_a_summary_that_hides_something_is_reported(tmp_path, edit, code):
    book = openpyxl.load_workbook(io.BytesIO(example_bytes("worked")))
    edit(book["Summary"])
    book.save(tmp_path / "reviewed.xlsx")
    findings = workbook.audit(tmp_path / "reviewed.xlsx").to_dict()["findings"]
    assert [finding["code"] for finding in findings] == [code]


def test_a_deleted_table_gives_errors_as_it_does_in_libreoffice(tmp_path, libreoffice):
    data = libreoffice.save(example_bytes("worked"), [("delete_sheet", "Data")])
    assert not isinstance(Cells(data)[site("shared_usable")], float)
    report = workbook.audit(saved(tmp_path / "reviewed.xlsx", data)).to_dict()
    assert report["figures"]["shared_usable"] == {"issued": 337.5, "intended": 337.5, "actual": None}


def test_the_report_names_the_failed_checks_on_which_strict_exits(tmp_path):
    path = saved(tmp_path / "plan.xlsx", example_bytes("five-years"))
    result = CliRunner().invoke(main, ["audit", str(path), "--strict"])
    assert (result.exit_code, "fails these checks: recovery_declared" in result.stdout) == (1, True)
