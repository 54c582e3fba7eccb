"""A fault of the layout, which no comparison of formulas can see."""

from tests.support.examples import evaluate
from tests.support.reviewing import audited
from workbook.formats.formula import call
from workbook.sheets.build import BuiltWorkbook
from workbook.sheets.compiler import Compiler


def test_formulas_that_do_not_give_the_models_figure_are_never_clean(monkeypatch):
    sound = Compiler._tree

    def doubled(compiler, id):
        return call("*", sound(compiler, id), 2.0) if id == "site.read_required" else sound(compiler, id)

    monkeypatch.setattr(Compiler, "_tree", doubled)
    plan = {"jobs": [{"name": "doubled", "read_rate": "10 GB/s"}], "site": {"service_margin": "0%"}}
    audit = audited(BuiltWorkbook(evaluate(plan)).bytes())
    (finding,) = audit.findings
    assert (audit.verdict, finding.code, "read_required" in finding.message) == ("drift", "baseline-changed", True)
    assert (audit.intended.figures["read_required"], audit.actual.figures["read_required"]) == (10, 20)
