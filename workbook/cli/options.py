"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)  # the library names what is wrong with a path, and the mend

input_argument = click.argument("source", metavar="INPUT", type=PATH)
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "markdown", "html"]), default="text", help="How to print."
)
_set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help="A what-if, such as jobs.A.hit_rate=90% or site.network_margin=30%. May be repeated.",
)
named_option = click.option(
    "--option", "options", multiple=True, metavar="NAME", help="Use one of the inventory's options, before any --set."
)
strict_option = click.option("--strict", is_flag=True, help="Exit 1 on any warning, failed check or input change.")
anonymous_option = click.option(
    "--anonymous",
    is_flag=True,
    help="Replace the names of jobs and data, and leave out the title and parameter counts.",
)
force_option = click.option("--force", is_flag=True, help="Replace files that someone has edited.")


def set_option(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --option and --set. The command gets both as its `settings`."""

    @wraps(command)
    def with_what_ifs(*, options: tuple[str, ...], settings: tuple[str, ...], **others: Any) -> None:
        from ..inventory.options import OptionName

        command(settings=(*map(OptionName, options), *settings), **others)

    return named_option(_set_option(with_what_ifs))
