"""The docs say what is true, and imports point one way."""

import ast
import re
import shlex
import shutil
import tomllib

import pytest
from click.testing import CliRunner

from docs.make_readme import README, REPORT, audit_report
from tests.support.examples import ROOT
from workbook.cli import main

PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = [
    "formats",
    "model",
    "inventory",
    "calculation",
    "sheets",
    "analysis",
    "auditor",
    "evidence",
    "procurement",
    "cli",
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_shows_the_report_that_the_audit_gives_today():
    assert REPORT.search(README.read_text(encoding="utf-8"))[0] == audit_report(), (
        "python -m docs.make_readme renews it"
    )


def test_the_readmes_commands_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tour,) = (block for block in blocks(README, "sh") if block.startswith("workbook init"))
    for line in tour.splitlines():
        result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)


def test_the_readme_goes_from_a_history_to_its_figures_in_two_commands(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/draft", tmp_path / "docs/draft")
    monkeypatch.chdir(tmp_path)
    (commands,) = (block for block in blocks(README, "sh") if block.startswith("workbook draft"))
    for line in commands.replace("\\\n", "").splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
    for figure in ("81.92 GB/s", "67.2 GB/s"):
        assert figure in result.stdout and figure in README.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["interface.md", "workbook.md", "decide.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "inventories", tmp_path / "inventories")
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(main, ["build", "inventories/example-worked.yaml"])
    (example,) = blocks(ROOT / "docs" / page, "python")
    assert "assert " in example
    exec(example, {})


def test_links_lead_somewhere_and_the_readme_links_every_page():
    links = {page: re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {ROOT / link for link in links[README]} >= {*PAGES[1:], ROOT / "CHANGELOG.md"}


def test_the_interface_page_names_every_command():
    page = (ROOT / "docs/interface.md").read_text(encoding="utf-8")
    assert [name for name in main.commands if f"`{name}" not in page] == []


def test_uv_takes_the_versions_of_the_lock_file():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    locked = re.findall(r"^(\w.*) \\$", (ROOT / "requirements.lock").read_text(encoding="utf-8"), re.MULTILINE)
    assert settings["tool"]["uv"]["constraint-dependencies"] == locked, ".ci/lock writes both"
    needed = [*settings["project"]["dependencies"], *settings["dependency-groups"]["dev"]]
    assert {re.split("[<>=]", each)[0].replace(".", "-") for each in needed} <= {
        each.partition("==")[0] for each in locked
    }


def test_imports_point_one_way():
    upward = []
    for path in (ROOT / "workbook").glob("*/**/*.py"):
        package = path.relative_to(ROOT / "workbook").parts[:-1]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(package) + 1:
                target = (node.module or "").partition(".")[0]
                layer = "cli" if target in ("api", "sources", "outputs") else target
                if layer in LAYERS and LAYERS.index(layer) > LAYERS.index(package[0]):
                    upward.append((str(path.relative_to(ROOT)), target))
    assert upward == []
