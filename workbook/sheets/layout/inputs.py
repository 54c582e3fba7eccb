"""The sheets that a reviewer types in. What the plan uses comes first; the rest is grouped and collapsed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ...formats.kinds import Kind
from ...model.declare import JOB_SETS
from ...model.fields import ADJUSTABLE, Field
from ...model.fields.field import TIERS
from ...model.names import ROW_NOUNS, defined_name, input_id, marks_column
from ..blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ..compiler import Compiler
from ..file_format import BELOW, END, NAME, NOTES, NUMBER, OWN, PROVENANCE, SPAN, VALUE, mark_key
from ..handy_units import HANDY_UNITS
from .drawing import Drawing, header, heading, narrow_width
from .provenance import draw_provenance

SITE_SHEET = "site"
INPUT_SHEETS = {"jobs": "jobs", "data": "data", "overlaps": "schedule", "recovery": "recovery_inputs"}  # by table
TABLE_TITLES = {
    "jobs": ("Jobs", "One row for each class of job; values are for one instance. Use a spare row, or insert one."),
    "data": ("Data", "What is stored besides checkpoints. Use a spare row, or insert one."),
    "overlaps": ("Schedule", "Sets of jobs that may run together. Mark their jobs in the last columns of Jobs."),
    "recovery": (
        "Scenarios",
        "One column for each failure to recover from. Mark its jobs in the last columns of Jobs.",
    ),
}
_SITE_GROUPS = {
    "plan": "Plan",
    "site": "Site",
    "schedule": "Schedule",
    **{tier: f"{tier.title()} tier" for tier in TIERS},
    **{figure: f"Adjustment of {label.lower()}" for figure, (label, _) in ADJUSTABLE.items()},
    "boundaries": "Boundaries",
    "environment": "Environment",
}
_MARK_HELP = {
    "overlaps": "yes, or how many instances run in this overlap. A job marked in none is in all",
    "recovery": "yes if this scenario restores the job",
}
_UNUSED = "Not used by this plan. Fill one in, then rebuild to take it in"
_CONVERTED = "What the ledgers read. A number typed here counts in place of the other cell"


class LiveInput(NamedTuple):
    """A live column or cell of inputs, for the checks to look at."""

    section: str
    name: str  # its defined name
    label: str
    field: Field | None  # None for a column of marks
    converted: str = ""  # the defined name of what converts it, if it is typed in a handy unit


class _InputLine(NamedTuple):
    """A column of an input table, or a line of the Site sheet."""

    key: str
    cell: BlueprintCell
    label: BlueprintCell
    unit: BlueprintCell
    words: str
    typed: LiveInput
    live: bool

    @property
    def converts(self) -> bool:
        return self.cell.role == "formula"


def draw_inputs(drawing: Drawing, compiler: Compiler, sizes: Mapping[str, int]) -> list[LiveInput]:
    entries = [entry for table in ("jobs", "data") for entry in _draw_table(drawing, compiler, table, sizes)]
    entries += _draw_site(drawing, compiler)
    for table in JOB_SETS:
        entries += _draw_table(drawing, compiler, table, sizes) if table in sizes else []
    draw_provenance(drawing, sizes[PROVENANCE])
    return [entry.typed for entry in entries if entry.live]


def _entries(drawing: Drawing, compiler: Compiler, section: str, field: Field) -> Iterator[_InputLine]:
    id, name = input_id(section, field.name), defined_name(section, field.name)
    live, label, cell = id in compiler.fitted.usage.live, drawing.model[id].label, input_cell(section, field)
    key = field.name if section in INPUT_SHEETS else name
    unit = drawing.unit(field.kind, "unit") if live else drawing.unit_as_built(field.kind)
    if (handy := HANDY_UNITS.get(id)) is None:
        yield _InputLine(key, cell, text(label), unit, input_help(field), LiveInput(section, name, label, field), live)
        return
    ending = f"_{handy.unit.lower()}"
    cell = cell._replace(style=f"input:{Kind.YEARS.name}", factor=handy.factor)
    typed = LiveInput(section, name + ending, label, field, name)
    yield _InputLine(key + ending, cell, text(label), text(handy.unit, "unit"), input_help(field), typed, live)
    if not live:
        return
    source = (
        Target(INPUT_SHEETS[section], key + ending, OWN)
        if section in INPUT_SHEETS
        else Target(SITE_SHEET, VALUE, key + ending)
    )
    product = f'IF(ISNUMBER({source}),{source}{handy.sign}{compiler.number(handy.constant)},{source}&"")'
    label = f"{label}, converted"
    yield _InputLine(
        key,
        formula(product, f"converted:{field.kind.name}", id),
        text(label),
        unit,
        _CONVERTED,
        LiveInput(section, name, label, field),
        live,
    )


def _marks(compiler: Compiler, sizes: Mapping[str, int]) -> Iterator[_InputLine]:
    """The schedule and the scenarios as a matrix, on each job's own row so that it follows a sort."""
    usage = compiler.fitted.usage
    for table, words in _MARK_HELP.items():
        for number in range(1, sizes.get(table, 0) + 1):
            name, noun = marks_column(table, number), f"{ROW_NOUNS[table]} {number}"
            live = number <= usage.slots[table] and f"{table}.jobs" in usage.live
            row = f"MATCH({number},{named(defined_name(table, NUMBER))},0)"
            owner = f'{nth_name(table, row)}&""'
            label = formula(owner, "") if live else text(f"Jobs of {noun}")
            cell = BlueprintCell("input", mark_key(table, number), "input:CHOICE", f"{table}.jobs")
            yield _InputLine(
                name, cell, label, text(noun), words, LiveInput("jobs", name, f"Jobs of {noun}", None), live
            )


