import io
import json
import re
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner

from tests.support.cells import Cells
from tests.support.examples import ROOT, built
from tests.support.reviewing import Reviewer, audited, changes, found, inspected, plan
from tests.support.xml_edit import Package, edited
from workbook.auditor.compare.codes import CODES
from workbook.cli import main
from workbook.inventory.read import read_inventory
from workbook.inventory.write import inventory_bytes
from workbook.sources import is_built_workbook

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def saved(tmp_path):
    def save(data, name="reviewed.xlsx"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def figure_cell():
    return built(plan()[0]).cell(plan()[0].site("read_burst"))


def changed(*edits):
    hit_rate = Reviewer().cell("jobs", "delta", "hit_rate")
    return edited(plan()[1], ("set_value", hit_rate, 0.5), *edits, ("drop_stored_values",))


def drifted():
    return changed(("set_value", figure_cell(), 1))


def test_an_input_change_exits_0_unless_strict(saved):
    path = saved(changed())
    result = run("audit", path, "--format", "json")
    (change,) = json.loads(result.stdout)["input_changes"]
    assert (result.exit_code, change["subject"], change["from"], change["to"]) == (0, "delta", 0.75, 0.5)
    assert run("audit", path, "--strict").exit_code == 1


def test_other_commands_tell_of_input_changes_too(saved):
    shown = json.loads(run("show", saved(changed()), "--format", "json").stdout)
    assert "1 input change since it was built" in str(shown["warnings"])
    assert shown["jobs"]["delta"]["read_warm"]["value"] == pytest.approx(1200 / 120 * 0.5)


def test_a_repair_audits_clean_and_the_original_is_untouched(saved, tmp_path):
    path = saved(data := drifted())
    result = run("audit", path, "--repair", tmp_path / "sound.xlsx", "--format", "json")
    assert (result.exit_code, path.read_bytes()) == (1, data)
    assert json.loads(result.stdout)["not_carried"] == [f'{figure_cell()}: "1" is replaced by what was built there']
    again = audited((tmp_path / "sound.xlsx").read_bytes())
    assert (again.verdict, again.inventory.tables["jobs"][0]["hit_rate"].value) == ("clean", 0.5)


def test_a_repair_that_cannot_be_written_still_gives_the_report(saved, tmp_path):
    taken = saved(b"someone's work", "sound.xlsx")
    result = run("audit", saved(drifted()), "--repair", taken)
    assert (result.exit_code, taken.read_bytes()) == (2, b"someone's work")
    assert f"pasted-value at {figure_cell()}" in result.stdout
    assert "--force" in result.stderr


@pytest.mark.parametrize("command", [("audit", "--annotate"), ("extract", "-o")], ids=" ".join)
def test_no_copy_is_written_over_the_workbook(saved, command):
    path = saved(plan()[1])
    assert run(command[0], path, command[1], path, "--force").exit_code == 2
    assert path.read_bytes() == plan()[1]


def test_an_annotated_copy_keeps_everything_and_audits_alike(saved, tmp_path):
    hit_rate = Reviewer().cell("jobs", "delta", "hit_rate")
    data = drifted()
    run("audit", saved(data), "--annotate", marked := tmp_path / "marked.xlsx")
    book, copy = openpyxl.load_workbook(marked), marked.read_bytes()
    assert [cell.hyperlink.location for cell in book["Findings"]["A"] if cell.hyperlink] == [figure_cell(), hit_rate]
    title, address = figure_cell().split("!")
    assert (book.sheetnames[0], book[title][address].fill.fgColor.rgb) == ("Findings", "FFFF9C94")
    charts = [{name: part for name, part in Package(file).parts.items() if "chart" in name} for file in (data, copy)]
    assert charts[0] and charts[0] == charts[1]
    assert Cells(data).values.items() <= Cells(copy).values.items()
    audit = inspected(copy)
    assert (found(audit), changes(audit)) == ([("pasted-value", figure_cell())], [("value", "jobs.delta.hit_rate")])


def test_extract_takes_drifted_formulas_but_not_doubtful_inputs(saved, tmp_path):
    result = run("extract", saved(drifted()), "-o", tmp_path / "next.yaml")
    assert (result.exit_code, "pasted-value" in result.stderr) == (0, True)
    assert read_inventory(tmp_path / "next.yaml").tables["jobs"][0]["hit_rate"].value == 0.5
    doubtful = changed(("set_value", Reviewer().cell("data", "logs", "size"), "a lot"))
    result = run("extract", saved(doubtful), "-o", tmp_path / "other.yaml")
    assert (result.exit_code, "bad-input" in result.stderr, (tmp_path / "other.yaml").exists()) == (2, True, False)


def test_other_commands_refuse_a_workbook_that_drifted(saved, tmp_path):
    result = run("build", saved(drifted()), "-o", tmp_path / "out")
    assert (result.exit_code, "workbook audit" in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["reviewed.xlsx"]


def test_a_built_workbook_is_told_from_an_inventory(saved):
    package = Package(plan()[1])
    for name in built(plan()[0]).blueprint.names:
        package.delete_name(name)
    assert is_built_workbook(saved(package.save()))
    book = openpyxl.load_workbook(io.BytesIO(inventory_bytes(plan()[0].inventory, ".xlsx")))
    book.create_sheet("read_required")
    book.defined_names.add(openpyxl.workbook.defined_name.DefinedName("job_name", attr_text="read_required!$A$1"))
    book.save(path := saved(b""))
    assert not is_built_workbook(path)


def with_entities():
    package = Package(plan()[1])
    package.replace("xl/sharedStrings.xml", b"<sst ", b'<!DOCTYPE sst [<!ENTITY a "aaaa">]><sst ')
    return package.save()


def said_to_unpack_to_2_gb():
    data = bytearray(plan()[1])
    entry = data.rindex(b"PK\x01\x02")
    data[entry + 24 : entry + 28] = (2 * 10**9).to_bytes(4, "little")
    return data


def open_document():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", "<a/>")
    return packed.getvalue()


REFUSED = {
    "not an .xlsx": lambda: b"name,read_rate\n",
    "cut short": lambda: plan()[1][:50_000],
    "encrypted": lambda: OLE + "EncryptedPackage".encode("utf-16-le"),
    ".xls workbook": lambda: OLE,
    ".ods": open_document,
    "no manifest": lambda: inventory_bytes(plan()[0].inventory, ".xlsx"),
    "over 1 GB": said_to_unpack_to_2_gb,
    "entities": with_entities,
    "100 MB": bytes,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_audited_gets_one_line(saved, reason):
    path = saved(REFUSED[reason]())
    if reason == "100 MB":
        with path.open("wb") as file:
            file.truncate(100_000_001)
    result = run("audit", path)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert reason in result.stderr.replace(str(path), "")


def test_a_sheet_formatted_far_down_is_ordinary(saved):
    package = Package(plan()[1])
    rows = "".join(f'<row r="{n}" s="1" customFormat="1"><c r="A{n}" s="1"/></row>' for n in range(999_000, 1_048_577))
    package.replace("Jobs", b"</sheetData>", f"{rows}</sheetData>".encode())
    assert run("audit", saved(package.save())).stdout.startswith("CLEAN")


def test_the_manual_lists_every_code_with_its_severity():
    rows = re.findall(
        r"^\| `([a-z-]+)` \| (error|warning) \|", (ROOT / "docs/audit.md").read_text("utf-8"), re.MULTILINE
    )
    assert rows == [(name, code.severity) for name, code in CODES.items()]
