"""Report blocks as one HTML page, which needs no other file and runs no script."""

from collections.abc import Iterable, Sequence
from html import escape

from .blocks import Block, Bullets, Details, Heading, Paragraph, Table, Verbatim
from .escape import visible

_TONES = {"pass": "good", "unknown": "warning", "fail": "bad"}
_SHORT = 16  # characters; such a cell stays on one line, so that a number keeps its unit
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 72rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word }
h1, h2, h3 { color: #1f3864; margin: 1.6em 0 .4em; break-after: avoid }
h1 { font-size: 1.5rem; margin-top: 0 } h2 { font-size: 1.2rem } h3 { font-size: 1rem }
.good { color: #1e6b34 } .warning { color: #8a5a00 } .bad { color: #b3261e }
p[class] { font-weight: 600; padding: .6rem .9rem; border-left: 4px solid; background: #f5f7fa }
.table, pre { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #d9dee7 }
th { background: #e4eaf4; color: #1f3864 } td.good, td.warning, td.bad { font-weight: 600 }
.number { text-align: right } .short { white-space: nowrap }
tr, dl { break-inside: avoid }
dl { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); gap: .15rem 1rem; margin: .4rem 0 }
dt { color: #666 } dd { margin: 0 } ul { padding-left: 1.3rem }
@media print { body { margin: 0; font-size: 10pt } .table { overflow: visible } }
"""


def as_html(blocks: Iterable[Block], title: str) -> str:
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>",
        f"<style>{_STYLE}</style>",
    ]
    body = [f"<h1>{_text(title)}</h1>", *map(_block, blocks)]
    return "\n".join(
        ["<!DOCTYPE html>", '<html lang="en">', "<head>", *head, "</head>", "<body>", *body, "</body>\n</html>\n"]
    )


def _text(text: str) -> str:
    """As ASCII, so that no shell or mail program can garble it."""
    return escape(visible(text)).replace("\n", "<br>").encode("ascii", "xmlcharrefreplace").decode()


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{max(level, 2)}>{_text(text)}</h{max(level, 2)}>"
        case Paragraph(text, tone):
            return f"<p>{_text(text)}</p>" if tone == "plain" else f'<p class="{tone}">{_text(text)}</p>'
        case Table(header, rows, numeric):
            body = "\n".join(_row("td", row, numeric) for row in rows)
            return f'<div class="table"><table><thead>{_row("th", header, numeric)}</thead>\n{body}</table></div>'
        case Bullets(items):
            lines = (f'<li style="margin-left: {1.5 * depth:g}rem">{_text(text)}</li>' for depth, text in items)
            return f"<ul>{''.join(lines)}</ul>"
        case Details(items):
            return f"<dl>{''.join(f'<dt>{_text(label)}</dt><dd>{_text(text)}</dd>' for label, text in items)}</dl>"
        case Verbatim(text):
            return f"<pre>{_text(text.rstrip())}</pre>"


def _row(tag: str, cells: Sequence[str], numeric: Sequence[int]) -> str:
    def cell(column: int, text: str) -> str:
        classes = " ".join(
            filter(None, ("number" * (column in numeric), "short" * (len(text) <= _SHORT), _TONES.get(text)))
        )
        return f'<{tag} class="{classes}">{_text(text)}</{tag}>' if classes else f"<{tag}>{_text(text)}</{tag}>"

    return f"<tr>{''.join(cell(column, text) for column, text in enumerate(cells))}</tr>"
