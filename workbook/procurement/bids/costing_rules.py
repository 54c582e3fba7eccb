"""How bids are costed and ranked, in words. The appendix tells suppliers, and the award those who sign."""

from ...formats.numbers import counted, number, percent
from .award_terms import AwardTerms


def total_words(terms: AwardTerms, currency: str) -> str:
    period = counted(terms.years, "year") if terms.years else "a term that the buyer has yet to fix"
    discount = f"discounted at {percent(terms.discount)} a year" if terms.discount else "not discounted"
    words = [
        f"Totals are in {currency}, over all tiers and {period}.",
        f"Each year is paid at its start, and {discount}.",
        *(f"One {code} is taken as {number(rate, 9)} {currency}." for code, rate in terms.rates.items()),
    ]
    if terms.power_price is not None:
        words.append(f"A kWh costs {number(terms.power_price, 9)} {currency}.")
    return " ".join(words)


def score_words(cost_share: float) -> str:
    words = "A bid that fails a must, or leaves one unanswered, cannot win."
    if cost_share == 1:
        return f"{words} Among the others, the lowest total wins."
    return (
        f"{words} Among the others, the highest score wins. Cost counts {percent(cost_share)} of it: the lowest "
        f"total ÷ the bid's own. The shoulds count {percent(1 - cost_share)}: the weights that a bid earns ÷ all their "
        "weights."
    )
