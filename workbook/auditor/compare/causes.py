"""Gathers the cells that differ from the blueprint into those that one fill, paste or deletion explains."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...formats.xlsx.addresses import shifted
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...sheets.blueprint import Sheet
from ...sheets.file_format import BAND, BODY
from ..layout.workbook_map import Site
from .findings import Finding, Position
from .meaning import within

LOST = ("pasted-value", "formula-cleared")
_OF_ROWS = ("row-not-counted", "rows-misaligned")


class Difference(NamedTuple):
    code: str
    site: Site
    position: Position
    expected: str
    found: Value | Written
    differs: str = ""


def causes(differences: list[Difference], sheet: Sheet, *, has_formulas: bool) -> list[list[Difference]]:
    groups = _neighbours(differences, sheet)
    lost = [difference for group in groups if code_of(group) in LOST for difference in group]
    if lost and not has_formulas:  # the whole sheet was pasted over or cleared in one go
        groups = [lost, *(group for group in groups if code_of(group) not in LOST)]
    return [sorted(group, key=lambda difference: difference.position) for group in groups]


def code_of(group: list[Difference]) -> str:
    codes = {difference.code for difference in group}
    return next((code for code in LOST if code in codes), group[0].code)


def without_moved_markers(findings: Iterable[Finding], of_inputs: list[Finding]) -> Iterator[Finding]:
    """A row typed on an end marker, or sorted with it, changes the marker too. That joins the row's own finding."""
    rows = [(other, other.area) for other in of_inputs if other.area and other.code in _OF_ROWS]
    for finding in findings:
        label = finding.area if finding.code == "label-changed" else None
        if cause := next((other for other, area in rows if label and within(label, area)), None):
            cause.fault.cells = finding.fault.cells | cause.fault.cells
        else:
            yield finding


def _neighbours(differences: list[Difference], sheet: Sheet) -> list[list[Difference]]:
    # A paste down a list passes over its headings, so the lines on either side of one are neighbours.
    differing = {difference.site.line for difference in differences}
    lines = [line for line in sheet.lines if line in differing or not line.startswith(BAND)]
    body = lines.index(BODY) if BODY in lines else len(lines)
    numbers = {line: number + (sheet.size - 1) * (number > body) for number, line in enumerate(lines)}
    columns = {column: number for number, column in enumerate(sheet.columns)}
    left = {
        (numbers[each.site.line] + max(0, each.site.number - 1), columns[each.site.column]): each
        for each in differences
    }
    groups = []
    for spot in list(left):
        group, edge = [], [(spot, left.pop(spot))] if spot in left else []
        while edge:
            (line, column), current = edge.pop()
            group.append(current)
            for near in ((line + 1, column), (line - 1, column), (line, column + 1), (line, column - 1)):
                if near in left and _alike(current, left[near]):
                    edge.append((near, left.pop(near)))
        groups += [group] if group else []
    return groups


def _alike(one: Difference, other: Difference) -> bool:
    codes = {one.code, other.code}
    if one.found is None or other.found is None:
        # Clearing a row takes its labels too, and pasting formulas that show nothing leaves cells empty.
        return codes <= {"formula-cleared", "label-changed"} or codes == set(LOST)
    if isinstance(one.found, Written) and isinstance(other.found, Written):
        rows, columns = (there - here for here, there in zip(one.position[1:], other.position[1:], strict=True))
        return other.found.text in (one.found.text, shifted(one.found.text, rows, columns))
    return len(codes) == 1
