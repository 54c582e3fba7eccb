import json
import shutil

import cmarkgfm
import pytest
from click.testing import CliRunner

from tests.support.cells import Cells
from tests.support.examples import ROOT, example_path
from tests.support.xml_edit import edited
from workbook.cli import main

A, B, C = (ROOT / "docs" / "bids" / f"supplier-{letter}.csv" for letter in "abc")


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", str(example_path("worked")), *map(str, arguments)])


def changed(tmp_path, old, new):
    (path := tmp_path / "bid.csv").write_text(A.read_text().replace(old, new), encoding="utf-8")
    return path


def test_the_hypothetical_bids_show_their_traps():
    result = compare(A, B, C, "--format", "json")
    bids = json.loads(result.stdout)["bids"]
    assert result.exit_code == 1
    assert [
        {id: each["result"] for id, each in bid["answers"].items() if each["result"] not in ("pass", "not judged")}
        for bid in bids
    ] == [
        {},
        dict.fromkeys(("R04", "R04.read", "R04.write", "R12"), "fail"),
        dict.fromkeys(("R02", "R12", "R19-a"), "fail")
        | dict.fromkeys(("R04", "R04.read", "R04.write"), "not answered"),
    ]
    tiers = [bid["tiers"]["shared"] for bid in bids]
    assert [tier["usable"] for tier in tiers] == pytest.approx([360, 450 * 8 / 11 * 0.95 * 0.97, 600 / 2.5])
    assert [tier["unit_price"] for tier in tiers] == pytest.approx([600, 440 * 11 / 8 / 0.95 / 0.97, 9.5 * 2.5])
    assert [tier["rank"] for tier in tiers] == [1, 2, None]
    assert [bid["sheet"] for bid in bids] == ["as issued", "as issued", "edited: judged by our thresholds"]


def test_the_manual_shows_real_output():
    sample = (ROOT / "docs" / "bids.md").read_text(encoding="utf-8").split("```text\n")[1].split("```")[0]
    assert sample in compare(A, B, C).stdout


def test_a_missing_answer_fails_only_under_strict(tmp_path):
    silent = changed(tmp_path, ",800,Gb/s", ",,Gb/s")
    assert [compare(*arguments).exit_code for arguments in ([A, "--strict"], [silent], [silent, "--strict"])] == [
        0,
        0,
        1,
    ]


def test_a_what_if_moves_the_thresholds():
    result = compare(A, "--set", "site.service_margin=10%", "--set", "jobs.A.nodes=64")
    assert result.exit_code == 1  # 36 GB/s of mixed reads, against 36.3
    assert "for another inventory" in result.stdout
    assert "Shown with 32 of the 64 clients required" in result.stdout


def test_a_suppliers_text_is_no_markup(tmp_path):
    bid = changed(tmp_path, "Supplier A", "<b>x</b> | *y* \x1b[31m")
    html = cmarkgfm.github_flavored_markdown_to_html(compare(bid, "--format", "markdown").stdout)
    assert "<th>&lt;b&gt;x&lt;/b&gt; | *y* [31m</th>" in html
    assert "\x1b" not in compare(bid).stdout


def test_the_workbook_replaces_nothing_unasked(tmp_path):
    output = tmp_path / "comparison.xlsx"
    assert compare(A, B, "-o", output).exit_code == 1
    assert Cells(output.read_bytes())["Comparison!I4"] == "Supplier B"
    assert compare(A, "-o", output).exit_code == 0  # its own, untouched
    output.write_bytes(edited(output.read_bytes(), ("set_value", "Comparison!A40", "our note")))
    refused = compare(A, "-o", output)
    assert (refused.exit_code, "--force" in refused.stderr) == (2, True)
    assert compare(A, "-o", output, "--force").exit_code == 0
    assert Cells(output.read_bytes())["Comparison!I4"] is None


def test_a_bid_is_never_written_over(tmp_path):
    bid = shutil.copy(A, tmp_path / "bid.csv")
    (link := tmp_path / "bid.xlsx").hardlink_to(bid)
    assert "an input is never written over" in compare(bid, "-o", link, "--force").stderr
    assert "end its name with .docx, .md or .xlsx" in compare(bid, "-o", bid).stderr
    assert bid.read_bytes() == A.read_bytes()


def test_no_bid_passes_while_a_core_rate_has_no_threshold(tmp_path):
    (plan := tmp_path / "plan.yaml").write_text("jobs: [{name: j, read_bytes: 5 TB}]\ndata: [{name: d, size: 80 TB}]\n")
    (bid := tmp_path / "bid.csv").write_text("ID,Offered,Unit\nR12,130,TB\nR12.basis,usable,\nR12.reduction,1,\n")
    result = CliRunner().invoke(main, ["compare", str(plan), str(bid), "--format", "json"])
    judged = json.loads(result.stdout)["bids"][0]
    assert (result.exit_code, judged["passed"], judged["result"]) == (0, 1, "incomplete")
    assert (
        "none can pass until a threshold is set for R01"
        in CliRunner().invoke(main, ["compare", str(plan), str(bid), "--years", "3"]).stdout
    )
