"""Results to stdout, messages to stderr."""

import errno
import io
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from ..errors import Problem, WorkbookError
from ..formats.report.blocks import Block
from ..formats.report.escape import visible
from ..formats.report.render import as_markdown, as_text

if TYPE_CHECKING:
    from ..inventory.records import Inventory

_READER_LEFT = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


class _Redirected(io.FileIO):
    """The file or pipe behind stdout or stderr. After its first failure it drops what is written."""

    failed = False

    def write(self, data: Any) -> int:
        if not self.failed:
            try:
                return super().write(data)
            except OSError as error:
                self.failed = True
                # A reader may leave early, as `head` does. The command goes on to its own exit status.
                if error.errno not in _READER_LEFT:
                    message = f"the output is cut short: {error.strerror}"
                    raise WorkbookError(Problem("stdout", message, "Free some space, or write elsewhere")) from None
        return len(data)


def set_up_streams() -> None:
    """Decide how all text becomes bytes: a terminal gets its own encoding, and a file or pipe gets UTF-8."""
    sys.stdout, sys.stderr = _text_stream(sys.stdout), _text_stream(sys.stderr)


def _text_stream(stream: Any) -> TextIO:
    if stream and stream.isatty():
        raw, encoding = stream.buffer, stream.encoding
    else:  # a closed stream is None
        file = _Redirected(stream.fileno(), "w", closefd=False) if stream else _Redirected(os.devnull, "w")
        raw, encoding = io.BufferedWriter(file), "utf-8"  # without a buffer, Python overlooks a partial write
    return io.TextIOWrapper(raw, encoding, "backslashreplace", newline="\n", line_buffering=True)


def say(message: str) -> None:
    click.echo(visible(message), err=True)


def print_as_is(text: str) -> None:
    click.echo(text, nl=False, color=True)


def say_warnings(inventory: "Inventory") -> None:
    for note in inventory.notes:
        say(f"note: {note}")
    for warning in inventory.warnings:
        say(f"warning: {warning}")


def say_not_carried(lines: Iterable[str]) -> None:
    for line in lines:
        say(f"not carried over: {line}")


@contextmanager
def progress(label: str | Callable[[], str]) -> Iterator[None]:
    """On a terminal, show what is going on and for how long."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    started = time.monotonic()

    def line() -> Text:
        doing = label if isinstance(label, str) else label()
        return Text(f"{visible(doing)}... {time.monotonic() - started:.0f} s")

    with Live(console=Console(stderr=True), get_renderable=line, transient=True, redirect_stdout=False):
        yield


def _page_title() -> str:
    """The command, and the file that it is about."""
    context = click.get_current_context()
    first = next((each.name for each in context.command.params if isinstance(each, click.Argument)), None)
    given = context.params.get(first or "")
    return f"{str(context.command.name).capitalize()}{f': {given.name}' if isinstance(given, Path) else ''}"


def emit(form: str, blocks: Callable[[], Iterable[Block]], data: Callable[[], Any]) -> None:
    """Print a report. Only the form that was asked for is made."""
    if form == "json":
        with progress("Reporting"):
            text = json.dumps(data(), indent=2, allow_nan=False)
        print_as_is(text + "\n")
    elif form == "markdown":
        print_as_is(as_markdown(blocks()))
    elif form == "html":
        from ..formats.report.html import as_html

        print_as_is(as_html(blocks(), _page_title()))
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
        click.echo(as_text(blocks(), width), nl=False, color=False if os.environ.get("NO_COLOR") else None)
