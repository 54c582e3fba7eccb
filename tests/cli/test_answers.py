import json
import re
import shlex

import openpyxl
import pytest
from click.testing import CliRunner

from tests.support.examples import ROOT, example_path
from tests.support.fitted import fitted_bytes
from workbook.auditor.compare.codes import CODES
from workbook.cli import answers, main

WORKED = str(example_path("worked"))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def as_json(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    text = example_path("worked").read_text()
    for name in ("plan.yaml", "approved.yaml"):
        (tmp_path / name).write_text(text)
    (tmp_path / "plan-v2.yaml").write_text(text.replace("hit_rate: 75%", "hit_rate: 90%", 1))
    (tmp_path / "reviewed.xlsx").write_bytes(fitted_bytes("worked"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shown_commands():
    texts = [command.help for command in answers.COMMANDS] + [(ROOT / "docs/answers.md").read_text()]
    return sorted({line for text in texts for line in re.findall(r"^ *workbook (.*)$", text, re.MULTILINE)})


@pytest.mark.parametrize("line", shown_commands())
def test_the_examples_in_help_and_docs_run(folder, line):
    result = run(*shlex.split(line, comments=True))
    assert result.exit_code == 0, result.stderr
    assert result.stdout


def test_explain_takes_a_what_if():
    values = as_json("explain", WORKED, "read_warm", "--set", "jobs.A.hit_rate=90%")["values"]
    assert values["read_warm"]["value"] == pytest.approx(6.5)
    assert values["jobs.A.hit_rate"]["provenance"]["source"] == "what-if"


def test_every_code_is_explained_with_or_without_input(tmp_path):
    for code, declared in CODES.items():
        assert as_json("explain", code)["meaning"] == declared.meaning
    assert "Severity" in run("explain", tmp_path / "never opened.xlsx", "pasted-value").stdout


def test_a_check_has_a_result_only_with_input():
    assert "result" not in as_json("explain", "rto_met")
    assert as_json("explain", WORKED, "rto_met")["subjects"][0]["subject"] == "Full restart"


def test_a_workbook_that_has_drifted_still_gives_the_meaning_of_a_check(folder):
    assert "Result" in run("explain", "reviewed.xlsx", "rto_met").stdout
    book = openpyxl.load_workbook("reviewed.xlsx")
    sheet, cell = as_json("explain", WORKED, "read_warm")["values"]["read_warm"]["cell"].split("!")
    book[sheet][cell] = 5
    book.save("drifted.xlsx")
    result = run("explain", "drifted.xlsx", "rto_met")
    assert (result.exit_code, "Passes when" in result.stdout, "Result" in result.stdout) == (0, True, False)
    assert "without a result" in result.stderr
    assert run("explain", "drifted.xlsx", "read_warm").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "read_warm"], "needs INPUT"),
        (["explain", "pasted-valeu"], "Did you mean pasted-value?"),
        (["explain", WORKED], "NAME is missing"),
        (["explain", WORKED, "rto_mte"], "rto_met"),
        (["explain", WORKED, "recovery.Full", "restart.rto"], "in quotes"),
        (["explain", "absent.yaml", "rto_met"], "absent.yaml"),
        (["sensitivity", WORKED, "--change", "100%"], "less than 100%"),
        (["sensitivity", WORKED, "--change", "much"], "much"),
        (["diff", "absent.yaml", "gone.yaml"], "gone.yaml"),
    ],
)
def test_what_cannot_run_says_why(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_sensitivity_takes_the_size_of_the_change():
    data = as_json("sensitivity", example_path("minimal"), "--change", "10%")
    size = next(each for each in data["assumptions"] if each["path"] == "jobs.training.checkpoint_size")
    assert size["higher"]["requirements"]["write_required"] == pytest.approx(1100 / 60)


def test_diff_fails_only_when_strict(folder):
    assert run("diff", "plan.yaml", "plan-v2.yaml").exit_code == 0
    assert run("diff", "plan.yaml", "plan-v2.yaml", "--strict").exit_code == 1
    assert as_json("diff", "plan.yaml", "reviewed.xlsx", "--strict")["changed"] is False


@pytest.mark.parametrize(
    ("id", "paths"),
    [
        ("R01", ["read_required"]),
        ("r04", ["read_required", "write_required"]),
        ("R03", ["metadata_required"]),
        ("R07", ["jobs.A.node_read"]),
    ],
)
def test_explain_takes_a_requirement_with_or_without_a_threshold(id, paths):
    assert as_json("explain", WORKED, id)["paths"] == paths


def test_the_mixed_load_is_headed_by_all_its_parts():
    assert run("explain", WORKED, "R04").stdout.startswith("Reads required; Writes required")
