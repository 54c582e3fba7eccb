"""docs/walkthrough.md, run as it is written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.procurement.acceptance.simulated import needs_linux
from tests.support.examples import ROOT
from tests.support.office import require


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line]


def test_every_command_runs_and_prints_what_the_page_shows(tmp_path):
    needs_linux()
    require(shutil.which("fio"), "fio")
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    page = (ROOT / "docs/walkthrough.md").read_text(encoding="utf-8")
    printed, commands = [], []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "text":
            assert [line for line in squeezed(block) if line not in printed] == []
            continue
        for line in block.splitlines():
            done = subprocess.run(
                line, shell=True, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
            )
            assert done.returncode == line.endswith("# exits 1"), (line, done.stderr)
            printed = squeezed(done.stdout)
            commands.append(line.split()[1])
    assert {"init", "build", "kit", "compare", "accept"} <= set(commands)
