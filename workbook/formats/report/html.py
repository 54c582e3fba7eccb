"""Report blocks as one HTML page, which needs no other file and runs no script."""

from collections.abc import Iterable
from html import escape

from markdown_it import MarkdownIt

from .blocks import Block, Heading
from .escape import visible
from .render import as_markdown

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
{body}</body>
</html>
"""
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 72rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word }
h1, h2, h3 { color: #1f3864; margin: 1.6em 0 .4em; break-after: avoid }
h1 { font-size: 1.5rem; margin-top: 0 } h2 { font-size: 1.2rem } h3 { font-size: 1rem }
p:has(> strong:only-child) { padding: .6rem .9rem; border-left: 4px solid; background: #f5f7fa }
table, pre { display: block; overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #d9dee7 }
th { background: #e4eaf4; color: #1f3864 } td[style] { white-space: nowrap }
tr { break-inside: avoid } ul { padding-left: 1.3rem }
@media print { body { margin: 0; font-size: 10pt } table { display: table } }
"""


def as_html(blocks: Iterable[Block], title: str) -> str:
    """In ASCII, so that no shell or mail program can garble it."""
    body = MarkdownIt().enable("table").render(as_markdown([Heading(title, 1), *blocks]))
    page = _PAGE.format(title=escape(visible(title)), style=_STYLE, body=body)
    return page.encode("ascii", "xmlcharrefreplace").decode()
