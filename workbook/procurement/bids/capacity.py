"""The formulas that turn a supplier's capacity into usable TB before data reduction, and price one such TB."""

from ...formats.xlsx.styles import AMOUNT, MONEY
from ...model.ledgers.capacity import protection_factor
from .bid_tables import Column
from .questions import MONTH, ONE_OFF, PER_EFFECTIVE, PER_RAW, PER_USABLE, TIER_TERMS, WHOLE_TIER, YEAR

UNCLEAR = "unclear"  # starts the text that stands for a term which could not be read

_DIGITS = {"spare_fraction": "0.0#%", "format_overhead": "0.0#%", "reduction": "0.0#", "price": MONEY}
_FACTOR = protection_factor("protection")
_SAME_TERMS = "(all.tier=tier)*(all.terms=terms)"

# fmt: off
CAPACITY = (
    Column("supplier", "Supplier", fixed=True),
    Column("tier", "Tier", fixed=True),
    Column("stated", "Capacity as stated (TB)", digits=AMOUNT, words="From Offers",
           formula='IF(ISNUMBER(offer.claimed),offer.claimed,IF(ISNUMBER(offer.quoted),offer.quoted,""))'),
    *(Column(name, term.label, digits=_DIGITS.get(name, ""), choices=term.choices, private=name == "price")
      for name, term in TIER_TERMS.items()),
    Column("factor", "Protection factor", digits="0.0##", words="(Data + parity) ÷ data, or the number of copies",
           formula=f"""IF(OR(protection="",LEFT(protection,{len(UNCLEAR)})="{UNCLEAR}"),"",
                          IF(ISNUMBER({_FACTOR}),IF({_FACTOR}>=1,{_FACTOR},""),""))"""),
    Column("yield", "Usable share of raw", digits="0.0%",
           words="(1 − spare fraction) × (1 − format overhead) ÷ protection factor",
           formula="""IF(AND(ISNUMBER(factor),ISNUMBER(spare_fraction),ISNUMBER(format_overhead)),
                         (1-spare_fraction)*(1-format_overhead)/factor,"")"""),
    Column("obstacle", "Why it cannot be converted",
           formula="""IF(NOT(ISNUMBER(stated)),"",
               IF(AND(basis<>"usable",basis<>"raw"),"does not say whether the capacity is usable or raw",
               IF(AND(basis="raw",NOT(ISNUMBER(factor))),"a raw capacity needs its protection, as 8+2 or 3x",
               IF(AND(basis="raw",NOT(ISNUMBER(yield))),"a raw capacity needs its spare fraction and format overhead",
               IF(includes_reduction="yes",
                  IF(N(reduction)>=1,"","includes data reduction, and does not say how much"),
               IF(OR(includes_reduction="no",N(reduction)=1),"",
                  "does not say whether the capacity includes data reduction"))))))"""),
    Column("usable", "Usable before reduction (TB)", digits=AMOUNT,
           words="As stated, ÷ the reduction if it includes that, × the usable share if it is raw",
           formula="""IF(AND(ISNUMBER(stated),obstacle=""),
                         stated/IF(includes_reduction="yes",reduction,1)*IF(basis="raw",yield,1),"")"""),
    Column("stated_as", "Stated as",
           formula="""IF(ISNUMBER(stated),
                         TRIM(ROUND(stated,2)&" TB "&basis)
                         &IF(AND(basis="raw",protection<>""),", "&protection,"")
                         &IF(includes_reduction="yes",", with "&IF(ISNUMBER(reduction),reduction&":1 ","")
                                                        &"reduction",""),"")"""),
    Column("per_usable", "Units priced in a usable TB", digits="0.0####",
           words="Whole tier: 1 ÷ usable. Raw TB: 1 ÷ usable share. Effective TB: the reduction",
           formula=f"""IF(price_basis="{WHOLE_TIER}",IF(N(usable)>0,1/usable,""),
                       IF(price_basis="{PER_RAW}",IF(N(yield)>0,1/yield,""),
                       IF(price_basis="{PER_EFFECTIVE}",IF(N(reduction)>=1,reduction,""),
                       IF(price_basis="{PER_USABLE}",1,""))))"""),
    Column("price_obstacle", "Why it has no price per TB",
           formula=f"""IF(NOT(ISNUMBER(price)),IF(price="","no price given","the price is unclear"),
               IF(LEN(currency)<>3,"the price needs its currency",
               IF(AND(period<>"{ONE_OFF}",period<>"{MONTH}",period<>"{YEAR}"),"the price needs its period",
               IF(ISNUMBER(per_usable),"",
               IF(price_basis="{WHOLE_TIER}","the price needs a usable capacity",
               IF(price_basis="{PER_RAW}","a price per raw TB needs the protection and overheads",
               IF(price_basis="{PER_EFFECTIVE}","a price per effective TB needs the data reduction",
                  "the price needs its basis")))))))"""),
    Column("unit_price", "Price per usable TB", digits=MONEY, words="Price × units priced; ÷ 12 if it is for a year",
           formula=f'IF(price_obstacle="",ROUND(price*per_usable/IF(period="{YEAR}",12,1),9),"")'),
    Column("tier_price", "Price of all that is offered", digits=MONEY, words="Price per usable TB × usable",
           formula='IF(AND(ISNUMBER(unit_price),ISNUMBER(usable)),ROUND(unit_price*usable,2),"")'),
    Column("terms", "Terms", words="Only prices on the same terms are ranked together",
           formula=f"""IF(ISNUMBER(unit_price),
                          UPPER(currency)&" "&IF(period="{ONE_OFF}","{ONE_OFF}","{MONTH}"),"")"""),
    Column("peers", "Prices on these terms", digits="0", formula=f'IF(terms="","",SUMPRODUCT({_SAME_TERMS}))'),
    Column("ranked_by", "Price to rank by", "N(unit_price)", digits=MONEY, words="0 where there is none"),
    Column("rank", "Rank", digits="0", words="1 is the lowest price per usable TB on these terms",
           formula=f'IF(N(peers)>1,1+SUMPRODUCT({_SAME_TERMS}*(all.ranked_by<ranked_by)),"")'),
    Column("ranking", "Ranking",
           formula="""IF(terms="",price_obstacle,
                         IF(ISNUMBER(rank),rank&" of "&peers&" in "&terms,
                            "not ranked: no other in "&terms))"""),
    Column("doubts", "To ask the supplier",
           formula=f"""IF(AND(includes_reduction="yes",N(reduction)>1,OR(price_basis="",price_basis="{PER_USABLE}")),
                          "The capacity includes reduction: is the price for a TB before it, or after? ","")"""),
)
# fmt: on
