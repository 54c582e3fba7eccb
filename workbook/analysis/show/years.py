"""The ledger of years, for reports."""

from collections.abc import Collection

from ...calculation.evaluation import Evaluation
from ...formats.numbers import amount
from ...formats.report.blocks import Table
from ...model.declare import YEARS
from ...model.fields import TIERS
from ...model.model import Quantity

CAPACITIES = tuple(f"{tier}_usable" for tier in TIERS)
PAYMENTS = (
    *(f"{tier}_{name}" for tier in TIERS for name in ("bought", "purchase")),
    *("support", "rent", "paid_phased", "paid_upfront"),
)


def year_columns(evaluation: Evaluation) -> list[tuple[Quantity, list[float | None]]]:
    figures = (each for each in evaluation.model.in_scope(YEARS) if each.figure)
    columns = ((each, evaluation.calculation.column(each.id)) for each in figures)
    return [(each, [value if isinstance(value, float) else None for value in values]) for each, values in columns]


def years_table(evaluation: Evaluation, names: Collection[str] = (*CAPACITIES, *PAYMENTS)) -> Table | None:
    """Those of the columns that hold anything but 0, each with its unit in its heading."""
    columns = [(each, values) for each, values in year_columns(evaluation) if each.name in names and any(values)]
    header = [f"{each.label}, {each.kind.unit_in(evaluation.inventory.currency)}" for each, _ in columns]
    texts = [[amount(value, each.kind).partition(" ")[0] for value in values] for each, values in columns]
    rows = [[str(year), *row] for year, row in enumerate(zip(*texts, strict=True), 1)]
    return Table(["Year", *header], rows, range(len(header) + 1)) if rows else None
