"""The last sheet: each figure that the plan has no use for, with its value and the reason."""

from ...formats.kinds import DASH, Kind
from ...model.declare import NOT_APPLICABLE, PAIRS, PASS
from ...model.model import Quantity
from ...model.names import ROW_NOUNS
from ..arrangement import CHECK_STEPS
from ..blueprint import BlueprintCell, Sheet, Target, text
from ..compiler import Compiler
from ..file_format import CHECK, LEFT_OUT, RESULT, VALUE
from .drawing import Drawing, header, heading
from .ledgers import draw_line

_ABOUT = "What this plan has no use for. State the inputs and rebuild to bring a figure in. This sheet does not print."
_SCOPES = {
    "site": "The site",
    "jobs": "Every job",
    "data": "Every data row",
    "overlaps": "Every overlap",
    "recovery": "Every scenario",
}


def draw_left_out(drawing: Drawing, compiler: Compiler) -> None:
    fitted, whole = compiler.fitted, compiler.fitted.whole
    widths = {"label": 40, VALUE: 44, "unit": 13, RESULT: 10, "words": 60, "key": 32}
    sheet = drawing.add(Sheet(LEFT_OUT, "Left out", _ABOUT, "working", widths, unprinted="header"))
    header(
        sheet, label="Figure", value="Value", unit="Unit", result="Counts as", words="Why it is left out", key="Name"
    )
    if idle := [
        each for each in drawing.model.in_scope("site") if each.ledger == LEFT_OUT and not each.name.endswith("_driver")
    ]:
        heading(sheet, "Not computed, unless there is nothing to compute")
    for quantity in idle:
        draw_line(
            drawing,
            compiler,
            sheet,
            quantity,
            {"words": text("It lacks an input that the plan does not state", "words")},
        )
    constants = [
        each for id, each in whole.quantities.items() if id in fitted.constants and id not in drawing.quantities
    ]
    constants = [each for each in constants if each.id.startswith(CHECK) or _is_explained(each)]
    for scope, title in _SCOPES.items():
        if of_scope := [each for each in constants if each.scope == scope]:
            heading(sheet, title)
        for quantity in of_scope:
            _draw_constant(drawing, sheet, quantity, fitted.constants[quantity.id])
    _describe_the_rest(drawing, compiler)


def _is_explained(quantity: Quantity) -> bool:
    """A listed figure, or a step that `explain` can show on the way to one."""
    return (
        bool(quantity.figure)
        and quantity.kind.numeric
        and quantity.kind is not Kind.FLAG
        and quantity.ledger != CHECK_STEPS
    )


def _draw_constant(drawing: Drawing, sheet: Sheet, quantity: Quantity, value: float | str) -> None:
    key = (
        quantity.name.removeprefix("check_")
        if quantity.scope == "site"
        else f"{ROW_NOUNS[quantity.scope]}.{quantity.name}"
    )
    why = "Nothing in this plan adds to it" if value == 0 else "No input of this plan moves it"
    if isinstance(value, str):
        why = (
            "Nothing in this plan is of its kind"
            if value == NOT_APPLICABLE
            else f"Not computed: {value.removeprefix(DASH).strip()}"
        )
    role = "text" if isinstance(value, str) else "number"
    sheet.add(
        key,
        label=text(quantity.label),
        value=BlueprintCell(role, value, f"operand-right:{quantity.kind.name}", quantity.id),  # type: ignore[arg-type]
        unit=drawing.unit_as_built(quantity.kind),
        result=text(PASS if quantity.kind is Kind.TEXT else ""),
        words=text(why, "words"),
        key=text(key, "key"),
    )
    drawing.describe(quantity, Target(LEFT_OUT, VALUE, key))
    if quantity.scope == "site" and quantity.public:
        drawing.names[quantity.name] = Target(LEFT_OUT, VALUE, key)


def _describe_the_rest(drawing: Drawing, compiler: Compiler) -> None:
    """The figures that another's cell holds. Afterwards they are in the whole model's order, as reports list them."""
    fitted, described = compiler.fitted, drawing.quantities
    for id, holder in fitted.same_as.items():
        same = fitted.whole.quantities.get(id)
        if same and holder in described and not same.field and same.scope not in PAIRS:
            drawing.describe(same, described[holder].home)
    drawing.quantities = {
        id: described[id] for id in dict.fromkeys([*fitted.whole.quantities, *described]) if id in described
    }
