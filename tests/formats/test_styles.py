"""What LibreOffice and Gnumeric display, in every number format of every workbook that we write."""

import csv
import io
import re
import zipfile

import pytest
import xlsxwriter
from lxml import etree

from tests.procurement.bids.test_award import AWARD_TERMS, PLAN, TENDER
from tests.support.examples import built, evaluate, example_evaluation, workbook_bytes
from workbook.calculation.evaluation import Evaluation
from workbook.formats.kinds import Kind
from workbook.formats.xlsx.styles import FINER_FORMATS, cell_format
from workbook.inventory.write import inventory_bytes
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.comparison_book import comparison_bytes
from workbook.procurement.bids.response_sheet import response_sheet_bytes

NUMBERS = (-1.2345e12, -600, -1.5, -0.5, -0.05, -2e-6, 0, 2e-6, 0.05, 0.5, 1.5, 12_345.678, 1.2345e12)


def formats_in(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = [name for name in package.namelist() if "styles" in name or "charts/chart" in name]
        roots = [etree.fromstring(package.read(name)) for name in parts]
    return {each.get("formatCode") for root in roots for each in root.iter("{*}numFmt")}


def every_format():
    plan = Evaluation(PLAN)
    books = [workbook_bytes(example_evaluation(name), False) for name in ("five-years", "overloaded")]
    books += [inventory_bytes(PLAN, ".xlsx"), response_sheet_bytes(plan, "")]
    books.append(comparison_bytes(Comparison(plan, sorted(TENDER.glob("*.csv")), AWARD_TERMS)))
    declared = {cell_format(f"{role}:{kind.name}")["num_format"] for role in ("figure", "input") for kind in Kind}
    return sorted(set(FINER_FORMATS).union(declared, *map(formats_in, books)) - {"@", "yyyy-mm-dd"})


def displayed(program, data):
    """The rows of the first sheet, as the program shows them."""
    return list(csv.reader(io.StringIO(program.save(data, to="csv").decode())))


def says(text, number):
    """Whether the text is that number, rounded to the digits that it has. A chart labels no 0."""
    if not (found := re.fullmatch(r"(-?[\d,]+)\.?(\d*)(?:E([-+]\d+))?(%?)", text.replace("−", "-"), re.IGNORECASE)):
        return number == 0 and not text
    scale = 10 ** int(found[3] or 0) / (100 if found[4] else 1)
    shown = float(f"{found[1].replace(',', '')}.{found[2]}") * scale
    return abs(shown - number) <= 0.5001 * 10 ** -len(found[2]) * scale + 1e-14 * abs(number)


@pytest.mark.parametrize("program", ["libreoffice", "gnumeric"])
def test_every_format_shows_every_number_with_its_sign(program, request):
    formats, file = every_format(), io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(NUMBERS), 40)
        for row, code in enumerate(formats):
            sheet.write_row(row, 0, NUMBERS, book.add_format({"num_format": code}))
    rows = displayed(request.getfixturevalue(program), file.getvalue())
    cells = [(code, *cell) for code, row in zip(formats, rows, strict=True) for cell in zip(row, NUMBERS, strict=True)]
    assert [(code, text, number) for code, text, number in cells if not says(text, number)] == []
    assert [code for code in formats if re.search(r"\[[<>=]", code)] == []  # programs differ on conditions


def test_a_missed_rto_shows_its_minus(libreoffice):
    rows = displayed(libreoffice, workbook_bytes(example_evaluation("overloaded"), False))
    assert [row[1] for row in rows if row[0] == "Time to spare against the RTO"] == ["-600.0"]


@pytest.mark.parametrize(("rate", "number"), [("2 kB/s", 2e-6), ("4 MB/s", 0.004)])
def test_a_tiny_rate_shows_its_digits(rate, number, libreoffice):
    rows = displayed(libreoffice, built(evaluate({"jobs": [{"name": "slow", "read_rate": rate}]}), False).bytes())
    assert [float(row[1]) for row in rows if row[0] == "Read throughput"] == [number]
