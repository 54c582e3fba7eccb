"""The sheets that a reviewer types in."""

from collections.abc import Mapping

from ...formats.kinds import Kind
from ...inventory.records import Provenance
from ...model.declare import JOB_SETS
from ...model.fields import ADJUSTABLE, TIERS, Field
from ...model.model import Model, Quantity
from ...model.names import ROW_NOUNS, defined_name, input_id, marks_column
from ..blueprint import BlueprintCell, Sheet, Target, formula, text
from ..file_format import BELOW, END, NUMBER, PROVENANCE, PROVENANCE_KEYS, SPAN, VALUE
from .drawing import Drawing, column_width, header, heading
from .review import add_review, finish_review

INPUT_SHEETS = {"jobs": "jobs", "data": "data", "overlaps": "schedule", "recovery": "recovery_inputs"}  # by table
DEFAULTS = "defaults"

_NAMES_SHOWN = 4
TABLE_TITLES = {
    "jobs": ("Jobs", "One row for each class of job; values are for one instance. Use a spare row, or insert one."),
    "data": ("Data", "What is stored besides checkpoints. Use a spare row, or insert one."),
    "overlaps": ("Schedule", "Sets of jobs that may run together. Mark their jobs in the last columns of Jobs."),
    "recovery": (
        "Scenarios",
        "One column for each failure to recover from. Mark its jobs in the last columns of Jobs.",
    ),
}
SITE_GROUPS = {
    "plan": "Plan",
    "site": "Site",
    "schedule": "Schedule",
    **{tier: f"{tier.title()} tier" for tier in TIERS},
}
_PROVENANCE_COLUMNS = {
    "section": (11, "Which part of the inventory"),
    "row": (20, "The job, data row, overlap or scenario"),
    "field": (26, "The input's name"),
    "status": (11, "assumed, quoted, measured or policy"),
    "owner": (24, "Who stands behind the value"),
    "collected": (12, "When it was collected"),
    "window": (22, "The time that it was observed over"),
    "boundary": (30, "Where it was measured"),
    "source": (30, "Free text or a link"),
}


def draw_inputs(drawing: Drawing, sizes: Mapping[str, int]) -> None:
    for table in ("jobs", "data"):
        _draw_table(drawing, table, sizes)
    about = "The cluster, its network and the storage tiers. A blank takes the default."
    _draw_singles(drawing, "site", "Site", about, SITE_GROUPS, 26)
    for table in JOB_SETS:
        _draw_table(drawing, table, sizes)
    about = "Where each rate is measured, and when a checkpoint counts as safe."
    _draw_singles(drawing, "boundaries", "Boundaries", about, {"boundaries": ""}, 64)
    draw_provenance(drawing, sizes[PROVENANCE])
    if adjustable := [figure for figure in ADJUSTABLE if figure in drawing.model.fields]:  # model 1 has none
        review = add_review(drawing)
        _add_singles(drawing, review, {figure: f"Adjustment: {ADJUSTABLE[figure][0].lower()}" for figure in adjustable})
        finish_review(drawing, review)
    about = "Judgements that stand in for inputs which nobody gave, as built. Each counts as an assumption."
    columns = {"label": 32, "default": 36, "rows": 50, "key": 28}
    sheet = drawing.add(Sheet(DEFAULTS, "Defaults used", about, "ledger", columns))
    header(sheet, label="Input", default="Taken to be", rows="For", key="Name")
    for id, cells in defaults_used(drawing).items():
        sheet.add(id, **dict(zip(columns, map(text, cells), strict=False)), key=text(id, "key"))
    if len(sheet.lines) == 1:
        sheet.add("none", label=text("None: every judgement was stated."))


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


def mark_help(model: Model) -> dict[str, str]:
    """By table. The first model's formulas take no count."""
    runs = "yes if the job runs" if model.version == 1 else "yes, or how many instances run"
    return {
        "overlaps": f"{runs} in this overlap. A job marked in none is in all",
        "recovery": "yes if this scenario restores the job",
    }


def input_cell(section: str, field: Field) -> BlueprintCell:
    return BlueprintCell("input", field.name, f"input:{field.kind.name}", input_id(section, field.name))


def input_help(field: Field) -> str:
    if field.kind is Kind.NAMES:
        return "all, or those marked on Jobs. If blank: those marked, or all if none is"
    default = f". If blank: {field.default_words}" if field.default_words else ""
    return field.about + default + (" (an assumption)" if field.judgement else "")


