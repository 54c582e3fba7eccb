"""The first sheet: what to buy, and how far to trust it."""

from ...model.declare import FAIL, PASS
from ...model.ledgers import HEADLINES
from ..blueprint import Blueprint, Sheet, formula, named, text
from ..compiler import DRIVER, VALUE
from .drawing import Drawing, header, heading
from .ledgers import UNKNOWN

SUMMARY = "summary"
CHECK_LINES = 8

_COLUMNS = {"label": 37, VALUE: 21, "unit": 11, DRIVER: 17, "status": 10, "basis": 21, "key": 24}
_LEGEND = (
    (
        "Boxed, in blue",
        "input:TEXT",
        "An input. Change it and every figure follows. All other cells are locked formulas.",
    ),
    ("A dash and a reason", "missing", "Not computed, because an input is missing. It never stands for 0."),
    ("Driven by", "label", "The jobs that run together, or the recovery scenario, that set the figure."),
    ("Status", "label", "The weakest input behind a figure: assumed, then quoted, then measured. As built."),
)


def draw_summary(drawing: Drawing) -> None:
    sheet = drawing.add(Sheet(SUMMARY, "Summary", "", "summary", dict(_COLUMNS)))
    titles = {"label": "What to buy", VALUE: "Value", "unit": "Unit", DRIVER: "Driven by", "status": "Status"}
    header(sheet, **titles, basis="Inputs that are assumed", key="Name")
    for name, label in HEADLINES.items():
        quantity = drawing.catalog[f"site.{name}"]
        driven = f"{quantity.id}_driver" in drawing.catalog.quantities
        sheet.add(
            name,
            label=text(label),
            value=formula(named(name), f"headline:{quantity.kind.name}", quantity.id),
            unit=drawing.unit(quantity.kind, "unit"),
            driver=formula(named(f"{name}_driver"), "label", f"{quantity.id}_driver") if driven else text(""),
            status=text(""),
            basis=text(""),
            key=text(name, "key"),
        )
    sheet.add("together", label=text("The first three are peaks, and must be met at the same time.", "note"))
    _draw_checks(sheet)
    heading(sheet, "How to read this workbook")
    for label, style, meaning in _LEGEND:
        sheet.add(f"legend {label}", label=text(label, style), value=text(meaning, "wide-words"))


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


def add_contents(blueprint: Blueprint) -> None:
    """Links to every other sheet, three to a line."""
    sheet = blueprint.sheets[SUMMARY]
    heading(sheet, "Contents")
    for part, label in (("ledger", "Ledgers"), ("input", "Inputs"), ("working", "Working")):
        titles = [other.title for other in blueprint.sheets.values() if other.part == part]
        for start in range(0, len(titles), 3):
            links = zip((VALUE, DRIVER, "basis"), titles[start : start + 3], strict=False)
            cells = {column: text(title, "link") for column, title in links}
            sheet.add(f"contents {titles[start]}", label=text("" if start else label, "plain"), **cells)
