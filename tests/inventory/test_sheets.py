import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter

from tests.inventory.saving import one_job, problems, save, save_sheets, values
from workbook.errors import WorkbookError
from workbook.formats.xlsx.book import read_book
from workbook.inventory.read import read_inventory
from workbook.inventory.starter import examples
from workbook.inventory.write import inventory_bytes

SHEET = "xl/worksheets/sheet1.xml"


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in parts.items():
            package.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("hit_rate", (0.75, "0%"), 0.75),
        ("hit_rate (%)", (0.75, "0.0%"), 0.75),
        ("hit_rate (%)", 75, 0.75),
        ("hit_rate", (75, '0"%"'), 0.75),
        ("mtbi", (time(0, 15), "h:mm:ss"), 900),
        ("mtbi (min)", (time(0, 1, 30), "mm:ss"), 90),
        ("mtbi", (timedelta(hours=30), "[h]:mm"), 108_000),
        ("mtbi (h)", (time(1, 30), "h:mm"), 5400),
        ("read_bytes", (1.2, '0.0 "TB"'), 1.2),
        ("read_bytes (GB)", (1200, "#,##0"), 1.2),
        ("read_bytes (TB)", 1.125, 1.125),
        ("read_bytes (TB)", 0.1 + 0.2, 0.3),
        ("retained_includes_inflight", True, "yes"),
        ("notes", (7, "000"), "007"),
    ],
)
def test_excels_own_cells(tmp_path, heading, cell, value):
    (job,) = values(read_inventory(save(tmp_path, one_job(**{heading: cell}), "xlsx")))
    assert job[heading.split()[0]] == value


def test_excels_own_dates(tmp_path):
    path = save(tmp_path, one_job(nodes=1, collected=(datetime(2026, 3, 4, 9), "mm-dd-yy")), "xlsx")
    assert read_inventory(path).tables["jobs"][0]["nodes"].provenance.collected == date(2026, 3, 4)


@pytest.mark.parametrize(
    ("heading", "cell", "says"),
    [
        ("nodes", "=2*4", "no stored value"),
        ("notes", "#REF!", "shows the error"),
        ("mtbi (min)", (time(1, 30), "h:mm"), "1m30s or 1h30m"),
        ("read_bytes (TB)", date(2026, 2, 1), "not one size"),
    ],
)
def test_a_cell_with_no_clear_value_is_refused(tmp_path, heading, cell, says):
    (problem,) = problems(save(tmp_path, one_job(**{heading: cell}), "xlsx"))
    assert problem.place == "Sheet1!B2"
    assert says in str(problem)


def with_formulas(path, stored):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "gpus"])
        sheet.write(1, 0, "A")
        sheet.write_formula(1, 1, "=2*4", None, stored)
    return path


def test_a_formula_gives_its_stored_value_but_not_a_placeholder(tmp_path):
    assert values(read_inventory(with_formulas(tmp_path / "a.xlsx", 8))) == [{"name": "A", "gpus": 8}]
    assert "no stored value" in problems(with_formulas(tmp_path / "b.xlsx", 0))[0].message


def test_a_formula_that_gave_empty_text_is_blank(tmp_path):
    path = with_formulas(tmp_path / "a.xlsx", "x")
    rewrite(path, SHEET, lambda xml: xml.replace(b"<v>x</v>", b"<v></v>"))
    assert values(read_inventory(path)) == [{"name": "A"}]


def test_merged_text_covers_its_rows_and_a_merged_number_is_refused(tmp_path):
    path = save(tmp_path, [["name", "gpus", "class"], ["A", 8, "training"], ["B"]], "xlsx")
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("C2:C3")
    book.save(path)
    assert values(read_inventory(path))[1] == {"name": "B", "class": "training"}
    book.active.merge_cells("B2:B3")
    book.save(path)
    assert "merged" in problems(path)[0].message


