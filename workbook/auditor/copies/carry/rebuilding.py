"""The new workbook's file, with the reviewers' work in it and a list of what could not be kept."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format

from ....formats.cells import MAX_TEXT
from ....formats.xlsx.addresses import LAST_COLUMN, LAST_ROW, Area, parse_area, quoted
from ....formats.xlsx.book import Book, Page, book_in
from ....formats.xlsx.comments import RESOLVED, Comment
from ....formats.xlsx.drawings import read_drawings
from ....formats.xlsx.engine import CellError
from ....formats.xlsx.package import package_in
from ....formats.xlsx.references import map_references
from ....formats.xlsx.seal import sealed
from ....formats.xlsx.sheet_xml import numbered_cells, numbered_rows
from ....formats.xlsx.transplant import Host, Rewrites, add_child, store, table_names
from ....formats.xlsx.writer import BookWriter, packed
from ....formats.xlsx.xml import children
from ....sheets.build import BuiltWorkbook
from ....sheets.charts import charts_on, series_charts_on, titles_of
from ....sheets.file_format import MANIFEST_MARKER
from ....sheets.manifest import MANIFEST_TITLE
from ...compare.findings import Position
from ...compare.values import spelled
from ...price.cell_formulas import CellFormulas, NotWorkedOut
from ...result import Audit, Note
from ...sizing.inputs.cell_value import LAST_DAY
from ..list_sheet import LIST_TITLE, list_book
from ..not_carried import added_names, left_by_any_copy
from .added_sheets import AddedSheet, added_sheets, superseded
from .destinations import Destinations, RowNames
from .formulas import Formulas

_LONGEST_TITLE = 31
_REBUILT = Path("rebuilt.xlsx")


class Reviewed(NamedTuple):
    audit: Audit
    renamed: RowNames  # rows that the new workbook calls something else


class _Copy(NamedTuple):
    audit: Audit
    to: Destinations
    formulas: Formulas

    @property
    def book(self) -> Book:
        return self.to.old.book


def rebuilt_bytes(
    workbook: BuiltWorkbook, copies: Sequence[Reviewed], sent: Book | None = None
) -> tuple[bytes, list[str]]:
    """The file, and what could not be carried into it. `sent` is the workbook that the copies were made from."""
    carrier = _Carrier(workbook, copies, superseded([copy.audit for copy in copies], sent) if sent else [])
    return carrier.file(), list(carrier.lost)


class _Carrier:
    def __init__(self, workbook: BuiltWorkbook, copies: Sequence[Reviewed], superseded: Sequence[Audit]) -> None:
        self._workbook, self._several = workbook, len(copies) > 1
        self.lost: dict[str, None] = {}
        self._sheets: dict[str, tuple[_Copy, AddedSheet]] = {}  # by new title
        self._comments: dict[Position, list[Comment]] = defaultdict(list)
        self._names: dict[str, str] = {}
        self._tables: dict[tuple[str, str], str] = {}  # new names, by new title and old name
        for audit, renamed in copies:
            to = Destinations(audit, workbook, renamed)
            copy = _Copy(audit, to, Formulas(to))
            self._lose(copy, *left_by_any_copy(audit), *_drawn_on_our_sheets(copy))
            comments = audit.remarks.comments
            if any(audit is each for each in superseded):
                theirs = {page.title for page in audit.remarks.sheets}
                comments = [each for each in comments if each.cell.sheet not in theirs]
            else:
                self._take_sheets(copy)
                self._take_names(copy)
            for comment in comments:
                self._take_comment(copy, comment)
            for note in audit.remarks.notes:
                self._take_note(copy, note)
        for title, (copy, sheet) in self._sheets.items():
            if sheet.page:
                self._mark_lost_formulas(copy, sheet.page, title)

    def _lose(self, copy: _Copy, *lines: str) -> None:
        file = f"{Path(copy.audit.file).name}: " if self._several else ""
        self.lost |= dict.fromkeys(file + line for line in lines)

    def _taken_titles(self) -> set[str]:
        ours = (sheet.title for sheet in self._workbook.blueprint.sheets.values())
        return {title.casefold() for title in (MANIFEST_TITLE, *ours, *self._sheets)}

    def _take_sheets(self, copy: _Copy) -> None:
        """A sheet that several copies have alike is carried once."""
        for sheet in added_sheets(copy.audit, copy.book):
            if sheet.page and any(text == MANIFEST_MARKER for *_, text in sheet.page.texts()):
                self._lose(copy, f"The sheet {sheet.title}, which is a copy of the manifest")
                continue
            twins = (title for title, (_, other) in self._sheets.items() if other.contents == sheet.contents)
            title = next(twins, "") or _free(sheet.title, " ({})", self._taken_titles(), _LONGEST_TITLE)
            self._sheets.setdefault(title, (copy, sheet))
            copy.formulas.titles[sheet.title] = title
            if title != sheet.title:
                self._lose(copy, f"The name of the sheet {sheet.title}, which is now {title}")
            if sheet.page and sheet.page.hidden:
                self._lose(copy, f"The sheet {sheet.title} was hidden. It is shown, as it may hold prices or remarks")
            for name in table_names(copy.book, sheet.title):
                taken = {*self._workbook.blueprint.names, *self._names, *map(str.casefold, self._tables.values())}
                copy.formulas.tables[name.casefold()] = self._tables.setdefault(
                    (title, name), _free(name, "_{}", taken)
                )

    def _take_names(self, copy: _Copy) -> None:
        """A name that cannot be carried is replaced by its cells, wherever a formula uses it."""
        titles = copy.formulas.titles
        for scope, name in added_names(copy.to.old):
            definition = copy.formulas.exactly(scope, f"={copy.book.names[scope, name]}")
            full = f"{quoted(titles[scope])}!{name}" if scope in titles else name
            taken = {*self._workbook.blueprint.names, *map(str.casefold, self._tables.values())}
            is_free = name not in taken and (not scope or scope in titles)
            if definition and is_free and self._names.setdefault(full, definition) == definition:
                copy.formulas.names.add((scope, name))
            else:
                self._lose(copy, f"The defined name {name}")

    def _take_comment(self, copy: _Copy, comment: Comment) -> None:
        title, row, column = old = comment.cell[:3]
        if title in copy.formulas.titles:
            position = copy.formulas.titles[title], row, column
        elif found := copy.to.cell(old):
            position = found
        else:
            position = self._elsewhere(copy, comment)
            comment = comment._replace(text=f"{comment.text} (was on {_described(copy, old)})")
        self._comment(position, comment)

    def _elsewhere(self, copy: _Copy, comment: Comment) -> Position:
        """The place for a comment that has no cell of its own in the new workbook: the first cell of its row."""
        title, row, _ = comment.cell[:3]
        in_row = copy.to.cells_in(Area(title, row, 1, row, LAST_COLUMN))
        if position := next(filter(None, map(copy.to.cell, in_row)), None):
            return position
        position = copy.to.top_of(title)
        if in_row:
            now = Area.cell(*position).address()
            self._lose(copy, f"The row of the remark on {comment.cell.address()}, which is now a comment on {now}")
        return position

    def _take_note(self, copy: _Copy, note: Note) -> None:
        """A note becomes a comment. One in a row of its own names the row above it."""
        title, row, column = old = note.cell[:3]
        page = copy.to.old.pages[copy.to.old.keys[title]]
        said = spelled(value := page.values[column].get(row))
        if type(value) is float and 1 <= value < LAST_DAY and is_date_format(page.format_at(row, column)):
            said = str(copy.book.epoch + timedelta(int(value)))
        if row in page.formulas[column]:
            said = f"{note.text} gave {said}" if said else note.text
            self._lose(copy, f"The formula {note.text} in {note.cell.address()}, which is now a comment")
        comment = Comment(note.cell, Path(copy.audit.file).name, said or note.text)
        where = _described(copy, old)
        self._comment(
            copy.to.cell(old) or self._elsewhere(copy, comment),
            comment._replace(text=f"{comment.text} (typed in {where})"),
        )

    def _comment(self, position: Position, comment: Comment) -> None:
        """What several copies have from an earlier round stands once."""
        there = self._comments[position]
        if not any(_repeats(other, comment) for other in there):
            there[:] = [*(other for other in there if not _repeats(comment, other)), comment]

    def _mark_lost_formulas(self, copy: _Copy, page: Page, title: str) -> None:
        """The cell gets a comment too, which stays with it in later rounds."""
        for row, column in sorted(page.filled()):
            if not (old := page.formulas[column].get(row)):
                continue
            new, numbers = copy.formulas.of_cell(page.title, old)
            if new and not numbers:
                continue
            if new:
                now = f"It now fixes {', '.join(numbers)}"
            elif (row, column) in page.uncalculated:
                now = "It had no stored value, so the cell shows #N/A"
            else:
                now = "Its last value is kept, and no longer follows the inputs"
            cell, why = (
                Area.cell(page.title, row, column),
                f"the formula {old} reads what the new workbook lacks. {now}",
            )
            self._lose(copy, f"{cell.address()}: {why}")
            self._comment((title, row, column), Comment(cell, "workbook", f"In the rebuild, {why}"))

    def _add(self, book: BookWriter) -> None:
        """The comments, and an empty sheet for each added one."""
        for title, (_, sheet) in self._sheets.items():
            if sheet.page:
                book.workbook.add_worksheet(title)
        for (title, row, column), (first, *replies) in self._comments.items():
            text = "\n".join([first.text, *(f"{each.author or 'Someone'}: {each.text}" for each in replies)])
            if all(each.resolved for each in (first, *replies)):
                text = RESOLVED + text
            if text[MAX_TEXT:]:
                self.lost[f"The end of the comment that is now on {Area.cell(title, row, column).address()}"] = None
            options = {"author": first.author, "x_scale": 2.5, "y_scale": min(1.5 + len(text) / 200, 8)}
            book.workbook.get_worksheet_by_name(title).write_comment(row - 1, column - 1, text[:MAX_TEXT], options)

    def file(self) -> bytes:
        """With reviewers' work in it, it has no seal, so that no later build replaces it unasked."""
        has_work = self._sheets or self._comments or self._names
        if not (has_work or self.lost):
            return self._workbook.bytes()
        with package_in(self._workbook.bytes(self._add), _REBUILT) as package:
            host = Host(package)
        for title, (copy, (old_title, _, _)) in self._sheets.items():
            lost = host.take(copy.book, old_title, title, _rewrites(copy.formulas, old_title))
            self._lose(copy, *(f"Of the sheet {old_title}, {what}" for what in lost))
        for full, definition in self._names.items():
            scope, _, name = full.rpartition("!")
            local = {"localSheetId": str(list(map(quoted, host.sheets)).index(scope))} if scope else {}
            add_child(children(host.book, "definedNames")[0], "definedName", name=name, **local).text = definition[1:]
        if any(sheet.page and any(sheet.page.formulas.values()) for _, sheet in self._sheets.values()):
            self._store_values(host)
        if self.lost:  # it comes second, where its red tab is in sight
            title = _free(LIST_TITLE, " ({})", self._taken_titles())
            host.take(list_book(list(self.lost)), LIST_TITLE, title, Rewrites(), position=1)
        return packed(host.parts()) if has_work else sealed(packed(host.parts()))

    def _store_values(self, host: Host) -> None:
        """Works the carried formulas out anew. One that cannot be is left for the spreadsheet program."""
        book = book_in(packed(host.parts()), _REBUILT)
        _suit_to_engine(book, self._sheets)
        calculator = CellFormulas(book, lambda position: position[0] in self._sheets)
        for title, (copy, (old_title, page, _)) in self._sheets.items():
            rows = numbered_rows(host.xml(host.sheets[title]))
            for row, column, cell in ((row, *each) for row, cells in rows for each in numbered_cells(cells)):
                if page is None or children(cell, "v") or not children(cell, "f"):
                    continue
                try:
                    store(cell, value := calculator.cell((title, row, column)))
                except NotWorkedOut:
                    continue
                if isinstance(value, CellError) and not isinstance(page.values[column].get(row), CellError | None):
                    self._lose(copy, f"{Area.cell(old_title, row, column).address()}: its formula now gives {value}")


