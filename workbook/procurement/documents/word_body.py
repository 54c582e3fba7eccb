"""Markdown as WordprocessingML. It is written as text, because python-docx's objects are slow on large tables."""

from collections.abc import Iterator, Sequence
from html import escape

from docx.opc.part import Part
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...formats.report.escape import visible
from . import NEW_PAGE, anchor
from .chart import chart_in
from .word_chart import add_chart
from .word_table import KEEP_WITH_NEXT, TEXT_WIDTH, WordCell, parts_that_fit, table

# In the order that the schema wants.
_LOOKS = {
    "code": '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>',
    "strong": "<w:b/>",
    "em": "<w:i/>",
    "s": "<w:strike/>",
}
_INDENT = 360  # twips for each level of a list
_FIRST_LIST = 100  # lower numbers belong to the blank document's own list styles
_RULE = '<w:pBdr><w:bottom w:val="single" w:sz="4" w:color="auto"/></w:pBdr>'


def run(text: str, looks: Sequence[str] = ()) -> str:
    properties = f"<w:rPr>{''.join(xml for look, xml in _LOOKS.items() if look in looks)}</w:rPr>" if looks else ""
    lines = (f'<w:t xml:space="preserve">{escape(line, quote=False)}</w:t>' for line in visible(text).split("\n"))
    return f"<w:r>{properties}{'<w:br/>'.join(lines)}</w:r>"