def test_a_sheet_formatted_to_its_last_row(tmp_path):
    rows = b"".join(b'<row r="%d"><c r="XFD%d" s="0"/></row>' % (n, n) for n in range(1_000_000, 1_048_577))
    path = save(tmp_path, one_job(nodes=2), "xlsx")
    rewrite(path, SHEET, lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"))
    assert values(read_inventory(path)) == [{"name": "A", "nodes": 2}]


def test_a_sheet_for_each_section(tmp_path):
    sheets = {
        "Read me": [["Fill this in"]],
        "JOBS": one_job(nodes=2),
        "Site": [["Field", "Value", "Unit", "Status"], ["Client link", 400, "Gb/s", "quoted"], ["uplinks"]],
        "Tiers": [["Tier", "Protection"], ["Archive", "3X"]],
        "Overlaps": [["Overlap", "Jobs"], ["day", "a"]],
        "Recovery": [["name", "starts_after.validation"], ["r", "Read"]],
        "Plan": [["field", "value"], ["title", "Autumn"], ["owner", "ML"]],
    }
    inventory = read_inventory(save_sheets(tmp_path / "plan.xlsx", sheets))
    assert {str(at): (s.value, *s.provenance[:2]) for at, s in inventory.values() if at.name != "name"} == {
        "title": ("Autumn", "assumed", ""),
        "site.client_link": (400, "quoted", "ML"),
        "tiers.archive.protection": ("3x", "assumed", "ML"),
        "jobs.A.nodes": (2, "assumed", "ML"),
        "overlaps.day.jobs": (("A",), "assumed", "ML"),
        "recovery.r.validation_after": ("read", "assumed", "ML"),
    }
    assert [note.place for note in inventory.notes] == ["Read me"]


@pytest.mark.parametrize(
    ("sheets", "says"),
    [
        ({"May": one_job(nodes=1), "June": one_job(nodes=2)}, "several sheets could hold the jobs"),
        ({"Jobs": one_job(nodes=1), "Data sets": one_job(size="1 TB")}, "Call it Data"),
    ],
)
def test_no_sheet_is_dropped_by_guess(tmp_path, sheets, says):
    assert says in str(problems(save_sheets(tmp_path / "plan.xlsx", sheets))[0])


def archive(*names):
    def make(path):
        with zipfile.ZipFile(path, "w") as package:
            for name in names:
                package.writestr(name, "x")

    return make


def entities(encoding, padding=0):
    xml = f'<?xml version="1.0"?><!--{" " * padding}--><!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'
    return lambda path: rewrite(path, SHEET, lambda _: xml.encode(encoding))


def claim_two_gigabytes(path):
    data = bytearray(path.read_bytes())
    size = data.index(b"PK\x01\x02") + 24  # the first part's unpacked size, in the directory
    data[size : size + 4] = (2 * 10**9).to_bytes(4, "little")
    path.write_bytes(data)


OLE = bytes.fromhex("d0cf11e0a1b11ae1")


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_text("name,nodes"), "not an .xlsx"),
        (lambda path: path.write_bytes(path.read_bytes()[:2000]), "cut short"),
        (lambda path: path.write_bytes(OLE + "EncryptedPackage".encode("utf-16-le")), "encrypted"),
        (lambda path: path.write_bytes(OLE), ".xls workbook"),
        (lambda path: path.write_bytes(bytes(100_001)), "over the limit"),
        (archive("mimetype", "content.xml"), ".ods"),
        (archive("xl/workbook.bin"), ".xlsb"),
        (archive("word/document.xml"), "not an .xlsx"),
        (claim_two_gigabytes, "over 1 GB"),
        (entities("utf-8"), "entities"),
        (entities("utf-16"), "entities"),
        (entities("utf-16-be"), "entities"),
        (entities("utf-8", padding=100_000), "entities"),
    ],
)
def test_a_package_is_refused_with_a_reason_and_a_mend(tmp_path, spoil, says):
    path = save(tmp_path, one_job(nodes=1), "xlsx")
    spoil(path)
    with pytest.raises(WorkbookError) as raised:
        read_book(path, 100_000)
    (problem,) = raised.value.problems
    assert says in problem.message
    assert problem.mend


def test_a_damaged_sheet_is_a_problem(tmp_path):
    path = rewrite(save(tmp_path, one_job(nodes=1), "xlsx"), SHEET, lambda xml: xml[:-40])
    assert "damaged" in problems(path)[0].message


def test_files_saved_by_libreoffice(tmp_path, libreoffice):
    inventory = read_inventory(examples()["cluster-512"])
    form = tmp_path / "form.xlsx"
    form.write_bytes(inventory_bytes(inventory, ".xlsx"))
    cells = {"gpus": "=2*4", "nodes": '=IF(1=1,"",1)', "best": "=1-1", "hit_rate": ("=3/4", "0%")}
    formulas = save(tmp_path, one_job(**cells, mtbi=(timedelta(hours=30), "[h]:mm:ss")), "xlsx")
    for path in (form, formulas):
        path.write_bytes(libreoffice.save(path.read_bytes()))
    assert read_inventory(form) == inventory
    assert values(read_inventory(formulas)) == [{"name": "A", "gpus": 8, "best": 0, "hit_rate": 0.75, "mtbi": 108_000}]
