"""The JSON that `audit` prints."""

from typing import Any

from ..analysis.diff.moved_figures import moved_json
from ..analysis.show.json_report import change_json
from ..formats.report import JSON_VERSION
from ..formats.xlsx.engine import Value
from .compare.findings import Finding
from .compare.values import spelled
from .report import UNVERIFIED, mend_of
from .result import Audit, InputChange


def _number(value: Value) -> float | None:
    return value if type(value) is float else None


def _effects(item: Finding | InputChange) -> dict[str, Any]:
    if item.impact is None:
        return {"impact": UNVERIFIED, "checks": {}, "reason": item.unverified}
    figures: dict[str, Any] = {}
    for name, (before, after) in item.impact.figures.items():
        figures[name] = {"from": _number(before), "to": _number(after)}
        if _number(after) is None:
            figures[name]["reason"] = spelled(after) or "blank"
    checks = {name: {"from": spelled(old), "to": spelled(new)} for name, (old, new) in item.impact.checks.items()}
    left_out = {"left_out": list(item.impact.left_out)} if item.impact.left_out else {}
    return {"impact": figures, "checks": checks, **left_out}


def _finding(audit: Audit, finding: Finding) -> dict[str, Any]:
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
        **_effects(finding),
        "mend": mend_of(audit, finding),
    }


def _change(listed: InputChange, currency: str) -> dict[str, Any]:
    return (
        change_json(listed.change, currency)
        | {"cell": listed.area.address() if listed.area else None, "formula": listed.formula or None}
        | _effects(listed)
    )


def audit_json(audit: Audit) -> dict[str, Any]:
    readings = {"issued": audit.issued, "intended": audit.intended, "actual": audit.actual}
    return {
        "version": JSON_VERSION,
        "verdict": audit.verdict,
        "fingerprint": audit.baseline.fingerprint if audit.baseline else None,
        "fingerprint_now": audit.inventory.fingerprint if audit.inventory else None,
        "findings": [_finding(audit, finding) for finding in audit.findings],
        "input_changes": [_change(listed, audit.currency) for listed in audit.input_changes],
        "figures": {
            name: {key: _number(reading.figures.get(name)) if reading else None for key, reading in readings.items()}
            for name in audit.figures
        },
        "checks": {
            name: {key: (reading and spelled(reading.checks.get(name))) or None for key, reading in readings.items()}
            for name in audit.intended.checks
        },
        "withheld": audit.withheld or None,
        "model": audit.model.version if audit.baseline else None,
        "moved_figures": moved_json(audit.moved),
        "notes": audit.notes,
        "comments": [comment._asdict() | {"cell": comment.cell.address()} for comment in audit.remarks.comments],
        "cell_notes": [{"cell": cell.address(), "text": text} for cell, text in audit.remarks.notes],
        "sign_off": audit.remarks.sign_off,
        "history": [each._asdict() for each in (audit.baseline.history if audit.baseline else ())],
        "added_sheets": [page.title for page in audit.remarks.sheets],
    }
