"""Stored values that their formulas do not give. Previews, and programs that do not recalculate, show those."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..excel.blueprint import BODY
from ..excel.engine import CellError, Value
from .alignment import folded
from .findings import Finding, Impact, Position, around, spelled
from .impact.dependencies import Node
from .impact.rig import Rig
from .survey import Site, Survey

_OFF = ("0", "false")


class _Stale(NamedTuple):
    site: Site
    position: Position
    computed: Value
    stored: Value


def calculation_settings(survey: Survey) -> Iterator[Finding]:
    settings = survey.book.calculation
    if settings.get("calcMode") == "manual":
        message = "Calculation is set to manual, so the figures will not follow the inputs"
        yield Finding("stale-value", None, message, expected="automatic", found="manual", impact=Impact({}, {}))
    if settings.get("fullPrecision") in _OFF:
        message = "Precision is set to as displayed, so every step is rounded for good"
        reason = "it depends on each cell's number format"
        yield Finding("stale-value", None, message, expected="full", found="as displayed", unverified=reason)


def stale_values(survey: Survey, rig: Rig, others: Sequence[Finding], *, one_cause: bool) -> Iterator[Finding]:
    """The rig must be sound. What is downstream of another finding is that finding's doing."""
    if any(finding.deleted for finding in others) or not (stale := list(_mismatches(survey, rig))):
        return
    origins, changed = _origins(survey, rig, others)
    explained = rig.dependencies.downstream(origins)
    by_node: dict[Node, list[_Stale]] = {}
    for cell in stale:
        if cell.site[:3] not in explained and cell.position not in changed:
            by_node.setdefault(cell.site[:3], []).append(cell)
    downstream = {node: rig.dependencies.downstream([node]) - {node} for node in by_node}
    roots = [
        node
        for node in by_node
        if not any(node in after and other not in downstream[node] for other, after in downstream.items())
    ]
    for root in roots[:1] if one_cause else roots:
        followers = [
            cell
            for node, cells in by_node.items()
            if one_cause or node == root or node in downstream[root]
            for cell in cells
        ]
        yield _finding(by_node[root], followers, survey, rig)


def _origins(survey: Survey, rig: Rig, findings: Sequence[Finding]) -> tuple[set[Node], set[Position]]:
    nodes: set[Node] = set()
    changed = {position for finding in findings for position in finding.fault.cells}
    for position in changed:
        site, key = survey.site_at(position), survey.keys.get(position[0])
        if site:
            nodes.add((site.sheet, BODY if survey.blueprint.sheets[site.sheet].table else site.line, site.column))
        elif key:
            nodes |= {
                (key, line, column) for line, cells in survey.blueprint.sheets[key].cells.items() for column in cells
            }
    for name in (name for finding in findings for _, name in finding.fault.names):
        nodes |= rig.dependencies.read_by(name)
    return nodes, changed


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


def _finding(cells: list[_Stale], followers: list[_Stale], survey: Survey, rig: Rig) -> Finding:
    first, impact = cells[0], Impact({}, {})
    for cell in followers:
        name = survey.name(cell.site)
        if not cell.site.number and cell.site.column == "value" and name in rig.sound.figures:
            impact.figures[name] = cell.computed, cell.stored
        elif (cell.site.sheet, cell.site.column) == ("checks", "result"):
            impact.checks[name] = cell.computed, cell.stored
    more = f"; {len(followers) - 1:,} more stored values are out of date too" if followers[1:] else ""
    return Finding(
        "stale-value",
        around([cell.position for cell in cells]),
        f"{survey.words(first.site)} shows a value that its formula does not give{more}",
        survey.name(first.site),
        "" if cells[1:] else survey.subject(first.site),
        spelled(first.computed),
        spelled(first.stored),
        impact=impact,
    )
