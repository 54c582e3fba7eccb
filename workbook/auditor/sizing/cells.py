"""Compares every formula, constant and fixed text with the blueprint."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from ...formats.formula import FormulaError
from ...formats.xlsx.addresses import GONE, Area, error_in, links_out
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...sheets.blueprint import BlueprintCell, Sheet
from ...sheets.file_format import BAND, BODY, CHECKS, END, HEADING, LABEL, MARKER, NAME, VALUE, kind_in
from ..align.by_key.wording import differences_in_words, equation
from ..align.by_key.workbook_map import CellKey, WorkbookMap
from ..compare.causes import CellDifference, GridPlace, code_of, group_by_cause
from ..compare.findings import CIRCULAR, Fault, Finding, FirstCell, Position, and_more, around
from ..compare.meaning import Meanings, read_formula, within
from ..compare.values import folded, spelled
from ..compare.words import same_words, words_of

_NAME = re.compile(r"\{@([^}]*)\}")
_READS_ITSELF = "it reads its own cell"
_HAPPENED = {
    "pasted-value": "a value was pasted over the formula",
    "formula-cleared": "the {content} was cleared",
    "formula-changed": "the {content} was changed",
    "range-shortened": "the formula leaves rows out",
    "broken-formula": "the formula is broken",
    "label-changed": "a label, unit, heading or status says something else",
    "wording-changed": "its explanation was changed",
}


def cell_findings(book_map: WorkbookMap, meanings: Meanings, inputs: Container[Position]) -> Iterator[Finding]:
    """`inputs` are the cells that are read as inputs, even where the blueprint has a formula."""
    comparer = _CellComparer(book_map, meanings, inputs)
    for sheet in book_map.sheets():
        differences = {
            cell[0]: found for cell in _cells_to_compare(sheet, book_map) if (found := comparer.difference(*cell))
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
    numbers = {line: number + (sheet.size - 1) * (number > body) for number, line in enumerate(lines)}
    columns = {column: number for number, column in enumerate(sheet.columns)}
    return {
        (numbers[cell_key.line] + max(0, cell_key.number - 1), columns[cell_key.column]): each
        for cell_key, each in differences.items()
    }


def _cells_to_compare(sheet: Sheet, book_map: WorkbookMap) -> Iterator[tuple[CellKey, BlueprintCell, str | float]]:
    """The cells, each with what it should hold. In a table's body, formulas that are spelled as built are skipped."""
    page, place = book_map.pages[sheet.key], book_map.places[sheet.key]
    for cell_key, cell in book_map.fixed_cells(sheet):
        if cell.role == "formula":
            yield cell_key, cell, book_map.placement.formula(sheet.key, str(cell.content))
        elif cell.role != "input" and cell.content != "":
            yield cell_key, cell, cell.content
    for column, cell in book_map.body_columns(sheet):
        if sheet.part == "input" and cell.role != "formula":
            continue
        wanted: Sequence[str | float] = range(1, sheet.size + 1)
        if cell.role == "formula":
            wanted = book_map.placement.column(sheet.key, str(cell.content))
        held = {} if sheet.across else page.formulas[place.columns[column]]
        if wanted != list(map(held.get, place.body)):
            for number, (line, expected) in enumerate(zip(place.body, wanted, strict=True), 1):
                if line and held.get(line) != expected:
                    yield CellKey(sheet.key, BODY, column, number), cell, expected


