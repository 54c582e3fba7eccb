"""What a reviewer finds in an example's workbook."""

import io
import math
import re
import subprocess
from functools import cache

import openpyxl
from openpyxl.utils import range_boundaries

from tests.support.cells import Cells
from tests.support.examples import built, example_evaluation, workbook_bytes
from workbook.calculation.dependencies import ValueKey
from workbook.calculation.evaluation import Reading
from workbook.formats.xlsx.addresses import parse_area
from workbook.sheets.blueprint import Target
from workbook.sheets.cell_values import CellValues

_REFERENCE = re.compile(r"(?:('[^']+'|\w+)!)?(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)|\b([a-z]\w+)")


def fitted_bytes(name):
    return workbook_bytes(example_evaluation(name))


def cell(example, id, row=0):
    """The address of an input or a figure, such as "jobs.hit_rate" in row 1."""
    evaluation = example_evaluation(example)
    return built(evaluation).cell(Reading(evaluation.model[id], ValueKey(id, row), None, ""))


def typing(place, value):
    """The edit that types a value or a formula, or clears the cell."""
    if value is None:
        return "clear", place
    return "set_formula" if str(value).startswith("=") else "set_value", place, value


class Shown:
    """An example's workbook as a program saved it. No row of its summary may have moved."""

    def __init__(self, example, data):
        self.cells, self.workbook = Cells(data), built(example_evaluation(example))

    def value_at(self, area):
        return self.cells[area.address()]

    def at(self, sheet, column, line):
        return self.value_at(self.workbook.placement.area(Target(sheet, column, line)))

    def summary(self, line, column="value"):
        return self.at("summary", column, line)

    @property
    def notice(self):
        return self.summary("inputs", "label")

    def named_numbers(self):
        """The numbers behind the defined names of figures."""
        blueprint, area = self.workbook.blueprint, self.workbook.placement.area
        homes = {name: home for name, home in blueprint.names.items() if f"site.{name}" in blueprint.reported}
        assert "read_required" in homes
        values = {name: self.value_at(area(home)) for name, home in homes.items()}
        return {name: value for name, value in values.items() if isinstance(value, float)}


class Calculated(Shown):
    """The same after one cell is typed in, by the formula engine. That is twenty times quicker than LibreOffice."""

    def __init__(self, example, place, value):
        self.workbook = built(example_evaluation(example))
        self._engine = CellValues(self.workbook.placement, self.workbook.evaluation.inventory).engine
        put = self._engine.put_formulas if str(value).startswith("=") else self._engine.put_values
        put(*parse_area(place, "")[:3], [float(value) if isinstance(value, int) else value])
        self._engine.calculate()

    def value_at(self, area):
        return self._engine.get(*area[:3])[0]


@cache
def opened(name):
    return openpyxl.load_workbook(io.BytesIO(fitted_bytes(name)))


def page_count(sheet):
    """The A4 pages that a sheet prints on, by its print set-up and the sizes that the file gives its rows and columns.

    A program's own count depends on the fonts that are installed.
    """
    if sheet.sheet_state != "visible":
        return 0
    left, top, right, bottom = range_boundaries(sheet.print_area.rpartition("!")[2])
    if not any(cell.value for row in sheet.iter_rows(top, bottom, left, right) for cell in row):
        return 0
    setup, margins = sheet.page_setup, sheet.page_margins
    across = int(setup.fitToWidth or 1)
    if setup.fitToHeight != 0:
        return across
    paper = (842, 595) if setup.orientation == "landscape" else (595, 842)
    columns = [each for each in sheet.column_dimensions.values() if not each.hidden]
    width = sum(each.width * 5.25 for each in columns for at in range(each.min, each.max + 1) if left <= at <= right)
    rows = [sheet.row_dimensions[at] for at in range(top, bottom + 1)]
    height = sum(row.height or 15 for row in rows if not row.hidden)
    scale = min(1, across * (paper[0] - 72 * (margins.left + margins.right)) / width)
    return across * math.ceil(height * scale / (paper[1] - 72 * (margins.top + margins.bottom)))


def printed_pages(pdf):
    """The text of each page."""
    text = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True).stdout
    return text.decode().split("\f")[:-1]


def longest_chain(book, start, ignored):
    """The cells from one to its farthest input, by way of what each formula reads. `ignored` names are not followed."""

    @cache
    def chain_from(sheet, address):
        cell = book[sheet][address]
        if cell.data_type != "f":
            return [(sheet, address)] if not cell.protection.locked else []
        chains = [[]]
        for title, cells, name in _REFERENCE.findall(re.sub(r'"[^"]*"', "", cell.value)):
            if name in ignored:
                continue
            if name:
                title, cells = next(book.defined_names[name].destinations)
            found = book[title.strip("'") or sheet][cells.replace("$", "")]
            rows = found if isinstance(found, tuple) else [[found]]
            chains += [chain_from(each.parent.title, each.coordinate) for row in rows for each in row]
        longest = max(chains, key=len)
        return [(sheet, address), *longest] if longest else []

    return chain_from(*start)
