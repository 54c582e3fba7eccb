"""What each source of a draft showed, what was written, and what to measure next."""

import shlex
from collections.abc import Iterator
from typing import Any

from ...formats.kinds import DASH
from ...formats.numbers import byte_size, counted, number, scaled, some
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table, Verbatim
from ...inventory.records import plain_value, row_name
from ...model.fields import FIELDS
from ..clock import spoken
from ..report import reading_json, update_blocks, update_json
from ..update import Update
from .checkpoints import Checkpoints
from .gaps import ENFORCED_BY, MissingInput, gaps_of, waiting_for
from .job_classes import RunFigures, counted_runs, usage_of
from .model_size import ModelSize
from .propose import Draft
from .sacct import SlurmHistory
from .sources import DraftSource

_COLUMNS = {
    "instances": "Instances",
    "nodes": "Nodes",
    "gpus": "GPUs",
    "read_rate": "Reads",
    "checkpoint_size": "Checkpoint",
    "checkpoint_interval": "Every",
}


def draft_blocks(draft: Draft, update: Update | None) -> Iterator[Block]:
    yield Heading("Sources")
    yield Table(("File", "Shows"), [[source.file, _shown(source, draft)] for source in draft.sources])
    if update and draft.original.file:
        yield from update_blocks(update)
    else:
        yield Heading(f"Written to {update.output}" if update else "The draft, which -o plan.yaml writes")
        if len((jobs := _jobs(draft)).header) > 1:
            yield jobs
        if draft.proposal.notes:
            yield Bullets([(0, str(note)) for note in dict.fromkeys(draft.proposal.notes)])
    for job, (values, needs) in draft.waiting.items():
        held = ", ".join(f"{at.name} {scaled(stated.value, at.field.kind)}" for at, stated in values.items())
        yield Paragraph(f"These values of {job} do not count until {waiting_for(needs)}: {held}.", "warning")
    if draft.overlaps and "enforced_by" not in draft.inventory.singles["schedule"]:
        yield Paragraph(f"{ENFORCED_BY}.")
    if gaps := gaps_of(draft):
        yield Heading("What to measure next")
        yield Paragraph("Until then, each gap adds nothing to the plan's figures.")
        for position, gap in enumerate(gaps, 1):
            yield Paragraph(f"{position}. {_subject(gap)}: {gap.what}.")
            if gap.command:
                yield Verbatim(f"   {gap.command}")
    if update:
        plan = shlex.quote(str(update.output))
        yield Paragraph("Add a new source, or build what there is:")
        yield Verbatim(f"   workbook draft JOB=SOURCE --into {plan} -o NEW.yaml\n   workbook build {plan}")


def _subject(gap: MissingInput) -> str:
    return f"{gap.field} of {some(gap.jobs)}" if gap.jobs else ".".join(filter(None, (gap.section, gap.field)))


def _jobs(draft: Draft) -> Table:
    rows = draft.inventory.tables["jobs"]
    columns = {name: label for name, label in _COLUMNS.items() if any(name in row for row in rows)}
    cells = [
        [
            row_name(row),
            *(scaled(row[name].value, FIELDS["jobs"][name].kind) if name in row else DASH for name in columns),
        ]
        for row in rows
    ]
    return Table(("Job", *columns.values()), cells, range(1, len(columns) + 1))


def _usage(history: SlurmHistory, draft: Draft) -> RunFigures:
    alone = draft.cluster if draft.cluster and len(draft.cluster.histories) == 1 else None
    return alone.usage if alone else usage_of(counted_runs([history]))


def _shown(source: DraftSource, draft: Draft) -> str:
    if isinstance(source, SlurmHistory):
        runs, hours, peak, failures = _usage(source, draft)
        if runs is None or hours is None:
            return f"Slurm: {counted(len(source.runs), 'run')} with unknown GPUs, {counted(failures, 'node failure')}"
        others = f"; {counted(len(source.runs) - runs, 'run')} without GPUs left out" * (len(source.runs) > runs)
        used = f"{counted(runs, 'GPU run')}, {number(hours)} GPU-hours, at most {peak:,} GPUs at once"
        return f"Slurm: {used}, {counted(failures, 'node failure')}{others}"
    if isinstance(source, Checkpoints):
        largest, every = source.largest, f", every {spoken(source.interval)}" if source.interval else ""
        shards = f" in {counted(len(largest.shards), 'shard')}" if largest.shards else ""
        generations = counted(len(source.complete), "complete generation")
        return f"{largest.framework}: {generations} of {byte_size(largest.size)}{shards}{every}"
    if isinstance(source, ModelSize):
        return f"A model of {source.parameters:,} parameters"
    return "Means: " + some([f"{r.name} {r.operation} {number(r.mean)} {r.unit}" for r in source.readings])


def draft_json(draft: Draft, update: Update | None) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "sources": [{"file": each.file, "digest": each.digest, **_facts(each, draft)} for each in draft.sources],
        "update": update and update_json(update),
        "waiting": [
            {
                "job": job,
                "needs": needs,
                "values": {at.name: plain_value(stated.value) for at, stated in values.items()},
            }
            for job, (values, needs) in draft.waiting.items()
        ],
        "gaps": [gap._asdict() for gap in gaps_of(draft)],
        "warnings": [str(warning) for warning in draft.warnings],
    }


def _facts(source: DraftSource, draft: Draft) -> dict[str, Any]:
    if isinstance(source, SlurmHistory):
        return {"kind": "slurm", **_usage(source, draft)._asdict()}
    if isinstance(source, Checkpoints):
        largest = source.largest
        return {
            "kind": "checkpoints",
            "job": source.job,
            "framework": largest.framework,
            "generations": len(source.complete),
            "unfinished": len(source.unfinished),
            "size": largest.size / 1e12,
            "interval": source.interval,
            "shards": len(largest.shards) or None,
        }
    if isinstance(source, ModelSize):
        return {"kind": "model", "job": source.job, "parameters": source.parameters}
    return {"kind": "trace", "results": [reading_json(reading) for reading in source.readings]}
