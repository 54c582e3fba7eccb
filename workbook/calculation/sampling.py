"""Draws every input that has a range. The same seed gives the same draws."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator

from ..formats.kinds import Kind
from ..inventory.records import Address, Range
from ..model.declare import FAIL
from .draws import Draws
from .evaluation import Evaluation, read_outcome

DRAWS, SEED = 2000, 0
_YEARS = Address("site", "", "planning_years")
_AT_ONCE = 100_000  # draws × rows, which bounds the memory in use


def ranged_values(evaluation: Evaluation) -> dict[Address, float]:
    inventory = evaluation.inventory
    return {at: value for at, (value, _) in inventory.values() if at in inventory.ranges and type(value) is float}


def drawn_inputs(evaluation: Evaluation, draws: int, seed: int) -> dict[Address, list[float]]:
    """Each input's value in each draw."""
    ranges = evaluation.inventory.ranges
    return {at: _drawn(at, value, ranges[at], draws, seed) for at, value in ranged_values(evaluation).items()}


def in_batches(
    evaluation: Evaluation, inputs: dict[Address, list[float]], draws: int
) -> Iterator[tuple[list[int], Draws]]:
    """The numbers of some draws, and the model over those."""
    for batch in _batches(evaluation, inputs, draws):
        drawn = {address: [each[number] for number in batch] for address, each in inputs.items()}
        yield batch, Draws(evaluation.calculation, drawn, len(batch))


def chance_of_failing(evaluation: Evaluation, check: str) -> float:
    """The share of draws in which the check fails."""
    batches = in_batches(evaluation, drawn_inputs(evaluation, DRAWS, SEED), DRAWS)
    outcomes = [outcome for _, draws in batches for outcome in draws.of_site(f"check_{check}")]
    return sum(read_outcome(outcome)[0] == FAIL for outcome in outcomes) / DRAWS


def _drawn(address: Address, value: float, ends: Range, draws: int, seed: int) -> list[float]:
    """Each input has a stream of its own, so that a new range leaves the others' draws as they were."""
    stream = random.Random(f"{seed} {address}")
    found = [stream.triangular(ends.low, ends.high, value) for _ in range(draws)]
    whole = address.field.kind is Kind.COUNT or (address == _YEARS and not any(each % 1 for each in (value, *ends)))
    return [float(math.floor(each + 0.5)) for each in found] if whole else found


def _batches(evaluation: Evaluation, inputs: dict[Address, list[float]], draws: int) -> Iterator[list[int]]:
    """The numbers of the draws. Those of one batch have the same whole planning horizon, or none."""
    by_years: dict[float, list[int]] = defaultdict(list)
    for number, years in enumerate(inputs.get(_YEARS, [0.0] * draws)):
        by_years[-1 if years % 1 else years].append(number)
    size = max(20, min(500, _AT_ONCE // sum(map(len, evaluation.inventory.tables.values()))))
    for numbers in by_years.values():
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))
