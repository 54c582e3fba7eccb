"""Readings of `du` and `lfs quota`, as the data rows of an inventory."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from pathlib import PurePosixPath

from ...errors import Problem
from ...inventory.records import Address, row_name
from ..proposal import Proposal, cited
from .disk_usage import DataReading, DiskUsage

_FEWEST_DAYS = 28  # between two readings that show growth

DataReadings = dict[str, list[tuple[DataReading, DiskUsage]]]  # of each row, the oldest first


def readings_by_row(sources: Sequence[DiskUsage], proposal: Proposal) -> DataReadings:
    rows: DataReadings = defaultdict(list)
    for source in sources:
        for reading in source.readings:
            known = proposal.row("data", reading.name)
            rows[row_name(known) if known else reading.name].append((reading, source))
    for name, own in list(rows.items()):
        own.sort(key=lambda pair: pair[0].day or date.min)
        (newest, source), days = own[-1], {reading.day for reading, _ in own}
        if len({reading.size for reading, _ in own if None in days or reading.day == newest.day}) > 1:
            message = f"{name} has two sizes, and no dates tell which is newer"
            mend = "Write each reading's date on a line above it, as 2026-10-29"
            proposal.problems.append(Problem(source.file, message, mend))
        if outer := next((str(parent) for parent in PurePosixPath(name).parents if str(parent) in rows), None):
            proposal.notes.append(Problem(source.file, f"{name} lies within {outer}, and counts there"))
            del rows[name]
    if len({source.tool for source in sources}) > 1:
        message = "du and lfs quota may have counted the same files"
        proposal.notes.append(Problem(sources[-1].file, message, "Remove a data row that is part of another"))
    return rows


def propose_data(proposal: Proposal, rows: DataReadings) -> None:
    for name, own in rows.items():
        (first, earlier), (last, source) = own[0], own[-1]
        when = datetime.combine(last.day, time()) if last.day else source.changed
        told = {"method": f"By {source.tool}", "window": "One reading", "boundary": "Data as stored"}
        proposal.measure(Address("data", name, "size"), float(f"{last.size / 1e12:.4g}"), source, when=when, **told)
        if not (first.day and last.day and first.day < last.day):
            continue
        growth, days = Address("data", name, "annual_growth_amount"), (last.day - first.day).days
        if days < _FEWEST_DAYS:
            proposal.unknown(growth, f"its readings are under {_FEWEST_DAYS} days apart")
            continue
        if last.size < first.size:
            proposal.note(growth, "the data shrank, which counts as no growth")
        told["window"] = f"{first.day} to {last.day}"
        if earlier is not source:
            told["method"] += f"; {cited(earlier)}"
        yearly = max(0, last.size - first.size) / 1e12 * 365 / days
        proposal.measure(growth, float(f"{yearly:.4g}"), source, when=when, **told)
        if proposal.old(share := growth._replace(name="annual_growth")):
            proposal.values[share] = None
