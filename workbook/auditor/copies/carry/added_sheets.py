"""The sheets that reviewers added, and whether two copies have the same."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ....formats.formula import FormulaError
from ....formats.xlsx.book import Book, Page, Written
from ....formats.xlsx.comments import read_comments
from ....formats.xlsx.drawings import read_drawings
from ...compare.meaning import read_formula
from ...result import Audit
from ..not_carried import added_names


class AddedSheet(NamedTuple):
    title: str
    page: Page | None  # None if it is nothing but a chart
    contents: object  # its cells and drawings, whichever program saved them


def added_sheets(audit: Audit, book: Book) -> list[AddedSheet]:
    """The sheets that the audited copy has besides ours, as that book has them."""
    titles = {page.title for page in audit.remarks.sheets}
    pages, found = {page.title: page for page in book.pages if page.title in titles}, []
    with book.package() as package:
        for title, (entry, kind, part) in package.sheets().items():
            if (page := pages.get(title)) or kind == "chartsheet":
                cells = {cell: _meaning(page.content(*cell)) for cell in page.filled()} if page else {}
                drawn = sorted(
                    (each.noun, each.text, [series.values.replace("$", "").replace("'", "") for series in each.series])
                    for each in read_drawings(package, title, part, entry)
                )
                found.append(AddedSheet(title, page, (title, cells, drawn)))
    return found


def _meaning(content: object) -> object:
    if isinstance(content, Written):
        with suppress(FormulaError):
            return (read_formula(content.text),)
    return content


def superseded(audits: Sequence[Audit], sent: Book) -> list[Audit]:
    """The copies whose added sheets are as they were sent, while another copy of that round has worked on them."""
    untouched = [audit for audit in audits if _own_work(audit, _book(audit)) == _own_work(audit, sent)]
    edited = [audit for audit in audits if not any(audit is other for other in untouched)]
    return [audit for audit in untouched if any(_has_the_sheets_of(other, audit) for other in edited)]


def _book(audit: Audit) -> Book:
    assert audit.inspection
    return audit.inspection.book_map.book


def _own_work(audit: Audit, book: Book) -> object:
    """The copy's added sheets, with their comments and its names, as that book has them."""
    assert audit.inspection
    sheets = {sheet.title: sheet.contents for sheet in added_sheets(audit, book)}
    with book.package() as package:
        comments = {(each.cell, each.text) for each in read_comments(package) if each.cell.sheet in sheets}
    names = [_meaning(Written(book.names.get(key, "0"))) for key in added_names(audit.inspection.book_map)]
    return sheets, comments, names


def _has_the_sheets_of(audit: Audit, other: Audit) -> bool:
    assert audit.baseline and other.baseline
    has, needs = ({sheet.title for sheet in added_sheets(each, _book(each))} for each in (audit, other))
    return needs <= has and audit.baseline.history == other.baseline.history
