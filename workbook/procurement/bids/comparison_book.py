"""The comparison as a workbook: two sheets that set the bids side by side, then the tables that they read."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from ...formats.xlsx.styles import BAD, GOOD, WARNING
from ...formats.xlsx.writer import LEFT, RIGHT, BookWriter, SheetWriter, packed
from ...model.declare import FAIL, PASS
from .comparison import Comparison
from .plain_text import plain
from .bid_tables import HEADING_ROW, Column, Row, Table
from .verdicts import INCOMPLETE, NOT_ANSWERED

_LEAD = {"ID": 19, "Requirement": 30, "": 8, "Required": 13, "Unit": 6}
_EACH_BID = {"quoted": 12, "measured": 12, "verdict": 19}
_BIDS_ON_A_PAGE = 3
_COLUMNS_ON_A_PAGE = 6  # of a table that lies across
_DIVIDED: dict[str, Any] = {"left": 1, "left_color": "#8FA3C8"}


def comparison_bytes(comparison: Comparison) -> bytes:
    book = BookWriter(comparison.inventory.file, "Comparison of bids")
    _Front(book, comparison).write()
    _write_reasons(book, comparison)
    for table in comparison.tables:
        if table.rows:
            _write_table(book, table)
    return packed(book.close())


def _put(page: SheetWriter, row: int, column: int, *cell: Any, **look: Any) -> None:
    page.put(row + 1, column + 1, *cell, **look)


def _show(page: SheetWriter, row: int, column: int, source: Row, name: str, style: str, **look: Any) -> None:
    """A table's cell on another sheet: live, unless it only says which row it is."""
    formula = "" if source.table.columns[name].fixed else f"={source.address(name)}"
    digits = source.digits(name) or "General"
    _put(page, row, column, source.values.get(name), style, formula=formula, num_format=digits, **look)


def _colour_verdicts(page: SheetWriter, *area: int) -> None:
    corner = xl_rowcol_to_cell(*area[:2])
    for word, colour in ((PASS, GOOD), (FAIL, BAD), (NOT_ANSWERED, WARNING), (INCOMPLETE, WARNING)):
        starts_so = f'=LEFT({corner},{len(word)})="{word}"'
        page.worksheet.conditional_format(
            *area,
            {"type": "formula", "criteria": starts_so, "format": page.book.workbook.add_format({"font_color": colour})},
        )


def _finish(page: SheetWriter, about: str, frozen_columns: int) -> None:
    _put(page, 1, 0, about, "about")
    page.worksheet.freeze_panes(HEADING_ROW + 1, frozen_columns)
    page.worksheet.repeat_rows(HEADING_ROW)
    page.worksheet.repeat_columns(0, frozen_columns - 1)
    # Without this, a sort would part the rows from the formulas that read them.
    page.worksheet.protect("", {"format_columns": True, "format_rows": True})


def _page_of_bids(book: BookWriter, comparison: Comparison, name: str, lead: list[int], each: list[int]) -> SheetWriter:
    """A sheet with columns as wide as `lead`, and then as `each` for every bid."""
    count = len(comparison.judged)
    starts = range(0, count, _BIDS_ON_A_PAGE)
    title = f"{name}: {plain(comparison.inventory.title)}"
    page = book.add_page(name, title, lead + each * count, pages_wide=len(starts))
    page.worksheet.set_v_pagebreaks([len(lead) + start * len(each) for start in starts[1:]])
    page.worksheet.set_row(HEADING_ROW - 1, 6)
    return page


