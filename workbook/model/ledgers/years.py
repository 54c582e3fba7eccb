"""Capacity, purchases and payments year by year, and what they come to under two ways of buying."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Check, Figure, Ledger, rounded, working
from ..fields import TIERS
from .adjustments import calculated_name, if_adjusted

# A plan that states none of these, and no growth by an amount, has no ledger of years.
_SIGNS = (
    *(f"{tier}_{name}" for tier in TIERS for name in ("price", "purchase_price", "support", "price_decline")),
    *("read_price", "write_price", "discount_rate", "budget"),
)
_GROWS_BY_AMOUNT = 'COUNTIF(data.annual_growth_amount, ">0") > 0'
_WANTED = f"OR({', '.join(f'GIVEN({name})' for name in _SIGNS)}, {_GROWS_BY_AMOUNT})"
_NEEDS_YEARS = 'MISSING("needs whole planning_years, at least 1")'


def _over_the_years(*columns: str) -> str:
    """The sum of a column of the years. Whatever the cash up front lacks, this lacks too."""
    summed = f"TOTAL({', '.join(f'years.{name}' for name in columns)})"
    unpriced = 'MISSING("needs shared price or shared purchase_price")'
    return f"IF(ISNUMBER(cash_upfront), IF(ledger_years = 0, {unpriced}, {summed}), cash_upfront)"


def _as_delivered(total: str) -> str:
    return f'IF(delivery = "phased", {total}_phased, {total}_upfront)'


def _sum(term: str) -> str:
    """The term for each tier, added up."""
    return " + ".join(term.format(tier=tier) for tier in TIERS)


def _capacity(tier: str) -> Iterator[Figure]:
    title, live, usable = tier.title(), f"{tier}_live", f"{tier}_usable"
    here = f'(data.tier = "{tier}")'
    data = f"SUMPRODUCT({here} * data.today * data.growth_factor ^ index) + index * site.{tier}_added"
    words, formula = "Live ÷ (1 − free fraction)", f"{live} / (1 - site.{tier}_free_fraction)"
    if tier == "shared":
        words, formula = (
            f"{words}, and at least live + checkpoints arriving",
            f"MAX({formula}, {live} + site.shared_landing)",
        )
    yield working(
        live,
        f"{title} live",
        Kind.SIZE,
        "Its data rows at the end of the year + checkpoints",
        f"IF(ISNUMBER(site.{tier}_data), {data} + site.{tier}_kept, site.{tier}_data)",
    )
    yield working(usable, f"{title} usable", Kind.SIZE, words, f"{formula} * site.{tier}_raised + site.{tier}_granted")
    yield working(
        f"{tier}_priced",
        f"{title}, as priced",
        Kind.SIZE,
        "Usable, or raw if that is the price basis",
        f"""IF(site.{tier}_price_basis = "raw",
               IF({usable} = 0, 0, {usable} * site.{tier}_raw / site.{usable}), {usable})""",
    )


def _purchases(tier: str) -> Iterator[Figure]:
    title, price = tier.title(), f"site.{tier}_purchase_price"
    yield working(
        f"{tier}_bought",
        f"{title} bought",
        Kind.SIZE,
        "Capacity as priced − last year's",
        f"IF(GIVEN({price}), {tier}_priced - PREVIOUS({tier}_priced), 0)",
    )
    words = "Bought × purchase price × (1 − decline) ^ (year − 1)"
    cost = f"{tier}_bought * {price} * (1 - site.{tier}_price_decline) ^ (index - 1)"
    more = "0"
    if tier == "shared":
        more = "IF(index = 1, site.throughput_cost, 0)"
        words += ", + throughput in year 1"
    formula = f"IF(GIVEN({price}), {cost} + {more}, {more})"
    yield working(f"{tier}_purchase", f"{title} purchase", Kind.COST, words, formula)


def _terms(tier: str) -> Iterator[Figure]:
    title, usable, price = tier.title(), f"{tier}_usable", f"{tier}_purchase_price"
    more = "throughput_cost" if tier == "shared" else "0"
    yield working(
        f"{tier}_added",
        f"{title} growth by amounts",
        Kind.YEARLY_SIZE,
        "Over its data rows",
        f'SUMPRODUCT((data.tier = "{tier}") * data.added)',
    )
    kept = "shared_checkpoints + shared_inflight" if tier == "shared" else f"{tier}_checkpoints"
    yield working(f"{tier}_kept", f"{title} checkpoints, in any year", Kind.SIZE, "With those in flight", kept)
    calculated = calculated_name(usable)
    yield working(
        f"{tier}_raised",
        f"{title} adjustment, as a factor",
        Kind.RATIO,
        "Usable ÷ usable before adjustment. Every year is raised as the last one is",
        if_adjusted(usable, f"IF({calculated} = 0, 0, {usable} / {calculated})", "1"),
    )
    yield working(
        f"{tier}_granted",
        f"{title} adjustment, as an amount",
        Kind.SIZE,
        "The approved capacity of a tier that holds nothing",
        if_adjusted(usable, f"IF({calculated} = 0, {usable}, 0)", "0"),
    )
    yield working(
        f"{tier}_rent",
        f"{title} monthly price",
        Kind.STORAGE_PRICE,
        "Its monthly price; 0 for a tier that is only bought",
        f"""IF(GIVEN({tier}_price), {tier}_price, IF(GIVEN({price}), 0,
               IF({usable} = 0, 0, MISSING("needs {tier} price or {tier} purchase_price"))))""",
    )
    yield working(
        f"{tier}_priced",
        f"{title} capacity, as priced",
        Kind.SIZE,
        "The last year's: usable, or raw if that is the price basis",
        f'IF({tier}_price_basis = "raw", {tier}_raw, {usable})',
    )
    yield working(
        f"{tier}_upfront",
        f"{title} purchase up front",
        Kind.COST,
        "Capacity as priced × purchase price" + (" + cost of throughput" if tier == "shared" else ""),
        f"IF(GIVEN({price}), {tier}_priced * {price} + {more}, {more})",
    )
    yield working(
        f"{tier}_yearly",
        f"{title}, each year",
        Kind.COST,
        "Support on the purchase up front + twelve months of its price",
        f"{tier}_upfront * {tier}_support + year_months * {tier}_priced * {tier}_rent",
    )


def _throughput(way: str) -> Figure:
    words, formula = f"{way.title()}s required × {way} price", f"{way}_required * {way}_price"
    return working(
        f"{way}_cost", f"Cost of {way} throughput", Kind.COST, words, f"IF(GIVEN({way}_price), {formula}, 0)"
    )


# fmt: off
# The years calculate over these whole columns, so they hold a number in spare rows too.
DATA_COLUMNS = (
    Figure("growth_factor", "Growth factor", Kind.RATIO, "1 + annual growth",
           "IF(ISNUMBER(annual_growth), 1 + annual_growth, 1)", True, "zero"),
    Figure("today", "Size today", Kind.SIZE, "Its size", "IF(ISNUMBER(size), size, 0)", True, "zero"),
    Figure("added", "Added a year", Kind.YEARLY_SIZE, "Its growth as an amount",
           "IF(ISNUMBER(annual_growth_amount), annual_growth_amount, 0)", True, "zero"),
)

BY_YEAR = Ledger("years", "Years", "What each year needs by its end, and pays at its start.", "years", (
    *(figure for tier in TIERS for figure in _capacity(tier)),
    *(figure for tier in TIERS for figure in _purchases(tier)),
    working("support", "Support", Kind.COST, "Last year's support + each tier's purchase × its support",
            f"""IF(OR({", ".join(f"site.{tier}_support > 0" for tier in TIERS)}),
                   PREVIOUS(support) + {_sum("{tier}_purchase * site.{tier}_support")}, 0)"""),
    working("rent", "Monthly charges", Kind.COST, "Twelve months of each tier's price and of replication",
            f"site.year_months * ({_sum('{tier}_priced * site.{tier}_rent')} + site.replication_cost)"),
    working("paid_phased", "Paid, phased", Kind.COST, "Purchases + support + monthly charges",
            f"{_sum('{tier}_purchase')} + support + rent"),
    working("paid_upfront", "Paid, up front", Kind.COST, "The whole purchase in year 1, + what each year then costs",
            "IF(index = 1, site.upfront_purchase, 0) + site.upfront_yearly"),
    working("paid", "Paid, as delivered", Kind.COST, "Phased or up front",
            'IF(site.delivery = "phased", paid_phased, paid_upfront)'),
    working("discount", "Discount factor", Kind.RATIO, "1 ÷ (1 + discount rate) ^ (year − 1)",
            "IF(site.discount_rate = 0, 1, 1 / (1 + site.discount_rate) ^ (index - 1))"),
))

SITE = Ledger("ownership", "Total cost", "What the planning years cost, bought at once or year by year.", "site", (
    "Over all the years",
    Figure("total_cash", "Cash, as delivered", Kind.COST, "All payments, not discounted", _as_delivered("cash")),
    Figure("total_cost", "Present value, as delivered", Kind.COST, "All payments, discounted", _as_delivered("cost")),
    Figure("budget_headroom", "Headroom in the budget", Kind.COST, "Budget − cash, as delivered",
           "budget - total_cash"),
    "The two ways to buy",
    Figure("cost_upfront", "Total cost, bought up front (discounted)", Kind.COST,
           "Each year's payment, discounted, with the last year's capacity held from the first day",
           "IF(ISNUMBER(cash_upfront), upfront_purchase + upfront_yearly * discounted_years, cash_upfront)"),
    Figure("cost_phased", "Total cost, phased (discounted)", Kind.COST,
           "Each year's payment, discounted, with the capacity that is needed by that year's end",
           _over_the_years("paid_phased", "discount")),
    Figure("cash_upfront", "Cash, bought up front", Kind.COST, "Its payments, not discounted",
           f"""IF(ISTEXT(upfront_yearly), upfront_yearly,
               IF(whole_years = 0, {_NEEDS_YEARS}, upfront_purchase + upfront_yearly * whole_years))"""),
    Figure("cash_phased", "Cash, phased", Kind.COST, "Its payments, not discounted", _over_the_years("paid_phased")),
    "What the years start from",
    working("years_wanted", "Costed by year", Kind.FLAG,
            "A price, a discount rate, a budget or a growth amount is stated",
            f"IF({_WANTED}, 1, 0)"),
    working("whole_years", "Whole years", Kind.COUNT, "The planning horizon, if it is whole; else 0",
            "IF(planning_years = INT(planning_years), planning_years, 0)"),
    working("ledger_years", "Years in the ledger", Kind.COUNT, "Those, if the plan is costed by year",
            "IF(years_wanted = 1, whole_years, 0)"),
    working("discounted_years", "Years, discounted", Kind.RATIO, "The sum of the years' discount factors",
            """IF(discount_rate = 0, whole_years,
                  (1 - 1 / (1 + discount_rate) ^ whole_years) * (1 + discount_rate) / discount_rate)"""),
    _throughput("read"),
    _throughput("write"),
    working("throughput_cost", "Cost of throughput", Kind.COST,
            "Reads + writes; a purchase of the shared tier in year 1", "read_cost + write_cost"),
    *(figure for tier in TIERS for figure in _terms(tier)),
    working("upfront_purchase", "Purchase up front", Kind.COST, "Over the tiers", _sum("{tier}_upfront")),
    working("upfront_yearly", "Each year, if bought up front", Kind.COST,
            "Support on that purchase + twelve months of each tier's price and of replication",
            _sum("{tier}_yearly") + " + year_months * replication_cost"),
))

WITHIN_BUDGET = Check(
    "within_budget", "The plan is within budget", "The payments as delivered, not discounted, ≤ budget",
    f"""IF(GIVEN(budget), IF({rounded("total_cash - budget")} <= 0, "pass",
           "fail: the " & delivery & " purchase exceeds the budget by " & ROUNDUP(-budget_headroom, 0)), "n/a")""",
    "Raise the budget, keep less, plan for fewer years, or set delivery to phased.")
# fmt: on
