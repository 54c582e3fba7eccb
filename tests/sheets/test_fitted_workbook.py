"""A fitted workbook is small enough to read, easy to trace, and withholds its figures rather than show wrong ones."""

import re

import pytest

from tests.support.cells import Cells
from tests.support.examples import EXAMPLES, built, evaluate, example_evaluation
from tests.support.fitted import fitted_bytes, formula_lengths, opened, page_count, printed_pages, shortest_path
from workbook.calculation.dependencies import ValueKey
from workbook.calculation.evaluation import Reading
from workbook.formats.xlsx.addresses import parse_area
from workbook.model.fields import FIELDS

# Visible sheets, printed pages, formulas, median length and longest formula.
LIMITS = {
    "minimal": (16, 15, 2600, 45, 200),
    "worked": (18, 20, 3000, 45, 200),
    "cluster-512": (25, 34, 5000, 55, 400),
}


def cell(example, path):
    """The cell of an input or a figure, such as ("jobs.hit_rate", 1)."""
    evaluation, key = example_evaluation(example), ValueKey(*path)
    return built(evaluation).cell(Reading(evaluation.model[key.id], key, None, ""))


def summary(cells):
    """The summary's notice, and its headline values by name."""
    rows = {}
    for (sheet, address), value in cells.values.items():
        if sheet == "Summary":
            rows.setdefault(int(re.sub(r"\D", "", address)), []).append(value)
    return rows[4][0], {row[-1]: row[1] for row in rows.values() if len(row) > 5}


def first_check(cells):
    return cells["Checks!A5"], cells["Checks!B5"], cells["Checks!C5"]


@pytest.mark.parametrize("name", LIMITS)
def test_it_is_within_its_limits(name):
    sheets, pages, formulas, median, longest = LIMITS[name]
    assert sum(map(page_count, opened(name))) <= pages
    assert sum(sheet.sheet_state == "visible" for sheet in opened(name)) <= sheets
    assert len(Cells(fitted_bytes(name)).formulas) <= formulas
    found = formula_lengths(fitted_bytes(name))
    assert found[0] <= median
    assert found[1] <= longest


@pytest.mark.parametrize("name", LIMITS)
def test_each_printed_page_can_be_read(name, libreoffice):
    pages = printed_pages(libreoffice.save(fitted_bytes(name), to="pdf"))
    assert [page[:40] for page in pages if re.search(r"###|#[A-Z/0]+[!?]|\b0\.0000\b(?!\d)", page)] == []
    assert not any(page.lstrip().startswith(("Left out", "Queue timeline")) for page in pages)


def test_read_throughput_is_few_hops_from_a_jobs_input():
    def is_read_bytes(sheet, address):
        return f"{sheet}!{address}" == cell("worked", ("jobs.read_bytes", 1))

    book = opened("worked")
    start = next(row[1].coordinate for row in book["Summary"].rows if row[0].value == "Read throughput")
    book.defined_names["input_fault"].attr_text = "Summary!$A$1"  # not by way of the checks
    try:
        path = shortest_path(book, ("Summary", start), is_read_bytes)
    finally:
        opened.cache_clear()
    assert len(path) - 1 <= 7
    assert list(dict.fromkeys(sheet for sheet, _ in path)) == ["Summary", "Reads", "Reads by job", "Jobs"]


def test_its_formulas_read_like_the_method():
    formulas = Cells(fitted_bytes("worked")).formulas

    def of(*path):
        area = parse_area(cell("worked", path), "")
        return formulas[area.sheet, area.local()]

    assert re.fullmatch(r"SUM\('Reads by job'!\$\w\$8:\$\w\$20\)", of("site.read_cold"))
    assert of("site.read_burst") == "read_cold+restore_demand"
    assert re.search(r"\w8\*gb_per_tb\*\(1-\w8\)/\w8", of("jobs.read_warm", 1))
    assert re.fullmatch(r"'By scenario'!\$D\$\d+", of("site.recovery_time"))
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
            if row[-1].value in book.defined_names and row[1].data_type == "f":
                links = [each for each in row if each.hyperlink]
                assert links, (title, row[0].value)
                for link in links:
                    area = parse_area(link.hyperlink.location, "")
                    assert link.value.removeprefix("→ ").removeprefix(f"{area.sheet}: ") in _labels(
                        book[area.sheet], area
                    )


def _labels(sheet, area):
    """The texts at the start of a cell's row and at the top of its column."""
    return [sheet.cell(area.top, 1).value, sheet.cell(5, area.left).value, sheet.cell(5, area.left + 1).value]


