"""A later release changes a formula, adds a field and a figure, and fits its workbooks otherwise.

In the worked example reads required are 33 GB/s. The later model asks for a fifth more, which is 39.6.
"""

import json
import shutil

import pytest
from pytest import approx

from tests.support import later_release
from tests.support.cells import Cells
from tests.support.drift import site
from tests.support.editions import read_edition
from tests.support.examples import ROOT, example_bytes
from tests.support.xml_edit import edited
from workbook.model.versions import MODEL_VERSION

WHY = "reads get a fifth more headroom"
LATER = MODEL_VERSION + 1
FORMULA = ("model/ledgers/reads.py", '"read_burst * (1 + service_margin)"', '"read_burst * (1 + service_margin) * 1.2"')
FIGURE = 'Figure("read_spread", "Cold less warm", Kind.RATE, "Cold − warm", "read_cold - read_warm + spare_reads"),'
FIELD = 'Field("spare_reads", "Spare reads", Kind.RATE, "Kept in hand", 0),'
EDITS = [
    FORMULA,
    ("sheets/layout/__init__.py", "\nSPARE_ROWS = ", "\nSPARE_ROWS = 2 + "),
    ("model/ledgers/reads.py", '"Parts of the requirement",', f'{FIGURE} "Parts of the requirement",'),
    ("model/fields/site.py", "SITE_FIELDS = (", f"SITE_FIELDS = ({FIELD}"),
    ("model/versions.py", f"\nMODEL_VERSION = {MODEL_VERSION}", f"\nMODEL_VERSION = {LATER}"),
    ("model/versions.py", "\nRELEASED =", f'\nREASONS[{LATER}] = {{"site.read_required": "{WHY}"}}\nRELEASED ='),
]
MOVED = f"read_required from 33 GB/s to 39.6 GB/s. Why: {WHY}"

# old.xlsx is the first release's. recent.xlsx is today's, and so the later release's predecessor.
READERS = [
    "audit old.xlsx --repair repaired.xlsx",
    "show recent.xlsx --format json",
    "compare recent.xlsx bid-a.xlsx --format json",
    "build recent.xlsx -o rebuilt",
    "diff old.xlsx rebuilt/recent.xlsx",
    "extract old.xlsx -o inputs.yaml",
    "python evaluate recent.xlsx",
]
OTHERS = {
    "repair": "audit changed.xlsx --repair repaired-2.xlsx --format json",
    "audit of the repair": "audit repaired-2.xlsx --format json",
    "diff": "diff old.xlsx spare.yaml --format json",
    "no manifest": "audit bare.xlsx --against old.xlsx --format json",
    "rebuilt": "audit rebuilt/recent.xlsx --against recent.xlsx --format json",
}


