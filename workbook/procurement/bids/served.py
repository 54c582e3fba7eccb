"""What stalls and recovery would cost with a bid: the inventory's own model, at the rates that the bid offers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...calculation.evaluate import Calculation
from ...calculation.evaluation import Evaluation
from ...formats.kinds import DASH, Kind
from ...formats.numbers import amount, counted, money
from ...formats.report.blocks import Block, Heading, Paragraph, Table
from ...inventory.records import Address
from ..requirements import Topic, requirement_id
from .judged_bid import JudgedBid


class ServedRecovery(NamedTuple):
    time: float | None
    cost: float | None  # of the GPUs that wait for one such recovery
    within_rto: bool | None


class Served(NamedTuple):
    """A plan at one bid's rates. A figure is None if the bid lacks the rate, or the inventory an input."""

    read_service: float | None
    write_service: float | None
    longest_pause: float | None
    stall_cost: float | None  # a day
    recoveries: dict[str, ServedRecovery]  # by scenario, of those that read from shared storage


def served_by(evaluation: Evaluation, bid: JudgedBid) -> Served:
    # An empty answer must not fall back on a service rate that the inventory states.
    read, write = (bid.offered(requirement_id(topic)) or None for topic in (Topic.READ_BURST, Topic.WRITE_BURST))
    changes = {Address("site", "", "read_service"): read, Address("site", "", "write_service"): write}
    served = evaluation.calculation.changed(changes)
    pauses, (stalls,) = _numbers(served, "jobs.served_pause"), _numbers(served, "site.served_stall_cost")
    in_plan = set(evaluation.jobs)
    longest = max(
        (pause for job, pause in zip(evaluation.names("jobs"), pauses, strict=True) if pause and job in in_plan),
        default=None,
    )
    times = zip(evaluation.names("recovery"), _numbers(served, "recovery.served_recovery_time"), strict=True)
    recoveries = {
        name: _recovery(evaluation, name, time)
        for name, time in times
        if evaluation.row("recovery", name, "restore_from").value == "shared"
    }
    return Served(read, write, longest, stalls, recoveries)


def _numbers(calculation: Calculation, id: str) -> list[float | None]:
    return [each if isinstance(each, float) else None for each in calculation.column(id)]


def _recovery(evaluation: Evaluation, scenario: str, time: float | None) -> ServedRecovery:
    if time is None:
        return ServedRecovery(None, None, None)
    rto, price = evaluation.row("recovery", scenario, "rto").number, evaluation.site("gpu_hour_price").number
    gpus = _waiting_gpus(evaluation, scenario)
    cost = None if price is None or gpus is None else time / 3600 * gpus * price
    return ServedRecovery(time, cost, None if rto is None else round(time - rto, 9) <= 0)


def _waiting_gpus(evaluation: Evaluation, scenario: str) -> float | None:
    """The GPUs of a scenario's jobs, in the overlap that has most. A whole job waits for one of its nodes."""
    stated = {job: evaluation.row("jobs", job, "gpus").number for job in evaluation.members("recovery", scenario)}
    gpus = {job: count for job, count in stated.items() if count is not None}
    if not gpus or len(gpus) < len(stated):
        return None
    if evaluation.row("recovery", scenario, "scope").value == "node":
        return max(gpus.values())
    overlaps = map(evaluation.running, evaluation.names("overlaps"))
    return max(sum(count * running.get(job, 0) for job, count in gpus.items()) for running in overlaps)


def served_blocks(evaluation: Evaluation, bids: Sequence[JudgedBid], years: int | None) -> Iterator[Block]:
    """The section on GPU time lost. It is left out if no bid has any such figure."""
    columns = [_figures(served_by(evaluation, bid), evaluation.inventory.currency, years) for bid in bids]
    labels = [label for label in columns[0] if any(column[label] != DASH for column in columns)]
    if not labels:
        return
    yield Heading("GPU time lost with each bid")
    yield Paragraph(
        "GPUs wait while a job saves or recovers. These are the waits at each bid's read and write rates (R01, R02), "
        "and the price of that GPU time. It is no part of the total or the score, and is not discounted."
    )
    rows = [[label, *(column[label] for column in columns)] for label in labels]
    yield Table(["With", *(each.bid.supplier for each in bids)], rows, range(1, len(rows[0])))


def _figures(served: Served, currency: str, years: int | None) -> dict[str, str]:
    figures = {
        "Longest pause of a save": amount(served.longest_pause, Kind.DURATION),
        f"Pauses of a day ({currency})": money(served.stall_cost),
    }
    if years:
        in_all = served.stall_cost and served.stall_cost * 365 * years
        figures[f"Pauses of {counted(years, 'year')} ({currency})"] = money(in_all)
    for name, (time, cost, within_rto) in served.recoveries.items():
        figures[f"Recovery: {name}"] = amount(time, Kind.DURATION)
        if within_rto is False:
            figures[f"Recovery: {name}"] += ", over the RTO"
        figures[f"One recovery: {name} ({currency})"] = money(cost)
    return figures
