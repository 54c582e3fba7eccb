"""The first sheet: what to buy, and how far to trust it."""

from ...calculation.cautions import cautions
from ...calculation.fit import FittedModel
from ...calculation.fit.fitted_model import with_labels
from ...calculation.options import TOTAL_COSTS
from ...formats.kinds import DASH
from ...model.declare import FAIL, PASS, UNKNOWN, YEARS
from ...model.ledgers import HEADLINES
from ...model.ledgers.adjustments import calculated_name
from ..blueprint import BlueprintCell, Sheet, Target, formula, named, text
from ..compiler import DRIVER
from ..file_format import ALL_CHECKS, INPUT_FAULT, INPUT_PROBLEM, LEFT_OUT, SUMMARY, VALUE, WITHHELD
from .checks import INPUT_NOTE
from .drawing import Drawing, header, heading

_COLUMNS = {"label": 33, VALUE: 17, "unit": 12, DRIVER: 21, "status": 10, "basis": 15, "words": 42, "key": 24}
_TITLES = {"label": "What to buy", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
_TITLES |= {"basis": "Inputs assumed", "words": "What it is", "key": "Name"}
_PEAKS = ("read_required", "write_required", "metadata_required")
_IF_NOTHING = {
    "read_required": "None is asked for: no job states any reads from shared storage",
    "write_required": "None is asked for: no job states any writes or checkpoints",
}
_FULL = "Every input is live. For a new overlap or scenario, fill it in and run workbook build on this file."
_FITTED = "It holds what the plan uses. To use another input, fill it in and run workbook build on this file."
CHECK_LINES = 8
_LONGEST_APPROVAL = 300  # characters; the Review sheet has all of it
FIRST_OUTCOME = "monthly_cost"  # the headlines from here on follow from the purchase
# The ledgers have each step; the buyer gets the whole equation at once.
_IN_PLAIN_WORDS = {
    "read_required": "Peak: {jobs} starts with cold caches{restore}, plus the service margin",
    "write_required": "Peak: {jobs} saves at once, within its pause or drain window, plus the service margin",
    "metadata_required": "Peak: file opens, stats, creates, renames and deletes, plus the service margin",
    "read_warm": "What jobs read, less what caches serve",
    "write_average": "Checkpoint size ÷ interval, plus other writes",
    "network_read_burst_required": "Peak reads in bits ÷ efficiency, plus a margin",
    "network_write_burst_required": "Peak writes in bits ÷ efficiency, plus a margin",
    "uplinks_required": "The busier direction ÷ the speed of one uplink",
    "shared_usable": "Data and checkpoints, with room kept free",
    "shared_raw": "Usable, plus protection, spares and formatting",
    "nearline_usable": "What is kept there, with room kept free",
    "archive_usable": "What is kept there, with room kept free",
    "monthly_cost": "Each tier's capacity × its price, plus replicas",
    "recovery_time": "From a failure to a validated training step",
    "recovery_slack": "The recovery time objective − recovery time",
}
WITH_A_RESTORE = ("read_required", "network_read_burst_required")
LEGEND = (
    ("Boxed, in blue", "input:TEXT", "An input. Change it and every figure follows. The other sheets are locked."),
    ("– a dash and a reason", "missing", "Not computed, because an input is missing. It never stands for 0."),
    ("Driven by", "plain", "The jobs that run together, and the recovery scenario, that set the figure."),
    ("Status", "plain", "The weakest input behind the figure when it was built: assumed, then quoted, then measured."),
    ("Unknown", "plain", "A check that lacks an input. It has neither passed nor failed."),
)


def draw_summary(drawing: Drawing, fitted: FittedModel) -> None:
    model, fault = drawing.model, named(INPUT_FAULT)
    shown = [
        name for name in HEADLINES if f"site.{name}" in model.quantities and model[f"site.{name}"].ledger != LEFT_OUT
    ]
    drivers = {name: _driver(drawing, name) for name in shown}
    driven = any(cell.role == "formula" for cell in drivers.values())
    sheet = add_summary(drawing, {key: width for key, width in _COLUMNS.items() if key != DRIVER or driven})
    fine = '"All inputs are valid and reach the ledgers."'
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
                VALUE: formula(_unless_withheld(name), f"headline:{quantity.kind.name}", quantity.id),
                "unit": drawing.unit(quantity.kind, "unit"),
                DRIVER: drivers[name],
                "status": drawing.status(quantity.id),
                "basis": assumed_share(drawing, name),
                "words": text(in_plain_words(name, scheduled=fitted.usage.scheduled, restores=restores), "words"),
                "key": text(name, "key"),
            }
            sheet.add(name, **{key: cells[key] for key in sheet.columns})
            add_calculated(drawing, sheet, name)
        if not title and len(set(_PEAKS) & set(shown)) > 1:
            sheet.add("together", label=text("The peaks must be met at the same time.", "note"))
    draw_total_costs(drawing, sheet)
    _draw_not_computed(drawing, fitted, sheet, [name for name in HEADLINES if name not in shown])
    draw_cautions(drawing, sheet)
    _draw_checks(sheet)
    heading(sheet, "How to read this workbook")
    for label, style, meaning in (
        *LEGEND,
        ("Blue text", "label-link", "A link to where a figure is worked out, or where an operand comes from."),
        ("This workbook", "plain", _FULL if fitted.usage.full else _FITTED),
    ):
        if driven or label != _TITLES[DRIVER]:
            sheet.add(f"legend {label}", label=text(label, style), value=text(meaning, "wide-words"))


