import io

import pytest

from tests.support.bids import EVIDENCE, MIXED, filled, plan, priced, save_table, table, tier
from workbook.errors import WorkbookError
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.report import comparison_json

BID = {
    "R01": {"offered": 12.5, **EVIDENCE, "notes": "Größe, as tested"},
    "R02": {"offered": 152, "unit": "Gb/s"},
    **MIXED,
    **tier(500.5, basis="raw", protection="8+2", spare_fraction=2.5, format_overhead=0, **priced(1250.5)),
}


def read(path):
    bid = comparison_json(Comparison(plan(), [path]))["bids"][0]
    return {name: value for name, value in bid.items() if name != "file"}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    filled(BID).save(path := tmp_path_factory.mktemp("bids") / "clean.xlsx")
    bid = read(path)
    assert (bid["answers"]["R01"]["measured"], bid["answers"]["R02"]["quoted"], bid["warnings"]) == (12.5, 19, [])
    assert bid["tiers"]["shared"]["usable"] == pytest.approx(390.39)
    return bid


@pytest.mark.parametrize(
    ("name", "delimiter", "encoding", "mark"),
    [("a.csv", ",", "utf-8-sig", "."), ("a.csv", ";", "cp1252", ","), ("a.tsv", "\t", "utf-16", ".")],
)
def test_saved_as_text(tmp_path, clean, name, delimiter, encoding, mark):
    rows = [
        [text.replace(".", mark) if place in (2, 3) else text for place, text in enumerate(row)] for row in table(BID)
    ]
    assert read(save_table(tmp_path / name, rows, delimiter, encoding)) == clean


def test_rows_and_columns_in_any_order_among_others(tmp_path, clean):
    rows = table(BID)
    start = next(number for number, row in enumerate(rows) if row[0] == "ID")
    body = [[row[0].upper(), *row[1:]] for row in sorted(rows[start + 1 :], reverse=True)]
    body[3:3] = [[""] * 11, ["", "Our own remark", *[""] * 9], body[5]]
    bid = read(save_table(tmp_path / "a.csv", [row[::-1] for row in [rows[start], *body]]))
    added = {"id": None, "what": "added row", "text": "Our own remark", "flags": True}
    assert bid == clean | {"flagged": clean["flagged"] + 1, "remarks": [added, *clean["remarks"]]}


def test_sorted_and_saved_by_libreoffice(tmp_path, clean, libreoffice):
    filled(BID).save(data := io.BytesIO())
    edits = [("sort", "Response!A7:K90", 2, False), ("insert_rows", "Response", 12, 2)]
    (path := tmp_path / "a.xlsx").write_bytes(libreoffice.save(data.getvalue(), edits))
    assert read(path) == clean


def test_a_deleted_row_is_not_answered(tmp_path):
    bid = read(save_table(tmp_path / "a.csv", [row for row in table(BID) if row[0] not in ("R01", "supplier")]))
    assert (bid["answers"]["R01"]["result"], bid["supplier"]) == ("not answered", "a")
    assert bid["answers"]["R01"]["reason"] == "the row is missing from their sheet"


@pytest.mark.parametrize(("id", "said"), [("R99", '"R99" is not the ID'), ("", "this row has no ID")])
def test_an_answer_to_no_question_is_not_lost_in_silence(tmp_path, id, said):
    bid = read(save_table(tmp_path / "a.csv", [*table(BID), [id, "Extra", "", "77", *[""] * 7]]))
    assert said in bid["warnings"][0]


def test_a_number_with_two_readings_is_not_guessed(tmp_path):
    bid = read(save_table(tmp_path / "a.csv", table({"R03": "6.000"}), ";"))
    assert bid["answers"]["R03"]["result"] == "not answered"
    assert "R03: 6.000 could be 6000 or 6" in bid["warnings"][0]


def test_every_file_that_cannot_be_compared_is_told_at_once(tmp_path):
    twice = save_table(tmp_path / "twice.csv", [*table(BID), ["R01", "", "", "40", "GB/s"]])
    other = save_table(tmp_path / "jobs.csv", [["name", "nodes"], ["A", "4"]])
    strange = save_table(tmp_path / "strange.csv", [["ID", "Offered"], ["X1", "4"]])
    book = filled(BID)
    book.copy_worksheet(book.active)
    book.save(options := tmp_path / "options.xlsx")
    with pytest.raises(WorkbookError) as caught:
        Comparison(plan(), [twice, other, strange, options, tmp_path / "bid.pdf", tmp_path / "gone.csv"])
    causes = ["answered twice", "ID and Offered", "no row has the ID", "each hold", "not a spreadsheet", "no such file"]
    for problem, cause in zip(caught.value.problems, causes, strict=True):
        assert cause in problem.message


def test_two_bids_of_one_supplier_are_told_apart(tmp_path):
    paths = [save_table(tmp_path / name, table(BID)) for name in ("x.csv", "y.csv")]
    names = [bid["supplier"] for bid in comparison_json(Comparison(plan(), paths))["bids"]]
    assert names == ["Supplier A (x.csv)", "Supplier A (y.csv)"]
