"""The command that reads benchmarks and traces."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from .options import PATH, force_option, format_option

_MEASUREMENT_OPTIONS = (
    click.option(
        "--series",
        multiple=True,
        metavar="WORDS=MEANING",
        help="What the exported series with these words are: 'ib0 rx=JOB:read MB/s', or 'p99=ignore'. May be repeated.",
    ),
    click.option("--job-label", metavar="LABEL", help="The label of a Prometheus series that names its job."),
    click.option("--owner", help="Who answers for the measurements."),
    click.option("--boundary", help="Where they were taken, such as 'shared storage client'."),
    click.option("--collected", metavar="DATE", help="When they were taken, if the file does not say."),
    click.option("--window", help="The observation window, in place of the file's own."),
    click.option(
        "--statistic",
        type=click.Choice(["p95", "mean", "peak"]),
        default="p95",
        help="Which figure of a trace becomes a job's rate (p95, and never less than the mean).",
    ),
    click.option("--cold", is_flag=True, help="The trace was taken with cold caches."),
    click.option(
        "--covers",
        type=click.Choice(["one-instance", "all-instances"]),
        help="What the traffic of a job with several instances covers.",
    ),
    click.option(
        "--other-nodes",
        type=click.Choice(["alike", "idle"]),
        help="What a job's nodes did that the trace lacks: the same as those in it, or nothing.",
    ),
    click.option("--allow-idle", is_flag=True, help="A trace that shows no traffic is right: write 0."),
    click.option("--allow-short", is_flag=True, help="A trace shorter than a job's read_window is typical of it."),
)


def _measurement_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_MEASUREMENT_OPTIONS):
        command = option(command)
    return command


@click.command(short_help="Read benchmark output or a trace.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@format_option
@click.option("--sustained", metavar="TIME", help="The window of a trace's lowest sustained rate (60 s).")
@click.option("--into", "inventory", metavar="INVENTORY", type=PATH, help="Put the measurements into a copy of this.")
@click.option("-o", "--output", metavar="NEW", type=PATH, help="Where that copy goes.")
@_measurement_options
@click.option("--as", "supply", metavar="PATH", help="The supply that a benchmark shows, such as site.write_service.")
@force_option
def evidence(
    files: tuple[str, ...],
    form: str,
    sustained: str | None,
    series: tuple[str, ...],
    job_label: str | None,
    inventory: Path | None,
    output: Path | None,
    force: bool,
    **told: Any,
) -> None:
    """Read output of fio, IOR, mdtest, IO500 or iperf3, or a trace of jobs, whichever each file holds.

    A trace is a CSV file, or an export of Prometheus, Grafana or sadf. JOB=FILE says which job it is of.

    With --into, write a copy of an inventory in which the measurements replace assumptions. A benchmark shows what
    storage supplies, and never becomes a job's demand.

    \b
    Examples:
      workbook evidence fio.json ior.txt
      workbook evidence traffic.csv saves.csv --into plan.yaml -o measured.yaml \\
          --owner "ML platform" --boundary "shared storage client"
    """
    from ..evidence.options import context_from, trace_options
    from ..evidence.report import evidence_blocks, evidence_json
    from ..evidence.source import read_sources
    from .output import emit, say

    _check_usage(inventory, output, told)
    context = context_from(**told) if inventory else None
    sources = read_sources(files, trace_options(sustained, series, job_label))
    for note in (note for source in sources for note in source.notes):
        say(f"note: {note}")
    update = None
    if inventory and output and context:
        from ..evidence.update import update_inventory

        update = update_inventory(inventory, output, sources, context, force=force)
        for warning in update.warnings:
            say(f"warning: {warning}")
    readings = [reading for source in sources for reading in source.readings]
    emit(form, lambda: evidence_blocks(readings, update), lambda: evidence_json(readings, update))


def _check_usage(inventory: Path | None, output: Path | None, told: dict[str, Any]) -> None:
    if inventory:
        needed = {
            "-o": output,
            "--owner": (told["owner"] or "").strip(),
            "--boundary": (told["boundary"] or "").strip(),
        }
        if missing := [flag for flag, value in needed.items() if not value]:
            why = "It writes a new file, and a measured value must say who took it and where"
            raise click.UsageError(f"--into needs {' and '.join(missing)}. {why}.")
        return
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name in (*told, "output", "force"):
            raise click.UsageError(f"{option.opts[-1]} has no effect without --into.")


COMMANDS: list[click.Command] = [evidence]
