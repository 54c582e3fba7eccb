"""A mix of request sizes as fio takes it: by the number of requests, in whole percent."""

import math
from collections.abc import Mapping

from .plan import BULK_REQUEST, PAGE


def request_percentages(shares: Mapping[int, float], largest: int = BULK_REQUEST) -> list[tuple[int, int]]:
    """Each size in bytes with its percentage of the requests, from each size's share of the bytes. 0 is the largest.

    Each size then moves a little, so that its share of the bytes and the number of operations both hold.
    """
    by_size: dict[int, float] = {}
    for size, share in shares.items():
        in_pages = min(largest, math.ceil(size / PAGE) * PAGE) or largest
        by_size[in_pages] = by_size.get(in_pages, 0) + share
    counts = {size: share / size for size, share in by_size.items()}
    usual = max(counts, key=counts.__getitem__)
    percents = {size: math.ceil(round(100 * count / sum(counts.values()), 9)) for size, count in counts.items()}
    percents[usual] += 100 - sum(percents.values())
    total = 100 / sum(counts.values())  # the bytes of 100 requests
    pages = {size: max(1, round(total * by_size[size] / percent / PAGE)) for size, percent in percents.items()}
    return sorted((min(largest, pages[size] * PAGE), percent) for size, percent in percents.items())
