"""How every command tells of the figures that a newer model moves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...calculation.model_changes import MovedFigure
from ...formats.numbers import amount, number
from ...model.model import Model


def digits_to_tell_apart(before: float, after: float, least: int) -> int:
    return next((digits for digits in range(least, 15) if number(before, digits) != number(after, digits)), 15)


def moved_sentences(moved: Sequence[MovedFigure], new: Model, currency: str) -> list[str]:
    """One sentence for each reason, with every figure that it moves."""
    by_reason = defaultdict(list)
    for figure in moved:
        kind, digits = new[f"site.{figure.name}"].kind, digits_to_tell_apart(figure.before or 0, figure.after or 0, 4)
        before, after = (
            "not computed" if value is None else amount(value, kind, currency, digits)
            for value in (figure.before, figure.after)
        )
        by_reason[figure.why].append(f"{figure.name} from {before} to {after}")
    return [f"model {new.version} moves {'; '.join(figures)}. Why: {why}" for why, figures in by_reason.items()]


def moved_json(moved: Sequence[MovedFigure]) -> dict[str, Any]:
    return {each.name: {"from": each.before, "to": each.after, "unit": each.unit, "why": each.why} for each in moved}