def _draw_singles(drawing: Drawing, key: str, title: str, about: str, groups: Mapping[str, str], width: int) -> None:
    columns = {"label": 32, VALUE: width, "unit": 14, "words": max(50, 100 - width), "key": 28}
    titles = {"label": "Input", VALUE: "Value", "unit": "Unit", "words": "What it means", "key": "Name"}
    if not any(field.kind.numeric for section in groups for field in drawing.model.fields[section]):
        del columns["unit"], titles["unit"]
    sheet = drawing.add(Sheet(key, title, about, "input", columns))
    header(sheet, **titles)
    _add_singles(drawing, sheet, groups)


def _add_singles(drawing: Drawing, sheet: Sheet, groups: Mapping[str, str]) -> None:
    key, columns = sheet.key, sheet.columns
    for section, group in groups.items():
        if group:
            heading(sheet, group)
        for field in drawing.model.fields[section]:
            name, cell = defined_name(section, field.name), input_cell(section, field)
            label, unit = text(drawing.model[cell.quantity].label), drawing.unit(field.kind, "unit")
            cells = {"label": label, VALUE: cell, "unit": unit, "words": text(input_help(field), "words")}
            sheet.add(name, **{column: cells[column] for column in cells if column in columns}, key=text(name, "key"))
            drawing.names[name] = Target(key, VALUE, name)


def _draw_table(drawing: Drawing, table: str, sizes: Mapping[str, int]) -> None:
    title, about = TABLE_TITLES[table]
    key, names = INPUT_SHEETS[table], drawing.names
    sheet = drawing.add(
        Sheet(key, title, about, "input", {}, table=table, size=sizes[table], across=table == "recovery")
    )
    if table in JOB_SETS:
        words = "The number ties it to a column on Jobs"
        drawing.column(sheet, NUMBER, 14, BlueprintCell("index", NUMBER, "index"), text("No."), text(""), words)
        names[defined_name(table, NUMBER)] = Target(key, NUMBER, SPAN)
    for field in drawing.model.fields[table]:
        if (table, field.name) == ("overlaps", "jobs"):
            continue
        if (table, field.name) == ("jobs", "notes"):
            _draw_marks(drawing, sheet, sizes)
        width = column_width(field.name, field.kind) + (14 if field.name == "notes" else 1)
        unit = drawing.unit(field.kind, "")
        drawing.column(sheet, field.name, width, input_cell(table, field), text(field.label), unit, input_help(field))
        names[defined_name(table, field.name)] = Target(key, field.name, SPAN)
    sheet.cells[END]["name"] = text("End" if sheet.across else "End of table: add rows above", "end")
    if numbers := [field.name for field in drawing.model.fields[table] if field.kind.numeric]:
        names[defined_name(table, "below")] = Target(key, f"{numbers[0]}..{numbers[-1]}", BELOW)
        names[defined_name(table, "below_names")] = Target(key, "name", BELOW)


def _draw_marks(drawing: Drawing, sheet: Sheet, sizes: Mapping[str, int]) -> None:
    """The schedule and the scenarios as a matrix, on each job's own row so that it follows a sort."""
    for table, words in mark_help(drawing.model).items():
        for number in range(1, sizes[table] + 1):
            name = marks_column(table, number)
            owner = Target(drawing.compiler.homes[f"{table}.name"], "name", str(number))
            label = formula(f'IF({owner}="","(spare)",{owner})', "")
            key, cell = name, BlueprintCell("input", f"{table}:{number}", "input:CHOICE", f"{table}.jobs")
            drawing.column(sheet, key, 14, cell, label, text(f"{ROW_NOUNS[table]} {number}"), words)
            drawing.names[name] = Target(sheet.key, key, SPAN)


def draw_provenance(drawing: Drawing, size: int) -> None:
    about = "Where each stated value came from. Change a value's row here when you change the value."
    sheet = drawing.add(Sheet(PROVENANCE, "Provenance", about, "input", {}, table=PROVENANCE, size=size))
    for key in (*PROVENANCE_KEYS, *Provenance._fields):
        width, words = _PROVENANCE_COLUMNS[key]
        cell = BlueprintCell("input", key, "input:DATE" if key == "collected" else "input:TEXT")
        drawing.column(sheet, key, width, cell, text(key.title()), text(""), words)
