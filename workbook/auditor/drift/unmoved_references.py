"""References that still point where their cells were built. Spreadsheet programs move them along; scripts may not."""

from collections import Counter

from ...formats.xlsx.addresses import GONE
from ...formats.xlsx.book import Written
from ...sheets.placement import Placement
from ..compare.findings import Fault, Finding, Position, around
from ..layout.workbook_map import Survey


def gather_left_behind(findings: list[Finding], survey: Survey) -> list[Finding]:
    """However many names and formulas were left behind, that is one cause."""
    built = Placement(survey.blueprint)

    def as_built(position: Position) -> Written | None:
        site = survey.site_at(position)
        if site is None or (cell := survey.cell(site)).role != "formula":
            return None
        return Written(built.formula(site.sheet, str(cell.content), site.number))

    def stayed(fault: Fault) -> bool:
        areas = ((scope, built.area(survey.blueprint.names[name]), to) for (scope, name), to in fault.names.items())
        return (
            bool(fault.cells or fault.names)
            and all(isinstance(content, Written) and content == as_built(at) for at, content in fault.cells.items())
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
        shown=first.shown,
    )