def nth_name(table: str, position: str) -> str:
    """A formula for one cell of a table's names. Where they run across the page, Gnumeric needs the row as well."""
    return f"INDEX({named(defined_name(table, NAME))},{'1,' if table == 'recovery' else ''}{position})"


def _in_groups(entries: list[_InputLine]) -> tuple[list[_InputLine], list[_InputLine], list[_InputLine]]:
    """What is shown, what converts it, and what is unused."""
    live = [entry for entry in entries if entry.live]
    return (
        [each for each in live if not each.converts],
        [each for each in live if each.converts],
        [each for each in entries if not each.live],
    )


def _draw_table(drawing: Drawing, compiler: Compiler, table: str, sizes: Mapping[str, int]) -> list[_InputLine]:
    fields = [field for field in drawing.model.fields[table] if (table, field.name) != ("overlaps", "jobs")]
    *entries, notes = (entry for field in fields for entry in _entries(drawing, compiler, table, field))
    shown, converting, unused = _in_groups([*entries, *(_marks(compiler, sizes) if table == "jobs" else ())])
    (title, about), key, names = TABLE_TITLES[table], INPUT_SHEETS[table], drawing.names
    if unused:
        about += " Unused inputs are collapsed."
    collapsed = [entry.key for entry in (*converting, *unused)]
    sheet = drawing.add(
        Sheet(
            key,
            title,
            about,
            "input",
            {},
            table=table,
            size=sizes[table],
            across=table == "recovery",
            collapsed=collapsed,
        )
    )
    if table in JOB_SETS:
        words = "The number ties it to a column on Jobs"
        drawing.column(sheet, NUMBER, 14, BlueprintCell("index", NUMBER, "index"), text("No."), text(""), words)
        names[defined_name(table, NUMBER)] = Target(key, NUMBER, SPAN)
    for entry in (*shown, *converting, *unused, notes):
        kind = entry.typed.field.kind if entry.typed.field else Kind.CHOICE
        stated = drawing.evaluation.calculation.typed(entry.cell.quantity) if entry.cell.factor == 1 else []
        width = narrow_width(entry.key, entry.typed.label, kind, entry.words, stated)
        if entry is notes:  # a table that is narrower than its description would cut that off in print
            width = max(26, len(about) - sum(each for key, each in sheet.columns.items() if key not in collapsed))
        drawing.column(sheet, entry.key, width, entry.cell, entry.label, entry.unit, entry.words)
        if entry.live and entry.key != NOTES:
            names[entry.typed.name] = Target(key, entry.key, SPAN)
    sheet.cells[END][NAME] = text("End" if sheet.across else "End of table: add rows above", "end")
    for name, group in (("values", [*shown, *converting][1:]), ("unused", unused)):
        if group:
            names[defined_name(table, name)] = Target(key, f"{group[0].key}..{group[-1].key}", SPAN)
    if values := [*shown[1:], *converting, *unused]:
        names[defined_name(table, "below")] = Target(key, f"{values[0].key}..{values[-1].key}", BELOW)
        names[defined_name(table, "below_names")] = Target(key, NAME, BELOW)
    return [*shown, *converting]


