"""Compares how two workbooks are set to calculate."""

from collections.abc import Mapping

from .findings import NO_IMPACT, Finding


def is_rounded(settings: Mapping[str, str]) -> bool:
    """Whether every result is rounded to the digits that its cell displays."""
    return settings.get("fullPrecision") in ("0", "false")


def setting_findings(old: Mapping[str, str], new: Mapping[str, str], stale: list[Finding]) -> list[Finding]:
    """The findings of changed settings, and those of stale values that no setting explains."""
    found = []
    if new.get("calcMode") == "manual" != old.get("calcMode"):
        message = "Calculation is set to manual, so the figures will not follow the inputs"
        manual = Finding("stale-value", None, message, expected="automatic", found="manual", impact=NO_IMPACT)
        if stale:
            manual.area, manual.impact, stale = stale[0].area, stale[0].impact, stale[1:]
        found.append(manual)
    if is_rounded(new) and not is_rounded(old):
        message = "Precision is set to as displayed, so every step is rounded for good"
        reason = "it depends on each cell's number format"
        found.append(Finding("stale-value", None, message, expected="full", found="as displayed", unverified=reason))
    return found + stale