def write_old_workbooks(folder):
    shutil.copytree(ROOT / "tests/release/0.1.0/files", folder, dirs_exist_ok=True)
    old = read_edition(folder / "worked.xlsx")
    stripped = [("clear", f"Manifest!{at}") for title, at in Cells(old.data).values if title == "Manifest"]
    margin, cold = site("service_margin"), old.cell("reads", "read_cold")
    files = {
        "old": old.data,
        "recent": example_bytes("worked"),
        "changed": edited(example_bytes("worked"), ("set_value", margin, 0.5), ("drop_stored_values",)),
        "bare": edited(old.data, *stripped, ("set_value", cold, 20)),
    }
    for name, data in files.items():
        (folder / f"{name}.xlsx").write_bytes(data)
    plan = (folder / "worked.yaml").read_text(encoding="utf-8")
    (folder / "spare.yaml").write_text(plan.replace("\nsite:\n", "\nsite:\n  spare_reads: 2 GB/s\n"), encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_old_workbooks(folder := tmp_path_factory.mktemp("files"))
    return folder


@pytest.fixture(scope="module")
def later(folder, tmp_path_factory):
    copy = later_release.patched_copy(tmp_path_factory.mktemp("later"), EDITS)
    done = later_release.run(copy, [*READERS, *OTHERS.values()], folder)
    return done | {name: done[line] for name, line in OTHERS.items()}


def report(done):
    return json.loads(done["out"])


def said(done):
    return " ".join(done["out"].split())


def assert_each_tells_what_moved(done, lines):
    assert [line for line in lines if MOVED not in done[line]["err"]] == []
    assert [line for line in lines if done[line]["exit"] == 2] == []


def test_old_workbooks_are_judged_by_their_own_model(later, folder):
    """One test, so that the commands run once however many processes share the tests."""
    assert_each_tells_what_moved(later, READERS)
    assert_a_repair_says_what_it_wrote(later, folder)
    assert_diff_shows_what_moved(later)
    assert_the_audit_holds_to_the_old_model(later)

    shown = report(later["show recent.xlsx --format json"])
    assert [shown["figures"][name]["value"] for name in ("read_required", "read_spread")] == approx([39.6, 23 - 8])
    assert MOVED in str(shown["warnings"])
    assert "edited" not in json.dumps(later["compare recent.xlsx bid-a.xlsx --format json"])


def assert_a_repair_says_what_it_wrote(later, folder):
    text = later["audit old.xlsx --repair repaired.xlsx"]
    assert (text["exit"], text["out"][:5], MOVED in said(text)) == (0, "CLEAN", True)
    assert "33 GB/s 39.6 GB/s read_required" in said(text).partition("Intended Written")[2]
    again = report(later["audit of the repair"])
    assert (again["verdict"], again["model"], again["moved_figures"]) == ("clean", LATER, {})
    assert again["figures"]["read_required"] == approx({"issued": 59.4, "intended": 59.4, "actual": 59.4})

    repair = report(later["repair"])
    assert repair["figures"]["read_required"] == {"issued": 33, "intended": 49.5, "actual": 49.5}
    assert repair["input_changes"][0]["impact"]["read_required"] == {"from": 33, "to": 49.5}
    assert repair["moved_figures"]["read_required"] == {"from": 49.5, "to": approx(59.4), "unit": "GB/s", "why": WHY}
    assert repair["repaired"]["read_required"] == approx(59.4)
    assert approx(59.4) in Cells((folder / "repaired-2.xlsx").read_bytes()).values.values()


def assert_diff_shows_what_moved(later):
    text = said(later["diff old.xlsx rebuilt/recent.xlsx"])
    assert "No input changed." in text
    assert "(33 GB/s → 39.6 GB/s)" in text and MOVED in text
    with_new_field = report(later["diff"])
    assert [(change["name"], change["to"]) for change in with_new_field["input_changes"]] == [("spare_reads", 2)]
    assert [side["value"] for side in with_new_field["figures"]["read_required"].values()] == approx([33, 39.6])
    assert [with_new_field[side]["model"] for side in ("old", "new")] == [1, LATER]


def assert_the_audit_holds_to_the_old_model(later):
    (finding,) = report(later["no manifest"])["findings"]
    assert (finding["code"], finding["impact"]["read_required"]) == ("pasted-value", {"from": 33, "to": 30})
    rebuilt = report(later["rebuilt"])
    assert [(each["code"], each["found"]) for each in rebuilt["findings"]] == [("baseline-changed", f"model {LATER}")]
    assert rebuilt["figures"]["read_required"] == approx({"issued": 33, "intended": 39.6, "actual": 39.6})


def test_a_changed_formula_is_drift_until_the_model_version_is_raised(folder, tmp_path):
    line = "audit recent.xlsx --format json"
    done = later_release.run(later_release.patched_copy(tmp_path, [FORMULA]), [line], folder)[line]
    assert report(done)["findings"][0]["code"] == "baseline-changed"


def test_a_renamed_layout_key_fails_the_test_of_the_file_format(tmp_path):
    copy = later_release.patched_copy(tmp_path, [("sheets/file_format.py", '\nVALUE = "value"', '\nVALUE = "amount"')])
    test = "from tests.sheets.test_file_format import *; test_the_values_are_those_that_were_released()"
    done = later_release.python(copy, "-c", test, cwd=tmp_path)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "AssertionError")
