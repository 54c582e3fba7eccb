"""Compares every formula, constant and fixed text with the blueprint."""

import re
from collections.abc import Iterator, Sequence

from ...formats.formula import FormulaError
from ...formats.xlsx.addresses import GONE, Area, error_in, links_out
from ...formats.xlsx.book import Written
from ...sheets.blueprint import BlueprintCell, Sheet
from ...sheets.file_format import BODY, MARKER, kind_in
from ..compare.causes import Difference, causes, code_of
from ..compare.findings import CIRCULAR, Fault, Finding, Shown, and_more, around, spelled
from ..compare.meaning import Meanings, read_formula
from ..layout.alignment import folded
from ..layout.wording import differences_in_words, equation
from ..layout.workbook_map import Site, Survey

_NAME = re.compile(r"\{@([^}]*)\}")
_READS_ITSELF = "it reads its own cell"
_HAPPENED = {
    "pasted-value": "a value was pasted over the formula",
    "formula-cleared": "the {content} was cleared",
    "formula-changed": "the {content} was changed",
    "range-shortened": "the formula leaves rows out",
    "broken-formula": "the formula is broken",
    "label-changed": "a heading, unit or description says something else",
}


def cell_findings(survey: Survey, meanings: Meanings) -> Iterator[Finding]:
    judge = _Judge(survey, meanings)
    for sheet in survey.sheets():
        differences = [found for cell in _cells_to_compare(sheet, survey) if (found := judge.difference(*cell))]
        for group in causes(differences, sheet, has_formulas=any(survey.pages[sheet.key].formulas.values())):
            yield _finding(group, survey)
        yield from _changed_titles(sheet, survey)


def _cells_to_compare(sheet: Sheet, survey: Survey) -> Iterator[tuple[Site, BlueprintCell, str | float]]:
    """With what each should hold. Of a table's many formulas, only those that are not spelled as built."""
    page, place = survey.pages[sheet.key], survey.places[sheet.key]
    for site, cell in survey.fixed_sites(sheet):
        if cell.role == "formula":
            yield site, cell, survey.placement.formula(sheet.key, str(cell.content))
        elif cell.role != "input" and cell.content != "":
            yield site, cell, cell.content
    for column, cell in survey.body_columns(sheet) if sheet.part != "input" else ():
        wanted: Sequence[str | float] = range(1, sheet.size + 1)
        if cell.role == "formula":
            wanted = survey.placement.column(sheet.key, str(cell.content))
        held = {} if sheet.across else page.formulas[place.columns[column]]
        if wanted != list(map(held.get, place.body)):
            for number, (line, expected) in enumerate(zip(place.body, wanted, strict=True), 1):
                if line and held.get(line) != expected:
                    yield Site(sheet.key, BODY, column, number), cell, expected


class _Judge:
    def __init__(self, survey: Survey, meanings: Meanings) -> None:
        self._survey, self._meanings = survey, meanings
        self._respelled: set[tuple[str, str, str]] = set()
        names, placement = survey.blueprint.names, survey.placement
        lost = {name for name in names if ("", name) not in survey.book.names or not placement.area(names[name])}
        self._lost_names = lost | {re.sub(r"\d+$", "#", name) for name in lost}

    def difference(self, site: Site, cell: BlueprintCell, expected: str | float) -> Difference | None:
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
            code, differs = self._compare_formulas(site, str(expected), found.text)
        if not code:
            return None
        built = expected if isinstance(expected, str) else spelled(float(expected))
        return Difference(code, site, position, built, found, differs)

    def _compare_formulas(self, site: Site, expected: str, found: str) -> tuple[str, str]:
        """The code and the part that differs; nothing if they mean the same."""
        position = title, row, _ = self._survey.position(site)
        # A program that respells one row of a column respells them all alike.
        shape = title, expected.replace(str(row), "\0"), found.replace(str(row), "\0")
        if shape in self._respelled:
            return "", ""
        if error := error_in(found):
            # What has been deleted is reported once, not in each formula that read it.
            names = _NAME.findall(str(self._survey.cell(site).content))
            explained = GONE in expected or not self._lost_names.isdisjoint(names)
            return ("", "") if explained else ("broken-formula", f"it holds {error}")
        if links_out(found):
            return "broken-formula", "it links to another file"
        try:
            built, edited = read_formula(expected), read_formula(found)
            parts = self._meanings.differences(built, edited, title)
            if not parts:
                self._respelled.add(shape)
                return "", ""
            if self._meanings.reads_itself(edited, Area.cell(*position)):
                return "broken-formula", _READS_ITSELF
            shortened = all(self._meanings.is_shortened(*part, title) for part in parts)
            words = differences_in_words(parts, built, edited, site, self._survey)
        except (FormulaError, RecursionError):
            return "formula-changed", ""
        return "range-shortened" if shortened else "formula-changed", words


def _finding(group: list[Difference], survey: Survey) -> Finding:
    code = code_of(group)
    alike = [difference for difference in group if difference.code == code]
    first = next((difference for difference in alike if difference.expected.startswith("=")), alike[0])
    cell = survey.cell(first.site)
    names = {survey.name(difference.site) for difference in group}
    subjects = {survey.subject(difference.site) for difference in group}
    happened = _HAPPENED[code].format(content="formula" if cell.role == "formula" else "model's number")
    finding = Finding(
        code,
        around([difference.position for difference in group]),
        f"{survey.words(first.site)}{and_more(group, 'cell')}: {happened}",
        names.pop() if len(names) == 1 else "",
        subjects.pop() if len(subjects) == 1 else "",
        first.expected,
        spelled(first.found),
        first.differs,
        Fault({difference.position: difference.found for difference in group}),
        of_inputs=code == "label-changed" and survey.blueprint.sheets[first.site.sheet].part == "input",
        unverified=CIRCULAR if first.differs == _READS_ITSELF else "",
    )
    if cell.role != "text":
        value = None if isinstance(first.found, Written) else first.found
        finding.shown = Shown(first.position, kind_in(cell.style), equation(first.site, survey), found=value)
    return finding


def _changed_titles(sheet: Sheet, survey: Survey) -> Iterator[Finding]:
    """The title and the line below it, which on the summary holds the fingerprint, may have moved but not changed."""
    page, place = survey.pages[sheet.key], survey.places[sheet.key]
    top = min((place.columns if sheet.across else place.lines).values(), default=0)
    above = [
        (row, column, value)
        for column, values in page.values.items()
        for row in range(1, top)
        if isinstance(value := values.get(row), str)
    ]
    expected = [folded(text) for text in (sheet.banner or sheet.title, sheet.about)]
    others = sorted(found for found in above if folded(found[2]) not in expected and not found[2].startswith(MARKER))
    for number, text in enumerate(expected, 1):
        if text in {folded(value) for *_, value in above}:
            continue
        if others or (sheet.part == "summary" and text == expected[1]):  # other titles may be cleared
            row, column, found = others.pop(0) if others else (number, 1, "")
            message = f"The heading of {sheet.title} says something else"
            yield Finding("label-changed", Area.cell(page.title, row, column), message, expected=text, found=found)
