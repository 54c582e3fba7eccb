"""The sheets that calculate."""

from typing import Literal

from ...model.catalog import Quantity
from ...model.declare import DASH, FAIL, NOT_APPLICABLE, PAIRS, PASS, Constant, Ledger
from ...model.names import ROW_NOUNS
from ..blueprint import OWN, Cell, Sheet, Target, formula, named, text
from ..compiler import DRIVER, OTHER_INPUTS, ROW_NAMES, VALUE, cell_name
from .drawing import Drawing, column_width, header, heading

UNKNOWN = "unknown"
_LIST_COLUMNS = {"label": 33, VALUE: 19, "unit": 11, DRIVER: 16, "status": 10, "words": 58, "key": 27}


def draw_ledger(drawing: Drawing, ledger: Ledger, part: Literal["ledger", "working"], size: int) -> None:
    if ledger.scope == "site":
        columns = {
            key: width for key, width in _LIST_COLUMNS.items() if part == "ledger" or key not in (DRIVER, "status")
        }
        _draw_list(drawing, ledger, drawing.add(Sheet(ledger.key, ledger.title, ledger.about, part, columns)))
    else:
        across = ledger.scope in PAIRS.values()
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
            _draw_single(drawing, sheet, drawing.catalog[f"site.{entry.name}"])
    if sheet.key == OTHER_INPUTS:
        heading(sheet, "Site inputs, with defaults applied")
        for quantity in drawing.catalog.in_scope("site"):
            if quantity.field and drawing.compiler.homes.get(quantity.id) == OTHER_INPUTS:
                _draw_single(drawing, sheet, quantity)


def _draw_single(drawing: Drawing, sheet: Sheet, quantity: Quantity) -> None:
    templates, name = drawing.compiler.templates[sheet.key], cell_name(quantity)
    style = f"{'figure' if quantity.public else 'operand'}:{quantity.kind.name}"
    if isinstance(quantity.source, Constant):
        value = Cell("number", quantity.source.value, style, quantity.id)
    else:
        value = formula(templates[quantity.id, 0], style, quantity.id)
    cells = {
        "label": text(quantity.label),
        VALUE: value,
        "unit": drawing.unit(quantity.kind, "unit"),
        DRIVER: text(""),
        "status": text(""),
        "words": text(f"From the Site sheet. {quantity.words}" if quantity.field else quantity.words, "words"),
        "key": text(name, "key"),
    }
    _name(drawing, quantity, Target(sheet.key, VALUE, name))
    if driver := drawing.catalog.quantities.get(f"{quantity.id}_driver"):
        cells[DRIVER] = formula(templates[driver.id, 0], "label", driver.id)
        _name(drawing, driver, Target(sheet.key, DRIVER, name))
    sheet.add(name, **{key: cells[key] for key in sheet.columns})


def _name(drawing: Drawing, quantity: Quantity, home: Target) -> None:
    drawing.describe(quantity, home)
    drawing.blueprint.names[cell_name(quantity)] = home


def _draw_table(drawing: Drawing, sheet: Sheet) -> None:
    catalog, compiler = drawing.catalog, drawing.compiler
    declared = {id: place for place, id in enumerate(catalog.quantities)}

    def is_result(id: str) -> bool:
        return catalog[id].ledger == sheet.key

    def order(shown: tuple[str, int]) -> tuple[bool, bool, int, int]:
        # Operands lead up to results, left to right; down a page, results come first.
        id, slot = shown
        return id != ROW_NAMES.get(sheet.table), is_result(id) != sheet.across, declared[id], slot

    index = Cell("index", "", "index", f"{sheet.table}.index")
    drawing.column(sheet, "index", 5, index, text("No."), text(""), "")
    for id, slot in sorted(compiler.templates[sheet.key], key=order):
        quantity = catalog[id]
        key, label, unit = quantity.name, quantity.label, drawing.unit(quantity.kind, "")
        words = quantity.words
        if slot:
            table = PAIRS[quantity.scope]
            key, label = f"{key}_{slot}", f"{label}: {ROW_NOUNS[table]} {slot}"
        elif quantity.field:
            default = quantity.field.default_words
            words = f"Input; if blank, {default}" if default else "Input"
        elif not is_result(id):
            words = f"From {catalog.ledgers[quantity.ledger].title}"
        style = f"{'figure' if is_result(id) else 'operand'}:{quantity.kind.name}"
        body = formula(compiler.templates[sheet.key][id, slot], style, id)
        width = column_width(key, quantity.kind) + (5 if is_result(id) and len(words) > 45 else 0)
        drawing.column(sheet, key, width, body, text(label), unit, words)
        if compiler.homes[id] == sheet.key:
            drawing.describe(quantity, Target(sheet.key, f"{quantity.name}_#" if slot else key, OWN))


def draw_checks(drawing: Drawing, provenance_outcome: str) -> None:
    columns = {"label": 34, "result": 10, "detail": 46, "words": 50, "key": 18, VALUE: 34, "place": 7}
    sheet = drawing.add(Sheet("checks", "Checks", "Whether the plan holds together.", "ledger", columns))
    titles = ("Check", "Result", "Detail", "Passes when", "Name", "As worked out", "Place")
    sheet.add("header", **{key: text(title, "header") for key, title in zip(columns, titles, strict=True)})
    first, *_, last = drawing.catalog.checks
    for name, check in drawing.catalog.checks.items():
        id, home = f"site.check_{name}", Target("checks", VALUE, name)
        result, so_far = Target("checks", "result", name), Target("checks", "result", f"{first}..{name}")
        failed = f'LEFT({home},{len(FAIL)})="{FAIL}"'
        worked_out = text(provenance_outcome, "key")
        if check.formula:
            worked_out = formula(drawing.compiler.templates["checks"][id, 0], "key", id)
        sheet.add(
            name,
            label=text(check.label),
            result=formula(
                f'IF({failed},"{FAIL}",IF(OR({home}="{PASS}",{home}="{NOT_APPLICABLE}"),"{PASS}","{UNKNOWN}"))',
                "strong",
                id,
            ),
            detail=formula(
                f'IF({home}="{PASS}","",IF({home}="{NOT_APPLICABLE}","does not apply",'
                f"MID({home},IF({failed},{len(f'{FAIL}: ') + 1},{len(f'{DASH} ') + 1}),LEN({home}))))",
                "label",
                id,
            ),
            words=text(check.words, "words"),
            key=text(name, "key"),
            value=worked_out,
            # The summary lists failed checks first, then those that are unknown.
            place=formula(
                f'IF({result}="{FAIL}",COUNTIF({so_far},"{FAIL}"),'
                f'IF({result}="{UNKNOWN}",COUNTIF({named("checks_result")},"{FAIL}")+COUNTIF({so_far},"{UNKNOWN}"),""))',
                "key",
                id,
            ),
        )
        if check.formula:
            drawing.describe(drawing.catalog[id], home)
    for column in ("label", "result", "detail", "place"):
        drawing.blueprint.names[f"checks_{column}"] = Target("checks", column, f"{first}..{last}")
