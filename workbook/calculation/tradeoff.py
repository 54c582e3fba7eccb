"""What each write service costs to buy, against what its stalls cost, over the planning years."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..formats.xlsx.engine import Value
from ..inventory.records import Address
from ..model.declare import FAIL
from .evaluate import Calculation, downstream
from .evaluation import Evaluation, read_outcome

DAYS_IN_A_YEAR = 365
_SERVICE, _GPU_PRICE, _YEARS, _RATE = (
    Address("site", "", name) for name in ("write_service", "gpu_hour_price", "planning_years", "discount_rate")
)
_ROUND_NUMBERS = (1, 1.5, 2, 3, 4, 6, 8)
_SEARCHED = 64  # the cheapest is looked for up to this many times the write burst, and down to this share of it
_BELOW, _ABOVE = 4, 2.5  # how far the span reaches past the write burst and the cheapest
_HALVINGS = 30


class Point(NamedTuple):
    """One write service. What lacks an input is None. Money is discounted, as in the total cost."""

    write_service: float
    pauses: dict[str, float | None]  # the mean, by job that saves
    gpu_hours_lost: float | None
    stall_cost: float | None
    purchase: float | None  # of the throughput
    throughput_cost: float | None  # that purchase, and its support
    total_cost: float | None
    failed_checks: list[str]  # of those that depend on the write service

    @property
    def longest_pause(self) -> float | None:
        return None if None in self.pauses.values() else max(filter(None, self.pauses.values()), default=0.0)


def _number(value: Value) -> float | None:
    return value if isinstance(value, float) else None


def _times(*factors: float | None) -> float | None:
    return None if None in factors else math.prod(each or 0.0 for each in factors)


class Tradeoff:
    """Without `services`, it picks a span around the write burst and the cheapest."""

    def __init__(self, evaluation: Evaluation, services: Sequence[float] = ()) -> None:
        self.evaluation = evaluation
        self.years = evaluation.site("planning_years").number or 1.0
        # At 1 for a GPU-hour, the cost of stalls is the GPU-hours that they take.
        self._in_hours = evaluation.calculation.changed({_GPU_PRICE: 1.0})
        self._discounted_years = self._discounted(self.years)
        self._saving = {
            job: row
            for row, job in enumerate(evaluation.names("jobs"))
            if evaluation.row("jobs", job, "saves").number and evaluation.row("jobs", job, "instances").number
        }
        reached = downstream(evaluation.model, frozenset(["site.write_service"]))
        self._checks = [name for name in evaluation.model.checks if f"site.check_{name}" in reached]
        self.points = [self._point(each) for each in sorted(set(services))] if services else self._span()

    @property
    def cheapest(self) -> Point | None:
        priced = [point for point in self.points if point.total_cost is not None]
        return min(priced, key=lambda point: point.total_cost or 0, default=None)

    @property
    def cheapest_passing(self) -> Point | None:
        priced = [point for point in self.points if point.total_cost is not None and not point.failed_checks]
        return min(priced, key=lambda point: point.total_cost or 0, default=None)

    @property
    def is_upper_bound(self) -> bool:
        """Whether some job's saves are priced as if they met the highest burst, and not at their mean."""
        row = self.evaluation.row
        timings = ((row("jobs", job, "checkpoint_mode"), row("jobs", job, "save_timing")) for job in self._saving)
        has_company = len(self._saving) > 1 or any(
            row("jobs", job, "planned_instances").number != 1 for job in self._saving
        )
        return has_company and any((mode.value, timing.value) != ("sync", "independent") for mode, timing in timings)

    def why_no_hours(self) -> str:
        """What the GPU-hours lack, if they are not computed."""
        value = self._at(self.points[0].write_service).column("site.served_stall_cost")[0] if self.points else 0.0
        return "" if isinstance(value, float) else read_outcome(value)[1]

    def fails_below(self) -> dict[str, float]:
        """For each check that starts to fail within the span, the write service at which it does."""
        found = {}
        for lower, higher in zip(self.points, self.points[1:], strict=False):
            for name in (name for name in lower.failed_checks if name not in higher.failed_checks):
                fails, passes = lower.write_service, higher.write_service
                for _ in range(_HALVINGS):
                    middle = (fails + passes) / 2
                    fails, passes = (middle, passes) if self._fails(self._at(middle), name) else (fails, middle)
                found[name] = float(f"{passes:.7g}")
        return dict(sorted(found.items(), key=lambda each: -each[1]))

    def _discounted(self, years: float) -> float:
        """The sum of the years' discount factors. Part of a year counts for that part."""
        rate = self.evaluation.site("discount_rate").number
        ledger = self.evaluation.calculation.changed({_YEARS: float(math.ceil(years)), _RATE: rate})
        factors = map(_number, ledger.column("years.discount"))
        return sum((factor or 0) * min(1, years - before) for before, factor in enumerate(factors))

    def _at(self, service: float) -> Calculation:
        return self._in_hours.changed({_SERVICE: service})

    @staticmethod
    def _fails(calculation: Calculation, check: str) -> bool:
        return read_outcome(calculation.column(f"site.check_{check}")[0])[0] == FAIL

    def _point(self, service: float) -> Point:
        served, site = self._at(service), self.evaluation.site
        hours = _times(_number(served.column("site.served_stall_cost")[0]), DAYS_IN_A_YEAR)
        stalls = _times(hours, site("gpu_hour_price").number, self._discounted_years)
        purchase = _times(service, site("write_price").number)
        throughput = _times(purchase, 1 + (site("shared_support").number or 0) * self._discounted_years)
        return Point(
            service,
            {job: _number(served.column("jobs.mean_pause")[row]) for job, row in self._saving.items()},
            _times(hours, self.years),
            stalls,
            purchase,
            throughput,
            None if stalls is None or throughput is None else stalls + throughput,
            [name for name in self._checks if self._fails(served, name)],
        )

    def _span(self) -> list[Point]:
        """Round numbers, and the plan's own. It is empty for a plan that has no write burst."""
        if not (burst := self.evaluation.site("write_burst").number):
            return []
        lowest, highest = burst / _SEARCHED, burst * _SEARCHED
        powers = range(math.floor(math.log10(lowest)), math.ceil(math.log10(highest)))
        round_numbers = [float(f"{each}e{power}") for power in powers for each in _ROUND_NUMBERS]
        own = [burst, *filter(None, [self.evaluation.site("write_service").number])]
        others = [each for each in round_numbers if lowest <= each <= highest and not math.isclose(each, burst)]
        self.points = [self._point(each) for each in sorted({*others, *own})]
        marks = [*own, *([self.cheapest.write_service] if self.cheapest else [])]
        return [each for each in self.points if min(marks) / _BELOW <= each.write_service <= max(marks) * _ABOVE]


def priced_tradeoff(evaluation: Evaluation) -> Tradeoff | None:
    """The curve for a document. There is none unless the plan has the prices and the GPUs that it needs."""
    if not {"write_price", "gpu_hour_price"} <= evaluation.inventory.singles["site"].keys():
        return None
    tradeoff = Tradeoff(evaluation)
    return tradeoff if tradeoff.cheapest else None
