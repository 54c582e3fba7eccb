"""Comments, notes and added sheets are listed, and nothing is issued over them in silence."""

import io
import json

import openpyxl
from click.testing import CliRunner
from lxml import html
from openpyxl.comments import Comment

from tests.support.editions import edition_of
from tests.support.reviewing import audited
from tests.support.xml_edit import Package, edited
from workbook.cli import main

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
