"""The rules find planted faults, and pass what Excel takes."""

import io

import pytest
import xlsxwriter

from tests.excel.formula_rules import objections

NAMES = {"sizes": "Inputs!$A$1:$A$5", "margin": "Inputs!$B$1", "results": "'By job'!$C$1:$C$5", "twice": "sizes*2"}


def planted(**formulas):
    """By address on the sheet 'By job'. Braces make an array formula."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        book.add_worksheet("Inputs").write_formula("D1", "='By job'!E1")
        sheet = book.add_worksheet("By job")
        for name, definition in NAMES.items():
            book.define_name(name, f"={definition}")
        for address, formula in formulas.items():
            sheet.write_formula(address, formula)
    return objections(data.getvalue())


@pytest.mark.parametrize(
    ("formulas", "cells"),
    [
        ({"C2": "=C2+1"}, "By job!C2"),
        ({"C2": "=INDEX(C1:C5,1)"}, "By job!C2"),
        ({"C2": "=INDEX(results,1)"}, "By job!C2"),
        ({"C2": "=IF(FALSE,SUM(C:C),0)"}, "By job!C2"),
        ({"C2": "=SUM($2:$2)"}, "By job!C2"),
        ({"C2": "{=SUM(results*2)}"}, "By job!C2"),
        ({"C2": "=Inputs!D1", "E1": "=INDEX(results,1)"}, "By job!C2, By job!E1, Inputs!D1"),
    ],
)
def test_a_cycle_by_range_is_found(formulas, cells):
    assert planted(**formulas) == [f"a cycle: {cells}"]


@pytest.mark.parametrize(
    "formula",
    [
        "=sizes",
        "=A1:A5*2",
        "=twice",
        "=SUM(sizes*2)",
        "=MAX(ROUND(sizes,0))",
        "=IF(margin>0,sizes,0)",
        "=AND(sizes>0)",
        "=MAX(ROW(sizes))",
        "=COUNTIF(sizes,sizes)",
        "=MATCH(1,--(sizes>0),0)",
        "=INDEX(sizes,0)+1",
        "=SUMPRODUCT(IF(sizes>0,1,0))",
        "=SUMPRODUCT(sizes*N(sizes))",
    ],
)
def test_a_range_where_one_value_belongs_is_found(formula):
    assert planted(F9=formula) == ["a range where one value belongs: By job!F9"]


@pytest.mark.parametrize(
    "formula",
    [
        "=margin*SUM(sizes,C1:C5)/1E+3",
        "=INDEX(sizes,MATCH(margin,sizes,0))",
        '=COUNTIFS(sizes,">"&margin,results,"F9, A1:F9 (sizes")',
        "=SUMPRODUCT(--ISNUMBER(sizes),(sizes>margin)*INT(sizes))",
        "=SUM(IF(margin>0,sizes,results))+SUM(INDEX(sizes,0))",
        "=SUM(F1:F8)+SUM(Inputs!F1:F9)+A1:A1",
        "=ROW(sizes)",
        "{=SUM(IF(sizes>0,sizes*2))}",
    ],
)
def test_what_excel_takes_passes(formula):
    assert planted(F9=formula, C2="=margin") == []
