"""Time `workbook evidence`, as a whole command, on traces of a million rows: python benchmarks/trace.py [ROWS]"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 3)
UNIX_START = 1_772_496_000
REPEATS = 3


def counters(rows: int) -> Iterator[str]:
    yield "time,job,read_bytes,write_bytes,open_ops,stat_ops"
    for row in range(rows):
        step = row // 100
        reads = step * 20 * 10**9 + row % 100
        at = START + timedelta(seconds=10 * step)
        yield f"{at:%Y-%m-%dT%H:%M:%SZ},job-{row % 100},{reads},{step * 10**9},{step * 50},{step}"


def nodes(rows: int) -> Iterator[str]:
    yield "time,job,node,read_bytes,write_bytes"
    for row in range(rows):
        step, node = divmod(row, 1000)
        at = UNIX_START + 10 * step + node / 100
        yield f"{at:.2f},job-{node // 500},node-{node},{step * 4 * 10**7},{step * 10**6}"


def rates(rows: int) -> Iterator[str]:
    yield "time;job;read_rate (GB/s);write_rate (MB/s)"
    for row in range(rows):
        at = START + timedelta(seconds=row)
        numbers = f"{2 + math.sin(row):.4f};{row % 1000 / 10:.1f}".replace(".", ",")
        yield f"{at:%d.%m.%Y %H:%M:%S};job;{numbers}"


def timings(rows: int) -> Iterator[str]:
    yield "job,event,start,duration (s),size (TB)"
    for row in range(rows):
        at = START + timedelta(seconds=row // 100 * 900 + row % 100)
        yield f"job-{row % 100},checkpoint,{at:%Y-%m-%dT%H:%M:%S}+01:00,{1 + row // 100 % 3},1.5"


# In each, the first result has a mean of 2.
CASES: dict[str, Callable[[int], Iterator[str]]] = {
    "Four counters, 100 jobs, ISO times": counters,
    "Two counters, 1,000 nodes in 2 jobs, Unix times": nodes,
    "Two rates, one job, decimal commas, day-first dates": rates,
    "Checkpoint timings, 100 jobs, ISO times with an offset": timings,
}


def processor_time() -> float:
    times = os.times()
    return times.children_user + times.children_system


def seconds_for(path: Path) -> tuple[float, float]:
    """By the clock and by the processor, which other work on the machine disturbs less."""
    began, used = time.perf_counter(), processor_time()
    command = [sys.executable, "-m", "workbook", "evidence", str(path), "--format", "json"]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    seconds = time.perf_counter() - began
    mean = json.loads(printed)["results"][0]["mean"]
    if not math.isclose(mean, 2, rel_tol=0.01):
        sys.exit(f"The mean is {mean}, not 2")
    return seconds, processor_time() - used


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    print(f"| Trace of {rows:,} rows | MB | Seconds | CPU seconds |\n| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.csv")
        for name, lines in CASES.items():
            path.write_text("\n".join(lines(rows)) + "\n")
            clock, cpu = map(statistics.median, zip(*(seconds_for(path) for _ in range(REPEATS)), strict=True))
            print(f"| {name} | {path.stat().st_size / 1e6:.0f} | {clock:.1f} | {cpu:.1f} |", flush=True)


if __name__ == "__main__":
    main()
