"""The comparison as a workbook: two sheets that set the bids side by side, then the tables that they read."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from ...excel.engine import Value
from ...excel.styles import BAD, GOOD, WARNING
from ...model.declare import FAIL, PASS
from .comparison import Comparison
from .pages import Book, plain, put_text
from .tables import HEADING_ROW, Column, Row, Table
from .verdicts import NOT_ANSWERED

_LEAD = (("ID", 17), ("Requirement", 30), ("", 8), ("Required", 13), ("Unit", 6))
_EACH_BID = (("quoted", 11), ("measured", 11), ("verdict", 17))
_BIDS_ON_A_PAGE = 3
_TIER_LINES = {
    "stated_as": "Stated as",
    "usable": "Usable before data reduction (TB)",
    "unit_price": "Price per usable TB",
    "tier_price": "Price of all that is offered",
    "terms": "Terms",
    "ranking": "Rank by price per TB, among prices on the same terms",
}
_DIVIDED = {"left": 1, "left_color": "#8FA3C8"}
_LEFT, _RIGHT = {"align": "left", "indent": 1}, {"align": "right", "indent": 1}


def comparison_bytes(comparison: Comparison) -> bytes:
    book = Book("Comparison of bids")
    _Front(book, comparison).write()
    _write_reasons(book, comparison)
    for table in comparison.tables:
        _write_table(book, table)
    return book.close()


def _put(sheet: Any, row: int, column: int, value: Value, look: Any, formula: str = "") -> None:
    if formula:
        sheet.write_formula(row, column, formula, look, value)
    elif isinstance(value, float):
        sheet.write_number(row, column, value, look)
    else:
        put_text(sheet, row, column, str(value or ""), look)


def _link(sheet: Any, row: int, column: int, source: Row, name: str, look: Any) -> None:
    _put(sheet, row, column, source.values[name], look, f"={source.address(name)}")


def _colour_verdicts(book: Book, sheet: Any, area: tuple[int, int, int, int]) -> None:
    corner = xl_rowcol_to_cell(*area[:2])
    for word, colour in ((PASS, GOOD), (FAIL, BAD), (NOT_ANSWERED, WARNING)):
        rule = {"type": "formula", "criteria": f'=LEFT({corner},{len(word)})="{word}"', "format": book.ink(colour)}
        sheet.conditional_format(*area, rule)


def _page_of_bids(book: Book, comparison: Comparison, name: str, about: str, lead: int, each: int) -> Any:
    """A sheet with `lead` columns, which every printed page repeats, and then `each` columns for a bid."""
    starts = range(0, len(comparison.judged), _BIDS_ON_A_PAGE)
    sheet = book.page(name, f"{name}: {plain(comparison.inventory.title)}", pages_wide=len(starts))
    put_text(sheet, 1, 0, about, book.look("about"))
    sheet.set_v_pagebreaks([lead + start * each for start in starts[1:]])
    sheet.repeat_columns(0, lead - 1)
    sheet.repeat_rows(HEADING_ROW)
    sheet.freeze_panes(HEADING_ROW + 1, lead)
    sheet.set_row(HEADING_ROW - 1, 6)
    sheet.protect("", {"format_columns": True, "format_rows": True})
    return sheet


class _Front:
    """The sheet that a buyer reads."""

    def __init__(self, book: Book, comparison: Comparison) -> None:
        self.book, self.comparison = book, comparison
        about = "Reasons explains each result and flag. Change a boxed cell on Offers or Capacity, and this follows."
        self.sheet = _page_of_bids(book, comparison, "Comparison", about, len(_LEAD), len(_EACH_BID))
        self.starts = [len(_LEAD) + number * len(_EACH_BID) for number in range(len(comparison.judged))]
        self.row = HEADING_ROW

    def write(self) -> None:
        judged = self.comparison.judged
        for place, (_, width) in enumerate((*_LEAD, *_EACH_BID * len(judged))):
            self.sheet.set_column(place, place, width)
        summaries = [each.summary for each in judged]
        self._wide("", summaries, "supplier", "header")
        self._wide("Product", summaries, "product")
        self._wide("Result", summaries, "result", "strong")
        self._colour(self.row - 1)
        self._wide("Requirements", summaries, "tally")
        self._wide(f"Sheet, against inventory {self.comparison.fingerprint}", summaries, "standing")
        self._requirements()
        for tier in self.comparison.tiers:
            self._band([f"{tier.title()} tier"])
            for name, label in _TIER_LINES.items():
                self._wide(
                    label, [each.tiers[tier] for each in judged], name, "strong" if name == "unit_price" else "label"
                )

    def _wide(self, label: str, sources: Sequence[Row], name: str, style: str = "label") -> None:
        """A line with one value for each bid, across the bid's columns."""
        digits = sources[0].table.columns[name].digits or "General"
        look = self.book.look(style, num_format=digits, **_LEFT, **_DIVIDED)
        self.sheet.merge_range(self.row, 0, self.row, len(_LEAD) - 1, "", self.book.look(style))
        put_text(self.sheet, self.row, 0, label, self.book.look(style))
        for start, source in zip(self.starts, sources, strict=True):
            self.sheet.merge_range(self.row, start, self.row, start + len(_EACH_BID) - 1, "", look)
            if source.formula(name):
                _link(self.sheet, self.row, start, source, name, look)
            else:
                put_text(self.sheet, self.row, start, source.text(name), look)
        # A merged cell does not grow to fit its text.
        lines = 1 + max(len(source.text(name)) for source in sources) // sum(width for _, width in _EACH_BID)
        self.sheet.set_row(self.row, 4 + 13 * min(lines, 6))
        self.row += 1

    def _band(self, labels: Sequence[str], right: Sequence[str] = ()) -> None:
        self.sheet.set_row(self.row, 8)
        self.row += 1
        for place in range(self.starts[-1] + len(_EACH_BID)):
            label = labels[place] if place < len(labels) else ""
            changes = _RIGHT if label in right else _LEFT if place >= len(_LEAD) else {}
            put_text(self.sheet, self.row, place, label, self.book.look("heading", **changes))
        self.row += 1

    def _requirements(self) -> None:
        labels = [label for label, _ in _LEAD] + ["Quoted", "Measured", "Result"] * len(self.starts)
        self._band(labels, right=("Required", "Quoted", "Measured"))
        first = self.row
        for line in self.comparison.lines:
            required, style = self.comparison.required[line.id], "label" if line.is_numbered else "words"
            for place, name in ((0, "id"), (1, "title"), (2, "direction"), (4, "unit")):
                put_text(self.sheet, self.row, place, required.text(name), self.book.look(style))
            figure = {"num_format": required.digits("threshold"), **_RIGHT}
            _link(self.sheet, self.row, 3, required, "threshold", self.book.look("label", **figure))
            looks = (
                self.book.look("label", **figure, **_DIVIDED),
                self.book.look("label", **figure),
                self.book.look("strong" if line.is_numbered else "label", **_LEFT),
            )
            for start, each in zip(self.starts, self.comparison.judged, strict=True):
                for place, ((name, _), look) in enumerate(zip(_EACH_BID, looks, strict=True), start):
                    _link(self.sheet, self.row, place, each.results[line.id], name, look)
            self.row += 1
        self._colour(first)

    def _colour(self, first: int) -> None:
        _colour_verdicts(self.book, self.sheet, (first, len(_LEAD), self.row - 1, self.starts[-1] + len(_EACH_BID) - 1))


