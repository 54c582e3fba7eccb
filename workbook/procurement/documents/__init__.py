"""Markdown and Word documents, for the appendix and the award. The Word document is made from the Markdown."""

import re

from .chart import CHART
from .seal import sealed_markdown

CONTENTS = "<!-- contents -->"  # a line that gives way to the list of the sections after it
NEW_PAGE = "<!-- new page -->"  # a line that ends the page in Word


def document_bytes(markdown: str, suffix: str, *, title: str, footer: str, fingerprint: str) -> bytes:
    """The Markdown as a .md or .docx file. Charts, the title property and the footer are Word's alone."""
    before, mark, after = markdown.partition(f"\n{CONTENTS}\n")
    if mark:
        sections = re.findall("^## (.*)", re.sub("(?ms)^```.*?^```", "", after), re.MULTILINE)
        links = "".join(f"- [{each}](#{anchor(each)})\n" for each in sections)
        markdown = f"{before}\n**Contents**\n\n{links}{after}"
    if suffix == ".md":
        return sealed_markdown(re.sub(f"(?m)^{CHART.pattern}\n+", "", markdown))
    from .word import word_bytes

    return word_bytes(markdown, title=title, footer=footer, fingerprint=fingerprint)


def anchor(heading: str) -> str:
    """Where a link to the heading points, as on GitHub."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
