"""Finds stored values that their formulas do not give. Previews, and programs that do not recalculate, show them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...formats.xlsx.engine import Value
from ...sheets.file_format import BODY, CHECKS, RESULT, VALUE, kind_in
from ..align.by_key.cell_graph import GraphNode
from ..align.by_key.workbook_map import CellKey, WorkbookMap
from ..compare.findings import NO_IMPACT, Finding, FirstCell, Impact, Position, and_more, around
from ..compare.values import agrees, spelled
from ..effects.sound_copy import SoundCopy

_OFF = ("0", "false")


class _Stale(NamedTuple):
    cell_key: CellKey
    position: Position
    computed: Value
    stored: Value


class StoredValues:
    def __init__(self, book_map: WorkbookMap, copy: SoundCopy) -> None:
        """Call this before any fault is applied to the copy."""
        self._map, self._copy = book_map, copy
        self._stale = _without_empty_zeros(list(_mismatches(book_map, copy)))

    def findings(self, others: Sequence[Finding], *, inputs_changed: bool) -> list[Finding]:
        """One for each cause: a setting, a change that was never calculated, or a value that was tampered with."""
        settings = list(_settings(self._map))
        by_node = self._unexplained(others)
        if not by_node:
            return settings
        downstream = {node: self._map.graph.downstream([node]) - {node} for node in by_node}
        roots = [
            node
            for node in by_node
            if not any(node in after and other not in downstream[node] for other, after in downstream.items())
        ]
        if not (settings or inputs_changed):
            followers = (
                [cell for node in by_node if node == root or node in downstream[root] for cell in by_node[node]]
                for root in roots
            )
            return [self._finding(by_node[root], cells) for root, cells in zip(roots, followers, strict=True)]
        finding = self._finding(by_node[roots[0]], [cell for cells in by_node.values() for cell in cells])
        if settings:
            settings[0].area = finding.area
            settings[0].impact = None if settings[0].unverified else finding.impact
        return settings or [finding]

    def _unexplained(self, others: Sequence[Finding]) -> dict[GraphNode, list[_Stale]]:
        """The stale cells that no other finding explains, by being upstream of them."""
        if not self._stale or any(finding.deleted for finding in others):
            return {}
        changed = {position for finding in others for position in finding.fault.cells}
        moving = [finding.fault for finding in others if not finding.latent]
        users = {user for fault in moving for _, name in fault.names for user in self._map.graph.users_of(name)}
        explained = users | self._map.graph.downstream(set().union(*map(self._copy.origins, moving)))
        by_node: dict[GraphNode, list[_Stale]] = {}
        for cell in self._stale:
            if cell.cell_key[:3] not in explained and cell.position not in changed:
                by_node.setdefault(cell.cell_key[:3], []).append(cell)
        return by_node

    def _finding(self, cells: list[_Stale], followers: list[_Stale]) -> Finding:
        book_map, first, impact = self._map, cells[0], Impact({}, {})
        for cell in followers:
            name = book_map.name(cell.cell_key)
            if not cell.cell_key.number and cell.cell_key.column == VALUE and name in self._copy.results.figures:
                impact.figures[name] = cell.computed, cell.stored
            elif (cell.cell_key.sheet, cell.cell_key.column) == (CHECKS, RESULT):
                impact.checks[name] = cell.computed, cell.stored
        kind = kind_in(book_map.cell(first.cell_key).style)
        what = book_map.words(first.cell_key) + and_more(followers, "cell")
        return Finding(
            "stale-value",
            around([cell.position for cell in cells]),
            f"{what}: the stored value is not what the formula gives",
            book_map.name(first.cell_key),
            "" if cells[1:] else book_map.subject(first.cell_key),
            spelled(first.computed),
            spelled(first.stored),
            impact=impact,
            first_cell=FirstCell(first.position, kind, "", first.computed, first.stored),
        )


def _settings(book_map: WorkbookMap) -> Iterator[Finding]:
    settings = book_map.book.calculation
    if settings.get("calcMode") == "manual":
        message = "Calculation is set to manual, so the figures will not follow the inputs"
        yield Finding("stale-value", None, message, expected="automatic", found="manual", impact=NO_IMPACT)
    if settings.get("fullPrecision") in _OFF:
        message = "Precision is set to as displayed, so every step is rounded for good"
        reason = "it depends on each cell's number format"
        yield Finding("stale-value", None, message, expected="full", found="as displayed", unverified=reason)


def _without_empty_zeros(cells: list[_Stale]) -> list[_Stale]:
    """By way of .ods, LibreOffice may store 0 for an empty text. The rest of a spare line then shows values too."""
    zeros = {cell for cell in cells if cell.computed == "" and cell.stored == 0}
    lines = {(cell.cell_key.sheet, cell.cell_key.number) for cell in zeros if cell.cell_key.number}
    in_those = {cell for cell in cells if cell.computed == "" and (cell.cell_key.sheet, cell.cell_key.number) in lines}
    return [cell for cell in cells if cell not in zeros and cell not in in_those]


def _mismatches(book_map: WorkbookMap, copy: SoundCopy) -> Iterator[_Stale]:
    for sheet in book_map.sheets():
        page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
        cell_keys = [cell_key for cell_key, cell in book_map.fixed_cells(sheet) if cell.role == "formula"]
        for column, cell in book_map.body_columns(sheet):
            numbers = [number for number, line in enumerate(place.body, 1) if line] if cell.role == "formula" else []
            if numbers and not sheet.across:
                at, top = place.columns[column], min(filter(None, place.body))
                computed, stored = copy.values(page.title, top, at, max(place.body) - top + 1), page.values[at]
                numbers = [
                    n
                    for n in numbers
                    if (value := computed[place.body[n - 1] - top]) != stored.get(place.body[n - 1], value)
                ]
            cell_keys += [CellKey(sheet.key, BODY, column, number) for number in numbers]
        for cell_key in cell_keys:
            position = _, row, at = book_map.position(cell_key)
            value, kept = copy.value(position), page.values[at].get(row)
            if value != kept and not agrees(value, kept):
                yield _Stale(cell_key, position, value, kept)
