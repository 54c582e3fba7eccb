"""What differs between two sets of results, and how much that matters."""

import math
from collections.abc import Container, Iterable

from .findings import LEFT_OUT, NO_IMPACT, Finding, Impact, Results
from .values import relative_change, same


def impact_between(before: Results, after: Results) -> Impact:
    figures, checks = (
        {name: (old[name], value) for name, value in new.items() if name in old and not same(old[name], value)}
        for old, new in zip(before, after, strict=True)
    )
    return Impact(figures, checks)


def in_order_of_weight(findings: Iterable[Finding], headlines: Container[str] = ()) -> list[Finding]:
    """Drift comes first. Then the largest change of a headline, the most checks, and the largest of any figure."""

    def weight(finding: Finding) -> tuple[bool, float, int, float, bool]:
        is_drift = finding.severity == "error"
        if finding.unverified == LEFT_OUT:
            return is_drift, 0, 0, 0, True
        if finding.impact is None or finding.code == "baseline-changed":  # it could be anything
            return is_drift, math.inf, 0, math.inf, True
        changes = {name: relative_change(*pair) for name, pair in finding.impact.figures.items()}
        bought = max((changes[name] for name in changes if name in headlines), default=0)
        return is_drift, bought, len(finding.impact.checks), max(changes.values(), default=0), not finding.latent

    findings = list(findings)
    for finding in findings:
        if finding.impact is None and not finding.unverified:
            finding.impact = NO_IMPACT
    return sorted(findings, key=weight, reverse=True)
