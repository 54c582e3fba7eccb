import json
import os

import cmarkgfm
import pytest
import yaml
from click.testing import CliRunner

from tests.support.examples import ROOT, example_path
from workbook.cli import main

WORKED, RESULTS = example_path("worked"), ROOT / "docs/walkthrough"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_kit_takes_a_what_if(tmp_path):
    result = run("kit", WORKED, "-o", tmp_path, "--set", "site.service_margin=20%", "--set", "site.node_memory=1TB")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "| `R02` | Write burst | at least 30 GB/s |" in (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "node_memory" not in result.stderr and os.access(tmp_path / "run.sh", os.X_OK)


def test_kit_keeps_a_strangers_file_and_never_writes_over_its_input(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert run("kit", WORKED, "-o", tmp_path).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
    (tmp_path / "timings.csv").write_text("name,read_rate\na,1 GB/s\n")
    result = run("kit", tmp_path / "timings.csv", "-o", tmp_path, "--force")
    assert result.exit_code == 2 and "this is an input" in result.stderr


@pytest.mark.parametrize(
    ("results", "options", "status"),
    [(".", [], 1), ("timings.csv", [], 1), ("absent", [], 2)],
)
def test_exit_status(results, options, status):
    assert run("accept", WORKED, RESULTS / results, *options).exit_code == status


@pytest.mark.parametrize(
    ("change", "timings", "status", "headline"),
    [
        ({}, "", 0, "Passed as far as judged: 1 pass; 1 not judged"),
        ({"jobs": [{"name": "idle", "open_rate": 0, "read_rate": 0, "write_rate": 0}]}, "", 0, "Passed: 1 pass."),
        ({"jobs": [{"name": "j", "read_bytes": "5 TB"}]}, "", 1, "Incomplete: 1 pass; 8 not judged"),
        ({}, "stranger,recovery,3000\n", 1, "Incomplete: 1 pass"),
        ({"boundaries": {}}, "", 1, "Passed as far as judged"),
    ],
)
def test_strict_is_content_only_when_nothing_essential_is_open(tmp_path, change, timings, status, headline):
    worked = yaml.safe_load(WORKED.read_text(encoding="utf-8"))
    plan = {name: worked[name] for name in ("provenance", "boundaries")}
    plan |= {
        "jobs": [{"name": "idle", "read_rate": 0, "write_rate": 0}],
        "data": [{"name": "d", "size": "80 TB"}],
        **change,
    }
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(plan))
    (tmp_path / "seen.csv").write_text("requirement,observed,how\nR12,100 TB,df\n")
    (tmp_path / "times.csv").write_text("job,event,duration (s)\n" + timings)
    result = run("accept", tmp_path / "plan.yaml", tmp_path / "seen.csv", tmp_path / "times.csv", "--strict")
    assert result.exit_code == status and headline in result.stdout


def test_kit_says_that_the_plan_cannot_be_met(tmp_path):
    result = run("kit", WORKED, "-o", tmp_path, "--set", "recovery.Full restart.detection=20 min")
    assert "fails these checks: rto_met" in result.stderr and "R17-full_restart has no threshold" in result.stderr
    assert "no rate can meet the RTO" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_json_has_every_run_and_the_predictions():
    data = json.loads(run("accept", WORKED, RESULTS, "--format", "json").stdout)
    writes = next(each for each in data["requirements"] if each["id"] == "R02")
    assert (data["version"], data["verdict"], writes["result"], writes["threshold"]) == (1, "fail", "fail", 25)
    assert writes["worst"]["value"] == pytest.approx(23.6)
    assert len(writes["runs"][0]["measures"][0]["values"]) == 10
    assert data["timings"][-1] == {
        "event": "recovery",
        "subject": "Full restart",
        "predicted": 690,
        "events": 1,
        "median": 741,
        "longest": 741,
        "benchmark": None,
    }


def test_a_failed_run_is_listed():
    failed = ROOT / "tests/evidence/output/fio-failed.json"
    assert "fio reported a failure" in " ".join(run("accept", WORKED, failed).stdout.split())
    assert json.loads(run("accept", WORKED, failed, "--format", "json").stdout)["failed_runs"][0]["file"] == str(failed)


def test_an_empty_folder_is_an_error(tmp_path):
    result = run("accept", WORKED, tmp_path)
    assert result.exit_code == 2 and "holds no results" in result.stderr


def test_a_name_stays_text_in_markdown(tmp_path):
    name = "<b>a</b> | *b*"
    job = {
        "name": name,
        "checkpoint_size": "1 TB",
        "checkpoint_interval": "1 h",
        "checkpoint_pause": "9 s",
        "retained": 1,
    }
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump({"jobs": [job]}))
    (tmp_path / "times.csv").write_text(f"job,event,duration (s)\n{name},checkpoint,10\n")
    result = run("accept", tmp_path / "plan.yaml", tmp_path / "times.csv", "--format", "markdown")
    assert result.exit_code == 1
    assert "<td>&lt;b&gt;a&lt;/b&gt; | *b*</td>" in cmarkgfm.github_flavored_markdown_to_html(result.stdout)
