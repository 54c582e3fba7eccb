"""What each source of a draft showed, what was written, and what to measure next."""

import shlex
import textwrap
from collections.abc import Iterator
from datetime import date
from typing import Any

from ...formats.kinds import DASH
from ...formats.numbers import as_typed, byte_size, counted, number, percent, some
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Details, Heading, Paragraph, Table, Verbatim
from ...inventory.records import Row, row_name
from ...model.fields import FIELDS
from ..clock import spoken
from ..report import reading_json, update_blocks, update_json
from ..update import Update
from .checkpoints import Checkpoints
from .disk_usage import DiskUsage
from .gaps import MissingInput, gaps_of
from .job_classes import RunFigures, counted_runs, usage_of
from .model_size import ModelSize
from .propose import Draft
from .propose_replay import Replay
from .sacct import SlurmHistory
from .sources import DraftSource

_COLUMNS = {
    "instances": "Instances",
    "nodes": "Nodes",
    "gpus": "GPUs",
    "runs_per_year": "Runs a year",
    "read_rate": "Reads",
    "gpu_read_rate": "Reads a GPU",
    "checkpoint_size": "Save",
    "gpu_checkpoint_size": "Save a GPU",
    "checkpoint_interval": "Every",
}


def draft_blocks(draft: Draft, update: Update | None) -> Iterator[Block]:
    yield Heading("Sources")
    yield Table(("File", "Shows"), [[source.file, _shown(source, draft)] for source in draft.sources])
    if update and draft.original.file:
        yield from update_blocks(update)
    else:
        yield Heading(f"Written to {update.output}" if update else "The draft, not written")
        if len((jobs := _jobs(draft)).header) > 1:
            yield jobs
        if draft.proposal.notes:
            yield Bullets([(0, str(note)) for note in dict.fromkeys(draft.proposal.notes)])
    if draft.replay:
        yield from _replay_blocks(draft.replay)
    if gaps := gaps_of(draft.inventory):
        yield Heading("What to measure next")
        yield Paragraph("What rests on an unknown value is not computed.")
        for position, gap in enumerate(gaps, 1):
            yield Paragraph(f"{position}. {_subject(gap)}: {gap.what}")
            if gap.command:
                yield Verbatim(textwrap.indent(gap.command, "   "))
    if update:
        plan = shlex.quote(str(update.output))
        yield Paragraph("Add a source or a --set, or build what there is:")
        yield Verbatim(f"   workbook draft JOB=SOURCE --into {plan} -o NEW.yaml\n   workbook build {plan}")


def _replay_blocks(replay: Replay) -> Iterator[Block]:
    def rate(value: float) -> str:
        return f"{number(value, 3)} GB/s"

    yield Heading(f"Replay of {counted(replay.saves, 'save')}")
    demands = [(f"{rank:g}% of saves start at or under", rate(value)) for rank, value in replay.percentiles.items()]
    demands += [("Peak", rate(replay.peak)), ("Largest single save", rate(replay.largest_save))]
    if replay.other_jobs:
        demands.append(("Saves of jobs that are not in the history", rate(replay.other_jobs)))
    demands.append(("If everything saved at once", rate(replay.together)))
    yield Details(demands)
    yield Paragraph(
        f"The plan asks {rate(replay.required)} for saves: enough for all but {percent(replay.risk)} of them, "
        "and for the largest alone. Steady writes, margins and growth come on top."
    )
    rows = [
        [
            rate(at.rate),
            number(round(at.gpu_hours_lost)),
            f"{at.share_lost:.3%}",
            f"{number(at.pause_if_all_save, 3)} s",
        ]
        for at in replay.at_rates
    ]
    yield Table(("Storage writes", "GPU-hours lost", "Of all GPU time", "Pause if all save at once"), rows, range(4))
    yield Paragraph("The time lost is that beyond the permitted pauses. All may save at once after a power cut.")


def _subject(gap: MissingInput) -> str:
    return f"{gap.field} of {some(gap.jobs)}" if gap.jobs else ".".join(filter(None, (gap.section, gap.field)))


