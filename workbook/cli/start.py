"""The command that writes a first inventory."""

import shlex
from pathlib import Path

import click

from .options import PATH


@click.command()
@click.argument("file", type=PATH, default="inventory.yaml")
@click.option("--example", metavar="NAME", help="Write a whole example, such as worked, minimal or cluster-512.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def init(file: Path, example: str | None, force: bool) -> None:
    """Write an inventory to start from.

    FILE (inventory.yaml) picks the format: .yaml with comments, .xlsx as a form to send to job owners, .json, or .csv
    and .tsv for jobs alone.

    \b
      workbook init
      workbook init jobs.xlsx
      workbook init plan.yaml --example cluster-512
    """
    from ..files import write_files
    from ..inventory.starter import find_example, starter_bytes
    from .output import say

    source = None if example is None else find_example(example)
    write_files({file: starter_bytes(file, source)}, inputs=[source] if source else [], force=force)
    say(f"Wrote {file}. Put in your own values, then run: workbook build {shlex.quote(str(file))}")


COMMANDS: list[click.Command] = [init]
