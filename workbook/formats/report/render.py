"""Report blocks as terminal text or Markdown."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import click

from .blocks import Block, Bullets, Details, Heading, Paragraph, Table, Verbatim
from .escape import markdown, visible

_COLOURS = {"good": "green", "warning": "yellow", "bad": "red"}
_VERDICTS = {"pass": "green", "unknown": "yellow", "fail": "red"}
_NARROWEST = 14


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown_block, blocks)) + "\n"


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {markdown(text)}"
        case Paragraph(text, tone):
            return markdown(text) if tone == "plain" else f"**{markdown(text)}**"
        case Table(header, rows, numeric):
            rule = ["---:" if column in numeric else "---" for column in range(len(header))]
            lines = [map(markdown, header), rule, *(map(markdown, row) for row in rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Bullets(items):
            return "\n".join(f"{'  ' * depth}- {markdown(text)}" for depth, text in items)
        case Details(items):
            return "\n".join(f"- **{markdown(label)}:** {markdown(text)}" for label, text in items)
        case Verbatim(text):
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
            return f"{fence}\n{visible(text).rstrip()}\n{fence}"


def as_text(blocks: Iterable[Block], width: int = 120) -> str:
    """Text with colour codes, which `click.echo` drops where they are not wanted."""
    return "\n\n".join(_text_block(block, width) for block in blocks) + "\n"


def _text_block(block: Block, width: int) -> str:
    match block:
        case Heading(text, _):
            return click.style("\n".join(_wrap(text, width)), bold=True)
        case Paragraph(text, tone):
            wrapped = "\n".join(_wrap(text, width))
            return wrapped if tone == "plain" else click.style(wrapped, fg=_COLOURS[tone], bold=True)
        case Table():
            return _text_table(block, width)
        case Bullets(items):
            return "\n".join(_hang(f"{'  ' * depth}- ", text, width) for depth, text in items)
        case Details(items):
            indent = max((len(label) for label, _ in items), default=0) + 2
            return "\n".join(_hang(f"  {visible(label) + ':':<{indent}}", text, width) for label, text in items)
        case Verbatim(text):
            return visible(text).rstrip()


def _wrap(text: str, width: int) -> list[str]:
    lines = []
    for line in visible(text).split("\n"):
        fits = len(line) <= width
        lines += [line] if fits else textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
    return lines or [""]


def _hang(lead: str, text: str, width: int) -> str:
    return lead + f"\n{' ' * len(lead)}".join(_wrap(text, max(width - len(lead), 40)))


def _columns_taken(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _text_table(table: Table, width: int) -> str:
    rows = [table.header, *table.rows]
    limits = [max(len(row[column]) for row in rows) or 1 for column in range(len(table.header))]
    while sum(limits) + 2 * (len(limits) - 1) > width and max(limits) > _NARROWEST:
        widest = limits.index(max(limits))
        limits[widest] = min(limits[widest] - 1, width)
    cells = [[_wrap(text, limit) for text, limit in zip(row, limits, strict=True)] for row in rows]
    widths = [max(_columns_taken(line) for row in cells for line in row[column]) for column in range(len(limits))]

    def pad(text: str, column: int) -> str:
        space = " " * (widths[column] - _columns_taken(text))
        shown = click.style(text, fg=_VERDICTS[text]) if text in _VERDICTS else text
        return space + shown if column in table.numeric else shown + space

    def lines(row: Sequence[list[str]]) -> list[str]:
        return [
            "  ".join(pad(cell[n] if n < len(cell) else "", column) for column, cell in enumerate(row)).rstrip()
            for n in range(max(map(len, row)))
        ]

    rule = "  ".join("-" * taken for taken in widths)
    return "\n".join([*lines(cells[0]), rule, *(line for row in cells[1:] for line in lines(row))])
