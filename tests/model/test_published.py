"""The method's table of predicted against measured is what the product gives."""

import runpy
import statistics

import pytest

from tests.support.examples import ROOT
from tests.support.public import public

PUBLISHED = runpy.run_path(str(ROOT / "benchmarks" / "published.py"))


def test_the_methods_table_is_current():
    assert PUBLISHED["table"]() in (ROOT / "docs" / "method.md").read_text(encoding="utf-8")


def test_no_run_of_mlperf_storage_read_more_than_is_predicted():
    shares = PUBLISHED["shares"](public("public/mlperf/v1-reads.csv"))
    assert sum(map(len, shares.values())) == 605 and max(map(max, shares.values())) < 1
    assert list(map(statistics.median, shares.values())) == pytest.approx([0.907, 0.921, 0.712], abs=0.0005)
