"""An impact rests only on the tested functions. Wherever no probe objects, LibreOffice must agree."""

import io
from itertools import product

import pytest
import xlsxwriter

from tests.support.cells import Cells
from tests.support.examples import ROOT
from tests.support.mutations import agree
from workbook.auditor.compare.meaning import read_formula
from workbook.auditor.price.as_calculated import as_calculated
from workbook.auditor.price.tested_functions import OPERATORS, TESTED_FUNCTIONS, untested
from workbook.auditor.price.trial import opinions
from workbook.formats.xlsx.addresses import parse_area
from workbook.formats.xlsx.engine import CellError

# What a ledger's cells hold, and what gets pasted among them. A1:A10 of the sheet `in`; B holds plain numbers.
AWKWARD = (2.5, -2.5, 0.0, 3.0, 0.1 + 0.2, 1e15, None, "", "– needs nodes", "Pass")
ONE = [f"in!A{row}" for row in range(1, len(AWKWARD) + 1)]
RANGES = ["in!A1:A4", "in!A1:A10", "in!A7:A10", "in!A7:A7", "in!B1:B10"]
CRITERIA = ['">0"', '"<>0"', '"–*"', '"?*"', '"pass"', '""', '"<>"', "3", '"<"&in!A1', "in!A3", "in!A7"]
DIGITS = ["0", "1", "-1", "9"]


def forms(pattern, *operands):
    return [pattern.format(*chosen) for chosen in product(*operands)]


def cases():
    for operator in sorted(OPERATORS - {"%"}):
        yield from forms(f"{{}}{operator}{{}}", ONE, ONE)
    yield from forms("{}", ["-in!A1^2", "2^3^2", "in!A5=0.3", "in!A5-0.3", "1/3*3=1", "10^-9", "50%*in!A1"])
    yield from forms("{}({})", ["-", "ABS", "EXP", "INT", "LN", "N", "NOT", "SQRT", "VALUE"], ONE)
    yield from forms("{}({})", ["ISBLANK", "ISERROR", "ISNUMBER", "ISTEXT", "LEN", "LOWER", "TRIM"], [*ONE, "1/0"])
    yield from forms("{}({},{})", ["ROUND", "ROUNDDOWN", "ROUNDUP"], [*ONE, "2.675", "1.1*100"], DIGITS)
    yield from forms("{}({},{})", ["AND", "OR", "POWER", "MAX", "MIN", "SUM", "AVERAGE"], ONE, ONE[1::3])
    yield from forms("IF({},{},2)", ONE, ONE[6:9]) + forms("IF({}>0,1)", ONE) + forms('CHOOSE({},1,"b",3)', ONE)
    yield from forms("IFERROR({},-1)", [*ONE, *forms("1/{}", ONE), "SQRT(-1)", "NA()", "MATCH(7,in!B1:B4,0)"])
    yield from forms("LEFT({},{})", ONE, ["0", "4", "-1"]) + forms("MID({},{},3)", ONE, ["0", "2", "99"])
    yield from forms("FIND({},{})", ['"e"', '"p"', '""', '"."', "in!A7"], ONE) + forms('SUBSTITUTE({},"s","")', ONE)
    yield from ["NA()", "IF(in!A1>0,1,NA())", "SUM(1,NA())"]
    yield from forms("TRIM({})", ['" a  b "']) + forms("VALUE({})", ['"8"', '" 8 "', '"1e3"', '"8+2"', '"5%"'])
    over_ranges = ["AVERAGE", "COLUMNS", "COUNT", "COUNTA", "MAX", "MIN", "ROWS", "SUM", "SUMPRODUCT", "PRODUCT"]
    yield from forms("{}({})", over_ranges, RANGES) + forms("SUM({})", ["in!B:B"])
    yield from forms("COUNTIF({},{})", RANGES[:3], CRITERIA) + forms("SUMIF({},{})", RANGES[:3], CRITERIA)
    whole = ["in!A1:A10"]
    yield from forms("SUMIF({},{},in!B1:B10)", whole, CRITERIA)
    yield from forms('COUNTIFS({},{},in!B1:B10,">1")', whole, CRITERIA)
    yield from forms('SUMIFS(in!B1:B10,{},{},in!B1:B10,">1")', whole, CRITERIA)
    yield from forms("INDEX(in!A1:A10,{})", [*ONE, "7", "8", "11"]) + forms("INDEX(in!A1:B4,{},2)", ["1", "5"])
    yield from forms("MATCH({},in!A1:A10,0)", [*ONE, '"–*"', '"pass"']) + forms("MATCH({},in!B1:B10)", ONE)
    yield from forms("VLOOKUP({},in!A1:B10,2,FALSE)", [*ONE, '"pass"', "7"]) + forms("VLOOKUP({},in!B1:B10,1)", ONE)
    yield from forms("SUMPRODUCT({},in!B1:B10)", whole) + forms("SUMPRODUCT({}*in!B1:B10)", [*whole, "in!B1:B10"])
    yield from forms("SUMPRODUCT((in!A1:A10{}{})*in!B1:B10)", ["=", "<>", "<", ">="], ["0", '""', '"pass"'])
    yield from forms("SUMPRODUCT(-INT({}/2))", RANGES) + forms("SUMPRODUCT(--({}>0))", RANGES)
    yield from forms("{}({})", ["COS", "SIN", "RADIANS", "UPPER"], ONE[:4] + ONE[6:]) + forms("RIGHT({},2)", ONE)
    yield from forms("{}({},{})", ["CONCATENATE", "_xlfn.CONCAT"], ONE, ONE[::3])
    yield from [
        '1/3&"%"',
        '0.00001&""',
        "(4E7+0.2+176673075.6)-(4E7+0.2)-176673075.6",
    ]
    yield from forms("HLOOKUP({},in!A1:B10,3,FALSE)", ONE) + forms("LOOKUP({},in!B1:B10,in!A1:A10)", [*ONE, "99"])
    yield from forms("VLOOKUP({},in!A:D,2,FALSE)", ['"pass"', "3", "7"])
    yield from money_and_dates()
    over_arrays = ["IF(in!B1:B10>2,in!A1:A10)", "IF(in!B1:B4>2,in!A1:A4,0)", 'IF(in!A1:A10="pass",in!B1:B10)']
    over_arrays += ["IF(in!B1:B4>9,in!A1:A4)", "in!A1:A4*in!B1:B4", 'IF((in!B1:B4>1)*(in!A1:A4<>0),in!A1:A4,"")']
    yield from forms("{{{}({})}}", ["SUM", "MAX", "MIN"], over_arrays)


