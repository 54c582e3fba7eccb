"""Tries edited formulas on two engines, in a child process, so that a crash or a stall costs one answer only."""

import json
import math
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from ...formats.formula import Node, unparse
from ...formats.xlsx.engine import CellError, Engine, Value
from .tested_functions import disagreement_probes

TIMEOUT_SECONDS = 20  # seconds for one formula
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


def _ask(job: dict[str, Any]) -> Iterator[Opinion]:
    """Answers up to and including the first formula that brings the child down."""
    pipe = subprocess.PIPE
    with subprocess.Popen(child_command(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as child:
        assert child.stdin and child.stdout
        lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        relay = threading.Thread(target=_relay, args=(json.dumps(job), child.stdin, child.stdout, lines), daemon=True)
        relay.start()
        try:
            for _ in job["formulas"]:
                line = lines.get(timeout=TIMEOUT_SECONDS)
                yield Opinion(*json.loads(line)) if line else Opinion("it crashed a formula engine")
                if not line:
                    return
        except queue.Empty:
            yield Opinion("it stalled a formula engine")
        finally:
            child.kill()
            relay.join()


def _relay(job: str, to_child: IO[str], from_child: IO[str], lines: queue.SimpleQueue[str]) -> None:
    try:
        with to_child:
            to_child.write(job)
        for line in from_child:
            lines.put(line)
    except OSError:  # the child has gone, which the empty line reports
        pass
    lines.put("")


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
