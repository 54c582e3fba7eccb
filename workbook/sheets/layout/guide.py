"""The part of the summary that does not print: the defaults in use, the contents, and how to read the workbook."""

from ...model.model import Quantity
from ..blueprint import Sheet, text
from ..file_format import VALUE
from .drawing import Drawing, as_built_heading, heading

_NAMES_SHOWN = 4
_FULL = "Every input is live. For a new overlap or scenario, fill it in and run workbook build on this file."
_FITTED = "It holds what the plan uses. To use another input, fill it in and run workbook build on this file."
_LEGEND = (
    ("Boxed, in blue", "input:TEXT", "An input. Change it and every figure follows. The other sheets are locked."),
    ("– a dash and a reason", "missing", "Not computed, because an input is blank or unknown. It never stands for 0."),
    ("Blue text", "label-link", "A link to where a figure is worked out, or where an operand comes from."),
    ("Status", "plain", "The weakest input behind the figure when it was built: assumed, then quoted, then measured."),
    ("The peaks", "plain", "Those of jobs that run together must be met at the same time."),
    ("Before you forward it", "plain", "Prices, costs and remarks also stand at the foot of Checks, and on Options."),
)


def draw_guide(drawing: Drawing, sheet: Sheet) -> None:
    _draw_defaults(drawing, sheet)
    _draw_contents(drawing, sheet)
    heading(sheet, "How to read this workbook")
    scope = _FULL if drawing.compiler.fitted.usage.full else _FITTED
    for label, style, meaning in (*_LEGEND, ("This workbook", "plain", scope)):
        sheet.add(f"legend {label}", label=text(label, style), value=text(meaning, "wide-words"))


def _draw_defaults(drawing: Drawing, sheet: Sheet) -> None:
    """The judgements that stand in for inputs which nobody gave."""
    rows: dict[Quantity, list[str]] = {}
    for address, reading in drawing.evaluation.assumptions():
        if reading.is_default:
            rows.setdefault(reading.quantity, []).append(address.row)
    if rows:
        as_built_heading(sheet, "Defaults used, as built")
    for quantity, names in rows.items():
        assert quantity.field
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
        default = "0: not budgeted" if quantity.field.default == 0 else quantity.field.default_words
        where = ", ".join(name[:60] for name in names[:_NAMES_SHOWN]) + more
        words = text(f"{default}, for {where or 'the site'}", "wide-words")
        sheet.add(f"default {quantity.id}", label=text(quantity.label, "plain"), value=words)


def _draw_contents(drawing: Drawing, sheet: Sheet) -> None:
    """Links to every other sheet, two to a line."""
    heading(sheet, "Contents")
    for part, label in (("ledger", "Ledgers"), ("input", "Inputs"), ("working", "Working")):
        titles = [other.title for other in drawing.in_order() if other.part == part]
        for start in range(0, len(titles), 2):
            links = zip((VALUE, "words"), titles[start : start + 2], strict=False)
            cells = {column: text(title, "link") for column, title in links}
            sheet.add(f"contents {titles[start]}", label=text("" if start else label, "plain"), **cells)
