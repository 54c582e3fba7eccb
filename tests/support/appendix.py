"""An appendix as its readers see it: the Markdown through GitHub's renderer, the docx through python-docx."""

import io
import zipfile

import cmarkgfm
import docx
import lxml.html
from cmarkgfm.cmark import Options

from workbook.procurement.appendix import appendix_bytes


def markdown_of(evaluation, **options):
    return appendix_bytes(evaluation, ".md", **options).decode()


def on_github(markdown):
    """Raw HTML is let through, so that any which escaped would show as an element."""
    html = cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)
    page = lxml.html.fragment_fromstring(html, create_parent="div")
    for line_break in page.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    return page


def page_texts(page):
    """The text of each heading, paragraph, list item and cell, in order."""
    return [each.text_content() for each in page.xpath("//h1|//h2|//h3|//p|//li[not(p)]|//th|//td")]


def page_tables(page):
    return [[[cell.text_content() for cell in row] for row in table.iter("tr")] for table in page.iter("table")]


def word_texts(data):
    body = docx.Document(io.BytesIO(data)).element.body
    paragraphs = body.xpath(".//w:p[not(w:pPr/w:pStyle/@w:val='TableGap' or .//w:drawing)]")
    return [paragraph.text.removesuffix("\t") for paragraph in paragraphs]  # a tab leads to a page's number


def word_parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}
