"""The oracles really calculate, and really make the edits that other tests count on."""

import io

import openpyxl
import pytest
import xlsxwriter

from tests.support.cells import Cells
from tests.support.office import OfficeError, require


def small_workbook():
    """The total stores a wrong value: it should be 6."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        inputs, results = book.add_worksheet("My inputs"), book.add_worksheet("Results")
        inputs.write_column("A1", [3, 1, 2])
        book.define_name("some_numbers", "='My inputs'!$A$1:$A$3")
        results.write_formula("A1", "=SUM(some_numbers)", None, 99)
        results.protect()
    return buffer.getvalue()


def test_libreoffice_replaces_a_planted_value_only_when_told_to_recalculate(libreoffice):
    assert Cells(libreoffice.save(small_workbook(), recalculate=False))["Results!A1"] == 99
    assert Cells(libreoffice.save(small_workbook()))["Results!A1"] == 6


def test_gnumeric_replaces_a_planted_value(gnumeric):
    assert Cells(gnumeric.save(small_workbook()))["Results!A1"] == 6


@pytest.mark.parametrize(
    ("edits", "total"),
    [
        ([("set_value", "'My inputs'!A1", 10), ("set_value", "'My inputs'!A2", "5")], 12),
        ([("set_formula", "'My inputs'!A1", "=MAX('My inputs'!A2:A3,7)*2")], 17),
        ([("insert_rows", "My inputs", 2), ("copy_cells", "'My inputs'!A1", "'My inputs'!A2")], 9),
        ([("delete_rows", "My inputs", 1), ("insert_columns", "My inputs", 1), ("clear", "'My inputs'!B1")], 2),
        ([("sort", "'My inputs'!A1:A3", 1), ("set_name", "some_numbers", "'My inputs'!$A$1:$A$2")], 3),
        ([("set_formula", "'My inputs'!A2", "=A1+1"), ("fill_down", "'My inputs'!A2:A3")], 12),
        ([("move_cells", "'My inputs'!A1:A3", "'My inputs'!C1"), ("delete_columns", "My inputs", 1)], 6),
        ([("unprotect",), ("paste_values", "Results!A1"), ("delete_sheet", "My inputs")], 99),
    ],
)
def test_edits_reach_the_total(libreoffice, edits, total):
    assert Cells(libreoffice.save(small_workbook(), edits))["Results!A1"] == total


def test_edits_of_looks_and_sheets_are_saved(libreoffice):
    edits = [
        ("rename_sheet", "My inputs", "In"),
        ("number_format", "In!A1", "0.000"),
        ("highlight", "In!A1"),
        ("comment", "In!A1", "Checked"),
        ("hide_rows", "In!A2"),
        ("hide_columns", "In!B1"),
        ("column_width", "In!A1", 80),
        ("add_sheet", "Notes"),
        ("copy_sheet", "In", "Copy"),
        ("move_sheet", "Results", 1),
        ("hide_sheet", "Copy"),
        ("set_name", "local_number", "In!$A$1", "Notes"),
        ("delete_name", "some_numbers"),
    ]
    book = openpyxl.load_workbook(io.BytesIO(libreoffice.save(small_workbook(), edits)))
    sheet, cell = book["In"], book["In"]["A1"]
    assert book.sheetnames == ["Results", "In", "Notes", "Copy"]
    assert (cell.number_format, cell.font.b, cell.comment.text) == ("0.000", True, "Checked")
    assert sheet.row_dimensions[2].hidden and sheet.column_dimensions["B"].hidden
    assert sheet.column_dimensions["A"].width > 30 and book["Copy"].sheet_state == "hidden"
    assert book["Notes"].defined_names["local_number"].value == "In!$A$1" and "some_numbers" not in book.defined_names


def test_other_formats(libreoffice):
    assert libreoffice.save(small_workbook(), to="pdf").startswith(b"%PDF")
    assert Cells(libreoffice.save(libreoffice.save(small_workbook(), to="ods"), source="ods"))["Results!A1"] == 6


def test_an_edit_of_a_locked_sheet_is_refused_aloud(libreoffice):
    with pytest.raises(OfficeError, match="Results is locked"):
        libreoffice.save(small_workbook(), [("set_value", "Results!A1", 1)])


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_an_absent_program_skips_but_never_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(outcome, match="needs a spreadsheet"):
        require(None, "a spreadsheet")
