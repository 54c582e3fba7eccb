"""Report blocks as terminal text or Markdown."""

import re
import textwrap
from collections.abc import Iterable

import click

from .blocks import Block, Bullets, Details, Heading, Paragraph, Table, Verbatim
from .escape import markdown, visible

_COLOURS = {"good": "green", "warning": "yellow", "bad": "red"}
_VERDICTS = {"pass": "green", "unknown": "yellow", "fail": "red"}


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


def _text_table(table: Table, width: int) -> str:
    """Columns wrap between words to fit the width, and are wider only where their words need it."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.rule import Rule
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid.grid(padding=(0, 2, 0, 0))
    rows = [[visible(text) for text in row] for row in (table.header, *table.rows)]
    longest_words = [max(map(cell_len, " ".join(column).split()), default=1) for column in zip(*rows, strict=True)]
    for number, least in enumerate(longest_words):
        grid.add_column(justify="right" if number in table.numeric else "left", min_width=least)
    for number, row in enumerate(rows):
        grid.add_row(*(Text(text, _VERDICTS.get(text, "")) for text in row))
        if number == 0:
            grid.add_row(*(Rule(characters="-", style="") for _ in row))
    console = Console(width=width, color_system="standard", force_terminal=True, no_color=False)
    with console.capture() as captured:
        console.print(grid, crop=False)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
