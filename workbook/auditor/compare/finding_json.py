"""A finding and an effect, as the JSON of any audit gives them."""

from typing import Any, Protocol

from ...formats.xlsx.engine import Value
from .findings import Finding, Impact
from .values import spelled

UNVERIFIED = "unverified"


class HasEffect(Protocol):
    impact: Impact | None
    unverified: str


def number_in(value: Value) -> float | None:
    return value if type(value) is float else None


def effect_json(item: HasEffect) -> dict[str, Any]:
    if item.impact is None:
        return {"impact": UNVERIFIED, "checks": {}, "reason": item.unverified}
    figures: dict[str, Any] = {}
    for name, (before, after) in item.impact.figures.items():
        figures[name] = {"from": number_in(before), "to": number_in(after)}
        if number_in(after) is None:
            figures[name]["reason"] = spelled(after) or "blank"
    checks = {name: {"from": spelled(old), "to": spelled(new)} for name, (old, new) in item.impact.checks.items()}
    left_out = {"left_out": list(item.impact.left_out)} if item.impact.left_out else {}
    return {"impact": figures, "checks": checks, **left_out}


def finding_json(finding: Finding, mend: str) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "cell": finding.area.address() if finding.area else None,
        "name": finding.name or None,
        "subject": finding.subject or None,
        "message": finding.message,
        "expected": finding.expected,
        "found": finding.found,
        "differs": finding.differs or None,
        "latent": finding.latent,
        **effect_json(finding),
        "mend": mend,
    }
