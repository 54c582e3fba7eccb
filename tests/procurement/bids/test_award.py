"""Totals by hand and by LibreOffice, the order of rank, and how far the weights can move."""

import csv
import io
import json
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.procurement.bids.test_comparison_book import address, assert_same
from tests.support import bids as small
from tests.support.cells import Cells
from tests.support.examples import ROOT, evaluate
from workbook.calculation.evaluation import Evaluation
from workbook.cli import main
from workbook.inventory.read import read_inventory
from workbook.procurement.bids.award_document import award_bytes
from workbook.procurement.bids.award_terms import AwardTerms, read_award_terms
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.comparison_book import comparison_bytes
from workbook.procurement.bids.report import comparison_json
from workbook.procurement.tender import tender_fingerprint
from workbook.sources import load_input

TENDER = ROOT / "docs/tender"
PLAN = read_inventory(TENDER / "plan.yaml")
AWARD_TERMS = AwardTerms(5, 0.08, {"EUR": 1.1}, 0.15)

# (200 TB × 1.1^year + 30 TB) ÷ 0.8, rounded up as the tender states it: 313, 340, 371, 404, 441.
KW = 8760 * 0.15
BY_HAND = {
    # 200,000 for 360 TB, 10,000 of fees, 25% of all purchases, 5 kW, and 600 for each further TB.
    "A": [
        210_000 + 50_000 + 5 * KW,
        50_000 + 5 * KW,
        6_600 + 0.25 * 206_600 + 5 * KW,
        19_800 + 0.25 * 226_400 + 5 * KW,
        22_200 + 0.25 * 248_600 + 5 * KW,
    ],
    # 260,000 for 400 TB, 15,000 of fees, 12,000 a year, 6 kW, and 550 for each further TB.
    "B": [each + 12_000 + 6 * KW for each in (275_000, 0, 0, 4 * 550, 37 * 550)],
    # 21 EUR a month for each TB, and 5,000 EUR of fees.
    "C": [1.1 * each for each in (5_000 + 252 * 340, 252 * 340, 252 * 371, 252 * 404, 252 * 441)],
    "D": [each + 8_000 + 9 * KW for each in (120_000, 0, 0, 0, 0)],
    "E": [
        238_000 + 18_400 + 5 * KW,
        18_400 + 5 * KW,
        6_600 + 0.08 * 236_600 + 5 * KW,
        19_800 + 0.08 * 256_400 + 5 * KW,
        22_200 + 0.08 * 278_600 + 5 * KW,
    ],
}
TOTALS = {name: sum(paid / 1.08**year for year, paid in enumerate(years)) for name, years in BY_HAND.items()}


def compared(letters="ABCDE", plan=PLAN, folder=TENDER, **terms):
    paths = [folder / f"supplier-{letter.lower()}.csv" for letter in letters]
    return Comparison(Evaluation(plan), paths, replace(AWARD_TERMS, **terms))


def awards(comparison):
    return {bid["supplier"][-1]: bid["award"] for bid in comparison_json(comparison)["bids"]}


def edited(folder, letter, *changes):
    """A folder of the five bids, with pairs of old and new text replaced in one."""
    for path in TENDER.glob("*.csv"):
        text = path.read_text()
        for old, new in changes if path.stem.endswith(letter.lower()) else ():
            assert old in text
            text = text.replace(old, new)
        (folder / path.name).write_text(text)
    return folder


def test_the_discount_rate_is_by_default_the_inventorys():
    evaluation = evaluate({"jobs": [{"name": "A", "read_rate": "1 GB/s"}], "site": {"discount_rate": "8%"}})
    assert (read_award_terms(evaluation).discount, read_award_terms(evaluation, discount="0%").discount) == (0.08, 0)


def test_totals_and_scores_are_those_worked_out_by_hand():
    found = awards(compared())
    for name, years in BY_HAND.items():
        assert found[name]["by_year"] == pytest.approx(years, abs=0.01)
        assert (found[name]["total"], found[name]["cash"]) == pytest.approx((TOTALS[name], sum(years)), abs=0.01)
    # Writes of 32, 30, 28 and 40 GB/s, on a scale from 25 to 50, earn their part of a weight of 2.
    earned = {"A": 6 + 0.56, "B": 4 + 0.4, "C": 6 + 0.24, "E": 2 + 1.2}
    for name, weight in earned.items():
        assert found[name]["score"] == pytest.approx(70 * TOTALS["B"] / TOTALS[name] + 30 * weight / 8)
    assert sorted(found, key=lambda name: found[name]["rank"]) == list("BCEAD")


