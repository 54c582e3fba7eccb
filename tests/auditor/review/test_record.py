"""Comments, notes and added sheets are listed, and nothing is issued over them in silence."""

import io
import json
import re

import openpyxl
import pytest
from click.testing import CliRunner
from lxml import html
from openpyxl.comments import Comment

from tests.support.editions import edition_of
from tests.support.examples import ROOT
from tests.support.reviewing import audited
from tests.support.xml_edit import Package, edited
from workbook.auditor.copies.annotation import annotated_bytes
from workbook.auditor.report import outputs_table
from workbook.cli import main
from workbook.errors import WorkbookError
from workbook.sources import load_input

OBJECTION = "DO NOT ISSUE: this figure is wrong"
THREADS = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_remarks_are_listed_and_rfp_warns(tmp_path):
    book = edition_of("fitted")
    cell = book.cell("summary", "read_required")
    copy = openpyxl.load_workbook(io.BytesIO(book.data))
    copy["Summary"][cell.partition("!")[2]].comment = Comment(OBJECTION, "Finance")
    copy["Reads"]["Q9"] = "Ask Ops"
    copy.create_sheet("Budget")
    copy.save(path := tmp_path / "reviewed.xlsx")
    report = json.loads(run("audit", path, "--format", "json").stdout)
    assert [(each["cell"], each["text"], each["resolved"]) for each in report["comments"]] == [(cell, OBJECTION, False)]
    assert report["cell_notes"] == [{"cell": "Reads!Q9", "text": "Ask Ops"}]
    assert (report["verdict"], report["added_sheets"]) == ("clean", ["Budget"])
    warned = run("rfp", path).stderr
    assert OBJECTION in warned and "Ask Ops" in warned


def with_threads(data):
    """As the file format describes Excel's threaded comments, which LibreOffice does not write."""
    package = Package(data)

    def relate(part, kind, target):
        relation = f'<Relationship Id="t1" Type="http://schemas.microsoft.com/office/2017/10/relationships/{kind}" '
        package.replace(part, b"</Relationships>", f'{relation}Target="{target}"/></Relationships>'.encode())

    relate("xl/_rels/workbook.xml.rels", "person", "persons/person.xml")
    relate("xl/worksheets/_rels/sheet2.xml.rels", "threadedComment", "../threadedComments/threadedComment1.xml")
    people = '<person id="{a}" displayName="Finance"/><person id="{b}" displayName="Ops"/>'
    package.parts["xl/persons/person.xml"] = f'<personList xmlns="{THREADS}">{people}</personList>'.encode()
    threads = (
        '<threadedComment ref="B6" personId="{a}" id="{1}" done="1"><text>Too low?</text></threadedComment>'
        '<threadedComment ref="B6" personId="{b}" id="{2}" parentId="{1}"><text>Measured</text></threadedComment>'
        '<threadedComment ref="B7" personId="{a}" id="{3}"><text>&lt;script&gt;</text></threadedComment>'
    )
    part = f'<ThreadedComments xmlns="{THREADS}">{threads}</ThreadedComments>'
    package.parts["xl/threadedComments/threadedComment1.xml"] = part.encode()
    return package.save()


def test_threads_reach_the_page_as_text_and_only_open_ones_warn(tmp_path):
    (path := tmp_path / "reviewed.xlsx").write_bytes(with_threads(edition_of("fitted").data))
    page = html.fromstring(run("audit", path, "--format", "html").stdout)
    assert [[cell.text for cell in row] for row in page.xpath("(//table)[last()]//tr[td]")] == [
        ["Reads!B6", "resolved comment", "Finance", "Too low?"],
        ["Reads!B6", "resolved comment", "Ops", "Measured"],
        ["Reads!B7", "comment", "Finance", "<script>"],
    ]
    assert page.findtext(".//title") == "Audit: reviewed.xlsx" and not page.xpath("//script | //*[@src or @href]")
    warned = run("rfp", path).stderr
    assert "<script>" in warned and "Too low" not in warned


def test_the_annotated_copy_can_be_filed(tmp_path):
    book = edition_of("fitted")
    changes = ("set_value", book.job(1, "read_bytes"), 2.4), ("set_value", book.cell("reads", "read_required"), 50)
    (path := tmp_path / "reviewed.xlsx").write_bytes(with_threads(edited(book.data, *changes, ("drop_stored_values",))))
    run("audit", path, "--annotate", tmp_path / "marked.xlsx")
    audit = audited(path.read_bytes())
    rows = list(openpyxl.load_workbook(tmp_path / "marked.xlsx").worksheets[0].values)
    assert audit.baseline.fingerprint in rows[2][0] and audit.inventory.fingerprint in rows[2][0]
    assert rows[3][-1] == "Response"
    assert ("Reads!B7", "comment", "Finance: <script>") in [row[:3] for row in rows]
    assert ("33 GB/s", "43 GB/s", "50 GB/s", "read_required") in [row[2:6] for row in rows]


def test_the_annotated_copy_of_an_earlier_releases_workbook_has_no_price_out_of_sight():
    """That release's manifest is only packed. In the copy it opens with the prices that Findings shows."""
    copy = openpyxl.load_workbook(ROOT / "tests/release/0.2.0/files/five-years.xlsx")
    copy.create_sheet("Rates").sheet_state = "veryHidden"
    copy.save(saved := io.BytesIO())
    packed = next(cell.value for cell in copy["Manifest"]["A"] if cell.value.startswith("part 1: "))
    audit = audited(saved.getvalue())
    assert re.search(r"Total cost, phased\W+2,618,203 USD", str(outputs_table(audit)[0].rows))
    marked = annotated_bytes(audit)
    assert not any(packed[8:80].encode() in part for part in Package(marked).parts.values())
    again = audited(marked)
    assert (again.verdict, again.findings, again.baseline) == ("clean", [], audit.baseline)
    findings, rates = again.remarks.sheets
    assert not rates.hidden
    price = next(row for row, value in findings.values[3].items() if value == 450)
    with pytest.raises(WorkbookError, match="--against"):
        audited(edited(marked, ("clear", f"Findings!C{price}")))


@pytest.mark.parametrize(("settings", "ending"), [([], "Finance"), (["jobs.A.hit_rate=50%"], "since issue)")])
def test_a_sign_off_stands_in_the_history_until_an_input_changes(settings, ending, tmp_path):
    book = edition_of("fitted")
    signed = edited(book.data, ("set_value", book.find("sign_off_approved_by"), "Finance"))
    (path := tmp_path / "signed.xlsx").write_bytes(signed)
    ((_, by, what),) = load_input(path, settings).inventory.history
    assert (by, what.startswith("Approved by Finance"), what.endswith(ending)) == ("signed.xlsx", True, True)
