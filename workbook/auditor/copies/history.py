"""What a round of review adds to a plan's history, which the next workbook shows at the foot of Checks."""

from pathlib import Path

from ...inventory.records import Round
from ..result import Audit
from ..wording import change_words

_MOST_CHANGES = 100  # that one round lists


def signed_rounds(audit: Audit, by: str) -> list[Round]:
    """A sign-off holds for the inputs that were signed, so a new workbook has it only as history."""
    signed = "; ".join(f"{label} {text}" for label, text in audit.remarks.sign_off.items())
    if signed and audit.is_changed_since_issue:
        signed += " (void: changed since issue)"
    return [Round(audit.inventory.fingerprint, by, signed)] if signed and audit.inventory else []


def history_after(audit: Audit) -> tuple[Round, ...]:
    assert audit.baseline
    by, changes = Path(audit.file).name, audit.input_changes
    worded = (change_words(audit, listed) for listed in changes[:_MOST_CHANGES])
    lines = [f"{what}: {old or 'none'} → {new or 'none'}" for what, old, new in worded]
    if more := len(changes[_MOST_CHANGES:]):
        lines.append(f"{more:,} more changes")
    fingerprint = audit.baseline.fingerprint if lines else ""
    return (*audit.baseline.history, *(Round(fingerprint, by, line) for line in lines), *signed_rounds(audit, by))