def test_libreoffice_gives_the_same_totals_and_follows_changes(libreoffice):
    comparison = compared()
    data, award = comparison_bytes(comparison), comparison.award
    saved = Cells(libreoffice.save(data))
    assert_same(Cells(data), saved)
    totals = [saved[address(comparison, each.row, "total")] for each in award.bids]
    assert totals == pytest.approx(list(TOTALS.values()), abs=0.01)

    changes = {"discount": 0.03, "cost_weight": 0.4, "power_price": 0.3}
    edits = [("set_value", address(comparison, award.terms_row, name), value) for name, value in changes.items()]
    assert_same(Cells(comparison_bytes(compared(**changes))), Cells(libreoffice.save(data, edits)))


def test_a_failing_bid_is_last_at_any_weight_and_keeps_its_rank_by_price():
    for weight in (0, 1):
        (bid,) = (each for each in comparison_json(compared(cost_weight=weight))["bids"] if each["result"] == "fail")
        assert (bid["award"]["rank"], bid["tiers"]["shared"]["rank"]) == (5, 1)
    assert comparison_json(compared("D"))["award"]["winner"] is None


def test_an_unanswered_must_cannot_win_and_holds_up_no_award(tmp_path):
    comparison = compared("BE", folder=edited(tmp_path, "B", ("encryption,yes", "encryption,partly")))
    award = comparison_json(comparison)["award"]
    assert (awards(comparison)["B"]["rank"], award["winner"]) == (2, "Supplier E")
    assert "Supplier B" not in "".join(award["conditions"])


def test_no_currency_is_converted_without_a_rate():
    comparison = compared(rates={})
    found = awards(comparison)["C"]
    assert (found["total"], found["rank"]) == (None, 4)
    assert found["no_total"] == "shared tier: no rate of exchange is stated for EUR"
    assert "Supplier C meets every must, but cannot win" in comparison_json(comparison)["award"]["conditions"][0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("support,12000", "support,18%", "support: unclear"),
        ("support,12000", "support,12000 EUR", "support: unclear"),
        ("price,260000", "price,", "no price given"),
        ("power,6,kW", "power,6,kWh", "power: unclear"),
        ("R12.support,12000,,,,,,,\n", "", "support: not stated"),
        ("expansion_price,550", "expansion_price,", "expansion price: not stated"),
    ],
)
def test_an_unclear_or_unstated_cost_gives_no_total_rather_than_a_low_one(tmp_path, old, new, reason):
    found = awards(compared(folder=edited(tmp_path, "B", (old, new))))["B"]
    assert (found["total"], found["no_total"]) == (None, f"shared tier: {reason}")


def test_the_total_is_over_all_tiers_and_needs_each(tmp_path):
    shared = small.tier(300, basis="usable", **small.priced(500), **small.NO_OTHER_COSTS | {"support_share": 10})
    archive = small.tier(
        80,
        "R14",
        basis="usable",
        **small.priced(24, period="per year", currency="EUR"),
        **small.NO_OTHER_COSTS | {"expansion_price": 24},
    )
    found = awards(small.compared(tmp_path, shared | archive, shared, archive, terms=AwardTerms(2, 0.25, {"EUR": 2})))
    # The archive is 20 TB short of 100, and is topped up at its expansion price.
    yearly = 15_000 + 100 * 24 * 2
    assert found["A"]["total"] == pytest.approx(150_000 + yearly + yearly / 1.25)
    assert [found[name]["no_total"] for name in "BC"] == [
        f"{tier} tier: no price given" for tier in ("archive", "shared")
    ]


def test_a_subscription_may_stand_alone(tmp_path):
    folder = edited(
        tmp_path, "C", ("R12.price,21", "R12.price,included"), ("subscription,0", "subscription,85680")
    )  # 21 × 12 × 340
    assert awards(compared(folder=folder))["C"]["total"] == pytest.approx(TOTALS["C"], abs=0.01)


def test_a_flagged_winner_is_recommended_only_on_conditions():
    award = comparison_json(compared("ADE", cost_weight=1))["award"]
    assert award["winner"] == "Supplier E" and "without a flag is Supplier A" in award["conditions"][0]


def test_a_blank_cost_is_not_0_on_a_sheet_of_release_0_2_0_either(tmp_path):
    folder = edited(tmp_path, "B", (tender_fingerprint(PLAN), PLAN.fingerprint), ("subscription,0", "subscription,"))
    (bid,) = comparison_json(compared("B", folder=folder))["bids"]
    assert (bid["sheet"], bid["award"]["no_total"]) == ("as issued", "shared tier: subscription: not stated")


def with_budget(amount):
    return load_input(TENDER / "plan.yaml", [f"site.budget={amount}"]).inventory


def test_the_winner_is_told_against_the_budget():
    left = 450_000 - sum(BY_HAND["B"])
    assert awards(compared())["B"]["headroom"] == pytest.approx(left)
    assert f"which leaves {left:,.0f} of the budget of 450,000" in award_bytes(compared(), ".md").decode()


