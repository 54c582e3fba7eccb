"""The comparison as a workbook: two sheets that set the bids side by side, then the tables that they read."""

from collections.abc import Sequence
from typing import Any

from ...formats.xlsx.addresses import Area
from ...formats.xlsx.own_copy import ISSUED_VALUES, packed_with_own_copy
from ...formats.xlsx.styles import BAD, GOOD, WARNING
from ...formats.xlsx.writer import LEFT, RIGHT, BookWriter, Look, SheetWriter
from ...model.declare import FAIL, PASS
from ...sheets.blueprint import Blueprint
from ...sheets.file_format import LABEL, WORDS
from ...sheets.placement import Placement
from .bid_tables import BidRow, BidTable, Column
from .comparison import Comparison
from .plain_text import plain
from .verdicts import INCOMPLETE, NOT_ANSWERED

_HEADING_ROW = 4
_LEAD = {"ID": 19, "Requirement": 30, "": 8, "Required": 13, "Unit": 6}
_EACH_BID = {"quoted": 12, "measured": 12, "verdict": 19}
_BIDS_ON_A_PAGE = 3
_COLUMNS_ON_A_PAGE = 6  # of a table that lies across
_SIDES = {"Required": RIGHT, "Quoted": RIGHT, "Measured": RIGHT, "Result": LEFT}
_DIVIDED: Look = {"left": 1, "left_color": "#8FA3C8"}


def placement_of(comparison: Comparison) -> Placement:
    """The blueprint of the tables, and where each of their cells is."""
    return Placement(Blueprint({table.key: table.sheet() for table in comparison.tables if table.rows}, {}, {}))


def comparison_bytes(comparison: Comparison) -> bytes:
    book, placement = BookWriter(comparison.inventory.file, "Comparison of bids"), placement_of(comparison)
    _Front(book, comparison, placement).write()
    _write_reasons(book, comparison, placement)
    for table in comparison.tables:
        if table.rows:
            _write_table(book, table, placement)
    private = _write_issued_values(book, comparison, placement)
    return packed_with_own_copy(book.close(), private)


def _write_issued_values(book: BookWriter, comparison: Comparison, placement: Placement) -> list[Area]:
    """Lists each price and note in plain sight, for the audit. Gives every cell that holds one."""
    page = book.add_page(ISSUED_VALUES, ISSUED_VALUES, [12, 8, 50, 40])
    for place, label in enumerate(("Sheet", "Cell", "What it is", "As issued"), 1):
        page.put(_HEADING_ROW, place, label, "header")
    filled = [
        (row, column)
        for table in comparison.tables
        for row in table.rows
        for column in table.columns.values()
        if column.private and row[column.name] != ""
    ]
    cells = []
    for number, (row, column) in enumerate(filled, _HEADING_ROW + 1):
        cell = placement.area(row.target(column.name))
        assert cell
        whose = [row.text(name) for name in ("supplier", "tier", "id") if name in row]
        page.put(number, 1, cell.sheet, "label")
        page.put(number, 2, cell.local(), "label")
        page.put(number, 3, ", ".join([*whose, column.label]), "label")
        page.put(number, 4, row[column.name], "label", num_format=row.digits(column.name) or "General", **LEFT)
        cells += [cell, Area.cell(ISSUED_VALUES, number, 4)]
    _finish(
        page,
        "The audit reads this sheet. Delete it too, if you clear prices or notes to pass the file on.",
        _HEADING_ROW,
        1,
    )
    return cells


def _finish(page: SheetWriter, about: str, heading_row: int, frozen_columns: int) -> None:
    page.put(2, 1, about, "about")
    page.set_height(_HEADING_ROW - 1, 6)
    page.worksheet.freeze_panes(heading_row, frozen_columns)
    page.worksheet.repeat_rows(heading_row - 1)
    page.worksheet.repeat_columns(0, frozen_columns - 1)
    # Without this, a sort would part the rows from the formulas that read them.
    page.worksheet.protect("", {"format_columns": True, "format_rows": True})


