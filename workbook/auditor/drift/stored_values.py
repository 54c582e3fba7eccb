"""Stored values that their formulas do not give. Previews, and programs that do not recalculate, show those."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...formats.xlsx.engine import CellError, Value
from ...sheets.file_format import BODY, CHECKS, RESULT, VALUE, kind_in
from ..compare.findings import NO_IMPACT, Finding, Impact, Position, Shown, and_more, around, spelled
from ..effects.cell_graph import Node
from ..effects.sound_copy import Rig
from ..layout.alignment import folded
from ..layout.workbook_map import Site, Survey

_OFF = ("0", "false")


class _Stale(NamedTuple):
    site: Site
    position: Position
    computed: Value
    stored: Value


class StoredValues:
    def __init__(self, survey: Survey, rig: Rig) -> None:
        """The rig must be sound."""
        self._survey, self._rig = survey, rig
        self._stale = list(_mismatches(survey, rig))

    def findings(self, others: Sequence[Finding], *, inputs_changed: bool) -> list[Finding]:
        """One for each cause: a setting, a change that was never calculated, or a value that was tampered with."""
        settings = list(_settings(self._survey))
        by_node = self._unexplained(others)
        if not by_node:
            return settings
        downstream = {node: self._rig.dependencies.downstream([node]) - {node} for node in by_node}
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

    def _unexplained(self, others: Sequence[Finding]) -> dict[Node, list[_Stale]]:
        """What is downstream of another finding is that finding's doing."""
        if not self._stale or any(finding.deleted for finding in others):
            return {}
        changed = {position for finding in others for position in finding.fault.cells}
        moving = [finding.fault for finding in others if not finding.latent]
        users = {user for fault in moving for _, name in fault.names for user in self._rig.dependencies.users_of(name)}
        explained = users | self._rig.dependencies.downstream(set().union(*map(self._rig.origins, moving)))
        by_node: dict[Node, list[_Stale]] = {}
        for cell in self._stale:
            if cell.site[:3] not in explained and cell.position not in changed:
                by_node.setdefault(cell.site[:3], []).append(cell)
        return by_node

    def _finding(self, cells: list[_Stale], followers: list[_Stale]) -> Finding:
        survey, first, impact = self._survey, cells[0], Impact({}, {})
        for cell in followers:
            name = survey.name(cell.site)
            if not cell.site.number and cell.site.column == VALUE and name in self._rig.sound.figures:
                impact.figures[name] = cell.computed, cell.stored
            elif (cell.site.sheet, cell.site.column) == (CHECKS, RESULT):
                impact.checks[name] = cell.computed, cell.stored
        kind = kind_in(survey.cell(first.site).style)
        return Finding(
            "stale-value",
            around([cell.position for cell in cells]),
            f"{survey.words(first.site)}{and_more(followers, 'cell')}: the stored value is not what the formula gives",
            survey.name(first.site),
            "" if cells[1:] else survey.subject(first.site),
            spelled(first.computed),
            spelled(first.stored),
            impact=impact,
            shown=Shown(first.position, kind, "", first.computed, first.stored),
        )


def _settings(survey: Survey) -> Iterator[Finding]:
    settings = survey.book.calculation
    if settings.get("calcMode") == "manual":
        message = "Calculation is set to manual, so the figures will not follow the inputs"
        yield Finding("stale-value", None, message, expected="automatic", found="manual", impact=NO_IMPACT)
    if settings.get("fullPrecision") in _OFF:
        message = "Precision is set to as displayed, so every step is rounded for good"
        reason = "it depends on each cell's number format"
        yield Finding("stale-value", None, message, expected="full", found="as displayed", unverified=reason)


def _agrees(computed: Value, stored: Value) -> bool:
    if stored is None or isinstance(computed, CellError):  # nothing is stored, so whoever opens it calculates
        return True
    if type(computed) is float and type(stored) is float:
        return math.isclose(computed, stored, rel_tol=1e-9, abs_tol=1e-9)
    # A number inside a text takes the decimal sign of whoever saved the file.
    return folded(spelled(computed)).replace(",", ".") == folded(spelled(stored)).replace(",", ".")


def _mismatches(survey: Survey, rig: Rig) -> Iterator[_Stale]:
    for sheet in survey.sheets():
        page, place = survey.pages[sheet.key], survey.places[sheet.key]
        sites = [site for site, cell in survey.fixed_sites(sheet) if cell.role == "formula"]
        for column, cell in survey.body_columns(sheet):
            numbers = [number for number, line in enumerate(place.body, 1) if line] if cell.role == "formula" else []
            if numbers and not sheet.across:
                at, top = place.columns[column], min(filter(None, place.body))
                computed, stored = rig.values(page.title, top, at, max(place.body) - top + 1), page.values[at]
                numbers = [
                    n
                    for n in numbers
                    if (value := computed[place.body[n - 1] - top]) != stored.get(place.body[n - 1], value)
                ]
            sites += [Site(sheet.key, BODY, column, number) for number in numbers]
        for site in sites:
            position = _, row, at = survey.position(site)
            value, kept = rig.value(position), page.values[at].get(row)
            if value != kept and not _agrees(value, kept):
                yield _Stale(site, position, value, kept)
