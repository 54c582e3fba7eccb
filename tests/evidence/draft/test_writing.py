"""The inventory that a draft writes, new or from an old one."""

import hashlib
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from pytest import approx

from tests.support.examples import ROOT
from workbook.cli import main
from workbook.evidence.draft.sacct import COMMAND
from workbook.inventory.read import read_inventory

SACCT = ROOT / "tests/cases/slurm/duplicates.txt"
RECORDED = Path(__file__).parents[1] / "recorded"
SAVES = f"gpu-16={RECORDED / 'dcp.txt'}"
COUNTERS = RECORDED / "prometheus-counters.json"
PAUSE = "--set=jobs.gpu-16.checkpoint_pause=1s"


def test_a_draft_builds_and_each_value_says_where_it_came_from(draft):
    draft.plan(SACCT, SAVES, PAUSE, "--owner", "Platform")
    assert CliRunner().invoke(main, ["build", "new.yaml"]).exit_code == 0
    assert not draft.inventory.is_what_if
    digests = {hashlib.sha256(path.read_bytes()).hexdigest() for path in (SACCT, RECORDED / "dcp.txt")}
    for address, (value, provenance) in draft.inventory.values():
        if address == ("jobs", "gpu-16", "checkpoint_pause"):
            assert provenance[:2] == ("assumed", "Platform")
        elif address.name != "name" and value != "unknown":
            assert (provenance.counts_as, provenance.owner) == ("measured", "Platform")
            assert re.fullmatch(r".+; \w+\.txt, sha256:(\w+)", provenance.source)[1] in digests


def test_the_manuals_two_commands_give_a_workbook_with_figures(draft):
    page = (ROOT / "docs/draft.md").read_text(encoding="utf-8")
    export, tour = re.findall(r"```sh\n(.*?)```", page.replace("\\\n", ""), re.DOTALL)[:2]
    assert shlex.split(export.splitlines()[0]) == shlex.split(COMMAND)
    shutil.copytree(ROOT / "docs/draft", "docs/draft")
    results = [CliRunner().invoke(main, shlex.split(line)[1:]) for line in tour.splitlines()]
    assert [result.exit_code for result in results] == [0, 0]
    assert Path("output/plan.xlsx").exists()
    assert re.search(r"Read throughput +81.92 GB/s", results[1].stdout)  # 512 GPUs at 0.16 GB/s
    assert max(map(len, Path("plan.yaml").read_text().splitlines())) < 140


def test_a_gap_is_unknown_and_not_zero(draft):
    job = draft.plan(SACCT, SAVES)["gpu-16"]
    assert (job["retained"], job["gpu_read_rate"], job["checkpoint_pause"]) == (4, "unknown", "unknown")
    assert [draft.figure(name) for name in ("read_required", "write_required", "shared_usable")] == [None] * 3
    assert draft.figure("read_required", "jobs.*.gpu_read_rate=1 GB/s") == 21
    steps = draft.said.partition("What to measure next")[2]
    assert "--set 'jobs.*.checkpoint_pause=60s'" in steps
    assert "checkpoint_size of gpu-4, gpu-1, gpu-2: Its checkpoints find DIR -type f" in steps


def test_a_number_typed_over_a_gap_is_assumed(draft):
    draft.plan(SACCT)
    Path("new.yaml").write_text(Path("new.yaml").read_text().replace("gpu_read_rate: unknown", "gpu_read_rate: 1 GB/s"))
    assert read_inventory(Path("new.yaml")).tables["jobs"][0]["gpu_read_rate"].provenance.status == "assumed"


def test_a_setting_for_every_job_fills_the_gaps_and_leaves_measurements(draft):
    plan = draft.plan(SACCT, SAVES, "--set=jobs.*.retained=9", "--set=jobs.gpu-1.gpu_checkpoint_size=")
    assert [plan[job].get("retained") for job in ("gpu-16", "gpu-4", "gpu-1")] == [4, 9, None]
    assert not [name for name in plan["gpu-1"] if "checkpoint" in name]


def test_evidence_goes_into_a_draft_with_gaps(draft):
    draft.plan("A=" + draft.file("time,open_rate\n1772532000,1\n1772532010,1\n"), new="old.yaml")
    draft.file("time,read_rate (GB/s)\n1772532000,2\n1772532010,2\n", "A.csv")
    draft.file("job,event,start,duration (s)\nA,checkpoint,1772532000,9\nA,checkpoint,1772532600,9\n", "saves.csv")
    command = "evidence A.csv saves.csv --into old.yaml -o new.yaml --owner Platform --boundary client"
    assert CliRunner().invoke(main, command.split(), catch_exceptions=False).exit_code == 0
    (job,) = read_inventory(Path("new.yaml")).tables["jobs"]
    assert (job["read_rate"].value, job["checkpoint_interval"].value) == (2, 600)


def test_a_source_that_cannot_be_read_loses_no_other_sources_report(draft):
    result = draft.run(SACCT, ROOT / "LICENSE", "-o", "new.yaml")
    assert (result.exit_code, Path("new.yaml").exists()) == (2, False)
    assert "11 GPU runs" in result.stdout
    assert "LICENSE: this is not output of sacct" in result.stderr


def test_an_async_job_needs_no_pause(draft):
    assert draft.plan(SAVES, "--set", "jobs.gpu-16.checkpoint_mode=async")["gpu-16"]["retained"] == 4


