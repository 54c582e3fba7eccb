"""The first sheet: what to buy, and how far to trust it."""

from ...calculation.cautions import cautions
from ...calculation.options import TOTAL_COSTS
from ...model.declare import FAIL, PASS, UNKNOWN, YEARS
from ...model.ledgers import HEADLINES
from ...model.ledgers.adjustments import calculated_name
from ..blueprint import BlueprintCell, Sheet, formula, named, text
from ..compiler import DRIVER
from ..file_format import SUMMARY, VALUE
from .drawing import Drawing, header, heading

CHECK_LINES = 8
_LONGEST_APPROVAL = 300  # characters; the Review sheet has all of it

_COLUMNS = {"label": 33, VALUE: 23, "unit": 12, DRIVER: 21, "status": 9, "basis": 15, "words": 40, "key": 24}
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


def in_plain_words(name: str, *, scheduled: bool = False, restores: bool = True) -> str:
    jobs = "each job of an overlap" if scheduled else "every job"
    return _IN_PLAIN_WORDS[name].format(jobs=jobs, restore=" while a restore runs" * restores)


def add_summary(drawing: Drawing, columns: dict[str, int]) -> Sheet:
    inventory = drawing.evaluation.inventory
    about = f"Storage to buy, and how far the figures can be trusted. Inputs as built: {inventory.fingerprint}"
    banner = " ".join(inventory.title.split()) + " (what-if)" * inventory.is_what_if
    return drawing.add(Sheet(SUMMARY, "Summary", about, "summary", dict(columns), banner=banner))


def draw_summary(drawing: Drawing) -> None:
    sheet = add_summary(drawing, _COLUMNS)
    titles = {"label": "What to buy", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
    header(sheet, **titles, basis="Inputs assumed", words="What it is", key="Name")
    for name, label in HEADLINES.items():
        if name == FIRST_OUTCOME:
            sheet.add("together", label=text("The three peaks must be met at the same time.", "note"))
            heading(sheet, "What to expect")
        quantity = drawing.model[f"site.{name}"]
        sheet.add(
            name,
            label=text(label),
            value=formula(named(name), f"headline:{quantity.kind.name}", quantity.id),
            unit=drawing.unit(quantity.kind, "unit"),
            driver=_driver(drawing, name),
            status=drawing.status(quantity.id),
            basis=assumed_share(drawing, name),
            words=text(in_plain_words(name), "words"),
            key=text(name, "key"),
        )
        add_calculated(drawing, sheet, name)
    draw_total_costs(drawing, sheet)
    draw_cautions(drawing, sheet)
    _draw_checks(sheet)
    heading(sheet, "How to read this workbook")
    for label, style, meaning in LEGEND:
        sheet.add(f"legend {label}", label=text(label, style), value=text(meaning, "wide-words"))


def add_calculated(drawing: Drawing, sheet: Sheet, name: str, template: str = "{}") -> None:
    """Under a figure that is adjusted, what the model gives. `template` may wrap its value."""
    if name not in drawing.evaluation.inventory.adjusted:
        return
    quantity = drawing.evaluation.model[f"site.{calculated_name(name)}"]
    stated = {key: value for key, (value, _) in drawing.evaluation.inventory.singles[name].items()}
    approval = f"Approved by {stated.get('approved_by')} on {stated.get('date')}: {stated.get('reason')}"
    words = sheet.cells[name]["words"]
    sheet.cells[name]["words"] = text(approval[:_LONGEST_APPROVAL], "words")
    cells = dict.fromkeys(sheet.columns, text("")) | {
        "label": text("Before adjustment", "unit"),
        VALUE: formula(template.replace("{}", named(quantity.name)), f"operand:{quantity.kind.name}"),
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


def _driver(drawing: Drawing, name: str) -> BlueprintCell:
    id, restore = f"site.{name}_driver", named("restore_demand_driver")
    if id not in drawing.model.quantities:
        return text("All jobs and data")
    scenario = f'&IF({restore}="",""," + "&{restore})' if name in WITH_A_RESTORE else ""
    return formula(named(f"{name}_driver") + scenario, "label", id)


def draw_total_costs(drawing: Drawing, sheet: Sheet, template: str = "%s") -> None:
    """For a plan that is costed by year. `template` has %s where the figure goes."""
    evaluation = drawing.evaluation
    if evaluation.calculation.count(YEARS) and evaluation.site(TOTAL_COSTS[0]).number is not None:
        heading(sheet, "Over the planning years")
        for quantity in (drawing.model[f"site.{name}"] for name in TOTAL_COSTS):
            cells = {
                "label": text(quantity.label),
                VALUE: formula(template % named(quantity.name), f"headline:{quantity.kind.name}", quantity.id),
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


def _draw_checks(sheet: Sheet) -> None:
    heading(sheet, "Checks that need attention")
    results, places = named("checks_result"), named("checks_place")
    failed, unknown, passed = (f'COUNTIF({results},"{result}")' for result in (FAIL, UNKNOWN, PASS))
    more = f'IF({failed}+{unknown}>{CHECK_LINES},". The first {CHECK_LINES} are here; Checks has them all","")'
    sheet.add(
        "checks",
        label=text("All checks", "strong"),
        value=formula(f'IF({failed}>0,"{FAIL}",IF({passed}=COUNTA({results}),"{PASS}","{UNKNOWN}"))', "strong-right"),
        unit=formula(f'{failed}&" failed, "&{unknown}&" unknown, "&{passed}&" passed"&{more}', "wide"),
        key=text("checks", "key"),
    )
    for place in range(1, CHECK_LINES + 1):
        label, result, detail = (
            f'IF(COUNTIF({places},{place})=0,"",INDEX({named(f"checks_{column}")},MATCH({place},{places},0)))'
            for column in ("label", "result", "detail")
        )
        sheet.add(
            f"check_{place}",
            label=formula(label, "plain"),
            value=formula(result, "verdict"),
            unit=formula(detail, "wide-words"),
            key=text(f"check_{place}", "key"),
        )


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
