"""References that still point where their cells were built. Spreadsheet programs move them along; scripts may not."""

from collections import Counter
from functools import cache

from ...formats.xlsx.addresses import GONE
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...sheets.placement import Placement
from ..align.by_key.workbook_map import WorkbookMap
from ..compare.findings import Fault, Finding, Position, around


def merge_unmoved_references(findings: list[Finding], book_map: WorkbookMap) -> list[Finding]:
    """All the names and formulas that were not moved along have one cause, so they become one finding."""
    built = Placement(book_map.blueprint)

    columns = cache(built.column)

    def is_as_built(position: Position, content: Value | Written) -> bool:
        cell_key = book_map.key_at(position)
        if not (cell_key and isinstance(content, Written) and (cell := book_map.cell(cell_key)).role == "formula"):
            return False
        if cell_key.number and book_map.blueprint.sheets[cell_key.sheet].part == "input":  # its rows have no numbers
            return content.text in columns(cell_key.sheet, str(cell.content))
        return content.text == built.formula(cell_key.sheet, str(cell.content), cell_key.number)

    def stayed(fault: Fault) -> bool:
        areas = ((scope, built.area(book_map.blueprint.names[name]), to) for (scope, name), to in fault.names.items())
        return (
            bool(fault.cells or fault.names)
            and all(is_as_built(*cell) for cell in fault.cells.items())
            and all(area and not scope and to == area.address("$") for scope, area, to in areas)
        )

    left, others = list[Finding](), list[Finding]()
    for finding in findings:
        if not stayed(finding.fault):
            others.append(finding)
        elif GONE not in finding.expected:  # what has been deleted is reported once
            left.append(finding)
    return others + ([_as_one(left)] if left[1:] else left)


def _as_one(left: list[Finding]) -> Finding:
    code = Counter(finding.code for finding in left).most_common(1)[0][0]
    first = next(finding for finding in left if finding.code == code)
    areas = [each.area for each in left if each.area and first.area and each.area.sheet == first.area.sheet]
    corners = [corner for area in areas for corner in (area[:3], (area.sheet, area.bottom, area.right))]
    fault = Fault(
        {at: content for finding in left for at, content in finding.fault.cells.items()},
        {name: to for finding in left for name, to in finding.fault.names.items()},
    )
    counts = [f"{len(items):,} {noun}" for noun, items in (("names", fault.names), ("formulas", fault.cells)) if items]
    return Finding(
        code,
        around(corners),
        f"{' and '.join(counts)} point where their cells were built, as after a script has moved cells or renamed a "
        f"sheet without updating references. {first.message}",
        expected=first.expected,
        found=first.found,
        differs=first.differs,
        fault=fault,
        first_cell=first.first_cell,
    )