def money_and_dates():
    """C holds payments, and D their days."""
    rates, ends = ["0.05", "0", "-0.02", "in!A7", "in!A9"], ["", ",100", ",100,1", ",,1"]
    yield from forms("{}({},12,-500{})", ["PMT", "PV", "FV"], rates, ends) + forms("NPER({},-90,500{})", rates, ends)
    yield from forms("{}({},{},12,500{})", ["IPMT", "PPMT"], rates[:2], ["1", "5", "13"], ends)
    yield from forms("RATE(12,{},500{})", ["-50", "-30"], ends) + forms("NPV({},{})", rates, [*RANGES, "1,in!C1:C4"])
    yield from forms("IRR(in!C1:C{})", ["4", "3", "6", "4,0.5"])
    yield from ["MIRR(in!C1:C4,0.1,0.05)", "IRR(in!B1:B4)"]
    yield from forms("XNPV({},in!C1:C4,in!D1:D4)", ["0.05", "0.5"])
    yield "XIRR(in!C1:C4,in!D1:D4)"
    days = ["in!D1", "in!D2", "in!D2+0.75", "in!A7", "in!A9", "DATE(2024,2,29)"]
    yield from forms("{}({})", ["YEAR", "MONTH", "DAY"], days)
    yield from forms("{}({},{})", ["EDATE", "EOMONTH"], days, ["0", "1", "-13", "1.9"])
    spans = ["in!D1,in!D2", "in!D2,in!D3", "in!D1,in!D4", "in!D4,in!D2", "in!D2,in!D2", "in!A7,in!D1"]
    yield from forms("YEARFRAC({}{})", spans, ["", ",0", ",1", ",2", ",3", ",4"])
    yield from forms('DATEDIF({},"{}")', spans, ["d", "m", "y", "ym"])
    yield from forms("DATE({},{},{})", ["2024", "24"], ["2", "14", "0"], ["1", "31", "0"])
    yield from forms(
        "{}", ["DATE(2024,1,1)-in!D1", "DATE(2024,1,1)>in!D1", "MAX(DATE(2024,1,1),5)", 'DATE(2024,1,1)&""']
    )


