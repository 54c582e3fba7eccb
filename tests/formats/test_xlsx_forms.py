"""One workbook in each form that Excel opens gives the same inventory."""

import io
import re
import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter

from tests.inventory.saving import problems, values
from tests.support.examples import ROOT
from workbook import build, evaluate, load
from workbook.auditor.copies.annotation import annotated_bytes
from workbook.errors import WorkbookError
from workbook.formats.xlsx.book import read_book
from workbook.inventory.read import read_inventory
from workbook.sources import audit_file, is_built_workbook

SHEET, STYLES, STRINGS = "xl/worksheets/sheet1.xml", "xl/styles.xml", "xl/sharedStrings.xml"
BOOK, RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
ENCODED = "xl/worksheets/%C3%A9%201.xml"
JOB = {"name": "Größe", "gpus": 8, "read_bytes": 1.2, "read_window": 90, "hit_rate": 0.75}


def parts_of_a_job(**options):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, options) as book:
        sheet = book.add_worksheet("Jobs")
        sheet.write_row(0, 0, [*JOB, "collected"])
        sheet.write(1, 0, "Größe")
        sheet.write_formula(1, 1, "=2*4", None, 8)
        cells = [(1.2, '0.0 "TB"'), (time(0, 1, 30), 21), (0.75, 9), (datetime(2026, 3, 4), 14)]
        for column, (value, code) in enumerate(cells, 2):
            sheet.write(1, column, value, book.add_format({"num_format": code}))
    with zipfile.ZipFile(data) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def saved(folder, parts):
    with zipfile.ZipFile(folder / "jobs.xlsx", "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return folder / "jobs.xlsx"


def changed(parts, name, pattern, new):
    text, count = re.subn(pattern, new, parts[name])
    assert count
    return parts | {name: text}


def renamed(parts, old, new):
    return {new if name == old else name: part for name, part in parts.items()}


def strict(parts):
    for old, new in (("spreadsheetml/2006/", "spreadsheetml/"), ("officeDocument/2006/", "officeDocument/")):
        old, new = f"schemas.openxmlformats.org/{old}", f"purl.oclc.org/ooxml/{new}"
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    parts = changed(parts, SHEET, r'(r="D2" s="\d")><v>[^<]*', r'\1 t="d"><v>00:01:30.000')
    return changed(parts, SHEET, r'(r="F2" s="\d")><v>[^<]*', r'\1 t="d"><v>2026-03-04T00:00:00Z')


def book_elsewhere(parts):
    parts = changed(parts, "_rels/.rels", BOOK, "/main/Book.xml")
    parts = changed(parts, RELATIONS, 'Target="', 'Target="../xl/')
    return renamed(renamed(parts, BOOK, "main/book.xml"), RELATIONS, "main/_rels/book.xml.rels")


def style_in_two_forms(parts):
    both = r'<mc:AlternateContent xmlns:mc="mc"><mc:Choice><xf/></mc:Choice><mc:Fallback>\g<0></mc:Fallback>'
    return changed(parts, STYLES, r'<xf numFmtId="164"[^>]*/>', both + "</mc:AlternateContent>")


def prefixed(parts):
    for name in (BOOK, SHEET, STYLES, STRINGS):
        parts = changed(changed(parts, name, r"<(/?)(\w+[\s/>])", r"<\1x:\2"), name, 'xmlns="', 'xmlns:x="')
    return parts


FORMS = {
    "as written": lambda parts: parts,
    "strict": strict,
    "prefixed": prefixed,
    "book elsewhere": book_elsewhere,
    "names in capitals": lambda parts: {name.upper(): part for name, part in parts.items()},
    "backslashes": lambda parts: {name.replace("/", "\\"): part for name, part in parts.items()},
    "percent-encoded": lambda parts: renamed(changed(parts, RELATIONS, "sheet1", "é 1"), SHEET, ENCODED),
    "inline strings": lambda _: parts_of_a_job(constant_memory=True),
    "dates from 1904": lambda _: parts_of_a_job(date_1904=True),
    "no addresses": lambda parts: changed(parts, SHEET, r' r="\w+"', ""),
    "addresses in lower case": lambda parts: changed(parts, SHEET, r'r="[A-Z]', lambda found: found[0].lower()),
    "wrong dimensions": lambda parts: changed(parts, SHEET, "A1:F2", "A1"),
    "formatted text": lambda parts: changed(parts, STRINGS, "<t>Grö(ße)</t>", r"<r><t>Grö</t></r><r><t>\1</t></r>"),
    "UTF-16": lambda parts: parts | {SHEET: parts[SHEET].replace("UTF-8", "UTF-16").encode("utf-16")},
    "empty fills": lambda parts: changed(parts, STYLES, "<fill>.*?</fill>", "<fill/>"),
    "no fonts": lambda parts: changed(parts, STYLES, "<fonts.*</fonts>", ""),
    "a style that is not there": lambda parts: changed(parts, SHEET, 'r="B2"', 'r="B2" s="99"'),
    "a style in two forms": style_in_two_forms,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_same_job(tmp_path, form):
    inventory = read_inventory(saved(tmp_path, FORMS[form](parts_of_a_job())))
    assert values(inventory) == [JOB]
    assert inventory.tables["jobs"][0]["gpus"].provenance.collected == date(2026, 3, 4)


@pytest.mark.parametrize("name", ["jobs-strict", "jobs-empty-fill", "jobs-part-case"])
def test_files_in_unusual_forms(name):
    assert evaluate(load(ROOT / "tests/cases/misread" / f"{name}.xlsx")).figures["read_warm"] == 5


@pytest.mark.parametrize("form", ["book elsewhere", "names in capitals"])
def test_a_built_workbook_is_known_and_audited_in_another_form(tmp_path, form):
    inventory = load(ROOT / "inventories/example-minimal.yaml")
    build(inventory, tmp_path / "out")
    with zipfile.ZipFile(next(tmp_path.glob("out/*.xlsx"))) as archive:
        path = saved(tmp_path, FORMS[form]({name: archive.read(name).decode() for name in archive.namelist()}))
    result = audit_file(path)
    assert (is_built_workbook(path), result.verdict, result.findings) == (True, "clean", [])
    (annotated := tmp_path / "annotated.xlsx").write_bytes(annotated_bytes(result))
    assert read_book(annotated).pages[0].title == "Findings"


def test_a_row_without_a_number_is_where_its_cells_are(tmp_path):
    parts = changed(changed(parts_of_a_job(), SHEET, r' r="\d+"', ""), SHEET, r'r="([A-F])2"', r'r="\g<1>7"')
    assert read_book(saved(tmp_path, parts)).pages[0].values[1] == {1: "name", 7: "Größe"}


@pytest.mark.parametrize(
    ("cell", "stored", "says"),
    [
        ("F2", "><v>1e9", "no day in the calendar"),
        ("D2", ' t="d"><v>1900-01-01T06:00:00', "not one"),  # 30 or 54 hours, by the program that wrote it
    ],
)
def test_a_date_with_no_clear_value_is_refused(tmp_path, cell, stored, says):
    parts = changed(parts_of_a_job(), SHEET, rf'(r="{cell}" s="\d")><v>[^<]*', rf"\1{stored}")
    (problem,) = problems(saved(tmp_path, parts))
    assert problem.place == f"Jobs!{cell}"
    assert says in problem.message


def test_lost_styles_are_damage_since_a_time_would_be_read_as_a_number(tmp_path):
    parts = renamed(parts_of_a_job(), STYLES, "other.xml")
    assert "damaged" in problems(saved(tmp_path, parts))[0].message


def test_a_hidden_row_counts_and_gets_a_note(tmp_path):
    inventory = read_inventory(saved(tmp_path, changed(parts_of_a_job(), SHEET, '<row r="2"', r'\g<0> hidden="1"')))
    assert values(inventory) == [JOB]
    assert [note.message for note in inventory.notes] == ["hidden and filtered rows count too"]


@pytest.mark.parametrize("form", ["as written", "prefixed"])
def test_the_limit_on_cells(tmp_path, form):
    path = saved(tmp_path, FORMS[form](parts_of_a_job()))
    assert len(list(read_book(path, max_cells=12).pages[0].filled())) == 12
    with pytest.raises(WorkbookError, match="too many cells"):
        read_book(path, max_cells=11)
