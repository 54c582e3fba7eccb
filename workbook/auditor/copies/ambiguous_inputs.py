"""Drift after which the inputs could mean two things. A repair would have to guess, so it is refused."""

from collections.abc import Iterator
from typing import Any

from ...errors import Problem
from ...formats.xlsx.addresses import Area
from ..compare.findings import Finding, InputChange
from ..result import Audit


def ambiguous_inputs(audit: Audit) -> Iterator[Problem]:
    for finding in audit.findings:
        if not (area := finding.area):
            continue
        if finding.ambiguous:
            why = "the table is misaligned and has other changes too, so it is not certain which row each belongs to"
            mend = "Undo the sort or shift in the workbook, and audit it again"
        elif _relabels_a_change(finding, area, audit.input_changes):
            why = (
                f'"{finding.expected}" now says "{finding.found}" and its values have changed too, '
                "so they may be in another unit or mean something else"
            )
            mend = "Put the text back as it was built, give the values in those terms, and audit again"
        else:
            continue
        yield Problem(audit.file, f"cannot repair {area.address()}: {why}", mend)


def _relabels_a_change(finding: Finding, label: Area, changes: list[InputChange[Any]]) -> bool:
    return finding.code == "label-changed" and finding.of_inputs and any(_is_under(label, each) for each in changes)


def _is_under(label: Area, listed: InputChange[Any]) -> bool:
    """Whether the changed cell is below the label or beside it. An added row counts as below every label."""
    cell, kind = listed.area, listed.change.kind
    if cell is None or cell.sheet != label.sheet or kind not in ("value", "added"):
        return False
    below = label.left <= cell.left <= label.right and label.top < cell.top
    return below or label.top <= cell.top <= label.bottom or (kind == "added" and label.top < cell.top)
