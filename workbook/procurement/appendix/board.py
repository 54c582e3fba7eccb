"""The page for the board: what to buy, the cost, the options and the risk, in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...analysis.show.years import year_columns
from ...calculation.evaluation import Evaluation
from ...calculation.options import OptionSet
from ...formats.kinds import DASH, Kind
from ...formats.numbers import amount, counted, listed, money, percent, some
from ...formats.report.blocks import Table
from ...inventory.options import BASE
from ...inventory.records import Address
from ...model.declare import FAIL
from ...model.fields import TIERS
from ...model.ledgers.years import WITHIN_BUDGET
from ..requirements import TIER_OF, Gap, Requirement, Topic
from ..requirements.capacity import expansions, phased_years
from .decision import Studies
from .tables import lowered

if TYPE_CHECKING:
    from ...analysis.uncertainty.simulation import Simulation

_TIERS = {"shared": "fast shared storage", "nearline": "slower storage for older data", "archive": "archive"}
_PROVENANCE = "provenance_complete"
# The failed checks whose labels would mean little to a board.
_FAILURES = {
    "recovery_declared": "some jobs have no plan for a restart",
    "boundaries_recorded": "it does not say where speeds are measured",
    _PROVENANCE: "some of its figures have no owner or date",
    WITHIN_BUDGET.name: "it is over the budget",
}
_MOST_OPTIONS, _MOST_YEARS, _MOST_CAUSES = 5, 10, 3  # so that it stays on one page


def board(studies: Studies, requirements: Sequence[Requirement], gaps: Sequence[Gap]) -> dict[str, object]:
    return {
        "buy": list(_what_to_buy(studies.evaluation, requirements)),
        "cost": " ".join(_cost(studies.evaluation)),
        "by_year": _by_year(studies.evaluation),
        "options": _options(studies),
        "advice": _advice(studies.options) if studies.options else "",
        "risks": list(_risks(studies, requirements, gaps)),
    }


def _what_to_buy(evaluation: Evaluation, requirements: Sequence[Requirement]) -> Iterator[str]:
    by_topic = {each.topic: each for each in requirements}
    for topic, tier in TIER_OF.items():
        if required := by_topic.get(topic):
            words = f"{required.amount} of {_TIERS[tier]}"
            if later := expansions(evaluation, tier):
                words += f" now, expanded year by year to {amount(later[max(later)], Kind.SIZE)} in year {max(later)}"
            yield f"{words}."
    ways = {Topic.READ_BURST: "read", Topic.WRITE_BURST: "write"}
    if rates := [f"{way} {by_topic[topic].amount}" for topic, way in ways.items() if topic in by_topic]:
        yield f"The shared storage must {listed(rates)}, so that the GPUs wait no longer than planned."


def _cost(evaluation: Evaluation) -> Iterator[str]:
    names = ("total_cash", "total_cost", "budget", "planning_years", "cash_upfront", "cash_phased")
    cash, present, budget, years, upfront, phased = (evaluation.site(name).number for name in names)
    currency = evaluation.inventory.currency
    if cash is None or present is None:
        yield "The total cost is not known: it takes a price for each tier, and a whole number of years to plan for."
        if (monthly := evaluation.site("monthly_cost").number) is not None:
            yield f"The monthly charges come to {money(monthly)} {currency}."
        return
    yield f"It costs an estimated {money(cash)} {currency} in cash over {counted(years or 0, 'year')}."
    if budget is not None and cash <= budget:
        yield f"That leaves {money(budget - cash)} of the budget of {money(budget)}."
    elif budget is not None:
        yield f"That is {money(cash - budget)} over the budget of {money(budget)}."
    if round(present) != round(cash):
        yield f"With later payments discounted, the cost is {money(present)}."
    if upfront is not None and phased is not None and round(upfront) != round(phased):
        if phased_years(evaluation):
            yield f"Buying everything at once would take {money(upfront)} in cash."
        else:
            yield f"Buying each year's capacity in that year would take {money(phased)} in cash."


def _by_year(evaluation: Evaluation) -> Table | None:
    columns = {each.name: values for each, values in year_columns(evaluation)}
    paid = columns[f"paid_{evaluation.site('delivery').value}"]
    if not any(paid) or not 1 < len(paid) <= _MOST_YEARS:
        return None
    header = ["Year", *(str(year) for year, _ in enumerate(paid, 1))]
    return Table(header, [[f"Cash ({evaluation.inventory.currency})", *map(money, paid)]], range(1, len(header)))


def _options(studies: Studies) -> Table | None:
    if not (options := studies.options):
        return None
    currency, plans = studies.evaluation.inventory.currency, options.evaluations
    measures = {each.name: each.values for each in options.measures()}
    columns = {
        "Write speed": [amount(value, Kind.RATE) for value in measures["write_required"]],
        f"Cash ({currency})": [money(each.site("total_cash").number) for each in plans.values()],
        "Budget left": [money(each.site("budget_headroom").number) for each in plans.values()],
        f"GPU time lost to saves ({currency} a year)": [
            money(value and value * 365) for value in measures["stall_cost"]
        ],
        "Work lost in a failure": [_minutes(value) for value in measures["lost_work_mean"]],
        "Further checks that fail": [_in_a_cell(options, name) for name in plans],
    }
    columns = {label: values for label, values in columns.items() if set(values) != {DASH}}
    names = ["As proposed" if name == BASE else name for name in plans]
    rows = list(zip(names, *columns.values(), strict=True))[: _MOST_OPTIONS + 1]
    return Table(["Option", *columns], rows, range(1, len(columns) + 1))


def _minutes(seconds: float | None) -> str:
    return f"{seconds / 60:,.0f} min" if seconds else DASH


def _further_failures(options: OptionSet, name: str) -> list[str]:
    """The checks that an option fails and the plan does not. An option's own values need no owner."""
    known = {*options.failed_checks(BASE), _PROVENANCE}
    return [each for each in options.failed_checks(name) if each not in known]


