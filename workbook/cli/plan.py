"""The commands that write a first inventory, and that go from an inventory to its figures."""

import shlex
from pathlib import Path

import click

from .options import PATH, force_option, format_option, input_argument, named_tender_option, set_option, strict_option
from .output import emit, progress, say, say_not_carried

_full_option = click.option(
    "--full", is_flag=True, help="Lay out the whole model, with every input live, and not just what the plan uses."
)


@click.command()
@click.argument("file", type=PATH, default="inventory.yaml")
@click.option("--example", metavar="NAME", help="Write a whole example, such as minimal, worked or cluster-1024.")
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

    source = None if example is None else find_example(example)
    write_files({file: starter_bytes(file, source)}, inputs=[source] if source else [], force=force)
    say(f"Wrote {file}. Put in your own values, then run: workbook build {shlex.quote(str(file))}")


@click.command()
@input_argument
@click.option("-o", "--output", "folder", type=PATH, default="output", metavar="DIR", help="Where to write (output/).")
@click.option("--internal", is_flag=True, help="Keep prices, costs and owners in the appendix.")
@named_tender_option
@click.option("--templates", type=PATH, metavar="DIR", help="Appendix templates that override the shipped ones.")
@_full_option
@set_option
@format_option
@strict_option
@force_option
def build(
    source: Path,
    folder: Path,
    internal: bool,
    named: bool,
    templates: Path | None,
    full: bool,
    settings: tuple[str, ...],
    form: str,
    strict: bool,
    force: bool,
) -> None:
    """Write the workbook and the RFP appendix.

    INPUT is an inventory (YAML, JSON, CSV, TSV, xlsx) or a reviewed workbook, whose added sheets and comments are kept.

    \b
      workbook build plan.yaml
      workbook build plan.yaml -o what-if --set jobs.A.hit_rate=90%
    """
    from ..analysis.show.json_report import figures_json
    from ..analysis.show.report import headline_blocks
    from ..outputs import write_build
    from ..sheets.build import BuiltWorkbook
    from .steps import evaluate_input, hold_to_strict, say_what_is_renamed

    evaluation = evaluate_input(source, settings)
    say_what_is_renamed(evaluation, named=named or internal)
    workbook = BuiltWorkbook(evaluation, full=full)
    with progress("Writing"):
        written, lost = write_build(workbook, folder, force=force, internal=internal, named=named, templates=templates)
    files = [str(path) for path in written]
    emit(
        form,
        lambda: headline_blocks(evaluation),
        lambda: figures_json(workbook) | {"files": files, "not_carried": lost},
    )
    say_not_carried(lost)
    say(f"Wrote {' and '.join(files)}")
    if strict:
        hold_to_strict(evaluation)


@click.command()
@input_argument
@_full_option
@set_option
@format_option
@strict_option
def show(source: Path, full: bool, settings: tuple[str, ...], form: str, strict: bool) -> None:
    """Print the ledgers and checks. Writes nothing.

    \b
      workbook show plan.yaml
      workbook show plan.yaml --set site.write_service=20GB/s --format json
    """
    from ..analysis.show.json_report import figures_json
    from ..analysis.show.report import ledger_blocks
    from ..sheets.build import BuiltWorkbook
    from .steps import evaluate_input, hold_to_strict

    evaluation = evaluate_input(source, settings)
    workbook = BuiltWorkbook(evaluation, full=full)
    emit(form, lambda: ledger_blocks(evaluation), lambda: figures_json(workbook))
    if strict:
        hold_to_strict(evaluation)


COMMANDS: list[click.Command] = [init, build, show]
