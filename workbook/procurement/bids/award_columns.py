"""The columns and formulas of the award: each bid's payments year by year, their total, and the score.

Everything is paid at the start of its year k, and discounted by (1 + rate)^(k − 1).
"""

from ...formats.xlsx.styles import AMOUNT, MONEY
from ...model.declare import FAIL
from ...model.fields.field import YES_NO
from .bid_tables import Column
from .questions import FURTHER_PRICES, ONE_OFF, YEAR
from .verdicts import NOT_ANSWERED

FIRST_YEAR, LATER_YEAR = "first", "later"  # the variants of row among the payments
COSTS = {
    "purchase": "Purchase",
    "subscription": "Subscription",
    "support": "Support",
    "fees": "One-off fees",
    "power": "Power",
    "expansion": "Expansion",
}

_SUPPLIER, _TIER = Column("supplier", "Supplier", width=16, fixed=True), Column("tier", "Tier", width=9, fixed=True)
_DIGITS = {"support_share": "0.0#%", "power": AMOUNT}
_TIMES_LOWER = 5  # a total under a fifth of the next is held
# When each further price must be stated. No blank counts as 0.
_NEEDED = {"power": "N(terms.power_price)>0", "expansion_price": "SUM(payments.added)>0"}


def _first_unstated(otherwise: str) -> str:
    """A formula that names the first further price which is needed, and is blank or unclear."""
    for name, term in reversed(FURTHER_PRICES.items()):
        lacking = f"AND({_NEEDED[name]},NOT(ISNUMBER({name})))" if name in _NEEDED else f"NOT(ISNUMBER({name}))"
        words = f'"{term.label.lower()}: "&IF({name}="","not stated","unclear")'
        otherwise = f"IF({lacking},{words},{otherwise})"
    return otherwise


def _by_year(first: str, later: str) -> dict[str, str]:
    return {FIRST_YEAR: first, LATER_YEAR: later}


# fmt: off
AWARD_TERMS = (
    Column("currency", "Currency", fixed=True, words="Of every total"),
    Column("years", "Years", digits="0", fixed=True, words="For another number, compare again with --years"),
    Column("discount", "Discount rate", digits="0.0#%", words="A year"),
    Column("power_price", "Price of a kWh", digits="0.00#", words="Without it, power counts for no bid", private=True),
    Column("budget", "Budget", digits=MONEY, words="In cash, not discounted", private=True),
    Column("budget_years", "Years that the budget is for", digits="0", words="The planning years"),
    Column("cost_weight", "Weight of cost", digits="0.0%", words="The shoulds have the rest of the score"),
    Column("should_weight", "Weights of the shoulds", "SUM(required.weight)", digits="0.0#", words="From Requirements"),
    Column("cost_share", "Share of cost in the score", "IF(should_weight>0,N(cost_weight),1)", digits="0.0%",
           words="All of it, if no should has a weight"),
)

RATES = (
    Column("currency", "Currency", fixed=True),
    Column("rate", "One unit is worth", digits="0.0#####", width=20, words="As the buyer states it"),
    Column("known", "Rate to use", "N(rate)", digits="0.0#####", printed=False),
)

PRICES = (
    _SUPPLIER,
    _TIER,
    *(Column(name, term.label, digits=_DIGITS.get(name, MONEY), private=True)
      for name, term in FURTHER_PRICES.items()),
    Column("currency", "Currency", 'UPPER(tier.currency&"")', words="From Capacity, as is the price"),
    Column("rate", "Rate of exchange", "SUMPRODUCT((rates.currency=currency)*rates.known)", digits="0.0#####"),
    Column("usable", "Usable (TB)", "N(tier.usable)", digits=AMOUNT),
    Column("bought", "Bought", f'IF(AND(ISNUMBER(tier.price),tier.period="{ONE_OFF}"),1,0)', digits="0",
           words="1 if the price is paid once, and 0 if it recurs"),
    Column("base", "Price of all that is offered", "N(tier.unit_price)*usable", digits=MONEY, words="Once, or a month"),
    Column("further", "Price of a further TB", digits=MONEY,
           words="Once, or a month", formula=f'N(expansion_price)/IF(tier.period="{YEAR}",12,1)'),
    Column("obstacle", "Why it has no total",
           formula=f"""IF(tier.price_obstacle<>"",tier.price_obstacle,
               IF(usable<=0,"the price needs a usable capacity",
               IF(rate<=0,"no rate of exchange is stated for "&currency,{_first_unstated('""')})))"""),
    Column("obstacles", "With the tiers before", words="The first of the bid's reasons",
           formula='IF(previous.obstacles<>"",previous.obstacles,IF(obstacle="","",tier&" tier: "&obstacle))'),
    Column("doubts", "To ask the supplier",
           formula="""TRIM(IF(AND(N(support)>0,N(support_share)>0),
                              "Support is stated in both ways, and both are counted. ","")
               &IF(AND(bought=0,N(support_share)>0),"Support is a share of purchases, but nothing is bought. ",""))"""),
)

