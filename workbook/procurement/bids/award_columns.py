"""The columns and formulas of the award: each bid's payments year by year, their total, and the score.

Everything is paid at the start of its year k, and discounted by (1 + rate)^(k − 1).
"""

from ...formats.xlsx.styles import AMOUNT, MONEY
from ...model.declare import FAIL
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
_UNCLEAR = ",".join(f'AND({name}<>"",NOT(ISNUMBER({name})))' for name in FURTHER_PRICES)
_SUBSCRIPTION_ALONE = 'AND(tier.price="",ISNUMBER(subscription))'


def _by_year(first: str, later: str) -> dict[str, str]:
    return {FIRST_YEAR: first, LATER_YEAR: later}


# fmt: off
FOOTING = (
    Column("currency", "Currency", fixed=True, words="Of every total"),
    Column("years", "Years", digits="0", fixed=True, words="For another number, compare again with --years"),
    Column("discount", "Discount rate", digits="0.0#%", words="A year"),
    Column("power_price", "Price of a kWh", digits="0.00#", words="Without it, power counts for no bid"),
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
    *(Column(name, term.label, digits=_DIGITS.get(name, MONEY)) for name, term in FURTHER_PRICES.items()),
    Column("currency", "Currency", 'UPPER(tier.currency&"")', words="From Capacity, as is the price"),
    Column("rate", "Rate of exchange", "SUMPRODUCT((rates.currency=currency)*rates.known)", digits="0.0#####"),
    Column("usable", "Usable (TB)", "N(tier.usable)", digits=AMOUNT),
    Column("bought", "Bought", f'IF(AND(ISNUMBER(tier.price),tier.period="{ONE_OFF}"),1,0)', digits="0",
           words="1 if the price is paid once, and 0 if it recurs"),
    Column("base", "Price of all that is offered", "N(tier.unit_price)*usable", digits=MONEY, words="Once, or a month"),
    Column("further", "Price of a further TB", digits=MONEY,
           words="Once, or a month. Without an expansion price, the bid's own price per usable TB",
           formula=f"""IF(ISNUMBER(expansion_price),expansion_price/IF(OR(tier.period="{YEAR}",tier.price=""),12,1),
                       IF(AND({_SUBSCRIPTION_ALONE},usable>0),subscription/usable/12,N(tier.unit_price)))"""),
    Column("obstacle", "Why it has no total",
           formula=f"""IF(OR({_UNCLEAR}),"a price is unclear",
               IF(AND(tier.price_obstacle<>"",NOT({_SUBSCRIPTION_ALONE})),tier.price_obstacle,
               IF(LEN(currency)<>3,"the price needs its currency",
               IF(usable<=0,"the price needs a usable capacity",
               IF(rate<=0,"no rate of exchange is stated for "&currency,"")))))"""),
    Column("obstacles", "With the tiers before", words="The first of the bid's reasons",
           formula='IF(previous.obstacles<>"",previous.obstacles,IF(obstacle="","",tier&" tier: "&obstacle))'),
    Column("doubts", "To ask the supplier",
           formula="""TRIM(IF(AND(bought=1,support="",support_share="",subscription=""),
                              "Support is not stated, and is taken as free. ","")
               &IF(AND(N(support)>0,N(support_share)>0),"Support is stated in both ways, and both are counted. ","")
               &IF(AND(bought=0,N(support_share)>0),"Support is a share of purchases, but nothing is bought. ","")
               &IF(AND(bought=1,power="",N(footing.power_price)>0),"Power is not stated, and is taken as none. ","")
               &IF(AND(expansion_price="",SUM(payments.added)>0),
                   "More capacity is needed, and is taken at the bid's own price per TB. ",""))"""),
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
    Column("power", COSTS["power"], "N(prices.power)*24*365*N(footing.power_price)", digits=MONEY,
           words="kW × the hours of a year × price"),
    Column("expansion", COSTS["expansion"], digits=MONEY, words="What is added is bought, or rented from then on",
           formula="prices.rate*prices.further*IF(prices.bought=1,added,12*(held-prices.usable))"),
    Column("paid", "Paid", "+".join(COSTS), digits=MONEY),
    Column("factor", "Discount factor", "1/(1+N(footing.discount))^(year-1)", digits="0.0000", width=9),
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
    Column("group", "Group", f'IF(result="{FAIL}",3,IF(result="{NOT_ANSWERED}",2,1))', digits="0",
           words="1 meets every must, 2 leaves one unanswered, 3 fails one"),
    Column("priced_group", "Group, if it has a total", 'IF(ISNUMBER(total),group,"")', digits="0"),
    Column("candidate", "Total, if in the best group", digits=MONEY,
           formula='IF(AND(ISNUMBER(total),group=MIN(all.priced_group)),total,"")',
           words="A cheap bid that fails does not set the standard"),
    Column("cost_score", "Score on cost", 'IF(N(total)>0,MIN(1,MIN(all.candidate)/total),"")', digits="0.0%",
           words="The lowest total of the best group ÷ its own, and at most 100%"),
    Column("should_score", "Score on the shoulds", digits="0.0%", words="The weights that it earns ÷ all weights",
           formula='IF(footing.should_weight>0,SUM(results.earned)/footing.should_weight,"")'),
    Column("score", "Score", digits="0.0", words="Out of 100",
           formula="""IF(ISNUMBER(cost_score),
               ROUND(100*(footing.cost_share*cost_score+(1-footing.cost_share)*N(should_score)),9),"")"""),
    Column("by_score", "Score to rank by", "IF(ISNUMBER(score),score,-1)", digits="0.0", words="−1 without a total"),
    Column("by_total", "Total to rank by", "N(total)", digits=MONEY),
    Column("rank", "Rank", digits="0", words="By group, then by score, then by total",
           formula="""1+SUMPRODUCT((all.group<group)
               +(all.group=group)*((all.by_score>by_score)+(all.by_score=by_score)*(all.by_total<by_total)))"""),
)
# fmt: on
