"""Everything on a sheet but its cells: widths, panes, validation, links, protection and print set-up."""

import math
from collections.abc import Mapping

from ..formats.kinds import DASH
from ..formats.xlsx.addresses import Area, letters
from ..formats.xlsx.styles import BAD, BLUE, GOOD, GREY, NAVY, RULE, WARNING
from ..formats.xlsx.writer import BookWriter
from ..model.declare import FAIL, PASS, UNKNOWN
from .blueprint import Sheet
from .cell_values import CellValues
from .charts import CHART_HEIGHT, CHART_ROWS, CHART_WIDTH, charts_to_draw, make_chart
from .file_format import (
    BANNER_ROWS,
    BASIS,
    BODY,
    CHANGED,
    CHART,
    CHECKS,
    END,
    HEADING,
    PROVENANCE,
    RESULT,
    SIGN_OFF,
    STATUS,
    SUMMARY,
    VALUE,
)
from .layout import SPARE_ROWS
from .layout.decision import OPTIONS
from .validation import validation_of

_TAB_COLOURS = {"summary": NAVY, "ledger": BLUE, "input": "#E0B400", "working": "#BFC5CE"}
_WIDTHS_ACROSS = {"label": 42, "unit": 10, HEADING: 23, END: 4, "words": 54}
_SLOT_WIDTH = 18
_PAGE_WIDTH, _PORTRAIT_WIDTH = 215, 165  # the most characters across a page that stay readable
_ROWS_IN_LANDSCAPE, _ROWS_ON_A_PAGE = 30, 75
_ABOVE_A_CHART, _POINTS_IN_A_PIXEL = 8, 0.75
_SIGNATURE_HEIGHT = 22  # points


def _corners(area: Area) -> tuple[int, int, int, int]:
    return area.top - 1, area.left - 1, area.bottom - 1, area.right - 1


