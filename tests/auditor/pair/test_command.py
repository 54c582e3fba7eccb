"""The command on other people's workbooks, on our comparison and response sheet, and on reviewers' added sheets."""

import io
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter
from click.testing import CliRunner

from tests.support import bids
from tests.support.cells import Cells
from tests.support.examples import example_bytes
from tests.support.foreign import workbook_bytes
from tests.support.xml_edit import edited
from workbook.cli import main
from workbook.formats.xlsx.addresses import quoted
from workbook.procurement.bids.comparison_book import comparison_bytes
from workbook.sheets.file_format import WITHHELD


@pytest.fixture
def audit(tmp_path, monkeypatch):
    """Saves `new` and any `old`, and runs the command on them."""
    monkeypatch.chdir(tmp_path)

    def run(new, old=None, *options, suffix=".xlsx"):
        (tmp_path / f"new{suffix}").write_bytes(new)
        (tmp_path / f"old{suffix}").write_bytes(old or b"")
        against = ["--against", f"old{suffix}"] if old else []
        return CliRunner().invoke(main, ["audit", f"new{suffix}", *against, *options], catch_exceptions=False)

    return run


def found(result):
    return [(finding["code"], finding["cell"]) for finding in json.loads(result.stdout)["findings"]]


def costs(units=3, total="=B1*B2"):
    return workbook_bytes({"Costs": [["Units", units], ["Price", 5], ["Total", total]]})


def test_exit_statuses_are_those_of_the_sizing_audit(audit):
    runs = [(costs(),), (costs(4),), (costs(4), "--strict"), (costs(total=15),), (b"text",)]
    assert [audit(new, costs(), *options).exit_code for new, *options in runs] == [0, 0, 1, 1, 2]


def test_the_json_has_the_keys_of_the_sizing_audit(audit):
    pair = json.loads(audit(costs(4, 9), costs(), "--format", "json").stdout)
    sizing = json.loads(audit(example_bytes("worked"), None, "--format", "json").stdout)
    assert pair.keys() == sizing.keys()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--watch", "Cost!B3"), "--watch Cost!B3 names no cell"),
        (("--watch", "B4"), "--watch B4 is empty"),
        (("--repair", "r.xlsx"), "only a sizing workbook"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, words, audit):
    result = audit(costs(), costs(), *options)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_the_annotated_copy_marks_the_cell_and_lists_the_finding(audit):
    assert "Total (Costs!B3) 20 → 9" in audit(costs(4, 9), costs(), "--annotate", "marked.xlsx").stdout
    book = openpyxl.load_workbook("marked.xlsx")
    assert [cell.value for cell in book["Findings"][5][:2]] == ["Costs!B3", "pasted-value"]
    assert [book["Costs"][cell].fill.fgColor.rgb for cell in ("B1", "B3")] == ["FFA9D3F5", "FFFF9C94"]


def with_macros(project):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.add_worksheet("Costs").write_row(0, 0, ["Total", "=1+1"])
        book.add_vba_project(io.BytesIO(project), is_stream=True)
    return file.getvalue()


def test_a_change_to_macros_is_drift(audit):
    one, other = with_macros(b"one"), with_macros(b"other")
    assert found(audit(one, one, "--format", "json", suffix=".xlsm")) == []
    assert found(audit(other, one, "--format", "json", suffix=".xlsm")) == [("macros-changed", None)]


@pytest.mark.parametrize(("name", "has_macros"), [("marked.xlsm", True), ("marked.xlsx", False)])
def test_an_annotated_copy_holds_macros_only_under_a_name_that_allows_them(name, has_macros, audit):
    audit(with_macros(b"one"), with_macros(b"one"), "--annotate", name, suffix=".xlsm")
    with zipfile.ZipFile(name) as copy:
        types, relations = copy.read("[Content_Types].xml"), copy.read("xl/_rels/workbook.xml.rels")
        signs = b"macroEnabled" in types, b"vbaProject" in relations, "xl/vbaProject.bin" in copy.namelist()
    assert signs == (has_macros,) * 3


def test_pass_typed_over_a_failing_bid_is_found_with_no_other_file(audit, tmp_path, libreoffice):
    issued = comparison_bytes(bids.compared(tmp_path, {"R01": 9}, {"R01": 11}))
    cells = Cells(issued)
    title, address = next(key for key in cells.formulas if key[0] == "Comparison" and cells.values[key] == "fail")
    place = f"{quoted(title)}!{address}"
    assert audit(libreoffice.save(issued), None, "--strict").exit_code == 0
    result = audit(libreoffice.save(issued, [("unprotect",), ("set_value", place, "pass")]), None, "--format", "json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert (result.exit_code, finding["code"], finding["cell"]) == (1, "pasted-value", place)
    assert finding["checks"][place] == {"from": "fail", "to": "pass"}


def test_a_suppliers_answers_are_inputs_and_a_changed_threshold_is_drift(audit):
    book, file = bids.filled({"R01": 12}), io.BytesIO()
    book.save(file)
    report = json.loads(audit(file.getvalue(), None, "--format", "json").stdout)
    assert (report["findings"], [change["to"] for change in report["input_changes"]]) == ([], ["Supplier A", 12])
    row = next(row[0].row for row in book.active.iter_rows() if row[0].value == "R01")
    book.active[f"C{row}"] = "at least 1 GB/s"
    book.save(file := io.BytesIO())
    assert found(audit(file.getvalue(), None, "--format", "json")) == [("label-changed", f"Response!C{row}")]


def test_an_altered_own_copy_is_drift(audit):
    altered = edited(bids.blank_sheet(), ("set_value", "'As issued'!A3", "copy 1: UEsD"))
    assert found(audit(altered, None, "--format", "json")) == [("baseline-changed", "'As issued'!A1")]


def test_an_added_sheet_is_audited_when_the_copy_that_was_sent_has_it(audit, libreoffice):
    typed = {"A1": "Price per TB", "B1": 100, "A2": "Budget"}
    budget = [("add_sheet", "Budget"), *(("set_value", f"Budget!{cell}", value) for cell, value in typed.items())]
    sent = libreoffice.save(example_bytes("worked"), [*budget, ("set_formula", "Budget!B2", "=B1*shared_usable")])
    back = libreoffice.save(
        sent, [("set_value", "Budget!B1", 200), ("set_formula", "Budget!B2", "=B1*shared_usable-9")]
    )
    result = audit(back, sent, "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, found(result)) == (1, [("formula-changed", "Budget!B2")])
    assert report["findings"][0]["impact"] == {"Budget!B2": {"from": 67_500, "to": 67_491}}  # 337.5 TB
    assert [change["cell"] for change in report["input_changes"]] == ["Budget!B1"]
    assert "1. formula-changed at Budget!B2" in audit(back, sent, "--annotate", "marked.xlsx").stdout


def test_of_new_errors_only_those_from_a_withheld_figure_are_passed_over(audit):
    def budget(switch, years):
        figure = ["Capacity", f'=IF(B1=1,300,"{WITHHELD}")']
        rows = [["Switch", switch], figure, ["Cost", "=B2*5"], ["Taxed", "=B3*1.2"], [], ["Years", years]]
        return workbook_bytes({"Budget": [*rows, ["Each year", "=100/B6"]]})

    assert found(audit(budget(2, 0), budget(1, 5), "--format", "json")) == [("broken-formula", "Budget!B7")]
