"""What a reviewer finds in a fitted workbook, read from the file alone."""

import io
import math
import re
import statistics
import subprocess
from functools import cache

import openpyxl
from openpyxl.formula.translate import Translator
from openpyxl.utils import range_boundaries

from tests.support.cells import Cells
from tests.support.examples import example_evaluation, workbook_bytes

_REFERENCE = re.compile(r"(?:('[^']+'|\w+)!)?(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)|\b([a-z]\w+)")


def fitted_bytes(name):
    return workbook_bytes(example_evaluation(name))


@cache
def opened(name):
    return openpyxl.load_workbook(io.BytesIO(fitted_bytes(name)))


def formula_lengths(data):
    """The length of each formula, with those that are fills of one another counted once."""
    once = {}
    for (sheet, address), formula in Cells(data).formulas.items():
        column = address.rstrip("0123456789")
        moved = Translator(f"={formula}", address).translate_formula(f"{column}1000")
        once[sheet, column, moved] = len(formula) + 1
    return statistics.median(once.values()), max(once.values())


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


def shortest_path(book, start, is_goal):
    """The cells from one to the nearest goal, by way of what each formula reads."""

    def read_by(sheet, address):
        formula = book[sheet][address].value
        formula = (
            re.sub(r'"[^"]*"', "", getattr(formula, "text", formula)) if book[sheet][address].data_type == "f" else ""
        )
        for title, cells, name in _REFERENCE.findall(formula):
            if name:
                title, cells = next(book.defined_names[name].destinations)
            found = book[title.strip("'") or sheet][cells.replace("$", "")]
            rows = found if isinstance(found, tuple) else [[found]]
            yield from ((cell.parent.title, cell.coordinate) for row in rows for cell in row)

    paths, seen = [[start]], {start}
    for path in paths:
        if is_goal(*path[-1]):
            return path
        new = [cell for cell in dict.fromkeys(read_by(*path[-1])) if cell not in seen]
        seen.update(new)
        paths += [[*path, cell] for cell in new]
    return None
