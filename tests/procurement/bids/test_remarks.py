"""Nothing that a supplier writes beside the answers is lost."""

import io

import pytest
import xlsxwriter
from openpyxl.comments import Comment

from tests.support.bids import filled, plan, quoted
from workbook.formats.xlsx.beside_cells import read_beside_cells
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.points import points_to_take_up
from workbook.procurement.bids.report import comparison_json

CAVEAT = "not synced: buffered writes only"


def cell(book, id, column):
    return book.active.cell(next(row[0].row for row in book.active.iter_rows() if row[0].value == id), column)


def put(id, column, value=CAVEAT):
    return lambda book: setattr(cell(book, id, column), "value", value)


def comment(id):
    return lambda book: setattr(cell(book, id, 4), "comment", Comment(CAVEAT, "Sales"))


def second_column(book):
    put("R01", 11, "n/a")(book), put("ID", 12, "Comments")(book), put("R02", 12)(book)


def sheet(*row, state="visible"):
    def add(book):
        added = book.create_sheet("Terms")
        added.append(row)
        added.sheet_state = state

    return add


@pytest.mark.parametrize(
    ("edit", "flagged"),
    [
        (put("R02", 11), "R02"),
        (put("R02", 14), "R02"),
        (put("R12.support", 11), "R12"),
        (put("Q1", 11), ""),
        (comment("R02"), "R02"),
        (comment("product"), ""),
        (second_column, "R02"),
        (lambda book: book.active.append(["R02", *[None] * 9, CAVEAT]), "R02"),
        (lambda book: book.active.append([None, CAVEAT]), ""),
        (lambda book: book.active.append(["X1", "Ours", None, CAVEAT]), ""),
        (sheet(CAVEAT, state="hidden"), ""),
        (sheet(f"About R02: {CAVEAT}"), "R02"),
    ],
)
def test_a_caveat_is_shown_beside_its_verdict_and_flags_it(tmp_path, edit, flagged):
    book = filled({"R02": quoted(25)})
    edit(book)
    book.save(tmp_path / "a.xlsx")
    comparison = Comparison(plan(), [tmp_path / "a.xlsx"])
    bid = comparison_json(comparison)["bids"][0]
    assert [id for id, answer in bid["answers"].items() if answer["flags"]] == [flagged] * bool(flagged)
    assert bid["flagged"] and bid["answers"]["R02"]["result"] == "pass"
    point = next(each for each in points_to_take_up(comparison, comparison.judged[0]) if CAVEAT in each)
    assert point.startswith(flagged or "The whole bid") and ", flagged: " in point


def test_answers_in_words_are_kept_and_flag_nothing(tmp_path):
    filled({"Q17": {"offered": "90 days", "source": "Terms"}, "R11": "8 links"}).save(tmp_path / "a.xlsx")
    bid = comparison_json(Comparison(plan(), [tmp_path / "a.xlsx"]))["bids"][0]
    assert {id: text for id, text in bid["statements"].items() if text} == {
        "R11": "8 links",
        "Q17": "90 days (source: Terms)",
    }
    assert (bid["flagged"], bid["warnings"], bid["remarks"]) == (bid["not_answered"], [], [])


def test_a_text_box_is_read(tmp_path):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        book.add_worksheet("Response").insert_textbox("B2", "not synced:\nbuffered writes only")
    (tmp_path / "a.xlsx").write_bytes(saved.getvalue())
    assert read_beside_cells(tmp_path / "a.xlsx", 10**6) == [("Response", 0, "text box", CAVEAT)]
