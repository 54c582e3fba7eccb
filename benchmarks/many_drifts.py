"""Time the audit of a 1,000-job workbook with one change and with a thousand: python -m benchmarks.many_drifts"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tests.support.cells import Cells
from tests.support.examples import built, evaluate, workbook_bytes
from tests.support.generate import large_inventory
from tests.support.xml_edit import edited, split
from workbook.auditor.compare.findings import LEFT_OUT
from workbook.calculation.evaluation import Evaluation

JOBS = 1000
# Neighbouring jobs take different columns, so that no two changes are one finding.
FIGURES = ("read_warm", "generation_size", "read_cold", "write_average", "metadata_rate")
INPUTS = ("read_bytes", "checkpoint_interval", "read_rate", "retained", "nodes")


def changes(evaluation: Evaluation, cells: Cells) -> dict[str, list[tuple[Any, ...]]]:
    """One change of each sort for each job."""
    dice = random.Random(0)
    pasted, rewritten, inputs = [], [], []
    for number, job in enumerate(evaluation.names("jobs")):
        place = built(evaluation).cell(evaluation.row("jobs", job, FIGURES[number % len(FIGURES)]))
        pasted.append(("set_value", place, dice.uniform(1, 50)))
        rewritten.append(("set_formula", place, f"{cells.formulas[split(place)]}+{dice.randint(1, 50)}"))
        places = (built(evaluation).cell(evaluation.row("jobs", job, name)) for name in INPUTS)
        place = dice.choice([place for place in places if cells[place] is not None])
        inputs.append(("set_value", place, cells[place] + dice.randint(1, 3)))
    return {"Pasted values": pasted, "Edited formulas": rewritten, "Input changes": inputs}


def audit(path: Path) -> tuple[float, list[dict[str, Any]]]:
    """The whole command's processor time, its child's included, and the drifts and input changes that it lists."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "workbook", "audit", str(path), "--format", "json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    drifts = [finding for finding in report["findings"] if finding["severity"] == "error"]
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, drifts + report["input_changes"]


def main() -> None:
    evaluation = evaluate(large_inventory(JOBS))
    data = workbook_bytes(evaluation)
    blank = edited(data, ("drop_stored_values",))  # or a changed input would leave them stale
    print("| Changes | One | A thousand | Ratio | Listed | Effect in full | In part | Left out |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for sort, edits in changes(evaluation, Cells(data)).items():
            one, many = Path(folder, "one.xlsx"), Path(folder, "many.xlsx")
            one.write_bytes(edited(blank if sort == "Input changes" else data, edits[0]))
            many.write_bytes(edited(blank if sort == "Input changes" else data, *edits))
            (alone, _), (together, listed) = audit(one), audit(many)
            full = sum(isinstance(item["impact"], dict) and "left_out" not in item for item in listed)
            partly, left_out = (
                sum("left_out" in item for item in listed),
                sum(item.get("reason") == LEFT_OUT for item in listed),
            )
            counts = " | ".join(f"{count:,}" for count in (len(listed), full, partly, left_out))
            print(f"| {sort} | {alone:.1f} s | {together:.1f} s | {together / alone:.1f} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
