"""The ledgers of the site. Each line links to where its operands are."""

import math
from collections.abc import Iterator, Mapping

from ...calculation.fit.fitted_model import values_read
from ...model.declare import PAIRS, Constant, Ledger
from ...model.ledgers.overlaps import MEMBERS
from ...model.model import Quantity
from ...model.names import defined_name
from ..arrangement import OTHER_INPUTS, is_id
from ..blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ..compiler import DRIVER, Compiler, cell_name, column_key
from ..file_format import INDEX, INPUT_FAULT, LEFT_OUT, NAME, VALUE, WHOLE
from ..handy_units import HANDY_UNITS
from .drawing import Drawing, header, heading
from .equations import FACTORS, equation
from .inputs import INPUT_SHEETS, SITE_SHEET

_WIDTHS = {"label": 33, VALUE: 15, "unit": 12, DRIVER: 15, "status": 9, "words": 62}
_TITLES = {"label": "Figure", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
_TITLES |= {"words": "How it is worked out", "key": "Name"}
_BROKEN_DOWN = (
    "read_warm",
    "read_cold",
    "metadata_rate",
    "write_average",
    "write_burst",
    "shared_data",
    "shared_checkpoints",
)
_MOST_PARTS = 8
_NAMES_SHOWN = 4


def draw_list(drawing: Drawing, compiler: Compiler, ledger: Ledger) -> None:
    model, lines = drawing.model, compiler.model.lines[ledger.key]
    links = {id: list(_links(compiler, id)) for id in lines if is_id(id)}
    from_keys = [f"from_{number}" for number in range(1, max(map(len, links.values())) + 1)]
    driven = any(f"{id}_driver" in model.quantities for id in links)
    widths = {key: width for key, width in _WIDTHS.items() if key != DRIVER or driven}
    sheet = drawing.add(
        Sheet(ledger.key, ledger.title, ledger.about, "ledger", widths | dict.fromkeys(from_keys, 36) | {"key": 28})
    )
    header(sheet, **{key: _TITLES.get(key, f"Operand {key[-1]}") for key in sheet.columns})
    sheet.cells["header"]["label"] = formula(f'IF({named(INPUT_FAULT)}=0,"Figure","Not valid: see Summary")', "header")
    for line in lines:
        if is_id(line):
            draw_line(drawing, compiler, sheet, model[line], dict(zip(from_keys, links[line], strict=False)))
        else:
            heading(sheet, line)
    for id in links:
        if model[id].name in _BROKEN_DOWN and id not in compiler.fitted.may_lack:
            _draw_parts(drawing, compiler, sheet, model[id])


def draw_line(
    drawing: Drawing, compiler: Compiler, sheet: Sheet, quantity: Quantity, more: Mapping[str, BlueprintCell]
) -> None:
    templates, name, words = compiler.templates[sheet.key], cell_name(quantity), equation(compiler.fitted, quantity)
    style = f"{'figure' if quantity.public else 'operand'}-right:{quantity.kind.name}"
    if isinstance(quantity.source, Constant):
        value = BlueprintCell("number", float(quantity.source.value), style, quantity.id)
    else:
        value = formula(templates[quantity.id, 0], style, quantity.id)
    if quantity.field:
        default = quantity.field.default_words
        words = f"From the Site sheet{f'; if blank, {default}' if default else ''}. {quantity.words}"
    unit = drawing.unit_as_built(quantity.kind) if sheet.key == LEFT_OUT else drawing.unit(quantity.kind, "unit")
    cells = {"label": text(quantity.label), VALUE: value, "unit": unit}
    cells |= {"words": text(words, "words"), "key": text(name, "key"), **more}
    if "status" in sheet.columns:
        cells["status"] = drawing.status(_as_declared(compiler, quantity.id))
    homes = {quantity: VALUE}
    if (driver := drawing.model.quantities.get(f"{quantity.id}_driver")) and DRIVER in sheet.columns:
        cells[DRIVER], homes[driver] = formula(templates[driver.id, 0], "label", driver.id), DRIVER
    for each, column in homes.items():
        drawing.describe(each, Target(sheet.key, column, name))
        drawing.names[cell_name(each)] = Target(sheet.key, column, name)
    sheet.add(name, **{key: cells.get(key, text("")) for key in sheet.columns})


def _as_declared(compiler: Compiler, id: str) -> str:
    """The whole model's id of a figure of all jobs, which the fit has made the site's."""
    same = (other for other, holder in compiler.fitted.same_as.items() if holder == id)
    return next(each for each in (id, *same) if each in compiler.fitted.whole.quantities)


def home_of(compiler: Compiler, id: str) -> Target:
    """Where a link to a quantity leads: to an input's own cell, unless a ledger applies a default to it."""
    quantity = compiler.model[id]
    if id not in compiler.homes and quantity.field:
        return typed_at(quantity)
    if quantity.scope == "site":
        return Target(compiler.homes[id], VALUE, cell_name(quantity))
    return Target(compiler.sheet_of(id), column_key(quantity.name, int(quantity.scope in PAIRS)), WHOLE)


def typed_at(quantity: Quantity) -> Target:
    assert quantity.field
    handy = HANDY_UNITS.get(quantity.id)
    ending = f"_{handy.unit.lower()}" if handy else ""
    if quantity.scope == "site":
        return Target(SITE_SHEET, VALUE, defined_name(quantity.section, quantity.field.name) + ending)
    return Target(INPUT_SHEETS[quantity.section], quantity.field.name + ending, WHOLE)


def _links(compiler: Compiler, id: str) -> Iterator[BlueprintCell]:
    model = compiler.model
    if model[id].field:
        yield BlueprintCell("text", f"→ Site: {model[id].label}", "operand-link", link=typed_at(model[id]))
        return
    for operand in dict.fromkeys(values_read(compiler.fitted.formulas[id])):
        if operand not in FACTORS and model[operand].name != INDEX:
            home = home_of(compiler, operand)
            title = (
                model.ledgers[home.sheet].title
                if home.sheet in model.ledgers
                else home.sheet.replace("_", " ").capitalize()
            )
            label = model[operand].label
            label = label if home.sheet == model[id].ledger else f"{title}: {label}"
            yield BlueprintCell("text", f"→ {label}", "operand-link", link=home)


def _draw_parts(drawing: Drawing, compiler: Compiler, sheet: Sheet, total: Quantity) -> None:
    """The rows that add most to a total as built, and the rest. With a schedule, in the overlap that sets it."""
    totals, leads = compiler.fitted.totals, f"overlaps.leads_{total.name}"
    columns = totals.get(total.id) or totals.get(f"overlaps.{total.name}")
    if not columns:
        return
    pair = next((id for id in columns if drawing.model[id].scope in PAIRS), "")
    if pair and leads not in drawing.model.quantities:
        return
    table, evaluation = drawing.model[columns[0]].scope, drawing.evaluation
    host = compiler.sheet_of(pair or columns[0])
    slot = evaluation.calculation.column(leads).index(1.0) + 1 if pair else 0
    values = zip(*(evaluation.calculation.column(id, slot if id == pair else 0) for id in columns), strict=True)
    parts = {
        row: math.prod(each for each in factors if isinstance(each, float)) for row, factors in enumerate(values, 1)
    }
    if not (largest := sorted(sorted(filter(parts.get, parts), key=lambda row: -parts[row])[:_MOST_PARTS])):
        return
    noun, style = "job" if table == "jobs" else "row", f"operand-right:{total.kind.name}"
    heading(sheet, f"{total.label}, by {noun}" + (", in the overlap that drives them" if pair else ""))
    blank = dict.fromkeys(sheet.columns, text("")) | {"unit": drawing.unit(total.kind, "unit")}
    for row in largest:
        factors = [compiler.at(id, row, compiler.sheet_of(id) if pair else host) for id in columns if id != pair]
        if pair:
            counts = (
                Target(host, f"{drawing.model[pair].name}_{n}", str(row)) for n in compiler.slot_numbers(MEMBERS.key)
            )
            factors.append(f"CHOOSE({compiler.first_flagged(leads)},{','.join(map(str, counts))})")
        name = compiler.at(f"{table}.{NAME}", row, host)
        product = factors[0]
        if factors[1:]:
            product = "*".join(f"N({factor})" for factor in factors)
        key = f"{total.name} {row}"
        sheet.add(
            key,
            **blank
            | {
                "label": formula(name, "unit"),
                VALUE: formula(product, style),
                "key": text(f"{total.name}, part {row}", "key"),
            },
        )
    listed = Target(sheet.key, VALUE, f"{total.name} {largest[0]}..{total.name} {largest[-1]}")
    rest = formula(f"ROUND({named(total.name)}-SUM({listed}),9)", style)
    sheet.add(
        f"{total.name} rest",
        **blank | {"label": text(f"All other {noun}s", "unit"), VALUE: rest, "key": text(f"{total.name}, rest", "key")},
    )


def draw_constants(drawing: Drawing, compiler: Compiler) -> None:
    ledger, model = drawing.model.ledgers[OTHER_INPUTS], drawing.model
    widths = {"label": 36, VALUE: 22, "unit": 13, "words": 70, "key": 30}
    sheet = drawing.add(Sheet(ledger.key, ledger.title, ledger.about, "ledger", widths))
    header(sheet, label="Constant", value="Value", unit="Unit", words="What it is", key="Name")
    if used := defaults_used(drawing):
        heading(sheet, "Defaults used, as built. Each counts as an assumption")
    for id, (label, default, rows) in used.items():
        cells = {
            "label": text(label),
            VALUE: text(default, "label-right"),
            "unit": text(""),
            "words": text(f"For {rows}", "words"),
        }
        sheet.add(f"default {id}", **cells, key=text(id, "key"))
    constants = [each for each in model.quantities.values() if isinstance(each.source, Constant)]
    groups = {
        "Defaults, for an input that is blank": [each for each in constants if each.name.startswith("default_")],
        "Unit factors and conventions": [each for each in constants if not each.name.startswith("default_")],
        "Site inputs, with defaults applied": [
            each for each in model.in_scope("site") if each.field and compiler.homes.get(each.id) == OTHER_INPUTS
        ],
    }
    for title, quantities in groups.items():
        if quantities:
            heading(sheet, title)
        for quantity in quantities:
            draw_line(drawing, compiler, sheet, quantity, {})


def defaults_used(drawing: Drawing) -> dict[str, tuple[str, str, str]]:
    """The judgements that stand in for inputs which nobody gave: label, default and rows, by the input's id."""
    rows: dict[Quantity, list[str]] = {}
    for address, reading in drawing.evaluation.assumptions():
        if reading.is_default:
            rows.setdefault(reading.quantity, []).append(address.row)
    used = {}
    for quantity, names in rows.items():
        assert quantity.field
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
        default = "0: not budgeted" if quantity.field.default == 0 else quantity.field.default_words
        where = ", ".join(name[:60] for name in names[:_NAMES_SHOWN]) + more
        used[quantity.id] = quantity.label, default, where or "the site"
    return used