@pytest.fixture(scope="module")
def verdicts(libreoffice):
    """Our value and LibreOffice's, of each formula that the audit would trust."""
    formulas = [f"={case}" for case in cases() if not untested(read_formula(case), lambda ref: parse_area(ref, ""))]
    operands = [("in", row, 1, value) for row, value in enumerate(AWKWARD, 1) if value is not None]
    operands += [("in", row, 2, float(row)) for row in range(1, len(AWKWARD) + 1)]
    operands += [("in", row, 3, value) for row, value in enumerate((-1000.0, 300.0, 450.0, 600.0), 1)]
    operands += [("in", row, 4, value) for row, value in enumerate((45322.0, 45351.0, 45700.0, 46100.0), 1)]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        inputs, outputs = book.add_worksheet("in"), book.add_worksheet("out")
        for _, row, column, value in operands:
            inputs.write(row - 1, column - 1, '=""' if value == "" else value)
        outputs.write_column(0, 0, [f"{{={each[2:]}" if each.startswith("={") else each for each in formulas])
    theirs = Cells(libreoffice.save(file.getvalue()))
    answers = opinions([as_calculated(read_formula(formula)) for formula in formulas], operands, ["in"])
    return {
        formula: (CellError(ours.value) if str(ours.value).startswith("#") else ours.value, theirs[f"out!A{row}"])
        for row, (formula, ours) in enumerate(zip(formulas, answers, strict=True), 1)
        if not ours.objection
    }


def test_what_the_audit_trusts_is_what_libreoffice_gives(verdicts):
    differing = [f"{formula} gives {pair}" for formula, pair in verdicts.items() if not agree(*pair)]
    assert not differing, "\n".join(differing)


def test_every_listed_function_and_operator_is_among_them(verdicts):
    answered = [formula for formula, (ours, _) in verdicts.items() if not isinstance(ours, CellError)]
    outermost = map(read_formula, [*answered, *verdicts.keys() & {"=NA()"}])
    assert {tree.name for tree in outermost} == (TESTED_FUNCTIONS | OPERATORS | {"{}"}) - {"%", "LET", "XLOOKUP"}


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("_xlfn.LET(_xlpm.x,in!A1*2,_xlpm.y,_xlpm.x+1,_xlpm.x*_xlpm.y)", 20 * 21),
        ("_xlfn.LET(_xlpm.x,1,_xlfn.LET(_xlpm.x,_xlpm.x+1,_xlpm.x)*10+_xlpm.x)", 21),
        ("_xlfn.LET(_xlpm.all,in!A1:A3,SUM(_xlpm.all))", 60),
        ('_xlfn.XLOOKUP("B",in!B1:B3,in!A1:A3)', 20),
        ('_xlfn.XLOOKUP("b*",in!B1:B3,in!A1:A3,-1)', -1),  # it takes no wildcards unless asked
        ('_xlfn.XLOOKUP(30,in!A1:A3,in!B1:B3,"none",0)', "b"),
        ("_xlfn.XLOOKUP(25,in!A1:A3,in!B1:B3)", "#N/A"),
    ],
)
def test_functions_that_libreoffice_lacks_give_what_excel_documents(formula, value):
    cells = [
        ("in", row, column, each)
        for column, held in ((1, (10.0, 20.0, 30.0)), (2, "abb"))
        for row, each in enumerate(held, 1)
    ]
    assert not untested(read_formula(formula), lambda reference: parse_area(reference, ""))
    assert opinions([as_calculated(read_formula(formula))], cells, ["in"]) == [("", value)]


def test_each_case_on_which_programs_differ_has_its_probe():
    """A1 is 0.1 + 0.2, and A2 is blank."""
    doubted = ["in!A1=0.3", 'INT("")', "VALUE(in!A2)", 'FIND(in!A2,"a")', "MATCH(in!A2,in!A1:A2,0)", 'FIND("","")']
    guarded = 'IF(in!A2="",0,VALUE(in!A2))'
    answers = opinions([*map(read_formula, [*doubted, guarded])], [("in", 1, 1, 0.1 + 0.2)], ["in"])
    assert [bool(answer.objection) for answer in answers] == [True] * len(doubted) + [False]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("=CEILING(A1,0.1)", "CEILING, which is outside the tested list"),
        ('=IFERROR(INDIRECT("A1"),0)', "INDIRECT"),
        ("=SUM({1,2})", "an array"),
        ("=A1:A9*2", "as a single value"),
        ("=SUMPRODUCT(LEN(A1:A9))", "as a single value"),
        ("=SUMPRODUCT(A1:A9,B1:B8)", "differ in size"),
        ('=SUMIF(A1:A9,">0",B1:B8)', "differ in size"),
        ("=SUMPRODUCT(A:A*B:B)", "too large"),
    ],
)
def test_other_forms_are_not_trusted(formula, reason):
    assert reason in untested(read_formula(formula), lambda reference: parse_area(reference, ""))


def test_the_manual_lists_them():
    listed = (ROOT / "docs/audit.md").read_text(encoding="utf-8").partition("these functions:")[2].partition(".")[0]
    assert listed.replace(",", " ").split() == sorted(TESTED_FUNCTIONS)
