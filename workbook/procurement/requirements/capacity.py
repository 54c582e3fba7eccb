"""How much of a tier is delivered when."""

import math
from collections.abc import Iterable
from itertools import pairwise

from ...calculation.evaluation import Evaluation, Reading
from ...inventory.records import Address
from ...model.ledgers.adjustments import calculated_name
from .requirement import safe_round
from .topics import Direction

_HORIZON = Address("site", "", "planning_years")


def phased_years(evaluation: Evaluation) -> int:
    """The years over which capacity is delivered; 0 if it all comes at once."""
    years = math.ceil(evaluation.site("planning_years").number or 0)
    return years if evaluation.site("delivery").value == "phased" and years > 1 else 0


def on_delivery(evaluation: Evaluation, tier: str) -> Reading:
    """The tier's usable capacity on the first day."""
    usable = evaluation.site(f"{tier}_usable")
    if usable.number and phased_years(evaluation):
        return usable._replace(value=_grown(evaluation, tier, 1))
    return usable


def needed_by_year(evaluation: Evaluation, tiers: Iterable[str], years: int) -> dict[str, list[float]]:
    """Each tier's usable TB from the start of each year. Past the planning horizon, the data grows on."""
    return {tier: [_needed(evaluation, tier, year) for year in range(1, years + 1)] for tier in tiers}


def expansions(evaluation: Evaluation, tier: str) -> dict[int, float]:
    """The usable TB to which a phased tier is expanded, by each year that needs more than the one before."""
    needed = needed_by_year(evaluation, [tier], phased_years(evaluation))[tier]
    return {year: size for year, (before, size) in enumerate(pairwise(needed), 2) if size > before}


def _needed(evaluation: Evaluation, tier: str, year: int) -> float:
    last = safe_round(evaluation.site(f"{tier}_usable").number or 0, Direction.AT_LEAST)
    horizon = evaluation.site("planning_years").number or 0
    if year < phased_years(evaluation):
        return safe_round(_grown(evaluation, tier, year), Direction.AT_LEAST)
    if year <= horizon or year == phased_years(evaluation):
        return last
    return max(last, round(_grown(evaluation, tier, year), 6))


def _grown(evaluation: Evaluation, tier: str, year: int) -> float:
    """The usable TB that the tier needs by the end of a year. An adjustment raises every year as it does the last."""
    name = f"{tier}_usable"
    usable = evaluation.site(name).number or 0
    if name in evaluation.inventory.adjusted:
        name = calculated_name(name)
    last = evaluation.site(name).number
    then = evaluation.calculation.changed({_HORIZON: float(year)}).column(f"site.{name}")[0]
    return usable * then / last if last and isinstance(then, float) else usable
