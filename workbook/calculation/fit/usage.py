"""Which inputs, choices, overlaps and scenarios a plan uses."""

from dataclasses import dataclass
from typing import Any

from ...formats.kinds import DASH, Kind
from ...model.declare import YEARS
from ...model.fields import FIELDS
from ...model.fields.adjustments import ADJUSTABLE
from ...model.fields.field import TIERS
from ...model.names import SCENARIO_JOBS, input_id
from ..evaluation import Evaluation

# What reviewers try. These are live whether or not the plan states them, and may be cleared.
_OF_TIERS = ("protection", "price", "purchase_price", "support")
_TRIED = (
    "jobs.instances",
    *(f"data.{name}" for name in ("size", "tier", "annual_growth")),
    *(f"site.{name}" for name in ("network_margin", "service_margin", "planning_years", "write_service")),
    *(f"site.{name}" for name in ("read_service", "read_price", "write_price", "discount_rate", "budget")),
    *(f"site.{tier}_{name}" for tier in TIERS for name in _OF_TIERS),
    *(input_id(figure, name) for figure in ADJUSTABLE for name in FIELDS[figure]),
)
_TRIED_ON_SAVES = tuple(
    f"jobs.{name}" for name in ("checkpoint_mode", "checkpoint_pause", "drain_window", "snapshot_pause")
)
_TRIED_BY_YEAR = ("site.delivery", *(f"site.{tier}_price_decline" for tier in TIERS))
_POLICY = "site.schedule_enforced_by"  # giving or clearing it changes the shape of the ledgers
_FEWEST_YEARS = 10
_FREE_TEXT = ("plan", "boundaries", "environment")


@dataclass(frozen=True)
class Usage:
    """What a workbook is fitted for. Any other input is a constant: its default, or blank."""

    live: frozenset[str]  # the inputs that formulas read from their cells
    required: frozenset[str]  # of those, the ones that are taken never to be blank
    choices: dict[str, tuple[str, ...]]  # what each live choice may be, beside blank
    slots: dict[str, int]  # how many overlaps and scenarios are declared
    scheduled: bool  # the overlaps are enforced
    unknown: frozenset[str]  # the inputs that some row states as unknown
    years: int  # the rows of the ledger of years; 0 if there is none
    full: bool = False  # every input is live, and no branch is dropped for want of a row that takes it

    def count(self, table: str) -> int | None:
        """How many rows the table's ledgers have; None if reviewers can add and remove them."""
        return 1 if table == "overlaps" and not self.scheduled else self.slots.get(table)

    @property
    def by_year(self) -> bool:
        return self.years > 0

    def is_single(self, scope: str) -> bool:
        """Whether a scope has one value of each figure, which then stands on a line of a site ledger."""
        return scope == "site" or (scope == "recovery" and self.count(scope) == 1)

    def to_plain(self) -> dict[str, Any]:
        choices = {id: list(options) for id, options in self.choices.items()}
        plain = vars(self) | {"live": sorted(self.live), "required": sorted(self.required), "choices": choices}
        del plain["unknown"]
        return plain


def usage_of(evaluation: Evaluation, *, full: bool = False) -> Usage:
    model, calculation = evaluation.model, evaluation.calculation
    inputs = {id: (each, each.field) for id, each in model.quantities.items() if each.field}
    stated = {id: values for id in inputs if (values := set(calculation.typed(id)) - {None})}
    judged = {reading.key.id for _, reading in evaluation.assumptions() if reading.is_default}
    free = {id for id, (each, field) in inputs.items() if each.section in _FREE_TEXT or field.name in ("name", "notes")}
    horizon = calculation.count(YEARS)
    years = max(horizon, _FEWEST_YEARS) if horizon or full or "site.delivery" in stated else 0
    tried = set(_TRIED)
    if any(calculation.column("jobs.saves")):
        tried.update(_TRIED_ON_SAVES)
    if years:
        tried.update(_TRIED_BY_YEAR)
    live = {*stated, *judged, *free, *tried}
    if full:
        live |= inputs.keys() - {_POLICY}
    read = model.operands_of_any
    choices = {}
    for id, (quantity, field) in inputs.items():
        options = SCENARIO_JOBS if field.kind is Kind.NAMES else field.choices
        if id in live and options:
            # Each choice that rows could make costs a branch, so only those that they do make are kept.
            limited = (
                not (full or id in tried) and quantity.scope != "site" and id in read and field.kind is Kind.CHOICE
            )
            choices[id] = tuple(each for each in options if not limited or each in (field.default, *stated.get(id, ())))
    # A buyer may clear any price before forwarding the workbook.
    optional = free | tried | {id for id, (each, _) in inputs.items() if each.formula or each.kind.money}
    required = {id for id in stated.keys() - optional if inputs[id][0].scope == "site"}
    if full:
        required &= {_POLICY}
    slots = {table: len(evaluation.inventory.tables[table]) for table in ("overlaps", "recovery")}
    required |= {f"{table}.name" for table in slots}
    scheduled = evaluation.site("schedule_counts").value == 1
    unknown = frozenset(id for id, values in stated.items() if DASH in values and model[id].kind.numeric)
    return Usage(frozenset(live), frozenset(required), choices, slots, scheduled, unknown, years, full)
