import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.support.appendix import markdown_of
from tests.support.examples import example_evaluation, example_path
from workbook.cli import main


def rfp(*arguments, example="worked"):
    return CliRunner().invoke(main, ["rfp", str(example_path(example)), *map(str, arguments)])


def test_without_a_file_it_prints_the_markdown_alone():
    result = rfp(example="overloaded")
    assert (result.exit_code, result.stdout) == (0, markdown_of(example_evaluation("overloaded")))
    assert "rto_met" in result.stderr


def test_a_what_if_moves_the_thresholds():
    assert "at least 50 GB/s of writes" in rfp("--set", "site.service_margin=100%").stdout


def test_prices_need_internal():
    assert "USD/" not in rfp(example="cluster-512").stdout
    assert "45 USD/TB-month" in rfp("--internal", example="cluster-512").stdout


@pytest.mark.parametrize("name", ["a.md", "A.DOCX"])
def test_it_replaces_its_own_file_and_an_edited_one_only_by_force(tmp_path, name):
    path = tmp_path / name
    assert rfp("-o", path, example="minimal").exit_code == 0
    first = path.read_bytes()
    assert first.startswith(b"PK") == name.endswith("DOCX")
    assert rfp("-o", path).exit_code == 0
    assert path.read_bytes() != first
    path.write_bytes(b"mine")
    refused = rfp("-o", path)
    assert (refused.exit_code, path.read_bytes()) == (2, b"mine")
    assert "--force" in refused.stderr
    assert rfp("-o", path, "--force", example="minimal").exit_code == 0
    assert path.read_bytes() == first


def test_another_format_is_refused(tmp_path):
    result = rfp("-o", tmp_path / "a.pdf")
    assert result.exit_code == 2
    assert ".md or .docx" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_broken_template_writes_nothing(tmp_path):
    (tmp_path / "title.md.j2").write_text("{{ nothing }}")
    result = rfp("-o", tmp_path / "a.md", "--templates", tmp_path)
    assert result.exit_code == 2
    assert "title.md.j2, line 1" in result.stderr
    assert not (tmp_path / "a.md").exists()


def test_markdown_needs_no_word_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "workbook", "rfp", example_path("minimal")]
    imported = {line.split()[-1] for line in subprocess.run(command, capture_output=True).stderr.splitlines()}
    assert b"jinja2" in imported
    assert not imported & {b"docx", b"markdown_it", b"pandas"}
