"""What `tradeoff` prints."""

from collections.abc import Iterator
from typing import Any

from ...calculation.tradeoff import DAYS_IN_A_YEAR, Point, Tradeoff
from ...formats.kinds import Kind
from ...formats.numbers import amount, counted, listed
from ...formats.report import JSON_VERSION
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ...inventory.records import Address

_MOST_JOBS = 3  # with more, the table has the longest pause alone


def _rate(value: float | None) -> str:
    return amount(value, Kind.RATE)


def _whole(value: float | None) -> str:
    return amount(None if value is None else round(value), Kind.COUNT)


def method(tradeoff: Tradeoff) -> str:
    site, years = tradeoff.evaluation.site, tradeoff.years
    support, rate = (site(name).number for name in ("shared_support", "discount_rate"))
    text = f"Over {counted(years, 'year')} of {DAYS_IN_A_YEAR} days, with the costliest overlap always running."
    if not site("planning_years").number:
        text += " State site.planning_years for a longer time."
    text += " Throughput is the write service × its price"
    text += f", plus {amount(support, Kind.FRACTION)} of that each year for support." if support else "."
    return text + (f" Money is discounted at {amount(rate, Kind.FRACTION)} a year." if rate else "")


def tradeoff_table(tradeoff: Tradeoff) -> Table:
    points, currency = tradeoff.points, tradeoff.evaluation.inventory.currency
    jobs = list(points[0].pauses) if 1 < len(points[0].pauses) <= _MOST_JOBS else []

    def row(point: Point, higher: Point | None) -> list[str]:
        pauses = [point.pauses[job] for job in jobs] or [point.longest_pause]
        new = [name for name in point.failed_checks if higher and name not in higher.failed_checks]
        old = [name for name in point.failed_checks if name not in new]
        remarks = ["cheapest"] if point is tradeoff.cheapest else []
        if new:
            remarks.append(f"starts to fail {listed(new)}")
        if old:
            remarks.append(f"fails {listed(old)}")
        numbers = (point.gpu_hours_lost, point.stall_cost, point.throughput_cost, point.total_cost)
        shown = [*(amount(each, Kind.DURATION) for each in pauses), *map(_whole, numbers)]
        return [_rate(point.write_service), *shown, "; ".join(remarks)]

    pause_titles = [f"Pause of {job}" for job in jobs] or ["Longest pause" if len(points[0].pauses) > 1 else "Pause"]
    money = [f"{title}, {currency}" for title in ("Stalls", "Throughput", "Sum")]
    header = ["Write service", *pause_titles, "GPU-hours lost", *money, "Remarks"]
    return Table(header, list(map(row, points, [*points[1:], None])), range(len(header) - 1))


def _never_runs(tradeoff: Tradeoff, point: Point) -> bool:
    """Whether some job's saves take all of its time."""
    served = tradeoff.evaluation.calculation.changed({Address("site", "", "write_service"): point.write_service})
    return any(type(share) is float and share >= 1 for share in served.column("jobs.served_stall_fraction"))


def conclusions(tradeoff: Tradeoff) -> Iterator[str]:
    evaluation, cheapest, passing = tradeoff.evaluation, tradeoff.cheapest, tradeoff.cheapest_passing
    currency = evaluation.inventory.currency
    if cheapest:
        yield f"The cheapest of these is {_rate(cheapest.write_service)}, at {_whole(cheapest.total_cost)} {currency}."
    if passing and passing is not cheapest:
        best = f"{_rate(passing.write_service)}, at {_whole(passing.total_cost)} {currency}"
        yield f"It fails a check. The cheapest that passes every check of the write service is {best}."
    if cheapest and tradeoff.points[1:] and cheapest in (tradeoff.points[0], tradeoff.points[-1]):
        yield "The cheapest is at an end of the span, so one beyond it may cost less still."
    if tradeoff.is_upper_bound:
        yield "The stalls are an upper bound: a save that is not independent is priced as if it met the highest burst."
    yield f"The plan requires {_rate(evaluation.site('write_required').number)}."
    for name, service in tradeoff.fails_below().items():
        yield f"Below {_rate(service)}, {name} fails."
    if stalled := [point for point in tradeoff.points if point.gpu_hours_lost and _never_runs(tradeoff, point)]:
        rate = _rate(stalled[-1].write_service)
        yield f"At {rate} or less, a job is always stalled. Its lost hours are capped at all the hours of its GPUs."
    if reason := tradeoff.why_no_hours():
        yield f"GPU-hours are not computed: {reason}."
    if lacking := [f"site.{name}" for name in ("gpu_hour_price", "write_price") if evaluation.site(name).value is None]:
        yield f"To find the cheapest, state {listed(lacking)}."


def tradeoff_blocks(tradeoff: Tradeoff) -> Iterator[Block]:
    inventory = tradeoff.evaluation.inventory
    yield Heading(f"{inventory.heading}: write throughput against stalls", 1)
    yield Paragraph(method(tradeoff))
    yield tradeoff_table(tradeoff)
    yield Bullets([(0, line) for line in conclusions(tradeoff)])


def tradeoff_json(tradeoff: Tradeoff) -> dict[str, Any]:
    cheapest, passing = tradeoff.cheapest, tradeoff.cheapest_passing
    return {
        "version": JSON_VERSION,
        "currency": tradeoff.evaluation.inventory.currency,
        "years": tradeoff.years,
        "method": method(tradeoff),
        "points": [point._asdict() | {"cheapest": point is cheapest} for point in tradeoff.points],
        "cheapest": cheapest and cheapest.write_service,
        "cheapest_passing": passing and passing.write_service,
        "fails_below": tradeoff.fails_below(),
        "conclusions": list(conclusions(tradeoff)),
    }
