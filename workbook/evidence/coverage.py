"""Whether a trace saw enough of a job to stand for it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import Problem
from ..formats.numbers import number
from ..inventory.records import Row, Stated, row_name
from .clock import spoken
from .proposal import Proposal

if TYPE_CHECKING:
    from ..formats.tables.arrays import Numbers
    from .series import Series
    from .traffic import Demand

_MOSTLY_THERE = 0.95  # nodes join and leave a job a little apart
_NEARLY = 0.99  # samples seldom fall on a window's edges


def number_in(stated: Stated | None) -> float | None:
    return stated.value if stated and isinstance(stated.value, float) else None


def of_all_nodes(proposal: Proposal, job: Row, demand: "Demand", instances: int) -> tuple["Demand", str]:
    """The traffic of these instances' nodes, and words for the method if the trace lacks some."""
    nodes = int(number_in(job.get("nodes")) or 0) * instances
    if demand.nodes is None or not nodes:
        return demand, ""
    series, name = demand.series, row_name(job)
    at_once = replace(series, rates=demand.reporting).mean()
    if at_once >= nodes + 0.5:
        mend = f"Remove rows that are sums or of other hosts, or correct the nodes of {name}"
        proposal.problems.append(Problem(demand.file, f"it holds {at_once:,.0f} nodes, and {name} has {nodes:,}", mend))
    if demand.nodes >= nodes and at_once >= nodes * _MOSTLY_THERE:
        return demand, ""
    seen = f"{number(at_once, 3)} of {nodes:,} nodes" + " on average" * (round(at_once, 6) < demand.nodes)
    if proposal.context.other_nodes == "alike":
        scaled = replace(series, rates=series.rates * nodes / demand.reporting)
        return replace(demand, series=scaled), f", scaled up from {seen}"
    if proposal.context.other_nodes is None:
        mend = "Trace them all, or say what the others did: --other-nodes alike or --other-nodes idle"
        proposal.problems.append(Problem(demand.file, f"it holds {seen} for {name}", mend))
    return demand, f", on {seen}, the others idle"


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


def refuse_untimed_saves(proposal: Proposal, job: Row, file: str, between: "Series", starts: "Numbers") -> None:
    """`between` holds the writes outside the saves that began at `starts`. A long wait with a burst in it lacks one."""
    interval = number_in(job.get("checkpoint_interval"))
    late = (starts[1:] - starts[:-1] > 1.5 * interval).nonzero()[0] if interval else ()
    size = proposal.evaluation.row("jobs", row_name(job), "generation_size").number if len(late) else None
    usual = between.percentile(50)
    for at in late if size else ():
        wait = between.where((between.starts >= starts[at]) & (between.ends <= starts[at + 1]))
        if size and ((wait.rates - usual) * wait.lengths).sum() / 1000 >= size / 2:
            message = (
                f"{row_name(job)} wrote about a checkpoint's worth in a wait of {spoken(starts[at + 1] - starts[at])} "
                "between two timed saves, which would count as steady writes"
            )
            mend = "Add the save that is missing from the timings, or correct checkpoint_interval"
            proposal.problems.append(Problem(file, message, mend))
            return
