"""The time between a run's saves. Old ones are often thinned out, so it rests on the smallest regular gap in steps."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from ..clock import spoken
from .generations import Generation


class SaveInterval(NamedTuple):
    seconds: float | None
    doubt: str = ""  # why there are none


class _Pair(NamedTuple):
    """Two generations in a row."""

    first_step: int
    steps: int
    seconds: float
    idle: float  # from the last file of one to the first of the next

    def is_on(self, gap: int) -> bool:
        """Whether it starts at a save of a run that saves every so many steps, counted from 0 or from 1."""
        return self.first_step % gap == 0 or (gap > 2 and (self.first_step + 1) % gap == 0)


def interval_of(run: Sequence[Generation], *, never_thinned: bool) -> SaveInterval:
    """`run` is oldest first. `never_thinned` says that its framework keeps no milestones."""
    saves = [each for each in run if not each.mark.label]
    if len(saves) < 2:
        return SaveInterval(None, "it takes two saves in a row to show one, and a best or last save is not in a row")
    steps = [each.mark.step or 0 for each in saves]
    pairs = [
        _Pair(first, second - first, later.ended - earlier.ended, later.began - earlier.ended)
        for (earlier, later), (first, second) in zip(pairwise(saves), pairwise(steps), strict=True)
    ]
    seconds = median_low(pair.seconds for pair in pairs)
    if seconds < 1 or median_low(pair.idle for pair in pairs) < seconds / 10:
        return SaveInterval(None, "the saves were written with no pause between them, as by a copy")
    if all(pair.steps > 0 for pair in pairs):
        return _by_steps(pairs, never_thinned)
    if any(steps) and all(each.mark.epoch is None for each in saves) and sum(p.steps < 0 for p in pairs) > 1:
        return SaveInterval(None, "the saves were not written in the order of their steps, as by a copy")
    # The names have times, or steps that start again. One short gap may lead to a final save; two are the rule.
    short = [pair.seconds for pair in pairs if pair.seconds < 0.7 * seconds]
    return SaveInterval(median_low(short) if len(short) > 1 else seconds)


def _by_steps(pairs: list[_Pair], never_thinned: bool) -> SaveInterval:
    def every(gap: int) -> float:
        return median_low(pair.seconds for pair in pairs if pair.steps == gap)

    seen = Counter(pair.steps for pair in pairs)
    commonest = max(seen, key=lambda gap: (seen[gap], gap))

    def is_regular(pair: _Pair) -> bool:
        # A save at step 237 among those at each 100 was made as the job stopped.
        unit = math.gcd(pair.steps, commonest)
        stray = unit < 10 and commonest >= 20 * unit
        return seen[pair.steps] > 1 or (pair.is_on(pair.steps) and not stray)

    *older, newest = pairs
    usual = min((pair.steps for pair in older if is_regular(pair)), default=None)
    if usual is None:
        if is_regular(newest):
            return SaveInterval(every(newest.steps))
        return SaveInterval(None, "the saves are at no regular steps, as when only the best and the last are kept")
    if newest.steps >= usual or math.gcd(newest.steps, usual) < min(10, usual / 19):
        return SaveInterval(every(usual))
    # The newest gap is the smallest. Either the older saves are milestones, or the newest is a final save.
    if not newest.is_on(usual):
        return SaveInterval(every(newest.steps if is_regular(newest) else usual))
    if never_thinned and seen[usual] > 1:
        return SaveInterval(every(usual))
    if not never_thinned and usual % newest.steps == 0 and usual > 2 * newest.steps:
        return SaveInterval(every(newest.steps))
    doubt = (
        f"it is {spoken(every(usual))} if the newest is a final save, "
        f"and {spoken(newest.seconds)} or less if older saves were deleted"
    )
    return SaveInterval(None, doubt)
