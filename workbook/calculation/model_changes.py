"""The figures that one version of the model gives otherwise than another, and why."""

import math
from itertools import pairwise
from typing import NamedTuple

from ..inventory.records import Inventory
from ..model.model import Model
from ..model.versions import REASONS, model_of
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
    models = [old, *map(model_of, range(old.version + 1, new.version)), new]
    calculations = [evaluate(model, inventory) for model in models]
    moved = []
    for quantity in (each for each in new.listed("site") if each.id in old.quantities):
        cells = (calculation.column(quantity.id)[0] for calculation in calculations)
        values = [cell if isinstance(cell, float) else None for cell in cells]
        if _differ(values[0], values[-1]):
            # Only the versions that moved it for this plan give their reasons.
            steps = zip(pairwise(models), pairwise(values), strict=True)
            why = "; ".join(why_moved(quantity.id, *versions) for versions, pair in steps if _differ(*pair))
            unit = quantity.kind.unit_in(inventory.currency)
            moved.append(MovedFigure(quantity.name, quantity.label, unit, values[0], values[-1], why))
    return moved


def _differ(before: float | None, after: float | None) -> bool:
    return before != after and (before is None or after is None or not math.isclose(before, after, rel_tol=1e-9))


def why_moved(id: str, old: Model, new: Model) -> str:
    """The reasons given for the changes that the figure rests on; failing those, which formulas changed."""

    def reaches(changed: str) -> bool:
        return id in downstream(new, frozenset([changed]))

    versions = range(old.version + 1, new.version + 1)
    reasons = [why for version in versions for changed, why in REASONS.get(version, {}).items() if reaches(changed)]
    shared = (each for each in new.quantities.values() if each.id in old.quantities and reaches(each.id))
    changed = [each.name for each in shared if each.source != old[each.id].source]
    return "; ".join(dict.fromkeys(reasons)) or f"model {new.version} changed {', '.join(changed)}"
