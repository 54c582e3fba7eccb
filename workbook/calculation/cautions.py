"""Cautions: figures that are right for the inputs, but that a reader is likely to take for more than they are.

They are judged when the tool runs, and change no exit status. To add one, write a function and list it in `_JUDGES`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..formats.kinds import Kind
from ..formats.numbers import amount, counted, some
from ..inventory.limits import MOST_INDEPENDENT
from ..inventory.records import Address
from .evaluation import Evaluation

_FULL_WINDOW = 0.8  # of the interval
_FAR_BELOW = 0.1  # of NVIDIA's Standard guidance


class Caution(NamedTuple):
    name: str
    label: str
    message: str
    instead: str  # what to state instead


def cautions(evaluation: Evaluation) -> list[Caution]:
    """The first model had none, and its workbooks must be laid out as they were."""
    return [each for judge in _JUDGES for each in judge(evaluation)] if evaluation.model.version > 1 else []


def _rate(value: float | None) -> str:
    return amount(value, Kind.RATE)


def _default_drain_window(evaluation: Evaluation) -> Iterator[Caution]:
    def fills_interval(job: str) -> bool:
        saves, mode, window, interval = (
            evaluation.row("jobs", job, name)
            for name in ("saves", "checkpoint_mode", "drain_window", "shared_interval")
        )
        drains = saves.number == 1 and mode.value != "sync" and window.is_default
        return drains and (window.number or 0) > _FULL_WINDOW * (interval.number or 0)

    if not evaluation.site("service_margin").number and (jobs := list(filter(fills_interval, evaluation.jobs))):
        yield Caution(
            "default_drain_window",
            "Drains have no slack",
            f"The default drain window of {some(jobs, 3)} fills over {_FULL_WINDOW:.0%} of the interval, and there is "
            "no margin. Storage of this size is never idle, so it cannot catch up after a slow drain.",
            "State a drain_window that says how soon a save must be safe, or a service_margin.",
        )


def _beside_guidance(evaluation: Evaluation) -> Iterator[Caution]:
    to_check = {
        "read": "State each job's reads with cold caches, and the restores",
        "write": "State the checkpoint sizes, and the checkpoint_pause or drain_window that you really need",
    }
    for way, instead in to_check.items():
        required, standard, enhanced = (
            evaluation.site(name).number
            for name in (f"{way}_required", f"reference_standard_{way}", f"reference_enhanced_{way}")
        )
        if required is None or standard is None or enhanced is None:
            continue
        said, nodes = f"{way.title()}s of {_rate(required)} are", int(evaluation.site("cluster_nodes").number or 0)
        if round(required - _FAR_BELOW * standard, 9) < 0:
            yield Caution(
                f"{way}_below_guidance",
                f"{way.title()}s are far below guidance",
                f"{said} under a tenth of NVIDIA's Standard guidance, {_rate(standard)} for {counted(nodes, 'node')}.",
                f"{instead}, for future jobs too; or add a service_margin.",
            )
        elif round(required - enhanced, 9) > 0:
            yield Caution(
                f"{way}_above_guidance",
                f"{way.title()}s are above guidance",
                f"{said} over NVIDIA's Enhanced guidance, {_rate(enhanced)} for {counted(nodes, 'node')}.",
                f"{instead}; and the overlaps, if not all jobs run at once.",
            )


def _saving_together(evaluation: Evaluation) -> Iterator[Caution]:
    """A job whose saves are over half of the burst, and would not be if its instances saved independently."""
    burst = evaluation.site("write_burst")
    for job, running in (evaluation.running(burst.driver) if burst.number else {}).items():
        if running < 2 or evaluation.row("jobs", job, "save_timing").value != "together":
            continue
        each, steady, instances = (
            evaluation.row("jobs", job, name).number or 0 for name in ("write_burst", "write_rate", "instances")
        )
        half = (burst.number or 0) / 2
        if each * running <= half or instances > MOST_INDEPENDENT:
            continue
        address = Address("jobs", job, "save_timing")
        apart = evaluation.calculation.changed({address: "independent"})
        at_once = apart.column("jobs.concurrent_saves")[evaluation.key_at(address).row - 1]
        if isinstance(at_once, float) and (each - steady) * min(running, at_once) + steady * running <= half:
            yield Caution(
                "saves_together",
                "Saves are sized as simultaneous",
                f"{job} sets {_rate(each * running)} of the write burst of {_rate(burst.number)}, only because its "
                f"{running:,.0f} instances are taken to save together.",
                "If they start at unrelated times, state save_timing: independent. The burst is then "
                f"{amount(apart.column('site.write_burst')[0], Kind.RATE)}.",
            )


def _last_years_cost(evaluation: Evaluation) -> Iterator[Caution]:
    cost, years = evaluation.site("monthly_cost"), evaluation.site("planning_years").number
    if not (cost.number and years):
        return
    today = evaluation.calculation.changed({Address("site", "", "planning_years"): 0.0}).column(cost.key.id)[0]
    if isinstance(today, float) and round(cost.number - today, 9) > 0:
        then, now = (amount(each, cost.quantity.kind, evaluation.inventory.currency) for each in (cost.number, today))
        yield Caution(
            "last_year_cost",
            "The cost is the last year's",
            f"{then} is for the data as it will be after {counted(years, 'year')} of growth.",
            f"For the cost of today's data, {now}, state planning_years: 0.",
        )


def _over_budget_up_front(evaluation: Evaluation) -> Iterator[Caution]:
    budget, upfront, phased = (evaluation.site(name).number for name in ("budget", "cash_upfront", "cash_phased"))
    if budget is not None and upfront and phased and round(phased - budget, 9) <= 0 < round(upfront - budget, 9):
        needed, allowed = (amount(each, Kind.COST, evaluation.inventory.currency) for each in (upfront, budget))
        yield Caution(
            "budget_needs_phasing",
            "Only phasing is within budget",
            f"Buying the last year's capacity up front would pay {needed}, over the budget of {allowed}.",
            "Ask suppliers for prices year by year, or state a budget that covers it.",
        )


_JUDGES = (_default_drain_window, _beside_guidance, _saving_together, _last_years_cost, _over_budget_up_front)
