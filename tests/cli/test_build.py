import io
import json
import os
import subprocess
import sys

import openpyxl
import pytest
from click.testing import CliRunner

from tests.support.cells import Cells
from tests.support.examples import example_path
from workbook.cli import main

WORKED = str(example_path("worked"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def written(folder):
    return {path.name: path.read_bytes() for path in (folder / "output").iterdir()}


def test_build_writes_both_files_and_prints_the_headlines(folder):
    result = run("build", WORKED)
    assert result.exit_code == 0
    assert sorted(written(folder)) == ["example-worked-rfp.md", "example-worked.xlsx"]
    assert all(figure in result.stdout for figure in ("33 GB/s", "25 GB/s", "357.1 Gb/s", "337.5 TB", "690 s", "210 s"))
    assert "Wrote" in result.stderr
    assert "\x1b" not in result.output


def test_the_same_input_gives_the_same_bytes_in_any_process(folder):
    builds = []
    for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        command = [sys.executable, "-m", "workbook", "build", str(example_path("cluster-512"))]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone}, check=True, capture_output=True)
        builds.append(written(folder))
        (folder / "output").rename(folder / seed)
    assert builds[0] == builds[1]


def test_build_replaces_its_own_untouched_outputs(folder):
    run("build", WORKED)
    before = written(folder)
    assert run("build", WORKED, "--set", "jobs.A.hit_rate=90%").exit_code == 0
    assert all(written(folder)[name] != before[name] for name in before)


def edit_workbook(path):
    book = openpyxl.load_workbook(path)
    book["Jobs"]["A20"] = "mine"
    book.save(path)


def edit_appendix(path):
    path.write_text(path.read_text(encoding="utf-8") + "\nOur own clause.\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "edit"), [("example-worked.xlsx", edit_workbook), ("example-worked-rfp.md", edit_appendix)]
)
def test_build_keeps_what_someone_edited_unless_forced(folder, name, edit):
    run("build", WORKED)
    edit(folder / "output" / name)
    before = written(folder)
    refused = run("build", WORKED, "--set", "jobs.A.hit_rate=90%")
    assert refused.exit_code == 2
    assert name in refused.stderr and "--force" in refused.stderr
    assert written(folder) == before
    assert run("build", WORKED, "--force").exit_code == 0
    assert written(folder)[name] != before[name]


def test_build_never_writes_over_its_input(folder):
    run("build", WORKED)
    before = written(folder)
    result = run("build", "output/example-worked.xlsx", "--force", "--set", "jobs.A.hit_rate=90%")
    assert (result.exit_code, written(folder)) == (2, before)


def test_bad_input_names_every_problem_and_writes_nothing(folder):
    (folder / "bad.yaml").write_text(
        "jobs:\n  - name: A\n    read_bytes: 1.2\n    read_window: 2 TB\n    hit_rat: 75%\n"
    )
    result = run("build", "bad.yaml")
    assert (result.exit_code, result.stdout) == (2, "")
    errors = [line for line in result.stderr.splitlines() if line.startswith("error: bad.yaml")]
    for line, field in ((3, "read_bytes"), (4, "read_window"), (5, "hit_rate")):
        assert any(f"line {line}" in error and field in error for error in errors)
    assert not (folder / "output").exists()


def test_a_figure_beyond_calculation_is_refused(folder):
    settings = ("--set", "site.planning_years=50", "--set", "data.Training corpus.annual_growth=1e12%")
    result = run("build", WORKED, *settings)
    assert result.exit_code == 2
    assert "beyond calculation" in result.stderr


def test_ctrl_c_is_told_and_leaves_earlier_outputs(folder, monkeypatch):
    run("build", WORKED)
    before = written(folder)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    result = run("build", WORKED, "--set", "jobs.A.hit_rate=90%")
    assert (result.exit_code, written(folder)) == (2, before)
    assert "Interrupted" in result.stderr