def _jobs(draft: Draft) -> Table:
    rows = draft.inventory.tables["jobs"]
    columns = {name: label for name, label in _COLUMNS.items() if any(name in row for row in rows)}

    def cell(row: Row, name: str) -> str:
        return as_typed(row[name].value, FIELDS["jobs"][name].kind) if name in row else DASH

    cells = [[row_name(row), *(cell(row, name) for name in columns)] for row in rows]
    return Table(("Job", *columns.values()), cells, range(1, len(columns) + 1))


def _usage(history: SlurmHistory, draft: Draft) -> RunFigures:
    alone = draft.cluster if draft.cluster and len(draft.cluster.histories) == 1 else None
    return alone.usage if alone else usage_of(counted_runs([history]))


def _shown(source: DraftSource, draft: Draft) -> str:
    if isinstance(source, SlurmHistory):
        runs, hours, peak, failures = _usage(source, draft)
        if runs is None or hours is None:
            return f"Slurm: {counted(len(source.runs), 'run')} with unknown GPUs, {counted(failures, 'node failure')}"
        others = f"; {counted(len(source.runs) - runs, 'run')} without GPUs left out" if len(source.runs) > runs else ""
        used = f"{counted(runs, 'GPU run')}, {number(hours)} GPU-hours, at most {peak:,} GPUs at once"
        return f"Slurm: {used}, {counted(failures, 'node failure')}{others}"
    if isinstance(source, Checkpoints):
        largest, seconds = source.largest, source.interval.seconds
        every = f", every {spoken(seconds)}" if seconds else ""
        shards = f" in {counted(len(largest.shards), 'shard')}" if largest.shards else ""
        generations = counted(len(source.complete), "complete generation")
        return f"{source.runs[0].framework or 'Saves'}: {generations} of {byte_size(largest.size)}{shards}{every}"
    if isinstance(source, DiskUsage):
        sizes = _newest_sizes(source)
        return f"{source.tool}: {byte_size(sum(sizes.values()))} in {counted(len(sizes), 'data set')}"
    if isinstance(source, ModelSize):
        return f"A model of {source.parameters:,} parameters"
    return "Means: " + some([f"{r.name} {r.operation} {number(r.mean)} {r.unit}" for r in source.readings])


def _newest_sizes(source: DiskUsage) -> dict[str, float]:
    return {each.name: each.size for each in sorted(source.readings, key=lambda each: each.day or date.min)}


def draft_json(draft: Draft, update: Update | None) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "sources": [{"file": each.file, "digest": each.digest, **_facts(each, draft)} for each in draft.sources],
        "update": update and update_json(update),
        "replay": draft.replay and _replay_json(draft.replay),
        "gaps": [gap._asdict() for gap in gaps_of(draft.inventory)],
        "warnings": [str(warning) for warning in draft.warnings],
    }


def _replay_json(replay: Replay) -> dict[str, Any]:
    return replay._asdict() | {
        "percentiles": {f"p{rank:g}": rate for rank, rate in replay.percentiles.items()},
        "at_rates": [each._asdict() for each in replay.at_rates],
    }


def _facts(source: DraftSource, draft: Draft) -> dict[str, Any]:
    if isinstance(source, SlurmHistory):
        return {"kind": "slurm", **_usage(source, draft)._asdict()}
    if isinstance(source, Checkpoints):
        largest = source.largest
        return {
            "kind": "checkpoints",
            "job": source.job,
            "framework": source.runs[0].framework,
            "generations": len(source.complete),
            "unfinished": sum(run.unfinished for run in source.runs),
            "size": largest.size / 1e12,
            "interval": source.interval.seconds,
            "shards": len(largest.shards) or None,
        }
    if isinstance(source, DiskUsage):
        return {"kind": "data", "sizes": {name: size / 1e12 for name, size in _newest_sizes(source).items()}}
    if isinstance(source, ModelSize):
        return {"kind": "model", "job": source.job, "parameters": source.parameters}
    return {"kind": "trace", "results": [reading_json(reading) for reading in source.readings]}
