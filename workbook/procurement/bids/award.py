"""The award: every bid's total on the same terms, its score and rank, and how firm the lead is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...calculation.evaluation import Evaluation
from ...errors import Problem, WorkbookError
from ...formats.cells import quoted
from ...formats.suggest import did_you_mean
from ...formats.xlsx.engine import Value
from ..requirements.capacity import needed_by_year
from .award_columns import AWARD, AWARD_TERMS, FIRST_YEAR, LATER_YEAR, PAYMENTS, PRICES, RATES
from .award_terms import AwardTerms
from .bid_tables import BidRow, BidTable
from .judged_bid import JudgedBid
from .questions import FURTHER_PRICES
from .verdicts import INCOMPLETE

COST = "total cost"  # stands where the id of a should would


@dataclass
class RankedBid:
    judged: JudgedBid
    row: BidRow
    prices: dict[str, BidRow]  # by tier
    payments: list[BidRow]

    @property
    def supplier(self) -> str:
        return self.judged.bid.supplier

    @property
    def is_eligible(self) -> bool:
        """Whether it meets every must."""
        return self.row.number("group") == 1

    @property
    def is_over_budget(self) -> bool:
        return (self.row.number("headroom") or 0) < 0

    def paid_by_year(self) -> list[float]:
        """Each year's payment over all tiers, before any discount. Empty if the bid has no total."""
        paid: dict[Value, float] = defaultdict(float)
        for row in self.payments if self.row.number("total") else ():
            paid[row["year"]] += row.number("paid") or 0
        return list(paid.values())


class WeightRange(NamedTuple):
    """How far one weight can move, with the others as they are, before another bid draws level with the winner."""

    of: str  # COST, or the id of a should
    weight: float
    low: float | None = None  # None if the winner stays however low it goes
    below: str | None = None  # who wins below that
    high: float | None = None
    above: str | None = None


