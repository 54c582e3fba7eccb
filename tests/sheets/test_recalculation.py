"""Every stored value is what a real spreadsheet program works out."""

import io
import re
import zipfile

import pandas
import pytest

from tests.support.cells import Cells
from tests.support.examples import built, evaluate, example_bytes, example_evaluation, random_evaluation, workbook_bytes
from tests.support.figures import differences, figure_readings

TIMELINE_PEAK = "site", "", "timeline_peak"


def plain(value):
    """A program may save an empty text or a 0 as a blank. Gnumeric writes a number in a text with up to 20 digits."""
    if isinstance(value, str):
        return re.sub(r"\d+\.\d{15,}", lambda found: f"{float(found[0]):.15g}", value)
    return value or ""


def disagreements(program, data):
    """Formula cells whose stored value differs from the program's."""
    built, saved = Cells(data), Cells(program.save(data))
    assert len(built.formulas) > 300 and built.errors() == {}
    stored = {key: plain(built.values[key]) for key in built.formulas}
    return differences(stored, {key: plain(saved.values.get(key)) for key in stored})


@pytest.mark.parametrize("name", ["cluster-512", "five-years"])
def test_libreoffice_agrees_on_the_examples(libreoffice, name):
    assert disagreements(libreoffice, example_bytes(name)) == {}


@pytest.mark.parametrize("name", ["worked", "five-years"])
def test_gnumeric_agrees_on_the_examples(gnumeric, name):
    assert disagreements(gnumeric, example_bytes(name)) == {}


@pytest.mark.seeds(1)
def test_gnumeric_agrees_on_the_figures_of_random_inventories_and_gives_no_timeline(gnumeric, seed):
    """The timeline rounds a whole column, which Gnumeric does only in an array formula."""
    workbook = built(random_evaluation(seed))
    cells = Cells(gnumeric.save(workbook_bytes(workbook.evaluation)))
    readings = {key: each for key, each in figure_readings(workbook.evaluation).items() if workbook.cell(each)}
    found = {key: cells[workbook.cell(each)] for key, each in readings.items()}
    expected = {key: each.value for key, each in readings.items() if each.value is not None}
    left_out = {(expected.get(TIMELINE_PEAK), dash) for dash in ("–", "– not computed")}
    assert set(differences(expected, found).values()) <= left_out


def test_a_wrong_stored_value_would_be_noticed(libreoffice):
    planted = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(example_bytes("worked"))) as built, zipfile.ZipFile(planted, "w") as copy:
        for name in built.namelist():
            copy.writestr(name, re.sub(rb"</f><v>337\.5</v>", b"</f><v>337.6</v>", built.read(name)))
    assert set(disagreements(libreoffice, planted.getvalue()).values()) == {(337.6, 337.5)}


def test_pandas_reads_numbers_from_the_file_as_built():
    evaluation = example_evaluation("worked")
    sheets = pandas.read_excel(io.BytesIO(example_bytes("worked")), sheet_name=None, header=None)
    read = {}
    for key, reading in figure_readings(evaluation).items():
        if reading.value is not None and (area := built(evaluation).area(reading.key.id, reading.key.row)):
            read[key] = sheets[area.sheet].iat[area.top - 1, area.left - 1]
    assert (read["site", "", "read_warm"], read["site", "", "shared_usable"]) == (8, 337.5)
    assert differences(read, {key: reading.value for key, reading in figure_readings(evaluation).items()}) == {}


def test_gnumeric_counts_a_job_whose_name_has_a_line_break(gnumeric):
    evaluation = evaluate({"jobs": [{"name": "two\nlines", "read_rate": "1 GB/s"}]})
    recalculated = Cells(gnumeric.save(workbook_bytes(evaluation)))
    assert recalculated[built(evaluation).area("site.check_ledgers_cover_jobs").address()] == "pass"
