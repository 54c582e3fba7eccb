"""The model's own numbers, and the defaults that stand in for blank inputs. They stand at the foot of Checks."""

from ...model.declare import Constant
from ..arrangement import OTHER_INPUTS
from ..file_format import CHECKS
from .drawing import Drawing, heading
from .ledgers import draw_line


def draw_constants(drawing: Drawing) -> None:
    sheet, model, homes = drawing.sheets[CHECKS], drawing.model, drawing.compiler.homes
    constants = [each for each in model.quantities.values() if isinstance(each.source, Constant)]
    groups = {
        "Defaults, for an input that is blank": [each for each in constants if each.name.startswith("default_")],
        "Unit factors and conventions": [each for each in constants if not each.name.startswith("default_")],
        "Site inputs, with defaults applied": [
            each for each in model.in_scope("site") if each.field and homes.get(each.id) == OTHER_INPUTS
        ],
    }
    for title, quantities in groups.items():
        if quantities:
            heading(sheet, title)
        for quantity in quantities:
            draw_line(drawing, sheet, quantity, {})
