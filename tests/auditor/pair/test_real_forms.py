"""Workbooks as Excel and Google Sheets leave them. The stored values in cases/ are written in their forms."""

import io
import re
from pathlib import Path

import pytest
import xlsxwriter
from click.testing import CliRunner

from tests.support.foreign import workbook_bytes
from tests.support.public import public
from tests.support.xml_edit import Package, edited
from workbook import audit
from workbook.cli import main

CASES = Path(__file__).with_name("cases")


def case(name, side):
    return (CASES / f"{name}-{side}.xlsx").read_bytes()


def listed(report):
    return [(each.get("code") or each["kind"], each["cell"]) for each in report["findings"] + report["input_changes"]]


def moved(item):
    return {cell: (change["from"], change["to"]) for cell, change in (item["impact"] | item["checks"]).items()}


# What is listed, and outputs that the first item moves.
PAIRS = {
    "array-flag-lost": ([("formula-changed", "Costs!D2")], {"Costs!D2": (30, 50)}),
    "datatable-rewired": ([("formula-changed", "Model!B7:D9")], {"Model!D9": (800, -800)}),
    "columns-look-shifted": (
        [("formula-changed", "Cap!C2:C9"), ("formula-changed", "Cap!D2:D9")], {"Cap!C10": (5280, 5720)},
    ),
    "computed-labels": ([("added", "Tech!A7:B7"), ("added", "Tech!A16:D16"), ("removed", None), ("removed", None)], {}),
    "cycle-iterated": ([], {}),
    "table-blank-first-row": ([], {}),
    "sheet-copied": ([], {}),
    "balance-check": ([("value", "Balance!B1")], {}),
    "spill-shrinks": ([("value", "Plan!B1")], {"Plan!B2": (21, 6)}),
    "spill-grows": ([("value", "Plan!B1")], {"Plan!B2": (21, 45)}),
    "datatable-results": ([("value", "Model!B3")], {"Model!B7": (600, 660)}),
    "google-function": ([("value", "Sheet!B1")], {"Sheet!B3": (10, 14)}),
    "one-mend-many-findings": ([("formula-changed", "Sheet!B3:B17")], {"Sheet!B17": ("#REF!", "$")}),
    "block-removed": ([("removed", "Log!A52:C251")], {}),
    "everyday-functions": ([("value", "Model!B1")], {"Model!B3": (500 / 1.1 + 700 / 1.21, 600 / 1.1 + 700 / 1.21)}),
    "number-in-text": ([("value", "Model!B1")], {"Model!B3": ("30% fail", "40% fail")}),
}  # fmt: skip


@pytest.mark.parametrize("name", PAIRS)
def test_each_pair_gives_its_result(name, audit_pair):
    items, effect = PAIRS[name]
    report = audit_pair(case(name, "new"), case(name, "old"))
    assert listed(report) == items
    for cell, values in effect.items():
        assert moved([*report["findings"], *report["input_changes"]][0])[cell] == pytest.approx(values)
    assert not re.search(r"RESULT_OF|SHORTENED|DUMMY", str(report))
    assert listed(audit_pair(case(name, "new"), case(name, "new"))) == []


def test_a_balance_check_stays_0_among_several_changes(audit_pair):
    new = edited(case("balance-check", "new"), ("set_value", "Balance!B2", 176673075.7), ("drop_stored_values",))
    assert [moved(change) for change in audit_pair(new, case("balance-check", "old"))["input_changes"]] == [{}, {}]


@pytest.mark.parametrize(
    ("name", "edits", "items"),
    [
        ("spill-grows", [("paste_values", "Plan!A5")], [("pasted-value", "Plan!A5:A10")]),
        ("spill-grows", [("set_value", "Plan!A7", 99)], [("value", "Plan!A7")]),
        (
            "spill-grows",
            [("replace", "Plan", b"A5:A10", b"A5:A9"), ("clear", "Plan!A10")],
            [("formula-cleared", "Plan!A10")],
        ),
        ("datatable-results", [("set_value", "Model!C8", 1)], [("value", "Model!C8")]),
        ("datatable-results", [("paste_values", "Model!B7")], [("pasted-value", "Model!B7:D9")]),
        ("google-function", [("replace", "Sheet", b"select B", b"select max(B)")], [("formula-changed", "Sheet!B2")]),
    ],
)
def test_a_result_that_no_edit_explains_is_never_clean(name, edits, items, audit_pair, tmp_path):
    assert listed(audit_pair(edited(case(name, "old"), *edits), case(name, "old"))) == items
    printed = CliRunner().invoke(main, ["audit", str(tmp_path / "new.xlsx"), "--against", str(tmp_path / "old.xlsx")])
    assert "RESULT_OF" not in printed.stdout


