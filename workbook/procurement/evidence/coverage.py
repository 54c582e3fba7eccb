"""Whether a trace saw enough of a job to stand for it."""

from typing import TYPE_CHECKING

from ...errors import Problem
from ...inventory.records import Row, Stated, row_name
from .clock import spoken
from .proposal import Proposal

if TYPE_CHECKING:
    from .traffic import Demand

_NEARLY = 0.99  # samples seldom fall on a window's edges


def number_in(stated: Stated | None) -> float | None:
    return stated.value if stated and isinstance(stated.value, float) else None


def share_of_job(proposal: Proposal, job: Row, demand: "Demand", instances: int) -> tuple[float, str]:
    """The share of these instances' traffic that the trace holds, and words for the method if nodes are missing."""
    nodes = int(number_in(job.get("nodes")) or 0) * instances
    if demand.nodes is None or demand.nodes >= nodes:
        return 1, ""
    seen = f"{demand.nodes:,} of {nodes:,} nodes"
    if proposal.context.other_nodes == "alike":
        return demand.nodes / nodes, f", scaled up from {seen}"
    if proposal.context.other_nodes is None:
        mend = "Trace them all, or say what the others did: --other-nodes alike or --other-nodes idle"
        proposal.problems.append(Problem(demand.file, f"it holds {seen} of {row_name(job)}", mend))
    return 1, f", on {seen}, the others idle"


def refuse_if_idle(proposal: Proposal, job: Row, demand: "Demand") -> None:
    """A column of zeros is taken at its word only where the inventory expects no such traffic."""
    operation = demand.measure.operation
    fields = ("read_rate", "cold_read_rate", "read_bytes") if operation == "read" else (f"{operation}_rate",)
    expected = any(number_in(job.get(name)) for name in fields)
    if proposal.context.allow_idle or demand.series.rates.any() or (demand.all_zero and not expected):
        return
    if demand.all_zero:
        message, mend = f"{row_name(job)} shows no {operation} traffic at all", "Trace the job while it runs"
    else:
        message = f"the {operation} counter of {row_name(job)} never rises"
        mend = f"If it holds the amount of each interval, give {operation}_rate instead"
    proposal.problems.append(Problem(demand.file, message, f"{mend}. If 0 is right, give --allow-idle"))


def refuse_if_short(proposal: Proposal, job: Row, demand: "Demand", seconds: float) -> None:
    """`seconds` of reads are about to replace a demand that is stated over the job's read window."""
    window = number_in(job.get("read_window")) or 0
    if seconds < window * _NEARLY and not proposal.context.allow_short:
        message = f"it holds {spoken(seconds)} of the reads of {row_name(job)}, whose read_window is {spoken(window)}"
        mend = "Trace a whole window. If this part is typical of one, give --allow-short"
        proposal.problems.append(Problem(demand.file, message, mend))
