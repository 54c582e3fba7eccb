"""`workbook audit`, as a buyer runs it."""

import html
import json
import re

import cmarkgfm
import pytest
from click.testing import CliRunner

from tests.support.drift import area, job, site
from tests.support.examples import built, evaluate, example_bytes, workbook_bytes
from workbook.auditor.compare.codes import CODES
from workbook.cli import main


def margin():
    return ("set_value", site("service_margin"), 0.5), ("drop_stored_values",)


def audit(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)], catch_exceptions=False)


def said(result):
    return " ".join(result.stdout.split())


def test_a_pasted_value_exits_1_with_its_cell_and_effect_and_leaves_the_file_alone(saved):
    path = saved(("set_value", site("read_cold"), 20))
    before, result = path.read_bytes(), audit(path)
    assert (result.exit_code, path.read_bytes()) == (1, before)
    assert result.stdout.startswith("DRIFT")
    for words in (f"pasted-value at {site('read_cold')}", "gives 23 GB/s", "Found: 20 GB/s", "33 GB/s → 30 GB/s"):
        assert words in said(result)
    assert "payload" not in result.stdout


def test_saved_again_by_libreoffice_exits_0_even_if_strict(saved, libreoffice):
    result = audit(saved(data=libreoffice.save(example_bytes("worked"))), "--strict")
    assert (result.exit_code, result.stdout[:5]) == (0, "CLEAN")


def test_an_input_change_exits_1_only_if_strict(saved):
    path = saved(*margin())
    plain, strict = audit(path), audit(path, "--strict")
    assert (plain.exit_code, strict.exit_code) == (0, 1)
    assert "INPUTS CHANGED" in plain.stdout
    assert "33 GB/s → 49.5 GB/s" in said(plain)


def test_a_file_that_is_no_workbook_exits_2(tmp_path):
    (tmp_path / "plan.xlsx").write_text("jobs")
    result = audit(tmp_path / "plan.xlsx")
    assert (result.exit_code, result.stdout) == (2, "")


def test_each_kind_of_finding_reads_in_the_model_s_words(saved):
    result = audit(
        saved(
            ("clear", site("write_required")),
            ("set_formula", site("read_burst"), "=read_cold"),
            ("set_value", job("C", "gives_reads"), 3),
            ("set_formula", site("shared_raw"), "=_xlfn.CONCAT(4,0)"),
            ("paste_values", site("shared_live")),
            ("set_value", area("reads", "unit", "read_warm").address(), "Gb/s"),
        )
    )
    for words in (
        "Found: an empty cell",
        "gives 33 GB/s (Cold reads + restore from shared storage",
        "Found: =read_cold, which gives 23 GB/s",
        "the cell is wrong, but no output moves today",
        "Found: =CONCAT(4,0)",
        "latent: none today",
        "Expected: GB/s Found: Gb/s Effect: no figure moves",
    ):
        assert words in said(result)


def test_json(saved):
    result = audit(saved(("set_value", site("read_burst"), 30), *margin()), "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["version"], report["verdict"]) == (1, 1, "drift")
    ((finding,), (change,)) = report["findings"], report["input_changes"]
    wanted = {
        "code": "pasted-value",
        "severity": "error",
        "cell": site("read_burst"),
        "name": "read_burst",
        "found": "30",
    }
    assert finding.items() >= (wanted | {"subject": None, "mend": CODES["pasted-value"].mend}).items()
    assert finding["expected"].startswith("=")
    assert finding["impact"]["read_required"] == {"from": 49.5, "to": 45}
    assert change.items() >= {"cell": site("service_margin"), "name": "service_margin", "to": 0.5}.items()
    assert report["figures"]["read_required"] == {"issued": 33, "intended": 49.5, "actual": 45}


def test_json_of_what_cannot_be_verified(saved):
    report = json.loads(audit(saved(("set_formula", site("read_burst"), "=RAND()")), "--format", "json").stdout)
    assert (report["findings"][0]["impact"], report["figures"]["read_required"]["actual"]) == ("unverified", None)
    assert "RAND" in report["findings"][0]["reason"]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_hostile_text_stays_text(saved, form):
    name, pasted = "a|b *c* <b>[red]{{d}} `e`", "=x|<i>\n# y \u202e"
    evaluation = evaluate({"jobs": [{"name": name, "read_rate": "2 GB/s"}]})
    place = built(evaluation).cell(evaluation.row("jobs", name, "read_warm"))
    shown = audit(saved(("set_value", place, pasted), data=workbook_bytes(evaluation)), "--format", form).stdout
    if form == "markdown":
        page = cmarkgfm.github_flavored_markdown_to_html(shown, options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
        assert not re.search("<(b|i|em|h1)>", page)
        shown = html.unescape(page)
    assert name in shown
    assert "=x|<i>" in shown
    assert "\u202e" not in shown
