"""The award in words, in tables and as JSON. Every total, score and rank is read from the award's formulas."""

from collections.abc import Iterator
from typing import Any

from ...formats.kinds import DASH
from ...formats.numbers import counted, listed, money, number, percent
from ...formats.report.blocks import Block, Bullets, Heading, Paragraph, Table
from .award import COST, Award, RankedBid, WeightRange
from .award_columns import COSTS
from .comparison import Comparison
from .costing_rules import total_words
from .judged_bid import JudgedBid


def award_sections(comparison: Comparison) -> Iterator[Block]:
    """The part of `compare`'s report."""
    yield Heading("Award")
    yield recommendation(comparison)
    if award := comparison.award:
        if holds := list(conditions(award)):
            yield Bullets([(0, each) for each in holds])
        yield from budget_blocks(award)
        yield ranking_table(award)
        yield Paragraph(terms_words(award))
        yield costs_table(award)
        yield from weight_blocks(award)


def recommendation(comparison: Comparison) -> Paragraph:
    award = comparison.award
    if not comparison.tiers:
        return Paragraph("No bid is ranked: no capacity has a threshold, so no price was asked.", "warning")
    if not award:
        why = "the inventory's planning_years is no whole number of at least 1"
        return Paragraph(f"No bid is ranked, since {why}. Give --years.", "warning")
    if winner := award.winner:
        total = f"{money(winner.row.number('total'))} {award.currency} over {counted(award.terms.years or 0, 'year')}"
        if any(conditions(award)):
            return Paragraph(f"Recommended, on conditions: {winner.supplier}, at {total}.", "warning")
        return Paragraph(f"Recommended: {winner.supplier}, at {total}.", "good")
    if award.is_incomplete:
        unset = listed([gap.id for gap in comparison.gaps if gap.essential])
        return Paragraph(f"No bid is recommended, since none can pass until a threshold is set for {unset}.", "bad")
    if award.held:
        held = listed([each.supplier for each in award.held])
        return Paragraph(f"No bid is recommended yet: the total of {held} is held for confirmation.", "warning")
    if award.leaders:
        return Paragraph(f"{listed([each.supplier for each in award.leaders])} tie in score and in cost.", "warning")
    why = "none that meets every must has a total" if award.ranked[0].is_eligible else "none meets every must"
    return Paragraph(f"No bid is recommended: {why}.", "bad")


def conditions(award: Award) -> Iterator[str]:
    """The conditions of the recommendation, or what stands in its way. An excess over the budget comes first."""
    winner = award.winner
    yield from (_over_budget(award, each) for each in award.leaders if each.is_over_budget)
    for each in award.held:
        yield (
            f"The total of {each.supplier}, {money(each.row.number('total'))} {award.currency}, is under a fifth of "
            f"the next. Have it confirmed in writing, then compare again with --confirmed."
        )
    years, budget_years = award.terms.years or 0, award.terms_row.number("budget_years") or 0
    if winner and years < budget_years:
        yield f"The budget is for {counted(budget_years, 'year')}, and the totals cover only {years}."
    if winner and is_flagged(winner):
        fallback = next((each.supplier for each in award.rivals if not is_flagged(each)), None)
        then = f" If an answer does not hold, the best bid without a flag is {fallback}." if fallback else ""
        yield f"{winner.supplier} has flags or unanswered points. Settle each in writing before you sign.{then}"
    if winner and any(row.text("doubts") for row in winner.prices.values()):
        yield f"The total of {winner.supplier} rests on support that it does not state clearly. Have it confirmed."
    if winner and (standing := winner.judged.summary.text("standing")) != "as issued":
        yield f"The sheet of {winner.supplier} is not as issued ({standing})."
    for each in award.ranked:
        if each.is_eligible and (obstacle := each.row.text("obstacle")):
            yield f"{each.supplier} meets every must, but cannot win without a total ({obstacle}). Ask for it first."


def _over_budget(award: Award, bid: RankedBid) -> str:
    budget, over = award.terms_row.number("budget"), -(bid.row.number("headroom") or 0)
    words = f"{bid.supplier} is over the budget of {money(budget)} {award.currency} by {money(over)}."
    words += f" It takes {money((budget or 0) + over)} in cash."
    if within := next((each for each in award.rivals if not each.is_over_budget), None):
        return f"{words} Raise the budget, or choose {within.supplier}, the best bid within it."
    return f"{words} No bid that can win is within it: raise the budget, or ask for less."


def budget_blocks(award: Award) -> Iterator[Block]:
    """A paragraph on what the winner leaves of the budget. An excess is among the conditions."""
    winner, budget = award.winner, award.terms_row.number("budget")
    if winner and budget is not None and not winner.is_over_budget:
        left = winner.row.number("headroom") or 0
        years = min(award.terms.years or 0, award.terms_row.number("budget_years") or 0)
        present = "That total discounts later payments. " if award.terms.discount else ""
        yield Paragraph(
            f"{present}It takes {money(budget - left)} {award.currency} in cash over {counted(years, 'year')}, "
            f"which leaves {money(left)} of the budget of {money(budget)}."
        )


