"""The command that writes the RFP appendix alone."""

from datetime import datetime
from pathlib import Path

import click

from .options import PATH, anonymous_option, force_option, input_argument, set_option


@click.command()
@input_argument
@click.option("-o", "--output", type=PATH, metavar="FILE", help="A .md or .docx file. Without it, Markdown is printed.")
@click.option("--internal", is_flag=True, help="Add prices, costs, owners, sources and notes: not for suppliers.")
@click.option("--templates", type=PATH, metavar="DIR", help="Templates that replace the shipped ones of the same name.")
@anonymous_option
@click.option("--reference", metavar="TEXT", help="Your tender's reference, for the first page.")
@click.option("--issue", metavar="N", help="Which issue of the appendix this is [1].")
@click.option("--date", "day", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Of this issue [as_of].")
@set_option
@force_option
def rfp(
    source: Path,
    output: Path | None,
    internal: bool,
    templates: Path | None,
    anonymous: bool,
    reference: str | None,
    issue: str | None,
    day: datetime | None,
    settings: tuple[str, ...],
    force: bool,
) -> None:
    """Write the RFP appendix, as Markdown or Word.

    It holds the numbered requirements, where they come from, the acceptance tests and the questions for suppliers.

    \b
      workbook rfp plan.yaml -o appendix.docx
      workbook rfp reviewed.xlsx -o board.md --internal
      workbook rfp plan.yaml --templates our-templates
    """
    from ..errors import Problem, WorkbookError
    from ..files import write_files
    from ..procurement.appendix import SUFFIXES, Issue, appendix_bytes, is_untouched_appendix
    from .output import print_as_is, progress, say
    from .steps import evaluate_input, for_suppliers, say_failed_checks

    suffix = ".md" if output is None else output.suffix.lower()
    if suffix not in SUFFIXES:
        mend = f"Name a file that ends in {' or '.join(SUFFIXES)}"
        raise WorkbookError(Problem(str(output), "an appendix is Markdown or a Word document", mend))
    if internal and anonymous:
        raise click.UsageError("--internal is for your own people and --anonymous for suppliers: give one of them.")
    evaluation = evaluate_input(source, settings)
    shown, filed = for_suppliers(evaluation, anonymous), Issue(reference, issue, day.date() if day else None)
    with progress("Writing"):
        data = appendix_bytes(shown, suffix, internal=internal, templates=templates, issue=filed, anonymous=anonymous)
    if output is None:
        print_as_is(data.decode())
    else:
        write_files({output: data}, inputs=evaluation.inventory.sources, force=force, replaceable=is_untouched_appendix)
        caution = " It holds prices, costs and owners: do not send it to suppliers." if internal else ""
        say(f"Wrote {output}.{caution}")
    say_failed_checks(evaluation)


COMMANDS: list[click.Command] = [rfp]
