"""Time `compare` of eight bids beside `build` of the same inventory: uv run python -m benchmarks.compare"""

import argparse
import io
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
import yaml

from tests.support.bids import COLUMNS, EVIDENCE, NO_OTHER_COSTS, priced
from tests.support.generate import large_inventory

BIDS = 8
WORKBOOK = str(Path(sys.executable).with_name("workbook"))
TERMS = {"basis": "raw", "protection": "8+2", "includes_reduction": "no", **priced(500)}
TERMS |= dict.fromkeys(("spare_fraction", "format_overhead", *NO_OTHER_COSTS), "none")


def filled(blank: bytes, seed: int) -> openpyxl.Workbook:
    """A response to every question, with a figure of its own near each threshold."""
    dice, book = random.Random(seed), openpyxl.load_workbook(io.BytesIO(blank))
    for cells in book.active.iter_rows():
        row = dict(zip(COLUMNS, cells, strict=True))
        id, required = row["id"].value or "", (row["required"].value or "").split()
        if required[:1] == ["at"]:
            near = float(required[2].replace(",", "")) * dice.uniform(0.8, 1.5)
            row["offered"].value = round(near, 3) if required[3:] else round(near)
            for name, value in EVIDENCE.items():
                row[name].value = value
        elif id != "fingerprint":
            about = {"supplier": f"Supplier {seed}", "R04": "yes"}
            row["offered"].value = about.get(id) or TERMS.get(id.partition(".")[2]) or row["offered"].value
    return book


def seconds(folder: Path, *words: str) -> float:
    """The whole command's processor time, which other work on the machine hardly changes."""
    # An installed package has its bytecode cached, whatever this shell says.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([WORKBOOK, *words], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{words[0]} exited {done.returncode}:\n{done.stderr}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def prepare(folder: Path, jobs: int) -> list[str]:
    """Writes plan.yaml and the bids, and returns the bids' names."""
    (folder / "plan.yaml").write_text(yaml.safe_dump(large_inventory(jobs), sort_keys=False))
    seconds(folder, "kit", "plan.yaml", "-o", "kit")
    names = [f"bid-{seed}.xlsx" for seed in range(BIDS)]
    for seed, name in enumerate(names):
        filled((folder / "kit/response.xlsx").read_bytes(), seed).save(folder / name)
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare = ["compare", "plan.yaml", *prepare(folder, options.jobs)]
        commands = {
            "build": ["build", "plan.yaml"],
            "compare": compare,
            "compare -o": [*compare, "-o", "comparison.xlsx"],
        }
        rounds = [[seconds(folder, *words) for words in commands.values()] for _ in range(1 + options.repeats)]
    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]  # the first round fills the caches
    print(f"{BIDS} bids, {options.jobs:,} jobs")
    for command, median in zip(commands, medians, strict=True):
        print(f"{command}: {median:.2f} s, {median / medians[0]:.2f} × build")


if __name__ == "__main__":
    main()