def _standing(bid: RankedBid) -> str:
    words = [bid.row.text("result")]
    if bid.is_eligible and is_flagged(bid):
        words.append("flagged")
    if bid.row.text("obstacle"):
        words.append("no total")
    if bid.is_over_budget:
        words.append("over budget")
    if bid.row.number("held"):
        words.append("held")
    return ", ".join(words)


def is_flagged(bid: RankedBid) -> bool:
    return bool(bid.judged.summary.number("flagged"))


def ranking_table(award: Award) -> Table:
    def scored(each: RankedBid, name: str, digits: str) -> str:
        """A score, or a dash if the bid cannot win: on cost, it could look better than the winner."""
        value = each.row.number(name)
        return format(value, digits) if each.is_eligible and value is not None else DASH

    amounts = {"total": f"Total ({award.currency})"}
    if award.terms.discount:
        amounts["cash"] = "Cash"
    shares = {"cost_score": "On cost", "should_score": "On shoulds"} if award.terms_row.number("should_weight") else {}
    rows = [
        [
            f"{each.row.number('rank'):.0f}",
            each.supplier,
            _standing(each),
            *(money(each.row.number(name)) for name in amounts),
            *(scored(each, name, ".1%") for name in shares),
            scored(each, "score", ".1f"),
        ]
        for each in award.ranked
    ]
    header = ["Rank", "Supplier", "Result", *amounts.values(), *shares.values(), "Score"]
    return Table(header, rows, numeric=range(3, len(header)))


def costs_in_use(award: Award) -> dict[str, str]:
    return {name: label for name, label in COSTS.items() if any(each.row.number(name) for each in award.bids)}


def costs_table(award: Award) -> Table:
    lines = costs_in_use(award) | {"total": "Total"}
    if award.terms.discount:
        lines["cash"] = "Cash, not discounted"
    if award.terms_row.number("budget") is not None:
        lines["headroom"] = "Budget left"
    rows = [[label, *(money(each.row.number(name)) for each in award.ranked)] for name, label in lines.items()]
    return Table([award.currency, *(each.supplier for each in award.ranked)], rows, numeric=range(1, len(rows[0])))


def terms_words(award: Award) -> str:
    words = total_words(award.terms, award.currency)
    draws_power = any(row.number("power") for each in award.bids for row in each.prices.values())
    if award.terms.power_price is None and draws_power:
        words += " Power is left out, since no price of a kWh is stated (--power-price)."
    return words


def weight_blocks(award: Award) -> Iterator[Block]:
    if not award.winner:
        return
    if ranges := list(award.weight_ranges()):
        yield Paragraph(f"{award.winner.supplier} stays first while any one weight keeps within its range:")
        yield Table(["Weight of", "Now", "Range", "Outside it"], list(map(_range_row, ranges)), numeric=[1])
    elif award.rivals:
        yield Paragraph("No should has a weight, so cost alone decides among the bids that meet every must.")
    else:
        yield Paragraph("No other bid that meets every must has a score, so no weights would change the winner.")


def _range_row(each: WeightRange) -> list[str]:
    def shown(weight: float) -> str:
        return percent(weight) if each.of == COST else number(weight, 3)

    ends = [(each.low, "above", "below", each.below), (each.high, "below", "above", each.above)]
    limits = [(shown(at), inside, outside, who) for at, inside, outside, who in ends if at is not None]
    return [
        each.of,
        shown(each.weight),
        listed([f"{inside} {at}" for at, inside, _, _ in limits]) or "any",
        "; ".join(f"{who} wins {outside} {at}" for at, _, outside, who in limits) or DASH,
    ]


def award_json(comparison: Comparison) -> dict[str, Any] | None:
    if not (award := comparison.award):
        return None
    terms = award.terms
    return {
        "currency": award.currency,
        "years": terms.years,
        "discount": terms.discount,
        "rates": dict(terms.rates),
        "power_price": terms.power_price,
        "cost_weight": award.terms_row.number("cost_share"),
        "budget": award.terms_row.number("budget"),
        "winner": award.winner.supplier if award.winner else None,
        "conditions": list(conditions(award)),
        "weights": [each._asdict() for each in award.weight_ranges()],
    }


def bid_award_json(comparison: Comparison, judged: JudgedBid) -> dict[str, Any] | None:
    if not comparison.award:
        return None
    bid = comparison.award.of(judged)
    return {
        "rank": int(bid.row.number("rank") or 0),
        "eligible": bid.is_eligible,
        "held": bool(bid.row.number("held")),
        **{name: bid.row.number(name) for name in ("total", "cash", "headroom", "score", "cost_score", "should_score")},
        "costs": {name: bid.row.number(name) for name in COSTS},
        "by_year": bid.paid_by_year(),
        "no_total": bid.row.text("obstacle") or None,
    }
