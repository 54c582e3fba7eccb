"""Lays a fitted model out as sheets."""

from ...calculation.evaluation import Evaluation
from ...calculation.fit import FittedModel
from ...model.declare import JOB_SETS, MOST_YEARS, QUEUE_STEPS, YEARS
from ..arrangement import arranged
from ..blueprint import Blueprint
from ..compiler import Compiler
from ..file_format import PROVENANCE, STEPS
from .checks import draw_checks
from .decision import draw_decision
from .drawing import Drawing
from .inputs import draw_inputs
from .ledgers import draw_constants, draw_list
from .left_out import draw_left_out
from .summary import add_contents, draw_summary
from .tables import draw_table

SPARE_ROWS = 8
SPARE_SLOTS = 2  # for overlaps and scenarios
_INSERTED_ROWS = 2  # the ledgers are longer, so that a row inserted just above the end marker reaches them


def lay_out(evaluation: Evaluation, fitted: FittedModel) -> Blueprint:
    tables, usage = evaluation.inventory.tables, fitted.usage
    slots = {table: usage.count(table) or 0 for table in JOB_SETS}
    sizes = {table: len(tables[table]) + SPARE_ROWS for table in ("jobs", "data")}
    rows = {table: size + _INSERTED_ROWS for table, size in sizes.items()} | slots
    rows |= {STEPS: QUEUE_STEPS, YEARS: MOST_YEARS}
    sizes |= {table: count + SPARE_SLOTS for table, count in usage.slots.items() if count}
    sizes[PROVENANCE] = len(list(evaluation.inventory.provenances())) + SPARE_ROWS
    model = arranged(fitted)
    compiler = Compiler(model, fitted, slots)
    drawing = Drawing(compiler, evaluation)
    for ledger in model.main_ledgers:
        draw_list(drawing, compiler, ledger)
    draw_decision(drawing)
    typed = draw_inputs(drawing, compiler, sizes)
    for ledger in model.working_ledgers:
        if ledger.scope != "site":
            draw_table(drawing, compiler, ledger, rows[ledger.scope])
    draw_checks(drawing, compiler, typed, rows)
    draw_summary(drawing, fitted)
    draw_constants(drawing, compiler)
    draw_left_out(drawing, compiler)
    add_contents(drawing)
    return drawing.finish()
