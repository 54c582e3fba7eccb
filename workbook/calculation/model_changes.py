"""The figures that one version of the model gives otherwise than another, and why."""

import math
from typing import NamedTuple

from ..inventory.records import Inventory
from ..model.model import Model
from ..model.versions import REASONS
from .evaluate import downstream, evaluate


class MovedFigure(NamedTuple):
    """A site figure. Its value is None where it is not computed."""

    name: str
    label: str
    unit: str
    before: float | None
    after: float | None
    why: str


def moved_figures(inventory: Inventory, old: Model, new: Model) -> list[MovedFigure]:
    if old is new:
        return []
    calculations = evaluate(old, inventory), evaluate(new, inventory)
    moved = []
    for quantity in (each for each in new.listed("site") if each.id in old.quantities):
        values = (calculation.column(quantity.id)[0] for calculation in calculations)
        before, after = (value if isinstance(value, float) else None for value in values)
        if before != after and (before is None or after is None or not math.isclose(before, after, rel_tol=1e-9)):
            unit = quantity.kind.unit_in(inventory.currency)
            moved.append(
                MovedFigure(quantity.name, quantity.label, unit, before, after, why_moved(quantity.id, old, new))
            )
    return moved


def why_moved(id: str, old: Model, new: Model) -> str:
    """The reasons given for the changes that the figure rests on; failing those, which formulas changed."""

    def reaches(changed: str) -> bool:
        return id in downstream(new, frozenset([changed]))

    versions = range(old.version + 1, new.version + 1)
    reasons = [why for version in versions for changed, why in REASONS.get(version, {}).items() if reaches(changed)]
    shared = (each for each in new.quantities.values() if each.id in old.quantities and reaches(each.id))
    changed = [each.name for each in shared if each.source != old[each.id].source]
    return "; ".join(dict.fromkeys(reasons)) or f"model {new.version} changed {', '.join(changed)}"
