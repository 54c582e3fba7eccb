"""The command that compares suppliers' responses."""

import sys
from pathlib import Path

import click

from .options import PATH, force_option, format_option, input_argument, set_option


@click.command(short_help="Put bids side by side against the requirements.")
@input_argument
@click.argument("responses", metavar="RESPONSE...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", metavar="FILE.xlsx", type=PATH, help="Also write a workbook with live formulas.")
@set_option
@format_option
@click.option("--strict", is_flag=True, help="Also exit 1 on a warning, a flag, a failed check or anything unjudged.")
@force_option
def compare(
    source: Path,
    responses: tuple[Path, ...],
    output: Path | None,
    settings: tuple[str, ...],
    form: str,
    strict: bool,
    force: bool,
) -> None:
    """Put returned response sheets side by side, judged by the requirements of INPUT.

    Each RESPONSE is a supplier's copy of the sheet that `workbook kit` writes, as xlsx, CSV or TSV. Exits 1 if any bid
    fails a requirement.

    \b
      workbook compare plan.yaml bids/*.xlsx
      workbook compare plan.yaml a.xlsx b.csv -o comparison.xlsx
    """
    from ..procurement.bids.comparison import Comparison
    from ..procurement.bids.report import comparison_blocks, comparison_json
    from .output import emit, progress, say
    from .steps import evaluate_input, hold_to_strict, say_failed_checks

    if output and output.suffix.lower() != ".xlsx":
        raise click.UsageError("-o writes a workbook: end its name with .xlsx. For Markdown, use --format markdown.")
    evaluation = evaluate_input(source, settings)
    with progress("Comparing"):
        comparison = Comparison(evaluation, responses)
    say_failed_checks(evaluation)
    for bid in (each.bid for each in comparison.judged):
        for message in (*(f"note: {note}" for note in bid.notes), *(f"warning: {each}" for each in bid.warnings)):
            say(message)
    if output:
        from ..files import write_files
        from ..formats.xlsx.seal import is_untouched_workbook, sealed
        from ..procurement.bids.comparison_book import comparison_bytes

        with progress("Writing"):
            data = sealed(comparison_bytes(comparison))
        inputs = [*map(Path, evaluation.inventory.sources), *responses]
        write_files({output: data}, inputs=inputs, force=force, replaceable=is_untouched_workbook)
    emit(form, lambda: comparison_blocks(comparison), lambda: comparison_json(comparison))
    if output:
        say(f"Wrote {output}")
    if comparison.failed or (strict and comparison.in_doubt):
        sys.exit(1)
    if strict:
        hold_to_strict(evaluation)


COMMANDS: list[click.Command] = [compare]