@pytest.mark.parametrize(
    ("letters", "budget", "advice"),
    [("BC", 450_000, "choose Supplier B, the best bid within it"), ("BC", 300_000, "No bid that can win is")],
)
def test_a_winner_over_the_budget_has_that_as_its_first_condition(tmp_path, letters, budget, advice):
    folder = edited(tmp_path, "C", ("quotas,yes,,,,,,,", "quotas,yes,,,,,,,from May"))
    award = comparison_json(compared(letters, with_budget(budget), folder, cost_weight=0))["award"]
    first, second = award["conditions"]
    assert award["winner"] == "Supplier C" and "has flags" in second
    assert f"over the budget of {budget:,} USD by {sum(BY_HAND['C']) - budget:,.0f}." in first and advice in first


def test_the_budget_is_for_the_planning_years_alone():
    assert awards(compared("B", years=7))["B"]["headroom"] == pytest.approx(450_000 - sum(BY_HAND["B"]))
    assert "the totals cover only 3" in comparison_json(compared("B", years=3))["award"]["conditions"][0]


def test_a_total_under_a_fifth_of_the_next_is_held_until_it_is_confirmed(tmp_path):
    in_thousands = [("price,260000", "price,260"), ("support,12000", "support,12"), ("fees,15000", "fees,15")]
    folder = edited(tmp_path, "B", *in_thousands)
    held = comparison_json(compared("ABC", folder=folder))
    assert (held["award"]["winner"], [bid["award"]["held"] for bid in held["bids"]]) == (None, [False, True, False])
    assert "under a fifth of the next" in held["award"]["conditions"][0]
    assert compared("ABC", folder=folder, confirmed=["Supplier B"]).award.winner.supplier == "Supplier B"
    assert compared("B", folder=folder).award.winner.supplier == "Supplier B"


@pytest.mark.parametrize(("evidence", "winner", "earned"), [("measured", "Supplier F", 2), ("quoted", "Supplier B", 0)])
def test_measured_speed_beats_a_price_that_is_a_little_lower(tmp_path, evidence, winner, earned):
    text = (TENDER / "supplier-b.csv").read_text().replace("r B", "r F").replace("260000", "270400")
    (edited(tmp_path, "") / "supplier-f.csv").write_text(
        text.replace("R02,30,GB/s,measured", f"R02,400,GB/s,{evidence}")
    )
    found = comparison_json(compared("BF", folder=tmp_path))
    assert (found["award"]["winner"], found["bids"][1]["answers"]["faster"]["earned"]) == (winner, earned)


def test_a_scale_may_run_downwards():
    rows = tuple(each._replace(best=1.0) if each.id == "response" else each for each in PLAN.requirements)
    bids = comparison_json(compared(plan=replace(PLAN, requirements=rows)))["bids"]
    # 2, 8, 1, 24 and 4 hours, on a scale from 4 to 1.
    assert [bid["answers"]["response"]["earned"] for bid in bids] == pytest.approx([2 * 2 / 3, 0, 2, 0, 0])


def test_the_appendix_states_the_terms_that_compare_uses():
    options = ["--years=6", "--discount=5%", "--rate=EUR=1.1", "--power-price=0.2", "--cost-weight=60%"]
    appendix = CliRunner().invoke(main, ["rfp", str(TENDER / "plan.yaml"), *options]).stdout
    comparison = compared(years=6, discount=0.05, power_price=0.2, cost_weight=0.6)
    for text in (appendix, award_bytes(comparison, ".md").decode()):
        assert "over all tiers and 6 years. Each year is paid at its start, and discounted at 5% a year." in text
        assert "One EUR is taken as 1.1 USD. A kWh costs 0.2 USD." in text and "Cost counts 60% of it" in text
    assert "| 1 | 313 |\n| 2 | 340 |\n| 3 | 371 |\n| 4 | 404 |\n| 5 | 441 |\n| 6 | 480.4 |" in appendix


def test_equal_bids_tie(tmp_path):
    (edited(tmp_path, "") / "supplier-f.csv").write_text((TENDER / "supplier-b.csv").read_text().replace("r B", "r F"))
    assert b"Supplier B and Supplier F tie" in award_bytes(compared("BF", folder=tmp_path), ".md")


