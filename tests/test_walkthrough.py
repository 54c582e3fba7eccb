"""docs/walkthrough.md, run as it is written."""

import re
import shlex
import shutil
import subprocess
from glob import glob

from click.testing import CliRunner

from tests.procurement.acceptance.simulated import needs_linux
from tests.support.examples import ROOT
from tests.support.office import require
from workbook.cli import main


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line]


def run(line):
    """The exit status and what is printed. `workbook` runs in this process, which is several times quicker."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "workbook":
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return done.exit_code, done.stdout
    done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8")
    return done.returncode, done.stderr


def test_every_command_runs_and_prints_what_the_page_shows(tmp_path, monkeypatch):
    needs_linux()
    require(shutil.which("fio"), "fio")
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/walkthrough.md").read_text(encoding="utf-8")
    printed, commands = "", []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "text":
            assert [line for line in squeezed(block) if line not in squeezed(printed)] == []
            continue
        for line in block.splitlines():
            status, printed = run(re.sub(r"\S*\*\S*", lambda pattern: " ".join(sorted(glob(pattern[0]))), line))
            assert status == line.endswith("# exits 1"), (line, printed)
            commands.append(line.split()[1])
    assert {"build", "rfp", "kit", "compare", "accept"} <= set(commands)
