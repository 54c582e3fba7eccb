"""The Checks sheet: the plan's checks, which print, then every input check, then the steps of both."""

from collections.abc import Mapping, Sequence

from ...calculation.fit.fitted_model import with_labels
from ...calculation.provenance import provenance_outcome
from ...model.declare import FAIL, NOT_APPLICABLE, PASS, UNKNOWN, Check
from ...model.ledgers.checks import INPUT_CHECKS
from ..blueprint import BlueprintCell, Described, Sheet, Target, formula, named, text
from ..file_format import CHANGED, CHECK, CHECKS, INPUT_FAULT, INPUT_PROBLEM, RESULT, VALUE
from .drawing import Drawing, heading
from .input_rules import InputRules, Rule, top, ways
from .inputs import INPUT_SHEETS, LiveInput, nth_name
from .ledgers import draw_line

_WIDTHS = {"label": 38, RESULT: 9, "detail": 36, "words": 66, "key": 26, VALUE: 30, "place": 8}
_MUST, _SHOULD = "withholds", "notes"  # what a broken rule does
INPUT_NOTE = "input_note"
FIRST_UNKNOWN = 100  # the order of an unknown check is above this, and that of a failed one below


def draw_checks(drawing: Drawing, live_inputs: Sequence[LiveInput], rows: Mapping[str, int]) -> None:
    about = "Whether the plan holds together. Below that: the input checks, the constants, and the inputs as issued."
    rules = InputRules(drawing, live_inputs, rows)
    of_inputs = list(rules)
    withholding = [rule for rule in of_inputs if rule.withholds]
    noting = [rule for rule in of_inputs if not rule.withholds] + list(rules.of_ledgers())
    sheet = Sheet(CHECKS, "Checks", about, "ledger", dict(_WIDTHS), unprinted="input header", unprinted_column="key")
    titled(sheet, "header", "Check", "Result", "Detail", "Passes when", "Name", "As worked out", "Order")
    _draw_plan_checks(drawing, sheet, [rule for rule in withholding if rule.of_validity])
    titled(
        sheet,
        "input header",
        "Input check",
        "If broken",
        "Cell at fault, if any",
        "Rule",
        "Rule's name",
        "Row at fault",
        "",
    )
    for rule in (*withholding, *noting):
        _draw_rule(drawing, sheet, rule)
    heading(sheet, "Steps of the checks")
    add_step(drawing, sheet, INPUT_FAULT, "Above 0 if an input check fails", f"SUM({_of_rules(VALUE, withholding)})")
    _draw_message(drawing, sheet, INPUT_PROBLEM, "The first fault", withholding)
    _draw_message(drawing, sheet, INPUT_NOTE, "The first note", noting)
    for table in rules.tables:
        label, along = f"{drawing.sheets[INPUT_SHEETS[table]].title}: its heading", ways(table)[0]
        first = formula(f"{along}({nth_name(table, '1')})", "key")
        sheet.add(f"{table}_top", label=text(label), key=text(f"{table}_top", "key"), value=first)
    for id, _ in drawing.compiler.templates[CHECKS]:
        if not isinstance(drawing.model[id].source, Check):
            draw_line(drawing, sheet, drawing.model[id], {})
    drawing.add(sheet)


def titled(sheet: Sheet, line: str, *titles: str) -> None:
    sheet.add(line, **{key: text(title, "header") for key, title in zip(_WIDTHS, titles, strict=True)})


def _of_rules(column: str, rules: Sequence[Rule]) -> Target:
    """A column, from the first of these rules to the last."""
    return Target(CHECKS, column, f"input {rules[0].key}..input {rules[-1].key}")


def _outcome(drawing: Drawing, name: str, of_validity: Sequence[Rule]) -> BlueprintCell | None:
    """A check's own cell; None if the check cannot apply to this plan."""
    id, compiler = CHECK + name, drawing.compiler
    if name == INPUT_CHECKS[0]:
        return formula(f'IF({named(INPUT_FAULT)}=0,"{PASS}","{FAIL}: "&{named(INPUT_PROBLEM)})', "key", id)
    if name == INPUT_CHECKS[1]:
        return formula(f'IF(SUM({_of_rules(VALUE, of_validity)})=0,"{PASS}","{FAIL}: see the input checks")', "key", id)
    if not drawing.model.checks[name].formula:
        return text(provenance_outcome(drawing.evaluation.inventory, drawing.model, labelled=True), "key")
    if (id, 0) in compiler.templates[CHECKS]:
        return formula(compiler.templates[CHECKS][id, 0], "key", id)
    outcome = with_labels(str(compiler.fitted.constants[id]), drawing.model)
    return None if outcome == NOT_APPLICABLE else BlueprintCell("text", outcome, "key", id)


