"""The sheet that turns each check's outcome into a result, a detail and a place on the summary."""

from ...formats.kinds import DASH
from ...model.declare import FAIL, NOT_APPLICABLE, PASS, UNKNOWN
from ..blueprint import Sheet, Target, formula, named, text
from ..file_format import CHECKS, VALUE
from .drawing import Drawing

_COLUMNS = {
    "label": ("Check", 34),
    "result": ("Result", 10),
    "detail": ("Detail", 46),
    "words": ("Passes when", 56),
    "key": ("Name", 18),
    VALUE: ("As worked out", 40),
    "place": ("Place", 7),
}


def _result(outcome: Target) -> str:
    passed = f'OR({outcome}="{PASS}",{outcome}="{NOT_APPLICABLE}")'
    judged = f'IF({_failed(outcome)},"{FAIL}",IF({passed},"{PASS}","{UNKNOWN}"))'
    return f'IF(ISERROR({outcome}),"{FAIL}",{judged})'


def _failed(outcome: Target) -> str:
    return f'LEFT({outcome},{len(FAIL)})="{FAIL}"'


def _detail(outcome: Target) -> str:
    start = f"IF({_failed(outcome)},{len(f'{FAIL}: ') + 1},{len(f'{DASH} ') + 1})"
    remark = f'IF({outcome}="{NOT_APPLICABLE}","does not apply",MID({outcome},{start},LEN({outcome})))'
    return f'IF(ISERROR({outcome}),"a cell shows an error",IF({outcome}="{PASS}","",{remark}))'


def _place(result: Target, so_far: Target) -> str:
    """The summary lists failed checks first, then those that are unknown."""
    after_failures = f'COUNTIF({named("checks_result")},"{FAIL}")+COUNTIF({so_far},"{UNKNOWN}")'
    return f'IF({result}="{FAIL}",COUNTIF({so_far},"{FAIL}"),IF({result}="{UNKNOWN}",{after_failures},""))'


def draw_checks(drawing: Drawing) -> None:
    widths = {key: width for key, (_, width) in _COLUMNS.items()}
    sheet = drawing.add(Sheet(CHECKS, "Checks", "Whether the plan holds together.", "ledger", widths))
    sheet.add("header", **{key: text(title, "header") for key, (title, _) in _COLUMNS.items()})
    first, *_, last = drawing.model.checks
    for name, check in drawing.model.checks.items():
        id, outcome = f"site.check_{name}", Target(CHECKS, VALUE, name)
        worked_out = text(drawing.evaluation.provenance_outcome, "key")
        if check.formula:
            worked_out = formula(drawing.compiler.templates[CHECKS][id, 0], "key", id)
            drawing.describe(drawing.model[id], outcome)
        place = _place(Target(CHECKS, "result", name), Target(CHECKS, "result", f"{first}..{name}"))
        sheet.add(
            name,
            label=text(check.label),
            result=formula(_result(outcome), "strong", id),
            detail=formula(_detail(outcome), "label", id),
            words=text(check.words, "words"),
            key=text(name, "key"),
            value=worked_out,
            place=formula(place, "key", id),
        )
    for column in ("label", "result", "detail", "place"):
        drawing.names[f"checks_{column}"] = Target(CHECKS, column, f"{first}..{last}")
