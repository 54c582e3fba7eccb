"""What differs between two readings of the figures, and how much that matters."""

import math

from ...formats.kinds import DASH
from ...formats.xlsx.engine import Value
from ...model.ledgers import HEADLINES
from ..compare.findings import LEFT_OUT, Finding, Impact, Reading


def same(one: Value, other: Value) -> bool:
    if type(one) is float and type(other) is float:
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(one, str) and isinstance(other, str) and one.startswith(DASH):
        return other.startswith(DASH)  # not computed either way, whichever input is named first
    return one == other


def impact_between(before: Reading, after: Reading) -> Impact:
    figures, checks = (
        {name: (old[name], value) for name, value in new.items() if name in old and not same(old[name], value)}
        for old, new in zip(before, after, strict=True)
    )
    return Impact(figures, checks)


def relative_change(before: Value, after: Value) -> float:
    """Infinite where a number is lost or gained."""
    if type(before) is float and type(after) is float:
        return abs(after - before) / (abs(before) or abs(after) or 1)
    return math.inf


def weight(finding: Finding) -> tuple[bool, float, int, float, bool]:
    """For ordering: drift first; then by the largest relative change in what is bought, in checks, in any figure."""
    is_drift = finding.severity == "error"
    if finding.unverified == LEFT_OUT:
        return is_drift, 0, 0, 0, True
    if finding.impact is None or finding.code == "baseline-changed":  # it could be anything
        return is_drift, math.inf, 0, math.inf, True
    changes = {name: relative_change(*pair) for name, pair in finding.impact.figures.items()}
    bought = max((changes[name] for name in changes if name in HEADLINES), default=0)
    return is_drift, bought, len(finding.impact.checks), max(changes.values(), default=0), not finding.latent