@pytest.mark.parametrize("command", ["build", "show"])
def test_failed_checks_are_printed_and_only_strict_exits_1(command):
    overloaded = example_path("overloaded")
    result = run(command, overloaded)
    assert result.exit_code == 0
    assert "recovery overruns the RTO by 600 s" in result.stdout
    assert run(command, overloaded, "--strict").exit_code == 1
    assert run(command, WORKED, "--strict").exit_code == 0


def test_show_writes_nothing_and_takes_a_what_if(folder):
    shown = json.loads(run("show", WORKED, "--format", "json", "--set", "jobs.A.hit_rate=90%").stdout)
    assert shown["figures"]["read_warm"]["value"] == pytest.approx(1 + 2.5 + 3)
    assert shown["jobs"]["A"]["hit_rate"]["provenance"]["status"] == "assumed"
    assert shown["figures"]["shared_raw"] | {"cell": ""} == {
        "value": None,
        "unit": "TB",
        "status": None,
        "cell": "",
        "reason": "needs shared protection",
    }
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["five-years", "cluster-1024"])
def test_each_number_in_the_json_stands_in_its_cell(folder, name):
    shown = json.loads(run("build", example_path(name), "--format", "json").stdout)
    cells = Cells((folder / shown["files"][0]).read_bytes())
    tables = (shown[table].values() for table in ("jobs", "data", "overlaps", "recovery", "tiers"))
    groups = [shown["figures"], shown["site"], *(row for rows in tables for row in rows)]
    entries = [entry for group in groups for entry in group.values() if isinstance(entry["value"], float)]
    stated = [entry for entry in entries if entry["cell"] and not entry.get("default")]
    assert len(stated) > 40
    assert [cells[entry["cell"]] for entry in stated] == [entry["value"] for entry in stated]


def test_users_text_stays_text_in_the_terminal_and_the_workbook(folder):
    names = ["=1+1", "[red]a[/red]", "\x1b[31mb", "c|d", "#REF!", "<r>e</r>", "f_x000D_", "*", "?", "– g", "fail"]
    jobs = [{"name": name, "read_rate": f"{2**n} GB/s"} for n, name in enumerate(names)]
    (folder / "odd.json").write_text(json.dumps({"title": "=cmd|x", "jobs": jobs}))
    shown = run("show", "odd.json").stdout
    assert "\x1b" not in shown and "\\x1b[31mb" in shown and "[red]a[/red]" in shown and "2,047 GB/s" in shown
    run("build", "odd.json")
    data = io.BytesIO((folder / "output/odd.xlsx").read_bytes())
    for stored in (False, True):
        book = openpyxl.load_workbook(data, data_only=stored)
        typed = [row[0] for row in book["Jobs"].iter_rows(min_row=8, max_row=7 + len(names))]
        assert {cell.data_type for cell in (*typed, book["Summary"]["A1"])} == {"s"}
        assert [cell.value for cell in typed if "x0" not in cell.value] == [
            n for n in names if n.isprintable() and "x0" not in n
        ]
    assert {cell.data_type for (cell,) in book["Reads by job"]["B8:B18"]} == {"s"}


def test_help_loads_nothing_heavy():
    script = "import sys; from workbook.cli import main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    heavy = {"pandas", "openpyxl", "xlsxwriter", "formualizer", "jinja2", "yaml", "lxml", "workbook.model"}
    assert "workbook.cli" in loaded
    assert not heavy.intersection(loaded)


def test_a_what_if_does_not_pass_for_the_plan(folder):
    for settings, marked in (((), False), (("--set", "jobs.A.hit_rate=90%"), True)):
        run("build", WORKED, *settings)
        files = written(folder)
        titles = (
            Cells(files["example-worked.xlsx"])["Summary!A1"],
            files["example-worked-rfp.md"].decode().splitlines()[0],
        )
        assert ["what-if" in title for title in titles] == [marked, marked]


@pytest.mark.parametrize("name", ["R01", "Read throughput"])
def test_explain_knows_the_names_that_a_board_sees(name):
    assert run("explain", WORKED, name).stdout == run("explain", WORKED, "read_required").stdout
