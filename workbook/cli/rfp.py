"""The command that writes the RFP appendix alone."""

from datetime import datetime
from pathlib import Path

import click

from .options import (
    PATH,
    anonymous_option,
    costing_options,
    force_option,
    input_argument,
    named_tender_option,
    set_option,
)


@click.command()
@input_argument
@click.option("-o", "--output", type=PATH, metavar="FILE", help="A .md or .docx file. Without it, Markdown is printed.")
@click.option("--internal", is_flag=True, help="For your own people: a page for the board, names, prices and notes.")
@click.option("--templates", type=PATH, metavar="DIR", help="Templates that replace the shipped ones of the same name.")
@named_tender_option
@anonymous_option
@click.option("--reference", metavar="TEXT", help="Your tender's reference, for the first page.")
@click.option("--issue", metavar="N", help="Which issue of the appendix this is [1].")
@click.option("--date", "day", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Of this issue [as_of].")
@costing_options
@set_option
@force_option
def rfp(
    source: Path,
    output: Path | None,
    internal: bool,
    templates: Path | None,
    named: bool,
    anonymous: bool,
    reference: str | None,
    issue: str | None,
    day: datetime | None,
    years: int | None,
    discount: str | None,
    rates: tuple[str, ...],
    power_price: str | None,
    cost_weight: str | None,
    settings: tuple[str, ...],
    force: bool,
) -> None:
    """Write the RFP appendix, as Markdown or Word.

    It holds the numbered requirements, the questions for suppliers, how bids are ranked and the acceptance tests.
    Give `compare` the same terms of costing, such as --cost-weight, as you state here.

    \b
      workbook rfp plan.yaml -o appendix.docx
      workbook rfp reviewed.xlsx -o board.md --internal
      workbook rfp plan.yaml --templates our-templates
    """
    from ..errors import Problem, WorkbookError
    from ..files import write_files
    from ..procurement.appendix import SUFFIXES, Issue, appendix_bytes, is_untouched_appendix
    from ..procurement.bids.award_terms import read_award_terms
    from .output import print_as_is, progress, say
    from .steps import evaluate_input, say_failed_checks, say_what_is_renamed

    suffix = ".md" if output is None else output.suffix.lower()
    if suffix not in SUFFIXES:
        mend = f"Name a file that ends in {' or '.join(SUFFIXES)}"
        raise WorkbookError(Problem(str(output), "an appendix is Markdown or a Word document", mend))
    evaluation = evaluate_input(source, settings)
    say_what_is_renamed(evaluation, named=named or internal, anonymous=anonymous)
    terms = read_award_terms(evaluation, years, discount, rates, power_price, cost_weight)
    filed = Issue(reference, issue, day.date() if day else None)
    with progress("Writing"):
        data = appendix_bytes(
            evaluation, suffix, internal=internal, named=named, templates=templates, issue=filed, terms=terms
        )
    if output is None:
        print_as_is(data.decode())
    else:
        write_files({output: data}, inputs=evaluation.inventory.sources, force=force, replaceable=is_untouched_appendix)
        caution = " It holds prices, costs and owners: do not send it to suppliers." if internal else ""
        say(f"Wrote {output}.{caution}")
    say_failed_checks(evaluation)


COMMANDS: list[click.Command] = [rfp]
