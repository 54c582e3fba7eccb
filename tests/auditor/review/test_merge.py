"""Several reviewers' copies are merged, and a rebuild loses nobody's work."""

import json

import openpyxl
import pytest
from click.testing import CliRunner

from tests.support.editions import edition_of
from tests.support.examples import evaluate, example_path
from tests.support.xml_edit import edited
from workbook.cli import main
from workbook.inventory.merge import Merge
from workbook.inventory.read import read_inventory
from workbook.inventory.write import to_data
from workbook.sources import audit_file

QUOTED = {"value": "2 GB/s", "status": "quoted", "owner": "Ops"}


def run(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_two_reviewers_a_conflict_and_a_budget(libreoffice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = edition_of("fitted")
    column = book.area("jobs", "read_bytes", "*").address("$")
    finance = [
        ("unprotect",),
        ("set_value", book.job(1, "read_bytes"), 2.4),
        ("comment", book.job(2, "read_bytes"), "Sure of B?"),
        ("add_sheet", "Budget"),
        ("set_value", "Budget!A1", "Price & <tax>"),
        ("set_value", "Budget!B1", 100),
        ("set_name", "price", "Budget!$B$1"),
        ("set_formula", "Budget!B2", f"={book.cell('summary', 'read_required')}*price"),
        ("set_formula", "Budget!B3", f"={book.job(2, 'read_bytes')}+SUM({column})"),
        ("set_formula", "Budget!B4", "=shared_usable*B1"),
        ("set_formula", "Budget!B5", "=Reads!Q9"),
        ("set_value", "Reads!Q9", 7),
        ("number_format", "Budget!B2", '#,##0" EUR"'),
        ("highlight", "Budget!B2"),
        ("comment", "Budget!B1", "List price"),
        ("shape", "Budget!E2:F3", "Draft"),
        ("insert_rows", "Summary", 5, 2),
        ("insert_rows", "Jobs", book.area("jobs", "name", "=", 2).top, 3),
        ("insert_columns", "Jobs", 2),
    ]
    ops = [("set_value", book.job(1, "read_bytes"), 3.6), ("set_value", book.job(2, "read_bytes"), 0.6)]
    (tmp_path / "sent.xlsx").write_bytes(book.data)
    (tmp_path / "finance.xlsx").write_bytes(libreoffice.save(book.data, finance))
    (tmp_path / "ops.xlsx").write_bytes(edited(book.data, *ops, ("drop_stored_values",)))
    merge = "merge", "sent.xlsx", "finance.xlsx", "ops.xlsx", "-o", "merged.xlsx", "--format", "json"

    (conflict,) = json.loads(run(*merge, status=1).stdout)["conflicts"]
    assert conflict["path"] == "jobs.A.read_bytes" and not (tmp_path / "merged.xlsx").exists()
    effects = {each["by"][0]: (each["value"], each["impact"]["read_required"]["to"]) for each in conflict["values"]}
    assert effects == {"finance.xlsx": (2.4, pytest.approx(38)), "ops.xlsx": (3.6, pytest.approx(48))}

    report = json.loads(run(*merge, "--take", "jobs.A.read_bytes=ops.xlsx").stdout)
    (lost,) = report["not_carried"]
    assert lost.startswith("finance.xlsx: Budget!B5: the formula =Reads!Q9")
    audit = audit_file(tmp_path / "merged.xlsx")
    assert (audit.verdict, audit.findings) == ("clean", [])
    stored = openpyxl.load_workbook("merged.xlsx", data_only=True)
    history = [(row[0], row[3]) for row in stored["Checks"].values]
    assert (f"History of {report['fingerprint']}", "ops.xlsx: jobs.A.read_bytes: 1.2 TB → 3.6 TB") in history
    assert stored["Summary"]["A2"].value.endswith(report["fingerprint_now"])
    budget = stored["Budget"]
    assert [cell.value for cell in budget["B"][:5]] == pytest.approx([100, 4800, 0.6 + 3.6 + 0.6, 33750, 7])
    assert (budget["A1"].value, budget["B2"].fill.fgColor.rgb) == ("Price & <tax>", "FFFFFF00")
    assert "EUR" in budget["B2"].number_format and budget["B2"].font.b
    comments = {(each.cell.address(), each.text) for each in audit.remarks.comments}
    assert comments > {(book.job(2, "read_bytes"), "Sure of B?"), ("Budget!B1", "List price")}


@pytest.fixture
def copies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = edition_of("fitted")
    edits = {
        "a": [
            ("set_value", book.job(1, "hit_rate"), 0.5),
            ("set_value", book.find("sign_off_approved_by"), "Finance"),
        ],
        "b": [("set_value", book.job(1, "hit_rate"), 0.9)],
    }
    for name, made in edits.items():
        (tmp_path / f"{name}.xlsx").write_bytes(edited(book.data, *made, ("drop_stored_values",)))
    return example_path("worked")


def test_a_set_value_settles_a_conflict_and_the_inventory_says_who(copies, tmp_path):
    run("merge", copies, "a.xlsx", "b.xlsx", "-o", "next.yaml", "--set", "jobs.A.hit_rate=80%")
    inventory = read_inventory(tmp_path / "next.yaml")
    assert inventory.tables["jobs"][0]["hit_rate"].value == 0.8 and not inventory.is_what_if
    text = (tmp_path / "next.yaml").read_text(encoding="utf-8")
    assert "--set: jobs.A.hit_rate: 75% → 80%" in text and "a.xlsx: Approved by Finance (void" in text


def test_a_wrong_take_is_refused(copies, tmp_path):
    wrong = run("merge", copies, "a.xlsx", "b.xlsx", "-o", "next.yaml", "--take", "jobs.B.hit_rate=a", status=2)
    assert "The conflicts are: jobs.A.hit_rate" in wrong.stderr and not (tmp_path / "next.yaml").exists()


def test_an_edited_base_and_a_copy_from_other_inputs_are_refused(copies):
    assert "were edited" in run("merge", "a.xlsx", "b.xlsx", "-o", "next.yaml", status=2).stderr
    assert "another round" in run("merge", example_path("minimal"), "b.xlsx", "-o", "next.yaml", status=2).stderr


def plan(*jobs, restored="x"):
    rows = [
        {"name": name, "read_rate": rate if rate == QUOTED else f"{rate} GB/s", "nodes": 2, "gpus": ord(name[0])}
        for name, rate in jobs
    ]
    return evaluate({"jobs": rows, "recovery": [{"name": "rack", "jobs": list(restored), "rto": "900 s"}]}).inventory


X, Y, Z = ("x", 1), ("y", 2), ("z", 3)


@pytest.mark.parametrize(
    ("one", "other", "merged"),
    [
        (plan(("x2", 1), Y, restored=["x2"]), plan(("x", 5), Y), plan(("x2", 5), Y, restored=["x2"])),
        (plan(X, Y, Z, restored="xz"), plan(X, Y, restored="y"), plan(X, Y, Z, restored="zy")),
        (plan(X), plan(X, Y, restored="xy"), plan(X)),
        (plan(X, ("y", 7)), plan(X, ("y", 7)), plan(X, ("y", 7))),
        (plan(X, ("y", 7)), plan(X, ("y", QUOTED)), plan(X, ("y", 7))),
        (plan(X), plan(X, ("y", 7)), "jobs.y.name"),
        (plan(X, Y, Z), plan(X, Y, ("z", 4)), "jobs.z.read_rate"),
    ],
    ids=["renamed and edited", "marks", "removed and marked", "alike", "vouched", "removed and edited", "added twice"],
)
def test_what_is_joined_and_what_conflicts(one, other, merged):
    merge = Merge(plan(X, Y), {"one": one, "other": other})
    if isinstance(merged, str):
        assert list(map(str, merge.conflicts)) == [merged]
    else:
        assert (merge.conflicts, to_data(merge.inventory({}))) == ([], to_data(merged))
