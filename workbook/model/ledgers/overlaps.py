"""Which jobs run together, and what each such overlap demands."""

from ...formats.kinds import Kind
from ..declare import Figure, Ledger, rounded, working
from . import replay
from .checks import CLUSTER_OUTCOME
from .cluster import grown, if_limited, in_the_burst

EVERY_JOB = "All jobs"  # the one overlap there is when no schedule is enforced

_SUMMED = {
    "read_warm": "Warm reads",
    "read_cold": "Cold reads",
    "write_average": "Long-run writes",
    "write_drain": "Draining writes",
    "write_sync": "Synchronous writes",
    "nearline_write": "Writes to nearline",
    "archive_write": "Writes to archive",
}
_COMPARED = {
    **_SUMMED,
    "write_burst": "Write burst",
    "read_burst": "Synchronized start",
    "read_iops": "Reads of single samples",
    "metadata_rate": "Metadata operations",
    "served_stall_cost": "Cost of stalls, as served",
    "backlog_peak": "Peak backlog",
    "backlog_drain_time": "Time to drain the backlog",
}


def highest_overlap(name: str, label: str, kind: Kind, what: str, *, summed: bool = True) -> Figure:
    """A site figure that is the highest of the overlaps' own."""
    return Figure(
        name,
        label,
        kind,
        f"{what}, summed over the jobs of the overlap where they are highest"
        if summed
        else f"{what}, in the overlap where that is highest",
        f"HIGHEST(overlaps.{name})",
        driver=leading_overlap(name),
    )


def leading_overlap(name: str) -> str:
    return f'IF(COUNTIF(overlaps.leads_{name}, 1) > 0, PICK(overlaps.envelope, overlaps.leads_{name}), "")'


def by_schedule(without: str, enforced: str) -> str:
    """Without a schedule there is one overlap, and the first formula gives the same figure in fewer steps."""
    return f"IF(site.schedule_counts = 0, {without}, {enforced})"


def given_write_service(formula: str) -> str:
    return f'IF(GIVEN(site.write_service), {formula}, MISSING("needs write_service"))'


def _leads(name: str, label: str) -> Figure:
    # The site's read burst may rest on its restore, which rests on this flag. A spreadsheet allows no such circle.
    top = "site.highest_burst" if name == "read_burst" else f"site.{name}"
    formula = f"IF(AND(ISNUMBER({name}), ISNUMBER({top})), IF({rounded(f'{name} - {top}')} = 0, 1, 0), 0)"
    return working(f"leads_{name}", f"Drives: {label.lower()}", Kind.FLAG, "Its figure is the site's", formula)


def _over_members(figure: str) -> str:
    """A figure of each job, summed over the worst mix that fits the cluster or else over all that run."""
    return if_limited(f"TOTAL(jobs.{figure}, jobs.{figure}_mix)", f"TOTAL(jobs.{figure}, members.running)")


def _summed(name: str, label: str) -> Figure:
    formula = _over_members(name)
    if name == "write_drain":  # a replay shows that the drains do not all meet
        return Figure(name, label, Kind.RATE, _SUM, replay.if_replayed("MIN(drains_together, write_burst)", formula))
    return Figure(name, label, Kind.RATE, _SUM, formula)


_SUM = "Each job's figure × its instances here, summed"
_BURST = if_limited("TOTAL(jobs.write_burst, jobs.write_burst_mix)", "TOTAL(jobs.write_burst, members.in_burst)")
_MARKED = grown("MIN(MARK(), instances)")

