"""The same workbook as other programs write it. Excel's and Google's forms are made by rewriting the XML."""

import io
import re
from datetime import date, datetime, timedelta

import openpyxl
import pytest
from lxml import etree
from openpyxl.formula.translate import Translator

from tests.support.reviewing import Reviewer, audited, changes, found, inspected, plan
from tests.support.xml_edit import MAIN, Package, edited
from workbook.auditor.copies.annotation import annotated_bytes
from workbook.auditor.copies.not_carried import not_carried
from workbook.formats.xlsx.book import read_book
from workbook.sources import audit_file, is_built_workbook

RELATIONS = "xl/_rels/workbook.xml.rels"


def cells(package):
    return (cell for title in package.sheets for cell in package.sheet(title).iter(f"{MAIN}c"))


def shared_formulas(package):
    for title in [title for title in package.sheets if title.endswith("by job")]:
        masters = {}
        for number, formula in enumerate(list(package.sheet(title).iter(f"{MAIN}f"))):
            at = formula.getparent().get("r")
            master, origin = masters.get(at.rstrip("0123456789"), (None, None))
            if master is not None and Translator(f"={master.text}", origin).translate_formula(at)[1:] == formula.text:
                master.attrib.update({"t": "shared", "ref": f"{origin}:{at}", "si": master.get("si", str(number))})
                formula.attrib.update({"t": "shared", "si": master.get("si")})
                formula.text = None
            else:
                masters[at.rstrip("0123456789")] = formula, at
        assert any(master.get("si") for master, _ in masters.values())


def implicit_intersections(package):
    for formula in package.sheet("Summary").iter(f"{MAIN}f"):
        formula.text = f"_xlfn.SINGLE({formula.text})"


def one_cell_arrays(package):
    for formula in package.sheet("Reads").iter(f"{MAIN}f"):
        formula.attrib.update({"t": "array", "ref": formula.getparent().get("r")})
        formula.getparent().set("cm", "1")


def inline_strings(package, runs=False):
    strings = ["".join(item.itertext()) for item in package.xml("xl/sharedStrings.xml")]
    for cell in cells(package):
        if cell.get("t") == "s":
            text = strings[int(cell[0].text)]
            del cell[:]
            cell.set("t", "inlineStr")
            _write_text(etree.SubElement(cell, f"{MAIN}is"), text, runs)


def rich_inline_strings(package):
    inline_strings(package, runs=True)


def rich_strings(package):
    for item in package.xml("xl/sharedStrings.xml"):
        text = "".join(item.itertext())
        del item[:]
        _write_text(item, text, runs=True)


def _write_text(item, text, runs):
    for piece in (text[:3], text[3:]) if runs else (text,):
        etree.SubElement(etree.SubElement(item, f"{MAIN}r") if runs else item, f"{MAIN}t").text = piece
    if runs:
        etree.SubElement(etree.SubElement(item, f"{MAIN}rPh", sb="0", eb="1"), f"{MAIN}t").text = "ア"


def no_properties_or_dimensions(package):
    package.parts = {name: part for name, part in package.parts.items() if not name.startswith("docProps/")}
    for title in package.sheets:
        etree.strip_elements(package.sheet(title), f"{MAIN}dimension", f"{MAIN}sheetProtection")


def prefixed_namespace(package):
    for name, part in package.parts.items():
        if f'xmlns="{MAIN[1:-1]}"'.encode() in part:
            package.parts[name] = re.sub(rb"<(/?)(\w+[\s/>])", rb"<\1x:\2", part).replace(b'xmlns="', b'xmlns:x="')


def no_addresses(package):
    """Rows and cells need none where they follow the one before."""
    for title in package.sheets:
        for position, row in enumerate(package.sheet(title).iter(f"{MAIN}row"), 1):
            for column, cell in enumerate(row, 1):
                if cell.get("r") == f"{openpyxl.utils.get_column_letter(column)}{row.get('r')}":
                    del cell.attrib["r"]
            if row.get("r") == str(position):
                del row.attrib["r"]


def _dates(package):
    numbers = (cell for cell in cells(package) if len(cell) and not cell.get("t"))
    return [cell for cell in numbers if re.fullmatch(r"46[0-4]\d\d(\.0)?", cell[-1].text or "")]


