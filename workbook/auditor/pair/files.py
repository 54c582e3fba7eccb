"""The three ways to a pair: an earlier file, the copy that a workbook carries, and a sizing workbook's added sheets."""

from collections.abc import Sequence
from pathlib import Path

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.book import Book, Written, book_in, read_book
from ...formats.xlsx.own_copy import own_copy_bytes, own_copy_page, restore_private_values, set_issued_values_aside
from ...formats.xlsx.seal import is_untouched_workbook
from ...formats.xlsx.sheet_xml import numbered_cells, numbered_rows
from ...formats.xlsx.xml import TRUE, children
from ..compare.findings import Finding, Position
from ..result import Audit
from .examine import examine_pair
from .whole_book import macro_findings


def audit_against(book: Book, earlier: Path, watch: Sequence[str], *, limited: bool) -> Audit:
    old = read_book(earlier)
    is_ours = _set_own_copy_aside(old)
    _set_own_copy_aside(book)
    return examine_pair(book, old, watch=watch, limited=limited, inputs=_unlocked_cells(old) if is_ours else None)


def audit_by_own_copy(book: Book, watch: Sequence[str], *, limited: bool) -> Audit | None:
    """None if the workbook carries no copy of itself."""
    if (page := own_copy_page(book)) is None:
        return None
    if (copy := own_copy_bytes(page)) is None:
        return _without_baseline(book, page.title, "The workbook's copy of itself has been altered")
    old = book_in(copy, book.path)
    if not restore_private_values(old, set_issued_values_aside(book)):
        return _without_baseline(book, page.title, "The issued prices and notes have been cleared")
    book.pages.remove(page)
    audit = examine_pair(book, old, watch=watch, limited=limited, inputs=_unlocked_cells(old))
    audit.earlier = "the copy as issued"
    return audit


def _without_baseline(book: Book, sheet: str, why: str) -> Audit:
    finding = Finding("baseline-changed", Area.cell(sheet, 1, 1), f"{why}. Give --against the file as you issued it")
    finding.unverified = "there is nothing to compare the workbook with"
    return Audit(str(book.path), [finding], earlier="the copy as issued")


def add_audit_of_added_sheets(audit: Audit, book: Book, sent: Book, watch: Sequence[str], *, limited: bool) -> None:
    """Holds the sheets that are not ours, and any macros, to the workbook as it was sent."""
    added = [page.title for page in audit.remarks.sheets]
    if watch or (added and not is_untouched_workbook(sent.path)):
        pair = examine_pair(book, sent, watch=watch, limited=limited, only=added, as_built=_as_built(audit))
        told = {key for finding in audit.findings for key in finding.fault.names}
        pair.findings = [finding for finding in pair.findings if told.isdisjoint(finding.fault.names)]
        audit.take_in(pair)
    audit.findings += macro_findings(sent, book)


def _as_built(audit: Audit) -> set[Position]:
    """The formulas of a sizing workbook that no finding reports."""
    if audit.inspection is None:
        return set()
    book_map = audit.inspection.book_map
    formulas = {
        (book_map.pages[key].title, row, column)
        for key, columns in book_map.built.items()
        for column, cells in columns.items()
        for row, content in cells.items()
        if isinstance(content, Written) and book_map.blueprint.sheets[key].part != "input"
    }
    return formulas - {at for finding in audit.findings for at in finding.fault.cells}


def _set_own_copy_aside(book: Book) -> bool:
    if page := own_copy_page(book):
        book.pages.remove(page)
        set_issued_values_aside(book)
    return page is not None


def _unlocked_cells(book: Book) -> set[Position]:
    """In a workbook of ours, these are the cells that people are meant to fill in."""
    with book.package() as package:
        part = package.part_of_kind("styles")
        styles = enumerate(children(package.xml(part), "cellXfs/xf") if part else ())
        unlocked = {
            str(number)
            for number, style in styles
            if any(each.get("locked", "1") not in TRUE for each in children(style, "protection"))
        }
        return {
            (title, row, column)
            for title, (_, kind, part) in package.sheets().items()
            if kind == "worksheet"
            for row, cells in numbered_rows(package.xml(part))
            for column, cell in numbered_cells(cells)
            if cell.get("s") in unlocked
        }
