"""The JSON that `audit` prints. It has the same keys for any workbook."""

from typing import Any

from ..analysis.diff.moved_figures import moved_json
from ..analysis.show.json_report import change_json
from ..formats.report import JSON_VERSION
from ..formats.xlsx.book import Written
from ..formats.xlsx.engine import CellError, Value
from .compare.findings import READINGS, CellChange, Finding, InputChange
from .compare.values import spelled
from .result import Audit
from .wording import UNVERIFIED, mend_of


def audit_json(audit: Audit) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "verdict": audit.verdict,
        "fingerprint": audit.baseline.fingerprint if audit.baseline else None,
        "fingerprint_now": audit.inventory.fingerprint if audit.inventory else None,
        "findings": list(map(_finding, audit.findings)),
        "input_changes": [_change(listed, audit.currency) for listed in audit.input_changes],
        "figures": {name: _output(audit, name) for name, output in audit.outputs.items() if not output.is_check},
        "checks": {name: _output(audit, name) for name, output in audit.outputs.items() if output.is_check},
        "withheld": audit.withheld or None,
        "model": audit.model.version if audit.baseline else None,
        "moved_figures": moved_json(audit.moved),
        "notes": audit.notes,
        "comments": [comment._asdict() | {"cell": comment.cell.address()} for comment in audit.remarks.comments],
        "cell_notes": [{"cell": cell.address(), "text": text} for cell, text in audit.remarks.notes],
        "sign_off": audit.remarks.sign_off,
        "sign_off_void": bool(audit.remarks.sign_off) and audit.is_changed_since_issue,
        "history": [each._asdict() for each in (audit.baseline.history if audit.baseline else ())],
        "added_sheets": [page.title for page in audit.remarks.sheets],
    }


def _number(value: Value) -> float | None:
    return value if type(value) is float else None


def _output(audit: Audit, name: str) -> dict[str, Any]:
    """An output that goes by its address has a label too."""
    output, readings = audit.outputs[name], audit.readings(name)
    values = {reading: readings.get(reading) for reading in READINGS}
    label = {} if output.kind else {"label": output.label}
    if output.is_check:
        return {reading: spelled(value) or None for reading, value in values.items()} | label
    return {reading: _number(value) for reading, value in values.items()} | label


def _finding(finding: Finding) -> dict[str, Any]:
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
        **_effect(finding),
        "mend": mend_of(finding),
    }


def _change(listed: InputChange[Any], currency: str) -> dict[str, Any]:
    what = (
        _cell_change(listed.change) if isinstance(listed.change, CellChange) else change_json(listed.change, currency)
    )
    return (
        what
        | {"cell": listed.area.address() if listed.area else None, "formula": listed.formula or None}
        | _effect(listed)
    )


def _cell_change(change: CellChange) -> dict[str, Any]:
    before, after = (spelled(each) if isinstance(each, Written | CellError) else each for each in change[2:])
    return {
        "kind": change.kind,
        "path": str(change.label),
        "name": change.label.name,
        "subject": change.label.subject or None,
        "unit": "",
        "from": before,
        "to": after,
    }


def _effect(item: Finding | InputChange[Any]) -> dict[str, Any]:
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
