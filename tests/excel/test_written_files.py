"""Every kind of xlsx and docx that we write is valid by Microsoft's Open XML SDK, and has no formula that Excel alone
objects to."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.excel.formula_rules import objections
from tests.support.editions import edition_of
from tests.support.examples import ROOT, example_path
from tests.support.finance import with_finance_sheets
from tests.support.office import require
from tests.support.xml_edit import edited
from workbook.cli import main

RELEASED = ROOT / "tests/release/0.1.0/files"
TENDER = shlex.join(map(str, sorted(ROOT.glob("docs/tender/*"))))  # the plan, then the bids

# By kind: the command, and the file that it writes.
WORKBOOKS = {
    "built": ("build cluster-512.yaml -o .", "cluster-512.xlsx"),
    "built in full": ("build minimal.yaml -o . --full", "minimal.xlsx"),
    "repaired": ("audit budgeted.xlsx --repair sound.xlsx", "sound.xlsx"),
    "annotated": ("audit drifted.xlsx --annotate marked.xlsx", "marked.xlsx"),
    "filled inventory form": ("init form.xlsx --example cluster-512", "form.xlsx"),
    "response sheet": ("kit cluster-512.yaml -o kit", "kit/response.xlsx"),
    "comparison with an award": (f"compare {TENDER} -o award.xlsx", "award.xlsx"),
}
DOCUMENTS = {
    "award": (f"compare {TENDER} --rate EUR=1.1 -o award.docx", "award.docx"),
    "internal appendix": ("rfp cluster-512.yaml -o appendix.docx --internal", "appendix.docx"),
}


def drifted(data):
    """The worked example of 0.1.0 with a pasted value, a changed hit rate and a note."""
    edits = {"Reads!B7": 20, "Jobs!K8": 0.9, "Reads!Q9": "NOT agreed"}
    return edited(data, *(("set_value", *edit) for edit in edits.items()))


@pytest.fixture(scope="module")
def written(request, tmp_path_factory):
    line, name = (WORKBOOKS | DOCUMENTS)[request.param]
    folder = tmp_path_factory.mktemp("written")
    with chdir(folder):
        for example in ("cluster-512", "minimal"):
            shutil.copy(example_path(example), f"{example}.yaml")
        if "drifted" in line:
            Path("drifted.xlsx").write_bytes(drifted(edition_of("release").data))
        if "budgeted" in line:  # with a table, charts, a picture, and a formula that cannot be kept
            budgeted = edited(with_finance_sheets(edition_of("release")), ("set_formula", "Budget!B2", "=Reads!Z9"))
            Path("budgeted.xlsx").write_bytes(drifted(budgeted))
        done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert (folder / name).exists(), done.output
    return folder / name


@pytest.fixture(scope="module")
def sdk_errors():
    found = shutil.which("ooxml-validator", path=ROOT / ".ci/validator/node_modules/.bin")
    program = require(found, "the Open XML SDK (npm install --prefix .ci/validator)")

    def errors(path):
        quicker = os.environ | {"DOTNET_TieredPGO": "0"}  # so short a run gains nothing from profiling
        done = subprocess.run([program, path], capture_output=True, timeout=600, env=quicker)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)["errors"]

    return errors


@pytest.mark.parametrize("written", [*WORKBOOKS, *DOCUMENTS], indirect=True)
def test_the_sdk_finds_no_error(sdk_errors, written):
    assert sdk_errors(written) == []


@pytest.mark.parametrize("written", WORKBOOKS, indirect=True)
def test_excel_would_object_to_no_formula(written):
    assert objections(written.read_bytes()) == []


def test_the_sdk_finds_a_planted_error(sdk_errors, tmp_path):
    sheet = (RELEASED / "kit/response.xlsx").read_bytes()
    (tmp_path / "bad.xlsx").write_bytes(edited(sheet, ("calculation", "calcMode", "sometimes")))
    (error,) = sdk_errors(tmp_path / "bad.xlsx")
    assert error["errorType"] == "Schema" and "calcMode" in error["description"]
