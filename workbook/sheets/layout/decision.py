"""The sheet that compares other plans with this one. It holds figures as built, since each is a whole model."""

from ...calculation.options import OptionSet
from ...calculation.tradeoff import Tradeoff, priced_tradeoff
from ...formats.kinds import DASH, Kind
from ...formats.numbers import counted
from ..blueprint import BlueprintCell, Sheet, text
from ..file_format import VALUE
from .drawing import Drawing, void_if_changed

OPTIONS = "options"  # the key of the sheet
FIRST_POINT = "point 1"  # the first line of the trade-off
_ABOUT = "As built: this sheet does not follow the inputs. After a change, run workbook build on this file."
# The trade-off gives the columns their keys. The options stand in the same ones.
_COLUMNS = ("write_service", "longest_pause", "gpu_hours_lost", "stall_cost", "throughput_cost", VALUE)


def draw_decision(drawing: Drawing) -> None:
    options = OptionSet(drawing.evaluation) if drawing.evaluation.inventory.options else None
    tradeoff = priced_tradeoff(drawing.evaluation)
    if not (options or tradeoff):
        return
    count = max(len(options.evaluations) if options else 0, len(_COLUMNS) if tradeoff else 0)
    keys = [*_COLUMNS, *(f"option_{number}" for number in range(len(_COLUMNS), count))][:count]
    widths = {"label": 38, "unit": 12} | dict.fromkeys(keys, 19 if tradeoff else 30)
    sheet = drawing.add(Sheet(OPTIONS, "Options", _ABOUT, "ledger", widths))
    if options:
        _draw_options(drawing, sheet, options, dict(zip(keys, options.evaluations, strict=False)))
    if tradeoff:
        _draw_tradeoff(drawing, sheet, tradeoff)


def _number(value: float | None, kind: Kind, role: str = "operand") -> BlueprintCell:
    """With no more digits than every spreadsheet program keeps."""
    if value is None:
        return text(DASH, "label-right")
    return BlueprintCell("number", float(f"{value:.10g}"), f"{role}-right:{kind.name}")


def _draw_options(drawing: Drawing, sheet: Sheet, options: OptionSet, keys: dict[str, str]) -> None:
    """`keys` has each option's name, by its column."""
    titles = {key: text(name, "header-right") for key, name in keys.items()}
    sheet.add(
        "header", label=void_if_changed("Options, as built", "header"), unit=text("Unit", "header-unit"), **titles
    )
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


def _draw_tradeoff(drawing: Drawing, sheet: Sheet, tradeoff: Tradeoff) -> None:
    currency = drawing.evaluation.inventory.currency
    columns = {
        "write_service": ("Write throughput, GB/s", Kind.RATE),
        "longest_pause": ("Longest pause, s", Kind.DURATION),
        "gpu_hours_lost": ("GPU-hours lost", Kind.COUNT),
        "stall_cost": (f"Stalls{', at most' if tradeoff.is_upper_bound else ''}, {currency}", Kind.COUNT),
        "throughput_cost": (f"Throughput and its support, {currency}", Kind.COUNT),
        "total_cost": (f"Sum, {currency}", Kind.COUNT),
    }
    keys = dict(zip(columns, _COLUMNS, strict=True))
    titles = {keys[name]: text(title, "header-right") for name, (title, _) in columns.items()}
    label = void_if_changed(f"Stalls against throughput over {counted(tradeoff.years, 'year')}, discounted", "header")
    sheet.add("trade-off header", label=label, unit=text("", "header"), **titles)
    for number, point in enumerate(tradeoff.points, 1):
        role = "figure" if point is tradeoff.cheapest else "operand"
        cells = {keys[name]: _number(getattr(point, name), kind, role) for name, (_, kind) in columns.items()}
        remarks = [f"Point {number}: the cheapest" if point is tradeoff.cheapest else f"Point {number}"]
        if point.failed_checks:
            remarks.append(f"{counted(len(point.failed_checks), 'check')} would fail")
        sheet.add(f"point {number}", label=text("; ".join(remarks)), unit=text(""), **cells)
