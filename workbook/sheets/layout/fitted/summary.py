"""The first sheet of a fitted workbook: what to buy, and how far to trust it."""

from ....calculation.fit import FittedModel
from ....calculation.fit.fitted_model import with_labels
from ....formats.kinds import DASH
from ....model.declare import FAIL, PASS, UNKNOWN
from ....model.ledgers import HEADLINES
from ...blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ...compiler import DRIVER
from ...file_format import ALL_CHECKS, INPUT_FAULT, INPUT_PROBLEM, LEFT_OUT, SUMMARY, VALUE, WITHHELD
from ..drawing import Drawing, header, heading
from ..summary import (
    CHECK_LINES,
    FIRST_OUTCOME,
    LEGEND,
    WITH_A_RESTORE,
    add_calculated,
    add_summary,
    assumed_share,
    draw_cautions,
    draw_total_costs,
    in_plain_words,
)
from .checks import INPUT_NOTE

_COLUMNS = {"label": 33, VALUE: 17, "unit": 12, DRIVER: 21, "status": 10, "basis": 15, "words": 42, "key": 24}
_TITLES = {"label": "What to buy", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
_TITLES |= {"basis": "Inputs assumed", "words": "What it is", "key": "Name"}
_PEAKS = ("read_required", "write_required", "metadata_required")
_IF_NOTHING = {
    "read_required": "None is asked for: no job states any reads from shared storage",
    "write_required": "None is asked for: no job states any writes or checkpoints",
}
_FITTED = "It holds what the plan uses. To use another input, fill it in and run workbook build on this file."


def draw_summary(drawing: Drawing, fitted: FittedModel) -> None:
    model, fault = drawing.model, named(INPUT_FAULT)
    shown = [
        name for name in HEADLINES if f"site.{name}" in model.quantities and model[f"site.{name}"].ledger != LEFT_OUT
    ]
    drivers = {name: _driver(drawing, name) for name in shown}
    driven = any(cell.role == "formula" for cell in drivers.values())
    sheet = add_summary(drawing, {key: width for key, width in _COLUMNS.items() if key != DRIVER or driven})
    fine = '"All inputs are valid and reach the ledgers."'
    if INPUT_NOTE in drawing.names:
        fine = f'IF({named(INPUT_NOTE)}="",{fine},"Note: "&{named(INPUT_NOTE)})'
    verdict = f'IF({fault}=0,{fine},"Figures withheld. "&{named(INPUT_PROBLEM)})'
    sheet.add("inputs", label=formula(verdict, "wide-notice"), key=text("inputs", "key"))
    header(sheet, **{key: _TITLES[key] for key in sheet.columns})
    restores = "site.restore_demand" in model.quantities
    outcomes = list(HEADLINES)[list(HEADLINES).index(FIRST_OUTCOME) :]
    for title, names in (
        ("", [name for name in shown if name not in outcomes]),
        ("What to expect", [name for name in shown if name in outcomes]),
    ):
        if title and names:
            heading(sheet, title)
        for name in names:
            quantity = model[f"site.{name}"]
            cells = {
                "label": text(HEADLINES[name])._replace(link=drawing.quantities[quantity.id].home, style="label-link"),
                VALUE: formula(
                    f'IF({fault}=0,{named(name)},"{WITHHELD}")', f"headline:{quantity.kind.name}", quantity.id
                ),
                "unit": drawing.unit(quantity.kind, "unit"),
                DRIVER: drivers[name],
                "status": drawing.status(quantity.id),
                "basis": assumed_share(drawing, name),
                "words": text(in_plain_words(name, scheduled=fitted.usage.scheduled, restores=restores), "words"),
                "key": text(name, "key"),
            }
            sheet.add(name, **{key: cells[key] for key in sheet.columns})
            add_calculated(drawing, sheet, name, f'IF({fault}=0,{{}},"{WITHHELD}")')
        if not title and len(set(_PEAKS) & set(shown)) > 1:
            sheet.add("together", label=text("The peaks must be met at the same time.", "note"))
    draw_total_costs(drawing, sheet, f'IF({fault}=0,%s,"{WITHHELD}")')
    _draw_not_computed(drawing, fitted, sheet, [name for name in HEADLINES if name not in shown])
    draw_cautions(drawing, sheet)
    _draw_checks(sheet)
    heading(sheet, "How to read this workbook")
    for label, style, meaning in (
        *LEGEND,
        ("Blue text", "label-link", "A link to where a figure is worked out, or where an operand comes from."),
        ("This workbook", "plain", _FITTED),
    ):
        if driven or label != _TITLES[DRIVER]:
            sheet.add(f"legend {label}", label=text(label, style), value=text(meaning, "wide-words"))


def _driver(drawing: Drawing, name: str) -> BlueprintCell:
    """With one scenario and no schedule, nothing else could drive a figure."""
    ids = [f"site.{name}_driver", *["site.restore_demand_driver"] * (name in WITH_A_RESTORE)]
    ids = [id for id in ids if id in drawing.quantities]
    if not ids:
        return text("" if name.startswith("recovery") else "All jobs")
    first, *others = (named(id.removeprefix("site.")) for id in ids)
    return formula(first + "".join(f'&IF({other}="",""," + "&{other})' for other in others), "label", ids[0])


def _draw_not_computed(drawing: Drawing, fitted: FittedModel, sheet: Sheet, names: list[str]) -> None:
    readings = {name: drawing.evaluation.site(name) for name in names}
    lacking = {
        name: with_labels(f"{DASH} {reading.reason}", fitted.whole) if reading.value is None else _IF_NOTHING[name]
        for name, reading in readings.items()
        if reading.value is None or (reading.value == 0 and name in _IF_NOTHING)
    }
    if lacking:
        heading(sheet, "Not computed for this plan")
    for name, why in lacking.items():
        sheet.add(f"lacks {name}", label=text(HEADLINES[name], "plain"), value=text(why, "wide-words"))


def _draw_checks(sheet: Sheet) -> None:
    heading(sheet, "Checks that need attention")
    results, places = named("checks_result"), named("checks_place")
    failed, unknown, passed = (f'COUNTIF({results},"{result}")' for result in (FAIL, UNKNOWN, PASS))
    sheet.add(
        ALL_CHECKS,
        label=text("All checks", "strong"),
        value=formula(f'IF({failed}>0,"{FAIL}",IF({passed}=COUNTA({results}),"{PASS}","{UNKNOWN}"))', "strong-right"),
        unit=formula(f'{failed}&" failed, "&{unknown}&" unknown, "&{passed}&" passed. Checks has them all."', "wide"),
        key=text(ALL_CHECKS, "key"),
    )
    for place in range(1, CHECK_LINES + 1):
        row = Target(SUMMARY, "key", f"check_{place}")
        label, result, detail = (
            f'IF({row}=0,"",INDEX({named(f"checks_{column}")},{row}))' for column in ("label", "result", "detail")
        )
        found = f"IFERROR(MATCH(SMALL({places},{place}),{places},0),0)"
        sheet.add(
            row.line,
            label=formula(label, "plain"),
            value=formula(result, "verdict"),
            unit=formula(detail, "wide-words"),
            key=formula(found, "key"),
        )
