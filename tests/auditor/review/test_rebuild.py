"""A rebuild keeps what reviewers made: notes, charts, pictures, and formulas over cells that have moved."""

import io
import json
import shutil
from datetime import date
from functools import cache
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.chart import BarChart, Reference

from tests.support.editions import RELEASED, Edition, read_edition
from tests.support.examples import ROOT, built, example_bytes, example_evaluation
from tests.support.finance import with_finance_sheets
from tests.support.xml_edit import Package, edited
from workbook.cli import main
from workbook.formats.xlsx.addresses import Area, letters
from workbook.formats.xlsx.book import read_book
from workbook.formats.xlsx.comments import read_comments
from workbook.outputs import write_copies
from workbook.sources import audit_file

LIST = "Not carried over"
RELEASES = {"0.1.0": RELEASED, "0.2.0": ROOT / "tests/release/0.2.0/files/worked.xlsx"}


def run(*words, status=0):
    result = CliRunner().invoke(main, [*map(str, words), "--format", "json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


@cache
def sent(edition):
    return read_edition(RELEASES[edition])


def stored(path):
    """Each sheet's values, by column and row."""
    return {page.title: page.values for page in read_book(path).pages}


def column_of(sheet):
    return [cell.value for cell in sheet["A"]]


def lookups(book):
    """Formulas over the worked example, each with its value once A reads 2.4 TB, and once B reads 3.6 TB too.

    A job's cold read rate is its bytes ÷ 120 s. With C's 3 GB/s and a restore of 10, that is 43 GB/s and then 63.
    """

    def cells(sheet, columns, lines="*"):
        return book.area(sheet, columns, lines).address("$")

    def whole(area):
        return f"{area.sheet}!${letters(area.left)}:${letters(area.right)}"

    columns = book.placement.places["jobs"].columns
    last, size, interval = max(columns, key=columns.get), columns["read_bytes"], columns["checkpoint_interval"]
    table, names, sizes = (cells("jobs", each) for each in (f"name..{last}", "name", "read_bytes"))
    headings = cells("jobs", f"name..{last}", "key")
    summary = book.area("summary", "label..value", "read_required")
    labels, values = whole(summary._replace(right=summary.left)), whole(summary._replace(left=summary.right))
    ledger = book.placement.places["job_reads"].columns
    warm = ledger["read_warm"] - ledger["name"] + 1
    return {
        f'VLOOKUP("B",{table},{size},FALSE)': (1.2, 3.6),
        f"VLOOKUP($C$1,{whole(book.area('jobs', f'name..{last}', '*'))},{size},0)*2": (2.4, 7.2),
        f"VLOOKUP(C1,job_table,{interval},0)": (900, 900),
        f"VLOOKUP(C1,{table},C2,0)": (1.2, 3.6),
        f'IFERROR(VLOOKUP("nobody",{table},{size},0),-1)': (-1, -1),
        f'INDEX({table},MATCH("A",{names},0),MATCH("read_bytes",{headings},0))': (2.4, 2.4),
        f"INDEX({sizes},MATCH(C1,{names},0))": (1.2, 3.6),
        f"INDEX({table},2,{size})": (1.2, 3.6),
        f'HLOOKUP("read_bytes",{cells("jobs", f"name..{last}", "key..end")},3,0)': (1.2, 3.6),
        f'VLOOKUP("B",{cells("job_reads", "name..read_warm")},{warm},0)': (2.5, 7.5),
        f'VLOOKUP("Read throughput",{whole(summary)},2,0)': (43, 63),
        f"VLOOKUP(C3,{summary._replace(bottom=summary.top + 12).address()},2,0)": (43, 63),
        f"SUMIF({labels},C3,{values})": (43, 63),
        f'SUMIF({cells("jobs", "class")},"training",{sizes})': (3.6, 6),
        f"COUNTA({names})+AVERAGE({sizes})": (4.8, 6),
        f"MAX({cells('reads', 'value', 'read_warm..read_required')})": (43, 63),
        'INDIRECT("read_required")': (43, 63),
    }


def reviewed_in_libreoffice(libreoffice, book):
    """The reviewer also states a field that the plan had not used, and inserts rows and a column."""
    columns = book.placement.places["jobs"].columns
    beside = book.area("reads", "value", "read_required")._replace(left=17, right=17)
    edits = [
        ("unprotect",),
        ("set_value", book.job(1, "read_bytes"), 2.4),
        ("set_value", book.job(1, "nodes"), 64),
        ("set_value", beside.address(), "NOT agreed"),
        ("add_sheet", "Mine"),
        ("set_name", "job_table", book.area("jobs", f"name..{max(columns, key=columns.get)}", "*").address("$")),
        *(
            ("set_value", f"Mine!C{n}", each)
            for n, each in enumerate(("B", columns["read_bytes"], "Read throughput"), 1)
        ),
        *(("set_formula", f"Mine!A{n}", f"={each}") for n, each in enumerate(lookups(book), 1)),
        ("insert_rows", "Summary", 5, 2),
        ("insert_rows", "Jobs", book.area("jobs", "name", "=", 2).top + 1, 2),
    ]
    return libreoffice.save(with_finance_sheets(book), edits)


def test_lookups_charts_and_notes_live_on_where_columns_and_sheets_have_moved(libreoffice, tmp_path):
    (path := tmp_path / "finance.xlsx").write_bytes(reviewed_in_libreoffice(libreoffice, sent("0.2.0")))
    lost = run("build", path, "-o", tmp_path / "next")["not_carried"]
    assert [line for line in lost if "job_table" not in line] == []
    new = read_edition(path := tmp_path / "next/finance.xlsx")

    before, after = zip(*lookups(sent("0.2.0")).values(), strict=True)
    values = stored(path)["Mine"][1]
    assert values == pytest.approx({row: before[row - 1] for row in values}) and len(values) > 12
    (again := tmp_path / "again.xlsx").write_bytes(
        libreoffice.save(new.data, [("set_value", new.job(2, "read_bytes"), 3.6)])
    )
    book = openpyxl.load_workbook(again, data_only=True)
    assert column_of(book["Mine"]) == pytest.approx(after)
    assert book["Budget"]["B5"].value == pytest.approx(6300 + 20)

    (chart,) = book["Budget"]._charts
    assert [float(point.v) for point in chart.series[0].val.numRef.numCache.pt] == pytest.approx([2.4, 3.6])
    assert any(name.endswith(".png") for name in Package(again.read_bytes()).parts)
    audit = audit_file(again)
    assert audit.findings == []
    ((cell, _, text, _),) = audit.remarks.comments
    assert (cell.address(), text[:10]) == (new.cell("reads", "read_required", "label"), "NOT agreed")


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    """A copy from 0.2.0, edited by a script, with formulas that cannot all be kept. Gives its repair and report."""
    folder, book = tmp_path_factory.mktemp("repaired"), sent("0.2.0")
    (folder / "sent.xlsx").write_bytes(with_finance_sheets(book))
    copy = openpyxl.load_workbook(folder / "sent.xlsx")
    copy["Reads"]["Q9"] = 7
    copy["Reads"]["A60"] = "Ask Ops"
    copy["Reads"]["B60"] = date(2026, 12, 1)
    mine = copy.create_sheet("Mine")
    for formula in (
        "=Reads!Q9*read_required",
        "=OFFSET(Jobs!A8,0,2)",
        "=[1]Prices!A1",
        "=archive_usable+read_required",
    ):
        mine.append([formula])
    copy["Jobs"][book.job(1, "nodes").split("!")[1]] = 64
    copy.save(folder / "back.xlsx")
    return folder / "sound.xlsx", run("audit", folder / "back.xlsx", "--repair", folder / "sound.xlsx")


def test_what_cannot_be_kept_is_listed_on_the_second_sheet_and_marked_on_its_cell(repaired):
    path, report = repaired
    book = openpyxl.load_workbook(path, data_only=True)
    assert book.sheetnames[1] == LIST and column_of(book[LIST])[3:] == report["not_carried"]
    assert column_of(book["Mine"]) == [pytest.approx(7 * 33), "#N/A", "#N/A", pytest.approx(33)]
    assert [line.split(":")[0] for line in report["not_carried"]][:3] == ["Mine!A1", "Mine!A2", "Mine!A3"]
    assert "=OFFSET(Jobs!A8,0,2)" in book["Mine"]["A2"].comment.text
    assert all(said in book["Reads"]["A1"].comment.text for said in ("Ask Ops", "2026-12-01"))
    formulas = openpyxl.load_workbook(path)
    assert formulas["Mine"]["A1"].value == "=7*read_required"
    assert formulas["Budget"]["B6"].value == "=SUM(Extras[Cost])" and "Extras" in formulas["Budget"].tables
    assert formulas["Budget"]["A8"].hyperlink.target == "https://example.org/quote"
    assert [sheet.title for sheet in formulas.chartsheets] == ["Plot"]


def test_nothing_piles_up_in_the_next_round(repaired, libreoffice, tmp_path):
    """Finance changes its price, and Ops returns the workbook as it was sent."""
    base, finance = repaired[0], tmp_path / "finance.xlsx"
    shutil.copy(base, ops := tmp_path / "ops.xlsx")
    finance.write_bytes(libreoffice.save(base.read_bytes(), [("set_value", "Budget!B1", 200)]))
    report = run("audit", finance, "--against", base)
    assert (report["findings"], len(report["input_changes"])) == ([], 1) and LIST not in report["added_sheets"]
    merge = run("merge", base, ops, finance, "-o", merged := tmp_path / "merged.xlsx")
    sheets = stored(merged)
    assert merge["not_carried"] == [] and not {LIST, "Budget (2)"} & sheets.keys()
    assert sheets["Budget"][2][5] == pytest.approx(200 * 33 + 20)
    with read_book(merged).package() as package:
        assert sorted(each.text for each in read_comments(package)) == sorted(
            each["text"] for each in report["comments"]
        )


def test_a_list_that_someone_answered_is_kept(repaired, tmp_path):
    (back := tmp_path / "back.xlsx").write_bytes(
        edited(repaired[0].read_bytes(), ("set_value", f"'{LIST}'!B4", "Redo"))
    )
    audit = audit_file(back)
    back.unlink()  # a repair carries what was audited
    write_copies(audit, None, tmp_path / "again.xlsx", inputs=[], force=False)
    assert stored(tmp_path / "again.xlsx")[LIST][2][4] == "Redo"


def test_cells_of_the_first_release_that_are_gone_are_listed(tmp_path):
    """0.1.0 has a job's 16 bytes per parameter in a ledger. Today's workbook has only the input, which is blank."""
    book = sent("0.1.0")
    copy = openpyxl.load_workbook(RELEASED)
    copy.create_sheet("Mine")["A1"] = f"={book.area('job_saves', 'bytes_per_parameter', '=', 1).address()}"
    sizes, names = (book.area("jobs", field, "*").address() for field in ("read_bytes", "name"))
    copy["Mine"]["A2"] = f'=_xlfn.XLOOKUP("B",{names},{sizes})'
    chart = BarChart()
    chart.add_data(Reference(copy["Coverage"], 2, 6, 2, 7))
    copy["Mine"].add_chart(chart)
    copy.save(tmp_path / "back.xlsx")
    formula, plot = run("build", tmp_path / "back.xlsx", "-o", tmp_path / "next")["not_carried"]
    assert formula.startswith("Mine!A1: the formula") and "the link of a chart to 'Coverage'!$B$6:$B$7" in plot
    new, mine = read_edition(path := tmp_path / "next/back.xlsx"), openpyxl.load_workbook(path)["Mine"]
    sizes, names = (new.area("jobs", field, "*").address() for field in ("read_bytes", "name"))
    assert mine["A2"].value == f'=_xlfn.XLOOKUP("B",{names},{sizes})' and mine._charts[0].series[0].val.numLit


def five_years(edition):
    """The workbook, and where it has the planned size of each data row beside its name."""
    if edition == "today":
        book = Edition(example_bytes("five-years"), built(example_evaluation("five-years")).blueprint)
        return book, book.area("capacity", "label..value", "data 1..data 9")
    book = read_edition(RELEASES[edition].with_name("five-years.xlsx"))
    return book, book.area("data_sizes", "name..planned_size", "*")


@pytest.mark.parametrize(
    ("edition", "cash"), [("today", "2,984,052"), ("0.2.0", "3,886,866")], ids=["today", "0.2.0 buys up front"]
)
def test_formulas_and_a_sign_off_meet_another_copys_changes_to_the_rows(edition, cash, tmp_path, monkeypatch):
    """Ops removes Corpus, renames Experiments and adds 7 TB. In five years the crawl is 2,000 TB × 1.1^5."""
    monkeypatch.chdir(tmp_path)
    book, table = five_years(edition)
    sizes, width = table._replace(left=table.right), table.right - table.left + 1
    formulas = {
        f'=VLOOKUP("Raw crawl",{table.address()},{width},0)': 3221.02,
        f'=IFERROR(VLOOKUP("Experiments",{table.address()},{width},0),0)': 1100,
        f"={Area.cell(table.sheet, table.top + 2, table.right).address()}": 3221.02,
        f"=SUM({sizes.address()})": 3221.02 + 1100 + 7,
    }
    copy = openpyxl.load_workbook(io.BytesIO(edited(book.data, ("set_value", book.find("sign_off_approved_by"), "Us"))))
    mine = copy.create_sheet("Mine")
    mine.sheet_state = "hidden"
    for formula in formulas:
        mine.append([formula])
    copy.save("finance.xlsx")
    typed = {("name", "1"): None, ("size", "1"): None, ("annual_growth", "1"): None, ("name", "2"): "Trials"}
    typed |= {("name", "4"): "New", ("size", "4"): 7}
    edits = [("set_value", book.area("data", *cell).address(), value) for cell, value in typed.items()]
    Path("ops.xlsx").write_bytes(edited(book.data, *edits, ("drop_stored_values",)))
    Path("sent.xlsx").write_bytes(book.data)

    said = CliRunner().invoke(main, "merge sent.xlsx finance.xlsx ops.xlsx -o merged.xlsx", catch_exceptions=False)
    assert f"Total cost, in cash {cash} USD → " in " ".join(said.stdout.split())
    pages = {page.title: page for page in read_book(Path("merged.xlsx")).pages}
    assert list(pages["Mine"].values[1].values()) == pytest.approx(list(formulas.values()))
    assert len(pages["Mine"].formulas[1]) == len(formulas)
    assert [title for title, page in pages.items() if page.hidden] == ["Manifest"]
    assert list(pages[LIST].values[1].values())[3].startswith("finance.xlsx: The sheet Mine was hidden")
    assert "finance.xlsx: Approved by Us (void: changed since issue)" in pages["Checks"].values[4].values()
