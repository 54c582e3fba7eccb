"""Markdown as a Word document: its page, styles, footer and properties."""

import io

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor, Twips

from ...formats.report.escape import visible
from ...formats.xlsx.writer import packed
from .seal import sealed_parts
from .word_body import WordBody, run
from .word_table import TEXT_WIDTH

_W = nsdecls("w")
_FONT, _INK = "Arial", "1F3864"
_PAGE_WIDTH, _PAGE_HEIGHT = Twips(11906), Twips(16838)  # A4
_LONGEST_PROPERTY = 255

# Size, space before and space after, in points.
_TEXT_STYLES = {
    "Normal": (10, 0, 6),
    "Title": (20, 0, 10),
    "Heading 1": (14, 18, 6),
    "Heading 2": (11, 12, 4),
    "Heading 3": (10, 10, 3),
    "Heading 4": (10, 8, 3),
    "Heading 5": (10, 8, 3),
    "List Paragraph": (10, 0, 3),
    "TOC 1": (10, 0, 2),
    "Quote": (10, 6, 6),
    "Footer": (8, 0, 0),
    "Table Text": (8.5, 2, 2),
    "Table Gap": (4, 0, 4),
}
_RULES = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="BFC5D0"/>' for side in ("top", "bottom", "insideH"))
_TABLE_STYLE = f"""<w:style {_W} w:type="table" w:customStyle="1" w:styleId="AppendixTable">
  <w:name w:val="Appendix Table"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr><w:tblBorders>{_RULES}</w:tblBorders></w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:rPr><w:b/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E4E9F2"/></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def word_bytes(markdown: str, *, title: str, footer: str, fingerprint: str) -> bytes:
    document = docx.Document()
    _set_styles(document)
    _set_page(document, f"{footer}Fingerprint {fingerprint}")
    _set_properties(document, title, fingerprint)

    body = WordBody(markdown, document.part)
    # Moving elements from one lxml tree to another is slow, so the new tree takes the blank one's place.
    filled = parse_xml(f"<w:document {_W}><w:body>{body.xml}</w:body></w:document>")
    filled[0].append(document.element.body.sectPr)
    document.part._element = filled
    # Word wants every list's format before the first list.
    first_list = document.part.numbering_part.element.find(qn("w:num"))
    for definition in list(parse_xml(f"<w:numbering {_W}>{body.numbering}</w:numbering>")):
        first_list.addprevious(definition)

    saved = io.BytesIO()
    document.save(saved)
    return packed(sealed_parts(saved.getvalue()))


def _set_styles(document: Document) -> None:
    styles = document.styles
    for name, (size, before, after) in _TEXT_STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        # A theme's font would win over the one named here, and the others would undo the spacing.
        for unwanted in style.element.xpath(".//w:rFonts | .//w:contextualSpacing | .//w:numPr | .//w:tabs"):
            unwanted.getparent().remove(unwanted)
        style.font.name, style.font.size = _FONT, Pt(size)
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.08
        layout.widow_control = True
        if name == "Title" or name.startswith("Heading"):
            style.font.color.rgb, style.font.bold = RGBColor.from_string(_INK), True
    styles.element.append(parse_xml(_TABLE_STYLE))
    for setting in document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")  # or Word opens it in Compatibility Mode


def _set_page(document: Document, footer: str) -> None:
    page = document.sections[0]
    page.page_width, page.page_height = _PAGE_WIDTH, _PAGE_HEIGHT
    page.left_margin = page.right_margin = Twips((_PAGE_WIDTH.twips - TEXT_WIDTH) // 2)
    page.top_margin, page.bottom_margin, page.footer_distance = Mm(20), Mm(22), Mm(11)
    number, count = (f'<w:fldSimple w:instr="{field}">{run("1")}</w:fldSimple>' for field in ("PAGE", "NUMPAGES"))
    tab = f'<w:tabs><w:tab w:val="right" w:pos="{TEXT_WIDTH}"/></w:tabs>'
    line = f"{run(footer)}<w:r><w:tab/></w:r>{run('Page ')}{number}{run(' of ')}{count}"
    paragraph = parse_xml(f'<w:p {_W}><w:pPr><w:pStyle w:val="Footer"/>{tab}</w:pPr>{line}</w:p>')
    page.footer.part.element[:] = [paragraph]


def _set_properties(document: Document, title: str, fingerprint: str) -> None:
    """Sets the document's properties, and drops the blank document's author, dates and thumbnail."""
    properties = document.core_properties
    properties._element[:] = []
    properties.title = " ".join(visible(title).split())[:_LONGEST_PROPERTY]
    properties.subject = f"Fingerprint {fingerprint}"
    properties.identifier = "unsealed"
    links = document.part.package.rels
    for key in [key for key, link in links.items() if link.reltype.endswith(("/thumbnail", "/extended-properties"))]:
        del links[key]
