"""The stepped timeline against a simulation of each arrival and each deadline."""

import heapq
from math import isnan
from typing import NamedTuple

import pytest

from tests.support.examples import EXAMPLES, evaluate, example_evaluation, random_evaluation
from tests.support.oracle import Oracle, stated_values

STEPS, INTERVALS = 240, 4
NOISE = 1e-6


class Save(NamedTuple):
    arrives: float
    due: float
    size: float


class Simulated(NamedTuple):
    peak: float  # TB
    overdue: float  # the most TB past its deadline at any moment
    late: float  # seconds in which any was


def simulate(saves, rate, horizon):
    """One server, which always drains the save whose deadline is nearest. The rate is in TB/s."""
    events = sorted({time for save in saves for time in save[:2] if time < horizon} | {horizon})
    waiting, now, peak, overdue, late = [], 0, 0, 0, 0
    for time in events:
        behind, service = sum(left for due, left in waiting if due <= now), rate * (time - now)
        if behind > NOISE:
            late += time - now if behind >= service else behind / rate
        while waiting and service > 0:
            drained = min(service, waiting[0][1])
            service, waiting[0][1] = service - drained, waiting[0][1] - drained
            if waiting[0][1] <= 0:
                heapq.heappop(waiting)
        now = time
        for save in saves:
            if save.arrives == time < horizon:
                heapq.heappush(waiting, [save.due, save.size])
        peak = max(peak, sum(left for _, left in waiting))
        overdue = max(overdue, sum(left for due, left in waiting if due <= now and due < horizon))
    return Simulated(peak, overdue, late)


def simulate_inventory(inventory):
    """The simulation, the length of a step and one step's service; None where an input is missing."""
    oracle = Oracle(stated_values(inventory))
    if isnan(oracle.site.write_average) or isnan(oracle.served):
        return None
    busiest = oracle.overlaps[oracle.drivers["write_average"]]
    running = oracle.mix(busiest.running, lambda job: job.write_average)
    jobs, rate = [(job, n) for job, n in running if job.saves], max(0, busiest.checkpoint_service) / 1000
    horizon = INTERVALS * max((job.durable for job, _ in jobs), default=0)
    saves = [
        Save(start, start + job.window, job.generation_size * count)
        for job, count in jobs
        for n in range(int(horizon / job.durable) + 1)
        if (start := job.given.get("checkpoint_offset", 0) + n * job.durable) < horizon - NOISE
    ]
    simulated = simulate(saves, rate, horizon)
    # A job that is only partly in the mix still writes a whole save when it runs.
    alone = [job.generation_size - rate * job.window for job, count in jobs if 0 < count < 1]
    return simulated._replace(overdue=max([simulated.overdue, *alone])), horizon / STEPS, rate * horizon / STEPS


def assert_agrees(evaluation):
    peak, overdue, late = (evaluation.site(f"timeline_{name}").value for name in ("peak", "overdue", "late"))
    if (found := simulate_inventory(evaluation.inventory)) is None:
        assert (peak, overdue, late) == (None, None, None)
        return
    simulated, _, service = found
    assert peak == pytest.approx(simulated.peak, abs=service + NOISE)
    if evaluation.check("drain_keeps_up").result == "pass":
        assert max(peak, simulated.peak) <= evaluation.site("backlog_peak").value + NOISE
    if overdue is not None:
        assert overdue <= simulated.overdue + NOISE
        assert (late > 0) == (overdue > 0)
    jobs = Oracle(stated_values(evaluation.inventory)).jobs.values()
    if evaluation.check("drain_deadline").result == "pass" and not any(job.window > job.durable for job in jobs):
        assert overdue == 0 and simulated.overdue < NOISE


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    assert_agrees(example_evaluation(name))


@pytest.mark.seeds(18)
def test_random_inventories(seed):
    assert_agrees(random_evaluation(seed))


def draining(name, size, window, offset=0):
    times = {"checkpoint_interval": 1000, "drain_window": window, "checkpoint_offset": offset, "snapshot_pause": 1}
    job = {"name": name, "checkpoint_size": f"{size} TB", "checkpoint_mode": "async", "retained": 1}
    return job | {field: f"{seconds} s" for field, seconds in times.items()}


@pytest.mark.parametrize(
    ("jobs", "peak", "overdue"),
    [
        pytest.param([draining("a", 3, 400), draining("b", 3, 400)], 6, 2, id="together"),
        pytest.param([draining("a", 3, 400), draining("b", 3, 400, offset=500)], 3, 0, id="staggered"),
        pytest.param([draining("a", 15, 900)], 30, 21, id="never catches up"),
        pytest.param([draining("a", 5, 990), draining("b", 4, 100, offset=450)], 5, 3, id="urgent after patient"),
        pytest.param([draining("a", 0.1, 1, offset=2)], 0.1, 0.09, id="late within one step"),
    ],
)
def test_missed_deadlines_at_ten_gigabytes_a_second(jobs, peak, overdue):
    evaluation = evaluate({"jobs": jobs, "site": {"write_service": "10 GB/s"}})
    simulated, step, service = simulate_inventory(evaluation.inventory)
    assert (simulated.peak, simulated.overdue) == pytest.approx((peak, overdue))
    assert_agrees(evaluation)
    found, late = evaluation.site("timeline_overdue").value, evaluation.site("timeline_late").value
    assert found == pytest.approx(overdue, abs=service + NOISE) and (found > 0) == (overdue > 0)
    if found and found == overdue:  # where one save alone shows it, the time is that of one save
        assert late <= simulated.late
    else:
        assert late == pytest.approx(simulated.late, abs=INTERVALS * step + NOISE)


def test_the_sheet_says_when_a_step_is_longer_than_the_shortest_interval():
    jobs = [draining("a", 1, 5), draining("b", 1, 5) | {"checkpoint_interval": "16 s"}]
    assert evaluate({"jobs": jobs}).site("queue_resolution").value.startswith("coarse")
    assert example_evaluation("worked").site("queue_resolution").value == "fine"
