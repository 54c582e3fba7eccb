"""The three ways to a pair: an earlier file, the copy that a workbook carries, and a sizing workbook's added sheets."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ...formats.xlsx.addresses import Area, column_number
from ...formats.xlsx.book import Book, read_book
from ...formats.xlsx.own_copy import own_copy_bytes, own_copy_page
from ...formats.xlsx.seal import is_untouched_workbook
from ...formats.xlsx.sheet_xml import by_parser
from ...formats.xlsx.xml import TRUE, children
from ..compare.findings import Finding, Position
from .examine import examine_pair
from .result import PairAudit
from .whole_book import macro_findings


def audit_against(book: Book, earlier: Path, watch: Sequence[str], *, limited: bool) -> PairAudit:
    old = read_book(earlier)
    is_ours = _set_own_copy_aside(old)
    _set_own_copy_aside(book)
    return examine_pair(book, old, watch=watch, limited=limited, inputs=_unlocked_cells(old) if is_ours else None)


def audit_by_own_copy(book: Book, watch: Sequence[str], *, limited: bool) -> PairAudit | None:
    """None if the workbook carries no copy of itself."""
    if (page := own_copy_page(book)) is None:
        return None
    if (copy := own_copy_bytes(page)) is None:
        message = "The workbook's copy of itself has been altered. Give --against the file as you issued it"
        finding = Finding("baseline-changed", Area.cell(page.title, 1, 1), message)
        finding.unverified = "there is nothing to compare the workbook with"
        return PairAudit(str(book.path), "the copy as issued", [finding], [], {}, watched=False)
    book.pages.remove(page)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "as issued.xlsx")).write_bytes(copy)
        old = read_book(path)
        audit = examine_pair(book, old, watch=watch, limited=limited, inputs=_unlocked_cells(old))
    audit.earlier = "the copy as issued"
    return audit


def audit_added_sheets(
    path: Path, earlier: Path, added: Collection[str], watch: Sequence[str], *, limited: bool
) -> PairAudit | None:
    """`added` holds the titles of the sheets that are not ours. None if there is nothing to report or compare."""
    audit = PairAudit(str(path), str(earlier), [], [], {}, watched=False)
    if watch or (added and not is_untouched_workbook(earlier)):
        new, old = read_book(path), read_book(earlier)
        audit = examine_pair(new, old, watch=watch, limited=limited, only=added.__contains__)
    audit.findings += macro_findings(earlier, path)
    return audit if audit.findings or audit.input_changes or audit.outputs else None


def _set_own_copy_aside(book: Book) -> bool:
    if page := own_copy_page(book):
        book.pages.remove(page)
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
            (title, int(row), column_number(letters))
            for title, (_, kind, part) in package.sheets().items()
            if kind == "worksheet"
            for chunk in by_parser(package.read(part))[1]
            for letters, row, style, *_ in chunk.cells
            if style in unlocked
        }
