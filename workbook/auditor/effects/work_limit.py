"""Which faults are tried on the copy. Each trial is a recalculation, so a workbook with very many gets a fixed amount.

If they cannot all be tried in full, only the largest is. The next ones are tried without the drain queue's timeline,
which is most of the work and feeds only its own figures, and the rest are left out unless the limit is lifted. The
limits count formulas, not seconds, so the same file gives the same report on any machine.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...formats.xlsx.addresses import parse_area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...sheets.file_format import BODY, TIMELINE
from ..compare.findings import Fault, Finding, Position
from ..compare.values import relative_change
from ..layout.workbook_map import WorkbookMap, short_name
from ..result import InputChange
from .cell_graph import GraphNode
from .sound_copy import SoundCopy, reported_cells

WORK_IN_FULL = 1_000_000
WORK_WITHOUT_TIMELINE = 2_000_000

_WORK_OF_READING = 200
_FEW_CELLS = 20


class FaultToTry(NamedTuple):
    subject: Finding | InputChange
    fault: Fault


class _Reach(NamedTuple):
    reported: bool  # it can move a figure or a check
    work: int
    work_in_timeline: int


class WorkLimit:
    def __init__(self, book_map: WorkbookMap, copy: SoundCopy, trials: list[FaultToTry], *, limited: bool) -> None:
        """The copy must be sound."""
        self._map, self._copy, self._limited = book_map, copy, limited
        self._reach, self._column_total = cache(self._reach_of), cache(self._total_of)
        cells = reported_cells(book_map.placement).items()
        self._reported = {(cell.sheet, cell.line, cell.column): short_name(id) for id, cell in cells}
        self._timeline = copy.body_values(TIMELINE) if trials[1:] else {}
        self._trials = sorted(trials, key=self._size, reverse=True) if trials[1:] else trials

    def can_matter(self, fault: Fault) -> bool:
        return self._reach_from(fault).reported

    def disputed(self, fault: Fault) -> tuple[str, ...]:
        """What rests on a SUMPRODUCT over ranges of unequal size: some programs give an error, others a number."""
        resized = []
        for (_, name), definition in fault.names.items():
            areas = parse_area(definition, ""), self._map.placement.area(self._map.blueprint.names[name])
            if len({(area.bottom - area.top, area.right - area.left) for area in areas if area}) > 1:
                resized.append(name)
        graph = self._copy.graph
        return self._fed_by({user for name in resized for user in graph.users_of(name)} & graph.sum_products)

    def past_searches(self, fault: Fault) -> tuple[str, ...]:
        """What a fault reaches by way of a count or a lookup. Programs differ on whether an error value matches."""
        graph, origins = self._copy.graph, self._copy.origins(fault)
        return self._fed_by((origins | graph.downstream(origins)) & graph.searches)

    def _fed_by(self, nodes: set[GraphNode]) -> tuple[str, ...]:
        fed = nodes | self._copy.graph.downstream(nodes)
        return tuple(name for node, name in self._reported.items() if node in fed)

    def __iter__(self) -> Iterator[tuple[FaultToTry, tuple[str, ...]]]:
        """Each trial that is to be made, with the figures that it cannot tell. Afterwards the copy may be frozen."""
        affordable = sum(self._reach_from(trial.fault).work for trial in self._trials) <= WORK_IN_FULL
        others = []
        for number, trial in enumerate(self._trials):
            in_timeline = any(sheet == TIMELINE for sheet, _, _ in self._copy.origins(trial.fault))
            if affordable or not number or (in_timeline and not self._limited):
                yield trial, ()
            elif not in_timeline:
                others.append(trial)
        if others:
            yield from self._without_timeline(others)

    def _without_timeline(self, trials: list[FaultToTry]) -> Iterator[tuple[FaultToTry, tuple[str, ...]]]:
        self._copy.freeze(self._timeline)
        sheet = self._map.blueprint.sheets[TIMELINE]
        frozen = self._fed_by({(TIMELINE, BODY, column) for column in sheet.columns})
        left = WORK_WITHOUT_TIMELINE if self._limited else math.inf
        for trial in trials:
            reach = self._reach_from(trial.fault)
            work = reach.work - reach.work_in_timeline
            if work <= left:
                left -= work
                yield trial, frozen if reach.work_in_timeline else ()

    def _reach_from(self, fault: Fault) -> _Reach:
        return self._reach(frozenset(self._copy.origins(fault)), bool(fault.names) or len(fault.cells) > _FEW_CELLS)

    def _reach_of(self, origins: frozenset[GraphNode], every_row: bool) -> _Reach:
        reached = self._copy.graph.downstream(origins) | origins
        work = self._copy.graph.work(origins, every_row=every_row)
        return _Reach(not reached.isdisjoint(self._reported), work.total() + _WORK_OF_READING, work[TIMELINE])

    def _size(self, trial: FaultToTry) -> float:
        """A guess at its effect: how far it moves its own cells, as a share of their column."""
        if trial.fault.names:
            return math.inf
        shown = trial.subject.first_cell if isinstance(trial.subject, Finding) else None
        return sum(
            self._share(position, (shown.found if shown else None) if isinstance(content, Written) else content)
            for position, content in trial.fault.cells.items()
        )

    def _share(self, position: Position, value: Value) -> float:
        cell_key, sound = self._map.key_at(position), self._copy.value(position)
        if value == sound:
            return 0
        before, after = sound or 0.0, value or 0.0
        if cell_key and cell_key.number and type(before) is float and type(after) is float:
            return abs(after - before) / (
                self._column_total(cell_key.sheet, cell_key.column) or abs(after - before) or 1
            )
        return min(1, relative_change(before, after))

    def _total_of(self, sheet: str, column: str) -> float:
        place = self._map.places[sheet]
        values = (
            self._copy.value((place.title, *place.at(line, place.columns[column]))) for line in place.body if line
        )
        return sum(abs(value) for value in values if type(value) is float)
