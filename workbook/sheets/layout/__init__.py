"""Lays the model out as sheets."""

from collections.abc import Mapping

from ...calculation.evaluation import Evaluation
from ...inventory.records import Inventory
from ...model.declare import JOB_SETS, MOST_YEARS, QUEUE_STEPS, YEARS
from ..blueprint import Blueprint
from ..compiler import Compiler
from .checks import draw_checks
from .decision import draw_decision
from .drawing import Drawing
from .inputs import draw_inputs
from .ledgers import draw_ledger
from .summary import add_contents, draw_summary

SPARE_ROWS = 20
SPARE_SLOTS = 2  # for overlaps and scenarios; each costs columns as long as the job table
_INSERTED_ROWS = 5  # ledgers are longer than input tables, so that inserting a row pushes no spare one out of reach


def table_sizes(inventory: Inventory, spare_rows: int = SPARE_ROWS) -> dict[str, int]:
    """Rows of each input table, spare ones included."""
    spare = {table: SPARE_SLOTS if table in JOB_SETS else spare_rows for table in inventory.tables}
    sizes = {table: len(rows) + spare[table] for table, rows in inventory.tables.items()}
    return sizes | {"provenance": len(list(inventory.provenances())) + spare_rows}


def ledger_sizes(sizes: Mapping[str, int]) -> dict[str, int]:
    longer = {table: sizes[table] + _INSERTED_ROWS for table in ("jobs", "data")}
    return {**sizes, **longer, "steps": QUEUE_STEPS, YEARS: MOST_YEARS}


def lay_out(evaluation: Evaluation) -> Blueprint:
    model, sizes = evaluation.model, table_sizes(evaluation.inventory)
    drawing = Drawing(Compiler(model, sizes), evaluation)
    main = [ledger.key for ledger in model.main_ledgers]
    draw_summary(drawing)
    for key, ledger in model.ledgers.items():
        draw_ledger(drawing, ledger, "ledger" if key in main else "working", ledger_sizes(sizes).get(ledger.scope, 0))
    draw_decision(drawing)
    draw_checks(drawing)
    draw_inputs(drawing, sizes)
    add_contents(drawing)
    return drawing.finish()