def stored(rows, names=()):
    """A sheet S. A formula comes with the value that the file stores for it."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("S")
        for top, row in enumerate(rows):
            for left, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_formula(top, left, cell[0], None, cell[1])
                else:
                    sheet.write(top, left, cell)
        for name, definition in dict(names).items():
            book.define_name(name, f"={definition}")
    return file.getvalue()


def test_googles_spill_follows_its_formula(audit_pair):
    def sorted_list(*numbers):
        wrapped = '=IFERROR(__xludf.DUMMYFUNCTION("{}"),{})'.format
        texts = ["SORT(A1:A)", *['""COMPUTED_VALUE""'] * len(numbers)]
        return stored(
            [
                [typed, (wrapped(text, each), each)]
                for typed, text, each in zip(numbers, texts, sorted(numbers), strict=False)
            ]
        )

    assert listed(audit_pair(sorted_list(5, 1, 9), sorted_list(5, 7, 9))) == [("value", "S!A2")]


def test_a_pivot_table_follows_its_data(audit_pair):
    def with_pivot(cost, total):
        package = Package(
            stored(
                [
                    ["Kind", "Cost", None, "Kind", "Sum"],
                    ["a", cost, None, "a", total],
                    ["a", 5],
                    [None, ("=B2*2", cost * 2)],
                ]
            )
        )
        relation = '<Relationships><Relationship Id="r" Type="x/{}" Target="/{}"/></Relationships>'.format
        package.parts |= {
            "xl/worksheets/_rels/sheet1.xml.rels": relation("pivotTable", "pivot.xml"),
            "pivot.xml": '<pivotTableDefinition><location ref="D1:E2"/></pivotTableDefinition>',
            "_rels/pivot.xml.rels": relation("pivotCacheDefinition", "cache.xml"),
            "cache.xml": '<c><cacheSource><worksheetSource ref="A1:B3" sheet="S"/></cacheSource></c>',
        }
        return package.save()

    report = audit_pair(with_pivot(20, 25), with_pivot(10, 15))
    assert (listed(report), moved(report["input_changes"][0])) == (
        [("value", "S!B2")],
        {"S!B4": (20, 40), "S!E2": (15, 25)},
    )
    (not_refreshed,) = audit_pair(with_pivot(20, 15), with_pivot(10, 15))["input_changes"]
    assert "S!E2" in not_refreshed["left_out"]
    assert listed(audit_pair(with_pivot(10, 99), with_pivot(10, 15))) == [("value", "S!E2")]


@pytest.mark.parametrize(
    ("names", "shadow"),
    [({"tax": "0.2"}, {"S!tax": "0.5"}), ({"rate": "S!$A$1", "tax": "rate"}, {"S!rate": "S!$B$1"})],
)
def test_a_shadowed_name_is_drift(names, shadow, audit_pair):
    old, new = (workbook_bytes({"S": [[0.2, 0.5, "=100*tax"]]}, each) for each in (names, names | shadow))
    (finding,) = audit_pair(new, old)["findings"]
    assert (finding["code"], moved(finding)) == ("name-changed", {"S!C1": (20, 50)})


def test_neighbouring_columns_without_headings_that_were_each_edited(audit_pair):
    def shares(first):
        return workbook_bytes(
            {"S": [[f"h{r}", r, *(f"=$B{r}*{first + n}" for n in range(3)), "x"] for r in range(1, 5)]}
        )

    assert sorted(listed(audit_pair(shares(13), shares(12)))) == [("formula-changed", f"S!{c}1:{c}4") for c in "CDE"]


def test_a_ranking_that_an_input_reorders_keeps_its_rows(audit_pair):
    def ranking(x, order):
        ranks = [
            [n, (f"=INDEX($A$1:$A$2,MATCH(LARGE($B$1:$B$2,A{n + 2}),$B$1:$B$2,0))", name)]
            for n, name in enumerate(order, 1)
        ]
        return stored([["x", x], ["y", 5], *ranks, ["Best", ("=B3", order[0])]])

    assert listed(audit_pair(ranking(9, "xy"), ranking(1, "yx"))) == [("value", "S!B1")]


def medians(a, b, first, both):
    return stored([[a, b, ("=MEDIAN(A1,0)", first), ("=MEDIAN(A1,B1)", both)]])


def test_stored_values_give_the_effect_only_where_one_change_lies_upstream(audit_pair):
    one, other = audit_pair(medians(4, 8, 2, 6), medians(2, 4, 1, 3))["input_changes"]
    assert (moved(one), one["left_out"], other["impact"]) == ({"S!C1": (1, 2)}, ["S!D1"], "unverified")


def test_values_that_were_not_recalculated_give_no_effect(audit_pair):
    (change,) = audit_pair(medians(4, 4, 1, 3), medians(2, 4, 1, 3))["input_changes"]
    assert change["impact"] == "unverified"


@pytest.mark.parametrize(
    "formula",
    [
        "=SUM(OFFSET(A1,0,C1,1,1))",
        '=INDIRECT("S!B"&C1)',
        "=INDIRECT(ADDRESS(ROW(),COLUMN()-2))",
        "=SUM(B1:OFFSET(B1,0,0))",
    ],
)
def test_a_target_is_worked_out_unless_an_edit_can_move_it(formula, audit_pair):
    def pointing(b, c=1):
        return workbook_bytes({"S": [["Label", b, c, formula]]})

    assert moved(*audit_pair(pointing(7), pointing(5))["input_changes"]) == {"S!D1": (5, 7)}
    if "C1" in formula:
        assert audit_pair(pointing(5, 2), pointing(5))["input_changes"][0]["impact"] == "unverified"


def test_no_effect_rests_on_a_number_in_text_that_only_the_spreadsheet_can_read(audit_pair):
    def book(share, double):
        return stored([["Revenue", "5,000"], ["Cost", 1000], ["Share", share], ["Double", double]])

    sound = ("=B2/B1", 0.2), ("=B2*2", 2000)
    (pasted,) = audit_pair(book(0.5, sound[1]), book(*sound))["findings"]
    assert (pasted["code"], moved(pasted)) == ("pasted-value", {"S!B3": (0.2, 0.5)})
    (changed,) = audit_pair(book(sound[0], ("=B1*2", 10_000)), book(*sound))["findings"]
    assert (changed["code"], moved(changed)) == ("formula-changed", {"S!B4": (2000, 10_000)})


def test_a_block_that_comes_or_goes_is_one_change(audit_pair):
    def log(rows, blank=()):
        lines = [[None] * 2 if n in blank else [f"h{n}", n] for n in rows]
        return workbook_bytes({"S": [["Hour", "kW"], *lines, ["All", f"=SUM(B2:B{len(lines) + 1})"]]})

    whole, short = range(1, 41), [*range(1, 11), *range(31, 41)]
    for new, old, kind in (
        (log(short), log(whole), "removed"),
        (log(whole), log(short), "added"),
        (log(whole, range(11, 31)), log(whole), "removed"),
    ):
        (change,) = audit_pair(new, old)["input_changes"]
        assert (change["kind"], sorted(*moved(change).values())) == (kind, [410, 820])


def test_real_spills_are_no_input_changes_and_real_files_are_clean_against_themselves():
    folder = public("public/workbooks")
    assert audit(folder / "grades.xlsx", against=folder / "grades.xlsx").verdict == "clean"
    report = audit(folder / "spills-after.xlsx", against=folder / "spills-before.xlsx").to_dict()
    assert listed(report) == [("value", "data!G2"), ("value", "data!G14")]  # what the spills look up