class Award:
    def __init__(
        self, evaluation: Evaluation, terms: AwardTerms, judged: Sequence[JudgedBid], required: Sequence[BidRow]
    ) -> None:
        self.terms, self.currency = terms, evaluation.inventory.currency
        self.shoulds = [row for row in required if row.number("weight") is not None]
        self._awards = BidTable("Award", "Each bid's total cost, score and rank.", AWARD, across=True)
        terms_table = BidTable("Terms", "The buyer's terms, which hold for every bid.", AWARD_TERMS, across=True)
        self._rates = BidTable("Rates", f"What other currencies are worth in {self.currency}.", RATES)
        self._prices = BidTable("Prices", "What each tier costs, in the bid's own currency.", PRICES, across=True)
        self._payments = BidTable("Payments", f"What is paid at the start of each year, in {self.currency}.", PAYMENTS)
        self.tables = (self._awards, terms_table, self._rates, self._prices, self._payments)
        stated = {name: getattr(terms, name) for name in ("years", "discount", "power_price", "cost_weight")}
        if (budget := evaluation.site("budget").number) is not None:
            stated |= {"budget": budget, "budget_years": evaluation.site("planning_years").number or terms.years}
        numbers = {name: float(value) for name, value in stated.items() if value is not None}
        self.terms_row = terms_table.add({**numbers, "currency": self.currency}, required=list(required))
        quoted_in = (row.text("currency") for each in judged for row in each.tiers.values())
        unknown: dict[str, float | None] = {code: None for code in quoted_in if len(code) == 3}
        for code, rate in (unknown | {self.currency.upper(): 1.0, **terms.rates}).items():
            self._rates.add({"currency": code, "rate": rate and float(rate)})
        self._needed = needed_by_year(evaluation, judged[0].tiers, terms.years or 0)
        _check_suppliers(terms.confirmed, [each.bid.supplier for each in judged])
        self.bids = [self._add(each) for each in judged]
        self.ranked = sorted(self.bids, key=lambda each: each.row.number("rank") or 0)

    def of(self, judged: JudgedBid) -> RankedBid:
        return next(each for each in self.bids if each.judged is judged)

    @property
    def leaders(self) -> list[RankedBid]:
        """The bid to recommend. There is none if no eligible bid has a total, and there are several in a tie."""
        return [each for each in self._contenders if each.row.number("rank") == 1]

    @property
    def winner(self) -> RankedBid | None:
        return self.leaders[0] if len(self.leaders) == 1 and not (self.held or self.is_incomplete) else None

    @property
    def is_incomplete(self) -> bool:
        """Whether the best bids cannot pass, since an essential requirement has no threshold."""
        return any(each.row.text("result") == INCOMPLETE for each in self.bids)

    @property
    def held(self) -> list[RankedBid]:
        """The eligible bids whose total is too low to believe. Every score rests on it, so nobody wins meanwhile."""
        return [each for each in self._contenders if each.row.number("held")]

    @property
    def rivals(self) -> list[RankedBid]:
        """The other eligible bids that have a score, best first."""
        return [each for each in self._contenders if each is not self.winner]

    @property
    def _contenders(self) -> list[RankedBid]:
        return [each for each in self.ranked if each.is_eligible and each.row.number("score") is not None]

    def _add(self, judged: JudgedBid) -> RankedBid:
        prices: dict[str, BidRow] = {}
        payments: list[BidRow] = []
        last = None
        for tier, capacity in judged.tiers.items():
            names: dict[str, Value] = {"supplier": judged.bid.supplier, "tier": tier}
            further = {name: judged.term(tier, name) for name in FURTHER_PRICES}
            prices[tier] = last = self._prices.add(
                names | further, tier=capacity, rates=self._rates.rows, terms=self.terms_row, previous=last
            )
            last.links["payments"] = years = self._years(names, last, self._needed[tier])
            payments += years
        row = self._awards.add(
            {
                "supplier": judged.bid.supplier,
                "confirmed": "yes" if judged.bid.supplier in self.terms.confirmed else "no",
            },
            bid=judged.summary,
            results=list(judged.results.values()),
            prices=last,
            payments=payments,
            terms=self.terms_row,
        )
        return RankedBid(judged, row, prices, payments)

    def _years(self, names: dict[str, Value], prices: BidRow, needed: Sequence[float]) -> list[BidRow]:
        rows: list[BidRow] = []
        for year, capacity in enumerate(needed, 1):
            values = names | {"year": float(year), "needed": capacity}
            variant, previous = (LATER_YEAR, rows[-1]) if rows else (FIRST_YEAR, None)
            rows.append(self._payments.add(values, variant, prices=prices, terms=self.terms_row, previous=previous))
        return rows

    def weight_ranges(self) -> Iterator[WeightRange]:
        """Each weight's range. The lead over a rival is a straight line in a weight, so its zero is exact."""
        total, share = (self.terms_row.number(name) or 0 for name in ("should_weight", "cost_share"))
        if not (self.winner and self.rivals and total):
            return
        leads = [_Lead(self.winner, rival) for rival in self.rivals]
        lines = [
            (each.rival, each.on("should_score"), each.on("cost_score") - each.on("should_score")) for each in leads
        ]
        yield _range(COST, share, lines, most=1)
        for should in self.shoulds:
            id, weight = should.text("id"), should.number("weight") or 0
            lines = []
            for each in leads:
                # The lead × the sum of the weights, which has the same sign.
                slope = share * each.on("cost_score") + (1 - share) * each.on_requirement(id)
                now = total * (share * each.on("cost_score") + (1 - share) * each.on("should_score"))
                lines.append((each.rival, now - slope * weight, slope))
            yield _range(id, weight, lines, most=float("inf"))


class _Lead:
    """By how much the winner is ahead of one rival."""

    def __init__(self, winner: RankedBid, rival: RankedBid) -> None:
        self._bids, self.rival = (winner, rival), rival.supplier

    def on(self, score: str) -> float:
        ours, theirs = (each.row.number(score) or 0 for each in self._bids)
        return ours - theirs

    def on_requirement(self, id: str) -> float:
        ours, theirs = (each.judged.results[id].number("share") or 0 for each in self._bids)
        return ours - theirs


def _range(of: str, weight: float, lines: Iterable[tuple[str, float, float]], most: float) -> WeightRange:
    """One weight's range. Each line is a rival, the lead over it at a weight of 0, and that lead's slope."""
    zeros = [(round(-start / slope, 9), rival, slope) for rival, start, slope in lines if abs(slope) > 1e-12]
    low = max(((at, rival) for at, rival, slope in zeros if slope > 0 and at > 0), default=(None, None))
    high = min(((at, rival) for at, rival, slope in zeros if slope < 0 and at < most), default=(None, None))
    return WeightRange(of, weight, *low, *high)


def _check_suppliers(named: Iterable[str], suppliers: Sequence[str]) -> None:
    for name in named:
        if name not in suppliers:
            mend = did_you_mean(name, suppliers, "Name the supplier as the report does")
            raise WorkbookError(Problem("--confirmed", f"no bid is from {quoted(name)}", mend))
