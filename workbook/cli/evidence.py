"""The command that reads benchmarks and traces."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..errors import WorkbookError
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


@click.command(short_help="Draft an inventory from the cluster's records.")
@click.argument("sources", metavar="[JOB=]SOURCE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="NEW", type=PATH, help="The inventory to write.")
@click.option("--into", "inventory", metavar="INVENTORY", type=PATH, help="Start from a copy of this inventory.")
@click.option(
    "--by",
    type=click.Choice(["gpus", "name", "account", "partition"]),
    default="gpus",
    help="What makes a class of Slurm's jobs (gpus, their count).",
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help="A value that no source shows, such as 'jobs.*.checkpoint_pause=60s'. May be repeated.",
)
@format_option
@_measurement_options
@force_option
def draft(
    sources: tuple[str, ...],
    output: Path | None,
    inventory: Path | None,
    by: str,
    settings: tuple[str, ...],
    form: str,
    series: tuple[str, ...],
    job_label: str | None,
    force: bool,
    **told: Any,
) -> None:
    """Write an inventory from Slurm's history, checkpoints, a model's files, sizes of data and exported traffic.

    Each value says where it came from, and what no source shows is `unknown`. With Slurm's history and the jobs' saves,
    the history is replayed to find the writes that it needs. JOB=SOURCE says which job a source is of. Only files are
    read: no server is contacted. Without -o, the draft is reported and not written.

    \b
    Sources:
      SLURM_TIME_FORMAT=%s sacct -a -X -D -P -S now-52weeks \\
          -o JobID,JobName,Account,Partition,State,Start,End,ElapsedRaw,NNodes,AllocTRES > sacct.txt
      find DIR -type f -printf '%s\\t%T@\\t%p\\n' > checkpoints.txt      or the folder DIR itself
      (date -I; du -s --apparent-size --block-size=GB DIR...) >> du.txt      or lfs quota
      a model's folder, config.json or model.safetensors.index.json
      the JSON of Prometheus, Grafana's CSV, sadf -d, or a trace

    \b
    Examples:
      workbook draft sacct.txt du.txt --set 'jobs.*.gpu_read_rate=0.16 GB/s' -o plan.yaml
      workbook draft sacct.txt gpu-512=checkpoints.txt --set 'jobs.*.checkpoint_pause=60s' \\
          --into plan.yaml -o plan-2.yaml
    """
    from ..evidence.draft.propose import make_draft
    from ..evidence.draft.report import draft_blocks, draft_json
    from ..evidence.draft.sources import read_draft_sources
    from ..evidence.draft.write import write_draft
    from ..evidence.options import context_from, trace_options
    from .output import emit, progress, say

    if inventory and not output:
        raise click.UsageError("--into needs -o. It writes a new file.")
    context = context_from(**told)
    with progress("Reading the sources"):
        found, unread = read_draft_sources(sources, trace_options(None, series, job_label))
    for note in dict.fromkeys(note for source in found for note in source.notes):
        say(f"note: {note}")
    if not found:
        raise WorkbookError(unread)
    doing = ["Drafting"]
    with progress(lambda: doing[-1]):
        try:
            drafted = make_draft(found, context, by=by, settings=settings, into=inventory, tell=doing.append)
        except WorkbookError as error:
            raise WorkbookError([*unread, *error.problems]) from None
        # A plan that lacks one of its sources is reported, and not written.
        update = write_draft(drafted, output, force=force) if output and not unread else None
    for warning in (*drafted.warnings, *(update.warnings if update else ())):
        say(f"warning: {warning}")
    emit(form, lambda: draft_blocks(drafted, update), lambda: draft_json(drafted, update))
    if unread:
        raise WorkbookError(unread)


COMMANDS: list[click.Command] = [draft, evidence]