def test_a_total_shows_the_jobs_that_make_it_up():
    cells = Cells(fitted_bytes("worked"))
    labels = {
        value: int(address[1:])
        for (sheet, address), value in cells.values.items()
        if sheet == "Reads" and address[0] == "A"
    }
    top = labels["Cold reads, by job"]
    parts = [(cells[f"Reads!A{row}"], cells[f"Reads!B{row}"]) for row in range(top + 1, top + 5)]
    assert parts == [("A", 10), ("B", 10), ("C", 3), ("All other jobs", 0)]


def test_unused_inputs_are_collapsed_and_the_last_sheet_says_what_is_left_out():
    book = opened("worked")
    groups = [each for each in book["Jobs"].column_dimensions.values() if each.hidden and each.outlineLevel]
    hidden = {book["Jobs"].cell(7, column).value for each in groups for column in range(each.min, each.max + 1)}
    assert {"nodes", "expansion", "checkpoint_mode"} <= hidden
    assert not hidden & {"read_bytes", "hit_rate", "cold_read_rate", "retained", "notes"}
    assert book.sheetnames[-2:] == ["Left out", "Manifest"]
    assert cell("worked", ("site.nearline_usable",)).startswith("'Left out'!")


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_site_figure_keeps_its_defined_name(name):
    evaluation, names = example_evaluation(name), opened(name).defined_names
    for figure in evaluation.model.listed("site"):
        assert names[figure.name].attr_text.replace("$", "") == cell(name, (figure.id,))


