"""Results to stdout, messages to stderr."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from ..formats.report.blocks import Block
from ..formats.report.escape import visible
from ..formats.report.json_text import as_json
from ..formats.report.render import as_markdown, as_text

if TYPE_CHECKING:
    from ..inventory.records import Inventory

_STARTED = time.monotonic()
_QUIET_SECONDS = 1.5


def _printable(text: str, encoding: str | None) -> str:
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")


def say(message: str) -> None:
    click.echo(_printable(visible(message), sys.stderr.encoding), err=True)


def say_warnings(inventory: "Inventory") -> None:
    for note in inventory.notes:
        say(f"note: {note}")
    for warning in inventory.warnings:
        say(f"warning: {warning}")


@contextmanager
def progress(label: str) -> Iterator[None]:
    """On a terminal, show what is going on and for how long, once the command has run for a while."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def tick() -> None:
        line = ""
        while not done.wait(0.1):
            if (seconds := time.monotonic() - _STARTED) > _QUIET_SECONDS:
                line = _printable(f"{visible(label)}... {seconds:.0f} s", sys.stderr.encoding)
                click.echo(f"\r{line}", nl=False, err=True)
        if line:
            click.echo(f"\r{' ' * len(line)}\r", nl=False, err=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def emit(form: str, blocks: Callable[[], Iterable[Block]], data: Callable[[], Any]) -> None:
    """Print a report. Only the form that was asked for is made."""
    if form == "json":
        with progress("Reporting"):
            text = as_json(data())
        click.echo(text)
    elif form == "markdown":
        click.echo(as_markdown(blocks()).encode(), nl=False)
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
        text = _printable(as_text(blocks(), width), sys.stdout.encoding)
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
