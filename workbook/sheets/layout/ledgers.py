"""The sheets that calculate."""

from typing import Literal

from ...model.declare import JOB_SETS, PAIRS, ROW_NAMES, Constant, Figure, Ledger
from ...model.model import Quantity
from ...model.names import ROW_NOUNS
from ..blueprint import BlueprintCell, Sheet, Target, formula, text
from ..compiler import DRIVER, OTHER_INPUTS, cell_name
from ..file_format import OWN, VALUE
from .drawing import Drawing, column_width, header, heading

_LIST_COLUMNS = {"label": 33, VALUE: 24, "unit": 14, DRIVER: 16, "status": 10, "words": 58, "key": 27}


def draw_ledger(drawing: Drawing, ledger: Ledger, part: Literal["ledger", "working"], size: int) -> None:
    if ledger.scope == "site":
        driven = any(isinstance(entry, Figure) and entry.driver for entry in ledger.entries)
        unused = {DRIVER: not driven, "status": part == "working"}
        columns = {key: width for key, width in _LIST_COLUMNS.items() if not unused.get(key)}
        _draw_list(drawing, ledger, drawing.add(Sheet(ledger.key, ledger.title, ledger.about, part, columns)))
    else:
        across = ledger.scope in JOB_SETS
        sheet = Sheet(ledger.key, ledger.title, ledger.about, part, {}, table=ledger.scope, size=size, across=across)
        _draw_table(drawing, drawing.add(sheet))


def _draw_list(drawing: Drawing, ledger: Ledger, sheet: Sheet) -> None:
    titles = {"label": "Figure", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
    titles |= {"words": "How it is worked out", "key": "Name"}
    header(sheet, **{key: titles[key] for key in sheet.columns})
    for entry in ledger.entries:
        if isinstance(entry, str):
            heading(sheet, entry)
        else:
            _draw_single(drawing, sheet, drawing.model[f"site.{entry.name}"])
    if sheet.key == OTHER_INPUTS:
        heading(sheet, "Site inputs, with defaults applied")
        for quantity in drawing.model.in_scope("site"):
            if quantity.field and drawing.compiler.homes.get(quantity.id) == OTHER_INPUTS:
                _draw_single(drawing, sheet, quantity)


def _draw_single(drawing: Drawing, sheet: Sheet, quantity: Quantity) -> None:
    templates, name = drawing.compiler.templates[sheet.key], cell_name(quantity)
    style = f"{'figure' if quantity.public else 'operand'}-right:{quantity.kind.name}"
    if isinstance(quantity.source, Constant):
        value = BlueprintCell("number", quantity.source.value, style, quantity.id)
    else:
        value = formula(templates[quantity.id, 0], style, quantity.id)
    cells = {
        "label": text(quantity.label),
        VALUE: value,
        "unit": drawing.unit(quantity.kind, "unit"),
        DRIVER: text(""),
        "status": drawing.status(quantity.id) if "status" in sheet.columns else text(""),
        "words": text(f"From the Site sheet. {quantity.words}" if quantity.field else quantity.words, "words"),
        "key": text(name, "key"),
    }
    _name(drawing, quantity, Target(sheet.key, VALUE, name))
    if driver := drawing.model.quantities.get(f"{quantity.id}_driver"):
        cells[DRIVER] = formula(templates[driver.id, 0], "label", driver.id)
        _name(drawing, driver, Target(sheet.key, DRIVER, name))
    sheet.add(name, **{key: cells[key] for key in sheet.columns})


def _name(drawing: Drawing, quantity: Quantity, home: Target) -> None:
    drawing.describe(quantity, home)
    drawing.names[cell_name(quantity)] = home


def _draw_table(drawing: Drawing, sheet: Sheet) -> None:
    model, compiler = drawing.model, drawing.compiler
    declared = {id: place for place, id in enumerate(model.quantities)}

    def is_result(id: str) -> bool:
        return model[id].ledger == sheet.key

    def order(shown: tuple[str, int]) -> tuple[bool, bool, int, int]:
        # Operands lead up to results, left to right; down a page, results come first.
        id, slot = shown
        return id != ROW_NAMES.get(sheet.table), is_result(id) != sheet.across, declared[id], slot

    index = BlueprintCell("index", "", "index", f"{sheet.table}.index")
    drawing.column(sheet, "index", 5, index, text("No."), text(""), "")
    for id, slot in sorted(compiler.templates[sheet.key], key=order):
        quantity = model[id]
        key, label, unit = quantity.name, quantity.label, drawing.unit(quantity.kind, "")
        words = quantity.words
        if slot:
            table = PAIRS[quantity.scope]
            key, label = f"{key}_{slot}", f"{label}: {ROW_NOUNS[table]} {slot}"
        elif quantity.field:
            default = quantity.field.default_words
            words = f"Input; if blank, {default}" if default else "Input"
        elif not is_result(id):
            words = f"From {model.ledgers[quantity.ledger].title}"
        style = f"{'figure' if is_result(id) and quantity.public else 'operand'}:{quantity.kind.name}"
        body = formula(compiler.templates[sheet.key][id, slot], style, id)
        width = column_width(key, quantity.kind) + (5 if is_result(id) and len(words) > 45 else 0)
        drawing.column(sheet, key, width, body, text(label), unit, words)
        if compiler.homes[id] == sheet.key:
            drawing.describe(quantity, Target(sheet.key, f"{quantity.name}_#" if slot else key, OWN))
