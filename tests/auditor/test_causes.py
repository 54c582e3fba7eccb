import pytest

from workbook.auditor.compare.causes import CellDifference, group_by_cause


@pytest.mark.parametrize(("cleared", "findings"), [(2, 2), (3, 3), (4, 1)])
def test_a_sheet_that_lost_every_formula_is_one_finding_unless_it_had_only_a_few(cleared, findings):
    rows = range(10, 10 * cleared + 1, 10)
    differences = {(row, 2): CellDifference("formula-cleared", ("Site", row, 2), "=1+1", None) for row in rows}
    assert len(group_by_cause(differences, has_formulas=False)) == findings
    assert len(group_by_cause(differences, has_formulas=True)) == cleared