class _SideBySide:
    """A sheet with columns as wide as `lead`, and then as `each` for every bid."""

    def __init__(
        self,
        book: BookWriter,
        comparison: Comparison,
        placement: Placement,
        name: str,
        lead: list[int],
        each: list[int],
    ) -> None:
        self._placement, widths = placement, lead + each * len(comparison.judged)
        self.starts, self.last = range(len(lead) + 1, len(widths) + 1, len(each)), len(widths)
        first_on_page = self.starts[::_BIDS_ON_A_PAGE]
        self.page = book.add_page(name, f"{name}: {plain(comparison.inventory.title)}", widths, len(first_on_page))
        self.page.worksheet.set_v_pagebreaks([start - 1 for start in first_on_page[1:]])

    def show(self, row: int, column: int, source: BidRow, name: str, style: str = "label", **look: Any) -> None:
        """Repeat a table's cell. It is live, unless it only says which row it is."""
        declared = source.table.columns[name]
        is_live = declared.private or not declared.fixed
        formula = self._placement.formula("", str(source.target(name))) if is_live else ""
        self.page.put(row, column, source[name], style, formula, num_format=source.digits(name) or "General", **look)

    def colour_verdicts(self, top: int, bottom: int) -> None:
        corner = Area.cell("", top, self.starts[0]).local()
        for word, colour in ((PASS, GOOD), (FAIL, BAD), (NOT_ANSWERED, WARNING), (INCOMPLETE, WARNING)):
            ink = self.page.book.workbook.add_format({"font_color": colour})
            rule = {"type": "formula", "criteria": f'=LEFT({corner},{len(word)})="{word}"', "format": ink}
            self.page.worksheet.conditional_format(top - 1, self.starts[0] - 1, bottom - 1, self.last - 1, rule)


class _Front(_SideBySide):
    """The sheet that a buyer reads."""

    def __init__(self, book: BookWriter, comparison: Comparison, placement: Placement) -> None:
        super().__init__(book, comparison, placement, "Comparison", [*_LEAD.values()], [*_EACH_BID.values()])
        self.comparison, self.row = comparison, _HEADING_ROW

    def write(self) -> None:
        summaries = [each.summary for each in self.comparison.judged]
        self._line("", summaries, "supplier", "header")
        self._line("Product", summaries, "product")
        self.colour_verdicts(self.row, self.row)
        self._line("Result", summaries, "result", "strong")
        self._line("Requirements", summaries, "tally")
        self._line(f"Sheet, against tender {self.comparison.tender.fingerprint}", summaries, "standing")
        if any(row.text("remarks") for row in summaries):
            self._line("Remarks on the whole bid", summaries, "remarks")
        if award := self.comparison.award:
            rows = [each.row for each in award.bids]
            self._band(["Award"])
            self._line("Rank", rows, "rank", "strong")
            self._line("Score, out of 100", rows, "score")
            self._line(f"Total cost over {award.terms.years} years ({plain(award.currency)})", rows, "total", "strong")
            if award.terms_row.number("budget") is not None:
                self._line("Paid in cash, not discounted", rows, "cash")
                self._line("Left of the budget", rows, "headroom", "strong")
            if any(row.number("held") for row in rows):
                self._line("Held for confirmation: 1 if under a fifth of the next total", rows, "held", "strong")
            if any(row.text("obstacle") for row in rows):
                self._line("Why it has no total", rows, "obstacle")
        self._requirements()
        for tier in self.comparison.tiers:
            rows = [each.tiers[tier] for each in self.comparison.judged]
            self._band([f"{tier.title()} tier"])
            self._line("Stated as", rows, "stated_as")
            self._line("Usable before data reduction (TB)", rows, "usable")
            self._line("Price per usable TB", rows, "unit_price", "strong", with_terms=True)
            self._line("Price of all that is offered", rows, "tier_price", with_terms=True)
            self._line("Rank by price per TB, among prices on the same terms", rows, "ranking")
        if gaps := ", ".join(gap.id for gap in self.comparison.gaps):
            words = plain(f"Not compared, since the inventory gives them no threshold: {gaps}.")
            self.page.put(self.row + 1, 1, words, "words", span=len(_LEAD), bottom=0)
        about = "The next sheet gives the reason for each result and flag. To try another offer, change it on Offers."
        _finish(self.page, about, _HEADING_ROW, len(_LEAD))

    def _line(
        self, label: str, sources: Sequence[BidRow], name: str, style: str = "label", *, with_terms: bool = False
    ) -> None:
        """A line with one value for each bid, across the bid's columns. A price has its terms in the last of them."""
        self.page.put(self.row, 1, label, style, span=len(_LEAD))
        span = len(_EACH_BID) - with_terms
        for start, source in zip(self.starts, sources, strict=True):
            self.show(self.row, start, source, name, style, span=span, **LEFT, **_DIVIDED)
            if with_terms:
                self.show(self.row, start + span, source, "terms", style, **LEFT)
        self.row += 1

    def _band(self, labels: Sequence[str]) -> None:
        self.page.set_height(self.row, 8)
        for column, label in enumerate([*labels, *[""] * (self.last - len(labels))], 1):
            self.page.put(self.row + 1, column, label, "heading", **_SIDES.get(label, {}))
        self.row += 2

    def _requirements(self) -> None:
        lines = self.comparison.lines
        self._band([*_LEAD, *["Quoted", "Measured", "Result"] * len(self.starts)])
        for row, line in enumerate(lines, self.row):
            indent = {} if line.is_numbered else LEFT
            sides = {"id": indent, "title": indent, "direction": {}, "threshold": RIGHT, "unit": {}}
            for column, (name, side) in enumerate(sides.items(), 1):
                self.show(row, column, self.comparison.required[line.id], name, **side)
            for start, each in zip(self.starts, self.comparison.judged, strict=True):
                result = each.results[line.id]
                self.show(row, start, result, "quoted", **RIGHT, **_DIVIDED)
                self.show(row, start + 1, result, "measured", **RIGHT)
                self.show(row, start + 2, result, "verdict", "strong" if line.is_numbered else "label", **LEFT)
        self.colour_verdicts(self.row, self.row + len(lines) - 1)
        self.row += len(lines)


