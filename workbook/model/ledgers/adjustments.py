"""Approved adjustments: a figure takes a stated value or an uplift, and keeps the calculated one beside it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...formats.kinds import Kind
from ..declare import Check, Figure, rounded, working
from ..fields import ADJUSTABLE
from ..fields.adjustments import APPROVAL


def calculated_name(figure: str) -> str:
    return f"{figure}_calculated"


def if_adjusted(figure: str, then: str, otherwise: str) -> str:
    return f"IF(OR(GIVEN({figure}_value), GIVEN({figure}_uplift)), {then}, {otherwise})"


class Unstated(NamedTuple):
    """When a requirement of 0 is no requirement but a gap: its demand is 0, and no row says so."""

    demand: str
    stating_rows: str  # the figure that counts the rows which state any
    needs: str


def adjustable(figure: Figure, unstated: Unstated | None = None) -> Iterator[Figure]:
    """The figure itself, and then the figure as calculated, which has a value only if it is adjusted."""
    name, calculated = figure.name, calculated_name(figure.name)
    formula = f"IF(GIVEN({name}_uplift), ({figure.formula}) * (1 + {name}_uplift), {figure.formula})"
    if unstated:
        gap = f'MISSING("needs {unstated.needs}")'
        formula = f"IF({unstated.stating_rows} + {unstated.demand} = 0, {gap}, {formula})"
    yield replace(figure, formula=f"IF(GIVEN({name}_value), {name}_value, {formula})")
    formula = if_adjusted(name, figure.formula, 'MISSING("not adjusted")')
    yield Figure(calculated, f"{figure.label}, before adjustment", figure.kind, figure.words, formula)


def _steps() -> Iterator[Figure]:
    """Each figure's outcome passes on the worst so far, so that the last one is the check's."""
    for name, (label, _) in ADJUSTABLE.items():
        approved = ", ".join(f"GIVEN({name}_{field})" for field in APPROVAL)
        amounts = f"IF(GIVEN({name}_value), 1, 0) + IF(GIVEN({name}_uplift), 1, 0)"
        yield working(f"{name}_amounts", f"{label}: amounts", Kind.COUNT, "A value, an uplift or both", amounts)
        yield working(
            f"{name}_unapproved",
            f"{label}: not approved",
            Kind.FLAG,
            "It lacks its reason, approver or date, or has both a value and an uplift",
            f"IF({name}_amounts = 0, 0, IF(AND({name}_amounts = 1, {approved}), 0, 1))",
        )
    before = f'IF({" + ".join(f"{name}_amounts" for name in ADJUSTABLE)} = 0, "n/a", "pass")'
    for name, (label, kind) in reversed(ADJUSTABLE.items()):
        short, excess = f"{name}_shortfall", rounded(f"{calculated_name(name)} - {name}_value")
        words = "Calculated − approved value, if that is above 0"
        yield working(short, f"{label}: shortfall", kind, words, f"IF(GIVEN({name}_value), MAX(0, {excess}), 0)")
        below = f'"fail: {label.lower()} is set " & ROUND({short}, 3) & " {kind.unit} below the calculated figure"'
        formula = f"""IF({name}_unapproved = 1, "fail: {label.lower()} is not approved",
                      IF(IF(ISNUMBER({short}), {short} > 0, FALSE), {below}, {before}))"""
        before = f"{name}_verdict"
        yield working(before, f"{label}: verdict", Kind.TEXT, "The worst of the adjustments so far", formula)


STEPS = tuple(_steps())
_VERDICT = STEPS[-1].name
_SHORTFALLS = ", ".join(f"{name}_shortfall" for name in ADJUSTABLE)

CHECK = Check(
    "adjustments_hold",
    "Adjustments only add",
    "Each adjustment has one value or uplift, a reason, an approver and a date, and is not below the calculated figure",
    # A shortfall that is not computed leaves the check unknown, unless another adjustment fails.
    f"""IF({_VERDICT} <> "pass", {_VERDICT},
           IF(COUNT({_SHORTFALLS}) = {len(ADJUSTABLE)}, "pass", MISSING("needs the calculated figure")))""",
    "Raise the approved value, or change the inputs that make the calculated figure higher.",
)