def _draw_site(drawing: Drawing, compiler: Compiler) -> list[_InputLine]:
    """First what the plan states, which prints. Then what a reviewer may try, and last, collapsed, what is unused."""
    about = "The cluster, its network, the storage tiers and the boundaries. A blank takes the default."
    widths = {"label": 38, VALUE: 36, "unit": 14, "words": 56, "key": 28}
    sheet = Sheet(SITE_SHEET, "Site", about, "input", widths, unprinted_column="key")
    header(sheet, label="Input", value="Value", unit="Unit", words="What it means", key="Name")

    def add(title: str, entries: list[_InputLine]) -> None:
        if entries and title:
            heading(sheet, title)
        for each in entries:
            words, key = text(each.words, "words"), text(each.key, "key")
            sheet.add(each.key, label=each.label, value=each.cell, unit=each.unit, words=words, key=key)
            if each.live and not each.key.endswith(NOTES):
                drawing.names[each.key] = Target(sheet.key, VALUE, each.key)

    live, hidden, unused = list[_InputLine](), list[_InputLine](), list[_InputLine]()
    blank: dict[str, list[_InputLine]] = {}
    for section, group in _SITE_GROUPS.items():
        stated, fields = drawing.evaluation.inventory.singles[section], drawing.model.fields[section]
        entries = [entry for field in fields for entry in _entries(drawing, compiler, section, field)]
        shown, converting, others = _in_groups(entries)
        live, unused = [*live, *shown, *converting], [*unused, *others]
        hidden += [*converting, *(each for each in shown if each.key.endswith(NOTES) and NOTES not in stated)]
        shown = [each for each in shown if each not in hidden]
        blank[group] = [each for each in shown if each.cell.content not in stated]
        add(group, [each for each in shown if each.cell.content in stated])
    first_unprinted = len(sheet.lines)
    for group, entries in blank.items():
        add(f"{group}: not stated, and ready to try", entries)
    heading(sheet, _UNUSED if unused else "Notes")
    first_hidden = len(sheet.lines)
    add("", [*unused, *hidden])
    if unused:
        drawing.names[f"{sheet.key}_unused"] = Target(sheet.key, VALUE, f"{unused[0].key}..{unused[-1].key}")
    drawing.add(replace(sheet, collapsed=sheet.lines[first_hidden:], unprinted=sheet.lines[first_unprinted]))
    return live


def input_cell(section: str, field: Field) -> BlueprintCell:
    return BlueprintCell("input", field.name, f"input:{field.kind.name}", input_id(section, field.name))


def input_help(field: Field) -> str:
    if field.kind is Kind.NAMES:
        return "all, or those marked on Jobs. If blank: those marked, or all if none is"
    default = f". If blank: {field.default_words}" if field.default_words else ""
    return field.about + default + (" (an assumption)" if field.judgement else "")