def _write_reasons(book: BookWriter, comparison: Comparison, placement: Placement) -> None:
    sheet = _SideBySide(book, comparison, placement, "Reasons", [_LEAD["ID"], _LEAD["Requirement"]], [46])
    for column, label in enumerate(["ID", "Requirement", *(each.bid.supplier for each in comparison.judged)], 1):
        sheet.page.put(_HEADING_ROW, column, label, "header", **(LEFT if column in sheet.starts else {}))
    for row, line in enumerate(comparison.lines, _HEADING_ROW + 1):
        for column, name in enumerate(("id", "title"), 1):
            sheet.show(row, column, comparison.required[line.id], name)
        for column, each in zip(sheet.starts, comparison.judged, strict=True):
            sheet.show(row, column, each.results[line.id], "in_full", **LEFT, **_DIVIDED)
    sheet.colour_verdicts(_HEADING_ROW + 1, _HEADING_ROW + len(comparison.lines))
    _finish(sheet.page, "A flag changes no result: it is a question to put to the supplier.", _HEADING_ROW, 2)


def _write_table(book: BookWriter, table: BidTable, placement: Placement) -> None:
    sheet, place, count = placement.blueprint.sheets[table.key], placement.places[table.key], len(table.rows)
    if table.across:
        pages = len(range(0, count, _COLUMNS_ON_A_PAGE))
        page = book.add_page(table.title, table.title, [30, *(30 for _ in table.rows), 50], pages)
    else:
        page = book.add_page(table.title, table.title, list(sheet.columns.values()))
        last = max(place.columns[name] for name, column in table.columns.items() if column.printed)
        page.worksheet.print_area(0, 0, place.lines[LABEL] + count - 1, last - 1)
    heading_row = _HEADING_ROW if table.across else place.lines[LABEL]
    rows = {row.line: row for row in table.rows}
    for line, cells in sheet.cells.items():
        for name, cell in cells.items():
            (down, along), column = place.at(place.lines[line], place.columns[name]), table.columns[name]
            style = "header" if down == heading_row else cell.style
            side = RIGHT if column.digits and not table.across else LEFT
            if line in (LABEL, WORDS):
                page.put(down, along, cell.content, style, **side)
                continue
            formula = placement.formula(table.key, str(cell.content)) if cell.role == "formula" else ""
            digits = rows[line].digits(name) or ("@" if cell.role == "input" else "General")
            page.put(down, along, rows[line][name], style, formula, num_format=digits, **side)
            if cell.role == "input" and (column.choices or column.digits):
                page.validate(down, down, along, _rule(column))
    _finish(page, table.about, heading_row, 1 if table.across else 2)


def _rule(column: Column) -> Look:
    if column.choices:
        return {"validate": "list", "source": list(column.choices)}
    if "%" in column.digits:
        most = 1 if column.name == "cost_weight" else 0.99
        return {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": most}
    return {"validate": "decimal", "criteria": ">=", "value": 0}
