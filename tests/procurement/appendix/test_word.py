import io
import shutil
import subprocess
import time

import docx
import pytest

from tests.support import office
from tests.support.appendix import markdown_of, on_github, page_texts, word_parts, word_texts
from tests.support.examples import example_evaluation
from workbook.procurement.appendix import appendix_bytes
from workbook.procurement.documents.word import word_bytes
from workbook.procurement.documents.word_table import TEXT_WIDTH
from workbook.procurement.tender import tender_fingerprint


@pytest.fixture(scope="module")
def cluster():
    return appendix_bytes(example_evaluation("cluster-512"), ".docx")


def from_markdown(markdown, title="t"):
    return docx.Document(io.BytesIO(word_bytes(markdown, title=title, footer="", fingerprint="f")))


def test_it_says_what_the_markdown_says(cluster):
    on_page = page_texts(on_github(markdown_of(example_evaluation("cluster-512"))))
    assert word_texts(cluster) == [" ".join(text.split()) for text in on_page]


def test_headings_are_styles_and_tables_fit_and_repeat_their_headers(cluster):
    document = docx.Document(io.BytesIO(cluster))
    styles = {paragraph.text: paragraph.style.name for paragraph in document.paragraphs}
    assert (styles["Requirements"], styles["R01 Read burst"]) == ("Heading 1", "Heading 2")
    assert set(document.element.xpath("//w:pStyle/@w:val|//w:tblStyle/@w:val")) <= {
        style.style_id for style in document.styles
    }
    assert len(document.element.xpath("//w:tbl/w:tr[1]/w:trPr/w:tblHeader")) == len(document.tables) > 20
    assert all(sum(column.width.twips for column in table.columns) <= TEXT_WIDTH for table in document.tables)


def test_nothing_in_it_tells_who_made_it_or_when(cluster, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert appendix_bytes(example_evaluation("cluster-512"), ".docx") == cluster
    parts = word_parts(cluster)
    assert [name for name in parts if name.startswith("docProps")] == ["docProps/core.xml"]
    properties = docx.Document(io.BytesIO(cluster)).core_properties
    assert (properties.author, properties.comments, properties.created) == ("", "", None)


def test_libreoffice_prints_the_fingerprint_and_number_on_every_page(cluster, libreoffice):
    office.require(shutil.which("pdftotext"), "pdftotext (poppler-utils)")
    pdf = libreoffice.save(cluster, to="pdf", source="docx", recalculate=False)
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.decode()
    pages = text.split("\f")[:-1]
    assert len(pages) > 5
    for number, page in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in page
        assert tender_fingerprint(example_evaluation("cluster-512").inventory) in page
    assert "1. Pinned versions." in " ".join(text.split())
    assert "1. Record the bill of materials" in " ".join(text.split())


def test_markdown_that_a_users_template_may_hold():
    document = from_markdown(
        "###### Deep\n\n3. a ***b*** `c`\n   - [d](https://example.com) <https://example.com>\n\n   e\n\n"
        "> f ~~g~~ ![h](i.png)\x07\n\n<!-- hidden -->\n\n---\n\n```\nj\n  k\n```\n",
        title="\x07" + "long " * 100,
    )
    assert [(each.style.name, each.text) for each in document.paragraphs] == [
        ("Heading 5", "Deep"),
        ("List Paragraph", "a b c"),
        ("List Paragraph", "d (https://example.com) https://example.com"),
        ("List Paragraph", "e"),
        ("Quote", "f g h\\x07"),
        ("Normal", ""),
        ("Normal", "j\n  k"),
    ]
    emphasized = document.paragraphs[1].runs[1]
    assert (emphasized.text, emphasized.bold, emphasized.italic) == ("b", True, True)
    numbering = document.part.numbering_part.element
    assert numbering.xpath("//w:start/@w:val")[-2:] == ["3", "1"]
    used = document.element.xpath("//w:numId/@w:val") + document.styles.element.xpath("//w:numId/@w:val")
    assert set(used) <= set(numbering.xpath("//w:num/@w:numId"))
    assert not numbering.xpath("//w:num/following-sibling::w:abstractNum")
