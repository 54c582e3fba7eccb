"""What a round of review adds to a plan's history, which the next workbook shows at the foot of Checks."""

from collections.abc import Iterable
from pathlib import Path

from ...inventory.records import Round
from ..result import Audit
from ..wording import change_words

_MOST_CHANGES = 100  # that one round lists
_SIGNED = ("Reviewed by ", "Reviewed on ", "Approved by ", "Approved on ")  # how a sign-off starts
_VOID = " (void: changed since issue)"


def signed_rounds(audit: Audit, by: str) -> list[Round]:
    """A sign-off holds for the workbook that was signed, so a new one has it only as history."""
    signed = "; ".join(f"{label} {text}" for label, text in audit.remarks.sign_off.items())
    if signed and (audit.is_changed_since_issue or audit.moved):
        signed += _VOID
    return [Round(audit.inventory.fingerprint, by, signed)] if signed and audit.inventory else []


def with_sign_offs_voided(history: Iterable[Round], fingerprint: str) -> tuple[Round, ...]:
    """The history of the inputs with that fingerprint, in which each sign-off of other inputs is void."""

    def marked(each: Round) -> Round:
        is_void = each.what.startswith(_SIGNED) and each.fingerprint != fingerprint
        return each._replace(what=each.what.removesuffix(_VOID) + _VOID) if is_void else each

    return tuple(map(marked, history))


def history_after(audit: Audit) -> tuple[Round, ...]:
    assert audit.baseline and audit.inventory
    by, changes = Path(audit.file).name, audit.input_changes
    worded = (change_words(audit, listed) for listed in changes[:_MOST_CHANGES])
    lines = [f"{what}: {old or 'none'} → {new or 'none'}" for what, old, new in worded]
    if more := len(changes[_MOST_CHANGES:]):
        lines.append(f"{more:,} more changes")
    fingerprint = audit.baseline.fingerprint if lines else ""
    history = (*audit.baseline.history, *(Round(fingerprint, by, line) for line in lines), *signed_rounds(audit, by))
    return with_sign_offs_voided(history, "" if audit.moved else audit.inventory.fingerprint)
