"""An inventory as an .xlsx form: a sheet for each section, with units, help and drop-down lists."""

import io
import math
import textwrap
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import xlsxwriter

from ..errors import Problem, WorkbookError
from ..formats.kinds import Kind
from ..formats.xlsx.markup import A4, not_rich
from ..model.fields import FIELDS, TABLES, TIERS, Field
from .field_help import help_text
from .hoist import differences
from .limits import MAX_ROWS, MAX_TEXT, VERSION
from .records import Inventory, Row, Scalar, Stated
from .spelling import in_unit, natural, spell
from .table_tree import TIER_FIELDS
from .values import PROVENANCE_FIELDS
from .write_table import column_names, spelled_rows

_SHEETS = {
    "jobs": "One row for each class of job, with the values of one instance. Leave empty what does not apply.",
    "overlaps": "Jobs that may run together, with commas between their names. Schedule says what keeps them apart.",
    "data": "One row for each data set, or other data that takes space.",
    "recovery": "One row for each failure to recover from.",
    "site": "The network, the nodes and their prices.",
    "tiers": "How each tier of storage is protected and priced.",
    "boundaries": "Where the figures hold, in words.",
    "schedule": "Without a policy here, every job is taken to overlap with every other.",
    "plan": "The title, and the provenance of every value that states none of its own.",
}
_UNIT_HINT = "A bare number is in the unit shown. For another unit, type it too: 500 GiB, 1h30m."
_VERSION = Field("version", "Version", Kind.COUNT, "Of this form's layout; leave it as it is", traced=False)

# The unit of a column that has no values yet: by field, else by kind, else the kind's own.
_FIELD_UNITS = {
    "sample_size": "kB",
    "shard_size": "GB",
    "batch_latency_p99": "ms",
    **dict.fromkeys(("checkpoint_interval", "checkpoint_offset", "drain_window", "rto"), "min"),
    **dict.fromkeys(("mtbi", "gpu_mtbi", *(f"{tier}_until" for tier in TIERS)), "h"),
    "run_length": "d",
}
_KIND_UNITS = {
    Kind.FRACTION: "%",
    Kind.PARAMETERS: "billions",
    Kind.GPU_PRICE: "per GPU-hour",
    Kind.TRANSFER_PRICE: "per TB",
    Kind.STORAGE_PRICE: "per TB-month",
    **dict.fromkeys((Kind.COUNT, Kind.RATIO, Kind.DAILY), ""),
}
_BOX = {"border": 1, "border_color": "#BFC7D1", "valign": "top"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15, "font_color": "#1F3A5F"},
    "hint": {"font_color": "#505A66"},
    "help": {**_BOX, "font_size": 9, "font_color": "#505A66", "text_wrap": True, "bg_color": "#F3F5F8"},
    "heading": {**_BOX, "bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F", "text_wrap": True},
    "label": {**_BOX, "bg_color": "#F3F5F8"},
    "text": {**_BOX, "num_format": "@", "text_wrap": True},  # so that 007 and =x stay as they are typed
    "number": {**_BOX, "align": "center"},
    "date": {**_BOX, "num_format": "yyyy-mm-dd", "align": "left"},
}
_HEADING_ROW = 3
_SPARE_ROWS = 12
_LINE_HEIGHT = 15
_MAX_LINES = 12
_PAGE_WIDTH = 240  # characters across a printed page


