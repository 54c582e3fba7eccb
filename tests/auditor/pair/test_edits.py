"""What each kind of edit is taken for. The expected figures are worked out by hand from the small book below."""

import copy

import pytest

from tests.support.foreign import workbook_bytes
from tests.support.public import public
from workbook import audit

ROWS = [
    ["Item", "Units", "Price", "Cost"],
    ["Disks", 10, 2, "=B2*C2"],
    ["Cables", 5, 4, "=B3*C3"],
    ["Racks", 2, 30, "=B4*C4"],
    ["Total", None, None, "=SUM(D2:D4)"],
    [],
    ["Tax", 0.5],
    ["To pay", "=D5*(1+tax)"],
    ["Price of racks", '=VLOOKUP("Racks",A2:D4,3,FALSE)'],
]
NAMES = {"tax": "Quote!$B$7"}
PAY = "Quote!B8"  # 150


def quote(names=NAMES, **cells):
    rows = [row + [None] * (6 - len(row)) for row in copy.deepcopy(ROWS)]
    for address, content in cells.items():
        rows[int(address[1:]) - 1]["ABCDEF".index(address[0])] = content
    return workbook_bytes({"Quote": rows}, names)


def found(report):
    return [(finding["code"], finding["cell"]) for finding in report["findings"]]


def moved(item):
    return {cell: (change["from"], change["to"]) for cell, change in item["impact"].items()}


def test_a_constant_is_an_input_change_named_by_its_labels_or_its_name(audit_pair):
    report = audit_pair(quote(B3=10, B7="=0.5*2"), quote())
    units, tax = report["input_changes"]
    assert (report["verdict"], units["subject"], units["name"], tax["name"]) == (
        "inputs-changed",
        "Cables",
        "Units",
        "tax",
    )
    assert (units["from"], units["to"], moved(units), moved(tax)) == (5, 10, {PAY: (200, 240)}, {PAY: (180, 240)})
    assert [report["figures"][PAY][key] for key in ("issued", "intended", "actual")] == [150, 240, 240]


def test_each_effect_is_that_of_its_finding_alone(audit_pair):
    report = audit_pair(quote(D2=0, D4="=B4*C4+10"), quote())
    assert found(report) == [("pasted-value", "Quote!D2"), ("formula-changed", "Quote!D4")]
    assert [moved(finding) for finding in report["findings"]] == [{PAY: (150, 120)}, {PAY: (150, 165)}]
    assert report["figures"][PAY]["actual"] == 135


def test_a_fill_is_one_finding(audit_pair):
    report = audit_pair(quote(D2="=B2+C2", D3="=B3+C3", D4="=B4+C4"), quote())
    assert (found(report), moved(report["findings"][0])) == ([("formula-changed", "Quote!D2:D4")], {PAY: (150, 79.5)})


def test_respellings_and_a_renamed_name_are_no_change(audit_pair):
    new = quote({"vat": "Quote!$B$7"}, D2="= c2 * $B$2", D5="=+sum(Quote!D2:D4)", B8="=(vat+1)*D5")
    assert audit_pair(new, quote())["verdict"] == "clean"


@pytest.mark.parametrize(
    ("cells", "code", "cell", "reason"),
    [
        ({"D3": "=B3*[1]Prices!A1"}, "broken-formula", "D3", "it reads another file"),
        ({"D3": "=D5*2"}, "broken-formula", "D3", "depends on itself"),
        ({"D3": "=CEILING(B3*C3,50)"}, "formula-changed", "D3", "CEILING, which is outside the tested list"),
        ({"B3": "=B3"}, "formula-changed", "B3", "depends on itself"),
        ({"D3": "=B3*("}, "formula-changed", "D3", "cannot be read"),
        ({"B3": "5"}, "bad-input", "B3", "when text counts as a number"),
    ],
)
def test_an_effect_that_cannot_be_trusted_gives_the_reason(cells, code, cell, reason, audit_pair):
    (finding,) = audit_pair(quote(**cells), quote())["findings"]
    assert (finding["code"], finding["cell"], finding["impact"]) == (code, f"Quote!{cell}", "unverified")
    assert reason in finding["reason"]


