"""Draws against the closed form, and against evaluating each one afresh."""

import math
from dataclasses import replace

import pytest
from pytest import approx

from benchmarks.uncertainty import with_every_range
from tests.support.examples import evaluate, example_evaluation
from workbook.analysis.sensitivity.study import study
from workbook.analysis.uncertainty.report import uncertainty_json
from workbook.analysis.uncertainty.simulation import FIGURES, simulate
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.records import Address, Range, Stated
from workbook.inventory.settings import with_values


def reading(*ranges, **site):
    rates = [dict(zip(("low", "value", "high"), (f"{n} GB/s" for n in each), strict=True)) for each in ranges]
    return evaluate({"jobs": [{"name": f"j{n}", "read_rate": rate} for n, rate in enumerate(rates)], "site": site})


def test_one_triangular_input_gives_the_closed_form():
    # From 10 to 50 with its peak at 20: a quarter lies below the peak, and (50 − x)² ÷ 1,200 above x.
    found = simulate(reading((10, 20, 50), cut_capacity="400 Gb/s", network_efficiency="100%"), draws=20_000)
    spread = found.figures["read_required"]
    closed = [10 + math.sqrt(0.1 * 400), 50 - math.sqrt(0.5 * 1200), 50 - math.sqrt(0.1 * 1200)]
    assert [spread.p10, spread.p50, spread.p90] == approx(closed, rel=0.01)
    assert spread.covered == approx(0.25, abs=0.01)
    assert found.checks["cut_fits"] == ("pass", approx(100 / 1200, abs=0.006), 0)  # it carries 40 GB/s


def test_inputs_are_independent_and_share_the_variance_as_their_own_variances_do():
    found = simulate(reading((0, 20, 40), (0, 10, 20), (5, 5.001, 5.002)), draws=10_000)
    assert found.values["read_required"].var() == approx((400 + 100) / 6, rel=0.04)
    shares = {"jobs.j0.read_rate": 0.8, "jobs.j1.read_rate": 0.2}
    assert found.figures["read_required"].drivers == approx(shares, abs=0.04)


def test_an_approved_value_covers_only_the_draws_that_need_no_more():
    rate = {"low": "10 GB/s", "value": "20 GB/s", "high": "50 GB/s"}
    approved = {"figure": "read_required", "value": "30 GB/s", "reason": "r", "approved_by": "F", "date": "2026-12-01"}
    found = simulate(evaluate({"jobs": [{"name": "A", "read_rate": rate}], "adjustments": [approved]}))
    spread = found.figures["read_required"]
    assert (spread.p10, spread.p90) == (30, approx(50 - math.sqrt(0.1 * 1200), rel=0.03))
    assert spread.covered == approx(1 - 400 / 1200, abs=0.03) == 1 - found.checks["adjustments_hold"].fail
    assert "read_required has an approved value" in uncertainty_json(found)["notes"][0]


def test_the_seed_decides_the_draws():
    plan = reading((10, 20, 50))
    first, again, other = (simulate(plan, 50, seed).figures for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["cluster-512", "cluster-1024", "five-years"])
def test_each_draw_agrees_with_a_fresh_evaluation(name):
    plan = with_every_range(example_evaluation(name).inventory)
    plan = replace(plan, ranges={**plan.ranges, Address("site", "", "planning_years"): Range(1, 6)})
    found, draws = simulate(Evaluation(plan), draws=12), range(12)
    fresh = [Evaluation(with_values(plan, {at: Stated(each[n]) for at, each in found.inputs.items()})) for n in draws]
    for figure in FIGURES:
        drawn = [None if math.isnan(each) else each for each in found.values[figure]]
        assert drawn == [each.site(figure).number for each in fresh], figure
    for check in (check for check, declared in fresh[0].model.checks.items() if declared.formula):
        assert found.checks[check].fail == [each.check(check).result for each in fresh].count("fail") / 12, check
    assert (
        len(set(found.values["shared_usable"])) == 12 and len({each.site("planning_years").value for each in fresh}) > 1
    )


def test_draws_that_break_a_rule_or_lack_a_figure_are_said():
    job = {"name": "A", "checkpoint_size": "1 TB", "checkpoint_interval": "1 h", "retained": 1}
    job |= {"checkpoint_pause": {"value": "60 s", "low": "20 s"}, "pause_overhead": "40 s"}
    report = uncertainty_json(simulate(evaluate({"jobs": [job]})))
    assert report["figures"]["write_required"]["computed"] == approx(0.75, abs=0.03)
    assert "jobs.A.checkpoint_pause.low" in " ".join(report["notes"])
    assert report["figures"]["shared_raw"]["p50"] is None and "independently" in report["method"]


def test_sensitivity_moves_even_a_quoted_value_to_the_ends_of_its_range():
    rate = {"value": "20 GB/s", "low": "19 GB/s", "high": "50 GB/s", "status": "quoted"}
    factors = study(evaluate({"jobs": [{"name": "A", "read_rate": rate}]})).factors
    (factor,) = (each for each in factors if each.path == "jobs.A.read_rate")
    assert [move.figures["read_required"] for move in factor.moves] == [19, 50]
