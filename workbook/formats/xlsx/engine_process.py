"""Works formulas out in a child process, so that a crash or a stall costs one answer only."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .engine import CellError, Engine

TIMEOUT_SECONDS = 20
_SCRATCH = "scratch"

CellValue = tuple[str, int, int, float | str | bool]  # sheet, row, column, value


class EngineRun(NamedTuple):
    """What a group of formulas gave."""

    values: list[float | str | bool | None]  # an error is its code
    failure: str = ""  # why there are none


def trials(groups: Sequence[Sequence[str]], cells: Sequence[CellValue], sheets: Sequence[str]) -> list[EngineRun]:
    """Each group of formulas, worked out on these cells."""
    done: list[EngineRun] = []
    while len(done) < len(groups):
        done += _ask({"groups": groups[len(done) :], "cells": cells, "sheets": sheets})
    return done


def child_command() -> list[str]:
    # -P keeps the working folder off the path, where a user's own `workbook.py` might be.
    start = f"import sys; sys.path.append({str(Path(__file__).parents[3])!r}); from {__name__} import serve; serve()"
    return [sys.executable, "-P", "-c", start]


def _ask(job: dict[str, Any]) -> list[EngineRun]:
    """The answers that one child gives in its time. A group is blamed only if it was the child's first."""
    try:
        asked = json.dumps(job).encode()
        printed = subprocess.run(child_command(), input=asked, capture_output=True, timeout=TIMEOUT_SECONDS).stdout
        failure = "it crashed the formula engine"
    except subprocess.TimeoutExpired as expired:
        printed, failure = expired.stdout or b"", "it stalled the formula engine"
    *lines, _unfinished = printed.split(b"\n")
    return [EngineRun(json.loads(line)) for line in lines] or [EngineRun([], failure)]


def serve() -> None:
    """The child's part."""
    job = json.load(sys.stdin)
    engine = Engine([_SCRATCH, *job["sheets"]])
    for sheet, row, column, value in job["cells"]:
        engine.put_values(sheet, row, column, [value])
    for formulas in job["groups"]:
        engine.put_formulas(_SCRATCH, 1, 1, formulas)
        engine.calculate()
        values = engine.get(_SCRATCH, 1, 1, len(formulas))
        print(json.dumps([str(value) if isinstance(value, CellError) else value for value in values]), flush=True)