PAYMENTS = (
    _SUPPLIER,
    _TIER,
    Column("year", "Year", digits="0", width=5, fixed=True),
    Column("needed", "Needed (TB)", digits=AMOUNT, words="By the year's end, and at least what is required"),
    Column("held", "Held (TB)", _by_year("MAX(N(needed),prices.usable)", "MAX(N(needed),previous.held)"),
           digits=AMOUNT),
    Column("added", "Added (TB)", _by_year("held-prices.usable", "held-previous.held"), digits=AMOUNT),
    Column("purchase", COSTS["purchase"], _by_year("prices.rate*prices.bought*prices.base", "0"), digits=MONEY),
    Column("subscription", COSTS["subscription"], digits=MONEY, words="With twelve months of a recurring price",
           formula="prices.rate*(N(prices.subscription)+(1-prices.bought)*12*prices.base)"),
    Column("support", COSTS["support"], digits=MONEY, words="The amount, and the share of purchases so far",
           formula="prices.rate*N(prices.support)+N(prices.support_share)*purchased"),
    Column("fees", COSTS["fees"], _by_year("prices.rate*N(prices.fees)", "0"), digits=MONEY),
    Column("power", COSTS["power"], "N(prices.power)*24*365*N(terms.power_price)", digits=MONEY,
           words="kW × the hours of a year × price"),
    Column("expansion", COSTS["expansion"], digits=MONEY, words="What is added is bought, or rented from then on",
           formula="prices.rate*prices.further*IF(prices.bought=1,added,12*(held-prices.usable))"),
    Column("paid", "Paid", "+".join(COSTS), digits=MONEY),
    Column("factor", "Discount factor", "1/(1+N(terms.discount))^(year-1)", digits="0.0000", width=9),
    Column("budgeted", "Paid from the budget", "IF(year<=N(terms.budget_years),paid,0)", digits=MONEY),
    Column("purchased", "Purchases so far", "N(previous.purchased)+purchase+prices.bought*expansion", digits=MONEY),
)

AWARD = (
    _SUPPLIER,
    Column("result", "Result on the musts", "bid.result"),
    Column("obstacle", "Why it has no total",
           'IF(prices.obstacles<>"",prices.obstacles,IF(SUM(payments.paid)>0,"","its prices add up to 0"))'),
    *(Column(name, label, f'IF(obstacle="",SUMPRODUCT(payments.{name},payments.factor),"")', digits=MONEY,
             words="Discounted, over all tiers and years") for name, label in COSTS.items()),
    Column("total", "Total cost", f'IF(obstacle="",ROUND({"+".join(COSTS)},2),"")', digits=MONEY),
    Column("cash", "Paid, not discounted", 'IF(obstacle="",ROUND(SUM(payments.paid),2),"")', digits=MONEY),
    Column("headroom", "Left of the budget", digits=MONEY, words="The budget − what is paid in its years",
           formula='IF(AND(obstacle="",ISNUMBER(terms.budget)),ROUND(terms.budget-SUM(payments.budgeted),2),"")'),
    Column("group", "Group", f'IF(OR(result="{FAIL}",result="{NOT_ANSWERED}"),2,1)', digits="0",
           words="1 meets every must; 2 fails one, or leaves one unanswered"),
    Column("priced_group", "Group, if it has a total", 'IF(ISNUMBER(total),group,"")', digits="0"),
    Column("candidate", "Total, if in the best group", digits=MONEY,
           formula='IF(AND(ISNUMBER(total),group=MIN(all.priced_group)),total,"")',
           words="A cheap bid that fails does not set the standard"),
    Column("cost_score", "Score on cost", 'IF(N(total)>0,MIN(1,MIN(all.candidate)/total),"")', digits="0.0%",
           words="The lowest total of the best group ÷ its own, and at most 100%"),
    Column("should_score", "Score on the shoulds", digits="0.0%", words="The weights that it earns ÷ all weights",
           formula='IF(terms.should_weight>0,SUM(results.earned)/terms.should_weight,"")'),
    Column("score", "Score", digits="0.0", words="Out of 100",
           formula="""IF(ISNUMBER(cost_score),
               ROUND(100*(terms.cost_share*cost_score+(1-terms.cost_share)*N(should_score)),9),"")"""),
    Column("by_score", "Score to rank by", "IF(ISNUMBER(score),score,-1)", digits="0.0", words="−1 without a total"),
    Column("by_total", "Total to rank by", "N(total)", digits=MONEY),
    Column("confirmed", "Total confirmed", choices=YES_NO, words="By the supplier, in writing"),
    Column("held", "Held for confirmation", digits="0", words="1 if it is the lowest, and under a fifth of the next",
           formula=f"""IF(AND(ISNUMBER(candidate),confirmed<>"yes"),
               IF(AND(candidate=MIN(all.candidate),MAX(all.by_total)>total,
                      SUMPRODUCT((all.by_total>total)*(all.by_total<={_TIMES_LOWER}*total))=0),1,0),0)"""),
    Column("rank", "Rank", digits="0", words="By group, then by score, then by total",
           formula="""1+SUMPRODUCT((all.group<group)
               +(all.group=group)*((all.by_score>by_score)+(all.by_score=by_score)*(all.by_total<by_total)))"""),
)
# fmt: on
