"""The figures with every row counted, where the reviewed workbook's ledgers have lost some or cannot reach them."""

from collections.abc import Sequence

from ...calculation.evaluate import Calculation
from ...calculation.evaluation import read_outcome
from ...inventory.records import Address
from ...sheets.file_format import CHECK, SITE
from ..compare.findings import Finding, Results
from .impact import impact_between


def measure_missing(findings: Sequence[Finding], whole: Calculation, reported: Sequence[str]) -> Results:
    """What rows out of the ledgers' reach would add. Gives the figures with every row counted."""

    def read(calculation: Calculation) -> Results:
        values = {id: calculation.column(id)[0] for id in reported}
        return Results(
            {id.removeprefix(SITE): value for id, value in values.items() if not id.startswith(CHECK)},
            {id.removeprefix(CHECK): read_outcome(value)[0] for id, value in values.items() if id.startswith(CHECK)},
        )

    intended = read(whole)
    for finding in findings:
        without = whole.changed({Address(table, name, "name"): None for table, name in finding.missing_rows})
        finding.impact = impact_between(intended, read(without))
    return intended
