import pytest

from tests.support.bids import compared, priced, quoted, tier
from workbook.procurement.bids.report import comparison_json

OVERHEADS = {"protection": "8+2", "spare_fraction": 10, "format_overhead": "5%"}  # 0.8 × 0.9 × 0.95 = 0.684
NO_OVERHEADS = {"spare_fraction": 0, "format_overhead": "none"}


@pytest.mark.parametrize(
    ("stated", "terms", "usable", "result"),
    [
        (300, {"basis": "usable", **OVERHEADS}, 300, "pass"),
        (500, {"basis": "raw", **OVERHEADS}, 342, "pass"),  # by the buyer's own 3x it would fail
        (400, {"basis": "raw", **OVERHEADS}, 273.6, "fail"),
        (900, {"basis": "raw", "protection": "3 copies", **NO_OVERHEADS}, 300, "pass"),
        (
            550,
            {"basis": "Raw", "protection": "EC 8+3", **NO_OVERHEADS},
            400,
            "pass",
        ),  # 1.375, as in Ceph's documentation
        ("0.25 PiB", {"basis": "usable"}, 281.474976710656, "fail"),
        (500, {"basis": "usable", "reduction": "2:1", "includes_reduction": "yes"}, 250, "fail"),
        (250, {"basis": "usable", "reduction": 2, "includes_reduction": "no"}, 250, "fail"),
        (300, {"basis": "usable", "reduction": "none"}, 300, "pass"),
        (1000, {"basis": "raw", **OVERHEADS, "reduction": 2, "includes_reduction": "yes"}, 342, "pass"),
    ],
)
def test_usable_capacity_before_reduction(judge, stated, terms, usable, result):
    answer = judge(tier(stated, **terms))["answers"]["R12"]
    assert (answer["quoted"], answer["result"]) == (pytest.approx(usable), result)


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({}, "usable or raw"),
        ({"basis": "effective"}, "usable or raw"),
        ({"basis": "raw"}, "needs its protection"),
        ({"basis": "raw", "protection": "6"}, "needs its protection"),
        ({"basis": "raw", **OVERHEADS, "spare_fraction": "2 drives"}, "needs its spare fraction"),
        ({"basis": "raw", **OVERHEADS, "spare_fraction": None}, "needs its spare fraction"),
        ({"basis": "raw", **OVERHEADS, "format_overhead": 0.05}, "and format overhead"),
        ({"basis": "usable", "reduction": None}, "whether the capacity includes"),
        ({"basis": "usable", "includes_reduction": "yes", "reduction": None}, "does not say how much"),
        ({"basis": "usable", "includes_reduction": "yes", "reduction": 0.5}, "does not say how much"),
        ({"basis": "usable", "reduction": 2}, "whether the capacity includes"),
        ({"basis": "usable", "reduction": "varies"}, "whether the capacity includes"),
    ],
)
def test_a_capacity_that_cannot_be_converted_is_not_answered(judge, terms, reason):
    answer = judge(tier(9000, **terms))["answers"]["R12"]
    assert (answer["result"], answer["quoted"]) == ("not answered", None)
    assert reason in answer["reason"]


def test_a_price_per_usable_tb_beside_a_reduced_capacity_is_flagged(judge):
    terms = {"basis": "usable", "reduction": 2, **priced(500)}
    bids = [judge(tier(quoted(900), includes_reduction=said, **terms)) for said in ("yes", "no")]
    assert ["includes reduction" in (bid["answers"]["R12"]["flags"] or "") for bid in bids] == [True, False]


@pytest.mark.parametrize(
    ("price", "each", "terms"),
    [
        (priced(171_000, "whole tier"), 500, "USD one-off"),
        (priced("$171k", "total", "once"), 500, "USD one-off"),
        (priced(342, "per raw TB"), 500, "USD one-off"),
        (priced(20, period="per month", currency="€"), 20, "EUR per month"),
        (priced(120, "per effective TB", "per year", "gbp"), 30, "GBP per month"),
    ],
)
def test_price_per_usable_tb(judge, price, each, terms):
    shared = judge(tier(500, basis="raw", **OVERHEADS, reduction=3, includes_reduction="no", **price))["tiers"][
        "shared"
    ]
    assert (shared["unit_price"], shared["tier_price"], shared["terms"]) == (each, each * 342, terms)


@pytest.mark.parametrize(
    ("price", "why"),
    [
        (priced(None), "no price given"),
        (priced("€500"), "the price is unclear"),
        (priced({"offered": 0.02, "unit": "/GB"}), "the price is unclear"),
        (priced(500, currency="$"), "the price needs its currency"),
        (priced(500, period=None), "the price needs its period"),
        (priced(500, None), "the price needs its basis"),
        (priced(500, "whole tier"), "the price needs a usable capacity"),
        (priced(500, "per raw TB"), "a price per raw TB needs the protection and overheads"),
        (priced(500, "per effective TB"), "a price per effective TB needs the data reduction"),
    ],
)
def test_a_price_that_lacks_its_terms_is_not_worked_out(judge, price, why):
    shared = judge(tier(500, basis="raw", reduction=None, **price))["tiers"]["shared"]
    assert (shared["unit_price"], shared["rank"], shared["ranking"]) == (None, None, why)


def test_prices_are_ranked_only_on_the_same_terms_and_tier(tmp_path):
    prices = [
        priced(600),
        priced(500),
        priced(10, currency="EUR"),
        priced(20, period="per month"),
        priced(228, period="per year"),
        priced(600),
    ]
    bids = [tier(300, basis="usable", **price) for price in prices]
    bids[0] |= tier(100, "R14", basis="usable", **priced(1))
    judged = comparison_json(compared(tmp_path, *bids))["bids"]
    assert [bid["tiers"]["shared"]["rank"] for bid in judged] == [2, 1, None, 2, 1, 2]
    assert judged[0]["tiers"]["archive"]["ranking"] == "not ranked: no other in USD one-off"


def test_half_a_cent_rounds_up_as_in_a_spreadsheet(judge):
    # 300.5 × 0.05 = 15.025
    assert judge(tier(300.5, basis="usable", **priced(0.05)))["tiers"]["shared"]["tier_price"] == 15.03


def test_a_protection_that_cannot_be_read_converts_nothing(judge):
    answer = judge(tier(900, basis="raw", protection="8+2 or 16+3"))["answers"]["R12"]
    assert (answer["result"], answer["reason"]) == ("not answered", "a raw capacity needs its protection, as 8+2 or 3x")
