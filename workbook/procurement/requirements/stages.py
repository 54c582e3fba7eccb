"""Who answers for each stage of a recovery."""

from ...calculation.evaluation import Evaluation
from ...formats.kinds import Kind
from ...formats.numbers import amount
from ...model.fields import TIERS
from .requirement import requirement_id
from .topics import Topic


def is_suppliers(evaluation: Evaluation, scenario: str, stage: str) -> bool:
    """Whether the supplier answers for a stage. Only the read from a tier runs on what it delivers."""
    return stage == "read" and evaluation.row("recovery", scenario, "restore_from").value in TIERS


def who_answers(evaluation: Evaluation, scenario: str) -> str:
    if not is_suppliers(evaluation, scenario, "read"):
        return "Every stage is the buyer's, since the checkpoint is read from the buyer's own nodes."
    left = evaluation.row("recovery", scenario, "read_budget").number
    rate = requirement_id(Topic.RESTORE_RATE, scenario)
    words = f"The supplier answers for the checkpoint read, under {rate}. Every other stage is the buyer's"
    return (
        f"{words}." if left is None or left <= 0 else f"{words}, and they leave {amount(left, Kind.DURATION)} to read."
    )
