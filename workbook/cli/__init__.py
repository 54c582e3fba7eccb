"""The `workbook` command. Each command imports the library when it runs, so that `--help` is quick."""

import gc
import sys
from typing import Any

import click

from . import acceptance, answers, bids, evidence, plan, review, rfp, start

COULD_NOT_RUN = 2


class _Commands(click.Group):
    """Turns what went wrong into a message and exit status 2."""

    def invoke(self, ctx: click.Context) -> Any:
        from ..errors import WorkbookError
        from .output import say

        try:
            return super().invoke(ctx)
        except WorkbookError as error:
            for problem in error.problems:
                say(f"error: {problem}")
        except KeyboardInterrupt:
            say("Interrupted. Earlier outputs are as they were.")
        sys.exit(COULD_NOT_RUN)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="gpu-storage-workbook", prog_name="workbook")
def main() -> None:
    """Size storage for a GPU cluster from a job inventory, and audit the workbook when it comes back.

    \b
    Start with:
      workbook init plan.yaml
      workbook build plan.yaml

    Exit status: 0 done; 1 drift, a failed requirement, or what --strict forbids; 2 could not run.
    """


def run() -> None:
    """The entry point. Python would exit 1 on a crash, which scripts would take for drift."""
    gc.set_threshold(200_000)  # a large plan makes millions of objects and next to no cycles
    try:
        main(prog_name="workbook")
    except OSError as error:  # such as a full disk behind stdout
        click.echo(f"error: {error}", err=True)
        sys.exit(COULD_NOT_RUN)
    except Exception:
        sys.excepthook(*sys.exc_info())
        click.echo("error: this is a fault in workbook itself. Please report it, with the lines above.", err=True)
        sys.exit(COULD_NOT_RUN)


for _module in (start, plan, review, answers, rfp, bids, evidence, acceptance):
    for _command in _module.COMMANDS:
        main.add_command(_command)
