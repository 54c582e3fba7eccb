"""Time whole commands beside LibreOffice and sheetdelta: uv run python -m benchmarks.speed

Needs Linux with GNU time, LibreOffice, and uv to fetch sheetdelta.
"""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.support.cells import Cells
from tests.support.generate import large_inventory
from tests.support.xml_edit import edited
from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import read_inventory
from workbook.sheets.build import BuiltWorkbook

PEER = "sheetdelta==0.6.0"
PEERS = ("LibreOffice", "sheetdelta")
WORKBOOK = str(Path(sys.executable).with_name("workbook"))
ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>"""


class Command(NamedTuple):
    words: list[str]
    exits: tuple[int, ...] = (0,)


class Timing(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats
        # An installed package has its bytecode cached, whatever this shell says.
        self.environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        self.environment["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(ALWAYS_RECALCULATE)
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder / "peer"], check=True)
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder / "peer", PEER], check=True)

    def run(self, command: Command) -> Timing:
        # Linux counts a parent's memory in its child's peak, so a small process in between does the measuring.
        report = self.folder / "peak"
        words = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={report}", *command.words]
        start = time.perf_counter()
        done = subprocess.run(
            words, cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        seconds = time.perf_counter() - start
        if done.returncode not in command.exits or b"Traceback" in done.stderr:
            sys.exit(f"{' '.join(command.words)} exited {done.returncode}:\n{done.stderr.decode()}")
        return Timing(seconds, int(report.read_text().split()[-1]) * 1024 / 1e6)

    def side_by_side(self, commands: dict[str, Command]) -> dict[str, Timing]:
        """The commands take turns, so that a busy spell costs them all alike."""
        rounds = [{name: self.run(command) for name, command in commands.items()} for _ in range(self.repeats)]
        return {
            name: Timing(statistics.median(r[name].seconds for r in rounds), max(r[name].megabytes for r in rounds))
            for name in commands
        }

    def libreoffice(self, book: str) -> Command:
        profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
        return Command(
            [shutil.which("soffice"), profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", book]
        )

    def inventory(self, jobs: int) -> str:
        path = self.folder / f"{jobs}.yaml"
        path.write_text(yaml.safe_dump(large_inventory(jobs), sort_keys=False))
        return str(path)

    def prepare(self, jobs: int) -> dict[str, Command]:
        inventory = Path(self.inventory(jobs))
        build = Command([WORKBOOK, "build", inventory.name, "-o", "."])
        self.run(build)
        evaluation, built = Evaluation(read_inventory(inventory)), (self.folder / f"{jobs}.xlsx").read_bytes()
        cell_of = BuiltWorkbook(evaluation).cell
        names = evaluation.names("jobs")

        def cell(job: str, figure: str) -> str:
            return cell_of(evaluation.row("jobs", job, figure))

        def drifted(name: str, *edits: tuple) -> Command:
            (self.folder / name).write_bytes(edited(built, *edits))
            return Command([WORKBOOK, "audit", name], (1,))

        paste = ("set_value", cell(names[0], "read_cold"), 99)
        edit = ("set_formula", cell_of(evaluation.site("shared_live")), "=shared_data+shared_checkpoints")
        commands = {
            "build": build,
            "audit, clean": Command([WORKBOOK, "audit", f"{jobs}.xlsx"]),
            "audit, drifted": drifted(f"{jobs}-drifted.xlsx", paste, edit),
            "LibreOffice": self.libreoffice(f"{jobs}.xlsx"),
            "sheetdelta": Command(["peer/bin/sheetdelta", "diff", f"{jobs}.xlsx", f"{jobs}-drifted.xlsx"], (0, 1)),
        }
        if jobs == 1000:  # every other row, or neighbours would be one finding
            many = [
                ("set_value", cell(job, figure), 99) for job in names[::2] for figure in ("read_cold", "write_burst")
            ]
            commands["audit, 1 drift"] = drifted("one.xlsx", paste)
            commands["audit, 1,000 drifts"] = drifted("many.xlsx", *many)
        return commands

    def warm_up(self) -> None:
        """Fills the caches, and shows that LibreOffice really recalculates."""
        for command in self.prepare(3).values():
            self.run(command)
        evaluation = Evaluation(read_inventory(self.folder / "3.yaml"))
        cell = BuiltWorkbook(evaluation).cell(evaluation.site("shared_live"))
        planted = edited((self.folder / "3.xlsx").read_bytes(), ("set_stored", cell, -1))
        (self.folder / "planted.xlsx").write_bytes(planted)
        self.run(self.libreoffice("planted.xlsx"))
        if Cells((self.folder / "saved/planted.xlsx").read_bytes())[cell] == -1:
            sys.exit("LibreOffice kept a planted value, so it did not recalculate")


def print_table(corner: str, columns: list[int], rows: dict[str, list[str]]) -> None:
    print(f"\n| {corner} | " + " | ".join(f"{jobs:,} jobs" for jobs in columns) + " |")
    print("| --- |" + " ---: |" * len(columns))
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def report(found: dict[int, dict[str, Timing]]) -> None:
    sizes, ours = list(found), ("build", "audit, clean", "audit, drifted")
    names = [name for name in (*ours, *PEERS) if name in found[sizes[0]]]
    timings = {name: [f"{t[name].seconds:.2f} s, {t[name].megabytes:.0f} MB" for t in found.values()] for name in names}
    print_table("Time, peak memory", sizes, timings)
    pairs = [*((name, "LibreOffice") for name in ours), ("audit, clean", "sheetdelta")]
    pairs = [pair for pair in pairs if pair[1] in names]
    ratios = {f"{a} ÷ {b}": [f"{t[a].seconds / t[b].seconds:.2f}" for t in found.values()] for a, b in pairs}
    if ratios:
        print_table("Ratio", sizes, ratios)
    print()
    for small, large in ((30, 1000), (500, 5000)):
        for name in ours if small in found and large in found else ():
            time_grew, memory_grew = (
                after / before for before, after in zip(found[small][name], found[large][name], strict=True)
            )
            print(f"{name}, {small:,} to {large:,} jobs: time × {time_grew:.1f}, memory × {memory_grew:.1f}")
    if 1000 in found:
        one, many = (found[1000][name].seconds for name in ("audit, 1 drift", "audit, 1,000 drifts"))
        print(f"1,000 drifts ÷ 1 drift: {many / one:.2f} ({many:.2f} s and {one:.2f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, nargs="+", default=[3, 30, 1000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--without", nargs="+", default=[], choices=PEERS, help="sheetdelta takes minutes at 1,000 jobs"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.repeats)
        bench.warm_up()
        print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        found = {}
        for jobs in options.jobs:
            commands = bench.prepare(jobs)
            found[jobs] = bench.side_by_side({name: commands[name] for name in commands if name not in options.without})
        report(found)
        inventory = bench.inventory(50)
        answers = bench.side_by_side({name: Command([WORKBOOK, name, inventory]) for name in ("sensitivity", "show")})
        slow, quick = (timing.seconds for timing in answers.values())
        print(f"sensitivity ÷ show, 50 jobs: {slow / quick:.2f} ({slow:.2f} s and {quick:.2f} s)")
        bench.repeats = 15
        start = bench.side_by_side(
            {"help": Command([WORKBOOK, "--help"]), "click": Command([sys.executable, "-c", "import click"])}
        )
        ours, floor = start["help"].seconds, start["click"].seconds
        print(f"--help ÷ import click: {ours / floor:.2f} ({ours:.3f} s and {floor:.3f} s)")


if __name__ == "__main__":
    main()
