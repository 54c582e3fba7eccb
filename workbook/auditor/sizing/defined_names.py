"""Compares the defined names with the cells that they should point at."""

from collections import defaultdict
from collections.abc import Iterator

from ...formats.formula import FormulaError, Ref
from ...formats.xlsx.addresses import LAST_ROW, Area, error_in, links_out, parse_area
from ...sheets.blueprint import Target
from ...sheets.file_format import BELOW
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Fault, Finding, around
from ..compare.meaning import Meanings, read_formula, within

UNDEFINED = "#NAME?"


def name_findings(book_map: WorkbookMap, meanings: Meanings, others: list[Finding]) -> Iterator[Finding]:
    """A name follows its cells when they are shifted, or cut and pasted. It then joins the finding for those cells."""
    moves = [
        (other, other.area) for other in others if other.area and other.code == "formula-cleared" and other.first_cell
    ]
    moves += [
        (other, other.area._replace(top=1, bottom=LAST_ROW))
        for other in others
        if other.area and other.code == "rows-misaligned"
    ]
    for finding in _wrong_names(book_map, meanings):
        cause = next((other for other, area in moves if finding.area and within(finding.area, area)), None)
        if cause is None or not parse_area(finding.found, ""):
            yield finding
            continue
        if cause.code == "formula-cleared" and not cause.fault.names:
            cause.message += f", and its name now points at {finding.found}, as after a cut and paste"
        cause.fault.names |= finding.fault.names


def _wrong_names(book_map: WorkbookMap, meanings: Meanings) -> Iterator[Finding]:
    moved: dict[str, list[tuple[Finding, Area]]] = defaultdict(list)
    for name, target in book_map.blueprint.names.items():
        expected = book_map.placement.area(target)
        if expected is None:  # its cells are gone, which is reported as such
            continue
        for scope, title in (("", ""), *((key, page.title) for key, page in book_map.pages.items())):
            definition = book_map.book.names.get((title, name))
            if scope and definition is None:
                continue
            found = expected if definition == expected.address("$") else _area(definition, meanings)
            if found != expected and not _still_watches(target, expected, found, definition):
                finding = _finding(name, expected, definition, found, title)
                finding.fault = Fault(names={(scope, name): definition or UNDEFINED})
                if found and not scope and expected.top == expected.bottom and found.sheet == expected.sheet:
                    moved[target.sheet].append((finding, found))
                else:
                    yield finding
    for key, findings in moved.items():
        yield from _sorted_block(findings, book_map.blueprint.sheets[key].title)


def _area(definition: str | None, meanings: Meanings) -> Area | None:
    try:
        node = read_formula(definition) if definition and not links_out(definition) else None
    except FormulaError:
        return None
    if not isinstance(node, Ref) or not parse_area(node.name, ""):
        return None
    # Without its dollar signs a name moves with the cell that uses it.
    fixed = node.name.rpartition("!")[2].count("$") == (4 if ":" in node.name.rpartition("!")[2] else 2)
    found = meanings.target(node.name, "")
    return found if isinstance(found, Area) and fixed else None


def _still_watches(target: Target, expected: Area, found: Area | None, definition: str | None) -> bool:
    """A name for the empty cells past an end marker may grow, move or vanish when rows are inserted or deleted."""
    if target.line != BELOW or definition is None:
        return False
    if found is None:
        return error_in(definition) == "#REF!"
    return found.sheet == expected.sheet and found.top >= expected.top and found.left >= expected.left


def _finding(name: str, expected: Area, definition: str | None, found: Area | None, shadowed_on: str) -> Finding:
    code, what = "name-changed", "points elsewhere"
    if shadowed_on:
        what = f"is shadowed by another of that name on {shadowed_on}"
    elif definition is None:
        what = "was deleted"
    elif links_out(definition):
        code, what = "broken-formula", "links to another file"
    elif error := error_in(definition):
        what = f"points at {error}"
    elif found and within(found, expected):
        code, what = "range-shortened", "no longer covers every row"
    message = f"The name {name} {what}"
    return Finding(code, expected, message, name, expected=expected.address("$"), found=definition or "nothing")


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