def _draw_plan_checks(drawing: Drawing, sheet: Sheet, of_validity: Sequence[Rule]) -> None:
    for name, check in drawing.model.checks.items():
        if (cell := _outcome(drawing, name, of_validity)) is None:
            continue
        id, outcome, result = CHECK + name, Target(CHECKS, VALUE, name), Target(CHECKS, RESULT, name)
        passed = f'OR({outcome}="{PASS}",{outcome}="{NOT_APPLICABLE}")'
        judged = f'IF({passed},"{PASS}",IF(LEFT({outcome},4)="{FAIL}","{FAIL}","{UNKNOWN}"))'
        remark = f'MID({outcome},FIND(" ",{outcome})+1,999)'
        detail = f'IF({outcome}="{PASS}","",IF({outcome}="{NOT_APPLICABLE}","does not apply",{remark}))'
        if_error = FAIL
        if name not in INPUT_CHECKS:
            in_doubt, why = named(INPUT_FAULT), "withheld"
            if not check.formula:
                in_doubt, why = f"{named(CHANGED)}>0", "void"
            judged, detail = f'IF({in_doubt},"{UNKNOWN}",{judged})', f'IF({in_doubt},"{why}",{detail})'
            if_error = UNKNOWN
        order = len(sheet.lines)
        place = f'IF({result}="{PASS}","",IF({result}="{FAIL}",{order},{FIRST_UNKNOWN + order}))'
        sheet.add(
            name,
            label=text(check.label),
            result=formula(f'IFERROR({judged},"{if_error}")', "strong", id),
            detail=formula(f'IFERROR({detail},"needs a figure that is not computed")', "label", id),
            words=text(check.words, "words"),
            key=text(name, "key"),
            value=cell,
            place=formula(place, "key", id),
        )
        if check.formula:
            drawing.quantities[id] = Described(check.label, "TEXT", outcome, False)
    for column in ("label", RESULT, "detail", "place"):
        drawing.names[f"checks_{column}"] = Target(CHECKS, column, f"{sheet.lines[1]}..{sheet.lines[-1]}")


def _draw_rule(drawing: Drawing, sheet: Sheet, rule: Rule) -> None:
    """An error among the inputs breaks the rule too. It cannot say where, and so names the first row."""
    key = f"input {rule.key}"
    title, line = drawing.sheets[INPUT_SHEETS.get(rule.section, rule.section)].title, Target(CHECKS, VALUE, key)
    place = f'"{title}"'
    if rule.column:
        at = f"{top(rule.section)}+{line}" if rule.section in INPUT_SHEETS else rule.row or str(line)
        row, column = (rule.column, at) if rule.section == "recovery" else (at, rule.column)
        place = f'"{title}!"&IFERROR(ADDRESS({row},{column},4),"")'
    sheet.add(
        key,
        label=text(rule.label),
        result=text(_MUST if rule.withholds else _SHOULD),
        detail=formula(f'IF({line}=0,"",{place})', "label"),
        words=text(rule.words, "words"),
        key=text(rule.key, "key"),
        value=formula(f"IFERROR({rule.line},1)", "key"),
    )


def _draw_message(drawing: Drawing, sheet: Sheet, name: str, label: str, rules: Sequence[Rule]) -> None:
    """The first of these rules that is broken, in words. It is empty if none is."""
    if not rules:
        add_step(drawing, sheet, name, label, '""')
        return
    number = Target(CHECKS, "place", name)
    cell, subject, words = (f"INDEX({_of_rules(key, rules)},{number})" for key in ("detail", "label", "words"))
    add_step(drawing, sheet, name, label, f'IF({number}=0,"",{cell}&" ("&{subject}&"): "&{words})')
    sheet.cells[name]["place"] = formula(f'IFERROR(MATCH("?*",{_of_rules("detail", rules)},0),0)', "key")


def add_step(drawing: Drawing, sheet: Sheet, name: str, label: str, template: str) -> None:
    sheet.add(name, label=text(label), key=text(name, "key"), value=formula(template, "key"))
    drawing.names[name] = Target(CHECKS, VALUE, name)
