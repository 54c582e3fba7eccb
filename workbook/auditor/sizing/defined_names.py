"""Compares the defined names with the cells that they should point at."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...formats.xlsx.addresses import LAST_ROW, Area, parse_area
from ...formats.xlsx.references import error_in
from ...sheets.file_format import BELOW
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Fault, Finding, around
from ..compare.meaning import Meanings, within
from ..compare.names import changed_names

_UNDEFINED = "#NAME?"


def name_findings(book_map: WorkbookMap, others: list[Finding]) -> Iterator[Finding]:
    """A name follows its cells when they are shifted, or cut and pasted. It then joins the finding for those cells."""
    moves = [
        (other, other.area) for other in others if other.area and other.code == "formula-cleared" and other.first_cell
    ]
    moves += [
        (other, other.area._replace(top=1, bottom=LAST_ROW))
        for other in others
        if other.area and other.code == "rows-misaligned"
    ]
    for finding in _wrong_names(book_map):
        cause = next((other for other, area in moves if finding.area and within(finding.area, area)), None)
        if cause is None or not parse_area(finding.found, ""):
            yield finding
            continue
        if cause.code == "formula-cleared" and not cause.fault.names:
            cause.message += f", and its name now points at {finding.found}, as after a cut and paste"
        cause.fault.names |= finding.fault.names


def _wrong_names(book_map: WorkbookMap) -> Iterator[Finding]:
    """A name whose cells are gone is left out, since that is reported as such."""
    book, blueprint = book_map.book, book_map.blueprint
    areas = {name: area for name, target in blueprint.names.items() if (area := book_map.placement.area(target))}
    expected = {("", name): area.address("$") for name, area in areas.items()}
    found = {key: text for key, text in book.names.items() if not key[0] or key[0] in book_map.keys}
    moved: dict[str, list[tuple[Finding, Area]]] = defaultdict(list)
    for finding in changed_names(expected, found, Meanings(replace(book, names={}), {})):
        (((scope, name), definition),) = finding.fault.names.items()
        own, now = areas[name], parse_area(definition, "")
        if blueprint.names[name].line == BELOW and _still_watches(own, now, definition):
            continue
        finding.fault.names[scope, name] = definition or _UNDEFINED
        if now and not scope and own.top == own.bottom and now.sheet == own.sheet:
            moved[own.sheet].append((finding, now))
        else:
            yield finding
    for title, findings in moved.items():
        yield from _sorted_block(findings, title)


def _still_watches(expected: Area, found: Area | None, definition: str) -> bool:
    """A name for the empty cells past an end marker may grow, move or vanish when rows are inserted or deleted."""
    if found is None:
        return error_in(definition) == "#REF!"
    return found.sheet == expected.sheet and found.top >= expected.top and found.left >= expected.left


def _sorted_block(findings: list[tuple[Finding, Area]], title: str) -> Iterator[Finding]:
    """Names do not follow a sort, so they end up beside each other's labels."""
    pointed_at = {found for _, found in findings}
    if len(pointed_at) < len(findings) or not any(finding.area in pointed_at for finding, _ in findings):
        yield from (finding for finding, _ in findings)
        return
    first, areas = findings[0][0], [finding.area for finding, _ in findings if finding.area]
    yield Finding(
        "name-changed",
        around([(area.sheet, area.top, area.left) for area in areas]),
        f"{len(findings)} names on {title} are no longer beside their labels, as after a sort or a shift; "
        f"{first.name} is one",
        expected=first.expected,
        found=first.found,
        fault=Fault(names={key: to for finding, _ in findings for key, to in finding.fault.names.items()}),
    )
