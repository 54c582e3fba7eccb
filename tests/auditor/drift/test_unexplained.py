"""A fault of the layout, which no comparison of formulas can see."""

import pytest

from tests.support.examples import evaluate
from tests.support.reviewing import audited
from workbook.formats.formula import call
from workbook.sheets.build import BuiltWorkbook
from workbook.sheets.layout.fitted.compiler import FittedCompiler


@pytest.mark.layouts("fitted")
def test_formulas_that_do_not_give_the_models_figure_are_never_clean(monkeypatch):
    sound = FittedCompiler._tree

    def doubled(compiler, id):
        return call("*", sound(compiler, id), 2.0) if id == "site.read_required" else sound(compiler, id)

    monkeypatch.setattr(FittedCompiler, "_tree", doubled)
    plan = {"jobs": [{"name": "doubled", "read_rate": "10 GB/s"}], "site": {"service_margin": "0%"}}
    audit = audited(BuiltWorkbook(evaluate(plan)).bytes())
    (finding,) = audit.findings
    assert (audit.verdict, finding.code, finding.name) == ("drift", "formula-changed", "read_required")
    assert finding.impact.figures["read_required"] == (10, 20)
