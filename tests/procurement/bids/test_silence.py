"""Removing an answer never improves a bid's verdict, total, flags or rank."""

import random
from functools import cache

import pytest

from tests.support.bids import PLAN, save_table
from tests.support.examples import evaluate
from workbook.procurement.bids.award_terms import AwardTerms
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.tender import tender_fingerprint

OWN = [
    {"id": "keys", "text": "Encryption"},
    {"id": "call", "text": "Response", "level": "should", "threshold": "4 h", "best": "1 h", "direction": "at most"},
    {"id": "fast", "text": "Writes", "level": "should", "about": "R02", "threshold": "20 GB/s", "best": "60 GB/s",
     "direction": "at least"},
]  # fmt: skip
COLUMNS = ("ID", "Offered", "Quoted or measured", "Source", "Configuration date", "Window", "Clients")
AWARD_TERMS = AwardTerms(3, 0.05, {}, 0.1)
RATES = {"R01": 10, "R02": 20, "R05": 10, "R06": 2, "R07": 0.625, "R08": 1.25}


@cache
def plan():
    data = [{"name": "corpus", "size": "230 TB", "annual_growth": "20%"}]  # 358 TB in the first year
    return evaluate(PLAN | {"data": data, "site": {"planning_years": 3, "delivery": "phased"}, "requirements": OWN})


def random_bid(chance, slips):
    """Rows by id. With a chance of `slips`, a cell has something that fails, is flagged or cannot be read."""

    def usually(good, *others):
        return chance.choice(others) if chance.random() < slips else good

    def offer(text, clients=16):
        status = chance.choice(["measured", "quoted"])
        evidence = usually("Report", "", "TBD"), usually("2026-09-14", ""), usually("30 min", "")
        return [text, status, *evidence, usually(clients, 4, 160)]

    def rate(least, unit, clients=16):
        return offer(f"{least * usually(chance.choice([1.5, 2]), 0.5, 0):g} {unit}", clients)

    bid = {id: rate(least, "GB/s", 1 if id in ("R07", "R08") else 16) for id, least in RATES.items()}
    bid |= {"R03": rate(5000, "ops/s"), "R09": rate(143, "Gb/s"), "R10": rate(286, "Gb/s")}
    bid |= {"R04": offer(usually("yes", "no")), "R19-train": offer(usually("90 s", "9 s", "200 s"))}
    bid |= {"R04.read": rate(10, "GB/s")[:1], "R04.write": rate(20, "GB/s")[:1], "R04.metadata": ["7500 ops/s"]}
    bid |= {"keys": [usually("yes", "no")], "call": offer(chance.choice(["1 h", "3 h", "9 h"]))}
    basis, includes = chance.choice(["usable", "raw"]), chance.choice(["yes", "no"])
    terms = {
        "basis": basis,
        "protection": "8+2",
        "spare_fraction": chance.choice(["0%", "10%", "40%"]),
        "format_overhead": usually("2%", "some"),
        "reduction": chance.choice([1, 1, 2]),
        "includes_reduction": usually(includes, "perhaps"),
        "price": chance.randint(300, 700),
        "price_basis": chance.choice(["per usable TB", "per raw TB", "per effective TB"]),
        "period": chance.choice(["one-off", "per year"]),
        "currency": "USD",
        "support_share": chance.choice(["0%", "15%"]),
        "power": usually("5 kW", "a lot"),
        **{name: usually(chance.choice([0, 900]), "ask us") for name in ("subscription", "support", "fees")},
        "expansion_price": chance.choice([100, 900]),
    }
    bid["R12"] = offer(f"{chance.choice([400, 600, 1600])} TB")
    return bid | {f"R12.{name}": [value] for name, value in terms.items()}


def standing(folder, bid, rivals):
    """The first bid's, with less being better in each."""
    mark = {"fingerprint": [tender_fingerprint(plan().inventory)]}
    rows = [COLUMNS, *([id, *cells] for id, cells in (mark | bid).items())]
    comparison = Comparison(plan(), [save_table(folder / "own.csv", rows), *rivals], AWARD_TERMS)
    judged, row = comparison.judged[0], comparison.award.bids[0].row
    return {
        "misses a must": judged.summary.text("result") != "pass",
        "requirements not passed": -sum(each.text("result") == "pass" for each in judged.results.values()),
        "total": row.number("total") or float("inf"),
        "flags": judged.summary.number("flagged"),
        "rank": row.number("rank"),
    }


def with_less(bid, chance):
    """The bid without each row in turn, and without one cell of each row that has evidence."""
    for id, cells in bid.items():
        yield id, {other: bid[other] for other in bid if other != id}
        if cells[1:]:
            at = chance.randrange(len(cells))
            yield f"{id}, {COLUMNS[at + 1]}", bid | {id: [*cells[:at], "", *cells[at + 1 :]]}


@pytest.mark.seeds(3)
def test_removing_an_answer_never_improves_a_bid(tmp_path, seed):
    chance = random.Random(seed)
    rows = [COLUMNS, *([id, *cells] for id, cells in random_bid(chance, chance.choice([0, 0.1])).items())]
    rivals, bid = [save_table(tmp_path / "rival.csv", rows)], random_bid(chance, (0, 0.05, 0.2, 0.05)[seed % 4])
    for _ in range(seed % 3):  # a bid that has already left something out
        bid = chance.choice(list(with_less(bid, chance)))[1]
    before, moved = standing(tmp_path, bid, rivals), set()
    for removed, less in with_less(bid, chance):
        after = standing(tmp_path, less, rivals)
        assert [name for name in before if after[name] < before[name]] == [], removed
        moved |= {name for name in before if after[name] > before[name]}
    assert moved
