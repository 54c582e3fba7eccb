"""The commands that write the acceptance tests and judge their results."""

import sys
from pathlib import Path

import click

from .options import (
    PATH,
    anonymous_option,
    force_option,
    format_option,
    input_argument,
    named_tender_option,
    set_option,
)


@click.command(short_help="Write the response sheet and acceptance tests for suppliers.")
@input_argument
@click.option("-o", "--output", "folder", metavar="DIR", type=PATH, required=True, help="Where the kit goes.")
@click.option("--scale", metavar="F", type=float, default=1, help="Shrink sizes and times by this, for a smoke test.")
@named_tender_option
@anonymous_option
@set_option
@force_option
def kit(
    source: Path, folder: Path, scale: float, named: bool, anonymous: bool, settings: tuple[str, ...], force: bool
) -> None:
    """Write what suppliers get: a response sheet, and fio, IOR, mdtest and iperf3 tests sized from INPUT.

    It holds none of your prices, owners or names. Its README.md says how to run the tests.

    \b
    Examples:
      workbook kit plan.yaml -o kit
      workbook kit plan.yaml -o smoke --scale 0.00001
    """
    from ..procurement.kit.package import make_kit, write_kit
    from .output import say
    from .steps import evaluate_input, say_failed_checks, say_what_is_renamed

    evaluation = evaluate_input(source, settings)
    say_what_is_renamed(evaluation, named=named, anonymous=anonymous)
    made = make_kit(evaluation, scale, named)
    write_kit(made, folder, inputs=evaluation.inventory.sources, force=force)
    say_failed_checks(evaluation)
    for warning in made.warnings:
        say(f"warning: {warning}.")
    say(f"Wrote a response sheet and {len(made.tests)} tests to {folder}. Start with {folder / 'README.md'}")


@click.command(short_help="Judge test results against the requirements.")
@input_argument
@click.argument("results", metavar="RESULTS...", nargs=-1, required=True, type=PATH)
@format_option
@set_option
@click.option("--strict", is_flag=True, help="Also exit 1 on a warning or a failed check of the inventory.")
def accept(source: Path, results: tuple[Path, ...], form: str, settings: tuple[str, ...], strict: bool) -> None:
    """Give each requirement of INPUT a verdict: pass, fail, not tested or not comparable. The worst run counts.

    RESULTS are files or folders: output of fio, IOR, mdtest and iperf3, the application's timings, and observations.
    Exits 0 only if every must has passed.

    \b
    Examples:
      workbook accept plan.yaml results timings.csv observations.csv
      workbook accept plan.yaml results --strict --format markdown > acceptance.md
    """
    from ..procurement.acceptance.judge import judge
    from ..procurement.acceptance.report import acceptance_blocks, acceptance_json
    from .output import emit
    from .steps import evaluate_input, hold_to_strict, say_failed_checks

    evaluation = evaluate_input(source, settings)
    acceptance = judge(evaluation, results)
    say_failed_checks(evaluation)
    emit(form, lambda: acceptance_blocks(acceptance), lambda: acceptance_json(acceptance))
    if not acceptance.complete:
        sys.exit(1)
    if strict:
        hold_to_strict(evaluation)


COMMANDS: list[click.Command] = [kit, accept]
