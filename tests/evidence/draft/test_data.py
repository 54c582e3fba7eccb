"""du and lfs quota. The quotas follow the form in Lustre's manual."""

import shutil
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from tests.support.examples import ROOT
from tests.support.office import require
from workbook.evidence.draft.disk_usage import COMMAND

SACCT = ROOT / "tests/cases/slurm/duplicates.txt"
GIB, TIB = 2**30 / 1e12, 2**40 / 1e12


def quota(owner, row, heading="kbytes"):
    headings = f"     Filesystem  {heading}   quota   limit   grace   files   quota   limit   grace"
    return f"Disk quotas for {owner} (pid 7):\n{headings}\n{row}       0       0       -      12       0       0   -\n"


def test_the_command_that_is_recommended(draft):
    require(shutil.which("du"), "du")
    Path("data set").mkdir()
    with Path("data set/sparse").open("wb") as file:
        file.truncate(3 * 10**9 - 10**6)
    subprocess.run(COMMAND.replace("DIR...", "'data set'"), shell=True, check=True)
    assert draft.source("du.txt")["sizes"] == {"data set": 0.003}


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("$ du -shc /a /b\n1,5T\t/a\n512G\t/b/\n0\t/c\n2.0T\ttotal\n", {"/a": 1.5 * TIB, "/b": 512 * GIB, "/c": 0}),
        ("1GB\t/a/x\n2GB\t/a/y\n4GB\t/a\n", {"/a": 0.004}),
        ("4GB\t2026-01-01 10:00\t/a\n", {"/a": 0.004}),
        (quota("prj 7", "   /fs 1048576*"), {"/fs, project 7": GIB}),
        (
            quota("grp lab", "/a/long/file/system\n          1.5T", "used"),
            {"/a/long/file/system, group lab": 1.5 * TIB},
        ),
        (quota("usr kim", " /fs 1G", "used") + quota("usr lee", " /fs 2G", "used"), {"/fs, users": 3 * GIB}),
    ],
)
def test_forms(draft, text, sizes):
    assert draft.source(draft.file(text))["sizes"] == approx(sizes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1048576\t/a\n", "has no unit"),
        ("du: cannot read directory '/a/x': Permission denied\n4GB\t/a\n", "may be too small"),
        ("4GB\t/a\n1048576\t/b\n", "has no unit"),
        ("n/a\t/a\n4GB\t/b\n", "line 1"),
        ("4GB\t/a\n5GB\t/a\n", "two sizes"),
        ("03/04/2026\n4GB\t/a\n", "line 1"),
        (quota("prj 7", "   /fs [1048576]"), "some servers did not answer"),
        (quota("prj 7", " /fs 1") + quota("grp lab", " /fs 1"), "count the same files"),
    ],
)
def test_refusals(draft, text, message):
    assert message in draft.refusal(SACCT, draft.file(text))


@pytest.mark.parametrize(
    ("files", "growth"),
    [
        ({"du.txt": "2026-01-01\n100TB\t/a\nSun Mar 15 10:00:00 UTC 2026\n120TB\t/a\n"}, 100),  # 73 days
        ({"du-2026-03-15": "120TB\t/a\n", "du-20260101": "100TB\t/a\n"}, 100),
        ({"du.txt": "2026-03-14\n100TB\t/a\n2026-03-15\n120TB\t/a\n"}, "unknown"),
    ],
)
def test_two_dated_readings_give_growth_and_replace_the_gap(draft, files, growth):
    assert draft.plan(SACCT, new="old.yaml")["datasets"] == {"size": "unknown"}
    plan = draft.plan(*(draft.file(text, name) for name, text in files.items()), "--into", "old.yaml")
    assert (draft.inventory.names("data"), plan["/a"]) == (["/a"], {"size": 120, "annual_growth_amount": growth})
