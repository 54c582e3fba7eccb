"""A workbook is small enough to read, and easy to trace."""

import re

import pytest

from tests.support.cells import Cells
from tests.support.examples import EXAMPLES, built, example_evaluation
from tests.support.fitted import cell, fitted_bytes, longest_chain, opened, page_count, printed_pages
from workbook.formats.xlsx.addresses import parse_area
from workbook.model.fields import FIELDS

# Visible sheets, printed pages, formulas, and the longest formula.
LIMITS = {"worked": (14, 12, 1300, 200), "five-years": (14, 12, 1500, 200), "cluster-1024": (18, 22, 3000, 300)}


@pytest.mark.parametrize("name", LIMITS)
def test_it_is_within_its_limits(name):
    sheets, pages, count, longest = LIMITS[name]
    formulas = Cells(fitted_bytes(name)).formulas.values()
    assert sum(sheet.sheet_state == "visible" for sheet in opened(name)) <= sheets
    assert sum(map(page_count, opened(name))) <= pages
    assert len(formulas) <= count
    assert max(map(len, formulas)) + len("=") <= longest


@pytest.mark.parametrize("name", LIMITS)
def test_each_printed_page_can_be_read_and_the_first_is_the_whole_approval(name, libreoffice):
    pages = printed_pages(libreoffice.save(fitted_bytes(name), to="pdf"))
    assert [page[:40] for page in pages if re.search(r"###|#[A-Z/0]+[!?]|\b0\.0000\b(?!\d)", page)] == []
    assert all(words in pages[0] for words in ("Read throughput", "Checks that fail", "Approved by"))
    assert not any(words in page for page in pages for words in ("Input check", "Contents", "Input, as issued"))


def test_read_throughput_is_at_most_ten_hops_from_any_input():
    book = opened("worked")
    start = next(row[1].coordinate for row in book["Summary"].rows if row[0].value == "Read throughput")
    chain = longest_chain(book, ("Summary", start), ignored={"input_fault"})
    assert 5 <= len(chain) - 1 <= 10, chain


def test_its_formulas_read_like_the_method():
    formulas = Cells(fitted_bytes("worked")).formulas

    def of(*path):
        area = parse_area(cell("worked", *path), "")
        return formulas[area.sheet, area.local()]

    assert "IFERROR(read_cold+restore_demand," in of("site.read_burst")
    assert re.search(r"\w8\*gb_per_tb\*\(1-\w8\)/\w8", of("jobs.read_warm", 1))
    assert any(each.count("+$B$") == 7 for each in formulas.values())  # the stages but for the read, in one sum
    assert [key for key, formula in formulas.items() if re.search(r"[*/](1000|8|86400|24|10\^12)\b", formula)] == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_messages_use_labels(name):
    names = {field for fields in FIELDS.values() for field in fields if "_" in field}
    texts = [value for value in Cells(fitted_bytes(name)).values.values() if isinstance(value, str) and " " in value]
    messages = [text for text in texts if re.search("needs |^fail|^–", text)]
    assert messages
    assert [text for text in messages if names.intersection(re.findall(r"\w+", text))] == []


@pytest.mark.parametrize("name", LIMITS)
def test_each_line_of_a_ledger_links_to_its_operands(name):
    book = opened(name)
    for title in ("Reads", "Checkpoints", "Network", "Capacity"):
        for row in book[title].iter_rows(min_row=5):
            if row[-1].value in book.defined_names and "_required" not in row[-1].value and row[1].data_type == "f":
                links = [each for each in row if each.hyperlink]
                assert links, (title, row[0].value)
                for link in links:
                    area = parse_area(link.hyperlink.location, "")
                    label = link.value.removeprefix("→ ").removeprefix(f"{area.sheet}: ")
                    assert any(each.startswith(label) for each in _labels(book[area.sheet], area)), link.value


def _labels(sheet, area):
    """The texts at the start of a cell's row and at the top of its column."""
    places = [(area.top, 1), (5, area.left), (5, area.left + 1), (area.top - 1, area.left), (area.top - 1, 4)]
    return [str(sheet.cell(*place).value) for place in places]


def test_a_total_shows_the_jobs_that_make_it_up():
    cells = Cells(fitted_bytes("worked"))
    top = next(row[0].row for row in opened("worked")["Reads"].rows if row[0].value == "Cold reads, by job")
    parts = [(cells[f"Reads!A{row}"], cells[f"Reads!B{row}"]) for row in range(top + 1, top + 5)]
    assert parts == [("A", 10), ("B", 10), ("C", 3), ("All other jobs", 0)]


def test_unused_inputs_are_collapsed_and_what_reviewers_try_is_not():
    book = opened("worked")
    groups = [each for each in book["Jobs"].column_dimensions.values() if each.hidden and each.outlineLevel]
    hidden = {book["Jobs"].cell(7, column).value for each in groups for column in range(each.min, each.max + 1)}
    assert {"nodes", "expansion"} <= hidden
    assert not hidden & {"read_bytes", "hit_rate", "retained", "notes", "instances", "checkpoint_mode", "drain_window"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_site_figure_has_a_defined_name_just_if_it_has_a_cell(name):
    names = {key: each.attr_text.replace("$", "") for key, each in opened(name).defined_names.items()}
    for figure in example_evaluation(name).model.listed("site"):
        assert names.get(figure.name) == cell(name, figure.id), figure.name


def test_it_holds_a_timeline_years_and_advice_only_for_a_plan_that_uses_them():
    def sheets(name):
        return built(example_evaluation(name)).blueprint.sheets

    assert ["timeline" in sheets(name) for name in ("worked", "blackwell-300b")] == [False, True]
    assert "years" not in sheets("worked")
    assert sheets("five-years")["years"].size == 10
    assert [bool(cell(name, "jobs.daly_interval", 1)) for name in ("worked", "cluster-512")] == [False, True]


def test_the_manifest_says_what_was_fitted():
    fit = built(example_evaluation("worked")).manifest.fit
    assert "jobs.hit_rate" in fit["live"]
    assert "jobs.nodes" not in fit["live"]
    assert (fit["slots"], fit["scheduled"], fit["full"]) == ({"overlaps": 0, "recovery": 1}, False, False)
