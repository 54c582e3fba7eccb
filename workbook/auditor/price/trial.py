"""Tries edited formulas on two engines, in a child process, so that a crash or a stall costs one answer only."""

import json
import math
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...formats.formula import Node, unparse
from ...formats.xlsx.engine import CellError, Engine, Value
from .tested_functions import disagreement_probes

TIMEOUT_SECONDS = 20
_SCRATCH = "scratch"

Operand = tuple[str, int, int, float | str | bool]  # sheet, row, column, value


class Opinion(NamedTuple):
    objection: str  # why the formula's value cannot be trusted; empty if it can
    value: float | str | bool | None = None  # an error is its code


def opinions(trees: Sequence[Node], operands: Sequence[Operand], sheets: Sequence[str]) -> list[Opinion]:
    formulas = [(f"={unparse(tree)}", disagreement_probes(tree)) for tree in trees]
    answers: list[Opinion] = []
    while len(answers) < len(formulas):
        job = {"formulas": formulas[len(answers) :], "operands": operands, "sheets": sheets}
        answers += _ask(job)
    return answers


def child_command() -> list[str]:
    # -P keeps the working folder off the path, where a user's own `workbook.py` might be.
    start = f"import sys; sys.path.append({str(Path(__file__).parents[3])!r}); from {__name__} import serve; serve()"
    return [sys.executable, "-P", "-c", start]


def _ask(job: dict[str, Any]) -> list[Opinion]:
    """The answers that one child gives in its time. A formula is blamed only if it was the child's first."""
    try:
        asked = json.dumps(job).encode()
        printed = subprocess.run(child_command(), input=asked, capture_output=True, timeout=TIMEOUT_SECONDS).stdout
        failure = "it crashed a formula engine"
    except subprocess.TimeoutExpired as expired:
        printed, failure = expired.stdout or b"", "it stalled a formula engine"
    *lines, _unfinished = printed.split(b"\n")
    return [Opinion(*json.loads(line)) for line in lines] or [Opinion(failure)]


def serve() -> None:
    import ironcalc

    job = json.load(sys.stdin)
    first, second = Engine([_SCRATCH, *job["sheets"]]), ironcalc.create("audit", "en", "UTC")
    for sheet in job["sheets"]:
        second.add_sheet(sheet)
    for sheet, row, column, value in job["operands"]:
        first.put_values(sheet, row, column, [value])
        where = job["sheets"].index(sheet) + 1, row, column
        if isinstance(value, str):
            second.update_cell_with_text(*where, value)
        elif isinstance(value, bool):
            second.update_cell_with_bool(*where, value)
        else:
            second.update_cell_with_number(*where, value)
    for formula, probes in job["formulas"]:
        first.put_formulas(_SCRATCH, 1, 1, [formula, *probes])
        first.calculate()
        second.update_cell_with_formula(0, 1, 1, formula)
        second.evaluate()
        (one, *holds), other = first.get(_SCRATCH, 1, 1, 1 + len(probes)), second.get_cell_value(0, 1, 1)
        objection = next((why for why, held in zip(probes.values(), holds, strict=True) if held is True), "")
        if not _agree(one, other):
            objection = f"two formula engines disagree on it: {one} and {other}"
        print(json.dumps([objection, str(one) if isinstance(one, CellError) else one]), flush=True)


def _agree(one: Value, other: float | str | bool | None) -> bool:
    if isinstance(one, CellError):
        return isinstance(other, str) and other.startswith("#")
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    return one == other or (one is None and not other) or (other is None and not one)
