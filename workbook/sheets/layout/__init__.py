"""Lays a fitted model out as sheets."""

from ...calculation.evaluation import Evaluation
from ...calculation.fit import FittedModel
from ...model.declare import JOB_SETS, QUEUE_STEPS, YEARS
from ..arrangement import arranged
from ..blueprint import Blueprint
from ..compiler import Compiler
from ..file_format import PROVENANCE, STEPS
from .checks import draw_checks
from .constants import draw_constants
from .decision import draw_decision
from .drawing import Drawing
from .inputs import draw_inputs
from .issued import draw_issued
from .ledgers import draw_list
from .summary import draw_summary
from .tables import draw_table

SPARE_ROWS = 5
SPARE_SLOTS = 2  # for overlaps and scenarios
_INSERTED_ROWS = 1  # the ledgers are longer, so that a row inserted just above the end marker reaches them


def lay_out(evaluation: Evaluation, fitted: FittedModel) -> Blueprint:
    tables, usage = evaluation.inventory.tables, fitted.usage
    slots = {table: usage.count(table) or 0 for table in JOB_SETS}
    sizes = {table: len(tables[table]) + SPARE_ROWS for table in ("jobs", "data")}
    rows = {table: size + _INSERTED_ROWS for table, size in sizes.items()} | slots
    rows |= {STEPS: QUEUE_STEPS, YEARS: usage.years}
    sizes |= {table: count + SPARE_SLOTS for table, count in usage.slots.items() if count}
    sizes[PROVENANCE] = len(list(evaluation.inventory.provenances())) + SPARE_ROWS
    model = arranged(fitted)
    drawing = Drawing(Compiler(model, fitted, slots, rows["data"]), evaluation)
    for ledger in model.main_ledgers:
        draw_list(drawing, ledger)
    draw_decision(drawing)
    live_inputs = draw_inputs(drawing, drawing.compiler, sizes)
    for ledger in model.working_ledgers:
        if ledger.scope != "site":
            draw_table(drawing, drawing.compiler, ledger, rows[ledger.scope])
    draw_checks(drawing, live_inputs, rows)
    headlines = draw_summary(drawing)
    draw_constants(drawing)
    draw_issued(drawing, live_inputs, headlines)
    return drawing.finish()