def _unless_withheld(name: str) -> str:
    return f'IF({named(INPUT_FAULT)}=0,IFERROR({named(name)},"{DASH} not computed"),"{WITHHELD}")'


def _driver(drawing: Drawing, name: str) -> BlueprintCell:
    """With one scenario and no schedule, nothing else could drive a figure."""
    ids = [f"site.{name}_driver"]
    if name in WITH_A_RESTORE:
        ids.append("site.restore_demand_driver")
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


def in_plain_words(name: str, *, scheduled: bool = False, restores: bool = True) -> str:
    jobs = "each job of an overlap" if scheduled else "every job"
    return _IN_PLAIN_WORDS[name].format(jobs=jobs, restore=" while a restore runs" if restores else "")


def add_summary(drawing: Drawing, columns: dict[str, int]) -> Sheet:
    inventory = drawing.evaluation.inventory
    about = f"Storage to buy, and how far the figures can be trusted. Inputs as built: {inventory.fingerprint}"
    banner = " ".join(inventory.title.split()) + (" (what-if)" if inventory.is_what_if else "")
    return drawing.add(Sheet(SUMMARY, "Summary", about, "summary", dict(columns), banner=banner))


def add_calculated(drawing: Drawing, sheet: Sheet, name: str) -> None:
    """Under a figure that is adjusted, what the model gives."""
    if name not in drawing.evaluation.inventory.adjusted:
        return
    quantity = drawing.evaluation.model[f"site.{calculated_name(name)}"]
    stated = {key: value for key, (value, _) in drawing.evaluation.inventory.singles[name].items()}
    approval = f"Approved by {stated.get('approved_by')} on {stated.get('date')}: {stated.get('reason')}"
    words = sheet.cells[name]["words"]
    sheet.cells[name]["words"] = text(approval[:_LONGEST_APPROVAL], "words")
    cells = dict.fromkeys(sheet.columns, text("")) | {
        "label": text("Before adjustment", "unit"),
        VALUE: formula(_unless_withheld(quantity.name), f"operand:{quantity.kind.name}"),
        "unit": drawing.unit(quantity.kind, "unit"),
        "status": drawing.status(quantity.id),
        "basis": assumed_share(drawing, quantity.name),
        "words": words,
        "key": text(quantity.name, "key"),
    }
    sheet.add(quantity.name, **cells)


def assumed_share(drawing: Drawing, name: str) -> BlueprintCell:
    reading = drawing.evaluation.site(name)
    assumed, inputs = (0, 0) if reading.value is None else drawing.evaluation.assumed_share(reading)
    return text(f"{assumed:,} of {inputs:,}" if inputs else "")


def draw_total_costs(drawing: Drawing, sheet: Sheet) -> None:
    """For a plan that is costed by year."""
    evaluation = drawing.evaluation
    if evaluation.calculation.count(YEARS) and evaluation.site(TOTAL_COSTS[0]).number is not None:
        heading(sheet, "Over the planning years")
        for quantity in (drawing.model[f"site.{name}"] for name in TOTAL_COSTS):
            cells = {
                "label": text(quantity.label),
                VALUE: formula(_unless_withheld(quantity.name), f"headline:{quantity.kind.name}", quantity.id),
                "unit": drawing.unit(quantity.kind, "unit"),
                "status": drawing.status(quantity.id),
                "basis": assumed_share(drawing, quantity.name),
                "words": text(quantity.words, "words"),
                "key": text(quantity.name, "key"),
            }
            sheet.add(quantity.name, **{key: cells.get(key, text("")) for key in sheet.columns})


def draw_cautions(drawing: Drawing, sheet: Sheet) -> None:
    if found := cautions(drawing.evaluation):
        heading(sheet, "Cautions, as built")
    for caution in found:
        words = text(f"{caution.message} {caution.instead}", "wide-words")
        sheet.add(f"caution {caution.name}", label=text(caution.label, "plain"), value=words)


def add_contents(drawing: Drawing) -> None:
    """Links to every other sheet, three to a line."""
    sheet = drawing.sheets[SUMMARY]
    heading(sheet, "Contents")
    for part, label in (("ledger", "Ledgers"), ("input", "Inputs"), ("working", "Working")):
        titles = [other.title for other in drawing.in_order() if other.part == part]
        for start in range(0, len(titles), 3):
            links = zip(
                (VALUE, DRIVER if DRIVER in sheet.columns else "status", "words"),
                titles[start : start + 3],
                strict=False,
            )
            cells = {column: text(title, "link") for column, title in links}
            sheet.add(f"contents {titles[start]}", label=text("" if start else label, "plain"), **cells)
