"""Which faults are tried on the copy. Each try is a recalculation, so a workbook with very many gets a fixed amount.

If they cannot all be tried in full, only the largest is. The next ones are tried without the drain queue's timeline,
which is most of the work and feeds only its own figures, and the rest are left out unless the limit is lifted. The
limits count formulas, not seconds, so the same file gives the same report on any machine.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...sheets.file_format import BODY, TIMELINE
from ..align.by_key.cell_graph import GraphNode
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Fault, Finding, Position
from ..compare.values import relative_change
from .sound_copy import SoundCopy

WORK_IN_FULL = 1_000_000
WORK_WITHOUT_TIMELINE = 2_000_000

_WORK_OF_READING = 200
_FEW_CELLS = 20


class _Reach(NamedTuple):
    reported: bool  # it can move a figure or a check
    work: int
    work_in_timeline: int


class WorkLimit:
    def __init__(self, book_map: WorkbookMap, copy: SoundCopy, findings: list[Finding], *, limited: bool) -> None:
        """Call this before any fault is applied to the copy."""
        self._map, self._copy, self._limited = book_map, copy, limited
        self._reach, self._column_total = cache(self._reach_of), cache(self._total_of)
        self._timeline = copy.body_values(TIMELINE) if findings[1:] else {}
        self._findings = sorted(findings, key=self._size, reverse=True) if findings[1:] else findings

    def can_matter(self, fault: Fault) -> bool:
        return self._reach_from(fault).reported

    def __iter__(self) -> Iterator[tuple[Finding, tuple[str, ...]]]:
        """Each finding to try, with the figures that the try cannot give. This may freeze the copy's timeline."""
        affordable = sum(self._reach_from(finding.fault).work for finding in self._findings) <= WORK_IN_FULL
        others = []
        for number, finding in enumerate(self._findings):
            in_timeline = any(sheet == TIMELINE for sheet, _, _ in self._copy.origins(finding.fault))
            if affordable or not number or (in_timeline and not self._limited):
                yield finding, ()
            elif not in_timeline:
                others.append(finding)
        if others:
            yield from self._without_timeline(others)

    def _without_timeline(self, findings: list[Finding]) -> Iterator[tuple[Finding, tuple[str, ...]]]:
        self._copy.freeze(self._timeline)
        sheet = self._map.blueprint.sheets.get(TIMELINE)  # a fitted workbook may have none
        frozen = self._copy.fed_by({(TIMELINE, BODY, column) for column in (sheet.columns if sheet else ())})
        left = WORK_WITHOUT_TIMELINE if self._limited else math.inf
        for finding in findings:
            reach = self._reach_from(finding.fault)
            work = reach.work - reach.work_in_timeline
            if work <= left:
                left -= work
                yield finding, frozen if reach.work_in_timeline else ()

    def _reach_from(self, fault: Fault) -> _Reach:
        return self._reach(frozenset(self._copy.origins(fault)), bool(fault.names) or len(fault.cells) > _FEW_CELLS)

    def _reach_of(self, origins: frozenset[GraphNode], every_row: bool) -> _Reach:
        work = self._map.graph.work(origins, every_row=every_row)
        return _Reach(bool(self._copy.fed_by(origins)), work.total() + _WORK_OF_READING, work[TIMELINE])

    def _size(self, finding: Finding) -> float:
        """Estimates the effect by how far the fault moves its own cells, as a share of their column."""
        if finding.fault.names:
            return math.inf
        shown = finding.first_cell
        return sum(
            self._share(position, (shown.found if shown else None) if isinstance(content, Written) else content)
            for position, content in finding.fault.cells.items()
        )

    def _share(self, position: Position, value: Value) -> float:
        cell_key, sound = self._map.key_at(position), self._copy.value(position)
        if value == sound:
            return 0
        before, after = sound or 0.0, value or 0.0
        if cell_key and cell_key.number and type(before) is float and type(after) is float:
            total = self._column_total(cell_key.sheet, cell_key.column)
            return abs(after - before) / (total or abs(after - before) or 1)
        return min(1, relative_change(before, after))

    def _total_of(self, sheet: str, column: str) -> float:
        place = self._map.places[sheet]
        values = (
            self._copy.value((place.title, *place.at(line, place.columns[column]))) for line in place.body if line
        )
        return sum(abs(value) for value in values if type(value) is float)
