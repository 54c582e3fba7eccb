"""Lays out the model as fitted to one plan: the workbook that `build` writes unless it is given `--full`."""

from ....calculation.evaluation import Evaluation
from ....calculation.fit import FittedModel
from ....model.declare import JOB_SETS, MOST_YEARS, QUEUE_STEPS, YEARS
from ...blueprint import Blueprint
from ...file_format import PROVENANCE, STEPS
from .. import SPARE_SLOTS, table_sizes
from ..decision import draw_decision
from ..drawing import Drawing
from ..summary import add_contents
from .arrangement import arranged
from .checks import draw_checks
from .compiler import FittedCompiler
from .inputs import draw_inputs
from .ledgers import draw_constants, draw_list
from .left_out import draw_left_out
from .summary import draw_summary
from .tables import draw_table

SPARE_ROWS = 8
_INSERTED_ROWS = 2  # the ledgers are longer, so that a row inserted just above the end marker reaches them


def lay_out_fitted(evaluation: Evaluation, fitted: FittedModel) -> Blueprint:
    tables, usage = evaluation.inventory.tables, fitted.usage
    slots = {table: usage.count(table) or 0 for table in JOB_SETS}
    sizes = {table: len(tables[table]) + SPARE_ROWS for table in ("jobs", "data")}
    rows = {table: size + _INSERTED_ROWS for table, size in sizes.items()} | slots
    rows |= {STEPS: QUEUE_STEPS, YEARS: MOST_YEARS}
    sizes |= {table: count + SPARE_SLOTS for table, count in usage.slots.items() if count}
    sizes[PROVENANCE] = table_sizes(evaluation.inventory, SPARE_ROWS)[PROVENANCE]
    model = arranged(fitted)
    compiler = FittedCompiler(model, fitted, slots)
    drawing = Drawing(compiler, evaluation)
    for ledger in model.main_ledgers:
        draw_list(drawing, compiler, ledger)
    draw_decision(drawing)
    draw_checks(drawing, compiler, draw_inputs(drawing, compiler, sizes), rows)
    draw_summary(drawing, fitted)
    for ledger in model.working_ledgers:
        if ledger.scope != "site":
            draw_table(drawing, compiler, ledger, rows[ledger.scope])
    draw_constants(drawing, compiler)
    draw_left_out(drawing, compiler)
    add_contents(drawing)
    return drawing.finish()
