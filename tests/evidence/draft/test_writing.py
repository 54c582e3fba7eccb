"""The inventory that a draft writes, new or from an old one."""

import hashlib
import re
import shlex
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
    for address, (_, provenance) in draft.inventory.values():
        if address.name == "checkpoint_pause":
            assert provenance[:2] == ("assumed", "Platform")
        elif address.name != "name":
            assert (provenance.counts_as, provenance.owner) == ("measured", "Platform")
            assert re.fullmatch(r".+; \w+\.txt, sha256:(\w+)", provenance.source)[1] in digests


def test_the_readmes_path_from_sacct_to_a_workbook(draft):
    block = re.search(r"```sh\n(SLURM.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    export, *commands = (shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines())
    assert export == shlex.split(COMMAND)
    draft.file(SACCT.read_text(), export[-1])
    assert [CliRunner().invoke(main, command[1:]).exit_code for command in commands] == [0, 0]
    assert Path("output/plan.xlsx").exists()


def test_it_ends_with_what_to_measure_next(draft):
    draft.plan(SACCT, SAVES)
    steps = draft.said.partition("What to measure next")[2]
    assert "--set jobs.gpu-16.checkpoint_pause=60s" in steps
    assert "checkpoint_size of gpu-4, gpu-1, gpu-2: Its checkpoints, if it saves any. find DIR -type f" in steps


def test_values_wait_as_comments_until_an_edit_supplies_their_companion(draft):
    assert "checkpoint_size" not in draft.plan(SACCT, SAVES)["gpu-16"]
    text = Path("new.yaml").read_text().replace("# checkpoint_pause: ", "checkpoint_pause: 1 s")
    Path("new.yaml").write_text(re.sub(r"# (\w+: \{value)", r"\1", text))
    job = read_inventory(Path("new.yaml")).tables["jobs"][0]
    assert (job["checkpoint_size"].value, job["retained"].value) == (approx(4e-6, rel=0.002), 4)
    assert (job["checkpoint_size"].provenance.status, job["checkpoint_pause"].provenance.status) == (
        "measured",
        "assumed",
    )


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
        assert plan["pretrain"] == approx({"instances": 1, "nodes": 2, "gpus": 16, "read_rate": 2, "write_rate": 0.2})
        assert draft.inventory.tables["jobs"][0]["read_rate"].provenance.counts_as == status


def test_writes_are_left_out_while_checkpoints_wait(draft):
    plan = draft.plan(f"pretrain={COUNTERS}", f"pretrain={RECORDED / 'dcp.txt'}")
    assert "write_rate" not in plan["pretrain"]
    assert "would count twice" in draft.said


def test_a_draft_grows_source_by_source(draft):
    at_once = draft.plan(SACCT, SAVES, PAUSE)
    draft.plan(SACCT.with_name("default.txt"), new="1.yaml")
    draft.plan(SACCT, SAVES, "--into", "1.yaml", new="2.yaml")
    draft.plan(SAVES, "--into", "2.yaml", new="3.yaml")
    assert Path("3.yaml").read_text() == Path("2.yaml").read_text()
    assert "# checkpoint_size: {value" in Path("3.yaml").read_text()
    assert draft.plan(SAVES, PAUSE, "--into", "3.yaml") == at_once
    assert not re.search(r"These count|# (checkpoint_pause|retained|gpu_mtbi)", Path("new.yaml").read_text())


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
    assert draft.inventory.names("overlaps") == ["Peak of GPU-16", "Peak of gpu-4"]
    assert "# ours" in Path("new.yaml").read_text()


def test_into_leaves_a_schedule_alone(draft):
    old = "jobs: [{name: A, read_rate: 1 GB/s}]\nschedule: {overlaps: {day: [A]}}\n"
    draft.plan(SACCT, "--into", draft.file(old, "old.yaml"))
    assert draft.inventory.names("overlaps") == ["day"]
    assert "its overlaps are not changed" in draft.said


@pytest.mark.parametrize("new", ["new.json", "new.xlsx"])
def test_other_formats_hold_the_same(draft, new):
    settings = (PAUSE, "--set", "title=Next: year", "--set", "tiers.shared.protection=8+2")
    assert draft.plan(SACCT, SAVES, *settings, new=new) == draft.plan(SACCT, SAVES, *settings)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ROOT / "tests/cases/misread/fio-text.txt",), "workbook evidence"),
        ((ROOT / "LICENSE",), "not output of sacct"),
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
