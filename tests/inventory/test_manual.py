import re
from pathlib import Path

import pytest

from workbook.formats.cells import MAX_TEXT
from workbook.formats.tables.grid import MAX_CELLS, MAX_TABLE_ROWS
from workbook.inventory import limits
from workbook.inventory.read import inventory_from_yaml

PAGE = (Path(__file__).parents[2] / "docs" / "inventory.md").read_text("utf-8")


@pytest.mark.parametrize("text", re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL), ids=lambda text: text[:10])
def test_the_manuals_inventories_read_without_a_warning(text):
    assert inventory_from_yaml(text, "manual.yaml").warnings == ()


def test_the_manual_gives_the_limits_in_force():
    numbers = [*limits.MAX_ROWS.values(), MAX_TEXT, limits.MAX_DEPTH, limits.MAX_NODES, MAX_CELLS, MAX_TABLE_ROWS]
    stated = re.findall(r"\| ([\d,]+)", PAGE.partition("## Limits")[2])
    assert {f"{number:,}" for number in [*numbers, limits.MAX_BYTES // 10**6]} == set(stated)
