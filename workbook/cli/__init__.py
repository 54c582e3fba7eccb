"""The `workbook` command. Each command imports the library when it runs, so that `--help` is quick."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from ..errors import WorkbookError
from . import acceptance, answers, bids, decision, evidence, plan, review, rfp
from .output import say, set_up_streams

COULD_NOT_RUN = 2


@contextmanager
def _failures_told() -> Iterator[None]:
    """Turn bad input or Ctrl-C into a message and exit status 2. Click would exit 1, which means drift."""
    try:
        yield
        return
    except WorkbookError as error:
        for problem in error.problems:
            say(f"error: {problem}")
    except KeyboardInterrupt:
        say("Interrupted. No file was left half written.")
    except (EOFError, BrokenPipeError) as error:
        raise RuntimeError("a file or pipe ended early") from error
    sys.exit(COULD_NOT_RUN)


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _failures_told():  # this prints --help and --version
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_told():
            return super().invoke(ctx)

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
    gc.disable()  # a plan makes millions of objects and next to no cycles, so looking for those only takes time
    set_up_streams()
    try:
        main(prog_name="workbook")
    except Exception as error:
        with suppress(OSError, WorkbookError):  # stderr may be what failed
            if isinstance(error, OSError):
                say(f"error: {error}")
            else:
                traceback.print_exc()
                say("error: this is a fault in workbook itself. Please report it, with the lines above.")
        sys.exit(COULD_NOT_RUN)
    finally:
        gc.freeze()  # or Python would spend a tenth of the run on freeing what the system takes back anyway


for _module in (plan, review, answers, decision, rfp, bids, evidence, acceptance):
    for _command in _module.COMMANDS:
        _command.short_help = _command.short_help or (_command.help or "").partition(".")[0] + "."  # else click cuts it
        main.add_command(_command)