def test_an_error_that_follows_from_an_input_is_found_where_it_starts(audit_pair):
    (finding,) = audit_pair(quote(E3="=D3/B3", B3=0), quote(E3="=D3/B3"))["findings"]
    assert (finding["code"], finding["cell"], finding["impact"]) == ("broken-formula", "Quote!E3", "unverified")
    assert "the error follows from other cells" in finding["reason"]


@pytest.mark.parametrize("text", ["5 pcs", "USD 1,200", "$5", "1\u00a0200", "(5)", "ask"])
def test_text_over_a_number_is_found_where_it_was_typed(text, audit_pair):
    report = audit_pair(quote(B3=text, C3=6), quote())
    assert (found(report), report["findings"][0]["subject"]) == ([("bad-input", "Quote!B3")], "Cables")
    assert [change["path"] for change in report["input_changes"]] == ["Cables, Price"]
    assert report["figures"][PAY]["intended"] == 165


def test_a_new_row_is_not_named_by_text_in_a_numbers_place(audit_pair):
    def order(*items):
        rows = [[*item, f"=B{row}*C{row}"] for row, item in enumerate(items, 1)]
        return workbook_bytes({"Order": [*rows, ["All", None, None, f"=SUM(D1:D{len(rows)})"]]})

    disks, fans, racks = ("Disks", 1, 2), ("Fans", 3, "tbd"), ("Racks", 4, 5)
    report = audit_pair(order(disks, fans, racks), order(disks, racks))
    assert (found(report), report["input_changes"][0]["to"]) == ([("bad-input", "Order!C2")], "Fans")


def test_a_label_and_its_value_below_a_table_do_not_take_its_heading(audit_pair):
    labels = {
        cell: figure["label"] for cell, figure in audit_pair(quote(), quote(), watch=["B8", "D5"])["figures"].items()
    }
    assert labels == {PAY: "To pay", "Quote!D5": "Total, Cost"}


def test_text_is_followed_through_a_lookup_to_the_formula_that_it_breaks(audit_pair):
    doubled = {"D4": 60, "F1": "=B9*2"}
    assert found(audit_pair(quote(**doubled, C4="ask"), quote(**doubled))) == [("bad-input", "Quote!C4")]


@pytest.mark.parametrize(
    ("rows", "findings"),
    [
        ([["Rent", 1], ["Power", "2 kUSD"], ["Fees", 4]], [("bad-input", "Bills!B2")]),
        ([["Rent", 1], ["Power", "waived"], ["Fees", 4]], []),
        ([["Rent", 1], ["Power", 2], ["Water", "3"], ["Fees", 4]], [("bad-input", "Bills!B3")]),
        ([["Rent", 1], ["Power", 2], [None, "2027 only"], ["Fees", 4]], []),
    ],
)
def test_a_total_must_not_pass_over_a_number_in_text(rows, findings, audit_pair):
    def bills(rows):
        return workbook_bytes({"Bills": [*rows, ["All", f"=SUM(B1:B{len(rows)})"]]})

    assert found(audit_pair(bills(rows), bills([["Rent", 1], ["Power", 2], ["Fees", 4]]))) == findings


@pytest.mark.parametrize("formula", ["=CEILING(D5,7)", '=INDIRECT("D"&B3)'])
def test_no_number_is_given_past_an_untested_formula_that_stores_none(formula, audit_pair):
    old, new = (quote(B8=formula, F1="=D5*2", B3=units) for units in (5, 10))
    (change,) = audit_pair(new, old)["input_changes"]
    assert (moved(change), change["left_out"]) == ({"Quote!F1": (200, 240)}, [PAY])


def test_programs_differ_on_a_number_pasted_as_text_under_a_sum_of_products(audit_pair):
    total = {"F1": "=SUMPRODUCT(B2:B4,D2:D4)"}
    assert "number stored as text" in audit_pair(quote(**total, D2="20"), quote(**total))["findings"][0]["reason"]