class _CellComparer:
    def __init__(self, book_map: WorkbookMap, meanings: Meanings, inputs: Container[Position]) -> None:
        self._map, self._meanings, self._inputs = book_map, meanings, inputs
        self._respelled: set[tuple[str, str, str]] = set()
        names, placement = book_map.blueprint.names, book_map.placement
        lost = {name for name in names if ("", name) not in book_map.book.names or not placement.area(names[name])}
        self._lost_names = lost | {re.sub(r"\d+$", "#", name) for name in lost}

    def difference(self, cell_key: CellKey, cell: BlueprintCell, expected: str | float) -> CellDifference | None:
        position = self._map.position(cell_key)
        if cell.role == "formula" and position in self._inputs:
            return None
        found, code, differs = self._map.content(position), "", ""
        if cell.role == "text":
            code = self._compare_texts(cell_key, str(expected), found)
        elif found is None:
            code = "wording-changed" if self._is_cleared_aside(cell_key) else "formula-cleared"
        elif cell.role != "formula":
            code = "" if type(found) is float and found == expected else "formula-changed"
        elif not isinstance(found, Written):
            code = "pasted-value"
        elif found.text != expected:
            code, differs = self._compare_formulas(cell_key, str(expected), found.text)
        if not code:
            return None
        built = expected if isinstance(expected, str) else spelled(float(expected))
        return CellDifference(code, position, built, found, differs)

    def _compare_texts(self, cell_key: CellKey, expected: str, found: Value | Written) -> str:
        if folded(spelled(found)) == folded(expected):
            return ""
        if self._is_read_by_formulas(cell_key):  # they overlook case, and nothing else
            return "" if spelled(found).casefold() == expected.casefold() else "label-changed"
        if same_words(spelled(found), expected) and not isinstance(found, Written):
            return ""
        explains = self._map.is_prose(cell_key) or self._is_cleared_aside(cell_key)
        return "wording-changed" if explains else "label-changed"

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

    def _compare_formulas(self, cell_key: CellKey, expected: str, found: str) -> tuple[str, str]:
        """The finding's code and the part that differs. Both are empty if the formulas mean the same."""
        position = title, row, _ = self._map.position(cell_key)
        # A program that respells one row of a column respells them all alike.
        shape = title, expected.replace(str(row), "\0"), found.replace(str(row), "\0")
        if shape in self._respelled:
            return "", ""
        if error := error_in(found):
            # What has been deleted is reported once, not in each formula that read it.
            names = _NAME.findall(str(self._map.cell(cell_key).content))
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
            words = differences_in_words(parts, built, edited, cell_key, self._map)
        except (FormulaError, RecursionError):
            return "formula-changed", ""
        return "range-shortened" if shortened else "formula-changed", words


def _finding(group: list[CellDifference], keys: dict[Position, CellKey], book_map: WorkbookMap) -> Finding:
    code = code_of(group)
    alike = [difference for difference in group if difference.code == code]
    formulas = (each for each in alike if each.expected.startswith("=") and code != "wording-changed")
    first = next(formulas, alike[0])
    cell_key = keys[first.position]
    cell = book_map.cell(cell_key)
    names = {book_map.name(keys[difference.position]) for difference in group}
    subjects = {book_map.subject(keys[difference.position]) for difference in group}
    happened = _HAPPENED[code].format(content="formula" if cell.role == "formula" else "model's number")
    finding = Finding(
        code,
        around([difference.position for difference in group]),
        f"{book_map.words(cell_key)}{and_more(group, 'cell')}: {happened}",
        names.pop() if len(names) == 1 else "",
        subjects.pop() if len(subjects) == 1 else "",
        first.expected,
        spelled(first.found),
        first.differs,
        Fault({difference.position: difference.found for difference in group}),
        of_inputs=code == "label-changed" and book_map.blueprint.sheets[cell_key.sheet].part == "input",
        unverified=CIRCULAR if first.differs == _READS_ITSELF else "",
    )
    if code == "wording-changed":
        finding.fault = Fault()
        if first.found is None:
            finding.message = f"{book_map.words(cell_key)}{and_more(group, 'cell')}: an explanation was cleared"
    elif cell.role != "text":
        value = None if isinstance(first.found, Written) else first.found
        finding.first_cell = FirstCell(first.position, kind_in(cell.style), equation(cell_key, book_map), found=value)
    return finding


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
        if others or (sheet.part == "summary" and text == expected[1]):  # other titles may be cleared
            row, column, found = others.pop(0) if others else (number, 1, "")
            # The summary's line ends in the fingerprint.
            is_prose = number == 2 and (sheet.part != "summary" or text.split()[-1] in found.casefold())
            code, what = ("wording-changed", "description") if is_prose else ("label-changed", "heading")
            message = f"The {what} of {sheet.title} says something else"
            yield Finding(code, Area.cell(page.title, row, column), message, expected=text, found=found)
