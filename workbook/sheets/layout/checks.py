"""The Checks sheet: the plan's checks, then every input check, then the steps of both."""

from collections.abc import Mapping, Sequence

from ...calculation.fit.fitted_model import with_labels
from ...calculation.provenance import provenance_outcome
from ...model.declare import FAIL, NOT_APPLICABLE, PASS, UNKNOWN, Check
from ...model.ledgers.checks import INPUT_CHECKS
from ...model.names import defined_name
from ..blueprint import BlueprintCell, Described, Sheet, Target, formula, named, text
from ..compiler import Compiler
from ..file_format import ARRAY, CHECK, CHECKS, INPUT_FAULT, INPUT_PROBLEM, NAME, RESULT, VALUE
from .drawing import Drawing, heading
from .input_rules import InputRules, OverRanges, Rule, bottom, top, ways
from .inputs import INPUT_SHEETS, SITE_SHEET, LiveInput, nth_name

_WIDTHS = {"label": 36, RESULT: 9, "detail": 36, "words": 66, "key": 22, VALUE: 30, "place": 8}
_OF_A_RULE = ("label", "detail", "words", VALUE, "place")
_NOTE = "note"  # the outcome of a broken rule that withholds nothing
INPUT_NOTE = "input_note"
_LEDGER_ERRORS = "ledger_errors"
_STEPS = "Steps of the checks"


def draw_checks(drawing: Drawing, compiler: Compiler, typed: Sequence[LiveInput], rows: Mapping[str, int]) -> None:
    about = "Whether the plan holds together, and whether its inputs are ones that the formulas can take."
    rules = InputRules(drawing, compiler, typed, rows)
    of_ledgers = list(rules.of_ledgers())
    listed = sorted(rules, key=lambda rule: not rule.withholds) + of_ledgers
    unprinted = next((f"input {rule.key}" for rule in listed if not rule.withholds), f"heading {_STEPS}")
    sheet = Sheet(CHECKS, "Checks", about, "ledger", dict(_WIDTHS), unprinted=unprinted)
    _header(sheet, "header", "Check", "Result", "Detail", "Passes when", "Name", "As worked out", "Order")
    _draw_plan_checks(drawing, compiler, sheet, [f"input {rule.key}" for rule in listed if rule.of_validity])
    _header(
        sheet,
        "input header",
        "Input check",
        "Outcome",
        "On sheet",
        "Rule",
        "Rule's name",
        "Row",
        "Column",
    )
    for rule in listed:
        _draw_rule(drawing, sheet, rule)
    heading(sheet, _STEPS)
    _draw_verdict(drawing, sheet, listed)
    noted = f'COUNTIF({_results(of_ledgers)},"{_NOTE}")'
    _step(drawing, sheet, _LEDGER_ERRORS, "Ledgers that show an error", noted)
    for table in rules.tables:
        names, (along, _), title = (
            named(defined_name(table, NAME)),
            ways(table),
            drawing.sheets[INPUT_SHEETS[table]].title,
        )
        first = f"{along}({nth_name(table, '1')})"
        _step(drawing, sheet, top(table), f"{title}: {along.lower()} of the heading", first)
        _step(
            drawing,
            sheet,
            bottom(table),
            f"{title}: {along.lower()} of the end marker",
            f"{named(top(table))}+{along}S({names})-1",
        )
    for (id, _), template in compiler.templates[CHECKS].items():
        if not isinstance((quantity := drawing.model[id]).source, Check):
            sheet.add(
                quantity.name,
                label=text(quantity.label),
                words=text(quantity.words, "words"),
                key=text(quantity.name, "key"),
                value=formula(template, "key", id),
            )
            drawing.describe(quantity, Target(CHECKS, VALUE, quantity.name))
    drawing.add(sheet)


def _header(sheet: Sheet, line: str, *titles: str) -> None:
    sheet.add(line, **{key: text(title, "header") for key, title in zip(_WIDTHS, titles, strict=True)})


def _outcome(drawing: Drawing, compiler: Compiler, name: str, of_validity: list[str]) -> BlueprintCell | None:
    """A check's own cell; None if the check cannot apply to this plan."""
    id, problem = CHECK + name, f'"{FAIL}: "&{named(INPUT_PROBLEM)}'
    if name == INPUT_CHECKS[0]:
        return formula(f'IF({named(INPUT_FAULT)}=0,"{PASS}",{problem})', "key", id)
    if name == INPUT_CHECKS[1]:
        results = Target(CHECKS, RESULT, f"{of_validity[0]}..{of_validity[-1]}")
        return formula(f'IF(COUNTIF({results},"{FAIL}")=0,"{PASS}","{FAIL}: see the input checks")', "key", id)
    if not drawing.model.checks[name].formula:
        return text(provenance_outcome(drawing.evaluation.inventory, drawing.model, labelled=True), "key")
    if (id, 0) in compiler.templates[CHECKS]:
        return formula(compiler.templates[CHECKS][id, 0], "key", id)
    outcome = with_labels(str(compiler.fitted.constants[id]), drawing.model)
    return None if outcome == NOT_APPLICABLE else BlueprintCell("text", outcome, "key", id)


