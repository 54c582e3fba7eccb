"""The last guard: a workbook whose own formulas give other figures than its model is never clean."""

from collections.abc import Iterator

from ...inventory.changes import Change
from ...inventory.records import UNKNOWN_NUMBER
from ...sheets.file_format import SITE
from ..compare.findings import Finding, Impact, InputChange, Results
from ..compare.impact import impact_between
from ..compare.values import is_not_computed, spelled
from .inputs import Inputs


def blanked_by_a_remark(inputs: Inputs, intended: Results, actual: Results) -> str:
    """Why figures are missing, if a remark among a table's rows leaves them not computed and none is wrong."""
    remark = next((entry.area("name") for entry in inputs.not_rows if not entry.beyond), None)
    shown = [found for _, found in impact_between(intended, actual).figures.values()]
    if remark and shown and all(isinstance(each, str) for each in shown):
        return f"{remark.address()} holds a remark, which the ledgers take for a row without values"
    return ""


def unexplained_figures(
    inputs: Inputs, changes: list[InputChange[Change]], intended: Results, actual: Results
) -> Iterator[Finding]:
    """For a workbook in which no drift was found."""
    impact = impact_between(intended, actual)
    if any(_takes_a_value_away(each.change) for each in changes):
        impact = _computed_by_both(impact)
    if not impact.figures:
        return
    if counted := [entry for entry in inputs.not_rows if not entry.beyond]:
        area = counted[0].area(*counted[0].raw)
        message = "A total or a remark stands among the rows of a table, and the ledgers count it as a row"
        yield Finding("formula-changed", area, message, expected="it below the end marker", impact=impact)
        return
    name, (expected, found) = next(iter(impact.figures.items()))
    described = inputs.book_map.blueprint.quantities[SITE + name]
    yield Finding(
        "formula-changed",
        inputs.book_map.placement.area(described.home),
        f"{described.label}: its formulas read as built, but no longer give the model's figure",
        name,
        expected=spelled(expected),
        found=spelled(found),
        impact=impact,
    )


def _takes_a_value_away(change: Change) -> bool:
    return change.kind == "value" and change.after in (None, UNKNOWN_NUMBER)


def _computed_by_both(impact: Impact) -> Impact:
    """Fitted formulas skip other terms than the model does, so a new gap does not reach the same figures in both."""
    figures = {name: pair for name, pair in impact.figures.items() if not any(map(is_not_computed, pair))}
    return impact._replace(figures=figures)