def test_no_number_is_given_where_a_conditional_sum_meets_an_error_further_on(audit_pair):
    shares = {"E2": "=1/D2", "E3": "=1/D3", "F1": '=SUMIF(B2:B3,">0",E2:E3)'}
    report = audit_pair(quote(**shares, D2=0), quote(**shares))
    (finding,) = report["findings"]
    assert (moved(finding), finding["left_out"]) == ({PAY: (150, 120)}, ["Quote!F1"])
    assert report["figures"]["Quote!F1"]["actual"] is None


def new_row(row, cost="=B{0}*C{0}"):
    typed = [("set_value", f"Quote!{column}{row}", value) for column, value in zip("ABC", ("Fans", 4, 5), strict=True)]
    last = ("set_formula", f"Quote!D{row}", cost.format(row)) if cost else ("set_value", f"Quote!D{row}", 99)
    return [("insert_rows", "Quote", row, 1), *typed, last]


EDITS = {
    "a row that continues its neighbours": (new_row(3), [], [("added", "Quote!A3:D3")], {"Quote!B9": (150, 180)}),
    "a row that the total misses": (
        new_row(5), [("row-not-counted", "Quote!A5:D5")], [("added", "Quote!A5:D5")], {"Quote!B9": (180, 150)},
    ),
    "a row with a typed cost": (
        new_row(3, ""), [("pasted-value", "Quote!D3")], [("added", "Quote!A3:D3")], {"Quote!B9": (180, 298.5)},
    ),
    "a plug in a row of its own": (
        [("insert_rows", "Quote", 3, 1), ("set_value", "Quote!D3", -40)],
        [("pasted-value", "Quote!D3")], [], {"Quote!B9": (150, 90)},
    ),
    "a row deleted": ([("delete_rows", "Quote", 3, 1)], [], [("removed", None)], {"Quote!B7": (150, 120)}),
    "the total deleted": (
        [("delete_rows", "Quote", 5, 1)], [("formula-cleared", "Quote!B7")], [], {"Quote!B7": (150, None)},
    ),
    "rows sorted": ([("sort", "Quote!A2:D4", 1, False)], [], [], None),
    "a heading inserted": ([("insert_rows", "Quote", 1, 1), ("set_value", "Quote!A1", "Draft")], [], [], None),
    "a column inserted in a lookup's table": (
        [("insert_columns", "Quote", 3, 1)], [("formula-changed", "Quote!B9")], [], {"Quote!B9": (30, 0)},
    ),
    "a row hidden": ([("hide_rows", "Quote!A3")], [("hidden-data", "Quote!B3:D3")], [], None),
}  # fmt: skip


@pytest.mark.parametrize("name", EDITS)
def test_rows_and_columns_that_come_and_go(name, audit_pair, libreoffice):
    edits, findings, changes, effect = EDITS[name]
    report = audit_pair(libreoffice.save(quote(), edits), quote())
    assert found(report) == findings
    assert [(change["kind"], change["cell"]) for change in report["input_changes"]] == changes
    assert effect is None or moved([*report["findings"], *report["input_changes"]][0]) == effect


def test_a_row_inserted_under_an_index_changes_what_it_reads(audit_pair, libreoffice):
    old = quote(F1="=INDEX(C2:C4,3)")
    report = audit_pair(libreoffice.save(old, [("insert_rows", "Quote", 3, 1)]), old)
    assert [(each["cell"], each["expected"], each["found"]) for each in report["findings"]] == [("Quote!F1", "30", "4")]


def test_a_row_filled_into_a_running_balance_is_no_drift(audit_pair):
    def ledger(*entries):
        rows = [[what, amount, f"=C{row}+B{row + 1}"] for row, (what, amount) in enumerate(entries, 2)]
        return workbook_bytes({"Cash": [["What", "Amount", "Balance"], ["Opening", None, 100], *rows]})

    rent, fee, sale, tax = ("Rent", -30), ("Fee", -5), ("Sale", 70), ("Tax", -9)
    report = audit_pair(ledger(rent, fee, sale, tax), ledger(rent, sale, tax))
    assert (found(report), moved(*report["input_changes"])) == ([], {"Cash!C6": (131, 126)})


