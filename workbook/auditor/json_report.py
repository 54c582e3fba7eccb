"""The JSON that `audit` prints. It has the same keys for any workbook."""

from typing import Any

from ..analysis.diff.moved_figures import moved_json
from ..analysis.show.json_report import change_json
from ..formats.report import JSON_VERSION
from ..formats.xlsx.book import Written
from ..formats.xlsx.engine import CellError
from .compare.finding_json import effect_json, finding_json, number_in
from .compare.values import spelled
from .pair import report as pair_report
from .pair.result import READINGS, CellChange, PairAudit
from .report import mend_of
from .result import Audit, InputChange, Remarks


def audit_json(audit: Audit | PairAudit) -> dict[str, Any]:
    if isinstance(audit, PairAudit):  # what only a sizing workbook has stays empty
        report = _sizing_json(Audit(audit.file, [], notes=audit.notes, remarks=Remarks(audit.comments)))
        return _with_pair(report, audit) | {"verdict": audit.verdict, "added_sheets": audit.added_sheets}
    report = _sizing_json(audit)
    return _with_pair(report, audit.of_added_sheets) if audit.of_added_sheets else report


def _with_pair(report: dict[str, Any], pair: PairAudit) -> dict[str, Any]:
    """Adds the pair's findings, input changes and outputs to the report."""
    report["findings"] += [finding_json(finding, pair_report.mend_of(finding)) for finding in pair.findings]
    report["input_changes"] += map(_cell_change, pair.input_changes)
    for cell, (label, readings) in pair.outputs.items():
        if float in map(type, readings.values()) or not readings:
            report["figures"][cell] = {key: number_in(readings.get(key)) for key in READINGS} | {"label": label}
        else:
            report["checks"][cell] = {key: spelled(readings.get(key)) or None for key in READINGS} | {"label": label}
    return report


def _cell_change(change: CellChange) -> dict[str, Any]:
    before, after = (
        spelled(content) if isinstance(content, Written | CellError) else content
        for content in (change.before, change.after)
    )
    return {
        "kind": change.kind,
        "path": str(change.label),
        "name": change.label.name,
        "subject": change.label.subject or None,
        "unit": "",
        "from": before,
        "to": after,
        "cell": change.area.address() if change.area else None,
        "formula": after if isinstance(change.after, Written) else None,
        **effect_json(change),
    }


def _change(listed: InputChange, currency: str) -> dict[str, Any]:
    return (
        change_json(listed.change, currency)
        | {"cell": listed.area.address() if listed.area else None, "formula": listed.formula or None}
        | effect_json(listed)
    )


def _sizing_json(audit: Audit) -> dict[str, Any]:
    readings = dict(zip(READINGS, (audit.issued, audit.intended, audit.actual), strict=True))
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
