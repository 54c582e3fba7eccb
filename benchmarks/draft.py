"""Time a draft and its replay, as one command, on a million records of sacct: python benchmarks/draft.py [RECORDS]"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

START, YEAR = 1_767_225_600, 365 * 86_400
SAVES = ("gpu_checkpoint_size=14 GB", "checkpoint_interval=1h", "checkpoint_pause=60s", "retained=3")
# Whether times are local, whether each job has a step, and the command's options.
CASES = {
    "Unix times, `-X`": (False, False, []),
    "Local times, `--by name` of 5,000 names": (True, False, ["--by", "name"]),
    "Local times, and a step for each job": (True, True, []),
}


def records(count: int, local: bool, steps: bool) -> Iterator[str]:
    chance = random.Random(1)
    yield "JobID|JobName|Account|Partition|State|Start|End|ElapsedRaw|NNodes|AllocTRES\n"
    for number in range(count):
        gpus, seconds = chance.choice((1, 1, 1, 2, 4, 8, 8, 16, 64, 512)), chance.randrange(1, 20_000)
        start, nodes = START + YEAR * number // count, -(-gpus // 8)
        times = (time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(t)) if local else t for t in (start, start + seconds))
        state = "NODE_FAIL" if number % 1000 == 0 else "COMPLETED"
        tres = f"billing={gpus},cpu={8 * gpus},gres/gpu:h100={gpus},gres/gpu={gpus},mem={number % 900}G,node={nodes}"
        rest = "|".join(map(str, (state, *times, seconds, nodes, tres)))
        yield f"{number}|train-{chance.randrange(5000)}|lab-{number % 40}|gpu|{rest}\n"
        if steps:
            yield f"{number}.batch|batch|||{rest}\n"


def measure(path: Path, count: int, options: list[str]) -> tuple[int, float, float, float]:
    """The saves replayed, seconds by the clock and by the processor, and the most memory in GB."""
    command = [sys.executable, "-m", "workbook", "draft", str(path), "-o", f"{path}.yaml", "--force", "--format=json"]
    command += [f"--set=jobs.*.{setting}" for setting in SAVES]
    began = time.perf_counter()
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - began
    if (runs := json.loads(printed)["sources"][0]["gpu_runs"]) != count:
        sys.exit(f"There are {runs} runs, not {count}")
    return (
        json.loads(printed)["replay"]["saves"],
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * 1024 / 1e9,
    )


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    print(f"| `sacct -P` of {count:,} jobs | MB | Saves | Seconds | CPU seconds | GB of memory |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sacct.txt")
        for name, (local, steps, options) in CASES.items():
            with path.open("w") as file:
                file.writelines(records(count, local, steps))
            saves, clock, cpu, memory = measure(path, count, options)
            megabytes = path.stat().st_size / 1e6
            print(f"| {name} | {megabytes:.0f} | {saves:,} | {clock:.1f} | {cpu:.1f} | {memory:.2f} |", flush=True)


if __name__ == "__main__":
    main()
