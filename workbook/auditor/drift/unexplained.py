"""The last guard: a workbook whose own formulas give other figures than its model is never clean."""

from collections.abc import Iterator

from ...sheets.file_format import SITE
from ..compare.findings import Finding, Results
from ..compare.values import spelled
from ..effects.impact import impact_between
from ..layout.workbook_map import WorkbookMap


def unexplained_figures(book_map: WorkbookMap, intended: Results, actual: Results) -> Iterator[Finding]:
    """For a workbook in which no drift was found."""
    impact = impact_between(intended, actual)
    if impact.figures:
        name, (expected, found) = next(iter(impact.figures.items()))
        described = book_map.blueprint.quantities[SITE + name]
        yield Finding(
            "formula-changed",
            book_map.placement.area(described.home),
            f"{described.label}: its formulas read as built, but no longer give the model's figure",
            name,
            expected=spelled(expected),
            found=spelled(found),
            impact=impact,
        )
