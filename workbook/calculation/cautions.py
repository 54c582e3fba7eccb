"""Cautions: figures that are right for the inputs, but that a reader is likely to take for more than they are.

They are judged when the tool runs, and change no exit status. To add one, write a function and list it in `_JUDGES`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..formats.kinds import Kind
from ..formats.numbers import amount, counted
from ..inventory.records import Address
from ..model.versions import MODEL_VERSION
from .evaluation import Evaluation

_FAR_BELOW = 0.1  # of NVIDIA's Standard guidance


class Caution(NamedTuple):
    name: str
    label: str
    message: str
    instead: str  # what to state instead


def cautions(evaluation: Evaluation) -> list[Caution]:
    """They are judged by today's figures, which an earlier model may lack."""
    is_todays = evaluation.model.version >= MODEL_VERSION
    return [each for judge in _JUDGES for each in judge(evaluation)] if is_todays else []


def _rate(value: float | None) -> str:
    return amount(value, Kind.RATE)


def _beside_guidance(evaluation: Evaluation) -> Iterator[Caution]:
    to_check = {
        "read": "State each job's reads with cold caches, and the restores",
        "write": "State the checkpoint sizes, and the checkpoint_pause or drain_window that you really need",
    }
    for way, instead in to_check.items():
        required, standard, enhanced = (
            evaluation.site(name).number
            for name in (f"{way}_required", f"reference_standard_{way}", f"reference_enhanced_{way}")
        )
        if required is None or standard is None or enhanced is None:
            continue
        said, nodes = f"{way.title()}s of {_rate(required)} are", int(evaluation.site("planned_nodes").number or 0)
        if round(required - _FAR_BELOW * standard, 9) < 0:
            yield Caution(
                f"{way}_below_guidance",
                f"{way.title()}s are far below guidance",
                f"{said} under a tenth of NVIDIA's Standard guidance, {_rate(standard)} for {counted(nodes, 'node')}.",
                f"{instead}, for future jobs too; or add a service_margin.",
            )
        elif round(required - enhanced, 9) > 0:
            yield Caution(
                f"{way}_above_guidance",
                f"{way.title()}s are above guidance",
                f"{said} over NVIDIA's Enhanced guidance, {_rate(enhanced)} for {counted(nodes, 'node')}.",
                f"{instead}; and cluster_gpus, if not all jobs run at once.",
            )


def _saving_together(evaluation: Evaluation) -> Iterator[Caution]:
    """The saves of a job's instances are over half of the burst, and no replay shows how often they really meet."""
    burst = evaluation.site("write_burst")
    if not burst.number or "replay_burst_share" in evaluation.inventory.singles["site"]:
        return
    for job, running in evaluation.running(burst.driver, "write_burst").items():
        if running < 2 or evaluation.row("jobs", job, "save_timing").value != "together":
            continue
        saves = (evaluation.row("jobs", job, "save_rate").number or 0) * running
        if saves > burst.number / 2:
            yield Caution(
                "saves_together",
                "Saves are sized as simultaneous",
                f"{job} sets {_rate(saves)} of the write burst of {_rate(burst.number)}, only because its "
                f"{running:,.0f} instances are taken to save together.",
                "For how often saves really meet, replay Slurm's history with `workbook draft --into`.",
            )


def _finished_runs(evaluation: Evaluation) -> Iterator[Caution]:
    """The plan says how many runs finish, but not how long their last save is kept."""
    rows = zip(evaluation.names("jobs"), evaluation.inventory.tables["jobs"], strict=True)
    jobs = [job for job, row in rows if "final_kept_for" not in row and "runs_per_year" in row]
    saving = [job for job in jobs if evaluation.row("jobs", job, "saves").number]
    if runs := sum(evaluation.row("jobs", job, "runs_per_year").number or 0 for job in saving):
        yield Caution(
            "finished_runs",
            "Finished runs are taken to leave nothing",
            f"The capacity holds no checkpoint of the {runs:,.0f} runs that finish each year.",
            "State final_kept_for: how long a finished run's last save stays, or 0 s.",
        )


def _last_years_cost(evaluation: Evaluation) -> Iterator[Caution]:
    cost, years = evaluation.site("monthly_cost"), evaluation.site("planning_years").number
    if not (cost.number and years):
        return
    today = evaluation.calculation.changed({Address("site", "", "planning_years"): 0.0}).column(cost.key.id)[0]
    if isinstance(today, float) and round(cost.number - today, 9) > 0:
        then, now = (amount(each, cost.quantity.kind, evaluation.inventory.currency) for each in (cost.number, today))
        yield Caution(
            "last_year_cost",
            "The cost is the last year's",
            f"{then} is for the data as it will be after {counted(years, 'year')} of growth.",
            f"For the cost of today's data, {now}, state planning_years: 0.",
        )


_JUDGES = (_beside_guidance, _saving_together, _finished_runs, _last_years_cost)
