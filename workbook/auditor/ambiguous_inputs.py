"""Drift that leaves the inputs open to two readings. A repair would pick one, and then audit clean."""

from collections.abc import Iterator

from ..errors import Problem
from ..formats.xlsx.addresses import Area
from .compare.findings import Audit, Finding, InputChange


class Tangled(Finding):
    """A misaligned table with changed cells that the misalignment does not explain."""


def doubts(audit: Audit) -> Iterator[Problem]:
    for finding in audit.findings:
        if not (area := finding.area):
            continue
        if isinstance(finding, Tangled):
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


def _relabels_a_change(finding: Finding, label: Area, changes: list[InputChange]) -> bool:
    return finding.code == "label-changed" and finding.of_inputs and any(_is_under(label, each) for each in changes)


def _is_under(label: Area, listed: InputChange) -> bool:
    """Below the label or, where a sheet has its labels at the side, beside it. An added row is under them all."""
    cell, kind = listed.area, listed.change.kind
    if cell is None or cell.sheet != label.sheet or kind not in ("value", "added"):
        return False
    below = label.left <= cell.left <= label.right and label.top < cell.top
    return below or label.top <= cell.top <= label.bottom or (kind == "added" and label.top < cell.top)
