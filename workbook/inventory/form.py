"""An inventory as an .xlsx form: a sheet for each section, with units, help and drop-down lists."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

from ..formats.kinds import Kind
from ..formats.numbers import in_unit, natural
from ..formats.tables.records import needs_apostrophe
from ..formats.xlsx.writer import BookWriter, Look, packed
from ..model.fields import ADJUSTABLE, FIELDS, TABLES, TIERS, Field
from .limits import MAX_ROWS, VERSION
from .own_requirements import REQUIREMENT_FIELDS
from .records import Inventory, Option, OwnRequirement, Range, Row, Scalar, Stated, row_name
from .spelling import RowRanges, column_names, differences, help_text, ranges_by_row, spell, spelled_ends, spelled_rows
from .table_tree import ADJUSTMENT_FIELDS, OPTION_FIELDS, TIER_FIELDS
from .values import PROVENANCE_FIELDS, RANGE_ENDS

_SHEETS = {
    "jobs": "One row for each class of job, with the values of one instance. Leave empty what does not apply.",
    "overlaps": "Jobs that may run together, with commas between their names. Schedule says what keeps them apart.",
    "data": "One row for each data set, or other data that takes space.",
    "recovery": "One row for each failure to recover from.",
    "site": "The network, the nodes and their prices.",
    "tiers": "How each tier of storage is protected and priced.",
    "boundaries": "Where the figures hold, in words.",
    "environment": "What suppliers ask first about the site.",
    "schedule": "Without a policy here, every job is taken to overlap with every other.",
    "adjustments": "Figures that an approved decision raises. Type a value with its unit.",
    "plan": "The title, and the provenance of every value that states none of its own.",
}
_OF_REQUIREMENTS = "Your own requirements, which the tender asks beside those that the jobs give."
_OF_OPTIONS = "Other plans to compare with this one. One row for each value that an option changes."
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
    Kind.PURCHASE_PRICE: "per TB",
    Kind.RATE_PRICE: "per GB/s",
    **dict.fromkeys((Kind.COUNT, Kind.RATIO, Kind.DAILY, Kind.COST), ""),
}
_AS_TYPED: Look = {"num_format": "@"}  # so that 007 and =x stay as they are typed
_NUMBER: Look = {"align": "center"}
_DATE: Look = {"num_format": "yyyy-mm-dd", "align": "left"}
_HEADING_ROW = 4
_SPARE_ROWS = 12
_PAGE_WIDTH = 240  # characters across a printed page


def form_bytes(inventory: Inventory) -> bytes:
    book = BookWriter(inventory.file, "Storage inventory")
    for section, about in _SHEETS.items():
        if section == "adjustments" and not inventory.adjusted:
            continue
        sheet, ranges = _FormSheet(book, section, about), ranges_by_row(inventory, section)
        if section in TABLES:
            sheet.table(inventory.tables[section], FIELDS[section], MAX_ROWS[section], ranges)
        elif section == "tiers":
            tiers = [{"name": Stated(tier), **inventory.singles[tier]} for tier in TIERS]
            sheet.table(tiers, TIER_FIELDS, len(TIERS), ranges_by_row(inventory, *TIERS))
        elif section == "adjustments":
            sheet.table(
                [_adjustment(inventory, each) for each in inventory.adjusted],
                ADJUSTMENT_FIELDS,
                len(ADJUSTABLE),
                ranges,
            )
        elif section == "plan":
            fields = FIELDS["plan"] | PROVENANCE_FIELDS | {"version": _VERSION}
            sheet.listed(inventory.singles["plan"] | {"version": Stated(float(VERSION))}, fields, {}, {})
        else:
            sheet.listed(inventory.singles[section], FIELDS[section], PROVENANCE_FIELDS, ranges.get(section, {}))
    if inventory.options:
        _FormSheet(book, "options", _OF_OPTIONS).options(inventory.options)
    if inventory.requirements:
        _FormSheet(book, "requirements", _OF_REQUIREMENTS).requirements(inventory.requirements)
    return packed(book.close())


def _adjustment(inventory: Inventory, figure: str) -> Row:
    row = {"name": Stated(figure), **inventory.singles[figure]}
    return row | {"value": Stated(spell(row["value"].value, FIELDS[figure]["value"]))} if "value" in row else row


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


class _FormSheet:
    def __init__(self, book: BookWriter, section: str, about: str) -> None:
        self.sheet = book.add_page(section.title(), section.title(), [])
        # From the second column, since the first is frozen and is printed on every page.
        self.sheet.put(1, 2, about, "about")
        if section in ("jobs", "data", "recovery", "site", "tiers"):
            self.sheet.put(2, 2, _UNIT_HINT, "about")
        self.sheet.worksheet.freeze_panes(_HEADING_ROW, 1)

    def table(self, rows: list[Row], fields: Mapping[str, Field], limit: int, ranges: RowRanges) -> None:
        """A column for each field, with its help above its heading."""
        records = spelled_rows(rows, fields, ranges)
        first, shown = _HEADING_ROW + 1, min(len(rows) + _SPARE_ROWS, limit)
        for column, name in enumerate(column_names(records, fields, every_field=True), 1):
            own, _, part = name.partition(".")
            field = fields[own] if part in RANGE_ENDS else fields.get(name) or PROVENANCE_FIELDS[part or own]
            unit = _unit_for(
                field, [row[field.name].value for row in rows if field.name in row and field is fields.get(own)]
            )
            heading = f"{name}\n({unit})" if unit else name
            width = _width(field, heading, [record.get(name, "") for record in records])
            words = help_text(field) if "." not in name else f"{field.label} of {name.partition('.')[0]} alone."
            if part in RANGE_ENDS:
                words = f"How {part} {own} may turn out."
            elif fields is TIER_FIELDS and field.judgement:
                words = f"{field.about}. Default: {field.default_words} on shared, else 0%."
            self._column(column, heading, width)
            self.sheet.put(_HEADING_ROW - 1, column, words, "words", valign="bottom")
            self._validate(first, first + limit - 1, column, field, words)
            for at in range(shown):
                row, record = (rows[at], records[at]) if at < len(rows) else ({}, {})
                stated = row.get(name)
                if part in RANGE_ENDS and name in record:
                    stated = Stated(getattr(ranges[row_name(row)][own], part))
                self._put(first + at, column, field, record.get(name, ""), stated, unit)
        self.sheet.worksheet.repeat_rows(_HEADING_ROW - 2, _HEADING_ROW - 1)
        self.sheet.worksheet.repeat_columns(0)
        self.sheet.worksheet.fit_to_pages(math.ceil(sum(self.sheet.widths.values()) / _PAGE_WIDTH), 0)

    def requirements(self, rows: Sequence[OwnRequirement]) -> None:
        first = _HEADING_ROW + 1
        for column, (name, field) in enumerate(REQUIREMENT_FIELDS.items(), 1):
            self._column(column, name, 70 if name == "text" else 18)
            self.sheet.put(_HEADING_ROW - 1, column, help_text(field), "words", valign="bottom")
            values = [*(each.stated().get(name) for each in rows), *[None] * _SPARE_ROWS]
            self._validate(first, first + len(values) - 1, column, field, help_text(field))
            look = _NUMBER if field.kind.numeric else {**_AS_TYPED, "text_wrap": True}
            self.sheet.constants(first, column, "input", values, **look)

    def listed(
        self, row: Row, fields: Mapping[str, Field], parts: Mapping[str, Field], ranges: Mapping[str, Range]
    ) -> None:
        """A row for each field."""
        numeric = any(field.kind.numeric for field in fields.values() if field is not _VERSION)
        widths = {"field": 26, "value": 18 if numeric else 50, **({"unit": 14} if numeric else {}), "help": 50}
        widths |= dict.fromkeys(RANGE_ENDS if ranges else (), 14)
        widths |= {name: 20 if part.kind is Kind.TEXT else 12 for name, part in parts.items()}
        columns = {name: column for column, name in enumerate(widths, 1)}
        for name, column in columns.items():
            self._column(column, name, widths[name])
        for at, (name, field) in enumerate(fields.items(), _HEADING_ROW + 1):
            stated = row.get(name)
            unit = _unit_for(field, [stated.value] if stated else [])
            self.sheet.put(at, columns["field"], name, "label")
            self._put(
                at, columns["value"], field, spell(stated.value, field, in_table=True) if stated else "", stated, unit
            )
            self._validate(at, at, columns["value"], field, help_text(field))
            if numeric:
                self.sheet.put(at, columns["unit"], unit, "unit")
            self.sheet.put(at, columns["help"], help_text(field), "wide-words")
            texts = spelled_ends(ranges[name], field) if name in ranges else {}
            for end in RANGE_ENDS if ranges and field.kind.numeric else ():
                number = Stated(getattr(ranges[name], end)) if texts else None
                self._put(at, columns[end], field, texts.get(end, ""), number, unit)
            provenance = differences(stated.provenance) if stated else {}
            for part in parts.values():
                self._put(at, columns[part.name], part, provenance.get(part.name, ""))
        for part in parts.values():
            self._validate(_HEADING_ROW + 1, _HEADING_ROW + len(fields), columns[part.name], part, help_text(part))
        self.sheet.set_height(_HEADING_ROW - 1, 4)

    def options(self, options: Mapping[str, Option]) -> None:
        rows = [(name, *pair) for name, option in options.items() for pair in option or [("", "")]]
        rows = [(f"'{name}" if needs_apostrophe(name) else name, path, text) for name, path, text in rows]
        for column, field in enumerate(OPTION_FIELDS.values(), 1):
            self._column(column, field.name, 40)
            self.sheet.put(_HEADING_ROW - 1, column, help_text(field), "words", valign="bottom")
            for at, row in enumerate([*rows, *[("", "", "")] * _SPARE_ROWS], _HEADING_ROW + 1):
                self._put(at, column, field, row[column - 1])

    def _validate(self, top: int, bottom: int, column: int, field: Field, words: str) -> None:
        rule = {"validate": "list", "source": list(field.choices)} if field.choices else {"validate": "any"}
        self.sheet.validate(top, bottom, column, rule, field.label, words)

    def _put(
        self, row: int, column: int, field: Field, text: str, stated: Stated | None = None, unit: str = ""
    ) -> None:
        look = _NUMBER if field.kind.numeric else _AS_TYPED
        if field.kind is Kind.DATE:
            look = _DATE
        number = in_unit(stated.value, field.kind, unit) if stated and isinstance(stated.value, float) else None
        content: float | date | str = text
        if number and len(number) < 12 and not (unit == "%" and 0 < float(number) < 1):
            content = float(number)
        elif text and field.kind is Kind.DATE:
            content = date.fromisoformat(text)
        self.sheet.constants(row, column, "input", [content], **look)

    def _column(self, column: int, heading: str, width: int) -> None:
        self.sheet.set_width(column, width)
        self.sheet.put(_HEADING_ROW, column, heading, "column-label", valign="top")