class _Front:
    """The sheet that a buyer reads."""

    def __init__(self, book: BookWriter, comparison: Comparison) -> None:
        self.comparison = comparison
        self.page = _page_of_bids(book, comparison, "Comparison", list(_LEAD.values()), list(_EACH_BID.values()))
        self.end = len(_LEAD) + len(comparison.judged) * len(_EACH_BID)
        self.starts = range(len(_LEAD), self.end, len(_EACH_BID))
        self.row = HEADING_ROW

    def write(self) -> None:
        summaries = [each.summary for each in self.comparison.judged]
        self._wide("", summaries, "supplier", "header")
        self._wide("Product", summaries, "product")
        self._wide("Result", summaries, "result", "strong")
        _colour_verdicts(self.page, self.row - 1, len(_LEAD), self.row - 1, self.end - 1)
        self._wide("Requirements", summaries, "tally")
        self._wide(f"Sheet, against inventory {self.comparison.fingerprint}", summaries, "standing")
        self._requirements()
        for tier in self.comparison.tiers:
            rows = [each.tiers[tier] for each in self.comparison.judged]
            self._band([f"{tier.title()} tier"])
            self._wide("Stated as", rows, "stated_as")
            self._wide("Usable before data reduction (TB)", rows, "usable")
            self._price("Price per usable TB", rows, "unit_price", "strong")
            self._price("Price of all that is offered", rows, "tier_price", "label")
            self._wide("Rank by price per TB, among prices on the same terms", rows, "ranking")
        if gaps := ", ".join(gap.id for gap in self.comparison.gaps):
            words = plain(f"Not compared, since the inventory gives them no threshold: {gaps}.")
            _put(self.page, self.row + 1, 0, words, "words", span=len(_LEAD), bottom=0)
        about = "The next sheet gives the reason for each result and flag. To try another offer, change it on Offers."
        _finish(self.page, about, len(_LEAD))

    def _wide(self, label: str, sources: Sequence[Row], name: str, style: str = "label") -> None:
        """A line with one value for each bid, across the bid's columns."""
        _put(self.page, self.row, 0, label, style, span=len(_LEAD))
        for start, source in zip(self.starts, sources, strict=True):
            _show(self.page, self.row, start, source, name, style, span=len(_EACH_BID), **LEFT, **_DIVIDED)
        self.row += 1

    def _price(self, label: str, sources: Sequence[Row], name: str, style: str) -> None:
        """No price stands without its terms."""
        _put(self.page, self.row, 0, label, style, span=len(_LEAD))
        for start, source in zip(self.starts, sources, strict=True):
            _show(self.page, self.row, start, source, name, style, span=2, **LEFT, **_DIVIDED)
            _show(self.page, self.row, start + 2, source, "terms", style, **LEFT)
        self.row += 1

    def _band(self, labels: Sequence[str]) -> None:
        self.page.worksheet.set_row(self.row, 8)
        for place in range(self.end):
            label = labels[place] if place < len(labels) else ""
            side = RIGHT if label in ("Required", "Quoted", "Measured") else LEFT if label == "Result" else {}
            _put(self.page, self.row + 1, place, label, "heading", **side)
        self.row += 2

    def _requirements(self) -> None:
        self._band([*_LEAD, *["Quoted", "Measured", "Result"] * len(self.starts)])
        first = self.row
        for row, line in enumerate(self.comparison.lines, first):
            required = self.comparison.required[line.id]
            for place, name in enumerate(("id", "title", "direction", "threshold", "unit")):
                side = RIGHT if name == "threshold" else LEFT if place < 2 and not line.is_numbered else {}
                _show(self.page, row, place, required, name, "label", **side)
            for start, each in zip(self.starts, self.comparison.judged, strict=True):
                result = each.results[line.id]
                _show(self.page, row, start, result, "quoted", "label", **RIGHT, **_DIVIDED)
                _show(self.page, row, start + 1, result, "measured", "label", **RIGHT)
                _show(self.page, row, start + 2, result, "verdict", "strong" if line.is_numbered else "label", **LEFT)
        self.row += len(self.comparison.lines)
        _colour_verdicts(self.page, first, len(_LEAD), self.row - 1, self.end - 1)


def _write_reasons(book: BookWriter, comparison: Comparison) -> None:
    page = _page_of_bids(book, comparison, "Reasons", [_LEAD["ID"], _LEAD["Requirement"]], [46])
    headings = ["ID", "Requirement", *(each.bid.supplier for each in comparison.judged)]
    for place, label in enumerate(headings):
        _put(page, HEADING_ROW, place, label, "header", **(LEFT if place > 1 else {}))
    for row, line in enumerate(comparison.lines, HEADING_ROW + 1):
        for place, name in enumerate(("id", "title")):
            _show(page, row, place, comparison.required[line.id], name, "label")
        for place, each in enumerate(comparison.judged, 2):
            _show(page, row, place, each.results[line.id], "in_full", "label", **LEFT, **_DIVIDED)
    _colour_verdicts(page, HEADING_ROW + 1, 2, HEADING_ROW + len(comparison.lines), len(headings) - 1)
    _finish(page, "A flag changes no result: it is a question to put to the supplier.", 2)


def _write_table(book: BookWriter, table: Table) -> None:
    page = _labelled_down(book, table) if table.across else _labelled_along(book, table)
    for row in table.rows:
        for name, column in table.columns.items():
            cell, is_input = row.position(name), row.is_input(name)
            style = "header" if cell[0] == HEADING_ROW else "input" if is_input else "label"
            digits = row.digits(name) or ("@" if is_input else "General")
            side = RIGHT if column.digits and not table.across else LEFT
            _put(page, *cell, row.values.get(name), style, formula=row.formula(name), num_format=digits, **side)
            if is_input and (column.choices or column.digits):
                page.worksheet.data_validation(*cell, *cell, _rule(column))
    _finish(page, table.about, 1 if table.across else 2)


def _rule(column: Column) -> dict[str, Any]:
    if column.choices:
        return {"validate": "list", "source": list(column.choices)}
    if "%" in column.digits:
        return {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 0.99}
    return {"validate": "decimal", "criteria": ">=", "value": 0}


def _labelled_along(book: BookWriter, table: Table) -> SheetWriter:
    page = book.add_page(table.title, table.title, [column.width + 2 for column in table.declared])
    for place, column in enumerate(table.declared):
        side = RIGHT if column.digits else LEFT
        _put(page, HEADING_ROW - 1, place, column.words, "column-words", **side)
        _put(page, HEADING_ROW, place, column.label, "header", **side)
    last = max(place for place, column in enumerate(table.declared) if column.printed)
    page.worksheet.print_area(0, 0, HEADING_ROW + len(table.rows), last)
    return page


def _labelled_down(book: BookWriter, table: Table) -> SheetWriter:
    count = len(table.rows)
    pages = len(range(0, count, _COLUMNS_ON_A_PAGE))
    page = book.add_page(table.title, table.title, [30, *[30] * count, 50], pages_wide=pages)
    for row, column in enumerate(table.declared, HEADING_ROW):
        heading = row == HEADING_ROW
        _put(page, row, 0, column.label, "header" if heading else "label")
        _put(page, row, count + 1, column.words, "header" if heading else "words", **LEFT)
    return page
