"""Draws every input that has a range, and works out the requirements, costs and checks of each draw."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...calculation.adjustments import held_figures
from ...calculation.evaluation import Evaluation, read_outcome
from ...calculation.options import TOTAL_COSTS
from ...calculation.sampling import DRAWS, SEED, drawn_inputs, in_batches, ranged_values
from ...inventory.records import Address
from ...model.declare import FAIL, UNKNOWN
from ...model.ledgers import HEADLINES
from ...model.ledgers.adjustments import calculated_name
from ..sensitivity.plausible import broken_rules

FIGURES = (*HEADLINES, "served_stall_cost", *TOTAL_COSTS, "cash_upfront", "cash_phased")
MORE_IS_BETTER = ("recovery_slack",)
_NOISE = 1e-9
_BINS = 10

DrawnValues = NDArray[np.float64]


class Spread(NamedTuple):
    """One figure over the draws in which it is computed."""

    value: float | None  # with every input at its value
    p10: float
    p50: float
    p90: float
    covered: float | None  # the share of draws that `value` is enough for
    computed: float  # the share of draws in which it is computed
    drivers: dict[str, float]  # by path, the share of its variance that the input explains alone; largest first


class Chance(NamedTuple):
    """The shares of draws in which a check fails, and in which it cannot be judged."""

    result: str  # with every input at its value
    fail: float
    unknown: float


@dataclass(frozen=True)
class Simulation:
    evaluation: Evaluation
    draws: int
    seed: int
    inputs: dict[Address, list[float]]  # each one's value in each draw
    values: dict[str, DrawnValues]  # the same for each figure; NaN where it is not computed
    figures: dict[str, Spread]  # those that are computed in some draw
    checks: dict[str, Chance]
    conflicts: list[str]  # the ends of ranges at which the inventory's rules would object


def simulate(
    evaluation: Evaluation, draws: int = DRAWS, seed: int = SEED, on_progress: Callable[[int], None] = lambda done: None
) -> Simulation:
    inputs = drawn_inputs(evaluation, draws, seed)
    live = [name for name, check in evaluation.model.checks.items() if check.formula]
    held = {name: calculated_name(name) for name in held_figures(evaluation)}
    values = {name: np.full(draws, np.nan) for name in (*FIGURES, *held.values())}
    results: dict[str, list[str]] = defaultdict(list)
    done = 0
    for batch, calculation in in_batches(evaluation, inputs, draws):
        for name in values:
            values[name][batch] = [each if isinstance(each, float) else np.nan for each in calculation.of_site(name)]
        for name in live:
            results[name] += (read_outcome(outcome)[0] for outcome in calculation.of_site(f"check_{name}"))
        on_progress(done := done + len(batch))
    for name, calculated in held.items():  # an approved value is no cover for a draw that needs more
        values[name] = np.fmax(values[name], values.pop(calculated))
    bins = {str(address): _bins(each) for address, each in inputs.items()}
    figures = {
        name: _spread(name, evaluation.site(name).number, each, bins)
        for name, each in values.items()
        if not np.isnan(each).all()
    }
    checks = {}
    for name in evaluation.model.checks:
        result = evaluation.check(name).result
        found = results.get(name, [result])
        checks[name] = Chance(result, found.count(FAIL) / len(found), found.count(UNKNOWN) / len(found))
    return Simulation(
        evaluation,
        draws,
        seed,
        inputs,
        values,
        figures,
        checks,
        list(_conflicts(evaluation, ranged_values(evaluation))),
    )


def _bins(drawn: list[float]) -> NDArray[np.intp]:
    """Which tenth of its draws each one is in. Equal values are in the same one."""
    return np.searchsorted(np.sort(drawn), drawn) * _BINS // len(drawn)


def _spread(name: str, value: float | None, drawn: DrawnValues, bins: dict[str, NDArray[np.intp]]) -> Spread:
    known = ~np.isnan(drawn)
    found = drawn[known]
    p10, p50, p90 = map(float, np.percentile(found, [10, 50, 90]))
    covered = None
    if value is not None:
        excess = value - found if name in MORE_IS_BETTER else found - value
        covered = float(np.mean(excess <= _NOISE * abs(value)))
    varies = np.ptp(found) > _NOISE * np.abs(found).max()
    shares = {path: _explained(found, each[known]) for path, each in bins.items()} if varies else {}
    drivers = {path: share for path, share in sorted(shares.items(), key=lambda each: -each[1]) if share}
    return Spread(value, p10, p50, p90, covered, float(known.mean()), drivers)


def _explained(figure: DrawnValues, bins: NDArray[np.intp]) -> float:
    """The share of the variance that lies between an input's bins, less that of chance. 0 if it may all be chance."""
    counts, centred = np.bincount(bins), figure - figure.mean()
    sums, filled = np.bincount(bins, centred), counts > 0
    share = float((sums[filled] ** 2 / counts[filled]).sum() / (centred**2).sum())
    freedom = max(int(filled.sum()) - 1, 1)
    by_chance = freedom / (len(figure) - 1)
    is_clear = share > by_chance * (1 + 6 * math.sqrt(2 / freedom))  # six standard deviations of chance
    return (share - by_chance) / (1 - by_chance) if is_clear else 0.0


def _conflicts(evaluation: Evaluation, stated: dict[Address, float]) -> Iterator[str]:
    rows = {(section, name): row for section, name, row in evaluation.inventory.rows()}
    for address, value in stated.items():
        for end, number in evaluation.inventory.ranges[address]._asdict().items():
            row = rows[address[:2]]
            if (broken := broken_rules(address, row, number)) and broken - broken_rules(address, row, value):
                yield f"{address}.{end}"
