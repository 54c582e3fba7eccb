"""Whatever a supplier wrote beside the answers. Any of it may take an answer back, so none is dropped."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...formats.cells import Cell, without_invisibles
from ...formats.tables.grid import Grid, GridRow
from ...formats.tables.headings import Headings
from ...formats.tables.layout import find_headings, known_columns
from ...formats.xlsx.beside_cells import SheetComment
from .plain_text import plain
from .response_sheet import OWN_WORDS

_OF_A_TENDER = re.compile(r"R\d\d[\w.-]*")
_FILLED_BY_US = ("id", "question", "required", "unit")


class Remark(NamedTuple):
    id: str  # of the row that it is about; empty if it is about the whole bid
    what: str  # such as "note" or "comment on D12"
    text: str
    flags: bool = True  # False for a line above the headings, which is most often a title

    def __str__(self) -> str:
        return f'Their {self.what}: "{self.text}".'


def set_second_notes_aside(grid: Grid, headings: Headings) -> None:
    """Marks a second column of notes, so that it is read as any other added column is."""
    header = grid.rows[find_headings(grid.rows, headings, "id")[0]]
    for at in [at for at, heading in known_columns(header, headings).items() if heading.name == "notes"][1:]:
        header[at] = header[at]._replace(text=f"# added column {header[at].text}")


def find_remarks(
    grid: Grid, others: Sequence[Grid], comments: Iterable[SheetComment], headings: Headings, ids: Iterable[str]
) -> list[Remark]:
    """A file's remarks. `grid` holds the response, `others` are its other sheets, `ids` the questions'."""
    known = {id.casefold(): id for id in ids}
    index = find_headings(grid.rows, headings, "id")[0]
    header, body = grid.rows[index], grid.rows[index + 1 :]
    names = {at: heading.name for at, heading in known_columns(header, headings).items()}
    id_at = next(at for at, name in names.items() if name == "id")
    found = [Remark("", "line above the headings", _text(row), flags=False) for row in grid.rows[:index]]
    id_by_row = {}
    for row in body:
        if id := _id(row.get(id_at), known):
            id_by_row[re.sub(r".*\D", "", row[id_at].place)] = id
            found += _beside_an_answer(id, row, header, names)
        elif _text(row) != _text(header) and not _of_another_tender(row, names, id_at):
            found.append(Remark("", "added row", _text(row)))
    for sheet, row_number, what, text in comments:
        if sheet == grid.sheet:
            found.append(Remark(id_by_row.get(str(row_number), ""), what, text))
        else:
            found.append(Remark("", f"{what} of sheet “{sheet}”", text))
    for other in others:
        found += _of_another_sheet(other, known)
    said = (each._replace(what=plain(each.what), text=plain(each.text)) for each in found)
    return [each for each in dict.fromkeys(said) if _words(each.text) not in _NO_REMARKS]


def _words(text: str) -> tuple[str, ...]:
    """A text's words without the punctuation, which saving in another encoding changes."""
    return tuple(re.findall(r"\w+", text.casefold()))


_NO_REMARKS = {_words(text) for text in (*OWN_WORDS, "", "none", "n/a")}


def _text(row: GridRow) -> str:
    return " | ".join(cell.text for cell in row.values() if not cell.blank)


def _id(cell: Cell | None, known: Mapping[str, str]) -> str:
    return known.get(without_invisibles(cell.text).strip().casefold(), "") if cell else ""


def _beside_an_answer(id: str, row: GridRow, header: GridRow, names: Mapping[int, str]) -> Iterator[Remark]:
    for at, cell in row.items():
        if cell.blank:
            continue
        if names.get(at) == "notes":
            yield Remark(id, "note", cell.text)
        elif at not in names:
            heading = header[at].text.removeprefix("# added column ") if at in header else ""
            yield Remark(id, f"entry under “{heading}”" if heading else "entry beside the table", cell.text)


def _of_another_tender(row: GridRow, names: Mapping[int, str], id_at: int) -> bool:
    """Whether it is an unanswered row that an earlier issue of the sheet had."""
    ours = id_at in row and _OF_A_TENDER.fullmatch(row[id_at].text)
    return bool(ours) and all(names.get(at) in _FILLED_BY_US for at in row)


def _of_another_sheet(grid: Grid, known: Mapping[str, str]) -> Iterator[Remark]:
    """An extra sheet's remarks: one on the whole bid, and one on each question that a row cites."""
    what = f"extra sheet “{grid.sheet}”"
    yield Remark("", what, " / ".join(filter(None, map(_text, grid.rows))))
    for row in grid.rows:
        cited = [Cell(word.rstrip(".-")) for word in _OF_A_TENDER.findall(_text(row))]
        for id in filter(None, (_id(cell, known) for cell in (*row.values(), *cited))):
            yield Remark(id, what, _text(row))
