"""Workbooks of six shapes that our compiler did not build, with harmless edits and seeded drifts for LibreOffice.

Each drifted cell is filled with a colour of its own, so LibreOffice itself says where the other edits moved it.
"""

import io
import random
import re
from collections.abc import Callable
from typing import NamedTuple

import openpyxl
import xlsxwriter
from openpyxl.utils import get_column_letter as letter

from workbook.formats.xlsx.addresses import Area, parse_area, quoted

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_FIRST_COLOUR = 0xFFEE00


def workbook_bytes(sheets, names=(), tables=()):
    """`sheets` holds each sheet's rows. The file has no stored values."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            if title in tables:
                columns = [{"header": heading} for heading in rows[0]]
                sheet.add_table(0, 0, len(rows) - 1, len(columns) - 1, {"name": title, "columns": columns})
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        for name, definition in dict(names).items():
            book.define_name(name, f"={definition}")
    return file.getvalue()


def budget():
    """Months across, sections with subtotals, and named assumptions."""
    rng, rows, totals = random.Random(1), [["Operating budget"], [], ["Line", "Base", *MONTHS, "Year"]], []
    across = [letter(column) for column in range(3, 16)]
    for section in ("Staff", "Power", "Support", "Licences"):
        rows.append([section])
        top = len(rows) + 1
        for r in range(top, top + 6):
            later = [f"=ROUND({before}{r}*(1+growth),2)" for before in across[:11]]
            rows.append([f"{section} item {r}", rng.randrange(500, 9000), f"=B{r}/12", *later, f"=SUM(C{r}:N{r})"])
        rows += [[f"{section} total", None, *(f"=SUM({c}{top}:{c}{top + 5})" for c in across)], []]
        totals.append(top + 6)
    r = len(rows) + 1
    rows.append(["All costs", None, *("=" + "+".join(f"{c}{total}" for total in totals) for c in across)])
    rows.append(["With tax", None, *(f"={c}{r}*(1+tax)" for c in across)])
    assumptions = [["Assumption", "Value"], ["Monthly growth", 0.01], ["Tax", 0.2], ["Reserve", 0.05]]
    names = {"growth": "Assumptions!$B$2", "tax": "Assumptions!$B$3"}
    return workbook_bytes({"Budget": rows, "Assumptions": assumptions}, names)


def loan():
    """A long chain of rows that hold nothing but formulas."""
    terms = [["Principal", 2_400_000], ["Yearly rate", 0.06], ["Months", 120], ["Fee", 0.01]]
    terms.append(["Payment", "=B1*(rate/12)/(1-(1+rate/12)^-B3)"])
    rows = [["Month", "Opening", "Interest", "Repaid", "Closing", "Interest so far"]]
    for r in range(2, 122):
        start = [1, "=Terms!B1"] if r == 2 else [f"=A{r - 1}+1", f"=E{r - 1}"]
        rows.append([*start, f"=B{r}*rate/12", f"=Terms!$B$5-C{r}", f"=B{r}-D{r}", f"=SUM($C$2:C{r})"])
    terms += [[], ["Total interest", "=SUM(Schedule!C2:C121)"], ["Owed after five years", "=Schedule!E61"]]
    terms.append(["Cost of the loan", "=B7+B1*B4"])
    return workbook_bytes({"Terms": terms, "Schedule": rows}, {"rate": "Terms!$B$2"})


def orders(count=150):
    """A tall ledger of ten formulas a row, with a price list and a summary."""
    rng, regions, last = random.Random(3), ["North", "South", "East", "West"], count + 1
    prices = [["Part", "Price", "Cost"], *([f"P-{n}", 40 + 7 * n, 25 + 4 * n] for n in range(20))]
    headings = "Order Region Part Units Price Gross Discount Net Tax Billed Cost Margin Share Bonus"
    rows = [headings.split()]
    for r in range(2, last + 1):
        rows.append(
            [
                *(f"SO-{1000 + r}", rng.choice(regions), f"P-{rng.randrange(20)}", rng.randrange(1, 90)),
                *(f"=VLOOKUP(C{r},Prices!$A$2:$C$21,2,FALSE)", f"=D{r}*E{r}", f"=IF(D{r}>50,F{r}*0.1,0)"),
                *(f"=F{r}-G{r}", f"=ROUND(H{r}*vat,2)", f"=H{r}+I{r}"),
                *(f"=D{r}*VLOOKUP(C{r},Prices!$A$2:$C$21,3,FALSE)", f"=H{r}-K{r}", f"=L{r}/J{r}"),
                f"=MAX(0,M{r}-0.2)*L{r}",
            ]
        )
    summary = [["Region", "Billed", "Margin", "Bonus"]]
    for r, region in enumerate(regions, 2):
        summary.append([region, *(f"=SUMIF(Orders!$B$2:$B${last},$A{r},Orders!{c}$2:{c}${last})" for c in "JLN")])
    summary += [["All", *(f"=SUM({c}2:{c}5)" for c in "BCD")], [], ["VAT", 0.2], ["Reduced VAT", 0.05]]
    return workbook_bytes({"Summary": summary, "Orders": rows, "Prices": prices}, {"vat": "Summary!$B$8"})


def scoring():
    """A matrix of marks, weighted on a second sheet, with verdicts in words."""
    rng, across = random.Random(4), "CDEFGH"
    marks = [["Criterion", "Weight", *(f"Vendor {c}" for c in across)]]
    marks += [[f"Criterion {r}", rng.randrange(1, 9), *(rng.randrange(3, 11) for _ in across)] for r in range(2, 27)]
    marks += [[], ["Pass mark", 0.7], ["Distinction", 0.9]]
    points = [["Criterion", "Best", *(f"=Marks!{c}1" for c in across)]]
    for r in range(2, 27):
        weighted = (f"=Marks!$B{r}*Marks!{c}{r}/$B{r}" for c in across)
        points.append([f"=Marks!A{r}", f"=MAX(Marks!C{r}:H{r})", *weighted])
    points += [
        ["Score", None, *(f"=SUM({c}2:{c}26)/SUM(Marks!$B$2:$B$26)" for c in across)],
        ["Plain score", None, *(f"=SUMPRODUCT(Marks!$B$2:$B$26,Marks!{c}2:{c}26)" for c in across)],
        ["Verdict", None, *(f'=IF({c}27>=pass_mark,"pass","fail")' for c in across)],
        ["Gap to best", None, *(f"=MAX($C27:$H27)-{c}27" for c in across)],
        ["Winner", "=INDEX(C1:H1,MATCH(MAX(C27:H27),C27:H27,0))"],
    ]
    return workbook_bytes({"Marks": marks, "Points": points}, {"pass_mark": "Marks!$B$28"})


def sites():
    """Four sheets of one layout, and a sheet that adds them up."""
    rng, sheets, towns = random.Random(5), {}, ["Oslo", "Lyon", "Graz", "Cork"]
    for town in towns:
        rows = [["Rack", "Nodes", "kW each", "kW", "MWh", "Cost"]]
        for r in range(2, 17):
            typed = [f"Rack {r - 1}", rng.randrange(2, 20), rng.randrange(30, 110) / 10]
            rows.append([*typed, f"=B{r}*C{r}", f"=D{r}*8.76", f"=E{r}*tariff"])
        sheets[town] = [*rows, ["Total", "=SUM(B2:B16)", None, *(f"=SUM({c}2:{c}16)" for c in "DEF")]]
    group = [["Site", "kW", "MWh", "Cost"], *([town, *(f"={town}!{c}17" for c in "DEF")] for town in towns)]
    group += [["Group", *(f"=SUM({c}2:{c}5)" for c in "BCD")], ["Nodes", "=SUM(Oslo:Cork!B17)"]]
    group += [[], ["Tariff", 140], ["Night tariff", 90]]
    return workbook_bytes({"Group": group, **sheets}, {"tariff": "Group!$B$9"})


def stock():
    """An Excel table, read by the names of its columns."""
    rng, rows = random.Random(6), [["Item", "Held", "Price", "Weekly", "Worth", "Weeks", "Reorder"]]
    own = "Stock[[#This Row],[{}]]".format
    for r in range(2, 62):
        typed = [f"Drive {r}", rng.randrange(5, 400), rng.randrange(90, 900), rng.randrange(2, 40)]
        formulas = [f"={own('Held')}*{own('Price')}", f"={own('Held')}/{own('Weekly')}", f"=MAX(0,cover-F{r})*D{r}"]
        rows.append([*typed, *formulas])
    report = [["Weeks of cover", 12], ["Weeks of notice", 3], [], ["Worth", "=SUM(Stock[Worth])"]]
    report += [["To order", "=SUMPRODUCT(Stock[Reorder],Stock[Price])"], ["Mean cover", "=AVERAGE(Stock!F2:F61)"]]
    return workbook_bytes({"Report": report, "Stock": rows}, {"cover": "Report!$B$1"}, tables=["Stock"])


def moved_row(sheet, row, before):
    """Cut a row and insert it higher up."""
    cut = "move_cells", f"{quoted(sheet)}!A{row + 1}:Z{row + 1}", f"{quoted(sheet)}!A{before}"
    return [("insert_rows", sheet, before, 1), cut, ("delete_rows", sheet, row + 1, 1)]


def moved_column(sheet, column, before):
    """Cut a column and insert it further left."""
    cells = f"{sheet}!{letter(column + 1)}1:{letter(column + 1)}20000"
    cut = "move_cells", cells, f"{sheet}!{letter(before)}1"
    return [("insert_columns", sheet, before, 1), cut, ("delete_columns", sheet, column + 1, 1)]


class Foreign(NamedTuple):
    build: Callable[[], bytes]
    wrong_name: tuple[str, str]  # a defined name, and the cell below its own
    harmless: list[tuple]


# fmt: off
FOREIGN = {
    "budget": Foreign(budget, ("tax", "Assumptions!$B$4"), [
        *moved_row("Budget", 9, 7), ("delete_rows", "Budget", 21, 1), ("insert_rows", "Budget", 16, 2),
        ("insert_columns", "Budget", 9, 1), ("insert_rows", "Assumptions", 1, 3), ("move_sheet", "Assumptions", 1),
        ("rename_sheet", "Budget", "Budget 2027"),
    ]),
    "loan": Foreign(loan, ("rate", "Terms!$B$4"), [
        ("insert_rows", "Schedule", 50, 1), ("insert_rows", "Schedule", 1, 2), *moved_column("Schedule", 4, 3),
        ("delete_rows", "Terms", 6, 1), ("insert_columns", "Terms", 1, 1), ("rename_sheet", "Terms", "Bank's terms"),
    ]),
    "orders": Foreign(orders, ("vat", "Summary!$B$9"), [
        *moved_row("Orders", 90, 20), ("insert_rows", "Orders", 60, 3), *moved_column("Orders", 11, 6),
        ("insert_columns", "Prices", 1, 2), ("insert_rows", "Prices", 8, 1), ("rename_sheet", "Prices", "Price list"),
        ("move_sheet", "Summary", 4), ("add_sheet", "Notes"), ("set_value", "Notes!A1", "Ask about freight"),
    ]),
    "scoring": Foreign(scoring, ("pass_mark", "Marks!$B$29"), [
        *moved_row("Marks", 20, 5), ("insert_rows", "Points", 27, 1), ("insert_rows", "Points", 1, 1),
        ("insert_columns", "Marks", 3, 1), ("rename_sheet", "Marks", "Raw marks"), ("move_sheet", "Points", 1),
    ]),
    "sites": Foreign(sites, ("tariff", "Group!$B$10"), [
        ("insert_columns", "Lyon", 4, 1), *moved_row("Graz", 12, 4), ("move_cells", "Group!A9:B10", "Group!F2"),
        ("rename_sheet", "Lyon", "Paris"), ("rename_sheet", "Graz", "Wien"), ("move_sheet", "Wien", 3),
        ("insert_rows", "Group", 1, 2), ("copy_sheet", "Oslo", "Oslo draft"),
    ]),
    "stock": Foreign(stock, ("cover", "Report!$B$2"), [
        ("insert_rows", "Stock", 1, 2), ("insert_columns", "Stock", 1, 1), ("delete_rows", "Report", 3, 1),
        ("rename_sheet", "Stock", "Spare drives"), ("move_sheet", "Report", 3),
    ]),
}
# fmt: on


class Drift(NamedTuple):
    kind: str
    code: str
    edit: tuple
    cell: str  # before the other edits; for a name, the cell that it now stands for


def _with_shorter_range(formula):
    def shorter(found):
        area = parse_area(found[0], "")
        is_tall = area.bottom > area.top
        return area._replace(bottom=area.bottom - is_tall, right=area.right - (not is_tall)).local()

    if re.search(r":\w+!", formula):  # a span of sheets, which LibreOffice saves with one cell as a range
        return formula
    return re.sub(r"(?<=[(!])[A-Z]\d+:[A-Z]\d+(?=\)$)", shorter, formula) if "," not in formula else formula


def _with_other_row(formula):
    return re.sub(r"(?<=^=)([B-Z])(\d\d+)(?=[-+*/])", lambda found: f"{found[1]}{int(found[2]) - 2}", formula)


_REWRITES = {
    "range shortened": ("range-shortened", _with_shorter_range),
    "operator changed": ("formula-changed", lambda formula: formula.replace("*", "+", 1)),
    "plug added": ("formula-changed", lambda formula: f"{formula}+7"),
    "other row read": ("formula-changed", _with_other_row),
    "formula broken": ("broken-formula", lambda formula: f"{formula}+#REF!"),  # saved with a loose +
}


def seeded_drifts(name, saved, seed):
    """One drift of each kind that the workbook allows, in cells that do not touch. `saved` is from LibreOffice."""
    rng, values = random.Random(seed), openpyxl.load_workbook(io.BytesIO(saved), data_only=True)
    cells = [
        (Area.cell(sheet.title, cell.row, cell.column), cell.value, values[sheet.title][cell.coordinate].value)
        for sheet in openpyxl.load_workbook(io.BytesIO(saved))
        for row in sheet.iter_rows(max_row=200)
        for cell in row
        if cell.data_type == "f" and type(values[sheet.title][cell.coordinate].value) in (int, float)
    ]
    rng.shuffle(cells)
    taken, (defined, wrong) = [], FOREIGN[name].wrong_name

    def pick(suits):
        for area, formula, value in cells:
            apart = all(a.sheet != area.sheet or abs(a.top - area.top) + abs(a.left - area.left) > 3 for a in taken)
            if apart and value and suits(formula):
                taken.append(area)
                return area.address(), formula, value
        return None

    drifts = [Drift("name re-pointed", "name-changed", ("set_name", defined, wrong), wrong.replace("$", ""))]
    for kind, (code, rewrite) in _REWRITES.items():
        if found := pick(lambda formula, rewrite=rewrite: "[" not in formula and rewrite(formula) != formula):
            drifts.append(Drift(kind, code, ("set_formula", found[0], rewrite(found[1])), found[0]))
    (pasted, _, value), (same, _, right), (cleared, _, _) = (pick(bool) for _ in range(3))
    return [
        *drifts,
        Drift("value pasted", "pasted-value", ("set_value", pasted, round(value * 1.1 + 1, 2)), pasted),
        Drift("same value pasted", "pasted-value", ("set_value", same, right), same),
        Drift("formula cleared", "formula-cleared", ("clear", cleared), cleared),
    ]


def drift_edits(drifts):
    return [
        edit for n, drift in enumerate(drifts) for edit in (drift.edit, ("highlight", drift.cell, _FIRST_COLOUR + n))
    ]


def drifted_cells(saved, drifts):
    """Where each drift is in the saved file, by its colour. Inserted lines and copied sheets repeat it further on."""
    found = {
        int(cell.fill.fgColor.rgb[2:], 16) - _FIRST_COLOUR: Area.cell(sheet.title, cell.row, cell.column)
        for sheet in reversed(openpyxl.load_workbook(io.BytesIO(saved)).worksheets)
        for row in reversed(list(sheet.iter_rows(max_row=220)))
        for cell in reversed(row)
        if cell.fill.fill_type == "solid"
    }
    return [found[number] for number in range(len(drifts))]
