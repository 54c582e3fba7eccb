"""What differs between two sets of results, and how much that matters."""

import math

from ...model.ledgers import HEADLINES
from ..compare.findings import LEFT_OUT, Finding, Impact, Results
from ..compare.values import relative_change, same


def impact_between(before: Results, after: Results) -> Impact:
    figures, checks = (
        {name: (old[name], value) for name, value in new.items() if name in old and not same(old[name], value)}
        for old, new in zip(before, after, strict=True)
    )
    return Impact(figures, checks)


def weight(finding: Finding) -> tuple[bool, float, int, float, bool]:
    """Sorts findings: drift first, then by the change in what is bought, in the checks, and in any other figure."""
    is_drift = finding.severity == "error"
    if finding.unverified == LEFT_OUT:
        return is_drift, 0, 0, 0, True
    if finding.impact is None or finding.code == "baseline-changed":  # it could be anything
        return is_drift, math.inf, 0, math.inf, True
    changes = {name: relative_change(*pair) for name, pair in finding.impact.figures.items()}
    bought = max((changes[name] for name in changes if name in HEADLINES), default=0)
    return is_drift, bought, len(finding.impact.checks), max(changes.values(), default=0), not finding.latent
