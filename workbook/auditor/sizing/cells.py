"""Compares every formula, constant and fixed text with the blueprint."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import partial

from ...formats.xlsx.addresses import GONE, Area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...formats.xlsx.references import error_in
from ...sheets.blueprint import Sheet
from ...sheets.file_format import BAND, BODY, CHECKS, END, HEADING, LABEL, MARKER, NAME, VALUE, kind_in
from ..align.by_key.explanations import is_as_issued
from ..align.by_key.wording import equation, reference_in_words
from ..align.by_key.workbook_map import CellKey, WorkbookMap
from ..compare.causes import CellDifference, GridPlace, code_of, finding_of, group_by_cause
from ..compare.findings import Fault, Finding, FirstCell, Label, Position, and_more
from ..compare.formulas import HAPPENED, FormulaDifference, formula_difference
from ..compare.meaning import Meanings, within
from ..compare.values import folded, spelled
from ..compare.words import added_to, changes_the_amount, same_words, words_of

_NAME = re.compile(r"\{@([^}]*)\}")


def cell_findings(book_map: WorkbookMap, meanings: Meanings, inputs: Container[Position]) -> Iterator[Finding]:
    """`inputs` are the cells that are read as inputs, even where the blueprint has a formula."""
    comparer = _CellComparer(book_map, meanings, inputs)
    for sheet in book_map.sheets():
        differences = {
            key: found for key, built in _respelled_cells(sheet, book_map) if (found := comparer.difference(key, built))
        }
        keys = {difference.position: cell_key for cell_key, difference in differences.items()}
        has_formulas = any(book_map.pages[sheet.key].formulas.values())
        for group in group_by_cause(_on_grid(differences, sheet), has_formulas=has_formulas):
            yield _finding(group, keys, book_map)
        yield from _changed_titles(sheet, book_map)


def without_moved_markers(findings: Iterable[Finding], of_inputs: list[Finding]) -> Iterator[Finding]:
    """A row typed on an end marker, or sorted with it, changes the marker too. That joins the row's own finding."""
    rows = [
        (other, other.area)
        for other in of_inputs
        if other.area and other.code in ("row-not-counted", "rows-misaligned")
    ]
    for finding in findings:
        label = finding.area if finding.code == "label-changed" else None
        if cause := next((other for other, area in rows if label and within(label, area)), None):
            cause.fault.cells = finding.fault.cells | cause.fault.cells
        else:
            yield finding


def _on_grid(differences: dict[CellKey, CellDifference], sheet: Sheet) -> dict[GridPlace, CellDifference]:
    """By their places as built. A paste down a list passes over its bands, so those are left out."""
    differing = {cell_key.line for cell_key in differences}
    lines = [line for line in sheet.lines if line in differing or not line.startswith(BAND)]
    body = lines.index(BODY) if BODY in lines else len(lines)
    numbers = {line: number + sheet.size - 1 if number > body else number for number, line in enumerate(lines)}
    columns = {column: number for number, column in enumerate(sheet.columns)}
    return {
        (numbers[cell_key.line] + max(0, cell_key.number - 1), columns[cell_key.column]): each
        for cell_key, each in differences.items()
    }


def _respelled_cells(sheet: Sheet, book_map: WorkbookMap) -> list[tuple[CellKey, str | float | Written]]:
    """The cells that do not read as built, each with what it should hold."""
    page = book_map.pages[sheet.key]
    differing = sorted(
        (row, column)
        for column, cells in book_map.built[sheet.key].items()
        for row, built in cells.items()
        if page.content(row, column) != built
    )
    keys = ((book_map.key_at((page.title, *cell)), cell) for cell in differing)
    return [(key, book_map.built[sheet.key][column][row]) for key, (row, column) in keys if key]