def _write_reasons(book: Book, comparison: Comparison) -> None:
    about = "Why each result is what it is. A flag changes no result: it is a question for the supplier."
    sheet = _page_of_bids(book, comparison, "Reasons", about, 2, 1)
    headings = [*_LEAD[:2], *((each.bid.supplier, 44) for each in comparison.judged)]
    for place, (label, width) in enumerate(headings):
        sheet.set_column(place, place, width)
        put_text(sheet, HEADING_ROW, place, label, book.look("header", **(_LEFT if place > 1 else {})))
    for row, line in enumerate(comparison.lines, HEADING_ROW + 1):
        for place, name in enumerate(("id", "title")):
            put_text(sheet, row, place, comparison.required[line.id].text(name), book.look("label"))
        for place, each in enumerate(comparison.judged, 2):
            _link(sheet, row, place, each.results[line.id], "in_full", book.look("label", **_LEFT, **_DIVIDED))
    _colour_verdicts(book, sheet, (HEADING_ROW + 1, 2, HEADING_ROW + len(comparison.lines), len(headings) - 1))


def _write_table(book: Book, table: Table) -> None:
    if not table.rows:
        return
    sheet = book.page(table.title, table.title, pages_wide=1 + (len(table.rows) - 1) // 6 * table.across)
    put_text(sheet, 1, 0, table.about, book.look("about"))
    # Unprotected, a sort would part the rows from the formulas that read them.
    sheet.protect("", {"format_columns": True, "format_rows": True})
    (_label_down if table.across else _label_along)(book, sheet, table)
    for row in table.rows:
        for name, column in table.columns.items():
            formula, (down, along) = row.formula(name), row.position(name)
            is_input = not (formula or column.fixed)
            style = "header" if down == HEADING_ROW else "input" if is_input else "label"
            digits = {"num_format": row.digits(name) or ("@" if is_input else "General")}
            alignment = _RIGHT if column.digits and not table.across else _LEFT
            _put(sheet, down, along, row.values.get(name), book.look(style, **alignment | digits), formula)
            if column.choices:
                sheet.data_validation(down, along, down, along, {"validate": "list", "source": list(column.choices)})
            elif is_input and column.digits:
                sheet.data_validation(down, along, down, along, _bounded(column))


def _bounded(column: Column) -> dict[str, Any]:
    if "%" in column.digits:
        return {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 0.99}
    return {"validate": "decimal", "criteria": ">=", "value": 0}


def _label_along(book: Book, sheet: Any, table: Table) -> None:
    for place, column in enumerate(table.declared):
        sheet.set_column(place, place, column.width + 2)
        side = _RIGHT if column.digits else _LEFT
        put_text(sheet, HEADING_ROW - 1, place, column.words, book.look("column-words", **side))
        put_text(sheet, HEADING_ROW, place, column.label, book.look("header", **side))
    sheet.freeze_panes(HEADING_ROW + 1, 2)
    sheet.repeat_rows(HEADING_ROW)


def _label_down(book: Book, sheet: Any, table: Table) -> None:
    last = len(table.rows) + 1
    sheet.set_column(0, 0, 30)
    sheet.set_column(1, last - 1, 28)
    sheet.set_column(last, last, 46)
    for row, column in enumerate(table.declared, HEADING_ROW):
        heading = row == HEADING_ROW
        put_text(sheet, row, 0, column.label, book.look("header" if heading else "label"))
        put_text(sheet, row, last, column.words, book.look("header" if heading else "words", **_LEFT))
    sheet.freeze_panes(HEADING_ROW + 1, 1)
    sheet.repeat_columns(0)
