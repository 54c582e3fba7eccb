"""The workbook's formulas against the same equations in plain Python."""

from math import isnan

import pytest

from tests.support import oracle_checks
from tests.support.examples import EXAMPLES, evaluate, example_evaluation
from tests.support.figures import check_results, differences, figure_readings
from tests.support.generate import any_inventory
from tests.support.oracle import Oracle, stated_values


def assert_agrees(evaluation):
    oracle, readings = Oracle(stated_values(evaluation.inventory)), figure_readings(evaluation)
    expected = {}
    for table, row, name in readings:
        if not name.startswith("timeline_"):  # test_drain_queue.py simulates these
            value = getattr(getattr(oracle, table)[row] if row else oracle.site, name)
            expected[table, row, name] = None if isnan(value) else value
    assert differences(expected, {key: reading.value for key, reading in readings.items()}) == {}
    assert [key for key, reading in readings.items() if reading.value is None and not reading.reason] == []
    assert evaluation.names("overlaps") == list(oracle.overlaps)
    assert {name: evaluation.site(name).driver for name in oracle.drivers} == oracle.drivers
    always = {"ledgers_cover_jobs": "pass", "inputs_valid": "pass"}
    assert differences(oracle_checks.check_results(oracle) | always, check_results(evaluation)) == {}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    assert_agrees(example_evaluation(name))


@pytest.mark.seeds(18)
def test_random_inventories(seed):
    assert_agrees(evaluate(any_inventory(seed)))
