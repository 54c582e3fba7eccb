"""Time 2,000 draws beside `show`: uv run python -m benchmarks.uncertainty

The plan is cluster-512 with a range on every number that can have one. Times are CPU seconds of the whole command.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from workbook.formats.kinds import Kind
from workbook.inventory.read import read_inventory
from workbook.inventory.records import Inventory, Range
from workbook.inventory.starter import find_example
from workbook.inventory.write import inventory_bytes

REPEATS = 3


def with_every_range(inventory: Inventory) -> Inventory:
    ranges = {}
    for address, (value, _) in inventory.values():
        if isinstance(value, float):
            low = float(round(0.8 * value)) if address.field.kind in (Kind.COUNT, Kind.YEARS) else 0.8 * value
            if low < value and low in address.field.bounds:
                ranges[address] = Range(low, value)
    return replace(inventory, ranges=ranges)


def seconds(*words: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "workbook", *words], check=True, capture_output=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def main() -> None:
    plan = with_every_range(read_inventory(find_example("cluster-512")))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plan.yaml"
        path.write_bytes(inventory_bytes(plan, ".yaml"))
        show, draws = (
            statistics.median(seconds(command, str(path)) for _ in range(REPEATS))
            for command in ("show", "uncertainty")
        )
    print(f"{len(plan.ranges)} ranges: show {show:.2f} s, uncertainty {draws:.2f} s, {draws / show:.1f} times as long")


if __name__ == "__main__":
    main()
