"""A draft's reads and writes against an independent replay: python -m benchmarks.replay [HISTORY.csv...]

A history has the columns start, seconds and gpus. Three simulated ones are always included.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from click.testing import CliRunner

from tests.support import histories
from workbook.calculation.evaluation import Evaluation
from workbook.cli import main as workbook
from workbook.inventory.read import read_inventory


def row(name: str, runs: list[tuple[int, int, int]], folder: Path) -> str:
    export, plan, saves = folder / "sacct.txt", folder / "plan.yaml", histories.Saves()
    export.write_text(histories.as_sacct(runs))
    settings = [f"--set={each}" for each in saves.settings]
    CliRunner().invoke(workbook, ["draft", str(export), "-o", str(plan), "--force", *settings], catch_exceptions=False)

    def figure(name: str, *what_ifs: str) -> float:
        return Evaluation(read_inventory(plan, what_ifs)).site(name).number or 0

    reads, writes = figure("read_required"), figure("write_required")
    hours = Counter[int]()
    for _, seconds, gpus in runs:
        hours[gpus] += seconds * gpus
    both = [histories.Saves(pause=30, interval=1800), histories.Saves(pause=240, interval=14_400)]
    one_class = [histories.Saves(odd_class=gpus, odd_size=size) for gpus, _ in hours.most_common(2) for size in (7, 28)]

    def span(what_ifs: list[histories.Saves]) -> str:
        ratios = [figure("write_required", *each.settings) / histories.writes_needed(runs, each) for each in what_ifs]
        return f"{min(ratios):.2f} to {max(ratios):.2f}"

    cells = [
        f"{len(runs):,}",
        f"{figure('cluster_gpus'):,.0f}",
        f"{reads:.1f}",
        f"{reads / histories.peak_reads(runs):.2f}",
        f"{writes:.1f}",
        f"{writes / histories.writes_needed(runs, saves):.2f}",
        *map(span, (histories.ONE_CHANGE, both, one_class)),
    ]
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    every = {Path(path).stem: histories.public_history(Path(path)) for path in sys.argv[1:]}
    every |= {f"Simulated: {name}": histories.simulated_history(name) for name in ("sweeps", "large jobs", "both")}
    what_ifs = "Pause or interval | Both | One class"
    print(f"| History | Runs | Most GPUs | Reads, GB/s | ÷ replay | Writes, GB/s | ÷ replay | {what_ifs} |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for name, runs in every.items():
            print(row(name, runs, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