def _pieces(inline: Token) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each stretch of text, and how it looks. A link shows its address, and an image its description."""
    looks: list[str] = []
    address = last = ""
    for token in inline.children or ():
        text = token.content
        if token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close":
            text = f" ({address})" if address != last else ""
        elif token.nesting:
            looks = [*looks, token.tag] if token.nesting > 0 else looks[:-1]
        elif token.type == "softbreak":
            text = " "
        elif token.type == "hardbreak" or (token.type == "html_inline" and text.strip("</ >").lower() == "br"):
            text = "\n"
        elif token.type == "html_inline" and text.startswith("<!--"):
            text = ""
        if text:
            last = text
            yield text, (*looks, "code") if token.type == "code_inline" else tuple(looks)


def _runs(inline: Token) -> str:
    return "".join(run(text, looks) for text, looks in _pieces(inline))


def _paragraph(runs: str, style: str = "Normal", properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


class WordBody:
    """A document's body. `xml` has the paragraphs and tables, and `numbering` defines their lists."""

    def __init__(self, markdown: str, document: Part) -> None:
        self._document, self._charts = document, 0
        self._tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
        self._formats: list[str] = []  # each list has its own, so that it counts from its own start
        self._open_lists: list[int] = []
        self._quotes = 0
        headings = (place for place, token in enumerate(self._tokens) if token.type == "heading_open")
        self._bookmarks = {f"#{anchor(self._tokens[place + 1].content)}": place for place in reversed(list(headings))}
        self.xml = "".join(self._blocks())
        formats = list(enumerate(self._formats, _FIRST_LIST))
        self.numbering = "".join(
            [f'<w:abstractNum w:abstractNumId="{n}">{levels}</w:abstractNum>' for n, levels in formats]
            + [f'<w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>' for n, _ in formats]
        )

    def _blocks(self) -> Iterator[str]:
        rows: list[list[WordCell]] = []
        for place, token in enumerate(self._tokens):
            match token.type:
                case "heading_open":
                    level = int(token.tag[1]) - 1
                    mark = f'<w:bookmarkStart w:id="{place}" w:name="_Toc{place}"/><w:bookmarkEnd w:id="{place}"/>'
                    yield _paragraph(mark + _runs(self._tokens[place + 1]), f"Heading{level}" if level else "Title")
                case "paragraph_open":
                    yield self._entry(self._tokens[place + 1]) or self._text(place)
                case "bullet_list_open" | "ordered_list_open":
                    self._open_list(token)
                case "bullet_list_close" | "ordered_list_close":
                    self._open_lists.pop()
                case "blockquote_open" | "blockquote_close":
                    self._quotes += token.nesting
                case "tr_open":
                    rows.append([])
                case "th_open" | "td_open":
                    inline, style = self._tokens[place + 1], str(token.attrs.get("style", "left"))
                    text = "".join(text for text, _ in _pieces(inline))
                    rows[-1].append(WordCell(text, _runs(inline), style.removeprefix("text-align:")))
                case "table_close":
                    following = self._tokens[place + 1].type if place + 1 < len(self._tokens) else ""
                    legend = following == "bullet_list_open"
                    gap = _paragraph("", "TableGap", KEEP_WITH_NEXT if legend else "")
                    yield gap.join(table(part, keep_with_next=legend) for part in parts_that_fit(rows))
                    if following != "heading_open":  # Word joins tables that touch, and sets text hard against them
                        yield gap
                    rows = []
                case "html_block" if chart := chart_in(token.content):
                    self._charts += 1
                    yield _paragraph(add_chart(self._document, chart, self._charts))
                case "html_block" if token.content.strip() == NEW_PAGE:
                    yield _paragraph('<w:r><w:br w:type="page"/></w:r>', "TableGap")
                case "fence" | "code_block" | "html_block" if not token.content.lstrip().startswith("<!--"):
                    yield _paragraph(run(token.content.rstrip("\n"), ["code"]))
                case "hr":
                    yield _paragraph("", properties=_RULE)

    def _entry(self, inline: Token) -> str:
        """A line of the contents, if the text is just a link to a heading.

        Only a program that lays the pages out knows their numbers, so each is left for it to fill in.
        """
        parts = inline.children or []
        heading = self._bookmarks.get(str(parts[0].attrs.get("href"))) if len(parts) == 3 else None
        if heading is None:
            return ""
        page = f'<w:r><w:tab/></w:r><w:fldSimple w:instr="PAGEREF _Toc{heading} \\h">{run("")}</w:fldSimple>'
        link = f'<w:hyperlink w:anchor="_Toc{heading}">{run(parts[1].content)}</w:hyperlink>'
        return _paragraph(link + page, "TOC1", f'<w:tabs><w:tab w:val="right" w:pos="{TEXT_WIDTH // 2}"/></w:tabs>')

    def _text(self, place: int) -> str:
        """One paragraph. It stays on the page of the list or table that it introduces, as bullets do."""
        tokens = self._tokens
        runs = _runs(tokens[place + 1])
        following = next((tokens[n] for n in range(place + 3, len(tokens)) if tokens[n].nesting >= 0), None)
        opens = following.type if following else ""
        next_bullet = following is not None and opens == "list_item_open" and following.markup in "-*+"
        keep = KEEP_WITH_NEXT if next_bullet or opens in ("table_open", "bullet_list_open", "ordered_list_open") else ""
        if not self._open_lists:
            return _paragraph(runs, "Quote" if self._quotes else "Normal", f"{keep}<w:keepLines/>")
        spacing = "" if following and following.level else '<w:spacing w:after="140"/>'
        layout = f'{spacing}<w:ind w:left="{_INDENT * len(self._open_lists)}"/>'
        if tokens[place - 1].type == "list_item_open":
            layout = f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{self._open_lists[-1]}"/></w:numPr>{spacing}'
        return _paragraph(runs, "ListParagraph", f"{keep}<w:keepLines/>{layout}")

    def _open_list(self, token: Token) -> None:
        form, mark = ("decimal", "%1.") if token.type == "ordered_list_open" else ("bullet", "•")
        indent = f'<w:ind w:left="{_INDENT * (len(self._open_lists) + 1)}" w:hanging="{_INDENT}"/>'
        self._open_lists.append(_FIRST_LIST + len(self._formats))
        self._formats.append(
            f'<w:lvl w:ilvl="0"><w:start w:val="{token.attrs.get("start", 1)}"/><w:numFmt w:val="{form}"/>'
            f'<w:lvlText w:val="{mark}"/><w:pPr>{indent}</w:pPr></w:lvl>'
        )