def _rewrites(formulas: Formulas, title: str) -> Rewrites:
    return Rewrites(
        lambda text: formulas.of_cell(title, text).text,
        partial(formulas.exactly, title),
        partial(formulas.of_series, title),
    )


def _repeats(comment: Comment, other: Comment) -> bool:
    """Whether it says all that the other does, perhaps with more lines below. LibreOffice drops authors."""
    same_author = comment.author == other.author or not (comment.author and other.author)
    return same_author and comment.resolved == other.resolved and f"{comment.text}\n".startswith(f"{other.text}\n")


def _free(name: str, ending: str, taken: Container[str], longest: int = 255) -> str:
    """The name, with a number in that ending if it is taken."""
    endings = ("" if number == 1 else ending.format(number) for number in count(1))
    names = (name[: longest - len(each)] + each for each in endings)
    return next(each for each in names if each.casefold() not in taken)


def _described(copy: _Copy, position: Position) -> str:
    """A cell's address in the reviewed workbook, with what it or the nearest of our rows is about."""
    title, row, _ = position
    address, book_map = Area.cell(*position).address(), copy.to.old
    if book_map.is_ours(position):
        return f"{address}, {book_map.label(position).words}"
    above = copy.to.cells_in(Area(title, 1, 1, row, LAST_COLUMN))
    nearest = min(above, key=lambda at: (-at[1], at[2]), default=None)
    if nearest and isinstance(label := book_map.stored(nearest), str):
        return f'{address}, {"beside" if nearest[1] == row else "below"} "{label[:60]}"'
    return address