def form_bytes(inventory: Inventory) -> bytes:
    out = io.BytesIO()
    book = xlsxwriter.Workbook(out, {"in_memory": True})
    book.set_properties({"title": "Storage inventory", "created": datetime(2000, 1, 1)})  # the same bytes each time
    styles = {name: book.add_format(style) for name, style in _STYLES.items()}
    for section in _SHEETS:
        sheet = _Sheet(book.add_worksheet(section.title()), styles, section, inventory.file)
        if section in TABLES:
            sheet.table(inventory.tables[section], FIELDS[section], MAX_ROWS[section])
        elif section == "tiers":
            sheet.table([{"name": Stated(tier), **inventory.singles[tier]} for tier in TIERS], TIER_FIELDS, len(TIERS))
        elif section == "plan":
            fields = FIELDS["plan"] | PROVENANCE_FIELDS | {"version": _VERSION}
            sheet.listed(inventory.singles["plan"] | {"version": Stated(float(VERSION))}, fields, {})
        else:
            sheet.listed(inventory.singles[section], FIELDS[section], PROVENANCE_FIELDS)
    book.close()
    return out.getvalue()


def _unit_for(field: Field, values: list[Scalar]) -> str:
    """The usual unit, unless the values need another to be short and exact."""
    usual = _FIELD_UNITS.get(field.name, _KIND_UNITS.get(field.kind, field.kind.unit))
    if field.kind not in (Kind.SIZE, Kind.DURATION, Kind.RATE):
        return usual
    numbers = [value for value in values[:50] if isinstance(value, float)]
    for unit in (usual, *(natural(number, field.kind)[1] for number in numbers)):
        if all(0 < len(in_unit(number, field.kind, unit) or "") < 8 for number in numbers):
            return unit
    return usual


def _width(field: Field, heading: str, texts: list[str]) -> int:
    longest = max(map(len, (*texts, *field.choices, "")))
    least = 24 if field.kind in (Kind.TEXT, Kind.NAMES) else 13
    return max(least, max(map(len, heading.split("\n"))) + 3, min(longest + 2, 40))


def _lines(text: str, width: float) -> int:
    return sum(len(textwrap.wrap(line, math.floor(width))) or 1 for line in text[:2000].split("\n"))


