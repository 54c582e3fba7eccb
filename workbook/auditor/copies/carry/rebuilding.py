"""The new workbook's file, with the reviewers' work in it."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from ....formats.cells import MAX_TEXT
from ....formats.xlsx.addresses import quoted
from ....formats.xlsx.book import EPOCH, Page, book_in
from ....formats.xlsx.comments import RESOLVED, Comment
from ....formats.xlsx.drawings import read_drawings
from ....formats.xlsx.package import Package
from ....formats.xlsx.sheet_xml import numbered_cells, numbered_rows
from ....formats.xlsx.style_table import StyleTable
from ....formats.xlsx.transplant import store, transplant
from ....formats.xlsx.writer import BookWriter, packed
from ....formats.xlsx.xml import MAIN, Element, children, parse_usual, parse_xml, serialized
from ....sheets.build import BuiltWorkbook
from ....sheets.charts import charts_on, series_charts_on
from ....sheets.file_format import MANIFEST_MARKER
from ....sheets.manifest import MANIFEST_TITLE
from ...compare.findings import Position
from ...price.cell_formulas import CellFormulas, NotWorkedOut
from ...result import Audit
from ..not_carried import added_names, left_by_any_copy
from .destinations import Destinations, RowNames

_LONGEST_TITLE = 31


class Reviewed(NamedTuple):
    audit: Audit
    renamed: RowNames  # rows that the new workbook calls something else


def rebuilt_bytes(workbook: BuiltWorkbook, copies: Sequence[Reviewed]) -> tuple[bytes, list[str]]:
    """The file, and what could not be carried into it."""
    carrier = _Carrier(workbook, copies)
    data = carrier.file() if carrier.sheets or carrier.comments or carrier.names else workbook.bytes()
    return data, list(dict.fromkeys(carrier.lost))


class _Carrier:
    def __init__(self, workbook: BuiltWorkbook, copies: Sequence[Reviewed]) -> None:
        self._workbook, self._several = workbook, len(copies) > 1
        self.lost: list[str] = []
        self.sheets: dict[str, tuple[Audit, Page, Destinations]] = {}  # by new title
        self.comments: dict[Position, list[Comment]] = defaultdict(list)
        self.names: dict[str, str] = {}
        for audit, renamed in copies:
            assert audit.inspection
            titles: dict[str, str] = {}
            to = Destinations(audit.inspection, workbook, titles, renamed)
            self._lose(audit, *left_by_any_copy(audit), *_drawings_lost(audit))
            self._take_sheets(audit, to, titles)
            self._take_names(audit, to)
            self._take_comments(audit, to)

    def _lose(self, audit: Audit, *lines: str) -> None:
        self.lost += [f"{Path(audit.file).name}: {line}" if self._several else line for line in lines]

    def _take_sheets(self, audit: Audit, to: Destinations, titles: dict[str, str]) -> None:
        """A sheet that several copies have alike is carried once."""
        ours = [MANIFEST_TITLE, *(sheet.title for sheet in self._workbook.blueprint.sheets.values())]
        for page in audit.remarks.sheets:
            if any(text == MANIFEST_MARKER for *_, text in page.texts()):
                self._lose(audit, f"The sheet {page.title}, which is a copy of the manifest")
                continue
            twin = next((title for title, (_, other, _) in self.sheets.items() if _alike(page, other)), "")
            titles[page.title] = twin or _free_title(page.title, {each.casefold() for each in (*ours, *self.sheets)})
            self.sheets.setdefault(titles[page.title], (audit, page, to))
            if titles[page.title] != page.title:
                self._lose(audit, f"The name of the sheet {page.title}, which is now {titles[page.title]}")

    def _take_names(self, audit: Audit, to: Destinations) -> None:
        """A name that cannot be carried is replaced by its cells, wherever a formula uses it."""
        assert audit.inspection
        book_map = audit.inspection.book_map
        for scope, name in added_names(book_map):
            definition = to.formula(f"={book_map.book.names[scope, name]}", scope)
            full = f"{quoted(to.titles[scope])}!{name}" if scope in to.titles else name
            is_free = name not in self._workbook.blueprint.names and (not scope or scope in to.titles)
            if definition and is_free and self.names.setdefault(full, definition) == definition:
                to.names.add((scope, name))
            else:
                self._lose(audit, f"The defined name {name}")

    def _take_comments(self, audit: Audit, to: Destinations) -> None:
        for comment in audit.remarks.comments:
            if (position := to.cell(comment.cell[:3])) is None:
                position, was = to.top_of(comment.cell.sheet), comment.cell.address()
                if comment.cell[1:3] != (1, 1):
                    comment = comment._replace(text=f"{comment.text} (was on {was})")
                    self._lose(audit, f"The place of the comment on {was}, which is now on {quoted(position[0])}!A1")
            if not any(comment[1:] == other[1:] for other in self.comments[position]):
                self.comments[position].append(comment)

    def _add(self, book: BookWriter) -> None:
        """The added sheets are empty for now."""
        for title, (_, page, _) in self.sheets.items():
            sheet = book.workbook.add_worksheet(title)
            if page.hidden:
                sheet.hide()
        for (title, row, column), (first, *replies) in self.comments.items():
            text = "\n".join([first.text, *(f"{each.author or 'Someone'}: {each.text}" for each in replies)])
            if all(each.resolved for each in (first, *replies)):
                text = RESOLVED + text
            options = {"author": first.author, "x_scale": 2, "y_scale": 1.5}
            book.workbook.get_worksheet_by_name(title).write_comment(row - 1, column - 1, text[:MAX_TEXT], options)

    def file(self) -> bytes:
        """It has no seal, so that no later build replaces it unasked."""
        with zipfile.ZipFile(io.BytesIO(self._workbook.bytes(self._add))) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
            package = Package(archive)
            styles, book, places = StyleTable(package.xml("xl/styles.xml")), package.book, package.sheets()
        for full, definition in self.names.items():
            scope, _, name = full.rpartition("!")
            local = {"localSheetId": str(list(map(quoted, places)).index(scope))} if scope else {}
            made = etree.SubElement(children(book, "definedNames")[0], f"{{{MAIN}}}definedName", local, name=name)
            made.text = definition[1:]
        sheets = {title: self._copied(title, styles, parse_xml(parts[places[title][2]])) for title in self.sheets}

        def with_sheets() -> bytes:
            roots = {places[title][2]: root for title, root in sheets.items()}
            roots |= {"xl/styles.xml": styles.root, "xl/workbook.xml": book}
            return packed(parts | {name: serialized(root) for name, root in roots.items()})

        if any(any(page.formulas.values()) for _, page, _ in self.sheets.values()):
            _store_values(with_sheets(), sheets)
        return with_sheets()

    def _copied(self, title: str, styles: StyleTable, empty: Element) -> Element:
        """`empty` is the sheet that stands in for it, which knows its comments."""
        audit, page, to = self.sheets[title]
        assert audit.inspection
        with audit.inspection.book_map.book.package() as package:
            sheet = parse_usual(package.read(package.sheets()[page.title][2]))
            own_styles = parse_usual(package.read(part)) if (part := package.part_of_kind("styles")) else styles.root
        lost = list(
            transplant(sheet, page, partial(styles.copied, own_styles), lambda text: to.formula(text, page.title))
        )
        if audit.inspection.book_map.book.epoch != EPOCH:
            lost.append("its 1904 date system, so that any dates are four years early")
        self._lose(audit, *(f"Of the sheet {page.title}, {what}" for what in lost))
        sheet.extend(children(empty, "legacyDrawing"))
        return sheet


def _alike(one: Page, other: Page) -> bool:
    cells = [{cell: page.content(*cell) for cell in page.filled()} for page in (one, other)]
    return one.title == other.title and cells[0] == cells[1]


def _free_title(title: str, taken: Container[str]) -> str:
    endings = ("" if number == 1 else f" ({number})" for number in count(1))
    titles = (title[: _LONGEST_TITLE - len(ending)] + ending for ending in endings)
    return next(each for each in titles if each.casefold() not in taken)


def _drawings_lost(audit: Audit) -> Iterator[str]:
    """What reviewers drew on our sheets, and sheets that are nothing but a chart."""
    assert audit.inspection
    book_map = audit.inspection.book_map
    with book_map.book.package() as package:
        parts = package.sheets()
        yield from (f"The chart sheet {title}" for title, (_, kind, _) in parts.items() if kind != "worksheet")
        for sheet in book_map.sheets():
            page, blueprint = book_map.pages[sheet.key], book_map.blueprint
            ours = {chart.title for find in (charts_on, series_charts_on) for chart in find(sheet, blueprint)}
            assert page.settings is not None
            for drawn in read_drawings(package, page.title, parts[page.title][2], page.settings):
                if not (drawn.series and drawn.text in ours):
                    says = f' that says "{drawn.text}"' if drawn.text else ""
                    yield f"A {drawn.noun} on {page.title}{says}"


def _store_values(data: bytes, sheets: dict[str, Element]) -> None:
    """Works the carried formulas out anew. One that cannot be is left for the spreadsheet program."""
    formulas = CellFormulas(book_in(data, Path("rebuilt.xlsx")), lambda position: position[0] in sheets)
    for title, sheet in sheets.items():
        for row, cells in numbered_rows(sheet):
            for column, cell in numbered_cells(cells):
                with suppress(NotWorkedOut):
                    if children(cell, "f"):
                        store(cell, formulas.cell((title, row, column)))
