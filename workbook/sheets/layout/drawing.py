"""A blueprint while it is being drawn, and what all sheets share."""

from collections.abc import Sequence

from ...calculation.dependencies import ValueKey
from ...calculation.evaluation import Evaluation
from ...formats.kinds import Kind
from ...model.declare import PAIRS
from ...model.model import Quantity
from ..blueprint import Blueprint, BlueprintCell, Described, Sheet, Target, formula, named, text
from ..compiler import Compiler
from ..file_format import BODY, CHANGED, END, HEADING, NAME

_PARTS = ("summary", "ledger", "input", "working")
_TABLE_LINES = ("words", "label", "unit", HEADING, BODY, END)
_TABLE_LINES_ACROSS = ("label", "unit", HEADING, BODY, END, "words")
_UNITS_SHOWN = {Kind.FRACTION: "%", Kind.COUNT: "count", Kind.RATIO: "×"}


class Drawing:
    def __init__(self, compiler: Compiler, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.compiler = compiler
        self.model = compiler.model
        self.sheets: dict[str, Sheet] = {}
        self.names: dict[str, Target] = {}
        self.quantities: dict[str, Described] = {}

    def add(self, sheet: Sheet) -> Sheet:
        if sheet.table:
            for line in _TABLE_LINES_ACROSS if sheet.across else _TABLE_LINES:
                sheet.add(line)
        self.sheets[sheet.key] = sheet
        return sheet

    def describe(self, quantity: Quantity, home: Target) -> None:
        self.quantities[quantity.id] = Described(quantity.label, quantity.kind.name, home, quantity.public)

    def unit(self, kind: Kind, style: str) -> BlueprintCell:
        """Money follows the currency cell, so its unit is a formula."""
        if not kind.money:
            return text(_UNITS_SHOWN.get(kind, kind.unit), style)
        currency, per = self.compiler.single("site.plan_currency"), kind.unit.removeprefix("¤")
        return formula(f'{currency}&"{per}"' if per else currency, style)

    def unit_as_built(self, kind: Kind) -> BlueprintCell:
        return text(_UNITS_SHOWN.get(kind, kind.unit_in(self.evaluation.inventory.currency)), "unit")

    def column(
        self,
        sheet: Sheet,
        key: str,
        width: int,
        body: BlueprintCell,
        label: BlueprintCell,
        unit: BlueprintCell,
        words: str,
    ) -> None:
        """Add a column to a table. Across the page, its heading cells are a row's labels and look like them."""
        first = not sheet.columns
        sheet.columns[key] = width
        cells = {"label": label, "unit": unit, "words": text(words), HEADING: text(key)}
        for line, cell in cells.items():
            style = f"column-{line}"
            if sheet.across:
                style = "header" if first else line
            sheet.cells[line][key] = cell._replace(style=style)
        if sheet.across:  # numbers and text share a column, and line up on its right
            body = body._replace(style="header-right" if first else body.style.replace(":", "-right:"))
        sheet.cells[BODY][key] = body

    def status(self, id: str) -> BlueprintCell:
        """The weakest status among the inputs behind a site quantity, as built."""
        return text(self.evaluation.status(self.evaluation.read(ValueKey(id))) or "")

    def in_order(self) -> list[Sheet]:
        return sorted(self.sheets.values(), key=lambda sheet: _PARTS.index(sheet.part))

    def finish(self) -> Blueprint:
        """The figures are then in the whole model's order, as reports list them."""
        fitted, described = self.compiler.fitted, self.quantities
        for id, holder in fitted.same_as.items():
            same = fitted.whole.quantities.get(id)
            if same and holder in described and not same.field and same.scope not in PAIRS:
                self.describe(same, described[holder].home)
        ids = dict.fromkeys([*fitted.whole.quantities, *described])
        quantities = {id: described[id] for id in ids if id in described}
        return Blueprint({sheet.key: sheet for sheet in self.in_order()}, self.names, quantities)


def header(sheet: Sheet, **titles: str) -> None:
    styles = {"value": "header-right", "unit": "header-unit"} if "unit" in titles else {}
    sheet.add("header", **{key: text(title, styles.get(key, "header")) for key, title in titles.items()})


def heading(sheet: Sheet, title: str) -> None:
    """A band across a list."""
    first, *rest = sheet.columns
    sheet.add(f"heading {title}", **{first: text(title, "heading")}, **dict.fromkeys(rest, text("", "heading")))


def void_if_changed(words: str, style: str) -> BlueprintCell:
    """A title over what is as built. It says so once an input is no longer as issued."""
    return formula(f'"{words}"&IF({named(CHANGED)}>0,": void","")', style)


def as_built_heading(sheet: Sheet, title: str) -> None:
    heading(sheet, title)
    sheet.cells[sheet.lines[-1]][next(iter(sheet.columns))] = void_if_changed(title, "heading")


def narrow_width(key: str, label: str, kind: Kind, words: str, values: Sequence[object]) -> int:
    """Just wide enough for a column's key, the longest word of its label, its equation and its values."""
    largest = max((abs(value) for value in values if type(value) is float), default=0)
    longest = max((len(value) for value in values if type(value) is str), default=0)
    digits = len(f"{largest:,.0f}") + (3 if kind in (Kind.COUNT, Kind.PARAMETERS) else 5)
    widest = 16 if kind.numeric else 22
    text_width = 20 if key == NAME else min(longest + 3, widest)
    return max(
        10, digits, text_width, round(0.68 * len(key)) + 1, *(len(word) + 2 for word in label.split()), len(words) // 8
    )
