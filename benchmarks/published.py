"""Predicted against measured: `python benchmarks/published.py [MLPERF_CSV]` prints the table of docs/method.md.

Each prediction is a figure of an inventory that holds published inputs alone. The CSV file has a row for each run of
MLPerf Storage v1.0, with the columns workload, accelerator, count and measured_GBps.
"""

import csv
import statistics
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from workbook.calculation.evaluation import Evaluation
from workbook.inventory.read import inventory_from_data

# Bytes of a sample, samples in a batch, and the seconds that each kind of accelerator computes on a batch.
WORKLOADS = {
    "unet3d": (146_600_628, 7, {"h100": 0.323, "a100": 0.636}),
    "resnet50": (114_660, 400, {"h100": 0.224, "a100": 0.435}),
    "cosmoflow": (2_828_486, 1, {"h100": 0.0035, "a100": 0.00551}),
}
READS = (
    ("UNet3D", "unet3d", 45, 129.59),
    ("ResNet-50", "resnet50", 640, 119.93),
    ("CosmoFlow", "cosmoflow", 135, 75.2),
)
CHECKPOINTS = (("8B", 8e9, 0.1124), ("70B", 70e9, 0.9784), ("405B", 405e9, 5.6825))  # parameters by name; TB
SAVES = {"checkpoint_interval": "3 h", "checkpoint_pause": "40 s", "retained": 1}


def figure(name: str, job: dict[str, Any], site: dict[str, Any] | None = None) -> float:
    evaluation = Evaluation(inventory_from_data({"jobs": [{"name": "job", **job}], "site": site or {}}))
    value = evaluation.row("jobs", "job", name).number
    assert value is not None
    return value


@cache
def reads(workload: str, accelerator: str, count: int) -> float:
    size, batch, seconds = WORKLOADS[workload]
    samples = count * batch / seconds[accelerator]
    return figure("read_cold", {"samples_per_second": f"{samples} /s", "sample_size": f"{size} B"})


def cases() -> Iterator[tuple[str, str, float, float, str]]:
    """What is predicted, the figure's name, the prediction, the measurement and their unit."""
    for title, workload, count, measured in READS:
        yield f"{title} on {count} H100", "read_cold", reads(workload, "h100", count), measured, "GB/s"
    for title, parameters, measured in CHECKPOINTS:
        size = figure("generation_size", SAVES | {"parameters": parameters, "bytes_per_parameter": 14})
        yield f"Llama {title}, at 14 bytes a parameter", "generation_size", size, measured, "TB"
    for title, more in (("at 14 bytes a parameter", {"bytes_per_parameter": 14}), ("at the default of 16", {})):
        bloom = SAVES | {"parameters": 176e9} | more
        yield f"BLOOM 176B, {title}", "generation_size", figure("generation_size", bloom), 2.3, "TB"
    yield "BLOOM 176B, saved in 40 s, at the default", "write_burst", figure("write_burst", bloom), 2300 / 40, "GB/s"
    between = figure("mtbi", {"gpus": 16_384}, {"gpu_mtbi": "50000 h"}) / 3600
    yield "Llama 3 on 16,384 GPUs, at a `gpu_mtbi` of 50,000 h", "mtbi", between, 54 * 24 / 419, "h"


def table() -> str:
    lines = ["| Case | Figure | Predicted | Measured | Measured ÷ predicted |", "| --- | --- | ---: | ---: | ---: |"]
    for title, name, predicted, measured, unit in cases():
        lines.append(
            f"| {title} | `{name}` | {predicted:.4g} {unit} | {measured:.4g} {unit} | {measured / predicted:.3f} |"
        )
    return "\n".join(lines)


def shares(path: str) -> dict[str, list[float]]:
    """Measured ÷ predicted reads of each run, by workload."""
    found: dict[str, list[float]] = {workload: [] for workload in WORKLOADS}
    with open(path, encoding="utf-8", newline="") as file:
        for run in csv.DictReader(file):
            predicted = reads(run["workload"], run["accelerator"], int(run["count"]))
            found[run["workload"]].append(float(run["measured_GBps"]) / predicted)
    return found


if __name__ == "__main__":
    print(table())
    for workload, each in (shares(sys.argv[1]) if sys.argv[1:] else {}).items():
        print(f"{workload}: {len(each)} runs, median {statistics.median(each):.3f}, highest {max(each):.3f}")
