"""Finds deleted sheets, rows and columns, and values that were inserted among a ledger's own cells."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Written
from ...formats.xlsx.engine import Value
from ...sheets.blueprint import BlueprintCell, Sheet
from ...sheets.file_format import BODY, CHECKS, END, HEADING, RESULT
from ...sheets.placement import as_built
from ..align.by_key.rendering import sound_version
from ..align.by_key.workbook_map import CellKey, WorkbookMap
from ..compare.findings import Fault, Finding, Position, around
from ..compare.values import spelled

_NAMES_SHOWN = 4


def deletions(book_map: WorkbookMap) -> Iterator[Finding]:
    """Each finding has the address that the deleted part had when the workbook was built."""
    for key, sheet in book_map.blueprint.sheets.items():
        if key not in book_map.pages:
            yield _gone(sheet, Area.cell(sheet.title, 1, 1), f"The sheet {sheet.title}", "", calculates=True)
            continue
        place, built = book_map.places[key], as_built(sheet)
        built.title = place.title
        last_line, last_column = max(*built.lines.values(), *built.body), max(built.columns.values())
        for run in _runs(list(sheet.columns), place.columns):
            area = built.area(min(built.lines.values()), last_line, built.columns[run[0]], built.columns[run[-1]])
            cells = [cell for line in sheet.lines for column, cell in sheet.cells[line].items() if column in run]
            if _all_prose(sheet, [line for line in sheet.lines if line != "header"], run, book_map):
                yield _explanation_gone(area, cells)
                continue
            calculates = any(cell.role != "text" for cell in cells)
            yield _gone(sheet, area, _listed("row" if sheet.across else "column", run), _sole(run), calculates)
        noun = "column" if sheet.across else "row"
        shown = [line for line in sheet.lines if any(cell.content != "" for cell in sheet.cells[line].values())]
        gone = {line for line in shown if line != BODY and line not in place.lines}
        explaining = {
            line for line in gone if line in book_map.asides[key] or _all_prose(sheet, [line], sheet.columns, book_map)
        }
        for run in _runs([line for line in shown if line in explaining or line in place.lines], place.lines):
            area = built.area(built.lines[run[0]], built.lines[run[-1]], min(built.columns.values()), last_column)
            yield _explanation_gone(area, [cell for line in run for cell in sheet.cells[line].values()])
        for run in _runs([line for line in shown if line != BODY and line not in explaining], place.lines):
            area = built.area(built.lines[run[0]], built.lines[run[-1]], min(built.columns.values()), last_column)
            cells = [cell for line in run for cell in sheet.cells[line].values()]
            calculates = any(cell.role != "text" for cell in cells) or (sheet.part == "input" and END in run)
            yield _gone(sheet, area, _listed(noun, run), _sole(run), calculates or HEADING in run)
        present = {str(number): line for number, line in enumerate(place.body, 1) if line}
        for run in _runs([str(number) for number in range(1, len(place.body) + 1)], present):
            first, last = (built.body[int(number) - 1] for number in (run[0], run[-1]))
            subjects = [book_map.row_names.get(sheet.table, {}).get(int(number), f"no. {number}") for number in run]
            area = built.area(first, last, min(built.columns.values()), last_column)
            finding = _gone(sheet, area, _listed(noun, subjects), "", calculates=True)
            finding.subject = _sole(subjects)
            yield finding


def _all_prose(sheet: Sheet, lines: list[str], columns: Container[str], book_map: WorkbookMap) -> bool:
    cells = ((line, column, cell) for line in lines for column, cell in sheet.cells[line].items() if column in columns)
    return all(
        book_map.is_prose(CellKey(sheet.key, line, column)) or (cell.role, cell.content) == ("text", "")
        for line, column, cell in cells
    )


def _explanation_gone(area: Area, cells: list[BlueprintCell]) -> Finding:
    texts = "; ".join(str(cell.content) for cell in cells if cell.role == "text" and cell.content)
    message = f"An explanation or a context table was deleted from {area.sheet}"
    return Finding("wording-changed", area, message, expected=texts, found="nothing")


def _runs(keys: Sequence[str], present: dict[str, int]) -> Iterator[list[str]]:
    return (list(run) for there, run in groupby(keys, key=present.__contains__) if not there)


def _sole(run: list[str]) -> str:
    return "" if run[1:] else run[0]


def _listed(noun: str, names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
    return f"The {noun}{'s' if names[1:] else ''} of {', '.join(names[:_NAMES_SHOWN])}{more}"


def _gone(sheet: Sheet, area: Area, what: str, name: str, calculates: bool) -> Finding:
    return Finding(
        "formula-cleared" if calculates else "label-changed",
        area,
        f"{what}: deleted from the workbook",
        name,
        expected="as built",
        found="nothing",
        deleted=calculates,
        of_inputs=calculates and sheet.part == "input",
    )


def inserted_values(book_map: WorkbookMap, inputs: Mapping[Position, Value]) -> Iterator[Finding]:
    """Values in rows that were inserted in a ledger, within a range that formulas sum or search."""
    sound = cache(lambda: sound_version(book_map, inputs))
    for sheet in book_map.sheets():
        place = book_map.places[sheet.key]
        ours = set(place.body if sheet.table else place.lines.values()) - {0}
        inserted = sorted(set(range(min(ours), max(ours))) - ours) if ours and sheet.part != "input" else []
        for line in inserted:
            positions = ((place.title, *place.at(line, column)) for column in place.columns.values())
            typed = {at: content for at in positions if (content := book_map.content(at)) is not None}
            if cells := {at: content for at, content in typed.items() if sound().graph.is_read(at)}:
                # Totals pass over text, but the summary counts whatever stands among the checks' results.
                counted = sheet.key == CHECKS and any(at == place.columns.get(RESULT) for *_, at in cells)
                counted = counted or any(isinstance(content, float | Written) for content in cells.values())
                yield Finding(
                    "formula-changed",
                    around(list(cells)),
                    f"Something was typed in a row inserted in {sheet.title}, where totals read it",
                    expected="nothing",
                    found=spelled(next(iter(cells.values()))),
                    fault=Fault(dict(cells)),
                    only_if_it_matters=not counted,
                )
