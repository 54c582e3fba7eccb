"""The JSON that `audit` prints."""

from typing import Any

from ..analysis.diff.moved_figures import moved_json
from ..analysis.show.json_report import change_json
from ..formats.report import JSON_VERSION
from .compare.finding_json import effect_json, finding_json, number_in
from .compare.values import spelled
from .pair import report as pair_report
from .pair.result import PairAudit
from .report import mend_of
from .result import Audit, InputChange


def _change(listed: InputChange, currency: str) -> dict[str, Any]:
    return (
        change_json(listed.change, currency)
        | {"cell": listed.area.address() if listed.area else None, "formula": listed.formula or None}
        | effect_json(listed)
    )


def audit_json(audit: Audit | PairAudit) -> dict[str, Any]:
    if isinstance(audit, PairAudit):
        return pair_report.audit_json(audit)
    report = _sizing_json(audit)
    if audit.of_added_sheets:
        added = pair_report.audit_json(audit.of_added_sheets)
        report |= {key: report[key] + added[key] for key in ("findings", "input_changes")}
        report |= {key: report[key] | added[key] for key in ("figures", "checks")}
    return report


def _sizing_json(audit: Audit) -> dict[str, Any]:
    readings = {"issued": audit.issued, "intended": audit.intended, "actual": audit.actual}
    return {
        "version": JSON_VERSION,
        "verdict": audit.verdict,
        "fingerprint": audit.baseline.fingerprint if audit.baseline else None,
        "fingerprint_now": audit.inventory.fingerprint if audit.inventory else None,
        "findings": [finding_json(finding, mend_of(audit, finding)) for finding in audit.findings],
        "input_changes": [_change(listed, audit.currency) for listed in audit.input_changes],
        "figures": {
            name: {key: number_in(reading.figures.get(name)) if reading else None for key, reading in readings.items()}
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