def test_milestones_are_not_counted_again_among_the_last_kept(draft):
    old = "jobs: [{name: gpu-16, checkpoint_mode: async, checkpoint_interval: 1h, retained: 2, milestones: 2}]\n"
    job = draft.plan(SAVES, "--into", draft.file(old, "old.yaml"))["gpu-16"]
    assert (job["retained"], job["checkpoint_interval"]) == (2, approx(3, abs=0.1))


def test_sources_without_a_job_share_one(draft):
    index = draft.file('{"metadata": {"total_parameters": 70553706497}, "weight_map": {}}')
    job = draft.plan(RECORDED / "dcp.txt", index, "--set", "jobs.dcp.checkpoint_pause=1s")["dcp"]
    assert (job["parameters"], job["retained"]) == (70_553_706_497, 4)


def test_traffic_goes_to_its_job_and_is_measured_only_with_a_boundary(draft):
    for told, status in (((), "assumed"), (("--boundary", "storage client"), "measured")):
        plan = draft.plan(SACCT, COUNTERS, "--by", "name", *told)
        assert [plan["pretrain"].get(name) for name in ("read_rate", "write_rate", "gpu_read_rate")] == [2, 0.2, None]
        assert draft.inventory.tables["jobs"][0]["read_rate"].provenance.counts_as == status


def test_writes_are_left_out_for_a_job_that_saves(draft):
    plan = draft.plan(f"pretrain={COUNTERS}", f"pretrain={RECORDED / 'dcp.txt'}")
    assert "write_rate" not in plan["pretrain"]
    assert "would count twice" in draft.said


def test_a_draft_grows_source_by_source(draft):
    at_once = draft.plan(SACCT, SAVES, PAUSE)
    draft.plan(SACCT.with_name("default.txt"), new="1.yaml")
    draft.plan(SACCT, SAVES, "--into", "1.yaml", new="2.yaml")
    draft.plan(SAVES, "--into", "2.yaml", new="3.yaml")
    assert Path("3.yaml").read_text() == Path("2.yaml").read_text()
    assert draft.plan(SAVES, PAUSE, "--into", "3.yaml") == at_once
    assert "default.txt" not in Path("new.yaml").read_text()


@pytest.mark.parametrize(
    "jobs",
    [
        "\n  - name: GPU-16  # ours\n    read_rate: 1 GB/s\n    # the end\n\nsite: {uplinks: 2}\n",
        "\n- {name: GPU-16, read_rate: 1 GB/s}  # ours\r\n",
        "\n    GPU-16:  # ours\n        read_rate: 1 GB/s",
        " [{name: GPU-16, read_rate: 1 GB/s}]  # ours\n",
        " {GPU-16: {read_rate: 1 GB/s}}  # ours\n",
    ],
)
def test_into_keeps_what_people_wrote(draft, jobs):
    old = draft.file(f"provenance: {{owner: Planning, window: May}}\njobs:{jobs}", "old.yaml")
    plan = draft.plan(SACCT, SAVES, "--into", old)
    assert (plan["GPU-16"]["read_rate"], plan["GPU-16"]["nodes"], plan["gpu-1"]["instances"]) == (1, 2, 3)
    assert "# ours" in Path("new.yaml").read_text()


def test_into_leaves_a_schedule_alone(draft):
    old = "jobs: [{name: A, read_rate: 1 GB/s}]\nschedule: {overlaps: {day: [A]}}\n"
    draft.plan(SACCT, "--into", draft.file(old, "old.yaml"))
    assert draft.inventory.names("overlaps") == ["day"]


@pytest.mark.parametrize(("stated", "kept"), [(64, 64), (8, 21)])
def test_into_keeps_the_clusters_stated_size_unless_the_history_shows_more(draft, stated, kept):
    old = draft.file(f"jobs: [{{name: A, read_rate: 1 GB/s}}]\nsite: {{cluster_gpus: {stated}}}\n", "old.yaml")
    assert draft.plan(SACCT, "--into", old)["site"]["cluster_gpus"] == kept


def test_a_history_of_some_jobs_does_not_limit_the_others(draft):
    old = draft.file("jobs: [{name: A, gpus: 512, read_rate: 50 GB/s}]\n", "old.yaml")
    draft.plan(f"small={SACCT}", "--set=jobs.small.read_rate=0 GB/s", "--into", old)
    assert draft.figure("read_required") == 50


@pytest.mark.parametrize("new", ["new.json", "new.xlsx"])
def test_other_formats_hold_the_same(draft, new):
    settings = (PAUSE, "--set", "title=Next: year", "--set", "tiers.shared.protection=8+2")
    assert draft.plan(SACCT, SAVES, *settings, new=new) == draft.plan(SACCT, SAVES, *settings)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ROOT / "tests/cases/misread/fio-text.txt",), "workbook evidence"),
        (("A=missing.txt",), "missing.txt: there is no such file"),
        ((SACCT, "--set", "jobs.gpu16.nodes=2"), "Did you mean gpu-16"),
        ((SAVES, "--set", "jobs.gpu-16.checkpoint_pause=1h"), "is not below checkpoint_interval"),
        ((COUNTERS, "--series", "read"), "does not say which series is what"),
    ],
)
def test_refusals(draft, arguments, message):
    assert message in draft.refusal(*arguments)


def test_no_file_is_lost(draft):
    kept = draft.file("mine", "plan.yaml")
    source = draft.file(SACCT.read_text(), "sacct.yaml")
    assert draft.run(source, "-o", kept).exit_code == draft.run(source, "-o", source, "--force").exit_code == 2
    assert (Path(kept).read_text(), Path(source).read_text()) == ("mine", SACCT.read_text())
