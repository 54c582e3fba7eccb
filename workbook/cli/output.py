"""Results to stdout, messages to stderr."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from ..report.document import Block
from ..report.escape import visible
from ..report.render import as_markdown, as_text

if TYPE_CHECKING:
    from ..inventory.records import Inventory


def _printable(text: str, encoding: str | None) -> str:
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")


def say(message: str) -> None:
    click.echo(_printable(visible(message), sys.stderr.encoding), err=True)


def say_warnings(inventory: "Inventory") -> None:
    for note in inventory.notes:
        say(f"note: {note}")
    for warning in inventory.warnings:
        say(f"warning: {warning}")


def emit(form: str, blocks: Callable[[], Iterable[Block]], data: Callable[[], Any]) -> None:
    """Print a report. Only the form that was asked for is made."""
    if form == "json":
        click.echo(json.dumps(data(), indent=2, allow_nan=False))
    elif form == "markdown":
        click.echo(as_markdown(blocks()).encode(), nl=False)
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
        text = _printable(as_text(blocks(), width), sys.stdout.encoding)
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
