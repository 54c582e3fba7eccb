"""Capacity, purchases and payments year by year, and what they come to under two ways of buying."""

from collections.abc import Iterator

from ...formats.kinds import Kind
from ..declare import Check, Figure, Ledger, rounded, working
from ..fields import TIERS
from .adjustments import in_proportion

# A plan that states none of these, and no growth by an amount, gets no sheet of years. All that it pays is monthly
# prices, so its totals follow from the mean month.
_SIGNS = (
    *(f"{tier}_{name}" for tier in TIERS for name in ("purchase_price", "support", "price_decline")),
    *("read_price", "write_price", "discount_rate", "budget"),
)
_WANTED = f"OR({', '.join([*(f'GIVEN({name})' for name in _SIGNS), *(f'{tier}_added > 0' for tier in TIERS)])})"
_PRICED = f"OR({', '.join(f'GIVEN({tier}_price)' for tier in TIERS)})"


def _total(column: str, *weights: str, rented: str) -> str:
    """The sum of a column of the years. `rented` gives the same for a plan that only pays by the month."""
    whole = 'MISSING("needs whole planning_years, at least 1")'
    summed = f"TOTAL({', '.join(f'years.{name}' for name in (column, *weights))})"
    return f"""IF(years_wanted = 1, IF(ledger_years = 0, {whole}, {summed}),
                  IF({_PRICED}, IF(OR(planning_years = 0, planning_years <> INT(planning_years)), {whole}, {rented}),
                     MISSING("needs shared price or shared purchase_price")))"""


def _sum(term: str) -> str:
    """The term for each tier, added up."""
    return " + ".join(term.format(tier=tier) for tier in TIERS)


def _capacity(tier: str) -> Iterator[Figure]:
    title, live, usable = tier.title(), f"{tier}_live", f"{tier}_usable"
    data = f"SUMPRODUCT(data.{tier}_today * data.growth_factor ^ index) + index * site.{tier}_added"
    kept = f"site.{tier}_checkpoints"
    words, formula = "Live ÷ (1 − free fraction)", f"{live} / (1 - site.{tier}_free_fraction)"
    if tier == "shared":
        kept += " + site.shared_inflight"
        words, formula = f"{words}, and at least live + landing", f"MAX({formula}, {live} + site.shared_landing)"
    yield working(
        live,
        f"{title} live",
        Kind.SIZE,
        "Its data rows at the end of the year + checkpoints",
        f"IF(ISNUMBER(site.{tier}_data), {data} + {kept}, site.{tier}_data)",
    )
    yield working(usable, f"{title} usable", Kind.SIZE, words, in_proportion(usable, formula))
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
        f"TOTAL(data.{tier}_added)",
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


def _mean(tier: str) -> Iterator[Figure]:
    title, data = tier.title(), f"{tier}_mean_data"
    live = f"({tier}_live - {tier}_data + {data})"
    usable = f"{live} / (1 - {tier}_free_fraction)"
    formula = in_proportion(f"{tier}_usable", usable)
    yield working(
        data,
        f"{title} data, mean",
        Kind.SIZE,
        "Its data rows, in the mean over the years' ends",
        f"TOTAL(data.on_{tier}, data.mean_share)",
    )
    if tier == "shared":
        yield working("shared_today", "Shared data today", Kind.SIZE, "Its data rows", "TOTAL(data.shared_today)")
        free = "shared_free_fraction / (1 - shared_free_fraction)"
        today = f"(shared_live - shared_data + shared_today) * {free}"
        yield working("shared_free_today", "Shared free space today", Kind.SIZE, "By the free fraction", today)
        # The mean of the higher of two is the higher of their means, unless they change places on the way.
        formula = f"""IF(AND(shared_free_today < shared_landing, shared_landing < shared_live * {free}),
                         MISSING("needs any discount_rate, even 0, to be worked out year by year"),
                         {in_proportion("shared_usable", f"MAX({usable}, {live} + shared_landing)")})"""
    yield working(f"{tier}_mean_usable", f"{title} usable, mean", Kind.SIZE, "Usable, with that mean data", formula)


def _throughput(way: str) -> Figure:
    words, formula = f"{way.title()}s required × {way} price", f"{way}_required * {way}_price"
    return working(
        f"{way}_cost", f"Cost of {way} throughput", Kind.COST, words, f"IF(GIVEN({way}_price), {formula}, 0)"
    )


