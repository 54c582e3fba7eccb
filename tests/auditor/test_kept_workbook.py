"""A workbook that an earlier release built must go on extracting whole."""

import pytest
from click.testing import CliRunner

from tests.support.examples import ROOT
from workbook.cli import main
from workbook.inventory.changes import input_changes
from workbook.inventory.read import read_inventory
from workbook.inventory.write import to_data

KEPT = sorted(ROOT.glob("tests/release/*/files/cluster-512.xlsx"))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.parts[-3])
def test_it_extracts_whole(path, tmp_path):
    assert CliRunner().invoke(main, ["extract", str(path), "-o", str(tmp_path / "again.yaml")]).exit_code == 0
    extracted, source = read_inventory(tmp_path / "again.yaml"), read_inventory(path.with_suffix(".yaml"))
    assert input_changes(source, extracted) == []
    assert to_data(extracted) == to_data(source)
