"""Arguments and options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)  # the library names what is wrong with a path, and the mend

input_argument = click.argument("source", metavar="INPUT", type=PATH)
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "markdown", "html"]), default="text", help="How to print."
)
set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help="A what-if, such as jobs.A.hit_rate=90% or site.network_margin=30%. May be repeated.",
)
strict_option = click.option("--strict", is_flag=True, help="Exit 1 on any warning, failed check or input change.")
anonymous_option = click.option(
    "--anonymous",
    is_flag=True,
    help="Replace the names of jobs and data, and leave out the title and parameter counts.",
)
force_option = click.option("--force", is_flag=True, help="Replace files that someone has edited.")
