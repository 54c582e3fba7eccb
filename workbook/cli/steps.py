"""Steps that several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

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


def say_what_is_renamed(evaluation: Evaluation, *, named: bool, anonymous: bool = False) -> None:
    """Tells the buyer of each text that suppliers read differently and, if asked, what each name stands for."""
    if named and anonymous:
        raise click.UsageError("--anonymous withholds the names, which --named and --internal give: use one of them.")
    if named:
        return
    from ..inventory.aliases import aliases
    from ..procurement.tender import reworded_texts

    for place, text in reworded_texts(evaluation):
        say(f"note: {place} names a job, data or a model's size, so suppliers read: {text}")
    if anonymous:
        key = "; ".join(f"{alias} is {name}" for (_, name), alias in aliases(evaluation.inventory).items())
        say(f"note: keep this key to yourself: {key}.")