class _CellComparer:
    def __init__(self, book_map: WorkbookMap, meanings: Meanings, inputs: Container[Position]) -> None:
        self._map, self._meanings, self._inputs = book_map, meanings, inputs
        self._respelled: set[tuple[str, str, str]] = set()
        names, placement = book_map.blueprint.names, book_map.placement
        lost = {name for name in names if ("", name) not in book_map.book.names or not placement.area(names[name])}
        self._lost_names = lost | {re.sub(r"\d+$", "#", name) for name in lost}

    def difference(self, cell_key: CellKey, expected: str | float | Written) -> CellDifference | None:
        position = self._map.position(cell_key)
        if isinstance(expected, Written) and position in self._inputs:
            return None
        found, code, differs = self._map.content(position), "", ""
        if isinstance(expected, str):
            code = self._compare_texts(cell_key, expected, found)
        elif found is None:
            code = "wording-changed" if self._is_cleared_aside(cell_key) else "formula-cleared"
        elif not isinstance(expected, Written):
            code, expected = "formula-changed", float(expected)
        elif not isinstance(found, Written):
            code = "pasted-value"
        else:
            code, differs = self._compare_formulas(cell_key, expected.text, found.text)
        return CellDifference(code, position, spelled(expected), found, differs) if code else None

    def _compare_texts(self, cell_key: CellKey, expected: str, found: Value | Written) -> str:
        if folded(spelled(found)) == folded(expected):
            return ""
        if self._is_read_by_formulas(cell_key):  # they overlook case, and nothing else
            return "" if spelled(found).casefold() == expected.casefold() else "label-changed"
        if same_words(spelled(found), expected) and not isinstance(found, Written):
            return ""
        explains = self._map.is_prose(cell_key) or self._is_cleared_aside(cell_key)
        return "wording-changed" if explains or self._is_label_with_a_remark(cell_key, found) else "label-changed"

    def _is_label_with_a_remark(self, cell_key: CellKey, found: Value | Written) -> bool:
        """Such as `Total cost (NPV)`. On a sheet of inputs, any remark may be a unit for what is typed there."""
        is_input = self._map.blueprint.sheets[cell_key.sheet].part == "input"
        if is_input or LABEL not in cell_key[1:3] or not isinstance(found, str):
            return False
        remark = added_to(str(self._map.cell(cell_key).content), found)
        return remark is not None and not changes_the_amount(remark)

    def _is_read_by_formulas(self, cell_key: CellKey) -> bool:
        """A check's outcome is, and in a fitted workbook so are the two texts that mark an input table's ends."""
        sheet, line, column, _ = cell_key
        is_input = self._map.blueprint.sheets[sheet].part == "input"
        marks_an_end = self._map.is_fitted and is_input and column == NAME and line in (HEADING, END)
        return marks_an_end or ((sheet, column) == (CHECKS, VALUE) and line != "header")

    def _is_cleared_aside(self, cell_key: CellKey) -> bool:
        """Whether its line belongs to a context table, and has lost both its label and its value."""
        if cell_key.line not in self._map.asides[cell_key.sheet]:
            return False
        columns = (key for key in (LABEL, VALUE) if key in self._map.places[cell_key.sheet].columns)
        return all(self._map.content(self._map.position(cell_key._replace(column=key))) is None for key in columns)

    def _compare_formulas(self, cell_key: CellKey, expected: str, found: str) -> FormulaDifference:
        position = title, row, _ = self._map.position(cell_key)
        # A program that respells one row of a column respells them all alike.
        spelling = title, expected.replace(str(row), "\0"), found.replace(str(row), "\0")
        if spelling in self._respelled:
            return FormulaDifference()
        # What has been deleted is reported once, not in each formula that read it.
        names = _NAME.findall(str(self._map.cell(cell_key).content))
        if GONE in expected or (error_in(found) and not self._lost_names.isdisjoint(names)):
            return FormulaDifference()
        called = partial(reference_in_words, here=cell_key, book_map=self._map)
        difference = formula_difference(expected, found, position, self._meanings, called)
        if not difference.code:
            self._respelled.add(spelling)
        return difference


def _finding(group: list[CellDifference], keys: dict[Position, CellKey], book_map: WorkbookMap) -> Finding:
    code = code_of(group)
    alike = [difference for difference in group if difference.code == code]
    formulas = (each for each in alike if each.expected.startswith("=") and code != "wording-changed")
    first = next(formulas, alike[0])
    cell_key = keys[first.position]
    cell = book_map.cell(cell_key)
    names = {book_map.name(keys[difference.position]) for difference in group}
    subjects = {book_map.subject(keys[difference.position]) for difference in group}
    label = Label(
        names.pop() if len(names) == 1 else "", subjects.pop() if len(subjects) == 1 else "", book_map.words(cell_key)
    )
    finding = finding_of(group, first, label, _happened(code, cell_key, book_map))
    finding.of_inputs = code == "label-changed" and book_map.blueprint.sheets[cell_key.sheet].part == "input"
    if code == "wording-changed":
        finding.fault = Fault()
        if first.found is None:
            finding.message = f"{book_map.words(cell_key)}{and_more(group, 'cell')}: an explanation was cleared"
    elif cell.role != "text":
        finding.first_cell = FirstCell(first.position, kind_in(cell.style), equation(cell_key, book_map))
    return finding


def _happened(code: str, cell_key: CellKey, book_map: WorkbookMap) -> str:
    if is_as_issued(*cell_key[:3]):
        return "its value as issued was changed"
    if code == "wording-changed" and LABEL in cell_key[1:3] and not book_map.is_prose(cell_key):
        return "a remark was added to its label"
    if book_map.cell(cell_key).role in ("formula", "text"):
        return HAPPENED[code]
    return HAPPENED[code].replace("formula", "model's number")


def _changed_titles(sheet: Sheet, book_map: WorkbookMap) -> Iterator[Finding]:
    """A sheet's title and the line below it may move, but not change. On the summary that line has the fingerprint."""
    page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
    top = min((place.columns if sheet.across else place.lines).values(), default=0)
    above = [
        (row, column, value)
        for column, values in page.values.items()
        for row in range(1, top)
        if isinstance(value := values.get(row), str)
    ]
    expected = [folded(text) for text in (sheet.banner or sheet.title, sheet.about)]
    known = [words_of(text) for text in expected]
    others = sorted(found for found in above if words_of(found[2]) not in known and not found[2].startswith(MARKER))
    for number, text in enumerate(expected, 1):
        if words_of(text) in {words_of(value) for *_, value in above}:
            continue
        if number == 1 and (marked := [each for each in others if added_to(text, each[2]) is not None]):
            others.remove(marked[0])  # a word such as DRAFT beside the title is listed as a note
            continue
        if others or (sheet.part == "summary" and text == expected[1]):  # other titles may be cleared
            row, column, found = others.pop(0) if others else (number, 1, "")
            # The summary's line ends in the fingerprint.
            is_prose = number == 2 and (sheet.part != "summary" or text.split()[-1] in found.casefold())
            code, what = ("wording-changed", "description") if is_prose else ("label-changed", "heading")
            message = f"The {what} of {sheet.title} says something else"
            yield Finding(code, Area.cell(page.title, row, column), message, expected=text, found=found)
