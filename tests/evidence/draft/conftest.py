import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from workbook.calculation.evaluation import Evaluation
from workbook.cli import main
from workbook.inventory.read import read_inventory
from workbook.inventory.settings import apply_settings


class Drafter:
    """Runs `workbook draft` in an empty folder."""

    def run(self, *arguments):
        return CliRunner().invoke(main, ["draft", *map(str, arguments)], catch_exceptions=False)

    def report(self, *arguments):
        result = self.run(*arguments, "--format", "json")
        assert result.exit_code == 0, result.output
        self.said = result.stderr
        return json.loads(result.stdout)

    def source(self, *arguments):
        return self.report(*arguments)["sources"][0]

    def plan(self, *arguments, new="new.yaml"):
        """The rows of the inventory that it writes, by name, with the site."""
        result = self.run(*arguments, "-o", new, "--force")
        assert result.exit_code == 0, result.output
        self.said, self.inventory = " ".join(result.output.split()), read_inventory(Path(new))
        rows = {name or section: row for section, name, row in self.inventory.rows()}
        return {name: {k: v.value for k, v in row.items() if k != "name"} for name, row in rows.items()}

    def figure(self, name, *what_ifs):
        """Of the inventory that it wrote last."""
        return Evaluation(apply_settings(self.inventory, what_ifs)).site(name).value

    def refusal(self, *arguments):
        result = self.run(*arguments, "-o", "refused.yaml")
        assert (result.exit_code, Path("refused.yaml").exists()) == (2, False)
        return result.stderr

    def file(self, text, name="source.txt"):
        Path(name).write_text(text, encoding="utf-8")
        return name


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Drafter()
