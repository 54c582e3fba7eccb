"""The statistics against a list that has one entry for each second."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from workbook.evidence.series import Series


@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 9), st.integers(0, 50)), min_size=1), st.integers(1, 30))
def test_statistics(spans, window):
    stretches, rows, now = [[]], [], 0
    for after_gap, length, rate in spans:
        if after_gap:
            now += 3
            stretches.append([])
        rows.append((now, now + length, rate))
        stretches[-1] += [rate] * length
        now += length
    series = Series(*np.array(rows, dtype=float).T)

    seconds = sorted(rate for stretch in stretches for rate in stretch)
    assert series.mean() == approx(sum(seconds) / len(seconds))
    assert series.percentile(95) == seconds[-(-95 * len(seconds) // 100) - 1]
    size = min(window, max(map(len, stretches)))
    means = [sum(each[at : at + size]) / size for each in stretches for at in range(len(each) - size + 1)]
    assert series.lowest_sustained(window).rate == approx(min(means))
    assert series.highest_sustained(window).rate == approx(max(means), abs=1e-9)
