import io
import random
import re

import openpyxl
import pytest

from tests.support.bids import EVIDENCE, MIXED, NO_OTHER_COSTS, compared, priced, quoted, tier
from tests.support.cells import Cells
from workbook.procurement.bids.award_terms import AwardTerms
from workbook.procurement.bids.comparison_book import comparison_bytes, placement_of

FUNCTIONS_OF_2007 = """AND COUNT COUNTIF COUNTIFS FIND IF ISNUMBER LEFT LEN LOWER MID N NOT OR ROUND ROUNDDOWN ROUNDUP
                       ROWS SUBSTITUTE SUM SUMPRODUCT TRIM UPPER VALUE"""
TERMS = {"protection": "8+2", "spare_fraction": 0, "format_overhead": 0, **NO_OTHER_COSTS}
FIRST = {"R01": {"offered": 12, **EVIDENCE}, **MIXED, **tier(300, basis="usable", **TERMS, **priced(500))}
SECOND = {"R01": quoted(9), **tier(400, basis="raw", **TERMS, **priced(160_800, "whole tier"))}


def address(comparison, row, name):
    return placement_of(comparison).area(row.target(name)).address()


def assert_same(ours, theirs):
    assert not ours.errors()
    assert ours.formulas.keys() == theirs.formulas.keys()
    for key, formula in ours.formulas.items():
        stored, fresh = ("" if each.values[key] is None else each.values[key] for each in (ours, theirs))
        assert fresh == (stored if isinstance(stored, str) else pytest.approx(stored, rel=1e-9)), (key, formula)


def random_bid(chance):
    def any_of(*choices):
        return chance.choice((*choices, None, "see notes"))

    def offer(near):
        evidence = {name: value for name, value in EVIDENCE.items() if chance.random() < 0.8}
        offered = any_of(near, near * 2, round(near * chance.uniform(0.5, 1.5), 3), 0)
        return {"offered": offered, **evidence, "clients": any_of(1, 8, 16, 64)}

    near = {"R01": 10, "R02": 20, "R03": 5000, "R07": 0.625, "R19-train": 100}
    near |= {"R04.read": 10, "R04.write": 20, "R04.metadata": 5000}
    bid = {id: offer(value) for id, value in near.items()} | {"R04": any_of("yes", "yes", "no")}
    for id in ("R12", "R14"):
        bid |= tier(
            offer(400),
            id,
            basis=any_of(*["usable", "raw"] * 3),
            protection=any_of("8+2", "14+2", "3x"),
            spare_fraction=any_of(0, 5, 12.5),
            format_overhead=any_of(0, 2, 7),
            reduction=any_of(1, 1.5, 4),
            includes_reduction=any_of("yes", "no", "no"),
            price=any_of(0, 450, 19.99, 250_000),
            price_basis=any_of("whole tier", "per usable TB", "per raw TB", "per effective TB"),
            period=any_of("one-off", "per month", "per year"),
            currency=any_of(*["USD"] * 6, "EUR"),
            **{name: any_of(*[0, 7] * 9) for name in NO_OTHER_COSTS},
        )
    return bid


@pytest.mark.seeds(1)
def test_libreoffice_agrees_with_every_stored_value(tmp_path, libreoffice, seed):
    chance = random.Random(seed)
    data = comparison_bytes(
        compared(tmp_path, FIRST, SECOND, *(random_bid(chance) for _ in range(6)), terms=AwardTerms(2, 0.05))
    )
    assert_same(Cells(data), Cells(libreoffice.save(data)))


def test_the_front_sheet_follows_a_changed_offer(tmp_path, libreoffice):
    comparison = compared(tmp_path, FIRST, SECOND)
    first, second = comparison.judged
    edits = [
        ("set_value", address(comparison, second.offers["R01"], "quoted"), 15),
        ("set_value", address(comparison, first.offers["R04"], "together"), "no"),
        ("set_value", address(comparison, first.tiers["shared"], "basis"), "raw"),
        ("set_value", address(comparison, second.tiers["shared"], "price"), 96_000),
    ]
    before = comparison_bytes(comparison)
    edited = Cells(libreoffice.save(before, edits))
    rebuilt = compared(
        tmp_path, FIRST | {"R04": "no", "R12.basis": "raw"}, SECOND | {"R01": quoted(15), "R12.price": 96_000}
    )
    assert_same(Cells(comparison_bytes(rebuilt)), edited)
    row = {value: key[1][1:] for key, value in edited.values.items() if key[0] == "Comparison" and key[1][0] == "A"}
    places = [f"K{row['R01']}", f"H{row['R04']}", f"F{row['R12']}"]
    assert [Cells(before)[f"Comparison!{place}"] for place in places] == ["fail", "pass, flagged", 300]
    assert [edited[f"Comparison!{place}"] for place in places] == ["pass", "fail, flagged", 240]


def test_formulas_are_those_that_any_spreadsheet_has(tmp_path):
    formulas = Cells(comparison_bytes(compared(tmp_path, FIRST, SECOND))).formulas.values()
    used = {name for formula in formulas for name in re.findall(r"([\w.]+)\(", re.sub('"[^"]*"', "", formula))}
    assert used == set(FUNCTIONS_OF_2007.split())
    assert max(map(len, formulas)) < 8192


def test_quoted_measured_and_required_rates_share_no_column(tmp_path):
    cells = Cells(comparison_bytes(compared(tmp_path, {"R01": {"offered": 12.25, **EVIDENCE}, "R02": 23.75})))
    required, measured, quoted = (
        {(sheet, place.rstrip("0123456789")) for (sheet, place), value in cells.values.items() if value == rate}
        for rate in (20, 12.25, 23.75)
    )
    assert len(measured) == len(quoted) == 3
    assert len(required | measured | quoted) == len(required) + 6


def test_a_suppliers_text_stays_text(tmp_path, libreoffice):
    texts = ["=1+1", "<r>x</r>", "#N/A!", '"&A1&"', "*"]

    def bid(text):
        offer = {"offered": 12, **EVIDENCE, "source": f"{text} report", "notes": text, "required": text}
        return {"supplier": text, "R01": offer, "R02": text, **tier(1, basis=text)}

    comparison = compared(tmp_path, *map(bid, texts))
    data = comparison_bytes(comparison)
    saved = Cells(libreoffice.save(data))
    assert_same(Cells(data), saved)
    for text, column, judged in zip(texts, "FILOR", comparison.judged, strict=True):
        assert saved[f"Comparison!{column}4"].strip() == text
        source = address(comparison, judged.offers["R01"], "source")
        assert saved[source].strip() == f"{text} report"  # a bare mark would be a placeholder
        assert judged.results["R01"].number("measured") == 12


def test_the_same_bids_give_the_same_bytes(tmp_path):
    assert comparison_bytes(compared(tmp_path, FIRST)) == comparison_bytes(compared(tmp_path, FIRST))


def test_a_long_number_widens_its_column(tmp_path):
    data = comparison_bytes(compared(tmp_path, {"R03": 5000}, {"R03": 2_000_000_000}))
    sheet = openpyxl.load_workbook(io.BytesIO(data), data_only=True)["Comparison"]
    (cell,) = (cell for row in sheet.iter_rows() for cell in row if cell.value == 2e9)
    assert sheet.column_dimensions[cell.column_letter].width > len("2,000,000,000") + 2
