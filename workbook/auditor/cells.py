"""Compares every formula, constant and fixed text with the blueprint. One cause is one finding."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..excel.blueprint import BODY, MARKER, Cell, Sheet
from ..excel.engine import Value
from ..excel.placement import GONE, Area
from ..model.formula import FormulaError
from .alignment import folded
from .findings import Fault, Finding, Position, Written, around, spelled
from .meaning import Meanings, in_words, read_formula
from .references import error_in, links_out, shifted
from .survey import Site, Survey

_NAME = re.compile(r"\{@([^}]*)\}")


class _Difference(NamedTuple):
    code: str
    site: Site
    position: Position
    expected: str
    found: Value | Written
    differs: str = ""


def cell_findings(survey: Survey, meanings: Meanings) -> Iterator[Finding]:
    comparison = _Comparison(survey, meanings)
    for sheet in survey.sheets():
        for group in _causes(list(comparison.differences(sheet)), sheet, survey):
            yield _finding(group, survey)
        yield from _title(sheet, survey)


class _Comparison:
    def __init__(self, survey: Survey, meanings: Meanings) -> None:
        self._survey, self._meanings = survey, meanings
        self._same: set[tuple[str, str]] = set()
        names, placement = survey.blueprint.names, survey.placement
        self._lost_names = {
            name for name in names if ("", name) not in survey.book.names or not placement.area(names[name])
        }

    def differences(self, sheet: Sheet) -> Iterator[_Difference]:
        survey = self._survey
        page, place = survey.pages[sheet.key], survey.places[sheet.key]
        for site, cell in survey.fixed_sites(sheet):
            expected = cell.content
            if cell.role == "formula":
                expected = survey.placement.formula(sheet.key, str(expected))
            if cell.role != "input" and expected != "":
                yield from self._compare(site, cell, expected)
        for column, cell in survey.body_columns(sheet) if sheet.part != "input" else ():
            wanted: Sequence[str | float] = range(1, sheet.size + 1)
            if cell.role == "formula":
                wanted = survey.placement.column(sheet.key, str(cell.content))
                if not sheet.across and wanted == list(map(page.formulas[place.columns[column]].get, place.body)):
                    continue
            for number, (line, expected_here) in enumerate(zip(place.body, wanted, strict=True), 1):
                if line:
                    yield from self._compare(Site(sheet.key, BODY, column, number), cell, expected_here)

    def _compare(self, site: Site, cell: Cell, expected: str | float) -> Iterator[_Difference]:
        position = _, row, column = self._survey.position(site)
        found = self._survey.pages[site.sheet].content(row, column)
        code, differs = "", ""
        if cell.role == "text":
            code = "" if folded(spelled(found)) == folded(str(expected)) else "label-changed"
        elif found is None:
            code = "formula-cleared"
        elif cell.role != "formula":
            code = "" if type(found) is float and found == expected else "formula-changed"
        elif not isinstance(found, Written):
            code = "pasted-value"
        elif found.text != expected:
            code, differs = self._judge(str(expected), found.text, position, str(cell.content))
        if code:
            yield _Difference(
                code,
                site,
                position,
                spelled(expected if isinstance(expected, str) else float(expected)),
                found,
                differs,
            )

    def _judge(self, expected: str, found: str, position: Position, template: str) -> tuple[str, str]:
        title, row, _ = position
        shape = expected.replace(str(row), "\0"), found.replace(str(row), "\0")
        if shape in self._same:
            return "", ""
        if error := error_in(found):
            # What has been deleted is reported once, not in each formula that read it.
            names = [name.replace("#", "") for name in _NAME.findall(template)]
            explained = GONE in expected or any(lost.startswith(name) for name in names for lost in self._lost_names)
            return ("", "") if explained else ("broken-formula", f"it holds {error}")
        if links_out(found):
            return "broken-formula", "it links to another file"
        try:
            parts = self._meanings.differences(read_formula(expected), read_formula(found), title)
        except (FormulaError, RecursionError):
            return "formula-changed", ""
        if not parts:
            self._same.add(shape)
            return "", ""
        shortened = all(self._meanings.is_shortened(*part, title) for part in parts)
        return "range-shortened" if shortened else "formula-changed", in_words(parts)


def _causes(differences: list[_Difference], sheet: Sheet, survey: Survey) -> list[list[_Difference]]:
    """Neighbours that one fill, paste or deletion explains."""
    lines = {line: number for number, line in enumerate(line for line in sheet.lines if not line.startswith("heading"))}
    columns = {column: number for number, column in enumerate(sheet.columns)}

    def spot(difference: _Difference) -> tuple[int, int]:
        site = difference.site
        return (len(lines) + 1 + site.number if site.number else lines.get(site.line, -2)), columns[site.column]

    by_spot = {spot(difference): difference for difference in differences}
    groups = []
    for first in differences:
        if by_spot.get(spot(first)) is not first:
            continue
        group, edge = [], [by_spot.pop(spot(first))]
        while edge:
            group.append(current := edge.pop())
            line, column = spot(current)
            for near in ((line + 1, column), (line - 1, column), (line, column + 1), (line, column - 1)):
                if near in by_spot and _alike(current, by_spot[near]):
                    edge.append(by_spot.pop(near))
        groups.append(sorted(group, key=lambda difference: difference.position))
    return _whole_sheet(groups, sheet, survey)


def _alike(one: _Difference, other: _Difference) -> bool:
    # Clearing a row takes its labels too, and pasting formulas that show nothing leaves cells empty.
    if one.found is None or other.found is None:
        return {one.code, other.code} <= {"formula-cleared", "label-changed"} or (
            {one.code, other.code} == {"formula-cleared", "pasted-value"}
        )
    if one.code != other.code:
        return False
    if isinstance(one.found, Written) and isinstance(other.found, Written):
        rows, columns = (there - here for here, there in zip(one.position[1:], other.position[1:], strict=True))
        return shifted(one.found.text, rows, columns) == other.found.text or other.found == one.found
    return True


def _whole_sheet(groups: list[list[_Difference]], sheet: Sheet, survey: Survey) -> list[list[_Difference]]:
    """A sheet with no formula left was pasted over or cleared in one go."""
    if any(survey.pages[sheet.key].formulas.values()):
        return groups
    gone = [group for group in groups if _code(group) in ("pasted-value", "formula-cleared")]
    merged = sorted((difference for group in gone for difference in group), key=lambda difference: difference.position)
    return [group for group in groups if not any(group is other for other in gone)] + ([merged] if merged else [])


def _code(group: list[_Difference]) -> str:
    codes = {difference.code for difference in group}
    return next((code for code in ("pasted-value", "formula-cleared") if code in codes), group[0].code)


def _finding(group: list[_Difference], survey: Survey) -> Finding:
    code = _code(group)
    first = next(difference for difference in group if difference.code == code)
    names = {survey.name(difference.site) for difference in group}
    subjects = {survey.subject(difference.site) for difference in group}
    what, many = survey.words(first.site), f" and {len(group) - 1:,} more cells" if group[1:] else ""
    constant = survey.cell(first.site).role != "formula"
    message = {
        "pasted-value": f"{what}{many}: a value was pasted over the formula",
        "formula-cleared": f"{what}{many}: the {'number' if constant else 'formula'} was cleared",
        "formula-changed": f"{what}{many}: {'a number of the model' if constant else 'the formula'} was changed",
        "range-shortened": f"{what}{many}: the formula leaves rows out",
        "broken-formula": f"{what}{many}: the formula is broken",
        "label-changed": f"{what}{many}: a heading, unit or description says something else",
    }[code]
    sheet = survey.blueprint.sheets[first.site.sheet]
    if code == "pasted-value" and survey.cell(first.site).style.endswith("unit") and first.found is not None:
        code, message = "label-changed", f"{what}{many}: its unit was typed over"
    return Finding(
        code,
        around([difference.position for difference in group]),
        message,
        names.pop() if len(names) == 1 else "",
        subjects.pop() if len(subjects) == 1 else "",
        first.expected,
        spelled(first.found),
        first.differs,
        Fault({difference.position: difference.found for difference in group}),
        of_inputs=code == "label-changed" and sheet.part == "input",
    )


def _title(sheet: Sheet, survey: Survey) -> Iterator[Finding]:
    """The title and the line below it, which on the summary holds the fingerprint, may have moved but not changed."""
    page = survey.pages[sheet.key]
    place = survey.places[sheet.key]
    top = min((place.columns if sheet.across else place.lines).values(), default=0)
    above = [
        (row, column, value)
        for column, values in page.values.items()
        for row in range(1, top)
        if isinstance(value := values.get(row), str)
    ]
    expected = [folded(text) for text in (sheet.banner or sheet.title, sheet.about)]
    others = sorted(found for found in above if folded(found[2]) not in expected and not found[2].startswith(MARKER))
    for text in expected:
        if others and text not in {folded(value) for *_, value in above}:
            row, column, found = others.pop(0)
            message = f"The heading of {sheet.title} says something else"
            yield Finding("label-changed", Area.cell(page.title, row, column), message, expected=text, found=found)
