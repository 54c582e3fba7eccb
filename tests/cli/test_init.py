import re
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from workbook.cli import main
from workbook.inventory.read import read_inventory
from workbook.inventory.starter import examples
from workbook.model.fields import FIELDS


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*arguments):
    return CliRunner().invoke(main, ["init", *arguments])


@pytest.mark.parametrize("suffix", ["yaml", "yml", "json", "xlsx", "csv", "tsv"])
def test_the_starter_reads_with_nothing_to_say(suffix):
    assert init(f"plan.{suffix}").exit_code == 0
    inventory = read_inventory(Path(f"plan.{suffix}"))
    assert inventory.tables["jobs"][0]["checkpoint_interval"].value == 1800
    assert inventory.warnings + inventory.notes == ()


def test_the_starter_shows_every_field_where_it_belongs():
    init()
    path = Path("inventory.yaml")
    before, text = read_inventory(path), path.read_text("utf-8")
    assert {name for fields in FIELDS.values() for name in fields} <= set(re.findall(r"(?m)^[ #-]*(\w+):", text))
    path.write_text(re.sub(r"(?m)^( *)# (\w+: +#)", r"\1\2", text), "utf-8")
    assert read_inventory(path) == before


@pytest.mark.parametrize("name", ["worked", "worked-example", "example-worked.yaml"])
def test_an_example_is_copied_with_its_comments(name):
    init("--example", name)
    assert Path("inventory.yaml").read_bytes() == examples()["worked"].read_bytes()


def test_the_form_has_units_help_and_lists_and_can_be_filled_in():
    init("form.xlsx")
    book = openpyxl.load_workbook("form.xlsx")
    sheet = book["Jobs"]
    column = {cell.value: cell.column for cell in sheet[4]}
    assert sheet.cell(3, column["hit_rate\n(%)"]).value.startswith("Share of bytes")
    assert '"sync,async,tiered"' in [rule.formula1 for rule in sheet.data_validations.dataValidation]
    sheet.cell(9, column["name"], "new")
    sheet.cell(9, column["read_rate\n(GB/s)"], 4)
    book.save("form.xlsx")
    assert read_inventory(Path("form.xlsx")).tables["jobs"][-1]["read_rate"].value == 4


def test_an_edited_file_is_replaced_only_with_force():
    Path("inventory.yaml").write_text("mine")
    assert init().exit_code == 2
    assert Path("inventory.yaml").read_text() == "mine"
    assert init("--force").exit_code == 0
    assert read_inventory(Path("inventory.yaml")).names("jobs") == ["example-training", "example-evaluation"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [(["--example", "nope"], "cluster-512"), (["plan.ods"], ".xlsx"), (["a.csv", "--example", "worked"], "only jobs")],
)
def test_a_refusal_writes_nothing(tmp_path, arguments, says):
    result = init(*arguments)
    assert result.exit_code == 2
    assert says in result.stderr
    assert not list(tmp_path.iterdir())