FAULTS = {
    "a needed input cleared": (("jobs.read_window", 2), None, "Must be filled in"),
    "text for a number": (("jobs.read_bytes", 1), "1.2 TB", "Must be a number"),
    "a share above 100%": (("jobs.hit_rate", 1), 75, "at most 100%"),
    "an error value": (("jobs.retained", 1), "=1/0", "Must be a whole number"),
    "a part of a generation": (("jobs.retained", 1), 2.5, "Must be a whole number"),
    "an empty text where a blank is 0": (("jobs.hit_rate", 2), '=""', "Must be a number"),
    "a pause beyond the interval": (("jobs.checkpoint_pause", 1), 9000, "Must be below"),
    "a total among the rows": (("data.name", 4), "TOTAL", "would count on top"),
    "a name cleared": (("jobs.name", 3), None, "must have a name"),
    "a data row's size cleared": (("data.size", 2), None, "Must be filled in"),
    "the RTO cleared": (("recovery.rto", 1), None, "Must be filled in"),
    "text for a margin": (("site.network_margin", 0), "some", "Must be a number"),
    "an unused column filled in": (("jobs.instances", 1), 2, "rebuild to take this in"),
    "a choice it was not fitted for": (("jobs.checkpoint_mode", 2), "async", "rebuild to take this in"),
    "an unused site input": (("site.write_service", 0), 20, "rebuild to take this in"),
    "an unused scenario input": (("recovery.scope", 1), "node", "rebuild to take this in"),
    "a second scenario": (("recovery.name", 2), "Another", "rebuild to take this in"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_summary_withholds_its_figures_and_names_the_cell(fault, libreoffice):
    path, value, words = FAULTS[fault]
    place = cell("worked", path)
    edit = ("clear", place) if value is None else ("set_formula" if str(value)[0] == "=" else "set_value", place, value)
    cells = Cells(libreoffice.save(fitted_bytes("worked"), [edit]))
    notice, values = summary(cells)
    assert notice.startswith(f"Figures withheld. {place} ")
    assert words in notice
    assert {value for name, value in values.items() if name != "Name"} == {"– withheld"}
    assert first_check(cells)[:2] == ("Every input reaches the ledgers", "fail")
    assert words in first_check(cells)[2]


# The worked example's jobs are in rows 8 to 10, with spare rows to 18 and the end marker in 19. F is the read rate.
MISPLACED = {
    "a row past the end marker": [("set_value", "Jobs!A21", "low"), ("set_value", "Jobs!F21", 5)],
    "a row on the end marker": [("set_value", "Jobs!A19", "last"), ("set_value", "Jobs!F19", 5)],
    "a row beyond the ledgers": [("insert_rows", "Jobs", 8, 12)],
    "the heading deleted": [("delete_rows", "Jobs", 7)],
    "the end marker deleted": [("delete_rows", "Jobs", 19)],
    "every job deleted": [("delete_rows", "Jobs", 8, 3)],
    "the scenario deleted": [("delete_columns", "Scenarios", 4)],
}


@pytest.mark.parametrize("fault", MISPLACED)
def test_it_withholds_them_too_where_a_row_does_not_reach_the_ledgers(fault, libreoffice):
    cells = Cells(libreoffice.save(fitted_bytes("worked"), MISPLACED[fault]))
    notice, values = summary(cells)
    assert notice.startswith(f"Figures withheld. {MISPLACED[fault][0][1].partition('!')[0]}")
    assert {value for name, value in values.items() if name != "Name"} == {"– withheld"}
    assert first_check(cells)[1] == "fail"


def test_jobs_can_be_added_deleted_and_sorted(libreoffice):
    def job(row, **values):
        return [("set_value", cell("worked", (f"jobs.{name}", row)), value) for name, value in values.items()]

    last = parse_area(cell("worked", ("jobs.notes", 11)), "")
    edits = [
        *job(4, name="0 first", read_rate=4),
        ("insert_rows", "Jobs", last.top + 1),  # just above the end marker
        ("set_value", f"Jobs!A{last.top + 1}", "late"),
        ("set_value", last._replace(top=last.top + 1, bottom=last.top + 1, left=6, right=6).address(), 2),
        ("delete_rows", "Jobs", 9),  # B
        ("sort", last._replace(top=8, left=1).address(), 1),
        ("delete_rows", "Data", 9),  # 18 TB
    ]
    notice, values = summary(Cells(libreoffice.save(fitted_bytes("worked"), edits)))
    assert notice.startswith("All inputs are valid")
    # Cold reads of 10 + 3 + 4 + 2, and a restore of 10. Of 240 TB and four generations of 2 TB, 20% stays free.
    assert (values["read_required"], values["shared_usable"]) == (29, (240 + 4 * 2) / 0.8)


@pytest.mark.parametrize("typed", ["days", "seconds"])
def test_a_handy_unit_is_converted_and_can_be_typed_over(libreoffice, typed):
    book, converted = opened("cluster-512"), parse_area(cell("cluster-512", ("jobs.run_length", 1)), "")
    keys = {each.value: each.column_letter for each in book["Jobs"][7]}
    assert (book["Jobs"][f"{keys['sample_size_kb']}10"].value, book["Jobs"][f"{keys['run_length_days']}8"].value) == (
        400,
        60,
    )
    figure = cell("cluster-512", ("jobs.unpruned_size", 1))
    whole = Cells(fitted_bytes("cluster-512"))[figure]
    in_days = f"Jobs!{keys['run_length_days']}8"
    place, value, notice = {
        "days": (in_days, 30, "All inputs"),
        "seconds": (converted.address(), 30 * 86400, f"Note: {in_days} "),
    }[typed]
    cells = Cells(libreoffice.save(fitted_bytes("cluster-512"), [("set_value", place, value)]))
    assert cells[figure] == pytest.approx(whole / 2)
    assert summary(cells)[0].startswith(notice)


def test_an_input_check_of_the_review_sheet_names_that_sheet():
    approval = {"figure": "read_required", "uplift": "5%", "reason": "Minute 1", "approved_by": "Finance"}
    plan = {"jobs": [{"name": "A", "read_rate": "1 GB/s"}], "adjustments": [approval | {"date": "2026-12-01"}]}
    values = Cells(built(evaluate(plan)).bytes()).values
    (place,) = (place for (_, place), value in values.items() if value == "review_unused")
    assert values["Checks", f"C{place[1:]}"] == "Review"


def test_a_total_past_the_end_marker_is_only_a_note(libreoffice):
    edits = [("set_value", "Jobs!A21", "total"), ("set_formula", "Jobs!F21", "=SUM(F8:F18)")]
    notice, values = summary(Cells(libreoffice.save(fitted_bytes("worked"), edits)))
    assert (notice[:10], values["read_required"]) == ("All inputs", 33)


def test_gnumeric_agrees(gnumeric):
    stored, recalculated = Cells(fitted_bytes("cluster-512")), Cells(gnumeric.save(fitted_bytes("cluster-512")))
    assert {key: stored.values[key] or None for key in stored.formulas} == pytest.approx(
        {key: recalculated.values.get(key) or None for key in stored.formulas}, abs=1e-6
    )


def test_the_manifest_says_what_was_fitted():
    fit = built(example_evaluation("worked")).manifest.fit
    assert "jobs.hit_rate" in fit["live"]
    assert "jobs.nodes" not in fit["live"]
    assert (fit["slots"], fit["scheduled"]) == ({"overlaps": 0, "recovery": 1}, False)
    assert built(example_evaluation("worked")).manifest.fit is None


def test_the_input_checks_outlive_a_name_defined_in_libreoffice(libreoffice):
    """It then saves every array formula as a plain one."""
    named = libreoffice.save(fitted_bytes("worked"), [("set_name", "mine", "Jobs!$A$8")])
    assert summary(Cells(libreoffice.save(named)))[0].startswith("All inputs are valid")
    place = cell("worked", ("jobs.retained", 2))
    notice, _ = summary(Cells(libreoffice.save(named, [("set_value", place, 2.5)])))
    assert notice.startswith(f"Figures withheld. {place} ")