def test_a_removed_row_is_priced_on_the_earlier_copy(audit_pair, libreoffice):
    new = libreoffice.save(quote(), [("set_value", "Quote!B7", 1), ("delete_rows", "Quote", 3, 1)])
    tax, removed = audit_pair(new, quote())["input_changes"]
    assert (moved(tax), moved(removed)) == ({"Quote!B7": (120, 160)}, {"Quote!B7": (150, 120)})


def test_a_number_that_turns_up_in_another_row_is_no_move(audit_pair):
    old, new = (workbook_bytes({"Sums": [[first], [second], ["=A1*A2"]]}) for first, second in ((5, 7), (7, 9)))
    report = audit_pair(new, old)
    assert (found(report), [change["to"] for change in report["input_changes"]]) == ([], [7, 9])


@pytest.mark.parametrize(("total", "codes"), [("=SUM(B2:E2)", []), ("=SUM(B2:D2)", ["row-not-counted"])])
def test_a_new_column_must_reach_the_total(total, codes, audit_pair):
    old = workbook_bytes({"Year": [["Line", "Jan", "Feb", "Mar", "All"], ["Rent", 1, 2, 3, "=SUM(B2:D2)"]]})
    new = workbook_bytes({"Year": [["Line", "Jan", "Feb", "Mar", "Apr", "All"], ["Rent", 1, 2, 3, 4, total]]})
    report = audit_pair(new, old)
    assert [code for code, _ in found(report)] == codes
    assert [(change["to"], moved(change)) for change in report["input_changes"]] == [("Apr", {"Year!F2": (6, 10)})]


def test_stale_values_are_one_finding(audit_pair, libreoffice):
    old = libreoffice.save(quote())
    new = libreoffice.save(old, [("manual_calculation",), ("set_value", "Quote!B3", 10)], recalculate=False)
    report = audit_pair(new, old)
    assert (found(report), moved(report["findings"][0])) == ([("stale-value", "Quote!D3")], {PAY: (180, 150)})


def test_watch_picks_the_outputs(audit_pair):
    report = audit_pair(quote(D2=0), quote(), watch=["quote!d5", "tax"])
    assert (list(report["figures"]), moved(*report["findings"])) == (["Quote!D5", "Quote!B7"], {"Quote!D5": (100, 80)})


def test_a_watched_cell_that_was_cleared_shows_its_loss(audit_pair):
    report = audit_pair(quote(B8=None), quote(), watch=["B8"])
    assert moved(*report["findings"]) == {PAY: (150, None)}


def test_the_real_pair_with_twelve_mended_ranges():
    folder = public("public/workbooks")
    report = audit(folder / "asvs-fix-after.xlsx", against=folder / "asvs-fix-before.xlsx").to_dict()
    cells = ["B2", "B3", "B4", "B6", "B7", "B9", "C11", "B12", "C12", "B13", "C14", "C15"]
    assert sorted(found(report)) == sorted(("formula-changed", f"'ASVS Results'!{cell}") for cell in cells)
    assert report["input_changes"] == []


def test_the_real_pair_with_a_plug():
    folder = public("public/workbooks")
    report = audit(folder / "times-kea-after.xlsx", against=folder / "times-kea-before.xlsx").to_dict()
    assert found(report) == [("formula-changed", "TRA_NEW!Q50:T50")]
    assert [change["from"] is None for change in report["input_changes"]] == [False] * 25 + [True] * 4
    before, after = moved(*report["findings"])["TRA_NEW!Q50"]
    assert after - before == pytest.approx(20)


def test_a_re_pointed_name_is_priced_through_a_formula_that_was_pasted_over(audit_pair):
    report = audit_pair(quote({"tax": "Quote!$C$2"}, B8=150), quote())
    (renamed,) = (finding for finding in report["findings"] if finding["code"] == "name-changed")
    assert moved(renamed) == {PAY: (150, 100 * (1 + 2))}
