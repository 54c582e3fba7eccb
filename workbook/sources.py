"""INPUT, as the commands take it: an inventory, or a workbook that this tool built."""

from collections.abc import Sequence
from pathlib import Path

from .inventory.read import read_inventory
from .inventory.records import Inventory


def load_inventory(path: Path, settings: Sequence[str] = ()) -> Inventory:
    return read_inventory(path, settings)
