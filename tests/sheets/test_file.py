"""The mistakes for which Excel offers to repair a file, and the rules that the workbook is built by."""

import io
import re
import zipfile
from functools import cache
from itertools import combinations

import openpyxl
import pytest
from lxml import etree
from openpyxl.formula import Tokenizer
from openpyxl.utils import FORMULAE

from tests.support.cells import Cells
from tests.support.examples import evaluate, example_bytes, workbook_bytes

INPUT_SHEETS = {"Jobs", "Data", "Site", "Schedule", "Scenarios", "Provenance"}
BANNED = {"OFFSET", "INDIRECT", "NOW", "TODAY", "RAND", "RANDBETWEEN", "CELL", "INFO"}


@cache
def built(which):
    if which == "example":
        return example_bytes("cluster-512")
    # The most overlaps and scenarios make the longest formulas, and this text the longest cells.
    names = [f"job {n} \x07 <&> '\"" for n in range(3)]
    saves = {"checkpoint_size": "1 TB", "checkpoint_interval": "1 h", "checkpoint_pause": "1 min", "retained": 1}
    inventory = {
        "title": "=" + "t" * 300,
        "jobs": [{"name": name, "notes": "n" * 32_767, **saves} for name in names],
        "schedule": {"enforced_by": "Slurm", "overlaps": {f"overlap {n}": [names[n % 3]] for n in range(50)}},
        "recovery": [{"name": f"failure {n}", "rto": "1 h", "restore_rate": "1 GB/s"} for n in range(50)],
    }
    return workbook_bytes(evaluate(inventory))


@cache
def opened(which):
    return openpyxl.load_workbook(io.BytesIO(built(which)))


@pytest.fixture(params=["example", "at the limits"])
def which(request):
    return request.param


def test_every_part_is_xml_with_cells_in_order_and_styles_that_exist(which):
    with zipfile.ZipFile(io.BytesIO(built(which))) as package:
        parts = {name: etree.fromstring(package.read(name)) for name in package.namelist()}
    styles, strings = len(parts["xl/styles.xml"].find("{*}cellXfs")), len(parts["xl/sharedStrings.xml"])
    sheets = [root for name, root in parts.items() if name.startswith("xl/worksheets/sheet")]
    assert len(sheets) > 12
    for sheet in sheets:
        cells = list(sheet.iter("{*}c"))
        places = [openpyxl.utils.cell.coordinate_to_tuple(cell.get("r")) for cell in cells]
        assert places == sorted(set(places))
        assert all(int(cell.get("s")) < styles for cell in cells)
        assert all(int(cell[0].text) < strings for cell in cells if cell.get("t") == "s")
        *_, right, bottom = openpyxl.utils.range_boundaries(sheet.find("{*}dimension").get("ref"))
        assert all(row <= bottom and column <= right for row, column in places)


def test_formulas_are_short_shallow_and_from_2007(which):
    distinct = {re.sub(r"(?<=[A-Z])\d+\b", "1", formula) for formula in Cells(built(which)).formulas.values()}
    assert len(distinct) > 400
    for formula in distinct:
        assert len(formula) < 8192
        depth = 0
        for token in Tokenizer(f"={formula}").items:
            if token.type == "FUNC":
                depth += 1 if token.subtype == "OPEN" else -1
                assert depth <= 64
                assert token.subtype == "CLOSE" or token.value[:-1] in FORMULAE - BANNED
            assert token.subtype != "TEXT" or len(token.value) <= 255
            assert token.subtype != "RANGE" or "[" not in token.value


def test_every_formula_has_its_value_stored_and_every_cell_fits(which):
    cells = Cells(built(which))
    assert all(cells.values[place] is not None for place in cells.formulas)
    assert max(len(value) for value in cells.values.values() if isinstance(value, str)) <= 32_767
    assert not cells.errors()


def test_names_titles_validations_and_merges_are_within_excels_limits(which):
    book = opened(which)
    assert all(re.fullmatch(r"[a-z]{4,}|[a-z]+(_[a-z0-9]+)+", name) and len(name) <= 255 for name in book.defined_names)
    for sheet in book:
        assert len(sheet.title) <= 31
        assert all(one.isdisjoint(other) for one, other in combinations(sheet.merged_cells.ranges, 2))
        for rule in sheet.data_validations.dataValidation:
            assert all(len(text or "") <= 255 for text in (rule.formula1, rule.prompt, rule.error))
            assert 0 < len(rule.promptTitle) <= 32


def test_inputs_are_open_with_help_and_calculations_are_locked_without_a_password():
    book = opened("example")
    assert {sheet.title for sheet in book if not sheet.protection.sheet} == INPUT_SHEETS
    assert not any(sheet.protection.password for sheet in book)
    for title in INPUT_SHEETS:
        sheet = book[title]
        inputs = [
            cell for row in sheet.iter_rows() for cell in row if not cell.protection.locked and cell.data_type != "f"
        ]
        assert inputs and all(cell.border.left.style for cell in inputs)
        assert all(
            any(cell.coordinate in rule for rule in sheet.data_validations.dataValidation) for cell in inputs[::7]
        )


def test_no_formula_is_an_array_formula_and_no_protected_sheet_has_a_collapsed_group(which):
    with zipfile.ZipFile(io.BytesIO(built(which))) as package:
        sheets = [package.read(name) for name in package.namelist() if name.startswith("xl/worksheets/sheet")]
    assert not any(b't="array"' in sheet for sheet in sheets)
    assert {(b"<sheetProtection" in sheet, b'hidden="1"' in sheet) for sheet in sheets} <= {
        (True, False),
        (False, True),
        (False, False),
    }


def test_it_opens_on_a_one_page_summary_with_frozen_headings_and_charts():
    book = opened("example")
    assert book.active.title == "Summary"
    assert book.active.sheet_properties.pageSetUpPr.fitToPage
    assert all(sheet.freeze_panes for sheet in book.worksheets[1:] if sheet.sheet_state == "visible")
    links = {cell.hyperlink.location for row in book.active.iter_rows() for cell in row if cell.hyperlink}
    assert {link.rpartition("!")[0].strip("'") for link in links} == set(book.sheetnames) - {"Summary", "Manifest"}
    charted = {sheet.title for sheet in book if sheet._charts}
    assert charted == {"Reads", "Checkpoints", "Capacity", "Recovery", "Years"}


def test_the_read_chart_is_bound_to_the_read_figures():
    book = openpyxl.load_workbook(io.BytesIO(example_bytes("worked")), data_only=True)
    values = book["Reads"]._charts[0].series[0].val.numRef
    assert [cell.value for (cell,) in book["Reads"][values.f.partition("!")[2].replace("$", "")]] == [8, 23, 33, 33]
    assert [float(point.v) for point in values.numCache.pt] == [8, 23, 33, 33]


def test_no_formula_hides_a_changeable_constant():
    # Counts, conversions of units, digits to round to, and the terms of Daly's series.
    harmless = {0, 1, 2, 3, 6, 8, 9, 10, 12, 24, 1000, 86400}
    for (title, _), formula in Cells(built("example")).formulas.items():
        if title not in ("Summary", "Checks") and "data_name" not in formula:  # these count their own lines
            numbers = {float(token.value) for token in Tokenizer(f"={formula}").items if token.subtype == "NUMBER"}
            assert numbers <= harmless, formula
