"""Approved adjustments: a figure takes a stated value or an uplift, and keeps the calculated one beside it."""

from collections.abc import Iterator
from dataclasses import replace

from ...formats.kinds import Kind
from ..declare import Check, Figure, rounded, working
from ..fields import ADJUSTABLE
from ..fields.adjustments import APPROVAL


def calculated_name(figure: str) -> str:
    return f"{figure}_calculated"


def if_adjusted(figure: str, then: str, otherwise: str) -> str:
    return f"IF(OR(GIVEN({figure}_value), GIVEN({figure}_uplift)), {then}, {otherwise})"


def adjustable(figure: Figure) -> Iterator[Figure]:
    """The figure itself, and then the figure as calculated, which has a value only if it is adjusted."""
    name, calculated = figure.name, calculated_name(figure.name)
    formula = if_adjusted(name, figure.formula, 'MISSING("not adjusted")')
    uplifted = f"IF(GIVEN({name}_uplift), {calculated} * (1 + {name}_uplift), {figure.formula})"
    yield replace(figure, formula=f"IF(GIVEN({name}_value), {name}_value, {uplifted})")
    yield Figure(calculated, f"{figure.label}, before adjustment", figure.kind, figure.words, formula)


def in_proportion(figure: str, formula: str) -> str:
    """The figure for another year, raised in the proportion in which the last year's is."""
    value, uplift, calculated = (f"site.{figure}_{part}" for part in ("value", "uplift", "calculated"))
    to_value = f"IF({calculated} = 0, {value}, ({formula}) * {value} / {calculated})"
    return f"IF(GIVEN({value}), {to_value}, IF(GIVEN({uplift}), ({formula}) * (1 + {uplift}), {formula}))"


def _steps(name: str, label: str, kind: Kind) -> Iterator[Figure]:
    shortfall = f"MAX(0, {rounded(f'{calculated_name(name)} - {name}_value')})"
    words = "Calculated − approved value, if that is above 0"
    yield working(f"{name}_shortfall", f"{label}, shortfall", kind, words, f"IF(GIVEN({name}_value), {shortfall}, 0)")
    approved = ", ".join(f"GIVEN({name}_{field})" for field in APPROVAL)
    unclear = f"IF(AND(GIVEN({name}_value), GIVEN({name}_uplift)), 1, IF(AND({approved}), 0, 1))"
    words = "It lacks its reason, approver or date, or has both a value and an uplift"
    yield working(f"{name}_unapproved", f"{label}, not approved", Kind.FLAG, words, if_adjusted(name, unclear, "0"))


STEPS = tuple(step for name, (label, kind) in ADJUSTABLE.items() for step in _steps(name, label, kind))


def _outcome() -> str:
    """A shortfall that is not computed leaves the check unknown, unless another adjustment fails."""
    outcome = f'IF({" + ".join(f"{name}_shortfall" for name in ADJUSTABLE)} = 0, "pass", "fail")'
    for name, (label, kind) in reversed(ADJUSTABLE.items()):
        below = (
            f'"fail: {label.lower()} is set " & ROUND({name}_shortfall, 3) & " {kind.unit} below the calculated figure"'
        )
        outcome = f"IF(IF(ISNUMBER({name}_shortfall), {name}_shortfall > 0, FALSE), {below}, {outcome})"
        unapproved = f'"fail: {label.lower()} needs one value or uplift, a reason, an approver and a date"'
        outcome = f"IF({name}_unapproved = 1, {unapproved}, {outcome})"
    stated = ", ".join(f"GIVEN({name}_value), GIVEN({name}_uplift)" for name in ADJUSTABLE)
    return f'IF(OR({stated}), {outcome}, "n/a")'


CHECK = Check(
    "adjustments_hold",
    "Adjustments only add",
    "Each adjustment is approved, and none is below the calculated figure",
    _outcome(),
    "Raise the approved value, or change the inputs that make the calculated figure higher.",
)