def _in_a_cell(options: OptionSet, name: str) -> str:
    checks = options.base.model.checks
    return some([checks[each].label for each in _further_failures(options, name)], 2, "; ") or DASH


def _advice(options: OptionSet) -> str:
    """A sentence on the options that take less cash than the plan, pause no longer, and fail no more."""
    stalls = next(each.values for each in options.measures() if each.name == "stall_cost")
    cash = [each.site("total_cash").number for each in options.evaluations.values()]
    better = []
    for name, paid, lost in zip(options.evaluations, cash, stalls, strict=True):
        if paid is None or lost is None or cash[0] is None or stalls[0] is None:
            continue
        if paid < cash[0] and lost <= stalls[0] and not _further_failures(options, name):
            better.append(f"“{name}”")
    if not better:
        return ""
    return f"Cheaper than the proposal, with no more GPU time lost to saves: {some(better, _MOST_CAUSES)}."


def _risks(studies: Studies, requirements: Sequence[Requirement], gaps: Sequence[Gap]) -> Iterator[str]:
    evaluation = studies.evaluation
    if studies.simulation:
        yield from _spread(studies.simulation)
    failed = [
        _FAILURES.get(name, f"“{check.label}” does not hold")
        for name, check in evaluation.model.checks.items()
        if evaluation.check(name).result == FAIL
    ]
    if failed:
        yield f"The plan fails {counted(len(failed), 'check')}: {some(failed, _MOST_CAUSES, '; ')}."
    if unset := [lowered(gap.title) for gap in gaps if gap.essential]:
        yield f"No bid can pass yet, since no figure is set for: {some(unset, _MOST_CAUSES)}."
    musts = [each for each in requirements if not each.is_buyers]
    if assumed := sum(each.status == "assumed" for each in musts):
        how_many = "all" if assumed == len(musts) else f"{assumed} of the"
        yield f"Estimates that nobody has measured stand behind {how_many} {counted(len(musts), 'requirement')}."
    if not studies.simulation:
        yield "The plan does not say how far its estimates may be off, so no chance of overspending is given."


def _spread(simulation: "Simulation") -> Iterator[str]:
    evaluation = simulation.evaluation
    if evaluation.site("budget").number is not None and WITHIN_BUDGET.name in simulation.checks:
        chance = simulation.checks[WITHIN_BUDGET.name].fail
        yield f"The chance of exceeding the budget is {percent(round(chance, 2))}, as the estimates may be off."
    if not (cash := simulation.figures.get(f"cash_{evaluation.site('delivery').value}")) or cash.p10 == cash.p90:
        return
    low, high = (money(float(f"{each:.3g}")) for each in (cash.p10, cash.p90))
    yield f"In eight cases of ten, the cash lies between {low} and {high} {evaluation.inventory.currency}."
    addresses = {str(address): address for address in simulation.inputs}
    if causes := [_in_words(addresses[path]) for path in cash.drivers][:_MOST_CAUSES]:
        yield f"Most of that doubt comes from {listed(causes)}."


def _in_words(address: Address) -> str:
    words = f"the {lowered(address.field.label)}"
    if address.section in TIERS:
        return f"{words} of the {_TIERS[address.section]}"
    return f"{words} of “{address.row}”" if address.row else words
