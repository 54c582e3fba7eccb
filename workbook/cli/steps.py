"""Steps that several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..calculation.evaluation import Evaluation
from ..model.declare import FAIL
from ..sources import load_input
from .output import progress, say, say_warnings


def evaluate_input(source: Path, settings: Sequence[str] = (), *, own_model: bool = False) -> Evaluation:
    """By today's model, unless `own_model` asks for the one that built a workbook."""
    with progress(f"Reading {source.name}"):
        inventory, model, _ = load_input(source, settings)
    say_warnings(inventory)
    with progress("Calculating"):
        return Evaluation(inventory, model if own_model else None)


def say_failed_checks(evaluation: Evaluation) -> None:
    if failed := [name for name in evaluation.model.checks if evaluation.check(name).result == FAIL]:
        say(f"note: the plan fails these checks: {', '.join(failed)}. `workbook show` says by how much.")


def hold_to_strict(evaluation: Evaluation) -> None:
    if evaluation.inventory.warnings or any(check.result == FAIL for check in evaluation.checks):
        sys.exit(1)


def for_suppliers(evaluation: Evaluation, anonymous: bool) -> Evaluation:
    """The plan as suppliers are to see it. The buyer is told what any new names stand for."""
    if not anonymous:
        return evaluation
    from ..procurement.anonymous import Anonymous

    renamed = Anonymous(evaluation)
    say(f"note: keep this key to yourself: {'; '.join(renamed.key)}.")
    return renamed.evaluation
