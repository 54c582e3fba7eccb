"""A small purchase whose thresholds can be worked out by hand, and bids for it."""

import csv
import io
from functools import cache

import openpyxl
import xlsxwriter

from tests.support.examples import evaluate
from workbook.procurement.bids.comparison import Comparison
from workbook.procurement.bids.response_sheet import response_sheet_bytes
from workbook.procurement.tender import for_suppliers, tender_fingerprint

# Reads 10 GB/s, writes 2 TB in 100 s = 20 GB/s, 5,000 ops/s, all from 16 clients; 300 TB shared and 100 TB archive.
PLAN = {
    "provenance": {"owner": "Storage architecture"},
    "jobs": [
        {
            "name": "train",
            "nodes": 16,
            "read_rate": "10 GB/s",
            "open_rate": "5000 /s",
            "checkpoint_size": "2 TB",
            "checkpoint_interval": "1000 s",
            "checkpoint_pause": "100 s",
            "retained": 4,
        }
    ],
    "data": [{"name": "corpus", "size": "230 TB"}, {"name": "old", "size": "100 TB", "tier": "archive"}],
    "tiers": {"shared": {"free_fraction": "20%", "protection": "3x", "price": "47.31 /TB-month"}},
}
EVIDENCE = {"status": "measured", "source": "Report 1", "date": "2026-09-14", "window": "30 min", "clients": 16}
MIXED = {"R04": "yes", "R04.read": 11, "R04.write": 21, "R04.metadata": 6000}
NO_OTHER_COSTS = dict.fromkeys(("subscription", "support", "support_share", "fees", "power", "expansion_price"), 0)
COLUMNS = ("id", "question", "required", "offered", "unit", "status", "source", "date", "window", "clients", "notes")


def quoted(offered, clients=16):
    """An answer that draws no flag."""
    return {"offered": offered, "status": "quoted", "clients": clients}


@cache
def plan(drains=False):
    """If it drains, a save may stop the job for 20 s and take 500 s more: 4 GB/s."""
    draining = {"checkpoint_mode": "async", "snapshot_pause": "20 s", "drain_window": "500 s"}
    return evaluate(PLAN | {"jobs": [PLAN["jobs"][0] | draining]} if drains else PLAN)


def sheet_of(evaluation, named=True):
    return response_sheet_bytes(for_suppliers(evaluation, named), tender_fingerprint(evaluation.inventory))


@cache
def blank_sheet(drains=False):
    return sheet_of(plan(drains))


def filled(answers, drains=False):
    """The response sheet with these answers, by id: a value for Offered, or a dict by column."""
    book = openpyxl.load_workbook(io.BytesIO(blank_sheet(drains)))
    rows = {row[0].value: row for row in book.active.iter_rows()}
    for id, answer in {"supplier": "Supplier A", **answers}.items():
        for column, value in (answer if isinstance(answer, dict) else {"offered": answer}).items():
            cell = rows[id][COLUMNS.index(column)]
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"
    return book


def table(answers):
    return [["" if value is None else str(value) for value in row] for row in filled(answers).active.values]


def save_table(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def tier(capacity, id="R12", **terms):
    """Unless the terms say otherwise, the capacity counts on no data reduction."""
    terms = {"reduction": 1} | terms
    return {id: capacity, **{f"{id}.{name}": value for name, value in terms.items()}}


def priced(price, basis="per usable TB", period="one-off", currency="USD"):
    return {"price": price, "price_basis": basis, "period": period, "currency": currency}


@cache
def _blank_rows(drains):
    return list(openpyxl.load_workbook(io.BytesIO(blank_sheet(drains))).active.values)


def _save_plain_sheet(path, answers, drains):
    """The cells of `filled`, without their looks. That is several times quicker."""
    assert answers.keys() <= {row[0] for row in _blank_rows(drains)}
    with xlsxwriter.Workbook(path, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet("Response")
        for number, row in enumerate(_blank_rows(drains)):
            answer = answers.get(row[0], {})
            cells = dict(zip(COLUMNS, row, strict=True)) | (answer if isinstance(answer, dict) else {"offered": answer})
            sheet.write_row(number, 0, cells.values())


def compared(folder, *bids, drains=False, terms=None):
    paths = [folder / f"{number}.xlsx" for number in range(len(bids))]
    for path, letter, answers in zip(paths, "ABCDEFGH", bids, strict=False):
        _save_plain_sheet(path, {"supplier": f"Supplier {letter}", **answers}, drains)
    return Comparison(plan(drains), paths, terms)