def test_the_winner_changes_just_outside_each_range_and_not_inside():
    def winner(of, weight):
        if of == "total cost":
            return compared(cost_weight=weight).award.winner.supplier
        rows = tuple(each._replace(weight=weight) if each.id == of else each for each in PLAN.requirements)
        return compared(plan=replace(PLAN, requirements=rows)).award.winner.supplier

    ranges = list(compared().award.weight_ranges())
    assert [each.of for each in ranges] == ["total cost", "rebuild", "response", "quotas", "faster"]
    assert (ranges[3].low, ranges[3].high, winner("quotas", 0), winner("quotas", 99)) == (
        None,
        None,
        *["Supplier B"] * 2,
    )
    for each in ranges[:3] + ranges[4:]:
        limit, step, rival = (each.low, -1e-4, each.below) if each.high is None else (each.high, 1e-4, each.above)
        assert (winner(each.of, limit - step), winner(each.of, limit + step)) == ("Supplier B", rival)


def test_the_award_document_gives_reasons_points_and_a_chart():
    text = award_bytes(compared(), ".md").decode()
    assert f"Recommended: Supplier B, at {TOTALS['B']:,.0f} USD over 5 years." in text
    assert f"It costs {TOTALS['A'] - TOTALS['B']:,.0f} USD more than Supplier B, chiefly in support." in text
    assert 'R02 Write burst (at least 25 GB/s) – pass, flagged: Their note: "not synced: buffered writes only".' in text
    assert "chiefly in support. But its write rate would save 292,000 USD of GPU time" in text  # 160 a day
    assert "Supplier D fails R02 Write burst (20% short)" in text and "<!-- chart" not in text
    first_page = text.partition("<!-- new page -->")[0]
    assert "400 TB on the shared tier, reads of 42 GB/s and writes of 30 GB/s" in first_page
    assert f"The first year takes {BY_HAND['B'][0]:,.0f} USD" in first_page and "Approved by" in first_page
    assert "(their R19-training_1)" in text.replace("\\", "")
    assert "Approved by" not in award_bytes(compared("D"), ".md").decode()
    with zipfile.ZipFile(io.BytesIO(award_bytes(compared(), ".docx"))) as package:
        assert b"<c:v>260000</c:v>" in package.read("word/charts/chart1.xml")


def test_stalls_and_recovery_follow_each_bids_rates(tmp_path):
    bids = comparison_json(compared("BDE", folder=edited(tmp_path, "E", ("R02,40", "R02,"))))["bids"]
    fast, slow, silent = (bid["served"] for bid in bids)
    # 3 TB of saves at 30 and 20 GB/s, every 900 s, stop 384 GPUs at 2.50 an hour.
    assert (fast["longest_pause"], slow["longest_pause"]) == pytest.approx((100, 150))
    assert (fast["stall_cost"], slow["stall_cost"]) == pytest.approx((2560, 3840))
    assert (silent["longest_pause"], silent["stall_cost"]) == (None, None)
    # 390 s of other stages, and 3 TB at 42 GB/s less 8 of warm reads.
    time = 390 + 3000 / 34
    assert fast["recoveries"]["Full restart"] == pytest.approx(
        {"time": time, "cost": time * 960 / 3600, "within_rto": True}
    )


def run(*options):
    arguments = ["compare", TENDER / "plan.yaml", TENDER / "supplier-b.csv", *options]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_years_are_the_inventorys_unless_given_and_a_missed_should_fails_nothing(tmp_path):
    done = run("--discount", "0", "--format", "json", "-o", tmp_path / "award.md")
    assert (done.exit_code, json.loads(done.stdout)["bids"][0]["award"]["total"]) == (
        0,
        275_000 + 5 * 12_000 + 41 * 550,
    )
    assert "Power is left out" in (tmp_path / "award.md").read_text(encoding="utf-8")
    assert "Give --years" in run("--set", "site.planning_years=1.5", "-o", tmp_path / "award.md").stdout


@pytest.mark.parametrize(
    "option",
    [
        "--discount=8",
        "--discount=-1%",
        "--rate=EUR",
        "--rate=EUR=0",
        "--rate=usd=2",
        "--cost-weight=120%",
        "--confirmed=Nobody",
    ],
)
def test_a_wrong_option_is_named(option):
    done = run(option)
    assert done.exit_code == 2 and option.split("=")[0] in done.stderr


@pytest.mark.parametrize("price", ["250.000", "250,000", "1.125"])
def test_a_price_with_two_readings_gives_no_total_whatever_else_the_bid_holds(price, tmp_path):
    with (TENDER / "supplier-a.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    offered = next(row for row in rows if "Offered" in row).index("Offered")
    next(row for row in rows if row[:1] == ["R12.price"])[offered] = price
    bids = [str(small.save_table(tmp_path / "a.csv", rows)), str(TENDER / "supplier-b.csv")]
    done = CliRunner().invoke(main, ["compare", str(TENDER / "plan.yaml"), *bids, "--years", "5", "--format", "json"])
    assert [bid["award"]["total"] is None for bid in json.loads(done.stdout)["bids"]] == [True, False]
    assert f"{price} could be" in done.stderr
