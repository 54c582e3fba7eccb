"""The ledgers with a row for each job, data row, overlap, scenario or step."""

from dataclasses import replace

from ...model.declare import JOB_SETS, PAIRS, YEARS, Ledger
from ...model.fields.field import TIERS
from ...model.ledgers import cluster
from ...model.model import Quantity
from ...model.names import ROW_NOUNS
from ..arrangement import POSITION
from ..blueprint import BlueprintCell, Sheet, Target, formula, text
from ..compiler import Compiler, column_key
from ..file_format import HEADING, INDEX, NAME, OWN, STEPS, WORDS
from .drawing import Drawing, narrow_width
from .equations import default_in_words, equation
from .inputs import INPUT_SHEETS
from .ledgers import home_of, typed_at

_PRINTED_BY_YEAR = (
    *(f"{tier}_{name}" for tier in TIERS for name in ("usable", "purchase")),
    *("support", "rent", "paid_phased", "paid_upfront", "paid", "discount"),
)
# The sheets of which only some columns print. Those come first.
_PRINTED = {
    YEARS: _PRINTED_BY_YEAR,
    cluster.BY_JOB.key: (
        NAME,
        "own_gpus",
        "planned_instances",
        "write_burst_mix",
        *(f"{each}_mix" for each in cluster.MIXED),
    ),
}


def draw_table(drawing: Drawing, compiler: Compiler, ledger: Ledger, size: int) -> None:
    model, fitted, across = drawing.model, compiler.fitted, ledger.scope in JOB_SETS
    if ledger.scope not in (STEPS, YEARS):
        compiler.at(f"{ledger.scope}.{NAME}", 1, ledger.key)
    declared = {id: place for place, id in enumerate(dict.fromkeys([*fitted.whole.quantities, *model.quantities]))}

    def order(shown: tuple[str, int]) -> tuple[object, ...]:
        # Operands lead up to results, left to right; down a page, results come first.
        id, slot = shown
        name, is_result = model[id].name, model[id].ledger == ledger.key
        return (
            name != NAME,
            ledger.key in _PRINTED and name not in _PRINTED[ledger.key],
            (name != POSITION, is_result) if not across else not is_result,
            declared[id],
            slot,
        )

    shown = sorted(compiler.templates[ledger.key], key=order)
    keys = {(id, slot): column_key(model[id].name, slot) for id, slot in shown}
    sheet = Sheet(ledger.key, ledger.title, ledger.about, "working", {}, table=ledger.scope, size=size, across=across)
    if printed := _PRINTED.get(ledger.key):
        sheet = replace(sheet, unprinted_column=next((key for key in keys.values() if key not in printed), ""))
    elif not across:  # the site's ledgers print each job's part
        sheet = replace(sheet, unprinted=WORDS)
    drawing.add(sheet)
    index = BlueprintCell("index", "", "index", f"{sheet.table}.{INDEX}")
    drawing.column(sheet, INDEX, 5, index, text("Year" if ledger.scope == YEARS else "No."), text(""), "")
    for (id, slot), key in keys.items():
        _draw_column(drawing, compiler, sheet, model[id], slot, key)


def _draw_column(drawing: Drawing, compiler: Compiler, sheet: Sheet, quantity: Quantity, slot: int, key: str) -> None:
    id, label = quantity.id, quantity.label
    if slot and compiler.slots[PAIRS[quantity.scope]] > 1:
        label = f"{label}: {ROW_NOUNS[PAIRS[quantity.scope]]} {slot}"
    words, link = _origin(drawing, compiler, sheet, quantity)
    role = "figure" if quantity.ledger == sheet.key and quantity.public else "operand"
    style = f"{role}:{quantity.kind.name}"
    body = formula(compiler.templates[sheet.key][id, slot], style, id)
    values = (
        drawing.evaluation.calculation.column(id, slot)
        if id in compiler.fitted.whole.quantities and quantity.scope != STEPS
        else []
    )
    width = 7 if key == POSITION else narrow_width(key, label, quantity.kind, words, values)
    drawing.column(sheet, key, width, body, text(label), drawing.unit(quantity.kind, ""), words)
    if link:
        sheet.cells[HEADING][key] = BlueprintCell("text", key, "key-link" if sheet.across else "column-link", link=link)
    if compiler.homes[id] == sheet.key:
        drawing.describe(quantity, Target(sheet.key, f"{quantity.name}_#" if slot else key, OWN))


def _origin(drawing: Drawing, compiler: Compiler, sheet: Sheet, quantity: Quantity) -> tuple[str, Target | None]:
    """Where a column's values come from, in words and as a link."""
    if quantity.field:
        default, title = (
            default_in_words(compiler.fitted, quantity),
            drawing.sheets[INPUT_SHEETS[quantity.section]].title,
        )
        if quantity.id not in compiler.fitted.usage.live:
            return f"Not given: {default}", None
        return f"From {title}; if blank, {default}" if default else f"From {title}", typed_at(quantity)
    if quantity.ledger in ("", sheet.key):
        return equation(compiler.fitted, quantity), None
    return f"From {drawing.model.ledgers[quantity.ledger].title}", home_of(compiler, quantity.id)
