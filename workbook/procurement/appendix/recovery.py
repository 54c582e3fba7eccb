"""The restart timelines, for the templates."""

from ...calculation.evaluation import Evaluation, Reading
from ...formats.kinds import DASH
from ...formats.numbers import amount
from ...formats.report.blocks import Table
from ...model.declare import FAIL
from ...model.fields import STAGES
from ...model.ledgers.recovery import duration_of
from ..requirements import RESTORE_SOURCES
from ..requirements.stages import is_suppliers
from .charts import timeline_chart
from .equations import Equations
from .tables import EQUATION, lowered, row_table, shown, some_of, titled
from .workload import saving_jobs

_FIGURES = (
    "read_amplification",
    "restore_size",
    "restore_rate",
    "restore_read_time",
    "recovery_time",
    "rto",
    "recovery_slack",
    "restore_rate_required",
)
_LOST_WORK = ("commit_time", "lost_work_mean", "lost_work_worst")


def timelines(evaluation: Evaluation, equations: Equations, internal: bool) -> dict[str, object]:
    saving = saving_jobs(evaluation)
    uncovered = [job for job in saving if evaluation.row("jobs", job, "full_scenarios").number == 0]
    lost_work = row_table(evaluation, "jobs", _LOST_WORK, saving) if internal else None
    return {
        "scenarios": [_scenario(evaluation, equations, name) for name in evaluation.names("recovery")],
        "uncovered": some_of(uncovered),
        "lost_work": lost_work,
        "lost_work_equations": equations.under(lost_work, _LOST_WORK),
    }


def _meaning(reading: Reading) -> str:
    """A figure's explanation for suppliers. That of the restore rate is advice for the buyer, so it is replaced."""
    is_rate = reading.quantity.name == "restore_rate"
    return "The rate at which checkpoints are planned to be read back" if is_rate else reading.quantity.words


def _seconds(reading: Reading) -> str:
    """A time in seconds. A timeline is added up by eye, so it keeps to one unit."""
    return amount(reading.value, reading.quantity.kind)


def _scenario(evaluation: Evaluation, equations: Equations, name: str) -> dict[str, object]:
    def read(figure: str) -> Reading:
        return evaluation.row("recovery", name, figure)

    stages, left = [], read("read_budget").number or 0
    for place, (stage, label) in enumerate(STAGES.items()):
        duration, after = read(duration_of(stage)), read(f"{stage}_after").value if place else None
        notes = ["not budgeted"] if duration.is_default else []
        if after:
            notes.append(f"starts after {lowered(STAGES[str(after)])}")
        takes = _seconds(duration)
        if stage == "read" and duration.value is None and left > 0:
            takes = f"at most {_seconds(read('read_budget'))}"
        who = "Supplier" if is_suppliers(evaluation, name, stage) else "Buyer"
        start, end = (_seconds(read(f"{stage}_{edge}")) for edge in ("start", "end"))
        stages.append([label, start, takes, end, who, "; ".join(notes)])
    figures = [
        [each.quantity.label, shown(each), _meaning(each), evaluation.status(each) or DASH]
        for each in map(read, _FIGURES)
        if each.value is not None and not each.is_default
    ]
    slack = read("recovery_slack").number
    return {
        "name": name,
        "title": titled("Scenario", name),
        "event": read("event").value or "",
        "topology": read("topology").value or "",
        "jobs": ", ".join(evaluation.members("recovery", name)),
        "one_node": read("scope").value == "node",
        "source": RESTORE_SOURCES[str(read("restore_from").value)],
        "stages": Table(["Stage", "Starts", "Takes", "Ends", "Answers for it", "Note"], stages, [1, 2, 3]),
        "figures": equations.once(Table(["Figure", "Value", EQUATION, "Status"], figures, [1])) if figures else None,
        "chart": timeline_chart(evaluation, name),
        "unbudgeted": any(read(duration_of(stage)).is_default for stage in STAGES),
        "overruns": slack is not None and slack < 0,
        "out_of_reach": read("read_budget").number is not None and left <= 0,
        "source_fails": str(read("survives_outcome").value).startswith(FAIL),
    }
