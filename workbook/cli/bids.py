"""The command that compares suppliers' responses."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from .options import PATH, costing_options, force_option, format_option, input_argument, set_option

_OUTPUT_HELP = "Also write the award (.docx or .md), or a workbook with live formulas (.xlsx). May be repeated."


@click.command(short_help="Judge bids, and rank them by total cost.")
@input_argument
@click.argument("responses", metavar="RESPONSE...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", "outputs", metavar="FILE", type=PATH, multiple=True, help=_OUTPUT_HELP)
@costing_options
@click.option("--confirmed", metavar="SUPPLIER", multiple=True, help="Who has confirmed a total that was held.")
@set_option
@format_option
@click.option("--strict", is_flag=True, help="Also exit 1 on a warning, a flag, a failed check or anything unjudged.")
@force_option
def compare(
    source: Path,
    responses: tuple[Path, ...],
    outputs: tuple[Path, ...],
    years: int | None,
    discount: str | None,
    rates: tuple[str, ...],
    power_price: str | None,
    cost_weight: str | None,
    confirmed: tuple[str, ...],
    settings: tuple[str, ...],
    form: str,
    strict: bool,
    force: bool,
) -> None:
    """Put returned response sheets side by side, judged by the requirements of INPUT and ranked by total cost.

    Each RESPONSE is a supplier's copy of the sheet that `workbook kit` writes, as xlsx, CSV or TSV. Exits 1 if any bid
    fails a must.

    \b
      workbook compare plan.yaml bids/*.xlsx
      workbook compare plan.yaml a.xlsx b.csv -o comparison.xlsx
      workbook compare plan.yaml bids/*.xlsx --years 5 --discount 8% --rate EUR=1.08 -o award.docx
    """
    from ..procurement.bids.award_terms import read_award_terms
    from ..procurement.bids.comparison import Comparison
    from ..procurement.bids.report import comparison_blocks, comparison_json
    from .output import emit, progress, say
    from .steps import evaluate_input, hold_to_strict, say_failed_checks

    if any(output.suffix.lower() not in (".xlsx", ".docx", ".md") for output in outputs):
        raise click.UsageError("-o writes the award or a workbook: end its name with .docx, .md or .xlsx.")
    evaluation = evaluate_input(source, settings)
    terms = read_award_terms(evaluation, years, discount, rates, power_price, cost_weight)
    with progress("Comparing"):
        comparison = Comparison(evaluation, responses, replace(terms, confirmed=confirmed))
    say_failed_checks(evaluation)
    for bid in (each.bid for each in comparison.judged):
        for message in (*(f"note: {note}" for note in bid.notes), *(f"warning: {each}" for each in bid.warnings)):
            say(message)
    if outputs:
        from ..files import write_files
        from ..formats.xlsx.seal import sealed
        from ..outputs import is_untouched
        from ..procurement.bids.award_document import award_bytes
        from ..procurement.bids.comparison_book import comparison_bytes

        def contents(suffix: str) -> bytes:
            return sealed(comparison_bytes(comparison)) if suffix == ".xlsx" else award_bytes(comparison, suffix)

        with progress("Writing"):
            files = {output: contents(output.suffix.lower()) for output in outputs}
        inputs = [*map(Path, evaluation.inventory.sources), *responses]
        write_files(files, inputs=inputs, force=force, replaceable=is_untouched)
    emit(form, lambda: comparison_blocks(comparison), lambda: comparison_json(comparison))
    for output in outputs:
        say(f"Wrote {output}")
    if comparison.failed or (strict and comparison.in_doubt):
        sys.exit(1)
    if strict:
        hold_to_strict(evaluation)


COMMANDS: list[click.Command] = [compare]
