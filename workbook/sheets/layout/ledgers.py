"""The ledgers of the site. Each line links to where its operands are."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ...calculation.fit.fitted_model import values_read
from ...formats.kinds import DASH
from ...model.declare import PAIRS, Constant, Figure, Ledger, scope_of
from ...model.ledgers import cluster, queue
from ...model.ledgers.overlaps import MEMBERS
from ...model.model import Quantity
from ...model.names import defined_name
from ..arrangement import is_id
from ..blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ..compiler import DRIVER, Compiler, cell_name, has_name
from ..file_format import (
    CHART,
    INDEX,
    INPUT_FAULT,
    LABEL,
    NAME,
    NOT_COMPUTED,
    STATUS,
    VALUE,
    WHOLE,
    WITHHELD,
    data_line,
)
from ..handy_units import HANDY_UNITS
from .drawing import Drawing, header, heading, void_if_changed
from .equations import FACTORS, equation
from .inputs import INPUT_SHEETS, SITE_SHEET, TABLE_TITLES

_WIDTHS = {"label": 33, VALUE: 15, "unit": 12, DRIVER: 15, "status": 9, "words": 62}
_TITLES = {"label": "Figure", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
_TITLES |= {"words": "How it is worked out", "key": "Name"}
_BROKEN_DOWN = (
    "read_warm",
    "read_cold",
    "metadata_rate",
    "write_average",
    "write_burst",
    "shared_checkpoints",
)
# Steps that only set up the drain queue or the mix.
_SET_UP = {f"site.{each.name}" for each in (*queue.SITE.entries, *cluster.SITE.entries) if isinstance(each, Figure)}
_SET_UP -= {f"site.{name}" for name in ("timeline_peak", "queue_resolution", "cluster_growth", "planned_nodes")}
_MOST_PARTS = 8
_BELOW = "Steps, and lines that only a what-if brings in"


def draw_list(drawing: Drawing, ledger: Ledger) -> None:
    """What the plan uses prints. Below the charts stand the steps, and the lines that only a what-if brings in."""
    compiler, model = drawing.compiler, drawing.model
    declared = [*model.lines[ledger.key], *_of_the_only_scenario(compiler, ledger.key)]
    links = {id: list(_links(compiler, id)) for id in declared if is_id(id)}
    data_steps = [model[id] for id, _ in compiler.templates[ledger.key] if scope_of(id) == "data"]
    operand_count = max([len(data_steps) - 1, *map(len, links.values())])
    from_keys = [f"from_{number}" for number in range(1, operand_count + 1)]
    driven = any(f"{id}_driver" in model.quantities for id in links)
    widths = {key: width for key, width in _WIDTHS.items() if key != DRIVER or driven}
    widths |= dict.fromkeys(from_keys, 36) | {"key": 28}
    sheet = Sheet(ledger.key, ledger.title, ledger.about, "ledger", widths, unprinted_column=[*from_keys, "key"][0])
    header(sheet, **{key: _TITLES.get(key, f"Operand {key.removeprefix('from_')}") for key in sheet.columns})
    sheet.cells["header"][STATUS] = void_if_changed(_TITLES[STATUS], "header")

    def draw(lines: Iterable[str]) -> None:
        for line in lines:
            if is_id(line):
                draw_line(drawing, sheet, model[line], dict(zip(from_keys, links[line], strict=False)))
            else:
                heading(sheet, line)

    below = [id for id in links if _stands_below(drawing, id)]
    draw(_without_empty_headings([line for line in declared if line not in below]))
    if data_steps:
        _draw_data_rows(drawing, sheet, data_steps)
    for id in links:
        if id.removeprefix("site.") in _BROKEN_DOWN and id not in compiler.fitted.may_lack and id not in below:
            _draw_parts(drawing, compiler, sheet, model[id])
    sheet.add(CHART, key=text(CHART, "key"))
    if below:
        heading(sheet, _BELOW)
        sheet = replace(sheet, unprinted=sheet.lines[-1])
        draw(below)
    drawing.add(sheet)


def _of_the_only_scenario(compiler: Compiler, sheet: str) -> list[str]:
    ids = {id for id, _ in compiler.templates[sheet] if scope_of(id) == "recovery"}
    return [id for id in compiler.model.quantities if id in ids]


def _stands_below(drawing: Drawing, id: str) -> bool:
    quantity = drawing.model[id]
    if quantity.scope != "site" or not has_name(quantity):
        return True
    if id in _SET_UP:
        return True
    if quantity.name.startswith("tightest_"):  # the chart plots every stage
        return quantity.name.endswith("_start")
    value = drawing.evaluation.calculation.column(_as_declared(drawing.compiler, id))[0]
    return value == 0 or str(value).startswith(DASH)


def _without_empty_headings(lines: list[str]) -> list[str]:
    return [line for line, after in zip(lines, [*lines[1:], ""], strict=False) if is_id(line) or is_id(after)]


def draw_line(drawing: Drawing, sheet: Sheet, quantity: Quantity, more: Mapping[str, BlueprintCell]) -> None:
    compiler, name = drawing.compiler, cell_name(quantity)
    templates, words = compiler.templates[compiler.homes.get(quantity.id, "")], equation(compiler.fitted, quantity)
    style = f"{'figure' if quantity.public else 'operand'}-right:{quantity.kind.name}"
    if isinstance(quantity.source, Constant):
        value = BlueprintCell("number", float(quantity.source.value), style, quantity.id)
    else:
        value = formula(templates[quantity.id, 0], style, quantity.id)
    if quantity.field:
        default = f"; if blank, {quantity.field.default_words}" if quantity.field.default_words else ""
        words = f"From the {_input_title(quantity)} sheet{default}. {quantity.words}"
    label = quantity.label if quantity.scope == "site" else f"{quantity.label}, of the scenario"
    cells = {"label": text(label), VALUE: value, "unit": drawing.unit(quantity.kind, "unit")}
    if not quantity.public:  # a step's unit does not follow the currency
        cells["unit"] = drawing.unit_as_built(quantity.kind)
    cells |= {"words": text(words, "words"), "key": text(name, "key"), **more}
    if STATUS in sheet.columns and quantity.scope == "site" and has_name(quantity):
        cells[STATUS] = drawing.status(_as_declared(compiler, quantity.id))
    homes = {quantity: VALUE}
    if (driver := drawing.model.quantities.get(f"{quantity.id}_driver")) and DRIVER in sheet.columns:
        cells[DRIVER], homes[driver] = formula(templates[driver.id, 0], "label", driver.id), DRIVER
    for each, column in homes.items():
        drawing.describe(each, Target(sheet.key, column, name))
        if has_name(each):
            drawing.names[cell_name(each)] = Target(sheet.key, column, name)
    sheet.add(name, **{key: cells.get(key, text("")) for key in sheet.columns})


def _input_title(quantity: Quantity) -> str:
    return "Site" if quantity.scope == "site" else TABLE_TITLES[quantity.section][0]


def _draw_data_rows(drawing: Drawing, sheet: Sheet, steps: list[Quantity]) -> None:
    """A line for each row of the Data sheet, with its steps to the right."""
    compiler = drawing.compiler
    compiler.at(f"data.{NAME}", 1, sheet.key)
    templates = compiler.templates[sheet.key]
    columns = {compiler.data_column(each): each for each in dict.fromkeys([*steps, drawing.model[f"data.{NAME}"]])}
    heading(sheet, "Data rows as planned, in TB")
    titles = {key: each.label for key, each in columns.items() if key not in (LABEL, VALUE)}
    titles["words"] = drawing.model["data.planned_size"].words
    sheet.cells[sheet.lines[-1]] |= {key: text(title, "heading-words") for key, title in titles.items()}
    for key, quantity in columns.items():
        drawing.describe(quantity, Target(sheet.key, key, data_line("#")))
    for number in range(1, compiler.data_rows + 1):
        cells = dict.fromkeys(sheet.columns, text("")) | {"key": text(f"data row {number}", "key")}
        for key, quantity in columns.items():
            style = "label" if key == LABEL else f"operand-right:{quantity.kind.name}"
            cells[key] = formula(templates[quantity.id, 0].replace("#", str(number)), style, quantity.id)
        sheet.add(data_line(number), **cells)


def _as_declared(compiler: Compiler, id: str) -> str:
    """The whole model's id of a figure of all jobs, which the fit has made the site's."""
    same = (other for other, holder in compiler.fitted.same_as.items() if holder == id)
    return next(each for each in (id, *same) if each in compiler.fitted.whole.quantities)


def home_of(compiler: Compiler, id: str) -> Target:
    """Where a link to a quantity leads: to an input's own cell, unless a ledger applies a default to it."""
    quantity = compiler.model[id]
    if id not in compiler.homes and quantity.field:
        return typed_at(quantity)
    return compiler.target(compiler.sheet_of(id), quantity, 1, WHOLE)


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
        label = f"→ {_input_title(model[id])}: {model[id].label}"
        yield BlueprintCell("text", label, "operand-link", link=typed_at(model[id]))
        return
    for operand in dict.fromkeys(values_read(compiler.fitted.formulas.get(id, 0.0))):
        if operand not in FACTORS and model[operand].name != INDEX:
            home, label = home_of(compiler, operand), model[operand].label
            if home.sheet != model[id].ledger:
                title = model.ledgers[home.sheet].title if home.sheet in model.ledgers else home.sheet.title()
                label = f"{title}: {label}"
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
    noun, style = "job", f"operand-right:{total.kind.name}"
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
                VALUE: formula(_unless_withheld(product), style),
                "key": text(f"{total.name}, part {row}", "key"),
            },
        )
    listed = Target(sheet.key, VALUE, f"{total.name} {largest[0]}..{total.name} {largest[-1]}")
    rest = formula(_unless_withheld(f"ROUND({named(total.name)}-SUM({listed}),9)"), style)
    sheet.add(
        f"{total.name} rest",
        **blank | {"label": text(f"All other {noun}s", "unit"), VALUE: rest, "key": text(f"{total.name}, rest", "key")},
    )


def _unless_withheld(template: str) -> str:
    return f'IF({named(INPUT_FAULT)},"{WITHHELD}",IFERROR({template},"{NOT_COMPUTED}"))'