def dates_from_1904(package):
    package.xml("xl/workbook.xml").find(f"{MAIN}workbookPr").set("date1904", "1")
    for cell in _dates(package):
        cell[-1].text = str(int(float(cell[-1].text)) - 1462)


def dates_as_text(package):
    for cell in _dates(package):
        cell.set("t", "d")
        cell[-1].text = (datetime(1899, 12, 30) + timedelta(int(float(cell[-1].text)))).isoformat()


def unusual_paths(package):
    old = package.sheets["Jobs"]
    package.parts["Data/my%20jobs.xml"] = package.parts.pop(old)
    package.replace(RELATIONS, f'"{old.removeprefix("xl/")}"'.encode(), b'"../data/my%20jobs.xml"')
    package.replace(RELATIONS, b'"worksheets/', b'"/xl/worksheets/')


def indented_utf16(package):
    root = etree.fromstring(package.parts[package.sheets["Jobs"]])
    etree.indent(root)
    package.parts[package.sheets["Jobs"]] = etree.tostring(root, encoding="UTF-16")


FORMS = {
    "formulas": (shared_formulas, implicit_intersections, one_cell_arrays, inline_strings, dates_from_1904),
    "parts": (rich_inline_strings, dates_as_text, no_properties_or_dimensions, no_addresses, unusual_paths),
    "spelling": (rich_strings, prefixed_namespace, indented_utf16),
}


@pytest.mark.parametrize("forms", FORMS.values(), ids=FORMS)
def test_a_form_hides_no_drift_and_adds_none(tmp_path, forms):
    cell = Reviewer().sheets["jobs"].cell("unit", "read_bytes")
    data = edited(plan()[1], ("set_value", cell, "GB"))
    for form in forms:
        form(package := Package(data))
        data = package.save()
    (path := tmp_path / "form.xlsx").write_bytes(data)
    audit = audit_file(path)
    assert (found(audit), changes(audit)) == ([("label-changed", cell)], [])
    assert is_built_workbook(path)
    assert found(inspected(annotated_bytes(audit))) == found(audit)


def test_a_prefixed_namespace_changes_no_cell(tmp_path):
    package = Package(edited(plan()[1], ("set_value", "Site!H9", "<a> &amp; é\r\n_x0041_")))
    (tmp_path / "plain.xlsx").write_bytes(package.save())
    prefixed_namespace(package)
    (tmp_path / "prefixed.xlsx").write_bytes(package.save())
    plain, prefixed = (read_book(tmp_path / f"{name}.xlsx").pages for name in ("plain", "prefixed"))
    assert plain == prefixed
    assert next(page for page in plain if page.title == "Site").values[8][9] == "<a> &amp; é\r\nA"


def test_a_cell_in_an_xml_comment_is_no_cell():
    package = Package(plan()[1])
    cell = package.cell(Reviewer().cell("jobs", "delta", "hit_rate"))
    cell.addnext(etree.Comment(f'<c r="{cell.get("r")}"><v>0.1</v></c>'))
    assert inspected(package.save()).verdict == "clean"


def test_gnumeric_saves_it_clean_with_nothing_left_over(gnumeric):
    audit = audited(gnumeric.save(plan()[1]))
    assert (audit.verdict, audit.findings, list(not_carried(audit))) == ("clean", [], [])


def test_libreoffice_saves_it_clean_by_way_of_ods(libreoffice):
    """With its default settings, which recalculate nothing."""
    as_ods = libreoffice.save(plan()[1], to="ods", recalculate=False)
    audit = audited(libreoffice.save(as_ods, source="ods", recalculate=False))
    assert (audit.verdict, audit.findings, list(not_carried(audit))) == ("clean", [], [])


def test_edits_by_openpyxl_which_stores_no_values():
    reviewer = Reviewer()
    reviewer.type("jobs", "delta", "hit_rate", 0.5)
    reviewer.add("jobs", reviewer.sheets["jobs"].spare[0], "new", read_rate=2.0)
    reviewer.type("plan", "", "as_of", date(2027, 1, 5))
    book, saved = openpyxl.load_workbook(io.BytesIO(plan()[1])), io.BytesIO()
    for _, place, value in reviewer.edits[1:]:
        title, address = place.split("!")
        book[title][address] = value
    book["Jobs"]["B9"].comment = openpyxl.comments.Comment("Sure?", "Ops")
    book.move_sheet("Jobs", -3)
    book.save(saved)
    reviewer.assert_found(audited(saved.getvalue()))
