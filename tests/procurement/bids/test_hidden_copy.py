"""The comparison's hidden copy holds no price, cost, budget or note, and the audit still works."""

import io
import zipfile
from functools import cache

import openpyxl
import pytest

import workbook
from tests.procurement.bids.test_award import TOTALS, compared
from tests.procurement.bids.test_comparison_book import address
from tests.support.xml_edit import edited
from workbook.formats.xlsx.book import book_in
from workbook.formats.xlsx.own_copy import ISSUED_VALUES, own_copy_bytes, own_copy_page
from workbook.procurement.bids.comparison_book import comparison_bytes

SECRETS = ["260000", "230000", "12000", "450000", "buffered writes", f"{TOTALS['B']:.2f}"]


@cache
def issued():
    comparison = compared("BE")
    return comparison, comparison_bytes(comparison)


def text_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return b"".join(map(package.read, package.namelist())).decode()


def audit(tmp_path, data, **options):
    (tmp_path / "back.xlsx").write_bytes(data)
    return workbook.audit(tmp_path / "back.xlsx", **options).to_dict()


def test_the_hidden_copy_holds_no_secret(tmp_path):
    _, data = issued()
    book = book_in(data, tmp_path)
    assert [page.title for page in book.pages if page.hidden] == ["As issued"]
    hidden, visible = text_of(own_copy_bytes(own_copy_page(book))), text_of(data)
    assert [each for each in SECRETS if each in visible] == SECRETS
    assert "SUMPRODUCT" in hidden and [each for each in SECRETS if each in hidden] == []


def test_the_audit_tells_drift_from_a_changed_price(tmp_path):
    comparison, data = issued()
    price, total = address(comparison, comparison.judged[0].tiers["shared"], "price"), comparison.award.bids[0].row
    assert audit(tmp_path, data)["verdict"] == "clean"
    found = audit(
        tmp_path, edited(data, ("set_value", price, 1), ("set_value", address(comparison, total, "total"), 5))
    )
    assert "pasted-value" in [each["code"] for each in found["findings"]]
    assert [(each["from"], each["to"]) for each in found["input_changes"]] == [(260_000, 1)]


@pytest.mark.parametrize(
    "clear", [lambda book: book.remove(book[ISSUED_VALUES]), lambda book: book[ISSUED_VALUES].cell(5, 4, "")]
)
def test_once_the_issued_prices_are_cleared_the_audit_asks_for_the_file_as_issued(tmp_path, clear):
    book, saved = openpyxl.load_workbook(io.BytesIO(issued()[1])), io.BytesIO()
    clear(book)
    book.save(saved)
    (finding,) = audit(tmp_path, saved.getvalue())["findings"]
    assert "--against" in finding["message"]
    (tmp_path / "issued.xlsx").write_bytes(issued()[1])
    assert audit(tmp_path, saved.getvalue(), against=tmp_path / "issued.xlsx")["verdict"] == "clean"