# fmt: off
# The years calculate over these whole columns, so they hold a number in spare rows too.
DATA_COLUMNS = (
    Figure("growth_factor", "Growth factor", Kind.RATIO, "1 + annual growth", "1 + annual_growth", True, "zero"),
    *(Figure(f"{tier}_today", f"Today on {tier}", Kind.SIZE, "Its size, if it is on this tier",
             f'IF(tier = "{tier}", N(size), 0)', True, "zero") for tier in TIERS),
    working("mean_share", "Mean ÷ planned size", Kind.RATIO,
            "(1 − (1 + growth) ^ −years) × (1 + growth) ÷ (growth × years)",
            """IF(OR(annual_growth = 0, site.planning_years = 0), 1,
                  (1 - 1 / (1 + annual_growth) ^ site.planning_years) * (1 + annual_growth)
                  / (annual_growth * site.planning_years))"""),
    *(working(f"{tier}_added", f"Added to {tier}", Kind.YEARLY_SIZE, "Its growth as an amount, if it is on this tier",
              f'IF(tier = "{tier}", annual_growth_amount, 0)') for tier in TIERS),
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
    working("discount", "Discount factor", Kind.RATIO, "1 ÷ (1 + discount rate) ^ (year − 1)",
            "IF(site.discount_rate = 0, 1, 1 / (1 + site.discount_rate) ^ (index - 1))"),
))

SITE = Ledger("ownership", "Total cost", "What the planning years cost, bought at once or year by year.", "site", (
    "Over all the years",
    Figure("cost_upfront", "Total cost, bought up front", Kind.COST,
           "Each year's payment, discounted, with the last year's capacity held from the first day",
           _total("paid_upfront", "discount", rented="monthly_cost * year_months * planning_years")),
    Figure("cost_phased", "Total cost, phased", Kind.COST,
           "Each year's payment, discounted, with the capacity that is needed by that year's end",
           _total("paid_phased", "discount", rented="mean_monthly_cost * year_months * planning_years")),
    Figure("cash_upfront", "Cash, bought up front", Kind.COST, "Its payments, not discounted",
           _total("paid_upfront", rented="cost_upfront")),
    Figure("cash_phased", "Cash, phased", Kind.COST, "Its payments, not discounted",
           _total("paid_phased", rented="cost_phased")),
    # Prices never rise and capacity never shrinks, so phasing never pays more than buying up front.
    working("within_budget_met_by", "Held to the budget", Kind.TEXT, "The plan that is cheaper in cash",
            'IF(GIVEN(budget), "the phased plan", "")'),
    "The mean month, where nothing is bought",
    *(figure for tier in TIERS for figure in _mean(tier)),
    working("mean_monthly_cost", "Monthly cost, mean", Kind.MONTHLY_COST,
            "Each tier's cost × mean ÷ last usable, + replication",
            _sum("IF({tier}_usable = 0, 0, {tier}_cost * {tier}_mean_usable / {tier}_usable)") + " + replication_cost"),
    "What the years start from",
    working("years_wanted", "Costed by year", Kind.FLAG,
            "A purchase or throughput price, a discount rate, a budget or a growth amount is stated",
            f"IF({_WANTED}, 1, 0)"),
    working("ledger_years", "Years in the ledger", Kind.COUNT, "The planning horizon, if it is whole",
            "IF(AND(years_wanted = 1, planning_years = INT(planning_years)), planning_years, 0)"),
    _throughput("read"),
    _throughput("write"),
    working("throughput_cost", "Cost of throughput", Kind.COST,
            "Reads + writes; a purchase of the shared tier in year 1", "read_cost + write_cost"),
    *(figure for tier in TIERS for figure in _terms(tier)),
    working("upfront_purchase", "Purchase up front", Kind.COST, "Over the tiers", _sum("{tier}_upfront")),
    working("upfront_yearly", "Each year, if bought up front", Kind.COST,
            "Support on that purchase + twelve months of each tier's price and of replication",
            f"""{_sum("{tier}_upfront * {tier}_support")}
                + year_months * ({_sum("{tier}_priced * {tier}_rent")} + replication_cost)"""),
))

WITHIN_BUDGET = Check(
    "within_budget", "The plan is within budget", "The cheaper plan's payments, not discounted, ≤ budget",
    f"""IF(GIVEN(budget), IF({rounded("cash_phased - budget")} <= 0, "pass",
           "fail: the phased plan, the cheaper, exceeds the budget by " & ROUNDUP(cash_phased - budget, 0)), "n/a")""",
    "Raise the budget, keep less, or plan for fewer years.")
# fmt: on
