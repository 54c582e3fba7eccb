"""An impact rests only on the tested functions. Wherever no probe objects, LibreOffice must agree."""

import io
from itertools import product

import pytest
import xlsxwriter

from tests.support.cells import Cells
from tests.support.examples import ROOT
from tests.support.mutations import agree
from workbook.auditor.compare.meaning import read_formula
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
    yield from forms("IFERROR({},-1)", [*ONE, *forms("1/{}", ONE), "SQRT(-1)", "MATCH(7,in!B1:B4,0)"])
    yield from forms("LEFT({},{})", ONE, ["0", "4", "-1"]) + forms("MID({},{},3)", ONE, ["0", "2", "99"])
    yield from forms("FIND({},{})", ['"e"', '"p"', '""', '"."'], ONE) + forms('SUBSTITUTE({},"s","")', ONE)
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


@pytest.fixture(scope="module")
def verdicts(libreoffice):
    """Our value and LibreOffice's, of each formula that the audit would trust."""
    formulas = [f"={case}" for case in cases() if not untested(read_formula(case), lambda ref: parse_area(ref, ""))]
    operands = [("in", row, 1, value) for row, value in enumerate(AWKWARD, 1) if value is not None]
    operands += [("in", row, 2, float(row)) for row in range(1, len(AWKWARD) + 1)]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        inputs, outputs = book.add_worksheet("in"), book.add_worksheet("out")
        for _, row, column, value in operands:
            inputs.write(row - 1, column - 1, '=""' if value == "" else value)
        outputs.write_column(0, 0, formulas)
    theirs = Cells(libreoffice.save(file.getvalue()))
    answers = opinions([read_formula(formula) for formula in formulas], operands, ["in"])
    return {
        formula: (CellError(ours.value) if str(ours.value).startswith("#") else ours.value, theirs[f"out!A{row}"])
        for row, (formula, ours) in enumerate(zip(formulas, answers, strict=True), 1)
        if not ours.objection
    }


def test_what_the_audit_trusts_is_what_libreoffice_gives(verdicts):
    differing = [f"{formula} gives {pair}" for formula, pair in verdicts.items() if not agree(*pair)]
    assert not differing, "\n".join(differing)


def test_every_listed_function_and_operator_is_among_them(verdicts):
    outermost = [read_formula(formula) for formula, (ours, _) in verdicts.items() if not isinstance(ours, CellError)]
    assert {tree.name for tree in outermost} == TESTED_FUNCTIONS | OPERATORS - {"%"}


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
    listed = (
        (ROOT / "docs/audit-evidence.md").read_text(encoding="utf-8").partition("these functions:")[2].partition(".")[0]
    )
    assert listed.replace(",", " ").split() == sorted(TESTED_FUNCTIONS)