# fmt: off
MEMBERS = Ledger("members", "Overlap members", "How many of each job run in each overlap, and what they add.", "jobs", (
    Figure("marked", "Marked", Kind.FLAG, "The job table says yes, or gives a count",
           'IF(AND(overlaps.name <> "", OR(MARK() = "yes", ISNUMBER(MARK()))), 1, 0)', working=True, pair="members"),
    working("overlaps_named", "Overlaps that name it", Kind.COUNT, "Its marks, summed", "SUM(EACH(members.marked))"),
    Figure("running", "Instances running", Kind.COUNT,
           "Its count here; all if it is marked yes, or marked nowhere, or no schedule is enforced",
           f"""IF(overlaps.envelope = "", 0, IF(site.schedule_counts = 0, planned_instances,
               IF(ISNUMBER(MARK()), {_MARKED}, IF(OR(marked = 1, overlaps_named = 0), planned_instances, 0))))""",
           working=True, pair="members", unused_row="zero"),
    Figure("in_burst", "Instances in the burst", Kind.RATIO,
           "Those running, up to its concurrent saves; any others count for their steady writes alone",
           in_the_burst("running"), working=True, pair="members"),
    Figure("own_save", "Rate of its save", Kind.RATE, "That of one instance, if the job runs in the overlap",
           "IF(running = 0, 0, save_rate)", working=True, pair="members"),
    working("most_running", "Most instances running", Kind.COUNT, "In any overlap", "MAX(EACH(members.running))"),
    Figure("burst_met", "Write burst met", Kind.RATE, "The overlap's write burst, if the job runs in it",
           "IF(running = 0, 0, overlaps.write_burst)", working=True, pair="members"),
    working("busiest_burst", "Highest burst met", Kind.RATE, "The highest write burst of the overlaps that it runs in",
            by_schedule("site.write_burst",
                        """IF(COUNT(EACH(members.burst_met)) = COUNTA(EACH(members.burst_met)),
                              MAX(EACH(members.burst_met)), site.write_burst)""")),
))

ENVELOPES = Ledger("envelopes", "By overlap", "What each set of jobs that may run together demands.", "overlaps", (
    Figure("envelope", "Overlap in force", Kind.TEXT, "The overlap, or all jobs where no schedule is enforced",
           f'IF(site.schedule_counts = 1, name, IF(index = 1, "{EVERY_JOB}", ""))', working=True, unused_row="same"),
    *(_summed(name, label) for name, label in _SUMMED.items()),
    working("drains_together", "All drains together", Kind.RATE, _SUM, _over_members("write_drain")),
    working("saves_together", "All saves together", Kind.RATE, _SUM, _over_members("save_rate")),
    working("saves_long_run", "Long-run saves", Kind.RATE, _SUM, _over_members("save_average")),
    *replay.STEPS,
    Figure("write_burst", _COMPARED["write_burst"], Kind.RATE,
           "Each job's figure × its instances in the burst, summed; after a replay, steady writes + saves as replayed",
           replay.if_replayed("steady_writes + saves_replayed", _BURST)),
    working("restore_demand", "Restore from shared storage", Kind.RATE,
            "The highest demand of the scenarios that restore a job here from shared storage",
            """IF(COUNT(EACH(overlap_restores.demand)) = COUNTA(EACH(overlap_restores.demand)),
                  MAX(EACH(overlap_restores.demand)), site.highest_restore)"""),
    working("read_burst", _COMPARED["read_burst"], Kind.RATE, "Cold reads + restore from shared storage",
            "read_cold + restore_demand"),
    Figure("read_iops", _COMPARED["read_iops"], Kind.OPERATIONS, _SUM, _over_members("read_iops")),
    Figure("metadata_rate", _COMPARED["metadata_rate"], Kind.OPERATIONS, _SUM,
           f"""IF(site.metadata_jobs = 0, MISSING("needs operation rates"),
                  {_over_members("metadata_rate")})"""),
    working("steady_writes", "Steady writes", Kind.RATE, _SUM, _over_members("write_rate")),
    Figure("checkpoint_service", "Rate left for checkpoints", Kind.RATE, "Write rate served − steady writes",
           "site.write_served - steady_writes"),
    Figure("backlog_peak", _COMPARED["backlog_peak"], Kind.SIZE, "One generation of each instance, arriving together",
           _over_members("generation_size")),
    Figure("backlog_drain_time", _COMPARED["backlog_drain_time"], Kind.DURATION,
           "Peak backlog ÷ rate left for checkpoints",
           f"""IF(backlog_peak = 0, 0, IF({rounded("checkpoint_service")} > 0, backlog_peak * 1000 / checkpoint_service,
                  MISSING("steady writes leave no rate for checkpoints")))"""),
    Figure("served_stall_cost", _COMPARED["served_stall_cost"], Kind.DAILY_COST, _SUM,
           given_write_service(_over_members("served_stall_cost"))),
    working("nodes_needed", "GPU nodes needed", Kind.COUNT, _SUM, "TOTAL(jobs.gpu_nodes, members.running)"),
    working("gpus_needed", "GPUs needed", Kind.COUNT, _SUM, "TOTAL(jobs.own_gpus, members.running)"),
    CLUSTER_OUTCOME,
    *(_leads(name, label) for name, label in _COMPARED.items()),
))
# fmt: on
