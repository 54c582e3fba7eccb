"""An inventory's requirements under each version of the model. A supplier may hold a kit that an earlier one made."""

from typing import NamedTuple

from ...calculation.evaluation import Evaluation
from ...calculation.model_changes import why_moved
from ...model.model import Model
from ...model.versions import model_of
from .derive import requirements_and_gaps
from .requirement import Requirement


class MovedRequirement(NamedTuple):
    id: str
    model: int  # the version under which it was `before`
    before: str
    after: str
    why: str

    def __str__(self) -> str:
        return f"{self.id} has moved since model {self.model}, from {self.before} to {self.after}: {self.why}"


class Edition(NamedTuple):
    """The requirements under one version, and by id those that are different today."""

    model: int
    requirements: list[Requirement]
    moved: dict[str, MovedRequirement]


class Editions:
    """An earlier edition is worked out only when it is asked for."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        requirements, self.gaps = requirements_and_gaps(evaluation)
        self.today = Edition(evaluation.model.version, requirements, {})
        self.versions = range(self.today.model, 0, -1)
        self._known = {self.today.model: self.today}

    def __getitem__(self, version: int) -> Edition:
        if version not in self._known:
            old, new = model_of(version), self._evaluation.model
            requirements, _ = requirements_and_gaps(Evaluation(self._evaluation.inventory, old))
            before, after = ({each.id: each for each in listed} for listed in (requirements, self.today.requirements))
            moves = (_moved(id, before.get(id), after.get(id), old, new) for id in sorted(before | after))
            self._known[version] = Edition(version, requirements, {move.id: move for move in moves if move})
        return self._known[version]


def _moved(
    id: str, before: Requirement | None, after: Requirement | None, old: Model, new: Model
) -> MovedRequirement | None:
    if before and after and before.shall == after.shall:
        return None
    if before and after and _limits(before) == _limits(after):
        why = f"model {new.version} works out its load differently"
        return MovedRequirement(id, old.version, f"“{before.shall}”", f"“{after.shall}”", why)
    figures = [figure for each in (before, after) if each for figure in _figures(each)]
    # A figure that has not moved is listed twice.
    ids = dict.fromkeys(name for name, value in figures if figures.count((name, value)) == 1)
    why = "; ".join(dict.fromkeys(why_moved(name, old, new) for name in ids))
    return MovedRequirement(id, old.version, _limits(before), _limits(after), why)


def _figures(requirement: Requirement) -> list[tuple[str, float | None]]:
    """The id and the value of each figure that sets one of its limits."""
    readings = (each for part in requirement.parts or (requirement,) for each in (part.figure, part.snapshot))
    return [(reading.quantity.id, reading.number) for reading in readings if reading]


def _limits(requirement: Requirement | None) -> str:
    if requirement is None:
        return "no threshold"
    if pause := requirement.of_pause:
        return f"{requirement.limit} with a pause of {pause.limit}"
    return requirement.detail if requirement.parts else requirement.limit
