"""The sizes of the requests in which reads are asked for."""

import math
from collections.abc import Mapping

_GROUPS = 3  # each stands as two sizes


def request_shares(rates: Mapping[int, float], whole: float) -> dict[int, float]:
    """Each size's share of the whole rate, from the rate at each size in bytes. The rest is in bulk, under size 0."""
    if len(rates) > 2 * _GROUPS:
        rates = _fewer_sizes(rates)
    shares = {size: rate / whole for size, rate in sorted(rates.items())}
    if round(bulk := 1 - sum(shares.values()), 9) > 0:
        shares[0] = bulk
    return shares


def _fewer_sizes(rates: Mapping[int, float]) -> dict[int, float]:
    """The rates with each group of sizes reduced to its two ends, at the same bytes and operations."""
    sizes, fewer = sorted(rates), {}
    for number in range(_GROUPS):
        group = sizes[number * len(sizes) // _GROUPS : (number + 1) * len(sizes) // _GROUPS]
        small, large = group[0], group[-1]
        moved = math.fsum(rates[size] for size in group)
        operations = math.fsum(rates[size] / size for size in group)
        fewer[small] = (operations - moved / large) / (1 / small - 1 / large)
        fewer[large] = moved - fewer[small]
    return fewer
