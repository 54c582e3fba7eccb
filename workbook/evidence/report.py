"""Readings of benchmarks and traces, and what they changed in an inventory."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..formats.kinds import DASH
from ..formats.numbers import amount, number
from ..formats.report import JSON_VERSION
from ..formats.report.blocks import Block, Bullets, Details, Heading, Paragraph, Table, Verbatim
from ..inventory.records import Address, Stated, is_unknown, plain_value
from . import EvidenceReading

if TYPE_CHECKING:
    from .update import Update

_CONDITIONS = {
    "durable": {True: "synced", False: "not synced"},
    "cached": {True: "may be cached", False: "not cached"},
    "direct": {True: "direct"},
    "mixed": {True: "mixed"},
    "stonewalled": {True: "stonewalled"},
}


def evidence_blocks(readings: Sequence[EvidenceReading], update: "Update | None" = None) -> Iterator[Block]:
    for file, of_file in groupby(readings, key=lambda reading: reading.file):
        own = list(of_file)
        first = own[0]
        yield Heading(f"{file}: {first.tool}")
        if first.is_benchmark:
            yield from _benchmark(own)
        else:
            yield from _timings(own) if first.runs else _traffic(own)
        warned: dict[str, list[str]] = {}
        for reading in own:
            for warning in reading.warnings:
                warned.setdefault(warning, []).append(_label(reading))
        if warned:
            yield Bullets([(0, f"{'; '.join(dict.fromkeys(labels))}: {text}.") for text, labels in warned.items()])
    if update:
        yield from update_blocks(update)


def _label(reading: EvidenceReading) -> str:
    return ", ".join(filter(None, (reading.test, reading.operation)))


def _figures(*values: float | None) -> list[str]:
    return [DASH if value is None else number(value) for value in values]


def _benchmark(readings: list[EvidenceReading]) -> Iterator[Block]:
    header = ("Test", "Operation", "Unit", "Lowest", "Mean", "Highest", "Runs", "Clients", "Processes", "Seconds")
    rows = [
        [
            r.test or DASH,
            r.operation,
            r.unit,
            *_figures(r.lowest, r.mean, r.highest, r.run_count, r.clients, r.processes, r.duration),
            ", ".join(filter(None, (words.get(getattr(r, name)) for name, words in _CONDITIONS.items()))),
        ]
        for r in readings
    ]
    yield Table((*header, "Conditions"), rows, range(3, len(header)))
    details = [(_label(r), f"runs {'; '.join(_figures(*r.runs))} {r.unit}") for r in readings if len(r.runs) > 1]
    details += [(_label(r), f"p99 latency {number(r.latency[99] * 1000)} ms") for r in readings if 99 in r.latency]
    details += dict.fromkeys((r.test, _which_run(r)) for r in readings if r.repeat and _which_run(r))
    if details:
        yield Details(details)


def _which_run(reading: EvidenceReading) -> str:
    started = f"started {reading.started:%Y-%m-%d %H:%M:%S %Z}".strip() if reading.started else ""
    return "; ".join(filter(None, (started, reading.description)))


def _traffic(readings: list[EvidenceReading]) -> Iterator[Block]:
    header = ("Job", "Operation", "Unit", "Mean", "p95", "Peak", "Lowest sustained")
    rows = [[r.name, r.operation, r.unit, *_figures(r.mean, r.percentiles[95], r.highest, r.lowest)] for r in readings]
    yield Table(header, rows, range(3, len(header)))
    windows = [[_label(r), *(r.windows[key] for key in ("mean", "highest", "lowest"))] for r in readings]
    yield Table(("Windows", "Mean and p95", "Peak", "Lowest sustained"), windows)


def _timings(readings: list[EvidenceReading]) -> Iterator[Block]:
    header = ("Job or scenario", "Measure", "Unit", "Lowest", "Mean", "p50", "p95", "p99", "Highest")
    rows = [
        [r.name, r.operation, r.unit, *_figures(r.lowest, r.mean, *r.percentiles.values(), r.highest)] for r in readings
    ]
    yield Table(header, rows, range(3, len(header)))
    windows = [[_label(r), r.windows["mean"], r.windows["highest"]] for r in readings]
    yield Table(("Windows", "Mean and percentiles", "Highest"), windows)


def update_blocks(update: "Update") -> Iterator[Block]:
    def shown(address: Address, stated: Stated | None, absent: str) -> str:
        if stated is None:
            return absent
        value = amount(stated.value, address.field.kind, digits=6)
        return value if is_unknown(stated.value, address.field) else f"{value}, {stated.provenance.counts_as}"

    yield Heading(f"Written to {update.output}")
    rows = [[str(at), shown(at, old, "not stated"), shown(at, new, "removed")] for at, old, new in update.changes]
    yield Table(("Value", "Was", "Now"), rows)
    if update.notes:
        yield Bullets([(0, str(note)) for note in update.notes])
    if update.diff:
        yield Verbatim(update.diff)
    else:
        yield Paragraph(
            "The file was written afresh from the inventory's values, without the comments or layout of the old one."
        )


def evidence_json(readings: Sequence[EvidenceReading], update: "Update | None" = None) -> dict[str, Any]:
    data: dict[str, Any] = {"version": JSON_VERSION, "results": [reading_json(reading) for reading in readings]}
    if update:
        data["update"] = update_json(update)
    return data


def update_json(update: "Update") -> dict[str, Any]:
    def plain(stated: Stated | None) -> Any:
        return stated and plain_value(stated.value)

    return {
        "file": str(update.output),
        "changes": [
            {"path": str(at), "unit": at.field.kind.unit, "from": plain(old), "to": plain(new)}
            for at, old, new in update.changes
        ],
        "notes": [str(note) for note in update.notes],
        "diff": update.diff or None,
    }


def reading_json(reading: EvidenceReading) -> dict[str, Any]:
    return vars(reading) | {
        "started": reading.started and reading.started.isoformat(),
        "latency": {f"p{rank:g}": seconds for rank, seconds in reading.latency.items()},
        "percentiles": {f"p{rank:g}": value for rank, value in reading.percentiles.items()},
    }