def _drawn_on_our_sheets(copy: _Copy) -> Iterator[str]:
    book_map = copy.to.old
    with copy.book.package() as package:
        parts = package.sheets()
        for sheet in book_map.sheets():
            page, blueprint = book_map.pages[sheet.key], book_map.blueprint
            titles = [chart.title for find in (charts_on, series_charts_on) for chart in find(sheet, blueprint)]
            ours = {each for title in titles for each in titles_of(title)}
            assert page.settings is not None
            for drawn in read_drawings(package, page.title, parts[page.title][2], page.settings):
                if not (drawn.series and drawn.text in ours):
                    says = f' that says "{drawn.text}"' if drawn.text else ""
                    yield f"A {drawn.noun} on {page.title}{says}"


def _suit_to_engine(book: Book, titles: Container[str]) -> None:
    """Shortens the ranges in the formulas of those sheets. The engine takes none as large as A:Z."""
    last = max(page.extent()[0] for page in book.pages)

    def shortened(reference: str) -> str:
        area = parse_area(reference, "")
        if area is None or area.bottom != LAST_ROW or area.left == area.right:
            return reference
        short = area._replace(bottom=max(last, area.top))
        return short.address("$") if area.sheet else short.local("$")

    for page in book.pages:
        for formulas in page.formulas.values() if page.title in titles else ():
            for row, text in formulas.items():
                formulas[row] = map_references(text, shortened)
