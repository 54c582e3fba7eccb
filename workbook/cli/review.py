"""Commands for a workbook that has come back from review."""

import sys
from pathlib import Path

import click

from .options import PATH, force_option, format_option, strict_option


def _xlsx_only(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".xlsx":
        raise click.BadParameter("end the name in .xlsx")
    return path


@click.command()
@click.argument("workbook", type=PATH)
@click.option("--against", type=PATH, metavar="INPUT", help="Your own inventory, or the workbook as you sent it.")
@click.option(
    "--annotate", type=PATH, metavar="FILE", callback=_xlsx_only, help="Write a copy with the findings marked."
)
@click.option(
    "--repair", type=PATH, metavar="FILE", callback=_xlsx_only, help="Write a sound workbook with today's inputs."
)
@click.option("--all-effects", is_flag=True, help="Work out every effect, even of hundreds of changes. Slower.")
@format_option
@strict_option
@force_option
def audit(
    workbook: Path,
    against: Path | None,
    annotate: Path | None,
    repair: Path | None,
    all_effects: bool,
    form: str,
    strict: bool,
    force: bool,
) -> None:
    """Find formula drift and input changes, and what each does to the figures.

    Exits 1 on drift, also when a repair was written. WORKBOOK itself is never written to.

    \b
      workbook audit reviewed.xlsx
      workbook audit reviewed.xlsx --against plan.yaml --annotate marked.xlsx --repair sound.xlsx
    """
    from ..auditor.json_report import audit_json
    from ..auditor.report import audit_blocks, repair_blocks
    from ..errors import WorkbookError
    from ..model.declare import FAIL
    from ..sources import audit_file, moved_warnings
    from .output import emit, progress, say

    if annotate and repair and annotate.resolve() == repair.resolve():
        raise click.UsageError("--annotate and --repair need a file each")
    with progress(f"Auditing {workbook.name}"):
        found = audit_file(workbook, against, "all" if all_effects else "largest")
    for problem in moved_warnings(found):
        say(f"warning: {problem}")
    written = {}
    if annotate or repair:
        from ..outputs import write_copies

        try:
            with progress("Writing"):
                written = write_copies(
                    found, annotate, repair, inputs=[workbook, *filter(None, [against])], force=force
                )
        except WorkbookError:  # the findings tell what to undo before a repair can be made
            emit(form, lambda: audit_blocks(found), lambda: audit_json(found))
            raise
    lost = found.not_carried() if repair else []
    emit(
        form,
        lambda: [*audit_blocks(found), *(repair_blocks(found, written, lost) if repair else ())],
        lambda: audit_json(found) | ({"repaired": written, "not_carried": lost} if repair else {}),
    )
    for path in filter(None, (annotate, repair)):
        say(f"Wrote {path}")
    fails = any(FAIL in results.checks.values() for results in (found.intended, found.actual) if results)
    noteworthy = found.findings or found.input_changes or found.moved or fails
    if found.drift or (strict and noteworthy):
        sys.exit(1)


@click.command()
@click.argument("workbook", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="FILE", help="Its extension picks the format.")
@click.option("--against", type=PATH, metavar="INPUT", help="What it was built from, if it has lost its manifest.")
@force_option
def extract(workbook: Path, output: Path, against: Path | None, force: bool) -> None:
    """Write a reviewed workbook's inputs and provenance as an inventory.

    \b
      workbook extract reviewed.xlsx -o plan-2.yaml
    """
    from ..files import write_files
    from ..inventory.write import inventory_bytes
    from ..sources import audit_file, moved_warnings, refuse_drift
    from .output import progress, say, say_warnings

    with progress(f"Reading {workbook.name}"):
        found = audit_file(workbook, against, "of drift")
        inventory = refuse_drift(found, only_of_inputs=True)
        write_files({output: inventory_bytes(inventory, output.suffix)}, inputs=inventory.sources, force=force)
    say_warnings(inventory)
    for problem in moved_warnings(found):
        say(f"warning: {problem}")
    for finding in found.findings:
        say(f"warning: {finding.area.address() if finding.area else workbook}: {finding.code}: {finding.message}")
    if found.drift:
        say("warning: the inputs are whole, but may not give the figures that it shows. Run `workbook audit`.")
    for line in found.not_carried():
        say(f"not carried over: {line}")
    say(f"Wrote {output}")


COMMANDS: list[click.Command] = [audit, extract]
