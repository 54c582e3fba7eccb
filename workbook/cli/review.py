"""Commands for a workbook that has come back from review."""

import sys
from pathlib import Path

import click

from .options import PATH, force_option, format_option, strict_option

_built_with_option = click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME",
    help="The option that the workbook was built with.",
)


def _xlsx_only(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".xlsx":
        raise click.BadParameter("end the name in .xlsx")
    return path


def _xlsx_or_xlsm(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".xlsx", ".xlsm"):
        raise click.BadParameter("end the name in .xlsx, or in .xlsm to keep macros")
    return path


@click.command()
@click.argument("workbook", type=PATH)
@click.option("--against", type=PATH, metavar="INPUT", help="Your own inventory, or any workbook's earlier copy.")
@_built_with_option
@click.option("--watch", multiple=True, metavar="CELL", help="A cell, range or name to price changes on. Repeatable.")
@click.option(
    "--annotate", type=PATH, metavar="FILE", callback=_xlsx_or_xlsm, help="Write a copy with the findings marked."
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
    options: tuple[str, ...],
    watch: tuple[str, ...],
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
      workbook audit budget.xlsx --against budget-sent.xlsx --watch Summary!B20
    """
    from ..auditor.json_report import audit_json
    from ..auditor.report import audit_blocks, repair_blocks
    from ..errors import WorkbookError
    from ..sources import audit_any, moved_warnings
    from .output import emit, progress, say, say_warnings

    if annotate and repair and annotate.resolve() == repair.resolve():
        raise click.UsageError("--annotate and --repair need a file each")
    with progress(f"Auditing {workbook.name}"):
        found = audit_any(workbook, against, watch, all_effects=all_effects, options=options)
    for problem in moved_warnings(found):
        say(f"warning: {problem}")
    written, lost = dict[str, float | None](), list[str]()
    if annotate or repair:
        from ..outputs import write_copies

        try:
            with progress("Writing"):
                written, lost = write_copies(
                    found, annotate, repair, inputs=[workbook, *filter(None, [against])], force=force
                )
        except WorkbookError:  # the findings tell what to undo before a repair can be made
            emit(form, lambda: audit_blocks(found), lambda: audit_json(found))
            raise
    emit(
        form,
        lambda: [*audit_blocks(found), *(repair_blocks(found, written, lost) if repair else ())],
        lambda: audit_json(found) | ({"repaired": written, "not_carried": lost} if repair else {}),
    )
    if repair and found.inventory:
        say_warnings(found.inventory)
    for path in filter(None, (annotate, repair)):
        say(f"Wrote {path}")
    fails = found.failed_checks(found.intended) or found.failed_checks(found.actual)
    noteworthy = found.findings or found.input_changes or found.moved or fails
    if found.drift or (strict and noteworthy):
        sys.exit(1)


@click.command()
@click.argument("workbook", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="FILE", help="Its extension picks the format.")
@click.option(
    "--against", type=PATH, metavar="INPUT", help="The workbook as you sent it, if this one has lost its manifest."
)
@_built_with_option
@force_option
def extract(workbook: Path, output: Path, against: Path | None, options: tuple[str, ...], force: bool) -> None:
    """Write a reviewed workbook's inputs and provenance as an inventory.

    \b
      workbook extract reviewed.xlsx -o plan-2.yaml
    """
    from ..auditor.copies.not_carried import not_carried
    from ..files import write_files
    from ..inventory.write import inventory_bytes
    from ..sources import audit_file, moved_warnings, refuse_drift
    from .output import progress, say, say_not_carried, say_warnings

    with progress(f"Reading {workbook.name}"):
        found = audit_file(workbook, against, "of drift", options)
        inventory = refuse_drift(found, only_of_inputs=True)
        write_files({output: inventory_bytes(inventory, output.suffix)}, inputs=inventory.sources, force=force)
    say_warnings(inventory)
    for problem in moved_warnings(found):
        say(f"warning: {problem}")
    for finding in found.findings:
        say(f"warning: {finding.area.address() if finding.area else workbook}: {finding.code}: {finding.message}")
    if found.drift:
        say("warning: the inputs are whole, but may not give the figures that it shows. Run `workbook audit`.")
    say_not_carried(list(not_carried(found)))
    say(f"Wrote {output}")


@click.command()
@click.argument("base", type=PATH)
@click.argument("copies", metavar="COPY...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="FILE", help="A workbook (.xlsx), or an inventory.")
@click.option(
    "--take", "takes", multiple=True, metavar="PATH=COPY", help="Settle a conflict as that copy, or BASE, has it."
)
@click.option("--set", "settings", multiple=True, metavar="PATH=VALUE", help="Settle a conflict with this value.")
@_built_with_option
@format_option
@force_option
def merge(
    base: Path,
    copies: tuple[Path, ...],
    output: Path,
    takes: tuple[str, ...],
    settings: tuple[str, ...],
    options: tuple[str, ...],
    form: str,
    force: bool,
) -> None:
    """Join the input changes of several reviewers' copies, and say who changed what.

    BASE is the inventory, or the workbook as you sent it. On a conflict it writes nothing, and exits 1.

    \b
      workbook merge plan.yaml finance.xlsx ops.xlsx -o plan-2.xlsx
      workbook merge plan.yaml finance.xlsx ops.xlsx -o plan-2.yaml --take jobs.A.hit_rate=ops.xlsx
    """
    from ..auditor.copies.merging import MergedCopies
    from ..outputs import write_merge
    from ..sources import audit_copies, moved_warnings, review_warnings
    from .output import emit, progress, say, say_not_carried

    with progress("Auditing the copies"):
        as_sent, as_built, audits = audit_copies(base, copies, options)
        merged = MergedCopies(as_sent, as_built, audits, takes, settings)
    for problem in (each for found in audits.values() for each in (*review_warnings(found), *moved_warnings(found))):
        say(f"warning: {problem}")
    if merged.conflicts:
        emit(form, merged.blocks, merged.json)
        sys.exit(1)
    with progress("Writing"):
        lost = write_merge(merged, output, full=any(found.full for found in audits.values()), force=force)
    emit(form, merged.blocks, lambda: merged.json() | {"files": [str(output)], "not_carried": lost})
    for problem in merged.warnings:
        say(f"warning: {problem}")
    say_not_carried(lost)
    say(f"Wrote {output}")


COMMANDS: list[click.Command] = [audit, extract, merge]