class Frame:
    def __init__(self, book: BookWriter, sheet: Sheet, calculation: CellValues) -> None:
        self._book, self._sheet, self._calculation = book.workbook, sheet, calculation
        self._place = place = calculation.placement.places[sheet.key]
        self._widths = {place.columns[key]: width for key, width in sheet.columns.items()}
        if sheet.across:
            self._widths = {place.lines[line]: width for line, width in _WIDTHS_ACROSS.items()}
            self._widths |= dict.fromkeys(place.body, _SLOT_WIDTH)
        last_line = max(*place.lines.values(), *place.body)
        self._whole = place.area(1, last_line, 1, max(place.columns.values()))
        keys = place.columns if sheet.table else place.lines
        self._collapsed = [keys[key] for key in sheet.collapsed]  # columns of a table that runs down; else rows
        self._down = bool(sheet.table) and not sheet.across
        self._last_printed = place.columns[sheet.unprinted_column] - 1 if sheet.unprinted_column else self._whole.right
        self.writer = book.add_sheet(sheet.title, self._widths)
        self._page = self.writer.worksheet

    def draw(self) -> None:
        page, sheet = self._page, self._sheet
        self.writer.set_height(1, 26)
        self.writer.set_height(BANNER_ROWS, 11)
        page.set_tab_color(_TAB_COLOURS[sheet.part])
        self._merge_and_link()
        self._highlight()
        if sheet.part == "input":
            self._validate()
        else:
            page.protect("", {"format_columns": True, "format_rows": True, "format_cells": True})
        self._collapse()
        bottom = self._place.lines[sheet.unprinted] - 1 if sheet.unprinted else self._whole.bottom
        if sheet.key == PROVENANCE:  # its spare rows could take a page of their own
            bottom -= SPARE_ROWS
        self._freeze_and_print(self._draw_charts(bottom))

    def _draw_charts(self, bottom: int) -> int:
        """They stand on the sheet's line for charts, or else below its last printed row. Gives that row afterwards."""
        if not (charts := charts_to_draw(self._sheet, self._calculation)):
            return bottom
        width = 7 * sum(width for column, width in self._widths.items() if column <= self._last_printed)  # pixels
        width = min(CHART_WIDTH, width // len(charts))
        row = self._place.lines.get(CHART, bottom + 1)
        for number, chart in enumerate(charts):
            options = {"description": chart.title, "x_offset": number * width, "y_offset": _ABOVE_A_CHART}
            self._page.insert_chart(row - 1, 0, make_chart(self._book, chart, self._calculation, width), options)
        if CHART not in self._place.lines:
            return bottom + CHART_ROWS + 1
        self.writer.set_height(row, (CHART_HEIGHT + 2 * _ABOVE_A_CHART) * _POINTS_IN_A_PIXEL)
        return bottom

    def _collapse(self) -> None:
        grouped = {"level": 1, "hidden": True}
        for at in self._collapsed:
            if self._down:
                self._page.set_column(at - 1, at - 1, self._widths[at], None, grouped)
            else:
                self.writer.group_row(at, grouped)
        if self._collapsed and self._down:
            after = max(self._collapsed) + 1
            self._page.set_column(after - 1, after - 1, self._widths.get(after), None, {"collapsed": True})
        elif self._collapsed:
            self.writer.group_row(max(self._collapsed) + 1, {"collapsed": True})

    def _merge_and_link(self) -> None:
        for line, cells in self._sheet.cells.items():
            for key, cell in cells.items():
                if cell.style.startswith("wide"):
                    row, column = self._place.lines[line], self._place.columns[key]
                    self.writer.merge(row, column, self._last_printed)
                elif cell.style.startswith("signature"):
                    self._signature(self._place.lines[line], cell.style)
                elif cell.style == "link":
                    row, column = self._place.lines[line], self._place.columns[key]
                    self.writer.link(row, column, Area.cell(str(cell.content), 1, 1))
                elif cell.link and (target := self._calculation.placement.area(cell.link)):
                    self.writer.link(*self._place.at(self._place.lines[line], self._place.columns[key]), target)
                elif cell.style == "heading":
                    self.writer.set_height(self._place.lines[line], 18)

    def _signature(self, row: int, style: str) -> None:
        first, last = self._place.columns[VALUE], self._place.columns[STATUS] - 1
        self.writer.merge(row, first, last)
        self.writer.set_height(row, _SIGNATURE_HEIGHT)
        for column in range(first + 1, last + 1):
            self.writer.constants(row, column, style, [None])

    def _highlight(self) -> None:
        """Colour follows the value, so it stays true when an input changes."""
        if self._sheet.part == "input":
            return
        rules = [(DASH, {"italic": True, "bold": False, "font_color": GREY})]
        if self._sheet.key in ("summary", "checks", "job_checks", "scenarios", "job_saves"):
            rules += [
                (word, {"font_color": colour}) for word, colour in ((FAIL, BAD), (UNKNOWN, WARNING), (PASS, GOOD))
            ]
        area = self._whole._replace(top=BANNER_ROWS + 1)
        if not self._sheet.table and self._sheet.key != OPTIONS:
            column = self._place.columns[RESULT if self._sheet.key == CHECKS else VALUE]
            area = area._replace(left=column, right=column)
        elif self._down:
            area = area._replace(top=self._place.body[0], left=3)
            if "name" in self._place.columns:  # some columns hold 0 in spare rows
                spare = f'=${letters(self._place.columns["name"])}{area.top}=""'
                self._format_if(spare, area, {"font_color": RULE})
        self._mark_changes()
        for start, look in rules:
            rule = {"type": "text", "criteria": "begins with", "value": start, "format": self._book.add_format(look)}
            self._page.conditional_format(*_corners(area), rule)

    def _mark_changes(self) -> None:
        """Once an input is not as issued, the summary says so in red, and what is as built is struck through."""
        sheet, place, changed = self._sheet, self._place, f"={CHANGED}>0"
        struck, red = {"font_strikeout": True, "font_color": GREY}, {"font_color": BAD, "bold": True}
        if sheet.key == OPTIONS:
            self._format_if(changed, self._whole._replace(top=BANNER_ROWS + 2), struck)
        for column in (place.columns[key] for key in (STATUS, BASIS) if key in place.columns and not sheet.table):
            last = next(
                (place.lines[line] for line in sheet.lines if line.startswith(SIGN_OFF)), self._whole.bottom + 1
            )
            self._format_if(changed, place.area(place.lines["header"] + 1, last - 1, column, column), struck)
        if sheet.key == SUMMARY:
            self._format_if(changed, Area.cell(place.title, BANNER_ROWS + 1, 1), red)
            for row in (place.lines[line] for line in sheet.lines if line.startswith((SIGN_OFF, "caution "))):
                self._format_if(changed, Area.cell(place.title, row, place.columns[VALUE]), struck)
        if sheet.key == CHECKS:
            first, last = place.lines["issued header"] + 1, self._whole.bottom
            now, issued = (f"${letters(place.columns[key])}{first}" for key in ("detail", "words"))
            self._format_if(f'=AND({now}<>"",{now}<>{issued})', place.area(first, last, 1, place.columns["words"]), red)

    def _format_if(self, test: str, area: Area, look: Mapping[str, object]) -> None:
        rule = {"type": "formula", "criteria": test, "format": self._book.add_format(look)}
        self._page.conditional_format(*_corners(area), rule)

    def _validate(self) -> None:
        sheet, place = self._sheet, self._place
        for line, cells in sheet.cells.items():
            for key, cell in cells.items():
                if cell.role == "input":
                    first, last = (place.body[0], place.body[-1]) if line == BODY else (place.lines[line],) * 2
                    words = sheet.cells["words"][key] if line == BODY else cells["words"]
                    area = place.area(first, last, place.columns[key], place.columns[key])
                    self._page.data_validation(*_corners(area), validation_of(cell, str(words.content), area))
        if sheet.table in ("jobs", "data", "provenance"):
            # One spare row short, or Excel would stretch the filter over the end marker and sort it in.
            self._page.autofilter(*_corners(self._whole._replace(top=place.lines[HEADING], bottom=place.body[-2])))

    def _freeze_and_print(self, bottom: int) -> None:
        page, sheet = self._page, self._sheet
        down = self._down
        rows = self._place.lines[HEADING] if down else BANNER_ROWS + 1 + sheet.across
        columns = 1 + (down and next(iter(sheet.body.values())).role == "index")  # the name, and any number before it
        if sheet.part != "summary":
            page.freeze_panes(rows, columns if sheet.table else 0)
        page.set_margins(0.5, 0.5, 0.75, 0.65)
        page.repeat_rows(BANNER_ROWS, rows - 1)
        if sheet.unprinted == sheet.lines[0]:
            page.print_area(0, self._whole.right + 1, 0, self._whole.right + 2)  # nothing stands there
            return
        hidden = self._collapsed if down else ()
        width = sum(width for at, width in self._widths.items() if at <= self._last_printed and at not in hidden)
        pages_wide, long = math.ceil(width / _PAGE_WIDTH), bottom > _ROWS_IN_LANDSCAPE or CHART in sheet.cells
        if pages_wide > 1:
            # Repeated with the first columns, the line under the title would be cut off.
            page.set_header(f"&L&B&12&A&B&9   {sheet.about}")
            page.repeat_columns(0, columns - 1)
        page.print_area(BANNER_ROWS if pages_wide > 1 else 0, 0, bottom - 1, self._last_printed - 1)
        if sheet.part == "summary" or (long and width < _PORTRAIT_WIDTH):
            page.set_portrait()
        else:
            page.set_landscape()
        page.fit_to_pages(pages_wide, 0 if bottom > _ROWS_ON_A_PAGE and sheet.part != "summary" else 1)
