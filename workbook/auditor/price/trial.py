"""Tries edited formulas apart from the audit, before the audit's own engine is given them."""

from collections.abc import Sequence
from typing import NamedTuple

from ...formats.formula import Node, unparse
from ...formats.xlsx.engine_process import CellValue, trials
from .tested_functions import disagreement_probes


class Opinion(NamedTuple):
    objection: str  # why the formula's value cannot be trusted; empty if it can
    value: float | str | bool | None = None  # an error is its code


def opinions(trees: Sequence[Node], cells: Sequence[CellValue], sheets: Sequence[str]) -> list[Opinion]:
    """Whether each formula can be trusted on these cells: it must end, and none of its probes may hold."""
    probes = [disagreement_probes(tree) for tree in trees]
    groups = [[f"={unparse(tree)}", *its_probes] for tree, its_probes in zip(trees, probes, strict=True)]
    found = []
    for its_probes, trial in zip(probes, trials(groups, cells, sheets), strict=True):
        if trial.failure:
            found.append(Opinion(trial.failure))
            continue
        value, *holds = trial.values
        objections = [why for why, held in zip(its_probes.values(), holds, strict=True) if held is True]
        found.append(Opinion(objections[0] if objections else "", value))
    return found