def _draw_plan_checks(drawing: Drawing, compiler: Compiler, sheet: Sheet, of_validity: list[str]) -> None:
    for name, check in drawing.model.checks.items():
        if (cell := _outcome(drawing, compiler, name, of_validity)) is None:
            continue
        id, outcome, result = CHECK + name, Target(CHECKS, VALUE, name), Target(CHECKS, RESULT, name)
        passed = f'OR({outcome}="{PASS}",{outcome}="{NOT_APPLICABLE}")'
        judged = f'IF({passed},"{PASS}",IF(LEFT({outcome},4)="{FAIL}","{FAIL}","{UNKNOWN}"))'
        remark = f'MID({outcome},FIND(" ",{outcome})+1,999)'
        detail = f'IF({outcome}="{PASS}","",IF({outcome}="{NOT_APPLICABLE}","does not apply",{remark}))'
        if_error = FAIL
        if check.formula and name not in INPUT_CHECKS:
            # A check counts its rows' outcomes, and a count skips an error.
            in_doubt = f"{named(INPUT_FAULT)}+{named(_LEDGER_ERRORS)}>0"
            judged = f'IF({in_doubt},"{UNKNOWN}",{judged})'
            detail = f'IF({in_doubt},"withheld",{detail})'
            if_error = UNKNOWN
        order = len(sheet.lines)  # the summary lists failed checks first, then those that are unknown
        sheet.add(
            name,
            label=text(check.label),
            result=formula(f'IFERROR({judged},"{if_error}")', "strong", id),
            detail=formula(f'IFERROR({detail},"a cell shows an error")', "label", id),
            words=text(check.words, "words"),
            key=text(name, "key"),
            value=cell,
            place=formula(f'IF({result}="{PASS}","",IF({result}="{FAIL}",{order},{100 + order}))', "key", id),
        )
        if check.formula:
            drawing.quantities[id] = Described(check.label, "TEXT", outcome, False)
    for column in ("label", RESULT, "detail", "place"):
        drawing.names[f"checks_{column}"] = Target(CHECKS, column, f"{sheet.lines[1]}..{sheet.lines[-1]}")


def _draw_rule(drawing: Drawing, sheet: Sheet, rule: Rule) -> None:
    key = f"input {rule.key}"
    title = drawing.sheets[INPUT_SHEETS.get(rule.section, rule.section or SITE_SHEET)].title
    row, column = (rule.column, rule.line) if rule.section == "recovery" else (rule.line, rule.column)
    at_fault = Target(CHECKS, "place" if rule.section == "recovery" else VALUE, key)

    def step(template: str) -> BlueprintCell:
        if isinstance(template, OverRanges):
            return formula(template, f"{ARRAY}key")
        return formula(template, "key") if template else text("", "key")

    sheet.add(
        key,
        label=text(rule.label),
        result=formula(f'IF(IFERROR({at_fault},1)=0,"{PASS}","{FAIL if rule.withholds else _NOTE}")', "label"),
        detail=text(title if rule.section else "Jobs"),
        words=text(rule.words, "words"),
        key=text(rule.key, "key"),
        value=step(row),
        place=step(column),
    )


def _results(rules: Sequence[Rule]) -> Target:
    """The outcomes of rules that follow one another."""
    return Target(CHECKS, RESULT, f"input {rules[0].key}..input {rules[-1].key}")


def _draw_verdict(drawing: Drawing, sheet: Sheet, rules: Sequence[Rule]) -> None:
    fault, results = named(INPUT_FAULT), _results(rules)
    first = f'IFERROR(MATCH("{FAIL}",{_results([rule for rule in rules if rule.withholds])},0),0)'
    _step(drawing, sheet, INPUT_FAULT, "First input check that fails; 0 if none does", first)

    def told(number: str) -> tuple[str, str]:
        """The cell that breaks the rule of that number, and what follows it in a message."""
        label, title, words, row, column = (
            f"INDEX({Target(CHECKS, key, results.line)},{number})" for key in _OF_A_RULE
        )
        return f'{title}&IFERROR("!"&ADDRESS({row},{column},4),"")', f'" ("&{label}&"): "&{words}'

    _step(drawing, sheet, "input_noted", "First note; 0 if there is none", f'IFERROR(MATCH("{_NOTE}",{results},0),0)')
    cell, why = told(named("input_noted"))
    _step(drawing, sheet, INPUT_NOTE, "The first note", f'IF({named("input_noted")}=0,"",{cell}&{why})')
    cell, why = told(fault)
    _step(drawing, sheet, "input_cell", "The cell at fault", f'IF({fault}=0,"",{cell})')
    _step(drawing, sheet, INPUT_PROBLEM, "What is wrong with it", f'IF({fault}=0,"",{named("input_cell")}&{why})')


def _step(drawing: Drawing, sheet: Sheet, name: str, label: str, template: str) -> None:
    sheet.add(name, label=text(label), key=text(name, "key"), value=formula(template, "key"))
    drawing.names[name] = Target(CHECKS, VALUE, name)
