"""Groups changed cells by their cause: one fill, one paste or one deletion."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...formats.xlsx.references import shifted
from .findings import CIRCULAR, Fault, Finding, Label, Position, and_more, around
from .formulas import HAPPENED, READS_ITSELF
from .values import spelled

LOST = ("pasted-value", "formula-cleared")  # the codes of a formula that is gone
_FEW = 3  # cells; so few say more one by one than as the range around them

GridPlace = tuple[int, int]  # neighbouring cells differ by 1 in one of the numbers


class CellDifference(NamedTuple):
    code: str
    position: Position
    expected: str
    found: Value | Written
    differs: str = ""


def group_by_cause(
    differences: Mapping[GridPlace, CellDifference], *, has_formulas: bool
) -> list[list[CellDifference]]:
    """The differences of one sheet. `has_formulas` says whether any formula is left on it."""
    groups = _neighbours(dict(differences))
    lost = [difference for group in groups if code_of(group) in LOST for difference in group]
    if len(lost) > _FEW and not has_formulas:  # the whole sheet was pasted over or cleared in one go
        groups = [lost, *(group for group in groups if code_of(group) not in LOST)]
    return [sorted(group, key=lambda difference: difference.position) for group in groups]


def code_of(group: list[CellDifference]) -> str:
    codes = {difference.code for difference in group}
    return next((code for code in LOST if code in codes), group[0].code)


def _neighbours(left: dict[GridPlace, CellDifference]) -> list[list[CellDifference]]:
    groups = []
    for start in list(left):
        group, edge = [], [(start, left.pop(start))] if start in left else []
        while edge:
            (line, column), current = edge.pop()
            group.append(current)
            for near in ((line + 1, column), (line - 1, column), (line, column + 1), (line, column - 1)):
                if near in left and _alike(current, left[near]):
                    edge.append((near, left.pop(near)))
        groups += [group] if group else []
    return groups


def _alike(one: CellDifference, other: CellDifference) -> bool:
    codes = {one.code, other.code}
    if one.found is None or other.found is None:
        # Clearing a row takes its labels too, and pasting formulas that show nothing leaves cells empty.
        return codes <= {"formula-cleared", "label-changed"} or codes == set(LOST)
    if isinstance(one.found, Written) and isinstance(other.found, Written):
        rows, columns = (there - here for here, there in zip(one.position[1:], other.position[1:], strict=True))
        return other.found.text in (one.found.text, shifted(one.found.text, rows, columns))
    return len(codes) == 1


def in_neighbouring_groups(cells: Iterable[Position]) -> Iterator[list[Position]]:
    """Cells next to each other have one cause."""
    by_sheet: dict[str, dict[GridPlace, CellDifference]] = defaultdict(dict)
    for at in cells:
        by_sheet[at[0]][at[1:]] = CellDifference("", at, "", "")
    for differences in by_sheet.values():
        for group in group_by_cause(differences, has_formulas=True):
            yield [each.position for each in group]


def finding_of(group: list[CellDifference], first: CellDifference, label: Label, happened: str = "") -> Finding:
    """The finding for cells with one cause. It tells of the `first`."""
    return Finding(
        first.code,
        around([difference.position for difference in group]),
        f"{label}{and_more(group, 'cell')}: {happened or HAPPENED[first.code]}",
        label.name,
        label.subject,
        first.expected,
        spelled(first.found),
        first.differs,
        Fault({difference.position: difference.found for difference in group}),
        unverified=CIRCULAR if first.differs == READS_ITSELF else "",
    )