class _Sheet:
    def __init__(self, sheet: Any, styles: Mapping[str, Any], section: str, file: str) -> None:
        self.sheet, self.styles, self.file = sheet, styles, file
        self.widths: dict[int, int] = {}
        self.heights: dict[int, float] = {}
        sheet.write_string(0, 0, section.title(), styles["title"])
        # From the second column, since the first is frozen and is printed on every page.
        sheet.write_string(0, 1, _SHEETS[section], styles["hint"])
        if section in ("jobs", "data", "recovery", "site", "tiers"):
            sheet.write_string(1, 1, _UNIT_HINT, styles["hint"])
        sheet.hide_gridlines(2)
        sheet.freeze_panes(_HEADING_ROW + 1, 1)
        sheet.set_landscape()
        sheet.set_paper(A4)
        sheet.set_margins(0.5, 0.5, 0.6, 0.7)
        sheet.set_footer("&L&A&RPage &P of &N")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def table(self, rows: list[Row], fields: Mapping[str, Field], limit: int) -> None:
        """A column for each field, with its help above its heading."""
        records = spelled_rows(rows, fields)
        first, shown = _HEADING_ROW + 1, min(len(rows) + _SPARE_ROWS, limit)
        for column, name in enumerate(column_names(records, fields, every_field=True)):
            field = fields.get(name) or PROVENANCE_FIELDS[name.rpartition(".")[2]]
            unit = _unit_for(field, [row[name].value for row in rows if name in row])
            heading = f"{name}\n({unit})" if unit else name
            width = _width(field, heading, [record.get(name, "") for record in records])
            words = help_text(field) if "." not in name else f"{field.label} of {name.partition('.')[0]} alone."
            if fields is TIER_FIELDS and field.judgement:
                words = f"{field.about}. Default: {field.default_words} on shared, else 0%."
            self._column(column, heading, width)
            self._text(_HEADING_ROW - 1, column, words, "help")
            self._validate(first, first + limit - 1, column, field, words)
            for at in range(shown):
                row, record = (rows[at], records[at]) if at < len(rows) else ({}, {})
                self._put(first + at, column, field, record.get(name, ""), row.get(name), unit)
        self.sheet.repeat_rows(_HEADING_ROW - 1, _HEADING_ROW)
        self.sheet.repeat_columns(0)
        self.sheet.fit_to_pages(math.ceil(sum(self.widths.values()) / _PAGE_WIDTH), 0)

    def listed(self, row: Row, fields: Mapping[str, Field], parts: Mapping[str, Field]) -> None:
        """A row for each field."""
        numeric = any(field.kind.numeric for field in fields.values() if field is not _VERSION)
        widths = {"field": 26, "value": 18 if numeric else 50, **({"unit": 14} if numeric else {}), "help": 50}
        widths |= {name: 20 if part.kind is Kind.TEXT else 12 for name, part in parts.items()}
        columns = {name: column for column, name in enumerate(widths)}
        for name, column in columns.items():
            self._column(column, name, widths[name])
        for at, (name, field) in enumerate(fields.items(), _HEADING_ROW + 1):
            stated = row.get(name)
            unit = _unit_for(field, [stated.value] if stated else [])
            self.sheet.write_string(at, columns["field"], name, self.styles["label"])
            self._put(
                at, columns["value"], field, spell(stated.value, field, in_table=True) if stated else "", stated, unit
            )
            self._validate(at, at, columns["value"], field, help_text(field))
            if numeric:
                self.sheet.write(at, columns["unit"], unit, self.styles["label"])
            self._text(at, columns["help"], help_text(field), "help")
            provenance = differences(stated.provenance) if stated else {}
            for part in parts.values():
                self._put(at, columns[part.name], part, provenance.get(part.name, ""))
        for part in parts.values():
            self._validate(_HEADING_ROW + 1, _HEADING_ROW + len(fields), columns[part.name], part, help_text(part))
        self.sheet.set_row(_HEADING_ROW - 1, 4)
        self.sheet.fit_to_pages(1, 0)

    def _validate(self, top: int, bottom: int, column: int, field: Field, words: str) -> None:
        rule = {"validate": "list", "source": list(field.choices)} if field.choices else {"validate": "any"}
        prompt = {"input_title": field.label[:32], "input_message": words[:255]}
        self.sheet.data_validation(top, column, bottom, column, rule | prompt)

    def _put(
        self, row: int, column: int, field: Field, text: str, stated: Stated | None = None, unit: str = ""
    ) -> None:
        role = "number" if field.kind.numeric else "date" if field.kind is Kind.DATE else "text"
        style = self.styles[role]
        number = in_unit(stated.value, field.kind, unit) if stated and isinstance(stated.value, float) else None
        if not text:
            self.sheet.write_blank(row, column, None, style)
        elif number and len(number) < 12 and not (unit == "%" and 0 < float(number) < 1):
            self.sheet.write_number(row, column, float(number), style)
        elif field.kind is Kind.DATE:
            self.sheet.write_datetime(row, column, date.fromisoformat(text), style)
        elif len(text) > MAX_TEXT:
            message = f"{len(text):,} characters of {field.name} do not fit a cell"
            raise WorkbookError(Problem(self.file, message, "Write it as .yaml or .json"))
        else:
            self._text(row, column, text, role)

    def _column(self, column: int, heading: str, width: int) -> None:
        self.widths[column] = width
        self.sheet.set_column(column, column, width)
        self._text(_HEADING_ROW, column, heading, "heading")

    def _text(self, row: int, column: int, text: str, role: str) -> None:
        """Write text, and make its row tall enough for it."""
        self.sheet.write_string(row, column, not_rich(text), self.styles[role])
        scale = _STYLES[role].get("font_size", 11) / 11
        lines = _lines(text, self.widths[column] / scale - 1)
        height = min(lines, _MAX_LINES) * _LINE_HEIGHT * scale + 3
        if lines > 1 and height > self.heights.get(row, 0):
            self.heights[row] = height
            self.sheet.set_row(row, height)
