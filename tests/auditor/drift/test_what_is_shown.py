"""Figures of today's layout that are no cell of a ledger: a chart's bars, and each year's cash."""

from tests.support.drift import area, listed
from tests.support.editions import Edition
from tests.support.examples import built, example_bytes, example_evaluation


def test_a_chart_that_plots_other_cells_is_drift(audited, libreoffice):
    other = area("checkpoints", "label..value", "write_average..write_required").address()
    audit = audited(data=libreoffice.save(example_bytes("worked"), [("unprotect",), ("point_chart", "Reads", other)]))
    ((code, cells),) = listed(audit)
    assert (code, cells.partition("!")[0]) == ("display-changed", "Reads")


def test_a_year_s_cash_counts_as_a_figure(audited, libreoffice):
    book = Edition(example_bytes("five-years"), built(example_evaluation("five-years")).blueprint)
    first, second = (book.cell("summary", f"cash in year {year}") for year in (1, 2))
    budget = book.cell("summary", "budget")
    edits = [
        ("unprotect",),
        ("number_format", first, '"$"0.00,,"m"'),
        ("number_format", second, '"$1.00m"'),
        ("hide_rows", budget),
    ]
    audit = audited(data=libreoffice.save(book.data, edits))
    assert [(code, place.partition(":")[0]) for code, place in listed(audit)] == [
        ("display-changed", second),
        ("hidden-data", budget),
    ]
