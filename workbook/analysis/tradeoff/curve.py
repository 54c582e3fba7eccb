"""The trade-off that somebody asked for, or why there is none."""

import math
from collections.abc import Iterable

from ...calculation.evaluation import Evaluation
from ...calculation.tradeoff import Tradeoff
from ...errors import Problem, WorkbookError
from ...inventory.limits import LARGEST, SMALLEST


def tradeoff_of(evaluation: Evaluation, services: Iterable[float] = ()) -> Tradeoff:
    services = [float(each) for each in services]
    if wrong := [each for each in services if not (math.isfinite(each) and SMALLEST <= each <= LARGEST)]:
        raise WorkbookError(Problem("--write", f"{wrong[0]:g} GB/s is no write service", "Give rates above 0"))
    tradeoff, burst = Tradeoff(evaluation, services), evaluation.site("write_burst")
    if not tradeoff.points:
        why = f"its write burst {burst.reason}" if burst.reason else "it writes nothing"
        mend = "State the jobs' checkpoints"
        raise WorkbookError(Problem(evaluation.inventory.file, f"the plan has no writes to trade off: {why}", mend))
    return tradeoff
