"""The sheets that compare other plans with this one. They hold figures as built, since each is a whole model."""

from ...calculation.options import OptionSet
from ...calculation.tradeoff import Tradeoff, priced_tradeoff
from ...formats.kinds import DASH, Kind
from ...formats.numbers import as_typed, counted
from ..blueprint import BlueprintCell, Sheet, text
from ..file_format import VALUE
from .drawing import Drawing

TRADEOFF = "tradeoff"  # the key of its sheet
_AS_BUILT = "As built: this sheet does not follow the inputs. After a change, run workbook build on this file."


def draw_decision(drawing: Drawing) -> None:
    inventory = drawing.evaluation.inventory
    if inventory.options:
        _draw_options(drawing, OptionSet(drawing.evaluation))
    if tradeoff := priced_tradeoff(drawing.evaluation):
        _draw_tradeoff(drawing, tradeoff)
    if inventory.ranges:
        _draw_ranges(drawing)


def _number(value: float | None, kind: Kind, role: str = "operand") -> BlueprintCell:
    """With no more digits than every spreadsheet program keeps."""
    if value is None:
        return text(DASH, "label-right")
    return BlueprintCell("number", float(f"{value:.10g}"), f"{role}-right:{kind.name}")


def _draw_options(drawing: Drawing, options: OptionSet) -> None:
    keys = {f"option_{number}" if number else VALUE: name for number, name in enumerate(options.evaluations)}
    widths = {"label": 38, "unit": 12} | dict.fromkeys(keys, 30)
    sheet = drawing.add(Sheet("options", "Options", _AS_BUILT, "ledger", widths))
    titles = {key: text(name, "header-right") for key, name in keys.items()}
    sheet.add("header", label=text("Figure, as built", "header"), unit=text("Unit", "header-unit"), **titles)
    for measure in options.telling_measures():
        cells = {key: _number(value, measure.kind) for key, value in zip(keys, measure.values, strict=True)}
        sheet.add(f"line {measure.name}", label=text(measure.label), unit=drawing.unit_as_built(measure.kind), **cells)
    checks = drawing.model.checks
    failed = {key: [checks[each].label for each in options.failed_checks(name)] for key, name in keys.items()}
    changes = {
        key: [*(f"{path}: {value}" for path, value in options.changes(name).items()), *options.held(name)]
        for key, name in keys.items()
    }
    for line, label, lists in (("failed", "Checks that fail", failed), ("changes", "What it changes", changes)):
        cells = {key: text("\n".join(items) or "none", "words-right") for key, items in lists.items()}
        sheet.add(line, label=text(label), unit=text(""), **cells)


def _draw_tradeoff(drawing: Drawing, tradeoff: Tradeoff) -> None:
    currency = drawing.evaluation.inventory.currency
    columns = {
        "write_service": ("Write service, GB/s", Kind.RATE),
        "longest_pause": ("Longest pause, s", Kind.DURATION),
        "gpu_hours_lost": ("GPU-hours lost", Kind.COUNT),
        "stall_cost": (f"Stalls, {currency}", Kind.COUNT),
        "throughput_cost": (f"Throughput and its support, {currency}", Kind.COUNT),
        "total_cost": (f"Sum, {currency}", Kind.COUNT),
    }
    keys = {name: VALUE if name == "total_cost" else name for name in columns}
    widths = {"label": 12} | dict.fromkeys(keys.values(), 16) | {"words": 50}
    about = f"Stalls against throughput over {counted(tradeoff.years, 'year')}, discounted. {_AS_BUILT}"
    sheet = drawing.add(Sheet(TRADEOFF, "Trade-off", about, "ledger", widths))
    titles = {keys[name]: text(title, "header-right") for name, (title, _) in columns.items()}
    sheet.add("header", label=text("As built", "header"), **titles, words=text("Remarks", "header-unit"))
    for number, point in enumerate(tradeoff.points, 1):
        role = "figure" if point is tradeoff.cheapest else "operand"
        cells = {keys[name]: _number(getattr(point, name), kind, role) for name, (_, kind) in columns.items()}
        remarks = ["The cheapest"] if point is tradeoff.cheapest else []
        remarks += [f"Fails: {drawing.model.checks[name].label}" for name in point.failed_checks]
        sheet.add(f"point {number}", label=text(f"Point {number}"), **cells, words=text(". ".join(remarks), "unit"))


def _draw_ranges(drawing: Drawing) -> None:
    evaluation = drawing.evaluation
    ranges, currency = evaluation.inventory.ranges, evaluation.inventory.currency
    about = f"{counted(len(ranges), 'range')}, as built. No formula reads them: workbook uncertainty draws from them."
    sheet = drawing.add(Sheet("ranges", "Ranges", about, "ledger", {"label": 56, "low": 20, VALUE: 20, "high": 20}))
    titles = {"low": "Low", VALUE: "Value", "high": "High"}
    sheet.add(
        "header", label=text("Input", "header"), **{key: text(each, "header-right") for key, each in titles.items()}
    )
    for address, stated in evaluation.inventory.values():
        if ends := ranges.get(address):
            values = zip(titles, (ends.low, stated.value, ends.high), strict=True)
            cells = {key: text(as_typed(each, address.field.kind, currency), "label-right") for key, each in values}
            sheet.add(f"range {len(sheet.lines)}", label=text(str(address)), **cells)
