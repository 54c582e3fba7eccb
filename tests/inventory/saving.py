"""Saves a table of jobs in each format, without the product's own writers."""

import csv
import io
import json

import openpyxl
import pytest
import yaml

from workbook.errors import WorkbookError
from workbook.inventory.read import read_inventory

TABLE_FORMATS = ("csv", "semicolons.csv", "tsv", "xlsx")
TEXT_FORMATS = ("yaml", "json", "csv", "semicolons.csv", "tsv")
FORMATS = ("yaml", "json", *TABLE_FORMATS)


def as_text(rows, form):
    if form in ("yaml", "json"):
        data = {"jobs": [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]}
        if form == "json":
            return json.dumps(data, indent=1, ensure_ascii=False)
        return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)
    out = io.StringIO()
    delimiter = {"csv": ",", "semicolons.csv": ";", "tsv": "\t"}[form]
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return out.getvalue()


def save_sheets(path, sheets):
    """A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for r, row in enumerate(rows, 1):
            for c, content in enumerate(row, 1):
                value, form = content if isinstance(content, tuple) else (content, None)
                cell = sheet.cell(r, c, value)
                if form:
                    cell.number_format = form
    book.save(path)
    return path


def save(folder, rows, form):
    path = folder / f"jobs.{form}"
    if form == "xlsx":
        return save_sheets(path, {"Sheet1": rows})
    path.write_bytes(as_text(rows, form).encode())
    return path


def write(folder, text, name="plan.yaml"):
    path = folder / name
    path.write_bytes(text.encode())
    return path


def one_job(**fields):
    return [["name", *fields], ["A", *fields.values()]]


def values(inventory, section="jobs"):
    return [{name: stated.value for name, stated in row.items()} for row in inventory.tables[section]]


def problems(path, *settings):
    with pytest.raises(WorkbookError) as raised:
        read_inventory(path, settings)
    return raised.value.problems
