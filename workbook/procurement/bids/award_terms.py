"""The buyer's terms on which all bids are added up and scored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...formats.cells import Unreadable, quoted
from ...formats.kinds import Kind
from ...formats.quantities import parse_quantity
from ...model.fields import Bounds
from ...model.fields.field import BELOW_WHOLE, POSITIVE, SHARE

COST_WEIGHT = 0.7


@dataclass(frozen=True)
class AwardTerms:
    years: int | None = None  # None if nobody has said, and then no bid has a total
    discount: float = 0.0
    rates: Mapping[str, float] = field(default_factory=dict)  # what one unit of a currency is in the inventory's
    power_price: float | None = None  # of a kWh
    cost_weight: float = COST_WEIGHT
    confirmed: Sequence[str] = ()  # the suppliers who have confirmed a total that is far below the others


def read_award_terms(
    evaluation: Evaluation,
    years: int | None = None,
    discount: str | None = None,
    rates: Sequence[str] = (),
    power_price: str | None = None,
    cost_weight: str | None = None,
) -> AwardTerms:
    """The terms that the options of `compare` or `rfp` give. The inventory has the defaults."""
    planned = evaluation.site("planning_years").number or 0.0
    rate = evaluation.site("discount_rate").number or 0.0
    return AwardTerms(
        years or (int(planned) if planned.is_integer() else None) or None,
        rate if discount is None else _number("--discount", discount, Kind.FRACTION, BELOW_WHOLE),
        _rates(rates, evaluation.inventory.currency.upper()),
        None if power_price is None else _number("--power-price", power_price, Kind.RATIO, Bounds()),
        COST_WEIGHT if cost_weight is None else _number("--cost-weight", cost_weight, Kind.FRACTION, SHARE),
    )


def _number(option: str, text: str, kind: Kind, bounds: Bounds) -> float:
    try:
        # A program's option has a decimal point, so 1.085 is no thousand.
        value = parse_quantity(text, kind, exact="," not in text)
    except Unreadable as error:
        raise WorkbookError(Problem(option, error.message, error.mend)) from None
    if value not in bounds:
        raise WorkbookError(Problem(option, f"{quoted(text)} must be {bounds.words(kind)}", "Check the number"))
    return value


def _rates(typed: Sequence[str], own: str) -> dict[str, float]:
    rates: dict[str, float] = {}
    mend = f"Write it as CHF=1.12, if one CHF is worth 1.12 {own}"
    for text in typed:
        if not (found := re.fullmatch(r" *([A-Za-z]{3}) *=(.+)", text)):
            raise WorkbookError(Problem("--rate", f"{quoted(text)} is not a currency with its rate", mend))
        code = found[1].upper()
        if code == own or code in rates:
            why = "is the inventory's own currency" if code == own else "has two rates"
            raise WorkbookError(Problem("--rate", f"{code} {why}", mend))
        rates[code] = _number("--rate", found[2], Kind.RATIO, POSITIVE)
    return rates
